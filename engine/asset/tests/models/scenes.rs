//! What of a glTF is read, passed over or refused.

use serde_json::json;

use crate::gltf::Gltf;
use crate::{assert_refused, with_warnings};

#[test]
fn only_the_files_of_what_is_drawn_are_fetched() {
    let mut gltf = Gltf::square();
    gltf.buffer(b"private");
    let (unused, occlusion) = (gltf.texture("a.png", &[[0; 4]]), gltf.texture("b.png", &[[0; 4]]));
    gltf.json["materials"] =
        json!([{ "occlusionTexture": occlusion }, { "normalTexture": unused }]);
    gltf.json["materials"][0]["occlusionTexture"]["strength"] = 0.into();
    let other = json!({ "POSITION": gltf.floats(&[[0.0; 3]; 4]) });
    gltf.primitive()["targets"] = json!([other]);
    let lines = json!({ "attributes": other, "mode": 1, "material": 1 });
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(lines);
    gltf.push("meshes", json!({ "primitives": [{ "attributes": other, "material": 1 }] }));
    gltf.push(
        "nodes",
        json!({ "mesh": 1, "extensions": { "KHR_node_visibility": { "visible": false } } }),
    );
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    gltf.push("buffers", json!({ "uri": "missing.bin", "byteLength": 1 }));
    assert_eq!(gltf.open().unwrap().triangles(), 2);
    // The last holds the morph target.
    assert_eq!(gltf.fetched.take(), ["0.bin", "1.bin", "2.bin", "3.bin", "5.bin"]);
}

#[test]
fn a_buffer_that_is_drawn_must_be_whole() {
    let mut gltf = Gltf::square();
    gltf.files.get_mut("1.bin").unwrap().pop();
    assert_refused(gltf.open(), &["buffers[1]", "1.bin is cut short"]);
    gltf.json["bufferViews"][0]["buffer"] = 9.into();
    assert_refused(gltf.open(), &["bufferViews[0].buffer", "buffers[9]"]);
}

#[test]
fn all_that_is_not_drawn_is_in_one_warning() {
    let mut gltf = Gltf::square();
    gltf.json["cameras"] = json!([{}]);
    gltf.require("KHR_texture_transform");
    gltf.require("KHR_xmp_json_ld");
    assert_eq!(with_warnings(|| gltf.open().unwrap()).1, [""; 0]);

    gltf.require("KHR_lights_punctual");
    gltf.require("KHR_materials_sheen");
    gltf.json["animations"] = json!([{}]);
    gltf.json["materials"][0] = json!({
        "extensions": { "KHR_materials_clearcoat": {}, "X_\u{1b}": {} },
    });
    let points = json!({ "attributes": { "POSITION": 0 }, "mode": 0 });
    gltf.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(points);
    let expected = "made.gltf: not drawn: KHR_materials_clearcoat; KHR_materials_sheen; X_\\u{1b}; \
        lights (KHR_lights_punctual); points and lines";
    assert_eq!(with_warnings(|| gltf.open().unwrap()).1, [expected]);
}

#[test]
fn an_unknown_extension_that_may_change_the_shape_is_refused() {
    let mut gltf = Gltf::square();
    gltf.require("ACME_mesh_folding");
    assert_refused(gltf.open(), &["ACME_mesh_folding"]);
    assert!(gltf.fetched.take().is_empty());
}
