//! The objects that show agents, and their capsules in the physics.

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::math::Random;
use rainshadow_navigation::Navigation;
use rainshadow_navigation::internals::NavMesh;
use rainshadow_physics::Physics;
use rainshadow_world::{Transform, World};

use super::agent::Agent;
use super::group::AgentGroup;

/// What the serial part of a tick may change.
pub(crate) struct Services<'a> {
    pub world: &'a mut World,
    pub navigation: &'a mut Navigation,
    pub physics: &'a mut Physics,
}

impl Agent {
    fn pose(&self, spec: &AgentGroup) -> Transform {
        let DVec3 { x, y, z } = self.record.position;
        Transform::at(x, y, z).with_rotation(self.rotation).with_scale(DVec3::splat(spec.scale))
    }

    /// Brings its object up to date, or makes it. It fails with a stale handle if the host has removed that.
    #[inline]
    pub fn show(&mut self, spec: &AgentGroup, services: &mut Services<'_>) -> Result<()> {
        let Some(object) = self.object else { return self.appear(spec, services) };
        if std::mem::take(&mut self.has_moved) {
            services.world.move_object(object, self.pose(spec))?;
        }
        if std::mem::take(&mut self.has_new_gait) {
            services.world.set_gait_speed(object, self.gait_speed)?;
        }
        Ok(())
    }

    fn appear(&mut self, spec: &AgentGroup, services: &mut Services<'_>) -> Result<()> {
        let number = self.record.id.number;
        // Numbers go round the lattice, so taking models in turn would put them in patches.
        let lot = Random::new(number.into()).bits() % spec.looks.len().max(1) as u64;
        let look = spec.looks.get(lot as usize).ok_or(Error::StaleHandle)?;
        // Steps of the golden ratio keep any number of them apart.
        let object =
            look.object(self.pose(spec), (f64::from(number) * 0.618_034).fract() * 10.0)?;
        let object = services.world.add_agent_object(self.record.id.into(), object)?;
        (self.object, self.gait_speed) = (Some(object), self.record.velocity.length());
        // It is clear of what the agent steps over, and leaves a gap to its neighbours.
        let settings = services.navigation.tiles().settings();
        let capsule = (0.5 * settings.radius, [0.5 * settings.climb, 0.9 * settings.height]);
        services.physics.set_capsule(object, Some(capsule));
        services.world.set_gait_speed(object, self.gait_speed)
    }

    /// Takes away its object, and forgets the path that it waits for.
    pub fn vanish(&mut self, services: &mut Services<'_>) {
        if let Some(object) = self.object.take() {
            services.physics.set_capsule(object, None);
            // The host may have removed it already.
            _ = services.world.remove_object(object);
        }
        self.cancel_request(services.navigation);
    }

    pub fn cancel_request(&mut self, navigation: &mut Navigation) {
        self.request.take().into_iter().for_each(|(id, _)| navigation.cancel_path(id));
    }
}
