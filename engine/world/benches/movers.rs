//! What moving objects and rays among them cost on one core. Each figure is the best of several rounds,
//! since anything else that the machine does can only add to it.
//!
//! Run it with `cargo bench --bench movers`.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rainshadow_core::math::Random;
use rainshadow_world::glam::{DQuat, DVec3, Vec3};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{Error, Model, Object, OpenOptions, QueryFilter, Transform, World};

const MOVERS: usize = 20_000;
const RAYS: usize = 1000;
const FRAMES: usize = 240;
const SIDE: f64 = 1000.0;
const STEP: Duration = Duration::from_nanos(16_666_667);

/// Gentle hills, with a sample every 2 m.
fn hills() -> Result<World, Error> {
    let height =
        |at: u32| 4.0 * ((at % 513) as f32 / 20.0).sin() * ((at / 513) as f32 / 26.0).cos();
    let text =
        format!("format = 1\nterrain = {{ heightmap = 'hills', size = {SIDE}, layers = [{{}}] }}");
    let samples = Vec::from_iter((0..513 * 513).map(height));
    OpenOptions::new().heightmap("hills", [513; 2], samples).parse(&text, "")
}

/// A ball of radius 1, of `2 × side²` triangles.
fn ball(side: u32) -> Result<Model, Error> {
    let position = |at: u32| {
        let [around, down] =
            [at % (side + 1), at / (side + 1)].map(|step| step as f32 / side as f32);
        let (around, down) = (around * TAU as f32, (0.01 + 0.98 * down) * TAU as f32 / 2.0);
        Vec3::new(down.sin() * around.cos(), down.cos(), down.sin() * around.sin())
    };
    let square =
        |at: u32| [0, 1, side + 2, 0, side + 2, side + 1].map(|step| at + at / side + step);
    let positions = Vec::from_iter((0..(side + 1).pow(2)).map(position));
    Model::from_triangles(&positions, &Vec::from_iter((0..side * side).flat_map(square)), [128; 3])
}

fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let begun = Instant::now();
    let outcome = work();
    (begun.elapsed().as_secs_f64() * 1e6, outcome)
}

fn print(what: &str, mut microseconds: Vec<f64>) {
    microseconds.sort_by(f64::total_cmp);
    let (best, median) = (microseconds[0], microseconds[microseconds.len() / 2]);
    println!("{what:56} best {best:9.2} µs   median {median:9.2} µs");
}

/// In microseconds for each ray, and how many met an object.
fn cast(world: &World, rays: &[(DVec3, DVec3)]) -> (f64, usize) {
    let filter = QueryFilter::new();
    let hits_object = |(origin, direction): &&(DVec3, DVec3)| {
        let outcome = black_box(world.cast_ray(*origin, *direction, f64::INFINITY, &filter));
        outcome.is_ok_and(|outcome| outcome.hit.is_some_and(|hit| hit.id.is_some()))
    };
    let (time, hits) = timed(|| rays.iter().filter(hits_object).count());
    (time / rays.len() as f64, hits)
}

fn movers(random: &mut Random) -> Result<(), Error> {
    let (empty, mut world, model) = (hills()?, hills()?, ball(4)?);
    let mut unit = || f64::from(random.unit());
    let homes = Vec::from_iter((0..MOVERS).map(|_| DVec3::new(unit() * SIDE, 0.0, unit() * SIDE)));
    let pose = |index: usize, frame: usize| {
        // Each runs round a circle of 20 m at 5 m/s.
        let turn = DQuat::from_rotation_y(index as f64 + frame as f64 / 240.0);
        let DVec3 { x, z, .. } = homes[index] + turn * DVec3::X * 20.0;
        Transform::at(x, empty.terrain().height_at(x, z) + 1.0, z).with_rotation(turn)
    };
    let add = |index| world.add_object(Object::new(model.clone(), pose(index, 0)));
    let ids: Vec<_> = (0..MOVERS).map(add).collect::<Result<_, _>>()?;
    // From 2 to 30 m above the ground, at a point on it up to 100 m away each way.
    let rays = Vec::from_iter((0..RAYS).map(|_| {
        let on_ground = |x, z| DVec3::new(x, empty.terrain().height_at(x, z), z);
        let foot = on_ground(100.0 + 800.0 * unit(), 100.0 + 800.0 * unit());
        let origin = foot + DVec3::Y * (2.0 + 28.0 * unit());
        (
            origin,
            on_ground(foot.x + 200.0 * unit() - 100.0, foot.z + 200.0 * unit() - 100.0) - origin,
        )
    }));

    let mut times = [(); 6].map(|()| Vec::new());
    for frame in 1..=FRAMES {
        let poses = Vec::from_iter((0..MOVERS).map(|index| pose(index, frame)));
        let (moving, outcome) = timed(|| {
            world.advance(STEP, &[])?;
            ids.iter().zip(poses).try_for_each(|(id, pose)| world.move_object(*id, pose))
        });
        outcome?;
        let (bounds, _) = timed(|| black_box([(); 5].map(|()| world.bounds())));
        let (first, _) = cast(&world, &rays[..1]);
        let (rest, again) = (cast(&world, &rays).0, cast(&world, &rays).0);
        let all = [moving, bounds, first, rest + first / RAYS as f64, again, cast(&empty, &rays).0];
        times.iter_mut().zip(all).for_each(|(times, time)| times.push(time));
    }
    assert_eq!(ObjectView::of(&world).added().awake().count(), MOVERS);
    let names = [
        "advancing, and moving 20,000 objects",
        "the world's bounds, five times",
        "the first ray after that, which refits the index",
        "a ray among them, with a thousandth of that first one",
        "a ray among them, none having moved since the last",
        "a ray in the same world with no objects",
    ];
    names.into_iter().zip(times).for_each(|(name, times)| print(name, times));
    println!("{} of the {RAYS} rays meet an object", cast(&world, &rays).1);
    Ok(())
}

fn large_model(random: &mut Random) -> Result<(), Error> {
    let (mut world, model, centre) = (hills()?, ball(708)?, DVec3::new(500.0, 100.0, 500.0));
    let transform = Transform::at(centre.x, centre.y, centre.z).with_scale(DVec3::splat(10.0));
    let (adding, outcome) = timed(|| world.add_object(Object::new(model, transform)));
    outcome?;
    print("adding a model of a million triangles", vec![adding]);
    print("until another thread has prepared it", vec![timed(|| world.wait_for_cells()).0]);
    let mut way = || DVec3::from([(); 3].map(|()| random.between(-1.0, 1.0).into())).normalize();
    // Fresh rays each round, so that the processor's cache does not hold their part of the mesh.
    let round = |_| {
        let rays = Vec::from_iter((0..RAYS).map(|_| {
            let origin = centre + 50.0 * way();
            (origin, centre + 9.0 * way() - origin)
        }));
        cast(&world, &rays).0
    };
    print("a ray against it", (0..30).map(round).collect());
    Ok(())
}

fn main() -> Result<(), Error> {
    let mut random = Random::new(1);
    movers(&mut random)?;
    large_model(&mut random)
}
