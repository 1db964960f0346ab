//! The steps that bring a frame's depth maps up to date, and recording them.

use glam::{DVec3, Mat4};
use rainshadow_gpu::{Gpu, Recorder, RenderPipeline, RenderPipelineDesc, copy_target, extent};

use super::maps::DepthLayer;
use super::projection::DepthProjection;
use super::receivers::Receivers;
use super::region::TexelRegion;
use super::target::CasterTarget;
use crate::error::Result;
use crate::frame_data::{DepthMapKind, Mobility};

/// The plants in this sphere sway in a shadow map, and so count as moving.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SwayZone {
    pub centre: DVec3,
    pub radius: f64,
}

/// What a map shows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DepthMapDesc {
    pub kind: DepthMapKind,
    pub projection: DepthProjection,
    /// The view depth from which it is used, in metres. It needs no finer detail than shows there.
    pub start: f64,
    pub sway: Option<SwayZone>,
}

impl DepthMapDesc {
    pub fn new(kind: DepthMapKind, projection: DepthProjection) -> Self {
        Self { kind, projection, start: 0.0, sway: None }
    }

    pub fn target(&self) -> CasterTarget {
        CasterTarget::new(self.kind, self.projection.face.is_some())
    }
}

/// What is emptied before casters are drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DepthClear {
    Nothing,
    Region,
    Whole,
}

/// Still or moving casters, within one region of a map.
pub(crate) struct DepthDraw {
    pub target: DepthLayer,
    pub desc: DepthMapDesc,
    pub region: TexelRegion,
    pub mobility: Mobility,
    pub clear: DepthClear,
    /// Where its movers' shadows can be seen, if that is less than all of its region.
    pub receivers: Option<Receivers>,
}

impl DepthDraw {
    /// Replaces a region's still casters.
    pub fn still(target: &DepthLayer, desc: DepthMapDesc, region: TexelRegion) -> Self {
        let is_whole = region == desc.projection.whole();
        let clear = if is_whole { DepthClear::Whole } else { DepthClear::Region };
        Self {
            receivers: None,
            target: target.clone(),
            desc,
            region,
            mobility: Mobility::Still,
            clear,
        }
    }

    /// What its time is reported as.
    fn name(&self) -> &'static str {
        match (self.desc.kind, self.mobility) {
            _ if self.desc.projection.face.is_some() => "lamp shadows",
            (DepthMapKind::Shadow, Mobility::Still) => "shadows",
            (DepthMapKind::Shadow, Mobility::Moving) => "moving shadows",
            (DepthMapKind::Shelter, Mobility::Moving) => "moving shelter",
            (DepthMapKind::Shelter | DepthMapKind::Ground | DepthMapKind::Canopy, _) => "shelter",
            (DepthMapKind::Hull, _) => "wakes",
        }
    }

    /// A pass that adds to the region.
    pub fn resume<'a>(
        &self,
        recorder: &'a mut Recorder,
        name: &'static str,
    ) -> wgpu::RenderPass<'a> {
        self.begin_pass(recorder, name, wgpu::LoadOp::Load)
    }

    fn begin_pass<'a>(
        &self,
        recorder: &'a mut Recorder,
        name: &'static str,
        load: wgpu::LoadOp<f32>,
    ) -> wgpu::RenderPass<'a> {
        let depth = wgpu::RenderPassDepthStencilAttachment {
            view: &self.target.view,
            depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        };
        let mut pass = recorder.render_pass(name, &[], Some(depth));
        self.region.set_scissor(&mut pass);
        pass
    }
}

pub(crate) enum DepthStep {
    Draw(Box<DepthDraw>),
    Copy { from: DepthLayer, to: DepthLayer },
}

/// A frame's steps, in their order.
#[derive(Default)]
pub(crate) struct DepthSteps(pub Vec<DepthStep>);

impl DepthSteps {
    pub(super) fn draw(&mut self, draw: DepthDraw) {
        self.0.push(DepthStep::Draw(draw.into()));
    }

    pub(super) fn copy(&mut self, from: &DepthLayer, to: &DepthLayer) {
        self.0.push(DepthStep::Copy { from: from.clone(), to: to.clone() });
    }

    pub fn draws(&self) -> impl Iterator<Item = &DepthDraw> {
        self.0.iter().filter_map(|step| match step {
            DepthStep::Draw(draw) => Some(&**draw),
            DepthStep::Copy { .. } => None,
        })
    }
}

/// Records the steps of any view's frame.
pub(crate) struct DepthRecorder {
    /// For shadow maps, and for overhead ones.
    erase: [RenderPipeline; 2],
    /// One for each draw of the busiest frame so far.
    projections: Vec<(wgpu::Buffer, wgpu::BindGroup)>,
}

impl DepthRecorder {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let depth_compare = Some(wgpu::CompareFunction::Always);
        let erase = |target: CasterTarget| {
            let format = target.format(gpu);
            let desc = RenderPipelineDesc {
                fragment: None,
                depth: Some(wgpu::DepthStencilState { format, depth_compare, ..super::test(true) }),
                ..RenderPipelineDesc::new("depth/erase.wgsl", &[])
            };
            gpu.render_pipeline(desc, &[])
        };
        let erase = [erase(CasterTarget::Cascade)?, erase(CasterTarget::Overhead)?];
        Ok(Self { erase, projections: Vec::new() })
    }

    /// Begins the frame's draw of this `number`, with its projection as group 0.
    pub fn begin<'a>(
        &mut self,
        gpu: &Gpu,
        recorder: &'a mut Recorder,
        (number, draw): (usize, &DepthDraw),
        camera: DVec3,
    ) -> wgpu::RenderPass<'a> {
        while self.projections.len() <= number {
            let buffer = gpu.uniform::<Mat4>("depth projection");
            let group = gpu.bind(&super::layout(gpu), &[&buffer]);
            self.projections.push((buffer, group));
        }
        let (buffer, group) = &self.projections[number];
        gpu.write(buffer, &draw.desc.projection.clip_from_relative(camera).as_mat4());
        let is_whole = draw.clear == DepthClear::Whole;
        let load = if is_whole { wgpu::LoadOp::Clear(0.0) } else { wgpu::LoadOp::Load };
        let mut pass = draw.begin_pass(recorder, draw.name(), load);
        if draw.clear == DepthClear::Region {
            let is_overhead = draw.desc.target() == CasterTarget::Overhead;
            pass.set_pipeline(&self.erase[usize::from(is_overhead)].get());
            pass.draw(0..3, 0..1);
        }
        pass.set_bind_group(0, group, &[]);
        pass
    }

    pub fn copy(recorder: &mut Recorder, from: &DepthLayer, to: &DepthLayer) {
        let size = extent([from.view.texture().width(); 2]);
        let [from, to] = [from, to].map(|map| copy_target(map.view.texture(), [0, 0, map.index]));
        recorder.encoder.copy_texture_to_texture(from, to, size);
    }
}
