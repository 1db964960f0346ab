//! Voronoi fracture. The sites are stratified through the volume, so the pieces are even in metres.
//! Each cell is a box clipped by its bisectors, the nearest first, until no other site can reach it.

use glam::DVec3;
use rainshadow_core::geometry::{Bounds, Bvh};
use rainshadow_core::math::Random;
use rayon::prelude::*;

use super::clip::{clip_all, halves};
use super::solid::{Face, Solid};
use crate::plane::Plane;

struct Cell {
    planes: Vec<Plane>,
    bounds: Bounds,
}

/// What lies in each of `count` cells.
pub fn voronoi(solids: &[Solid], count: usize, seed: u64, tolerance: f64) -> Vec<Vec<Solid>> {
    let sites = sites(solids, count, seed, tolerance);
    let index = Bvh::new(sites.iter().copied().map(Bounds::of_point));
    let bounds = bounds_of(solids).grown(100.0 * tolerance);
    let cells = (0..sites.len()).into_par_iter();
    let cells = cells.filter_map(|site| cell(site, &sites, &index, bounds, tolerance));
    carve(solids, &cells.collect::<Vec<_>>(), tolerance)
}

fn bounds_of(solids: &[Solid]) -> Bounds {
    solids.iter().map(Solid::bounds).collect()
}

pub fn volume_of(solids: &[Solid]) -> f64 {
    solids.iter().map(|solid| solid.mass().volume).sum()
}

/// Halves the solids across their longest side, and shares the sites by volume, until each has one.
/// Sites that are near each other in the list are near each other in space.
fn sites(solids: &[Solid], count: usize, seed: u64, tolerance: f64) -> Vec<DVec3> {
    if solids.is_empty() {
        return Vec::new();
    }
    let (mut random, bounds) = (Random::new(seed), bounds_of(solids));
    if count == 1 {
        let shares = DVec3::from([(); 3].map(|()| random.unit().into()));
        let masses = solids.iter().map(Solid::mass);
        let largest = masses.max_by(|a, b| a.volume.total_cmp(&b.volume));
        let centre = largest.map_or(bounds.centre(), |mass| mass.centre);
        return vec![
            centre.clamp(bounds.min, bounds.max).lerp(bounds.min + bounds.size() * shares, 0.6),
        ];
    }
    let share = (count / 2) as f64 / count as f64 + f64::from(random.between(-0.05, 0.05));
    let axis = DVec3::AXES[bounds.size().max_position()];
    let [low, high] =
        halves(solids, Plane::through(bounds.min.lerp(bounds.max, share), axis), tolerance);
    let share = volume_of(&low) / (volume_of(&low) + volume_of(&high));
    let below = ((share * count as f64).round() as usize).clamp(1, count - 1);
    let seeds = [random.bits(), random.bits()];
    let (low, high) = rayon::join(
        || sites(&low, below, seeds[0], tolerance),
        || sites(&high, count - below, seeds[1], tolerance),
    );
    [low, high].concat()
}

fn cell(own: usize, sites: &[DVec3], index: &Bvh, bounds: Bounds, tolerance: f64) -> Option<Cell> {
    let (site, mut cell) = (sites[own], Solid::cuboid(bounds));
    let reach = |cell: &Solid| cell.points.iter().map(|at| at.distance(site)).fold(0.0, f64::max);
    let (mut searched, mut radius) = (0.0, bounds.size().length() / sites.len() as f64);
    while searched < 2.0 * reach(&cell) {
        let near = index.select(|bounds| bounds.distance_to(site) <= 1.001 * radius);
        let mut near = Vec::from_iter(near.map(|other| (sites[other].distance(site), other)));
        near.retain(|(distance, _)| *distance > searched && *distance <= radius);
        near.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for (distance, other) in near {
            let normal = (sites[other] - site) / distance;
            let bisector = Plane::through(site.midpoint(sites[other]), normal);
            if cell.points.iter().any(|point| bisector.height(*point) > tolerance) {
                cell = cell.clipped(bisector, tolerance)?;
            }
        }
        (searched, radius) = (radius, 2.0 * radius);
    }
    let planes = cell.faces.iter().filter_map(Face::cap);
    Some(Cell { planes: planes.collect(), bounds: cell.bounds() })
}

/// Trims the solids to each half of the cells in turn, so that no cell is cut from the whole mesh.
fn carve(solids: &[Solid], cells: &[Cell], tolerance: f64) -> Vec<Vec<Solid>> {
    if cells.len() <= 4 {
        return cells.iter().map(|cell| clip_all(solids, &cell.planes, tolerance)).collect();
    }
    let carve_half = |cells: &[Cell]| {
        let bounds = Bounds::from_iter(cells.iter().map(|cell| cell.bounds));
        let Bounds { min, max } = bounds.grown(100.0 * tolerance);
        let sides = Vec::from_iter(Plane::around(min, max));
        carve(&clip_all(solids, &sides, tolerance), cells, tolerance)
    };
    let (first, second) = cells.split_at(cells.len() / 2);
    let (mut first, second) = rayon::join(|| carve_half(first), || carve_half(second));
    first.extend(second);
    first
}
