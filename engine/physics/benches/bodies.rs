//! Times the tick on a pyramid of boxes, recorded and not, on pieces at rest, and through a blast. An argument chooses
//! one of them by its name. docs/performance.md has the method.

use std::time::{Duration, Instant};

use glam::{DVec3, Vec3};
use rainshadow_physics::{Blast, Body, Breakable, FractureRecipe, Physics};
use rainshadow_world::{Model, Object, ObjectId, OpenOptions, Transform, World};
use rapier3d_f64::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

type Bench = fn() -> Result<()>;

const STEP: Duration = Duration::from_nanos(16_666_667);

struct Scene {
    world: World,
    physics: Physics,
}

impl Scene {
    fn new() -> Result<Self> {
        let mut world =
            OpenOptions::new().parse("format = 1\nterrain = { size = 2000, layers = [{}] }", "")?;
        Ok(Self { physics: Physics::new(&mut world)?, world })
    }

    fn add(&mut self, model: &Model, at: DVec3) -> Result<ObjectId> {
        Ok(self.world.add_object(Object::new(model.clone(), Transform::at(at.x, at.y, at.z)))?)
    }

    fn add_body(&mut self, model: &Model, at: DVec3) -> Result<()> {
        let object = self.add(model, at)?;
        Ok(self.physics.set_body(&mut self.world, object, Some(Body::dynamic()))?)
    }

    /// In milliseconds.
    fn tick(&mut self) -> Result<f64> {
        let start = Instant::now();
        self.world.advance(STEP, &[])?;
        self.physics.step(&mut self.world, STEP, &[])?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    fn run(&mut self, ticks: usize) -> Result<Vec<f64>> {
        (0..ticks).map(|_| self.tick()).collect()
    }
}

/// Boxes, each between two corners.
fn boxes(all: &[[[f32; 3]; 2]]) -> Result<Model> {
    const FACES: [[u32; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corners = |[min, max]: &[[f32; 3]; 2]| {
        let (min, max) = (Vec3::from(*min), Vec3::from(*max));
        (0..8).map(move |bits| Vec3::select([1, 2, 4].map(|bit| bits & bit != 0).into(), max, min))
    };
    let indices = |first: u32| {
        FACES.into_iter().flat_map(move |[a, b, c, d]| [a, b, c, a, c, d].map(|at| 8 * first + at))
    };
    let positions = Vec::from_iter(all.iter().flat_map(corners));
    Ok(Model::from_triangles(
        &positions,
        &Vec::from_iter((0..all.len() as u32).flat_map(indices)),
        [150; 3],
    )?)
}

fn percentile(times: &[f64], share: f64) -> f64 {
    let mut times = times.to_vec();
    times.sort_by(f64::total_cmp);
    times[((times.len() - 1) as f64 * share).round() as usize]
}

/// Fifteen square layers of 2 m boxes, which start half a metre apart and drop on to each other.
fn pyramid_places() -> impl Iterator<Item = DVec3> {
    (0..15).flat_map(|layer| {
        let side = 15 - layer;
        let place = move |at: i32| {
            DVec3::new(
                (2 * (at % side) + layer).into(),
                1.0 + 2.5 * f64::from(layer),
                (2 * (at / side) + layer).into(),
            )
        };
        (0..side * side).map(move |at| place(at) + DVec3::new(500.0, 0.0, 500.0))
    })
}

fn pyramid_scene() -> Result<Scene> {
    let (mut scene, cube) = (Scene::new()?, boxes(&[[[-1.0; 3], [1.0; 3]]])?);
    pyramid_places().try_for_each(|at| scene.add_body(&cube, at)).map(|()| scene)
}

fn pyramid() -> Result<()> {
    let (mut scene, mut bare) = (pyramid_scene()?, PhysicsWorld::new());
    bare.insert_collider(
        ColliderBuilder::cuboid(100.0, 1.0, 100.0)
            .translation([500.0, -1.0, 500.0].into())
            .friction(0.6),
        None,
    );
    for at in pyramid_places() {
        bare.insert(
            RigidBodyBuilder::dynamic().translation(at),
            ColliderBuilder::cuboid(1.0, 1.0, 1.0).density(500.0).friction(0.6),
        );
    }
    // They take turns, so that both meet the same noise, for as long as all the boxes of both are awake.
    let (mut own, mut theirs) = (Vec::new(), Vec::new());
    while own.len() < 600
        && (own.is_empty() || scene.physics.stats().awake.min(bare.active_bodies().count()) == 1240)
    {
        own.push(scene.tick()?);
        let start = Instant::now();
        bare.step();
        theirs.push(start.elapsed().as_secs_f64() * 1e3);
    }
    let [ours, bare] = [&own, &theirs].map(|times| times.iter().sum::<f64>() / times.len() as f64);
    println!(
        "pyramid: {ours:.2} ms a tick against bare rapier's {bare:.2}, or {:.3} times, over {} ticks",
        ours / bare,
        own.len()
    );
    Ok(())
}

/// Both the capture and the thread that writes count, as the two runs follow one another.
fn recording() -> Result<()> {
    let (folder, mut best) = (tempfile::tempdir()?, [f64::MAX; 2]);
    for round in 0..10 {
        let (mut scene, is_recorded) = (pyramid_scene()?, round % 2 == 1);
        if is_recorded {
            scene.physics.record(folder.path().join("pyramid.recording"))?;
        }
        let mean = scene.run(120)?.iter().sum::<f64>() / 120.0;
        scene.physics.finish_recording()?;
        best[round % 2] = best[round % 2].min(mean);
    }
    let [plain, recorded] = best;
    println!(
        "recording: {recorded:.2} ms a tick against {plain:.2}, or {:.3} times",
        recorded / plain
    );
    Ok(())
}

fn resting() -> Result<()> {
    let (mut scene, cube) = (Scene::new()?, boxes(&[[[-0.25; 3], [0.25; 3]]])?);
    let place =
        |at: u32| DVec3::new(100.0 + f64::from(at % 316), 0.25, 100.0 + f64::from(at / 316));
    (0..100_000).try_for_each(|at| scene.add_body(&cube, place(at)))?;
    let report = |scene: &mut Scene, what: &str| -> Result<()> {
        let times = scene.run(600)?;
        let (median, high, awake) =
            (percentile(&times, 0.5), percentile(&times, 0.99), scene.physics.stats().awake);
        println!(
            "resting: 100,000 {what} and {awake} awake, {median:.3} ms a tick, 99% under {high:.3}"
        );
        Ok(())
    };
    scene.run(240)?;
    report(&mut scene, "asleep")?;
    scene.add_body(&cube, DVec3::new(200.5, 900.0, 200.5))?;
    report(&mut scene, "asleep")?;

    let mut scene = Scene::new()?;
    for at in 0..100_000 {
        let object = scene.add(&cube, place(at))?;
        scene.physics.add_part(&mut scene.world, object, Body::dynamic())?;
    }
    scene.add_body(&cube, DVec3::new(200.5, 900.0, 200.5))?;
    report(&mut scene, "fixed")
}

/// Four storeys of 20 by 12 m, with walls and floors half a metre thick.
fn house() -> Result<Model> {
    let walls = [
        [[-10.0, 0.0, -6.0], [10.0, 14.0, -5.5]],
        [[-10.0, 0.0, 5.5], [10.0, 14.0, 6.0]],
        [[-10.0, 0.0, -5.5], [-9.5, 14.0, 5.5]],
        [[9.5, 0.0, -5.5], [10.0, 14.0, 5.5]],
    ];
    let floors = [3.0, 6.5, 10.0, 13.5].map(|low| [[-9.5, low, -5.5], [9.5, low + 0.5, 5.5]]);
    boxes(&[walls, floors].concat())
}

fn blast() -> Result<()> {
    let tower = boxes(&[[[-3.0, 0.0, -3.0], [3.0, 30.0, 3.0]]])?;
    for (name, model, centre, radius) in [
        ("through a house", house()?, [4.0, 3.0, 2.0], 5.0),
        ("under a house", house()?, [0.0, -20.0, 0.0], 24.2),
        ("under a tower", tower, [0.0, 1.0, 0.0], 4.5),
    ] {
        let (mut scene, origin) = (Scene::new()?, DVec3::new(500.0, 0.0, 500.0));
        let (object, blast) =
            (scene.add(&model, origin)?, Blast::new(origin + DVec3::from(centre), radius));
        scene.physics.set_breakable(
            &mut scene.world,
            object,
            Some(Breakable::new(FractureRecipe::voronoi(5000)?)),
        )?;
        // A blast of no strength waits for the pieces, and frees none.
        scene.physics.blast(blast.strength(0.0))?;
        let cutting = scene.tick()?;
        scene.physics.blast(blast)?;
        let times = scene.run(600)?;
        let [median, high, most] = [0.5, 0.99, 1.0].map(|share| percentile(&times, share));
        let (stats, damage) = (
            scene.physics.stats(),
            scene.physics.damage(&scene.world, object)?.ok_or("it cannot break")?,
        );
        println!(
            "blast {name}: {median:.2} ms a tick, 99% under {high:.2}, at most {most:.2}; {} breaks, {} bodies, {:.0}% loose; cut in {cutting:.0} ms",
            stats.breaks,
            stats.bodies,
            100.0 * damage.loose
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let chosen = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let all: [(&str, Bench); 4] =
        [("pyramid", pyramid), ("recording", recording), ("resting", resting), ("blast", blast)];
    all.into_iter()
        .filter(|(name, _)| chosen.as_ref().is_none_or(|chosen| chosen == name))
        .try_for_each(|(_, run)| run())
}
