//! Making a rig ready to draw: mesh levels that keep their weights, morph targets for each level, and
//! bounds on how far and how fast it moves.

mod levels;
mod reach;

use std::sync::Arc;

use glam::Vec3;
use rainshadow_asset::model::{
    AnimationSet, MeshLod, Model, MorphSource, Rigging, Skin, SkinLevel, Submesh,
};
use rainshadow_asset::rig::{Clip, MorphDelta, Rig, RiggedMesh, Skeleton, TrackTarget};
use rainshadow_core::error::{Error, Result};

use levels::MeshLevels;
use reach::BoneBoxes;

/// A level leaves out the deltas that are under this share of its error.
const LEAST_DELTA: f32 = 0.5;

/// The rig of a model at rest.
pub(crate) fn rig_of(model: &Model) -> Result<&Rig> {
    match &model.data().rigging {
        Rigging::AtRest { rig, .. } => {
            rig.as_ref().as_ref().map_err(|cause| Error::argument("rig", cause))
        }
        _ => Err(Error::argument("rig", "the model has no skin, morph or clip")),
    }
}

/// The model that animation draws in place of one at rest. It is made once.
pub(crate) fn twin(model: &Model) -> Result<Model> {
    match &model.data().rigging {
        Rigging::Skinned(_) => Ok(model.clone()),
        Rigging::AtRest { rig, twin } if let Ok(rig) = &**rig => {
            Ok(twin.get_or_init(|| build(rig.clone())).clone())
        }
        _ => rig_of(model).map(|_| model.clone()),
    }
}

/// It renumbers the vertices, so that each level uses only the first few.
pub(crate) fn build(Rig { skeleton, mut clips, mut meshes }: Rig) -> Model {
    profiling::function_scope!();
    let is_weight = |target| matches!(target, TrackTarget::Weight(_));
    clips.iter_mut().for_each(|clip| clip.tracks.sort_by_key(|track| is_weight(track.target)));
    let (bounds, animation) = survey(skeleton, clips, &meshes);
    let MeshLevels { errors, by_mesh } = MeshLevels::new(&mut meshes);

    let deltas = Vec::from_iter(meshes.iter_mut().map(|mesh| std::mem::take(&mut mesh.deltas)));
    let level = |(number, error): (usize, &f32)| {
        let vertices = by_mesh.iter().map(|levels| levels[number].vertices).collect();
        let level = SkinLevel { number: number as u32, error: *error, vertices, deltas: 0 };
        let count = deltas_of(&deltas, &level).flatten().count();
        SkinLevel { deltas: count as u32, ..level }
    };
    let levels = errors.iter().enumerate().map(level).collect();
    let morphs =
        MorphSource::new(move |level| Ok(deltas_of(&deltas, level).map(Vec::from_iter).collect()));

    let influences = meshes.iter_mut().map(|mesh| std::mem::take(&mut mesh.influences)).collect();
    let submesh = |(RiggedMesh { material, vertices, .. }, levels): (_, Vec<levels::MeshLevel>)| {
        let mut levels = levels
            .into_iter()
            .zip(&errors)
            .map(|(level, error)| MeshLod { error: *error, indices: level.indices });
        let indices = levels.next().map(|lod| lod.indices).unwrap_or_default();
        let centre = vertices.iter().map(|vertex| vertex.position).sum::<Vec3>()
            / vertices.len().max(1) as f32;
        Submesh { material, vertices, indices, centre, lods: Vec::from_iter(levels).into() }
    };
    let submeshes = meshes.into_iter().zip(by_mesh).map(submesh).collect();
    Model::skinned(submeshes, bounds, Skin { animation, influences, levels, morphs })
}

fn survey(
    skeleton: Skeleton,
    clips: Vec<Clip>,
    meshes: &[RiggedMesh],
) -> ([Vec3; 2], Arc<AnimationSet>) {
    let boxes = BoneBoxes::new(&skeleton, &clips, meshes);
    let reach::Reach { bounds, joint_errors, clip_speeds } = boxes.sweep(&skeleton, &clips);
    (bounds, AnimationSet { skeleton, clips, joint_errors, clip_speeds }.into())
}

/// For each mesh, those of its deltas that a level needs.
fn deltas_of<'a>(
    all: &'a [Vec<MorphDelta>],
    level: &'a SkinLevel,
) -> impl Iterator<Item = impl Iterator<Item = MorphDelta>> {
    all.iter().zip(&level.vertices).map(|(deltas, count)| {
        let used = deltas.iter().copied().take_while(|delta| delta.vertex < *count);
        used.filter(|delta| delta.position.length() >= LEAST_DELTA * level.error)
    })
}
