//! The terrain's virtual texture, against its source and against blending by the pixel.

use std::path::Path;

use rainshadow::glam::{DVec3, Vec3};
use rainshadow::{Camera, Output, World, wgpu};

use crate::rig::{
    Files, GREY, Rig, SIZE, above, adapter, assert_near, device, flat, hills, looking, real_data,
    rgb, soil,
};

const EYE: [[f64; 3]; 2] = [[100.0, 21.0, 150.0], [130.0, 5.0, 110.0]];

/// Seen straight down at one texel a pixel, at both ends of a 65,536 m world.
fn assert_matches_source(texture: &Path, [uncompressed, compressed]: [f64; 2]) {
    let source = image::open(texture).unwrap().into_rgba8();
    let (side, repeat) = (source.width(), f64::from(source.width()) / 1024.0);
    let terrain = format!(
        "size = 65536\n[[terrain.layers]]\nalbedo = {texture:?}\nrepeat = {repeat}\nanti_tiling = false"
    );
    for (compression, least) in [("none", uncompressed), ("bc", compressed)] {
        let world =
            Files::new().world(&terrain, &[&format!("render.vt.compression={compression}")]);
        let mut rig = Rig::on(device(), world, [512, 512]);
        for centre in [0.25, 65_535.75] {
            let picture = rig.albedo(&above(centre, centre, 0.5));
            let texel = |metres: f64| (metres * 1024.0) as u32 % side;
            let psnr = picture.psnr(
                &picture.expected(|place| rgb(source.get_pixel(texel(place.x), texel(place.y)).0)),
            );
            println!("{compression} at {centre} m: {psnr:.1} dB");
            assert!(psnr >= least, "{psnr} dB with {compression} at {centre} m");
        }
    }
}

#[test]
fn albedo_matches_its_source() {
    assert_matches_source(
        &Files::new().image("soil.png", [256, 256], soil).path("soil.png"),
        [61.4, 36.4],
    );
}

#[test]
#[ignore = "needs real textures in RAINSHADOW_TEST_DATA"]
fn albedo_matches_a_photograph_of_sand() {
    assert_matches_source(&real_data("materials/sand/sand_albedo.png"), [58.5, 37.5]);
}

#[test]
fn every_mip_has_the_same_world_scale() {
    let stripes = |x: u32, _| if x < 32 { [200, 40, 40, 255] } else { [40, 40, 200, 255] };
    let files = Files::new().image("stripes.png", [64, 64], stripes);
    for width in [0.3, 7.0, 130.0, 3000.0] {
        let terrain = format!(
            "size = 8192\n[[terrain.layers]]\nalbedo = 'stripes.png'\nrepeat = {}\nanti_tiling = false",
            width / 2.0
        );
        let picture = Rig::new(files.world(&terrain, &[])).albedo(&above(width, width, width));
        for (share, stripe) in [(0.625, 0), (0.875, 32), (1.125, 0), (1.375, 32)] {
            assert_near(picture.at(share * width, width), rgb(stripes(stripe, 0)), 1.5);
        }
    }
}

fn sixteen_layers(overrides: &[&str]) -> World {
    let (files, terrain) = hills();
    let layer = |n: u32| {
        let rule =
            ["", "slope = [12, 90]", "altitude = [12, 99]", "patches = { size = 30, cover = 0.2 }"]
                [if n == 0 { 0 } else { 1 + n as usize % 3 }];
        format!(
            "[[terrain.layers]]\nalbedo = 'soil.png'\nheight = 'soil.png'\nrepeat = {}\ntint = [{}, 1, 0.8]\n{rule}\n",
            3 + n,
            0.5 + f64::from(n) / 20.0
        )
    };
    files
        .image("soil.png", [256, 256], soil)
        .world(&format!("{terrain}{}", (0..16).map(layer).collect::<String>()), overrides)
}

#[test]
fn in_perspective_it_matches_direct_blending_and_a_tiny_cache_only_blurs() {
    let camera = looking(EYE[0], EYE[1]);
    let direct = Rig::new(sixteen_layers(&["render.vt.enabled=false"])).albedo(&camera);
    for (compression, least) in [("none", 41.5), ("bc", 38.6)] {
        let paged = Rig::new(sixteen_layers(&[&format!("render.vt.compression={compression}")]))
            .albedo(&camera);
        println!("{compression}: {:.1} dB", paged.psnr(&direct));
        assert!(paged.psnr(&direct) >= least, "{} dB with {compression}", paged.psnr(&direct));
    }

    let mut rig =
        Rig::new(sixteen_layers(&["render.vt.cache_mib=4", "render.vt.compression=none"]));
    let blurred = rig.albedo(&camera);
    println!("4 MiB: {:.1} dB", blurred.psnr(&direct));
    assert!(blurred.psnr(&direct) >= 31.4, "{} dB", blurred.psnr(&direct));
    assert!(blurred.shrunk(8).psnr(&direct.shrunk(8)) >= 32.0);
    assert!(
        blurred.pixels.iter().zip(&direct.pixels).all(|(a, b)| (a.x > 0.0) == (b.x > 0.0)),
        "it has holes"
    );
    for _ in 0..8 {
        let pages = rig.frame(&camera).pages.unwrap();
        assert!(pages.mip_bias > 0.0 && pages.cache_bytes <= 4 << 20);
        assert_eq!((pages.baked, pages.evicted), (0, 0));
    }
}

#[test]
fn no_page_border_or_mip_line_shows_on_a_smooth_texture() {
    let wave =
        |step: u32| (128.0 + 90.0 * (step as f32 / 256.0 * std::f32::consts::TAU).sin()) as u8;
    let files = Files::new().image("waves.png", [256, 256], |x, y| [wave(x), wave(y), 128, 255]);
    let terrain =
        "size = 64\n[[terrain.layers]]\nalbedo = 'waves.png'\nrepeat = 5\nanti_tiling = false";
    let camera = looking([30.0, 1.5, 30.0], [31.0, 0.3, 29.3]);
    let [paged, direct] = ["true", "false"].map(|enabled| {
        let world = files.world(
            terrain,
            &[&format!("render.vt.enabled={enabled}"), "render.vt.compression=none"],
        );
        Rig::on(device(), world, [640, 360]).albedo(&camera)
    });
    assert!(paged.largest_difference(&direct) <= 5.0, "{}", paged.largest_difference(&direct));
}

#[test]
fn baking_keeps_to_its_budget_and_stops_for_a_still_camera() {
    let mut rig = Rig::new(
        Files::new().world(&format!("size = 8192{GREY}"), &["render.vt.pages_per_frame=3"]),
    );
    let camera = looking([4000.0, 2.0, 4000.0], [4010.0, 0.0, 3990.0]);
    let frames: Vec<_> = (0..60).map(|_| rig.frame(&camera)).collect();
    let settled = frames.iter().position(|frame| frame.is_settled).unwrap();
    assert!(settled > 3 && frames.iter().all(|frame| frame.pages.unwrap().baked <= 3));
    assert!(frames[settled + 1..].iter().all(|frame| frame.pages.unwrap().baked == 0));
    assert_eq!(rig.renderer.measure(&mut rig.view).unwrap().sharp_share, Some(1.0));
}

#[test]
fn the_first_frame_after_a_jump_already_has_detail() {
    let terrain = "size = 8192\n[[terrain.layers]]\nalbedo = 'soil.png'\nanti_tiling = false";
    let mut rig = Rig::new(Files::new().image("soil.png", [256, 256], soil).world(terrain, &[]));
    rig.albedo(&looking([100.0, 3.0, 100.0], [101.0, 0.0, 101.0]));
    let far_away = looking([7000.0, 3.0, 6000.0], [7001.0, 0.0, 6001.0]);
    rig.frame(&far_away);
    let first = rig.picture(&far_away).map(|linear| linear.map(crate::rig::encode));
    assert!(first.psnr(&rig.albedo(&far_away)) > 40.0);
}

#[test]
fn ground_hidden_behind_a_wall_is_not_baked() {
    let resident = |wall: f32| {
        let files = Files::new().heights([129, 129], |_, y| if y == 120 { wall } else { 0.0 });
        let world = files.world(
            &format!("heightmap = 'heights.png'\nsize = 512\nheight_range = [0, 60]{GREY}"),
            &["render.vt.texels_per_metre=8"],
        );
        Rig::on(device(), world, [1024, 576])
            .settle(&looking([256.0, 40.0, 500.0], [256.0, 30.0, 400.0]))
            .pages
            .unwrap()
            .resident
    };
    assert!(
        resident(1.0) * 2 < resident(0.0),
        "{} pages with the wall, {} without",
        resident(1.0),
        resident(0.0)
    );
}

#[test]
fn memory_does_not_grow_with_the_world() {
    let [small, large] =
        [64.0, 1e6].map(|side| Rig::new(flat(side)).frame(&above(30.0, 30.0, 10.0)).pages.unwrap());
    assert_eq!((small.table_bytes, small.cache_bytes), (large.table_bytes, large.cache_bytes));
}

#[test]
fn a_long_lens_finds_its_pages_beyond_the_window() {
    let mut rig = Rig::new(flat(8192.0));
    let picture = rig.albedo(&looking([100.0, 500.0, 100.0], [600.0, 0.0, 600.0]).with_fov(0.1));
    assert!(picture.largest_difference(&picture.clone().map(|_| Vec3::splat(128.0))) < 1.5);
    assert_eq!(rig.renderer.measure(&mut rig.view).unwrap().sharp_share, Some(1.0));
}

#[test]
fn two_views_share_a_small_cache_without_thrashing() {
    let mut rig =
        Rig::new(Files::new().world(&format!("size = 8192{GREY}"), &["render.vt.cache_mib=8"]));
    let mut second = rig.renderer.create_view(SIZE, rig.view.format()).unwrap();
    let [here, there] = [100.0, 7000.0]
        .map(|at| Camera::look_at(DVec3::new(at, 2.0, at), DVec3::new(at + 9.0, 0.0, at)));
    let baked = Vec::from_iter((0..20).map(|_| {
        let other = rig.renderer.render(&rig.world, &mut second, &there, &rig.target).unwrap();
        other.pages.unwrap().baked + rig.frame(&here).pages.unwrap().baked
    }));
    assert_eq!(baked[12..], [0; 8]);

    let shared_bias = rig.frame(&here).pages.unwrap().mip_bias;
    drop(second);
    assert!(rig.frame(&here).pages.unwrap().mip_bias < shared_bias);
}

#[test]
fn it_runs_with_default_limits_and_no_features() {
    let plain =
        pollster::block_on(adapter().request_device(&wgpu::DeviceDescriptor::default())).unwrap();
    let world = Files::new().world(&format!("size = 100{GREY}"), &["render.vt.compression=auto"]);
    let mut rig = Rig::on(&plain, world, SIZE);
    assert_near(rig.albedo(&above(50.0, 50.0, 10.0)).mean(), [128.0; 3], 1.0);
    assert!(rig.still(&above(50.0, 50.0, 10.0), Output::Lit).mean().x > 0.05);

    let mut settings = rig.world.settings().clone();
    settings.vt.compression = rainshadow::Compression::Bc;
    assert!(matches!(
        rainshadow::Renderer::new(&plain.0, &plain.1, settings),
        Err(rainshadow::Error::Unsupported(_))
    ));
}

#[test]
fn compression_keeps_normals_roughness_and_relief() {
    let files = Files::new().image("soil.png", [256, 256], soil);
    let terrain = "size = 64\n[[terrain.layers]]\nnormal = 'soil.png'\nroughness = 'soil.png'\nheight = 'soil.png'\nrepeat = 0.25\nanti_tiling = false";
    let mut rigs = ["none", "bc"].map(|compression| {
        Rig::new(files.world(terrain, &[&format!("render.vt.compression={compression}")]))
    });
    for output in [Output::Normal, Output::Roughness, Output::Relief] {
        let [plain, compressed] = rigs
            .each_mut()
            .map(|rig| rig.still(&above(8.0, 8.0, 0.25), output).map(|value| value * 255.0));
        assert!(
            (38.0..90.0).contains(&plain.psnr(&compressed)),
            "{} dB for {output:?}",
            plain.psnr(&compressed)
        );
    }
}

#[test]
fn large_layers_look_the_same_compressed() {
    let layers = ["scree", "snow", "dirt", "gravel", "grass"].map(|name| {
        format!("{{ material = 'builtin:{name}', patches = {{ size = 3, cover = 0.4 }} }}")
    });
    let [plain, compressed] = ["none", "bc"].map(|compression| {
        let terrain = format!("size = 64\nlayers = [{}]", layers.join(", "));
        let world =
            Files::new().world(&terrain, &[&format!("render.vt.compression={compression}")]);
        Rig::new(world).lit(&looking([30.0, 1.7, 30.0], [33.0, 0.0, 30.0]))
    });
    let psnr = plain.psnr(&compressed);
    println!("compressed layers: {psnr:.1} dB");
    assert!(psnr > 42.1, "{psnr} dB");
}
