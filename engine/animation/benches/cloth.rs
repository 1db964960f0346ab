//! What a step of cloth costs on one core. Each figure is the best of several rounds, since anything
//! else that the machine does can only add to it.
//!
//! Run it with `cargo bench -p rainshadow-animation --bench cloth`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3, Vec3};
use rainshadow_animation::{Animator, Cloth, ClothInputs, Error, Garment, GarmentRecipe, Model};

const SIDE: u32 = 32;
const ROUNDS: usize = 7;
const STEPS: usize = 240;
const BREEZE: ClothInputs<'static> = ClothInputs {
    seconds: 1.0 / 60.0,
    palette: &[],
    morph_weights: &[],
    world_from_model: DAffine3::IDENTITY,
    has_jumped: false,
    wind: Vec3::new(1.0, 0.0, 3.0),
    rain: 0.0,
    distance: 1.0,
    ground: None,
};

/// The mean over a round's steps of each step's best time in any round, in milliseconds.
fn best<T>(start: impl Fn() -> T, step: impl Fn(&mut T, usize)) -> f64 {
    let mut times = [Duration::MAX; STEPS];
    for _ in 0..ROUNDS {
        let mut state = start();
        for (number, best) in times.iter_mut().enumerate() {
            let begun = Instant::now();
            step(&mut state, number);
            *best = begun.elapsed().min(*best);
        }
    }
    times.iter().sum::<Duration>().as_secs_f64() * 1e3 / STEPS as f64
}

fn fitted(garment: &Garment, morph_weights: &[f32]) -> Cloth {
    let mut cloth = Cloth::new(garment);
    cloth.wait(morph_weights);
    cloth
}

fn sheets() -> Result<(), Error> {
    let position =
        |at: u32| Vec3::new((at % SIDE) as f32, 0.0, (at / SIDE) as f32) / (SIDE - 1) as f32;
    let square = |at: u32| [0, SIDE, SIDE + 1, 0, SIDE + 1, 1].map(|step| at + step);
    let squares = (0..SIDE * (SIDE - 1)).filter(|at| at % SIDE < SIDE - 1);
    let positions = Vec::from_iter((0..SIDE * SIDE).map(position));
    let mesh =
        Model::from_triangles(&positions, &Vec::from_iter(squares.flat_map(square)), [200; 3])?;
    for (name, pins) in [
        ("an edge", "within = [[-1, -1, -1], [2, 1, 0]]"),
        ("two corners", "dabs = [[0, 0, 0, 0.001], [1, 0, 0, 0.001]]"),
    ] {
        let text = format!("format = 1\nmesh = ''\nsteps = [{{ do = 'pin', {pins} }}]");
        let garment = Garment::new(&mesh, &GarmentRecipe::parse(&text, name.as_ref())?, None)?;
        let time = best(
            || Vec::from_iter((0..10).map(|_| fitted(&garment, &[]))),
            |cloths, _| cloths.iter_mut().for_each(|cloth| cloth.step(BREEZE)),
        );
        println!("ten cloths of {SIDE}×{SIDE}, held by {name}: {time:.2} ms a step");
    }
    Ok(())
}

fn cloak() -> Result<(), Error> {
    let (person, mesh) = (Model::built_in("person")?, Model::built_in("cloak")?);
    let mut animator = Animator::new(&person)?;
    animator.play("run")?;
    let garment = Garment::new(&mesh, &GarmentRecipe::built_in("cloak")?, Some(&person))?;
    let weights = animator.pose().morph_weights().to_vec();
    let palettes = Vec::from_iter((0..STEPS).map(|_| {
        animator.advance(Duration::from_secs_f32(BREEZE.seconds));
        animator.pose().palette().to_vec()
    }));
    let inputs = |step: usize, distance| ClothInputs {
        palette: &palettes[step],
        morph_weights: &weights,
        world_from_model: DAffine3::from_translation(DVec3::Z * step as f64 / 15.0),
        ground: Some(0.0),
        distance,
        ..BREEZE
    };
    for distance in [5.0, 20.0, 40.0, 70.0] {
        let time =
            best(|| fitted(&garment, &weights), |cloth, step| cloth.step(inputs(step, distance)));
        println!("a runner's cloak at {distance} m: {time:.3} ms a step");
    }
    let mut cloth = fitted(&garment, &weights);
    cloth.step(inputs(0, 5.0));
    let time = best(Vec::new, |out, step| {
        out.clear();
        black_box(cloth.drawn(&palettes[step], 0.5, out));
    });
    println!(
        "its palette: {time:.3} ms a frame; its levels have {:?} particles",
        garment.particles()
    );
    Ok(())
}

fn main() -> Result<(), Error> {
    sheets()?;
    cloak()
}
