//! Limits on the length of all of a world's splines, or of all its rivers. Each is cut into short
//! pieces, so a few lines of text could otherwise ask for gigabytes.

use glam::{DVec2, Vec3Swizzles};
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::{Area, Bounds, COORDINATES, Ray};

use super::misplaced::MAX_WARNINGS;
use crate::lonlat;
use crate::terrain::TerrainData;

pub(super) struct LengthLimit {
    what: &'static str,
    terrain: Area,
    /// In kilometres: in all, and beyond the terrain.
    limits: [f64; 2],
    used: [f64; 2],
    warnings: usize,
}

impl LengthLimit {
    pub fn of_splines(ground: &TerrainData) -> Self {
        Self {
            what: "splines",
            terrain: ground.heights.area(),
            limits: [200_000.0, 10_000.0],
            used: [0.0; 2],
            warnings: 0,
        }
    }

    pub fn of_rivers(ground: &TerrainData) -> Self {
        Self {
            what: "rivers",
            terrain: ground.heights.area(),
            limits: [50_000.0, 4000.0],
            used: [0.0; 2],
            warnings: 0,
        }
    }

    /// Reads a table's `points` or its `lonlat`, and counts the line through them.
    pub fn read_course<'a>(
        &mut self,
        table: &Table<'a>,
        ground: &TerrainData,
    ) -> Result<(Field<'a>, Vec<DVec2>)> {
        let on_earth = lonlat::in_place_of(table, ["points", "lonlat"]);
        let point = |field: &Field<'_>| match on_earth {
            Some(_) => lonlat::place(field, ground),
            None => field.numbers(COORDINATES).map(DVec2::from),
        };
        let field = on_earth.clone().map_or_else(|| table.require("points"), Ok)?;
        let points = field.list()?.iter().map(point).collect::<Result<Vec<_>>>()?;
        self.count(&field, &points).map(|()| (field, points))
    }

    /// Counts a line against the limits.
    pub fn count(&mut self, field: &Field<'_>, points: &[DVec2]) -> Result<()> {
        let Bounds { min, max } = Bounds::over(self.terrain, [0.0; 2]);
        let mut is_beyond = points.len() > 1;
        for ends in points.windows(2) {
            let [origin, direction] =
                [ends[0], ends[1] - ends[0]].map(|flat| flat.extend(0.0).xzy());
            let inside = Ray { origin, direction }.inside(min, max);
            let share = inside.map_or(0.0, |(enter, leave)| leave.min(1.0) - enter.min(1.0));
            is_beyond &= share <= 0.0 && !self.terrain.contains(ends[0]);
            let length = direction.length() / 1000.0;
            self.used = [self.used[0] + length, self.used[1] + length * (1.0 - share)];
        }
        for ((used, limit), place) in
            self.used.iter().zip(self.limits).zip(["in all", "beyond the terrain"])
        {
            if *used > limit {
                return Err(
                    field.error(format!("a world's {} run at most {limit} km {place}", self.what))
                );
            }
        }
        if is_beyond && self.warnings < MAX_WARNINGS {
            self.warnings += 1;
            log::warn!("{}", field.error("they lie wholly beyond the terrain"));
        }
        Ok(())
    }
}
