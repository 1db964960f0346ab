//! One cascade of a shadow map: what it was drawn for, and how far that is from what is wanted now.

use glam::DVec3;
use rainshadow_core::geometry::Bounds;

use super::projection::DepthProjection;
use super::schedule::Wear;
use super::splits::{FIRST_REACH, ViewSlice};
use super::steps::{DepthMapDesc, SwayZone};
use crate::frame_data::{Casters, DepthMapKind, Viewpoint, depth_range};

/// A map covers this much more than its slice, so that it serves while the camera moves a little.
const MARGIN: f64 = 0.05;
/// The share of its cascade's start that the camera may move before casters' detail is out of date.
const DETAIL_DRIFT: f64 = 0.14;
/// The radians that the light may turn in the life of the first map, which moves a tree's shadow by
/// about a texel. Each later map allows as much again.
const LIGHT_DRIFT: f64 = 8e-4;
/// The frames that a map may lag behind a slow sun, and behind what streams in: in flight, for the
/// first map, and under a camera that stands.
const SLOW_LIGHT_FRAMES: f64 = 120.0;
const FLIGHT_FRAMES: f64 = 60.0;
const STANDING_FRAMES: f64 = 16.0;
/// A pancaked map spans this many of its radii each way, so a step of its depth is a tenth of a texel at the usual size.
const DEPTH_RADII: f64 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct ShadowInputs<'a> {
    pub viewpoint: &'a Viewpoint,
    /// Around the world.
    pub bounds: [DVec3; 2],
    /// Towards the light, if it casts any shadow.
    pub light: Option<DVec3>,
    /// Nothing is nearer to the camera than this, in metres.
    pub clearance: f64,
    pub casters: Casters<'a>,
    /// The metres within which plants sway in the first cascade, if any are near.
    pub sway_radius: Option<f64>,
    /// Around what the host's passes draw into the maps.
    pub host_casters: Option<Bounds>,
    /// The Y of the ground under the camera.
    pub ground_height: f64,
    pub can_pancake: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Cascade {
    pub desc: DepthMapDesc,
    layer: usize,
    centre: DVec3,
    radius: f64,
    viewpoint: Viewpoint,
    /// Around the casters that its near plane would cut.
    clipped: Option<[DVec3; 2]>,
    light: DVec3,
    version: u64,
    streamed_version: u64,
    /// The wear by age.
    age: f64,
}

impl Cascade {
    /// As this frame would draw it.
    pub fn new(
        layer: usize,
        slice: ViewSlice,
        light: DVec3,
        resolution: u32,
        inputs: &ShadowInputs<'_>,
    ) -> Self {
        let ShadowInputs { viewpoint, bounds, casters, sway_radius, .. } = *inputs;
        let (centre, radius) = slice.bounding_sphere(viewpoint, bounds);
        let (mut depths, mut clipped) = (depth_range(bounds, DVec3::ZERO, -light), Some(bounds));
        if inputs.can_pancake {
            // A host's pipelines clip as usual. A map's corners lie within two radii, even once it has drifted.
            let is_over_map = |host: &Bounds| {
                let across = (host.centre() - centre).reject_from(light).length();
                across - host.size().length() / 2.0 < 2.0 * radius
            };
            clipped = inputs.host_casters.filter(is_over_map).map(|Bounds { min, max }| [min, max]);
            let (middle, reach) = (-light.dot(centre), DEPTH_RADII * radius);
            let near = (middle - reach).min(nearest_depth(clipped, light));
            depths = [near, middle + reach].map(|depth| depth.clamp(depths[0], depths[1]));
        }
        let projection =
            DepthProjection::around(centre, radius * (1.0 + MARGIN), -light, depths, resolution);
        let sway = sway_radius.filter(|_| layer == 0 && !viewpoint.is_orthographic);
        let sway = sway.map(|radius| SwayZone { centre: viewpoint.camera.position, radius });
        Self {
            desc: DepthMapDesc { kind: DepthMapKind::Shadow, projection, start: slice.start, sway },
            layer,
            centre,
            radius,
            viewpoint: *viewpoint,
            clipped,
            light,
            version: casters.version,
            streamed_version: casters.streamed_version,
            age: 0.0,
        }
    }

    /// With the grid of texels that `old` has around the nearest ground that it serves.
    pub fn following(mut self, old: Option<&Self>, ground_height: f64) -> Self {
        if let Some(old) = old {
            let camera = self.viewpoint.camera;
            let ahead = camera.position + camera.forward() * self.desc.start.max(FIRST_REACH / 4.0);
            self.desc.projection =
                self.desc.projection.aligned_to(&old.desc.projection, ahead.with_y(ground_height));
        }
        self
    }

    pub fn wear(&self, wanted: &Self, clearance: f64) -> Wear {
        let moved = self.viewpoint.camera.position.distance(wanted.viewpoint.camera.position);
        let nearest = wanted.desc.start.max(clearance).max(0.7 * FIRST_REACH);
        let shift = self.centre.distance(wanted.centre) + (self.radius - wanted.radius).abs();
        Wear {
            cover: shift / (MARGIN * self.radius),
            detail: moved / (DETAIL_DRIFT * nearest),
            light: self.light.distance(wanted.light) / (LIGHT_DRIFT * (self.layer + 1) as f64),
            age: self.age,
        }
    }

    /// Whether it can serve for this frame, however much it is due.
    pub fn can_serve(&self, wanted: &Self, clearance: f64) -> bool {
        self.version == wanted.version
            && self.desc.projection.begins_before(nearest_depth(wanted.clipped, self.light))
            && !self.wear(wanted, clearance).is_spent()
    }

    /// Ages it by a frame, and returns the wear that this adds.
    pub fn grow_older(&mut self, wanted: &Self, is_flying: bool) -> f64 {
        let has_other_plants = self.desc.sway.is_some() != wanted.desc.sway.is_some();
        let frames = if self.streamed_version != wanted.streamed_version || has_other_plants {
            if is_flying { FLIGHT_FRAMES * (self.layer + 1) as f64 } else { STANDING_FRAMES }
        } else if self.light != wanted.light {
            SLOW_LIGHT_FRAMES
        } else {
            return 0.0;
        };
        self.age += 1.0 / frames;
        1.0 / frames
    }
}

fn nearest_depth(bounds: Option<[DVec3; 2]>, light: DVec3) -> f64 {
    bounds.map_or(f64::INFINITY, |bounds| depth_range(bounds, DVec3::ZERO, -light)[0])
}

#[cfg(test)]
mod tests {
    use rainshadow_world::Camera;

    use super::*;

    #[test]
    fn a_pancaked_map_reaches_back_only_for_host_casters_that_are_over_it() {
        let bounds = [DVec3::splat(-5000.0), DVec3::splat(5000.0)];
        let viewpoint = Viewpoint::new(&Camera::look_at(DVec3::Y, DVec3::NEG_Z), [16, 9], bounds);
        let (changes, movers) = Default::default();
        let reaches = |centre: DVec3| {
            let inputs = ShadowInputs {
                viewpoint: &viewpoint,
                bounds,
                light: Some(DVec3::Y),
                clearance: 0.0,
                casters: Casters {
                    version: 0,
                    streamed_version: 0,
                    changes: &changes,
                    movers: &movers,
                    has_changed: false,
                    is_at_rest: true,
                },
                sway_radius: None,
                host_casters: Some(Bounds { min: centre - 1.0, max: centre + 1.0 }),
                ground_height: 0.0,
                can_pancake: true,
            };
            let slice = ViewSlice { start: 0.0, end: 20.0 };
            let cascade = Cascade::new(0, slice, DVec3::Y, 1024, &inputs);
            cascade.desc.projection.begins_before(-centre.y - 1.0)
        };
        assert!(reaches(DVec3::new(5.0, 2000.0, -10.0)));
        assert!(!reaches(DVec3::new(500.0, 2000.0, -10.0)));
    }
}
