//! Drawing objects and HLOD proxies, instanced and at the mesh LOD that each needs.
//!
//! Streamed objects stand still, so the CPU culls them through their cells' hierarchies. Those that
//! are always in memory may move, so they live in a table on the GPU, which culls them into indirect
//! draws. Animated ones are culled and posed by the CPU, in `characters`.
//! A proxy and the objects that it stands for cross-fade by dithering.

mod batches;
mod characters;
mod culling;
mod draw_list;
mod gpu_culling;
mod instance;
mod pipelines;
mod placement;
mod selection;
mod table;

use glam::{DMat4, DVec3};
use rainshadow_gpu::{Gpu, GrowableBuffer, Recorder, TextureDesc, colour_target};
use rainshadow_world::Settings;
use rainshadow_world::views::characters::CharacterView;
use wgpu::BufferUsages;

use crate::depth::DepthDraw;
use crate::error::Result;
use crate::frame_data::{DepthMapKind, Mobility, Renderables, Roles, Viewpoint};
use crate::gbuffer::GBuffer;
use crate::mesh::ModelCache;
use crate::pass::{PassEncoder, ShadingInputs, WATER_LAYER_FORMAT, WaterLayer};
use characters::{CharacterHistory, CharacterRenderer, Crowd, CrowdInputs, CrowdPass};
use culling::CullView;
use draw_list::{DrawCall, ObjectDraw};
use gpu_culling::{CulledCounts, ObjectCulling};
use instance::{GpuInstance, InstanceSource};
use pipelines::{ObjectPassKind, ObjectPipelines};
use placement::{GpuTable, PlacementInputs, ViewInstances};
use selection::Selection;

pub(crate) use characters::TATTOO_SIDE;
pub(crate) use draw_list::ObjectDrawList;
pub(crate) use placement::CELL_METRES;
pub(crate) use table::{ObjectTable, TableInputs};

/// One view's share of the objects.
pub(crate) struct ViewObjects {
    instances: ViewInstances,
    culled: CulledCounts,
    characters: CharacterHistory,
    /// The latest count that was complete.
    counted: (u64, u32),
}

impl ViewObjects {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            instances: ViewInstances::new(gpu),
            culled: CulledCounts::default(),
            characters: CharacterHistory::default(),
            counted: (0, 0),
        }
    }

    /// The triangles in view, and the draw calls that they take. The GPU's share is a few frames old.
    pub fn count(&mut self, visible: &VisibleObjects) -> (u64, u32) {
        let lists = [&visible.opaque, &visible.emissive, &visible.blended];
        let direct = lists.into_iter().flat_map(ObjectDrawList::direct_triangles);
        let add = |(triangles, draws), more| (triangles + more, draws + 1);
        if let Some(on_gpu) = self.culled.latest.or((!self.culled.is_in_use).then_some((0, 0))) {
            self.counted = direct.fold(on_gpu, add);
        }
        self.counted
    }
}

/// What the camera sees.
pub(crate) struct VisibleObjects {
    /// For the G-buffer.
    pub opaque: ObjectDrawList,
    /// Drawn again after lighting, as the G-buffer has no room for emitted light.
    pub emissive: ObjectDrawList,
    /// From far to near.
    pub blended: ObjectDrawList,
}

/// What each pass of a frame chooses from.
pub(crate) struct SelectInputs<'a, 'crowd> {
    pub renderables: Renderables<'a>,
    pub viewpoint: &'a Viewpoint,
    pub crowd: &'a mut Crowd<'crowd>,
}

pub(crate) struct UploadInputs<'a> {
    pub camera: DVec3,
    pub view: &'a mut ViewObjects,
    /// Those of the view's own group.
    pub view_buffers: [&'a wgpu::Buffer; 3],
}

#[derive(Clone, Copy)]
pub(crate) struct ForwardInputs<'a> {
    pub target: &'a wgpu::TextureView,
    /// For its depth.
    pub gbuffer: &'a GBuffer,
    pub shading: ShadingInputs<'a>,
    pub water: Option<&'a WaterLayer>,
}

pub(crate) struct ObjectRenderer {
    pub models: ModelCache,
    pub table: ObjectTable,
    pub characters: CharacterRenderer,
    /// These are made for the table's first object.
    on_gpu: Option<(GpuTable, ObjectCulling)>,
    pipelines: ObjectPipelines,
    /// This frame's, of what is streamed.
    instances: Vec<GpuInstance>,
    instance_buffer: GrowableBuffer,
    /// The instances of the draws that the CPU has culled, by number.
    listed: Vec<u32>,
    list_buffer: GrowableBuffer,
    /// The view with the instances of each source, once the frame has been uploaded.
    groups: [Option<wgpu::BindGroup>; 2],
    /// Stands in for the water's layer.
    no_water: wgpu::TextureView,
}

impl ObjectRenderer {
    pub fn new(gpu: &Gpu, settings: &Settings, is_compressed: bool) -> Self {
        let models = ModelCache::new(gpu, settings.anisotropy, is_compressed);
        Self {
            pipelines: ObjectPipelines::new(gpu, models.layout().clone(), settings.vt.enabled),
            models,
            table: ObjectTable::default(),
            characters: CharacterRenderer::new(gpu),
            on_gpu: None,
            instances: Vec::new(),
            instance_buffer: GrowableBuffer::new(gpu, "object instances", BufferUsages::STORAGE),
            listed: Vec::new(),
            list_buffer: GrowableBuffer::new(gpu, "object lists", BufferUsages::VERTEX),
            groups: [None, None],
            no_water: gpu.texture_view("no water", TextureDesc::target([1, 1], WATER_LAYER_FORMAT)),
        }
    }

    pub fn prepare_pipelines(
        &mut self,
        gpu: &Gpu,
        has_characters: bool,
        has_voxels: bool,
    ) -> Result<()> {
        self.prepare_table(gpu)?;
        self.pipelines.prepare_all(gpu, has_characters, has_voxels)
    }

    /// The animated objects that a frame's passes choose from.
    pub fn gather_crowd<'a>(
        &self,
        view: CharacterView<'a>,
        renderables: Renderables<'a>,
        viewpoint: &Viewpoint,
    ) -> Crowd<'a> {
        Crowd::gather(
            view,
            &self.table,
            renderables,
            &CullView::new(viewpoint, viewpoint.clip_from_relative, 0.0),
        )
    }

    fn prepare_table(&mut self, gpu: &Gpu) -> Result<()> {
        if self.on_gpu.is_none() {
            self.on_gpu = Some((GpuTable::new(gpu)?, ObjectCulling::new(gpu)?));
        }
        Ok(())
    }

    /// Begins a frame's lists, and culls for the camera. After a cut the CPU does all of that, as no
    /// earlier frame's count of triangles would hold.
    pub fn select_visible(
        &mut self,
        gpu: &Gpu,
        inputs: SelectInputs<'_, '_>,
        ViewObjects { characters: history, .. }: &mut ViewObjects,
        is_cut: bool,
    ) -> Result<VisibleObjects> {
        profiling::function_scope!();
        let viewpoint = inputs.viewpoint;
        self.characters.begin_view(history, inputs.crowd);
        self.instances.clear();
        self.listed.clear();
        if !self.table.slots.is_empty() {
            self.prepare_table(gpu)?;
        }
        self.on_gpu.iter_mut().for_each(|(_, culling)| culling.begin_frame(&self.table.batches));
        let view = CullView::new(viewpoint, viewpoint.clip_from_relative, 0.0);
        let mut selection = Selection::new(viewpoint, view, None);
        selection.may_use_gpu = !is_cut;
        let [opaque, emissive, blended] =
            self.select(gpu, selection, inputs, Roles::PICTURE, Some(history))?;
        Ok(VisibleObjects { opaque, emissive, blended })
    }

    /// Culls for a depth map.
    pub fn select_casters(
        &mut self,
        gpu: &Gpu,
        SelectInputs { renderables, viewpoint, crowd }: SelectInputs<'_, '_>,
        draw: &DepthDraw,
    ) -> Result<ObjectDrawList> {
        profiling::function_scope!();
        let DepthDraw { desc, region, mobility, receivers, .. } = *draw;
        let clip_from_relative = desc.projection.cropped(viewpoint.camera.position, region);
        let view = CullView::new(viewpoint, clip_from_relative, desc.projection.texel / 2.0);
        let shown = if mobility == Mobility::Still { renderables.shown } else { &[] };
        let (mut selection, role) =
            (Selection::new(viewpoint, view, Some(desc.kind)), Roles::of(desc.kind, mobility));
        selection.receivers = receivers;
        selection.lamp = desc.projection.face.map(|face| face.eye);
        let inputs =
            SelectInputs { renderables: Renderables { shown, ..renderables }, viewpoint, crowd };
        let [list, ..] = self.select(gpu, selection, inputs, role, None)?;
        Ok(list)
    }

    /// Culls the still casters of shadows, for the voxels of indirect light. `tolerance` is in metres.
    pub fn select_voxelised(
        &mut self,
        gpu: &Gpu,
        inputs: SelectInputs<'_, '_>,
        clip_from_relative: DMat4,
        tolerance: f64,
    ) -> Result<ObjectDrawList> {
        let (viewpoint, kind) = (inputs.viewpoint, DepthMapKind::Shadow);
        let view = CullView::new(viewpoint, clip_from_relative, tolerance);
        let mut selection = Selection::new(viewpoint, view, Some(kind));
        selection.pass = Some(ObjectPassKind::Voxels);
        let [list, ..] =
            self.select(gpu, selection, inputs, Roles::of(kind, Mobility::Still), None)?;
        Ok(list)
    }

    fn select(
        &mut self,
        gpu: &Gpu,
        mut selection: Selection<'_>,
        SelectInputs { renderables, crowd, .. }: SelectInputs<'_, '_>,
        role: Roles,
        history: Option<&mut CharacterHistory>,
    ) -> Result<[ObjectDrawList; 3]> {
        if let Some((_, culling)) = &mut self.on_gpu {
            selection.add_table(&self.table, culling, renderables, role);
        }
        selection.add_streamed(gpu, &mut self.models, renderables, &mut self.instances)?;
        selection.add_proxies(&self.models, renderables, &mut self.instances);
        if !role.meets(Roles::ALL_STILL) {
            let inputs = CrowdInputs {
                gpu,
                renderer: &mut self.characters,
                models: &mut self.models,
                history,
            };
            let pass =
                CrowdPass { test: selection.view.box_test(), receivers: selection.receivers, role };
            crowd
                .select(inputs, pass, |batch| selection.add_characters(batch, &mut self.listed))?;
        }
        let lists = selection.finish(&mut self.listed);
        lists
            .iter()
            .flat_map(|list| &list.0)
            .try_for_each(|draw| self.pipelines.prepare(gpu, draw.key))?;
        Ok(lists)
    }

    /// Uploads the instances, and culls on the GPU. Call it after the frame's last selection.
    pub fn upload(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        inputs: UploadInputs<'_>,
    ) -> Result<()> {
        profiling::function_scope!();
        let UploadInputs { camera, view, view_buffers: [uniform, lights, masks] } = inputs;
        if let Some((gpu_table, culling)) = &mut self.on_gpu {
            let (slots, stamp) = (self.table.slots.len(), self.table.stamp);
            let inputs = PlacementInputs { changes: &self.table.changes, slots, stamp, camera };
            gpu_table.record(gpu, recorder, &mut view.instances, inputs)?;
            self.table.changes.clear();
            culling.record(gpu, recorder, (&view.instances.buffer, slots), &mut view.culled);
        }
        if !self.listed.is_empty() {
            self.instance_buffer.write(gpu, &self.instances);
            self.list_buffer.write(gpu, &self.listed);
        }
        self.groups = [&view.instances.buffer, &self.instance_buffer.buffer].map(|instances| {
            Some(gpu.bind_cached(&self.pipelines.view, &[uniform, lights, masks, instances]))
        });
        self.characters.upload(gpu, &self.pipelines.view_with_characters, [uniform, lights, masks])
    }

    /// Shades a list over the lit picture.
    pub fn draw_forward(
        &self,
        encoder: &mut PassEncoder<'_>,
        list: &ObjectDrawList,
        inputs: ForwardInputs<'_>,
    ) {
        if list.is_empty() {
            return;
        }
        let occlusion = inputs.water.map_or(&self.no_water, |water| &water.texels);
        let resources = ShadingInputs { occlusion, ..inputs.shading }.resources();
        let shading = encoder.gpu.bind_cached(&self.pipelines.shading, &resources);
        // Water hides nothing here: the shader looks through it.
        let view = inputs.water.map_or(&inputs.gbuffer.depth, |water| &water.depth);
        let depth = inputs
            .gbuffer
            .depth_test()
            .map(|test| wgpu::RenderPassDepthStencilAttachment { view, ..test });
        let targets = [colour_target(inputs.target, false)];
        let mut pass = encoder.recorder.render_pass("forward", &targets, depth);
        pass.set_bind_group(2, &encoder.sky_group, &[]);
        pass.set_bind_group(3, &shading, &[]);
        self.draw(&mut pass, list);
    }

    /// It binds group 1, and the view with the instances; the caller binds the rest.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, list: &ObjectDrawList) {
        let mut last: Option<&ObjectDraw> = None;
        for draw @ ObjectDraw { key, submesh, source, call } in &list.0 {
            let last = last.replace(draw);
            if last.is_none_or(|last| last.key != *key) {
                pass.set_pipeline(&self.pipelines.get(*key));
            }
            let group = match *source {
                InstanceSource::Table => self.groups[0].as_ref(),
                InstanceSource::Streamed => self.groups[1].as_ref(),
                InstanceSource::Characters { morphs } => self.characters.group(morphs),
            };
            pass.set_bind_group(key.pass.instance_group(), group, &[]);
            // An opaque caster reads no material, so any that is bound will do.
            if last.is_some() && matches!(key.pass, ObjectPassKind::Depth(_)) && !key.has_alpha {
                submesh.bind_geometry(pass);
            } else {
                submesh.bind(pass);
            }
            match (call, &self.on_gpu) {
                (DrawCall::Direct { indices, listed }, _) => {
                    if !last.is_some_and(|last| matches!(last.call, DrawCall::Direct { .. })) {
                        pass.set_vertex_buffer(1, self.list_buffer.buffer.slice(..));
                    }
                    pass.draw_indexed(submesh.bound_indices(indices), 0, listed.clone());
                }
                (DrawCall::Indirect(call), Some((_, culling))) => {
                    pass.set_vertex_buffer(1, culling.lists.buffer.slice(call.list..));
                    pass.draw_indexed_indirect(&culling.draw_buffer.buffer, call.arguments);
                }
                (DrawCall::Indirect(_), None) => unreachable!("only the GPU's culling makes them"),
            }
        }
    }
}
