//! Sea, lakes and rivers.

mod bed;
mod cascades;
mod river;
mod spectrum;
mod surf;
mod tile;
mod waves;

use std::sync::{Arc, Mutex, PoisonError};

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_core::math::Random;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use crate::earthworks::Earthworks;
use crate::terrain::{Heightfield, RoadBed};
use waves::Tiles;

pub use bed::SeaBed;
pub use cascades::{CASCADES, Cascade, SWELL_CASCADES, TILE_MODES, TILE_TEXELS, WaveTrains};
pub use river::RiverSection;
pub(crate) use river::{Waypoint, course};
pub use surf::Surf;
pub use waves::{SeaState, Waves};

/// The water at one place and moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterSurface {
    /// The Y of the surface, with its waves.
    pub height: f64,
    /// The surface's unit normal.
    pub normal: DVec3,
    /// The current, east and south, in m/s.
    pub flow: DVec2,
}

#[derive(Clone)]
pub struct WaterBody {
    pub extent: WaterExtent,
    /// The albedo of deep water.
    pub colour: Vec3,
    /// The metres through which the clearest colour falls to a twentieth.
    pub clarity: f32,
    /// 1 on the open sea, and less where waves have less room to grow.
    pub fetch: f64,
}

#[derive(Clone)]
pub enum WaterExtent {
    /// Wherever the ground is lower, within `radius` of `area`. The sea's area is boundless.
    Level {
        level: f64,
        area: Area,
        radius: f64,
    },
    River(Vec<RiverSection>),
}

/// The water at a place, without its waves.
#[derive(Clone, Copy)]
pub struct StillWater {
    pub body: usize,
    pub level: f64,
    pub flow: DVec2,
}

/// A body's number, and for a river that of a section.
type Stretch = GeomWithData<Rectangle<[f64; 2]>, (usize, usize)>;

#[derive(Default)]
pub struct WaterBodies {
    pub bodies: Vec<WaterBody>,
    stretches: RTree<Stretch>,
    pub(crate) beds: Earthworks,
    /// Those of the moment that was last asked about.
    tiles: Mutex<Option<Arc<Tiles>>>,
}

impl WaterBodies {
    pub(crate) fn new(bodies: Vec<WaterBody>, beds: Vec<RoadBed>) -> Self {
        let mut stretches = Vec::new();
        for (body, WaterBody { extent, .. }) in bodies.iter().enumerate() {
            let around = |ends: &[RiverSection]| {
                Area::between(ends[0].centre.xz(), ends[1].centre.xz())
                    .grown(ends[0].half_width.max(ends[1].half_width))
            };
            let areas = match extent {
                WaterExtent::Level { area, radius, .. } => vec![area.grown(*radius)],
                WaterExtent::River(sections) => sections.windows(2).map(around).collect(),
            };
            let stretch = |(section, area): (usize, Area)| {
                Stretch::new(area.envelope().into(), (body, section))
            };
            stretches.extend(areas.into_iter().enumerate().map(stretch));
        }
        let (stretches, beds) = (RTree::bulk_load(stretches), Earthworks::new(beds));
        Self { bodies, stretches, beds, tiles: Mutex::default() }
    }

    /// The highest water whose bounds hold a place, whether or not the ground there is above it.
    pub fn still_at(&self, position: DVec2) -> Option<StillWater> {
        let still = |stretch: &Stretch| {
            let (body, section) = stretch.data;
            match &self.bodies[body].extent {
                WaterExtent::Level { level, area, radius } => (area.distance_to(position)
                    <= *radius)
                    .then_some(StillWater { body, level: *level, flow: DVec2::ZERO }),
                WaterExtent::River(sections) => {
                    let (from, to) = (sections[section], sections[section + 1]);
                    let past =
                        |end: RiverSection| -(position - end.centre.xz()).dot(end.right.perp());
                    let share = past(from) / (past(from) - past(to));
                    let between = |from: f64, to: f64| from + (to - from) * share;
                    let centre = from.centre.lerp(to.centre, share);
                    let flow = -from.right.lerp(to.right, share).perp().normalize()
                        * between(from.flow, to.flow);
                    let is_within =
                        centre.xz().distance(position) <= between(from.half_width, to.half_width);
                    ((0.0..=1.0).contains(&share) && is_within).then_some(StillWater {
                        body,
                        level: centre.y,
                        flow,
                    })
                }
            }
        };
        let near = self.stretches.locate_all_at_point(&position.to_array());
        near.filter_map(still).max_by(|a, b| a.level.total_cmp(&b.level))
    }

    pub(crate) fn waves<'a>(
        &self,
        body: usize,
        wind: DVec2,
        clock: f64,
        ground: &'a Heightfield,
    ) -> Waves<'a> {
        let state = SeaState::new(&self.bodies[body], wind, clock);
        let mut kept = self.tiles.lock().unwrap_or_else(PoisonError::into_inner);
        kept.take_if(|tiles| (tiles.wind, tiles.clock) != (wind, clock));
        let tiles = kept.get_or_insert_with(|| Tiles::new(wind, clock).into()).clone();
        Waves { state, tiles, bed: SeaBed::new(ground) }
    }

    /// `waves` are those of the body that `still` is in.
    pub(crate) fn surface_at(
        &self,
        position: DVec2,
        still: StillWater,
        waves: &Waves<'_>,
    ) -> WaterSurface {
        const STEP: f64 = 0.05;
        let [here, east, south] = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|side| {
            let place = position + side * STEP;
            let level = self
                .still_at(place)
                .filter(|other| other.body == still.body)
                .unwrap_or(still)
                .level;
            waves.surface(level, place)
        });
        let normal = DVec3::new(here - east, STEP, here - south).normalize();
        WaterSurface { height: here, normal, flow: still.flow }
    }
}

/// A lobed hollow that stays within a circle.
pub(crate) fn basin(centre: DVec2, radius: f64, floor: f64) -> impl Iterator<Item = RoadBed> {
    const LOBES: u32 = 7;
    let mut random = Random::for_cell(0, centre.x as i64, centre.y as i64);
    (0..LOBES).map(move |lobe| {
        let heading = DVec2::from_angle(f64::from(lobe) / f64::from(LOBES) * std::f64::consts::TAU);
        let end = centre + heading * radius * f64::from(random.between(0.05, 0.5));
        RoadBed {
            ends: [centre, end].map(|end| end.extend(floor).xzy()),
            half_width: 0.12 * radius,
            shoulder: 0.38 * radius,
            is_channel: false,
        }
    })
}
