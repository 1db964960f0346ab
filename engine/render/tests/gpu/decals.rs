//! Flat, mesh and scattered decals.

use rainshadow::glam::{DVec2, Vec3};
use rainshadow::{Decal, Material, Mesh, Output, Scatter, Texture};

use crate::rig::{
    Files, GREY, Rig, SIZE, above, assert_near, flat, hills, looking, own_device, rgb,
};

pub const RED: [u8; 3] = [255, 0, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

pub fn texture(size: [u32; 2], texel: impl Fn(u32, u32) -> [u8; 4]) -> Texture {
    Texture::from_rgba(
        size,
        &Vec::from_iter(
            (0..size[0] * size[1]).flat_map(|index| texel(index % size[0], index / size[0])),
        ),
    )
    .unwrap()
}

fn quarters(x: u32, y: u32) -> [u8; 4] {
    [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255]]
        [(x / 16 + y / 16 * 2) as usize]
}

#[test]
fn position_rotation_and_order_follow_the_world_file() {
    let decals = "
        [[decals]]\nalbedo = 'quarters.png'\nposition = [20, 30]\nsize = [8, 4]
        [[decals]]\nalbedo = 'quarters.png'\nposition = [30, 30]\nsize = [8, 4]\nrotation = 90
        [[decals]]\nalbedo = '#ffffff'\nposition = [38, 27]\nsize = 2\norder = 1
        [[decals]]\nalbedo = '#000000'\nposition = [38, 30]\nsize = [2, 8]
        [[decals]]\nalbedo = '#00ffff'\nposition = [38, 33]\nsize = 2";
    let world = Files::new()
        .image("quarters.png", [32, 32], quarters)
        .world(&format!("size = 64{GREY}{decals}"), &[]);
    let picture = Rig::new(world).albedo(&above(28.0, 30.0, 28.0));
    let [top_left, top_right, bottom_left] =
        [(0, 0), (16, 0), (0, 16)].map(|(x, y)| rgb(quarters(x, y)));
    let expectations = [
        (18.0, 29.0, top_left),
        (22.0, 29.0, top_right),
        (18.0, 31.0, bottom_left),
        (20.0, 32.5, Vec3::splat(128.0)),
        // Turned clockwise, its top is east.
        (31.0, 28.0, top_left),
        (31.0, 32.0, top_right),
        (29.0, 28.0, bottom_left),
        (32.5, 30.0, Vec3::splat(128.0)),
        (38.0, 27.0, Vec3::splat(255.0)),
        (38.0, 30.0, Vec3::ZERO),
        (38.0, 33.0, Vec3::new(0.0, 255.0, 255.0)),
    ];
    expectations.into_iter().for_each(|(x, z, colour)| assert_near(picture.at(x, z), colour, 1.0));
}

#[test]
fn a_decal_changes_only_the_maps_that_it_has_and_turns_its_normals() {
    let mut rig = Rig::new(flat(64.0));
    let leaning_up = Material::new().normal(Texture::colour([128, 191, 238]));
    let materials = [
        (leaning_up.clone(), 0.0),
        (leaning_up, 90.0),
        (Material::new().roughness(Texture::value(0.2)).height(Texture::value(1.0)), 0.0),
        (Material::from(Texture::colour(RED)).opacity(Texture::value(0.5)), 0.0),
    ];
    for (index, (material, rotation)) in (0..).zip(materials) {
        rig.world
            .add_decal(
                Decal::new(material).at(10.0 + 2.0 * f64::from(index), 10.0).rotation(rotation),
            )
            .unwrap();
    }
    let camera = above(13.0, 10.0, 8.0);
    let normals = rig.normals(&camera);
    let [albedo, roughness, relief] = [Output::Albedo, Output::Roughness, Output::Relief]
        .map(|output| rig.still(&camera, output));
    let grey = Vec3::splat(0.216);
    let expectations = [
        (10.0, grey, Vec3::new(0.0, 0.868, -0.496), 0.85, 0.5),
        (12.0, grey, Vec3::new(0.496, 0.868, 0.0), 0.85, 0.5),
        (14.0, grey, Vec3::Y, 0.2, 1.0),
        (16.0, grey.midpoint(Vec3::X), Vec3::Y, 0.85, 0.5),
    ];
    for (x, colour, normal, rough, height) in expectations {
        assert_near(albedo.at(x, 10.0), colour, 0.015);
        assert_near(normals.at(x, 10.0), normal, 0.015);
        assert_near(roughness.at(x, 10.0), [rough; 3], 0.01);
        assert_near(relief.at(x, 10.0), [height; 3], 0.01);
    }
}

#[test]
fn a_decal_across_page_borders_has_no_seam_in_any_mip() {
    let ramps = texture([256, 256], |x, y| [x as u8, y as u8, 128, 255]);
    let mut rig = Rig::new(
        Files::new().world(&format!("size = 65536{GREY}"), &["render.vt.compression=none"]),
    );
    for mip in 0..=16 {
        // Four pages meet at the centre.
        let page = 248.0 / 1024.0 * f64::from(1 << mip);
        let centre = DVec2::splat((30_000.0 / page).round() * page);
        let decal = rig
            .world
            .add_decal(
                Decal::new(ramps.clone())
                    .at(centre.x, centre.y)
                    .size(1.5 * page, 1.5 * page)
                    .rotation(30.0),
            )
            .unwrap();
        let picture = rig.albedo(&above(centre.x, centre.y, 1.1 * page));
        let oracle = picture.expected(|at| {
            let texel = (DVec2::from_angle(-30f64.to_radians()).rotate(at - centre) / (1.5 * page)
                + 0.5)
                * 256.0
                - 0.5;
            texel.as_vec2().extend(128.0)
        });
        assert!(
            picture.largest_difference(&oracle) <= 2.0,
            "{} in mip {mip}",
            picture.largest_difference(&oracle)
        );
        rig.world.remove_decal(decal).unwrap();
    }
}

#[test]
fn a_large_decal_looks_the_same_compressed_in_less_memory() {
    // Neither side is a multiple of a block's, and it fades out to the east.
    let ramps = texture([701, 403], |x, y| [x / 3, y / 2, 128, 255 - x / 4].map(|part| part as u8));
    let [(plain, more), (compressed, less)] = ["none", "bc"].map(|compression| {
        let compression = format!("render.vt.compression={compression}");
        let world = Files::new().world(&format!("size = 64{GREY}"), &[&compression]);
        let gpu = own_device();
        let mut rig = Rig::on(&gpu, world, SIZE);
        rig.world.add_decal(Decal::new(ramps.clone()).at(30.0, 30.0).size(7.0, 4.0)).unwrap();
        let picture = rig.albedo(&above(30.0, 30.0, 5.0));
        let held =
            gpu.0.generate_allocator_report().expect("Vulkan reports its allocations").allocations;
        (picture, held.iter().filter(|one| one.name == "decal").map(|one| one.size).sum::<u64>())
    });
    assert!(plain.psnr(&compressed) > 38.0, "{} dB", plain.psnr(&compressed));
    assert!(3 * less < more, "{less} bytes against {more}");
}

#[test]
fn edits_show_at_once_touch_few_pages_and_can_be_undone() {
    let (files, terrain) = hills();
    let mut rig = Rig::new(files.world(&format!("{terrain}{GREY}"), &[]));
    let camera = looking(
        [100.0, rig.world.terrain().height_at(100.0, 100.0) + 3.0, 100.0],
        [104.0, rig.world.terrain().height_at(104.0, 100.0), 100.0],
    );
    let first = rig.still(&camera, Output::Albedo);
    let resident = rig.frame(&camera).pages.unwrap().resident;

    let decal = rig
        .world
        .add_decal(Decal::new(Texture::colour(RED)).at(104.0, 100.0).size(0.5, 0.5))
        .unwrap();
    let baked: u32 = (0..2).map(|_| rig.frame(&camera).pages.unwrap().baked).sum();
    let soon = rig.picture(&camera);
    assert!(baked > 0 && baked < resident / 2, "{baked} of {resident}");
    assert!(soon.largest_difference(&first) > 0.5);
    assert_eq!(rig.still(&camera, Output::Albedo).largest_difference(&soon), 0.0);

    rig.world.move_decal(decal, DVec2::new(104.0, 101.5), 45.0).unwrap();
    let moved = rig.still(&camera, Output::Albedo);
    assert!(moved.largest_difference(&soon) > 0.5);
    rig.renderer.flush_pages();
    assert_eq!(rig.still(&camera, Output::Albedo).largest_difference(&moved), 0.0);

    rig.world.remove_decal(decal).unwrap();
    assert_eq!(rig.still(&camera, Output::Albedo).largest_difference(&first), 0.0);
    assert!(rig.world.remove_decal(decal).is_err());
}

#[test]
fn old_content_shows_until_the_new_is_baked() {
    let mut rig =
        Rig::new(Files::new().world(&format!("size = 64{GREY}"), &["render.vt.pages_per_frame=1"]));
    let camera = above(31.0, 31.0, 40.0);
    rig.world.add_decal(Decal::new(Texture::colour(RED)).at(31.0, 31.0).size(60.0, 60.0)).unwrap();
    rig.still(&camera, Output::Albedo);
    rig.world.add_decal(Decal::new(Texture::colour(BLUE)).at(31.0, 31.0).size(60.0, 60.0)).unwrap();
    rig.frame(&camera);
    let between = rig.picture(&camera);
    assert!(between.mean().x > 0.1 && between.mean().z > 0.1);
    assert!(
        between.pixels.iter().all(|pixel| (pixel.x + pixel.z - 1.0).abs() < 0.03 && pixel.y < 0.01)
    );
}

#[test]
fn small_decals_fade_out_as_the_camera_rises() {
    let mut rig =
        Rig::new(Files::new().world("size = 4096\n[[terrain.layers]]\nalbedo = '#000000'", &[]));
    rig.world.add_scatter(Scatter::new(Texture::colour([255; 3]), 0.1)).unwrap();
    let cover = Vec::from_iter((0..=24).map(|step| {
        rig.still(&above(2000.0, 2000.0, 64.0 * 2f64.powf(f64::from(step) / 8.0)), Output::Albedo)
            .mean()
            .x
    }));
    assert!((cover[0] - 0.1).abs() < 0.015 && cover[24] == 0.0, "{cover:?}");
    assert!(cover.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.02), "{cover:?}");
}

#[test]
fn scattered_decals_keep_to_their_mask_and_slope() {
    // The east half is a 45° ramp, and the mask allows only the north half.
    let files = Files::new().heights([65, 3], |x, _| x.saturating_sub(32) as f32 / 32.0).image(
        "north.png",
        [1, 64],
        |_, y| [if y < 32 { 255 } else { 0 }; 4],
    );
    let rule =
        "[[scatter]]\nalbedo = '#ffffff'\ndensity = 0.2\nslope = [0, 20]\nmask = 'north.png'";
    let terrain = format!(
        "heightmap = 'heights.png'\nsize = 64\nheight_range = [0, 32]\n[[terrain.layers]]\nalbedo = '#000000'\n{rule}"
    );
    let mut rig = Rig::new(files.world(&terrain, &[]));
    let cover = [(16.0, 16.0), (48.0, 16.0), (16.0, 48.0)]
        .map(|(x, z)| rig.still(&above(x, z, 28.0), Output::Albedo).mean().x);
    assert!((0.16..0.22).contains(&cover[0]) && cover[1] == 0.0 && cover[2] == 0.0, "{cover:?}");
}

#[test]
fn mesh_decals_have_their_own_normals_and_hide_each_other_by_height() {
    let corners =
        [[-1.0, 0.0, -1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0], [-1.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
            .map(Vec3::from);
    // Each face has its own vertices, so that it is flat.
    let faces = Vec::from_iter(
        (0..4).flat_map(|side| [corners[side], corners[4], corners[(side + 1) % 4]]),
    );
    let pyramid = Mesh::new(&faces, &Vec::from_iter(0..12)).unwrap();
    let mut rig = Rig::new(flat(64.0));
    for (colour, x) in [(RED, 10.0), (BLUE, 11.0)] {
        rig.world
            .add_decal(
                Decal::new(Texture::colour(colour))
                    .mesh(pyramid.clone())
                    .at(x, 10.0)
                    .size(2.0, 2.0)
                    .rotation(90.0),
            )
            .unwrap();
    }
    let camera = above(10.5, 10.0, 4.0);
    let (albedo, normals, relief) =
        (rig.albedo(&camera), rig.normals(&camera), rig.still(&camera, Output::Relief));
    assert_near(albedo.at(10.4, 10.0), [255.0, 0.0, 0.0], 1.0);
    assert_near(albedo.at(10.6, 10.0), [0.0, 0.0, 255.0], 1.0);
    assert_near(normals.at(9.5, 10.0), Vec3::new(-1.0, 1.0, 0.0).normalize(), 0.02);
    assert_near(normals.at(11.0, 10.5), Vec3::new(0.0, 1.0, 1.0).normalize(), 0.02);
    assert_near(relief.at(9.5, 10.0), [0.75; 3], 0.02);
    assert_near(relief.at(11.0, 10.0), [1.0; 3], 0.02);
}
