//! Cloth under its own weight.

use glam::{DAffine3, DVec3, Vec3};
use rainshadow_animation::{ClothInputs, Garment};

use crate::rack::{STILL, Shape, hung, recipe, recipe_with, run, sheet};

const EDGE: &str = "{ do = 'pin', within = [[-1, -1, -1], [101, 1, 0.001]] }";
const CORNERS: &str = "{ do = 'pin', dabs = [[0, 0, 0, 0.001], [1, 0, 0, 0.001]] }";

fn level_square(steps: &str) -> Garment {
    Garment::new(&sheet([32; 2], |u, v| Vec3::new(u, 0.0, v)), &recipe(steps), None).unwrap()
}

#[test]
fn a_sheet_that_falls_from_level_stretches_by_under_two_percent() {
    for pins in [EDGE, CORNERS] {
        let mut cloth = hung(&level_square(pins));
        let stretches = Vec::from_iter((0..360).map(|_| {
            cloth.step(STILL);
            Shape::hung(&cloth).stretch()
        }));
        let worst = stretches.iter().copied().fold(0.0, f32::max);
        println!("{pins}: at worst {worst}, at rest {}", stretches[359]);
        assert!(worst < 0.02, "{pins}");
        assert!(Shape::hung(&cloth).at(Vec3::new(0.5, 0.0, 1.0)).y < -0.98);
    }
}

#[test]
fn a_sheet_that_whips_in_a_wind_stretches_by_under_two_percent() {
    let worst = [(EDGE, 3.0), (EDGE, 10.0), (CORNERS, 3.0)].map(|(pins, speed)| {
        let mut cloth = hung(&level_square(pins));
        let stretches = (0..360).map(|_| {
            cloth.step(ClothInputs { wind: Vec3::new(1.0, 0.0, speed), ..STILL });
            Shape::hung(&cloth).stretch()
        });
        stretches.fold(0.0, f32::max)
    });
    println!("{worst:?}");
    assert!(worst.iter().all(|stretch| *stretch < 0.02), "{worst:?}");
}

#[test]
fn a_strip_hangs_in_a_catenary() {
    // The tauter it is, the more sag the least stretch adds.
    for (half_span, depth, key) in
        [(0.5f32, 0.866f32, ""), (0.8, 0.6, ""), (0.95, 0.312, "substeps = 25")]
    {
        // It starts as a V, and is 2 m long.
        let place = |u: f32, v: f32| {
            Vec3::new(half_span * (2.0 * u - 1.0), depth * ((2.0 * u - 1.0).abs() - 1.0), 0.1 * v)
        };
        let steps =
            "{ do = 'pin', within = [[-9, -0.001, -9], [9, 9, 9]] }, { do = 'bending', value = 0 }";
        let mut cloth =
            hung(&Garment::new(&sheet([41, 3], place), &recipe_with(key, steps), None).unwrap());
        run(&mut cloth, 15.0, STILL);

        // Half its length is a·sinh(half_span / a), which falls as a grows.
        let half_length = half_span.hypot(depth);
        let [a, _] = (0..40).fold([0.05f32, 10.0], |[low, high], _| {
            let a = low.midpoint(high);
            if a * (half_span / a).sinh() > half_length { [a, high] } else { [low, a] }
        });
        let sag = half_length.hypot(a) - a;
        let shape = Shape::hung(&cloth);
        let errors = shape.designed.iter().zip(&shape.drawn).map(|(designed, drawn)| {
            let arc = half_length * designed.x / half_span;
            drawn.truncate().distance([a * (arc / a).asinh(), arc.hypot(a) - a - sag].into())
        });
        let error = errors.fold(0.0, f32::max) / sag;
        println!("a span of {}: {error} of the sag", 2.0 * half_span);
        assert!(error < 0.02);
    }
}

#[test]
fn the_maps_limit_how_far_it_falls_and_bends() {
    let fall = |steps: &str, z: f32| {
        let mut cloth = hung(&level_square(steps));
        run(&mut cloth, 3.0, STILL);
        let start = Vec3::new(16.0 / 31.0, 0.0, z);
        Shape::hung(&cloth).at(start).distance(start)
    };
    let leash = "{ do = 'max_distance', gradient = [[0, 0, 0], [0, 0, 1]], value = [0, 0.2] }";
    assert!((fall(leash, 1.0) - 0.2).abs() < 0.002);
    assert!(fall(leash, 0.0) < 1e-6);

    let clamp = "{ do = 'pin', within = [[-9, -9, -9], [9, 9, 0.9]] }";
    let [limp, stiff] =
        [0, 1].map(|at| fall(&format!("{clamp}, {{ do = 'bending', value = {at} }}"), 1.0));
    assert!(stiff < 0.6 * limp, "{stiff} and {limp}");
}

#[test]
fn a_backstop_holds_it_against_the_wind_from_one_side_only() {
    let steps =
        "{ do = 'pin', within = [[-9, -0.001, -9], [9, 9, 9]] }, { do = 'backstop', value = 0.02 }";
    let garment =
        Garment::new(&sheet([16; 2], |u, v| Vec3::new(u, -v, 0.0)), &recipe(steps), None).unwrap();
    let [towards, away] = [-3.0, 3.0].map(|z| {
        let mut cloth = hung(&garment);
        run(&mut cloth, 2.0, ClothInputs { wind: Vec3::Z * z, ..STILL });
        Shape::hung(&cloth).at(Vec3::new(0.5, -1.0, 0.0)).z
    });
    assert!(towards > -0.04 && away > 0.3, "{towards} and {away}");
}

#[test]
fn it_lies_on_the_ground() {
    let mut cloth = hung(&level_square(EDGE));
    let world_from_model = DAffine3::from_translation(DVec3::Y * 700.0);
    run(&mut cloth, 2.0, ClothInputs { ground: Some(699.5), world_from_model, ..STILL });
    let lowest = Shape::hung(&cloth).drawn.iter().map(|point| point.y).fold(0.0, f32::min);
    assert!((-0.5..-0.48).contains(&lowest), "{lowest}");
}

#[test]
fn centimetres_fall_as_metres_do() {
    let [metres, centimetres] = [1.0, 100.0].map(|units: f32| {
        let mesh = sheet([12; 2], |u, v| Vec3::new(u, 0.0, v) * units);
        let mut cloth = hung(&Garment::new(&mesh, &recipe(EDGE), None).unwrap());
        let world_from_model = DAffine3::from_scale(DVec3::splat(units.recip().into()));
        run(&mut cloth, 0.3, ClothInputs { world_from_model, wind: Vec3::Z, ..STILL });
        Shape::hung(&cloth).at(Vec3::Z * units) / units
    });
    assert!(metres.y < -0.1 && metres.distance(centimetres) < 0.005, "{metres} and {centimetres}");
}
