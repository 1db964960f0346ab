//! Hot reload.

use rainshadow::Camera;

use crate::rig::{Files, Rig, above, assert_near, flat, repeat_until};

/// Draws until the file system has told the renderer of an edit.
#[track_caller]
fn draw_until(rig: &mut Rig, camera: &Camera, condition: impl Fn(&Rig) -> bool) {
    repeat_until("the edit", || {
        let is_met = condition(rig);
        if !is_met {
            rig.frame(camera);
        }
        is_met
    });
}

#[test]
fn editing_an_import_of_the_bake_rebakes_and_an_error_keeps_the_last_good_shader() {
    const FILE: &str = "terrain_material/layers.wgsl";
    let original = rainshadow_shaders::FILES.iter().find(|(name, _)| *name == FILE).unwrap().1;
    let red = original.replace("saturate(blended.albedo)", "vec3f(1.0, 0.0, 0.0)");
    let files = Files::new();
    std::fs::create_dir(files.path("terrain_material")).unwrap();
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

fn built_in(file: &str) -> &'static str {
    rainshadow::shaders::files().find(|(name, _)| *name == file).unwrap().1
}

#[test]
fn every_kind_of_bad_save_is_told_and_clears_on_repair() {
    const FILE: &str = "post/data_views.wgsl";
    let (files, original) = (Files::new(), built_in(FILE));
    let (folder, path) = (files.path("wgsl"), files.path("wgsl").join(FILE));
    let save = |text: &[u8]| {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
    };
    let black = original.replace("colour(load_surface(pixel).albedo, 0.0)", "vec4f(0.0)");
    let (mut rig, camera) = (Rig::new(flat(64.0)), above(30.0, 30.0, 10.0));
    save(original.as_bytes());
    rig.renderer.watch_shaders(&folder).unwrap();
    assert_near(rig.albedo(&camera).mean(), [128.0; 3], 1.0);
    let edited = |from, to| original.replace(from, to).into_bytes();
    for (text, words) in [
        (original.as_bytes()[..original.find("= position.xy").unwrap()].to_vec(), "expected"),
        (Vec::new(), "is missing"),
        (b"// \xc2".to_vec(), "data_views.wgsl:1: it is not UTF-8"),
        (edited("fn fragment", "fn main"), "`@fragment fn fragment` is missing"),
        (edited("@binding(2) var layers", "@binding(9) var layers"), "@group(3) @binding(2)"),
        (
            edited("    far: f32,", "    far: f32, more: vec4f,"),
            "`data_view`: its type or its fields",
        ),
    ] {
        save(&text);
        draw_until(&mut rig, &camera, |rig| {
            rig.renderer.shader_error().is_some_and(|error| error.contains(words))
        });
        assert_near(rig.albedo(&camera).mean(), [128.0; 3], 1.0);
        assert!(rainshadow::shaders::check(&folder).unwrap_err().to_string().contains(words));
        save(original.as_bytes());
        draw_until(&mut rig, &camera, |rig| rig.renderer.shader_error().is_none());
    }

    std::fs::remove_dir_all(&folder).unwrap();
    draw_until(&mut rig, &camera, |rig| rig.renderer.shader_error().is_some());
    save(black.as_bytes());
    draw_until(&mut rig, &camera, |rig| rig.picture(&camera).mean().x == 0.0);
    std::fs::remove_file(&path).unwrap();
    draw_until(&mut rig, &camera, |rig| rig.picture(&camera).mean().x > 0.1);
    assert_eq!(rig.renderer.shader_error(), None);
}
