//! A skinned model's nodes, skin, morph targets and animations, for a GLB file.

use glam::{Mat4, Vec3, Vec4, Vec4Swizzles};
use serde_json::{Value, json};

use super::glb::{FLOAT, GlbWriter, UNSIGNED_SHORT};
use crate::model::{AnimationSet, Skin};
use crate::rig::{Clip, Interpolation, MorphDelta, Track, TrackTarget};

/// Adds to a `root` whose one node, 0, holds the mesh. Joint n becomes node n + 1.
pub(super) fn write(to: &mut GlbWriter, root: &mut Value, skin: &Skin) -> Result<(), String> {
    let AnimationSet { skeleton, clips, .. } = &*skin.animation;
    let (mut nodes, mut roots) = (vec![json!({ "mesh": 0, "skin": 0 })], vec![0]);
    let mut add_node = |node: Value, parent: Option<u32>| {
        let number = nodes.len();
        match parent.map(|parent| &mut nodes[parent as usize + 1]["children"]) {
            Some(Value::Array(children)) => children.push(number.into()),
            Some(children) => *children = json!([number]),
            None => roots.push(number),
        }
        nodes.push(node);
        number
    };
    for joint in &skeleton.joints {
        let (translation, rotation, scale) = (
            joint.rest.translation.to_array(),
            joint.rest.rotation.to_array(),
            joint.rest.scale.to_array(),
        );
        add_node(
            json!({ "name": joint.name, "translation": translation, "rotation": rotation, "scale": scale }),
            joint.parent,
        );
    }
    // A skin may name a node only once, so a joint's later bones each get a child of it.
    let mut is_named = vec![false; skeleton.joints.len()];
    let joints = Vec::from_iter(skeleton.bones.iter().map(|bone| {
        match std::mem::replace(&mut is_named[bone.joint as usize], true) {
            true => add_node(json!({}), Some(bone.joint)),
            false => bone.joint as usize + 1,
        }
    }));
    let inverses = Vec::from_iter(skeleton.bones.iter().map(|bone| Mat4::from(bone.inverse_bind)));
    root["skins"] =
        json!([{ "joints": joints, "inverseBindMatrices": to.accessor(&inverses, "MAT4", FLOAT) }]);
    (root["nodes"], root["scenes"][0]["nodes"]) = (nodes.into(), roots.into());

    let mesh = &mut root["meshes"][0];
    let deltas =
        if skeleton.morphs.is_empty() { Vec::new() } else { skin.morphs.read(&skin.levels[0])? };
    for (place, influences) in skin.influences.iter().enumerate() {
        let primitive = &mut mesh["primitives"][place];
        for set in (0..2).filter(|set| influences.iter().any(|at| at.weights[4 * set] > 0)) {
            let [bones, weights] = [0, 1].map(|half| {
                Vec::from_iter(
                    influences
                        .iter()
                        .map(|at| [at.bones, at.weights][half].as_chunks::<4>().0[set]),
                )
            });
            primitive["attributes"][format!("JOINTS_{set}")] = to.whole_numbers(&bones).into();
            primitive["attributes"][format!("WEIGHTS_{set}")] =
                to.accessor(&weights, "VEC4", UNSIGNED_SHORT).into();
        }
        if let Some(deltas) = deltas.get(place) {
            let targets = (0..skeleton.morphs.len() as u32)
                .map(|morph| target(to, deltas, morph, influences.len()));
            primitive["targets"] = targets.collect();
        }
    }
    if !skeleton.morphs.is_empty() {
        mesh["weights"] = skeleton.morphs.iter().map(|morph| morph.weight).collect();
        mesh["extras"]["targetNames"] =
            skeleton.morphs.iter().map(|morph| morph.name.as_str()).collect();
    }
    if !clips.is_empty() {
        root["animations"] =
            clips.iter().map(|clip| animation(to, clip, &skin.animation)).collect();
    }
    Ok(())
}

fn target(to: &mut GlbWriter, deltas: &[MorphDelta], morph: u32, vertices: usize) -> Value {
    let [mut positions, mut normals] = [(); 2].map(|()| vec![Vec3::ZERO; vertices]);
    for delta in deltas.iter().filter(|delta| delta.morph == morph) {
        (positions[delta.vertex as usize], normals[delta.vertex as usize]) =
            (delta.position, delta.normal);
    }
    json!({ "POSITION": to.positions(&positions), "NORMAL": to.accessor(&normals, "VEC3", FLOAT) })
}

fn animation(to: &mut GlbWriter, clip: &Clip, set: &AnimationSet) -> Value {
    let (mut channels, mut samplers) = (Vec::new(), Vec::new());
    let mut add = |to: &mut GlbWriter,
                   (times, interpolation): (&[f32], _),
                   output: usize,
                   (node, path): (u32, &str)| {
        let input = to.accessor(times, "SCALAR", FLOAT);
        (to.accessors[input]["min"], to.accessors[input]["max"]) =
            (json!([times[0]]), json!([times[times.len() - 1]]));
        let interpolation = ["STEP", "LINEAR", "CUBICSPLINE"][interpolation as usize];
        channels
            .push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }));
        samplers.push(json!({ "input": input, "output": output, "interpolation": interpolation }));
    };
    let mut weights = Vec::new();
    for track @ Track { target, interpolation, times, values } in &clip.tracks {
        let vectors = |to: &mut GlbWriter| {
            to.accessor(&Vec::from_iter(values.iter().map(|at| at.xyz())), "VEC3", FLOAT)
        };
        let (output, joint, path) = match *target {
            TrackTarget::Translation(joint) => (vectors(to), joint, "translation"),
            TrackTarget::Scale(joint) => (vectors(to), joint, "scale"),
            TrackTarget::Rotation(joint) => {
                (to.accessor::<Vec4>(values, "VEC4", FLOAT), joint, "rotation")
            }
            TrackTarget::Weight(morph) => {
                weights.push((morph as usize, track));
                continue;
            }
        };
        add(to, (times, *interpolation), output, (joint + 1, path));
    }
    if !weights.is_empty() {
        // One channel holds every morph's weight, so all are sampled at the same times.
        const PER_SECOND: f32 = 60.0;
        let count = ((clip.seconds * PER_SECOND) as usize).clamp(1, 1 << 16);
        let times = Vec::from_iter((0..=count).map(|key| clip.seconds * key as f32 / count as f32));
        let at = |time: &f32| {
            let mut all = Vec::from_iter(set.skeleton.morphs.iter().map(|morph| morph.weight));
            weights.iter().for_each(|(morph, track)| all[*morph] = track.sample(*time).x);
            all
        };
        let output = to.accessor(&Vec::from_iter(times.iter().flat_map(at)), "SCALAR", FLOAT);
        add(to, (&times, Interpolation::Linear), output, (0, "weights"));
    }
    json!({ "name": clip.name, "channels": channels, "samplers": samplers })
}
