//! Drawing water.

use std::time::Duration;

use rainshadow::glam::{DVec3, Vec3};
use rainshadow::{Camera, Flags, Model, Object, Output, Transform};

use crate::rig::{Files, GREY, Picture, Rig, above, assert_near, device, looking, luminance};

/// Over level grey ground, 2 km square.
fn flooded(water: &str, overrides: &[&str]) -> Rig {
    Rig::new(Files::new().world(&format!("size = 2000{GREY}[[water]]\n{water}"), overrides))
}

#[test]
fn the_drawn_waves_are_the_cpus_to_6_mm() {
    let mut rig = flooded("level = 20", &["sky.weather='windy'"]);
    for (seconds, place) in [(0.0, 1000.0), (7.3, 300.0), (90_000.0, 60_000.0)] {
        rig.world.advance(Duration::from_secs_f64(seconds), &[]).unwrap();
        let heights = rig.still(&above(place, place, 8.0), Output::Height);
        let expected = heights
            .expected(|at| Vec3::splat(rig.world.water_at(at.x, at.y).unwrap().height as f32));
        let error = heights.largest_difference(&expected);
        println!("{:.1} mm", error * 1000.0);
        assert!(
            error < 0.006
                && heights.largest_difference(&heights.expected(|_| Vec3::splat(20.0))) > 0.1,
            "{error} m"
        );
    }
}

#[test]
fn the_waves_around_a_swimmer_are_the_cpus_too() {
    let mut rig = flooded("level = 20", &["sky.weather='cloudy'"]);
    let heights =
        rig.still(&looking([1000.0, 21.5, 1000.0], [1001.0, 20.0, 1000.0]), Output::Height);
    for ((origin, direction), height) in heights.rays().step_by(11) {
        let point = origin + direction * (f64::from(height.x) - origin.y) / direction.y;
        assert!(
            (rig.world.water_at(point.x, point.z).unwrap().height - point.y).abs() < 0.01,
            "at {point}"
        );
    }
}

#[test]
fn the_open_sea_is_sunlit_and_water_above_the_eye_shows() {
    let mut rig = flooded("level = 20", &["sky.sun={ elevation = 20, azimuth = 90 }"]);
    let _files = rig.edit_shader(
        "water/surface.wgsl",
        "let dry =",
        "if true { return WaterOutput(shaded.aaaa, vec4u()); } let dry =",
    );
    assert_eq!(
        rig.still(&above(-3000.0, 1000.0, 5000.0), Output::Radiance).share(|lit| lit.x > 0.0),
        1.0
    );

    let files = Files::new().heights([2, 2], |x, _| x as f32);
    let terrain = format!(
        "heightmap = 'heights.png'\nsize = 200\nheight_range = [0, 20]{GREY}[[rivers]]\npoints = [[0, 100], [200, 100]]\ncolour = '#00f'\nclarity = 0.1"
    );
    let upstream = Rig::new(files.world(&terrain, &[]))
        .still(&looking([10.0, 8.0, 100.0], [90.0, 10.0, 100.0]).with_fov(8.0), Output::Radiance);
    let water = upstream.towards([90.0, 10.0, 100.0]);
    assert!(water.z > 1.5 * water.x, "{water}");
}

#[test]
fn rain_rings_keep_out_from_under_a_roof() {
    let mut rig =
        flooded("level = 1\nwaves = 0", &["sky.weather='heavy-rain'", "render.taa=false"]);
    let roof = Transform::at(1000.0, 4.0, 1000.0).with_scale(DVec3::splat(10.0));
    rig.world.add_object(Object::new(crate::objects::plain([1.0; 4], ""), roof)).unwrap();
    let _files = rig.edit_shader(
        "water/surface.wgsl",
        "let dry =",
        "if true { return WaterOutput(vec4f(length(slope)), vec4u()); } let dry =",
    );
    let [under, beside] = [1000.0, 1020.0].map(|x| {
        rig.still(&Camera::top_down(DVec3::new(x, 3.0, 1000.0), 2.0), Output::Radiance).mean().x
    });
    assert!(under == 0.0 && beside > 0.0, "{under} and {beside}");
}

#[test]
fn the_sea_has_no_crack_from_underfoot_to_the_horizon() {
    let world = Files::new()
        .world(&format!("size = 2000{GREY}[[water]]\nlevel = 20"), &["sky.weather='windy'"]);
    let mut rig = Rig::on(device(), world, [640, 360]);
    for altitude in [24.0, 100.0, 3000.0] {
        let heights = rig.still(
            &looking([1000.0, altitude, 1000.0], [1300.0, altitude - 120.0, 800.0]),
            Output::Height,
        );
        assert!(
            heights.rays().all(
                |((_, direction), height)| direction.y > -0.02 || (height.x - 20.0).abs() < 4.0
            ),
            "from {altitude} m"
        );
    }
}

#[test]
fn a_river_is_drawn_where_the_cpu_has_it() {
    let (files, terrain) = crate::rig::hills();
    let river =
        "[[rivers]]\npoints = [[20, 40], [120, 110], [280, 90]]\nwidth = [6, 16]\ncarve = true";
    let mut rig = Rig::new(files.world(&format!("{terrain}{GREY}{river}"), &[]));
    let heights = rig.still(&above(150.0, 100.0, 160.0), Output::Height);
    let errors =
        Vec::from_iter(heights.places().filter_map(|(at, height)| {
            Some(rig.world.water_at(at.x, at.y)?.height as f32 - height.x)
        }));
    assert!(
        errors.len() > 3000
            && errors.iter().filter(|error| error.abs() < 0.03).count() > errors.len() * 97 / 100
    );
}

#[test]
fn the_bed_fades_with_depth_and_the_surface_mirrors_at_a_glance() {
    let calm = ["render.clouds=false", "sky.sun={ elevation = 50, azimuth = 180 }"];
    let light = [0.3, 3.0, 60.0].map(|level| {
        flooded(&format!("level = {level}\nwaves = 0"), &calm)
            .still(&above(1000.0, 1000.0, 9.0), Output::Radiance)
            .mean()
    });
    assert!(
        light[0].x > 3.0 * light[1].x
            && light[1].z > 2.0 * light[2].z
            && light[1].z > 2.0 * light[1].x,
        "{light:?}"
    );

    let mut rig = flooded("level = 60\nwaves = 0", &calm);
    let wall = Transform::at(1000.0, 65.0, 960.0)
        .with_rotation(rainshadow::glam::DQuat::from_rotation_x(1.57))
        .with_scale(DVec3::splat(4.0));
    rig.world
        .add_object(Object::new(crate::objects::plain([1.0, 0.0, 0.0, 1.0], ""), wall))
        .unwrap();
    let picture =
        rig.still(&looking([1000.0, 62.0, 1000.0], [1000.0, 60.0, 960.0]), Output::Radiance);
    for (x, y) in [(1000.0, 65.0), (1020.0, 69.0)] {
        let share = picture.towards([x, 55.0, 960.0]) / picture.towards([x, y, 960.0]);
        // Fresnel's equations give 0.35 to 0.4 at these angles.
        assert!((0.28..0.5).contains(&share.x), "{share} at {x}");
    }
}

#[test]
fn a_camera_under_water_sees_water_and_no_rain() {
    let mut rig = flooded("level = 30", &["sky.weather='heavy-rain'"]);
    let [over, under] = [36.0, 26.0].map(|y| {
        let picture = rig.still(&looking([1000.0, y, 1000.0], [1000.0, y, 0.0]), Output::Radiance);
        (picture.mean(), rig.passes().contains(&"particles"))
    });
    assert!(
        over.1
            && !under.1
            && under.0.z > 5.0 * under.0.x
            && luminance(under.0) < 0.2 * luminance(over.0),
        "{over:?} and {under:?}"
    );
}

#[test]
fn the_layer_for_a_view_under_water_is_freed_once_the_camera_has_stayed_out() {
    let gpu = crate::rig::own_device();
    let world = flooded("level = 30", &["render.clouds=false"]).world;
    let mut rig = Rig::on(&gpu, world, [32, 18]);
    let [before, under, just_out, later] =
        [(36.0, 1), (26.0, 1), (36.0, 5), (36.0, 125)].map(|(y, frames)| {
            for frame in 0..frames {
                let x = 1000.0 + 0.01 * f64::from(frame);
                rig.frame(&looking([x, y, 1000.0], [x, y, 0.0]));
            }
            gpu.0.poll(rainshadow::wgpu::PollType::wait_indefinitely()).unwrap();
            let held = gpu.0.generate_allocator_report().expect("Vulkan reports its allocations");
            held.allocations.iter().filter(|one| one.name == "water layer").count()
        });
    assert_eq!([under, just_out, later], [before + 1, before + 1, before]);
}

#[test]
fn a_blended_panel_looks_like_a_solid_one_on_either_side_of_the_surface() {
    let mut rig = flooded("level = 30\nwaves = 0", &["render.clouds=false", "render.ao=false"]);
    let mut add = |alpha: f32, mode: &str, x: f64, y: f64| {
        let more = format!(r#", "alphaMode": "{mode}", "doubleSided": true"#);
        let panel = crate::objects::plain([0.8, 0.3, 0.1, alpha], &more);
        let object = Object::new(panel, Transform::at(x, y, 1000.0)).casts_shadow(false);
        rig.world.add_object(object).unwrap();
    };
    // Solid, wholly opaque but blended, half clear, and nothing, in rows across X.
    let rows = [(988.0, 31.0), (1000.0, 29.5), (1012.0, 27.0)];
    for (x, y) in rows {
        add(1.0, "OPAQUE", x, y);
        add(1.0, "BLEND", x + 3.0, y);
        add(0.5, "BLEND", x + 6.0, y);
    }
    let picture = rig.still(&above(1004.0, 1000.0, 40.0), Output::Radiance);
    for (x, _) in rows {
        let [solid, opaque, half, bare] = [0.0, 3.0, 6.0, 9.0].map(|by| picture.at(x + by, 1000.0));
        assert_near(opaque / solid, Vec3::ONE, 0.05);
        assert_near(half / solid.midpoint(bare), Vec3::ONE, 0.05);
    }
    // From within the water, and midway between the two.
    for ((x, y), eye) in rows.into_iter().zip([27.0, 26.0, 29.5]) {
        let camera = looking([x + 1.5, eye, 1000.1], [x + 1.5, y, 1000.0]);
        let picture = rig.still(&camera, Output::Radiance);
        let [solid, opaque] = [0.0, 3.0].map(|by| picture.towards([x + by, y, 1000.0]));
        assert_near(opaque / solid, Vec3::ONE, 0.15);
    }
}

/// A closed unit shape: a cube, or a ball.
pub fn solid(is_round: bool) -> Model {
    let (files, mut positions) = (Files::new(), Vec::new());
    for (face, quad) in (0..6).flat_map(|face| (0..64).map(move |quad| (face, quad))) {
        for corner in [0, 1, 2, 2, 1, 3] {
            let [u, v] =
                [quad % 8 + corner % 2, quad / 8 + corner / 2].map(|step| step as f32 / 4.0 - 1.0);
            let mut point = if face < 3 { [u, v, 1.0] } else { [v, u, -1.0] };
            point.rotate_left(face % 3);
            positions.push(if is_round { Vec3::from(point).normalize() } else { point.into() });
        }
    }
    std::fs::write(files.path("solid.bin"), bytemuck::cast_slice(&positions)).unwrap();
    let (count, bytes) = (positions.len(), 12 * positions.len());
    let json = format!(
        r#"{{"asset": {{"version": "2.0"}}, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
        "buffers": [{{"uri": "solid.bin", "byteLength": {bytes}}}], "bufferViews": [{{"buffer": 0, "byteLength": {bytes}}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": {count}}}]}}"#
    );
    std::fs::write(files.path("solid.gltf"), json).unwrap();
    Model::open(files.path("solid.gltf")).unwrap()
}

/// The ripples' slope, seen from above, once a hull at `height` has gone 5 m east.
fn wake_of(model: Model, height: f64) -> Picture {
    let mut rig = flooded("level = 20\nwaves = 0", &["render.taa=false", "render.clouds=false"]);
    let from = "WaterOutput(colour,";
    let _files = rig.edit_shader("water/surface.wgsl", from, "WaterOutput(vec4f(length(slope)),");
    let at = |frame: u32| {
        Transform::at(995.0 + 0.2 * f64::from(frame), height, 1000.0).with_scale(DVec3::splat(1.5))
    };
    let hull = rig.world.add_object(Object::new(model, at(0)).flags(Flags::MOVING)).unwrap();
    let camera: Camera = above(998.0, 1000.0, 24.0);
    rig.view.set_output(Output::Radiance);
    for frame in 0..=25 {
        rig.world.move_object(hull, at(frame)).unwrap();
        rig.world.advance(Duration::from_millis(100), &[]).unwrap();
        rig.frame(&camera);
    }
    let (slopes, heights) = (rig.picture(&camera), rig.still(&camera, Output::Height));
    let on_water =
        |(slope, height): (&Vec3, &Vec3)| if height.x < 20.01 { *slope } else { Vec3::ZERO };
    Picture { pixels: slopes.pixels.iter().zip(&heights.pixels).map(on_water).collect(), ..slopes }
}

#[test]
fn a_box_and_a_ball_leave_different_wakes_and_what_flies_leaves_none() {
    let [cube, ball, flying] = [(false, 20.0), (true, 20.0), (false, 22.0)]
        .map(|(is_round, height)| wake_of(solid(is_round), height));
    assert_eq!(flying.mean(), Vec3::ZERO);
    let size = |wake: &Picture| wake.rms_difference(&flying);
    assert!(size(&ball) > 0.0 && cube.rms_difference(&ball) > 0.4 * size(&ball));
    for wake in [cube, ball] {
        let sum = |xs: std::ops::Range<f64>| {
            wake.places()
                .filter(|(at, _)| xs.contains(&at.x))
                .map(|(_, slope)| slope.x)
                .sum::<f32>()
        };
        assert!(sum(993.0..998.0) > 10.0 * sum(1003.0..1008.0), "a wake trails behind");
    }
}

#[test]
fn planks_leave_wakes_at_each_level_of_a_river() {
    let files = Files::new().heights([65; 2], |x, _| 1.0 - x as f32 / 64.0);
    let terrain = format!("heightmap = 'heights.png'\nsize = 200\nheight_range = [0, 10]{GREY}");
    let river = "[[rivers]]\npoints = [[0, 100], [200, 100]]\nwidth = 12\nwaves = 0";
    let mut rig = Rig::new(
        files.world(&format!("{terrain}{river}"), &["render.taa=false", "render.clouds=false"]),
    );
    let ripples = "WaterOutput(vec4f(length(wake(in.relative).slope)),";
    let _files = rig.edit_shader("water/surface.wgsl", "WaterOutput(colour,", ripples);
    let afloat = |rig: &Rig, x: f64| {
        let level = rig.world.water_at(x, 100.0).unwrap().height;
        Transform::at(x, level, 100.0).with_scale(DVec3::new(1.0, 0.04, 0.3))
    };
    let (starts, model) = ([88.0, 98.0, 108.0], solid(false));
    let planks =
        starts.map(|x| rig.world.add_object(Object::new(model.clone(), afloat(&rig, x))).unwrap());
    let camera = above(100.0, 100.0, 36.0);
    rig.view.set_output(Output::Radiance);
    for frame in 0..=20 {
        for (plank, start) in planks.into_iter().zip(starts) {
            rig.world.move_object(plank, afloat(&rig, start + 0.2 * f64::from(frame))).unwrap();
        }
        rig.world.advance(Duration::from_millis(100), &[]).unwrap();
        rig.frame(&camera);
    }
    let slopes = rig.picture(&camera);
    let sizes = starts.map(|x| {
        let is_behind = |x_at: f64, z: f64| (x..x + 2.5).contains(&x_at) && (z - 100.0).abs() < 2.0;
        slopes
            .places()
            .filter(|(at, _)| is_behind(at.x, at.y))
            .map(|(_, slope)| slope.x)
            .sum::<f32>()
    });
    // The river falls by half a metre from each to the next, which is six times their thickness.
    assert!(
        sizes.iter().all(|size| *size > 0.0 && *size > 0.5 * sizes[1] && *size < 2.0 * sizes[1]),
        "{sizes:?}"
    );
}
