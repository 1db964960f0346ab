//! Rest poses and tangents.

use glam::{Mat4, Vec3};
use serde_json::json;

use crate::assert_refused;
use crate::damage::assert_gltf_survives;
use crate::gltf::Gltf;

/// The square, with its top bound to a joint that stands 1 higher than it did.
fn banner() -> Gltf {
    let mut gltf = Gltf::square();
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    gltf.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [10, 0, 0], "scale": [0.01, 0.01, 0.01] },
        { "children": [2] },
        { "translation": [0, 3, 0] },
    ]);
    let inverses = [Mat4::IDENTITY, Mat4::from_translation(-2.0 * Vec3::Y)];
    let inverses = gltf.floats(&inverses.map(|matrix| matrix.to_cols_array()));
    gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": inverses }]);
    gltf.attribute("JOINTS_0", &[0.0, 0.0, 1.0, 1.0].map(|joint| [joint, 9.0, 9.0, 9.0]));
    gltf.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0]; 4]);
    gltf
}

#[test]
fn joints_place_a_skinned_mesh_and_its_node_does_not() {
    let mut gltf = banner();
    assert_eq!(gltf.bounds(), [[-1.0, 0.0, 0.0], [1.0, 3.0, 0.0]]);
    assert_gltf_survives(&gltf, 100);

    gltf.attribute("JOINTS_1", &[[0.0; 4]; 4]);
    gltf.attribute("WEIGHTS_1", &[[0.0, 0.0, 0.0, 1.0]; 4]);
    assert_eq!(gltf.bounds()[1][1], 2.5);

    gltf.attribute("WEIGHTS_0", &[[0.25; 4]; 4]);
    assert_refused(gltf.open(), &["meshes[0].primitives[0]", "joint 9"]);
    gltf.json["skins"][0]["joints"] = json!([1, 2, 2]);
    assert_refused(gltf.open(), &["skins[0].inverseBindMatrices", "3 joints"]);
}

#[test]
fn joints_turn_normals_and_keep_fronts() {
    let mut gltf = banner();
    gltf.json["nodes"][1]["scale"] = json!([1, 1, -1]);
    let model = gltf.open().unwrap();
    let submesh = &model.data().submeshes[0];
    let [a, b, c] = [0, 1, 2].map(|corner| submesh.vertices[submesh.indices[corner] as usize]);
    assert_eq!(a.normal, Vec3::NEG_Z);
    assert!((b.position - a.position).cross(c.position - a.position).z < 0.0);
}

#[test]
fn a_node_s_morph_weights_come_before_its_mesh_s() {
    let mut gltf = Gltf::square();
    let rise = gltf.floats(&[0.0, 0.0, 4.0, 4.0].map(|y| [0.0, y, 0.0]));
    gltf.primitive()["targets"] = json!([{ "POSITION": rise }]);
    assert_eq!(gltf.bounds()[1][1], 2.0);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(gltf.bounds()[1][1], 4.0);
    for order in [[0, 1], [1, 0]] {
        gltf.json["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "weights": [1] }]);
        gltf.json["scenes"][0]["nodes"] = json!(order);
        assert_eq!(gltf.bounds()[1][1], 6.0);
    }
}

fn bumpy() -> Gltf {
    let mut gltf = Gltf::square();
    gltf.json["materials"][0]["normalTexture"] = gltf.texture("bumps.png", &[[128, 128, 255, 255]]);
    gltf
}

fn tangents(gltf: &Gltf) -> Vec<[f32; 4]> {
    let model = gltf.open().unwrap();
    let submesh = &model.data().submeshes[0];
    let tangent = |index: &u32| submesh.vertices[*index as usize].tangent;
    submesh
        .indices
        .iter()
        .map(|index| tangent(index).map(|value| (value * 1e3).round() / 1e3))
        .collect()
}

/// The shader takes the picture's right as the tangent, and its up as `cross(normal, tangent) * w`.
#[test]
fn tangents_point_right_in_the_picture_and_split_where_it_is_mirrored() {
    let mut gltf = bumpy();
    assert_eq!(tangents(&gltf), [[1.0, 0.0, 0.0, 1.0]; 6]);
    assert_gltf_survives(&gltf, 100);

    // Mirrored in the diagonal.
    gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
    assert_eq!(tangents(&gltf), [[[1.0, 0.0, 0.0, 1.0]; 3], [[0.0, 1.0, 0.0, -1.0]; 3]].concat());

    gltf.attribute("TANGENT", &[[0.0, -1.0, 0.0, 1.0]; 4]);
    assert_eq!(tangents(&gltf), [[0.0, -1.0, 0.0, 1.0]; 6]);
    assert_eq!(tangents(&Gltf::square()), [[0.0; 4]; 6]);
}

#[test]
fn tangents_follow_the_coordinates_that_the_normal_map_uses() {
    let mut gltf = bumpy();
    gltf.attribute("TEXCOORD_1", &[[1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0]]);
    gltf.json["materials"][0]["normalTexture"]["texCoord"] = 1.into();
    assert_eq!(tangents(&gltf), [[-1.0, 0.0, 0.0, -1.0]; 6]);
}

#[test]
fn a_huge_fan_is_left_to_the_shader() {
    const COUNT: usize = 20_000;
    let mut gltf = bumpy();
    let rim = (0..COUNT).map(|step| (step as f32 * 6.0 / COUNT as f32).sin_cos());
    let points = Vec::from_iter([(0.0, 0.0)].into_iter().chain(rim));
    gltf.attribute("POSITION", &Vec::from_iter(points.iter().map(|(y, x)| [*x, *y, 0.0])));
    gltf.attribute("TEXCOORD_0", &Vec::from_iter(points.iter().map(|(y, x)| [*x, *y])));
    gltf.attribute("NORMAL", &vec![[0.0, 0.0, 1.0]; points.len()]);
    gltf.primitive()["indices"].take();
    gltf.primitive()["mode"] = 6.into();
    assert!(tangents(&gltf).iter().all(|tangent| *tangent == [0.0; 4]));
}
