//! The world file's `[physics]` table.

use crate::keys::SETTINGS;
use rainshadow_core::error::Result;
use rainshadow_core::fields::Shape;
use rainshadow_world::registry::{Field, ReadContext, Section};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PhysicsSettings {
    /// In m/s².
    pub gravity: f64,
    pub breaks_per_step: u32,
    /// The steps for which a break waits its turn.
    pub break_patience: u32,
    /// The mean gap between a merged hull and what is in it, as a share of its cluster's size.
    pub merge_error: f64,
    /// Whether collisions break things.
    pub impacts: bool,
    /// Breaking keeps to about this many bodies awake. Past it, collisions break nothing, and blasts
    /// shatter most pieces to debris.
    pub busy_bodies: usize,
}

impl Default for PhysicsSettings {
    fn default() -> Self {
        Self {
            gravity: 9.81,
            breaks_per_step: 32,
            break_patience: 120,
            merge_error: 0.02,
            impacts: true,
            busy_bodies: 160,
        }
    }
}

impl Section for PhysicsSettings {
    const KEY: &'static str = "physics";
    const SHAPE: Shape = Shape::Table(&[SETTINGS]);
    const HELP: &'static str = "Gravity, and the budgets of destruction";

    fn read(field: &Field<'_>, _: &mut ReadContext<'_>) -> Result<Self> {
        let table = field.table(SETTINGS)?;
        let count =
            |key, least: f64| table.read(key, |field| Ok(field.integer(least..=1e6)? as u32));
        let usual = Self::default();
        Ok(Self {
            gravity: table.number("gravity", 0.0..=100.0)?.unwrap_or(usual.gravity),
            breaks_per_step: count("breaks_per_step", 1.0)?.unwrap_or(usual.breaks_per_step),
            break_patience: count("break_patience", 0.0)?.unwrap_or(usual.break_patience),
            merge_error: table.number("merge_error", 0.0..=1.0)?.unwrap_or(usual.merge_error),
            impacts: table.read("impacts", Field::boolean)?.unwrap_or(usual.impacts),
            busy_bodies: count("busy_bodies", 0.0)?.map_or(usual.busy_bodies, |most| most as usize),
        })
    }
}
