//! Rigid frames for a skeleton's joints, in metres: the model's axes, with the object's scale applied.

use glam::{Affine3A, DQuat, DVec3};
use rapier3d_f64::prelude::Pose as Frame;

pub fn frame_of(model_from_joint: &Affine3A, scale: DVec3) -> Frame {
    let (_, rotation, position) = model_from_joint.to_scale_rotation_translation();
    // A clip may scale a joint to nothing.
    let rotation = Some(rotation.as_dquat().normalize()).filter(|it| it.is_finite());
    Frame::from_parts(position.as_dvec3() * scale, mirrored(rotation.unwrap_or_default(), scale))
}

/// The reverse. The joint keeps the size that it has in `like`.
pub fn joint_at(frame: Frame, like: &Affine3A, scale: DVec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        like.to_scale_rotation_translation().0,
        mirrored(frame.rotation, scale).as_quat().normalize(),
        (frame.translation / scale).as_vec3(),
    )
}

/// A rotation as it looks in the mirror that negative scales make.
fn mirrored(rotation: DQuat, scale: DVec3) -> DQuat {
    let signs = scale.signum();
    DQuat::from_vec4((rotation.xyz() * signs * signs.element_product()).extend(rotation.w))
}
