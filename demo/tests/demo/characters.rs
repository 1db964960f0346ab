//! Inspecting and previewing a model.

use serde_json::{Value, json};

use crate::command_line::{Folder, assert_fails};

fn folder() -> Folder {
    let (folder, sample) =
        (Folder::new(), "/../engine/world/tests/samples/characters-1/slider.gltf");
    std::fs::copy(
        env!("CARGO_MANIFEST_DIR").to_owned() + sample,
        folder.0.path().join("slider.gltf"),
    )
    .unwrap();
    folder
}

#[test]
fn inspect_lists_a_rig_and_poses_it() {
    let folder = folder();
    for (options, right) in [("", 1.0), (" --clip slide --at 0.25", 1.5), (" --clip 0 --at 9", 3.0)]
    {
        let printed = folder.succeed(&format!("inspect slider.gltf --json{options}")).stdout;
        let expected = json!({
            "kind": "model", "triangles": 1, "bounds": [[0.0, 0.0, 0.0], [right, 1.0, 0.0]],
            "clips": [{ "name": "slide", "seconds": 1.0 }], "joints": ["", "base", "tip"], "morphs": ["lift"],
        });
        assert_eq!(serde_json::from_slice::<Value>(&printed).unwrap(), expected);
    }
    assert_fails(
        &mut folder.command("inspect slider.gltf --clip hop"),
        1,
        "slider.gltf: clip: there is no clip `hop`; the model has `slide`",
    );
    assert_fails(&mut folder.command("inspect world.toml --clip 0"), 1, "is for a model");
    assert_fails(&mut folder.command("inspect slider.gltf --at 1"), 2, "--clip");
}

#[test]
fn a_model_is_previewed_in_its_garment() {
    let folder = folder();
    let command = "render builtin:person --garment builtin:cloak --size 96x96 --view albedo -o a.png --report report.json";
    folder.succeed(command);
    let report: Value =
        serde_json::from_slice(&std::fs::read(folder.0.path().join("report.json")).unwrap())
            .unwrap();
    let picture = image::open(folder.0.path().join("a.png")).unwrap().into_rgb8();
    let of_cloak = picture.pixels().filter(|image::Rgb([red, green, _])| red / 2 > *green).count();
    assert!(report["characters"]["drawn"] == 1 && of_cloak > 30, "{of_cloak} {report}");
    assert_fails(
        &mut folder.command("render slider.gltf --garment lost.toml -o a.png"),
        1,
        "lost.toml",
    );
}
