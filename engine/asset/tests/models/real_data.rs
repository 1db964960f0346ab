//! Other people's models, against their uncompressed twins and their own tangents.

use std::path::PathBuf;

use glam::Vec3;
use rainshadow_asset::import;
use rainshadow_asset::model::Model;
use serde_json::Value;

fn path(name: &str) -> PathBuf {
    let folder =
        std::env::var_os("RAINSHADOW_TEST_DATA").expect("RAINSHADOW_TEST_DATA names the folder");
    PathBuf::from(folder).join("gltf").join(name)
}

#[test]
#[ignore = "needs real models in RAINSHADOW_TEST_DATA"]
fn compressed_models_match_their_twins() {
    for names in [
        ["BoxDraco/Box.gltf", "Box/Box.glb"],
        ["BoxMeshopt/BoxMeshopt.glb", "Box/Box.glb"],
        ["BoxWebp/box-textured-separate.gltf", "Box/Box.glb"],
        ["BoxWebp/box-textured-embedded.gltf", "Box/Box.glb"],
        ["FoxMeshopt/FoxMeshopt.glb", "Fox/Fox.glb"],
        ["RiggedFigureDraco/RiggedFigure.gltf", "RiggedFigure/RiggedFigure.glb"],
    ] {
        let [packed, plain] = names.map(|name| Model::open(path(name)).unwrap());
        assert_eq!(packed.triangles(), plain.triangles(), "{names:?}");
        let [min, max] = plain.data().bounds;
        let near = min.distance(max) / 500.0;
        for vertex in &packed.data().submeshes[0].vertices {
            let mut twins = plain.data().submeshes[0].vertices.iter();
            let is_alike = |twin: &rainshadow_asset::model::Vertex| {
                twin.position.distance(vertex.position) < near
                    && twin.normal.distance(vertex.normal) < 0.1
            };
            assert!(twins.any(is_alike), "{names:?}: {}", vertex.position);
        }
    }
}

#[test]
#[ignore = "needs real models in RAINSHADOW_TEST_DATA"]
fn tangents_match_those_that_an_exporter_wrote() {
    let path = path("NormalTangentMirrorTest/NormalTangentMirrorTest.glb");
    let mut glb = std::fs::read(&path).unwrap();
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut json: Value = serde_json::from_slice(&glb[20..][..length]).unwrap();
    json["meshes"][0]["primitives"][0]["attributes"]
        .as_object_mut()
        .unwrap()
        .remove("TANGENT")
        .unwrap();
    let json = json.to_string();
    glb[20..][..length].fill(b' ');
    glb[20..][..json.len()].copy_from_slice(json.as_bytes());

    let made = import::model(&glb, "", &|_| unreachable!()).unwrap();
    let [made, given] = [made, Model::open(&path).unwrap()].map(|model| {
        let submesh = &model.data().submeshes[0];
        Vec::from_iter(
            submesh.indices.iter().map(|index| submesh.vertices[*index as usize].tangent),
        )
    });
    for (made, given) in made.iter().zip(&given) {
        let agreement = Vec3::from_slice(made).dot(Vec3::from_slice(given));
        assert!(agreement > 0.99 && made[3] == given[3], "{made:?}, not {given:?}");
    }
}
