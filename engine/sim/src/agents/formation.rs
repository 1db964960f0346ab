//! Where the agents of a group stand: on a hexagonal lattice, which is the tightest that they fit.

use std::f64::consts::TAU;

use glam::DVec2;
use rainshadow_core::math::Random;

/// The least distance between two, in radii.
pub const ELBOW_ROOM: f64 = 2.1;
const ROW: f64 = 0.866_025_403_784_438_6;

pub struct Formation {
    /// The nearest to the middle first, at a spacing of 1.
    sites: Vec<DVec2>,
    /// In metres.
    spacing: f64,
    least_spacing: f64,
}

impl Formation {
    /// It fills `spread`, or spills over that if it must.
    pub fn new(count: u32, spread: f64, radius: f64) -> Self {
        let rows = (f64::from(count) / std::f64::consts::PI / ROW).sqrt() as i32 + 2;
        let row = |z: i32| {
            (-rows..=rows)
                .map(move |x| DVec2::new(f64::from(x) + f64::from(z & 1) / 2.0, f64::from(z) * ROW))
        };
        let mut sites = Vec::from_iter((-rows..=rows).flat_map(row));
        sites.sort_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        sites.truncate(count as usize);
        let (outermost, least_spacing) =
            (sites.last().map_or(0.0, |site| site.length()), ELBOW_ROOM * radius);
        let spacing = if count > 1 { spread / (outermost + 0.5) } else { 0.0 };
        Self { sites, spacing: spacing.max(least_spacing), least_spacing }
    }

    /// That of the least circle that holds them all.
    pub fn least_radius(&self) -> f64 {
        (self.sites.last().map_or(0.0, |site| site.length()) + 0.5) * self.least_spacing
    }

    /// From the middle. Each is jittered as far as its room allows, so that no rows show.
    pub fn start(&self, number: u32, random: &mut Random) -> DVec2 {
        self.sites[number as usize] * self.spacing
            + in_disc(random, (self.spacing - self.least_spacing) / 2.0)
    }

    /// From the goal. Each keeps its place in the group, so their ways do not cross.
    pub fn spot(&self, number: u32, random: &mut Random) -> DVec2 {
        let spacing = self.spacing.min(2.0 * self.least_spacing);
        self.sites[number as usize] * spacing
            + in_disc(random, (spacing - self.least_spacing) / 2.0)
    }
}

pub fn in_disc(random: &mut Random, radius: f64) -> DVec2 {
    DVec2::from_angle(TAU * f64::from(random.unit())) * radius * f64::from(random.unit()).sqrt()
}
