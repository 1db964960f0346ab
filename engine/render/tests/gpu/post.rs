//! Anti-aliasing, exposure, bloom and reflections.

use rainshadow::glam::{DQuat, DVec3};
use rainshadow::{Object, Output, TimeOfDay, Transform};

use crate::objects::plain;
use crate::rig::{Files, Picture, Rig, SIZE, above, device, hills, looking, plain_with, soil};

fn upright(z: f64, size: f64) -> Transform {
    Transform::at(1000.0, size, z)
        .with_rotation(DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2))
        .with_scale(DVec3::splat(size))
}

#[test]
fn edges_come_nearer_to_a_supersampled_picture_in_motion_and_at_rest() {
    let rig = |taa: &str, scale: u32| {
        let mut rig = Rig::on(
            device(),
            plain_with(&[taa, "render.bloom=false", "render.ao=false", "render.clouds=false"])
                .world,
            SIZE.map(|side| side * scale),
        );
        for index in 0..12 {
            let slat = Transform::at(989.0 + 2.0 * f64::from(index), 1.0, 1000.0)
                .with_rotation(DQuat::from_rotation_y(0.2));
            rig.world
                .add_object(
                    Object::new(
                        plain([0.02, 0.02, 0.02, 1.0], ""),
                        slat.with_scale(DVec3::new(0.4, 1.0, 9.0)),
                    )
                    .casts_shadow(false),
                )
                .unwrap();
        }
        rig
    };
    let camera = |frame: u32| above(1000.0 + 0.013 * f64::from(frame), 1000.0, 30.0);
    let reference = rig("render.taa=false", 4).lit(&camera(20)).shrunk(4);
    let aliased = rig("render.taa=false", 1).lit(&camera(20)).rms_difference(&reference);
    let mut smooth = rig("render.taa=true", 1);
    smooth.settle(&camera(0));
    (1..=20).for_each(|frame| _ = smooth.step(&camera(frame)));
    let moving = smooth.picture(&camera(20)).encoded().rms_difference(&reference);
    let still = smooth.lit(&camera(20)).rms_difference(&reference);
    assert!(
        moving < 0.7 * aliased && still < 0.5 * aliased,
        "{moving} and {still} against {aliased}"
    );
}

#[test]
fn the_ground_stays_sharp_under_anti_aliasing() {
    let files = Files::new().image("soil.png", [256, 256], soil);
    let grain = |picture: Picture| {
        picture.pixels.windows(2).map(|pair| (pair[1].y - pair[0].y).abs()).sum::<f32>()
    };
    let camera = |frame: u32| above(30.0 + 0.021 * f64::from(frame), 30.0, 4.0);
    let [plain, smooth] = ["render.taa=false", "render.taa=true"].map(|taa| {
        let mut rig = Rig::new(
            files.world("size = 64\n[[terrain.layers]]\nalbedo = 'soil.png'\nrepeat = 4", &[taa]),
        );
        let still = grain(rig.lit(&camera(0)));
        (1..=16).for_each(|frame| _ = rig.step(&camera(frame)));
        [still, grain(rig.picture(&camera(16)).encoded())]
    });
    assert!(
        smooth[0] > 0.98 * plain[0] && smooth[1] > 0.8 * plain[1],
        "{smooth:?} against {plain:?}"
    );
}

#[test]
fn a_still_owes_nothing_to_the_frames_before_it() {
    let camera = looking([1000.0, 2.0, 1000.0], [1000.0, 100.0, 0.0]);
    let mut rig = plain_with(&["sky.weather='sun-shower'"]);
    let first = rig.lit(&camera);
    for step in 1..6 {
        rig.frame(&looking([1000.0, 2.0, 1000.0 + f64::from(step)], [900.0, 100.0, 0.0]));
    }
    assert_eq!(rig.lit(&camera).largest_difference(&first), 0.0);
    assert!(rig.frame(&camera).is_settled);
    assert_eq!(rig.picture(&camera).encoded().largest_difference(&first), 0.0);
}

#[test]
fn exposure_follows_the_light_from_noon_to_a_moonless_night() {
    let camera = looking([1000.0, 2.0, 1000.0], [1000.0, 0.0, 990.0]);
    let mut rig = plain_with(&[
        "sky.date='2026-03-19'",
        "sky.latitude=30",
        "sky.longitude=0",
        "sky.utc_offset=0",
    ]);
    let greys = [12.0, 17.0, 18.1, 18.6, 19.1, 23.0].map(|hour| {
        rig.world.set_time(TimeOfDay::from_hours(hour));
        rig.lit(&camera).mean().y
    });
    assert!(
        greys.iter().all(|grey| (18.0..170.0).contains(grey)) && greys[5] < 0.5 * greys[0],
        "{greys:?}"
    );

    let mut fixed =
        plain_with(&["render.exposure=15", "render.tone_map=false", "render.bloom=false"]);
    let ratio = fixed.still(&camera, Output::Lit).mean().y
        / fixed.still(&camera, Output::Radiance).mean().y;
    assert!((ratio * 4096.0 / 0.18 - 1.0).abs() < 0.01, "{ratio}");
}

#[test]
fn bloom_spreads_a_bright_light_and_adds_none() {
    let camera = looking([1000.0, 1.0, 1020.0], [1000.0, 1.0, 1000.0]);
    let [with, without] = ["render.bloom=true", "render.bloom=false"].map(|bloom| {
        let mut rig = plain_with(&[bloom, "render.tone_map=false", "render.exposure=18"]);
        let glow = r#", "emissiveFactor": [1, 1, 1]"#;
        rig.world
            .add_object(Object::new(plain([0.0, 0.0, 0.0, 1.0], glow), upright(1000.0, 1.0)))
            .unwrap();
        rig.still(&camera, Output::Lit)
    });
    let beside = [1001.5, 1.5, 1000.0];
    assert!(with.towards(beside).y > without.towards(beside).y + 0.002);
    assert!((with.mean().y / without.mean().y - 1.0).abs() < 0.01);
}

#[test]
fn a_mirror_shows_the_scene_where_it_can_and_else_the_sky() {
    let camera = looking([1000.0, 2.0, 1010.0], [1000.0, 0.5, 1000.0]);
    let [with, without] =
        ["render.reflections=true", "render.reflections=false"].map(|reflections| {
            let terrain = "size = 2000\n[[terrain.layers]]\nalbedo = '#000'\nroughness = 0";
            let mut rig = Rig::new(
                Files::new()
                    .world(terrain, &[reflections, "sky.sun={ elevation = 30, azimuth = 180 }"]),
            );
            rig.world
                .add_object(Object::new(plain([1.0, 0.0, 0.0, 1.0], ""), upright(1000.0, 1.0)))
                .unwrap();
            rig.still(&camera, Output::Radiance)
        });
    let (image, sky) = ([1000.0, -1.0, 1000.0], [1003.0, -1.0, 1000.0]);
    assert!(with.towards(image).x > 3.0 * with.towards(image).z, "{}", with.towards(image));
    assert!(without.towards(image).x < without.towards(image).z);
    assert_eq!(with.towards(sky), without.towards(sky));
}

fn hills_of_soil() -> (Files, String) {
    let (files, terrain) = hills();
    let terrain = format!("{terrain}[[terrain.layers]]\nalbedo = 'soil.png'");
    (files.image("soil.png", [256, 256], soil), terrain)
}

#[test]
fn dithered_mips_and_shadows_average_to_the_full_filters() {
    let (files, terrain) = hills_of_soil();
    let [dithered, filtered] = ["view.noise_frame != 0u", "false"].map(|is_averaged| {
        let sun = "sky.sun={ elevation = 12, azimuth = 90 }";
        let mut rig = Rig::new(files.world(&terrain, &[sun, "render.ao=false"]));
        let _files = rig.edit_shader("common/view.wgsl", "view.noise_frame != 0u", is_averaged);
        rig.lit(&looking([100.0, 21.0, 150.0], [130.0, 5.0, 110.0]))
    });
    let psnr = dithered.psnr(&filtered);
    println!("dithered against filtered: {psnr:.1} dB");
    assert!(psnr.is_finite() && psnr > 61.5, "{psnr} dB");
}

#[test]
fn a_moving_picture_with_one_tap_of_the_ground_is_close_to_one_with_all() {
    let (files, terrain) = hills_of_soil();
    let [one, all] = ["view.is_live != 0u", "false"].map(|takes_one| {
        let mut rig = Rig::new(files.world(&terrain, &["render.ao=false"]));
        let file = "terrain_material/surface.wgsl";
        let _files = rig.edit_shader(file, "view.is_live != 0u", takes_one);
        let camera =
            |frame| looking([100.0 + 0.02 * f64::from(frame), 21.0, 150.0], [130.0, 5.0, 110.0]);
        rig.settle(&camera(0));
        (1..=12).for_each(|frame| _ = rig.frame(&camera(frame)));
        rig.picture(&camera(12)).encoded()
    });
    let psnr = one.psnr(&all);
    println!("one tap against all: {psnr:.1} dB");
    assert!(psnr.is_finite() && psnr > 49.0, "{psnr} dB");
}
