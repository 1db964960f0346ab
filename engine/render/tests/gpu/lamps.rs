//! Point and spot lights, against the inverse square law.

use rainshadow::glam::{DVec3, Vec3};
use rainshadow::{Flags, Light, Object, OpenOptions, Output, TimeOfDay, Transform};

use crate::objects::plain;
use crate::path_traced::{MIDDLE, block, view_from};
use crate::rig::{Files, GREY, Rig, above, hash, looking, luminance, options, plain_with};

const NIGHT: [&str; 4] =
    ["sky.date='2026-01-18'", "sky.time='00:00'", "render.fog=false", "render.taa=false"];

#[test]
fn thousands_of_lamps_each_light_the_ground_as_they_should() {
    const RANGE: f64 = 6.0;
    let mut rig = plain_with(&NIGHT);
    let place = |index| {
        DVec3::new(
            940.0 + 120.0 * f64::from(hash(index, 1)),
            1.5,
            940.0 + 120.0 * f64::from(hash(index, 2)),
        )
    };
    let lamps: Vec<_> = (0..3000).map(place).collect();
    lamps
        .iter()
        .for_each(|lamp| _ = rig.world.add_light(Light::new(*lamp, 50.0).range(RANGE)).unwrap());
    for camera in
        [above(1000.0, 1000.0, 115.0), looking([1000.0, 4.0, 1000.0], [1002.0, 0.0, 997.0])]
    {
        for ((origin, direction), pixel) in rig.still(&camera, Output::Radiance).rays().step_by(41)
        {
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

#[test]
fn walls_on_every_side_stop_a_lamp_whose_maps_are_kept_and_take_movers() {
    let (mut rig, camera) = (plain_with(&NIGHT), view_from([0.0, 14.0, 0.1], [0.0; 3]));
    let lamp = Light::new(MIDDLE + DVec3::Y * 1.5, 100.0);
    let id = rig.world.add_light(lamp).unwrap();
    // Its own glowing bulb does not shut it in.
    rig.world
        .add_object(block([-0.2, 1.3, -0.2], [0.2, 1.7, 0.2], 255).emission(Vec3::ONE))
        .unwrap();
    let open = rig.still(&camera, Output::Radiance);
    for [min, max] in [
        [[2.0, 0.0, -1.0], [2.2, 2.0, 1.0]],
        [[-2.2, 0.0, -1.0], [-2.0, 2.0, 1.0]],
        [[0.0, 0.0, 2.0], [1.0, 2.0, 2.2]],
        [[-1.0, 0.0, -2.2], [0.0, 2.0, -2.0]],
        [[0.2, 0.7, 0.2], [0.5, 0.75, 0.5]],
    ] {
        rig.world.add_object(block(min, max, 128)).unwrap();
    }
    let share = |rig: &Rig, [x, z]: [f64; 2]| {
        let point = MIDDLE + DVec3::new(x, 0.0, z);
        luminance(rig.picture(&camera).towards(point)) / luminance(open.towards(point))
    };
    rig.settle(&camera);
    let behind = [[3.0, 0.0], [-6.0, 1.0], [1.0, 4.0], [-1.0, -4.0], [0.72, 0.72]];
    let leak = behind.map(|place| share(&rig, place)).into_iter().fold(0.0, f32::max);
    println!("behind a wall, a lamp has {leak:.4} of its light");
    assert!(leak < 0.02 && luminance(open.towards(MIDDLE + DVec3::X * 3.0)) > 0.2);
    for place in [[-1.0, 4.0], [1.0, -4.0], [4.0, 4.0], [-0.8, 0.8], [1.5, 0.0]] {
        assert!((share(&rig, place) - 1.0).abs() < 0.03, "{place:?}");
    }

    rig.step(&view_from([0.3, 14.0, 0.1], [0.0; 3]));
    assert!(!rig.passes().contains(&"lamp shadows"));
    let mover = block([-1.5, 0.0, 2.0], [-0.1, 2.0, 2.2], 128).flags(Flags::MOVING);
    let mover = rig.world.add_object(mover).unwrap();
    rig.step(&camera);
    assert!(share(&rig, [-1.0, 4.0]) < 0.02);
    rig.world.remove_object(mover).unwrap();
    rig.step(&camera);
    assert!(share(&rig, [-1.0, 4.0]) > 0.97 && share(&rig, [3.0, 0.0]) < 0.02);

    rig.world.set_light(id, lamp.shadows(false)).unwrap();
    rig.step(&camera);
    assert!(share(&rig, [3.0, 0.0]) > 0.97);
}

#[test]
fn only_the_nearest_eight_lamps_have_shadows() {
    let (mut rig, camera) = (plain_with(&NIGHT), above(1000.0, 1000.0, 130.0));
    // Each is nearer to the middle than the next, on alternate sides.
    let places = (0..10).map(|index| (4.0 + 6.0 * index as f32) * [1.0, -1.0][index % 2]);
    for x in places.clone() {
        rig.world
            .add_light(Light::new(MIDDLE + Vec3::new(x, 1.5, 0.0).as_dvec3(), 100.0).range(5.5))
            .unwrap();
        rig.world.add_object(block([x - 2.0, 0.0, 1.0], [x + 2.0, 2.0, 1.2], 128)).unwrap();
    }
    let picture = rig.still(&camera, Output::Radiance);
    let is_lit = |x: f32| luminance(picture.at(1000.0 + f64::from(x), 1002.8)) > 0.02;
    assert_eq!(Vec::from_iter(places.map(is_lit)), [&[false; 8][..], &[true; 2]].concat());
}

#[test]
fn windows_glow_only_after_dark_and_light_the_street_from_a_pack_too() {
    let files = Files::new();
    let house = "[[objects]]\nmodel = 'builtin:cottage'\nposition = [1000, 0, 1000]";
    let lamp = "[[lights]]\nposition = [1000, 1.5, 1004]\nintensity = 0\nshadows = false";
    let text = format!("format = 1\n[terrain]\nsize = 2000{GREY}{house}\n{lamp}");
    std::fs::write(files.path("world.toml"), text).unwrap();
    let options = options(&[&NIGHT[..], &["render.shadows.resolution=256"]].concat());
    OpenOptions::new().pack(files.path("world.toml"), files.path("world.pack")).unwrap();
    let mut rig = Rig::new(options.open(files.path("world.pack")).unwrap());
    let camera = view_from([2.7, 3.0, 11.0], [2.7, 1.0, 3.0]);
    let mut look = |hours| {
        rig.world.set_time(TimeOfDay::from_hours(hours));
        let picture = rig.still(&camera, Output::Radiance);
        let places = [[2.5, 1.35, 3.0], [2.7, 0.0, 4.8], [8.0, 0.0, 2.0]];
        places.map(|place| luminance(picture.towards(MIDDLE + DVec3::from(place))))
    };
    let [pane, street, field] = look(0.0);
    assert!(pane > 10.0 * field && street > 2.0 * field, "{pane}, {street} and {field}");
    let [pane, street, field] = look(12.0);
    assert!(pane < field && street < 1.1 * field, "{pane}, {street} and {field}");

    // A glTF material says so by its name.
    let glass = |name: &str| {
        plain([0.0; 4], &format!(r#", "emissiveFactor": [1, 1, 1], "name": "{name}""#))
    };
    for (name, x) in [("glass", 1020.0), ("Glass_Night.001", 1024.0)] {
        rig.world.add_object(Object::new(glass(name), Transform::at(x, 1.0, 1000.0))).unwrap();
    }
    let noon = rig.still(&above(1022.0, 1000.0, 10.0), Output::Radiance);
    assert!(noon.at(1020.0, 1000.0).y > 5.0 * noon.at(1024.0, 1000.0).y);
}

#[test]
fn a_lamp_in_a_box_lights_no_rain() {
    let mut rig =
        plain_with(&[&NIGHT[..], &["sky.weather='heavy-rain'", "render.clouds=false"]].concat());
    rig.world.add_object(block([-0.5, 1.0, -0.5], [0.5, 2.0, 0.5], 128)).unwrap();
    let (lamp, camera) =
        (Light::new(MIDDLE + DVec3::Y * 1.5, 100.0), view_from([0.0, 1.5, 4.0], [0.0, 3.5, 0.0]));
    let id = rig.world.add_light(lamp).unwrap();
    let mut lit_drops = |light: Light| {
        rig.world.set_light(id, light).unwrap();
        // Only sky lies behind the upper half.
        rig.still(&camera, Output::Radiance).pixels[..256 * 72]
            .iter()
            .filter(|pixel| pixel.y > 0.01)
            .count()
    };
    assert!(lit_drops(lamp) == 0 && lit_drops(lamp.shadows(false)) > 50);
}
