//! The terrain's mesh: a CDLOD quadtree of patches that all share one index buffer.

mod cdlod;
mod horizon;
mod patch_cache;
mod pipelines;

use std::ops::Range;

use glam::{DMat4, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};
use rainshadow_core::geometry::{Area, Bounds, Frustum};
use rainshadow_gpu::{Binding, Gpu, GrowableBuffer, RenderPipeline, gpu_struct};
use rainshadow_world::views::terrain::TerrainData;

use super::holds::RecentHolds;
use crate::frame_data::Viewpoint;
use cdlod::{CdlodQuadtree, QuadtreeNode, hold_near};
use horizon::Horizon;
use patch_cache::{Patch, PatchCache};

pub(crate) use cdlod::CdlodParams;
pub(crate) use pipelines::{TerrainPipelines, TerrainShaderOptions};

/// Quads along a patch's side.
pub(crate) const PATCH_QUADS: u32 = 16;
const PATCH_INDICES: u32 = PATCH_QUADS * PATCH_QUADS * 6;
/// Rise per metre beyond which pages are too stretched, and layers are blended by the pixel.
pub(crate) const CLIFF_STEEPNESS: u32 = 2;

gpu_struct! {
    struct GridUniform = "TerrainGrid" in "terrain/vertex.wgsl" {
        camera_point: IVec2,
        camera_fraction: Vec2,
        last_point: IVec2,
        spacing: Vec2,
        camera_altitude: f32,
        horizon_floor: f32,
        horizon_spread: f32,
        _padding: f32,
    }
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct PatchInstance {
    corner: IVec2,
    level: u32,
    slot: u32,
    morph: Vec3,
    thinnings: u32,
    copy: IVec2,
}

impl PatchInstance {
    fn new(
        node: QuadtreeNode,
        patch: &Patch,
        quadtree: &CdlodQuadtree,
        detail: &CdlodParams,
    ) -> Self {
        Self {
            corner: node.corner().as_ivec2(),
            level: node.level,
            slot: patch.slot,
            morph: quadtree.morph(detail, node.level),
            thinnings: detail.thinnings(quadtree.area(node), patch.thinning_errors),
            copy: IVec2::ZERO,
        }
    }

    const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Sint32x2, 1 => Uint32, 2 => Uint32, 3 => Float32x3, 4 => Uint32, 5 => Sint32x2],
    };
}

/// The patches of one pass. Those with cliffs or holes take a costlier shader, so are drawn apart.
pub(crate) struct PatchDrawList {
    plain: Range<u32>,
    cliffs: Range<u32>,
    holed: Range<u32>,
    horizon: Range<u32>,
}

impl PatchDrawList {
    pub fn triangles(&self) -> u64 {
        u64::from(self.horizon.end - self.plain.start) * u64::from(PATCH_INDICES / 3)
    }
}

pub(crate) struct TerrainMesh {
    quadtree: CdlodQuadtree,
    horizon: Option<Horizon>,
    /// The terrain's lowest height.
    floor: f64,
    cache: PatchCache,
    holds: RecentHolds,
    /// The finest level whose streamed heights had arrived, in the last frame and in this one.
    finest_levels: [u32; 2],
    has_near_heights: bool,
    instances: Vec<PatchInstance>,
    instance_buffer: GrowableBuffer,
    indices: wgpu::Buffer,
    uniform: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl TerrainMesh {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(
            "terrain",
            wgpu::ShaderStages::VERTEX_FRAGMENT,
            &[Binding::Uniform, Binding::Storage],
        )
    }

    pub fn new(gpu: &Gpu, ground: &TerrainData) -> Self {
        let side = PATCH_QUADS as u16 + 1;
        let corners = (0..side - 1).flat_map(|z| (0..side - 1).map(move |x| z * side + x));
        let indices: Vec<_> =
            corners.flat_map(|i| [i, i + side, i + side + 1, i, i + side + 1, i + 1]).collect();
        let (cache, uniform) = (PatchCache::new(gpu), gpu.uniform::<GridUniform>("terrain"));
        Self {
            quadtree: CdlodQuadtree::new(&ground.heights),
            horizon: ground.has_horizon.then(|| Horizon::new(ground.heights.size())),
            floor: 0.0,
            holds: RecentHolds::default(),
            finest_levels: [0; 2],
            has_near_heights: true,
            instances: Vec::new(),
            instance_buffer: GrowableBuffer::new(
                gpu,
                "terrain patches",
                wgpu::BufferUsages::VERTEX,
            ),
            indices: gpu.buffer_with("terrain", &indices, wgpu::BufferUsages::INDEX),
            group: gpu.bind(&Self::layout(gpu), &[&uniform, cache.buffer()]),
            cache,
            uniform,
        }
    }

    pub fn heights_changed(&mut self, area: Area) {
        self.cache.invalidate(|node| self.quadtree.area(node).touches(area));
    }

    /// Starts a frame's lists, and says how fine its mesh should be.
    pub fn begin_frame(&mut self, ground: &TerrainData, viewpoint: &Viewpoint) -> CdlodParams {
        self.instances.clear();
        self.cache.begin_frame();
        self.holds.begin_frame();
        let (heights, hold, eye) =
            (&ground.heights, self.holds.current(), viewpoint.camera.position.xz());
        let near = hold_near(heights, eye, hold);
        let mut detail = self.quadtree.detail(heights, viewpoint, near);
        (self.floor, self.has_near_heights) = (heights.range()[0], near.is_some());
        if heights.is_streamed() {
            let eye = self
                .horizon
                .filter(|_| !detail.is_orthographic)
                .map_or(eye, |horizon| horizon.fold(eye));
            self.finest_levels =
                [self.finest_levels[1], self.quadtree.hold(heights, &mut detail, eye, hold)];
        }
        detail
    }

    /// Whether this frame's mesh differs from the last one's because heights are arriving.
    pub fn has_changed_level(&self) -> bool {
        self.finest_levels[0] != self.finest_levels[1]
    }

    pub fn is_settled(&self) -> bool {
        self.finest_levels == [0; 2] && self.has_near_heights
    }

    /// Lists the patches that a projection sees, nearest first.
    pub fn select(
        &mut self,
        ground: &TerrainData,
        detail: &CdlodParams,
        camera: DVec3,
        clip_from_relative: DMat4,
    ) -> PatchDrawList {
        profiling::function_scope!();
        let (frustum, mut lists) = (Frustum::new(clip_from_relative), [const { Vec::new() }; 3]);
        let may_see = |area, heights| may_see(&frustum, camera, Bounds::over(area, heights));
        self.quadtree.select(&ground.heights, detail, may_see, &mut |node| {
            let patch = self.cache.get(node, &self.quadtree, ground);
            let instance = PatchInstance::new(node, &patch, &self.quadtree, detail);
            lists[if patch.has_holes { 2 } else { patch.has_cliffs.into() }].push(instance);
        });
        let [plain, cliffs, holed] = lists.map(|list| {
            let start = self.instances.len() as u32;
            self.instances.extend(list);
            start..self.instances.len() as u32
        });
        PatchDrawList { horizon: holed.end..holed.end, plain, cliffs, holed }
    }

    /// The same with the land beyond the terrain, which casts no shadow and is on no map.
    pub fn select_with_horizon(
        &mut self,
        ground: &TerrainData,
        detail: &CdlodParams,
        camera: DVec3,
        clip_from_relative: DMat4,
    ) -> PatchDrawList {
        let mut list = self.select(ground, detail, camera, clip_from_relative);
        let Some(horizon) = self.horizon.filter(|_| !detail.is_orthographic) else { return list };
        let (frustum, floor) = (Frustum::new(clip_from_relative), self.floor);
        for copy in Horizon::copies() {
            let mut detail = *detail;
            detail.eye = horizon.seen_from(copy, detail.eye);
            let may_see = |area, [low, high]: [f64; 2]| {
                may_see(
                    &frustum,
                    camera,
                    Bounds::over(horizon.drawn_area(copy, area), [low.min(floor), high]),
                )
            };
            self.quadtree.select(&ground.heights, &detail, may_see, &mut |node| {
                let patch = self.cache.get(node, &self.quadtree, ground);
                self.instances.push(PatchInstance {
                    copy,
                    ..PatchInstance::new(node, &patch, &self.quadtree, &detail)
                });
            });
        }
        list.horizon.end = self.instances.len() as u32;
        list
    }

    /// Call it after the frame's last [`Self::select`].
    pub fn upload(&mut self, gpu: &Gpu, camera: DVec3) {
        if self.cache.upload(gpu) {
            self.group = gpu.bind(&Self::layout(gpu), &[&self.uniform, self.cache.buffer()]);
        }
        self.instance_buffer.write(gpu, &self.instances);
        let point = camera.xz() / self.quadtree.spacing;
        let uniform = GridUniform {
            camera_point: point.floor().as_ivec2(),
            camera_fraction: (point - point.floor()).as_vec2(),
            last_point: self.quadtree.last_point.as_ivec2(),
            spacing: self.quadtree.spacing.as_vec2(),
            camera_altitude: camera.y as f32,
            horizon_floor: self.floor as f32,
            horizon_spread: self.horizon.map_or(0.0, |horizon| horizon.spread as f32),
            _padding: 0.0,
        };
        gpu.write(&self.uniform, &uniform);
    }

    /// Draws a list with the pipelines for its plain, cliff, holed and far patches, and returns the
    /// number of draw calls. It binds group 1; the caller binds the rest.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        list: &PatchDrawList,
        pipelines: [&RenderPipeline; 4],
    ) -> u32 {
        pass.set_bind_group(1, &self.group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.instance_buffer.buffer.slice(..));
        let mut draws = 0;
        for (instances, pipeline) in
            [&list.plain, &list.cliffs, &list.holed, &list.horizon].into_iter().zip(pipelines)
        {
            if !instances.is_empty() {
                pass.set_pipeline(&pipeline.get());
                pass.draw_indexed(0..PATCH_INDICES, 0, instances.clone());
                draws += 1;
            }
        }
        draws
    }
}

fn may_see(frustum: &Frustum, camera: DVec3, Bounds { min, max }: Bounds) -> bool {
    frustum.may_see(min.midpoint(max) - camera, (max - min) / 2.0)
}
