//! Sea, lakes and rivers. Only what is in view is sent to the GPU.

mod wake;

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, DVec3, DVec4, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};
use rainshadow_world::internal::{Area, Body, Extent, Frustum, Section, scene};
use wgpu::TextureView;

pub(crate) use wake::Wake;

use crate::canvas::{Canvas, Effect};
use crate::error::Result;
use crate::frame::Subject;
use crate::gpu::{Bindable, Gpu, GrowingBuffer, Slot, TextureSpec, colour_target, gpu_struct};
use crate::lighting::{self, Shadows};
use crate::rain::Rain;
use crate::view::Targets;

/// Vertices around a ring.
pub(crate) const SPOKES: u32 = 128;
pub(crate) const RING_LIMIT: u32 = 512;
/// The instance of the first stretch of river, which is past every lake's rings.
pub(crate) const FIRST_STRETCH: u32 = 1 << 24;
/// How far from the camera the sea is drawn, in metres.
const SEA_REACH: f64 = 3e5;

/// The lighting's, with the shelter in place of its occlusion, and then those of `water/bodies.wgsl`.
const SLOTS: &[Slot] = {
    use Slot::{ComparisonSampler, DepthArray, Storage, Texture, TextureArray, Uniform};
    &[
        Uniform,
        DepthArray,
        ComparisonSampler,
        DepthArray,
        TextureArray,
        Uniform,
        Storage,
        Storage,
        Storage,
        Texture,
        Texture,
    ]
};
const SURFACE: Effect =
    Effect { depth: Some(true), ..Effect::new("water", "water/surface.wgsl", SLOTS) };
const SUBMERGED: Effect = Effect::new("water", "water/submerged.wgsl", SLOTS);

gpu_struct! {
    struct WaterUniform = "Water" in "water/bodies.wgsl" {
        shelter_from_relative: Mat4,
        wake_origin: Vec2,
        wake_scale: f32,
        wake_level: f32,
        anchor: Vec2,
        seconds: f32,
        rainfall: f32,
        around_camera: i32,
        overhead: f32,
        _padding: [f32; 2],
    }
}

gpu_struct! {
    struct GpuBody = "Body" in "water/bodies.wgsl" {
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
    struct GpuWave = "Wave" in "water/bodies.wgsl" {
        vector: Vec2,
        amplitude: f32,
        phase: f32,
    }
}

gpu_struct! {
    struct GpuSection = "Section" in "water/bodies.wgsl" {
        centre: Vec3,
        half_width: f32,
        right: Vec2,
        flow: f32,
        departure: f32,
        body: u32,
        _padding: [u32; 3],
    }
}

/// The body that the camera is under, and the metres of water over it.
pub(crate) fn around_camera(
    Subject { world, viewpoint, .. }: &Subject<'_>,
) -> Option<(usize, f64)> {
    let camera = viewpoint.camera.position;
    let still = scene(world).waters.still_at(camera.xz()).filter(|_| !viewpoint.is_orthographic)?;
    let overhead = world.water_at(camera.x, camera.z)?.height - camera.y;
    (overhead > 0.0).then_some((still.body, overhead))
}

/// What a frame draws.
#[derive(Default)]
struct InView {
    bodies: Vec<GpuBody>,
    waves: Vec<GpuWave>,
    sections: Vec<GpuSection>,
    /// Vertices and instances.
    draws: Vec<(u32, Range<u32>)>,
}

impl InView {
    /// Returns the body's number among those in view, if it is.
    fn add(&mut self, body: &Body, subject: &Subject<'_>, holds_camera: bool) -> Option<i32> {
        let (camera, number, draws) =
            (subject.viewpoint.camera.position, self.bodies.len() as u32, self.draws.len());
        let shape = match &body.extent {
            Extent::Level { level, area, radius } => {
                self.add_rings(number, *level, (*area, *radius), subject)
            }
            Extent::River(sections) => self.add_stretches(number, sections, subject),
        };
        if self.draws.len() == draws && !holds_camera {
            return None;
        }
        let waves = body.waves(subject.moment.weather.wind.as_dvec2(), subject.moment.clock);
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
        (area, radius): (Area, f64),
        Subject { viewpoint, .. }: &Subject<'_>,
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
        sections: &[Section],
        Subject { viewpoint, moment, .. }: &Subject<'_>,
    ) -> GpuBody {
        /// The eddies jump once in this many seconds, which keeps their precision.
        const PERIOD: f64 = 4096.0;
        let (camera, frustum) =
            (viewpoint.camera.position, Frustum::new(viewpoint.clip_from_relative));
        let is_seen = |ends: &[Section]| {
            let reach = ends[0].centre.distance(ends[1].centre)
                + ends[0].half_width.max(ends[1].half_width);
            frustum.may_see(ends[0].centre - camera, DVec3::splat(reach))
        };
        let seen =
            sections.windows(2).position(is_seen).zip(sections.windows(2).rposition(is_seen));
        if let Some((first, last)) = seen {
            let start = FIRST_STRETCH + self.sections.len() as u32;
            self.draws.push((4, start..start + (last - first) as u32 + 1));
            self.sections.extend(sections[first..last + 2].iter().map(|section| GpuSection {
                centre: (section.centre - camera).as_vec3(),
                half_width: section.half_width as f32,
                right: section.right.as_vec2(),
                flow: section.flow as f32,
                departure: (moment.clock % PERIOD - section.travel) as f32,
                body: number,
                _padding: [0; 3],
            }));
        }
        GpuBody { radius: -1.0, ..GpuBody::default() }
    }
}

/// One view's water.
pub(crate) struct Water {
    pub wake: Wake,
    uniform: wgpu::Buffer,
    /// Bodies, waves and sections.
    buffers: [GrowingBuffer; 3],
    /// The scene's depth without the water.
    depth: Option<TextureView>,
}

impl Water {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            wake: Wake::new(gpu),
            uniform: gpu.uniform::<WaterUniform>("water"),
            buffers: [(); 3]
                .map(|()| GrowingBuffer::new(gpu, "water", wgpu::BufferUsages::STORAGE)),
            depth: None,
        }
    }

    /// Draws over the lit picture, and into the G-buffer's depth.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        subject: &Subject<'_>,
        targets: &mut Targets,
        (shadows, clouds): (&Shadows, &TextureView),
        rain: Option<&Rain>,
    ) -> Result<()> {
        self.wake.simulate(canvas)?;
        let (gpu, camera, around) =
            (canvas.gpu, subject.viewpoint.camera.position, around_camera(subject));
        let (mut seen, mut around_camera) = (InView::default(), -1);
        for (index, body) in scene(subject.world).waters.bodies.iter().enumerate() {
            let holds_camera = around.is_some_and(|(body, _)| body == index);
            around_camera = seen
                .add(body, subject, holds_camera)
                .filter(|_| holds_camera)
                .unwrap_or(around_camera);
        }
        if seen.bodies.is_empty() {
            return Ok(());
        }
        let (wake_origin, wake_scale, wake_level) = self.wake.placement(camera).unwrap_or_default();
        let (shelter_from_relative, shelter) =
            rain.map_or((Mat4::ZERO, &shadows.maps.array), Rain::near_shelter);
        let uniform = WaterUniform {
            shelter_from_relative,
            _padding: [0.0; 2],
            wake_origin,
            wake_scale,
            wake_level,
            anchor: (camera.xz() % 16_384.0).as_vec2(),
            seconds: (subject.moment.clock % f64::from(crate::rain::PERIOD)) as f32,
            rainfall: subject.moment.weather.rainfall,
            around_camera,
            overhead: around.map_or(0.0, |(_, overhead)| overhead as f32),
        };
        gpu.write(&self.uniform, &uniform);
        let [bodies, waves, sections] = &mut self.buffers;
        bodies.write(gpu, &seen.bodies);
        waves.write(gpu, &seen.waves);
        sections.write(gpu, &seen.sections);

        let Targets { size, gbuffer, lit, screen_lighting, .. } = targets;
        self.depth.take_if(|depth| depth.texture().size() != lit.texture().size());
        let depth = self.depth.get_or_insert_with(|| {
            gpu.texture_view("depth", TextureSpec::target(*size, crate::depth::FORMAT))
        });
        let behind = &*screen_lighting.spare(gpu, *size);
        canvas.copy(&gbuffer.depth, depth);
        canvas.copy(lit, behind);
        let own: [&dyn Bindable; 6] = [
            &self.uniform,
            &bodies.buffer,
            &waves.buffer,
            &sections.buffer,
            behind,
            self.wake.map(),
        ];
        let inputs = [&lighting::inputs(shadows, shelter, clouds)[..], &own].concat();
        let surfaces = std::mem::replace(&mut canvas.subject, gbuffer.group_with(gpu, depth));
        let mut pass = canvas.begin(
            &SURFACE,
            &[colour_target(lit, false)],
            gbuffer.depth_update(),
            &inputs,
        )?;
        seen.draws.into_iter().for_each(|(vertices, instances)| pass.draw(0..vertices, instances));
        drop(pass);
        canvas.subject = surfaces;
        if around.is_some() {
            canvas.copy(lit, behind);
            canvas.draw(&SUBMERGED, &[lit], &inputs)?;
        }
        Ok(())
    }
}
