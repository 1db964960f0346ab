//! Culling the terrain, objects and plants for every pass of a frame, and drawing the depth maps.
//!
//! All passes are culled before any is drawn, as they share their instance buffers.

use glam::DVec3;
use rainshadow_gpu::{Gpu, Recorder};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::views::water::WaterView;
use wgpu::BindGroup;

use super::context::FrameInputs;
use super::streaming::StreamedCells;
use crate::depth::{Cascade, CascadedShadowMaps, DepthMaps, DepthProjection, ShadowInputs};
use crate::error::Result;
use crate::foliage::{Foliage, PlantDrawList, ShadowTarget};
use crate::frame_data::Renderables;
use crate::objects::{
    CasterFilter, CasterInputs, ObjectDrawList, PreviousTransforms, VisibleObjects,
};
use crate::rain::{OcclusionUpdate, Rain, RainInputs};
use crate::scene::GpuScene;
use crate::terrain::{CdlodParams, PatchDrawList};
use crate::water::{WakeInputs, WakeSim};

/// What the camera sees.
pub(super) struct DrawLists {
    pub patches: PatchDrawList,
    pub objects: VisibleObjects,
    pub plants: PlantDrawList,
}

/// One layer of a depth map, and what belongs in it.
struct DepthPassDesc<'a> {
    name: &'static str,
    maps: &'a DepthMaps,
    layer: usize,
    projection: DepthProjection,
    objects: CasterFilter,
    /// The distance within which the terrain needs no finer detail, if it is drawn at all.
    terrain: Option<f64>,
    plants: Option<ShadowTarget>,
}

impl<'a> DepthPassDesc<'a> {
    fn of_objects(
        name: &'static str,
        maps: &'a DepthMaps,
        projection: DepthProjection,
        objects: CasterFilter,
    ) -> Self {
        Self { name, maps, layer: 0, projection, objects, terrain: None, plants: None }
    }
}

struct DepthPass<'a> {
    desc: DepthPassDesc<'a>,
    patches: Option<PatchDrawList>,
    objects: ObjectDrawList,
    plants: PlantDrawList,
}

pub(super) struct Visibility<'a> {
    gpu: &'a Gpu,
    gpu_scene: &'a mut GpuScene,
    inputs: &'a FrameInputs<'a>,
    cells: &'a StreamedCells,
    renderables: Renderables<'a>,
    cdlod: CdlodParams,
    depth_passes: Vec<DepthPass<'a>>,
    lists: DrawLists,
}

impl<'a> Visibility<'a> {
    /// Culls for the camera.
    pub fn new(
        gpu: &'a Gpu,
        gpu_scene: &'a mut GpuScene,
        inputs: &'a FrameInputs<'a>,
        cells: &'a StreamedCells,
        history: &mut PreviousTransforms,
    ) -> Result<Self> {
        let FrameInputs { world, viewpoint, .. } = inputs;
        let GpuScene { terrain, objects, foliage, .. } = gpu_scene;
        let (ground, projection) = (TerrainView::of(world).data(), viewpoint.clip_from_relative);
        let renderables = Renderables { added: ObjectView::of(world).added(), shown: &cells.shown };
        let cdlod = terrain.mesh.begin_frame(ground, viewpoint);
        objects.begin_frame();
        let lists = DrawLists {
            patches: terrain.mesh.select(ground, &cdlod, viewpoint.camera.position, projection),
            objects: objects.select_visible(gpu, renderables, viewpoint, history)?,
            plants: match foliage {
                Some(foliage) => foliage.select(gpu, viewpoint, projection, None)?,
                None => PlantDrawList::default(),
            },
        };
        Ok(Self {
            gpu,
            gpu_scene,
            inputs,
            cells,
            renderables,
            cdlod,
            depth_passes: Vec::new(),
            lists,
        })
    }

    fn add(&mut self, desc: DepthPassDesc<'a>) -> Result<()> {
        let FrameInputs { world, viewpoint, .. } = self.inputs;
        let GpuScene { terrain, objects, foliage, .. } = self.gpu_scene;
        let (camera, projection) = (viewpoint.camera.position, desc.projection);
        let clip_from_relative = projection.clip_from_relative(camera);
        let patches = desc.terrain.map(|distance| {
            let cdlod = self.cdlod.no_finer_than_at(distance);
            terrain.mesh.select(TerrainView::of(world).data(), &cdlod, camera, clip_from_relative)
        });
        let casters = CasterInputs {
            renderables: self.renderables,
            viewpoint,
            projection,
            filter: desc.objects,
        };
        let objects = objects.select_casters(self.gpu, casters)?;
        let plants = match foliage.as_mut().filter(|_| desc.plants.is_some()) {
            Some(foliage) => {
                foliage.select(self.gpu, viewpoint, clip_from_relative, desc.plants)?
            }
            None => PlantDrawList::default(),
        };
        self.depth_passes.push(DepthPass { desc, patches, objects, plants });
        Ok(())
    }

    /// Adds the cascades that are out of date for a light from `light`, and returns whether all are
    /// those of a camera at rest.
    pub fn add_shadows(
        &mut self,
        shadows: &'a mut CascadedShadowMaps,
        light: Option<DVec3>,
    ) -> Result<bool> {
        let FrameInputs { world, viewpoint, .. } = self.inputs;
        let (camera, to_ground) = (viewpoint.camera.position, self.cdlod.clearance);
        let to_objects =
            ObjectView::of(world).bounds().map_or(to_ground, |bounds| bounds.distance_to(camera));
        // Plants may stand far nearer than the ground.
        let foliage = self.gpu_scene.foliage.as_ref();
        let to_plants = (to_ground - foliage.map_or(0.0, |foliage| foliage.tallest)).max(0.0);
        let plant_version = foliage.map_or(0, Foliage::shadow_version);
        let inputs = ShadowInputs {
            viewpoint,
            bounds: world.bounds(),
            light,
            clearance: to_ground.min(to_objects).min(to_plants),
            casters: self.inputs.geometry_versions(self.gpu_scene, self.cells.layer_version),
            streamed_version: plant_version.wrapping_add(self.cells.caster_version),
        };
        let outdated = shadows.prepare(self.gpu, inputs);
        let shadows = &*shadows;
        for Cascade { layer, projection, start, .. } in outdated {
            let is_near = start == 0.0 && !viewpoint.is_orthographic;
            self.add(DepthPassDesc {
                layer,
                terrain: Some(start / 2.0),
                plants: Some(ShadowTarget { texel: projection.texel, is_near }),
                ..DepthPassDesc::of_objects(
                    "shadows",
                    &shadows.maps,
                    projection,
                    CasterFilter::Shadow,
                )
            })?;
        }
        Ok(shadows.is_settled())
    }

    /// Adds the rain occlusion maps that are out of date.
    pub fn add_rain_occlusion(&mut self, rain: &'a mut Rain) -> Result<()> {
        let FrameInputs { world, viewpoint, environment, .. } = self.inputs;
        let camera = viewpoint.camera.position;
        let inputs = RainInputs {
            environment,
            camera,
            ground_height: world.terrain().height_at(camera.x, camera.z),
            bounds: world.bounds(),
            casters: self.inputs.geometry_versions(self.gpu_scene, self.cells.caster_version),
        };
        let OcclusionUpdate { near, far } = rain.prepare(self.gpu, inputs);
        let maps = &rain.occlusion;
        let desc = |maps, projection, filter| {
            DepthPassDesc::of_objects("shelter", maps, projection, filter)
        };
        if near.is_outdated {
            self.add(desc(&maps.near, near.projection, CasterFilter::Rain))?;
            let bare = desc(&maps.near, near.projection, CasterFilter::TerrainAlone);
            self.add(DepthPassDesc { layer: 1, terrain: Some(0.0), ..bare })?;
        }
        if far.is_outdated {
            self.add(desc(&maps.far, far.projection, CasterFilter::Rain))?;
        }
        Ok(())
    }

    /// Adds the views from below and above of whatever crosses the water.
    pub fn add_hulls(&mut self, wake: &'a mut WakeSim) -> Result<()> {
        let FrameInputs { world, viewpoint, environment, .. } = self.inputs;
        let projections = wake.prepare(WakeInputs {
            waters: WaterView::of(world),
            renderables: self.renderables,
            camera: &viewpoint.camera,
            clock: environment.clock,
            bounds: world.bounds(),
        });
        for (layer, projection) in projections.into_iter().flatten().enumerate() {
            let desc =
                DepthPassDesc::of_objects("wakes", &wake.hulls, projection, CasterFilter::Hulls);
            self.add(DepthPassDesc { layer, ..desc })?;
        }
        Ok(())
    }

    /// Uploads every pass's instances, culls the plants on the GPU, and draws the depth maps.
    pub fn draw_depth_maps(
        self,
        recorder: &mut Recorder,
        page_table: Option<&BindGroup>,
    ) -> DrawLists {
        let (gpu, camera) = (self.gpu, self.inputs.viewpoint.camera.position);
        let GpuScene { terrain, objects, foliage, .. } = self.gpu_scene;
        terrain.mesh.upload(gpu, camera);
        objects.upload(gpu);
        foliage.iter_mut().for_each(|foliage| foliage.cull(gpu, recorder, page_table));
        for depth_pass in self.depth_passes {
            let DepthPassDesc { name, maps, layer, projection, .. } = depth_pass.desc;
            let mut pass =
                maps.begin(gpu, recorder, name, layer, projection.clip_from_relative(camera));
            pass.set_bind_group(3, &terrain.material.group, &[]);
            if let Some(patches) = &depth_pass.patches {
                terrain.mesh.draw(&mut pass, patches, terrain.pipelines.depth());
            }
            objects.draw(&mut pass, &depth_pass.objects);
            if let Some(foliage) = foliage {
                let PlantDrawList { meshes, impostors, .. } = &depth_pass.plants;
                foliage.draw(&mut pass, meshes.iter().chain(impostors));
            }
        }
        self.lists
    }
}
