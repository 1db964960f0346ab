//! Turns a shell into part of a rigged mesh, by asking at each vertex what moves it.

use glam::{Vec2, Vec3};

use super::Finish;
use super::shell::Shell;
use crate::builtin::models::kit::vertex;
use crate::model::{PbrMaterial, Vertex};
use crate::rig::{Influences, MorphDelta, RiggedMesh};

/// Skin weights that are made by handing shares down the skeleton, so they always add up to 1.
pub struct Weights(Vec<(usize, f32)>);

impl Weights {
    pub fn on(joint: usize) -> Self {
        Self(vec![(joint, 1.0)])
    }

    /// Gives `to` a share of what `from` has.
    pub fn pass(&mut self, from: usize, to: usize, share: f32) {
        if let Some((_, weight)) = self.0.iter_mut().find(|(joint, _)| *joint == from) {
            let passed = *weight * share;
            *weight -= passed;
            self.0.push((to, passed));
        }
    }

    fn influences(&self) -> Influences {
        let felt = self.0.iter().filter(|(_, weight)| *weight > 0.01);
        Influences::new(felt.map(|(joint, weight)| (*joint as u16, *weight)))
    }
}

pub trait Binding {
    fn weights(&self, p: Vec3) -> Weights;

    /// For each morph, how far it moves a place and how much of that is built in.
    fn morphs(&self, _: Vec3) -> Vec<(Vec3, f32)> {
        Vec::new()
    }
}

impl Finish {
    pub const ALL: [Self; 3] = [Self::Skin, Self::Cloth, Self::Leather];

    pub fn empty_mesh(self) -> RiggedMesh {
        let (roughness, is_double_sided) = match self {
            Self::Skin => (0.6, false),
            Self::Cloth => (0.95, true),
            Self::Leather => (0.65, true),
        };
        let material = PbrMaterial { roughness, is_double_sided, ..PbrMaterial::default() };
        let (vertices, indices, influences, deltas) = Default::default();
        RiggedMesh { material, vertices, indices, influences, deltas }
    }
}

/// `tattoo` gives the second texture coordinates of a point, by its number.
pub fn add_to(
    mesh: &mut RiggedMesh,
    shell: &Shell,
    binding: &impl Binding,
    tattoo: impl Fn(usize) -> Option<Vec2>,
) {
    /// In metres: the step by which a morph's turning of the surface is found.
    const STEP: f32 = 0.004;
    let first = mesh.vertices.len() as u32;
    mesh.indices.extend(shell.triangles.as_flattened().iter().map(|index| first + index));
    for (index, point) in shell.points.iter().enumerate() {
        let (p, normal) = (point.position, point.normal);
        let across = normal.any_orthonormal_vector() * STEP;
        let along = normal.cross(across);
        let [here, beside, ahead] = [p, p + across, p + along].map(|p| binding.morphs(p));
        let mut made = vertex(p, normal, Vec2::ZERO, point.colour);
        for (morph, (push, built_in)) in here.into_iter().enumerate() {
            let turned = (across + beside[morph].0 - push).cross(along + ahead[morph].0 - push);
            let turn = turned.normalize_or(normal) - normal;
            made.position += push * built_in;
            made.normal += turn * built_in;
            let [position, normal] = [push, turn].map(|change| change * (1.0 - built_in));
            if position.length() > 1e-4 {
                let (vertex, morph) = (first + index as u32, morph as u32);
                mesh.deltas.push(MorphDelta { vertex, morph, position, normal });
            }
        }
        let uvs = [Vec2::ZERO, tattoo(index).unwrap_or(Vec2::NEG_X)];
        mesh.vertices.push(Vertex { uvs, normal: made.normal.normalize(), ..made });
        mesh.influences.push(binding.weights(p).influences());
    }
}
