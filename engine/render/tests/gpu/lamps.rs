//! Point and spot lights, against the inverse square law.

use rainshadow::glam::{DVec3, Vec3};
use rainshadow::{Light, Output};

use crate::rig::{Files, Rig, above, hash, looking, plain_with};

const NIGHT: [&str; 4] =
    ["sky.date='2026-01-18'", "sky.time='00:00'", "render.fog=false", "render.taa=false"];

#[test]
fn hundreds_of_lamps_each_light_the_ground_as_they_should() {
    const RANGE: f64 = 6.0;
    let mut rig = plain_with(&NIGHT);
    let place = |index| {
        DVec3::new(
            970.0 + 60.0 * f64::from(hash(index, 1)),
            1.5,
            970.0 + 60.0 * f64::from(hash(index, 2)),
        )
    };
    let lamps: Vec<_> = (0..500).map(place).collect();
    lamps
        .iter()
        .for_each(|lamp| _ = rig.world.add_light(Light::new(*lamp, 50.0).range(RANGE)).unwrap());
    for camera in
        [above(1000.0, 1000.0, 50.0), looking([1000.0, 4.0, 1000.0], [1002.0, 0.0, 997.0])]
    {
        for ((origin, direction), pixel) in rig.still(&camera, Output::Radiance).rays().step_by(7) {
            let point = origin - direction * origin.y / direction.y;
            let lux = |lamp: &DVec3| {
                let distance = lamp.distance(point);
                50.0 * 1.5 / distance.powi(3) * (1.0 - (distance / RANGE).powi(4)).max(0.0).powi(2)
            };
            let expected = lamps.iter().map(lux).sum::<f64>() * 0.216 / std::f64::consts::PI;
            assert!(
                (f64::from(pixel.y) - expected).abs() < 0.01 + 0.2 * expected,
                "{pixel} at {point}, not {expected}"
            );
        }
    }
}

#[test]
fn a_spot_keeps_to_its_cone_and_can_be_moved_and_removed() {
    let (mut rig, camera) = (plain_with(&NIGHT), above(1000.0, 1000.0, 30.0));
    let spot = |x| {
        Light::new(DVec3::new(x, 5.0, 1000.0), 100.0).colour([255, 0, 0]).spot(
            DVec3::NEG_Y,
            60.0,
            90.0,
        )
    };
    let id = rig.world.add_light(spot(1000.0)).unwrap();
    let is_lit = |pixel: Vec3| pixel.x > 0.05 && pixel.y < 0.01;
    let picture = rig.still(&camera, Output::Radiance);
    assert!(is_lit(picture.at(1002.5, 1000.0)) && !is_lit(picture.at(1005.2, 1000.0)));
    rig.world.set_light(id, spot(1006.0)).unwrap();
    assert!(is_lit(rig.still(&camera, Output::Radiance).at(1005.2, 1000.0)));
    rig.world.remove_light(id).unwrap();
    assert_eq!(rig.still(&camera, Output::Radiance).share(is_lit), 0.0);
    assert!(rig.world.remove_light(id).is_err());
}

#[test]
fn a_bulb_at_night_shows_the_grounds_own_colour_and_the_night_around_it() {
    // With no moon, and with a full one.
    for date in ["sky.date='2026-01-18'", "sky.date='2026-01-03'"] {
        let terrain = "size = 2000\n[[terrain.layers]]\nalbedo = '#486830'";
        let mut rig = Rig::new(Files::new().world(terrain, &[date, "sky.time='00:00'"]));
        let camera = looking([1000.0, 6.0, 1016.0], [1000.0, 0.0, 1000.0]);
        let unlit = rig.lit(&camera);
        let bulb = Light::new(DVec3::new(1000.0, 3.6, 1000.0), 100.0).colour([255, 217, 160]);
        rig.world.add_light(bulb).unwrap();
        let lit = rig.lit(&camera);
        let pool = [0.0, 5.0, 10.0].map(|x| lit.towards([1000.0 + x, 0.0, 1000.0]));
        let is_green = |pixel: &Vec3| pixel.y > pixel.x && pixel.y > 1.3 * pixel.z;
        assert!(pool.iter().all(is_green) && (100.0..215.0).contains(&pool[0].y), "{pool:?}");
        assert!(pool[0].y > 1.15 * pool[1].y && pool[1].y > 1.15 * pool[2].y, "{pool:?}");
        let [far, before] = [lit, unlit].map(|picture| picture.towards([1000.0, 0.0, 950.0]));
        assert!(far.z > far.x && far.y > 0.4 * before.y, "{far} from {before}");
    }
}
