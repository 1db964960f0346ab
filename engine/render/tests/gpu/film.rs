//! Depth of field against the thin lens, and motion blur against speed times shutter.

use rainshadow::glam::{DQuat, DVec3};
use rainshadow::{Camera, Object, ObjectId, Output, Settings, Transform};

use crate::objects::plain;
use crate::rig::{Files, GREY, Picture, Rig, device, looking};

const SIZE: [u32; 2] = [160, 320];
const FOV: f64 = 10.0;

/// Black all over at night, but for what glows.
pub fn studio(size: [u32; 2], overrides: &[&str]) -> Rig {
    let bare = [
        "sky.date='2026-01-18'",
        "sky.time='00:00'",
        "render.exposure=15",
        "render.clouds=false",
        "render.fog=false",
        "render.bloom=false",
        "render.dither=false",
        "render.ao=false",
        "render.reflections=false",
        "render.vt.enabled=false",
        "render.shadows.cascades=0",
    ];
    let world = Files::new().world(&format!("size = 200{GREY}"), &[&bare, overrides].concat());
    Rig::on(device(), world, size)
}

pub fn change(rig: &mut Rig, edit: impl FnOnce(&mut Settings)) {
    let mut settings = rig.renderer.settings().clone();
    edit(&mut settings);
    rig.renderer.set_settings(settings).unwrap();
}

/// A square of side 20 that faces the camera from `depth`, with its right edge at `x`.
fn card_at(x: f64, depth: f64) -> Transform {
    Transform::at(90.0 + x, 50.0, 100.0 - depth)
        .with_rotation(DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2))
        .with_scale(DVec3::splat(10.0))
}

fn add_card(rig: &mut Rig, glow: f32, transform: Transform) -> ObjectId {
    let glow = format!(r#", "emissiveFactor": [{glow}, {glow}, {glow}]"#);
    rig.world.add_object(Object::new(plain([0.0, 0.0, 0.0, 1.0], &glow), transform)).unwrap()
}

fn camera_at(x: f64) -> Camera {
    looking([100.0 + x, 50.0, 100.0], [100.0 + x, 50.0, 0.0]).with_fov(FOV)
}

/// The standard deviation, in pixels, of the blur across an edge from light on the left to dark.
fn edge_spread(picture: &Picture) -> f64 {
    let column = |x: usize| {
        let pixels = picture.pixels.iter().skip(x).step_by(SIZE[0] as usize);
        pixels.map(|pixel| f64::from(pixel.y)).sum::<f64>()
    };
    let moment = |power| {
        let step = |x: usize| (column(x - 1) - column(x)) * (x as f64).powi(power);
        (40..120).map(step).sum::<f64>() / (column(39) - column(119))
    };
    (moment(2) - moment(1).powi(2)).max(0.0).sqrt()
}

#[test]
fn defocus_is_as_wide_as_the_thin_lens_circle_of_confusion() {
    let mut rig = studio(SIZE, &["render.taa=false"]);
    rig.view.set_output(Output::Radiance);
    let card = add_card(&mut rig, 1.0, card_at(0.0, 5.0));
    let focal_length = 0.012 / (FOV / 2.0).to_radians().tan();
    for (depth, focus, f_number) in
        [(5.0, 5.0, 2.0), (20.0, 5.0, 2.8), (20.0, 5.0, 5.6), (3.0, 5.0, 2.0)]
    {
        rig.world.move_object(card, card_at(0.0, depth)).unwrap();
        change(&mut rig, |settings| {
            (settings.aperture, settings.focus) = (Some(f_number), Some(focus))
        });
        // The sky lies behind the edge, and its own blur must not spread the card.
        let image = |metres: f64| 1.0 / (1.0 / focal_length - 1.0 / metres);
        let circle = focal_length / f_number * (image(focus) / image(depth) - 1.0).abs();
        let expected = circle / 0.024 * f64::from(SIZE[1]);
        // A disc's deviation along one axis is a quarter of its width.
        let width = 4.0 * edge_spread(&rig.still(&camera_at(0.0), Output::Radiance));
        println!("{width:.2} pixels for {expected:.2}");
        assert!((width - expected).abs() < 0.3 + 0.1 * expected, "{width} for {expected}");
    }

    change(&mut rig, |settings| settings.focus = None);
    rig.world.move_object(card, card_at(0.05, 3.0)).unwrap();
    let spread = edge_spread(&rig.still(&camera_at(0.0), Output::Radiance));
    assert!(spread < 0.1, "autofocus leaves {spread}");
}

#[test]
fn a_streak_is_as_long_as_speed_times_shutter() {
    const DEPTH: f64 = 10.0;
    let pixel = 2.0 * DEPTH * (FOV / 2.0).to_radians().tan() / f64::from(SIZE[1]);
    let mut rig = studio(SIZE, &["render.taa=false"]);
    let card = add_card(&mut rig, 1.0, card_at(0.0, DEPTH));
    for (speed, shutter, moves_camera) in
        [(24.0, 0.5, false), (24.0, 1.0, false), (16.0, 0.5, true)]
    {
        change(&mut rig, |settings| settings.motion_blur = shutter);
        rig.still(&camera_at(0.0), Output::Radiance);
        for step in [-2.0, -1.0, 0.0] {
            let x = step * speed * pixel;
            if !moves_camera {
                rig.world.move_object(card, card_at(x, DEPTH)).unwrap();
            }
            rig.step(&camera_at(if moves_camera { x } else { 0.0 }));
        }
        let blurred = rig.picture(&camera_at(0.0));
        // An even streak's deviation is its length over the root of 12.
        let (length, expected) = (12f64.sqrt() * edge_spread(&blurred), speed * shutter);
        println!("{length:.2} pixels for {expected:.2}");
        assert!((length / expected - 1.0).abs() < 0.1, "{length} for {expected}");

        // A film draws a moment again while its ground sharpens, and a still is sharp.
        (0..4).for_each(|_| _ = rig.frame(&camera_at(0.0)));
        assert_eq!(edge_spread(&rig.picture(&camera_at(0.0))), edge_spread(&blurred));
        assert!(edge_spread(&rig.still(&camera_at(0.0), Output::Radiance)) < 0.1);
    }
}
