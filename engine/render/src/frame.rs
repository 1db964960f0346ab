//! The frame of a deferred renderer, from top to bottom.
//!
//! wgpu places its own barriers, so there is no render graph: [`FrameContext::draw`] is the order of
//! the passes, and its steps follow in that order. Only this module connects one feature to another,
//! by handing what one has made to the next in a struct of inputs.

mod context;
mod depth_maps;
mod effects;
mod indirect;
mod streaming;
mod visibility;

use glam::Vec3Swizzles;
use rainshadow_gpu::Recorder;
use rainshadow_world::views::cells::{CellView, VisibleCell};
use rainshadow_world::views::decals::DecalView;
use rainshadow_world::views::effects::EffectView;
use rainshadow_world::views::foliage::FoliageView;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::views::water::WaterView;
use wgpu::TextureView;

use crate::atmosphere::SkyInputs;
use crate::clouds::{self, CloudInputs, CloudNoise, Clouds};
use crate::error::Result;
use crate::foliage::{FoliageInputs, Trampler, trample_bounds};
use crate::frame_data::{
    FrameMotion, GeometryVersions, Output, TemporalFrame, TemporalInputs, TemporalPhase,
};
use crate::host::{Frame, PassPoint};
use crate::lighting::{self, Ssao};
use crate::lightning::{self, BoltInputs};
use crate::objects::{ForwardInputs, ObjectDrawList, VisibleObjects};
use crate::pass::{PassEncoder, ScreenPipelines, ShadingInputs, ViewUniform, WaterLayer};
use crate::post::{Bloom, CellMap, ExposureInputs, PresentInputs, Taa, TaaInputs};
use crate::rain::{self, Rain};
use crate::scene::GpuScene;
use crate::stats::FrameStats;
use crate::terrain::{BakeInputs, GpuTerrain};
use crate::view::View;
use crate::water::{self, Submersion, WaterInputs};
use depth_maps::DepthInputs;
use streaming::{StreamedCells, stream_cells};
use visibility::DrawLists;

pub(crate) use context::{FrameContext, FrameInputs, SharedPasses};

impl<'a> FrameContext<'a> {
    pub fn draw(
        mut self,
        pipelines: &'a mut ScreenPipelines,
        host: &mut dyn FnMut(&mut Frame<'_>),
    ) -> Result<FrameStats> {
        let FrameInputs { world, settings, viewpoint, environment, .. } = self.inputs;
        let (output, submersion) = (self.view.output, water::submersion(world, viewpoint));
        let is_wet = rain::lies_on_surfaces(environment) && submersion.is_none()
            || output == Output::RainExposure;
        let has_clouds = clouds::are_present(environment) && output.needs_light();
        let mut encoder = self.create_encoder(pipelines);

        // Prepare: streaming, uploads, and the pages of the virtual texture.
        let key = self.key(0);
        let motion = self.view.temporal.begin(&key, world.terrain());
        let cells = stream_cells(self.gpu, self.gpu_scene, self.view, world, (&key, motion))?;
        let key = self.key(cells.picture_version);
        self.upload(&cells);
        let are_plants_settled = self.update_foliage()?;
        let are_pages_settled = self.bake_pages(&mut encoder.recorder, &cells, motion)?;

        // Depth: what the shadow, rain occlusion and hull maps lack, culling, and then those maps.
        let cdlod =
            self.gpu_scene.terrain.mesh.begin_frame(TerrainView::of(world).data(), viewpoint);
        if self.gpu_scene.terrain.mesh.has_changed_level() {
            self.gpu_scene.spoil_depth_maps();
        }
        let is_ground_settled = are_pages_settled && self.gpu_scene.terrain.has_its_heights();
        let steps = self.plan_depth_maps(DepthInputs {
            cells: &cells,
            key: &key,
            motion,
            to_ground: cdlod.clearance,
            needs_rain: is_wet || rain::falls(environment),
        });
        let is_streamed = cells.is_settled && are_plants_settled && is_ground_settled;
        let regions = self.plan_voxels(&cells, &key, motion, is_streamed);
        let (lists, casters) =
            self.cull(&mut encoder.recorder, &cells, &cdlod, (&steps, &regions), motion.is_cut)?;
        self.draw_depth_maps(&mut encoder.recorder, &steps, &casters, host);
        self.draw_voxels(&mut encoder.recorder, &lists.voxels)?;
        let temporal = self.advance_history(TemporalInputs {
            key,
            motion,
            is_streamed: is_streamed && self.gpu_scene.objects.characters.is_settled(),
            is_antialiased: settings.taa && output.is_picture(),
            has_noise: has_clouds,
        });

        // Surfaces: the G-buffer, and the pages that it asks for.
        let terrain_draws = self.draw_gbuffer(&mut encoder.recorder, &lists);
        host(&mut self.lend(PassPoint::AfterGBuffer, &mut encoder.recorder));
        self.record_feedback(&mut encoder.recorder, &temporal);

        // Weather: the sky's LUTs, rain on surfaces, clouds and the ambient light.
        self.update_sky(&mut encoder.recorder);
        if let Some(rain) = self.view.rain.as_mut().filter(|_| is_wet) {
            rain.wet_surfaces(&mut encoder, &mut self.view.targets.gbuffer)?;
        }
        let clouds = self.draw_clouds(&mut encoder, &temporal, has_clouds)?;

        // Light: probes, SSAO, deferred shading, lightning, emission, SSR, water and blended objects.
        if output.needs_light() {
            let indirect = self.draw_indirect_light(&mut encoder, &temporal)?;
            self.light(&mut encoder, &lists.objects, &indirect, &clouds, submersion)?;
        } else if matches!(output, Output::Height | Output::Depth) {
            self.draw_water(&mut encoder, &clouds, submersion)?;
        }

        // Post: TAA, what is too thin and quick for it, exposure, bloom and tone mapping.
        let mut picture = self.view.targets.lit.view.clone();
        if output.is_picture() {
            host(&mut self.lend(PassPoint::AfterLighting, &mut encoder.recorder));
            picture = self.resolve_and_overlay(&mut encoder, &temporal, submersion)?;
            picture = self.draw_particles(&mut encoder, &clouds, picture)?;
        }
        self.present(&mut encoder, &temporal, &picture, &clouds)?;
        self.draw_debug_shapes(&mut encoder)?;

        encoder.recorder.submit(self.gpu, self.shared.timer.as_ref());
        Ok(self.stats(&cells, &lists, terrain_draws, temporal.is_settled()))
    }

    /// The heights around the camera, and the punctual lights.
    fn upload(&mut self, cells: &StreamedCells) {
        profiling::function_scope!();
        let FrameInputs { world, settings, viewpoint, environment, .. } = self.inputs;
        let camera = viewpoint.camera.position;
        self.gpu_scene.terrain.material.begin_frame(
            self.gpu,
            TerrainView::of(world).data(),
            camera.xz(),
        );
        let lit_cells = cells.shown.iter().filter(|shown| VisibleCell::is_dominant(shown.dither));
        let streamed = lit_cells.flat_map(|shown| &shown.content.lights);
        let lights = ObjectView::of(world)
            .drawn_lights()
            .chain(EffectView::of(world).lights())
            .chain(streamed.copied())
            .filter(|_| settings.lights);
        let adapts =
            self.view.output == Output::Lit && settings.tone_map && settings.exposure.is_none();
        self.view.lights.upload(self.gpu, lights, viewpoint, environment.pre_exposure(), adapts);
    }

    /// Returns whether no plants are still arriving.
    fn update_foliage(&mut self) -> Result<bool> {
        let FrameInputs { world, viewpoint, environment, .. } = self.inputs;
        let GpuScene { foliage: Some(foliage), objects, caster_log, .. } = self.gpu_scene else {
            return Ok(true);
        };
        let added = ObjectView::of(world);
        let movers = objects.table.movers_within(trample_bounds(viewpoint.camera.position));
        let movers = movers.filter(|slot| !added.drawn().is_debris(*slot));
        let tramplers = movers.filter_map(|slot| added.drawn().at(slot)).map(|object| Trampler {
            id: object.id,
            transform: object.drawn(added.blend()),
            bounds: object.model_bounds(),
        });
        let previous = self.view.temporal.last().map_or(*environment, |then| then.environment);
        let inputs = FoliageInputs {
            foliage: FoliageView::of(world),
            heights: &TerrainView::of(world).data().heights,
            viewpoint,
            environment,
            previous: &previous,
            tramplers: tramplers.collect(),
            caster_log,
        };
        let is_complete = foliage.begin_frame(self.gpu, &mut self.shared.mips, inputs)?;
        if let Some(requester) = self.view.page_requester.as_mut().filter(|_| !is_complete) {
            requester.scene_changed();
        }
        Ok(is_complete)
    }

    /// Returns whether none is left to bake.
    fn bake_pages(
        &mut self,
        recorder: &mut Recorder,
        cells: &StreamedCells,
        motion: FrameMotion,
    ) -> Result<bool> {
        profiling::function_scope!();
        let &FrameInputs { world, ref viewpoint, views, .. } = self.inputs;
        let geometry = GeometryVersions {
            terrain: self.gpu_scene.shape_version,
            objects: self.gpu_scene.objects.table.stamp.into(),
            cells: cells.caster_version,
        };
        let GpuTerrain { virtual_texture: Some(pages), material, .. } = &mut self.gpu_scene.terrain
        else {
            cells.answer_prefetches(|_| true);
            return Ok(true);
        };
        let requester = pages.attach(self.gpu, &mut self.view.page_requester);
        requester.follow_geometry(geometry, self.view.temporal.comes_to_rest(motion));
        let inputs = BakeInputs {
            terrain: TerrainView::of(world),
            decals: DecalView::of(world),
            viewpoint,
            prefetches: &cells.prefetches,
            views,
        };
        pages.bake(self.gpu, recorder, &mut self.shared.mips, material, requester, inputs)?;
        cells.answer_prefetches(|prefetch| pages.is_warm(requester, prefetch));
        Ok(pages.is_settled)
    }

    /// Chooses the jitter, and uploads the camera.
    fn advance_history(&mut self, inputs: TemporalInputs) -> TemporalFrame {
        let FrameInputs { world, viewpoint, environment, .. } = self.inputs;
        let temporal = self.view.temporal.next(inputs);
        let uniform = ViewUniform::new(viewpoint, &temporal, environment, TerrainView::of(world));
        self.gpu.write(&self.view.uniform, &uniform);
        self.view.clip_from_relative = uniform.clip_from_relative;
        temporal
    }

    /// Returns the terrain's draw calls.
    fn draw_gbuffer(&mut self, recorder: &mut Recorder, lists: &DrawLists) -> u32 {
        profiling::function_scope!();
        let (GpuScene { terrain, objects, foliage, .. }, view) =
            (&*self.gpu_scene, &mut *self.view);
        let page_table = view.page_requester.as_ref().map(|requester| &requester.table.group);
        let pipelines = match view.output {
            Output::Lod => [&terrain.pipelines.lod; 4],
            _ => terrain.pipelines.gbuffer(),
        };
        let mut pass = view.targets.gbuffer.begin(recorder);
        pass.set_bind_group(2, page_table, &[]);
        pass.set_bind_group(3, &terrain.material.group, &[]);
        let is_bare = view.output == Output::GroundAlbedo;
        let foliage = foliage.as_ref().filter(|_| !is_bare);
        // Objects go first, as they hide more of the costly ground than it hides of them.
        if !is_bare {
            objects.draw(&mut pass, &lists.objects.opaque);
        }
        pass.set_bind_group(0, &view.group, &[]);
        foliage.iter().for_each(|foliage| foliage.draw(&mut pass, lists.plants.meshes.iter()));
        pass.set_bind_group(3, &terrain.material.group, &[]);
        let draws = terrain.mesh.draw(&mut pass, &lists.patches, pipelines);
        // Hills hide most of the far forest.
        foliage.iter().for_each(|foliage| foliage.draw(&mut pass, lists.plants.impostors.iter()));
        draws
    }

    /// A still's samples are left out, so that their jitter asks for no new pages.
    fn record_feedback(&mut self, recorder: &mut Recorder, temporal: &TemporalFrame) {
        if let Some(requester) = &mut self.view.page_requester
            && !matches!(temporal.phase, TemporalPhase::Accumulating { .. })
        {
            let requests = self.view.targets.gbuffer.page_requests();
            requester.record_feedback(self.gpu, recorder, &self.shared.feedback, requests);
        }
    }

    fn update_sky(&mut self, recorder: &mut Recorder) {
        let FrameInputs { settings, viewpoint, environment, .. } = self.inputs;
        let camera = viewpoint.camera.position;
        let inputs = SkyInputs {
            atmosphere: &self.shared.atmosphere,
            settings,
            environment,
            camera,
            cloud_shadow: clouds::shadow_projection(environment, camera),
            flash: environment
                .flash
                .map(|flash| lightning::light(flash, camera))
                .unwrap_or_default(),
        };
        self.view.sky.update(self.gpu, recorder, inputs);
    }

    /// Finishes the sky, and returns the clouds as the camera sees them.
    fn draw_clouds(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        temporal: &TemporalFrame,
        has_clouds: bool,
    ) -> Result<TextureView> {
        profiling::function_scope!();
        let FrameInputs { settings, viewpoint, environment, .. } = self.inputs;
        let (gpu, View { targets, sky, .. }) = (self.gpu, &mut *self.view);
        if !has_clouds {
            targets.clouds = None;
            sky.finish(encoder, None)?;
            return Ok(gpu.blank_array.clone());
        }
        let noise = self.shared.cloud_noise.get_or_insert_with(|| CloudNoise::new(gpu));
        noise.bake(encoder, environment.cloud_altitudes().is_some())?;
        let clouds = targets.clouds.get_or_insert_with(|| {
            Clouds::new(gpu, settings, targets.size, noise, sky.multiple_scattering_lut())
        });
        let inputs =
            CloudInputs { settings, environment, temporal, camera: viewpoint.camera.position };
        let maps = clouds.draw_maps(encoder, inputs)?;
        sky.finish(encoder, Some(maps))?;
        if viewpoint.is_orthographic {
            return Ok(gpu.blank_array.clone());
        }
        clouds.draw(encoder, temporal, &targets.gbuffer.depth)
    }

    fn light(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        objects: &VisibleObjects,
        indirect: &TextureView,
        clouds: &TextureView,
        submersion: Option<Submersion>,
    ) -> Result<()> {
        profiling::function_scope!();
        let FrameInputs { settings, environment, .. } = self.inputs;
        let (gpu, View { targets, shadows, lightning, .. }) = (self.gpu, &mut *self.view);
        let occlusion = &if settings.ao {
            targets.ssao.get_or_insert_with(|| Ssao::new(gpu, targets.size)).draw(encoder)?.clone()
        } else {
            gpu.blank.clone()
        };
        lighting::draw(
            encoder,
            &targets.lit.view,
            ShadingInputs { shadows, occlusion, clouds, lamp_shadows: &shadows.maps.array },
            indirect,
        )?;
        if let Some(lightning) = lightning.as_ref().filter(|_| environment.flash.is_some()) {
            lightning.add_light(encoder, &targets.lit.view, clouds)?;
        }
        self.draw_forward(encoder, &objects.emissive, occlusion, clouds, None);
        if settings.reflections {
            lighting::draw_ssr(encoder, &mut self.view.targets.lit, indirect)?;
        }
        let water = self.draw_water(encoder, clouds, submersion)?;
        self.draw_forward(encoder, &objects.blended, occlusion, clouds, water.as_ref());
        Ok(())
    }

    fn draw_forward(
        &self,
        encoder: &mut PassEncoder<'_>,
        list: &ObjectDrawList,
        occlusion: &TextureView,
        clouds: &TextureView,
        water: Option<&WaterLayer>,
    ) {
        let View { targets, shadows, .. } = &*self.view;
        let shading =
            ShadingInputs { shadows, occlusion, clouds, lamp_shadows: &shadows.maps.array };
        let inputs =
            ForwardInputs { target: &targets.lit.view, gbuffer: &targets.gbuffer, shading, water };
        self.gpu_scene.objects.draw_forward(encoder, list, inputs);
    }

    fn draw_water(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        clouds: &TextureView,
        submersion: Option<Submersion>,
    ) -> Result<Option<WaterLayer>> {
        let FrameInputs { world, viewpoint, environment, .. } = self.inputs;
        let View { water: Some(water), targets, shadows, rain, output, .. } = self.view else {
            return Ok(None);
        };
        let inputs = WaterInputs {
            waters: WaterView::of(world),
            viewpoint,
            environment,
            submersion,
            gbuffer: &targets.gbuffer,
            shadows,
            lamp_shadows: &shadows.maps.array,
            clouds,
            rain_occlusion: rain
                .as_ref()
                .filter(|_| output.needs_light())
                .map(Rain::near_occlusion),
            ripple_seconds: rain::wrapped_clock(environment),
        };
        water.draw(encoder, &mut targets.lit, inputs)
    }

    /// TAA, and over its result the bolt and falling rain. Returns the picture.
    fn resolve_and_overlay(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        temporal: &TemporalFrame,
        submersion: Option<Submersion>,
    ) -> Result<TextureView> {
        profiling::function_scope!();
        let FrameInputs { settings, viewpoint, environment, .. } = self.inputs;
        let View { targets, rain, lightning, .. } = self.view;
        let (gbuffer, lit) = (&targets.gbuffer, &targets.lit.view);
        let is_falling =
            rain::falls(environment) && !viewpoint.is_orthographic && submersion.is_none();
        let rain = rain.as_ref().filter(|_| is_falling);
        if settings.taa {
            let taa = targets.taa.get_or_insert_with(|| Taa::new(self.gpu, targets.size));
            let is_flashing = environment.flash.or(temporal.previous.environment.flash).is_some();
            let resolved = taa.draw(encoder, TaaInputs { temporal, lit, is_flashing })?;
            if rain.is_none() && environment.flash.is_none() {
                return Ok(resolved.clone());
            }
            encoder.copy(resolved, lit);
        }
        if let (Some(lightning), Some(flash)) = (lightning, environment.flash) {
            let camera = viewpoint.camera.position;
            lightning.draw_bolt(encoder, BoltInputs { gbuffer, target: lit, flash, camera })?;
        }
        if let Some(rain) = rain {
            rain.draw_falling(encoder, gbuffer, lit)?;
        }
        Ok(lit.clone())
    }

    /// Exposure, bloom and tone mapping; or a debug view.
    fn present(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        temporal: &TemporalFrame,
        picture: &TextureView,
        clouds: &TextureView,
    ) -> Result<()> {
        profiling::function_scope!();
        let FrameInputs { world, settings, viewpoint, environment, target, .. } = self.inputs;
        let (view, camera) = (&mut *self.view, viewpoint.camera.position);
        let mut bloom = None;
        if view.output == Output::Lit {
            view.auto_exposure
                .measure(encoder, ExposureInputs { environment, temporal, picture })?;
            if settings.bloom {
                let chain =
                    view.targets.bloom.get_or_insert_with(|| Bloom::new(self.gpu, viewpoint.size));
                bloom = Some(chain.draw(encoder, picture)?);
            }
        }
        let inputs = PresentInputs {
            settings,
            output: view.output,
            target,
            format: view.format,
            lit: picture,
            cache: self
                .gpu_scene
                .terrain
                .virtual_texture
                .as_ref()
                .map(|pages| pages.albedo_plane()),
            page_requests: view.targets.gbuffer.page_requests(),
            exposure: &view.auto_exposure.exposure,
            bloom,
            clouds,
            heights: environment.heights,
            far: viewpoint.world_depths[1],
            cells: (view.output == Output::Cells)
                .then(|| CellMap::new(&CellView::lock(world), camera.xz())),
        };
        self.shared.presenter.draw(encoder, inputs)
    }
}
