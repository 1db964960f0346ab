//! Transferring skin weights and morph targets from a body to the space round it.
//!
//! What is snug copies the nearest point of the body. Farther out the nearest point leaps from limb
//! to limb, so there it is a mean over a part of the body that widens with the distance. It depends
//! on the place alone, so seams, layers and particles all agree.

use std::collections::BTreeMap;

use bytemuck::cast_slice;
use glam::Vec3;
use rainshadow_asset::rig::{Influences, MorphDelta, Skeleton};
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::math::smoothstep;

use crate::cloth::body::BodySurface;
use crate::cloth::recipe::GarmentRecipe;
use crate::surface::SurfaceIndex;

/// About how many patches stand for the body in the mean.
const PATCHES: f32 = 600.0;

/// Weights by bone, and displacements by morph.
#[derive(Clone, Default)]
struct Skinning {
    bones: Vec<(usize, f32)>,
    morphs: Vec<(usize, Vec3)>,
}

/// The sums of the vertices in one cell of a grid, each weighed by its area.
#[derive(Default)]
struct BodyPatch {
    area: f32,
    centre: Vec3,
    skinning: Skinning,
}

pub struct Transfer {
    body: BodySurface,
    index: SurfaceIndex,
    /// For each bone, the one that takes its weight.
    pub heirs: Vec<usize>,
    morphs: usize,
    patches: Vec<BodyPatch>,
    cell: f32,
    snug: f32,
}

pub struct Transferred {
    pub influences: Influences,
    /// Their vertex is yet to be set.
    pub deltas: Vec<MorphDelta>,
    /// From the nearest point of the body.
    pub gap: Vec3,
}

impl Transfer {
    pub fn new(body: BodySurface, skeleton: &Skeleton, recipe: &GarmentRecipe) -> Result<Self> {
        let surface = &body.surface;
        let mut areas = vec![0.0; surface.positions.len()];
        for triangle in &surface.triangles {
            let third = surface.normal(*triangle).length() / 3.0;
            triangle.iter().for_each(|corner| areas[*corner as usize] += third);
        }
        let cell = (surface.area() / PATCHES).sqrt().max(1e-9);
        let mut grid = BTreeMap::<[i32; 3], BodyPatch>::new();
        for (vertex, area) in areas.into_iter().enumerate().filter(|(_, area)| *area > 0.0) {
            let position = surface.positions[vertex];
            let patch = grid.entry((position / cell).floor().as_ivec3().into()).or_default();
            patch.area += area;
            patch.centre += (position - patch.centre) * (area / patch.area);
            patch.skinning.add(&body, vertex, area);
        }
        Ok(Self {
            index: SurfaceIndex::new(surface),
            heirs: heirs(skeleton, recipe)?,
            morphs: skeleton.morphs.len(),
            patches: grid.into_values().collect(),
            cell,
            snug: recipe.snug.unwrap_or(0.4 * cell),
            body,
        })
    }

    /// The body, as bytes to hash.
    pub fn inputs(&self) -> [&[u8]; 4] {
        let BodySurface { surface, influences, deltas } = &self.body;
        let (positions, triangles) = (&surface.positions, &surface.triangles);
        [cast_slice(positions), cast_slice(triangles), cast_slice(influences), cast_slice(deltas)]
    }

    pub fn at(&self, point: Vec3) -> Transferred {
        let surface = &self.body.surface;
        let nearest = self.index.nearest(surface, point);
        let gap = point - nearest.sample(&surface.positions);
        let (mut bones, mut morphs) = (vec![0.0; self.heirs.len()], vec![Vec3::ZERO; self.morphs]);
        let mut mix = |skinning: &Skinning, share: f32| {
            skinning.bones.iter().for_each(|(bone, at)| bones[self.heirs[*bone]] += at * share);
            skinning.morphs.iter().for_each(|(morph, at)| morphs[*morph] += *at * share);
        };

        let radius = 2.0 * gap.length() + self.cell;
        let kernel = |patch: &BodyPatch| {
            (1.0 - patch.centre.distance_squared(point) / (radius * radius)).max(0.0).powi(2)
        };
        let total: f32 = self.patches.iter().map(|patch| patch.area * kernel(patch)).sum();
        let mut looseness = 0.0;
        if total > 1e-6 * self.cell * self.cell {
            looseness = smoothstep(self.snug, self.snug + self.cell, gap.length());
            for patch in self.patches.iter().filter(|patch| kernel(patch) > 0.0) {
                mix(&patch.skinning, looseness * kernel(patch) / total);
            }
        }
        let mut copied = Skinning::default();
        nearest.iter().for_each(|(vertex, weight)| copied.add(&self.body, vertex, weight));
        mix(&copied, 1.0 - looseness);

        let deltas = (morphs.into_iter().zip(0..))
            .filter(|(position, _)| position.length() > 1e-4 * self.cell)
            .map(|(position, morph)| MorphDelta { vertex: 0, morph, position, normal: Vec3::ZERO });
        // The slightest weights cost as much to skin as the rest.
        let bones = bones.into_iter().enumerate().map(|(bone, at)| (bone as u16, at - 0.002));
        Transferred { influences: Influences::new(bones), deltas: deltas.collect(), gap }
    }
}

impl Skinning {
    fn add(&mut self, body: &BodySurface, vertex: usize, share: f32) {
        fn add_to<T: std::ops::AddAssign>(sums: &mut Vec<(usize, T)>, key: usize, value: T) {
            match sums.iter_mut().find(|(known, _)| *known == key) {
                Some((_, sum)) => *sum += value,
                None => sums.push((key, value)),
            }
        }
        for (bone, weight) in body.influences[vertex].iter() {
            add_to(&mut self.bones, bone, weight * share);
        }
        for delta in body.deltas_of(vertex) {
            add_to(&mut self.morphs, delta.morph as usize, delta.position * share);
        }
    }
}

/// A bone of an ignored joint, or below one, hands its weight to the nearest bone above that joint.
fn heirs(skeleton: &Skeleton, recipe: &GarmentRecipe) -> Result<Vec<usize>> {
    let Skeleton { joints, bones, .. } = skeleton;
    let names = Vec::from_iter(joints.iter().map(|joint| joint.name.as_str()));
    if let Some((name, line)) = recipe.ignored.iter().find(|(name, _)| !names.contains(&&**name)) {
        return Err(recipe.fault(*line, unknown("joint", name, &names)));
    }
    let heir = |bone: usize| {
        let upwards = |joint: &u32| joints[*joint as usize].parent;
        let line = Vec::from_iter(std::iter::successors(Some(bones[bone].joint), upwards));
        let is_ignored =
            |joint: &u32| recipe.ignored.iter().any(|(name, _)| name == names[*joint as usize]);
        let above = &line[line.iter().rposition(is_ignored)? + 1..];
        above.iter().find_map(|joint| bones.iter().position(|bone| bone.joint == *joint))
    };
    Ok((0..bones.len()).map(|bone| heir(bone).unwrap_or(bone)).collect())
}
