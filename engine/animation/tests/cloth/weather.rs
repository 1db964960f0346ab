//! Wind, rain, travel and time.

use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3};
use rainshadow_animation::{Cloth, ClothInputs};
use rainshadow_core::math::Random;

use crate::rack::{STILL, Shape, TICK, flag, hung, run};

const FLY: Vec3 = Vec3::new(1.5, -0.5, 0.0);
const BREEZE: ClothInputs<'static> = ClothInputs { wind: Vec3::new(5.0, 0.0, 1.0), ..STILL };

/// The mean place of the flag's free edge, and how far that strays on average.
fn flutter(cloth: &mut Cloth, inputs: ClothInputs<'_>) -> (Vec3, f32) {
    run(cloth, 3.0, inputs);
    let places = Vec::from_iter((0..60).map(|_| {
        run(cloth, 0.05, inputs);
        Shape::hung(cloth).at(FLY)
    }));
    let mean = places.iter().sum::<Vec3>() / 60.0;
    (mean, places.iter().map(|place| place.distance(mean)).sum::<f32>() / 60.0)
}

#[test]
fn a_flag_droops_in_a_calm_and_flutters_downwind() {
    let (mean, stray) = flutter(&mut hung(&flag()), STILL);
    assert!(mean.x < 0.8 && mean.y < -1.2 && stray < 0.08, "{mean}, {stray}");

    // Turned, so that the world's +X is its own +Z.
    let world_from_model = DAffine3::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let gale = ClothInputs { wind: Vec3::X * 10.0, world_from_model, ..STILL };
    let (mean, stray) = flutter(&mut hung(&flag()), gale);
    assert!(mean.z > 1.2 && mean.x.abs() < 0.2 && stray > 0.1, "{mean}, {stray}");
}

#[test]
fn rain_weighs_it_down_until_it_dries() {
    let mut cloth = hung(&flag());
    let (dry, _) = flutter(&mut cloth, BREEZE);
    cloth.sleep(1.0, 120.0, 0.0);
    let (wet, _) = flutter(&mut cloth, BREEZE);
    assert!(wet.y < dry.y - 0.1, "{dry} and {wet}");
    cloth.step(ClothInputs { seconds: 1800.0, ..BREEZE });
    let (dried, _) = flutter(&mut cloth, BREEZE);
    assert!((dried.y - dry.y).abs() < (dry.y - wet.y) / 3.0, "{dry}, {wet} and {dried}");
}

#[test]
fn travelling_makes_a_wind_and_is_the_same_sixty_kilometres_out() {
    let garment = flag();
    let [near, again, far] = [0.0, 0.0, 60_000.0].map(|start| {
        let mut cloth = hung(&garment);
        for tick in 0..180 {
            let place = DVec3::new(start, 0.0, start + f64::from(tick) / 8.0);
            cloth
                .step(ClothInputs { world_from_model: DAffine3::from_translation(place), ..STILL });
        }
        Shape::hung(&cloth)
    });
    assert!(near.at(FLY).z < -1.0);
    assert_eq!(near.drawn, again.drawn);
    assert!(near.distance(&far) < 1e-3);
}

#[test]
fn a_teleport_does_not_disturb_it_whether_or_not_it_is_declared() {
    for has_jumped in [true, false] {
        let mut cloth = hung(&flag());
        run(&mut cloth, 8.0, STILL);
        let before = Shape::hung(&cloth);
        let world_from_model =
            DAffine3::from_rotation_translation(DQuat::from_rotation_y(3.0), DVec3::splat(5000.0));
        cloth.step(ClothInputs { world_from_model, has_jumped, ..STILL });
        run(&mut cloth, 0.1, ClothInputs { world_from_model, ..STILL });
        assert!(Shape::hung(&cloth).distance(&before) < 0.02);
    }
}

#[test]
fn no_step_however_wild_takes_it_out_of_its_bounds() {
    let (garment, mut random) = (flag(), Random::new(5));
    let mut cloth = hung(&garment);
    let [min, max] = garment.bounds().map(|corner| corner.as_vec3());
    for _ in 0..400 {
        let mut pick = |choices: &[f32]| choices[random.bits() as usize % choices.len()];
        let scale = DVec3::splat(pick(&[1.0, 1.0, 1.0, 1.0, 1.0, -1.0, 2.0, 0.0]).into());
        let turn = DQuat::from_rotation_y(pick(&[0.0, 0.1, 3.1]).into());
        let place = DVec3::X * f64::from(pick(&[0.0, 0.01, 1.0, 1e6]));
        cloth.step(ClothInputs {
            seconds: pick(&[0.0, 0.001, TICK, TICK, 0.3, 600.0, f32::NAN]),
            world_from_model: DAffine3::from_scale_rotation_translation(scale, turn, place),
            wind: Vec3::new(pick(&[0.0, -40.0, 1e9]), 0.0, pick(&[0.0, 3.0, 30.0, 30.0, f32::NAN])),
            rain: pick(&[0.0, 1.0, f32::NAN]),
            distance: pick(&[0.0, 20.0, 60.0, 1e4]),
            ..STILL
        });
        let shape = Shape::worn(&cloth, &[Affine3A::IDENTITY], &[], pick(&[0.0, 0.5, 1.0]));
        let stray = shape.drawn.iter().find(|at| !(at.cmpge(min).all() && at.cmple(max).all()));
        assert_eq!(stray, None);
    }
    run(&mut cloth, 2.0, STILL);
    assert!(cloth.is_active() && Shape::hung(&cloth).at(FLY).y < -1.0);
}
