//! The camera as shaders see it, with the TAA jitter and the last frame's projection.

use glam::{DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use rainshadow_gpu::gpu_struct;
use rainshadow_world::Settings;
use rainshadow_world::views::terrain::TerrainView;

use crate::depth::DepthProjection;
use crate::frame_data::{Environment, TemporalFrame, TemporalPhase, Viewpoint};

gpu_struct! {
    pub(crate) struct ViewUniform = "View" in "common/view.wgsl" {
        pub clip_from_relative: Mat4,
        previous_clip_from_relative: Mat4,
        right: Vec3,
        is_orthographic: u32,
        up: Vec3,
        plane: f32,
        forward: Vec3,
        altitude: f32,
        size: Vec2,
        underworld_floor: f32,
        history_exposure_ratio: f32,
        underworld: Vec4,
        jitter: Vec2,
        noise_frame: u32,
        pre_exposure: f32,
        darkness: f32,
        parallax_depth: f32,
        roughest_reflection: f32,
        has_gtao: u32,
        has_probes: u32,
        has_froxels: u32,
        has_clouds: u32,
        upscaling: f32,
        is_live: u32,
        _padding: [u32; 3],
    }
}

/// Which of the passes that feed lighting are drawn in a frame.
#[derive(Clone, Copy)]
pub(crate) struct LightPasses {
    pub has_probes: bool,
    pub has_froxels: bool,
    pub has_clouds: bool,
}

impl ViewUniform {
    /// It has only what places a vertex.
    pub fn of_depth_map(projection: &DepthProjection, camera: DVec3) -> Self {
        let clip_from_relative = projection.clip_from_relative(camera).as_mat4();
        Self {
            clip_from_relative,
            previous_clip_from_relative: clip_from_relative,
            is_orthographic: projection.face.is_none().into(),
            altitude: camera.y as f32,
            size: projection.whole().max.as_vec2(),
            pre_exposure: 1.0,
            ..Self::default()
        }
    }

    pub fn new(
        viewpoint: &Viewpoint,
        temporal: &TemporalFrame,
        environment: &Environment,
        terrain: TerrainView<'_>,
    ) -> Self {
        let previous = &temporal.previous.viewpoint;
        let shift = temporal.jitter.as_dvec2() * DVec2::new(-2.0, 2.0)
            / UVec2::from(viewpoint.size).as_dvec2();
        let axis = |local: DVec3| (viewpoint.camera.orientation * local).as_vec3();
        let corner = -viewpoint.camera.position.xz();
        let far_corner = corner
            + if terrain.data().holes.is_some() { terrain.surface().size() } else { DVec2::ZERO };
        Self {
            clip_from_relative: (DMat4::from_translation(shift.extend(0.0))
                * viewpoint.clip_from_relative)
                .as_mat4(),
            previous_clip_from_relative: (previous.clip_from_relative
                * DMat4::from_translation(viewpoint.camera.position - previous.camera.position))
            .as_mat4(),
            right: axis(DVec3::X * viewpoint.half_extent.x),
            is_orthographic: viewpoint.is_orthographic.into(),
            up: axis(DVec3::Y * viewpoint.half_extent.y),
            plane: viewpoint.depth_plane() as f32,
            forward: axis(DVec3::NEG_Z),
            altitude: viewpoint.camera.position.y as f32,
            size: UVec2::from(viewpoint.size).as_vec2(),
            upscaling: 1.0 - viewpoint.size[1] as f32 / viewpoint.shown_size[1] as f32,
            underworld_floor: (terrain.surface().height_range()[0] - viewpoint.camera.position.y)
                as f32,
            underworld: DVec4::from((corner, far_corner)).as_vec4(),
            history_exposure_ratio: (environment.pre_exposure()
                / temporal.previous.environment.pre_exposure())
                as f32,
            jitter: temporal.jitter,
            noise_frame: temporal.noise_frame,
            is_live: (temporal.phase == TemporalPhase::Live).into(),
            pre_exposure: environment.pre_exposure() as f32,
            darkness: environment.darkness(),
            ..Self::default()
        }
    }

    pub fn with_settings(self, settings: &Settings, passes: LightPasses) -> Self {
        /// The metres from the ground's bumps to its cracks.
        const RELIEF: f32 = 0.05;
        let is_rough = settings.rough_reflections && settings.taa;
        Self {
            parallax_depth: if settings.parallax && self.is_orthographic == 0 {
                RELIEF
            } else {
                0.0
            },
            roughest_reflection: if is_rough { 0.55 } else { 0.28 },
            has_gtao: settings.ao.into(),
            has_probes: passes.has_probes.into(),
            has_froxels: passes.has_froxels.into(),
            has_clouds: (passes.has_clouds && self.is_orthographic == 0).into(),
            ..self
        }
    }
}
