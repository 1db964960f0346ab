//! The `[navigation]` table, and the grid of voxels and tiles that follows from it.

use glam::{DVec2, IVec2};
use rainshadow_core::error::Result;
use rainshadow_core::fields::Key;
use rainshadow_core::fields::Shape;
use rainshadow_core::geometry::Area;
use rainshadow_core::keys;
use rainshadow_world::World;
use rainshadow_world::registry::{Field, ReadContext, Section};

const KEYS: &[Key] = keys! {
    "radius": Shape::Number(0.05, 10.0) => or "0.6", "How far agents keep from walls and ledges";
    "height": Shape::Number(0.1, 50.0) => or "2", "The least headroom";
    "climb": Shape::Number(0.0, 10.0) => or "0.9", "The highest step";
    "slope": Shape::Number(1.0, 85.0) => or "45", "The steepest ground, in degrees";
    "wade": Shape::Number(0.0, 1e4) => or "0.6", "The deepest water";
    "road_cost": Shape::Number(0.2, 1.0) => or "0.7", "What a metre of road costs, where any other costs 1";
    "cell": Shape::Either(&[Shape::Numbers(2, 0.02, 2.0), Shape::Number(0.02, 2.0)]) => or "[0.3, 0.2]", "A voxel's width and height";
    "tile": Shape::Integer(32.0, 1024.0) => or "128", "A tile's side, in cells";
    "budget_mib": Shape::Number(1.0, 65_536.0) => or "64", "For tiles, geometry and the coarse graph";
};
/// Keeps 0.6 / 0.3 from being rounded up to 3.
const ROUNDING: f64 = 1e-6;

/// Whom the mesh is for, and how finely it is made. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NavigationSettings {
    pub radius: f64,
    pub height: f64,
    pub climb: f64,
    /// In degrees.
    pub slope: f64,
    /// The deepest water that is walked through.
    pub wade: f64,
    /// Of a metre of road, where one of anything else costs 1.
    pub road_cost: f64,
    /// A voxel's width and height.
    pub cell: [f64; 2],
    /// A tile's side, in voxels. It is a multiple of 4.
    pub tile: u16,
    /// In bytes.
    pub budget: usize,
}

impl Default for NavigationSettings {
    fn default() -> Self {
        Self {
            radius: 0.6,
            height: 2.0,
            climb: 0.9,
            slope: 45.0,
            wade: 0.6,
            road_cost: 0.7,
            cell: [0.3, 0.2],
            tile: 128,
            budget: 64 << 20,
        }
    }
}

impl Section for NavigationSettings {
    const KEY: &'static str = "navigation";
    const SHAPE: Shape = Shape::Table(&[KEYS]);
    const HELP: &'static str = "The size of agents, and the mesh that they walk on";

    fn read(field: &Field<'_>, _: &mut ReadContext<'_>) -> Result<Self> {
        let (table, usual) = (field.table(KEYS)?, Self::default());
        let tile = table.read("tile", |field| field.integer(32.0..=1024.0))?;
        let budget = table.number("budget_mib", 1.0..=65_536.0)?;
        let own = Self {
            radius: table.number("radius", 0.05..=10.0)?.unwrap_or(usual.radius),
            height: table.number("height", 0.1..=50.0)?.unwrap_or(usual.height),
            climb: table.number("climb", 0.0..=10.0)?.unwrap_or(usual.climb),
            slope: table.number("slope", 1.0..=85.0)?.unwrap_or(usual.slope),
            wade: table.number("wade", 0.0..=1e4)?.unwrap_or(usual.wade),
            road_cost: table.number("road_cost", 0.2..=1.0)?.unwrap_or(usual.road_cost),
            cell: table.read("cell", |field| field.pair(0.02..=2.0))?.unwrap_or(usual.cell),
            tile: tile.map_or(usual.tile, |side| (side as u16).next_multiple_of(4)),
            budget: budget.map_or(usual.budget, |mib| (mib * 1_048_576.0) as usize),
        };
        let fault = |key, cause: &str| table.get(key).unwrap_or(field.clone()).error(cause);
        if own.radius_cells() > 32 {
            return Err(fault("radius", "it must be at most 32 times the width of a `cell`"));
        }
        if !(3..=250).contains(&own.height_cells()) {
            return Err(fault("height", "it must be from 3 to 250 times the height of a `cell`"));
        }
        if own.climb >= own.height {
            let cause = format!("`climb`, which is {}, must be less than `height`", own.climb);
            return Err(fault("climb", &cause));
        }
        Ok(own)
    }
}

impl NavigationSettings {
    pub fn of(world: &World) -> Self {
        world.section().copied().unwrap_or_default()
    }

    pub(crate) fn radius_cells(&self) -> u16 {
        (self.radius / self.cell[0] - ROUNDING).ceil() as u16
    }

    pub(crate) fn height_cells(&self) -> u16 {
        (self.height / self.cell[1] - ROUNDING).ceil() as u16
    }

    /// It is at least 1, or no slope could be walked.
    pub(crate) fn climb_cells(&self) -> u16 {
        ((self.climb / self.cell[1] + ROUNDING) as u16).max(1)
    }

    /// A tile is voxelised this many columns beyond each edge, so that it agrees with its neighbours.
    pub(crate) fn border(&self) -> u16 {
        (self.radius_cells() + 3).next_multiple_of(4)
    }

    pub(crate) fn border_metres(&self) -> f64 {
        f64::from(self.border()) * self.cell[0]
    }

    pub fn tile_metres(&self) -> f64 {
        f64::from(self.tile) * self.cell[0]
    }

    pub fn tile_at(&self, position: DVec2) -> IVec2 {
        (position / self.tile_metres()).floor().as_ivec2()
    }

    pub fn tile_area(&self, key: IVec2) -> Area {
        let side = self.tile_metres();
        Area::between(key.as_dvec2() * side, (key + 1).as_dvec2() * side)
    }

    pub fn tiles_in(&self, area: Area) -> impl Iterator<Item = IVec2> + use<> {
        keys_between(self.tile_at(area.min), self.tile_at(area.max))
    }

    /// The parts of the budget that are for tiles, for geometry and for the coarse graph.
    pub(crate) fn shares(&self) -> [usize; 3] {
        [10, 5, 1].map(|sixteenths| self.budget / 16 * sixteenths)
    }

    /// The bytes of tiles that searches may hold between them.
    pub(crate) fn search_budget(&self) -> usize {
        self.shares()[0] / 4 * 3
    }

    /// In metres. Places that differ by more than this in height are on different floors.
    pub fn storey(&self) -> f64 {
        0.75 * self.height
    }
}

/// North row first, with both ends.
pub(crate) fn keys_between(first: IVec2, last: IVec2) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}
