//! Culling the terrain, objects and plants for every pass of a frame.
//!
//! All passes are culled before any is drawn, as they share their instance buffers.

use rainshadow_gpu::Recorder;
use rainshadow_world::views::characters::CharacterView;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::terrain::TerrainView;

use super::context::{FrameContext, FrameInputs};
use super::indirect::VoxelLists;
use super::streaming::StreamedCells;
use crate::depth::{DepthDraw, DepthSteps};
use crate::error::Result;
use crate::foliage::{PlantDrawList, ShadowTarget};
use crate::frame_data::{DepthMapKind, Mobility, Renderables};
use crate::gi::CellBox;
use crate::objects::{ObjectDrawList, SelectInputs, UploadInputs, VisibleObjects};
use crate::scene::GpuScene;
use crate::terrain::{CdlodParams, PatchDrawList};

/// What the camera sees, and what is voxelised around it.
pub(super) struct DrawLists {
    pub patches: PatchDrawList,
    pub objects: VisibleObjects,
    pub plants: PlantDrawList,
    pub voxels: Vec<VoxelLists>,
}

/// What one draw into a depth map takes.
pub(super) struct CasterLists {
    pub patches: Option<PatchDrawList>,
    pub objects: ObjectDrawList,
    pub plants: PlantDrawList,
}

impl FrameContext<'_> {
    /// Culls for the camera, for each of the draws among `steps` and for each of the `regions` to
    /// voxelise: on the CPU, and then on the GPU.
    pub(super) fn cull(
        &mut self,
        recorder: &mut Recorder,
        cells: &StreamedCells,
        cdlod: &CdlodParams,
        (steps, regions): (&DepthSteps, &[CellBox]),
        is_cut: bool,
    ) -> Result<(DrawLists, Vec<CasterLists>)> {
        profiling::function_scope!();
        let (gpu, FrameInputs { world, viewpoint, .. }) = (self.gpu, self.inputs);
        let (camera, projection) = (viewpoint.camera.position, viewpoint.clip_from_relative);
        let renderables = Renderables { added: ObjectView::of(world).drawn(), shown: &cells.shown };
        let GpuScene { terrain, objects, foliage, .. } = self.gpu_scene;
        let plants =
            foliage.as_mut().map(|foliage| foliage.select(gpu, viewpoint, projection, None));
        let mut crowd = objects.gather_crowd(CharacterView::of(world), renderables, viewpoint);
        let inputs = SelectInputs { renderables, viewpoint, crowd: &mut crowd };
        let mut lists = DrawLists {
            patches: terrain.mesh.select_with_horizon(
                TerrainView::of(world).data(),
                cdlod,
                camera,
                projection,
            ),
            objects: objects.select_visible(gpu, inputs, &mut self.view.objects, is_cut)?,
            plants: plants.transpose()?.unwrap_or_default(),
            voxels: Vec::new(),
        };
        for region in regions {
            let inputs = SelectInputs { renderables, viewpoint, crowd: &mut crowd };
            lists.voxels.push(self.cull_voxelised(inputs, *region)?);
        }
        let casters = steps.draws().map(|draw| {
            self.cull_casters(
                SelectInputs { renderables, viewpoint, crowd: &mut crowd },
                cdlod,
                draw,
            )
        });
        let casters = casters.collect::<Result<_>>()?;

        let (GpuScene { terrain, objects, foliage, .. }, view) =
            (&mut *self.gpu_scene, &mut *self.view);
        terrain.mesh.upload(gpu, camera);
        let view_buffers = [&view.uniform, &view.lights.list, &view.lights.masks];
        objects.upload(
            gpu,
            recorder,
            UploadInputs { camera, view: &mut view.objects, view_buffers },
        )?;
        let page_table = view.page_requester.as_ref().map(|requester| &requester.table.group);
        foliage.iter_mut().for_each(|foliage| foliage.cull(gpu, recorder, page_table));
        Ok((lists, casters))
    }

    fn cull_casters(
        &mut self,
        inputs: SelectInputs<'_, '_>,
        cdlod: &CdlodParams,
        draw: &DepthDraw,
    ) -> Result<CasterLists> {
        let (gpu, FrameInputs { world, viewpoint, .. }) = (self.gpu, self.inputs);
        let GpuScene { terrain, objects, foliage, .. } = self.gpu_scene;
        let (DepthDraw { desc, region, mobility, .. }, camera) = (draw, viewpoint.camera.position);
        let clip_from_relative = desc.projection.cropped(camera, *region);
        let has_terrain = matches!(desc.kind, DepthMapKind::Shadow | DepthMapKind::Ground);
        let patches = (has_terrain && *mobility == Mobility::Still).then(|| {
            let cdlod = cdlod.no_finer_than_at(desc.start / 2.0);
            terrain.mesh.select(TerrainView::of(world).data(), &cdlod, camera, clip_from_relative)
        });
        let target = ShadowTarget {
            texel: desc.projection.texel,
            is_near: desc.start == 0.0 && !viewpoint.is_orthographic,
            map: Some(desc.target()),
            sway: desc.sway,
            mobility: *mobility,
        };
        let foliage = foliage
            .as_mut()
            .filter(|_| matches!(desc.kind, DepthMapKind::Shadow | DepthMapKind::Canopy));
        let plants =
            foliage.map(|foliage| foliage.select(gpu, viewpoint, clip_from_relative, Some(target)));
        let mut plants = plants.transpose()?.unwrap_or_default();
        // An impostor can only face parallel rays.
        if desc.projection.face.is_some() {
            plants.impostors.clear();
        }
        Ok(CasterLists { patches, objects: objects.select_casters(gpu, inputs, draw)?, plants })
    }
}
