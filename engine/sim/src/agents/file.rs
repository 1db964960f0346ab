//! The `[[agents]]`.

use glam::DVec3;
use rainshadow_core::error::Result;
use rainshadow_core::fields::Shape;
use rainshadow_core::geometry::COORDINATES;
use rainshadow_core::id::{Label, ListIds};
use rainshadow_world::Motion;
use rainshadow_world::registry::{Field, ReadContext, Section, Table};

use super::group::{AgentGroup, HEALTHS, MAX_AGENTS, SCALES, SPEEDS, SPREADS};
use super::look::Look;
use crate::agent_id::GroupId;
use crate::keys::{AGENTS, TRAITS};

const MAX_GROUPS: usize = 65_536;
const MAX_MODELS: usize = 64;
const MAX_PLACES: usize = 256;

pub(crate) struct FiledGroups(pub(super) Vec<(GroupId, AgentGroup)>);

impl FiledGroups {
    pub fn iter(&self) -> impl Iterator<Item = &(GroupId, AgentGroup)> {
        self.0.iter()
    }
}

impl Section for FiledGroups {
    const KEY: &'static str = "agents";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[AGENTS, TRAITS]));
    const HELP: &'static str = "Groups of people and animals";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let (items, keys) = (field.list()?, [AGENTS, TRAITS].concat());
        if let Some(extra) = items.get(MAX_GROUPS) {
            return Err(extra.error(format!("a world has at most {MAX_GROUPS} groups of agents")));
        }
        let tables: Vec<_> = items.iter().map(|item| item.table(&keys)).collect::<Result<_>>()?;
        let names =
            tables.iter().map(|table| Ok(table.read("name", Field::text)?.unwrap_or_default()));
        let names: Vec<_> = names.collect::<Result<_>>()?;
        let label = |name| Label { name, is_layered: false };
        let (mut ids, mut all, mut total) =
            (ListIds::new(Self::KEY, names.iter().copied().map(label)), Vec::new(), 0);
        for (table, name) in tables.iter().zip(&names) {
            let group = read(table, context)?.name(*name);
            group.check().map_err(|error| table.error(error))?;
            total += group.count;
            if total > MAX_AGENTS {
                return Err(table.error(format!("a world has at most {MAX_AGENTS} agents")));
            }
            let id = GroupId(ids.take(label(name), glam::Vec3Swizzles::xz(group.position)));
            if !name.is_empty() && id != GroupId::named(name) {
                return Err(table
                    .require("name")?
                    .error(format!("other agents are also named `{name}`")));
            }
            all.push((id, group));
        }
        Ok(Self(all))
    }
}

fn read(table: &Table<'_>, context: &mut ReadContext<'_>) -> Result<AgentGroup> {
    if table.get("lonlat").is_none() {
        table.require("position")?;
    }
    let count = table.read("count", |field| field.integer(0.0..=MAX_AGENTS.into()))?;
    let group = AgentGroup::new(context.position(table)?, count.unwrap_or(1) as u32);
    let terrain = context.terrain();
    let is_above_ground = table.read("above_ground", Field::boolean)? == Some(true);
    let lift = |at: DVec3| {
        at + DVec3::Y * if is_above_ground { terrain.height_at(at.x, at.z) } else { 0.0 }
    };
    let goal = match (table.get("goal"), table.get("goal_lonlat")) {
        (Some(_), Some(both)) => return Err(both.error("give either it or a `goal`")),
        (Some(goal), None) => Some(lift(goal.numbers(COORDINATES)?.into())),
        (None, Some(field)) => {
            let [longitude, latitude] = field.numbers(-360.0..=360.0)?;
            Some(terrain.locate(longitude, latitude).map_err(|error| field.cause(error))?)
        }
        (None, None) => None,
    };
    let places = |field: &Field<'_>| {
        let items = field.list()?;
        match items.get(MAX_PLACES) {
            _ if goal.is_some() => Err(field.error("give either it or a `goal`")),
            Some(extra) => {
                Err(extra.error(format!("a group has at most {MAX_PLACES} of these places")))
            }
            None => items
                .iter()
                .map(|item| {
                    let [x, z] = item.numbers(COORDINATES)?;
                    if x.min(z) < 0.0 || x > terrain.size().x || z > terrain.size().y {
                        log::warn!("{}", item.error("it lies beyond the terrain"));
                    }
                    Ok(DVec3::new(x, terrain.height_at(x, z), z))
                })
                .collect(),
        }
    };
    let errands = table.read("errands", places)?.unwrap_or_default();
    let shelters = table.read("shelters", places)?.unwrap_or_default();
    read_traits(AgentGroup { goal, errands, shelters, ..group }, table, context)
}

/// All of [`GROUP_KEYS`] but `count` and `goal`.
pub(crate) fn read_traits(
    usual: AgentGroup,
    table: &Table<'_>,
    context: &mut ReadContext<'_>,
) -> Result<AgentGroup> {
    let gait = table.read("gait", |field| {
        let speed = |(clip, speed): (&str, Field<'_>)| {
            Ok((clip.to_owned(), speed.number(0.0..=100.0)? as f32))
        };
        let clips: Vec<_> = field.entries()?.into_iter().map(speed).collect::<Result<_>>()?;
        Ok(Motion::gait(clips.iter().map(|(clip, speed)| (clip.as_str(), *speed))))
    })?;
    let models = table.get("model").map(|field| field.one_or_more()).unwrap_or_default();
    if let Some(extra) = models.get(MAX_MODELS) {
        return Err(extra.error(format!("a group has at most {MAX_MODELS} models")));
    }
    if let Some(none) = table.get("model").filter(|_| models.is_empty()) {
        return Err(none.error("expected a model or more"));
    }
    if let Some(stray) = table.get("gait").filter(|_| models.is_empty()) {
        return Err(stray.error("it needs a `model`"));
    }
    let look = |field: &Field<'_>| {
        Look::new(context.model(field)?, gait.clone())
            .map_err(|error| table.get("gait").unwrap_or(field.clone()).cause(error))
    };
    Ok(AgentGroup {
        looks: models.iter().map(look).collect::<Result<_>>()?,
        spread: table.number("spread", SPREADS)?.unwrap_or(usual.spread),
        speed: table.number("speed", SPEEDS)?.unwrap_or(usual.speed),
        scale: table.number("scale", SCALES)?.unwrap_or(usual.scale),
        health: table.number("health", HEALTHS)?.unwrap_or(usual.health),
        ..usual
    })
}
