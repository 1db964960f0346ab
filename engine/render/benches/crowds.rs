//! What a crowd costs the CPU: 10,000 animated characters, against an empty plain.
//!
//! `cargo bench -p rainshadow --bench crowds`

mod common;

use std::fmt::Write;

use rainshadow::glam::DVec3;
use rainshadow::{Animator, Camera, Model, Motion, Object, OpenOptions, Transform, World};

use common::{Case, Result, compare, fly};

const COUNT: u32 = 10_000;
const PLAIN: &str = "format = 1\nterrain = { size = 2000, layers = [{}] }\n";
const MODELS: [&str; 3] = ["person", "farmer", "deer"];
const CLIPS: [&str; 3] = ["idle", "walk", "run"];

/// Its model, its clip, its start in that, and its X and Z. They stand 1.5 m apart, all in view.
fn member(number: u32) -> (usize, &'static str, f64, [f64; 2]) {
    let (row, column) = (number / 100, number % 100);
    let place = [925.0 + 1.5 * f64::from(column), 960.0 + 1.5 * f64::from(row)];
    (row as usize % 3, CLIPS[column as usize % 3], f64::from(number) * 0.37, place)
}

fn filed() -> Result<World> {
    let mut text = String::from(PLAIN);
    for (model, clip, start, [x, z]) in (0..COUNT).map(member) {
        let animation = format!("{{ clip = '{clip}', start = {start:?} }}");
        writeln!(
            text,
            "[[objects]]\nmodel = 'builtin:{}'\nposition = [{x:?}, 0, {z:?}]\nanimation = {animation}",
            MODELS[model]
        )?;
    }
    Ok(OpenOptions::new().parse(&text, "")?)
}

/// Each blends a walk and a run at a speed of its own, and is moved in every frame.
fn set_walking(case: &mut Case) -> Result<()> {
    let models = MODELS
        .iter()
        .map(|name| Model::built_in(name))
        .collect::<std::result::Result<Vec<_>, _>>()?;
    let mut walkers = Vec::new();
    for (model, _, start, [x, z]) in (0..COUNT).map(member) {
        let (mut animator, speed) = (Animator::new(&models[model])?, 1.0 + 3.0 * start.fract());
        animator.set_speed(speed as f32)?;
        animator.play(Motion::gait([("idle", 0.0), ("walk", 1.4), ("run", 4.0)]).start(start))?;
        walkers.push((
            case.world.add_object(Object::animated(animator, Transform::at(x, 0.0, z)))?,
            [x, z, speed],
        ));
    }
    case.animate = Box::new(move |world, seconds| {
        for (id, [x, z, speed]) in &walkers {
            world.move_object(*id, Transform::at(*x, 0.0, z + speed * seconds))?;
        }
        Ok(())
    });
    Ok(())
}

fn main() -> Result<()> {
    let device = common::device()?;
    let camera = Camera::look_at(DVec3::new(1000.0, 20.0, 1190.0), DVec3::new(1000.0, 0.0, 1080.0));
    let (case, plain) =
        (|world| Case::new(&device, world, [1280, 720]), || OpenOptions::new().parse(PLAIN, ""));
    let mut cases = [case(plain()?)?, case(filed()?)?, case(plain()?)?];
    set_walking(&mut cases[2])?;
    fly(&mut cases, 21, |_, _| camera)?;
    let [empty, standing, walking] = &cases;
    for (what, case) in
        [("playing clips in their cells", standing), ("blending gaits as they are moved", walking)]
    {
        compare(&format!("An empty plain, and {COUNT} characters {what}"), [empty, case]);
        println!("  in the last frame: {:?}", case.frames[case.frames.len() - 1].1.characters);
    }
    Ok(())
}
