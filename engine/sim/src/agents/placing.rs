//! Putting new agents on the mesh, once their ground is there, with room round each.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};
use rainshadow_core::math::Random;
use rainshadow_navigation::internals::{Missing, NavMesh, Place, Snap, Tiles};
use rainshadow_world::World;
use rainshadow_world::views::water::WaterView;
use rustc_hash::FxHashMap;

use super::agent::{Agent, ON_MESH, on_terrain};
use super::formation::in_disc;
use super::roster::Group;

/// After so many places, an agent is given up.
const MOST_TRIES: u8 = 200;
/// A group of a wider spread is scattered over the land, and not gathered on one floor.
pub const WIDE: f64 = 60.0;
/// Nobody starts in a closed space that is less than this many metres across, unless their group's middle does.
const CELLAR: f64 = 20.0;

/// Where agents stand already.
pub struct Occupancy {
    /// The side of its squares, and the least distance between two agents.
    side: f64,
    storey: f64,
    squares: FxHashMap<IVec2, Vec<DVec3>>,
}

impl Occupancy {
    pub fn new(tiles: &Tiles, agents: &[Agent]) -> Self {
        let (side, storey) = (2.0 * tiles.settings().radius, tiles.settings().storey());
        let mut own = Self { side, storey, squares: FxHashMap::default() };
        agents
            .iter()
            .filter(|agent| agent.is_placed())
            .for_each(|agent| own.add(agent.record.position));
        own
    }

    fn add(&mut self, position: DVec3) {
        self.squares
            .entry((position.xz() / self.side).floor().as_ivec2())
            .or_default()
            .push(position);
    }

    fn is_free(&self, position: DVec3) -> bool {
        let middle = (position.xz() / self.side).floor().as_ivec2();
        let squares =
            (0..9).filter_map(|at| self.squares.get(&(middle - 1 + IVec2::new(at % 3, at / 3))));
        let is_clear = |other: &DVec3| {
            other.xz().distance(position.xz()) >= self.side
                || (other.y - position.y).abs() >= self.storey
        };
        squares.flatten().all(is_clear)
    }
}

/// The point that is `offset` from a group's middle, at the height that goes with it.
pub fn site(world: &World, middle: DVec3, spread: f64, offset: DVec2) -> DVec3 {
    let (terrain, DVec2 { x, y: z }) = (world.terrain(), middle.xz() + offset);
    let is_on_ground =
        spread > WIDE || (middle.y - terrain.height_at(middle.x, middle.z)).abs() < 1.0;
    DVec3::new(x, if is_on_ground { terrain.height_at(x, z) } else { middle.y }, z)
}

/// Draws again while a site of a wide group is plainly no good, which spares building its tile to find that out.
pub fn on_land(
    world: &World,
    middle: DVec3,
    spread: f64,
    first: DVec3,
    random: &mut Random,
) -> DVec3 {
    let is_land = |at: &DVec3| {
        let is_within = at.xz().min_element() > 0.0 && at.xz().cmplt(world.terrain().size()).all();
        is_within && WaterView::of(world).still_at(at.xz()).is_none_or(|water| water.level < at.y)
    };
    let others = std::iter::repeat_with(|| site(world, middle, spread, in_disc(random, spread)));
    std::iter::once(first)
        .chain(others.take(if spread > WIDE { 16 } else { 0 }))
        .find(is_land)
        .unwrap_or(first)
}

pub enum Placement {
    Placed,
    /// It has another site, which may be in another cell.
    Moved,
    Hopeless,
}

/// Whether an agent's site will do, as far as the mesh goes.
pub fn standing_place(tiles: &Tiles, group: &Group, site: DVec3) -> Result<Option<Place>, Missing> {
    let snap = Snap::usual(tiles.settings()).to_any_height();
    let Some(place) = tiles.nearest(site, snap)? else { return Ok(None) };
    let middle = group.spec.position;
    let is_middle_shut_in = || match middle.xz().distance(site.xz()) <= CELLAR {
        true => tiles.nearest(middle, snap)?.map_or(Ok(false), |at| tiles.is_shut_in(at, CELLAR)),
        false => Ok(false),
    };
    Ok((!tiles.is_shut_in(place, CELLAR)? || is_middle_shut_in()?).then_some(place))
}

impl Agent {
    /// Tries one site.
    pub fn try_placing(
        &mut self,
        world: &World,
        tiles: &Tiles,
        group: &Group,
        taken: &mut Occupancy,
    ) -> Result<Placement, Missing> {
        let record = &mut self.record;
        let place = standing_place(tiles, group, record.position)?
            .filter(|place| taken.is_free(place.position));
        if let Some(place) = place {
            (record.position, record.tries, self.place) =
                (on_terrain(world, place.position, ON_MESH), None, Some(place));
            taken.add(record.position);
            return Ok(Placement::Placed);
        }
        let tries = record.tries.unwrap_or(0) + 1;
        // One that was sent here alone looks round that place, and the others round their group's middle.
        let (middle, radius) =
            record.sent_to.as_deref().map_or((group.spec.position, group.radius), |at| (*at, 0.0));
        let spill = f64::from(tries.saturating_sub(if radius > 0.0 { 60 } else { 0 })) / 20.0;
        let offset = in_disc(&mut record.random, radius + spill);
        let next = site(world, middle, radius, offset);
        (record.position, record.tries) =
            (on_land(world, middle, radius, next, &mut record.random), Some(tries));
        Ok(if tries < MOST_TRIES { Placement::Moved } else { Placement::Hopeless })
    }
}
