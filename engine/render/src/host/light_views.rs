//! Shadow maps as cameras, so that a host draws into them with the vertex shader that it has.

use glam::DVec3;
use rainshadow_gpu::Gpu;

use crate::depth::DepthProjection;
use crate::pass::{ViewUniform, view_layout};

/// A uniform and its group for each such pass of the busiest frame so far.
#[derive(Default)]
pub(crate) struct LightViews(Vec<(wgpu::Buffer, wgpu::BindGroup)>);

impl LightViews {
    /// Group 0 for the frame's pass of this `number`.
    pub fn bind(
        &mut self,
        gpu: &Gpu,
        number: usize,
        projection: &DepthProjection,
        camera: DVec3,
    ) -> wgpu::BindGroup {
        if self.0.len() == number {
            let uniform = gpu.uniform::<ViewUniform>("light's view");
            let no_lights = gpu.buffer("no lights", 256, wgpu::BufferUsages::STORAGE);
            let group = gpu.bind(&view_layout(gpu), &[&uniform, &no_lights, &no_lights]);
            self.0.push((uniform, group));
        }
        let (uniform, group) = &self.0[number];
        gpu.write(uniform, &ViewUniform::of_depth_map(projection, camera));
        group.clone()
    }
}
