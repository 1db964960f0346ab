//! Rain occlusion maps: depth maps drawn like shadow maps, but along the way that rain falls.

use glam::{DVec3, Vec3Swizzles};
use rainshadow_gpu::Gpu;

use crate::depth::{DepthMaps, DepthProjection};
use crate::frame_data::{Environment, GeometryVersions, depth_range};

struct MapSize {
    texels: u32,
    /// The metres that it reaches from the camera.
    reach: f64,
    /// The metres that the camera may move before it is redrawn.
    step: f64,
}

const NEAR: MapSize = MapSize { texels: 256, reach: 24.0, step: 4.0 };
const FAR: MapSize = MapSize { texels: 1024, reach: 400.0, step: 64.0 };
/// In m/s, of the drops that carry most of the water.
const FALL_SPEED: f64 = 8.0;
/// The tangent of the greatest tilt. Near the ground, buildings break the wind.
const GREATEST_TILT: f64 = 0.45;
/// The tilt follows the wind in steps of this tangent.
const TILT_STEP: f64 = 0.01;

pub(crate) struct MapUpdate {
    pub projection: DepthProjection,
    pub is_outdated: bool,
}

pub(crate) struct OcclusionUpdate {
    pub near: MapUpdate,
    pub far: MapUpdate,
}

pub(crate) struct RainOcclusion {
    /// It has two layers: the objects, and the terrain.
    pub near: DepthMaps,
    /// It has only the objects.
    pub far: DepthMaps,
    /// What each of the two shows.
    drawn: [Option<(DepthProjection, GeometryVersions)>; 2],
}

impl RainOcclusion {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            near: DepthMaps::new(gpu, "shelter", NEAR.texels, 2),
            far: DepthMaps::new(gpu, "shelter", FAR.texels, 1),
            drawn: [None; 2],
        }
    }

    pub fn prepare(
        &mut self,
        environment: &Environment,
        centre: DVec3,
        bounds: [DVec3; 2],
        casters: GeometryVersions,
    ) -> OcclusionUpdate {
        let tilt =
            (environment.weather.wind.as_dvec2() / FALL_SPEED).clamp_length_max(GREATEST_TILT);
        let down = ((tilt / TILT_STEP).round() * TILT_STEP).extend(-1.0).xzy().normalize();
        let [near, far] = [(0, NEAR), (1, FAR)].map(|(map, MapSize { texels, reach, step })| {
            let depths = depth_range(bounds, DVec3::ZERO, down);
            let projection = DepthProjection::around(
                (centre / step).round() * step,
                reach,
                down,
                depths,
                texels,
            );
            let shows = (projection, casters);
            MapUpdate { projection, is_outdated: self.drawn[map].replace(shows) != Some(shows) }
        });
        OcclusionUpdate { near, far }
    }
}
