//! Volumetric fog, against Beer's law and the single-scattering integral.

use std::f64::consts::PI;

use rainshadow::glam::{DVec3, Vec3};
use rainshadow::{Camera, Light, Object, Output, Transform};

use crate::objects::plain;
use crate::path_traced::{MIDDLE, block, view_from};
use crate::rig::{Files, GREY, Rig, device, luminance};

/// Per metre.
const EXTINCTION: f64 = 0.01;
/// In cd/m².
const GLOW: f32 = 20_000.0;

/// A plain in fog that is as good as even.
fn foggy(overrides: &[&str]) -> Rig {
    let files = Files::new();
    let weather = "format = 1\ninherits = 'clear'\n[day]\nfog_density = 10\nfog_height = 5000";
    std::fs::write(files.path("even.toml"), weather).unwrap();
    let plain = [
        "weather.folder='.'",
        "sky.weather='even'",
        "render.volumetric_fog=true",
        "render.clouds=false",
    ];
    let plain = [&plain, &["render.ao=false", "render.reflections=false"][..], overrides].concat();
    Rig::on(device(), files.world(&format!("size = 2000{GREY}"), &plain), [128, 72])
}

fn ahead(rig: &mut Rig, camera: &Camera) -> f32 {
    luminance(rig.still(camera, Output::Radiance).towards(camera.position + camera.forward()))
}

fn set_froxels(rig: &mut Rig, is_on: bool) {
    let mut settings = rig.world.settings().clone();
    settings.volumetric_fog = is_on;
    rig.renderer.set_settings(settings).unwrap();
}

/// Of a black wall so many metres north of the camera: what the air adds, and the share of a glow that it leaves.
fn veil_and_transmittance(rig: &mut Rig, metres: f32) -> [f32; 2] {
    let wall =
        block([-0.2 * metres, -1.0, -metres - 0.2], [0.2 * metres, 0.2 * metres, -metres], 0);
    let wall = rig.world.add_object(wall.casts_shadow(false)).unwrap();
    let camera = view_from([0.0, 1.7, 0.0], [0.0, 1.7, -1.0]);
    let veil = ahead(rig, &camera);
    rig.world.set_object_emission(wall, Vec3::splat(GLOW)).unwrap();
    let glowing = ahead(rig, &camera);
    rig.world.remove_object(wall).unwrap();
    [veil, (glowing - veil) / GLOW]
}

#[test]
fn even_fog_follows_beers_law_and_in_the_open_is_that_of_the_closed_form() {
    let mut rig = foggy(&["sky.sun={ elevation = 60, azimuth = 20 }"]);
    for metres in [15.0, 90.0, 250.0] {
        set_froxels(&mut rig, true);
        let [veil, through] = veil_and_transmittance(&mut rig, metres);
        let error = f64::from(through) / (-EXTINCTION * f64::from(metres)).exp() - 1.0;
        set_froxels(&mut rig, false);
        let change = veil / veil_and_transmittance(&mut rig, metres)[0] - 1.0;
        println!(
            "through {metres} m of fog: {error:+.4} in transmittance, {change:+.4} in its own light"
        );
        assert!(error.abs() < 0.02 && change.abs() < 0.02);
    }
}

#[test]
fn a_hall_holds_no_fog_and_neither_sky_nor_lightning_lights_what_is_in_it() {
    let mut rig = foggy(&["sky.time='12:00'", "render.gi=true", "render.gi_cascades=3"]);
    let [outdoors, dimmed] = veil_and_transmittance(&mut rig, 15.0);
    for [min, max] in [
        [[-4.2, -1.0, -16.0], [-4.0, 4.0, 2.0]],
        [[4.0, -1.0, -16.0], [4.2, 4.0, 2.0]],
        [[-4.2, -1.0, -16.2], [4.2, 4.0, -16.0]],
        [[-4.2, -1.0, 2.0], [4.2, 4.0, 2.2]],
        [[-4.2, 4.0, -16.2], [4.2, 4.2, 2.2]],
    ] {
        rig.world.add_object(block(min, max, 128)).unwrap();
    }
    let [veil, through] = veil_and_transmittance(&mut rig, 15.0);
    println!("a hall has {:.4} of the fog's light, and lets {through:.3} through", veil / outdoors);
    assert!(dimmed < 0.87 && through > 0.99 && veil < 0.02 * outdoors);

    let pane = Transform::at(MIDDLE.x, 0.7, MIDDLE.z - 4.0);
    rig.world
        .add_object(Object::new(plain([1.0, 1.0, 1.0, 0.5], r#", "alphaMode": "BLEND""#), pane))
        .unwrap();
    let camera = view_from([0.0, 1.7, 0.0], [0.0, 0.7, -4.0]);
    assert!(ahead(&mut rig, &camera) < 0.05 * outdoors);
    let dark = luminance(rig.picture(&camera).mean());
    rig.strike(MIDDLE + DVec3::NEG_Z * 1500.0);
    let flashed = luminance(rig.still(&camera, Output::Radiance).mean());
    assert!(flashed < dark + 0.1 * outdoors, "{flashed} from {dark}, and {outdoors} outdoors");
}

#[test]
fn slats_throw_shafts_that_hold_still_as_the_camera_walks() {
    let mut rig = foggy(&["sky.sun={ elevation = 35, azimuth = 0 }"]);
    // The sun shines through a gap of 4 m in a black screen, along the camera's way.
    for [west, east] in [[-90.0, -2.0], [2.0, 90.0]] {
        rig.world.add_object(block([west, -1.0, -41.0], [east, 60.0, -40.0], 0)).unwrap();
    }
    rig.world.add_object(block([-3.0, -1.0, -41.0], [3.0, 12.0, -40.0], 0)).unwrap();
    let from = |x: f64| view_from([x, 1.7, 0.0], [x, 6.0, -40.0]);
    let [in_shaft, in_shade] = [0.0, 12.0].map(|x| ahead(&mut rig, &from(x)));
    assert!(in_shaft > 1.3 * in_shade, "{in_shaft} against {in_shade}");

    let (mut before, mut flicker) = (None::<Vec<Vec3>>, 0f32);
    for step in 0..30 {
        let camera = from(5.0 + 0.01 * f64::from(step));
        rig.step(&camera);
        let now = rig.picture(&camera).shrunk(8).pixels;
        for (old, new) in before.iter().flatten().zip(&now).filter(|_| step > 12) {
            flicker = flicker.max((luminance(*new) / luminance(*old) - 1.0).abs());
        }
        before = Some(now);
    }
    println!("the most that a block of the shafts changes in a frame: {flicker:.3}");
    assert!(flicker < 0.04);
}

#[test]
fn a_lamp_has_the_halo_of_single_scattering_and_lightning_lights_the_fog() {
    let mut rig = foggy(&["sky.date='2026-01-18'", "sky.time='00:00'"]);
    let (lamp, camera) =
        (MIDDLE + DVec3::new(0.0, 30.0, -12.0), view_from([0.0, 30.0, 0.0], [0.0, 30.0, -1.0]));
    let dark = rig.still(&camera, Output::Radiance);
    let id = rig.world.add_light(Light::new(lamp, 5.0).range(100.0)).unwrap();
    let lit = rig.still(&camera, Output::Radiance);
    for aside in [3.0, 6.0] {
        let point = lamp + DVec3::X * aside;
        let direction = (point - camera.position).normalize();
        let scattered = |metres: f64| {
            let to_lamp = lamp - camera.position - direction * metres;
            let spread = 1.0 + 0.55f64.powi(2) - 1.1 * direction.dot(to_lamp.normalize());
            let phase = (1.0 - 0.55f64.powi(2)) / (4.0 * PI * spread.powf(1.5));
            EXTINCTION * (-EXTINCTION * metres).exp() * phase * 5.0 / to_lamp.length_squared()
        };
        let expected = (0..1000).map(|step| 0.05 * scattered(0.05 * f64::from(step))).sum::<f64>();
        let error = f64::from(luminance(lit.towards(point) - dark.towards(point))) / expected - 1.0;
        println!("a halo, {aside} m from its lamp: {error:+.3}");
        assert!(error.abs() < 0.15);
    }

    rig.world.remove_light(id).unwrap();
    rig.strike(MIDDLE + DVec3::NEG_Z * 1500.0);
    let gain = luminance(rig.still(&camera, Output::Radiance).mean()) / luminance(dark.mean());
    assert!(gain > 1.25, "{gain}");
}
