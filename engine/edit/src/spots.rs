//! The places that a table names, found by the shapes of its keys.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::fields::{Key, Shape};
use rainshadow_world::Terrain;

use crate::value::Value;

/// A place as a file gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    /// X and Z, or a longitude and a latitude.
    across: DVec2,
    /// Absent if it lies on the ground.
    up: Option<f64>,
    is_on_earth: bool,
    is_above_ground: bool,
    /// Whether its key can say a height.
    can_rise: bool,
}

/// Where in its table a spot is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SpotKey {
    pub name: &'static str,
    /// Its number in its line, if it is in one.
    pub index: Option<usize>,
}

impl Spot {
    pub fn can_rise(self) -> bool {
        self.can_rise
    }

    pub fn lies_on_ground(self) -> bool {
        self.up.is_none()
    }

    /// X and Z, for which the ground need not be read.
    pub fn place(self, terrain: &Terrain) -> Option<DVec2> {
        if self.is_on_earth {
            terrain.locate(self.across.x, self.across.y).ok().map(|at| at.xz())
        } else {
            Some(self.across)
        }
    }

    pub fn position(self, terrain: &Terrain) -> Option<DVec3> {
        let place = self.place(terrain)?;
        Some(DVec3::new(place.x, self.base(place, terrain) + self.up.unwrap_or(0.0), place.y))
    }

    pub fn move_to(&mut self, to: DVec3, terrain: &Terrain) {
        let across =
            if self.is_on_earth { terrain.lonlat_at(to.x, to.z).ok() } else { Some(to.xz()) };
        let Some(across) = across else { return };
        let up = to.y - self.base(to.xz(), terrain);
        if self.can_rise && (self.up.is_some() || up.abs() > 1e-3) {
            self.up = Some(up);
        }
        self.across = across;
    }

    fn base(self, place: DVec2, terrain: &Terrain) -> f64 {
        if self.is_above_ground { terrain.height_at(place.x, place.y) } else { 0.0 }
    }

    fn to_value(self) -> Value {
        // About a centimetre.
        let degrees = |angle: f64| Value::from((angle * 1e7).round() / 1e7);
        match (self.is_on_earth, self.up) {
            (true, up) => self
                .across
                .to_array()
                .map(degrees)
                .into_iter()
                .chain(up.map(Value::rounded))
                .collect(),
            (false, Some(up)) => DVec3::new(self.across.x, up, self.across.y).into(),
            (false, None) => self.across.into(),
        }
    }

    fn on_ground(across: [f64; 2]) -> Self {
        Self {
            across: across.into(),
            up: None,
            is_on_earth: false,
            is_above_ground: true,
            can_rise: false,
        }
    }
}

type Visitor<'a> = &'a mut dyn FnMut(SpotKey, &mut Spot);

/// Shows `visit` every place of a table, in the order of its keys, and writes back those that it moves.
pub(crate) fn visit_spots(keys: &[Key], table: &mut Value, visit: Visitor<'_>) {
    // Beside a `source`, a position is only an offset.
    if table.get("source").is_some() {
        return;
    }
    let flag = table.get("above_ground").map(|flag| *flag == true.into());
    let has_heights = keys.iter().any(|key| key.name == "above_ground");
    for key in keys {
        if let Some(value) = table.get_mut(key.name) {
            let heights = Heights { flag, can_rise: has_heights && key.name != "goal_lonlat" };
            visit_value(key.shape, SpotKey { name: key.name, index: None }, value, heights, visit);
        }
    }
}

#[derive(Clone, Copy)]
struct Heights {
    /// The table's `above_ground`.
    flag: Option<bool>,
    /// Whether a `lonlat` may have a third number.
    can_rise: bool,
}

fn visit_value(
    shape: Shape,
    key: SpotKey,
    value: &mut Value,
    heights: Heights,
    visit: Visitor<'_>,
) {
    let mut moved = |mut spot: Spot| {
        let before = spot;
        visit(key, &mut spot);
        Some(spot).filter(|spot| *spot != before)
    };
    let spot = match (shape, value.as_numbers::<2>(), value.as_numbers::<3>()) {
        (Shape::Place, Some(place), _) => Spot::on_ground(place),
        (Shape::Point, _, Some([x, y, z])) => Spot {
            up: Some(y),
            is_above_ground: heights.flag == Some(true),
            can_rise: true,
            ..Spot::on_ground([x, z])
        },
        (Shape::LonLat, Some(angles), _) => Spot {
            is_on_earth: true,
            can_rise: heights.can_rise && heights.flag != Some(false),
            ..Spot::on_ground(angles)
        },
        (Shape::LonLat, _, Some([east, north, up])) => Spot {
            across: DVec2::new(east, north),
            up: Some(up),
            is_on_earth: true,
            is_above_ground: heights.flag != Some(false),
            can_rise: true,
        },
        (Shape::Area, ..) => {
            let Some([x0, z0, x1, z1]) = value.as_numbers() else { return };
            let corners = [[x0, z0], [x1, z1]].map(Spot::on_ground);
            let [one, other] = corners.map(|corner| moved(corner).unwrap_or(corner));
            if [one, other] != corners {
                let (min, max) = (one.across.min(other.across), one.across.max(other.across));
                *value = [min.x, min.y, max.x, max.y].map(Value::rounded).into_iter().collect();
            }
            return;
        }
        _ => return visit_within(shape, key, value, heights, visit),
    };
    moved(spot).into_iter().for_each(|spot| *value = spot.to_value());
}

fn visit_within(
    shape: Shape,
    key: SpotKey,
    value: &mut Value,
    heights: Heights,
    visit: Visitor<'_>,
) {
    match (shape, &mut *value) {
        (Shape::OneOrMore(item), own) if own.fits(*item) => {
            visit_value(*item, key, own, heights, visit)
        }
        (Shape::List(item) | Shape::OneOrMore(item), Value::List(items)) => {
            for (index, own) in items.iter_mut().enumerate() {
                let index = is_line(shape).then_some(index);
                visit_value(*item, SpotKey { index, ..key }, own, heights, visit);
            }
        }
        (Shape::Table(lists), table) => visit_spots(&lists.concat(), table, visit),
        (Shape::Either(shapes), own) => {
            let shape = shapes.iter().find(|shape| own.fits(**shape));
            shape.into_iter().for_each(|shape| visit_value(*shape, key, own, heights, visit));
        }
        _ => {}
    }
}

fn is_line(shape: Shape) -> bool {
    matches!(shape, Shape::List(Shape::Place | Shape::LonLat))
}

/// The table that holds a thing's line, which may be its own, and the line's key.
pub(crate) fn line_of<'a>(
    keys: &[Key],
    table: &'a mut Value,
) -> Option<(&'a mut Value, &'static str)> {
    let has = |key: &&Key| table.get(key.name).is_some();
    if let Some(key) = keys.iter().filter(has).find(|key| is_line(key.shape)) {
        return Some((table, key.name));
    }
    let (key, within) = keys.iter().filter(has).find_map(|key| match key.shape {
        Shape::Table(lists) => {
            Some((key, lists.concat())).filter(|(_, all)| all.iter().any(|key| is_line(key.shape)))
        }
        _ => None,
    })?;
    line_of(&within, table.get_mut(key.name)?)
}

/// Where a thing's marker goes: at its position, or else in the middle of its line or its outline.
pub(crate) fn anchor(keys: &[Key], table: &mut Value, is_outline: bool) -> Option<Spot> {
    let mut spots = Vec::new();
    visit_spots(keys, table, &mut |key, spot| spots.push((key, *spot)));
    let (key, first) = *spots.first()?;
    let own = Vec::from_iter(
        spots.iter().filter(|(other, _)| other.name == key.name).map(|(_, spot)| *spot),
    );
    let middle = own.iter().map(|spot| spot.across).sum::<DVec2>() / own.len() as f64;
    Some(match key.index {
        Some(_) if !is_outline && own.len() > 2 => own[own.len() / 2],
        _ if first.up.is_none() => Spot { across: middle, ..first },
        _ => first,
    })
}
