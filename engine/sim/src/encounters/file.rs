//! The `[[markers]]` and the `[[encounters]]`.

use glam::DVec3;
use rainshadow_core::error::Result;
use rainshadow_core::fields::Key;
use rainshadow_core::fields::Shape;
use rainshadow_core::geometry::COORDINATES;
use rainshadow_world::TimeOfDay;
use rainshadow_world::registry::{Field, ReadContext, Section, Table};

use crate::agents::{AgentGroup, read_traits};
use crate::keys::{ENCOUNTER, ENCOUNTERED, MARKER, TRAITS};

const MAX_MARKERS: usize = 262_144;
const MAX_ENCOUNTERS: usize = 4096;
const MAX_COUNT: f64 = 256.0;
/// In metres.
const RADII: std::ops::RangeInclusive<f64> = 0.0..=50.0;

/// A place where something may happen.
#[derive(Clone, PartialEq)]
pub(super) struct Marker {
    pub position: DVec3,
    pub tags: Vec<String>,
    /// Of the free ground round it, in metres.
    pub radius: f64,
}

#[derive(Clone, PartialEq)]
pub(super) struct Encounter {
    pub name: String,
    /// A marker must have all of these, and this radius.
    pub tags: Vec<String>,
    pub radius: f64,
    /// From and until, in hours. It may span midnight.
    pub hours: Option<[f64; 2]>,
    /// Any of these weathers will do, and all of these layers must be on.
    pub weathers: Vec<String>,
    pub layers: Vec<String>,
    /// The least and the most from the nearest viewer, in metres.
    pub distance: [f64; 2],
    /// In seconds.
    pub cooldown: f64,
    /// In each second that it could begin.
    pub chance: f64,
    pub count: [u32; 2],
    pub seeks_viewer: bool,
    /// All but its position and its count.
    pub group: AgentGroup,
}

pub(crate) struct FiledMarkers(pub(super) Vec<Marker>);
pub(crate) struct FiledEncounters(pub(super) Vec<Encounter>);

fn tables<'a>(field: &Field<'a>, keys: &[Key], most: usize, what: &str) -> Result<Vec<Table<'a>>> {
    let items = field.list()?;
    match items.get(most) {
        Some(extra) => Err(extra.error(format!("a world has at most {most} {what}"))),
        None => items.iter().map(|item| item.table(keys)).collect(),
    }
}

fn each(
    table: &Table<'_>,
    key: &str,
    read: impl Fn(&Field<'_>) -> Result<String>,
) -> Result<Vec<String>> {
    table.get(key).iter().flat_map(Field::one_or_more).map(|field| read(&field)).collect()
}

fn tags(table: &Table<'_>) -> Result<Vec<String>> {
    each(table, "tags", |field| field.text().map(Into::into))
}

impl Section for FiledMarkers {
    const KEY: &'static str = "markers";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[MARKER]));
    const HELP: &'static str = "Places where encounters may begin";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let marker = |table: &Table<'_>| {
            table.get("lonlat").map_or_else(|| table.require("position"), Ok)?;
            let radius = table.number("radius", RADII)?.unwrap_or(5.0);
            Ok(Marker { position: context.position(table)?, tags: tags(table)?, radius })
        };
        tables(field, MARKER, MAX_MARKERS, Self::KEY)?
            .iter()
            .map(marker)
            .collect::<Result<_>>()
            .map(Self)
    }
}

impl Section for FiledEncounters {
    const KEY: &'static str = "encounters";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[ENCOUNTER]));
    const HELP: &'static str = "Groups that appear at markers";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let mut all = Vec::<Encounter>::new();
        for table in tables(field, ENCOUNTER, MAX_ENCOUNTERS, Self::KEY)? {
            let own = read(&table, context)?;
            if all.iter().any(|other| other.name == own.name) {
                return Err(table
                    .require("name")?
                    .error(format!("an earlier encounter is also named `{}`", own.name)));
            }
            all.push(own);
        }
        Ok(Self(all))
    }
}

fn read(table: &Table<'_>, context: &mut ReadContext<'_>) -> Result<Encounter> {
    let (name, group) = (
        table.require("name")?.text()?,
        table.require("group")?.table(&[ENCOUNTERED, TRAITS].concat())?,
    );
    let count = group.read("count", |field| {
        if field.is_number() {
            return Ok([field.integer(1.0..=MAX_COUNT)? as u32; 2]);
        }
        field.list()?.iter().try_for_each(|end| end.integer(1.0..=MAX_COUNT).map(drop))?;
        Ok(field.interval(1.0..=MAX_COUNT)?.map(|end| end as u32))
    })?;
    let hours = table.read("time", |field| match &field.list()?[..] {
        [from, until] => {
            Ok([from.parse::<TimeOfDay>()?.hours(), until.parse::<TimeOfDay>()?.hours()])
        }
        _ => Err(field.error("expected two times, as in [\"20:00\", \"05:00\"]")),
    })?;
    let mut traits = AgentGroup::new(DVec3::ZERO, 0).name(name).spread(*RADII.end());
    let mut seeks_viewer = false;
    match group.get("goal") {
        Some(goal) if goal.text().is_ok() => seeks_viewer = goal.choice(&[("viewer", true)])?,
        Some(goal) => traits = traits.goal(goal.numbers(COORDINATES)?.into()),
        None => {}
    }
    traits.check().map_err(|error| table.error(error))?;
    Ok(Encounter {
        name: name.into(),
        tags: tags(table)?,
        radius: table.number("radius", RADII)?.unwrap_or(0.0),
        hours,
        weathers: each(table, "weather", |field| context.weather(field))?,
        layers: each(table, "layers", |field| context.layer(field))?,
        distance: table
            .read("distance", |field| field.interval(0.0..=1e4))?
            .unwrap_or([30.0, 150.0]),
        cooldown: table.number("cooldown", 0.0..=1e9)?.unwrap_or(300.0),
        chance: table.number("chance", 0.0..=1.0)?.unwrap_or(1.0),
        count: count.unwrap_or([1; 2]),
        seeks_viewer,
        group: read_traits(traits, &group, context)?,
    })
}
