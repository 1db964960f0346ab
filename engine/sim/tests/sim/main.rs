//! Tests of the simulation, through world files and its API.

mod agents;
mod crowds;
mod detail;
mod encounters;
mod routes;
mod stage;
mod ticks;
mod triggers;

use std::path::{Path, PathBuf};

use glam::DVec3;
use rainshadow_sim::{SimEvent, Simulation};
use rainshadow_world::{Error, ObjectId, OpenOptions, ThingId, World};

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../world/tests/samples/objects-1").join(name)
}

fn options() -> OpenOptions {
    let slope = Vec::from_iter((0..25).map(|at| (at % 5 * 10 + at / 5 * at / 5) as f32));
    OpenOptions::new().register(rainshadow_sim::registry()).heightmap("slope", [5; 2], slope)
}

fn parse(text: &str) -> Result<World, Error> {
    let head = "format = 1\nterrain = { heightmap = 'slope', size = 200, layers = [{}] }";
    options().parse(&format!("{head}\n{text}"), sample(""))
}

fn start(mut world: World) -> (World, Simulation) {
    let simulation = Simulation::new(&mut world).unwrap();
    (world, simulation)
}

fn named(world: &World, name: &str) -> ObjectId {
    world.object_id(ThingId::named("objects", name)).unwrap()
}

fn position(world: &World, name: &str) -> DVec3 {
    world.object_pose(named(world, name)).unwrap().position
}

fn run(simulation: &mut Simulation, world: &mut World, seconds: u32) -> Vec<SimEvent> {
    (0..60 * seconds).flat_map(|_| simulation.tick(world, &[]).unwrap()).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, words: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
