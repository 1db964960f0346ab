//! Child processes that cannot hang a test.

use std::io::{Read, Seek};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

/// Asks until there is an answer. The deadline is only for a hang.
pub fn poll<T>(mut answer: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(600);
    while Instant::now() < deadline {
        if let Some(answer) = answer() {
            return Some(answer);
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    None
}

pub fn rainshadow(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rainshadow"));
    command.args(arguments.split(' '));
    command
}

/// It is ended with the test, however that ends.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::null()).spawn();
        Self(child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")))
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        poll(|| self.0.try_wait().unwrap()).expect("the process never ended")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// `Command::output` with a deadline. Files take the output, as a full pipe would block the child.
#[track_caller]
pub fn run(command: &mut Command) -> Output {
    let files = [(); 2].map(|()| tempfile::tempfile().unwrap());
    command.stdout(files[0].try_clone().unwrap()).stderr(files[1].try_clone().unwrap());
    let status = Process::start(command).wait();
    let [stdout, stderr] = files.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        bytes
    });
    Output { status, stdout, stderr }
}
