//! glTF, on small files made here.

use base64::Engine;
use rainshadow_world::glam::Vec3;
use rainshadow_world::{Error, FileKind, Model, OpenOptions};
use serde_json::{Value, json};

use crate::{PLAIN, assert_refused, assert_survives_damage};

/// A unit square in XY as a strip of quantised, padded vertices; then one sparse position.
fn square() -> Value {
    let words: [i16; 21] = [
        0, 0, 0, 9, 32767, 0, 0, 9, 0, 32767, 0, 9, 32767, 32767, 0, 9, 32767, 32767, -32767, 9, 3,
    ];
    let data = base64::engine::general_purpose::STANDARD
        .encode(words.map(i16::to_le_bytes).as_flattened());
    json!({
        "asset": { "version": "2.0" }, "extensionsRequired": ["KHR_mesh_quantization"],
        "scene": 1, "scenes": [{}, { "nodes": [0] }],
        "nodes": [{ "translation": [10, 0, 0], "children": [1] }, { "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 4 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 32, "byteStride": 8 }, { "buffer": 0, "byteOffset": 32, "byteLength": 10 }],
        "buffers": [{ "byteLength": 42, "uri": format!("data:application/octet-stream;base64,{data}") }],
    })
}

fn open(change: impl FnOnce(&mut Value)) -> Result<Model, Error> {
    let (mut json, file) = (square(), tempfile::NamedTempFile::new().unwrap());
    change(&mut json);
    std::fs::write(file.path(), json.to_string()).unwrap();
    Model::open(file.path())
}

/// The Z of each triangle's front, as its winding gives it.
fn facings(model: &Model) -> Vec<f32> {
    let part = &model.data().submeshes[0];
    let facing = |corners: &[u32; 3]| {
        let [a, b, c]: [Vec3; 3] = corners.map(|index| part.vertices[index as usize].position);
        (b - a).cross(c - a).normalize().z
    };
    part.indices.as_chunks().0.iter().map(facing).collect()
}

fn bounds(model: &Model) -> [[f64; 3]; 2] {
    model.bounds().map(Into::into)
}

#[test]
fn strips_fans_and_mirrored_nodes_keep_their_fronts() {
    let strip = open(|_| ()).unwrap();
    assert_eq!(
        (bounds(&strip), facings(&strip)),
        ([[10.0, 0.0, 0.0], [11.0, 1.0, 0.0]], vec![1.0, 1.0])
    );
    assert_eq!(
        facings(&open(|json| json["meshes"][0]["primitives"][0]["mode"] = 6.into()).unwrap()),
        [1.0, -1.0]
    );
    let mirrored = open(|json| json["nodes"][1]["scale"] = json!([-2, 1, 1])).unwrap();
    assert_eq!((bounds(&mirrored)[0][0], facings(&mirrored)), (8.0, vec![1.0, 1.0]));
}

#[test]
fn sparse_values_and_gpu_instances_are_applied() {
    let sparse = json!({ "count": 1, "indices": { "bufferView": 1, "byteOffset": 8, "componentType": 5123 }, "values": { "bufferView": 1 } });
    assert_eq!(
        bounds(&open(|json| json["accessors"][0]["sparse"] = sparse).unwrap())[0],
        [10.0, 0.0, -1.0]
    );
    let instanced = open(|json| {
        json["nodes"][1]["extensions"] =
            json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } })
    })
    .unwrap();
    assert_eq!((instanced.triangles(), bounds(&instanced)[1]), (8, [12.0, 2.0, 0.0]));
}

#[test]
fn faults_name_their_place() {
    assert_refused(
        open(|json| json["extensionsRequired"][0] = "ACME_mesh_folding".into()),
        &["ACME_mesh_folding"],
    );
    assert_refused(
        open(|json| json["nodes"][1]["children"] = json!([0])),
        &["nodes[0]", "own ancestor"],
    );
    assert_refused(
        open(|json| json["accessors"][0]["count"] = 5.into()),
        &["accessors[0]", "beyond"],
    );
    assert_refused(
        open(|json| json["accessors"][0]["count"] = 4_000_000_000u32.into()),
        &["accessors[0]", "more than"],
    );
    assert_refused(
        open(|json| json["nodes"][1]["mesh"] = 7.into()),
        &["nodes[1].mesh", "meshes[7]"],
    );
    assert_survives_damage("square.gltf", square().to_string().as_bytes(), FileKind::Model, 1000);
}

#[test]
fn walls_of_thin_planks_last_until_the_building_is_a_few_pixels() {
    let barn = rainshadow_world::Model::built_in("barn").unwrap();
    let size = (barn.bounds()[1] - barn.bounds()[0]).max_element() as f32;
    let area_at = |error: f32| -> f32 {
        let parts = barn.data().submeshes.iter();
        let triangles = parts.flat_map(|part| {
            let lod = part.lods().iter().rfind(|lod| lod.error <= error);
            let indices = lod.map_or(&part.indices, |lod| &lod.indices).as_chunks::<3>().0;
            indices
                .iter()
                .map(|triangle| triangle.map(|index| part.vertices[index as usize].position))
        });
        triangles.map(|[a, b, c]| (b - a).cross(c - a).length()).sum()
    };
    assert!(area_at(size / 40.0) > 0.75 * area_at(0.0));
    assert!(area_at(size) > 0.5 * area_at(0.0));
}

#[test]
fn json_that_strays_from_the_schema_as_exporters_write_it_gives_the_same_model() {
    let loose = open(|json| {
        json["accessors"][0]["count"] = 4.0.into();
        json["nodes"][1] = json!({ "mesh": 0.0, "name": 7, "skin": null, "extras": "anything" });
        json["cameras"] = json!([{ "type": "fisheye", "perspective": {} }]);
        json["materials"] = json!([{ "alphaCutoff": "half" }, { "doubleSided": 0, "occlusionTexture": {}, "extensions": [] }]);
        json["meshes"][0]["primitives"][0]["material"] = 1.into();
        json["meshes"].as_array_mut().unwrap().push(json!({}));
        json["nodes"][0] = json!({ "children": [1], "mesh": 1, "skin": -1, "camera": -1 });
        json["bufferViews"][0]["target"] = (-1).into();
        json["asset"]["generator"] = 3.into();
        // A survey's coordinates, which cancel.
        json["nodes"][0]["translation"] = json!([6_400_010.031_25, 0, 0]);
        json["nodes"][1]["translation"] = json!([-6_400_000.031_25, 0, 0]);
    });
    assert_eq!(bounds(&loose.unwrap()), bounds(&open(|_| ()).unwrap()));
    assert_refused(open(|json| json["nodes"][1]["mesh"] = (1u64 << 32).into()), &["nodes[1].mesh"]);
    assert_refused(
        open(|json| json["nodes"][0]["children"][0] = 9.into()),
        &["nodes[0].children[0]", "nodes[9]"],
    );
    assert_refused(
        open(|json| json["bufferViews"][0]["byteLength"] = "all".into()),
        &["bufferViews[0].byteLength"],
    );
}

#[test]
fn no_pack_replaces_a_file_that_a_model_names_and_nothing_reads() {
    let (mut json, folder) = (square(), tempfile::tempdir().unwrap());
    json["images"] = json!([{ "uri": "clear%20coat.png" }]);
    let path = |name| folder.path().join(name);
    let world =
        format!("format = 1\nobjects = [{{ model = 'a.gltf', position = [9, 0, 9] }}]{PLAIN}");
    for (name, text) in
        [("a.gltf", json.to_string()), ("clear coat.png", "kept".into()), ("a.toml", world)]
    {
        std::fs::write(path(name), text).unwrap();
    }
    assert_refused(
        OpenOptions::new().pack(path("a.toml"), path("clear coat.png")),
        &["which is an input"],
    );
}
