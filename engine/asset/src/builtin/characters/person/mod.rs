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
use super::sculpt::{Binding, Finish, Layer, Weights, add_to, carve};
use crate::rig::{Morph, Rig};
use body::{WRIST, to_arm};
use head::{Face, NECKLINE};
use morphs::PHYSIQUES;

/// How a layer follows the body.
#[derive(Clone, Copy)]
enum Attachment {
    Close,
    /// It hangs from the waist, round both legs.
    Skirt,
    /// It is stiff, and is carried on the back.
    Slung,
    /// It is hidden in the head of all but a woman.
    Bun,
}

/// With how much of each morph the wearer has at rest.
impl Binding for (Attachment, [f32; 4]) {
    fn weights(&self, p: Vec3) -> Weights {
        match self.0 {
            Attachment::Close => skeleton::weights(p),
            Attachment::Skirt => skeleton::skirt_weights(p),
            Attachment::Bun => Weights::on(skeleton::HEAD),
            Attachment::Slung => Weights::on(skeleton::CHEST),
        }
    }

    fn morphs(&self, p: Vec3) -> Vec<(Vec3, f32)> {
        let (p, arm, leg) = match self.0 {
            Attachment::Close => (p, skeleton::arm_share(p), skeleton::leg_share(p)),
            Attachment::Skirt => (p, 0.0, 0.0),
            Attachment::Bun => {
                let out =
                    |name| if name == "feminine" { vec3(0.0, 0.02, -0.112) } else { Vec3::ZERO };
                return PHYSIQUES.iter().map(|physique| (out(physique.name), 0.0)).collect();
            }
            Attachment::Slung => (vec3(0.0, 1.3, -0.14), 0.0, 0.0),
        };
        PHYSIQUES.iter().map(|physique| physique.displace(p, arm, leg)).zip(self.1).collect()
    }
}

pub struct Outfit {
    /// From the inside out. The first is the skin that takes tattoos.
    layers: Vec<(Layer, Attachment)>,
    /// How much of each morph the wearer has at rest.
    build: [f32; 4],
}

impl Outfit {
    /// A head, hands, and so many triangles of skin where `bare` is negative.
    fn new(face: Face, build: [f32; 4], triangles: usize, bare: fn(Vec3) -> f32) -> Self {
        // The head and hands are meshed more finely, and overlap the rest by a little.
        let past_wrist = |p: Vec3| (to_arm(p).y - WRIST - 0.03).max(0.33 - p.x.abs());
        let skin = Layer::new(Finish::Skin, 0.008, triangles, body::whole)
            .cut_to(move |p| {
                bare(p).max(p.y + 0.35 * p.z - NECKLINE).max(-past_wrist(p) - 0.008).max(0.1 - p.y)
            })
            .painted(move |p| face.flesh(p));
        let hands =
            Layer::new(Finish::Skin, 0.004, 640, body::hand).cut_to(past_wrist).painted(move |p| {
                face.flesh(p)
                    * Vec3::ONE.lerp(vec3(1.0, 0.88, 0.86), ramp(0.0, -0.1, to_arm(p).y - WRIST))
            });
        Self { layers: Vec::new(), build }.wearing([skin, hands]).wearing(face.layers())
    }

    fn wearing(self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.with(Attachment::Close, layers)
    }

    fn with(mut self, attachment: Attachment, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.layers.extend(layers.into_iter().map(|layer| (layer, attachment)));
        self
    }

    pub fn rig(self, name: &str) -> Rig {
        let mut shells = carve(name, &Vec::from_iter(self.layers.iter().map(|(layer, _)| layer)));
        let mut tattoo = tattoo::unwrap(&mut shells[0]);
        let mut meshes = Finish::ALL.map(Finish::empty_mesh);
        for ((layer, attachment), shell) in self.layers.iter().zip(&shells) {
            let mesh = &mut meshes[layer.finish as usize];
            add_to(mesh, shell, &(*attachment, self.build), |at| tattoo.get(at).copied());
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
