//! A red deer stag: its skeleton, and the skin weights that tie each place to it.

mod body;
mod gaits;

use glam::{Vec3, vec3};

use super::posing::{Armature, HIPS};
use super::sculpt::field::ramp;
use super::sculpt::{Binding, Finish, Weights, add_to, carve};
use crate::rig::Rig;
use body::{NECK_BASE, POLL};

const SPINE: usize = 2;
const CHEST: usize = 3;
/// Two more joints of the neck follow it, and then the head.
const NECK: usize = 4;
const TAIL: usize = 8;
/// Left and right. Each starts a chain of [`FORELEG`].
const SHOULDERS: [usize; 2] = [9, 14];
/// Left and right. Each starts a chain of [`HIND_LEG`].
const THIGHS: [usize; 2] = [19, 23];

const FORELEG: [(&str, Vec3); 5] = [
    ("shoulder", vec3(0.095, 1.03, 0.32)),
    ("upper_arm", vec3(0.095, 0.86, 0.43)),
    ("forearm", vec3(0.095, 0.69, 0.3)),
    ("fore_cannon", vec3(0.095, 0.38, 0.32)),
    ("fore_hoof", vec3(0.095, 0.11, 0.315)),
];
const HIND_LEG: [(&str, Vec3); 4] = [
    ("thigh", vec3(0.095, 0.96, -0.43)),
    ("shin", vec3(0.095, 0.7, -0.33)),
    ("hind_cannon", vec3(0.095, 0.44, -0.522)),
    ("hind_hoof", vec3(0.095, 0.11, -0.5)),
];

fn armature() -> Armature {
    let mut armature = Armature::default();
    let back = [
        ("root", Vec3::ZERO),
        ("hips", vec3(0.0, 0.98, -0.38)),
        ("spine", vec3(0.0, 0.98, -0.12)),
        ("chest", vec3(0.0, 0.98, 0.14)),
        ("neck", NECK_BASE),
        ("mid_neck", NECK_BASE.lerp(POLL, 0.33)),
        ("upper_neck", NECK_BASE.lerp(POLL, 0.66)),
        ("head", POLL),
    ];
    back.into_iter().fold(None, |parent, (name, place)| Some(armature.add(name, parent, place)));
    armature.add("tail", Some(HIPS), vec3(0.0, 1.01, -0.59));
    armature.add_limbs(CHEST, &FORELEG);
    armature.add_limbs(HIPS, &HIND_LEG);
    armature
}

struct Stag;

impl Binding for Stag {
    fn weights(&self, p: Vec3) -> Weights {
        let (mut weights, side) = (Weights::on(HIPS), usize::from(p.x < 0.0));
        let (first, chain, leg): (_, &[_], _) = if p.z > 0.0 {
            (SHOULDERS[side], &FORELEG, body::foreleg(p))
        } else {
            (THIGHS[side], &HIND_LEG, body::hind_leg(p))
        };
        let share = ramp(-0.08, 0.05, body::trunk(p) - leg) * ramp(1.1, 0.8, p.y);
        weights.pass(HIPS, first, share * ramp(0.0, 0.06, p.x.abs()));
        for (next, (_, joint)) in chain.iter().enumerate().skip(1) {
            // Joints are tighter towards the hoof.
            let width = 0.015 + 0.16 * joint.y * joint.y;
            weights.pass(first + next - 1, first + next, ramp(width, -width, p.y - joint.y));
        }
        weights.pass(HIPS, TAIL, ramp(-0.59, -0.625, p.z) * ramp(0.06, 0.03, p.x.abs()));
        weights.pass(HIPS, SPINE, ramp(-0.3, 0.0, p.z));
        weights.pass(SPINE, CHEST, ramp(-0.02, 0.25, p.z));
        let along = (p - NECK_BASE).dot(POLL - NECK_BASE) / POLL.distance_squared(NECK_BASE);
        for (next, [from, to]) in [[-0.15, 0.35], [0.15, 0.6], [0.45, 0.85]].into_iter().enumerate()
        {
            weights.pass(CHEST + next, NECK + next, ramp(from, to, along));
        }
        weights.pass(NECK + 2, NECK + 3, ramp(0.78, 1.0, along));
        weights
    }
}

pub fn deer() -> Rig {
    let (layers, armature) = (body::layers(), armature());
    let mut meshes = Finish::ALL.map(Finish::empty_mesh);
    for (layer, shell) in layers.iter().zip(carve("deer", &layers.each_ref())) {
        add_to(&mut meshes[layer.finish as usize], &shell, &Stag, |_| None);
    }
    Rig {
        skeleton: armature.skeleton(),
        clips: vec![
            gaits::graze(&armature),
            gaits::WALK.clip(&armature),
            gaits::GALLOP.clip(&armature),
        ],
        meshes: meshes.into_iter().filter(|mesh| !mesh.indices.is_empty()).collect(),
    }
}
