//! The frame of a deferred renderer, from top to bottom.
//!
//! wgpu places its own barriers, so there is no render graph: [`FrameContext::draw`] is the order of
//! the passes, and its steps follow in that order. Only this module connects one feature to another,
//! by handing what one has made to the next in a struct of inputs.

mod camera;
mod context;
mod depth_maps;
mod effects;
mod indirect;
mod lamps;
mod streaming;
mod visibility;

use glam::Vec3Swizzles;
use rainshadow_gpu::Recorder;
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::decals::DecalView;
use rainshadow_world::views::foliage::FoliageView;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::views::water::WaterView;
use wgpu::TextureView;

use crate::atmosphere::SkyInputs;
use crate::clouds::{self, CloudInputs, CloudNoise, Clouds};
use crate::error::Result;
use crate::fog::{FogInputs, VolumetricFog};
use crate::foliage::{FoliageInputs, ImpostorCullInputs, Trampler, trample_bounds};
use crate::frame_data::{
    FrameMotion, GeometryVersions, Output, TemporalFrame, TemporalInputs, TemporalPhase,
};
use crate::gi::IndirectLight;
use crate::host::{Frame, PassPoint};
use crate::lighting::{self, Gtao};
use crate::lightning::{self, BoltInputs};
use crate::objects::{ForwardInputs, ObjectDrawList, VisibleObjects};
use crate::pass::{
    LightPasses, PassEncoder, ScreenPipelines, ShadingInputs, ViewUniform, WaterLayer,
};
use crate::post::{Taa, TaaInputs, Upscaler};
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
        let has_froxels = settings.fog
            && settings.volumetric_fog
            && output.is_picture()
            && !viewpoint.is_orthographic;
        let mut encoder = self.create_encoder(pipelines);

        // Prepare: streaming, uploads, and the pages of the virtual texture.
        let key = self.key(0);
        let motion = self.view.temporal.begin(&key, world.terrain());
        let cells = stream_cells(self.gpu, self.gpu_scene, self.view, world, (&key, motion))?;
        let key = self.key(cells.picture_version);
        let camera = viewpoint.camera.position.xz();
        self.gpu_scene.terrain.material.begin_frame(
            self.gpu,
            TerrainView::of(world).data(),
            camera,
        );
        let are_plants_settled = self.update_foliage()?;
        let are_pages_settled = self.bake_pages(&mut encoder.recorder, &cells, motion)?;

        // Depth: what the shadow, rain occlusion and hull maps lack, culling, and then those maps.
        let cdlod =
            self.gpu_scene.terrain.mesh.begin_frame(TerrainView::of(world).data(), viewpoint);
        if self.gpu_scene.terrain.mesh.has_changed_level() {
            self.gpu_scene.spoil_depth_maps();
        }
        let is_ground_settled = are_pages_settled
            && self.gpu_scene.terrain.has_its_heights()
            && self.view.water.as_ref().is_none_or(water::Water::is_settled);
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
        let has_probes = self.view.targets.gi.is_some();
        let inputs = TemporalInputs {
            key,
            motion,
            is_streamed: is_streamed && self.gpu_scene.objects.characters.is_settled(),
            is_antialiased: settings.taa && output.is_picture(),
            has_noise: has_clouds || has_froxels,
        };
        let temporal =
            self.advance_history(LightPasses { has_probes, has_froxels, has_clouds }, inputs);

        // Surfaces: the G-buffer, and the pages that it asks for.
        let terrain_draws = self.draw_gbuffer(&mut encoder.recorder, &lists);
        host(&mut self.lend(PassPoint::AfterGBuffer, &mut encoder.recorder));
        self.record_feedback(&mut encoder.recorder, &temporal);

        // Weather: the sky's LUTs, rain on surfaces, clouds and the ambient light.
        self.update_sky(&mut encoder.recorder);
        if let Some(rain) = self.view.rain.as_mut().filter(|_| is_wet) {
            rain.wet_surfaces(&mut encoder, &mut self.view.targets.gbuffer)?;
        } else if !rain::lies_on_surfaces(environment) {
            self.view.targets.gbuffer.release_rewritten();
        }
        let clouds = self.draw_clouds(&mut encoder, &temporal, has_clouds)?;

        // Light: probes, fog, GTAO, deferred shading, lightning, emission, SSR, water and blended objects.
        if output.needs_light() {
            let indirect = self.draw_indirect_light(&mut encoder, &temporal)?;
            self.draw_fog(&mut encoder, &temporal, has_froxels)?;
            self.light(&mut encoder, &lists.objects, &indirect, &clouds, submersion)?;
        } else if matches!(output, Output::Height | Output::Depth) {
            self.draw_water(&mut encoder, &clouds, submersion, false)?;
        }

        // Post: the lens, TAA, what is too thin and quick for it, the shutter, and tone mapping.
        let mut picture = self.view.targets.lit.view.clone();
        if output.is_picture() {
            host(&mut self.lend(PassPoint::AfterLighting, &mut encoder.recorder));
            self.defocus(&mut encoder, &temporal)?;
            picture = self.resolve_and_overlay(&mut encoder, &temporal, submersion)?;
            picture = self.draw_particles(&mut encoder, &clouds, picture)?;
            picture = self.blur_motion(&mut encoder, &key, &temporal, picture)?;
        }
        self.present(&mut encoder, &temporal, &picture, &clouds)?;
        self.draw_debug_shapes(&mut encoder)?;

        encoder.recorder.submit(self.gpu, self.shared.timer.as_ref());
        Ok(self.stats(&cells, &lists, terrain_draws, temporal.is_settled()))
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
    fn advance_history(&mut self, passes: LightPasses, inputs: TemporalInputs) -> TemporalFrame {
        let FrameInputs { world, settings, viewpoint, environment, .. } = self.inputs;
        let temporal = self.view.temporal.next(inputs);
        let uniform = ViewUniform::new(viewpoint, &temporal, environment, TerrainView::of(world))
            .with_settings(settings, passes);
        self.gpu.write(&self.view.uniform, &uniform);
        self.view.clip_from_relative = uniform.clip_from_relative;
        temporal
    }

    /// Returns the terrain's draw calls.
    fn draw_gbuffer(&mut self, recorder: &mut Recorder, lists: &DrawLists) -> u32 {
        profiling::function_scope!();
        let (GpuScene { terrain, objects, foliage, .. }, view) =
            (&mut *self.gpu_scene, &mut *self.view);
        let page_table = view.page_requester.as_ref().map(|requester| &requester.table.group);
        let pipelines = match view.output {
            Output::Lod => [&terrain.pipelines.lod; 4],
            _ => terrain.pipelines.gbuffer(),
        };
        let mut pass = view.targets.gbuffer.begin(recorder);
        pass.set_bind_group(2, page_table, &[]);
        pass.set_bind_group(3, &terrain.material.group, &[]);
        let is_bare = view.output == Output::GroundAlbedo;
        let foliage = foliage.as_mut().filter(|_| !is_bare);
        // Objects go first, as they hide more of the costly ground than it hides of them.
        if !is_bare {
            objects.draw(&mut pass, &lists.objects.opaque);
        }
        pass.set_bind_group(0, &view.group, &[]);
        foliage.iter().for_each(|foliage| foliage.draw(&mut pass, lists.plants.meshes.iter()));
        pass.set_bind_group(3, &terrain.material.group, &[]);
        let draws = terrain.mesh.draw(&mut pass, &lists.patches, pipelines);
        drop(pass);
        // These hide much of the far forest, so its impostors are culled only now.
        if let Some(foliage) = foliage.filter(|_| !lists.plants.impostors.is_empty()) {
            let gbuffer = &view.targets.gbuffer;
            let inputs = ImpostorCullInputs {
                view: &view.uniform,
                depth: &gbuffer.depth,
                pages: page_table,
            };
            foliage.cull_impostors(self.gpu, recorder, inputs);
            let mut pass = gbuffer.resume(recorder, "gbuffer");
            pass.set_bind_group(0, &view.group, &[]);
            foliage.draw(&mut pass, lists.plants.impostors.iter());
        }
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

    /// Fills the froxels, and hands them to every pass that follows.
    fn draw_fog(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        temporal: &TemporalFrame,
        has_froxels: bool,
    ) -> Result<()> {
        let FrameInputs { viewpoint, environment, .. } = self.inputs;
        let lamp_shadows = &self.view.lamp_shadow_maps().clone();
        let View { size, targets, shadows, sky, .. } = self.view;
        if !has_froxels {
            targets.fog = None;
            return Ok(());
        }
        let inputs = FogInputs {
            temporal,
            anchor: viewpoint.camera.position.xz() - environment.drift,
            rainfall: environment.weather.rainfall,
            depth: &targets.gbuffer.depth,
            shadows,
            lamp_shadows,
            probes: targets.gi.as_ref().map(IndirectLight::buffers),
        };
        let fog =
            targets.fog.get_or_insert_with(|| VolumetricFog::new(self.gpu, targets.size, *size));
        let froxels = fog.draw(encoder, inputs)?;
        sky.add_froxels(encoder, froxels);
        Ok(())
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
        let lamp_shadows = &self.view.lamp_shadow_maps().clone();
        let (gpu, View { targets, shadows, lightning, .. }) = (self.gpu, &mut *self.view);
        let occlusion = &if settings.ao {
            targets.gtao.get_or_insert_with(|| Gtao::new(gpu, targets.size)).draw(encoder)?.clone()
        } else {
            gpu.blank.clone()
        };
        lighting::draw(
            encoder,
            &targets.lit.view,
            ShadingInputs { shadows, occlusion, clouds, lamp_shadows },
            indirect,
        )?;
        if let Some(lightning) = lightning.as_ref().filter(|_| environment.flash.is_some()) {
            lightning.add_light(encoder, &targets.lit.view, clouds, indirect)?;
        }
        self.draw_forward(encoder, &objects.emissive, clouds, None);
        if settings.reflections {
            lighting::draw_ssr(encoder, &mut self.view.targets.lit, indirect)?;
        }
        let water = self.draw_water(encoder, clouds, submersion, !objects.blended.is_empty())?;
        self.draw_forward(encoder, &objects.blended, clouds, water.as_ref());
        Ok(())
    }

    fn draw_forward(
        &self,
        encoder: &mut PassEncoder<'_>,
        list: &ObjectDrawList,
        clouds: &TextureView,
        water: Option<&WaterLayer>,
    ) {
        let (View { targets, shadows, .. }, lamp_shadows) =
            (&*self.view, self.view.lamp_shadow_maps());
        let shading = ShadingInputs { shadows, occlusion: &self.gpu.blank, clouds, lamp_shadows };
        let inputs =
            ForwardInputs { target: &targets.lit.view, gbuffer: &targets.gbuffer, shading, water };
        self.gpu_scene.objects.draw_forward(encoder, list, inputs);
    }

    fn draw_water(
        &mut self,
        encoder: &mut PassEncoder<'_>,
        clouds: &TextureView,
        submersion: Option<Submersion>,
        wants_layer: bool,
    ) -> Result<Option<WaterLayer>> {
        let FrameInputs { world, settings, viewpoint, environment, .. } = self.inputs;
        let lamp_shadows = &self.view.lamp_shadow_maps().clone();
        let View { water: Some(water), targets, shadows, rain, output, .. } = self.view else {
            return Ok(None);
        };
        let inputs = WaterInputs {
            waters: WaterView::of(world),
            terrain: TerrainView::of(world),
            version: WorldVersion::of(world),
            cascades: settings.sea_cascades,
            viewpoint,
            environment,
            submersion,
            wants_layer,
            gbuffer: &targets.gbuffer,
            shadows,
            lamp_shadows,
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
        let lamp_shadows = &self.view.lamp_shadow_maps().clone();
        let View { size, targets, rain, lightning, .. } = self.view;
        let (gbuffer, lit) = (&targets.gbuffer, &targets.lit.view.clone());
        let is_falling =
            rain::falls(environment) && !viewpoint.is_orthographic && submersion.is_none();
        let rain = rain.as_ref().filter(|_| is_falling);
        if settings.taa {
            let is_flashing = environment.flash.or(temporal.previous.environment.flash).is_some();
            let (inputs, drawn) = (TaaInputs { temporal, is_flashing }, targets.size);
            let resolved = if drawn == *size {
                targets.taa.get_or_insert_with(|| Taa::new(self.gpu, drawn)).draw(
                    encoder,
                    &mut targets.lit,
                    inputs,
                )?
            } else {
                let upscaler = || Upscaler::new(self.gpu, drawn, *size);
                targets.upscaler.get_or_insert_with(upscaler).draw(encoder, lit, inputs)?
            };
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
            rain.draw_falling(encoder, gbuffer, lamp_shadows, lit)?;
        }
        Ok(lit.clone())
    }
}
