//! Simplifying a region's contours, by Douglas and Peucker's method.
//!
//! Recast makes the line between two regions straight however far that strays, and among trees it then cuts
//! through other contours and leaves cracks. Here that line has a limit too, and both regions get the same one.

use glam::{IVec2, IVec3, Vec3Swizzles};
use rerecast::{Contour, RegionId, RegionVertexId};
use rustc_hash::FxHashSet;

use super::voxels::cover_of;
use crate::mesh::on_segment;

/// Of a floor's wall, in columns, so that its corners give a fair idea of its height.
const LONGEST_EDGE: f64 = 40.0;

/// Corners in voxels, with the inside on the left.
pub type Ring = Vec<IVec3>;

/// How far a line may stray from its voxels, in columns.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// Of a wall, or where the cover changes.
    pub wall: f64,
    pub between_regions: f64,
}

/// What the regions of a tile must agree on.
pub struct Junctions {
    /// The regions that have a contour. The others were too thin, and their neighbours close over them.
    traced: FxHashSet<u16>,
    /// Where any contour gets a new neighbour. If a region touches itself at a corner, the one across it gets none there.
    places: FxHashSet<IVec2>,
}

/// What lies across the step that ends at a point.
fn neighbour(contour: &Contour, at: usize) -> RegionVertexId {
    contour.raw_vertices[at % contour.raw_vertices.len()].1
        & (RegionVertexId::REGION_MASK | RegionVertexId::AREA_BORDER)
}

impl Junctions {
    pub fn of(contours: &[Contour]) -> Self {
        let mut places = FxHashSet::default();
        for contour in contours {
            let changes = (0..contour.raw_vertices.len())
                .filter(|at| neighbour(contour, *at) != neighbour(contour, at + 1));
            places.extend(changes.map(|at| contour.raw_vertices[at].0.as_ivec3().xz()));
        }
        Self { traced: contours.iter().map(|contour| contour.region.bits()).collect(), places }
    }
}

pub fn simplify(
    contour: &Contour,
    tolerance: Tolerance,
    Junctions { traced, places }: &Junctions,
) -> Ring {
    let (raw, count) = (&contour.raw_vertices, contour.raw_vertices.len());
    let (point, across) = (|at: usize| raw[at % count].0.as_ivec3(), |at| neighbour(contour, at));
    let mut joints = Vec::from_iter((0..count).filter(|at| places.contains(&point(*at).xz())));
    if joints.len() < 2 {
        let place = |at: &usize| point(*at).xz().to_array();
        joints.extend((0..count).min_by_key(place).into_iter().chain((0..count).max_by_key(place)));
        joints.sort_unstable();
        joints.dedup();
    }
    let mut ring = Ring::new();
    for (&first, last) in
        joints.iter().zip(joints.iter().skip(1).copied().chain([joints[0] + count]))
    {
        let region = (across(last) & RegionVertexId::REGION_MASK).bits() as u16;
        let is_gone = region & RegionId::BORDER_REGION.bits() == 0 && !traced.contains(&region);
        let limits = match region {
            0 if cover_of(contour.area).is_floor => [tolerance.wall, LONGEST_EDGE],
            0 => [tolerance.wall, f64::INFINITY],
            _ if is_gone => [f64::INFINITY; 2],
            _ if across(last).contains(RegionVertexId::AREA_BORDER) => {
                [tolerance.wall, f64::INFINITY]
            }
            _ => [tolerance.between_regions, f64::INFINITY],
        };
        // The region across walks it the other way, and must break ties alike.
        let order = |at: [usize; 2]| at.map(|at| point(at).xz().to_array());
        let is_reversed = order([first, first + 1]) > order([last, last - 1]);
        let (mut line, mut kept) = (Vec::from_iter((first..=last).map(point)), Vec::new());
        if is_reversed {
            line.reverse();
        }
        keep_bends(&line, limits, &mut kept);
        if is_reversed {
            kept.reverse();
        }
        ring.extend(std::iter::once(point(first)).chain(kept));
    }
    ring.dedup_by_key(|corner| corner.xz());
    ring.reverse();
    ring
}

/// Adds those of a line's inner points that it needs, to keep within an error and a length of edge.
fn keep_bends(line: &[IVec3], [error, length]: [f64; 2], kept: &mut Vec<IVec3>) {
    let [first, inner @ .., last] = line else { return };
    let ends = [first, last].map(|end| end.xz().as_dvec2());
    let offsets =
        inner.iter().map(|at| on_segment(ends, at.xz().as_dvec2()).distance(at.xz().as_dvec2()));
    let split = match offsets.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((index, offset)) if offset > error + 1e-9 => index + 1,
        Some(_) if ends[0].distance(ends[1]) > length => line.len() / 2,
        _ => return,
    };
    keep_bends(&line[..=split], [error, length], kept);
    kept.push(line[split]);
    keep_bends(&line[split..], [error, length], kept);
}
