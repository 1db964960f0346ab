//! The `terrain.landscape` key: layers and plants that suit the slope, the altitude and the latitude.
//! It is a built-in file in the format of a biome, fitted to the terrain before it is read.

use std::path::Path;

use rainshadow_asset::mask::Mask;
use rainshadow_core::error::Result;
use rainshadow_core::fields::document::{self, Node, Value};
use rainshadow_core::fields::{Field, Table};

use super::land_cover;
use crate::assets::AssetCache;
use crate::keys::ground::LANDSCAPE;
use crate::terrain::HEIGHTS;

const PATH: &str = "built-in landscape";
/// The tree line's altitude by degrees north, roughly as it is in the mountains of the continents.
const TREE_LINES: [[f64; 2]; 9] = [
    [0.0, 3900.0],
    [30.0, 3900.0],
    [40.0, 3450.0],
    [46.0, 2450.0],
    [52.0, 1700.0],
    [60.0, 950.0],
    [68.0, 400.0],
    [73.0, -200.0],
    [96.0, -1300.0],
];
/// The southern hemisphere is as cool as the northern is this many degrees farther from the equator.
const SOUTHERN_COOLING: f64 = 6.0;
const TROPICS: f64 = 20.0;
/// From the tree line up to the snow line, in the built-in files.
const SNOW_ABOVE_TREES: f64 = 950.0;
/// Where nothing says how high the ground really is, trees reach this share of the way up it.
const GUESSED_TREE_LINE: f64 = 0.6;

/// What a landscape is fitted to.
pub(super) struct Site {
    pub latitude: Option<f64>,
    /// The lowest and highest ground, before any exaggeration.
    pub heights: [f64; 2],
    pub exaggeration: f64,
}

/// The document of a landscape, whose `layers` go beneath the world's own.
pub(crate) struct Landscape {
    document: Node,
    /// By the name of the layer that each places.
    pub(super) masks: Vec<(&'static str, Mask)>,
}

impl Landscape {
    /// `None` if the terrain has neither a landscape nor land cover.
    pub(super) fn read(
        terrain: &Table<'_>,
        site: &Site,
        assets: &AssetCache,
    ) -> Result<Option<Self>> {
        let (field, cover) = (terrain.get("landscape"), terrain.get("land_cover"));
        let is_table = |field: &&Field<'_>| field.text().is_err();
        let table =
            field.as_ref().filter(is_table).map(|field| field.table(LANDSCAPE)).transpose()?;
        let [temperate, tropical, arid] = rainshadow_assets::LANDSCAPES;
        let usual = if site.latitude.is_some_and(|latitude| latitude.abs() < TROPICS) {
            tropical
        } else {
            temperate
        };
        let choices = [
            ("auto", Some(usual)),
            ("temperate", Some(temperate)),
            ("tropical", Some(tropical)),
            ("arid", Some(arid)),
            ("none", None),
        ];
        let text = match table.as_ref().map_or(field.clone(), |table| table.get("climate")) {
            Some(name) => name.choice(&choices)?,
            None => (field.is_some() || cover.is_some()).then_some(usual),
        };
        let Some(text) = text else {
            return cover.map_or(Ok(None), |cover| {
                Err(cover.error("it places a landscape's layers, but `landscape` is \"none\""))
            });
        };
        let masks =
            cover.map(|field| land_cover::read(&field, assets)).transpose()?.unwrap_or_default();
        let mut landscape = Self { document: document::parse(text, Path::new(PATH))?, masks };
        landscape.fit(site, lines(table.as_ref(), site)?);
        Ok(Some(landscape))
    }

    pub fn root(&self) -> Table<'_> {
        Table(Field::root(&self.document, Path::new(PATH)))
    }

    /// Moves its altitudes to the site's, and drops what could not show there.
    fn fit(&mut self, site: &Site, [trees, snow]: [f64; 2]) {
        let (masks, mut kept) = (&self.masks, Vec::new());
        let scale = (snow - trees) / SNOW_ABOVE_TREES;
        let fits = |entry: &mut Node| {
            let blend = map_numbers(entry, "altitude_blend", |blend| {
                (blend * scale * site.exaggeration).min(1e5)
            });
            let ends = map_numbers(entry, "altitude", |end| {
                ((trees + end * scale) * site.exaggeration).clamp(-1e9, 1e9)
            });
            let ([low, high], blend) =
                (site.heights.map(|end| end * site.exaggeration), blend.first().unwrap_or(&0.0));
            ends.is_empty() || ends[0] - blend <= high && ends[1] + blend >= low
        };
        retain(&mut self.document, "layers", |layer| {
            let name = text_of(layer.get("name")).to_owned();
            let is_kept = match masks.iter().find(|(placed, _)| *placed == name) {
                Some((_, mask)) => {
                    ["altitude", "patches"].into_iter().for_each(|key| remove(layer, key));
                    mask.values.iter().any(|value| *value > 0)
                }
                None => {
                    let has_rule =
                        ["altitude", "patches", "slope"].iter().any(|key| layer.get(key).is_some());
                    fits(layer) && (has_rule || kept.is_empty())
                }
            };
            kept.extend(is_kept.then_some(name));
            is_kept
        });
        let is_kept = |name: &Node| kept.iter().any(|kept| kept == text_of(Some(name)));
        retain(&mut self.document, "foliage", |species| {
            retain(species, "layers", |name| is_kept(name));
            let has_ground = species.get("layers").is_some_and(|layers| match &layers.value {
                Value::List(names) => !names.is_empty(),
                _ => is_kept(layers),
            });
            fits(species) && has_ground
        });
    }
}

/// The altitudes of the tree line and the snow line.
fn lines(table: Option<&Table<'_>>, site: &Site) -> Result<[f64; 2]> {
    let get = |key| table.map_or(Ok(None), |table| table.number(key, HEIGHTS));
    let (trees, snow, [low, high]) = (get("tree_line")?, get("snow_line")?, site.heights);
    let (usual, gap) = match site.latitude {
        Some(latitude) => (tree_line(latitude), SNOW_ABOVE_TREES),
        None => {
            let relief = (high - low).max(SNOW_ABOVE_TREES / 3.0);
            (low + GUESSED_TREE_LINE * relief, (0.5 * relief).min(SNOW_ABOVE_TREES))
        }
    };
    let trees = trees.unwrap_or(snow.map_or(usual, |snow| snow - gap));
    match (snow, table) {
        (Some(snow), Some(table)) if snow <= trees => {
            Err(table.error("`snow_line` has to be above `tree_line`"))
        }
        _ => Ok([trees, snow.unwrap_or(trees + gap)]),
    }
}

fn tree_line(latitude: f64) -> f64 {
    let degrees = if latitude < 0.0 { SOUTHERN_COOLING - latitude } else { latitude };
    let after = TREE_LINES.partition_point(|row| row[0] < degrees).clamp(1, TREE_LINES.len() - 1);
    let [[start, from], [end, to]] = [TREE_LINES[after - 1], TREE_LINES[after]];
    from + (to - from) * (degrees - start) / (end - start)
}

fn text_of(node: Option<&Node>) -> &str {
    if let Some(Node { value: Value::Text(text), .. }) = node { text } else { "" }
}

fn value_of<'a>(table: &'a mut Node, key: &str) -> Option<&'a mut Value> {
    let Value::Table(entries) = &mut table.value else { return None };
    entries.iter_mut().find(|(name, _)| name == key).map(|(_, node)| &mut node.value)
}

fn remove(table: &mut Node, key: &str) {
    if let Value::Table(entries) = &mut table.value {
        entries.retain(|(name, _)| name != key);
    }
}

/// Keeps some of the items of a list.
fn retain(table: &mut Node, key: &str, keeps: impl FnMut(&mut Node) -> bool) {
    if let Some(Value::List(items)) = value_of(table, key) {
        items.retain_mut(keeps);
    }
}

/// Changes a number or a list of them, and returns what they have become.
fn map_numbers(table: &mut Node, key: &str, map: impl Fn(f64) -> f64) -> Vec<f64> {
    let change = |value: &mut Value| {
        let number = map(match *value {
            Value::Integer(number) => number as f64,
            Value::Number(number) => number,
            _ => return None,
        });
        *value = Value::Number(number);
        Some(number)
    };
    match value_of(table, key) {
        Some(Value::List(items)) => {
            items.iter_mut().filter_map(|item| change(&mut item.value)).collect()
        }
        other => Vec::from_iter(other.and_then(change)),
    }
}
