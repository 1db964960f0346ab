//! The built-in characters, posed here by plain linear blend skinning.

use std::collections::HashMap;
use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec2, Vec3};
use rainshadow_asset::model::{Model, Rigging};
use rainshadow_asset::rig::{Clip, Rig, RiggedMesh, TrackTarget};

const PEOPLE: [&str; 1] = ["person"];

fn rig(name: &str) -> &'static Rig {
    static RIGS: LazyLock<HashMap<&str, Rig>> = LazyLock::new(|| {
        let make = |name| match &Model::built_in(name).unwrap().data().rigging {
            Rigging::AtRest { rig, .. } => (name, (**rig).clone().unwrap()),
            _ => panic!("{name} has no rig"),
        };
        PEOPLE.into_iter().map(make).collect()
    });
    &RIGS[name]
}

fn clip<'a>(rig: &'a Rig, name: &str) -> &'a Clip {
    rig.clips.iter().find(|clip| clip.name == name).unwrap()
}

/// Each mesh's vertices at one of a clip's keys.
fn posed(rig: &Rig, clip: &Clip, key: usize) -> Vec<Vec<Vec3>> {
    let mut locals = Vec::from_iter(rig.skeleton.joints.iter().map(|joint| joint.rest));
    for track in &clip.tracks {
        let value = track.values[key];
        match track.target {
            TrackTarget::Translation(at) => locals[at as usize].translation = value.truncate(),
            TrackTarget::Rotation(at) => locals[at as usize].rotation = Quat::from_vec4(value),
            other => panic!("{other:?}"),
        }
    }
    let mut globals = Vec::new();
    for (joint, local) in rig.skeleton.joints.iter().zip(locals) {
        let parent = joint.parent.map_or(Affine3A::IDENTITY, |at| globals[at as usize]);
        globals.push(parent * local.matrix());
    }
    let bones = rig.skeleton.bones.iter();
    let palette = Vec::from_iter(bones.map(|at| globals[at.joint as usize] * at.inverse_bind));
    let skin = |mesh: &RiggedMesh| {
        Vec::from_iter(mesh.vertices.iter().zip(&mesh.influences).map(|(vertex, bones)| {
            let moved = |bone: usize| palette[bone].transform_point3(vertex.position);
            bones.iter().map(|(bone, weight)| moved(bone) * weight).sum()
        }))
    };
    rig.meshes.iter().map(skin).collect()
}

#[test]
fn clips_loop_and_leave_the_root_alone() {
    for name in PEOPLE {
        for track in rig(name).clips.iter().flat_map(|clip| &clip.tracks) {
            assert_eq!(track.values.first(), track.values.last());
            assert!(!matches!(
                track.target,
                TrackTarget::Translation(0) | TrackTarget::Rotation(0)
            ));
            assert!(track.values.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.25), "{name}");
        }
    }
}

#[test]
fn what_touches_the_ground_moves_back_at_the_stated_speed() {
    // With the least share of the cycle for which something is on the ground.
    let gaits =
        [("person", "idle", 0.0, 1.0), ("person", "walk", 1.4, 1.0), ("person", "run", 4.0, 0.5)];
    for (name, gait, speed, least_contact) in gaits {
        let (rig, mut contacts) = (rig(name), 0);
        let clip = clip(rig, gait);
        let steps = clip.tracks[0].times.len() - 1;
        let frames = Vec::from_iter((0..=steps).map(|key| posed(rig, clip, key).concat()));
        let travel = Vec3::NEG_Z * speed * clip.seconds / steps as f32;
        for (key, pair) in frames.windows(2).enumerate() {
            assert!(pair[0].iter().all(|at| at.y > -0.008), "{name} sinks at key {key} of {gait}");
            let grounded = pair[0].iter().zip(&pair[1]).filter(|(a, b)| a.y.max(b.y) < 0.003);
            let slip = grounded.map(|(a, b)| (*a + travel).distance(*b)).reduce(f32::min);
            assert!(
                slip.is_none_or(|slip| slip < 0.002),
                "{name} slips {slip:?} at key {key} of {gait}"
            );
            contacts += usize::from(slip.is_some());
        }
        assert!(contacts as f32 >= least_contact * steps as f32, "{name} {gait}: {contacts}");
    }
}

#[test]
fn tattoos_keep_to_one_part_unmirrored_and_round() {
    let skin = &rig("person").meshes[0];
    // For each part: its area, and how much of that is mapped well.
    let mut areas = [Vec2::ZERO; 5];
    for triangle in skin.indices.as_chunks::<3>().0 {
        let corners = triangle.map(|index| skin.vertices[index as usize]);
        let ([a, b, c], [u, v, w]) = (corners.map(|at| at.position), corners.map(|at| at.uvs[1]));
        assert!(u.x.floor() == v.x.floor() && u.x.floor() == w.x.floor(), "{u} {v} {w}");
        if u.x >= 0.0 {
            assert!((u.x - v.x).abs().max((u.x - w.x).abs()) < 0.5, "{a} spans a seam");
            let (v, w) = (v - u, w - u);
            let (across, down) = ((b - a) * w.y - (c - a) * v.y, (c - a) * v.x - (b - a) * w.x);
            let is_round = (0.67..1.5).contains(&(across.length() / down.length()));
            let is_good = is_round && v.perp_dot(w) < 0.0;
            areas[u.x as usize] += Vec2::new(1.0, is_good.into()) * (b - a).cross(c - a).length();
        }
    }
    assert!(areas.iter().all(|area| area.y > 0.75 * area.x), "{areas:?}");
}
