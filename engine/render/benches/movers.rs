//! What moving things cost a frame.
//!
//! `cargo bench -p rainshadow --bench movers [crowd] [WORLD]`
//!
//! WORLD is flown north over its middle at 20 m/s and 1280×720. Without it, that is the built-in world
//! from its first shot.

mod common;

use rainshadow::glam::{DQuat, DVec3};
use rainshadow::{Camera, Model, Object, OpenOptions, Transform, World};

use common::{Case, Device, Result, compare, fly};

const FRAMES: u32 = 60;
/// A shared machine slows single frames threefold. So each flight is flown this often from the start,
/// and each of its frames counts with its best time.
const ROUNDS: u32 = 3;
/// A morning on the equator, with the sun 30° up in the east.
const MORNING: &str = "sky={ latitude = 0, longitude = 0, utc_offset = 0, date = '2026-03-20', time = '08:07', weather = 'clear' }";

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with("--")));
    let (device, path) = (common::device()?, arguments.iter().find(|word| *word != "crowd"));
    let wants_crowd = arguments.iter().any(|word| word == "crowd");
    if wants_crowd || path.is_none() {
        let cases = best_of_rounds(|| crowd(&device))?;
        compare("An empty plain, and 20,000 movers on it", cases.each_ref());
    }
    if !wants_crowd || path.is_some() {
        let [still, hidden, living] = &best_of_rounds(|| flight(&device, path))?;
        compare("A still world, and one mover out of sight", [still, hidden]);
        compare(
            "A still world, and ten movers in view under a sun at 60 times its speed",
            [still, living],
        );
    }
    Ok(())
}

fn best_of_rounds<const N: usize>(round: impl Fn() -> Result<[Case; N]>) -> Result<[Case; N]> {
    let mut best = round()?;
    for _ in 1..ROUNDS {
        for (best, other) in best.iter_mut().zip(round()?) {
            for (frame, ((times, _), passes)) in
                other.frames.into_iter().zip(other.passes).enumerate()
            {
                let kept = &mut best.frames[frame].0;
                if times[0] < kept[0] {
                    best.passes[frame] = passes;
                }
                kept.iter_mut().zip(times).for_each(|(kept, time)| *kept = time.min(*kept));
            }
        }
    }
    Ok(best)
}

/// Adds objects that `place` puts somewhere, given their number and the seconds.
fn add_movers(
    case: &mut Case,
    model: &str,
    count: u32,
    place: impl Fn(&World, f64, f64) -> Transform + 'static,
) -> Result<()> {
    let model = Model::built_in(model)?;
    let add = |number| {
        let object = Object::new(model.clone(), place(&case.world, f64::from(number), 0.0));
        case.world.add_object(object.clears_plants(false))
    };
    let ids = (0..count).map(add).collect::<std::result::Result<Vec<_>, _>>()?;
    case.animate = Box::new(move |world, seconds| {
        for (number, id) in (0..count).zip(&ids) {
            world.move_object(*id, place(world, number.into(), seconds))?;
        }
        Ok(())
    });
    Ok(())
}

/// The picture is small, as only the CPU's time is of interest.
fn crowd(device: &Device) -> Result<[Case; 2]> {
    let open =
        || OpenOptions::new().parse("format = 1\nterrain = { size = 2000, layers = [{}] }", "");
    let mut cases =
        [Case::new(device, open()?, [320, 180])?, Case::new(device, open()?, [320, 180])?];
    add_movers(&mut cases[1], "rock", 20_000, |_, number, seconds| {
        let row = f64::from((number / 160.0) as u32);
        let (x, z) = (600.0 + 5.0 * (number - 160.0 * row), 700.0 + 5.0 * row);
        Transform::at(x + 2.0 * seconds, 0.0, z + seconds)
            .with_rotation(DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8))
    })?;
    let camera = Camera::look_at(DVec3::new(1000.0, 30.0, 1200.0), DVec3::new(1000.0, 0.0, 1100.0));
    fly(&mut cases, FRAMES, |_, _| camera)?;
    Ok(cases)
}

fn flight(device: &Device, path: Option<&String>) -> Result<[Case; 3]> {
    let case = || {
        let options = OpenOptions::new().set(MORNING);
        let world = path.map_or_else(|| options.built_in(), |path| options.open(path))?;
        Case::new(device, world, [1280, 720])
    };
    let mut cases = [case()?, case()?, case()?];
    let [_, hidden, living] = &mut cases;
    let mut start = living.world.default_camera();
    if path.is_some() {
        let middle = living.world.terrain().size() / 2.0;
        let eye = DVec3::new(
            middle.x,
            living.world.terrain().height_at(middle.x, middle.y) + 30.0,
            middle.y,
        );
        start = Camera::look_at(eye, eye + DVec3::new(0.0, -26.8, -100.0));
    }
    let ahead = start.forward().with_y(0.0).normalize();
    let on_ground = move |world: &World, along: f64, across: f64| {
        let place = start.position + ahead * along + ahead.cross(DVec3::Y) * across;
        Transform::at(place.x, world.terrain().height_at(place.x, place.z), place.z)
    };
    add_movers(hidden, "rock", 1, move |world, _, seconds| {
        on_ground(world, -350.0, 3.0 * seconds)
    })?;
    living.world.set_time_scale(60.0)?;
    // They keep ahead of the camera, from 35 m to 215 m off, and so cast shadows into three cascades.
    add_movers(living, "rock", 10, move |world, number, seconds| {
        on_ground(world, 35.0 + 20.0 * (number + seconds), 12.0 * (number + seconds).sin())
    })?;
    fly(&mut cases, FRAMES, |_, seconds| {
        let mut camera = start;
        camera.position += ahead * 20.0 * seconds;
        camera
    })?;
    Ok(cases)
}
