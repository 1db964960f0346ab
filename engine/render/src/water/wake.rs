//! Wakes: the 2D wave equation on a height field around the camera, driven by whatever crosses the
//! surface.

use glam::{DMat4, DVec2, DVec3, IVec2, Mat4, Vec2, Vec3Swizzles, Vec4};
use rainshadow_core::geometry::Area;
use rainshadow_gpu::{Binding, Gpu, TextureDesc, gpu_struct};
use rainshadow_world::Camera;
use rainshadow_world::views::objects::ObjectInstance;
use rainshadow_world::views::water::WaterView;
use wgpu::TextureView;

use crate::depth::{
    CasterTarget, DepthCache, DepthMapDesc, DepthMaps, DepthProjection, DepthSteps,
};
use crate::error::Result;
use crate::frame_data::{Casters, DepthMapKind, Renderables, depth_range};
use crate::pass::{HDR_FORMAT, PassEncoder, ScreenPassDesc};

pub(super) const STEP: ScreenPassDesc = ScreenPassDesc::new(
    "wakes",
    "water/wake.wgsl",
    &[Binding::Uniform, Binding::DepthArray, Binding::Texture],
);
const TEXELS: u32 = 384;
/// In metres.
const SIDE: f64 = 64.0;
const TEXEL: f64 = SIDE / TEXELS as f64;
/// In seconds. A longer step would not be stable, and a longer frame than all of them is cut short.
const LONGEST_STEP: f64 = 0.05;
const MOST_STEPS: f64 = 6.0;
/// The seconds after which ripples that nothing drives have died away.
const LINGER: f64 = 15.0;
/// A river falls across the map, so its level is given at up to this many places, as in `water/wake.wgsl`.
const MOST_GAUGES: usize = 32;
/// In metres. A place needs no gauge of its own if the nearest one reads within this of its level.
const GAUGE_ERROR: f32 = 0.01;
/// A thin float may ride this far above or below the level, on the waves.
const RIDE: f64 = 0.25;

gpu_struct! {
    struct WakeUniform = "WakeStep" in "water/wake.wgsl" {
        below_from_map: Mat4,
        above_from_map: Mat4,
        scrolled: IVec2,
        seconds: f32,
        span: f32,
        texel: f32,
        is_first: u32,
        gauge_count: u32,
        _padding: f32,
        gauges: [Vec4; MOST_GAUGES],
    }
}

#[derive(Clone, Copy)]
struct RippleDomain {
    /// The map's north-west corner, in texels.
    corner: IVec2,
    level: f64,
    clock: f64,
    /// When something last crossed the surface.
    disturbed_at: f64,
}

pub(crate) struct WakeInputs<'a> {
    pub waters: WaterView<'a>,
    pub renderables: Renderables<'a>,
    pub camera: &'a Camera,
    /// In seconds.
    pub clock: f64,
    /// Around the world.
    pub bounds: [DVec3; 2],
    pub casters: Casters<'a>,
}

/// Where the map of ripples lies, from the camera.
#[derive(Default)]
pub(super) struct WakePlacement {
    /// The map's coordinates at the camera.
    pub origin: Vec2,
    /// Its coordinates per metre.
    pub scale: f32,
    pub level: f32,
}

pub(crate) struct WakeSim {
    /// From below, and from above.
    hulls: DepthMaps,
    hull_caches: [DepthCache; 2],
    /// The latest, then the one before.
    states: [TextureView; 2],
    /// For the first step of a frame, and for the rest.
    uniforms: [wgpu::Buffer; 2],
    domain: Option<RippleDomain>,
    /// What is still to be simulated, and in how many steps.
    due: Option<(WakeUniform, u32)>,
}

impl WakeSim {
    pub fn new(gpu: &Gpu) -> Self {
        let hulls = DepthMaps::new(gpu, "hulls", CasterTarget::Overhead.format(gpu), TEXELS, 2);
        Self {
            hull_caches: [0, 1].map(|layer| DepthCache::new(hulls.layer(layer), None)),
            hulls,
            states: [(); 2]
                .map(|()| gpu.texture_view("wakes", TextureDesc::target([TEXELS; 2], HDR_FORMAT))),
            uniforms: [(); 2].map(|()| gpu.uniform::<WakeUniform>("wakes")),
            domain: None,
            due: None,
        }
    }

    /// Plans the frame's simulation, and adds the steps that the maps of the hulls need.
    pub fn prepare(&mut self, gpu: &Gpu, inputs: WakeInputs<'_>, depth_steps: &mut DepthSteps) {
        profiling::function_scope!();
        let WakeInputs { waters, renderables, camera, clock, bounds, casters } = inputs;
        let focus = camera.position.xz() + camera.forward().xz() * 0.3 * SIDE;
        let crossed = |object: &ObjectInstance| {
            let gap =
                Some(((object.centre.xz() - focus).abs() - object.half_size.xz()).max_element())
                    .filter(|gap| *gap < SIDE / 2.0)?;
            let level = waters.still_at(object.centre.xz())?.level;
            let reach = object.half_size.y + if object.is_awake { RIDE } else { 0.0 };
            ((object.centre.y - level).abs() < reach).then_some((gap, level, object.centre.xz()))
        };
        let map = Area::around(focus, DVec2::splat(SIDE / 2.0));
        let near = renderables.objects(|bounds| bounds.area().touches(map));
        let mut hulls = Vec::from_iter(near.filter_map(crossed));
        hulls.sort_by(|a, b| a.0.total_cmp(&b.0));
        let nearest = hulls.first();
        let before = self
            .domain
            .take()
            .filter(|domain| (domain.clock..domain.disturbed_at + LINGER).contains(&clock));
        let disturbance = nearest
            .map(|(_, level, _)| (*level, clock))
            .or(before.map(|domain| (domain.level, domain.disturbed_at)));
        let Some((level, disturbed_at)) = disturbance else { return };
        let elapsed = before.map_or(0.0, |domain| clock - domain.clock);
        if before.is_some() && elapsed == 0.0 {
            self.domain = before;
            return;
        }

        let corner = ((focus - SIDE / 2.0) / TEXEL).round().as_ivec2();
        let origin = (corner.as_dvec2() * TEXEL).extend(level).xzy();
        let projections = [(0, DVec3::Y), (1, DVec3::NEG_Y)].map(|(layer, direction)| {
            let (middle, depths) = (
                origin + DVec3::new(SIDE, 0.0, SIDE) / 2.0,
                depth_range(bounds, DVec3::ZERO, direction),
            );
            let wanted = DepthProjection::around(middle, SIDE / 2.0, direction, depths, TEXELS);
            // The two maps are read with one span of depths, so neither may keep an older one.
            let casters = Casters { is_at_rest: true, has_changed: true, ..casters };
            let desc = DepthMapDesc::new(DepthMapKind::Hull, wanted);
            nearest
                .map_or(wanted, |_| self.hull_caches[layer].update(gpu, desc, casters, depth_steps))
        });
        let [below_from_map, above_from_map] = projections.map(|projection| {
            projection.map_from_relative(origin) * DMat4::from_scale(DVec3::splat(SIDE)).as_mat4()
        });
        let steps = (elapsed / LONGEST_STEP).ceil().clamp(1.0, MOST_STEPS);
        let (gauges, gauge_count) = gauges(hulls.iter().map(|(_, own, place)| {
            ((*place - origin.xz()) / SIDE).extend(own - level).extend(0.0).as_vec4()
        }));
        let uniform = WakeUniform {
            below_from_map,
            above_from_map,
            scrolled: before.map_or(IVec2::ZERO, |domain| corner - domain.corner),
            seconds: (elapsed / steps).min(LONGEST_STEP) as f32,
            span: nearest.map_or(0.0, |_| projections[0].through().length() as f32),
            texel: TEXEL as f32,
            is_first: before.is_none().into(),
            gauge_count,
            _padding: 0.0,
            gauges,
        };
        (self.domain, self.due) = (
            Some(RippleDomain { corner, level, clock, disturbed_at }),
            Some((uniform, steps as u32)),
        );
    }

    pub(super) fn simulate(&mut self, encoder: &mut PassEncoder<'_>) -> Result<()> {
        let Some((uniform, steps)) = self.due.take() else { return Ok(()) };
        encoder.gpu.write(&self.uniforms[0], &uniform);
        encoder.gpu.write(&self.uniforms[1], &WakeUniform { scrolled: IVec2::ZERO, ..uniform });
        for step in 0..steps {
            self.states.swap(0, 1);
            let [now, before] = &self.states;
            encoder.draw(
                &STEP,
                &[now],
                &[&self.uniforms[usize::from(step > 0)], &self.hulls.array, before],
            )?;
        }
        Ok(())
    }

    pub(super) fn map(&self) -> &TextureView {
        &self.states[0]
    }

    pub(super) fn placement(&self, camera: DVec3) -> Option<WakePlacement> {
        let origin = |domain: &RippleDomain| -> DVec2 {
            (camera.xz() - domain.corner.as_dvec2() * TEXEL) / SIDE
        };
        self.domain.map(|domain| WakePlacement {
            origin: origin(&domain).as_vec2(),
            scale: (1.0 / SIDE) as f32,
            level: (domain.level - camera.y) as f32,
        })
    }
}

/// Picks from the water's levels at the hulls, each with its place on the map, and says how many.
fn gauges(levels: impl Iterator<Item = Vec4>) -> ([Vec4; MOST_GAUGES], u32) {
    let (mut gauges, mut count) = ([Vec4::ZERO; MOST_GAUGES], 0);
    for level in levels {
        let distance = |gauge: &&Vec4| (**gauge - level).truncate().truncate().length_squared();
        let nearest = gauges[..count].iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if count < MOST_GAUGES
            && nearest.is_none_or(|gauge| (gauge.z - level.z).abs() > GAUGE_ERROR)
        {
            gauges[count] = level;
            count += 1;
        }
    }
    (gauges, count as u32)
}
