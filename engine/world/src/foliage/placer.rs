//! Placing plants, on a jittered grid.
//!
//! Each species has a lattice with one candidate to a square. Whether that grows depends only on its
//! own place and on the species that it looks to, so any area can be worked out alone.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_core::id::ThingId;
use rainshadow_core::math::Random;
use rstar::RTree;
use rustc_hash::FxHashSet;

use super::species::Affinity;
use super::{Plant, Species, SpeciesSet, Stroke};
use crate::streaming::Footprints;
use crate::terrain::{ExclusionZone, GroundSample, Lease, TerrainData, narrow_seed};
use crate::water::WaterBodies;

/// All that placement reads, in a form that other threads can hold.
#[derive(Clone)]
pub struct FoliagePlacer {
    pub(crate) seed: u64,
    pub(crate) ground: Lease,
    pub(crate) species_set: Arc<SpeciesSet>,
    pub(crate) strokes: Arc<Vec<Stroke>>,
    pub(crate) exclusions: Arc<RTree<ExclusionZone>>,
    pub(crate) footprints: Arc<Footprints>,
    /// Felled plants, and the objects that have left their cells.
    pub(crate) gone: Arc<FxHashSet<ThingId>>,
    pub(crate) waters: Arc<WaterBodies>,
}

/// In metres.
pub(super) const SHORE_WIDTH: f64 = 8.0;

type Neighbours = HashMap<usize, RTree<[f64; 2]>>;

impl FoliagePlacer {
    /// The plants of one species in `area`, less its east and south edges. It is `None` if the
    /// terrain has been edited since, or is about to be.
    pub fn place(&self, species: usize, area: Area) -> Option<Vec<Plant>> {
        profiling::function_scope!();
        let mut plants = self.ground.read(|ground| self.place_on(ground, species, area))?;
        // Only now, so that felling a tree changes nothing of what grows around it.
        if !self.gone.is_empty() {
            plants.retain(|plant| !self.gone.contains(&plant.id));
        }
        Some(plants)
    }

    fn place_on(&self, ground: &TerrainData, species: usize, area: Area) -> Vec<Plant> {
        let mut neighbours = Neighbours::new();
        for (other, margin) in self.species_set.placed_with(species).into_iter().rev() {
            let plants = self.place_species(ground, other, area.grown(margin), &neighbours);
            if other == species {
                return plants;
            }
            let points = plants.iter().map(|plant| plant.position.xz().to_array());
            neighbours.insert(other, RTree::bulk_load(points.collect()));
        }
        unreachable!("a species is among its own margins")
    }

    fn place_species(
        &self,
        ground: &TerrainData,
        index: usize,
        area: Area,
        neighbours: &Neighbours,
    ) -> Vec<Plant> {
        let (species, mut plants) = (&self.species_set.species[index], Vec::new());
        let Some(area) = area.intersection(ground.heights.area()).filter(|_| species.density > 0.0)
        else {
            return plants;
        };
        let applies = |stroke: &&Stroke| {
            stroke.species.is_none_or(|own| own == index) && stroke.area().touches(area)
        };
        let strokes: Vec<_> = self.strokes.iter().filter(applies).collect();
        let footprints = LazyCell::new(|| {
            RTree::bulk_load(self.footprints.touching(area.grown(species.clearance), &self.gone))
        });
        let seed = self.seed ^ u64::from(crc32fast::hash(species.name.as_bytes())) << 20;
        // A candidate strays within its square only so far that it keeps its distance from the next.
        let pitch = species.density.sqrt().recip().max(species.spacing);
        let stray = 1.0 - species.spacing / pitch;
        for row in (area.min.y / pitch).floor() as i64 - 1..=(area.max.y / pitch) as i64 {
            // Each row is slid along by itself, so that no columns show.
            let slide = f64::from(Random::for_cell(seed, i64::MIN, row).unit());
            for column in (area.min.x / pitch).floor() as i64 - 2..=(area.max.x / pitch) as i64 {
                let mut random = Random::for_cell(seed, column, row);
                let within = Vec2::new(random.unit(), random.unit()).as_dvec2() * stray
                    + (1.0 - stray) / 2.0;
                let position = (DVec2::new(column as f64 + slide, row as f64) + within) * pitch;
                if position.cmplt(area.min).any() || position.cmpge(area.max).any() {
                    continue;
                }
                let lot = random.unit();
                let mut chance = wild_chance(species, position, narrow_seed(seed));
                chance =
                    strokes.iter().fold(chance, |chance, stroke| stroke.apply(chance, position));
                if lot >= chance {
                    continue;
                }
                let spot = ground.spot(position);
                let is_chosen = || {
                    species.layers.is_empty()
                        || lot
                            < chance
                                * ground.share_of_layers(
                                    &species.layers,
                                    spot,
                                    narrow_seed(self.seed),
                                )
                };
                if self.suits(ground, species, spot)
                    && self.likes_its_neighbours(ground, species, position, neighbours)
                    && is_chosen()
                    && is_clear(&self.exclusions, species, spot)
                    && is_clear(&footprints, species, spot)
                {
                    plants.push(pose(species, spot, &mut random));
                }
            }
        }
        plants
    }

    fn likes_its_neighbours(
        &self,
        ground: &TerrainData,
        species: &Species,
        position: DVec2,
        neighbours: &Neighbours,
    ) -> bool {
        species.near.iter().all(|rule| {
            let distance =
                if species.looks_around_each(rule, &self.species_set.species[rule.species]) {
                    self.distance_to_nearest(ground, rule, position)
                } else {
                    let nearest = neighbours[&rule.species].nearest_neighbor(&position.to_array());
                    nearest.map_or(f64::INFINITY, |other| position.distance((*other).into()))
                };
            distance >= rule.min && rule.max.is_none_or(|max| distance <= max)
        })
    }

    /// Exact within the rule's reach. It searches ever wider, and stops at the first plant.
    fn distance_to_nearest(&self, ground: &TerrainData, rule: &Affinity, position: DVec2) -> f64 {
        let reach = rule.reach() + 1e-6;
        let mut radius = reach.min(2.0 / self.species_set.species[rule.species].density.sqrt());
        loop {
            let others =
                self.place_on(ground, rule.species, Area::around(position, DVec2::splat(radius)));
            let nearest = others
                .iter()
                .map(|other| position.distance(other.position.xz()))
                .fold(f64::INFINITY, f64::min);
            if nearest < radius || radius >= reach {
                return nearest;
            }
            radius = reach.min(4.0 * radius);
        }
    }

    fn suits(
        &self,
        ground: &TerrainData,
        species: &Species,
        GroundSample { position, altitude, slope, .. }: GroundSample,
    ) -> bool {
        let within = |[min, max]: [f32; 2], value| (min..=max).contains(&value);
        if !within(species.slope, slope)
            || !within(species.altitude, altitude)
            || ground.is_hole(position)
        {
            return false;
        }
        let above_water =
            self.waters.still_at(position).map(|still| f64::from(altitude) - still.level);
        above_water.is_none_or(|height| height > 0.0)
            && species.shore.is_none_or(|most| {
                above_water.is_some_and(|height| height <= most)
                    && self.is_by_water(ground, position)
            })
    }

    fn is_by_water(&self, ground: &TerrainData, position: DVec2) -> bool {
        const PROBES: u32 = 16;
        let probe = |index: u32| {
            DVec2::from_angle(f64::from(index) * 2.4) * SHORE_WIDTH * f64::from(index + 1)
                / f64::from(PROBES)
        };
        (0..PROBES).map(|index| position + probe(index)).any(|place| {
            self.waters
                .still_at(place)
                .is_some_and(|still| still.level > ground.heights.height_at(place).into())
        })
    }
}

fn is_clear(exclusions: &RTree<ExclusionZone>, species: &Species, spot: GroundSample) -> bool {
    let around = Area::around(spot.position, DVec2::splat(species.clearance)).envelope();
    let heights =
        [spot.altitude, spot.altitude + species.model.heights[1] * species.scale[1]].map(f64::from);
    let mut near = exclusions.locate_in_envelope_intersecting(&around);
    !near.any(|zone| zone.excludes(spot.position, heights, species.clearance))
}

fn wild_chance(species: &Species, position: DVec2, seed: u32) -> f32 {
    let chance = species.masks.iter().map(|mask| mask.at(position)).product::<f32>()
        * f32::from(species.is_wild);
    species
        .patches
        .filter(|_| chance > 0.0)
        .map_or(chance, |patches| chance * patches.share(position, seed))
}

fn pose(species: &Species, spot: GroundSample, random: &mut Random) -> Plant {
    let (yaw, scale) = (360.0 * random.unit(), random.between(species.scale[0], species.scale[1]));
    let tilt = random.between(species.tilt[0], species.tilt[1]).to_radians().tan();
    let lean = Vec2::from_angle(TAU * random.unit()) * tilt - spot.gradient * species.follows_slope;
    Plant {
        species: species.name.clone(),
        position: DVec3::new(spot.position.x, spot.altitude.into(), spot.position.y),
        id: ThingId::drawn(random.bits()),
        yaw: yaw.into(),
        scale: scale.into(),
        up: Vec3::new(lean.x, 1.0, lean.y).normalize().as_dvec3(),
    }
}
