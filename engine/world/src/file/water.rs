//! The `[[water]]` and `[[rivers]]` tables.

use glam::{DVec2, Vec3};
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::Area;

use super::lakes;
use super::lengths::LengthLimit;
use super::splines::held_straight;
use super::vectors::{Properties, VectorCache};
use super::weather::zone;
use crate::keys::ground::{LAKE, RIVER, WATER};
use crate::terrain::{HEIGHTS, RoadBed, TerrainData};
use crate::water::{WaterBodies, WaterBody, WaterExtent, Waypoint, basin, course};

const MAX_BODIES: usize = 4096;
/// A `source` gives many, and a lake by its outline is several. The renderer can number 32,768.
const MAX_PIECES: usize = 28_000;
/// In metres.
const LONGEST_RIVER: f64 = 2e6;
const USUAL_LAKE_DEPTH: f64 = 4.0;
const USUAL_WIDTH: f64 = 8.0;
const WIDTHS: std::ops::RangeInclusive<f64> = 0.1..=5000.0;
/// In m/s.
const FLOWS: std::ops::RangeInclusive<f64> = 0.0..=30.0;

pub(crate) fn read(
    root: &Table<'_>,
    vectors: &VectorCache,
    ground: &mut TerrainData,
) -> Result<WaterBodies> {
    let (mut bodies, mut beds) = (Vec::new(), Vec::new());
    let lakes = root.tables("water", &[WATER, LAKE].concat())?;
    let rivers = root.tables("rivers", &[WATER, RIVER].concat())?;
    if let Some(extra) = lakes.iter().chain(&rivers).nth(MAX_BODIES) {
        return Err(extra.error(format!("a world has at most {MAX_BODIES} lakes and rivers")));
    }
    for table in &lakes {
        let (bounds, points) = (["area", "centre", "lonlat", "radius"], table.get("points"));
        if let Some(other) =
            bounds.iter().find_map(|key| table.get(key)).filter(|_| points.is_some())
        {
            return Err(other.error("give either this or `points`, not both"));
        }
        match (vectors.of(table, &[&bounds[..], &["points"]].concat(), ground)?, points) {
            (Some(all), _) => read_outlines(table, all.polygons(table)?, ground, &mut bodies)?,
            (None, Some(points)) => {
                let shore = [lakes::read_ring(&points)?];
                read_outlines(table, vec![(&shore, Properties::default())], ground, &mut bodies)?
            }
            (None, None) => bodies.push(read_lake(table, ground, &mut beds)?),
        }
    }
    let (still, ground) = (WaterBodies::new(bodies.clone(), beds.clone()), &*ground);
    let mut lengths = LengthLimit::of_rivers(ground);
    let courses = rivers.iter().map(|table| courses(table, vectors, &mut lengths, ground));
    for (table, courses) in rivers.iter().zip(courses.collect::<Result<Vec<_>>>()?) {
        let carves = table.read("carve", Field::boolean)? == Some(true);
        let spacing = ground.heights.spacing().max_element();
        // A carved bed comes out more than a sample wider than it is asked to be.
        let too_narrow = |(points, _): &(Vec<Waypoint>, f64)| {
            let narrowest = points.iter().map(|point| point.width).fold(f64::MAX, f64::min);
            (narrowest < spacing || points.iter().all(|point| point.width < 2.5 * spacing))
                .then_some(narrowest)
        };
        if let Some(narrowest) =
            courses.iter().filter_map(too_narrow).reduce(f64::min).filter(|_| carves)
        {
            log::warn!("{}", table.error(format!("a heightmap of {spacing:.1} m samples cannot hold a bed {narrowest} m wide, so the river comes out wider; use a finer heightmap, or set carve = false")));
        }
        let river = body(table, WaterExtent::River(Vec::new()), ([0x2a, 0x3d, 0x33], 5.0, 0.03))?;
        for (points, depth) in courses {
            let (reaches, carved) = course(points, depth, carves, ground, &still);
            beds.extend(carved);
            let reach = |reach| WaterBody { extent: WaterExtent::River(reach), ..river.clone() };
            bodies.extend(reaches.into_iter().map(reach));
            check_count(table, &bodies)?;
        }
    }
    Ok(WaterBodies::new(bodies, beds))
}

fn check_count(table: &Table<'_>, bodies: &[WaterBody]) -> Result<()> {
    let cause = || {
        format!(
            "a world has at most {MAX_PIECES} pieces of water; choose fewer features with `where`"
        )
    };
    (bodies.len() <= MAX_PIECES || table.get("source").is_none())
        .then_some(())
        .ok_or_else(|| table.error(cause()))
}

fn lake(table: &Table<'_>, extent: WaterExtent, reach: DVec2) -> Result<WaterBody> {
    let fetch = (reach.max_element() / 4000.0).sqrt().min(1.0) / 2.0;
    body(table, extent, ([0x16, 0x30, 0x30], 9.0, fetch))
}

fn read_outlines(
    table: &Table<'_>,
    outlines: Vec<(&[Vec<DVec2>], Properties<'_>)>,
    ground: &mut TerrainData,
    bodies: &mut Vec<WaterBody>,
) -> Result<()> {
    let mut lost = 0;
    for (rings, properties) in outlines {
        // A file's levels are those of the survey.
        let is_surveyed = table.get("level").is_some_and(|field| !field.is_number());
        let stretch = if is_surveyed { ground.exaggeration } else { 1.0 };
        let given = properties.number(table, "level", HEIGHTS)?.map(|level| level * stretch);
        let level = given.or_else(|| lakes::level_of(rings, ground));
        let level = level.ok_or_else(|| {
            properties.error(table, "it covers the whole terrain, so it needs a `level`")
        })?;
        let depth = properties.number(table, "dig", 0.0..=10_000.0)?.unwrap_or(USUAL_LAKE_DEPTH);
        let bounds = lakes::dig(rings, level, depth, ground)
            .map_err(|error| properties.error(table, error))?;
        let Some(whole) = bounds.iter().copied().reduce(Area::union) else {
            lost += 1;
            continue;
        };
        for area in bounds {
            bodies.push(lake(
                table,
                WaterExtent::Level { level, area, radius: 0.0 },
                (whole.max - whole.min) / 2.0,
            )?);
        }
        check_count(table, bodies)?;
    }
    if lost > 0 {
        let spacing = ground.heights.spacing().max_element();
        log::warn!("{}", table.error(format!("{lost} of its lakes lie between the heightmap's samples, {spacing:.1} m apart, and are left out")));
    }
    Ok(())
}

/// Each river of a table, with its depth.
fn courses(
    table: &Table<'_>,
    vectors: &VectorCache,
    lengths: &mut LengthLimit,
    ground: &TerrainData,
) -> Result<Vec<(Vec<Waypoint>, f64)>> {
    let depth = |properties: Properties<'_>| {
        properties.number(table, "depth", 0.01..=1000.0).map(|depth| depth.unwrap_or(1.0))
    };
    let Some(selection) = vectors.of(table, &["points", "lonlat"], ground)? else {
        let (field, positions) = lengths.read_course(table, ground)?;
        return Ok(vec![(waypoints(table, &field, &positions)?, depth(Properties::default())?)]);
    };
    let course = |(line, properties): (Vec<DVec2>, Properties<'_>)| {
        lengths.count(&table.require("source")?, &line)?;
        let width = properties.number(table, "width", WIDTHS)?.unwrap_or(USUAL_WIDTH);
        let flow = properties.number(table, "flow", FLOWS)?.unwrap_or(1.0);
        let mut points = held_straight(&line, width);
        points.dedup_by(|a, b| a.distance(*b) < 1e-3);
        Ok((
            points.into_iter().map(|position| Waypoint { position, width, flow }).collect(),
            depth(properties)?,
        ))
    };
    selection.lines(table)?.into_iter().map(course).collect()
}

fn body(
    table: &Table<'_>,
    extent: WaterExtent,
    (colour, clarity, fetch): ([u8; 3], f64, f64),
) -> Result<WaterBody> {
    Ok(WaterBody {
        extent,
        colour: Vec3::from(
            table.read("colour", Field::colour)?.unwrap_or(colour).map(srgb_to_linear),
        ),
        clarity: table.number("clarity", 0.01..=1000.0)?.unwrap_or(clarity) as f32,
        fetch: table.number("waves", 0.0..=4.0)?.unwrap_or(fetch),
    })
}

fn read_lake(
    table: &Table<'_>,
    ground: &TerrainData,
    beds: &mut Vec<RoadBed>,
) -> Result<WaterBody> {
    let Some((area, radius)) = zone(table, Some(ground))? else {
        if let Some(dig) = table.get("dig") {
            return Err(dig.error("only a lake with an `area` or a `centre` can be dug"));
        }
        let area = Area::around(DVec2::ZERO, DVec2::splat(1e9));
        let level = table.number("level", HEIGHTS)?.unwrap_or(0.0);
        return body(
            table,
            WaterExtent::Level { level, area, radius: 0.0 },
            ([0x0c, 0x2c, 0x3c], 22.0, 1.0),
        );
    };
    let (centre, reach) = (area.min.midpoint(area.max), (area.max - area.min) / 2.0 + radius);
    let level = table.number("level", HEIGHTS)?.unwrap_or_else(|| brim(area, radius, ground));
    if !area.grown(radius).touches(ground.heights.area()) {
        log::warn!("{}", table.error("it lies wholly beyond the terrain"));
    }
    if let Some(depth) = table.number("dig", 0.0..=10_000.0)? {
        // A long lake is a row of round basins.
        let (round, spine) = (reach.min_element(), reach - reach.min_element());
        let count = (2.0 * spine.max_element() / round).ceil().min(1000.0) as i32;
        for step in -count..=count {
            beds.extend(basin(
                centre + spine * f64::from(step) / f64::from(count.max(1)),
                round,
                level - depth,
            ));
        }
    } else if f64::from(ground.heights.bounds(area.grown(radius)).low) >= level {
        log::warn!(
            "{}",
            table.error(format!(
                "the lake is dry: no ground in it lies below its level of {level:.1}"
            ))
        );
    }
    lake(table, WaterExtent::Level { level, area, radius }, reach)
}

/// A little below the lowest ground on a lake's outline, so that no edge of it shows.
fn brim(area: Area, radius: f64, ground: &TerrainData) -> f64 {
    const PROBES: u32 = 720;
    let far = area.min.distance(area.max) + 1.0;
    let probe = |index: u32| {
        let heading =
            DVec2::from_angle(f64::from(index) / f64::from(PROBES) * std::f64::consts::TAU);
        let outside = area.min.midpoint(area.max) + heading * 0.6 * far;
        let edge = outside.clamp(area.min, area.max);
        ground.natural_height(edge + (outside - edge).normalize() * radius)
    };
    (0..PROBES).map(probe).fold(f64::INFINITY, f64::min) - 0.3
}

fn waypoints(table: &Table<'_>, field: &Field<'_>, positions: &[DVec2]) -> Result<Vec<Waypoint>> {
    // One value for all the points, one for each, or one for each end.
    let along = |key, range: std::ops::RangeInclusive<f64>, usual| -> Result<Vec<f64>> {
        let Some(given) = table.get(key) else { return Ok(vec![usual; positions.len()]) };
        let values = given
            .one_or_more()
            .iter()
            .map(|value| value.number(range.clone()))
            .collect::<Result<Vec<_>>>()?;
        let share = |index: usize| index as f64 / (positions.len() - 1).max(1) as f64;
        match values[..] {
            _ if values.len() == positions.len() => Ok(values),
            [all] => Ok(vec![all; positions.len()]),
            [first, last] => Ok((0..positions.len())
                .map(|index| first + (last - first) * share(index))
                .collect()),
            _ => Err(given.error(format!(
                "expected 1, 2 or {} numbers, found {}",
                positions.len(),
                values.len()
            ))),
        }
    };
    let (widths, flows) = (along("width", WIDTHS, USUAL_WIDTH)?, along("flow", FLOWS, 1.0)?);
    let waypoint = |(index, position): (usize, &DVec2)| Waypoint {
        position: *position,
        width: widths[index],
        flow: flows[index],
    };
    let mut points: Vec<_> = positions.iter().enumerate().map(waypoint).collect();
    points.dedup_by(|a, b| a.position.distance(b.position) < 1e-3);
    if points.len() < 2 {
        return Err(field.error("there must be two different points or more"));
    }
    if positions.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f64>() > LONGEST_RIVER {
        return Err(field.error(format!("a river is at most {} km long", LONGEST_RIVER / 1000.0)));
    }
    Ok(points)
}
