//! Culling the bodies of water, and packing the sea states and meshes of those in view.

use std::ops::Range;

use glam::{DVec2, DVec3, DVec4, Vec2, Vec3, Vec3Swizzles, Vec4};
use rainshadow_core::geometry::Frustum;
use rainshadow_gpu::gpu_struct;
use rainshadow_world::views::terrain::TerrainData;
use rainshadow_world::views::water::{
    CASCADES, RiverSection, SWELL_CASCADES, SeaState, WaterBody, WaterExtent,
};

use super::rings::{RING_LIMIT, Rings};
use crate::frame_data::{Environment, Viewpoint};

/// The instance of the first stretch of river, which is past every lake's rings.
pub(crate) const FIRST_STRETCH: u32 = 1 << 24;

gpu_struct! {
    pub(super) struct GpuBody = "Body" in "water/bodies.wgsl" {
        bounds: Vec4,
        colour: Vec3,
        level: f32,
        extinction: Vec3,
        radius: f32,
        swell: Vec3,
        surf_height: f32,
        ripples: Vec3,
        surf_count: f32,
        core: f32,
        _padding: [f32; 3],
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
    pub sections: Vec<GpuSection>,
    /// Vertices and instances.
    pub draws: Vec<(Range<u32>, Range<u32>)>,
    /// Which cascades any body has waves in.
    pub cascades: [bool; CASCADES],
    pub has_swell: bool,
    pub downwind: Vec2,
}

impl VisibleWater {
    /// Returns the body's number among those in view, if it is.
    pub fn add(
        &mut self,
        body: &WaterBody,
        viewpoint: &Viewpoint,
        environment: &Environment,
        ground: &TerrainData,
        holds_camera: bool,
    ) -> Option<i32> {
        let (number, draws) = (self.bodies.len() as u32, self.draws.len());
        let sea_state =
            || SeaState::new(body, environment.weather.wind.as_dvec2(), environment.clock);
        let shape = match body.extent {
            WaterExtent::Level { level, area, radius } => {
                let rings = Rings::new(level, area.grown(radius), viewpoint);
                if rings.may_be_seen() {
                    let first = number * RING_LIMIT;
                    let arcs = rings.visible_arcs(sea_state().reach(), ground).into_iter();
                    self.draws.extend(arcs.map(|(vertices, rings)| {
                        (vertices, first + rings.start..first + rings.end)
                    }));
                }
                let camera = viewpoint.camera.position;
                let [min, max] = [area.min, area.max].map(|corner| {
                    (corner - camera.xz()).clamp(DVec2::splat(-2e7), DVec2::splat(2e7))
                });
                GpuBody {
                    bounds: DVec4::from((min, max)).as_vec4(),
                    level: (level - camera.y) as f32,
                    radius: radius as f32,
                    core: rings.core as f32,
                    ..GpuBody::default()
                }
            }
            WaterExtent::River(ref sections) => {
                self.add_stretches(number, sections, viewpoint, environment.clock)
            }
        };
        if self.draws.len() == draws && !holds_camera {
            return None;
        }
        let state @ SeaState { deviations, surf } = sea_state();
        self.cascades = std::array::from_fn(|at| self.cascades[at] || deviations[at] > 0.0);
        (self.has_swell, self.downwind) = (self.has_swell || state.has_swell(), surf.downwind);
        // The light that water sends back is the light that it absorbs least.
        let colour = body.colour.max(Vec3::splat(1e-3));
        self.bodies.push(GpuBody {
            colour: body.colour,
            extinction: (colour.max_element() / colour).powf(0.7) * 3.0 / body.clarity,
            swell: Vec3::from_slice(&deviations),
            surf_height: if state.has_swell() { surf.height } else { 0.0 },
            ripples: Vec3::from_slice(&deviations[SWELL_CASCADES..]),
            surf_count: surf.count,
            ..shape
        });
        Some(number as i32)
    }

    /// The number of the body that has it, if that is enough to wet a beach.
    pub fn highest_surf(&self) -> Option<u32> {
        /// In metres.
        const LEAST: f32 = 0.05;
        let heights = (0..).zip(self.bodies.iter().map(|body| body.surf_height));
        let (number, _) =
            heights.filter(|(_, height)| *height > LEAST).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(number)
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
            self.draws.push((0..4, start..start + (last - first) as u32 + 1));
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
