//! Moving, turning and scaling entries of any kind, and reshaping them by their points.

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::Shape;
use rainshadow_world::views::editing::referred_to;
use rainshadow_world::{Terrain, Transform, World};

use super::Editor;
use crate::entry::Entry;
use crate::kinds::Kind;
use crate::spots::{Spot, SpotKey, anchor, line_of, visit_spots};
use crate::text::is_outline;
use crate::value::Value;

/// A place that an entry names.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ControlPoint {
    /// In the world.
    pub position: DVec3,
    /// The key that gives it, such as `position` or `points`.
    pub key: &'static str,
    /// Whether it is one of a line or an outline, which can gain and lose points.
    pub is_in_line: bool,
    /// Whether it can leave the ground.
    pub can_rise: bool,
}

/// Entries as they were when a drag began. Each [`Adjustment`] starts from here, so rounding never adds up.
#[derive(Clone, Debug)]
pub struct Grab {
    tables: Vec<(Entry, Value)>,
    pivot: DVec3,
}

impl Grab {
    /// The middle of their positions, about which they turn and scale.
    pub fn pivot(&self) -> DVec3 {
        self.pivot
    }
}

/// How a [`Grab`] is to differ from how it began.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Adjustment {
    shift: DVec3,
    turn: DQuat,
    stretch: DVec3,
    follows_ground: bool,
    lands: bool,
}

impl Adjustment {
    /// A move, in metres.
    pub fn shift(shift: DVec3) -> Self {
        Self {
            shift,
            turn: DQuat::IDENTITY,
            stretch: DVec3::ONE,
            follows_ground: false,
            lands: false,
        }
    }

    /// A turn about the pivot.
    pub fn turn(turn: DQuat) -> Self {
        Self { turn, ..Self::shift(DVec3::ZERO) }
    }

    /// Factors on each thing's size along its own axes, and on its distance from the pivot along the world's.
    pub fn stretch(stretch: DVec3) -> Self {
        Self { stretch, ..Self::shift(DVec3::ZERO) }
    }

    /// Puts each thing on the ground beneath it.
    pub fn land() -> Self {
        Self { lands: true, ..Self::shift(DVec3::ZERO) }
    }

    /// Sets whether each thing keeps its height above the ground as it moves.
    pub fn following_ground(self, follows_ground: bool) -> Self {
        Self { follows_ground, ..self }
    }

    fn moved(&self, from: DVec3, pivot: DVec3, terrain: &Terrain) -> DVec3 {
        let to = pivot + self.turn * (self.stretch * (from - pivot)) + self.shift;
        let ground = |at: DVec3| terrain.height_at(at.x, at.z);
        match (self.lands, self.follows_ground) {
            (true, _) => to.with_y(ground(to)),
            (false, true) => to + DVec3::Y * (ground(to) - ground(from)),
            (false, false) => to,
        }
    }
}

/// A key's value, or its default.
fn value_or_default(kind: &Kind, table: &Value, key: &str) -> Option<Value> {
    let default = || Value::parse(kind.key(key).filter(|key| key.is_default)?.sample).ok();
    table.get(key).cloned().or_else(default)
}

fn rotation_of(table: &Value) -> DQuat {
    let angles = table
        .get("rotation")
        .and_then(|own| own.as_numbers().or(own.as_number().map(|heading| [heading, 0.0, 0.0])));
    let [heading, pitch, roll] = angles.unwrap_or_default().map(f64::to_radians);
    DQuat::from_euler(EulerRot::YXZ, -heading, pitch, -roll)
}

/// As an object's `rotation`: one number if it only has a heading.
fn rotation_value(rotation: DQuat) -> Value {
    let (yaw, pitch, roll) = rotation.to_euler(EulerRot::YXZ);
    let angles = DVec3::new(-yaw, pitch, -roll).map(f64::to_degrees);
    if angles.y.abs().max(angles.z.abs()) < 5e-4 { Value::rounded(angles.x) } else { angles.into() }
}

fn scale_of(table: &Value) -> DVec3 {
    let own =
        table.get("scale").and_then(|own| own.as_numbers().or(own.as_number().map(|all| [all; 3])));
    own.map_or(DVec3::ONE, DVec3::from)
}

/// A position that is left to its default is written out, so that it can move.
fn with_position(kind: &Kind, mut table: Value) -> Value {
    if ["position", "lonlat", "source"].iter().all(|key| table.get(key).is_none()) {
        value_or_default(kind, &table, "position")
            .into_iter()
            .for_each(|origin| table.set("position", origin));
    }
    table
}

/// The pose of a table's parent, within which its own lies.
fn frame_of(world: &World, table: &Value) -> Transform {
    let parent = table.text_of("parent").and_then(|name| world.object_id(referred_to(name)).ok());
    parent.and_then(|id| world.object_pose(id).ok()).unwrap_or(Transform::at(0.0, 0.0, 0.0))
}

/// Shows `visit` each place of a table where it is in the world, and moves it to what that returns.
fn visit_points(
    world: &World,
    kind: &Kind,
    table: &mut Value,
    mut visit: impl FnMut(SpotKey, Spot, DVec3) -> Option<DVec3>,
) {
    let (Transform { position, rotation, scale, .. }, terrain) =
        (frame_of(world, table), world.terrain());
    let frame = DAffine3::from_scale_rotation_translation(scale, rotation, position);
    visit_spots(kind.keys(), table, &mut |key, spot| {
        let frame = if key.name == "position" { frame } else { DAffine3::IDENTITY };
        let Some(from) = spot.position(terrain).map(|own| frame.transform_point3(own)) else {
            return;
        };
        if let Some(to) = visit(key, *spot, from).filter(|to| to.distance(from) > 1e-9) {
            spot.move_to(frame.inverse().transform_point3(to), terrain);
        }
    });
}

fn turn_table(kind: &Kind, table: &mut Value, turn: DQuat) {
    match kind.key("rotation").map(|key| key.shape) {
        Some(Shape::Either(_)) => {
            table.set("rotation", rotation_value((turn * rotation_of(table)).normalize()))
        }
        Some(_) => {
            let heading = -(turn * rotation_of(table)).to_euler(EulerRot::YXZ).0;
            table.set("rotation", Value::rounded(heading.to_degrees()))
        }
        None => {}
    }
    for key in ["direction", "axis"] {
        let own = value_or_default(kind, table, key).and_then(|own| own.as_numbers());
        own.into_iter().for_each(|way| table.set(key, turn * DVec3::from(way)));
    }
}

fn stretch_table(kind: &Kind, table: &mut Value, stretch: DVec3) {
    let even = stretch
        .to_array()
        .into_iter()
        .max_by(|a, b| a.abs().ln().abs().total_cmp(&b.abs().ln().abs()))
        .unwrap_or(1.0);
    let precise = |number: f64| Value::from(format!("{number:.4e}").parse().unwrap_or(number));
    if kind.key("scale").is_some_and(|key| Value::from(DVec3::ONE).fits(key.shape)) {
        let [x, y, z] = (scale_of(table) * stretch).to_array().map(precise);
        return table.set("scale", if x == y && y == z { x } else { Value::List(vec![x, y, z]) });
    }
    let keys = ["scale", "size", "radius", "range", "spread"].into_iter();
    let Some((key, own)) =
        keys.filter_map(|key| Some((key, value_or_default(kind, table, key)?))).next()
    else {
        return;
    };
    let scaled = match (own.as_number(), own.as_numbers::<2>(), own.as_numbers::<3>()) {
        (Some(all), ..) => precise(all * even),
        (_, Some([x, z]), _) => [x * stretch.x, z * stretch.z].map(precise).into_iter().collect(),
        (.., Some(sides)) => {
            (DVec3::from(sides) * stretch).to_array().map(precise).into_iter().collect()
        }
        _ => own,
    };
    table.set(key, scaled);
}

impl Editor {
    /// Where an entry is in the world, as its text has it. A line is at its middle. One with no place has none.
    pub fn pose(&self, world: &World, entry: Entry) -> Option<Transform> {
        let table = self.table(entry).ok()?;
        let (own, frame) = (self.local_pose(world, entry, &table)?, frame_of(world, &table));
        let DVec3 { x, y, z } = frame.position + frame.rotation * (frame.scale * own.position);
        Some(
            Transform::at(x, y, z)
                .with_rotation(frame.rotation * own.rotation)
                .with_scale(frame.scale * own.scale),
        )
    }

    /// Relative to its parent, if it has one.
    pub(super) fn local_pose(
        &self,
        world: &World,
        entry: Entry,
        table: &Value,
    ) -> Option<Transform> {
        let kind = self.kind(entry);
        let spot = anchor(kind.keys(), &mut with_position(kind, table.clone()), is_outline(kind))?;
        let DVec3 { x, y, z } = spot.position(world.terrain())?;
        Some(Transform::at(x, y, z).with_rotation(rotation_of(table)).with_scale(scale_of(table)))
    }

    /// Takes hold of those entries that have a place. A child whose parent is among them moves with that.
    pub fn grab(&self, world: &World, entries: &[Entry]) -> Option<Grab> {
        let objects = entries.iter().filter(|entry| self.kind(**entry).name() == "objects");
        let names = std::collections::HashSet::<&str>::from_iter(
            objects.filter_map(|entry| Some(&*self.label(*entry)?.name)),
        );
        let held = |entry: &Entry| {
            let table = self
                .table(*entry)
                .ok()
                .filter(|table| table.text_of("parent").is_none_or(|name| !names.contains(name)))?;
            Some(((*entry, table), self.pose(world, *entry)?.position))
        };
        let (tables, places): (Vec<_>, Vec<DVec3>) = entries.iter().filter_map(held).unzip();
        let pivot = places.iter().sum::<DVec3>() / places.len().max(1) as f64;
        (!tables.is_empty()).then_some(Grab { tables, pivot })
    }

    /// Makes the entries of a grab differ by this much from how they began. Objects show there in the next frame.
    pub fn adjust(&mut self, world: &mut World, grab: &Grab, adjustment: Adjustment) -> Result<()> {
        let Adjustment { shift, turn, stretch, .. } = adjustment;
        if !(shift.is_finite()
            && turn.is_normalized()
            && stretch.is_finite()
            && stretch.abs().min_element() > 1e-6)
        {
            return Err(Error::argument("adjustment", "it is not finite, or it scales to nothing"));
        }
        let (turns, stretches) = (turn != DQuat::IDENTITY, stretch != DVec3::ONE);
        let label = if turns {
            "turning"
        } else if stretches {
            "scaling"
        } else {
            "moving"
        };
        self.step(world, label, |editor, world| {
            for (entry, before) in &grab.tables {
                let kind = editor.kind(*entry);
                let (mut table, terrain) = (with_position(kind, before.clone()), world.terrain());
                visit_points(world, kind, &mut table, |_, spot, from| {
                    // What lies on the ground with no height of its own stays there.
                    let lies = !spot.can_rise() || spot.lies_on_ground() && shift.y == 0.0;
                    let own = Adjustment {
                        follows_ground: adjustment.follows_ground || lies,
                        ..adjustment
                    };
                    Some(own.moved(from, grab.pivot, terrain))
                });
                let frame = frame_of(world, &table).rotation;
                if turns {
                    turn_table(kind, &mut table, frame.inverse() * turn * frame);
                }
                if stretches {
                    stretch_table(kind, &mut table, stretch);
                }
                editor.replace(world, *entry, &table)?;
            }
            Ok(())
        })
    }

    /// Every place that an entry names, in the order of its keys.
    pub fn points(&self, world: &World, entry: Entry) -> Vec<ControlPoint> {
        let (Ok(mut table), mut points) = (self.table(entry), Vec::new()) else {
            return Vec::new();
        };
        visit_points(world, self.kind(entry), &mut table, |key, spot, position| {
            points.push(ControlPoint {
                position,
                key: key.name,
                is_in_line: key.index.is_some(),
                can_rise: spot.can_rise(),
            });
            None
        });
        points
    }

    /// Whether an entry's line goes round an area, so that its last point leads to its first.
    pub fn is_outline(&self, entry: Entry) -> bool {
        is_outline(self.kind(entry))
    }

    /// Moves one of [those points](Self::points). Both ends of a closed line move together.
    pub fn move_point(
        &mut self,
        world: &mut World,
        entry: Entry,
        point: usize,
        to: DVec3,
    ) -> Result<()> {
        let (points, mut table) = (self.points(world, entry), self.table(entry)?);
        let own = *points.get(point).filter(|_| to.is_finite()).ok_or_else(|| no_point(point))?;
        let line = Vec::from_iter((0..points.len()).filter(|index| points[*index].is_in_line));
        let is_end = |index| line.len() > 3 && [line.first(), line.last()].contains(&Some(&index));
        let mut numbers = 0..;
        visit_points(world, self.kind(entry), &mut table, |_, _, from| {
            let index = numbers.next()?;
            (index == point || is_end(index) && is_end(point) && from == own.position).then_some(to)
        });
        self.step(world, "moving a point", |editor, world| editor.replace(world, entry, &table))
    }

    /// Adds a point to a line, after one of its [points](Self::points).
    pub fn insert_point(
        &mut self,
        world: &mut World,
        entry: Entry,
        after: usize,
        at: DVec3,
    ) -> Result<()> {
        let mut table = self.with_line_edited(world, entry, after, |items, index| {
            items.insert(index, items[index].clone())
        })?;
        let mut numbers = 0..;
        visit_points(world, self.kind(entry), &mut table, |_, _, _| {
            (numbers.next()? == after + 1).then_some(at)
        });
        self.step(world, "adding a point", |editor, world| editor.replace(world, entry, &table))
    }

    /// Takes a point out of a line, which keeps two or more, or out of an outline, which keeps three.
    pub fn remove_point(&mut self, world: &mut World, entry: Entry, point: usize) -> Result<()> {
        let least = if self.is_outline(entry) { 3 } else { 2 };
        if self.points(world, entry).iter().filter(|point| point.is_in_line).count() <= least {
            return Err(Error::argument(
                "point",
                format!("this line needs {least} points or more"),
            ));
        }
        let table =
            self.with_line_edited(world, entry, point, |items, index| _ = items.remove(index))?;
        self.step(world, "removing a point", |editor, world| editor.replace(world, entry, &table))
    }

    /// `edit` is given the line, and each list beside it that has a number for every point.
    fn with_line_edited(
        &self,
        world: &World,
        entry: Entry,
        point: usize,
        edit: impl Fn(&mut Vec<Value>, usize),
    ) -> Result<Value> {
        let (points, mut table) = (self.points(world, entry), self.table(entry)?);
        points.get(point).filter(|own| own.is_in_line).ok_or_else(|| no_point(point))?;
        let index = points[..point].iter().filter(|own| own.is_in_line).count();
        let (holder, key) =
            line_of(self.kind(entry).keys(), &mut table).ok_or_else(|| no_point(point))?;
        let count = holder.get(key).map_or(0, |line| line.items().len());
        for key in [key, "width", "flow"] {
            if let Some(Value::List(items)) =
                holder.get_mut(key).filter(|list| list.items().len() == count && index < count)
            {
                edit(items, index);
            }
        }
        Ok(table)
    }
}

fn no_point(point: usize) -> Error {
    Error::argument("point", format!("there is no point {point} to do that to"))
}
