//! The mesh of a lake or the sea: rings that widen from the camera, culled in blocks.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::{Area, Bounds, Frustum};
use rainshadow_world::views::terrain::TerrainData;

use crate::frame_data::Viewpoint;

/// Vertices around a ring.
pub(crate) const SPOKES: u32 = 144;
pub(crate) const RING_LIMIT: u32 = 512;
/// The spokes, and the rings, of a block. No block straddles an axis, so its corners bound it.
const BLOCK: u32 = SPOKES / 16;
/// The angle between spokes, and the share by which each ring is wider than the last.
const STEP: f64 = TAU / SPOKES as f64;
/// In metres: how far from the camera the sea is drawn, and more than any wave moves it.
const SEA_REACH: f64 = 3e5;
const TALLEST_WAVE: f64 = 25.0;

pub(super) struct Rings {
    /// They are finest within this many metres of the camera.
    pub core: f64,
    level: f64,
    area: Area,
    camera: DVec3,
    frustum: Frustum,
}

impl Rings {
    pub fn new(level: f64, area: Area, viewpoint: &Viewpoint) -> Self {
        let camera = viewpoint.camera.position;
        let height = (camera.y - level).abs();
        let span = if viewpoint.is_orthographic { viewpoint.half_extent.x } else { height };
        let frustum = Frustum::new(viewpoint.clip_from_relative);
        Self { core: 0.5 * span.max(4.0), level, area, camera, frustum }
    }

    pub fn may_be_seen(&self) -> bool {
        self.may_see(self.area, TALLEST_WAVE)
    }

    /// The vertices and rings of the blocks that may show, if waves move the water by up to `reach`.
    pub fn visible_arcs(&self, reach: f64, ground: &TerrainData) -> Vec<(Range<u32>, Range<u32>)> {
        let centre = self.camera.xz();
        let ring = |metres: f64| ((metres.min(SEA_REACH) / self.core).ln_1p() / STEP) as u32;
        let farthest = (self.area.min - centre).abs().max((self.area.max - centre).abs()).length();
        let end = (ring(farthest) + 2).min(RING_LIMIT);
        let is_buried = |area: Area| {
            let (area, land) = (area.grown(reach), ground.heights.area());
            ground.holes.is_none()
                && land.contains(area.min)
                && land.contains(area.max)
                && f64::from(ground.heights.bounds(area).low) > self.level + reach
        };
        let headings = Vec::from_iter(
            (0..=SPOKES / BLOCK).map(|block| DVec2::from_angle(STEP * f64::from(block * BLOCK))),
        );
        let mut arcs = Vec::<(Range<u32>, Range<u32>)>::new();
        for first in (ring(self.area.distance_to(centre))..end).step_by(BLOCK as usize) {
            let rings = first..(first + BLOCK).min(end);
            let radii =
                [rings.start, rings.end].map(|at| self.core * (STEP * f64::from(at)).exp_m1());
            for (block, sides) in (0..).zip(headings.windows(2)) {
                let side =
                    |way: DVec2| Area::between(centre + way * radii[0], centre + way * radii[1]);
                let area = side(sides[0]).union(side(sides[1])).intersection(self.area);
                if area.is_some_and(|area| self.may_see(area, reach) && !is_buried(area)) {
                    let vertices = 2 * BLOCK * block..2 * BLOCK * (block + 1) + 2;
                    match arcs.last_mut() {
                        Some(last) if last.1 == rings && last.0.end > vertices.start => {
                            last.0.end = vertices.end
                        }
                        _ => arcs.push((vertices, rings.clone())),
                    }
                }
            }
        }
        arcs
    }

    fn may_see(&self, area: Area, reach: f64) -> bool {
        let bounds = Bounds::over(area, [self.level; 2]).grown(reach);
        // The margin is for the jitter, and for water that is seen edge on.
        let margin = 0.01 * bounds.distance_to(self.camera);
        self.frustum.may_see(bounds.centre() - self.camera, bounds.size() / 2.0 + margin)
    }
}
