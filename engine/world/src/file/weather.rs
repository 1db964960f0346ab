//! The `[weather]` table: the user's own weathers, regions and the schedule.

use std::time::Duration;

use glam::DVec2;
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::{Area, COORDINATES};

use super::weather_file;
use crate::assets::FileSource;
use crate::keys::scene::{REGION, SCHEDULE, WEATHER_PLAN};
use crate::lonlat;
use crate::terrain::TerrainData;
use crate::weather::{LONGEST_STEP, Region, Schedule, WeatherCatalogue, WeatherPlan};

pub(crate) fn read(
    root: &Table<'_>,
    source: &FileSource,
) -> Result<(WeatherCatalogue, WeatherPlan)> {
    let Some(table) = root.table("weather", WEATHER_PLAN)? else {
        return Ok((weather_file::built_in().clone(), WeatherPlan::default()));
    };
    let mut own = Vec::new();
    if let Some(folder) = table.get("folder") {
        let names = source.files_in(&folder.file_name()?).map_err(|error| folder.error(error))?;
        let is_weather = |name: &&String| {
            name.to_lowercase().ends_with(".toml") && !name.contains("/._") && !name.contains("/.#")
        };
        for name in names.iter().filter(is_weather) {
            own.push(weather_file::parse(&source.read(name)?, &source.path(name))?);
        }
        if own.is_empty() {
            return Err(folder.error("the folder holds no .toml file"));
        }
    }
    let catalogue = weather_file::built_in().with(own)?;

    let mut regions = Vec::new();
    for region in table.tables("regions", REGION)? {
        let priority = region.number("priority", -1e6..=1e6)?.unwrap_or(0.0);
        regions.push((priority, read_region(&region, &catalogue)?));
    }
    regions.sort_by(|a, b| a.0.total_cmp(&b.0));
    let schedule = table.table("schedule", SCHEDULE)?;
    let plan = WeatherPlan {
        regions: regions.into_iter().map(|(_, region)| region).collect(),
        schedule: schedule.map(|table| read_schedule(&table, &catalogue)).transpose()?,
    };
    Ok((catalogue, plan))
}

/// The weather that a field names.
pub(crate) fn find(field: &Field<'_>, catalogue: &WeatherCatalogue) -> Result<usize> {
    catalogue.find(field.text()?).map_err(|cause| field.error(cause))
}

fn transition(table: &Table<'_>, usual: f64) -> Result<Duration> {
    Ok(Duration::from_secs_f64(table.number("transition", 0.1..=LONGEST_STEP)?.unwrap_or(usual)))
}

/// The ground within a radius of an area, from the keys `area`, `centre` and `radius`.
pub(crate) fn zone(table: &Table<'_>, ground: Option<&TerrainData>) -> Result<Option<(Area, f64)>> {
    let centre = match lonlat::in_place_of(table, ["centre", "lonlat"]).zip(ground) {
        Some((field, ground)) => Some(lonlat::place(&field, ground)?),
        None => table.read("centre", |field| field.numbers(COORDINATES))?.map(DVec2::from),
    };
    match (table.read("area", Field::area)?, centre) {
        (Some(_), Some(_)) => Err(table.error("give either `area` or `centre`, not both")),
        (Some(area), None) => Ok(Some((area, table.number("radius", 0.0..=1e7)?.unwrap_or(0.0)))),
        (None, Some(centre)) => {
            Ok(Some((Area::between(centre, centre), table.require("radius")?.number(0.01..=1e7)?)))
        }
        (None, None) if table.get("radius").is_some() => table.require("centre").map(|_| None),
        (None, None) => Ok(None),
    }
}

fn read_region(table: &Table<'_>, catalogue: &WeatherCatalogue) -> Result<Region> {
    let (area, radius) =
        zone(table, None)?.ok_or_else(|| table.error("give an `area` or a `centre`"))?;
    Ok(Region {
        area,
        radius,
        mask: None,
        weather: find(&table.require("weather")?, catalogue)?,
        strength: table.number("strength", 0.0..=1.0)?.unwrap_or(1.0) as f32,
        transition: transition(table, 20.0)?,
    })
}

fn read_schedule(table: &Table<'_>, catalogue: &WeatherCatalogue) -> Result<Schedule> {
    let names = Vec::from_iter(catalogue.names());
    let weights = table.require("weathers")?.table(&names)?;
    let mut choices = Vec::new();
    for (weather, name) in names.iter().enumerate() {
        let weight = weights.number(name, 0.0..=1e6)?.map(|weight| weight as f32);
        choices.extend(weight.filter(|weight| *weight > 0.0).map(|weight| (weather, weight)));
    }
    if choices.is_empty() {
        return Err(weights.error("no weather has a weight above 0"));
    }
    let period = table.read("period", |field| field.integer(1.0..=1e9))?.unwrap_or(600) as u64;
    Ok(Schedule { choices, period, transition: transition(table, 60.0)? })
}
