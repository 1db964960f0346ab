//! The sun's cascaded shadow maps.
//!
//! Each cascade covers a sphere around its slice of the view, so turning does not resize it, and
//! moves by whole texels, so edges stay still. A map is kept until the camera has moved on.

use glam::{DVec3, Mat4};
use rainshadow_world::ShadowSettings;

use crate::depth::{DepthMaps, DepthProjection};
use crate::gpu::{Gpu, Slot, gpu_struct};
use crate::viewpoint::{Viewpoint, depth_range};

pub(crate) const MAX_CASCADES: usize = 4;
/// The first cascade reaches this far, in metres, unless the last ends soon after.
const FIRST_REACH: f64 = 40.0;
/// A map covers this much more than its slice, so that it serves while the camera moves a little.
const MARGIN: f64 = 0.05;
/// The share of its cascade's start that the camera may move before casters' detail is out of date.
const DETAIL_DRIFT: f64 = 0.04;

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
        _padding: [u32; 2],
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
    sun: DVec3,
    caster_version: [u64; 2],
}

pub(crate) struct Shadows {
    settings: ShadowSettings,
    pub maps: DepthMaps,
    drawn: [Option<Cascade>; MAX_CASCADES],
    previous: Option<Viewpoint>,
    uniform: wgpu::Buffer,
    /// For `lighting/shadows.wgsl`.
    pub group: wgpu::BindGroup,
}

impl Shadows {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(
            "shadows",
            wgpu::ShaderStages::FRAGMENT,
            &[Slot::Uniform, Slot::DepthArray, Slot::ComparisonSampler],
        )
    }

    pub fn new(gpu: &Gpu, settings: &ShadowSettings) -> Self {
        let resolution = if settings.cascades == 0 { 1 } else { settings.resolution };
        let maps = DepthMaps::new(gpu, "shadow maps", resolution, settings.cascades.max(1));
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let uniform = gpu.uniform::<ShadowUniform>("shadows");
        let group = gpu.bind(&Self::layout(gpu), &[&uniform, &maps.array, &sampler]);
        Self { settings: settings.clone(), maps, drawn: [None; _], previous: None, uniform, group }
    }

    /// Returns the cascades that have to be drawn. Nothing is nearer than `clearance`, and
    /// `caster_version` changes whenever the casters do.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        viewpoint: &Viewpoint,
        bounds: [DVec3; 2],
        sun: DVec3,
        clearance: f64,
        caster_version: [u64; 2],
    ) -> Vec<Cascade> {
        // Once the camera rests, every map is redrawn for it, so the picture owes nothing to the past.
        let is_moving = self.previous.replace(*viewpoint) != Some(*viewpoint);
        let (mut uniform, mut outdated) = (ShadowUniform::default(), Vec::new());
        let ends = self.ends(viewpoint, bounds);
        uniform.count = ends.len() as u32;
        self.drawn[ends.len()..].fill(None);
        // Ground at the picture's corner lies at a smaller depth than its distance.
        let nearest = if viewpoint.is_orthographic {
            0.0
        } else {
            0.5 * clearance / viewpoint.half_extent.extend(1.0).length()
        };
        for (layer, end) in ends.iter().copied().enumerate() {
            if end < nearest && layer + 1 < ends.len() {
                (uniform.first, self.drawn[layer]) = (uniform.first + 1, None);
                continue;
            }
            let start = if layer == 0 { 0.0 } else { 0.8 * ends[layer - 1] };
            let (centre, radius) = enclose(viewpoint, bounds, start, end);
            let still_serves = |old: &Cascade| {
                let has_room =
                    old.radius == radius && old.centre.distance(centre) <= MARGIN * radius;
                let is_near = old.viewpoint.camera.position.distance(viewpoint.camera.position)
                    <= DETAIL_DRIFT * start;
                (old.sun, old.caster_version) == (sun, caster_version)
                    && (old.viewpoint == *viewpoint || is_moving && has_room && is_near)
            };
            let cascade = self.drawn[layer].filter(still_serves).unwrap_or_else(|| {
                let depths = depth_range(bounds, DVec3::ZERO, -sun);
                let projection = DepthProjection::around(
                    centre,
                    radius * (1.0 + MARGIN),
                    -sun,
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
                    sun,
                    caster_version,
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
        self.drawn.iter().flatten().all(|cascade| Some(cascade.viewpoint) == self.previous)
    }

    /// The view depth at which each cascade ends. Each reaches the same multiple of the one before.
    fn ends(&self, viewpoint: &Viewpoint, bounds: [DVec3; 2]) -> Vec<f64> {
        const UNLIMITED: f64 = 1e12;
        let count = self.settings.cascades as i32;
        if viewpoint.is_orthographic {
            return vec![UNLIMITED; count.min(1) as usize];
        }
        let distance = self.settings.distance.unwrap_or_else(|| bounds[0].distance(bounds[1]));
        let ratio = (distance / FIRST_REACH).powf(1.0 / f64::from((count - 1).max(1))).max(2.0);
        let mut ends: Vec<_> =
            (0..count).map(|index| distance / ratio.powi(count - 1 - index)).collect();
        if let (Some(last), None) = (ends.last_mut(), self.settings.distance) {
            *last = UNLIMITED;
        }
        ends
    }
}

/// The smallest sphere around a slice of the view, or around the world if that is smaller.
fn enclose(viewpoint: &Viewpoint, bounds: [DVec3; 2], start: f64, end: f64) -> (DVec3, f64) {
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
