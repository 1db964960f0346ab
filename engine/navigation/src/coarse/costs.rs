//! What each square of the coarse graph costs to cross, worked out from the terrain, the water and the roads
//! with no tile built. Objects count only as what may be a bridge or a stair.

use glam::{DVec2, IVec2, Vec3Swizzles};
use lru::LruCache;
use rainshadow_core::geometry::Area;
use rainshadow_physics::internals::column_over;
use rainshadow_world::World;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::region::RegionView;
use rainshadow_world::views::snapshot::WorldSnapshot;
use rainshadow_world::views::water::{WaterExtent, WaterView};

use crate::changes::{LEAST_ROAD, is_scenery};
use crate::settings::{NavigationSettings, keys_between};

/// A square's side, in metres.
pub const SQUARE: f64 = 16.0;
/// Squares are worked out so many by so many at a time.
const BLOCK: i32 = 16;
/// The ground is looked at so many times along a square's side.
const SAMPLES: i32 = 3;
/// With its entry in the cache.
const BLOCK_BYTES: usize = size_of::<Block>() + 64;

/// Costs are in sixteenths of that of open ground.
const OPEN: u16 = 16;
const IMPASSABLE: u16 = u16::MAX;
/// A bank or a river's line. The square may have a way along the water, but hardly one across.
const WET: u16 = 60 * OPEN;
/// For each ninth of it that is too steep.
const STEEP: u16 = 2 * OPEN;
const BRIDGED: u16 = 2 * OPEN;

type Block = [u16; (BLOCK * BLOCK) as usize];

pub fn square_at(position: DVec2) -> IVec2 {
    (position / SQUARE).floor().as_ivec2()
}

pub fn middle_of(square: IVec2) -> DVec2 {
    (square.as_dvec2() + 0.5) * SQUARE
}

fn block_area(key: IVec2) -> Area {
    let side = SQUARE * f64::from(BLOCK);
    Area::between(key.as_dvec2() * side, (key + 1).as_dvec2() * side)
}

pub struct SquareCosts {
    blocks: LruCache<IVec2, Box<Block>>,
    /// How many have been worked out.
    pub surveyed: u64,
}

impl SquareCosts {
    pub fn new() -> Self {
        Self { blocks: LruCache::unbounded(), surveyed: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.blocks.len() * BLOCK_BYTES
    }

    pub fn forget(&mut self, area: Area) {
        let keys = self.blocks.iter().map(|(key, _)| *key);
        let stale = Vec::from_iter(keys.filter(|key| block_area(*key).touches(area)));
        stale.iter().for_each(|key| _ = self.blocks.pop(key));
    }

    /// Of a metre, where one of open ground costs 1. It is infinite where there is no way.
    pub fn rate(&mut self, world: &World, settings: &NavigationSettings, square: IVec2) -> f64 {
        let (key, within) =
            (square.div_euclid(IVec2::splat(BLOCK)), square.rem_euclid(IVec2::splat(BLOCK)));
        let block = self.blocks.get_or_insert(key, || {
            self.surveyed += 1;
            survey(world, settings, key).into()
        });
        let cost = block[(within.y * BLOCK + within.x) as usize];
        if self.bytes() > settings.shares()[2] {
            self.blocks.pop_lru();
        }
        if cost == IMPASSABLE { f64::INFINITY } else { f64::from(cost) / f64::from(OPEN) }
    }
}

fn survey(world: &World, settings: &NavigationSettings, key: IVec2) -> Block {
    profiling::function_scope!();
    let (area, mut costs) = (block_area(key), of_ground(world, settings, key));
    let mut change = |over: Area, change: &dyn Fn(u16) -> u16| {
        let [first, last] = [over.min, over.max].map(|corner| square_at(corner) - key * BLOCK);
        for at in keys_between(first.max(IVec2::ZERO), last.min(IVec2::splat(BLOCK - 1))) {
            let cost = &mut costs[(at.y * BLOCK + at.x) as usize];
            *cost = change(*cost);
        }
    };
    // A river can slip between samples.
    for body in WaterView::of(world).bodies() {
        let WaterExtent::River(sections) = &body.extent else { continue };
        for centre in
            sections.iter().map(|at| at.centre).filter(|at| area.grown(2.0).contains(at.xz()))
        {
            if centre.y - world.terrain().height_at(centre.x, centre.z) > settings.wade {
                change(Area::around(centre.xz(), DVec2::splat(2.0)), &|cost| cost.max(WET));
            }
        }
    }
    let Ok(region) = RegionView::of(world, column_over(area)) else { return costs };
    let held = ObjectView::of(world).added().within(|bounds| bounds.area().touches(area));
    let held =
        held.filter(|(_, object)| is_scenery(settings, object)).map(|(_, object)| object.bounds());
    // A cell that cannot be read is reported by the tile that needs it.
    for bounds in held.chain(region.stored_bounds().unwrap_or_default()) {
        change(bounds.area(), &|cost| cost.min(BRIDGED));
    }
    let road = (settings.road_cost * f64::from(OPEN)).round() as u16;
    for stretch in region.roads(LEAST_ROAD) {
        for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
            let at = stretch.ends[0].lerp(stretch.ends[1], share);
            change(Area::between(at, at), &|cost| if cost < WET { road } else { cost });
        }
    }
    costs
}

fn of_ground(world: &World, settings: &NavigationSettings, key: IVec2) -> Block {
    let (side, spacing) = (BLOCK * SAMPLES + 1, SQUARE / f64::from(SAMPLES));
    let places = keys_between(IVec2::ZERO, IVec2::splat(side - 1));
    let places = places.map(|at| block_area(key).min + at.as_dvec2() * spacing);
    let columns = WorldSnapshot::of(world)
        .columns(places)
        .expect("the world cannot be edited while it is lent");
    let steepest = (settings.slope.to_radians().tan() * spacing).powi(2) as f32;
    std::array::from_fn(|index| {
        let first = IVec2::new(index as i32 % BLOCK, index as i32 / BLOCK) * SAMPLES;
        let (mut steep, mut wet) = (0, 0);
        for at in keys_between(first, first + SAMPLES - 1) {
            let corners =
                [0, 1, side, side + 1].map(|step| columns[(at.y * side + at.x + step) as usize]);
            let [near, east, south, far] = corners.map(|corner| corner.height);
            let rise =
                ((east - near + far - south).powi(2) + (south - near + far - east).powi(2)) / 4.0;
            if corners.iter().any(|at| at.is_solid && at.water - at.height > settings.wade as f32) {
                wet += 1;
            } else if rise > steepest || corners.iter().all(|at| !at.is_solid) {
                steep += 1;
            }
        }
        match (steep + wet == (SAMPLES * SAMPLES) as u16, wet) {
            (true, _) => IMPASSABLE,
            (false, 0) => OPEN + STEEP * steep * steep / 2,
            (false, _) => WET,
        }
    })
}
