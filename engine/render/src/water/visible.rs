//! Culling the bodies of water, and packing the Gerstner waves and meshes of those in view.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec3Swizzles, Vec4};
use rainshadow_core::geometry::{Area, Frustum};
use rainshadow_gpu::gpu_struct;
use rainshadow_world::views::water::{RiverSection, WaterBody, WaterExtent};

use crate::frame_data::{Environment, Viewpoint};

/// Vertices around a ring.
pub(crate) const SPOKES: u32 = 128;
pub(crate) const RING_LIMIT: u32 = 512;
/// The instance of the first stretch of river, which is past every lake's rings.
pub(crate) const FIRST_STRETCH: u32 = 1 << 24;
/// How far from the camera the sea is drawn, in metres.
const SEA_REACH: f64 = 3e5;

gpu_struct! {
    pub(super) struct GpuBody = "Body" in "water/bodies.wgsl" {
        bounds: Vec4,
        colour: Vec3,
        level: f32,
        extinction: Vec3,
        radius: f32,
        core: f32,
        first_wave: u32,
        wave_count: u32,
        wave_height: f32,
    }
}

gpu_struct! {
    pub(super) struct GpuWave = "Wave" in "water/bodies.wgsl" {
        vector: Vec2,
        amplitude: f32,
        phase: f32,
    }
}

gpu_struct! {
    pub(super) struct GpuSection = "Section" in "water/bodies.wgsl" {
        centre: Vec3,
        half_width: f32,
        right: Vec2,
        flow: f32,
        departure: f32,
        body: u32,
        _padding: [u32; 3],
    }
}

/// What a frame draws.
#[derive(Default)]
pub(super) struct VisibleWater {
    pub bodies: Vec<GpuBody>,
    pub waves: Vec<GpuWave>,
    pub sections: Vec<GpuSection>,
    /// Vertices and instances.
    pub draws: Vec<(u32, Range<u32>)>,
}

impl VisibleWater {
    /// Returns the body's number among those in view, if it is.
    pub fn add(
        &mut self,
        body: &WaterBody,
        viewpoint: &Viewpoint,
        environment: &Environment,
        holds_camera: bool,
    ) -> Option<i32> {
        let (camera, number, draws) =
            (viewpoint.camera.position, self.bodies.len() as u32, self.draws.len());
        let shape = match &body.extent {
            WaterExtent::Level { level, area, radius } => {
                self.add_rings(number, *level, *area, *radius, viewpoint)
            }
            WaterExtent::River(sections) => {
                self.add_stretches(number, sections, viewpoint, environment.clock)
            }
        };
        if self.draws.len() == draws && !holds_camera {
            return None;
        }
        let waves = body.waves(environment.weather.wind.as_dvec2(), environment.clock);
        // The light that water sends back is the light that it absorbs least.
        let colour = body.colour.max(Vec3::splat(1e-3));
        self.bodies.push(GpuBody {
            colour: body.colour,
            extinction: (colour.max_element() / colour).powf(0.7) * 3.0 / body.clarity,
            first_wave: self.waves.len() as u32,
            wave_count: waves.len() as u32,
            wave_height: waves.iter().map(|wave| wave.amplitude.powi(2)).sum::<f64>().sqrt() as f32,
            ..shape
        });
        self.waves.extend(waves.iter().map(|wave| GpuWave {
            vector: wave.vector.as_vec2(),
            amplitude: wave.amplitude as f32,
            phase: ((wave.phase + wave.vector.dot(camera.xz())) % TAU) as f32,
        }));
        Some(number as i32)
    }

    fn add_rings(
        &mut self,
        number: u32,
        level: f64,
        area: Area,
        radius: f64,
        viewpoint: &Viewpoint,
    ) -> GpuBody {
        const TALLEST_WAVE: f64 = 15.0;
        let camera = viewpoint.camera.position;
        let [min, max] = [area.min, area.max]
            .map(|corner| (corner - camera.xz()).clamp(DVec2::splat(-2e7), DVec2::splat(2e7)));
        let core = 0.5
            * if viewpoint.is_orthographic {
                viewpoint.half_extent.x
            } else {
                (camera.y - level).abs()
            }
            .max(4.0);
        let ring =
            |metres: f64| (metres.clamp(0.0, SEA_REACH) / core).ln_1p() * f64::from(SPOKES) / TAU;
        let first = ring(area.grown(radius).distance_to(camera.xz())) as u32;
        let end = (ring((min.abs().max(max.abs()) + radius).length()) as u32 + 2).min(RING_LIMIT);
        let (centre, half_size) = (
            min.midpoint(max).extend(level - camera.y),
            ((max - min) / 2.0 + radius).extend(TALLEST_WAVE),
        );
        if Frustum::new(viewpoint.clip_from_relative).may_see(centre.xzy(), half_size.xzy()) {
            self.draws
                .push((2 * SPOKES + 2, number * RING_LIMIT + first..number * RING_LIMIT + end));
        }
        let bounds = DVec4::from((min, max)).as_vec4();
        GpuBody {
            bounds,
            level: centre.z as f32,
            radius: radius as f32,
            core: core as f32,
            ..GpuBody::default()
        }
    }

    fn add_stretches(
        &mut self,
        number: u32,
        sections: &[RiverSection],
        viewpoint: &Viewpoint,
        clock: f64,
    ) -> GpuBody {
        /// The eddies jump once in this many seconds, which keeps their precision.
        const PERIOD: f64 = 4096.0;
        let (camera, frustum) =
            (viewpoint.camera.position, Frustum::new(viewpoint.clip_from_relative));
        let is_seen = |ends: &[RiverSection]| {
            let reach = ends[0].centre.distance(ends[1].centre)
                + ends[0].half_width.max(ends[1].half_width);
            frustum.may_see(ends[0].centre - camera, DVec3::splat(reach))
        };
        let visible =
            sections.windows(2).position(is_seen).zip(sections.windows(2).rposition(is_seen));
        if let Some((first, last)) = visible {
            let start = FIRST_STRETCH + self.sections.len() as u32;
            self.draws.push((4, start..start + (last - first) as u32 + 1));
            self.sections.extend(sections[first..last + 2].iter().map(|section| GpuSection {
                centre: (section.centre - camera).as_vec3(),
                half_width: section.half_width as f32,
                right: section.right.as_vec2(),
                flow: section.flow as f32,
                departure: (clock % PERIOD - section.travel) as f32,
                body: number,
                _padding: [0; 3],
            }));
        }
        GpuBody { radius: -1.0, ..GpuBody::default() }
    }
}
