//! What one view drew of each character in its last frame, for motion vectors.

use glam::{DVec3, Vec3, Vec4};
use rainshadow_world::ThingId;
use rustc_hash::FxHashMap;

use super::CharacterInstance;
use super::pose_ring::PoseRing;

/// Those that have left the view are forgotten this often, in frames.
const SWEEP_FRAMES: u32 = 64;

/// What an earlier pose has to share with a later one to be compared with it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Lineage {
    /// The address of what its palette's bones are numbered by.
    pub bones: usize,
    pub jumps: u32,
}

struct PastFigure {
    rows: [Vec4; 3],
    lineage: Lineage,
    palette: u32,
    morph_weights: Option<u32>,
    frame: u32,
}

#[derive(Default)]
pub(crate) struct CharacterHistory {
    /// By the object, and 0 for its body or else its garment's number from 1.
    figures: FxHashMap<(ThingId, u8), PastFigure>,
    frame: u32,
    /// The renderer's ring that its places are in, and the camera's position.
    drawn: (u64, DVec3),
    camera_step: Vec3,
}

impl CharacterHistory {
    pub(super) fn begin_frame(&mut self, ring: u64, camera: DVec3) {
        let (old_ring, then) = std::mem::replace(&mut self.drawn, (ring, camera));
        if old_ring != ring || self.frame.is_multiple_of(SWEEP_FRAMES) {
            self.figures.retain(|_, past| old_ring == ring && past.frame == self.frame);
        }
        (self.frame, self.camera_step) = (self.frame.wrapping_add(1), (camera - then).as_vec3());
    }

    /// Gives an instance its past, if it has one, and keeps its present.
    #[inline]
    pub(super) fn exchange(
        &mut self,
        key: (ThingId, u8),
        lineage: Lineage,
        now: &mut CharacterInstance,
        ring: &PoseRing,
    ) {
        let morph_weights = (now.is_morphed != 0).then_some(now.morph_weights.x);
        let present = PastFigure {
            rows: now.object.rows,
            lineage,
            palette: now.palette.x,
            morph_weights,
            frame: self.frame,
        };
        let past = self.figures.insert(key, present);
        let Some(past) = past.filter(|past| {
            past.frame.wrapping_add(1) == self.frame && past.lineage.jumps == lineage.jumps
        }) else {
            return;
        };
        now.object.previous_rows =
            [0, 1, 2].map(|row| past.rows[row] - Vec4::W * self.camera_step[row]);
        if past.lineage == lineage && ring.holds(past.palette) {
            now.palette.y = past.palette;
            now.morph_weights.y = past
                .morph_weights
                .filter(|place| ring.holds(*place))
                .unwrap_or(now.morph_weights.x);
        }
    }
}
