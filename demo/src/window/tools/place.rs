//! Putting new things into the world.

use std::path::Path;

use rainshadow::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow::{Hit, Target};
use rainshadow_edit::{Entry, Kind, Shape, Value};

use super::{Snapping, Workbench};
use crate::Result;

/// The palette's things that have no model: a label, a kind, a table, and the metres above what is clicked.
const THINGS: [(&str, &str, &str, f64); 11] = [
    ("lamp", "lights", "{ intensity = 300, colour = '#ffd9a0', range = 25 }", 3.0),
    ("spotlight", "lights", "{ intensity = 2000, range = 30, direction = [0, -1, 0] }", 5.0),
    ("fire", "emitters", "{ kind = 'fire' }", 0.0),
    ("smoke", "emitters", "{ kind = 'smoke' }", 0.0),
    ("loose rock", "objects", "{ model = 'builtin:rock', body = {} }", 2.0),
    ("people", "agents", "{ count = 5, spread = 5 }", 0.0),
    ("marker", "markers", "{}", 0.0),
    ("trigger", "triggers", "{ name = 'trigger', radius = 5 }", 0.0),
    ("blast", "blasts", "{ at = 2, radius = 3 }", 0.5),
    ("item", "items", "{ kind = 'item' }", 0.0),
    ("fog bank", "weather.regions", "{ weather = 'fog', radius = 100 }", 0.0),
];

/// A table that lacks only its place.
#[derive(Clone, PartialEq)]
pub struct Template {
    pub label: String,
    pub kind: String,
    table: Value,
    lift: f64,
}

impl Template {
    pub fn things() -> impl Iterator<Item = Self> {
        THINGS.into_iter().map(|(label, kind, table, lift)| {
            let table = Value::parse(table).expect("the tables of things are TOML");
            Self { label: label.into(), kind: kind.into(), table, lift }
        })
    }

    fn of(name: &str, kind: &str, table: Value) -> Self {
        Self { label: short_name(name).into(), kind: kind.into(), table, lift: 0.0 }
    }

    pub fn model(name: &str) -> Self {
        // These are the meshes of cloth, which hangs only by its recipe.
        let key =
            if ["builtin:flag", "builtin:washing"].contains(&name) { "cloth" } else { "model" };
        Self::of(name, "objects", Value::table([(key, name.into())]))
    }

    /// `key` is `material` or `albedo`.
    pub fn decal(key: &str, name: &str) -> Self {
        Self::of(name, "decals", Value::table([(key, name.into()), ("size", 4.0.into())]))
    }

    /// With its required keys.
    pub fn blank(kind: &Kind) -> Self {
        let own =
            Self::things().find(|thing| thing.kind == kind.name() && kind.name() != "objects");
        let mut blank = own.unwrap_or_else(|| Self::of(kind.name(), kind.name(), kind.sample()));
        let wanted = match kind.name() {
            "objects" => "model",
            "decals" | "scatter" | "terrain.layers" => "material",
            _ => "",
        };
        kind.key(wanted)
            .and_then(|key| Value::parse(key.sample).ok())
            .into_iter()
            .for_each(|own| blank.table.set(wanted, own));
        blank
    }

    /// A model's file, as the world file in `folder` names it.
    pub fn dropped(file: &Path, folder: &Path) -> Result<Self> {
        let [file, folder] =
            [file, &folder.join(".")].map(|path| path.canonicalize().unwrap_or(path.into()));
        let name =
            file.strip_prefix(&folder).unwrap_or(&file).to_str().ok_or("its name is not UTF-8")?;
        Ok(Self::model(&name.replace(std::path::MAIN_SEPARATOR, "/")))
    }

    pub fn place(&self, bench: &mut Workbench<'_>, hit: &Hit, snapping: Snapping) -> Result<Entry> {
        self.place_at(
            bench,
            snapping.place(hit.position, bench.world),
            hit.target == Target::Terrain,
        )
    }

    /// What is placed on the ground stays on it when that is reshaped.
    pub fn place_at(
        &self,
        Workbench { editor, world, .. }: &mut Workbench<'_>,
        at: DVec3,
        is_on_ground: bool,
    ) -> Result<Entry> {
        let kind = editor.kinds().iter().find(|kind| kind.name() == self.kind);
        let (kind, mut table) =
            (kind.ok_or("this program cannot read that kind of thing")?, self.table.clone());
        let point = if is_on_ground { at.with_y(self.lift) } else { at + DVec3::Y * self.lift };
        let places = kind
            .keys()
            .iter()
            .filter(|key| ["position", "centre", "from"].contains(&key.name) || key.is_required);
        for (number, key) in
            (0..).zip(places.filter(|key| matches!(key.shape, Shape::Point | Shape::Place)))
        {
            let offset = DVec2::X * 2.0 * f64::from(number);
            table.set(
                key.name,
                if key.shape == Shape::Point {
                    Value::from(point + offset.extend(0.0))
                } else {
                    (at.xz() + offset).into()
                },
            );
            if key.shape == Shape::Point && is_on_ground && kind.key("above_ground").is_some() {
                table.set("above_ground", true);
            }
            if key.name == "centre" && table.get("radius").is_none() {
                table.set("radius", 50.0);
            }
        }
        if let Some(name) = table
            .get("name")
            .and_then(Value::as_text)
            .map(|name| editor.free_name(&self.kind, name))
        {
            table.set("name", name);
        }
        Ok(editor.add(world, &self.kind, table)?)
    }
}

/// Without `builtin:` or its folders.
pub fn short_name(name: &str) -> &str {
    name.rsplit([':', '/']).next().unwrap_or(name)
}
