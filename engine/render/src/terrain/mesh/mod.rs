//! The terrain's mesh: a CDLOD quadtree of patches that all share one index buffer.

mod cdlod;
mod patch_cache;
mod pipelines;

use std::ops::Range;

use glam::{DMat4, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};
use rainshadow_core::geometry::{Area, Frustum};
use rainshadow_gpu::{Binding, Gpu, GrowableBuffer, RenderPipeline, gpu_struct};
use rainshadow_world::views::terrain::TerrainData;

use crate::frame_data::Viewpoint;
use cdlod::CdlodQuadtree;
use patch_cache::PatchCache;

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
}

impl PatchInstance {
    const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Sint32x2, 1 => Uint32, 2 => Uint32, 3 => Float32x3, 4 => Uint32],
    };
}

/// The patches of one pass. Those with cliffs or holes take a costlier shader, so are drawn apart.
pub(crate) struct PatchDrawList {
    plain: Range<u32>,
    cliffs: Range<u32>,
    holed: Range<u32>,
}

impl PatchDrawList {
    pub fn triangles(&self) -> u64 {
        u64::from(self.holed.end - self.plain.start) * u64::from(PATCH_INDICES / 3)
    }
}

pub(crate) struct TerrainMesh {
    quadtree: CdlodQuadtree,
    cache: PatchCache,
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
        self.quadtree.detail(&ground.heights, viewpoint)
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
        let mut lists = [const { Vec::new() }; 3];
        self.quadtree.select(
            &ground.heights,
            detail,
            camera,
            &Frustum::new(clip_from_relative),
            &mut |node| {
                let patch = self.cache.get(node, &self.quadtree, ground);
                let corner = node.corner().as_ivec2();
                let instance = PatchInstance {
                    corner,
                    level: node.level,
                    slot: patch.slot,
                    morph: self.quadtree.morph(detail, node.level),
                    thinnings: detail.thinnings(self.quadtree.area(node), patch.thinning_errors),
                };
                lists[if patch.has_holes { 2 } else { patch.has_cliffs.into() }].push(instance);
            },
        );
        let [plain, cliffs, holed] = lists.map(|list| {
            let start = self.instances.len() as u32;
            self.instances.extend(list);
            start..self.instances.len() as u32
        });
        PatchDrawList { plain, cliffs, holed }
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
            _padding: 0.0,
        };
        gpu.write(&self.uniform, &uniform);
    }

    /// Draws a list with the pipelines for its plain, cliff and holed patches, and returns the
    /// number of draw calls. It binds group 1; the caller binds the rest.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        list: &PatchDrawList,
        pipelines: [&RenderPipeline; 3],
    ) -> u32 {
        pass.set_bind_group(1, &self.group, &[]);
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.set_vertex_buffer(0, self.instance_buffer.buffer.slice(..));
        let mut draws = 0;
        for (instances, pipeline) in
            [&list.plain, &list.cliffs, &list.holed].into_iter().zip(pipelines)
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
