//! Voxelisation by the rasteriser: the ground from its heights, and then meshes along each axis.

use glam::{DVec3, IVec3, Mat4, Vec3};
use rainshadow_gpu::{Gpu, Recorder, RenderPipeline, TextureDesc, depth_target, gpu_struct};

use super::lattice::{CELL_NODES, CELLS, CellBox};
use crate::depth;
use crate::error::Result;
use crate::pass::{terrain_material_layout, voxeliser_layout, voxeliser_pipeline};

gpu_struct! {
    struct RegionUniform = "VoxelRegion" in "gi/voxeliser.wgsl" {
        clip_from_relative: Mat4,
        corner: Vec3,
        spacing: f32,
        first: IVec3,
        cascade: u32,
        size: IVec3,
        axis: u32,
    }
}

pub(crate) struct VoxelInputs<'a> {
    pub camera: DVec3,
    /// The view's uniform.
    pub view: &'a wgpu::Buffer,
    /// The terrain's material.
    pub ground: &'a Option<wgpu::BindGroup>,
    /// Draws the meshes of the region with this number. Group 0 is bound.
    pub draw_meshes: &'a dyn Fn(&mut wgpu::RenderPass<'_>, usize),
}

pub(super) struct Voxeliser {
    ground: RenderPipeline,
    layout: wgpu::BindGroupLayout,
    target: wgpu::TextureView,
    /// For each axis of each region of the busiest frame so far.
    uniforms: Vec<[wgpu::Buffer; 3]>,
}

impl Voxeliser {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (layout, material) = (voxeliser_layout(gpu), terrain_material_layout(gpu));
        let desc = voxeliser_pipeline("gi/voxelise_ground.wgsl", &[]);
        let target = TextureDesc::target([(CELLS * CELL_NODES) as u32; 2], depth::FORMAT);
        Ok(Self {
            ground: gpu.render_pipeline(desc, &[Some(&layout), None, None, Some(&material)])?,
            layout,
            target: gpu.texture_view("voxeliser", target),
            uniforms: Vec::new(),
        })
    }

    pub fn record(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        (regions, links): (&[CellBox], &wgpu::Buffer),
        inputs: VoxelInputs<'_>,
    ) {
        while self.uniforms.len() < regions.len() {
            self.uniforms.push([(); 3].map(|()| gpu.uniform::<RegionUniform>("voxel region")));
        }
        let aim = |pass: &mut wgpu::RenderPass<'_>, number: usize, axis: usize| {
            let [width, height] = regions[number].pixels(axis);
            let resources = [inputs.view, &self.uniforms[number][axis], links];
            let group = gpu.bind_cached(&self.layout, &resources.map(|buffer| buffer as _));
            pass.set_viewport(0.0, 0.0, width as f32, height as f32, 0.0, 1.0);
            pass.set_scissor_rect(0, 0, width as u32, height as u32);
            pass.set_bind_group(0, &group, &[]);
        };
        for (region, buffers) in regions.iter().zip(&self.uniforms) {
            for (axis, buffer) in buffers.iter().enumerate() {
                gpu.write(buffer, &RegionUniform::new(*region, axis, inputs.camera));
            }
        }

        // The ground empties a region, and only the end of a pass puts its writes before the meshes'.
        let mut pass = recorder.render_pass("voxels", &[], depth_target(&self.target));
        pass.set_pipeline(&self.ground.get());
        pass.set_bind_group(3, inputs.ground, &[]);
        for number in 0..regions.len() {
            aim(&mut pass, number, 1);
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        let mut pass = recorder.render_pass("voxels", &[], depth_target(&self.target));
        for (number, axis) in
            (0..regions.len()).flat_map(|number| [0, 1, 2].map(|axis| (number, axis)))
        {
            aim(&mut pass, number, axis);
            (inputs.draw_meshes)(&mut pass, number);
        }
    }
}

impl RegionUniform {
    fn new(region: CellBox, axis: usize, camera: DVec3) -> Self {
        Self {
            clip_from_relative: region.clip_from_relative(axis, camera).as_mat4(),
            corner: (region.bounds().min - camera).as_vec3(),
            spacing: region.spacing() as f32,
            first: region.min * CELL_NODES,
            cascade: region.cascade as u32,
            size: region.size() * CELL_NODES,
            axis: axis as u32,
        }
    }
}
