//! A trigger as the host describes it.

use glam::{DQuat, DVec2, DVec3};
use rainshadow_core::error::{Error, Result, check_range, unknown};
use rainshadow_core::geometry::{COORDINATES, Volume};
use rainshadow_world::World;

use crate::event::{Occupant, TriggerId};

/// Whose entering sets a trigger's actions off. Its events tell of everyone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activators {
    /// Viewers alone.
    #[default]
    Viewers,
    /// Objects alone.
    Objects,
    /// Both.
    All,
}

impl Activators {
    pub(super) fn include(self, occupant: &Occupant) -> bool {
        self == Self::All || (self == Self::Viewers) == matches!(occupant, Occupant::Viewer(_))
    }
}

/// A volume that tells who enters and leaves it, and may load cells or switch data layers as they do.
/// A viewer is in it by its position, and an object by the centre of its box.
///
/// It acts when the first of its [`Activators`] enters. What it has done then stays done.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Trigger {
    pub(super) volume: Volume,
    pub(super) activators: Activators,
    pub(super) is_undone: bool,
    /// Each by two corners.
    pub(super) loads: Vec<[DVec2; 2]>,
    pub(super) releases: Vec<TriggerId>,
    pub(super) switches: Vec<(String, bool)>,
}

impl Trigger {
    /// A sphere.
    pub fn sphere(centre: DVec3, radius: f64) -> Self {
        Self::of(Volume::sphere(centre, radius))
    }

    /// A box, whose sides are `size` before it is turned about its centre.
    pub fn cuboid(centre: DVec3, size: DVec3, rotation: DQuat) -> Self {
        Self::of(Volume::cuboid(centre, size, rotation))
    }

    fn of(volume: Volume) -> Self {
        let (activators, is_undone, loads, releases, switches) = Default::default();
        Self { volume, activators, is_undone, loads, releases, switches }
    }

    /// Sets whose entering makes it act: viewers', unless it is told.
    pub fn activated_by(self, activators: Activators) -> Self {
        Self { activators, ..self }
    }

    /// Has it load, and hold in memory, the cells that reach between two corners of X and Z.
    pub fn load(mut self, corner: DVec2, opposite: DVec2) -> Self {
        self.loads.push([corner, opposite]);
        self
    }

    /// Has it release the cells that another trigger holds.
    pub fn release(mut self, other: TriggerId) -> Self {
        self.releases.push(other);
        self
    }

    /// Has it switch a data layer on or off.
    pub fn switch_layer(mut self, name: impl Into<String>, is_on: bool) -> Self {
        self.switches.push((name.into(), is_on));
        self
    }

    /// Sets whether it releases its cells and switches its layers back once the last activator has left.
    pub fn while_inside(self, is_undone: bool) -> Self {
        Self { is_undone, ..self }
    }

    pub(super) fn check(&self, world: &World) -> Result<()> {
        self.volume.checked()?;
        let mut corners = self.loads.iter().flatten().flat_map(DVec2::to_array);
        corners.try_for_each(|value| check_range("corner", value, COORDINATES))?;
        let layers = Vec::from_iter(world.layers().map(|(name, _)| name));
        let stray = self.switches.iter().find(|(name, _)| !layers.contains(name));
        stray.map_or(Ok(()), |(name, _)| {
            let known = Vec::from_iter(layers.iter().map(String::as_str));
            Err(Error::argument("layer", unknown("layer", name, &known)))
        })
    }
}
