//! What one view drew of each character in its last frame, for motion vectors.

use glam::{DVec3, Vec3, Vec4};
use rainshadow_world::ThingId;
use rustc_hash::FxHashMap;

use super::CharacterInstance;
use super::pose_ring::PoseRing;

/// What an earlier pose has to share with a later one to be compared with it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Lineage {
    /// From the address of what its palette's bones are numbered by.
    pub bones: u32,
    pub jumps: u32,
}

#[derive(Clone, Copy, Default)]
struct PastFigure {
    rows: [[f32; 4]; 3],
    lineage: Lineage,
    palette: u32,
    morph_weights: Option<u32>,
    /// From 1.
    frame: u32,
}

/// A body, by its place among the frame's characters; or a garment, by its wearer and its number.
#[derive(Clone, Copy)]
pub(super) enum FigureKey {
    Body(usize),
    Garment(ThingId, u8),
}

#[derive(Default)]
pub(crate) struct CharacterHistory {
    /// In the order of the frame's characters, which seldom changes. Looking each up by its id would
    /// miss the cache.
    ids: Vec<ThingId>,
    bodies: Vec<PastFigure>,
    garments: FxHashMap<(ThingId, u8), PastFigure>,
    frame: u32,
    /// The renderer's ring that its places are in, and the camera's position.
    drawn: (u64, DVec3),
    camera_step: Vec3,
}

impl CharacterHistory {
    /// `ids` are those of the frame's characters.
    pub(super) fn begin_frame(&mut self, ring: u64, camera: DVec3, ids: &[ThingId]) {
        let (old_ring, then) = std::mem::replace(&mut self.drawn, (ring, camera));
        self.garments.retain(|_, past| past.frame == self.frame);
        if self.ids != ids {
            let places: FxHashMap<_, _> = self.ids.iter().zip(&self.bodies).collect();
            self.bodies = ids
                .iter()
                .map(|id| places.get(id).map_or_else(PastFigure::default, |past| **past))
                .collect();
            self.ids = ids.into();
        }
        // A gap in the count leaves nothing of the last frame.
        self.frame = self.frame.wrapping_add(if old_ring == ring { 1 } else { 2 });
        self.camera_step = (camera - then).as_vec3();
    }

    /// Gives an instance its past, if it has one, and keeps its present.
    #[inline(always)]
    pub(super) fn exchange(
        &mut self,
        key: FigureKey,
        lineage: Lineage,
        now: &mut CharacterInstance,
        ring: &PoseRing,
    ) {
        let past = match key {
            FigureKey::Body(place) => &mut self.bodies[place],
            FigureKey::Garment(wearer, number) => {
                self.garments.entry((wearer, number)).or_default()
            }
        };
        if past.frame.wrapping_add(1) == self.frame && past.lineage.jumps == lineage.jumps {
            for (row, previous) in now.object.previous_rows.iter_mut().enumerate() {
                *previous = Vec4::from(past.rows[row]) - Vec4::W * self.camera_step[row];
            }
            if past.lineage == lineage && ring.holds(past.palette) {
                now.palette.y = past.palette;
                now.morph_weights.y = past
                    .morph_weights
                    .filter(|place| ring.holds(*place))
                    .unwrap_or(now.morph_weights.x);
            }
        }
        let (rows, morph_weights) =
            (bytemuck::cast(now.object.rows), (now.is_morphed != 0).then_some(now.morph_weights.x));
        *past =
            PastFigure { rows, lineage, palette: now.palette.x, morph_weights, frame: self.frame };
    }
}
