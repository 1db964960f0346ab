//! The weather: what kinds there are, and how it goes from one to the next.

mod bolt;
mod catalogue;
mod conditions;
mod curve;
mod lightning;
mod local;
mod plan;
mod saved;
mod sim;
#[cfg(test)]
mod tests;

use glam::DVec2;

pub use bolt::{Segment, bolt};
pub(crate) use catalogue::{Definition, WeatherCatalogue};
pub use conditions::{CloudLayer, Conditions, Grade};
pub(crate) use conditions::{PROPERTIES, Property, PropertyKind};
pub(crate) use curve::Curve;
pub use curve::WeatherCurve;
pub use lightning::{Event, Flash, Strike, StrikeKind, Thunder, ThunderKind};
pub(crate) use local::{Climate, LocalWeather};
pub(crate) use plan::{Region, Schedule, WeatherPlan};
pub(crate) use sim::{LONGEST_STEP, WeatherSim};

/// The weather at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weather {
    /// The weather that it is, or is turning to.
    pub name: String,
    /// Near the ground, east and south, in m/s.
    pub wind: DVec2,
    /// In mm/h.
    pub rainfall: f64,
    /// In mm/h of water.
    pub snowfall: f64,
    /// How wet open ground is, 0 to 1.
    pub wetness: f64,
    /// How far puddles have grown, 0 to 1. It is never more than `wetness`.
    pub puddles: f64,
    /// How much water runs down slopes, 0 to 1. It is never more than `puddles`.
    pub flow: f64,
    /// How much snow lies, 0 to 1.
    pub snow: f64,
}
