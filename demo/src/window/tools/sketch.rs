//! Drawing roads, rivers, lakes, routes and areas by their points.

use rainshadow::glam::{DVec3, Vec3Swizzles};
use rainshadow_edit::{Entry, Value};

use super::select::REACH;
use super::{Snapping, Workbench};
use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    Road,
    River,
    Lake,
    /// For the selected object.
    Route,
    /// A biome's.
    Area,
}

impl Line {
    pub const ALL: [Self; 5] = [Self::Road, Self::River, Self::Lake, Self::Route, Self::Area];

    pub fn is_closed(self) -> bool {
        matches!(self, Self::Lake | Self::Area)
    }
}

pub struct Sketch {
    pub line: Line,
    pub points: Vec<DVec3>,
}

impl Sketch {
    pub fn new(line: Line) -> Self {
        Self { line, points: Vec::new() }
    }

    /// Returns whether the click ends it: one on the last point, or on the first of an outline.
    pub fn add(
        &mut self,
        Workbench { world, pointer, .. }: &mut Workbench<'_>,
        snapping: Snapping,
    ) -> bool {
        let mut ends = self
            .points
            .last()
            .into_iter()
            .chain(self.points.first().filter(|_| self.line.is_closed()));
        if ends.any(|end| pointer.distance_to(*end) <= REACH / 2.0) {
            return self.points.len() > 1;
        }
        self.points.extend(pointer.over_ground(world, 0.0).map(|at| snapping.place(at, world)));
        false
    }

    pub fn finish(
        &self,
        Workbench { editor, world, .. }: &mut Workbench<'_>,
        selection: &[Entry],
    ) -> Result<Entry> {
        let (least, name) =
            (2 + usize::from(self.line.is_closed()), format!("{:?}", self.line).to_lowercase());
        if self.points.len() < least {
            return Err(format!("this {name} needs {least} points or more").into());
        }
        let points = Value::from_iter(self.points.iter().map(|point| point.xz()));
        let (kind, keys) = match self.line {
            Line::Road => ("splines", "{ material = 'builtin:track', width = 4, level = true }"),
            Line::River => ("rivers", "{ width = 10, carve = true }"),
            Line::Lake => ("water", "{ dig = 3, clarity = 2.5 }"),
            Line::Area => (
                "biomes",
                "{ biome = 'builtin:broadleaf-forest', blend = 8, layers = false, weather = false }",
            ),
            Line::Route => {
                let object =
                    selection.iter().find(|entry| editor.kind(**entry).key("route").is_some());
                let object = *object.ok_or("a route needs an object to follow it: select one in the outline, and press Enter")?;
                let mut route = editor.table(object)?.remove("route").unwrap_or(Value::table([]));
                route.set("points", points);
                return Ok(editor.set(world, object, "route", route).map(|()| object)?);
            }
        };
        let mut table = Value::table([("name", editor.free_name(kind, &name).into())]);
        Value::parse(keys)?.entries().iter().for_each(|(key, value)| table.set(key, value.clone()));
        table.set("points", points);
        Ok(editor.add(world, kind, table)?)
    }
}
