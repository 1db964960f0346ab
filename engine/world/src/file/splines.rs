//! The `[[splines]]` tables.

use glam::DVec2;
use rainshadow_asset::material::Material;
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::{Field, Table};

use super::bridges::{self, Bridges};
use super::decals::order;
use super::lengths::LengthLimit;
use super::materials;
use super::vectors::{Properties, Selection, VectorCache};
use crate::assets::AssetCache;
use crate::decals::{DECAL_SIZES, DecalEntry, Spline};
use crate::keys::ground::{MATERIAL, SPLINE};
use crate::terrain::TerrainData;
use crate::water::WaterBodies;

/// Those that give a spline its course.
const COURSE_KEYS: [&str; 3] = ["points", "lonlat", "source"];

/// A line that a table gives, less what its bridges carry.
struct Course<'s> {
    parts: Vec<Vec<DVec2>>,
    properties: Properties<'s>,
}

pub(crate) fn read<'a>(
    root: &Table<'a>,
    assets: &mut AssetCache,
    vectors: &VectorCache,
    (ground, waters): (&TerrainData, &WaterBodies),
) -> Result<(Vec<DecalEntry>, Vec<Bridges<'a>>)> {
    let tables = root.tables("splines", &[SPLINE, MATERIAL].concat())?;
    let selections = tables.iter().map(|table| vectors.of(table, &["points", "lonlat"], ground));
    let selections: Vec<_> = selections.collect::<Result<_>>()?;
    let leaders = leaders(&tables)?;
    let (mut lengths, mut lines) = (LengthLimit::of_splines(ground), Vec::new());
    for leader in &leaders {
        lines.push(lines_of(&tables[*leader], selections[*leader].as_ref(), &mut lengths, ground)?);
    }

    let (mut entries, mut all_bridges) = (Vec::new(), Vec::new());
    for (index, (table, lines)) in tables.iter().zip(lines).enumerate() {
        let (leader, material) = (&tables[leaders[index]], materials::read(table, assets)?);
        let is_bridged =
            leader.read("bridge", Field::boolean)?.unwrap_or(leader.get("source").is_some());
        let mut crossings = Vec::new();
        for Course { mut parts, properties } in lines {
            if is_bridged {
                let (dry, over) = bridges::split(parts.swap_remove(0), ground, waters);
                let width = width(table, properties)?;
                parts = dry;
                crossings.extend(over.into_iter().map(|crossing| (crossing, width)));
            }
            for points in parts {
                let entry = spline(table, properties, material.clone(), points)?.into_entry(ground);
                entries.push(entry.map_err(|error| properties.error(table, error))?);
            }
        }
        if leaders[index] == index && !crossings.is_empty() {
            all_bridges.push(Bridges { table: Table(table.0.clone()), material, crossings });
        }
    }
    Ok((entries, all_bridges))
}

/// For each table, the number of the one whose course it takes: its own, unless it `follows` another.
fn leaders(tables: &[Table<'_>]) -> Result<Vec<usize>> {
    let has_course = |table: &Table<'_>| COURSE_KEYS.iter().any(|key| table.get(key).is_some());
    let mut named = std::collections::HashMap::new();
    for (index, table) in tables.iter().enumerate().filter(|(_, table)| has_course(table)) {
        if let Some(name) = table.get("name").and_then(|name| name.text().ok()) {
            named.entry(name.to_ascii_lowercase()).or_insert((name, index));
        }
    }
    let leader = |(index, table): (usize, &Table<'_>)| {
        let Some(follows) = table.get("follows") else { return Ok(index) };
        if has_course(table) {
            return Err(follows.error("a spline has points or follows another, not both"));
        }
        let name = follows.text()?;
        named.get(&name.to_ascii_lowercase()).map(|(_, index)| *index).ok_or_else(|| {
            let mut names = Vec::from_iter(named.values().map(|(name, _)| *name));
            names.sort_unstable();
            follows.error(unknown("value", name, &names))
        })
    };
    tables.iter().enumerate().map(leader).collect()
}

fn lines_of<'s>(
    table: &Table<'_>,
    selection: Option<&'s Selection>,
    lengths: &mut LengthLimit,
    ground: &TerrainData,
) -> Result<Vec<Course<'s>>> {
    let Some(selection) = selection else {
        let (_, points) = lengths.read_course(table, ground)?;
        return Ok(vec![Course { parts: vec![points], properties: Properties::default() }]);
    };
    let course = |(points, properties): (Vec<DVec2>, Properties<'s>)| {
        lengths.count(&table.require("source")?, &points)?;
        Ok(Course { parts: vec![held_straight(&points, width(table, properties)?)], properties })
    };
    selection.lines(table)?.into_iter().map(course).collect()
}

/// A survey's lines are straight between their points, where a smooth curve through those would bulge.
/// A point near each end of a long stretch leaves only the corners rounded.
pub(super) fn held_straight(points: &[DVec2], width: f64) -> Vec<DVec2> {
    let (corner, mut held) = ((2.0 * width).max(10.0), vec![points[0]]);
    for ends in points.windows(2) {
        let share = corner / ends[0].distance(ends[1]);
        let shares = [share, 2.0 * share, 1.0 - 2.0 * share, 1.0 - share].into_iter();
        held.extend(shares.filter(|_| share < 0.2).map(|share| ends[0].lerp(ends[1], share)));
        held.push(ends[1]);
    }
    held
}

fn width(table: &Table<'_>, properties: Properties<'_>) -> Result<f64> {
    Ok(properties.number(table, "width", DECAL_SIZES)?.unwrap_or(4.0))
}

fn spline(
    table: &Table<'_>,
    properties: Properties<'_>,
    material: Material,
    points: Vec<DVec2>,
) -> Result<Spline> {
    let (width, number) =
        (width(table, properties)?, |key, range| properties.number(table, key, range));
    let mut spline = Spline::new(material, points, width)
        .order(order(table)?)
        .offset(number("offset", -1000.0..=1000.0)?.unwrap_or(0.0));
    if let Some(repeat) = number("repeat", DECAL_SIZES)? {
        spline = spline.repeat(repeat);
    }
    // One softness has to serve all the widths that a property may give.
    let is_varied = table.get("width").is_some_and(|field| !field.is_number());
    if let Some(softness) = number("softness", 0.0..=if is_varied { 1000.0 } else { width / 2.0 })?
    {
        spline = spline.softness(softness.min(width / 2.0));
    }
    let shoulder = number("shoulder", 0.0..=1000.0)?.unwrap_or((2.0 * width).min(1000.0));
    Ok(if table.read("level", Field::boolean)? == Some(true) {
        spline.level(shoulder)
    } else {
        spline
    })
}
