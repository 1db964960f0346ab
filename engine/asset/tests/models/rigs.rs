//! Skins, morph targets and animations, sound and broken.

use rainshadow_asset::model::Rigging;
use rainshadow_asset::rig::{Rig, TrackTarget};
use serde_json::{Value, json};

use crate::assert_refused;
use crate::gltf::Gltf;

fn scalars(gltf: &mut Gltf, values: &[f32]) -> usize {
    let view = gltf.view(bytemuck::cast_slice(values));
    gltf.push("accessors", json!({ "bufferView": view, "componentType": 5126, "type": "SCALAR", "count": values.len() }))
}

/// With eight joints on every vertex, one sparse morph target, and a clip that slides the first joint.
fn rigged() -> Gltf {
    let mut gltf = Gltf::square();
    gltf.json["nodes"][0] = json!({ "mesh": 0, "skin": 0, "children": [1, 2, 3, 4, 5, 6, 7, 8] });
    (1..=8).for_each(|number| _ = gltf.push("nodes", json!({ "name": format!("j{number}") })));
    gltf.json["skins"] = json!([{ "joints": [1, 2, 3, 4, 5, 6, 7, 8] }]);
    for (set, joints, weights) in
        [(0, [0.0, 1.0, 2.0, 3.0], [0.05; 4]), (1, [4.0, 5.0, 6.0, 7.0], [0.1, 0.1, 0.1, 0.5])]
    {
        gltf.attribute(&format!("JOINTS_{set}"), &[joints; 4]);
        gltf.attribute(&format!("WEIGHTS_{set}"), &[weights; 4]);
    }
    let (places, values) =
        (gltf.view(&[2, 0, 0, 0]), gltf.view(bytemuck::cast_slice(&[0f32, 0.0, 3.0])));
    let sparse = json!({ "count": 1, "indices": { "bufferView": places, "componentType": 5125 }, "values": { "bufferView": values } });
    let target = gltf.push(
        "accessors",
        json!({ "componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse }),
    );
    gltf.primitive()["targets"] = json!([{ "POSITION": target }]);
    gltf.json["meshes"][0]["extras"] = json!({ "targetNames": ["peak"] });
    let (input, output) = (scalars(&mut gltf, &[0.0, 2.0]), gltf.floats(&[[0.0; 3], [1.0; 3]]));
    gltf.json["animations"] = json!([{
        "name": "slide",
        "samplers": [{ "input": input, "output": output }],
        "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }],
    }]);
    gltf
}

/// The model itself has to open, as one with a broken rig always has.
fn rig(gltf: &Gltf) -> Result<Rig, String> {
    let model = gltf.open().unwrap();
    let Rigging::AtRest { rig, .. } = &model.data().rigging else { panic!("it has no rig") };
    (**rig).clone()
}

#[test]
fn eight_weights_sparse_targets_and_names_are_kept() {
    let Rig { skeleton, clips, meshes } = rig(&rigged()).unwrap();
    let weights = Vec::from_iter(meshes[0].influences[0].iter());
    assert!(
        weights.len() == 8 && weights[0].0 == 7 && (weights[0].1 - 0.5).abs() < 1e-3,
        "{weights:?}"
    );
    let [delta] = meshes[0].deltas[..] else { panic!("{:?}", meshes[0].deltas) };
    assert_eq!(
        (meshes[0].vertices[delta.vertex as usize].position.y, delta.position.z),
        (2.0, 3.0)
    );
    assert_eq!(
        (skeleton.morphs[0].name.as_str(), clips[0].name.as_str(), clips[0].seconds),
        ("peak", "slide", 2.0)
    );
    let TrackTarget::Translation(joint) = clips[0].tracks[0].target else { panic!() };
    assert_eq!(skeleton.joints[joint as usize].name, "j1");
}

#[test]
fn a_broken_clip_is_named_and_keeps_no_model_from_standing_still() {
    let mut gltf = rigged();
    let (backwards, short, nan) = (
        scalars(&mut gltf, &[2.0, 1.0]),
        gltf.floats(&[[0.0; 3]]),
        gltf.floats(&[[f32::NAN; 3]; 2]),
    );
    let cases: [(&str, Value, &[&str]); 6] = [
        (
            "samplers/0/input",
            backwards.into(),
            &["samplers[0].input", "joint `j1`", "out of order", "key 1 is at 1 s"],
        ),
        ("samplers/0/output", short.into(), &["1 values", "2 keys"]),
        ("samplers/0/output", nan.into(), &["not finite"]),
        ("channels/0/sampler", 4.into(), &["no samplers[4]; the clip has 1"]),
        ("channels/0/target/node", 40.into(), &["no nodes[40]", "has 9: 0, 1 `j1`, 2 `j2`"]),
        ("channels/0/target/path", "colour".into(), &["translation, rotation"]),
    ];
    for (key, value, words) in cases {
        let mut broken = gltf.clone();
        *broken.json.pointer_mut(&format!("/animations/0/{key}")).unwrap() = value;
        assert_refused(
            rig(&broken),
            &[words, &["made.gltf", "clip `slide`", "animations[0]", "clips are 0 `slide`"]]
                .concat(),
        );
    }
}

#[test]
fn a_joint_out_of_range_is_refused_with_a_list_of_what_there_is() {
    let [mut weighted, mut skinned, mut crowded] = [rigged(), rigged(), rigged()];
    weighted.attribute("JOINTS_1", &[[4.0, 5.0, 6.0, 8.0]; 4]);
    assert_refused(weighted.open(), &["joint 8", "skin's 8: 0 `j1`, 1 `j2`", "7 `j8`"]);
    skinned.json["skins"][0]["joints"][2] = 9.into();
    assert_refused(skinned.open(), &["skins[0].joints[2]", "no nodes[9]", "8 `j8`"]);
    (0..991).for_each(|_| _ = crowded.push("nodes", json!({ "name": "x".repeat(500) })));
    crowded.json["nodes"][3]["children"] = json!([1000]);
    let cause = crowded.open().err().unwrap();
    assert!(cause.contains("no nodes[1000]") && cause.contains("960 more"), "{cause}");
    assert!(cause.len() < 3000, "{cause}");
}

#[test]
fn a_cycle_is_spelt_out_and_told_from_a_second_parent() {
    let [mut cycle, mut shared] = [rigged(), rigged()];
    cycle.json["nodes"][3]["children"] = json!([4]);
    cycle.json["nodes"][4]["children"] = json!([3]);
    assert_refused(cycle.open(), &["nodes[3]", "own ancestor", "`j3` > `j4` > `j3`"]);
    shared.json["nodes"][3]["children"] = json!([4]);
    assert_refused(shared.open(), &["nodes[4]", "`j4` has two parents, `j3` and nodes[0]"]);
}
