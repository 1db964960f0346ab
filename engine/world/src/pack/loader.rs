//! Loading pages of imagery in the background.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use rainshadow_core::error::Result;

use super::{Imagery, ImageryPage};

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
        let read = imagery.start_reading(page);
        read.clone().then(move || {
            rayon::spawn(move || {
                // Sending fails only if the loader is gone, and then nobody wants the page.
                sender.send((page, imagery.decode_page(page, &read))).ok();
            });
        });
    }

    /// Whether its server is away. A page that fails meanwhile may be had later.
    pub fn is_cut_off(&self) -> bool {
        self.imagery.is_cut_off()
    }

    /// A page that has arrived, as sRGB RGBA bytes.
    pub fn take(&self) -> Option<Loaded> {
        self.receiver.lock().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }
}
