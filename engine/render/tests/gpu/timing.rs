//! Pass times.

use rainshadow::{Output, wgpu};

use crate::rig::{Files, GREY, Rig, above, device};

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
