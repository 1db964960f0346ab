//! The frame's indirect light: what to voxelise, the objects and plants there, and the probes' light.

use rainshadow_gpu::Recorder;
use rainshadow_world::views::terrain::TerrainView;
use wgpu::TextureView;

use super::context::{FrameContext, FrameInputs};
use super::streaming::StreamedCells;
use crate::error::Result;
use crate::foliage::{Foliage, PlantDrawList, ShadowTarget};
use crate::frame_data::{CasterBoxes, Casters, FrameKey, FrameMotion, Mobility, TemporalFrame};
use crate::gi::{CellBox, GiPipelines, IndirectLight, ProbeInputs, UpkeepInputs, VoxelInputs};
use crate::objects::{ObjectDrawList, SelectInputs};
use crate::pass::PassEncoder;
use crate::scene::GpuScene;

/// The meshes in one region.
pub(super) struct VoxelLists {
    objects: ObjectDrawList,
    plants: PlantDrawList,
}

impl FrameContext<'_> {
    /// Returns the regions to voxelise. `is_streamed` says that nothing is still on its way.
    pub(super) fn plan_voxels(
        &mut self,
        cells: &StreamedCells,
        key: &FrameKey,
        motion: FrameMotion,
        is_streamed: bool,
    ) -> Vec<CellBox> {
        let FrameInputs { world, settings, viewpoint, .. } = self.inputs;
        let (scene, gi) = (&*self.gpu_scene, &mut self.view.targets.gi);
        // An orthographic camera's place says nothing of what it sees.
        if !settings.gi || viewpoint.is_orthographic || !self.view.output.is_picture() {
            *gi = None;
            return Vec::new();
        }
        let streamed = [
            cells.caster_version,
            scene.shape_version,
            scene.foliage.as_ref().map_or(0, Foliage::shadow_version),
            // Paint changes the ground's colour.
            TerrainView::of(world).changes().revision(),
        ];
        let casters = Casters {
            version: scene.caster_version.wrapping_add(cells.layer_version),
            streamed_version: streamed.into_iter().fold(0, u64::wrapping_add),
            changes: &scene.caster_log,
            movers: &CasterBoxes::default(),
            has_changed: true,
            is_at_rest: motion.is_at_rest,
        };
        gi.get_or_insert_with(|| IndirectLight::new(self.gpu, settings.gi_cascades, viewpoint.size))
            .plan(UpkeepInputs { key, casters, is_cut: motion.is_cut, is_streamed })
    }

    pub(super) fn cull_voxelised(
        &mut self,
        inputs: SelectInputs<'_, '_>,
        region: CellBox,
    ) -> Result<VoxelLists> {
        let (gpu, FrameInputs { world, viewpoint, .. }) = (self.gpu, self.inputs);
        let GpuScene { objects, foliage, .. } = self.gpu_scene;
        // Culling knows only a projection's sides, and the column above a region holds the least.
        let from_above = region.clip_from_relative(1, viewpoint.camera.position);
        let bounds = region.bounds();
        let ground = TerrainView::of(world).data().heights.bounds(bounds.area());
        let foliage = foliage.as_mut().filter(|foliage| {
            bounds.max.y > ground.low.into() && bounds.min.y - foliage.tallest < ground.high.into()
        });
        let target = ShadowTarget {
            texel: region.spacing(),
            is_near: true,
            map: None,
            sway: None,
            mobility: Mobility::Still,
        };
        let plants =
            foliage.map(|foliage| foliage.select(gpu, viewpoint, from_above, Some(target)));
        Ok(VoxelLists {
            // A coarser level of detail could open a wall.
            objects: objects.select_voxelised(gpu, inputs, from_above, region.spacing() / 8.0)?,
            plants: plants.transpose()?.unwrap_or_default(),
        })
    }

    pub(super) fn draw_voxels(
        &mut self,
        recorder: &mut Recorder,
        lists: &[VoxelLists],
    ) -> Result<()> {
        let Some(gi) = &self.view.targets.gi else { return Ok(()) };
        let GpuScene { terrain, objects, foliage, .. } = &*self.gpu_scene;
        let inputs = VoxelInputs {
            camera: self.inputs.viewpoint.camera.position,
            view: &self.view.uniform,
            ground: &terrain.material.group,
            draw_meshes: &|pass, region| {
                objects.draw(pass, &lists[region].objects);
                foliage
                    .iter()
                    .for_each(|foliage| foliage.draw(pass, lists[region].plants.meshes.iter()));
            },
        };
        let pipelines = GiPipelines::get_or_create(&mut self.shared.gi, self.gpu)?;
        gi.voxelise(self.gpu, recorder, pipelines, inputs);
        Ok(())
    }

    /// Returns the probes' light, or a blank.
    pub(super) fn draw_indirect_light(
        &self,
        encoder: &mut PassEncoder<'_>,
        temporal: &TemporalFrame,
    ) -> Result<TextureView> {
        let Some(gi) = &self.view.targets.gi else { return Ok(self.gpu.blank.clone()) };
        let camera = self.inputs.viewpoint.camera.position;
        gi.draw(encoder, ProbeInputs { camera, temporal, shadows: &self.view.shadows })
    }
}
