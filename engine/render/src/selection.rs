//! Culling the terrain and the objects for every pass of a frame.

use glam::{DMat4, DVec3};
use rainshadow_world::internal::{ground, scene};

use crate::depth::{DepthMaps, DepthProjection};
use crate::error::Result;
use crate::foliage::{Light, PlantList};
use crate::frame::Subject;
use crate::gpu::{Gpu, Recorder};
use crate::lighting::{Cascade, Shadows};
use crate::objects::{Casting, ObjectHistory, ObjectList};
use crate::rain::Rain;
use crate::stage::Stage;
use crate::terrain::{Detail, DrawList};
use crate::viewpoint::Viewpoint;
use crate::water::Wake;

/// What is drawn into one layer of a depth map.
struct Casters<'a> {
    name: &'static str,
    maps: &'a DepthMaps,
    layer: usize,
    clip_from_relative: DMat4,
    patches: Option<DrawList>,
    objects: ObjectList,
    plants: PlantList,
}

pub(crate) struct Selection<'a> {
    gpu: &'a Gpu,
    subject: &'a Subject<'a>,
    detail: Detail,
    casters: Vec<Casters<'a>>,
    seen: Seen,
}

/// What the camera sees.
pub(crate) struct Seen {
    pub patches: DrawList,
    pub solid: ObjectList,
    pub glowing: ObjectList,
    pub blended: ObjectList,
    pub plants: PlantList,
}

impl<'a> Selection<'a> {
    pub fn new(
        gpu: &'a Gpu,
        stage: &mut Stage,
        subject: &'a Subject<'a>,
        history: &mut ObjectHistory,
    ) -> Result<Self> {
        let Subject { world, viewpoint, .. } = subject;
        let ground = ground(world.terrain());
        let detail = stage.mesh.begin_frame(ground, viewpoint);
        stage.objects.begin_frame();
        let patches = stage.mesh.select(
            ground,
            &detail,
            viewpoint.camera.position,
            viewpoint.clip_from_relative,
        );
        let [solid, glowing, blended] =
            stage.objects.select_seen(gpu, subject.population(), viewpoint, history)?;
        let plants = select_plants(gpu, stage, viewpoint, viewpoint.clip_from_relative, None)?;
        Ok(Self {
            gpu,
            subject,
            detail,
            casters: Vec::new(),
            seen: Seen { patches, solid, glowing, blended, plants },
        })
    }

    /// Of the terrain, and of the objects together with `cells`.
    fn caster_version(&self, stage: &Stage, cells: u64) -> [u64; 2] {
        [stage.shape_version, scene(self.subject.world).objects.revision().wrapping_add(cells)]
    }

    /// `terrain` is the distance within which it needs no finer detail, if it is drawn at all.
    fn add(
        &mut self,
        stage: &mut Stage,
        (name, maps, layer): (&'static str, &'a DepthMaps, usize),
        projection: DepthProjection,
        terrain: Option<f64>,
        casting: Casting,
    ) -> Result<()> {
        let Subject { world, viewpoint, .. } = self.subject;
        let camera = viewpoint.camera.position;
        let clip_from_relative = projection.clip_from_relative(camera);
        let patches = terrain.map(|distance| {
            stage.mesh.select(
                ground(world.terrain()),
                &self.detail.no_finer_than_at(distance),
                camera,
                clip_from_relative,
            )
        });
        let objects = stage.objects.select_casters(
            self.gpu,
            self.subject.population(),
            viewpoint,
            clip_from_relative,
            projection.texel,
            casting,
        )?;
        self.casters.push(Casters {
            name,
            maps,
            layer,
            clip_from_relative,
            patches,
            objects,
            plants: PlantList::default(),
        });
        Ok(())
    }

    /// Adds the cascades that are out of date for a light from `direction`.
    pub fn add_shadows(
        &mut self,
        stage: &mut Stage,
        shadows: &'a mut Shadows,
        direction: Option<DVec3>,
    ) -> Result<bool> {
        let Subject { world, viewpoint, cells, .. } = self.subject;
        let (camera, clearance) = (viewpoint.camera.position, self.detail.clearance);
        let bounds = scene(world).object_bounds();
        let nearest = bounds.map_or(clearance, |bounds| bounds.distance_to(camera).min(clearance));
        // Plants may stand far nearer than the ground.
        let (tallest, plant_version) = stage
            .foliage
            .as_ref()
            .map_or((0.0, 0), |foliage| (foliage.tallest, foliage.shadow_version()));
        let nearest = nearest.min((clearance - tallest).max(0.0));
        let outdated = shadows.prepare(
            self.gpu,
            viewpoint,
            world.bounds(),
            direction,
            nearest,
            (
                self.caster_version(stage, cells.layer_version),
                plant_version.wrapping_add(cells.caster_version),
            ),
        );
        let shadows = &*shadows;
        for Cascade { layer, projection, start, .. } in outdated {
            self.add(
                stage,
                ("shadows", &shadows.maps, layer),
                projection,
                Some(start / 2.0),
                Casting::Shadow,
            )?;
            let light = Light {
                texel: projection.texel,
                is_near: start == 0.0 && !viewpoint.is_orthographic,
            };
            let plants = select_plants(
                self.gpu,
                stage,
                viewpoint,
                projection.clip_from_relative(camera),
                Some(light),
            )?;
            self.casters.last_mut().expect("it was just added").plants = plants;
        }
        Ok(shadows.is_settled())
    }

    /// Adds the shelter maps that are out of date.
    pub fn add_shelter(&mut self, stage: &mut Stage, rain: &'a mut Rain) -> Result<()> {
        /// From higher than this many metres, the ground's shelter matters more than the air's.
        const HIGHEST_CENTRE: f64 = 12.0;
        let Subject { world, viewpoint, moment, cells, .. } = self.subject;
        let camera = viewpoint.camera.position;
        let centre = camera
            .with_y(camera.y.min(world.terrain().height_at(camera.x, camera.z) + HIGHEST_CENTRE));
        let [(near, is_near_old), (far, is_far_old)] = rain.shelter.prepare(
            moment,
            centre,
            world.bounds(),
            self.caster_version(stage, cells.caster_version),
        );
        rain.upload(self.gpu, moment, [camera, centre], [near, far]);
        let [near_maps, far_map] = &rain.shelter.maps;
        if is_near_old {
            self.add(stage, ("shelter", near_maps, 0), near, None, Casting::Shelter)?;
            self.add(stage, ("shelter", near_maps, 1), near, Some(0.0), Casting::TerrainAlone)?;
        }
        if is_far_old {
            self.add(stage, ("shelter", far_map, 0), far, None, Casting::Shelter)?;
        }
        Ok(())
    }

    /// Adds the views from below and above of whatever crosses the water.
    pub fn add_hulls(&mut self, stage: &mut Stage, wake: &'a mut Wake) -> Result<()> {
        let projections = wake.prepare(self.subject);
        for (layer, projection) in projections.into_iter().flatten().enumerate() {
            self.add(stage, ("wakes", &wake.hulls, layer), projection, None, Casting::Hulls)?;
        }
        Ok(())
    }

    /// Uploads every pass's instances, culls the plants, and draws the depth maps.
    pub fn draw_depth_maps(
        self,
        recorder: &mut Recorder,
        stage: &mut Stage,
        pages: Option<&wgpu::BindGroup>,
    ) -> Seen {
        stage.mesh.upload(self.gpu, self.subject.viewpoint.camera.position);
        stage.objects.upload(self.gpu);
        stage.foliage.iter_mut().for_each(|foliage| foliage.cull(self.gpu, recorder, pages));
        for Casters { name, maps, layer, clip_from_relative, patches, objects, plants } in
            self.casters
        {
            let mut pass = maps.begin(self.gpu, recorder, name, layer, clip_from_relative);
            pass.set_bind_group(3, &stage.sources.group, &[]);
            if let Some(patches) = patches {
                stage.mesh.draw(&mut pass, &patches, stage.pipelines.depth());
            }
            stage.objects.draw(&mut pass, &objects);
            stage.foliage.iter().for_each(|foliage| {
                foliage.draw(&mut pass, plants.meshes.iter().chain(&plants.impostors))
            });
        }
        self.seen
    }
}

fn select_plants(
    gpu: &Gpu,
    stage: &mut Stage,
    viewpoint: &Viewpoint,
    clip_from_relative: DMat4,
    light: Option<Light>,
) -> Result<PlantList> {
    let select = |foliage: &mut crate::foliage::Foliage| {
        foliage.select(gpu, viewpoint, clip_from_relative, light)
    };
    stage.foliage.as_mut().map_or(Ok(PlantList::default()), select)
}
