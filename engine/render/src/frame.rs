//! The frame, from top to bottom. Only this file connects one feature to another.

use glam::Vec3Swizzles;
use rainshadow_world::internal::{Scene, ground, scene};
use rainshadow_world::{Settings, World};

use crate::atmosphere::Atmosphere;
use crate::error::Result;
use crate::gpu::{Gpu, MipMaker, Recorder, RenderPipeline};
use crate::ground::GroundSources;
use crate::lighting;
use crate::present::{Output, Presenter};
use crate::stage::Stage;
use crate::stats::FrameStats;
use crate::view::View;
use crate::viewpoint::Viewpoint;
use crate::virtual_texture::FeedbackPass;

/// The passes that do not depend on the world.
pub(crate) struct Passes {
    pub mips: MipMaker,
    pub atmosphere: Atmosphere,
    pub presenter: Presenter,
    feedback: FeedbackPass,
    lighting: RenderPipeline,
}

/// What one frame draws.
pub(crate) struct Subject<'a> {
    pub world: &'a World,
    pub viewpoint: Viewpoint,
    pub settings: &'a Settings,
    /// How many views share the page cache.
    pub views: usize,
}

impl Passes {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            mips: MipMaker::new(gpu),
            atmosphere: Atmosphere::new(gpu)?,
            presenter: Presenter::new(gpu, View::layout(gpu), Atmosphere::layout(gpu)),
            feedback: FeedbackPass::new(gpu)?,
            lighting: lighting::pipeline(gpu, &View::layout(gpu), &Atmosphere::layout(gpu))?,
        })
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        stage: &mut Stage,
        view: &mut View,
        subject: &Subject<'_>,
        target: &wgpu::TextureView,
    ) -> Result<FrameStats> {
        let Subject { world, viewpoint, settings, .. } = subject;
        let (scene, terrain, camera) = (scene(world), world.terrain(), viewpoint.camera.position);
        let mut recorder = Recorder::new(gpu, view.timer.as_ref());

        // Uploads.
        stage.follow_edits(gpu, &mut self.mips, scene)?;
        stage.sources.set_camera(gpu, ground(terrain), camera.xz());
        gpu.write(&view.uniform, &viewpoint.uniform());

        // Pages: layers, decals, compression.
        self.bake_pages(gpu, &mut recorder, stage, view, subject, scene)?;

        // Sky tables.
        self.atmosphere.record(
            gpu,
            &mut recorder,
            &mut view.sky,
            world.sun(),
            camera.y,
            terrain.height_range(),
        );

        // The terrain's patches, for the view and for each shadow map that is out of date.
        let detail = stage.mesh.begin_frame(ground(terrain), viewpoint);
        let patches =
            stage.mesh.select(ground(terrain), &detail, camera, viewpoint.clip_from_relative);
        let cascades = view.shadows.prepare(
            gpu,
            viewpoint,
            terrain,
            world.sun().direction(),
            detail.clearance,
            stage.shape_version,
        );
        let casters = Vec::from_iter(cascades.iter().map(|cascade| {
            let clip_from_relative = cascade.projection.clip_from_relative(camera);
            let detail = detail.no_finer_than_at(cascade.start / 2.0);
            (
                cascade.layer,
                clip_from_relative,
                stage.mesh.select(ground(terrain), &detail, camera, clip_from_relative),
            )
        }));
        stage.mesh.upload(gpu, camera, settings.vt.texels_per_metre);

        // Shadows.
        for (layer, clip_from_relative, casters) in &casters {
            let mut pass =
                view.shadows.maps.begin(gpu, &mut recorder, "shadows", *layer, *clip_from_relative);
            pass.set_bind_group(3, &stage.sources.group, &[]);
            stage.mesh.draw(&mut pass, casters, stage.pipelines.depth());
        }

        // G-buffer, and the pages that it asks for.
        let gbuffer = &view.targets.gbuffer;
        let mut pass = gbuffer.begin(&mut recorder);
        pass.set_bind_group(0, &view.group, &[]);
        pass.set_bind_group(2, view.viewer.as_ref().map(|(_, viewer)| &viewer.table.group), &[]);
        pass.set_bind_group(3, &stage.sources.group, &[]);
        let pipelines = if view.output == Output::Lod {
            [&stage.pipelines.lod; 3]
        } else {
            stage.pipelines.gbuffer()
        };
        let terrain_draws = stage.mesh.draw(&mut pass, &patches, pipelines);
        drop(pass);
        if let Some((_, viewer)) = &mut view.viewer {
            viewer.record_feedback(gpu, &mut recorder, &self.feedback, gbuffer.page_requests());
        }

        // Lighting and sky.
        let groups = [&view.group, &gbuffer.group, &view.sky.group, &view.shadows.group];
        recorder.fullscreen_pass("lighting", &view.targets.lit, &self.lighting, &groups);

        // Tone mapping, or a data view.
        let cache = stage.pages.as_ref().map(|pages| pages.albedo_plane());
        let own = self.presenter.bind(
            gpu,
            &view.targets.lit,
            cache,
            terrain.height_range(),
            viewpoint.terrain_depths[1],
        );
        let pipeline = self.presenter.pipeline(gpu, view.output, view.format)?;
        recorder.fullscreen_pass(
            "present",
            target,
            pipeline,
            &[&view.group, &gbuffer.group, &view.sky.group, &own],
        );

        recorder.submit(gpu, view.timer.as_mut());
        Ok(FrameStats {
            is_settled: view.shadows.is_settled()
                && stage.pages.as_ref().is_none_or(|pages| pages.is_settled),
            pages: stage.pages.as_ref().map(|pages| pages.stats),
            terrain_triangles: patches.triangles(),
            terrain_draws,
        })
    }

    fn bake_pages(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        stage: &mut Stage,
        view: &mut View,
        subject: &Subject<'_>,
        scene: &Scene,
    ) -> Result<()> {
        let Stage { pages: Some(pages), sources, decals, .. } = stage else { return Ok(()) };
        view.viewer.take_if(|(owner, _)| *owner != stage.id);
        let (_, viewer) = view.viewer.get_or_insert_with(|| (stage.id, pages.create_viewer(gpu)));
        if std::mem::replace(&mut view.shape_version, stage.shape_version) != stage.shape_version {
            viewer.scene_changed();
        }
        pages.follow_shaders(decals.version());

        decals.begin_frame();
        let gather_decals = |page| decals.add_page(gpu, &mut self.mips, scene, page);
        pages.prepare(
            gpu,
            (scene, sources),
            (viewer, &subject.viewpoint),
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
