//! Warnings of things that are most likely slips of the keyboard.

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::fields::Table;
use rainshadow_core::geometry::{Area, Bounds};

use crate::streaming::CellEntry;

/// In metres. Nothing that was ever built or grown is taller.
const TALLEST: f64 = 1000.0;
/// A world that means it may have thousands.
pub(super) const MAX_WARNINGS: usize = 10;

fn gap(area: Area, terrain: Area) -> f64 {
    (area.min - terrain.max).max(terrain.min - area.max).max_element()
}

fn beyond(area: Area, terrain: Area) -> String {
    let (gap, [x, z]) = (gap(area, terrain), terrain.max.into());
    format!(
        "it lies {gap:.0} m beyond the terrain, which runs from 0 to {x:.0} in X and to {z:.0} in Z"
    )
}

/// For a camera and what it looks at. Either may well be outside the terrain, but hardly both, and
/// farther off than it is wide.
pub(super) fn check_view(table: &Table<'_>, [position, target]: [DVec3; 2], terrain: Area) {
    let area = Area::between(position.xz(), target.xz());
    if gap(area, terrain) > (terrain.max - terrain.min).max_element() {
        log::warn!("{}", table.error(beyond(area, terrain)));
    }
}

pub(super) struct Misplaced {
    terrain: Area,
    count: usize,
}

impl Misplaced {
    pub fn new(terrain: Area) -> Self {
        Self { terrain, count: 0 }
    }

    pub fn check(&mut self, table: &Table<'_>, thing: &CellEntry) {
        let (area, height) = match thing {
            CellEntry::Object(object, _) => (object.bounds().area(), object.bounds().size().y),
            CellEntry::Decal(decal) => (decal.single().0.area(), 0.0),
            CellEntry::Light(light) => {
                (Bounds::of_point(light.position).grown(light.range).area(), 0.0)
            }
            CellEntry::Registered(_) => return,
        };
        let cause = if !area.touches(self.terrain) {
            beyond(area, self.terrain)
        } else if height > TALLEST {
            format!("it is {height:.0} m tall; check its `scale`")
        } else {
            return;
        };
        self.count += 1;
        if self.count <= MAX_WARNINGS {
            log::warn!("{}", table.error(cause));
        }
    }

    pub fn finish(self) {
        if self.count > MAX_WARNINGS {
            log::warn!(
                "{} more things lie beyond the terrain, or are very tall",
                self.count - MAX_WARNINGS
            );
        }
    }
}
