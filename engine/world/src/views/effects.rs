//! The emitters of particles, and the shapes that are drawn for debugging.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::environment::EnvironmentView;
use super::objects::ObjectView;
use crate::effects::{EmitterScene, dust_albedo, firelight};
use crate::lights::PunctualLight;
use crate::world::World;

pub use crate::effects::drawn::{
    DebugBatch, DebugLabel, DebugLine, DebugPen, Emission, GroundPlane, ParticleStyle,
};

/// The effects at the moment that is drawn.
#[derive(Clone, Copy)]
pub struct EffectView<'a>(&'a World);

impl<'a> EffectView<'a> {
    /// Borrows it from a world.
    pub fn of(world: &'a World) -> Self {
        Self(world)
    }

    /// Whether any particle may be in the air.
    pub fn has_emitters(self) -> bool {
        !self.0.effects.emitters.is_empty() || !self.0.filed_emitters().is_empty()
    }

    /// Shows `visit` what each emitter has let go, oldest first. Some of it may have died, or lie
    /// after the moment that is drawn.
    pub fn for_each_plume(self, visit: impl FnMut(&[Emission])) {
        let scene = EmitterScene {
            clock: self.0.clock().as_secs_f64(),
            time: self.time(),
            filed: self.0.filed_emitters(),
            pose: &|id| self.0.parent_pose(id, ObjectView::of(self.0).blend()),
        };
        self.0.effects.emitters.for_each_plume(scene, visit);
    }

    /// The flickering lights of fires.
    pub fn lights(self) -> impl Iterator<Item = PunctualLight> {
        let (mut lights, time) = (Vec::new(), self.time());
        self.for_each_plume(|plume| lights.extend(firelight(plume, time)));
        lights.into_iter()
    }

    /// The plane on which particles land within `reach` of an emitter, if they can reach the ground.
    pub fn ground_under(self, emitter: DVec3, reach: f64) -> Option<GroundPlane> {
        GroundPlane::under(self.0.terrain(), emitter, reach)
    }

    /// The linear colour of the dust that the ground gives under an emitter.
    pub fn dust_albedo(self, emitter: DVec3) -> Vec3 {
        dust_albedo(self.0.terrain(), self.0.seed, emitter.xz())
    }

    /// The layers in the order of their names, and then the shapes that last for a time.
    pub fn debug_batches(self) -> Vec<Arc<DebugBatch>> {
        self.0.effects.debug_layers().batches(self.0.clock())
    }

    fn time(self) -> f64 {
        EnvironmentView::of(self.0).now().as_secs_f64()
    }
}
