//! AI level of detail: how much an agent does, by its distance from the nearest viewer. The `[crowd]` table.

use crate::keys::CROWD;
use rainshadow_core::error::Result;
use rainshadow_core::fields::Shape;
use rainshadow_world::World;
use rainshadow_world::registry::{Field, ReadContext, Section};

/// An agent goes down a level this many metres further out than it comes back.
const HYSTERESIS: f64 = 4.0;

/// How much of an agent is simulated. With no viewers, all are in full detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Detail {
    /// It thinks in every 6th tick.
    Full,
    /// It thinks in every 20th.
    Reduced,
    /// It thinks in every 30th, and avoids nothing but walls.
    Unavoiding,
    /// It thinks in every 60th, and only advances along its path, with no mesh.
    Coasting,
    /// It is beyond the streaming radius. It has no object, and no time passes for it.
    Stored,
}

impl Detail {
    pub(crate) const COUNT: usize = 5;
    const AWAKE: [Self; 4] = [Self::Full, Self::Reduced, Self::Unavoiding, Self::Coasting];

    pub(crate) fn ticks_per_thought(self) -> u32 {
        [6, 20, 30, 60, 60][self as usize]
    }

    pub(crate) fn avoids(self) -> bool {
        self <= Self::Reduced
    }
}

#[derive(Clone, Copy)]
pub(crate) struct CrowdSettings {
    /// Where each of the first three levels ends, in metres.
    detail: [f64; 3],
    /// The most that are under way at once.
    pub encounters: usize,
}

impl Default for CrowdSettings {
    fn default() -> Self {
        Self { detail: [50.0, 100.0, 160.0], encounters: 4 }
    }
}

impl Section for CrowdSettings {
    const KEY: &'static str = "crowd";
    const SHAPE: Shape = Shape::Table(&[CROWD]);
    const HELP: &'static str = "The levels of detail of agents";

    fn read(field: &Field<'_>, _: &mut ReadContext<'_>) -> Result<Self> {
        let (table, usual) = (field.table(CROWD)?, Self::default());
        let detail = table.read("detail", |field| {
            let distances =
                Some(field.numbers(0.0..=1e7)?).filter(|all: &[f64; 3]| all.is_sorted());
            distances.ok_or_else(|| field.error("no distance may be less than the one before"))
        })?;
        let encounters = table.read("encounters", |field| field.integer(0.0..=1024.0))?;
        Ok(Self {
            detail: detail.unwrap_or(usual.detail),
            encounters: encounters.map_or(usual.encounters, |most| most as usize),
        })
    }
}

impl CrowdSettings {
    pub fn of(world: &World) -> Self {
        world.section().copied().unwrap_or_default()
    }

    /// For an agent that is awake, and was at the level `before`.
    pub fn level(&self, distance: f64, before: Detail) -> Detail {
        let is_past = |(level, end): (usize, &f64)| {
            distance > end + if before as usize <= level { HYSTERESIS } else { 0.0 }
        };
        Detail::AWAKE[self.detail.iter().enumerate().filter(|at| is_past(*at)).count()]
    }
}
