//! Roads and markings.

use rainshadow::glam::{DVec2, Vec3};
use rainshadow::{Material, Output, Spline, Texture};

use crate::decals::{RED, texture};
use crate::rig::{Files, GREY, Rig, above, assert_near, flat, hills, looking};

fn points<const N: usize>(points: [[f64; 2]; N]) -> [DVec2; N] {
    points.map(DVec2::from)
}

fn on_black() -> Rig {
    Rig::new(Files::new().world("size = 256\n[[terrain.layers]]\nalbedo = '#000000'", &[]))
}

#[test]
fn the_texture_runs_along_the_curve() {
    const RADIUS: f64 = 20.0;
    let mut rig = Rig::new(flat(100.0));
    // Clockwise from above, so the spline's right is the circle's inside.
    let circle =
        (0..=24).map(|step| 50.0 + DVec2::from_angle(f64::from(step * 15).to_radians()) * RADIUS);
    let material = Material::from(texture([256, 256], |x, y| [x as u8, y as u8, 0, 255]))
        .normal(Texture::colour([128, 191, 238]));
    rig.world
        .add_spline(Spline::new(material, circle, 6.0).repeat(std::f64::consts::TAU * RADIUS))
        .unwrap();
    let camera = above(50.0, 50.0, 90.0);
    let (albedo, normals) = (rig.albedo(&camera), rig.normals(&camera));
    for ((at, colour), normal) in albedo.places().zip(normals.pixels) {
        let (outward, turn) = (
            at.distance(DVec2::splat(50.0)) - RADIUS,
            ((at - 50.0).to_angle() / std::f64::consts::TAU).rem_euclid(1.0),
        );
        if outward.abs() < 1.5 && (0.1..0.9).contains(&turn) {
            assert_near(
                colour,
                [(128.0 - outward / 6.0 * 256.0) as f32, (256.0 * (1.0 - turn)) as f32, 0.0],
                8.0,
            );
            let ahead = (at - 50.0).normalize().perp().as_vec2() * 0.496;
            assert_near(normal, [ahead.x, 0.868, ahead.y], 0.03);
        }
    }
}

#[test]
fn edges_are_soft_and_a_junction_is_one_surface() {
    let mut rig = on_black();
    // Half clear, so that blending twice would show, and with a red line inside each edge.
    let road = texture([64, 1], |x, _| {
        if (6..12).contains(&x.min(63 - x)) { [255, 0, 0, 255] } else { [0, 0, 255, 255] }
    });
    let material = Material::from(road).opacity(Texture::value(0.5));
    for line in [[[20.0, 50.0], [80.0, 50.0]], [[50.0, 50.0], [50.0, 90.0]]] {
        rig.world
            .add_spline(Spline::new(material.clone(), points(line), 8.0).softness(0.6))
            .unwrap();
    }
    let picture = rig.still(&above(50.0, 52.0, 24.0), Output::Albedo);
    assert_near(picture.at(42.0, 46.3), [0.0, 0.0, 0.25], 0.06);
    assert_near(picture.at(42.0, 52.9), [0.5, 0.0, 0.0], 0.02);
    for (at, pixel) in picture.places() {
        let from_middle =
            (at.y - 50.0).abs().min(if at.y > 50.0 { (at.x - 50.0).abs() } else { f64::MAX });
        if from_middle < 2.2 {
            // Where the two tie exactly, on the mitre, both are drawn.
            let is_mitre = ((at.x - 50.0).abs() - (at.y - 50.0)).abs() < 0.3
                || (at.y < 50.2 && (at.x - 50.0).abs() < 0.3);
            assert_near(pixel, [0.0, 0.0, 0.5], if is_mitre { 0.26 } else { 0.02 });
        }
    }
}

#[test]
fn a_line_thinner_than_a_texel_keeps_its_share_of_the_light() {
    let mut rig = on_black();
    rig.world
        .add_spline(
            Spline::new(Texture::colour([255; 3]), points([[100.0, 0.0], [104.0, 256.0]]), 0.15)
                .softness(0.0),
        )
        .unwrap();
    for width in [16.0, 128.0] {
        let share = rig.still(&above(102.0, 128.0, width), Output::Albedo).mean().x;
        assert!((f64::from(share) * width / 0.15 - 1.0).abs() < 0.1, "{share} at {width} m");
    }
}

#[test]
fn a_road_levels_the_ground_until_it_is_removed() {
    let (files, terrain) = hills();
    let (mut rig, camera) = (
        // Jittered samples may touch a page that is resident only by chance.
        Rig::new(files.world(&format!("{terrain}{GREY}"), &["render.taa=false"])),
        looking([150.0, 70.0, 180.0], [150.0, 0.0, 100.0]),
    );
    let first = rig.still(&camera, Output::Lit);
    let road = rig
        .world
        .add_spline(
            Spline::new(Texture::colour(RED), points([[20.0, 100.0], [280.0, 100.0]]), 6.0)
                .level(8.0),
        )
        .unwrap();
    let levelled = rig.still(&camera, Output::Lit);
    rig.renderer.flush_pages();
    assert_eq!(rig.still(&camera, Output::Lit).largest_difference(&levelled), 0.0);

    let heights = rig.still(&above(150.0, 100.0, 100.0), Output::Height);
    for x in [110.0, 135.0, 160.0, 185.0] {
        assert_near(heights.at(x, 97.2) - heights.at(x, 102.8), Vec3::ZERO, 0.03);
    }
    rig.world.remove_decal(road).unwrap();
    assert_eq!(rig.still(&camera, Output::Lit).largest_difference(&first), 0.0);
    assert!(
        rig.still(&above(150.0, 100.0, 100.0), Output::Height).largest_difference(&heights) > 1.0
    );
}
