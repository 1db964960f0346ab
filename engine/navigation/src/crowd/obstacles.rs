//! Things on the move that are in no mesh, such as carts, falling bodies and players. Each is a box seen from above.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_world::views::objects::ObjectInstance;
use rustc_hash::FxHashMap;

use super::Mover;
use crate::changes::is_rubble;
use crate::settings::{NavigationSettings, keys_between};

/// Of the grid that they are listed in, in metres.
const SQUARE: f64 = 8.0;
/// In metres. What is larger is not gone round.
const LARGEST: f32 = 60.0;
/// The moments at which an agent looks for a collision, in seconds from now.
const MOMENTS: [f32; 8] = [0.25, 0.5, 0.75, 1.0, 1.3, 1.6, 2.0, 2.5];
/// In m/s. A low thing that is slower than this is stepped over.
const CREEPING: f32 = 1.5;
/// It is listed this many metres round where it will be.
const MARGIN: f64 = 5.0;

#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    centre: DVec2,
    /// The unit vector along its first side.
    heading: Vec2,
    half_size: Vec2,
    heights: [f32; 2],
    velocity: Vec2,
    /// It is no person, so one who has waited long enough shoves past it.
    is_thing: bool,
    /// Nobody waits for that.
    is_rubble: bool,
}

impl Obstacle {
    pub fn of_object(
        settings: &NavigationSettings,
        object: &ObjectInstance,
        velocity: DVec3,
    ) -> Self {
        let ([min, max], axes) = (object.model.bounds(), object.world_from_model.matrix3);
        let heading = axes.x_axis.xz().normalize_or(axes.z_axis.xz().normalize_or(DVec2::X));
        let reach =
            |side: DVec2| (axes.transpose() * side.extend(0.0).xzy()).abs().dot(max - min) / 2.0;
        Self {
            centre: object.world_from_model.transform_point3(min.midpoint(max)).xz(),
            heading: heading.as_vec2(),
            half_size: DVec2::new(reach(heading), reach(heading.perp())).as_vec2(),
            heights: [object.bounds().min.y as f32, object.bounds().max.y as f32],
            velocity: velocity.xz().as_vec2(),
            is_thing: object.character.is_none(),
            is_rubble: is_rubble(settings, object),
        }
    }

    /// Someone whose eyes are at a point.
    pub fn of_viewer(eyes: DVec3) -> Self {
        let heights = [eyes.y as f32 - 1.0, eyes.y as f32];
        Self {
            centre: eyes.xz(),
            heading: Vec2::X,
            half_size: Vec2::splat(0.2),
            heights,
            velocity: Vec2::ZERO,
            is_thing: false,
            is_rubble: false,
        }
    }

    /// Where it may matter to an agent.
    pub fn reach(&self) -> Area {
        let ahead =
            self.velocity.clamp_length_max(20.0).as_dvec2() * f64::from(MOMENTS[MOMENTS.len() - 1]);
        Area::between(self.centre, self.centre + ahead)
            .grown(f64::from(self.half_size.length()) + MARGIN)
    }

    /// The signed distance of a point that is `offset` from its centre, and the way out.
    fn distance(&self, offset: Vec2) -> (f32, Vec2) {
        let local = Vec2::new(offset.dot(self.heading), offset.dot(self.heading.perp()));
        let beyond = local.abs() - self.half_size;
        let nearest_side = if beyond.x > beyond.y { Vec2::X } else { Vec2::Y };
        let out = beyond.max(Vec2::ZERO).normalize_or(nearest_side) * local.signum();
        (beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0), self.heading.rotate(out))
    }
}

#[derive(Default)]
pub struct Obstacles {
    all: Vec<Obstacle>,
    grid: FxHashMap<IVec2, Vec<u32>>,
}

fn square_at(position: DVec2) -> IVec2 {
    (position / SQUARE).floor().as_ivec2()
}

impl Obstacles {
    pub fn fill(&mut self, all: Vec<Obstacle>) {
        self.grid.clear();
        for (index, obstacle) in
            (0..).zip(&all).filter(|at| at.1.half_size.max_element() <= LARGEST / 2.0)
        {
            let Area { min, max } = obstacle.reach();
            keys_between(square_at(min), square_at(max))
                .for_each(|at| self.grid.entry(at).or_default().push(index));
        }
        self.all = all;
    }

    /// Those that are between an agent's shins and its head, each with where the agent is from its centre.
    fn near(
        &self,
        settings: &NavigationSettings,
        own: &Mover,
    ) -> impl Iterator<Item = (&Obstacle, Vec2)> {
        let [low, high] = [0.15, 1.0].map(|share| own.height + share * settings.height as f32);
        let listed =
            (!self.all.is_empty()).then(|| self.grid.get(&square_at(own.position))).flatten();
        let listed = listed.into_iter().flatten().map(|index| &self.all[*index as usize]);
        let (step, is_impatient) = (own.height + settings.climb as f32, own.is_impatient);
        let level = listed.filter(move |at| {
            let is_passable = at.is_thing
                && at.velocity.length() < CREEPING
                && (is_impatient || at.is_rubble || at.heights[1] < step);
            at.heights[0] < high && at.heights[1] > low && !is_passable
        });
        level.map(|at| (at, (own.position - at.centre).as_vec2()))
    }

    /// What to add to an agent's velocity, for it to keep clear of them all.
    #[inline]
    pub fn dodge(
        &self,
        settings: &NavigationSettings,
        own: &Mover,
        heading: Vec2,
        speed: f32,
    ) -> Vec2 {
        let (radius, mut sum) = (settings.radius as f32, Vec2::ZERO);
        for (obstacle, offset) in self.near(settings, own) {
            let (closing, (distance, out)) =
                (heading - obstacle.velocity, obstacle.distance(offset));
            sum += out * 2.0 * speed * (1.2 - distance / radius).clamp(0.0, 1.0);
            let hits = |time: &&f32| {
                obstacle.distance(offset + closing * **time).0 < (1.3 * radius).min(distance)
            };
            if let Some(time) = MOMENTS.iter().find(hits) {
                let side = closing.perp().normalize_or_zero();
                sum += side * side.dot(offset).signum() * speed * (1.5 / time).min(2.0);
            }
        }
        sum
    }

    /// A step, less what would take it further into one of them.
    #[inline]
    pub fn stop_at_sides(&self, settings: &NavigationSettings, own: &Mover, step: Vec2) -> Vec2 {
        self.near(settings, own).fold(step, |step, (obstacle, offset)| {
            let (distance, out) = obstacle.distance(offset);
            step + out
                * (-step.dot(out) - (distance - 0.7 * settings.radius as f32).max(0.0)).max(0.0)
        })
    }
}
