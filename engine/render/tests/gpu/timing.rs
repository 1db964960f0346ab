//! Pass times.

use rainshadow::{Output, wgpu};

use crate::rig::{Files, GREY, Rig, above, device, looking};

#[test]
fn more_views_than_metal_has_query_sets_each_get_their_own_times() {
    let world = Files::new().world(&format!("size = 64{GREY}"), &["render.vt.enabled=false"]);
    let Rig { world, mut renderer, target, .. } = Rig::on(device(), world, [8, 8]);
    let mut views = Vec::new();
    for output in [Output::Albedo, Output::Shadow].repeat(17) {
        let mut view = renderer.create_view([8, 8], wgpu::TextureFormat::Rgba32Float).unwrap();
        view.set_output(output);
        renderer.render(&world, &mut view, &above(30.0, 30.0, 10.0), &target).unwrap();
        views.push(view);
    }
    let has_times = device().0.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    for view in &mut views {
        let passes = renderer.measure(view).unwrap().passes;
        let has = |name| passes.iter().any(|pass| pass.0 == name);
        assert_eq!(has("gbuffer"), has_times);
        assert_eq!(has("lighting"), has_times && view.output() == Output::Shadow);
    }
}

#[test]
fn the_drawn_size_follows_the_measured_time_and_a_still_has_the_whole() {
    const SIDE: u32 = 120;
    for allowed in [1.0, 10_000.0] {
        let setting = format!("render.frame_time={allowed}");
        let mut rig = Rig::on(
            device(),
            Files::new().world(&format!("size = 64{GREY}"), &[&setting]),
            [SIDE; 2],
        );
        let (camera, mut least) = (looking([30.0, 2.0, 30.0], [0.0; 3]), f64::MAX);
        for _ in 0..30 {
            rig.step(&camera);
            let passes = rig.renderer.measure(&mut rig.view).unwrap().passes;
            least = least.min(passes.iter().map(|pass| pass.1.as_secs_f64() * 1e3).sum());
        }
        let drawn = |rig: &Rig| rig.view.gbuffer().depth.texture().width();
        // What the device took decides what is expected, so no device is too quick or too slow.
        let expected = match least / allowed {
            1.01.. => SIDE / 2..=SIDE - 1,
            ..0.01 => SIDE..=SIDE,
            _ => SIDE / 2..=SIDE,
        };
        assert!(expected.contains(&drawn(&rig)), "{} pixels in {least} ms", drawn(&rig));
        rig.settle(&camera);
        assert_eq!(drawn(&rig), SIDE);
    }
}
