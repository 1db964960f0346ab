//! Flights with no window, for `bench` and for video.

use std::time::Duration;

use rainshadow::glam::DVec3;

use crate::cli::SceneArguments;
use crate::offscreen::{Frame, Offscreen};
use crate::{Result, console, scene};

/// In m/s, straight ahead and keeping its height above the ground.
const TOUR_SPEED: f64 = 10.0;

/// Frames a fixed time apart. `after_frame` is given each one's number, from 0.
pub struct Flight<F> {
    pub count: u32,
    pub step: Duration,
    pub after_frame: F,
}

impl<F: FnMut(&Offscreen, usize) -> Result<()>> Flight<F> {
    pub fn straight(mut self, offscreen: &mut Offscreen, velocity: DVec3) -> Result<Vec<Frame>> {
        offscreen.warm_up()?;
        let mut frames = Vec::new();
        self.fly(offscreen, &mut frames, self.count as usize, (velocity, false))?;
        Ok(frames)
    }

    /// A world with no shots is toured from its default camera.
    pub fn tour(mut self, offscreen: &mut Offscreen, scene: &SceneArguments) -> Result<Vec<Frame>> {
        offscreen.warm_up()?;
        let mut shots: Vec<_> =
            offscreen.world.shots().iter().map(|shot| Some(shot.name.clone())).collect();
        shots.resize(shots.len().clamp(1, self.count as usize), None);
        let (mut frames, start) = (Vec::new(), offscreen.world.save_weather());
        for (index, shot) in shots.iter().enumerate() {
            offscreen.world.restore_weather(&start)?;
            offscreen.camera = scene::frame(&mut offscreen.world, scene, shot.as_deref())?;
            let heading = offscreen.camera.forward().with_y(0.0).normalize_or(DVec3::NEG_Z);
            let until = self.count as usize * (index + 1) / shots.len();
            self.fly(offscreen, &mut frames, until, (heading * TOUR_SPEED, true))?;
        }
        Ok(frames)
    }

    /// Settles, and then draws until there are `until` frames.
    fn fly(
        &mut self,
        offscreen: &mut Offscreen,
        frames: &mut Vec<Frame>,
        until: usize,
        (velocity, follows_ground): (DVec3, bool),
    ) -> Result<()> {
        offscreen.settle()?;
        for number in frames.len()..until {
            let from = offscreen.camera.position;
            let mut to = from + velocity * self.step.as_secs_f64();
            if follows_ground {
                let terrain = offscreen.world.terrain();
                to.y += terrain.height_at(to.x, to.z) - terrain.height_at(from.x, from.z);
            }
            offscreen.camera.position = to;
            frames.push(offscreen.draw_after(self.step)?);
            (self.after_frame)(offscreen, number)?;
            console::progress("drawing frames", frames.len() as f32 / self.count as f32);
        }
        Ok(())
    }
}
