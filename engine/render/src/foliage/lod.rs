//! The distances at which a species is streamed, and at which it changes LOD.

use glam::{DVec2, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_world::Settings;
use rainshadow_world::views::foliage::{FoliageCell, Species, SpeciesSet};
use rainshadow_world::views::terrain::Heightfield;

use super::ShadowTarget;
use super::grass::BladeDensity;
use crate::frame_data::Viewpoint;

/// An orthographic view has the plants that a perspective one would, where its pixels are as large.
/// This is such a view's pixel, in radians.
const USUAL_PIXEL: f64 = 1.6e-3;
/// The simple mesh starts at this share of the impostor's distance.
const SIMPLE_SHARE: f64 = 0.4;
/// An impostor has depth up to this multiple of that distance.
const RELIEF_REACH: f64 = 2.5;

#[derive(Clone, Copy)]
pub(super) struct ImpostorSize {
    /// Of one view in the atlas, in texels.
    pub side: u32,
    /// The size on screen at which it takes over from the mesh.
    pixels: f64,
}

/// How a species is streamed and drawn.
pub(super) struct SpeciesLod {
    pub reach: f64,
    detail: f64,
    cell_side: u32,
    pub impostor: Option<ImpostorSize>,
    pub has_relief: bool,
    /// For grass, the share of its blades that it has.
    blades: Option<f64>,
}

impl SpeciesLod {
    pub fn new(species_set: &SpeciesSet, index: usize, settings: &Settings) -> Self {
        /// Cells are kept to about this many candidates, so that each is quick to place.
        const CELL_CANDIDATES: f64 = 8192.0;
        let species = &species_set.species[index];
        let (reach, size) = (
            (species.look.distance * settings.foliage_distance).min(species.look.farthest),
            species.model.size() * species.scale[1],
        );
        let mut cell_side = ((reach / 3.0) as u32).next_power_of_two().clamp(4, 1024);
        while species_set.candidates(index, cell_side.into()) > CELL_CANDIDATES
            && f64::from(cell_side) > (reach / 16.0).max(4.0)
        {
            cell_side /= 2;
        }
        let is_seen_from_afar = species.look.distance > 100.0 && !species.look.is_grass;
        Self {
            reach,
            detail: settings.foliage_detail,
            cell_side,
            has_relief: settings.impostor_depth,
            blades: species.look.is_grass.then_some(settings.grass_blades),
            impostor: is_seen_from_afar.then_some(if size < 7.0 {
                ImpostorSize { side: 64, pixels: 44.0 }
            } else {
                ImpostorSize { side: 128, pixels: 140.0 }
            }),
        }
    }

    /// As the camera sees them, if it is grass.
    pub fn blades(&self, species: &Species, viewpoint: &Viewpoint) -> Option<BladeDensity> {
        self.blades
            .map(|share| BladeDensity::new(species, share, viewpoint, pixel_radians(viewpoint)))
    }

    /// The distances at which a plant of unit scale goes on to its simple mesh, its impostor and its flat
    /// impostor; or grass to its simpler blades.
    pub fn lod_distances(
        &self,
        species: &Species,
        viewpoint: &Viewpoint,
        shadow: Option<ShadowTarget>,
    ) -> [f64; 3] {
        const NEVER: f64 = 1e12;
        let impostor = self.impostor.map(|ImpostorSize { pixels, .. }| {
            self.detail * f64::from(species.model.size()) / (pixels * pixel_radians(viewpoint))
        });
        // A shadow flattens with the impostor that it falls on.
        let relief = if self.has_relief { RELIEF_REACH } else { 0.0 };
        match (impostor, shadow, self.blades(species, viewpoint)) {
            (Some(_), Some(shadow), _) if shadow.is_canopy() => [0.0; 3],
            (Some(start), Some(ShadowTarget { is_near: false, .. }), _) => {
                [0.0, 0.0, relief * start]
            }
            (_, Some(_), _) => [0.0, NEVER, NEVER],
            (Some(start), None, _) => [SIMPLE_SHARE, 1.0, relief].map(|share| share * start),
            (None, None, Some(blades)) => {
                let [first, second] = blades.level_distances(species);
                [first, second, NEVER]
            }
            (None, None, None) => [
                0.25 * self.detail * species.look.distance / f64::from(species.scale[1]),
                NEVER,
                NEVER,
            ],
        }
    }
}

fn pixel_radians(viewpoint: &Viewpoint) -> f64 {
    if viewpoint.is_orthographic { USUAL_PIXEL } else { viewpoint.shown_pixel_size() }
}

pub(super) fn fixed_distance(viewpoint: &Viewpoint) -> Option<f64> {
    viewpoint.is_orthographic.then(|| viewpoint.shown_pixel_size() / USUAL_PIXEL)
}

/// The cells of one species that a view may see or get shadows from, with how far off each is.
pub(super) fn cells_in_reach<'a>(
    species: usize,
    lod: &'a SpeciesLod,
    viewpoint: &'a Viewpoint,
    heights: &'a Heightfield,
) -> impl Iterator<Item = (FoliageCell, f64)> {
    let (camera, side) = (viewpoint.camera, f64::from(lod.cell_side));
    // They are asked for a little early, to be there in time.
    let (reach, fixed) = (lod.reach + side / 2.0, fixed_distance(viewpoint));
    let around = match fixed {
        None => Some(Area::around(camera.position.xz(), DVec2::splat(reach))),
        Some(distance) => {
            let [near, far] = viewpoint
                .world_depths
                .map(|depth| (camera.position + camera.forward() * depth.max(0.0)).xz());
            let seen = Area::between(near, far).grown(viewpoint.half_extent.length() + side / 2.0);
            seen.intersection(Area::around(
                seen.min.midpoint(seen.max),
                DVec2::splat(2.0 * lod.reach),
            ))
            .filter(|_| distance < lod.reach)
        }
    };
    let corners = around
        .and_then(|area| area.intersection(heights.area()))
        .map(|area| [area.min, area.max].map(|corner| (corner / side).as_ivec2()));
    let places = corners.into_iter().flat_map(|[first, last]| {
        (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| [x, z]))
    });
    places.filter_map(move |place| {
        let cell = FoliageCell { species, place, side: lod.cell_side };
        let (across, bounds) =
            (cell.area().distance_to(camera.position.xz()), heights.bounds(cell.area()));
        let distance = across.hypot((camera.position.y - f64::from(bounds.high)).max(0.0));
        (fixed.is_some() || distance < reach).then_some((cell, distance))
    })
}
