//! Streaming sources, the places that want content: viewers, cameras and prefetches.

use std::sync::atomic::AtomicBool;

use glam::{DMat4, DVec2, DVec3, DVec4, Vec3Swizzles};
use rainshadow_core::geometry::{Area, Bounds, Frustum};

use super::StreamingRules;
use super::index::HlodNode;
use crate::camera::{Camera, Projection};
use crate::terrain::Terrain;

/// In radians: a pixel of an ordinary picture. Outside a zoomed-in view no finer one counts.
const USUAL_PIXEL: f64 = 1e-3;
/// In m/s. A viewer that moves faster has jumped, and is not heading anywhere.
const JUMP_SPEED: f64 = 3000.0;

/// What a picture sees of the world.
#[derive(Clone, Copy)]
pub struct StreamingCamera {
    pub(super) camera: Camera,
    pub(super) size: [u32; 2],
    frustum: Frustum,
    /// Per metre of distance, or in metres if orthographic.
    pixel: f64,
    /// Of its ring.
    centre: DVec2,
    /// What layers switch by.
    pub(super) distance: f64,
}

impl StreamingCamera {
    pub fn new(camera: &Camera, size: [u32; 2], terrain: &Terrain) -> Self {
        let ([width, height], position) = (size.map(f64::from), camera.position);
        let (pixel, depth, one, centre, distance) = match camera.projection {
            Projection::Perspective { fov } => {
                let pixel = 2.0 * (fov.to_radians() / 2.0).tan() / height;
                (pixel, DVec4::NEG_W, DVec4::ZERO, position, clearance(position, terrain))
            }
            Projection::Orthographic { width: metres } => {
                let ground = terrain.raycast(position, camera.forward());
                let centre = ground.map_or(position, |hit| hit.position);
                (metres / width, DVec4::ZERO, DVec4::W, centre, metres)
            }
        };
        let [x, y] = [DVec4::X / width, DVec4::Y / height].map(|axis| axis * 2.0 / pixel);
        let clip =
            DMat4::from_cols(x, y, depth, one) * DMat4::from_quat(camera.orientation.inverse());
        let (frustum, centre) = (Frustum::new(clip), centre.xz());
        Self { camera: *camera, size, frustum, pixel, centre, distance }
    }

    /// The metres that a pixel spans at a box, were the box `slack` nearer. A perspective camera
    /// counts all round itself, so that turning loads nothing.
    fn pixel_at(&self, bounds: Bounds, slack: f64) -> f64 {
        let position = self.camera.position;
        let is_seen =
            || self.frustum.may_see(bounds.centre() - position, bounds.size() / 2.0 + slack);
        match self.camera.projection {
            Projection::Orthographic { .. } if is_seen() => self.pixel,
            Projection::Orthographic { .. } => f64::INFINITY,
            Projection::Perspective { .. } => {
                let is_ordinary = self.pixel >= USUAL_PIXEL || is_seen();
                (bounds.distance_to(position) - slack).max(0.0)
                    * if is_ordinary { self.pixel } else { USUAL_PIXEL }
            }
        }
    }
}

/// How high a place is above the ground, which is what data layers switch by.
pub(crate) fn clearance(position: DVec3, terrain: &Terrain) -> f64 {
    (position.y - terrain.height_at(position.x, position.z)).max(0.0)
}

/// The shared side of a [`Prefetch`](super::Prefetch).
#[derive(Debug)]
pub struct PrefetchRequest {
    pub(crate) position: DVec3,
    pub(crate) camera: Option<Camera>,
    /// In place of a ring: just the cells that touch this.
    pub(crate) area: Option<Area>,
    pub is_loaded: AtomicBool,
    /// While a view is drawing, the renderer answers for this.
    pub is_ready: AtomicBool,
}

impl PrefetchRequest {
    /// Its own camera, or else `present` moved to its position.
    pub fn camera(&self, present: &Camera) -> Camera {
        self.camera.unwrap_or(Camera { position: self.position, ..*present })
    }
}

#[derive(Clone, Copy)]
pub(super) struct StreamingSource {
    pub position: DVec3,
    /// The ring is swept from its centre along this.
    centre: DVec2,
    ahead: DVec2,
    /// In place of the ring.
    area: Option<Area>,
    pub distance: f64,
    pub camera: Option<StreamingCamera>,
}

impl StreamingSource {
    pub fn viewer(
        position: DVec3,
        velocity: DVec3,
        rules: &StreamingRules,
        terrain: &Terrain,
    ) -> Self {
        let velocity = if velocity.length() < JUMP_SPEED { velocity.xz() } else { DVec2::ZERO };
        let (centre, ahead) = (position.xz(), velocity * rules.look_ahead);
        let distance = clearance(position, terrain);
        Self { position, centre, ahead, area: None, distance, camera: None }
    }

    /// For an area, as it shows from the ground at its middle, which is `position`.
    pub fn over(area: Area, position: DVec3) -> Self {
        let (centre, ahead) = (position.xz(), DVec2::ZERO);
        Self { position, centre, ahead, area: Some(area), distance: 0.0, camera: None }
    }

    pub fn seeing(seen: StreamingCamera) -> Self {
        let StreamingCamera { camera, centre, distance, .. } = seen;
        let (position, ahead) = (camera.position, DVec2::ZERO);
        Self { position, centre, ahead, area: None, distance, camera: Some(seen) }
    }

    pub fn ring(self) -> Self {
        Self { camera: None, ..self }
    }

    /// Along the ground, so that it suits a camera that looks down from far above.
    pub fn gap(&self, bounds: Bounds) -> f64 {
        bounds.area().distance_to(self.centre)
    }

    /// Whether a node's proxy would not do, were the node `slack` nearer.
    pub fn wants_more_than(&self, node: &HlodNode, rules: &StreamingRules, slack: f64) -> bool {
        let area = node.bounds.area();
        if let Some(wanted) = self.area {
            return wanted.touches(area);
        }
        let along = (node.bounds.centre().xz() - self.centre).dot(self.ahead);
        let nearest = self.ahead * (along / self.ahead.length_squared().max(1e-9)).clamp(0.0, 1.0);
        let is_coarse = |camera: &StreamingCamera| {
            f64::from(node.error) > rules.proxy_pixels * camera.pixel_at(node.bounds, slack)
        };
        [DVec2::ZERO, nearest, self.ahead]
            .iter()
            .any(|step| area.distance_to(self.centre + step) <= rules.radius + slack)
            || self.camera.as_ref().is_some_and(is_coarse)
    }

    /// The metres that a pixel spans at a box.
    pub fn pixel_at(&self, bounds: Bounds, slack: f64) -> f64 {
        let usual = || USUAL_PIXEL * (bounds.distance_to(self.position) - slack).max(0.0);
        self.camera.as_ref().map_or_else(usual, |camera| camera.pixel_at(bounds, slack))
    }
}
