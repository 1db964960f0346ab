//! A camera and a picture size, as a camera-relative projection with reversed, infinite depth.

use glam::{DMat4, DVec2, DVec3, DVec4};
use rainshadow_world::views::packs::without_waiting;
use rainshadow_world::{Camera, Projection, Terrain};

/// In metres. With reversed, infinite depth it costs no precision.
const NEAR_PLANE: f64 = 0.05;
/// A camera has jumped if it turns by this many radians in a frame, or moves by this many metres
/// more than its height above the ground.
const JUMP_ANGLE: f64 = 0.5;
const JUMP_METRES: f64 = 10.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Viewpoint {
    pub camera: Camera,
    /// As it is drawn.
    pub size: [u32; 2],
    /// After any upscaling. Levels of detail follow this, so a scene has the same shapes at every scale.
    pub shown_size: [u32; 2],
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
            shown_size: size,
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

    /// The same for a pixel of the finished picture.
    pub fn shown_pixel_size(&self) -> f64 {
        2.0 * self.half_extent.y / f64::from(self.shown_size[1])
    }

    /// The depth that the projection is built on: of the near plane, or if orthographic the far one.
    pub fn depth_plane(&self) -> f64 {
        if self.is_orthographic { far_plane(self.world_depths) } else { NEAR_PLANE }
    }

    /// Whether this is a camera cut, across which no history holds.
    pub fn has_jumped_from(&self, previous: &Self, terrain: &Terrain) -> bool {
        let (before, now) = (previous.camera, self.camera);
        let reach = if self.is_orthographic {
            self.half_extent.y
        } else {
            JUMP_METRES
                + (now.position.y
                    - without_waiting(|| terrain.height_at(now.position.x, now.position.z)))
                .abs()
        };
        !(0.5..2.0).contains(&(previous.pixel_size() / self.pixel_size()))
            || before.position.distance(now.position) > reach
            || before.orientation.angle_between(now.orientation) > JUMP_ANGLE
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
