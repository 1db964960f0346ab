//! Asking after plants, and painting them.

use std::collections::BTreeMap;
use std::sync::PoisonError;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::DVec2;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::{Area, COORDINATES};
use rayon::prelude::*;

use super::World;
use crate::brush::{Brush, Dab};
use crate::foliage::{FoliagePlacer, Plant};
use crate::terrain::ZoneEdit;

/// About how many candidates are tried in one piece of work.
const TILE_CANDIDATES: f64 = 65_536.0;
/// And at most about how many, with those of the species that it looks to.
const TILE_NEIGHBOURS: f64 = 500_000.0;
/// More would take hours to count.
const MAX_COUNTED: f64 = 1e11;

impl World {
    pub(crate) fn placer(&self) -> FoliagePlacer {
        let exclusions = self
            .exclusions
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(|| self.objects.exclusion_zones().chain(self.decals.exclusions()).collect());
        FoliagePlacer {
            seed: self.seed,
            ground: self.terrain.lease(),
            species_set: self.species_set.clone(),
            strokes: self.strokes.clone(),
            exclusions,
            gone: self.gone.clone(),
            footprints: self.footprints.clone(),
            waters: self.waters.clone(),
        }
    }

    pub(super) fn exclusions_changed(&mut self, edits: impl IntoIterator<Item = ZoneEdit>) {
        let tree = self.exclusions.get_mut().unwrap_or_else(PoisonError::into_inner);
        for edit in edits {
            tree.edit(edit);
            self.growth.add(edit.area());
        }
    }

    /// The side of the cells of [`Self::count_plants_in_cell`], in metres.
    pub const PLANT_CELL: f64 = 64.0;

    /// The names of the species. Those of a biome have its name and a slash before them.
    pub fn species(&self) -> impl Iterator<Item = &str> {
        self.species_set.species.iter().map(|species| &*species.name)
    }

    /// The plants between two corners, less those on the east and south edges, a species at a time.
    /// They are worked out as they are asked for, so the area may be of any size.
    pub fn plants(&self, corner: DVec2, opposite: DVec2) -> Result<impl Iterator<Item = Plant>> {
        self.plants_of(Vec::from_iter(0..self.species_set.species.len()), corner, opposite)
    }

    pub(super) fn plants_of(
        &self,
        chosen: Vec<usize>,
        corner: DVec2,
        opposite: DVec2,
    ) -> Result<impl Iterator<Item = Plant>> {
        let (placer, tiles) = (self.placer(), self.tiles(corner, opposite)?);
        let tiles = tiles.filter(move |(species, _)| chosen.contains(species));
        Ok(tiles.flat_map(move |(species, tile)| placer.place(species, tile).unwrap_or_default()))
    }

    /// How many of each species [`Self::plants`] would give. It refuses an area that has room for more
    /// than 10¹¹ plants.
    pub fn count_plants(&self, corner: DVec2, opposite: DVec2) -> Result<BTreeMap<String, u64>> {
        let (placer, all, tiles) =
            (self.placer(), &self.species_set.species, self.tiles(corner, opposite)?);
        let area = Area::between(corner, opposite).intersection(self.terrain.data.heights.area());
        let room = area.map_or(0.0, |area| (area.max - area.min).element_product())
            * all.iter().map(|species| species.density).sum::<f64>();
        if room > MAX_COUNTED {
            let cause = format!(
                "it has room for {room:.1e} plants, and the limit is {MAX_COUNTED:e}; count a smaller one"
            );
            return Err(Error::argument("area", cause));
        }
        let counts = Vec::from_iter(all.iter().map(|_| AtomicU64::new(0)));
        tiles.par_bridge().for_each(|(species, tile)| {
            let count = placer.place(species, tile).map_or(0, |plants| plants.len() as u64);
            counts[species].fetch_add(count, Ordering::Relaxed);
        });
        Ok(self
            .species()
            .map(str::to_owned)
            .zip(counts.into_iter().map(AtomicU64::into_inner))
            .collect())
    }

    /// The same for the cell that is `east` and `south` of the terrain's corner, counting from 0.
    pub fn count_plants_in_cell(&self, east: u32, south: u32) -> Result<BTreeMap<String, u64>> {
        let corner = DVec2::new(east.into(), south.into()) * Self::PLANT_CELL;
        self.count_plants(corner, corner + Self::PLANT_CELL)
    }

    /// Raises a species' chance within `radius` of `centre`, by `strength` (0 to 1) of the way to
    /// its full density. The brush overrides masks and biomes; every other rule still holds.
    pub fn paint_plants(
        &mut self,
        species: &str,
        centre: DVec2,
        radius: f64,
        strength: f64,
    ) -> Result<()> {
        self.add_stroke(Some(species), centre, radius, strength, 1.0)
    }

    /// Removes the share `strength` of a species' plants, or of all plants, within `radius` of `centre`.
    pub fn erase_plants(
        &mut self,
        species: Option<&str>,
        centre: DVec2,
        radius: f64,
        strength: f64,
    ) -> Result<()> {
        self.add_stroke(species, centre, radius, strength, -1.0)
    }

    fn add_stroke(
        &mut self,
        species: Option<&str>,
        centre: DVec2,
        radius: f64,
        strength: f64,
        sign: f64,
    ) -> Result<()> {
        check_range("strength", strength, 0.0..=1.0)?;
        let brush = Brush::Plants(species.map(str::to_owned));
        self.dab(Dab::new(brush, centre, radius).strength(strength * sign))
    }

    /// Cuts an area into pieces of work for each species.
    fn tiles(&self, corner: DVec2, opposite: DVec2) -> Result<impl Iterator<Item = (usize, Area)>> {
        [corner, opposite]
            .iter()
            .flat_map(DVec2::to_array)
            .try_for_each(|value| check_range("corner", value, COORDINATES))?;
        let area = Area::between(corner, opposite).intersection(self.terrain.data.heights.area());
        let reach = (0..self.species_set.species.len())
            .map(|species| self.species_set.influence(species))
            .reduce(f64::max);
        area.zip(reach).map_or(Ok(()), |(area, reach)| self.footprints.check(area.grown(reach)))?;
        let species = self.species_set.species.iter().enumerate();
        Ok(species
            .filter_map(move |(index, species)| Some((index, species.density, area?)))
            .flat_map(|(index, density, area)| {
                let placed = self.species_set.placed_with(index);
                let joint: f64 =
                    placed.iter().map(|(other, _)| self.species_set.species[*other].density).sum();
                let side =
                    (TILE_CANDIDATES / density.max(1e-9)).min(TILE_NEIGHBOURS / joint).sqrt();
                let [columns, rows] = ((area.max - area.min) / side).ceil().as_u64vec2().into();
                (0..columns * rows).map(move |tile| {
                    let place = DVec2::new((tile % columns) as f64, (tile / columns) as f64);
                    (
                        index,
                        Area {
                            min: area.min + place * side,
                            max: (area.min + (place + 1.0) * side).min(area.max),
                        },
                    )
                })
            }))
    }
}
