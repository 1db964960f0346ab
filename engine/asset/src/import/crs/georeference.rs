//! Where a terrain lies on the Earth: an affine map from the world's X and Z to its own grid.

use glam::DVec2;

use super::scale::metres_per_degree;
use super::{Crs, wrapped};

#[derive(Clone, Debug, PartialEq)]
pub struct Georeference {
    crs: Crs,
    north_west: DVec2,
    south_east: DVec2,
    size: DVec2,
}

impl Georeference {
    /// The two corners are the grid's coordinates of the world's origin and of `size`.
    pub fn new(crs: Crs, north_west: DVec2, south_east: DVec2, size: DVec2) -> Self {
        Self { crs, north_west, south_east, size }
    }

    pub fn crs(&self) -> &Crs {
        &self.crs
    }

    pub fn size(&self) -> DVec2 {
        self.size
    }

    pub fn to_grid(&self, position: DVec2) -> DVec2 {
        self.north_west + position / self.size * (self.south_east - self.north_west)
    }

    pub fn grid_to_world(&self, mut point: DVec2) -> DVec2 {
        if self.crs.is_geographic {
            // A grid may count its longitudes up to 360, or across the date line.
            let turn = 360.0 / self.crs.unit.unwrap_or(1.0);
            point.x = wrapped(point.x, self.north_west.x.midpoint(self.south_east.x), turn);
        }
        (point - self.north_west) / (self.south_east - self.north_west) * self.size
    }

    pub fn to_lonlat(&self, position: DVec2) -> Option<DVec2> {
        self.crs.to_lonlat(self.to_grid(position))
    }

    pub fn lonlat_to_world(&self, lonlat: DVec2) -> Option<DVec2> {
        Some(self.grid_to_world(self.crs.lonlat_to_grid(lonlat)?))
    }

    /// The X and Z of a point of another system.
    pub fn place(&self, point: DVec2, its: &Crs) -> Option<DVec2> {
        Some(self.grid_to_world(its.convert(point, &self.crs)?))
    }

    /// The reverse of [`Self::place`].
    pub fn to_crs(&self, position: DVec2, its: &Crs) -> Option<DVec2> {
        self.crs.convert(self.to_grid(position), its)
    }

    /// The meridian convergence at the middle: how many degrees true north lies clockwise of −Z.
    pub fn true_north(&self) -> f64 {
        let heading = || {
            let here = self.to_lonlat(self.size / 2.0)?;
            let ahead = self.to_lonlat(self.size / 2.0 - DVec2::Y)?;
            let step = ahead.with_x(wrapped(ahead.x, here.x, 360.0)) - here;
            let step = step * metres_per_degree(here.y);
            Some(-step.x.atan2(step.y).to_degrees())
        };
        // In degrees the grid's north is the true one.
        heading().filter(|_| !self.crs.is_geographic).unwrap_or(0.0)
    }

    /// The least and greatest corner of a box around the terrain, in another system.
    pub fn bounds_in(&self, its: &Crs) -> Option<[DVec2; 2]> {
        const STEPS: u32 = 16;
        let share = |index: u32| f64::from(index) / f64::from(STEPS);
        let middle = self.to_crs(self.size / 2.0, its)?;
        let probe = |index: u32| {
            let at = DVec2::new(share(index % (STEPS + 1)), share(index / (STEPS + 1)));
            let at = self.to_crs(at * self.size, its)?;
            let turn = 360.0 / its.unit.unwrap_or(1.0);
            Some(if its.is_geographic { at.with_x(wrapped(at.x, middle.x, turn)) } else { at })
        };
        let probes = (0..(STEPS + 1).pow(2)).filter_map(probe);
        Some(probes.fold([middle; 2], |[min, max], at| [min.min(at), max.max(at)]))
    }

    /// Why nothing of a file shows, if the box around it, in its own system, misses the terrain.
    pub fn why_outside(&self, [min, max]: [DVec2; 2], its: &Crs) -> Option<String> {
        let Some([low, high]) = self.bounds_in(its) else {
            return Some(format!(
                "it lies wholly outside the terrain, which its system, {its}, does not reach; if that is not its system, set `crs`"
            ));
        };
        let touches = |min, max| its.boxes_touch([min, max], [low, high]);
        if touches(min, max) {
            return None;
        }
        let swap = |at: DVec2| DVec2::new(at.y, at.x);
        if touches(swap(min), swap(max)) {
            let order = match its.is_geographic {
                true => "the longitude must come before the latitude",
                false => "the easting must come before the northing",
            };
            return Some(format!("its axes are swapped: {order}"));
        }
        let span = |min: DVec2, max: DVec2| {
            let digits = if its.is_geographic { 4 } else { 0 };
            let point = |at: DVec2| format!("{:.digits$}, {:.digits$}", at.x, at.y);
            if min == max { point(min) } else { format!("{} to {}", point(min), point(max)) }
        };
        let is_beyond = its.is_geographic && min.abs().max(max.abs()).max_element() > 400.0;
        let hint = if is_beyond { "; those are no degrees, so set `crs`" } else { "" };
        Some(format!(
            "it lies wholly outside the terrain: it is at {}, and the terrain at {} in {its}{hint}",
            span(min, max),
            span(low, high)
        ))
    }
}

impl Crs {
    /// Whether two boxes in it touch, by their least and greatest corners. Longitudes wrap.
    pub fn boxes_touch(&self, [min, max]: [DVec2; 2], [low, high]: [DVec2; 2]) -> bool {
        let turn = if self.is_geographic { 360.0 / self.unit.unwrap_or(1.0) } else { 0.0 };
        let mut shifts = [0.0, -turn, turn].map(|turn| DVec2::X * turn).into_iter();
        shifts.any(|by| (min + by).cmple(high).all() && (max + by).cmpge(low).all())
    }
}
