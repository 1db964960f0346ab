//! The objects that show agents, and their capsules in the physics.

use glam::DVec3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::math::Random;
use rainshadow_navigation::Navigation;
use rainshadow_navigation::internals::NavigationSettings;
use rainshadow_physics::Physics;
use rainshadow_world::{Transform, World};

use super::agent::{Agent, on_terrain};
use super::commands::{Command, Order};
use super::group::AgentGroup;
use super::roster::Group;

/// What the serial part of a tick may change.
pub(crate) struct Services<'a> {
    pub world: &'a mut World,
    pub navigation: &'a mut Navigation,
    pub physics: &'a mut Physics,
}

/// Writes where agents are to the world, and gathers their commands.
pub struct FigureWriter<'a> {
    pub world: &'a mut World,
    pub physics: &'a mut Physics,
    pub settings: &'a NavigationSettings,
    pub groups: &'a [Group],
    /// Each with its agent's place in the list.
    pub queue: Vec<(usize, Command)>,
    pub overlap_max: &'a mut f32,
}

impl FigureWriter<'_> {
    /// `first` is the place in the list of the first of them.
    pub fn write(&mut self, first: usize, agents: &mut [Agent]) {
        for (index, agent) in (first..).zip(agents).filter(|(_, agent)| agent.is_placed()) {
            *self.overlap_max = self.overlap_max.max(agent.overlap);
            if let Err(error) = agent.show(&self.groups[agent.record.slot as usize].spec, self) {
                if !matches!(error, Error::StaleHandle) {
                    log::warn!("an agent is removed: {error}");
                }
                agent.commands.push(Command::Order(agent.record.id, Order::Remove));
            }
            if !agent.commands.is_empty() {
                self.queue.extend(agent.commands.drain(..).map(|command| (index, command)));
            }
        }
    }
}

impl Agent {
    fn pose(&self, spec: &AgentGroup) -> Transform {
        let DVec3 { x, y, z } = self.record.position;
        Transform::at(x, y, z).with_rotation(self.rotation).with_scale(DVec3::splat(spec.scale))
    }

    /// Brings its object up to date, or makes it. It fails with a stale handle if the host has removed that.
    #[inline]
    fn show(&mut self, spec: &AgentGroup, writer: &mut FigureWriter<'_>) -> Result<()> {
        if self.height_error > 0.0 {
            self.record.position = on_terrain(
                writer.world,
                self.record.position,
                std::mem::take(&mut self.height_error),
            );
        }
        let Some(object) = self.object else { return self.appear(spec, writer) };
        if std::mem::take(&mut self.has_moved) {
            writer.world.move_object(object, self.pose(spec))?;
        }
        if std::mem::take(&mut self.has_new_gait) {
            writer.world.set_gait_speed(object, self.gait_speed)?;
        }
        Ok(())
    }

    fn appear(&mut self, spec: &AgentGroup, writer: &mut FigureWriter<'_>) -> Result<()> {
        let number = self.record.id.number;
        // Numbers go round the lattice, so taking models in turn would put them in patches.
        let lot = Random::new(number.into()).bits() % spec.looks.len().max(1) as u64;
        let look = spec.looks.get(lot as usize).ok_or(Error::StaleHandle)?;
        // Steps of the golden ratio keep any number of them apart.
        let object =
            look.object(self.pose(spec), (f64::from(number) * 0.618_034).fract() * 10.0)?;
        let object = writer.world.add_agent_object(self.record.id.into(), object)?;
        (self.object, self.gait_speed) = (Some(object), self.record.velocity.length());
        // It is clear of what the agent steps over, and leaves a gap to its neighbours.
        let settings = writer.settings;
        let capsule = (0.5 * settings.radius, [0.5 * settings.climb, 0.9 * settings.height]);
        writer.physics.set_capsule(object, Some(capsule));
        writer.world.set_gait_speed(object, self.gait_speed)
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
