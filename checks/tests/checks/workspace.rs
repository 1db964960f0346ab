//! The rules, applied to the real crates.

use std::path::Path;
use std::sync::LazyLock;

use rainshadow_checks::structure::{RENDER_FEATURES, Workspace};

static WORKSPACE: LazyLock<Workspace> = LazyLock::new(|| {
    Workspace::read(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()).unwrap()
});

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn crates_depend_only_on_lower_layers() {
    assert_none(&WORKSPACE.layering_faults());
}

#[test]
fn top_level_modules_form_no_cycle() {
    assert_none(&WORKSPACE.module_cycles());
}

#[test]
fn no_two_types_in_a_crate_share_a_name() {
    assert_none(&WORKSPACE.repeated_type_names());
}

#[test]
fn no_feature_of_the_renderer_uses_another() {
    assert_none(&WORKSPACE.feature_imports(RENDER_FEATURES));
}

#[test]
fn released_cargo_features_still_give_what_they_gave() {
    const FORMATS: &str = "asc basis exr gltf imagery jpeg ktx2 png raw tga tiff";
    let assert_gives = |package: &str, feature: &str, promised: &str| {
        let given = WORKSPACE.features_given_by(package, feature);
        let is_given = |name| given.iter().any(|(_, given)| *given == name);
        assert!(promised.split(' ').all(is_given), "{package}/{feature} gives only {given:?}");
    };
    assert_gives("rainshadow", "default", "hot-reload");
    for package in ["rainshadow", "rainshadow-world"] {
        FORMATS.split(' ').for_each(|format| assert_gives(package, format, format));
        assert_gives(package, "default", "formats");
        assert_gives(package, "formats", FORMATS);
        assert_gives(package, "gltf", "jpeg png");
    }
}
