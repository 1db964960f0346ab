//! Loading pages of imagery in the background.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use tokio::runtime::{Builder, Runtime};

use super::{Imagery, ImageryPage};
use crate::error::Result;

/// Our own, so that it does not matter whether the host runs one. Being static it is never
/// dropped, which would panic inside the host's.
pub(crate) static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_current_thread()
        .max_blocking_threads(2)
        .thread_name("rainshadow-io")
        .build()
        .expect("a runtime with no drivers takes nothing from the system")
});

type Loaded = (ImageryPage, Result<Vec<u8>>);

/// tokio reads each page and a rayon worker transcodes it. No call here waits for either.
pub struct ImageryLoader {
    imagery: Arc<Imagery>,
    sender: Sender<Loaded>,
    receiver: Mutex<Receiver<Loaded>>,
}

impl ImageryLoader {
    pub fn new(imagery: Arc<Imagery>) -> Self {
        let (sender, receiver) = channel();
        Self { imagery, sender, receiver: Mutex::new(receiver) }
    }

    pub fn request(&self, page: ImageryPage) {
        let (imagery, sender) = (self.imagery.clone(), self.sender.clone());
        RUNTIME.spawn_blocking(move || {
            let file = imagery.read_page(page);
            rayon::spawn(move || {
                // Sending fails only if the loader is gone, and then nobody wants the page.
                sender.send((page, file.and_then(|file| imagery.decode_page(page, &file)))).ok();
            });
        });
    }

    /// A page that has arrived, as sRGB RGBA bytes.
    pub fn take(&self) -> Option<Loaded> {
        self.receiver.lock().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }
}
