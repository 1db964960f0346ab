//! Cascaded shadow maps (CSM) of a directional light: the sun, the moon or lightning.
//! `lighting/shadows.wgsl` filters them by PCF.
//!
//! Each cascade covers a sphere around its slice of the view, so turning does not resize it, and
//! moves by whole texels, so edges stay still. A map is kept until the camera has moved on.

use glam::{DVec3, Mat4};
use rainshadow_gpu::{Gpu, gpu_struct};
use rainshadow_world::ShadowSettings;

use super::maps::DepthMaps;
use super::projection::DepthProjection;
use crate::frame_data::{GeometryVersions, Viewpoint, depth_range};

/// Four, and one for the terrain beyond them.
pub(crate) const MAX_CASCADES: usize = 5;
/// The first cascade reaches this far, in metres, unless the last ends soon after.
const FIRST_REACH: f64 = 40.0;
/// A map covers this much more than its slice, so that it serves while the camera moves a little.
const MARGIN: f64 = 0.05;
/// The share of its cascade's start that the camera may move before casters' detail is out of date.
const DETAIL_DRIFT: f64 = 0.07;
/// The radians that the light may move before the first map is out of date. Coarser ones allow more.
const LIGHT_DRIFT: f64 = 3e-4;
/// The share of its margin after which a map takes the next free frame.
const EARLY: f64 = 0.75;
/// How many times those drifts a map puts up with, in a frame that already draws another.
const BUSY_TOLERANCE: f64 = 2.0;

gpu_struct! {
    struct CascadeUniform = "Cascade" in "lighting/shadows.wgsl" {
        map_from_relative: Mat4,
        end: f32,
        texel: f32,
        _padding: [f32; 2],
    }
}

gpu_struct! {
    struct ShadowUniform = "Shadows" in "lighting/shadows.wgsl" {
        cascades: [CascadeUniform; MAX_CASCADES],
        first: u32,
        count: u32,
        side: f32,
        _padding: u32,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cascade {
    pub layer: usize,
    pub projection: DepthProjection,
    /// The view depth from which it is used, in metres.
    pub start: f64,
    centre: DVec3,
    radius: f64,
    /// What it was drawn for.
    viewpoint: Viewpoint,
    light: DVec3,
    casters: GeometryVersions,
    streamed_version: u64,
}

pub(crate) struct ShadowInputs<'a> {
    pub viewpoint: &'a Viewpoint,
    /// Around the world.
    pub bounds: [DVec3; 2],
    /// Towards the light, if it casts any shadow.
    pub light: Option<DVec3>,
    /// Nothing is nearer to the camera than this, in metres.
    pub clearance: f64,
    /// A change to these redraws every map at once.
    pub casters: GeometryVersions,
    /// Plants and cells stream all the time, so in flight a change waits until a map is due anyway.
    pub streamed_version: u64,
}

pub(crate) struct CascadedShadowMaps {
    settings: ShadowSettings,
    pub maps: DepthMaps,
    drawn: [Option<Cascade>; MAX_CASCADES],
    previous: Option<(Viewpoint, DVec3)>,
    pub uniform: wgpu::Buffer,
    pub sampler: wgpu::Sampler,
}

impl CascadedShadowMaps {
    pub fn new(gpu: &Gpu, settings: &ShadowSettings) -> Self {
        let resolution = if settings.cascades == 0 { 1 } else { settings.resolution };
        let layers = settings.cascades.max(1) + u32::from(has_far_map(settings));
        Self {
            settings: settings.clone(),
            maps: DepthMaps::new(gpu, "shadow maps", resolution, layers),
            drawn: [None; _],
            previous: None,
            uniform: gpu.uniform::<ShadowUniform>("shadows"),
            sampler: gpu.comparison_sampler(),
        }
    }

    /// Returns the cascades that have to be drawn.
    pub fn prepare(&mut self, gpu: &Gpu, inputs: ShadowInputs<'_>) -> Vec<Cascade> {
        profiling::function_scope!();
        let ShadowInputs { viewpoint, bounds, light, clearance, casters, streamed_version } =
            inputs;
        // Once the camera and the light rest, every map is redrawn, so the picture owes nothing to
        // the past.
        let now = (*viewpoint, light.unwrap_or_default());
        let is_moving = self.previous.replace(now) != Some(now);
        let (mut uniform, mut outdated) = (ShadowUniform::default(), Vec::new());
        let splits = light.map_or_else(Vec::new, |_| self.splits(viewpoint, bounds));
        let light = light.unwrap_or_default();
        (uniform.count, uniform.side) = (splits.len() as u32, self.settings.resolution as f32);
        self.drawn[splits.len()..].fill(None);
        // Ground at the picture's corner lies at a smaller depth than its distance.
        let nearest = if viewpoint.is_orthographic {
            0.0
        } else {
            0.5 * clearance / viewpoint.half_extent.extend(1.0).length()
        };
        for (layer, end) in splits.iter().copied().enumerate() {
            if end < nearest && layer + 1 < splits.len() {
                (uniform.first, self.drawn[layer]) = (uniform.first + 1, None);
                continue;
            }
            let start = if layer == 0 { 0.0 } else { 0.8 * splits[layer - 1] };
            let (centre, radius) = bounding_sphere(viewpoint, bounds, start, end);
            // Maps take turns: while one is drawn, the others wait if they still cover their slices.
            let tolerance = if outdated.is_empty() { 1.0 } else { BUSY_TOLERANCE };
            let still_serves = |old: &Cascade| {
                let room = (EARLY * tolerance).min(1.0) * MARGIN * radius;
                let has_room = old.radius == radius && old.centre.distance(centre) <= room;
                let is_near = old.viewpoint.camera.position.distance(viewpoint.camera.position)
                    <= tolerance * DETAIL_DRIFT * start.max(clearance).max(0.7 * FIRST_REACH);
                let is_lit_alike = old.light.distance(light)
                    <= tolerance * LIGHT_DRIFT * ((layer + 1) as f64).powi(2);
                old.casters == casters
                    && ((old.viewpoint, old.light, old.streamed_version)
                        == (*viewpoint, light, streamed_version)
                        || is_moving && has_room && is_near && is_lit_alike)
            };
            let cascade = self.drawn[layer].filter(still_serves).unwrap_or_else(|| {
                let depths = depth_range(bounds, DVec3::ZERO, -light);
                let projection = DepthProjection::around(
                    centre,
                    radius * (1.0 + MARGIN),
                    -light,
                    depths,
                    self.settings.resolution,
                );
                let cascade = Cascade {
                    layer,
                    projection,
                    start,
                    centre,
                    radius,
                    viewpoint: *viewpoint,
                    light,
                    casters,
                    streamed_version,
                };
                outdated.push(cascade);
                cascade
            });
            self.drawn[layer] = Some(cascade);
            let map_from_relative = cascade.projection.map_from_relative(viewpoint.camera.position);
            uniform.cascades[layer] = CascadeUniform {
                map_from_relative,
                end: end as f32,
                texel: cascade.projection.texel as f32,
                ..Default::default()
            };
        }
        gpu.write(&self.uniform, &uniform);
        outdated
    }

    /// Whether every map was drawn for the latest camera.
    pub fn is_settled(&self) -> bool {
        self.drawn
            .iter()
            .flatten()
            .all(|cascade| Some((cascade.viewpoint, cascade.light)) == self.previous)
    }

    /// The view depth at which each cascade ends. Each reaches the same multiple of the one before.
    fn splits(&self, viewpoint: &Viewpoint, bounds: [DVec3; 2]) -> Vec<f64> {
        const UNLIMITED: f64 = 1e12;
        let count = self.settings.cascades as i32;
        if viewpoint.is_orthographic {
            return vec![UNLIMITED; count.min(1) as usize];
        }
        let distance = self.settings.distance.unwrap_or_else(|| bounds[0].distance(bounds[1]));
        let ratio = (distance / FIRST_REACH).powf(1.0 / f64::from((count - 1).max(1))).max(2.0);
        let mut splits: Vec<_> =
            (0..count).map(|index| distance / ratio.powi(count - 1 - index)).collect();
        if let (Some(last), None) = (splits.last_mut(), self.settings.distance) {
            *last = UNLIMITED;
        }
        splits.extend(has_far_map(&self.settings).then_some(UNLIMITED));
        splits
    }
}

fn has_far_map(settings: &ShadowSettings) -> bool {
    settings.far && settings.cascades > 0 && settings.distance.is_some()
}

/// The smallest sphere around a slice of the view, or around the world if that is smaller.
fn bounding_sphere(
    viewpoint: &Viewpoint,
    bounds: [DVec3; 2],
    start: f64,
    end: f64,
) -> (DVec3, f64) {
    let spread = viewpoint.half_extent.length();
    let (depth, radius) = if viewpoint.is_orthographic {
        let [near, far] = viewpoint.world_depths;
        (near.midpoint(far), spread.hypot((far - near) / 2.0).max(1.0))
    } else {
        let depth = (start.midpoint(end) * (1.0 + spread * spread)).min(end);
        (depth, (end - depth).hypot(end * spread))
    };
    let (middle, half_size) = (bounds[0].midpoint(bounds[1]), (bounds[1] - bounds[0]) / 2.0);
    if half_size.length() < radius {
        (middle, half_size.length())
    } else {
        (viewpoint.camera.position + viewpoint.camera.forward() * depth, radius)
    }
}
