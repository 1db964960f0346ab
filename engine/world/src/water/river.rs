//! A river's course, and the bed that it may carve.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;

use super::WaterBodies;
use crate::decals::stations;
use crate::terrain::{RoadBed, TerrainData};

/// In metres.
const LONGEST_STRETCH: f64 = 4.0;
/// A bed may be as long as a river's half width over this.
const BED_SHARE: f64 = 4.0;
/// A river that comes to a lake from above falls this much more for each metre of its approach.
const APPROACH_SLOPE: f64 = 0.05;
/// In metres.
const SUNK: f64 = 0.03;
/// A carved river's surface lies this many metres below its lower bank.
const FREEBOARD: f64 = 0.3;

/// A point that it runs through.
#[derive(Clone, Copy)]
pub(crate) struct Waypoint {
    pub position: DVec2,
    pub width: f64,
    /// In m/s.
    pub flow: f64,
}

/// A cross-section.
#[derive(Clone, Copy)]
pub struct RiverSection {
    /// The middle of the surface.
    pub centre: DVec3,
    /// The unit vector, in X and Z, to the right.
    pub right: DVec2,
    /// As far as the water could reach. The banks may stop it sooner.
    pub half_width: f64,
    pub flow: f64,
    /// The seconds that water takes to get here from the source.
    pub travel: f64,
}

/// From the higher end to the lower, with the beds to carve. The surface never rises. There is one
/// list of sections for each reach between `lakes`, which hold the sea too.
pub(crate) fn course(
    mut points: Vec<Waypoint>,
    depth: f64,
    carves: bool,
    ground: &TerrainData,
    lakes: &WaterBodies,
) -> (Vec<Vec<RiverSection>>, Vec<RoadBed>) {
    let height = |position| ground.natural_height(position);
    if height(points[0].position) < height(points[points.len() - 1].position) {
        points.reverse();
    }
    let positions = Vec::from_iter(points.iter().map(|point| point.position));
    let spacing = ground.heights.spacing().max_element();
    let (mut sections, mut span) = (Vec::<RiverSection>::new(), 0);
    for station in stations(&positions, LONGEST_STRETCH) {
        let (from, to) = (points[span], points[span + 1]);
        let [behind, ahead] = [from, to].map(|end| end.position.distance(station.position));
        let between = |from: f64, to: f64| from + (to - from) * behind / (behind + ahead);
        let (half_width, flow) = (between(from.width, to.width) / 2.0, between(from.flow, to.flow));
        span = (span + usize::from(ahead < 1e-6)).min(points.len() - 2);

        // Ground is shaped only at its samples, so a carved bank lies a little farther out.
        let half_width = half_width + if carves { spacing } else { 0.0 };
        let right = station.right.as_dvec2();
        let [left_bank, middle, right_bank] =
            [-1.0, 0.0, 1.0].map(|side| height(station.position + right * side * half_width));
        let own =
            if carves { left_bank.min(middle).min(right_bank) - FREEBOARD } else { middle + depth };
        let (level, travel) = sections.last().map_or((own, 0.0), |last| {
            (
                own.min(last.centre.y),
                last.travel + last.centre.xz().distance(station.position) / flow.max(0.05),
            )
        });
        sections.push(RiverSection {
            centre: station.position.extend(level).xzy(),
            right,
            half_width,
            flow,
            travel,
        });
    }
    let is_in_lake = meet_lakes(&mut sections, ground, lakes);
    let bed = |ends: &[RiverSection]| {
        let half_width = 0.3 * ends[0].half_width;
        let shoulder = ends[0].half_width - half_width + 0.25 * spacing;
        RoadBed {
            ends: [ends[0], ends[1]].map(|end| end.centre - DVec3::Y * depth),
            half_width,
            shoulder,
            is_channel: true,
        }
    };
    // Every bed visits all the ground within its width, so a wide river's beds are longer.
    let (mut beds, mut start) = (Vec::new(), 0);
    while carves && start + 1 < sections.len() {
        let stride = ((sections[start].half_width / BED_SHARE / LONGEST_STRETCH) as usize).max(1);
        let end = (start + stride).min(sections.len() - 1);
        beds.push(bed(&[sections[start], sections[end]]));
        start = end;
    }
    (reaches(&sections, &is_in_lake), beds)
}

/// Brings the surface down to each lake that it runs into. Returns which sections lie in one.
fn meet_lakes(
    sections: &mut [RiverSection],
    ground: &TerrainData,
    lakes: &WaterBodies,
) -> Vec<bool> {
    let lake_level = |section: &RiverSection| {
        let position = section.centre.xz();
        let level = lakes.still_at(position)?.level;
        let floor =
            ground.levelled_height(position, lakes.beds.near(Area::between(position, position)));
        (floor < level).then_some(level)
    };
    let levels = Vec::from_iter(sections.iter().map(lake_level));
    let (mut drop, mut below) = (0f64, DVec2::ZERO);
    for (section, level) in sections.iter_mut().zip(&levels).rev() {
        // What it lacks at the shore is made up gradually, so that it keeps its own fall further up.
        let run = section.centre.xz().distance(std::mem::replace(&mut below, section.centre.xz()));
        drop = level.map_or(drop - run * APPROACH_SLOPE, |level| section.centre.y - level).max(0.0);
        section.centre.y -= drop;
    }
    let mut lowest = f64::INFINITY;
    for section in sections {
        lowest = lowest.min(section.centre.y);
        section.centre.y = lowest;
    }
    levels.iter().map(Option::is_some).collect()
}

/// Each reach ends in the lake, just under its surface.
fn reaches(sections: &[RiverSection], is_in_lake: &[bool]) -> Vec<Vec<RiverSection>> {
    let section = |index: usize| {
        let sunk = if is_in_lake[index] { SUNK } else { 0.0 };
        RiverSection { centre: sections[index].centre - DVec3::Y * sunk, ..sections[index] }
    };
    let (mut reaches, mut start) = (Vec::new(), 0usize);
    for run in is_in_lake.chunk_by(|a, b| a == b) {
        if !run[0] {
            reaches.push(
                (start.saturating_sub(1)..sections.len().min(start + run.len() + 1))
                    .map(section)
                    .collect(),
            );
        }
        start += run.len();
    }
    reaches
}
