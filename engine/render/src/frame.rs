//! The frame, from top to bottom. Only this file connects one feature to another.

use glam::Vec3Swizzles;
use rainshadow_world::internal::{Shown, ground, scene};
use rainshadow_world::{Settings, World};
use wgpu::TextureView;

use crate::atmosphere::Atmosphere;
use crate::canvas::{Canvas, Effects};
use crate::clouds::{self, CloudNoise, Clouds};
use crate::error::Result;
use crate::foliage::Growth;
use crate::gpu::{Gpu, MipMaker, Recorder, colour_target};
use crate::ground::GroundSources;
use crate::host::{Frame, PassPoint};
use crate::lighting::{self, LIGHTING};
use crate::lightning::{self, Lightning};
use crate::moment::Moment;
use crate::objects::{ObjectList, Population};
use crate::post::{Antialiasing, Bloom, CellMap, Output, PageMaps, Presenter, Sources};
use crate::rain::{self, Rain};
use crate::selection::{Seen, Selection};
use crate::stage::Stage;
use crate::stats::FrameStats;
use crate::streaming::Cells;
use crate::temporal::{Beat, Phase, Signature};
use crate::view::{Targets, View};
use crate::viewpoint::Viewpoint;
use crate::virtual_texture::FeedbackPass;
use crate::water::{self, Water};

/// The Y of a light's direction below which it reaches no mountain top.
const LOWEST_LIGHT: f64 = -0.07;

/// The passes that do not depend on the world.
pub(crate) struct Passes {
    pub mips: MipMaker,
    pub atmosphere: Atmosphere,
    pub presenter: Presenter,
    pub cloud_noise: Option<CloudNoise>,
    pub page_maps: PageMaps,
    feedback: FeedbackPass,
    effects: Effects,
}

/// What one frame draws.
pub(crate) struct Subject<'a> {
    pub world: &'a World,
    pub settings: &'a Settings,
    pub viewpoint: Viewpoint,
    pub moment: Moment,
    pub cells: Cells,
    /// How many views share the page cache.
    pub views: usize,
}

impl Subject<'_> {
    pub fn population(&self) -> Population<'_> {
        Population { added: &scene(self.world).objects, shown: &self.cells.shown }
    }
}

impl Passes {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let mut effects = Effects::default();
        effects.prepare(gpu, &LIGHTING)?;
        Ok(Self {
            mips: MipMaker::new(gpu),
            atmosphere: Atmosphere::new(gpu)?,
            presenter: Presenter::new(gpu),
            cloud_noise: None,
            page_maps: PageMaps::default(),
            feedback: FeedbackPass::new(gpu)?,
            effects,
        })
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        stage: &mut Stage,
        view: &mut View,
        subject: &Subject<'_>,
        (target, host): (&TextureView, &mut dyn FnMut(&mut Frame<'_>)),
    ) -> Result<FrameStats> {
        let Subject { world, settings, viewpoint, moment, cells, .. } = subject;
        let (scene, terrain, camera) = (scene(world), world.terrain(), viewpoint.camera.position);
        let output = view.output;
        let is_wet = rain::lies_on_surfaces(moment) && water::around_camera(subject).is_none()
            || output == Output::RainExposure;
        let has_clouds = clouds::are_present(moment) && output.needs_light();
        let mut recorder = Recorder::new(gpu, view.timer.as_ref());

        // Uploads.
        stage.sources.begin_frame(gpu, ground(terrain), camera.xz());
        let lit_cells = cells.shown.iter().filter(|shown| Shown::is_dominant(shown.dither));
        let lamps = scene.lights.values().chain(lit_cells.flat_map(|shown| &shown.content.lamps));
        let lamps = lamps.filter(|_| settings.lights);
        view.lamps.upload(gpu, lamps, viewpoint, moment.pre_exposure());
        let versions =
            [scene.revision(), stage.shape_version, cells.picture_version, view.host_version];
        let signature =
            Signature { viewpoint: *viewpoint, moment: *moment, output, stage: stage.id, versions };

        // Plants that have been placed since the last frame.
        let earlier_clock = view.timeline.last().map_or(moment.clock, |then| then.moment.clock);
        let growth = stage
            .foliage
            .as_mut()
            .map(|foliage| foliage.begin_frame(gpu, &mut self.mips, subject, earlier_clock))
            .transpose()?;
        if let (Some((_, viewer)), Some(Growth::Arriving)) = (&mut view.viewer, growth) {
            viewer.scene_changed();
        }

        // Pages: layers, decals, compression.
        self.bake_pages(gpu, &mut recorder, stage, view, subject, &signature)?;
        let pages = stage.pages.as_ref().zip(view.viewer.as_ref());
        cells.answer_visits(|visit| {
            pages.is_none_or(|(pages, (_, viewer))| pages.is_warm(viewer, visit))
        });

        // Shadows and shelter, where their maps are out of date.
        let (seen, are_shadows_settled) = draw_depth_maps(
            gpu,
            &mut recorder,
            stage,
            view,
            subject,
            is_wet || rain::falls(moment),
        )?;
        let is_streamed = are_shadows_settled
            && cells.is_settled
            && growth != Some(Growth::Arriving)
            && stage.pages.as_ref().is_none_or(|pages| pages.is_settled);
        let is_antialiased = settings.taa && output.is_picture();
        let beat =
            view.timeline.next(signature, terrain, is_streamed, [is_antialiased, has_clouds]);
        let uniform = viewpoint.uniform(&beat, moment, terrain);
        gpu.write(&view.uniform, &uniform);
        view.clip_from_relative = uniform.clip_from_relative;
        let mut call_host = |point, recorder: &mut Recorder, view: &View| {
            host(&mut Frame { point, recorder, targets: &view.targets, view: &view.group })
        };

        // G-buffer, and the pages that it asks for.
        let terrain_draws = draw_gbuffer(&mut recorder, stage, view, &seen);
        call_host(PassPoint::AfterGBuffer, &mut recorder, view);
        if let (Some((_, viewer)), Phase::Cut | Phase::Live | Phase::Final) =
            (&mut view.viewer, beat.phase)
        {
            viewer.record_feedback(
                gpu,
                &mut recorder,
                &self.feedback,
                view.targets.gbuffer.page_requests(),
            );
        }

        // Sky tables.
        let flash = moment.flash.map(|flash| lightning::light(flash, camera)).unwrap_or_default();
        let lights = (clouds::shadow(moment, camera), flash);
        view.sky.update((gpu, &mut recorder, &self.atmosphere), settings, moment, camera, lights);
        let mut canvas = Canvas {
            gpu,
            recorder,
            effects: &mut self.effects,
            view: view.group.clone(),
            subject: view.targets.gbuffer.group.clone(),
            sky: view.sky.clear_group.clone(),
        };

        // Rain on surfaces.
        if let Some(rain) = view.rain.as_mut().filter(|_| is_wet) {
            rain.wet_surfaces(&mut canvas, &mut view.targets.gbuffer)?;
        }

        // Clouds, and the ambient light.
        let noise =
            has_clouds.then(|| self.cloud_noise.get_or_insert_with(|| CloudNoise::new(gpu)));
        let clouds = draw_clouds(&mut canvas, view, subject, &beat, noise)?;

        if output.needs_light() {
            light(&mut canvas, stage, view, subject, &clouds, &seen)?;
        } else if let (Some(water), Output::Height | Output::Depth) = (&mut view.water, output) {
            water.draw(&mut canvas, subject, &mut view.targets, (&view.shadows, &clouds), None)?;
        }
        let (mut picture, mut bloom) = (view.targets.lit.clone(), None);
        if output.is_picture() {
            call_host(PassPoint::AfterLighting, &mut canvas.recorder, view);
            picture = finish_picture(&mut canvas, view, subject, &beat)?;
        }
        if output == Output::Lit {
            view.meter.measure(&mut canvas, moment, &beat, &picture)?;
            if settings.bloom {
                let chain =
                    view.targets.bloom.get_or_insert_with(|| Bloom::new(gpu, viewpoint.size));
                bloom = Some(chain.draw(&mut canvas, &picture)?);
            }
        }

        // Tone mapping, or a data view.
        let sources = Sources {
            lit: &picture,
            cache: stage.pages.as_ref().map(|pages| pages.albedo_plane()),
            exposure: &view.meter.exposure,
            bloom,
            clouds: &clouds,
            heights: moment.heights,
            far: viewpoint.world_depths[1],
            cells: (output == Output::Cells).then(|| CellMap::new(&scene.streamer(), camera.xz())),
        };
        self.presenter.draw(&mut canvas, settings, (output, view.format, target), sources)?;

        canvas.recorder.submit(gpu, view.timer.as_mut());
        let objects = [&seen.solid, &seen.glowing, &seen.blended];
        let [plants_resident, foliage_bytes] =
            stage.foliage.as_ref().map_or([0; 2], |foliage| foliage.usage());
        let [mesh_bytes, mesh_pool_bytes] = stage.objects.models.pool.usage();
        Ok(FrameStats {
            streaming: cells.stats,
            streaming_time: cells.time,
            mesh_bytes,
            mesh_pool_bytes,
            is_settled: beat.is_settled(),
            pages: stage.pages.as_ref().map(|pages| pages.stats),
            terrain_triangles: seen.patches.triangles(),
            terrain_draws,
            object_triangles: objects.iter().map(|list| list.triangles()).sum(),
            object_draws: objects.iter().map(|list| list.draws()).sum(),
            plants_resident,
            plants_considered: seen.plants.considered,
            foliage_bytes,
            cloud_bytes: view.targets.clouds.as_ref().map_or(0, |clouds| clouds.bytes),
        })
    }

    fn bake_pages(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        stage: &mut Stage,
        view: &mut View,
        subject: &Subject<'_>,
        signature: &Signature,
    ) -> Result<()> {
        let scene = scene(subject.world);
        let Stage { pages: Some(pages), sources, decals, .. } = stage else { return Ok(()) };
        view.viewer.take_if(|(owner, _)| *owner != stage.id);
        let (_, viewer) = view.viewer.get_or_insert_with(|| (stage.id, pages.create_viewer(gpu)));
        let shape_version =
            [stage.shape_version, scene.objects.revision(), subject.cells.caster_version];
        if std::mem::replace(&mut view.shape_version, shape_version) != shape_version
            || view.timeline.comes_to_rest(signature)
        {
            viewer.scene_changed();
        }
        pages.follow_shaders(decals.version());

        decals.begin_frame();
        let gather_decals = |page| decals.add_page(gpu, &mut self.mips, scene, page);
        pages.prepare(
            gpu,
            (scene, &mut *sources),
            (viewer, &subject.viewpoint, &subject.cells.visits),
            subject.views,
            gather_decals,
        )?;
        decals.upload(gpu, &GroundSources::layout(gpu))?;
        pages.record(recorder, sources, |recorder, targets, batch| {
            decals.record(recorder, targets, &sources.group, batch)
        });
        Ok(())
    }
}

/// Returns what the camera sees, and whether the shadows are those of a camera at rest.
fn draw_depth_maps(
    gpu: &Gpu,
    recorder: &mut Recorder,
    stage: &mut Stage,
    view: &mut View,
    subject: &Subject<'_>,
    needs_shelter: bool,
) -> Result<(Seen, bool)> {
    let Subject { settings, viewpoint, moment, .. } = subject;
    let mut selection = Selection::new(gpu, stage, subject, &mut view.objects)?;
    let key = Some(moment.key_light().0).filter(|direction| direction.y > LOWEST_LIGHT);
    let mut is_settled = selection.add_shadows(stage, &mut view.shadows, key)?;
    if let Some(flash) = moment.flash {
        let lightning =
            view.lightning.get_or_insert_with(|| Lightning::new(gpu, &settings.shadows));
        let direction = lightning::direction(&flash.strike, viewpoint.camera.position);
        is_settled &= selection.add_shadows(stage, &mut lightning.shadows, Some(direction))?;
    }
    if needs_shelter {
        selection.add_shelter(stage, view.rain.get_or_insert_with(|| Rain::new(gpu)))?;
    }
    if scene(subject.world).waters.bodies.is_empty() {
        view.water = None;
    } else {
        selection.add_hulls(stage, &mut view.water.get_or_insert_with(|| Water::new(gpu)).wake)?;
    }
    let pages = view.viewer.as_ref().map(|(_, viewer)| &viewer.table.group);
    Ok((selection.draw_depth_maps(recorder, stage, pages), is_settled))
}

/// Returns the terrain's draw calls.
fn draw_gbuffer(recorder: &mut Recorder, stage: &Stage, view: &mut View, seen: &Seen) -> u32 {
    let mut pass = view.targets.gbuffer.begin(recorder);
    pass.set_bind_group(0, &view.group, &[]);
    pass.set_bind_group(2, view.viewer.as_ref().map(|(_, viewer)| &viewer.table.group), &[]);
    pass.set_bind_group(3, &stage.sources.group, &[]);
    let pipelines = if view.output == Output::Lod {
        [&stage.pipelines.lod; 3]
    } else {
        stage.pipelines.gbuffer()
    };
    // Objects go first, as they hide more of the costly ground than it hides of them.
    stage.objects.draw(&mut pass, &seen.solid);
    stage.foliage.iter().for_each(|foliage| foliage.draw(&mut pass, seen.plants.meshes.iter()));
    pass.set_bind_group(3, &stage.sources.group, &[]);
    let draws = stage.mesh.draw(&mut pass, &seen.patches, pipelines);
    // Hills hide most of the far forest.
    stage.foliage.iter().for_each(|foliage| foliage.draw(&mut pass, seen.plants.impostors.iter()));
    draws
}

/// Finishes the sky, and returns the picture of the clouds. Without `noise` there are none.
fn draw_clouds(
    canvas: &mut Canvas<'_>,
    View { targets, sky, .. }: &mut View,
    Subject { settings, viewpoint, moment, .. }: &Subject<'_>,
    beat: &Beat,
    noise: Option<&mut CloudNoise>,
) -> Result<TextureView> {
    let gpu = canvas.gpu;
    let Some(noise) = noise else {
        targets.clouds = None;
        sky.finish(canvas, None)?;
        return Ok(gpu.blank_array.clone());
    };
    noise.bake(canvas, moment.cloud_altitudes().is_some())?;
    let clouds = targets.clouds.get_or_insert_with(|| {
        Clouds::new(gpu, settings, targets.size, noise, sky.scattering_table())
    });
    let maps = clouds.surround(canvas, settings, (moment, beat), viewpoint.camera.position)?;
    sky.finish(canvas, Some(maps))?;
    if viewpoint.is_orthographic {
        return Ok(gpu.blank_array.clone());
    }
    clouds.draw(canvas, beat, &targets.gbuffer.depth)
}

/// Ambient occlusion, lighting and sky, lightning, emitted light, reflections, water, blended objects.
fn light(
    canvas: &mut Canvas<'_>,
    stage: &Stage,
    View { targets, shadows, lightning, water, rain, .. }: &mut View,
    subject @ Subject { settings, moment, .. }: &Subject<'_>,
    clouds: &TextureView,
    seen: &Seen,
) -> Result<()> {
    let gpu = canvas.gpu;
    let occlusion = if settings.ao {
        targets.screen_lighting.occlusion(canvas, targets.size)?
    } else {
        gpu.blank.clone()
    };
    let inputs = lighting::inputs(shadows, &occlusion, clouds);
    let group = gpu.bind_again(&canvas.effects.prepare(gpu, &LIGHTING)?.1, &inputs);
    let forward = |canvas: &mut Canvas<'_>, targets: &Targets, objects: &ObjectList| {
        if objects.draws() > 0 {
            let lit = [colour_target(&targets.lit, false)];
            let mut pass =
                canvas.recorder.render_pass("forward", &lit, targets.gbuffer.depth_test());
            pass.set_bind_group(0, &canvas.view, &[]);
            pass.set_bind_group(2, &canvas.sky, &[]);
            pass.set_bind_group(3, &group, &[]);
            stage.objects.draw(&mut pass, objects);
        }
    };
    canvas.draw(&LIGHTING, &[&targets.lit], &inputs)?;
    if let (Some(lightning), Some(_)) = (lightning, moment.flash) {
        lightning.add_light(canvas, &targets.lit, clouds)?;
    }
    forward(canvas, targets, &seen.glowing);
    if settings.reflections {
        targets.screen_lighting.add_reflections(canvas, targets.size, &mut targets.lit)?;
    }
    if let Some(water) = water {
        water.draw(canvas, subject, targets, (shadows, clouds), rain.as_ref())?;
    }
    forward(canvas, targets, &seen.blended);
    Ok(())
}

/// Anti-aliasing, and then what is too thin and quick for it: falling rain, and the bolt.
fn finish_picture(
    canvas: &mut Canvas<'_>,
    View { targets, rain, lightning, .. }: &mut View,
    subject @ Subject { settings, viewpoint, moment, .. }: &Subject<'_>,
    beat: &Beat,
) -> Result<TextureView> {
    let rain = rain.as_ref().filter(|_| {
        rain::falls(moment) && !viewpoint.is_orthographic && water::around_camera(subject).is_none()
    });
    if settings.taa {
        let antialiasing =
            targets.antialiasing.get_or_insert_with(|| Antialiasing::new(canvas.gpu, targets.size));
        let is_flashing = moment.flash.or(beat.earlier.moment.flash).is_some();
        let smooth = antialiasing.draw(canvas, beat, &targets.lit, is_flashing)?;
        if rain.is_none() && moment.flash.is_none() {
            return Ok(smooth.clone());
        }
        canvas.copy(smooth, &targets.lit);
    }
    if let (Some(lightning), Some(flash)) = (lightning, moment.flash) {
        lightning.draw_bolt(
            canvas,
            &targets.gbuffer,
            &targets.lit,
            flash,
            viewpoint.camera.position,
        )?;
    }
    if let Some(rain) = rain {
        rain.draw_falling(canvas, &targets.gbuffer, &targets.lit)?;
    }
    Ok(targets.lit.clone())
}
