//! The frame, from top to bottom. Only this file connects one feature to another.

use glam::{DMat4, Vec3Swizzles};
use rainshadow_world::World;
use rainshadow_world::internal::{Scene, ground, scene};

use crate::atmosphere::Atmosphere;
use crate::error::Result;
use crate::gpu::{Gpu, MipMaker, Recorder, RenderPipeline, colour_target};
use crate::ground::GroundSources;
use crate::lighting;
use crate::objects::ObjectList;
use crate::present::{Output, Presenter};
use crate::stage::Stage;
use crate::stats::FrameStats;
use crate::terrain::DrawList;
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
        let Subject { world, viewpoint, .. } = subject;
        let (scene, terrain, camera) = (scene(world), world.terrain(), viewpoint.camera.position);
        let mut recorder = Recorder::new(gpu, view.timer.as_ref());

        // Uploads.
        stage.follow_edits(gpu, &mut self.mips, scene)?;
        stage.sources.begin_frame(gpu, ground(terrain), camera.xz());
        gpu.write(
            &view.uniform,
            &viewpoint.uniform(&view.earlier.replace(*viewpoint).unwrap_or(*viewpoint), terrain),
        );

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

        // What the view sees, and what casts into each shadow map that is out of date.
        let Selection { patches, solid, forward, casters } = select(gpu, stage, view, subject)?;

        // Shadows.
        for Casters { layer, clip_from_relative, patches, objects } in &casters {
            let mut pass =
                view.shadows.maps.begin(gpu, &mut recorder, "shadows", *layer, *clip_from_relative);
            pass.set_bind_group(3, &stage.sources.group, &[]);
            stage.mesh.draw(&mut pass, patches, stage.pipelines.depth());
            stage.objects.draw(&mut pass, objects);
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
        // Objects go first, as they hide more of the costly ground than it hides of them.
        stage.objects.draw(&mut pass, &solid);
        let terrain_draws = stage.mesh.draw(&mut pass, &patches, pipelines);
        drop(pass);
        if let Some((_, viewer)) = &mut view.viewer {
            viewer.record_feedback(gpu, &mut recorder, &self.feedback, gbuffer.page_requests());
        }

        // Lighting and sky.
        let groups = [&view.group, &gbuffer.group, &view.sky.group, &view.shadows.group];
        recorder.fullscreen_pass("lighting", &view.targets.lit, &self.lighting, &groups);

        // Emitted light and blended objects.
        if forward.draws() > 0 {
            let mut pass = recorder.render_pass(
                "forward",
                &[colour_target(&view.targets.lit, false)],
                gbuffer.depth_test(),
            );
            [0, 2, 3]
                .into_iter()
                .for_each(|index| pass.set_bind_group(index, groups[index as usize], &[]));
            stage.objects.draw(&mut pass, &forward);
        }

        // Tone mapping, or a data view.
        let cache = stage.pages.as_ref().map(|pages| pages.albedo_plane());
        let own = self.presenter.bind(
            gpu,
            &view.targets.lit,
            cache,
            terrain.height_range(),
            viewpoint.world_depths[1],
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
            object_triangles: solid.triangles() + forward.triangles(),
            object_draws: solid.draws() + forward.draws(),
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
        let shape_version = [stage.shape_version, scene.objects.revision()];
        if std::mem::replace(&mut view.shape_version, shape_version) != shape_version {
            viewer.scene_changed();
        }
        pages.follow_shaders(decals.version());

        decals.begin_frame();
        let gather_decals = |page| decals.add_page(gpu, &mut self.mips, scene, page);
        pages.prepare(
            gpu,
            (scene, &mut *sources),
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

struct Selection {
    patches: DrawList,
    solid: ObjectList,
    forward: ObjectList,
    casters: Vec<Casters>,
}

struct Casters {
    layer: usize,
    clip_from_relative: DMat4,
    patches: DrawList,
    objects: ObjectList,
}

/// Culls the terrain and the objects for every pass of the frame, and uploads their instances.
fn select(
    gpu: &Gpu,
    stage: &mut Stage,
    view: &mut View,
    Subject { world, viewpoint, .. }: &Subject<'_>,
) -> Result<Selection> {
    let (ground, objects, camera) =
        (ground(world.terrain()), &scene(world).objects, viewpoint.camera.position);
    let detail = stage.mesh.begin_frame(ground, viewpoint);
    stage.objects.begin_frame(objects);
    let patches = stage.mesh.select(ground, &detail, camera, viewpoint.clip_from_relative);
    let [solid, forward] = stage.objects.select_seen(gpu, objects, viewpoint, &mut view.objects)?;

    let nearest = objects.bounds().map_or(detail.clearance, |[min, max]| {
        camera.distance(camera.clamp(min, max)).min(detail.clearance)
    });
    let caster_version = [stage.shape_version, objects.revision()];
    let mut casters = Vec::new();
    for cascade in view.shadows.prepare(
        gpu,
        viewpoint,
        world.bounds(),
        world.sun().direction(),
        nearest,
        caster_version,
    ) {
        let clip_from_relative = cascade.projection.clip_from_relative(camera);
        casters.push(Casters {
            layer: cascade.layer,
            clip_from_relative,
            patches: stage.mesh.select(
                ground,
                &detail.no_finer_than_at(cascade.start / 2.0),
                camera,
                clip_from_relative,
            ),
            objects: stage.objects.select_casters(
                gpu,
                objects,
                viewpoint,
                clip_from_relative,
                cascade.projection.texel,
            )?,
        });
    }
    stage.mesh.upload(gpu, camera);
    stage.objects.upload(gpu);
    Ok(Selection { patches, solid, forward, casters })
}
