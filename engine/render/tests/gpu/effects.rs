//! Particles, and shapes for debugging.

use std::time::Duration;

use rainshadow::effects::{DebugShape, Emitter, EmitterKind};
use rainshadow::glam::{DVec3, Vec3};
use rainshadow::{Camera, Model, Object, Output, Transform, wgpu};

use crate::rig::{Files, GREY, Picture, Rig, device, looking, luminance};

/// A level plain with no clouds. `more` follows its terrain.
fn plain(more: &str) -> Rig {
    let keys = [
        "render.clouds=false",
        "render.ao=false",
        "render.reflections=false",
        "render.bloom=false",
    ];
    Rig::on(device(), Files::new().world(&format!("size = 200{GREY}{more}"), &keys), [128, 96])
}

fn from_south() -> Camera {
    looking([100.0, 3.0, 116.0], [100.0, 3.0, 100.0])
}

fn at(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(100.0 + x, y, 100.0 + z)
}

/// A still, opaque ball of smoke.
fn ball(position: DVec3, colour: [u8; 3]) -> Emitter {
    let resting = Emitter::new(EmitterKind::Smoke, position).speed(0.0).rise(0.0).wind(0.0);
    resting.size(0.5).opacity(1.0).rate(20.0).colour(colour)
}

/// The points at which the pixels that differ cross the plane of the emitters.
fn changed(before: &Picture, after: &Picture) -> Vec<DVec3> {
    let differs = |(_, old): &(_, Vec3), new: &Vec3| old.distance(*new) > 0.03 * old.length();
    let rays = before.rays().zip(&after.pixels).filter(|(old, new)| differs(old, new));
    rays.map(|(((from, along), _), _)| from + along * (100.0 - from.z) / along.z).collect()
}

#[test]
fn smoke_is_sorted_shadowed_and_hidden_by_ground_and_water() {
    let mut rig = plain("[[water]]\nlevel = 3\ncentre = [40, 40]\nradius = 20");
    let (camera, middle) = (from_south(), at(0.0, 3.0, 0.0));
    let bare = rig.still(&camera, Output::Radiance);
    assert!(!rig.passes().contains(&"emitters"));
    let red = rig.world.add_emitter(ball(middle + DVec3::Z * 3.0, [255, 0, 0])).unwrap();
    let green = rig.world.add_emitter(ball(middle - DVec3::Z * 3.0, [0, 255, 0])).unwrap();
    let front = rig.still(&camera, Output::Radiance).towards(middle);
    assert!(rig.passes().is_empty() || rig.passes().contains(&"emitters"));
    let back =
        rig.still(&looking([100.0, 3.0, 84.0], middle.into()), Output::Radiance).towards(middle);
    assert!(front.x > 20.0 * front.y && back.y > 20.0 * back.x, "{front} {back}");

    rig.world.remove_emitter(green).unwrap();
    rig.world.set_emitter(red, ball(at(0.0, -4.0, 0.0), [255, 0, 0])).unwrap();
    assert_eq!(changed(&bare, &rig.still(&camera, Output::Radiance)), [], "under the ground");
    let over_water = looking([40.0, 12.0, 46.0], [40.0, 1.0, 40.0]);
    let lake = rig.still(&over_water, Output::Radiance);
    rig.world.set_emitter(red, ball(DVec3::new(40.0, 0.5, 40.0), [255, 0, 0]).size(0.2)).unwrap();
    assert_eq!(changed(&lake, &rig.still(&over_water, Output::Radiance)), [], "under water");

    rig.world.set_emitter(red, ball(middle, [255; 3])).unwrap();
    let sunlit = luminance(rig.still(&camera, Output::Radiance).towards(middle));
    let corners =
        [Vec3::new(-20.0, 0.0, -12.0), Vec3::new(0.0, 0.0, 24.0), Vec3::new(20.0, 0.0, -12.0)];
    let awning = Model::from_triangles(&corners, &[0, 1, 2, 2, 1, 0], [128; 3]).unwrap();
    let DVec3 { x, y, z } = middle + rig.world.sun().direction() * 20.0;
    rig.world.add_object(Object::new(awning, Transform::at(x, y, z))).unwrap();
    let shaded = luminance(rig.still(&camera, Output::Radiance).towards(middle));
    assert!(sunlit > 2.0 * shaded && shaded > 0.03 * sunlit, "{sunlit} {shaded}");
}

#[test]
fn a_plume_rises_and_drifts_as_its_drag_says_whatever_was_drawn_before() {
    let (mut rig, camera) = (plain(""), from_south());
    let puff = ball(at(-3.0, 2.0, 0.0), [255, 0, 0]).size(0.25).lifetime(30.0).rise(1.0).wind(1.0);
    rig.world.emit_burst(puff, 40).unwrap();
    let bare = rig.still(&camera, Output::Radiance);
    (0..30).for_each(|_| _ = rig.step(&camera));
    rig.world.advance(Duration::from_millis(2500), &[]).unwrap();
    let after = rig.still(&camera, Output::Radiance);

    let points = changed(&bare, &after);
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    let (drag, seconds) = (0.7_f64, 3.0);
    let coasted = seconds - (1.0 - (-drag * seconds).exp()) / drag;
    let wind =
        rainshadow_world::views::environment::EnvironmentView::of(&rig.world).conditions().wind;
    let expected = at(-3.0, 2.0, 0.0) + DVec3::new(wind.x.into(), 1.0, 0.0) * coasted;
    assert!(wind.x > 1.0 && centre.distance(expected) < 0.7, "{centre} against {expected}");

    rig.view = rig.renderer.create_view(rig.view.size(), rig.view.format()).unwrap();
    assert!(
        rig.still(&camera, Output::Radiance).largest_difference(&after) < 0.002 * after.mean().x
    );
}

#[test]
fn sparks_fall_and_lie_on_the_ground() {
    let (mut rig, camera) = (plain(""), looking([100.0, 1.0, 108.0], [100.0, 1.0, 100.0]));
    let bare = rig.still(&camera, Output::Radiance);
    let sparks = Emitter::new(EmitterKind::Sparks, at(0.0, 3.0, 0.0)).speed(0.0).wind(0.0);
    rig.world.emit_burst(sparks.lifetime(60.0).size(0.05), 20).unwrap();
    // Half a second of free fall, less a little for drag.
    for (seconds, height) in [(0.5, 2.0), (5.0, 0.0)] {
        rig.world.advance(Duration::from_secs_f64(seconds), &[]).unwrap();
        let points = changed(&bare, &rig.still(&camera, Output::Radiance));
        let heights = Vec::from_iter(points.iter().map(|point| point.y));
        assert!(
            !heights.is_empty() && heights.iter().all(|y| (y - height).abs() < 0.3),
            "{heights:?}"
        );
    }
}

#[test]
fn flames_are_orange_by_day_and_by_night_and_a_crowd_of_them_fits_the_budget() {
    let (mut rig, camera) = (plain(""), looking([100.0, 0.6, 102.5], [100.0, 0.6, 100.0]));
    let fire = Emitter::new(EmitterKind::Fire, at(0.0, 0.0, 0.0));
    rig.world.add_emitter(fire.light(0.0)).unwrap();
    let is_flame = |pixel: Vec3| pixel.x > 0.6 && pixel.x > pixel.y && pixel.x > 1.5 * pixel.z;
    let shares = [12.0, 0.0].map(|hours| {
        rig.world.set_time(rainshadow::TimeOfDay::from_hours(hours));
        rig.still(&camera, Output::Lit).share(is_flame)
    });
    assert!(shares.iter().all(|share| (0.015..0.12).contains(share)), "{shares:?}");

    // Three times the budget. Each of them must still show.
    let places = [-6.0, 0.0, 6.0].map(|x| at(x, 0.0, -60.0));
    for place in places {
        rig.world
            .add_emitter(
                fire.at(place + DVec3::Y * 9.0).size(0.9).rate(1e4).lifetime(3.3).light(0.0),
            )
            .unwrap();
    }
    let zoomed = looking([100.0, 10.0, 60.0], [100.0, 10.0, 40.0]);
    rig.frame(&zoomed);
    let picture = rig.picture(&zoomed);
    assert!(places.iter().all(|place| picture.towards(*place + DVec3::Y * 9.7).x > 0.6));
}

#[test]
fn debug_lines_have_their_width_and_colour_on_every_kind_of_target() {
    use wgpu::TextureFormat::{Bgra8Unorm, Rgba8UnormSrgb};
    let (mut rig, camera) = (plain(""), from_south());
    // It starts behind the camera, and runs up the middle of the picture to the horizon.
    let along =
        DebugShape::line(at(0.0, 0.0, 5e6), at(0.0, 0.0, -5e6)).colour([200, 0, 100]).width(4.0);
    let buried = |x: f64| {
        DebugShape::line(at(x, -1.0, 0.0), at(x, -3.0, 0.0)).colour([0, 255, 0]).width(3.0)
    };
    rig.world.set_debug_layer("test", [along, buried(-4.0), buried(4.0).on_top()]).unwrap();
    let picture = rig.lit(&camera);
    let is_line = |pixel: Vec3| pixel.abs_diff_eq(Vec3::new(200.0, 0.0, 100.0), 1.0);
    for (row, pixels) in picture.pixels.chunks(128).enumerate() {
        let columns = Vec::from_iter((0..128).filter(|column| is_line(pixels[*column])));
        assert!(row >= 45 || columns.is_empty());
        assert!(row < 48 || columns == [62, 63, 64, 65], "row {row}: {columns:?}");
    }
    assert!(
        picture.towards(at(4.0, -2.0, 0.0)).x < 1.0
            && picture.towards(at(-4.0, -2.0, 0.0)).x > 50.0
    );

    for (format, expected) in
        [(Rgba8UnormSrgb, [200, 0, 100, 255]), (Bgra8Unorm, [100, 0, 200, 255])]
    {
        rig.view = rig.renderer.create_view([128, 96], format).unwrap();
        rig.target = rig.renderer.create_target(&rig.view).unwrap();
        rig.frame(&camera);
        let bytes = rig.renderer.read_pixels(&rig.target).unwrap();
        let pixel = &bytes[4 * (80 * 128 + 64)..][..4];
        assert!(
            pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1),
            "{format:?}: {pixel:?}"
        );
    }
}

#[test]
fn a_label_is_outlined_above_its_point_and_hidden_as_a_whole() {
    let (mut rig, camera) = (plain(""), from_south());
    let mut ink = |label: DebugShape| {
        rig.world.set_debug_layer("test", [label.colour([255, 255, 0])]).unwrap();
        let picture = rig.still(&camera, Output::Lit);
        [Vec3::new(1.0, 1.0, 0.0), Vec3::ZERO].map(|colour| {
            let indices =
                (0..128 * 96).filter(|index| picture.pixels[*index].abs_diff_eq(colour, 1e-3));
            Vec::from_iter(indices.map(|index| [index % 128, index / 128]))
        })
    };
    let [letters, outline] = ink(DebugShape::label(at(0.0, 3.0, 0.0), "HH"));
    // Two stems of ten pixels and a bar of five, in each.
    assert_eq!(letters.len(), 50);
    assert!(
        letters.iter().all(|[x, y]| (55..74).contains(x) && (30..48).contains(y)),
        "{letters:?}"
    );
    assert!(outline.len() > 100);
    assert!(ink(DebugShape::label(at(0.0, -0.6, 0.0), "HH")).iter().all(Vec::is_empty));
    assert!(ink(DebugShape::label(at(0.0, 3.0, 30.0), "HH").on_top()).iter().all(Vec::is_empty));
}
