//! The rules, applied to the real crates.

use std::path::Path;
use std::sync::LazyLock;

use rainshadow_checks::structure::Workspace;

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
