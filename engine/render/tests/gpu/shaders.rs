//! Hot reload.

use std::time::{Duration, Instant};

use rainshadow::Camera;

use crate::rig::{Files, Rig, above, assert_near, flat};

/// Draws until the file system has told the renderer of an edit. The deadline is only for a hang.
fn draw_until(rig: &mut Rig, camera: &Camera, condition: impl Fn(&Rig) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !condition(rig) {
        assert!(Instant::now() < deadline, "the edit was never taken in");
        rig.frame(camera);
    }
}

#[test]
fn editing_an_import_of_the_bake_rebakes_and_an_error_keeps_the_last_good_shader() {
    const FILE: &str = "ground/layers.wgsl";
    let original = rainshadow_shaders::FILES.iter().find(|(name, _)| *name == FILE).unwrap().1;
    let red = original.replace("saturate(blended.albedo)", "vec3f(1.0, 0.0, 0.0)");
    let files = Files::new();
    std::fs::create_dir(files.path("ground")).unwrap();
    std::fs::write(files.path(FILE), original).unwrap();
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(30.0, 30.0, 10.0));
    rig.renderer.watch_shaders(files.0.path()).unwrap();
    assert_near(rig.albedo(&camera).mean(), [128.0; 3], 1.0);

    std::fs::write(files.path(FILE), &red).unwrap();
    draw_until(&mut rig, &camera, |rig| rig.picture(&camera).mean().y < 0.01);
    assert_near(rig.albedo(&camera).mean(), [255.0, 0.0, 0.0], 1.0);

    std::fs::write(files.path(FILE), red.replace("var grain = 1.0;", "var grain = nonsense;"))
        .unwrap();
    draw_until(&mut rig, &camera, |rig| {
        rig.renderer.shader_error().is_some_and(|error| error.contains("nonsense"))
    });
    let line = original.lines().position(|line| line.contains("var grain")).unwrap() + 1;
    let error = rig.renderer.shader_error().unwrap();
    assert!(
        error.contains(&format!("layers.wgsl:{line}:")) && error.contains("var grain = nonsense;"),
        "{error}"
    );
    rig.renderer.flush_pages();
    assert_near(rig.albedo(&camera).mean(), [255.0, 0.0, 0.0], 1.0);

    std::fs::write(files.path("saved"), original).unwrap();
    std::fs::rename(files.path("saved"), files.path(FILE)).unwrap();
    draw_until(&mut rig, &camera, |rig| rig.renderer.shader_error().is_none());
    assert_near(rig.albedo(&camera).mean(), [128.0; 3], 1.0);
}

#[test]
fn a_shader_that_does_not_fit_its_pipeline_is_refused() {
    let files = Files::new();
    let mut rig = Rig::new(flat(64.0));
    assert!(rig.renderer.watch_shaders(files.path("absent")).is_err());
    std::fs::create_dir(files.path("lighting")).unwrap();
    std::fs::write(files.path("lighting/deferred.wgsl"), "// No entry point.").unwrap();
    rig.renderer.watch_shaders(files.0.path()).unwrap();
    assert!(rig.renderer.shader_error().unwrap().contains("deferred.wgsl"));
    assert!(rig.still(&above(30.0, 30.0, 10.0), rainshadow::Output::Lit).mean().x > 0.05);
}
