//! Forward kinematics: from each joint's pose within its parent to its pose in the model.

use glam::Affine3A;
use rainshadow_asset::rig::{Bone, Skeleton, Trs};

pub(crate) fn rest_pose(skeleton: &Skeleton) -> impl Iterator<Item = Trs> {
    skeleton.joints.iter().map(|joint| joint.rest)
}

/// One pass is enough, as parents come before their children.
pub(crate) fn compose(skeleton: &Skeleton, locals: &[Trs], model_from_joint: &mut Vec<Affine3A>) {
    model_from_joint.clear();
    for (joint, local) in skeleton.joints.iter().zip(locals) {
        let local = local.matrix();
        let placed = joint.parent.map_or(local, |parent| model_from_joint[parent as usize] * local);
        model_from_joint.push(placed);
    }
}

/// Each joint's pose in the model, at rest.
pub(crate) fn rest_in_model(skeleton: &Skeleton) -> Vec<Affine3A> {
    let mut model_from_joint = Vec::new();
    compose(skeleton, &Vec::from_iter(rest_pose(skeleton)), &mut model_from_joint);
    model_from_joint
}

/// The matrix palette: for each bone, what takes a vertex from where it is bound to where it is now.
pub(crate) fn palette(
    skeleton: &Skeleton,
    model_from_joint: &[Affine3A],
) -> impl Iterator<Item = Affine3A> {
    let skin = |bone: &Bone| model_from_joint[bone.joint as usize] * bone.inverse_bind;
    skeleton.bones.iter().map(skin)
}

/// A joint and then its ancestors.
pub(crate) fn lineage(skeleton: &Skeleton, joint: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(joint), |joint| skeleton.joints[*joint as usize].parent)
}
