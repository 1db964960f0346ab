//! A wearer's body as one surface. A garment lies round the body as it stands at rest, which need
//! not be the pose in which it was bound.

use glam::{Affine3A, Vec3};
use rainshadow_asset::model::Model;
use rainshadow_asset::rig::{Bone, Influences, Joint, MorphDelta, Skeleton, Trs};

use crate::surface::Surface;

/// Linear blend skinning's matrix for one vertex.
#[inline]
pub fn blended(influences: &Influences, palette: &[Affine3A]) -> Affine3A {
    influences.iter().fold(Affine3A::ZERO, |sum, (bone, weight)| Affine3A {
        matrix3: sum.matrix3 + palette[bone].matrix3 * weight,
        translation: sum.translation + palette[bone].translation * weight,
    })
}

/// The identity stands in for the inverse of what has none.
pub fn inverse_or_identity(matrix: Affine3A) -> Affine3A {
    Some(matrix.inverse()).filter(Affine3A::is_finite).unwrap_or(Affine3A::IDENTITY)
}

pub fn morphed(positions: &[Vec3], deltas: &[MorphDelta], weights: &[f32]) -> Vec<Vec3> {
    let mut positions = positions.to_vec();
    for delta in deltas {
        let weight = weights.get(delta.morph as usize).copied().unwrap_or(0.0);
        positions[delta.vertex as usize] += delta.position * weight;
    }
    positions
}

/// One joint, to which all the bones belong.
pub fn plain_skeleton(bones: usize) -> Skeleton {
    Skeleton {
        joints: vec![Joint { name: "root".into(), parent: None, rest: Trs::at(Vec3::ZERO) }],
        bones: vec![Bone { joint: 0, inverse_bind: Affine3A::IDENTITY }; bones],
        morphs: Vec::new(),
    }
}

pub fn rest_palette(skeleton: &Skeleton) -> Vec<Affine3A> {
    let mut joints = Vec::<Affine3A>::with_capacity(skeleton.joints.len());
    for joint in &skeleton.joints {
        let parent = joint.parent.map_or(Affine3A::IDENTITY, |parent| joints[parent as usize]);
        joints.push(parent * joint.rest.matrix());
    }
    skeleton.bones.iter().map(|bone| joints[bone.joint as usize] * bone.inverse_bind).collect()
}

/// At rest, at full detail and with no morph in use.
pub struct BodySurface {
    pub surface: Surface,
    pub influences: Vec<Influences>,
    /// In the order of their vertices.
    pub deltas: Vec<MorphDelta>,
}

impl BodySurface {
    /// It may wait for the disk, as morph targets stream.
    pub fn read(twin: &Model, rest: &[Affine3A]) -> Result<Self, String> {
        let skin = twin.skin().ok_or("it has no rig")?;
        let finest = &skin.levels[0];
        let morphs = if finest.deltas > 0 { skin.morphs.read(finest)? } else { Vec::new() };
        let (mut surface, mut deltas) = (Surface::default(), Vec::new());
        for (number, submesh) in twin.data().submeshes.iter().enumerate() {
            let first = surface.positions.len() as u32;
            let matrix = |vertex: usize| blended(&skin.influences[number][vertex], rest);
            let vertices = submesh.vertices.iter().enumerate();
            (surface.positions)
                .extend(vertices.map(|(vertex, at)| matrix(vertex).transform_point3(at.position)));
            let triangles = submesh.indices.as_chunks::<3>().0.iter();
            surface.triangles.extend(triangles.map(|corners| corners.map(|at| first + at)));
            deltas.extend(morphs.get(number).into_iter().flatten().map(|delta| MorphDelta {
                vertex: first + delta.vertex,
                position: matrix(delta.vertex as usize).transform_vector3(delta.position),
                ..*delta
            }));
        }
        deltas.sort_by_key(|delta| delta.vertex);
        Ok(Self { surface, influences: skin.influences.concat(), deltas })
    }

    pub fn deltas_of(&self, vertex: usize) -> impl Iterator<Item = &MorphDelta> {
        let first = self.deltas.partition_point(|delta| (delta.vertex as usize) < vertex);
        self.deltas[first..].iter().take_while(move |delta| delta.vertex as usize == vertex)
    }
}
