//! The `[[triggers]]`.

use std::collections::BTreeMap;

use glam::DQuat;
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::Shape;
use rainshadow_world::registry::{Field, ReadContext, Section, Table};

use super::{Activators, MAX_TRIGGERS, Trigger};
use crate::event::TriggerId;
use crate::keys::TRIGGER;

const ACTIVATORS: [(&str, Activators); 3] =
    [("viewers", Activators::Viewers), ("objects", Activators::Objects), ("all", Activators::All)];

pub(crate) struct FiledTriggers(pub(super) BTreeMap<TriggerId, Trigger>);

impl Section for FiledTriggers {
    const KEY: &'static str = "triggers";
    const SHAPE: Shape = Shape::List(&Shape::Table(&[TRIGGER]));
    const HELP: &'static str = "Volumes that load cells and switch layers";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let items = field.list()?;
        if let Some(extra) = items.get(MAX_TRIGGERS) {
            return Err(extra.error(format!("a world has at most {MAX_TRIGGERS} triggers")));
        }
        let tables: Vec<_> = items.iter().map(|item| item.table(TRIGGER)).collect::<Result<_>>()?;
        let names = tables.iter().map(|table| table.require("name")?.text());
        let (names, mut all): (Vec<_>, _) = (names.collect::<Result<_>>()?, BTreeMap::new());
        for (table, name) in tables.iter().zip(&names) {
            if all.insert(TriggerId::named(name), read(table, &names, context)?).is_some() {
                let cause = format!("an earlier trigger is also named `{name}`");
                return Err(table.require("name")?.error(cause));
            }
        }
        Ok(Self(all))
    }
}

fn read(table: &Table<'_>, names: &[&str], context: &ReadContext<'_>) -> Result<Trigger> {
    let centre = context.position(table)?;
    let size = table.read("size", |field| field.numbers(0.0..=1e7))?;
    let heading = table.number("rotation", -1e9..=1e9)?.unwrap_or(0.0).to_radians();
    let mut trigger = match (size, table.number("radius", 0.0..=1e7)?) {
        (Some(size), None) => {
            Trigger::cuboid(centre, size.into(), DQuat::from_rotation_y(-heading))
        }
        (None, Some(radius)) => Trigger::sphere(centre, radius),
        _ => return Err(table.error("expected either a `size` or a `radius`")),
    }
    .activated_by(table.read("by", |field| field.choice(&ACTIVATORS))?.unwrap_or_default())
    .while_inside(table.read("while_inside", Field::boolean)?.unwrap_or(false));

    let each = |key| table.get(key).into_iter().flat_map(|field| field.one_or_more());
    let is_one_area = each("load").next().is_some_and(|first| first.is_number());
    let areas =
        if is_one_area { Vec::from_iter(table.get("load")) } else { each("load").collect() };
    for field in areas {
        let area = field.area()?;
        trigger = trigger.load(area.min, area.max);
    }
    for field in each("release") {
        let name = field.text()?;
        if !names.contains(&name) {
            return Err(field.error(unknown("trigger", name, names)));
        }
        trigger = trigger.release(TriggerId::named(name));
    }
    for (key, is_on) in [("layers_off", false), ("layers_on", true)] {
        for field in each(key) {
            trigger = trigger.switch_layer(context.layer(&field)?, is_on);
        }
    }
    Ok(trigger)
}
