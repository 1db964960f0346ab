//! What is drawn and nothing else: emitters of particles, and shapes for debugging.
//!
//! ```
//! use rainshadow_world::effects::{DebugShape, Emitter, EmitterKind};
//! # use rainshadow_world::{glam::DVec3, OpenOptions};
//! # let mut world = OpenOptions::new().parse("format = 1\n[[terrain.layers]]", "")?;
//! let hearth = DVec3::new(20.0, 0.0, 20.0);
//! let fire = world.add_emitter(Emitter::new(EmitterKind::Fire, hearth).scale(2.0))?;
//! world.set_debug_layer("fires", [DebugShape::label(hearth, "hearth").on_top()])?;
//! world.remove_emitter(fire)?;
//! # Ok::<(), rainshadow_world::Error>(())
//! ```

mod debug_layers;
mod debug_shape;
mod emitter;
mod emitter_set;
mod firelight;
mod ground;
mod stored_parents;
mod style;
mod trail;

pub use debug_shape::DebugShape;
pub use emitter::{Emitter, EmitterId, EmitterKind};

/// What [`crate::views::effects`] gives to the renderer.
pub(crate) mod drawn {
    pub use super::debug_layers::DebugBatch;
    pub use super::debug_shape::{DebugLabel, DebugLine, DebugPen};
    pub use super::ground::GroundPlane;
    pub use super::style::ParticleStyle;
    pub use super::trail::Emission;
}

pub(crate) use emitter_set::{EmitterScene, EmitterSet, FileEmitter, MAX_EMITTERS};
pub(crate) use firelight::firelight;
pub(crate) use ground::dust_albedo;
pub(crate) use stored_parents::StoredParent;

use std::sync::{Mutex, MutexGuard, PoisonError};

use debug_layers::DebugLayers;
use stored_parents::StoredParents;

/// The effects that the host has added.
#[derive(Default)]
pub(crate) struct Effects {
    pub emitters: EmitterSet,
    pub stored_parents: StoredParents,
    debug_layers: Mutex<DebugLayers>,
}

impl Effects {
    /// Rises with every change of an emitter. Debug shapes go over the finished picture, so they
    /// spoil nothing that is kept.
    pub fn revision(&self) -> u64 {
        self.emitters.revision
    }

    pub fn debug_layers(&self) -> MutexGuard<'_, DebugLayers> {
        self.debug_layers.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
