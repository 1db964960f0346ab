//! Bridges, where a road crosses water. The road itself stops at either end of each.

use glam::{DVec2, Vec3, Vec3Swizzles};
use rainshadow_asset::material::Material;
use rainshadow_asset::model::{DeckStation, bridge};
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_core::error::Result;
use rainshadow_core::fields::Table;
use rainshadow_core::math::smoothstep;

use super::derived::{Derived, Structure};
use crate::decals::{SplineSample, stations};
use crate::terrain::TerrainData;
use crate::water::WaterBodies;

/// Metres between the places at which a road looks for water.
const STEP: f64 = 1.5;
/// Of the deck's top over the water, in metres.
const HEADROOM: f64 = 1.6;
/// The steepest that a deck climbs to that.
const RAMP: f64 = 0.12;

/// A stretch of road that a bridge will carry.
pub(super) struct Crossing {
    stations: Vec<SplineSample>,
    /// The highest water under it.
    level: f64,
}

/// The parts of a road that are on land, and its crossings.
pub(super) fn split(
    mut points: Vec<DVec2>,
    ground: &TerrainData,
    waters: &WaterBodies,
) -> (Vec<Vec<DVec2>>, Vec<Crossing>) {
    points.dedup_by(|a, b| a.distance(*b) < 1e-3);
    if waters.bodies.is_empty() || points.len() < 2 {
        return (vec![points], Vec::new());
    }
    let all = stations(&points, STEP);
    let water = |station: &SplineSample| {
        let level = waters.still_at(station.position)?.level;
        let is_on_terrain = ground.heights.area().contains(station.position);
        (is_on_terrain && level > ground.heights.height_at(station.position).into())
            .then_some(level)
    };
    // A carved bank is about a sample wide, and the bridge has to clear it.
    let approach = 5.0 + (0.5 * ground.heights.spacing().max_element()).min(15.0);
    let mut spans = Vec::<([usize; 2], f64)>::new();
    for (station, level) in all.iter().filter_map(|station| Some((station, water(station)?))) {
        let first = all.partition_point(|other| other.along < station.along - approach);
        let last = all.partition_point(|other| other.along <= station.along + approach) - 1;
        match spans.last_mut().filter(|([_, end], _)| first <= *end + 1) {
            Some(([_, end], highest)) => (*end, *highest) = (last, highest.max(level)),
            None => spans.push(([first, last], level)),
        }
    }
    if spans.is_empty() {
        return (vec![points], Vec::new());
    }
    let (mut parts, mut crossings, mut start) = (Vec::new(), Vec::new(), 0);
    for ([first, last], level) in spans {
        parts.push(&all[start..=first]);
        crossings.push(Crossing { stations: thinned(&all[first..=last]), level });
        start = last;
    }
    parts.push(&all[start..]);
    let parts = parts.into_iter().filter(|part| part[part.len() - 1].along - part[0].along > 0.1);
    (parts.map(|part| thinned(part).iter().map(|at| at.position).collect()).collect(), crossings)
}

/// Its ends, and between them a station every few metres.
fn thinned(all: &[SplineSample]) -> Vec<SplineSample> {
    let (mut kept, last) = (all.to_vec(), all[all.len() - 1]);
    kept.dedup_by(|next, kept| next.along - kept.along < STEP || last.along - next.along < STEP);
    kept.push(last);
    kept
}

/// The crossings of one table's roads, each with its width.
pub(crate) struct Bridges<'a> {
    pub(super) table: Table<'a>,
    pub(super) material: Material,
    pub(super) crossings: Vec<(Crossing, f64)>,
}

impl<'a> Bridges<'a> {
    /// Once the ground has its final shape.
    pub fn build(self, derived: &mut Derived<'a>, ground: &TerrainData) -> Result<()> {
        let albedo = self.material.maps().albedo.as_ref().filter(|_| !self.crossings.is_empty());
        let paving = albedo.map_or(Vec3::splat(0.1), |albedo| {
            let [red, green, blue, _] = albedo.resized([1, 1]).texels()[0];
            [red, green, blue].map(srgb_to_linear).into()
        });
        for (Crossing { stations, level }, width) in &self.crossings {
            let floor =
                |station: &SplineSample| f64::from(ground.heights.height_at(station.position));
            let (first, last) = (&stations[0], &stations[stations.len() - 1]);
            let (length, ends) = (last.along - first.along, [floor(first), floor(last)]);
            let lift = (level + HEADROOM - ends[0].midpoint(ends[1])).max(0.0);
            let ramp = (lift / RAMP).max(STEP).min(length / 2.0);
            let (origin, heading) =
                (first.position, (last.position - first.position).normalize_or(DVec2::X));
            let turned = |at: DVec2| DVec2::new(at.dot(heading), at.dot(heading.perp()));
            let deck = |station: &SplineSample| {
                let along = station.along - first.along;
                let risen = smoothstep(0.0, ramp as f32, along.min(length - along) as f32);
                let y = (ends[1] - ends[0]) * along / length + lift * f64::from(risen) + 0.03;
                DeckStation {
                    centre: turned(station.position - origin).extend(y).xzy().as_vec3(),
                    right: turned(station.right.as_dvec2()).as_vec2(),
                    floor: (floor(station) - ends[0]) as f32,
                }
            };
            let model = bridge(&Vec::from_iter(stations.iter().map(deck)), *width as f32, paving);
            let structure = Structure {
                model: model.map_err(|cause| self.table.error(format!("its bridge: {cause}")))?,
                position: origin.extend(ends[0]).xzy(),
                rotation: heading.to_angle().to_degrees(),
            };
            derived.add_structure(&self.table, structure, Vec::new());
        }
        Ok(())
    }
}
