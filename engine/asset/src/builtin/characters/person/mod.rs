//! People: one body, skeleton and set of clips, under several outfits.

mod accessories;
pub mod body;
mod clothes;
mod gaits;
mod gestures;
mod hair;
mod head;
mod morphs;
pub mod outfits;
mod skeleton;
mod tattoo;

use glam::{Vec3, vec3};

use super::sculpt::field::ramp;
use super::sculpt::{Binding, Finish, Piece, Weights, add_to, carve};
use crate::rig::{Morph, Rig};
use body::{WRIST, to_arm};
use head::{Face, NECKLINE};
use morphs::PHYSIQUES;

/// How a piece follows the body.
#[derive(Clone, Copy)]
enum Fit {
    Close,
    /// It hangs from the waist, round both legs.
    Skirt,
    /// It is stiff, and is carried on the back.
    Slung,
}

/// With how much of each morph the wearer has at rest.
impl Binding for (Fit, [f32; 4]) {
    fn weights(&self, p: Vec3) -> Weights {
        match self.0 {
            Fit::Close => skeleton::weights(p),
            Fit::Skirt => skeleton::skirt_weights(p),
            Fit::Slung => Weights::on(skeleton::CHEST),
        }
    }

    fn morphs(&self, p: Vec3) -> Vec<(Vec3, f32)> {
        let (p, arm, leg) = match self.0 {
            Fit::Close => (p, skeleton::arm_share(p), skeleton::leg_share(p)),
            Fit::Skirt => (p, 0.0, 0.0),
            Fit::Slung => (vec3(0.0, 1.3, -0.14), 0.0, 0.0),
        };
        PHYSIQUES.iter().map(|physique| physique.displace(p, arm, leg)).zip(self.1).collect()
    }
}

pub struct Outfit {
    /// From the inside out. The first is the skin that takes tattoos.
    pieces: Vec<(Piece, Fit)>,
    /// How much of each morph the wearer has at rest.
    build: [f32; 4],
}

impl Outfit {
    /// A head, hands, and so many triangles of skin where `bare` is negative.
    fn new(face: Face, build: [f32; 4], triangles: usize, bare: fn(Vec3) -> f32) -> Self {
        // The head and hands are meshed more finely, and overlap the rest by a little.
        let past_wrist = |p: Vec3| (to_arm(p).y - WRIST - 0.03).max(0.33 - p.x.abs());
        let skin = Piece::new(Finish::Skin, 0.008, triangles, body::whole)
            .cut_to(move |p| {
                bare(p).max(p.y + 0.35 * p.z - NECKLINE).max(-past_wrist(p) - 0.008).max(0.1 - p.y)
            })
            .painted(move |p| face.flesh(p));
        let hands =
            Piece::new(Finish::Skin, 0.004, 640, body::hand).cut_to(past_wrist).painted(move |p| {
                face.flesh(p)
                    * Vec3::ONE.lerp(vec3(1.0, 0.88, 0.86), ramp(0.0, -0.1, to_arm(p).y - WRIST))
            });
        Self { pieces: Vec::new(), build }.wearing([skin, hands]).wearing(face.pieces())
    }

    fn wearing(self, pieces: impl IntoIterator<Item = Piece>) -> Self {
        self.with(Fit::Close, pieces)
    }

    fn with(mut self, fit: Fit, pieces: impl IntoIterator<Item = Piece>) -> Self {
        self.pieces.extend(pieces.into_iter().map(|piece| (piece, fit)));
        self
    }

    pub fn rig(self) -> Rig {
        let mut shells = carve(&Vec::from_iter(self.pieces.iter().map(|(piece, _)| piece)));
        let mut tattoo = tattoo::unwrap(&mut shells[0]);
        let mut meshes = Finish::ALL.map(Finish::empty_mesh);
        for ((piece, fit), shell) in self.pieces.iter().zip(&shells) {
            let mesh = &mut meshes[piece.finish as usize];
            add_to(mesh, shell, &(*fit, self.build), |at| tattoo.get(at).copied());
            tattoo.clear();
        }
        let armature = skeleton::armature();
        let clips = vec![
            gestures::idle(&armature),
            gaits::WALK.clip(&armature),
            gaits::RUN.clip(&armature),
            gestures::wave(&armature),
        ];
        let mut skeleton = armature.skeleton();
        skeleton.morphs = PHYSIQUES.map(|at| Morph { name: at.name.into(), weight: 0.0 }).into();
        Rig { skeleton, clips, meshes: meshes.into() }
    }
}
