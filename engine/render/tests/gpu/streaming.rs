//! Streamed cells and their proxies, against objects that are simply added.

use std::fmt::Write;

use rainshadow::glam::{DVec3, Vec3};
use rainshadow::{Camera, Object, OpenOptions, Output, Transform};

use crate::objects::sheet;
use crate::rig::{Files, GREY, Rig, above, assert_near, looking, options, repeat_until, soil};

const TEXTURED: &str =
    r#""pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}"#;

/// 3,600 domes, 50 m apart.
fn places() -> impl Iterator<Item = [f64; 2]> {
    (0..3600).map(|index| [index % 60, index / 60].map(|n| f64::from(n * 50 + 25)))
}

/// Writes `world.toml` and `world.pack`.
fn town(more: &str) -> (Files, rainshadow::Model) {
    let files = Files::new().image("map.png", [512; 2], soil);
    let model = sheet(&files, 10, 0.8, TEXTURED);
    let mut text = format!(
        "format = 1\nrender.shadows.resolution = 512\n{more}\n[terrain]\nsize = 3000{GREY}"
    );
    for [x, z] in places() {
        writeln!(text, "[[objects]]\nmodel = 'sheet.gltf'\nposition = [{x}, 1, {z}]\nscale = 12")
            .unwrap();
    }
    std::fs::write(files.path("world.toml"), text).unwrap();
    OpenOptions::new().pack(files.path("world.toml"), files.path("world.pack")).unwrap();
    (files, model)
}

fn open(files: &Files, name: &str, overrides: &[&str]) -> Rig {
    Rig::new(options(overrides).open(files.path(name)).unwrap())
}

fn overlook(x: f64) -> Camera {
    looking([x, 60.0, 300.0], [x + 400.0, 0.0, 700.0])
}

#[test]
fn a_pack_draws_the_picture_of_its_source_and_nearly_that_of_every_object_in_full() {
    let (files, model) = town(
        "decals = [{ albedo = 'map.png', position = [400, 400], size = 40 }]\nlights = [{ position = [400, 5, 400], intensity = 1e7 }]",
    );
    let [source, packed] =
        ["world.toml", "world.pack"].map(|name| open(&files, name, &[]).lit(&overlook(300.0)));
    // Before its objects arrive, the pack asks for pages under them, which a jittered sample may touch.
    assert!(source.largest_difference(&packed) < 1.0 && source.psnr(&packed) > 70.0);

    let mut whole = open(&files, "world.toml", &["objects=[]"]);
    let bare = whole.lit(&overlook(300.0)).psnr(&packed);
    for [x, z] in places() {
        let transform = Transform::at(x, 1.0, z).with_scale(DVec3::splat(12.0));
        whole.world.add_object(Object::new(model.clone(), transform)).unwrap();
    }
    let full = whole.lit(&overlook(300.0));
    let coarse = open(&files, "world.pack", &["streaming.max_objects=0"]).lit(&overlook(300.0));
    let [packed, coarse] = [packed, coarse].map(|picture| picture.psnr(&full));
    println!(
        "against every object in full: {packed:.1} dB streamed, {coarse:.1} dB as proxies, {bare:.1} dB with none"
    );
    assert!(packed > 37.5 && coarse > bare + 6.0);
}

#[test]
fn a_flight_keeps_the_budget_and_the_pool_and_ends_in_the_same_picture() {
    let (files, _) = town("streaming = { budget_mib = 12, delay = 0.2 }");
    let mut rig = open(&files, "world.pack", &[]);
    rig.view.set_output(Output::Albedo);
    for step in 0..=40 {
        let stats = rig.step(&overlook(2300.0 - 50.0 * f64::from(step)));
        assert!(stats.streaming.bytes_peak <= 12 << 20);
        assert!(
            stats.mesh_bytes <= 12 << 20
                && stats.mesh_pool_bytes <= 2 * stats.mesh_bytes + (12 << 20)
        );
    }
    let [flown, fresh] =
        [rig, open(&files, "world.pack", &[])].map(|mut rig| rig.albedo(&overlook(300.0)));
    assert!(flown.psnr(&fresh) > 50.0, "{}", flown.psnr(&fresh));
}

#[test]
fn the_view_of_cells_shows_each_state_in_its_place() {
    let (files, _) = town("streaming = { radius = 100, cell_size = 200 }");
    for shape in ["square", "hexagon"] {
        let (camera, shape) =
            (above(1500.0, 1500.0, 1600.0), format!("streaming.cell_shape={shape}"));
        let mut rig = open(&files, "world.toml", &[&shape]);
        let picture = rig.still(&camera, Output::Cells);
        let green = |pixel: Vec3| pixel.y > 1.5 * pixel.x && pixel.y > 1.5 * pixel.z;
        assert!(
            green(picture.at(1550.0, 1550.0)) && picture.share(|pixel| pixel.z > pixel.y) > 0.5
        );
        // Green ground is as large as the cells that are loaded.
        let area = if shape.ends_with("square") { 4e4 } else { 4e4 * 0.75f64.sqrt() };
        let [width, height] = picture.size.map(f64::from);
        let cells = picture.share(green) * 1600.0 * 1600.0 * height / width / area;
        let loaded = rig.world.streaming().cells_resident as f64;
        assert!((cells / loaded - 1.0).abs() < 0.15, "{cells} of {loaded}");
    }
}

#[test]
fn after_a_prefetch_the_first_frame_of_a_teleport_is_whole_and_sharp() {
    let (files, _) = town("");
    let textured = ["terrain.layers.0.albedo=map.png"];
    let [here, there] = [300.0, 2450.0].map(|x| looking([x, 3.0, 300.0], [x + 10.0, 0.0, 310.0]));
    let settled = open(&files, "world.pack", &textured).albedo(&there);
    let [cold, warm] = [false, true].map(|prefetches| {
        let mut rig = open(&files, "world.pack", &textured);
        rig.albedo(&here);
        let prefetch = prefetches.then(|| rig.world.prefetch(there.position).unwrap());
        repeat_until("the prefetch", || {
            let is_ready = prefetch.as_ref().is_none_or(|prefetch| prefetch.is_ready());
            if !is_ready {
                rig.frame(&here);
            }
            is_ready
        });
        rig.frame(&there);
        rig.picture(&there).encoded().psnr(&settled)
    });
    assert!(warm > 45.0 && cold < 30.0, "{cold} and {warm}");
}

#[test]
fn layers_and_saved_files_change_the_picture() {
    let files = Files::new().image("ground.png", [2; 2], |_, _| [0, 0, 255, 255]);
    let text = "format = 1\nterrain = { size = 100, layers = [{ albedo = 'ground.png', variation = 0 }] }\nlayers = [{ name = 'paint' }]
        decals = [{ albedo = '#ff0000', position = [50, 50], size = 5, layers = 'paint' }]";
    std::fs::write(files.path("world.toml"), text).unwrap();
    let (mut rig, camera) = (open(&files, "world.toml", &[]), above(50.0, 50.0, 40.0));
    let check = |rig: &mut Rig, x, colour: [f32; 3]| {
        assert_near(rig.albedo(&camera).at(x, 50.0), colour, 8.0)
    };
    let reload = |rig: &mut Rig| repeat_until("the reload", || rig.world.reload().unwrap());
    check(&mut rig, 50.0, [255.0, 0.0, 0.0]);
    rig.world.set_layer("paint", false).unwrap();
    check(&mut rig, 50.0, [0.0, 0.0, 255.0]);
    rig.world.set_layer("paint", true).unwrap();
    std::fs::write(files.path("world.toml"), text.replace("[50, 50]", "[60.0, 50]")).unwrap();
    reload(&mut rig);
    check(&mut rig, 50.0, [0.0, 0.0, 255.0]);
    check(&mut rig, 60.0, [255.0, 0.0, 0.0]);
    let _files = files.image("ground.png", [4; 2], |_, _| [0, 255, 0, 255]);
    reload(&mut rig);
    check(&mut rig, 50.0, [0.0, 255.0, 0.0]);
}
