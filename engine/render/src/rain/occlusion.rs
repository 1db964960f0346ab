//! Rain occlusion maps: depth maps drawn like shadow maps, but along the way that rain falls.

use glam::{DVec3, Vec3Swizzles};
use rainshadow_gpu::Gpu;

use crate::depth::{
    CasterTarget, DepthCache, DepthMapDesc, DepthMaps, DepthProjection, DepthSteps,
};
use crate::frame_data::{Casters, DepthMapKind, Environment, depth_range};

struct MapSize {
    texels: u32,
    /// The metres that it reaches from the camera.
    reach: f64,
    /// The metres that the camera may move before it is redrawn.
    step: f64,
}

const NEAR: MapSize = MapSize { texels: 256, reach: 24.0, step: 4.0 };
const FAR: MapSize = MapSize { texels: 1024, reach: 400.0, step: 64.0 };
/// The metres from the camera within which crowns give shelter.
pub(crate) const CANOPY_METRES: u32 = 80;
/// It is a layer of the near maps.
const CANOPY: MapSize = MapSize { reach: CANOPY_METRES as f64 + 20.0, step: 16.0, ..NEAR };
/// In m/s, of the drops that carry most of the water.
const FALL_SPEED: f64 = 8.0;
/// The tangent of the greatest tilt. Near the ground, buildings break the wind.
const GREATEST_TILT: f64 = 0.45;
/// The tilt follows the wind in steps of this tangent.
const TILT_STEP: f64 = 0.01;

pub(super) struct OcclusionInputs<'a> {
    pub environment: &'a Environment,
    pub centre: DVec3,
    /// Around the world.
    pub bounds: [DVec3; 2],
    pub casters: Casters<'a>,
    /// Changes whenever the crowns may have.
    pub canopy_version: u64,
}

pub(super) struct RainOcclusion {
    /// It has four layers: the still objects, the terrain, all objects, and the crowns of plants.
    pub near: DepthMaps,
    /// It has only the still objects.
    pub far: DepthMaps,
    near_objects: DepthCache,
    ground: DepthCache,
    far_objects: DepthCache,
    canopy: DepthCache,
}

impl RainOcclusion {
    pub fn new(gpu: &Gpu) -> Self {
        let format = CasterTarget::Overhead.format(gpu);
        let near = DepthMaps::new(gpu, "shelter", format, NEAR.texels, 4);
        let far = DepthMaps::new(gpu, "shelter", format, FAR.texels, 1);
        Self {
            near_objects: DepthCache::new(near.layer(2), Some(near.layer(0))),
            ground: DepthCache::new(near.layer(1), None),
            far_objects: DepthCache::new(far.layer(0), None),
            canopy: DepthCache::new(near.layer(3), None),
            near,
            far,
        }
    }

    /// Adds the steps that the maps need, and returns the projections: near, far, and of the crowns.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        inputs: OcclusionInputs<'_>,
        steps: &mut DepthSteps,
    ) -> [DepthProjection; 3] {
        let OcclusionInputs { environment, centre, bounds, casters, canopy_version } = inputs;
        let tilt =
            (environment.weather.wind.as_dvec2() / FALL_SPEED).clamp_length_max(GREATEST_TILT);
        let down = ((tilt / TILT_STEP).round() * TILT_STEP).extend(-1.0).xzy().normalize();
        let [near, far, canopy] = [NEAR, FAR, CANOPY].map(|MapSize { texels, reach, step }| {
            let (centre, depths) =
                ((centre / step).round() * step, depth_range(bounds, DVec3::ZERO, down));
            DepthMapDesc::new(
                DepthMapKind::Shelter,
                DepthProjection::around(centre, reach, down, depths, texels),
            )
        });
        let near = self.near_objects.update(gpu, near, casters, steps);
        // The near layers are compared with each other, so they must have one projection.
        let exact = Casters { is_at_rest: true, streamed_version: 0, ..casters };
        self.ground.update_still(DepthMapDesc::new(DepthMapKind::Ground, near), exact, steps);
        let canopy = DepthMapDesc { kind: DepthMapKind::Canopy, ..canopy };
        let crowns = Casters { streamed_version: canopy_version, ..casters };
        [
            near,
            self.far_objects.update_still(far, casters, steps),
            self.canopy.update_still(canopy, crowns, steps),
        ]
    }
}
