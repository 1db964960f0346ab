//! The built-in characters, posed here by plain linear blend skinning.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec2, Vec3};
use rainshadow_asset::model::{Model, Rigging};
use rainshadow_asset::rig::{Clip, Rig, RiggedMesh, TrackTarget};

const CHARACTERS: [&str; 6] = ["person", "farmer", "merchant", "maid", "hunter", "deer"];

fn rig(name: &str) -> &'static Rig {
    static RIGS: LazyLock<HashMap<&str, Rig>> = LazyLock::new(|| {
        let make = |name| match &Model::built_in(name).unwrap().data().rigging {
            Rigging::AtRest { rig, .. } => (name, (**rig).clone().unwrap()),
            _ => panic!("{name} has no rig"),
        };
        CHARACTERS.into_iter().map(make).collect()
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
fn characters_keep_to_their_budgets() {
    for name in CHARACTERS {
        let triangles: usize = rig(name).meshes.iter().map(|mesh| mesh.indices.len() / 3).sum();
        let most = if name == "deer" { 5_000 } else { 10_000 };
        assert!((most / 2..=most).contains(&triangles), "{name} has {triangles}");
    }
}

#[test]
fn clips_loop_and_leave_the_root_alone() {
    for name in CHARACTERS {
        for track in rig(name).clips.iter().flat_map(|clip| &clip.tracks) {
            assert_eq!(track.values.first(), track.values.last());
            assert!(!matches!(
                track.target,
                TrackTarget::Translation(0) | TrackTarget::Rotation(0)
            ));
            let jump =
                track.values.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f32::max);
            assert!(jump < 0.35, "{name} jumps by {jump} in {:?}", track.target);
        }
    }
}

#[test]
fn what_touches_the_ground_moves_back_at_the_stated_speed() {
    // With the least share of the cycle for which something is on the ground.
    let gaits = [
        ("person", "idle", 0.0, 1.0),
        ("person", "walk", 1.4, 1.0),
        ("person", "run", 4.0, 0.5),
        ("deer", "idle", 0.0, 1.0),
        ("deer", "walk", 1.0, 1.0),
        ("deer", "run", 6.0, 0.6),
    ];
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
    assert!(areas.iter().all(|area| area.y > 0.7 * area.x), "{areas:?}");
}

#[test]
fn morphs_change_the_waist_as_their_names_say_and_keep_the_feet_down() {
    let rig = rig("person");
    let skin = &rig.meshes[0];
    let waist = |name: &str| {
        let morph = rig.skeleton.morphs.iter().position(|morph| morph.name == name).unwrap();
        let deltas = skin.deltas.iter().filter(|delta| delta.morph == morph as u32);
        let outwards = deltas.filter_map(|delta| {
            let vertex = skin.vertices[delta.vertex as usize];
            let is_waist = vertex.uvs[1].x.floor() == 0.0 && vertex.position.y < 1.15;
            is_waist.then(|| delta.position.dot(vertex.normal))
        });
        let outwards = Vec::from_iter(outwards);
        outwards.iter().sum::<f32>() / outwards.len() as f32
    };
    assert!(waist("stout") > 0.03 && waist("thin") < -0.015 && waist("feminine") < -0.01);
    assert!(waist("muscular").abs() < 0.015);
    for mesh in &rig.meshes {
        for delta in &mesh.deltas {
            assert!(mesh.vertices[delta.vertex as usize].position.y > 0.05);
            assert!(delta.position.length() < 0.15 && delta.normal.is_finite());
        }
    }
}

/// The triangles of each connected piece, numbered through all of a rig's meshes.
fn pieces(rig: &Rig, bound: &[Vec3]) -> Vec<Vec<[usize; 3]>> {
    let (mut triangles, mut first) = (Vec::new(), 0);
    for mesh in &rig.meshes {
        let corners = mesh.indices.as_chunks::<3>().0;
        triangles.extend(corners.iter().map(|all| all.map(|at| first + at as usize)));
        first += mesh.vertices.len();
    }
    let mut touching = HashMap::<_, Vec<_>>::new();
    let place = |at: usize| bound[at].to_array().map(f32::to_bits);
    for triangle in &triangles {
        triangle.iter().for_each(|at| touching.entry(place(*at)).or_default().push(*triangle));
    }
    let flood = |seed: &[usize; 3]| {
        let (mut piece, mut open) = (BTreeSet::new(), vec![seed[0]]);
        while let Some(at) = open.pop() {
            let found = touching.remove(&place(at)).unwrap_or_default();
            open.extend(found.as_flattened());
            piece.extend(found);
        }
        (!piece.is_empty()).then(|| Vec::from_iter(piece))
    };
    triangles.iter().filter_map(flood).collect()
}

/// Whether an edge of the first passes through the second, by the signs of volumes.
fn pierces(edges: [Vec3; 3], [a, b, c]: [Vec3; 3]) -> bool {
    let is_above = |a: Vec3, b: Vec3, c: Vec3, p: Vec3| (b - a).cross(c - a).dot(p - a) > 0.0;
    (0..3).map(|at| (edges[at], edges[(at + 1) % 3])).any(|(p, q)| {
        is_above(a, b, c, p) != is_above(a, b, c, q)
            && is_above(p, a, b, q) == is_above(p, b, c, q)
            && is_above(p, a, b, q) == is_above(p, c, a, q)
    })
}

#[test]
fn legs_do_not_pierce_skirts() {
    let mut faults = Vec::new();
    for name in ["farmer", "merchant", "maid", "hunter"] {
        let rig = rig(name);
        let vertices = rig.meshes.iter().flat_map(|mesh| &mesh.vertices);
        let bound = Vec::from_iter(vertices.map(|vertex| vertex.position));
        let (mut skirt, mut legs) = (Vec::new(), Vec::new());
        for piece in pieces(rig, &bound) {
            let places = || piece.as_flattened().iter().map(|at| bound[*at]);
            // Only a skirt hangs behind the gap between the legs.
            if places().any(|p| p.x.abs() < 0.05 && p.y < 0.82 && p.z < -0.125) {
                skirt.extend(piece);
            } else if places().any(|p| p.y < 0.43) {
                legs.extend(piece);
            }
        }
        assert!(skirt.len() > 200 && legs.len() > 200, "{name}");
        for (gait, key) in (0..60).step_by(3).flat_map(|key| [("walk", key), ("run", key)]) {
            let places = posed(rig, clip(rig, gait), key).concat();
            let [legs, skirt] = [&legs, &skirt].map(|all| {
                Vec::from_iter(all.iter().map(|triangle| {
                    let [a, b, c] = triangle.map(|at| places[at]);
                    ([a, b, c], a.min(b).min(c), a.max(b).max(c))
                }))
            });
            let pierced = legs.iter().filter(|(leg, least, most)| {
                let is_near = |low: Vec3, high: Vec3| (low.cmple(*most) & least.cmple(high)).all();
                skirt.iter().any(|(cloth, low, high)| is_near(*low, *high) && pierces(*leg, *cloth))
            });
            faults.extend(Some((name, gait, key, pierced.count())).filter(|fault| fault.3 > 0));
        }
    }
    assert!(faults.is_empty(), "{faults:?}");
}

#[test]
fn the_cloak_lies_close_round_the_person_without_touching() {
    let body = Vec::from_iter(rig("person").meshes.iter().flat_map(|mesh| &mesh.vertices));
    let cloak = Model::built_in("cloak").unwrap();
    for vertex in &cloak.data().submeshes[0].vertices {
        let gaps = body.iter().map(|at| at.position.distance(vertex.position));
        let (gap, p) = (gaps.fold(f32::MAX, f32::min), vertex.position);
        assert!(gap > 0.01 && (p.y < 1.45 || gap < 0.06), "{gap} at {p}");
        assert!(vertex.normal.is_normalized());
    }
}

#[test]
fn the_flag_and_the_washing_hang_flat_from_the_x_axis() {
    for (name, left, right) in [("flag", 0.0, 1.5), ("washing", -1.95, 1.95)] {
        assert!(Model::built_in(name).unwrap().data().bounds[0].y <= -1.0, "{name} is cut short");
        let [least, most] = Model::built_in(name).unwrap().data().bounds;
        assert!(most.abs_diff_eq(Vec3::X * right, 1e-5), "{most}");
        assert!(least.with_y(0.0).abs_diff_eq(Vec3::X * left, 1e-5), "{least}");
    }
}
