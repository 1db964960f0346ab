//! What a step of cloth costs on one core. Each figure is the best of several rounds, since anything
//! else that the machine does can only add to it.
//!
//! Run it with `cargo bench -p rainshadow-animation --bench cloth`.

#[allow(dead_code)]
#[path = "../tests/cloth/rack.rs"]
mod rack;

use std::hint::black_box;
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3, Vec3};
use rainshadow_animation::{Animator, Cloth, ClothInputs, Error, Garment, GarmentRecipe, Model};

use rack::{STILL, Shape, hung, recipe, sheet};

const ROUNDS: usize = 12;
const STEPS: usize = 120;
const BREEZE: ClothInputs<'static> = ClothInputs { wind: Vec3::new(1.0, 0.0, 3.0), ..STILL };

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
    let mesh = sheet([32; 2], |u, v| Vec3::new(u, 0.0, v));
    for (name, pins) in [
        ("an edge", "within = [[-1, -1, -1], [2, 1, 0]]"),
        ("two corners", "dabs = [[0, 0, 0, 0.001], [1, 0, 0, 0.001]]"),
    ] {
        let garment = Garment::new(&mesh, &recipe(&format!("{{ do = 'pin', {pins} }}")), None)?;
        let time = best(
            || Vec::from_iter((0..10).map(|_| hung(&garment))),
            |cloths, _| cloths.iter_mut().for_each(|cloth| cloth.step(BREEZE)),
        );
        let [calm, breeze] = [STILL, BREEZE].map(|inputs| {
            let mut cloth = hung(&garment);
            let stretches = (0..3 * STEPS).map(|_| {
                cloth.step(inputs);
                100.0 * Shape::hung(&cloth).stretch()
            });
            stretches.fold(0.0, f32::max)
        });
        println!("ten cloths of 32×32, held by {name}: {time:.2} ms a step");
        println!(
            "  the most that an edge stretches: {calm:.2}% in a calm, {breeze:.2}% in a breeze"
        );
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
