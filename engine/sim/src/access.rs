//! How a tick gets at its world: by having it alone, or by a lock that it shares with the frames.

use std::ops::DerefMut;

use rainshadow_core::error::Result;
use rainshadow_world::World;

pub(crate) trait WorldAccess {
    fn world(&mut self) -> &mut World;

    /// Lets others have it, in the middle of a tick, until it is next asked for.
    fn release(&mut self) -> Result<()>;
}

impl WorldAccess for World {
    fn world(&mut self) -> &mut World {
        self
    }

    fn release(&mut self) -> Result<()> {
        Ok(())
    }
}

pub(crate) struct Shared<Lock, Guard> {
    pub lock: Lock,
    pub guard: Option<Guard>,
}

impl<Lock: FnMut() -> Guard, Guard: DerefMut<Target = World>> WorldAccess for Shared<Lock, Guard> {
    fn world(&mut self) -> &mut World {
        self.guard.get_or_insert_with(&mut self.lock)
    }

    fn release(&mut self) -> Result<()> {
        // Routes have moved and bodies have not. At a blend of 0, both are drawn as the tick before left them.
        self.guard.take().map_or(Ok(()), |mut world| world.set_frame_blend(0.0))
    }
}
