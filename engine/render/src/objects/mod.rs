//! Drawing objects and HLOD proxies: frustum-culled and given a mesh LOD on the CPU, then
//! instanced. A proxy and the objects that it stands for cross-fade by dithering.

mod culling;
mod draw_list;
mod instance;
mod pipelines;

use std::collections::HashMap;
use std::ops::Range;

use glam::{DAffine3, DVec3};
use rainshadow_asset::model::AlphaMode;
use rainshadow_gpu::{Bindable, Gpu, GrowableBuffer, TextureDesc, colour_target};
use rainshadow_world::Settings;
use rainshadow_world::views::cells::VisibleCell;
use rainshadow_world::views::objects::{ObjectInstance, ObjectKey};

use crate::depth::DepthProjection;
use crate::error::Result;
use crate::frame_data::{NO_DITHER, Renderable, Renderables, Viewpoint};
use crate::gbuffer::GBuffer;
use crate::mesh::ModelCache;
use crate::pass::{PassEncoder, ShadingInputs, WATER_LAYER_FORMAT, WaterLayer};
use culling::CullView;
use draw_list::{DrawItem, ObjectDraw};
use instance::GpuInstance;
use pipelines::{ObjectPassKind, ObjectPipelineKey, ObjectPipelines};

pub(crate) use draw_list::ObjectDrawList;

/// What a depth map is of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CasterFilter {
    Shadow,
    Rain,
    Hulls,
    TerrainAlone,
}

impl CasterFilter {
    fn takes(self, object: &ObjectInstance) -> bool {
        match self {
            Self::Shadow => object.casts_shadow,
            Self::Rain => object.blocks_rain,
            Self::Hulls => true,
            Self::TerrainAlone => false,
        }
    }
}

/// Where the objects in a view's last frame were, for motion vectors.
#[derive(Default)]
pub(crate) struct PreviousTransforms(HashMap<ObjectKey, DAffine3>);

/// What the camera sees.
pub(crate) struct VisibleObjects {
    /// For the G-buffer.
    pub opaque: ObjectDrawList,
    /// Drawn again after lighting, as the G-buffer has no room for emitted light.
    pub emissive: ObjectDrawList,
    /// From far to near.
    pub blended: ObjectDrawList,
}

pub(crate) struct CasterInputs<'a> {
    pub renderables: Renderables<'a>,
    pub viewpoint: &'a Viewpoint,
    pub projection: DepthProjection,
    pub filter: CasterFilter,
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
    pipelines: ObjectPipelines,
    instances: Vec<GpuInstance>,
    buffer: GrowableBuffer,
    /// Stands in for the water's layer.
    no_water: wgpu::TextureView,
}

impl ObjectRenderer {
    pub fn new(gpu: &Gpu, settings: &Settings, is_compressed: bool) -> Self {
        let models = ModelCache::new(gpu, settings.anisotropy, is_compressed);
        let buffer = GrowableBuffer::new(gpu, "object instances", wgpu::BufferUsages::VERTEX);
        Self {
            pipelines: ObjectPipelines::new(gpu, models.layout().clone(), settings.vt.enabled),
            models,
            instances: Vec::new(),
            buffer,
            no_water: gpu.texture_view("no water", TextureDesc::target([1, 1], WATER_LAYER_FORMAT)),
        }
    }

    pub fn prepare_pipelines(&mut self, gpu: &Gpu) -> Result<()> {
        self.pipelines.prepare_all(gpu)
    }

    pub fn begin_frame(&mut self) {
        self.instances.clear();
    }

    /// Culls for the camera.
    pub fn select_visible(
        &mut self,
        gpu: &Gpu,
        renderables: Renderables<'_>,
        viewpoint: &Viewpoint,
        history: &mut PreviousTransforms,
    ) -> Result<VisibleObjects> {
        profiling::function_scope!();
        let (camera, previous) = (viewpoint.camera, std::mem::take(&mut history.0));
        let (mut opaque, mut emissive, mut blended) = (Vec::new(), Vec::new(), Vec::new());
        let cull_view = CullView::new(viewpoint, viewpoint.clip_from_relative, 0.0);
        for renderable @ Renderable { object, model, key, dither } in
            renderables.objects(|at| cull_view.is_visible(at))
        {
            let previous =
                key.and_then(|key| previous.get(&key)).unwrap_or(&object.world_from_model);
            let (instance, tolerance) = (
                GpuInstance::of(&renderable, previous, camera.position),
                cull_view.tolerance(object.bounds()),
            );
            history.0.extend(key.map(|key| (key, object.world_from_model)));
            for submesh in self.models.submeshes(gpu, model)? {
                let item =
                    |pass, depth| DrawItem::new(pass, object, submesh, tolerance, instance, depth);
                if submesh.alpha == AlphaMode::Blend {
                    let centre =
                        object.world_from_model.transform_point3(submesh.centre.as_dvec3());
                    blended.push(item(
                        ObjectPassKind::Forward,
                        (centre - camera.position).dot(camera.forward()),
                    ));
                } else {
                    let (blends_into_ground, fades) =
                        (object.ground_blend > 0.0, dither != NO_DITHER);
                    opaque.push(item(
                        ObjectPassKind::GBuffer { blends_into_ground, fades },
                        f64::INFINITY,
                    ));
                    emissive.extend(
                        submesh.is_emissive.then(|| item(ObjectPassKind::Forward, f64::INFINITY)),
                    );
                }
            }
        }
        opaque.extend(renderables.cells(|at| cull_view.is_visible(at)).filter_map(|shown| {
            let pass = ObjectPassKind::GBuffer {
                blends_into_ground: false,
                fades: shown.dither != NO_DITHER,
            };
            let indices = 0..shown.content.proxy.as_ref()?.indices.len() as u32;
            self.proxy_item(pass, shown, indices, camera.position)
        }));
        Ok(VisibleObjects {
            opaque: self.batch(gpu, opaque)?,
            emissive: self.batch(gpu, emissive)?,
            blended: self.batch(gpu, blended)?,
        })
    }

    /// Culls for a depth map.
    pub fn select_casters(
        &mut self,
        gpu: &Gpu,
        inputs: CasterInputs<'_>,
    ) -> Result<ObjectDrawList> {
        profiling::function_scope!();
        let CasterInputs { renderables, viewpoint, projection, filter } = inputs;
        let (mut items, camera) = (Vec::new(), viewpoint.camera.position);
        let cull_view =
            CullView::new(viewpoint, projection.clip_from_relative(camera), projection.texel / 2.0);
        let pass = ObjectPassKind::Depth { is_shadow: filter == CasterFilter::Shadow };
        let casts = |renderable: &Renderable<'_>| {
            filter.takes(renderable.object) && VisibleCell::is_dominant(renderable.dither)
        };
        for renderable @ Renderable { object, model, .. } in
            renderables.objects(|at| cull_view.is_visible(at)).filter(casts)
        {
            let (instance, tolerance) = (
                GpuInstance::of(&renderable, &object.world_from_model, camera),
                cull_view.tolerance(object.bounds()),
            );
            let item =
                |submesh| DrawItem::new(pass, object, submesh, tolerance, instance, f64::INFINITY);
            items.extend(self.models.submeshes(gpu, model)?.iter().map(item));
        }
        items.extend(renderables.cells(|at| cull_view.is_visible(at)).filter_map(|shown| {
            let proxy =
                shown.content.proxy.as_ref().filter(|_| VisibleCell::is_dominant(shown.dither))?;
            let indices = match filter {
                CasterFilter::Shadow => proxy.casters(),
                CasterFilter::Rain => proxy.roofs(),
                CasterFilter::Hulls | CasterFilter::TerrainAlone => return None,
            };
            self.proxy_item(pass, shown, indices, camera)
        }));
        self.batch(gpu, items)
    }

    fn proxy_item(
        &self,
        pass: ObjectPassKind,
        shown: &VisibleCell,
        indices: Range<u32>,
        camera: DVec3,
    ) -> Option<DrawItem> {
        let proxy = shown.content.proxy.as_ref().filter(|_| !indices.is_empty())?;
        Some(DrawItem {
            key: ObjectPipelineKey::of_proxy(pass),
            submesh: self.models.proxy(proxy).clone(),
            indices,
            instance: GpuInstance::new([&proxy.world_from_proxy(); 2], camera, shown.dither),
            depth: f64::INFINITY,
        })
    }

    /// Sorts from far to near, and then so that equal submeshes share a draw call.
    fn batch(&mut self, gpu: &Gpu, mut items: Vec<DrawItem>) -> Result<ObjectDrawList> {
        let identity = |item: &DrawItem| (item.key, item.submesh.id, item.indices.start);
        items.sort_by(|a, b| {
            b.depth.total_cmp(&a.depth).then_with(|| identity(a).cmp(&identity(b)))
        });
        let mut list = ObjectDrawList::default();
        for run in items.chunk_by(|a, b| identity(a) == identity(b)) {
            let first = self.instances.len() as u32;
            self.instances.extend(run.iter().map(|item| item.instance));
            self.pipelines.prepare(gpu, run[0].key)?;
            let (key, submesh, indices) =
                (run[0].key, run[0].submesh.clone(), run[0].indices.clone());
            list.0.push(ObjectDraw {
                key,
                submesh,
                indices,
                instances: first..self.instances.len() as u32,
            });
        }
        Ok(list)
    }

    /// Call it after the frame's last selection.
    pub fn upload(&mut self, gpu: &Gpu) {
        self.buffer.write(gpu, &self.instances);
    }

    /// Shades a list over the lit picture.
    pub fn draw_forward(
        &self,
        encoder: &mut PassEncoder<'_>,
        list: &ObjectDrawList,
        inputs: ForwardInputs<'_>,
    ) {
        if list.draws() == 0 {
            return;
        }
        let water: &dyn Bindable = inputs.water.map_or(&self.no_water, |water| &water.texels);
        let resources = [&inputs.shading.resources()[..], &[water]].concat();
        let shading = encoder.gpu.bind_cached(&self.pipelines.shading, &resources);
        // Water hides nothing here: the shader looks through it.
        let view = inputs.water.map_or(&inputs.gbuffer.depth, |water| &water.depth);
        let depth = inputs
            .gbuffer
            .depth_test()
            .map(|test| wgpu::RenderPassDepthStencilAttachment { view, ..test });
        let targets = [colour_target(inputs.target, false)];
        let mut pass = encoder.recorder.render_pass("forward", &targets, depth);
        pass.set_bind_group(0, &encoder.view_group, &[]);
        pass.set_bind_group(2, &encoder.sky_group, &[]);
        pass.set_bind_group(3, &shading, &[]);
        self.draw(&mut pass, list);
    }

    /// It binds group 1; the caller binds the rest.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, list: &ObjectDrawList) {
        for ObjectDraw { key, submesh, indices, instances } in &list.0 {
            pass.set_pipeline(&self.pipelines.get(*key));
            submesh.bind(pass);
            pass.set_vertex_buffer(1, self.buffer.buffer.slice(..));
            pass.draw_indexed(submesh.bound_indices(indices), 0, instances.clone());
        }
    }
}
