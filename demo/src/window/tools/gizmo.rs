//! The gizmo: arrows that move, rings that turn, and boxes that scale.

use rainshadow::World;
use rainshadow::glam::{DQuat, DVec2, DVec3};
use rainshadow_edit::Adjustment;

use super::Snapping;
use super::pointer::Pointer;

/// In logical pixels: an arm's length, the middle's radius, and how near a handle a press must be.
const ARM: f64 = 80.0;
pub const MIDDLE: f64 = 11.0;
const REACH: f64 = 8.0;
/// What the grid holds turns and factors to.
const ANGLE_STEP: f64 = std::f64::consts::PI / 12.0;
const FACTOR_STEP: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum GizmoKind {
    #[default]
    Move,
    Turn,
    Scale,
}

impl GizmoKind {
    pub const ALL: [Self; 3] = [Self::Move, Self::Turn, Self::Scale];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    /// Moves over the ground, or scales evenly.
    Middle,
    Axis(usize),
}

#[derive(Clone, Copy)]
pub struct Gizmo {
    pub kind: GizmoKind,
    pub pivot: DVec3,
    /// The axes that scaling goes by.
    pub own_axes: DQuat,
}

impl Gizmo {
    fn axis(&self, axis: usize) -> DVec3 {
        if self.kind == GizmoKind::Scale {
            self.own_axes * DVec3::AXES[axis]
        } else {
            DVec3::AXES[axis]
        }
    }

    /// An arm or a ring, as a line through points. It has one size in the picture, however far off it is.
    pub fn outline(&self, axis: usize, pointer: &Pointer) -> Vec<DVec3> {
        const STEPS: u32 = 48;
        let pixel = pointer.scale * pointer.metres_per_pixel(self.pivot);
        if self.kind != GizmoKind::Turn {
            return vec![
                self.pivot + self.axis(axis) * MIDDLE * pixel,
                self.pivot + self.axis(axis) * ARM * pixel,
            ];
        }
        let turn = |step| {
            DQuat::from_axis_angle(
                self.axis(axis),
                std::f64::consts::TAU * f64::from(step) / f64::from(STEPS),
            )
        };
        (0..=STEPS)
            .map(|step| self.pivot + turn(step) * DVec3::AXES[(axis + 1) % 3] * ARM * pixel)
            .collect()
    }

    pub fn handle_at(&self, pointer: &Pointer) -> Option<Handle> {
        if self.kind != GizmoKind::Turn && pointer.distance_to(self.pivot) <= MIDDLE {
            return Some(Handle::Middle);
        }
        let distance = |axis| {
            let line = self.outline(axis, pointer);
            line.windows(2)
                .map(|ends| pointer.distance_to_line([ends[0], ends[1]]))
                .fold(f64::INFINITY, f64::min)
        };
        // Y comes first, as it is the ring that is most often meant.
        let nearest = [1, 0, 2]
            .map(|axis| (axis, distance(axis)))
            .into_iter()
            .min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.filter(|(_, distance)| *distance <= REACH).map(|(axis, _)| Handle::Axis(axis))
    }

    /// What a drag of a handle asks for, if the pointer is somewhere that says.
    pub fn adjustment(
        &self,
        handle: Handle,
        [start, now]: [&Pointer; 2],
        snapping: Snapping,
        world: &World,
    ) -> Option<Adjustment> {
        let middle = now.project(self.pivot)?;
        let [from, to] = [start.pixel - start.project(self.pivot)?, now.pixel - middle];
        let factor = |raw: f64| {
            snapping
                .round(raw, FACTOR_STEP)
                .clamp(if snapping.to_grid { FACTOR_STEP } else { 0.01 }, 100.0)
        };
        Some(match (self.kind, handle) {
            (GizmoKind::Move, Handle::Middle) => {
                let [from, to] = [start, now]
                    .map(|pointer| carried(pointer, self.pivot, snapping.to_ground, world));
                let target = snapping.place(self.pivot + to? - from?, world);
                Adjustment::shift((target - self.pivot).with_y(0.0))
                    .following_ground(snapping.to_ground)
            }
            (GizmoKind::Move, Handle::Axis(axis)) => {
                let target = self.pivot[axis] + self.along(axis, now)? - self.along(axis, start)?;
                let shift =
                    DVec3::AXES[axis] * (snapping.round(target, snapping.grid) - self.pivot[axis]);
                Adjustment::shift(shift).following_ground(snapping.to_ground)
            }
            (GizmoKind::Turn, Handle::Axis(axis)) => {
                // Pixels run down, so an angle in them is clockwise.
                let side = self.axis(axis).dot(self.pivot - now.camera.position).signum();
                let angle = snapping
                    .round(from.try_normalize()?.angle_to(to.try_normalize()?) * side, ANGLE_STEP);
                Adjustment::turn(DQuat::from_axis_angle(self.axis(axis), angle))
                    .following_ground(snapping.to_ground && axis == 1)
            }
            (_, Handle::Middle) => {
                let pixels = (to - from).dot(DVec2::new(1.0, -1.0)) / now.scale;
                Adjustment::stretch(DVec3::splat(factor((pixels / ARM).exp2())))
                    .following_ground(snapping.to_ground)
            }
            (GizmoKind::Scale, Handle::Axis(axis)) => {
                let mut stretch = DVec3::ONE;
                stretch[axis] = factor(to.dot(from) / from.length_squared().max(1.0));
                Adjustment::stretch(stretch)
            }
        })
    }

    /// How far along an axis the pointer's ray passes nearest to it.
    fn along(&self, axis: usize, pointer: &Pointer) -> Option<f64> {
        let ((origin, direction), axis) = (pointer.ray(), self.axis(axis));
        let (cosine, offset) = (axis.dot(direction), origin - self.pivot);
        let along = (offset.dot(axis) - cosine * offset.dot(direction)) / (1.0 - cosine * cosine);
        (cosine.abs() < 0.9999 && along * cosine > offset.dot(direction)).then_some(along)
    }
}

/// Where the pointer carries a point: at its height above the ground, or else on its level.
pub fn carried(
    pointer: &Pointer,
    point: DVec3,
    follows_ground: bool,
    world: &World,
) -> Option<DVec3> {
    let clearance = point.y - world.terrain().height_at(point.x, point.z);
    let eye = pointer.camera.position;
    let is_below_eye = clearance < eye.y - world.terrain().height_at(eye.x, eye.z);
    if follows_ground && is_below_eye {
        pointer.over_ground(world, clearance)
    } else {
        pointer.over_level(point.y)
    }
}
