//! Compiling ahead of the frames, and keeping the result.

use std::time::Duration;

use rainshadow::effects::DebugShape;
use rainshadow::glam::DVec3;
use rainshadow::{Renderer, TimeOfDay, wgpu};

use crate::rig::{Files, Rig, device, flat, looking, repeat_until};

const EVERYTHING: &str =
    "size = 200\n[[terrain.layers]]\n[[water]]\nlevel = 0.2\ncentre = [100, 120]\nradius = 15
[[objects]]\nmodel = 'builtin:cottage'\nposition = [100, 0, 80]
[[decals]]\nalbedo = '#ffffff'\nposition = [100, 100]\nsize = 20
[[foliage]]\nname = 'oak'\nmodel = 'builtin:oak'\ndensity = 0.0005
[[emitters]]\nkind = 'smoke'\nposition = [100, 3, 90]";

#[test]
fn after_the_warm_up_no_frame_compiles_a_pipeline() {
    let has_bc = device().0.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
    let compression = format!("render.vt.compression={}", if has_bc { "bc" } else { "none" });
    let extras = ["render.ao=true", "render.gi=true", "render.reflections=true", &compression];
    let extras = [&extras[..], &["render.aperture=2", "render.motion_blur=0.5"]].concat();
    let mut rig = Rig::on(device(), Files::new().world(EVERYTHING, &extras), [32, 18]);
    rig.world
        .set_debug_layer("test", [DebugShape::sphere(DVec3::new(100.0, 3.0, 90.0), 2.0)])
        .unwrap();
    let warm_up = rig.renderer.warm_up(&rig.world, &rig.view).unwrap();
    repeat_until("the warm-up", || {
        std::thread::sleep(Duration::from_millis(20));
        warm_up.is_done()
    });
    assert_eq!(warm_up.progress(), 1.0);

    let mut passes = Vec::new();
    for (weather, hour, height) in [("thunderstorm", 12.0, 9.0), ("snow", 0.0, 0.1)] {
        let camera = looking([100.0, height, 120.0], [100.0, 3.0, 80.0]);
        rig.world.set_time(TimeOfDay::from_hours(hour));
        rig.world.set_weather(weather, Duration::ZERO).unwrap();
        rig.world.strike_lightning(DVec3::new(100.0, 0.0, 20.0)).unwrap();
        rig.world.advance(Duration::from_millis(20), &[camera.position]).unwrap();
        repeat_until("a settled picture", || {
            let stats = rig.frame(&camera);
            assert_eq!(stats.pipelines_compiled, 0, "in {weather}: {:?}", rig.passes());
            passes.extend(rig.passes());
            stats.is_settled
        });
    }
    let features = ["bake decals", "foliage", "clouds", "rain", "particles", "lightning", "water"];
    for name in features.into_iter().chain(["emitters", "probes", "debug shapes"]) {
        assert!(passes.is_empty() || passes.contains(&name), "the tour lacks {name}");
    }
    rig.view.set_output(rainshadow::Output::Normal);
    assert_eq!(rig.frame(&looking([9.0; 3], [0.0; 3])).pipelines_compiled, 1);
}

#[test]
fn a_damaged_pipeline_cache_is_replaced() {
    let ((device, queue), files, world) = (device(), Files::new(), flat(8.0));
    let run = || {
        let mut renderer = Renderer::new(device, queue, world.settings().clone()).unwrap();
        renderer.cache_pipelines(files.path("cache")).unwrap();
        drop(renderer);
        let entries = files.path("cache").read_dir().into_iter().flatten();
        Vec::from_iter(entries.map(|entry| entry.unwrap().path()))
    };
    let paths = run();
    assert_eq!(
        paths.len(),
        usize::from(device.features().contains(wgpu::Features::PIPELINE_CACHE))
    );
    for path in &paths {
        let sound = std::fs::read(path).unwrap();
        let mut flipped = sound.clone();
        flipped[sound.len() - 1] ^= 1;
        for contents in [&flipped[..], &sound[..5], &sound] {
            std::fs::write(path, contents).unwrap();
            assert!(run() == paths && std::fs::read(path).unwrap() == sound);
        }
    }
}
