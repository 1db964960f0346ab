//! Procedural blades of grass.

use std::time::Duration;

use rainshadow::glam::{DVec2, DVec3};
use rainshadow::{Output, World};

use crate::rig::{Files, GREY, Picture, Rig, looking, luminance};

fn meadow(overrides: &[&str]) -> World {
    let species = "model = 'builtin:grass'\ndensity = 8\ndistance = 40";
    let overrides = [&["render.clouds=false", "render.taa=false"], overrides].concat();
    Files::new().world(&format!("size = 200{GREY}[[foliage]]\n{species}"), &overrides)
}

#[test]
fn grass_thins_into_the_ground_with_no_ring() {
    let mut rig = Rig::new(meadow(&["render.ao=false", "sky.sun={ elevation = 30, azimuth = 0 }"]));
    let camera = looking([100.0, 5.0, 160.0], [100.0, 0.0, 145.0]).with_fov(45.0);
    let [bare, thin, full] = [0.0, 0.2, 0.5].map(|share| {
        let mut settings = rig.renderer.settings().clone();
        settings.grass_blades = share;
        rig.renderer.set_settings(settings).unwrap();
        [Output::Height, Output::Radiance].map(|output| rig.still(&camera, output))
    });

    // Against the sun, which shines through blades and not through the ground.
    let in_ring = |picture: &Picture, metres: f64| {
        let is_within = |direction: DVec3| (metres..metres + 4.0).contains(&(-5.0 / direction.y));
        picture
            .rays()
            .filter(|((_, direction), _)| is_within(*direction))
            .map(|(_, light)| luminance(light))
            .sum::<f32>()
    };
    let rings = (3..12).map(|ring| 4.0 * f64::from(ring));
    let shares =
        Vec::from_iter(rings.map(|metres| in_ring(&full[1], metres) / in_ring(&bare[1], metres)));
    println!("light of grass over that of the ground, every 4 m from 12 m: {shares:.3?}");
    let covers = [&bare, &thin, &full].map(|[heights, _]| heights.share(|height| height.x > 0.03));
    println!("blades cover {covers:.3?} of the picture");
    assert!(covers[0] == 0.0 && covers[1] > 0.02 && covers[2] > 1.2 * covers[1]);
    assert!(shares.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.05));
    assert!(shares[5..].iter().all(|share| (share - 1.0).abs() < 0.015));
}

#[test]
fn waves_run_through_grass_with_the_wind() {
    let mut rig = Rig::new(meadow(&["sky.weather='windy'"]));
    let camera = looking([100.0, 9.0, 100.01], [100.0, 0.0, 100.0]);
    let [before, after] = [0.0, 0.2].map(|seconds| {
        rig.world.advance(Duration::from_secs_f64(seconds), &[]).unwrap();
        rig.still(&camera, Output::Albedo).shrunk(8)
    });
    // The optical flow of Lucas and Kanade, over the whole picture.
    let [width, height] = before.size.map(|side| side as usize);
    let inner = (1..height - 1).flat_map(|y| (1..width - 1).map(move |x| y * width + x));
    let flow: DVec2 = inner
        .map(|at| {
            let sum = |at: usize| f64::from(before.pixels[at].x + after.pixels[at].x);
            let slope = DVec2::new(sum(at + 1) - sum(at - 1), sum(at + width) - sum(at - width));
            slope * f64::from(before.pixels[at].x - after.pixels[at].x)
        })
        .sum();
    let degrees = flow.angle_to(rig.world.weather().wind).to_degrees();
    println!("the waves run {degrees:.0}° off the wind");
    assert!(flow.length() > 0.0 && degrees.abs() < 30.0);
}
