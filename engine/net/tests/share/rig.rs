//! A server on a folder of its own, and clients with caches of their own.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rainshadow_net::share::{ShareClient, ShareEvent, ShareLimits, ShareOptions, ShareServer};
use tempfile::TempDir;

/// Only a hang reaches it.
pub const DEADLINE: Duration = Duration::from_secs(120);

#[track_caller]
pub fn until<T>(what: &str, mut answer: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = answer() {
            return answer;
        }
        assert!(start.elapsed() < DEADLINE, "no sign of {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

pub fn text(path: &Path) -> Option<String> {
    std::fs::read_to_string(path).ok()
}

#[track_caller]
pub fn until_holds(client: &ShareClient, name: &str, wanted: Option<&str>) {
    until(name, || (text(&client.folder().join(name)).as_deref() == wanted).then_some(()));
}

/// The first that `pick` takes. Those around it are dropped.
#[track_caller]
pub fn event<T>(client: &ShareClient, pick: impl Fn(ShareEvent) -> Option<T>) -> T {
    until("the event", || client.events().into_iter().find_map(&pick))
}

pub struct Rig {
    pub server: Option<ShareServer>,
    pub socket: SocketAddr,
    /// With the token.
    pub address: String,
    /// It holds the shared folder, `site`, and the caches.
    pub root: TempDir,
}

impl Rig {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with(files, "127.0.0.1:0", ShareLimits::default())
    }

    pub fn with(files: &[(&str, &str)], listen: &str, limits: ShareLimits) -> Self {
        let root = TempDir::new().unwrap();
        let site = root.path().join("site");
        std::fs::create_dir(&site).unwrap();
        files.iter().for_each(|(name, text)| write(&site.join(name), text));
        let server = ShareServer::start_with(site, listen.parse().unwrap(), limits).unwrap();
        let socket = SocketAddr::from(([127, 0, 0, 1], server.socket().port()));
        Self { socket, address: server.address_with_token(), server: Some(server), root }
    }

    pub fn restart(&mut self) {
        self.server = None;
        // Another test may have the port for a moment.
        self.server =
            Some(until("a free port", || ShareServer::start(self.path(""), self.socket).ok()));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("site").join(name)
    }

    pub fn token(&self) -> &str {
        &self.address["http://".len()..][..32]
    }

    /// The header that has the token.
    pub fn authorization(&self) -> String {
        format!("Authorization: Bearer {}", self.token())
    }

    /// Stores of built results are the whole program's, so only one test attaches any.
    pub fn options(&self, machine: &str) -> ShareOptions {
        ShareOptions::new().cache(self.root.path().join(machine)).share_builds(false)
    }

    pub fn client(&self, machine: &str) -> ShareClient {
        self.options(machine).connect(&self.address).unwrap()
    }
}
