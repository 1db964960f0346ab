//! Real servers on loopback, which end with their test. The command's tests use them too.

mod nginx;
mod seaweed;

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub use nginx::Nginx;
pub use seaweed::Seaweed;

/// The deadline is only for a hang.
#[track_caller]
pub fn until(what: &str, mut is_met: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !is_met() {
        assert!(Instant::now() < deadline, "no sign of {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

struct Server(Child);

impl Server {
    /// `command` is given free ports. Another test may take one first, so it gets a few tries.
    fn start<const N: usize>(
        folder: &Path,
        command: impl Fn([u16; N]) -> Command,
    ) -> (Self, [u16; N]) {
        let log = folder.join("server.log");
        for _ in 0..5 {
            let ports = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
            let ports = ports.map(|listener| listener.local_addr().unwrap().port());
            let mut command = command(ports);
            command.current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null());
            let child = command.stderr(File::create(&log).unwrap()).spawn();
            let mut server = Self(child.unwrap_or_else(|error| {
                panic!(
                    "cannot start {:?}, which scripts/test installs: {error}",
                    command.get_program()
                )
            }));
            let mut has_ended = false;
            until("the server", || {
                has_ended = server.0.try_wait().unwrap().is_some();
                has_ended
                    || ports.iter().all(|port| TcpStream::connect(("127.0.0.1", *port)).is_ok())
            });
            if !has_ended {
                return (server, ports);
            }
        }
        panic!("the server does not start:\n{}", std::fs::read_to_string(log).unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
