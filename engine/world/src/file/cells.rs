//! The tables that are split into cells, `[[items]]` among them, with `[streaming]` and `[[layers]]`.

use std::collections::HashMap;
use std::time::Duration;

use glam::DVec3;

use super::field::{Field, Table};
use super::library::Library;
use super::materials::MATERIAL_KEYS;
use super::{OpenOptions, decals, lights, objects};
use crate::error::{Result, unknown};
use crate::streaming::{
    Catalogue, DataLayer, Draft, Grid, Item, MAX_DATA_LAYERS, Rules, Shape, Tag, Thing,
};
use crate::terrain::Terrain;

/// The lists whose entries go into cells.
pub(super) const LISTS: [&str; 4] = ["objects", "decals", "lights", "items"];
const TAG_KEYS: &[&str] = &["name", "layers", "group"];
const ITEM_KEYS: &[&str] = &["kind", "position", "above_ground", "size", "data"];
const LAYER_KEYS: &[&str] = &["name", "on", "distance", "hides"];
const RULE_KEYS: &[&str] = &[
    "budget_mib",
    "max_objects",
    "cell_size",
    "cell_shape",
    "radius",
    "look_ahead",
    "margin",
    "delay",
    "proxy_pixels",
    "frame_ms",
];

pub(super) fn read_rules(root: &Table<'_>) -> Result<Rules> {
    let usual = Rules::default();
    let Some(table) = root.table("streaming", RULE_KEYS)? else { return Ok(usual) };
    let shapes = [("square", Shape::Square), ("hexagon", Shape::Hexagon)];
    Ok(Rules {
        grid: Grid {
            shape: table
                .read("cell_shape", |field| field.choice(&shapes))?
                .unwrap_or(usual.grid.shape),
            size: table.number("cell_size", 8.0..=1e5)?.unwrap_or(usual.grid.size),
        },
        budget: table
            .number("budget_mib", 0.01..=1e6)?
            .map_or(usual.budget, |mib| (mib * 1_048_576.0) as u64),
        max_objects: table
            .read("max_objects", |field| field.integer(0.0..=1e12))?
            .map_or(usual.max_objects, |count| count as u64),
        radius: table.number("radius", 0.0..=1e7)?.unwrap_or(usual.radius),
        look_ahead: table.number("look_ahead", 0.0..=60.0)?.unwrap_or(usual.look_ahead),
        margin: table.number("margin", 0.0..=1e5)?.unwrap_or(usual.margin),
        delay: table.number("delay", 0.0..=86_400.0)?.map_or(usual.delay, Duration::from_secs_f64),
        proxy_pixels: table.number("proxy_pixels", 0.0..=1e4)?.unwrap_or(usual.proxy_pixels),
        frame_time: table
            .number("frame_ms", 0.01..=1000.0)?
            .map_or(usual.frame_time, |ms| Duration::from_secs_f64(ms / 1000.0)),
    })
}

pub(super) fn read_layers(root: &Table<'_>) -> Result<Vec<DataLayer>> {
    let mut layers = Vec::<DataLayer>::new();
    for table in root.tables("layers", LAYER_KEYS)? {
        let name = table.require("name")?;
        if layers.len() == MAX_DATA_LAYERS {
            return Err(name.error(format!("a world has at most {MAX_DATA_LAYERS} data layers")));
        }
        if layers.iter().any(|layer| name.text().is_ok_and(|name| name == layer.name)) {
            return Err(name.error(format!("two layers are named `{}`", name.text()?)));
        }
        let hides = table.get("hides").map_or_else(Vec::new, |field| field.one_or_more());
        layers.push(DataLayer {
            name: name.text()?.into(),
            is_on: table.read("on", Field::boolean)?.unwrap_or(true),
            distance: table
                .read("distance", |field| field.interval(0.0..=1e12))?
                .unwrap_or([0.0, f64::INFINITY]),
            hides: hides.iter().map(|field| field.text().map(Into::into)).collect::<Result<_>>()?,
        });
    }
    Ok(layers)
}

pub(super) fn read(
    root: &Table<'_>,
    library: &mut Library<'_>,
    terrain: &Terrain,
    (grid, layers): (Grid, &[DataLayer]),
    options: &OpenOptions,
) -> Result<Catalogue> {
    let (mut draft, mut tags) = (Draft::new(grid), Tags::new(layers));
    let decal_keys = [decals::KEYS, MATERIAL_KEYS].concat();
    for (list, keys) in LISTS.into_iter().zip([objects::KEYS, &decal_keys, lights::KEYS, ITEM_KEYS])
    {
        for table in root.tables(list, &[TAG_KEYS, keys].concat())? {
            // Any value may stand for a name, but only text can be referred to.
            let name = table.get("name").and_then(|name| name.text().ok()).unwrap_or_default();
            let thing = match list {
                "objects" => {
                    Thing::Object(objects::read(&table, library, terrain)?.into(), name.into())
                }
                "decals" => Thing::Decal(decals::read(&table, library)?),
                "lights" => Thing::Lamp(lights::read(&table, terrain)?),
                _ => Thing::Item(read_item(&table, name, terrain, options)?),
            };
            draft.add(thing, tags.read(&table, name)?).map_err(|cause| table.0.error(cause))?;
        }
    }
    for table in root.tables("layers", LAYER_KEYS)? {
        for field in table.get("hides").iter().flat_map(Field::one_or_more) {
            let name = field.text()?;
            if !tags.hiders[name].1 {
                return Err(field
                    .error(format!("no object, decal, light, item or group is named `{name}`")));
            }
        }
    }
    Ok(draft.finish(&terrain.0.heights, &options.progress))
}

fn read_item(
    table: &Table<'_>,
    name: &str,
    terrain: &Terrain,
    options: &OpenOptions,
) -> Result<Item> {
    let data = table.get("data").map(|field| (field.node.to_json(), field));
    if let Some((_, field)) = data.as_ref().filter(|(data, _)| !data.is_object()) {
        return Err(field.error("expected a table"));
    }
    let item = Item {
        kind: table.require("kind")?.text()?.into(),
        name: name.into(),
        position: objects::position(table, terrain)?,
        size: table.read("size", |field| field.numbers(0.0..=1e7))?.map_or(DVec3::ZERO, Into::into),
        data: data.map_or_else(|| serde_json::json!({}), |(data, _)| data),
    };
    options.kinds.decode(&item).transpose().map_err(|cause| table.0.error(cause))?;
    Ok(item)
}

struct Tags<'a> {
    layers: Vec<&'a str>,
    /// For each name: the layers that hide it, and whether anything has it.
    hiders: HashMap<&'a str, (Vec<u32>, bool)>,
}

impl<'a> Tags<'a> {
    fn new(layers: &'a [DataLayer]) -> Self {
        let mut hiders = HashMap::<_, (Vec<u32>, bool)>::new();
        for (index, layer) in (0..).zip(layers) {
            layer
                .hides
                .iter()
                .for_each(|name| hiders.entry(name.as_str()).or_default().0.push(index));
        }
        Self { layers: layers.iter().map(|layer| layer.name.as_str()).collect(), hiders }
    }

    fn read<'t>(&mut self, table: &Table<'t>, name: &str) -> Result<Tag<'t>> {
        let group = table.read("group", Field::text)?;
        let mut tag = Tag { layers: Vec::new(), hidden_by: Vec::new(), group };
        for field in table.get("layers").iter().flat_map(Field::one_or_more) {
            let name = field.text()?;
            let index = self.layers.iter().position(|known| *known == name);
            tag.layers.push(
                index.ok_or_else(|| field.error(unknown("layer", name, &self.layers)))? as u32,
            );
        }
        for name in group.into_iter().chain([name]) {
            if let Some((layers, is_known)) = self.hiders.get_mut(name) {
                // An overlay may replace a thing by one of the same name.
                tag.hidden_by.extend(layers.iter().filter(|layer| !tag.layers.contains(layer)));
                *is_known = true;
            }
        }
        for list in [&mut tag.layers, &mut tag.hidden_by] {
            list.sort_unstable();
            list.dedup();
        }
        Ok(tag)
    }
}
