//! Plants that bend away from movers. Each mover leaves a trail of footprints that fade, and every
//! frame draws those near the camera into a small map, which the plants' culling reads.

use std::collections::VecDeque;

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3Swizzles};
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_gpu::{
    Gpu, GrowableBuffer, Recorder, RenderPipeline, RenderPipelineDesc, TextureDesc, colour_target,
};
use rainshadow_world::ThingId;
use rainshadow_world::views::packs::without_waiting;
use rainshadow_world::views::terrain::Heightfield;
use rustc_hash::FxHashMap;

use crate::error::Result;

/// The side of the map.
pub(crate) const TRAMPLE_METRES: u32 = 80;
pub(crate) const TRAMPLE_MARGIN_CM: u32 = 70;
const TEXELS: u32 = 320;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// In which a plant stands up again.
const RECOVERY_SECONDS: f64 = 2.5;
/// The metres between the footprints of a trail.
const STRIDE: f64 = 0.3;
/// A mover bends plants fully if it clears the ground by less than the first of these metres, and not
/// at all above the second.
const CLEARANCES: [f64; 2] = [0.4, 1.0];
/// The nearest this many movers bend plants, and the oldest footprints beyond the other limit go early.
const MOST_MOVERS: usize = 256;
const MOST_FOOTPRINTS: usize = 8192;

/// An object that bends plants.
pub(crate) struct Trampler {
    pub id: ThingId,
    pub transform: DAffine3,
    /// Of its model.
    pub bounds: [DVec3; 2],
}

#[derive(Clone, Copy)]
struct Footprint {
    centre: DVec2,
    heading: Vec2,
    half_size: Vec2,
    travel: Vec2,
    strength: f32,
    /// By the clock, in seconds.
    left_at: f64,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct GpuFootprint {
    vectors: [Vec2; 4],
    strength: f32,
}

impl Footprint {
    fn of(
        Trampler { transform, bounds: [min, max], .. }: &Trampler,
        heights: &Heightfield,
        clock: f64,
    ) -> Option<Self> {
        let (centre, axes) = (transform.transform_point3(min.midpoint(*max)), transform.matrix3);
        let reach = |side: DVec3| (axes.transpose() * side).abs().dot(max - min) / 2.0;
        let rise = centre.y - f64::from(without_waiting(|| heights.height_at(centre.xz())));
        let strength = (CLEARANCES[1] - (rise - reach(DVec3::Y))) / (CLEARANCES[1] - CLEARANCES[0]);
        let heading = axes.x_axis.xz().normalize_or(axes.z_axis.xz().normalize_or(DVec2::X));
        let half_size = [heading, heading.perp()].map(|side| reach(side.extend(0.0).xzy()) as f32);
        (strength > 0.0 && rise + reach(DVec3::Y) > -CLEARANCES[0]).then_some(Self {
            centre: centre.xz(),
            heading: heading.as_vec2(),
            half_size: half_size.into(),
            travel: Vec2::ZERO,
            strength: strength.min(1.0) as f32,
            left_at: clock,
        })
    }
}

pub(super) struct TrampleMap {
    pub view: wgpu::TextureView,
    pipeline: RenderPipeline,
    buffer: GrowableBuffer,
    /// Where each mover stands now, and where it left its last footprint.
    standing: FxHashMap<ThingId, (Footprint, DVec2)>,
    /// The oldest first.
    trails: VecDeque<Footprint>,
    /// This frame's.
    drawn: Vec<GpuFootprint>,
}

/// The box within which movers bend the plants that a camera sees.
pub(crate) fn trample_bounds(camera: DVec3) -> Bounds {
    let (side, texel) = (f64::from(TRAMPLE_METRES), f64::from(TRAMPLE_METRES) / f64::from(TEXELS));
    Bounds::over(
        Area::around((camera.xz() / texel).round() * texel, DVec2::splat(side / 2.0)),
        [f64::MIN, f64::MAX],
    )
}

impl TrampleMap {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
            array_stride: size_of::<GpuFootprint>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x2, 3 => Float32x2, 4 => Float32],
        };
        let one = wgpu::BlendFactor::One;
        let greatest = wgpu::BlendComponent {
            src_factor: one,
            dst_factor: one,
            operation: wgpu::BlendOperation::Max,
        };
        let blend = Some(wgpu::BlendState { color: greatest, alpha: greatest });
        let desc = RenderPipelineDesc {
            buffers: vec![LAYOUT],
            targets: vec![Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
            ..RenderPipelineDesc::new("foliage/trample.wgsl", &[])
        };
        Ok(Self {
            view: gpu.texture_view("trampling", TextureDesc::target([TEXELS; 2], FORMAT)),
            pipeline: gpu.render_pipeline(desc.strip(), &[])?,
            buffer: GrowableBuffer::new(gpu, "footprints", wgpu::BufferUsages::VERTEX),
            standing: FxHashMap::default(),
            trails: VecDeque::new(),
            drawn: Vec::new(),
        })
    }

    /// Follows the movers within [`trample_bounds`]. If any plant is bent, it returns the map's corner,
    /// from the camera.
    pub fn update(
        &mut self,
        mut movers: Vec<Trampler>,
        heights: &Heightfield,
        camera: DVec3,
        clock: f64,
    ) -> Option<Vec2> {
        profiling::function_scope!();
        if movers.len() > MOST_MOVERS {
            let distance = |mover: &Trampler| mover.transform.translation.distance_squared(camera);
            movers.select_nth_unstable_by(MOST_MOVERS, |a, b| distance(a).total_cmp(&distance(b)));
            movers.truncate(MOST_MOVERS);
        }
        let mut before = std::mem::take(&mut self.standing);
        for mover in &movers {
            let Some(mut footprint) = Footprint::of(mover, heights, clock) else { continue };
            let mut last_left = footprint.centre;
            if let Some((old, left)) = before.remove(&mover.id) {
                (footprint.travel, last_left) =
                    ((footprint.centre - old.centre).as_vec2().normalize_or(old.travel), left);
                if footprint.centre.distance(left) > STRIDE {
                    self.trails.push_back(old);
                    last_left = footprint.centre;
                }
            }
            self.standing.insert(mover.id, (footprint, last_left));
        }
        // What has gone, or is now in another view, leaves the plants to rise from where it stood.
        self.trails.extend(before.into_values().map(|(footprint, _)| footprint));
        self.trails
            .retain(|footprint| (0.0..RECOVERY_SECONDS).contains(&(clock - footprint.left_at)));
        self.trails.drain(..self.trails.len().saturating_sub(MOST_FOOTPRINTS));

        let corner = trample_bounds(camera).min.xz();
        let all = self.trails.iter().chain(self.standing.values().map(|(footprint, _)| footprint));
        self.drawn.clear();
        self.drawn.extend(all.map(
            |&Footprint { centre, heading, half_size, travel, strength, left_at }| {
                let left = 1.0 - ((clock - left_at) / RECOVERY_SECONDS) as f32;
                let vectors = [(centre - corner).as_vec2(), heading, half_size, travel];
                GpuFootprint { vectors, strength: strength * left * left * (3.0 - 2.0 * left) }
            },
        ));
        (!self.drawn.is_empty()).then(|| (corner - camera.xz()).as_vec2())
    }

    pub fn record(&mut self, gpu: &Gpu, recorder: &mut Recorder) {
        if self.drawn.is_empty() {
            return;
        }
        self.buffer.write(gpu, &self.drawn);
        let mut pass = recorder.render_pass("foliage", &[colour_target(&self.view, true)], None);
        pass.set_pipeline(&self.pipeline.get());
        pass.set_vertex_buffer(0, self.buffer.buffer.slice(..));
        pass.draw(0..4, 0..self.drawn.len() as u32);
    }
}
