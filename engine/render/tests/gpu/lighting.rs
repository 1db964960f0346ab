//! Sunlight, skylight and shadows, against geometry and published figures.

use rainshadow::Output;
use rainshadow::glam::Vec3;

use crate::rig::{Files, GREY, Picture, Rig, above, hills, looking};

fn luminance(picture: &Picture) -> f32 {
    picture.mean().dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// A plain with a wall 20 m high along X = 200.
fn wall(overrides: &[&str]) -> Rig {
    let files = Files::new().heights([401, 401], |x, _| f32::from((200..=204).contains(&x)));
    let terrain = format!("heightmap = 'heights.png'\nsize = 400\nheight_range = [0, 20]{GREY}");
    Rig::new(
        files.world(
            &terrain,
            &[
                &["sky.sun={ elevation = 30, azimuth = 90 }", "render.shadows.resolution=2048"],
                overrides,
            ]
            .concat(),
        ),
    )
}

#[test]
fn a_wall_casts_a_shadow_as_long_as_the_sun_says() {
    let mut rig = wall(&[]);
    let tip = 200.0 - 20.0 / 30f64.to_radians().tan();
    for camera in [
        above(180.0, 200.0, 100.0),
        looking([160.0, 8.0, 230.0], [168.0, 0.0, 200.0]),
        looking([120.0, 90.0, 390.0], [170.0, 0.0, 200.0]),
    ] {
        let (mut lit, mut dark) = (0, 0);
        for ((origin, direction), shadow) in rig.still(&camera, Output::Shadow).rays() {
            // Light comes round the wall's ends.
            let hit = rig.world.terrain().raycast(origin, direction);
            let Some(hit) = hit.filter(|hit| (10.0..390.0).contains(&hit.position.z)) else {
                continue;
            };
            let (x, margin) =
                (hit.position.x, 1.5 + 0.03 * hit.position.distance(camera.position).min(300.0));
            if x < tip - margin {
                assert!(shadow.x > 0.95, "{} is in shadow", hit.position);
                lit += 1;
            } else if x > tip + margin && x < 190.0 {
                assert!(shadow.x < 0.05, "{} is lit", hit.position);
                dark += 1;
            }
        }
        assert!(lit > 500 && dark > 500, "{lit} lit, {dark} dark");
    }
}

#[test]
fn open_slopes_do_not_shadow_themselves() {
    let (files, terrain) = hills();
    let world = files.world(
        &format!("{terrain}{GREY}"),
        &["sky.sun={ elevation = 50, azimuth = 120 }", "render.shadows.resolution=1024"],
    );
    assert!(
        Rig::new(world)
            .still(&looking([20.0, 25.0, 180.0], [150.0, 0.0, 100.0]), Output::Shadow)
            .mean()
            .x
            > 0.999
    );
}

#[test]
fn level_ground_is_as_bright_as_the_ies_averages_say() {
    // The sun is at 30°, and #808080 reflects 0.216.
    let mut rig = wall(&[]);
    let to_lux = std::f32::consts::PI / 0.216;
    let [sunny, shaded] = [100.0, 185.0]
        .map(|x| luminance(&rig.still(&above(x, 200.0, 8.0), Output::Radiance)) * to_lux);
    let direct = rig.world.sun().illuminance(0.0) as f32 / 2.0;
    assert!(
        ((sunny - shaded) / direct - 1.0).abs() < 0.1,
        "{sunny} lux in the sun, {shaded} in shade, {direct} direct"
    );
    assert!((shaded / 11_800.0 - 1.0).abs() < 0.25, "{shaded} lux of skylight");
}

#[test]
fn the_picture_is_finite_by_day_and_night_from_any_height() {
    let mut rig = Rig::new(crate::rig::flat(2000.0));
    rig.view.set_output(Output::Radiance);
    for (hour, altitude) in
        [(0.0, 2.0), (4.2, -400.0), (6.0, 2.0), (12.0, 20_000.0), (19.8, 3000.0), (15.0, 500_000.0)]
    {
        rig.world.set_time(rainshadow::TimeOfDay::from_hours(hour));
        let position = [1000.0, altitude, 1000.0].into();
        let camera = rainshadow::Camera::look_at(position, position + rig.world.sun().direction())
            .with_fov(160.0);
        rig.frame(&camera);
        assert!(
            rig.picture(&camera)
                .pixels
                .iter()
                .all(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0),
            "at {hour} h"
        );
    }
}
