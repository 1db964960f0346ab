//! The tables of a draft that have a `source`.

use std::path::Path;

use rainshadow_asset::import::extension;
use rainshadow_asset::import::vector::{Shape, VectorFile};
use rainshadow_core::fields::document::quoted;
use rainshadow_core::fs::read_start;

use super::{Download, Draft};
use crate::file::vectors::{Selection, select_whole};
use crate::terrain::Terrain;

#[derive(Clone, Copy, PartialEq)]
enum Geometry {
    Points,
    Lines,
    Polygons,
}

/// What a file may be for.
struct Purpose {
    list: &'static str,
    geometry: Geometry,
    /// Words of a file's name that tell of it.
    words: &'static [&'static str],
    /// The OpenStreetMap property that tells of it, and the values that do. With none, any does.
    tag: (&'static str, &'static [&'static str]),
    /// The key that a property of the same name would give, and its default.
    measure: Option<(&'static str, f64)>,
    keys: &'static str,
}

const ROAD: &str = "material = \"builtin:asphalt\"\nlevel = true\n";
const PURPOSES: [Purpose; 6] = [
    Purpose {
        list: "water",
        geometry: Geometry::Polygons,
        words: &["lake", "water", "reservoir", "pond"],
        tag: ("natural", &["water"]),
        measure: None,
        keys: "",
    },
    Purpose {
        list: "rivers",
        geometry: Geometry::Lines,
        words: &["river", "stream", "water", "flowline", "creek"],
        tag: ("waterway", &["river", "stream", "canal"]),
        measure: Some(("width", 8.0)),
        keys: "carve = true\n",
    },
    Purpose {
        list: "splines",
        geometry: Geometry::Lines,
        words: &["trail", "track", "path"],
        tag: ("highway", &["track", "path", "footway", "bridleway", "cycleway"]),
        measure: Some(("width", 2.5)),
        keys: "material = \"builtin:track\"\n",
    },
    Purpose {
        list: "splines",
        geometry: Geometry::Lines,
        words: &["road", "street", "highway", "route"],
        tag: (
            "highway",
            &[
                "motorway",
                "trunk",
                "primary",
                "secondary",
                "tertiary",
                "unclassified",
                "residential",
                "service",
            ],
        ),
        measure: Some(("width", 7.0)),
        keys: ROAD,
    },
    Purpose {
        list: "buildings",
        geometry: Geometry::Polygons,
        words: &["building", "footprint", "house"],
        tag: ("building", &[]),
        measure: Some(("height", 6.5)),
        keys: "",
    },
    Purpose {
        list: "biomes",
        geometry: Geometry::Polygons,
        words: &["forest", "wood"],
        tag: ("landuse", &["forest"]),
        measure: None,
        keys: "biome = \"builtin:conifer-forest\"\nweather = false\n",
    },
];
/// For a file of each geometry that tells nothing of itself.
const SUGGESTIONS: [(Geometry, &str, &str); 3] = [
    (Geometry::Points, "objects", "model = \"builtin:cottage\"\n"),
    (Geometry::Lines, "splines", ROAD),
    (Geometry::Polygons, "biomes", PURPOSES[5].keys),
];
/// Levelling and carving move samples, and with coarser ones than this, in metres, they move whole hillsides.
const COARSEST_FOR_EARTHWORKS: f64 = 15.0;

pub(super) fn is_vector(file: &Download) -> bool {
    let is_geojson = |path: &Path| {
        let start = read_start(path, 4096).unwrap_or_default();
        String::from_utf8_lossy(&start).contains("\"FeatureCollection\"")
    };
    VectorFile::is_named(&file.path) || extension(&file.path) == "json" && is_geojson(&file.path)
}

fn has(selection: &Selection, geometry: Geometry) -> bool {
    selection.shapes().any(|shape| {
        geometry
            == match shape {
                Shape::Point(_) => Geometry::Points,
                Shape::Line(_) => Geometry::Lines,
                Shape::Polygon(_) => Geometry::Polygons,
            }
    })
}

/// Returns the names of the paths that it has added.
pub(super) fn describe(files: &[Download], terrain: &Terrain, draft: &mut Draft) -> Vec<String> {
    let mut paths = Vec::new();
    let is_coarse = terrain.data.heights.spacing().max_element() > COARSEST_FOR_EARTHWORKS;
    for (number, file) in files.iter().filter(|file| is_vector(file)).enumerate() {
        let selection = match select_whole(&file.path, &terrain.data) {
            Ok(selection) => selection,
            Err(error) => {
                draft.refuse(file, error);
                continue;
            }
        };
        if extension(&file.path) == "gpx" && has(&selection, Geometry::Lines) {
            let mut name = file.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            if paths.contains(&name) {
                name += &format!("-{number}");
            }
            draft.text += &format!(
                "\n[[paths]]\nname = {}\nsource = {}\n# height = 100\n# seconds = 30\n",
                quoted(&name),
                file.name
            );
            paths.push(name);
            continue;
        }
        let possible = || PURPOSES.iter().filter(|purpose| has(&selection, purpose.geometry));
        let tagged =
            possible().filter(|purpose| selection.has_property(purpose.tag.0, purpose.tag.1));
        let mut tables = Vec::from_iter(tagged.map(|purpose| (purpose, filtered(file, purpose))));
        if tables.is_empty() {
            tables.extend(
                possible()
                    .find(|purpose| file.mentions(purpose.words))
                    .map(|purpose| (purpose, file.name.clone())),
            );
        }
        for (purpose, source) in &tables {
            let mut text = format!("\n[[{}]]\nsource = {source}\n{}", purpose.list, purpose.keys);
            match purpose.measure {
                Some((key, usual)) if selection.has_property(key, &[]) => {
                    text += &format!("{key} = {{ property = \"{key}\", default = {usual} }}\n");
                }
                Some((key, usual)) => text += &format!("{key} = {usual}\n"),
                None => {}
            }
            match purpose.list {
                "biomes" => text += &format!("name = \"forest-{}\"\nlayers = false\n", number + 1),
                "buildings" => text += "pad = true\n",
                _ => {}
            }
            let spared = " = false   # the survey's samples are too far apart for this";
            draft.text += &if is_coarse { text.replace(" = true", spared) } else { text };
        }
        let suggestion = SUGGESTIONS.iter().find(|(geometry, ..)| has(&selection, *geometry));
        if let Some((_, list, keys)) = suggestion.filter(|_| tables.is_empty()) {
            let table = format!("[[{list}]]\nsource = {}\n{keys}", file.name);
            draft.text += "\n# Nothing tells what this file is for. It could be:\n";
            table.lines().for_each(|line| draft.text += &format!("# {line}\n"));
        }
    }
    paths
}

fn filtered(file: &Download, Purpose { tag: (property, values), .. }: &Purpose) -> String {
    let condition = if values.is_empty() { "true".into() } else { format!("{values:?}") };
    format!("{{ file = {}, where = {{ {property} = {condition} }} }}", file.name)
}
