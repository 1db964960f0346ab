//! Lakes by their outlines. A survey shows a lake as flat ground, so a bed is dug within the outline
//! and the banks are kept above the water. Rectangles from a k-d split then bound the water, so that
//! none shows on lower ground nearby.

use glam::{DVec2, UVec2};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::Field;
use rainshadow_core::geometry::{Area, COORDINATES};

use crate::outline::{Outline, clip_line};
use crate::terrain::TerrainData;

/// In the box around one lake.
const MAX_SAMPLES: u64 = 1 << 26;
const MAX_CORNERS: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
enum Shore {
    /// Within the outline.
    Wet,
    Dry,
    /// Outside the outline, but below the water.
    Low,
}

/// The samples around a lake.
struct LakeGrid {
    first: UVec2,
    count: UVec2,
    samples: Vec<Shore>,
}

/// The `points` of an outline, as a ring that ends where it begins.
pub(super) fn read_ring(field: &Field<'_>) -> Result<Vec<DVec2>> {
    let items = field.list()?;
    if items.len() > MAX_CORNERS {
        return Err(field.error(format!("an outline has at most {MAX_CORNERS} points")));
    }
    let corners = items.iter().map(|item| item.numbers(COORDINATES).map(DVec2::from));
    let mut ring = corners.collect::<Result<Vec<_>>>()?;
    ring.extend(ring.first().copied());
    ring.dedup();
    let encloses =
        ring.windows(2).any(|ends| (ends[0] - ring[0]).perp_dot(ends[1] - ring[0]) != 0.0);
    encloses
        .then_some(ring)
        .ok_or_else(|| field.error("an outline has three points or more, not all in a line"))
}

/// The height that a tenth of its shore is below. `None` if no shore is on the terrain.
pub(super) fn level_of(rings: &[Vec<DVec2>], ground: &TerrainData) -> Option<f64> {
    let shore = rings.iter().flat_map(|ring| clip_line(ring, ground.heights.area())).flatten();
    let mut heights = Vec::from_iter(shore.map(|at| ground.natural_height(at)));
    heights.sort_by(f64::total_cmp);
    heights.get(heights.len() / 10).copied()
}

/// Shapes the ground, and returns the water's bounds. There are none if it holds no sample.
pub(super) fn dig(
    rings: &[Vec<DVec2>],
    level: f64,
    depth: f64,
    ground: &mut TerrainData,
) -> Result<Vec<Area>> {
    let (outline, spacing) = (Outline::new([rings]), ground.heights.spacing());
    // Every neighbour of a sample within is on the bank.
    let bank = 1.01 * spacing.length();
    let Some(area) = outline.area.grown(2.0 * bank).intersection(ground.heights.area()) else {
        return Ok(Vec::new());
    };
    let first = (area.min / spacing).ceil().as_uvec2();
    let end = ((area.max / spacing + 1e-6).as_uvec2() + 1).min(ground.heights.count());
    let count = end.saturating_sub(first);
    if count.as_u64vec2().element_product() > MAX_SAMPLES {
        let cause = format!(
            "it spans more than {MAX_SAMPLES} of the heightmap's samples; give it a `level` and an `area` instead"
        );
        return Err(Error::argument("lake", cause));
    }
    let mut grid =
        LakeGrid { first, count, samples: vec![Shore::Dry; count.element_product() as usize] };
    for (z, row) in (first.y..).zip(grid.samples.chunks_mut(count.x.max(1) as usize)) {
        for span in outline.spans(f64::from(z) * spacing.y) {
            let column = |x: f64| {
                ((x / spacing.x).ceil() - f64::from(first.x)).clamp(0.0, count.x.into()) as usize
            };
            row[column(span[0])..column(span[1])].fill(Shore::Wet);
        }
    }
    if !grid.samples.contains(&Shore::Wet) {
        return Ok(Vec::new());
    }
    // One slope runs through the shore, so that the water's edge falls on the outline between samples.
    let shelf = bank.max(5.0 * depth);
    let slope = (depth / shelf).max(0.01);
    let reshape = |_: &TerrainData, position: DVec2, height: f64| {
        let Some(sample) = grid.at((position / spacing).round().as_uvec2()) else { return height };
        if *sample == Shore::Wet {
            let within = outline.distance_to(position, shelf);
            let bed = level - slope * within;
            return if within < bank { bed } else { height.min(bed) };
        }
        let away = outline.distance_to(position, 2.0 * bank);
        let height = if away < bank { height.max(level + slope * away) } else { height };
        // A step up from the bed would show the samples as teeth, so the bank rises to its height gradually.
        let height = if away < 2.0 * bank {
            height.min(level + (height - level) * away / (2.0 * bank))
        } else {
            height
        };
        *sample = if height < level && away >= bank { Shore::Low } else { Shore::Dry };
        height
    };
    ground.edit_heights(
        area.min.midpoint(area.max),
        area.min.distance(area.max) / 2.0 + bank,
        reshape,
    )?;
    ground.level(area, [].into_iter());
    let mut bounds = Vec::new();
    grid.cover([first, end - 1], &mut bounds);
    Ok(bounds
        .iter()
        .map(|[min, max]| Area::between(min.as_dvec2() * spacing, max.as_dvec2() * spacing))
        .collect())
}

impl LakeGrid {
    fn at(&mut self, index: UVec2) -> Option<&mut Shore> {
        let within = index.wrapping_sub(self.first);
        within
            .cmplt(self.count)
            .all()
            .then(|| &mut self.samples[(within.y * self.count.x + within.x) as usize])
    }

    /// Adds rectangles, by their corner samples, which hold every cell between `min` and `max` that has
    /// a wet corner, and no low sample.
    fn cover(&mut self, [min, max]: [UVec2; 2], found: &mut Vec<[UVec2; 2]>) {
        let all = |min: UVec2, max: UVec2| {
            (min.y..=max.y).flat_map(move |z| (min.x..=max.x).map(move |x| UVec2::new(x, z)))
        };
        let wet = all(min, max).filter(|at| self.at(*at).copied() == Some(Shore::Wet));
        let Some((low, high)) = wet.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return;
        };
        let (min, max) = (low.saturating_sub(UVec2::ONE).max(min), (high + 1).min(max));
        let (sides, middle) = (max - min, (min + max) / 2);
        if sides.max_element() <= 1
            || all(min, max).all(|at| self.at(at).copied() != Some(Shore::Low))
        {
            return found.push([min, max]);
        }
        let halves = match sides.x > sides.y {
            true => [[min, max.with_x(middle.x)], [min.with_x(middle.x), max]],
            false => [[min, max.with_y(middle.y)], [min.with_y(middle.y), max]],
        };
        halves.into_iter().for_each(|half| self.cover(half, found));
    }
}
