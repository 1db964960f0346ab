//! The terrain's shape as drawn, against the CPU's.

use rainshadow::glam::{DVec2, DVec3, Vec3};
use rainshadow::{Camera, Flags, Output};

use crate::rig::{
    Files, GREY, Rig, SIZE, above, assert_near, device, flat, hash, hills, looking, options,
    real_data,
};

#[test]
fn drawn_heights_and_normals_are_those_of_the_cpu() {
    let (files, terrain) = hills();
    let mut rig = Rig::new(files.world(&format!("{terrain}{GREY}"), &[]));
    for camera in [above(150.0, 100.0, 290.0), above(290.0, 194.0, 19.0)] {
        let (heights, normals) = (rig.still(&camera, Output::Height), rig.normals(&camera));
        let terrain = rig.world.terrain();
        assert!(
            heights.rms_difference(
                &heights.expected(|at| Vec3::splat(terrain.height_at(at.x, at.y) as f32))
            ) < 0.03
        );
        assert!(
            normals.rms_difference(&normals.expected(|at| terrain.normal_at(at.x, at.y).as_vec3()))
                < 0.008
        );
    }
}

#[test]
fn ray_casts_land_where_the_ground_is_drawn() {
    let (files, terrain) = hills();
    let mut rig = Rig::new(files.world(&format!("{terrain}{GREY}"), &[]));
    let camera = looking([100.0, 30.0, 150.0], [110.0, 10.0, 140.0]);
    for ((origin, direction), depth) in rig.still(&camera, Output::Depth).rays().step_by(37) {
        let hit = rig.world.terrain().raycast(origin, direction).unwrap();
        let apart = (hit.distance - f64::from(depth.x) / direction.dot(camera.forward()))
            * direction.dot(hit.normal);
        assert!(apart.abs() < 0.06, "{apart} m apart at {}", hit.position);
    }
}

#[test]
#[ignore = "needs real surveys in RAINSHADOW_TEST_DATA"]
fn drawn_heights_of_big_butte_are_within_a_millimetre_of_the_file() {
    let path = real_data("dem/big_butte.tif");
    let mut decoder = tiff::decoder::Decoder::new(std::fs::File::open(&path).unwrap()).unwrap();
    let tiff::decoder::DecodingResult::F32(samples) = decoder.read_image().unwrap() else {
        panic!("not floats")
    };
    let world = options(&["terrain.layers=[{}]"]).open(path).unwrap();
    assert_eq!(world.terrain().size(), DVec2::new(622.0, 671.0) * 30.0);
    // A pixel for each sample but those on the edges.
    let picture = Rig::on(device(), world, [621, 670])
        .still(&above(311.0 * 30.0, 335.5 * 30.0, 621.0 * 30.0), Output::Height);
    let file = picture.expected(|at| {
        Vec3::splat(samples[(at.y / 30.0).round() as usize * 623 + (at.x / 30.0).round() as usize])
    });
    println!("{:.3} mm rms", 1000.0 * picture.rms_difference(&file));
    assert!(picture.rms_difference(&file) < 0.001);
}

#[test]
fn steep_relief_has_no_cracks() {
    let files = Files::new().heights([257, 193], |x, y| {
        if x.min(y) < 2 || x > 254 || y > 190 { 1.0 } else { hash(x / 3, y / 3) * 0.8 }
    });
    let world = files.world(
        &format!("heightmap = 'heights.png'\nsize = [2000, 3000]\nheight_range = [0, 3000]{GREY}"),
        &["render.shadows.cascades=0"],
    );
    let mut rig = Rig::on(device(), world, [512, 288]);
    rig.view.set_output(Output::Depth);
    for step in 0..12 {
        let (x, z) = (300.0 + 131.7 * f64::from(step), 400.0 + 190.3 * f64::from(step));
        let position =
            DVec3::new(x, rig.world.terrain().height_at(x, z) + 30.0 + 40.0 * f64::from(step), z);
        // Inside the rim and looking down, no ray can reach the sky.
        let camera = Camera::look_at(
            position,
            position + DVec3::new(f64::from(step).cos(), -1.0, f64::from(step).sin()),
        );
        let stats = rig.frame(&camera);
        assert_eq!(
            rig.picture(&camera).pixels.iter().filter(|depth| depth.x.is_nan()).count(),
            0,
            "at step {step}"
        );
        assert!(stats.terrain_draws <= 3);
    }
}

#[test]
fn detail_morphs_and_never_pops() {
    let files = Files::new().heights([513, 513], hash);
    let world = files.world(
        &format!("heightmap = 'heights.png'\nsize = 1024\nheight_range = [0, 2]{GREY}"),
        &["render.shadows.cascades=0"],
    );
    let mut rig = Rig::new(world);
    rig.view.set_output(Output::Height);
    // Rising with a lens that keeps the same ground in view takes it through a whole level.
    let mut heights = (0..=100).map(|step| {
        let altitude = 200.0 * 2f64.powf(f64::from(step) / 100.0);
        let camera = looking([512.0, altitude, 512.0], [512.0, 0.0, 512.0])
            .with_fov(2.0 * (60.0 / altitude).atan().to_degrees());
        rig.frame(&camera);
        rig.picture(&camera)
    });
    let first = heights.next().unwrap();
    let (last, largest_step) = heights.fold((first.clone(), 0.0), |(before, largest), now| {
        (now.clone(), now.rms_difference(&before).max(largest))
    });
    assert!(
        largest_step < 0.15 * last.rms_difference(&first),
        "{largest_step} of {}",
        last.rms_difference(&first)
    );
}

#[test]
fn normals_show_no_grid_on_a_coarse_survey() {
    let files = Files::new().heights([16, 16], hash);
    let mut rig = Rig::new(files.world(
        &format!("heightmap = 'heights.png'\nsize = 450\nheight_range = [0, 20]{GREY}"),
        &[],
    ));
    let normals = rig.normals(&above(225.0, 225.0, 128.0));
    // A facet's edge or a crease would be a sharp turn along a row.
    let rows = normals.pixels.chunks(SIZE[0] as usize);
    let sharpest = rows
        .flat_map(|row| row.windows(5))
        .map(|five| (five[0] - 2.0 * five[2] + five[4]).length())
        .fold(0.0, f32::max);
    assert!(sharpest < 0.035, "{sharpest}");
}

#[test]
fn holes_are_cut_from_the_picture_and_from_ray_casts() {
    let files = Files::new().image("holes.png", [50, 50], |x, y| {
        if (20..25).contains(&x) && (20..30).contains(&y) { [255; 4] } else { [0, 0, 0, 255] }
    });
    let mut rig = Rig::new(files.world(&format!("size = 100\nholes = 'holes.png'{GREY}"), &[]));
    let picture = rig.still(&above(50.0, 50.0, 64.0), Output::Height);
    assert!(picture.at(45.0, 50.0).is_nan() && picture.at(55.0, 50.0).is_finite());
    let terrain = rig.world.terrain();
    assert!(
        picture
            .places()
            .filter(|(at, height)| height.is_nan() != terrain.is_hole(at.x, at.y))
            .count()
            < 8
    );
    assert!(terrain.raycast(DVec3::new(45.0, 9.0, 50.0), DVec3::NEG_Y).is_none());
}

#[test]
fn edited_heights_are_drawn_and_a_flush_changes_nothing() {
    let (files, terrain) = hills();
    let layers = format!("{terrain}{GREY}[[terrain.layers]]\nalbedo = '#ff0000'\nslope = [40, 90]");
    let (mut rig, camera) =
        (Rig::new(files.world(&layers, &[])), looking([150.0, 60.0, 170.0], [150.0, 10.0, 100.0]));
    let before = rig.still(&camera, Output::Lit);
    let centre = DVec2::new(150.0, 100.0);
    rig.world.edit_heights(centre, 20.0, |at, height| height + 20.0 - at.distance(centre)).unwrap();
    let edited = rig.still(&camera, Output::Lit);
    assert!(edited.largest_difference(&before) > 0.1);
    rig.renderer.flush_pages();
    assert_eq!(rig.still(&camera, Output::Lit).largest_difference(&edited), 0.0);
    let peak = rig.world.terrain().height_at(150.0, 100.0) as f32;
    assert_near(
        rig.still(&above(150.0, 100.0, 4.0), Output::Height).at(150.0, 100.0),
        [peak; 3],
        0.05,
    );
}

#[test]
fn the_flags_byte_marks_terrain_with_the_usual_specular() {
    let picture = Rig::new(flat(10.0)).still(&above(10.0, 5.0, 8.0), Output::Flags);
    let [terrain, sky] = [8.0, 12.0].map(|x| (picture.at(x, 5.0).x * 255.0).round() as u8);
    assert_eq!((Flags::from_byte(terrain), terrain & 3, sky), (Flags::TERRAIN, 2, 0));
    assert_eq!(Flags::MOVING.bits(), 4);
}

#[test]
fn misuse_is_an_error_and_the_renderer_carries_on() {
    let (mut rig, other) = (Rig::new(flat(10.0)), Rig::on(device(), flat(10.0), [8, 8]));
    let (camera, Rig { world, renderer, view, target }) = (above(5.0, 5.0, 4.0), &mut rig);
    assert!(renderer.render(world, view, &above(f64::NAN, 5.0, 4.0), target).is_err());
    assert!(renderer.render(world, view, &camera, &other.target).is_err());
    assert!(other.renderer.measure(view).is_err());
    assert!(
        renderer.resize_view(view, [0, 10]).is_err()
            && renderer.resize_view(view, [1 << 20, 10]).is_err()
    );
    assert!(renderer.create_view(SIZE, rainshadow::wgpu::TextureFormat::Depth32Float).is_err());
    assert_near(rig.albedo(&camera).mean(), [128.0; 3], 1.0);
}

#[test]
fn a_heightmap_wider_than_any_texture_streams_its_heights() {
    let (files, count) = (Files::new(), [16_385, 400]);
    let height = |index: u32| {
        (30_000.0
            + 9000.0
                * ((index % count[0]) as f32 / 5.0).sin()
                * ((index / count[0]) as f32 / 7.0).cos()) as u16
    };
    std::fs::write(
        files.path("long.r16"),
        Vec::from_iter((0..count[0] * count[1]).flat_map(|index| height(index).to_le_bytes())),
    )
    .unwrap();
    let terrain = format!(
        "heightmap = 'long.r16'\nraw.size = {count:?}\nsize = [16384, 399]\nheight_range = [0, 10]{GREY}"
    );
    let plain_device =
        pollster::block_on(crate::rig::adapter().request_device(&Default::default())).unwrap();
    for enabled in [true, false] {
        let mut rig = Rig::on(
            &plain_device,
            files.world(&terrain, &[&format!("render.vt.enabled={enabled}")]),
            SIZE,
        );
        for x in [40.0, 16_340.0, 9000.0] {
            let normals = rig.normals(&above(x, 200.0, 70.0));
            let error = normals.rms_difference(
                &normals.expected(|at| rig.world.terrain().normal_at(at.x, at.y).as_vec3()),
            );
            assert!(error < 0.008, "{error} at {x} m");
        }
    }
}

#[test]
fn thinning_moves_the_ground_by_under_0_4_pixels_and_opens_no_crack() {
    let (files, terrain) = hills();
    let camera = looking([150.0, 45.0, 120.0], [150.0, 0.0, 100.0]);
    let [thinned, whole] = ["instance.thinnings", "0u"].map(|thinnings| {
        let mut rig = Rig::new(files.world(&format!("{terrain}{GREY}"), &[]));
        let _files = rig.edit_shader("terrain/vertex.wgsl", "instance.thinnings", thinnings);
        rig.still(&camera, Output::Height)
    });
    assert!(thinned.pixels.iter().all(|height| height.is_finite()));
    // The farthest ground in view is 100 m off.
    let pixel = 100.0 * 60f32.to_radians() / 144.0;
    let moved = thinned.largest_difference(&whole);
    assert!(moved > 0.0 && moved < 0.4 * pixel, "{moved} m");
}
