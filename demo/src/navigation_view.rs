//! The `navigation` view: the mesh round what the camera looks at, and the agents' paths.

use std::time::{Duration, Instant};

use rainshadow::{Camera, World};
use rainshadow_sim::Simulation;

use crate::Result;

const LAYERS: [&str; 2] = ["navigation mesh", "navigation paths"];
/// In metres: of the mesh that is drawn, and the furthest ground that it is drawn round.
const RADIUS: f64 = 80.0;
const FURTHEST: f64 = 2000.0;
/// In a window, the mesh's lines are made again this often.
const INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct NavigationView {
    /// When the mesh was last drawn, if it shows.
    drawn: Option<Instant>,
}

impl NavigationView {
    /// If it `waits`, all the tiles are built first. If not, they come over the next frames.
    pub fn show(
        &mut self,
        simulation: &mut Simulation,
        world: &World,
        camera: &Camera,
        waits: bool,
    ) -> Result<()> {
        if waits || self.drawn.is_none_or(|drawn| drawn.elapsed() > INTERVAL) {
            let hit = world.terrain().raycast(camera.position, camera.forward());
            let ground = hit
                .filter(|hit| hit.distance < FURTHEST)
                .map_or(camera.position, |hit| hit.position);
            // From low down, the ground at the camera's feet should have its mesh too.
            let eye = camera.position;
            let height = eye.y - world.terrain().height_at(eye.x, eye.z);
            let centre =
                eye.with_y(ground.y).move_towards(ground, RADIUS / 2.0 + 2.0 * height.abs());
            world.set_debug_layer(
                LAYERS[0],
                simulation.navigation_mut().outlines(world, centre, RADIUS, waits)?,
            )?;
            self.drawn = Some(Instant::now());
        }
        Ok(world.set_debug_layer(LAYERS[1], simulation.agents().path_lines())?)
    }

    pub fn hide(&mut self, world: &World) {
        if self.drawn.take().is_some() {
            LAYERS.into_iter().for_each(|layer| world.clear_debug_layer(layer));
        }
    }
}
