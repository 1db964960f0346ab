//! Collide and slide (Fauerby 2003): sweep the capsule, stop at the first surface, and go on along it
//! with what is left. Steps are climbed by a second try that goes up, across and down.

use glam::{DVec3, Vec3Swizzles};

use super::controls::{Support, Walker};
use super::obstacles::{Obstacles, SKIN, Touch};

const MOST_SLIDES: usize = 5;
const MOST_RECOVERIES: usize = 6;
/// The Y of the normal below which an edge touches the capsule's side, and cannot hold it up.
const LEAST_LEDGE: f64 = 0.1;

pub struct Slider<'a> {
    pub walker: &'a Walker,
    pub obstacles: &'a Obstacles,
}

/// Where a move ended.
pub struct Slid {
    pub feet: DVec3,
    /// What turned it aside, each with the normal that it slid along.
    pub walls: Vec<Touch>,
}

/// What is left of a motion that must not go into any of `walls`. Two of them make a crease.
pub fn along_walls(motion: DVec3, walls: &[Touch]) -> DVec3 {
    let normals = || walls.iter().map(|wall| wall.normal);
    let along_one = normals()
        .filter(|normal| motion.dot(*normal) < 0.0)
        .map(|normal| motion.reject_from_normalized(normal));
    let creases = normals()
        .flat_map(|one| normals().filter_map(move |other| one.cross(other).try_normalize()));
    let mut ways = [motion]
        .into_iter()
        .chain(along_one)
        .chain(creases.map(|line| motion.project_onto_normalized(line)));
    ways.find(|way| normals().all(|normal| way.dot(normal) > -1e-9)).unwrap_or_default()
}

impl Slider<'_> {
    /// Pushes it out of whatever has come too near, the deepest first.
    pub fn recover(&self, mut feet: DVec3) -> DVec3 {
        for _ in 0..MOST_RECOVERIES {
            let deepest = self.obstacles.overlaps(feet).min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((gap, Touch { normal, .. })) = deepest else { break };
            // Straight up from a floor, or it would creep down a slope.
            feet += (SKIN - gap)
                * if self.walker.can_stand_on(normal) { DVec3::Y / normal.y } else { normal };
        }
        feet
    }

    /// Through the air or the water.
    pub fn fly(&self, feet: DVec3, motion: DVec3) -> Slid {
        let (mut slid, mut left) = (Slid { feet, walls: Vec::new() }, motion);
        for _ in 0..MOST_SLIDES {
            let (made, touch) = self.obstacles.sweep(slid.feet, left);
            slid.feet += made;
            let Some(touch) = touch else { break };
            slid.walls.push(touch);
            // Leaning on too steep a slope must not lift it.
            let is_steep = touch.normal.y > 0.0 && !self.walker.can_stand_on(touch.normal);
            if is_steep && along_walls(left - made, &slid.walls).y > (left - made).y.max(0.0) {
                slid.walls.push(upright(touch));
            }
            left = along_walls(left - made, &slid.walls);
        }
        slid
    }

    /// A level motion, which goes up slopes at full speed and along what is too steep.
    fn stride(&self, feet: DVec3, motion: DVec3) -> Slid {
        let (mut slid, mut left) = (Slid { feet, walls: Vec::new() }, motion);
        for _ in 0..MOST_SLIDES {
            let (made, touch) = self.obstacles.sweep(slid.feet, left);
            slid.feet += made;
            let Some(touch) = touch else { break };
            left = (left - made).with_y(0.0);
            if self.walker.can_stand_on(touch.normal) {
                left.y = -left.dot(touch.normal) / touch.normal.y;
            } else {
                slid.walls.push(upright(touch));
                left = along_walls(left, &slid.walls);
            }
        }
        slid
    }

    /// A level motion by one whose soles are at the height `floor`, over a step if that gets it further.
    pub fn walk(&self, feet: DVec3, motion: DVec3, floor: f64) -> Slid {
        let plain = self.stride(feet, motion);
        if plain.walls.is_empty() {
            return plain;
        }
        let highest = floor + self.walker.step;
        let (rise, _) = self.obstacles.sweep(feet, DVec3::Y * (highest + SKIN - feet.y).max(0.0));
        // However slowly it goes, it has to get past its own gap to land on the edge.
        let over = self.stride(feet + rise, motion.clamp_length_min(2.0 * SKIN));
        let progress = |slid: &Slid| (slid.feet - feet).xz().dot(motion.xz().normalize_or_zero());
        match self.land(over.feet, over.feet.y - feet.y + SKIN) {
            Some((landed, support))
                if support.position.y <= highest + 1e-3
                    && progress(&over) > progress(&plain) + 1e-4 =>
            {
                Slid { feet: landed, ..over }
            }
            _ => plain,
        }
    }

    /// Where it stands, if there is something to stand on within `reach` below.
    pub fn land(&self, feet: DVec3, reach: f64) -> Option<(DVec3, Support)> {
        let (drop, touch) = self.obstacles.sweep(feet, DVec3::NEG_Y * reach);
        let Touch { obstacle, position, normal } = touch?;
        let normal =
            Some(normal).filter(|normal| self.walker.can_stand_on(*normal)).or_else(|| {
                // On an edge the normal is the capsule's own, so look at the surface just behind it.
                let behind =
                    position + (DVec3::Y * 3.0 - normal.with_y(0.0).normalize_or_zero()) * SKIN;
                let surface = self.obstacles.normal_under(behind, 6.0 * SKIN)?;
                (normal.y > LEAST_LEDGE && self.walker.can_stand_on(surface)).then_some(surface)
            })?;
        Some((feet + drop, Support { thing: self.obstacles.all[obstacle].thing, position, normal }))
    }
}

/// A surface as if it were a sheer wall.
fn upright(touch: Touch) -> Touch {
    Touch { normal: touch.normal.with_y(0.0).normalize_or(touch.normal), ..touch }
}
