//! Asking after plants, and painting them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec2;
use rainshadow_core::error::{Result, check_range};
use rainshadow_core::geometry::{Area, COORDINATES};
use rayon::prelude::*;
use rstar::RTree;

use super::World;
use crate::brush::{Brush, Dab};
use crate::foliage::{FoliagePlacer, Plant};

/// About how many candidates are tried in one piece of work.
const TILE_CANDIDATES: f64 = 65_536.0;

impl World {
    pub(crate) fn placer(&self) -> FoliagePlacer {
        let exclusions = self.exclusions.get_or_init(|| {
            let footprints = self.objects.iter().filter_map(|(_, object)| object.exclusion_zone());
            Arc::new(RTree::bulk_load(footprints.chain(self.decals.exclusions()).collect()))
        });
        FoliagePlacer {
            seed: self.seed,
            ground: self.terrain.lease(),
            species_set: self.species_set.clone(),
            strokes: self.strokes.clone(),
            exclusions: exclusions.clone(),
            footprints: self.footprints.clone(),
            waters: self.waters.clone(),
        }
    }

    pub(super) fn exclusions_changed(&mut self, areas: impl IntoIterator<Item = Area>) {
        for area in areas {
            self.exclusions.take();
            self.growth.add(area);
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
        let placer = self.placer();
        Ok(self
            .tiles(corner, opposite)?
            .flat_map(move |(species, tile)| placer.place(species, tile).unwrap_or_default()))
    }

    /// How many of each species [`Self::plants`] would give.
    pub fn count_plants(&self, corner: DVec2, opposite: DVec2) -> Result<BTreeMap<String, u64>> {
        let (placer, tiles) = (self.placer(), Vec::from_iter(self.tiles(corner, opposite)?));
        let count = |(species, tile): &(usize, Area)| {
            placer.place(*species, *tile).map_or(0, |plants| plants.len() as u64)
        };
        let mut counts = vec![0; self.species_set.species.len()];
        for ((species, _), count) in
            tiles.iter().zip(tiles.par_iter().map(count).collect::<Vec<_>>())
        {
            counts[*species] += count;
        }
        Ok(self.species().map(str::to_owned).zip(counts).collect())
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
        let species = self.species_set.species.iter().enumerate();
        Ok(species
            .filter_map(move |(index, species)| Some((index, species.density, area?)))
            .flat_map(|(index, density, area)| {
                let side = (TILE_CANDIDATES / density.max(1e-9)).sqrt();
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
