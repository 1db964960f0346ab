//! Choosing patches by CDLOD: continuous distance-dependent level of detail (Strugar 2010).
//!
//! Distance here is measured across the ground, with the camera's clearance as its least value.
//! Heights play no other part, so neighbours differ by one level at most however steep the relief.

use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_world::views::terrain::{HeightHold, Heightfield};

use super::PATCH_QUADS;
use crate::frame_data::Viewpoint;

/// The side of the largest quads on screen, in pixels. The smallest are half this.
const QUAD_PIXELS: f64 = 9.0;
/// A patch is split within this many of its sides. Below 3 a morph has no room to finish; the upper
/// limit bounds the work for a long lens.
const SPLIT_SIDES: [f64; 2] = [3.0, 12.0];
/// A smooth patch is thinned if that moves no point by this many pixels.
const THINNING_PIXELS: f64 = 0.4;
/// The finest quads are no larger than this in metres, nor than half a heightmap cell.
const FINEST_QUAD: f64 = 1.0;
/// Streamed heights are asked for from this many times as far as they are needed.
const READ_AHEAD: f64 = 1.3;
/// They are kept for this many samples around the camera, whatever its height.
const NEAR_SAMPLES: f64 = 96.0;
/// A slanting map may span more samples than this. It reads those that it sees as it draws them.
const MAX_HELD_SAMPLES: f64 = 4096.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct QuadtreeNode {
    pub level: u32,
    pub place: UVec2,
}

impl QuadtreeNode {
    /// In points of the finest grid.
    pub fn corner(self) -> UVec2 {
        self.place * (PATCH_QUADS << self.level)
    }
}

/// How fine the mesh is, and around which point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CdlodParams {
    pub eye: DVec2,
    /// No ground counts as nearer than this, in metres.
    pub clearance: f64,
    /// Distances start this far from the eye, so that an orthographic picture has one level.
    plateau: f64,
    split_sides: f64,
    /// The metres by which thinning may move the ground, for each metre of distance.
    tolerance: f64,
    pub(super) is_orthographic: bool,
}

impl CdlodParams {
    /// The same mesh beyond `distance`, and no finer within it.
    pub fn no_finer_than_at(self, distance: f64) -> Self {
        Self { clearance: self.clearance.max(distance), ..self }
    }

    /// How many times a patch over `area` can halve its inner vertices without it showing.
    pub(super) fn thinnings(&self, area: Area, errors: [f32; 2]) -> u32 {
        let allowed = self.tolerance * area.distance_to(self.eye).max(self.clearance);
        errors.into_iter().take_while(|error| f64::from(*error) < allowed).count() as u32
    }
}

pub(super) struct CdlodQuadtree {
    /// Metres between points of the finest grid.
    pub spacing: DVec2,
    pub last_point: UVec2,
    /// Points for each cell of the heightmap, which is a power of two.
    per_cell: UVec2,
    top_level: u32,
}

impl CdlodQuadtree {
    pub fn new(heights: &Heightfield) -> Self {
        let per_cell = |cell: f64| ((cell / FINEST_QUAD).ceil() as u32).next_power_of_two().max(2);
        let per_cell = UVec2::from(heights.spacing().to_array().map(per_cell));
        let last_point = (heights.count() - 1) * per_cell;
        let top_level = last_point.max_element().div_ceil(PATCH_QUADS).next_power_of_two().ilog2();
        Self { spacing: heights.size() / last_point.as_dvec2(), last_point, per_cell, top_level }
    }

    pub fn position(&self, point: UVec2) -> DVec2 {
        point.min(self.last_point).as_dvec2() * self.spacing
    }

    /// The level of streamed points that holds every vertex of a level of patches.
    fn point_level(&self, level: u32) -> u32 {
        level.saturating_sub(self.per_cell.max_element().ilog2())
    }

    /// Of a vertex of a patch at `level`.
    pub fn height(&self, heights: &Heightfield, level: u32, point: UVec2) -> f32 {
        if !heights.is_streamed() {
            return heights.height_at(self.position(point));
        }
        let grid = point.min(self.last_point).as_dvec2() / self.per_cell.as_dvec2();
        heights.vertex_height(self.point_level(level), grid)
    }

    /// Asks for the streamed heights that each level needs around `eye`. Until they arrive, `detail`
    /// is made so coarse that no patch needs them. Returns the finest level that is whole.
    pub fn hold(
        &self,
        heights: &Heightfield,
        detail: &mut CdlodParams,
        eye: DVec2,
        hold: &mut HeightHold,
    ) -> u32 {
        let mut finest = 0;
        for level in (0..self.top_level).rev() {
            let (parent, points) = (self.side(level + 1), self.point_level(level));
            let (split, samples) =
                (detail.split_sides * parent, heights.spacing() * f64::from(1 << points));
            let reach = detail.plateau + split + parent;
            if detail.clearance >= READ_AHEAD * split
                || 2.0 * reach > MAX_HELD_SAMPLES * samples.min_element()
            {
                continue;
            }
            let mut has = |reach: f64| {
                heights.hold_vertices(points, Area::around(eye, DVec2::splat(reach)), hold)
            };
            if !has(reach) && detail.clearance < split {
                finest = finest.max(level + 1);
            }
            has(reach + (READ_AHEAD - 1.0) * split);
        }
        if finest > 0 {
            detail.clearance = detail.clearance.max(detail.split_sides * self.side(finest));
        }
        finest
    }

    pub fn area(&self, node: QuadtreeNode) -> Area {
        Area {
            min: self.position(node.corner()),
            max: self.position(node.corner() + (PATCH_QUADS << node.level)),
        }
    }

    /// The longer side of a patch, in metres.
    fn side(&self, level: u32) -> f64 {
        self.spacing.max_element() * f64::from(PATCH_QUADS << level)
    }

    /// `near` is where the heights can be read without waiting.
    pub fn detail(
        &self,
        heights: &Heightfield,
        viewpoint: &Viewpoint,
        near: Option<Area>,
    ) -> CdlodParams {
        let (camera, pixel) = (viewpoint.camera, viewpoint.shown_pixel_size());
        if !viewpoint.is_orthographic {
            let split_sides = (1.0 / (pixel * QUAD_PIXELS * f64::from(PATCH_QUADS)))
                .clamp(SPLIT_SIDES[0], SPLIT_SIDES[1]);
            return CdlodParams {
                eye: camera.position.xz(),
                clearance: clearance(heights, camera.position, near),
                plateau: 0.0,
                is_orthographic: false,
                tolerance: THINNING_PIXELS * pixel,
                split_sides,
            };
        }
        // A map is for reading heights from, so it keeps every sample that its pixels can show.
        let quad = (heights.spacing().min_element() / 2.0).clamp(pixel * 1.5, pixel * QUAD_PIXELS);
        let level = ((quad / self.spacing.max_element()).log2() as u32).min(self.top_level);
        let slant = camera.forward().xz().length() * viewpoint.world_depths[1].max(0.0);
        let split_sides = SPLIT_SIDES[0];
        CdlodParams {
            eye: camera.position.xz(),
            clearance: split_sides * self.side(level),
            plateau: viewpoint.half_extent.length() + slant,
            tolerance: 0.0,
            is_orthographic: true,
            split_sides,
        }
    }

    /// The `morph` of `terrain/vertex.wgsl`. A level must finish morphing before its parent can
    /// appear, and not start while a neighbour may still be split.
    pub fn morph(&self, detail: &CdlodParams, level: u32) -> Vec3 {
        let start = (detail.split_sides + 1.45) * self.side(level);
        let end = 1.99 * detail.split_sides * self.side(level);
        let rate = if level == self.top_level { 0.0 } else { 1.0 / (end - start) };
        DVec3::new(start + detail.plateau, rate, detail.clearance + detail.plateau).as_vec3()
    }

    /// `may_see` is given an area, with its least and greatest height.
    pub fn select(
        &self,
        heights: &Heightfield,
        detail: &CdlodParams,
        may_see: impl Fn(Area, [f64; 2]) -> bool,
        emit: &mut impl FnMut(QuadtreeNode),
    ) {
        let mut pending = vec![QuadtreeNode { level: self.top_level, place: UVec2::ZERO }];
        while let Some(node) = pending.pop() {
            let area = self.area(node);
            let bounds = heights.bounds(area);
            if node.corner().cmpge(self.last_point).any()
                || !may_see(area, [bounds.low.into(), bounds.high.into()])
            {
                continue;
            }
            let distance = (area.distance_to(detail.eye) - detail.plateau).max(detail.clearance);
            if node.level == 0 || distance >= detail.split_sides * self.side(node.level) {
                emit(node);
                continue;
            }
            let middle = self.position(node.corner() + (PATCH_QUADS << (node.level - 1)));
            let nearest = UVec2::from(detail.eye.cmpgt(middle));
            let farthest_first = [UVec2::ONE, UVec2::X, UVec2::Y, UVec2::ZERO];
            pending.extend(farthest_first.map(|child| QuadtreeNode {
                level: node.level - 1,
                place: node.place * 2 + (child ^ nearest),
            }));
        }
    }
}

/// The ground around a camera, if its heights are in memory. They are asked for if they are not.
pub(super) fn hold_near(
    heights: &Heightfield,
    camera: DVec2,
    hold: &mut HeightHold,
) -> Option<Area> {
    let near =
        Area::around(camera.clamp(DVec2::ZERO, heights.size()), heights.spacing() * NEAR_SAMPLES);
    heights.hold_vertices(0, near, hold).then_some(near)
}

/// Roughly the distance to the nearest ground. It changes smoothly as the camera moves.
fn clearance(heights: &Heightfield, camera: DVec3, near: Option<Area>) -> f64 {
    let distance_to = |position: DVec2| {
        let position = position.clamp(DVec2::ZERO, heights.size());
        let is_near = near.is_some_and(|near| near.contains(position));
        let height =
            if is_near { heights.height_at(position) } else { heights.rough_height_at(position) };
        camera.distance(DVec3::new(position.x, f64::from(height).min(camera.y), position.y))
    };
    let below = distance_to(camera.xz());
    let around = (0..32)
        .map(|step| DVec2::from_angle(f64::from(step) * 2.4) * below * f64::from(step + 1) / 40.0);
    around.map(|offset| distance_to(camera.xz() + offset)).fold(below, f64::min)
}
