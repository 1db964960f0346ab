//! The maps of what keeps rain off, seen from where it comes.

use glam::{DVec3, Vec3Swizzles};

use crate::depth::{DepthMaps, DepthProjection};
use crate::gpu::Gpu;
use crate::moment::Moment;
use crate::viewpoint::depth_range;

/// For the near map and the far: its texels along a side, the metres that it reaches from the
/// camera, and the metres that the camera may move before it is redrawn.
const MAPS: [(u32, f64, f64); 2] = [(256, 24.0, 4.0), (1024, 400.0, 64.0)];
/// In m/s, of the drops that carry most of the water.
const FALL_SPEED: f64 = 8.0;
/// The tangent of the greatest tilt. Near the ground, buildings break the wind.
const GREATEST_TILT: f64 = 0.45;
/// The tilt follows the wind in steps of this tangent.
const TILT_STEP: f64 = 0.01;

/// The near map has two layers: the objects, and the terrain. The far one has only the objects.
pub(crate) struct Shelter {
    pub maps: [DepthMaps; 2],
    /// With the version of the terrain and objects that each shows.
    drawn: [Option<(DepthProjection, [u64; 2])>; 2],
}

impl Shelter {
    pub fn new(gpu: &Gpu) -> Self {
        let maps = [(0, 2), (1, 1)]
            .map(|(map, layers)| DepthMaps::new(gpu, "shelter", MAPS[map].0, layers));
        Self { maps, drawn: [None; 2] }
    }

    /// Returns each map's projection, and whether it has to be drawn.
    pub fn prepare(
        &mut self,
        moment: &Moment,
        centre: DVec3,
        bounds: [DVec3; 2],
        version: [u64; 2],
    ) -> [(DepthProjection, bool); 2] {
        let tilt = (moment.weather.wind.as_dvec2() / FALL_SPEED).clamp_length_max(GREATEST_TILT);
        let down = ((tilt / TILT_STEP).round() * TILT_STEP).extend(-1.0).xzy().normalize();
        [0, 1].map(|map| {
            let (texels, reach, step) = MAPS[map];
            let depths = depth_range(bounds, DVec3::ZERO, down);
            let projection = DepthProjection::around(
                (centre / step).round() * step,
                reach,
                down,
                depths,
                texels,
            );
            (
                projection,
                self.drawn[map].replace((projection, version)) != Some((projection, version)),
            )
        })
    }
}
