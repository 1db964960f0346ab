//! Smoothing the seams between tiles of ground. A heightfield takes its border for a cliff's edge, on
//! which a body that slides in from the next tile would trip. Those ghost contacts are dropped.

use glam::Vec3Swizzles;
use rapier3d_f64::prelude::{ContactModificationContext, PhysicsHooks};

/// The cosine of the most that a contact's normal may differ from the ground's.
const LEAST_AGREEMENT: f64 = 0.9995;
/// A contact within this many metres of the border is on it.
const ON_BORDER: f64 = 0.03;

pub struct SeamFilter;

impl PhysicsHooks for SeamFilter {
    fn modify_solver_contacts(&self, context: &mut ContactModificationContext<'_>) {
        let colliders = context.colliders;
        let sides = [(&colliders[context.collider1], true), (&colliders[context.collider2], false)];
        let ground = sides
            .into_iter()
            .find_map(|(own, is_first)| Some((own.shape().as_heightfield()?, is_first)));
        let (Some((field, is_first)), Some(contact)) = (ground, context.rigid_mut()) else {
            return;
        };
        let up = if is_first { *contact.normal } else { -*contact.normal };
        let is_ghost = contact.manifold.points.iter().all(|point| {
            let at = if is_first { point.local_p1 } else { point.local_p2 };
            let is_on_border = (field.scale().xz() / 2.0 - at.xz().abs()).min_element() < ON_BORDER;
            is_on_border && {
                let (row, column) = field.closest_cell_at_point(at);
                let (left, right) = field.triangles_at(row, column);
                [left, right]
                    .iter()
                    .flatten()
                    .filter_map(|face| face.normal())
                    .all(|face| face.dot(up) < LEAST_AGREEMENT)
            }
        });
        if is_ghost {
            contact.solver_contacts.clear();
        }
    }
}
