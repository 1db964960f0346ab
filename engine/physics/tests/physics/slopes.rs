//! Stages on sloping ground, and ticks with the host's commands in them.

use rainshadow_physics::PhysicsEvent;

use crate::stage::{STEP, Stage, options};

impl Stage {
    /// 128 m square, with a `height` for each X, and whatever `more` adds to its file.
    pub fn sloping(height: impl Fn(f32) -> f32, more: &str) -> Self {
        let samples = Vec::from_iter((0..129 * 129).map(|at| height((at % 129) as f32)));
        let text = format!(
            "format = 1\nterrain = {{ heightmap = 'ground', size = 128, layers = [{{}}] }}\n{more}"
        );
        Self::of(options().heightmap("ground", [129; 2], samples).parse(&text, "").unwrap())
    }

    /// `commands` comes between the clock and the physics.
    pub fn run_with(
        &mut self,
        seconds: f64,
        mut commands: impl FnMut(&mut Self),
    ) -> Vec<PhysicsEvent> {
        let tick = |_| {
            self.world.advance(STEP, &self.viewers).unwrap();
            commands(self);
            self.physics.step(&mut self.world, STEP, &self.viewers).unwrap()
        };
        (0..(seconds * 60.0).round() as u32).flat_map(tick).collect()
    }
}
