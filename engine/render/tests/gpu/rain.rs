//! Rain, its shelter, and lightning.

use std::time::Duration;

use rainshadow::glam::{DQuat, DVec3};
use rainshadow::{Flags, Object, Output, Transform};

use crate::objects::plain;
use crate::rig::{Files, GREY, Rig, above, looking, plain_with};

const RAIN: &str = "sky.weather='heavy-rain'";

fn sheet(at: [f64; 3], half_side: f64) -> Object {
    Object::new(
        plain([0.5, 0.5, 0.5, 1.0], r#", "doubleSided": true"#),
        Transform::at(at[0], at[1], at[2]).with_scale(DVec3::splat(half_side)),
    )
}

/// Where rain that passes a point meets level ground.
fn landing(rig: &Rig, [x, y, z]: [f64; 3]) -> [f64; 3] {
    let tilt = rig.world.weather().wind / 8.0;
    [x + tilt.x * y, 0.0, z + tilt.y * y]
}

#[test]
fn the_ground_under_a_roof_stays_dry_from_near_and_far() {
    let mut rig = plain_with(&[RAIN]);
    rig.world.add_object(sheet([1000.0, 3.0, 1000.0], 5.0)).unwrap();
    rig.world.add_object(sheet([1020.0, 3.0, 1000.0], 5.0).blocks_rain(false)).unwrap();
    let points = [1000.0, 1009.0, 1020.0].map(|x| landing(&rig, [x, 3.0, 1000.0]));
    for distance in [14.0, 22.0, 26.0, 150.0] {
        let camera = looking([1008.0, distance / 5.0, 1000.0 + distance], [1010.0, 0.0, 1000.0])
            .with_fov(1200.0 / distance);
        let [exposure, wetness, albedo] = [Output::RainExposure, Output::Wetness, Output::Albedo]
            .map(|output| {
                let picture = rig.still(&camera, output);
                points.map(|point| picture.towards(point).x)
            });
        assert!(
            exposure[0] < 0.05 && exposure[1] > 0.95 && exposure[2] > 0.95,
            "{exposure:?} from {distance} m"
        );
        assert!(wetness[0] == 0.0 && wetness[1] > 0.95, "{wetness:?}");
        assert!((albedo[0] - 0.216).abs() < 0.003 && albedo[1] < 0.13, "{albedo:?}");
    }
}

#[test]
fn rain_comes_through_a_hole_and_snow_keeps_off_the_same_ground() {
    let mut rig = plain_with(&[RAIN]);
    for (x, z) in [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (0.0, 1.0)] {
        rig.world.add_object(sheet([1000.0 + 4.6 * x, 3.0, 1000.0 + 4.6 * z], 4.0)).unwrap();
    }
    let camera = looking([1000.0, 2.0, 1005.0], [1000.0, 0.0, 1000.0]);
    for (weather, output, open, covered) in
        [("heavy-rain", Output::RainExposure, 1.0, 0.0), ("snow", Output::Albedo, 0.8, 0.216)]
    {
        rig.world.set_weather(weather, Duration::ZERO).unwrap();
        let picture = rig.still(&camera, output);
        let [hole, beside] =
            [1000.0, 998.0].map(|x| picture.towards(landing(&rig, [x, 3.0, 1000.0])).x);
        assert!(
            (hole - open).abs() < 0.05 && (beside - covered).abs() < 0.05,
            "{hole} and {beside} in {weather}"
        );
    }
}

#[test]
fn open_slopes_up_to_60_degrees_do_not_shelter_themselves() {
    let files = Files::new()
        .heights([65, 65], |x, y| 1.0 - (x as f32 - 32.0).hypot(y as f32 - 32.0).min(32.0) / 32.0);
    let terrain = format!("heightmap = 'heights.png'\nsize = 20\nheight_range = [0, 17.3]{GREY}");
    let mut cone = Rig::new(files.world(&terrain, &[RAIN]));
    assert_eq!(
        cone.still(&above(10.0, 10.0, 19.0), Output::RainExposure).share(|pixel| pixel.x > 0.95),
        1.0
    );

    let mut rig = plain_with(&[RAIN]);
    let roof = rig.world.add_object(sheet([0.0; 3], 1.0)).unwrap();
    for heading in 0..8 {
        let rotation = DQuat::from_rotation_y(f64::from(heading) * 0.785)
            * DQuat::from_rotation_x(60f64.to_radians());
        rig.world
            .move_object(
                roof,
                Transform::at(1000.0, 6.0, 1000.0)
                    .with_rotation(rotation)
                    .with_scale(DVec3::splat(5.0)),
            )
            .unwrap();
        assert_eq!(
            rig.still(&above(1000.0, 1000.0, 3.0), Output::RainExposure)
                .share(|pixel| pixel.x > 0.95),
            1.0,
            "heading {heading}"
        );
    }
}

#[test]
fn no_streak_falls_indoors() {
    let mut rig = plain_with(&[RAIN, "render.exposure=9"]);
    rig.world.add_object(sheet([1000.0, 2.5, 1000.0], 20.0)).unwrap();
    let cameras = [1000.0, 1100.0].map(|x| looking([x, 1.5, 1000.0], [x, 1.0, 995.0]));
    let raining = cameras.map(|camera| rig.still(&camera, Output::Radiance));
    let _files = rig.edit_shader(
        "rain/sprite.wgsl",
        "return clip.w > 0.25",
        "return false && clip.w > 0.25",
    );
    let [indoors, outdoors] = [0, 1].map(|index| {
        let without = rig.still(&cameras[index], Output::Radiance);
        without.pixels.iter().zip(&raining[index].pixels).filter(|(a, b)| a != b).count()
    });
    assert!(indoors == 0 && outdoors > 2000, "{indoors} and {outdoors} pixels");
}

#[test]
fn a_closed_room_is_dry_to_its_corners() {
    let mut rig = plain_with(&[RAIN]);
    let slabs = [
        ([0.0, 3.0, 0.0], [6.1, 0.1, 6.1]),
        ([6.0, 1.4, 0.0], [0.1, 1.6, 6.1]),
        ([0.0, 1.4, 6.0], [6.1, 1.6, 0.1]),
    ];
    for (side, (centre, half_size)) in
        [1.0, -1.0].into_iter().flat_map(|side| slabs.map(|slab| (side, slab)))
    {
        let place = Transform::at(1000.0 + side * centre[0], centre[1], 1000.0 + side * centre[2]);
        rig.world
            .add_object(Object::new(crate::water::solid(false), place.with_scale(half_size.into())))
            .unwrap();
    }
    for (x, z) in [(-6.0, -2.0), (6.0, 2.0), (2.0, -6.0), (-2.0, 6.0)] {
        let camera = looking([1000.0, 1.5, 1000.0], [1000.0 + x, 1.5, 1000.0 + z]);
        // A pixel right on a joint has no true normal.
        assert!(
            rig.still(&camera, Output::RainExposure).share(|exposure| exposure.x > 0.15) < 0.001,
            "towards {x}, {z}"
        );
    }
}

#[test]
fn nothing_falls_above_the_clouds() {
    let camera = looking([1000.0, 5000.0, 1000.0], [1000.0, 5000.0, 0.0]);
    for weather in [RAIN, "sky.weather='blizzard'", "sky.weather='sandstorm'"] {
        let mut rig = plain_with(&[weather]);
        let with = rig.still(&camera, Output::Radiance);
        let _files = rig.edit_shader(
            "rain/sprite.wgsl",
            "return clip.w > 0.25",
            "return false && clip.w > 0.25",
        );
        assert_eq!(
            rig.still(&camera, Output::Radiance).largest_difference(&with),
            0.0,
            "{weather}"
        );
    }
}

#[test]
fn every_flags_byte_survives_the_rain_pass() {
    let mut rig = plain_with(&[RAIN]);
    let _files = rig.edit_shader(
        "terrain/gbuffer.wgsl",
        "return pack_surface(surface, vt",
        "surface.flags = u32(in.position.x);\nreturn pack_surface(surface, vt",
    );
    let camera = above(1000.0, 1000.0, 30.0);
    let (flags, wetness) = (rig.still(&camera, Output::Flags), rig.still(&camera, Output::Wetness));
    for (index, (flags, wetness)) in flags.pixels.iter().zip(&wetness.pixels).enumerate() {
        assert_eq!((flags.x * 255.0).round(), (index % 256) as f32);
        assert_eq!(wetness.x == 0.0, Flags::from_byte(index as u8).contains(Flags::DRY));
    }
}

#[test]
fn a_moving_object_gets_wet_and_keeps_its_normals() {
    let camera = above(1000.0, 1000.0, 2.0);
    for tilt in [0.0, 0.8] {
        let [fixed, moving] = [Flags::NONE, Flags::MOVING].map(|flags| {
            let mut rig = plain_with(&[]);
            let place = Transform::at(1000.0, 5.0, 1000.0)
                .with_rotation(DQuat::from_rotation_x(tilt))
                .with_scale(DVec3::splat(6.0));
            rig.world.add_object(Object::new(plain([0.5; 4], ""), place).flags(flags)).unwrap();
            let mut change = 0.0;
            for camera in [
                camera,
                above(1003.0, 1002.0, 2.0),
                above(997.0, 998.0, 2.0),
                above(1003.0, 998.0, 2.0),
            ] {
                rig.world.set_weather("clear", Duration::ZERO).unwrap();
                let dry = rig.normals(&camera);
                rig.world.set_weather("heavy-rain", Duration::ZERO).unwrap();
                change += rig.normals(&camera).largest_difference(&dry);
            }
            assert!(rig.albedo(&camera).mean().x < 150.0);
            change
        });
        assert!(moving == 0.0 && fixed > 0.03, "{moving} and {fixed} at a tilt of {tilt}");
    }
}

#[test]
fn puddles_follow_the_wetting_and_are_smooth() {
    let terrain = "size = 2000\n[[terrain.layers]]\nalbedo = '#808080'\nroughness = 0.7";
    let mut rig = Rig::new(Files::new().world(terrain, &[RAIN]));
    let pictures = [0, 25, 80, 200].map(|seconds| {
        rig.world.restart_weather(Duration::from_secs(seconds)).unwrap();
        rig.still(&above(1000.0, 1000.0, 24.0), Output::Roughness)
    });
    let puddles = pictures.each_ref().map(|picture| picture.share(|pixel| pixel.x < 0.06));
    assert!(pictures[0].mean().x > 0.69 && pictures[1].mean().x < 0.5);
    assert!(
        puddles[1] == 0.0 && puddles[2] > 0.0 && puddles[3] > 2.0 * puddles[2] && puddles[3] < 0.6,
        "{puddles:?}"
    );
}

#[test]
fn dry_weather_skips_the_passes_and_shelter_is_redrawn_only_on_a_change() {
    let (mut rig, camera) = (plain_with(&[]), looking([1000.0, 2.0, 1000.0], [0.0; 3]));
    let ran = |rig: &mut Rig| {
        rig.step(&camera);
        ["rain", "particles", "shelter"].map(|name| rig.passes().contains(&name))
    };
    assert_eq!(ran(&mut rig), [false; 3]);
    rig.world.set_weather("heavy-rain", Duration::ZERO).unwrap();
    assert_eq!([ran(&mut rig), ran(&mut rig)], [[true; 3], [true, true, false]]);
    rig.world.add_object(sheet([1000.0, 3.0, 1000.0], 5.0)).unwrap();
    assert_eq!(ran(&mut rig), [true; 3]);
}

#[test]
fn lightning_casts_shadows_away_from_the_bolt_and_can_be_damped() {
    let camera = rainshadow::Camera::top_down(DVec3::new(1000.0, 15.0, 1000.0), 60.0);
    let [sharp, damped] = ["render.flashes=1", "render.flashes=0"].map(|flashes| {
        let mut rig = plain_with(&[
            flashes,
            "sky.time='00:00'",
            "sky.weather='overcast'",
            "render.shadows.resolution=1024",
        ]);
        rig.world.add_object(sheet([1000.0, 8.0, 1000.0], 3.0)).unwrap();
        let dark = rig.still(&camera, Output::Radiance).mean().y;
        let source = rig.strike(DVec3::new(2500.0, 0.0, 1000.0));
        let picture = rig.still(&camera, Output::Radiance);
        let light = source - camera.position.with_y(0.0);
        let [away, towards] = [-1.0, 1.0]
            .map(|side| light * side * 8.0 / light.y)
            .map(|offset| picture.at(1000.0 + offset.x, 1000.0 + offset.z).y);
        [away / dark, towards / dark]
    });
    assert!(sharp[1] > 5.0 && sharp[1] > 2.5 * sharp[0], "{sharp:?}");
    assert!(damped[1] - 1.0 < 0.1 * sharp[1], "{damped:?}");
}

#[test]
fn a_smooth_surface_shows_a_flash_as_a_broad_sheen() {
    let terrain = "size = 2000\n[[terrain.layers]]\nalbedo = '#000'\nroughness = 0.2";
    let night = ["sky.time='00:00'", "sky.weather='overcast'", "render.reflections=false"];
    let mut rig = Rig::new(Files::new().world(terrain, &night));
    let source = rig.strike(DVec3::new(1500.0, 0.0, 1000.0));
    let eye = DVec3::new(1000.0, 2.0, 1000.0);
    let mirrored = source * DVec3::new(1.0, -1.0, 1.0);
    let camera = looking(eye.into(), mirrored.into());
    let picture = rig.still(&camera, Output::Radiance);
    let mean = picture.mean().y;
    assert_eq!(picture.share(|pixel| pixel.y > 5.0 * mean), 0.0);
    rig.world.advance(Duration::from_secs(3), &[]).unwrap();
    assert!(mean > 3.0 * rig.still(&camera, Output::Radiance).mean().y);
}

#[test]
fn a_view_shows_the_weather_of_its_own_viewer() {
    let region = "weather.regions=[{ weather = 'heavy-rain', centre = [1000, 1000], radius = 50 }]";
    let (mut rig, camera) = (plain_with(&[region]), above(1000.0, 1000.0, 10.0));
    rig.world.advance(Duration::ZERO, &[DVec3::ZERO, DVec3::new(1000.0, 2.0, 1000.0)]).unwrap();
    let is_wet = [0, 1, 2].map(|viewer| {
        rig.view.set_viewer(viewer);
        rig.still(&camera, Output::Wetness).mean().x > 0.5
    });
    assert_eq!(is_wet, [false, true, false]);
}
