//! Lending the ground to other threads, until an edit takes it back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock, Weak};

use super::TerrainData;

#[derive(Clone)]
pub(crate) struct Lease(Arc<Terms>);

struct Terms {
    /// Readers hold the lock for as long as they hold the ground.
    ground: RwLock<Weak<TerrainData>>,
    /// Turns new readers away, as not every platform's lock lets a writer go first.
    is_revoked: AtomicBool,
}

impl Lease {
    pub(super) fn new(ground: &Arc<TerrainData>) -> Self {
        Self(Terms { ground: Arc::downgrade(ground).into(), is_revoked: false.into() }.into())
    }

    /// `None` if the ground has been edited or dropped since, or is about to be.
    pub fn read<T>(&self, read: impl FnOnce(&TerrainData) -> T) -> Option<T> {
        if self.0.is_revoked.load(Ordering::Relaxed) {
            return None;
        }
        let lock = self.0.ground.read().unwrap_or_else(PoisonError::into_inner);
        let ground = lock.upgrade()?;
        Some(read(&ground))
    }

    /// Sleeps until those who are reading have finished.
    pub(super) fn revoke(self) {
        self.0.is_revoked.store(true, Ordering::Relaxed);
        *self.0.ground.write().unwrap_or_else(PoisonError::into_inner) = Weak::new();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;
    use std::time::Duration;

    use glam::{DVec2, UVec2};

    use crate::terrain::{Heightfield, Terrain};

    #[test]
    fn an_edit_waits_for_a_reader_and_ends_its_lease() {
        let heights = Heightfield::new(UVec2::splat(2), DVec2::ONE, vec![1.0; 4]);
        let mut terrain = Terrain::new(heights, Vec::new(), None);
        let (lease, (began, has_begun)) = (terrain.lease(), channel());
        let reader = std::thread::spawn(move || {
            let seen = lease.read(|ground| {
                began.send(()).unwrap();
                std::thread::sleep(Duration::from_millis(50));
                ground.heights.sample([0, 0])
            });
            (seen, lease)
        });
        has_begun.recv_timeout(Duration::from_secs(60)).unwrap();
        terrain.edit().set_natural([0, 0], 2.0);
        let (seen, lease) = reader.join().unwrap();
        assert_eq!((seen, lease.read(|_| ())), (Some(1.0), None));
        assert_eq!(terrain.lease().read(|ground| ground.heights.sample([0, 0])), Some(2.0));
    }
}
