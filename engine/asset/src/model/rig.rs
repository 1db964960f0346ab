//! What makes a model move, as plain data: a skeleton, clips of keyframes, skin weights and morph
//! targets. `rainshadow-animation` gives them their meaning.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::{PbrMaterial, Vertex};

/// The most bones that move one vertex.
pub const MAX_INFLUENCES: usize = 8;
/// Of joints, of bones and of morphs. A vertex names each by 16 bits.
pub const MAX_JOINTS: usize = 1 << 16;

/// The latest time of a key.
pub const MAX_KEY_SECONDS: f32 = 1e6;

/// A joint's pose within its parent: scaled, then turned, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trs {
    pub translation: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Trs {
    pub const fn at(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    #[inline]
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// A node of the hierarchy, whether or not any vertex is bound to it.
#[derive(Clone, Debug)]
pub struct Joint {
    pub name: String,
    /// It comes before its children.
    pub parent: Option<u32>,
    pub rest: Trs,
}

/// What vertices are bound to. A joint has a bone for each skin that uses it.
#[derive(Clone, Copy, Debug)]
pub struct Bone {
    pub joint: u32,
    /// From the mesh's space to the joint's.
    pub inverse_bind: Affine3A,
}

#[derive(Clone, Debug)]
pub struct Morph {
    pub name: String,
    /// At rest.
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    pub joints: Vec<Joint>,
    pub bones: Vec<Bone>,
    pub morphs: Vec<Morph>,
}

/// What a track sets, with the number of its joint or morph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrackTarget {
    Translation(u32),
    Rotation(u32),
    Scale(u32),
    Weight(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Step,
    Linear,
    /// A Hermite spline. Each key has three values: its tangent in, its value and its tangent out.
    Cubic,
}

/// The keyframes of one property.
#[derive(Clone, Debug)]
pub struct Track {
    pub target: TrackTarget,
    pub interpolation: Interpolation,
    /// In seconds, in order, and at least one.
    pub times: Arc<[f32]>,
    /// A weight is in X.
    pub values: Arc<[Vec4]>,
}

impl Track {
    /// Interpolates as glTF defines it, and spherically between rotations. Before its first key and after
    /// its last, it holds their values.
    #[inline]
    pub fn sample(&self, time: f32) -> Vec4 {
        let Self { times, values, interpolation, target } = self;
        let is_cubic = *interpolation == Interpolation::Cubic;
        let value = |key: usize| values[if is_cubic { 3 * key + 1 } else { key }];
        let next = times.partition_point(|key| *key <= time);
        if next == 0 || next == times.len() || *interpolation == Interpolation::Step {
            return value(next.saturating_sub(1));
        }
        let (key, span) = (next - 1, times[next] - times[next - 1]);
        let t = (time - times[key]) / span;
        if is_cubic {
            let (leaving, arriving) = (values[3 * key + 2] * span, values[3 * next] * span);
            let hermite = value(key).lerp(value(next), t * t * (3.0 - 2.0 * t));
            hermite + (leaving * (1.0 - t) - arriving * t) * (t * (1.0 - t))
        } else if matches!(target, TrackTarget::Rotation(_)) {
            unit_rotation(value(key)).slerp(unit_rotation(value(next)), t).into()
        } else {
            value(key).lerp(value(next), t)
        }
    }
}

/// Quantised and cubic keys are not of unit length.
#[inline]
pub fn unit_rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

#[derive(Clone, Debug, Default)]
pub struct Clip {
    pub name: String,
    pub seconds: f32,
    pub tracks: Vec<Track>,
    /// Named times, such as footfalls.
    pub marks: Vec<(f32, String)>,
}

/// The bones that move a vertex, heaviest first. The weights add up to 65,535.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Influences {
    pub bones: [u16; MAX_INFLUENCES],
    pub weights: [u16; MAX_INFLUENCES],
}

impl Influences {
    pub const fn rigid(bone: u16) -> Self {
        Self { bones: [bone, 0, 0, 0, 0, 0, 0, 0], weights: [u16::MAX, 0, 0, 0, 0, 0, 0, 0] }
    }

    /// Keeps the heaviest, and scales their weights to add up. With none, it follows bone 0.
    pub fn new(weighted: impl IntoIterator<Item = (u16, f32)>) -> Self {
        let mut all = Vec::<(u16, f32)>::new();
        for (bone, weight) in weighted.into_iter().filter(|(_, at)| *at > 0.0 && at.is_finite()) {
            match all.iter_mut().find(|(known, _)| *known == bone) {
                Some((_, sum)) => *sum += weight,
                None => all.push((bone, weight)),
            }
        }
        all.sort_by(|a, b| b.1.total_cmp(&a.1));
        all.truncate(MAX_INFLUENCES);
        let total: f64 = all.iter().map(|(_, weight)| f64::from(*weight)).sum();
        let mut made = Self::rigid(all.first().map_or(0, |(bone, _)| *bone));
        for (place, (bone, weight)) in all.into_iter().enumerate().skip(1) {
            let share = (f64::from(weight) / total * f64::from(u16::MAX)) as u16;
            (made.bones[place], made.weights[place]) = (if share > 0 { bone } else { 0 }, share);
            made.weights[0] -= share;
        }
        made
    }

    /// Each bone with its share of 1.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + use<> {
        let all = self.bones.into_iter().zip(self.weights).take_while(|(_, weight)| *weight > 0);
        all.map(|(bone, weight)| (bone.into(), f32::from(weight) / f32::from(u16::MAX)))
    }
}

/// How one morph target, at a weight of 1, changes one vertex before it is skinned.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct MorphDelta {
    pub vertex: u32,
    pub morph: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// Triangles with one material, in the pose in which they are bound.
#[derive(Clone)]
pub struct RiggedMesh {
    pub material: PbrMaterial,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// One for each vertex.
    pub influences: Vec<Influences>,
    /// Only those that are not zero, in any order.
    pub deltas: Vec<MorphDelta>,
}

#[derive(Clone)]
pub struct Rig {
    pub skeleton: Skeleton,
    pub clips: Vec<Clip>,
    pub meshes: Vec<RiggedMesh>,
}
