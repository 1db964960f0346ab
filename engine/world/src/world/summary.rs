//! A summary of a world as its files have it, by which a server and a client tell whether they have the
//! same one. It is equal for a pack and its world file, and allows for another machine's rounding.

use glam::{DVec2, DVec3};
use rainshadow_core::codec::{Parsed, Reader, Writer};

use super::World;

/// The keys that bear on play, but for the terrain and the objects, which are compared by what they give.
pub(super) const SHARED_KEYS: [&str; 14] = [
    "seed",
    "water",
    "rivers",
    "biomes",
    "buildings",
    "splines",
    "strokes",
    "foliage",
    "weather",
    "physics",
    "blasts",
    "joints",
    "agents",
    "encounters",
];
/// Heights are compared at so many points along each side.
const SAMPLES: u32 = 9;
/// In metres.
const TOLERANCE: f64 = 0.01;

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct WorldSummary {
    keys: [u64; SHARED_KEYS.len()],
    /// The terrain's size, its range of heights, and its samples.
    ground: Vec<f64>,
    objects: u64,
    /// The sum of the ids of those that are always in memory.
    ids: u64,
    /// The sums of the least and of the greatest corners of those, and of every cell.
    corners: [DVec3; 2],
}

impl WorldSummary {
    pub fn of(world: &World) -> Self {
        let (terrain, streamer) = (world.terrain(), world.streamer());
        let height = |sample: u32| {
            let share = DVec2::new((sample % SAMPLES).into(), (sample / SAMPLES).into()) + 0.5;
            let at = terrain.size() * share / f64::from(SAMPLES);
            terrain.height_at(at.x, at.y)
        };
        let extent = [terrain.size().to_array(), terrain.height_range()].concat();
        let (index, residents) = (&streamer.store.index, &world.residents.objects);
        let is_filled = |unit| index.unit(unit).objects > 0;
        let cells = index.nodes.iter().filter(|node| node.cell.is_some_and(is_filled));
        let boxes =
            cells.map(|node| node.bounds).chain(residents.values().map(|at| at.object.bounds()));
        Self {
            keys: world.provenance.hashes.shared,
            ground: extent.into_iter().chain((0..SAMPLES * SAMPLES).map(height)).collect(),
            objects: index.objects() + residents.len() as u64,
            ids: residents.keys().fold(0, |sum, id| sum.wrapping_add(id.to_bits())),
            corners: boxes.fold([DVec3::ZERO; 2], |[min, max], own| [min + own.min, max + own.max]),
        }
    }

    /// The first way in which it differs from the `other`, if there is one.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let is_near = |(own, other): (&f64, &f64)| (own - other).abs() <= TOLERANCE;
        if self.ground.len() != other.ground.len()
            || !self.ground.iter().zip(&other.ground).all(is_near)
        {
            return Some("the terrain differs".into());
        }
        if let Some(place) = (0..SHARED_KEYS.len()).find(|at| self.keys[*at] != other.keys[*at]) {
            return Some(format!("`{}` differs", SHARED_KEYS[place]));
        }
        if self.objects != other.objects {
            return Some(format!("it has {} objects, and not {}", self.objects, other.objects));
        }
        let [own, others] = [self, other].map(|it| it.corners.map(|at| at.to_array()).concat());
        (self.ids != other.ids || !own.iter().zip(&others).all(is_near))
            .then(|| "some object has another name, place or size".into())
    }

    /// Saves hold this, so it can never change.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut to = Writer::default();
        to.put(self.keys);
        to.list(&self.ground);
        to.put([self.objects, self.ids]);
        to.put(self.corners);
        to.0
    }

    pub fn from_bytes(bytes: &[u8]) -> Parsed<Self> {
        let from = &mut Reader(bytes);
        let (keys, ground, [objects, ids]) = (from.get()?, from.list()?, from.get()?);
        Ok(Self { keys, ground, objects, ids, corners: from.get()? })
    }
}
