//! Sea, lakes and rivers: a forward pass over the lit picture, with FFT waves, surf, refraction,
//! Beer-Lambert absorption and SSR.

mod bed;
mod cascades;
mod rings;
mod visible;
mod wake;

use glam::{Mat4, Vec2, Vec3Swizzles};
use rainshadow_gpu::{
    Bindable, Binding, Gpu, GrowableBuffer, TextureDesc, colour_target, gpu_struct,
};
use rainshadow_world::World;
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::views::water::WaterView;
use wgpu::TextureView;

use crate::depth::{self, CascadedShadowMaps, DepthMapView};
use crate::error::Result;
use crate::frame_data::{Environment, Viewpoint};
use crate::gbuffer::GBuffer;
use crate::pass::{
    HDR_FORMAT, HdrTarget, PassEncoder, ScreenPassDesc, ShadingInputs, WATER_LAYER_FORMAT,
    WaterLayer,
};
use bed::BedMap;
use cascades::Cascades;
use visible::VisibleWater;

pub(crate) use cascades::WHITECAP_WIND;
pub(crate) use rings::{RING_LIMIT, SPOKES};
pub(crate) use visible::FIRST_STRETCH;
pub(crate) use wake::{WakeInputs, WakeSim};

/// Those of `ShadingInputs`, with the rain occlusion in place of GTAO, and then those of
/// `water/bodies.wgsl`.
const BINDINGS: &[Binding] = {
    use Binding::{
        ComparisonSampler, DepthArray, Storage, Texture, TextureArray, UnfilteredTextureArray,
        Uniform,
    };
    &[
        Uniform,
        DepthArray,
        ComparisonSampler,
        DepthArray,
        TextureArray,
        DepthArray,
        Uniform,
        Storage,
        Storage,
        Storage,
        Texture,
        Texture,
        TextureArray,
        UnfilteredTextureArray,
    ]
};
const FORMATS: &[wgpu::TextureFormat] = &[HDR_FORMAT, WATER_LAYER_FORMAT];
const SURFACE: ScreenPassDesc = ScreenPassDesc {
    formats: FORMATS,
    group_1: GBuffer::depth_layout,
    depth: Some(true),
    ..ScreenPassDesc::new("water", "water/surface.wgsl", BINDINGS)
};
/// Only blended objects read the layer.
const SURFACE_ALONE: ScreenPassDesc =
    ScreenPassDesc { entry: "without_layer", formats: &[HDR_FORMAT], ..SURFACE };
const SUBMERGED: ScreenPassDesc = ScreenPassDesc {
    formats: FORMATS,
    group_1: GBuffer::depth_layout,
    ..ScreenPassDesc::new("water", "water/submerged.wgsl", BINDINGS)
};
const MULTIPLY: wgpu::BlendComponent =
    wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Dst, ..wgpu::BlendComponent::REPLACE };
const WET_SAND: ScreenPassDesc = ScreenPassDesc {
    group_1: GBuffer::depth_layout,
    blend: Some(wgpu::BlendState { color: MULTIPLY, alpha: MULTIPLY }),
    ..ScreenPassDesc::new("water", "water/wet_sand.wgsl", BINDINGS)
};
pub(crate) const PASSES: [ScreenPassDesc; 8] = [
    WET_SAND,
    SURFACE,
    SURFACE_ALONE,
    SUBMERGED,
    wake::STEP,
    cascades::ROWS,
    cascades::COLUMNS,
    cascades::STORE,
];
/// The water layer is freed after this many frames without a use.
const LAYER_IDLE_FRAMES: u32 = 120;

gpu_struct! {
    struct WaterUniform = "Water" in "water/bodies.wgsl" {
        rain_map_from_relative: Mat4,
        wake_origin: Vec2,
        wake_scale: f32,
        wake_level: f32,
        anchor: Vec2,
        seconds: f32,
        rainfall: f32,
        around_camera: i32,
        overhead: f32,
        downwind: Vec2,
        bed_origin: Vec2,
        bed_scale: Vec2,
        wind_speed: f32,
        cascade_count: u32,
        _padding: [f32; 2],
    }
}

/// The body of water that the camera is under.
#[derive(Clone, Copy)]
pub(crate) struct Submersion {
    body: usize,
    /// The metres of water over the camera.
    overhead: f64,
}

pub(crate) fn submersion(world: &World, viewpoint: &Viewpoint) -> Option<Submersion> {
    let camera = viewpoint.camera.position;
    let still =
        WaterView::of(world).still_at(camera.xz()).filter(|_| !viewpoint.is_orthographic)?;
    // This spares summing the waves.
    if camera.y > still.level + WaterView::of(world).waves(still.body).reach() {
        return None;
    }
    let overhead = world.water_at(camera.x, camera.z)?.height - camera.y;
    (overhead > 0.0).then_some(Submersion { body: still.body, overhead })
}

pub(crate) struct WaterInputs<'a> {
    pub waters: WaterView<'a>,
    pub terrain: TerrainView<'a>,
    pub version: WorldVersion,
    /// How many are drawn.
    pub cascades: u32,
    pub viewpoint: &'a Viewpoint,
    pub environment: &'a Environment,
    pub submersion: Option<Submersion>,
    /// Whether any blended object will be drawn after it.
    pub wants_layer: bool,
    pub gbuffer: &'a GBuffer,
    pub shadows: &'a CascadedShadowMaps,
    pub lamp_shadows: &'a TextureView,
    pub clouds: &'a TextureView,
    /// Where rain reaches the surface and makes ripples.
    pub rain_occlusion: Option<DepthMapView<'a>>,
    /// The clock, within the period of those ripples.
    pub ripple_seconds: f32,
}

/// One view's water.
pub(crate) struct Water {
    pub wake: WakeSim,
    uniform: wgpu::Buffer,
    cascades: Cascades,
    bed: BedMap,
    /// Bodies and sections.
    buffers: [GrowableBuffer; 2],
    /// The parts of a [`WaterLayer`].
    depth: Option<TextureView>,
    texels: Option<TextureView>,
    frames_unlayered: u32,
    depth_layout: wgpu::BindGroupLayout,
}

impl Water {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            wake: WakeSim::new(gpu),
            uniform: gpu.uniform::<WaterUniform>("water"),
            cascades: Cascades::new(gpu),
            bed: BedMap::new(gpu),
            buffers: [(); 2]
                .map(|()| GrowableBuffer::new(gpu, "water", wgpu::BufferUsages::STORAGE)),
            depth: None,
            texels: None,
            frames_unlayered: 0,
            depth_layout: GBuffer::depth_layout(gpu),
        }
    }

    /// Whether the last frame's surf had all the heights that it wanted.
    pub fn is_settled(&self) -> bool {
        !self.bed.is_waiting()
    }

    /// Draws over the lit picture, and into the G-buffer's depth. Returns the layer, if that is wanted and
    /// any water is in view.
    pub fn draw(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        lit: &mut HdrTarget,
        inputs: WaterInputs<'_>,
    ) -> Result<Option<WaterLayer>> {
        profiling::function_scope!();
        let WaterInputs { viewpoint, environment, submersion, gbuffer, shadows, clouds, .. } =
            inputs;
        self.wake.simulate(encoder)?;
        let (gpu, camera) = (encoder.gpu, viewpoint.camera.position);
        let (mut visible, mut around_camera) = (VisibleWater::default(), -1);
        for (index, body) in inputs.waters.bodies().iter().enumerate() {
            let holds_camera = submersion.is_some_and(|under| under.body == index);
            around_camera = visible
                .add(body, viewpoint, environment, inputs.terrain.data(), holds_camera)
                .filter(|_| holds_camera)
                .unwrap_or(around_camera);
        }
        self.bed.follow(inputs.terrain, inputs.version);
        if visible.bodies.is_empty() {
            return Ok(None);
        }
        if visible.has_swell {
            self.bed.fill(gpu, inputs.terrain, camera.xz());
        }
        let [bed_origin, bed_scale] = BedMap::placement(inputs.terrain, camera.xz());
        let wanted = &visible.cascades[..inputs.cascades as usize];
        self.cascades.sum(encoder, wanted, environment, camera.xz())?;
        let wake = self.wake.placement(camera).unwrap_or_default();
        // Without rain, any depth array will do for the binding.
        let no_rain = DepthMapView { map_from_relative: Mat4::ZERO, array: &shadows.maps.array };
        let rain = inputs.rain_occlusion.unwrap_or(no_rain);
        let uniform = WaterUniform {
            rain_map_from_relative: rain.map_from_relative,
            downwind: visible.downwind,
            bed_origin,
            bed_scale,
            wind_speed: environment.weather.wind.length(),
            cascade_count: inputs.cascades,
            _padding: [0.0; 2],
            wake_origin: wake.origin,
            wake_scale: wake.scale,
            wake_level: wake.level,
            anchor: (camera.xz() % 16_384.0).as_vec2(),
            seconds: inputs.ripple_seconds,
            rainfall: environment.weather.rainfall,
            around_camera,
            overhead: submersion.map_or(0.0, |under| under.overhead as f32),
        };
        gpu.write(&self.uniform, &uniform);
        let [bodies, sections] = &mut self.buffers;
        bodies.write(gpu, &visible.bodies);
        sections.write(gpu, &visible.sections);

        let (behind, lit) = (&lit.scratch(gpu), &lit.view);
        let size = lit.texture().size();
        let target = |kept: &mut Option<TextureView>, format| {
            let desc = TextureDesc::target([size.width, size.height], format);
            kept.take_if(|view| view.texture().size() != size);
            kept.get_or_insert_with(|| gpu.texture_view("water layer", desc)).clone()
        };
        let depth = &target(&mut self.depth, depth::FORMAT);
        let is_layered = inputs.wants_layer || submersion.is_some();
        let texels = is_layered.then(|| target(&mut self.texels, WATER_LAYER_FORMAT));
        self.frames_unlayered =
            if is_layered { 0 } else { self.frames_unlayered.saturating_add(1) };
        self.texels.take_if(|_| self.frames_unlayered > LAYER_IDLE_FRAMES);
        encoder.copy(&gbuffer.depth, depth);
        let own: [&dyn Bindable; 8] = [
            &self.uniform,
            &bodies.buffer,
            &self.cascades.placements,
            &sections.buffer,
            behind,
            self.wake.map(),
            &self.cascades.maps,
            &self.bed.map,
        ];
        let shading = ShadingInputs {
            shadows,
            occlusion: rain.array,
            clouds,
            lamp_shadows: inputs.lamp_shadows,
        };
        let resources = [&shading.resources()[..], &own].concat();
        let reading = |depth| gpu.bind_cached(&self.depth_layout, &[depth]);
        encoder.with_group_1(&reading(depth), |encoder| {
            if let Some(body) = visible.highest_surf() {
                encoder.draw_numbered(&WET_SAND, &[lit], &resources, body)?;
            }
            encoder.copy(lit, behind);
            let mut targets = vec![colour_target(lit, false)];
            targets.extend(texels.as_ref().map(|texels| colour_target(texels, true)));
            let desc = if texels.is_some() { &SURFACE } else { &SURFACE_ALONE };
            let mut pass = encoder.begin(desc, &targets, gbuffer.depth_update(), &resources)?;
            visible
                .draws
                .into_iter()
                .for_each(|(vertices, instances)| pass.draw(vertices, instances));
            Ok(())
        })?;
        if let (Some(_), Some(texels)) = (submersion, &texels) {
            encoder.copy(lit, behind);
            encoder.with_group_1(&reading(&gbuffer.depth), |encoder| {
                encoder.draw(&SUBMERGED, &[lit, texels], &resources)
            })?;
        }
        Ok(texels.map(|texels| WaterLayer { depth: depth.clone(), texels }))
    }
}
