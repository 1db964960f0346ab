//! A camera and a picture size, worked into the forms that passes need.

use glam::{DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use rainshadow_world::internal::ground;
use rainshadow_world::{Camera, Projection, Terrain};

use crate::gpu::gpu_struct;
use crate::moment::Moment;
use crate::temporal::Beat;

/// In metres. With reversed, infinite depth it costs no precision.
const NEAR_PLANE: f64 = 0.05;
/// A camera has jumped if it turns by this many radians in a frame, or moves by this many metres
/// more than its height above the ground.
const JUMP_ANGLE: f64 = 0.5;
const JUMP_METRES: f64 = 10.0;

gpu_struct! {
    pub(crate) struct ViewUniform = "View" in "common/view.wgsl" {
        pub clip_from_relative: Mat4,
        earlier_clip_from_relative: Mat4,
        right: Vec3,
        is_orthographic: u32,
        up: Vec3,
        plane: f32,
        forward: Vec3,
        altitude: f32,
        size: Vec2,
        underworld_floor: f32,
        history_gain: f32,
        underworld: Vec4,
        jitter: Vec2,
        noise_frame: u32,
        pre_exposure: f32,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Viewpoint {
    pub camera: Camera,
    pub size: [u32; 2],
    /// Half the picture's width and height: per metre of depth, or in metres if orthographic.
    pub half_extent: DVec2,
    pub is_orthographic: bool,
    /// The least and greatest view depth of the world's bounding box.
    pub world_depths: [f64; 2],
    pub clip_from_relative: DMat4,
}

impl Viewpoint {
    pub fn new(camera: &Camera, size: [u32; 2], bounds: [DVec3; 2]) -> Self {
        let aspect = f64::from(size[0]) / f64::from(size[1]);
        let world_depths = depth_range(bounds, camera.position, camera.forward());
        let (half_extent, is_orthographic) = match camera.projection {
            Projection::Orthographic { width, .. } => {
                (DVec2::new(width, width / aspect) / 2.0, true)
            }
            Projection::Perspective { fov, .. } => {
                (DVec2::new(aspect, 1.0) * (fov.to_radians() / 2.0).tan(), false)
            }
            _ => unreachable!("the two crates are released together"),
        };
        let (depth_scale, depth_offset) = if is_orthographic {
            (
                DVec4::new(0.0, 0.0, 1.0 / far_plane(world_depths), 0.0),
                DVec4::new(0.0, 0.0, 1.0, 1.0),
            )
        } else {
            (DVec4::NEG_W, DVec4::Z * NEAR_PLANE)
        };
        let clip_from_view = DMat4::from_cols(
            DVec4::X / half_extent.x,
            DVec4::Y / half_extent.y,
            depth_scale,
            depth_offset,
        );
        let clip_from_relative = clip_from_view * DMat4::from_quat(camera.orientation.inverse());
        Self {
            camera: *camera,
            size,
            half_extent,
            is_orthographic,
            world_depths,
            clip_from_relative,
        }
    }

    /// The side of a pixel: per metre of depth, or in metres if orthographic.
    pub fn pixel_size(&self) -> f64 {
        2.0 * self.half_extent.y / f64::from(self.size[1])
    }

    pub fn has_jumped_from(&self, earlier: &Self, terrain: &Terrain) -> bool {
        let (before, now) = (earlier.camera, self.camera);
        let reach = if self.is_orthographic {
            self.half_extent.y
        } else {
            JUMP_METRES + (now.position.y - terrain.height_at(now.position.x, now.position.z)).abs()
        };
        !(0.5..2.0).contains(&(earlier.pixel_size() / self.pixel_size()))
            || before.position.distance(now.position) > reach
            || before.orientation.angle_between(now.orientation) > JUMP_ANGLE
    }

    pub fn uniform(&self, beat: &Beat, moment: &Moment, terrain: &Terrain) -> ViewUniform {
        let earlier = &beat.earlier.viewpoint;
        let shift =
            beat.jitter.as_dvec2() * DVec2::new(-2.0, 2.0) / UVec2::from(self.size).as_dvec2();
        let axis = |local: DVec3| (self.camera.orientation * local).as_vec3();
        let corner = -self.camera.position.xz();
        let far_corner =
            corner + if ground(terrain).holes.is_some() { terrain.size() } else { DVec2::ZERO };
        ViewUniform {
            clip_from_relative: (DMat4::from_translation(shift.extend(0.0))
                * self.clip_from_relative)
                .as_mat4(),
            earlier_clip_from_relative: (earlier.clip_from_relative
                * DMat4::from_translation(self.camera.position - earlier.camera.position))
            .as_mat4(),
            right: axis(DVec3::X * self.half_extent.x),
            is_orthographic: self.is_orthographic.into(),
            up: axis(DVec3::Y * self.half_extent.y),
            plane: if self.is_orthographic { far_plane(self.world_depths) } else { NEAR_PLANE }
                as f32,
            forward: axis(DVec3::NEG_Z),
            altitude: self.camera.position.y as f32,
            size: UVec2::from(self.size).as_vec2(),
            underworld_floor: (terrain.height_range()[0] - self.camera.position.y) as f32,
            underworld: DVec4::from((corner, far_corner)).as_vec4(),
            history_gain: (moment.pre_exposure() / beat.earlier.moment.pre_exposure()) as f32,
            jitter: beat.jitter,
            noise_frame: beat.noise_frame,
            pre_exposure: moment.pre_exposure() as f32,
        }
    }
}

fn far_plane(world_depths: [f64; 2]) -> f64 {
    world_depths[1].max(0.0) * 1.01 + 1.0
}

/// How far the nearest and farthest corners of a box lie from `origin` along `axis`.
pub(crate) fn depth_range([min, max]: [DVec3; 2], origin: DVec3, axis: DVec3) -> [f64; 2] {
    let (middle, reach) =
        ((min.midpoint(max) - origin).dot(axis), (max - min).dot(axis.abs()) / 2.0);
    [middle - reach, middle + reach]
}
