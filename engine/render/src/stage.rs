//! One world's share of the GPU, kept in step with the world's edits.

use std::sync::Arc;

use rainshadow_world::Settings;
use rainshadow_world::internal::{Area, Change, ChangeKind, Flora, Scene, ground};

use crate::atmosphere::Sky;
use crate::canvas::HDR_FORMAT;
use crate::decals::DecalPass;
use crate::error::Result;
use crate::foliage::Foliage;
use crate::gpu::{Gpu, MipMaker};
use crate::ground::{GroundPages, GroundSources};
use crate::lighting::LIGHTING;
use crate::objects::{Layouts, ObjectPass};
use crate::renderer::unique_id;
use crate::terrain::{TerrainMesh, TerrainPipelines};
use crate::view::View;
use crate::virtual_texture::PageTable;

pub(crate) struct Stage {
    pub id: u64,
    /// Its id, and the edition of its terrain.
    pub world: [u64; 2],
    /// How much of the world's log has been taken in.
    revision: u64,
    /// The same for the streamer's.
    pub cell_revision: u64,
    flora: Arc<Flora>,
    is_compressed: bool,
    /// Takes a new value whenever the terrain's shape may have changed.
    pub shape_version: u64,
    pub mesh: TerrainMesh,
    pub pipelines: TerrainPipelines,
    pub sources: GroundSources,
    /// Absent when the virtual texture is turned off.
    pub pages: Option<GroundPages>,
    pub decals: DecalPass,
    pub objects: ObjectPass,
    /// Absent when the world has no species.
    pub foliage: Option<Foliage>,
}

impl Stage {
    fn new(gpu: &Gpu, mips: &mut MipMaker, scene: &Scene, settings: &Settings) -> Result<Self> {
        let (ground, vt) = (ground(&scene.terrain), &settings.vt);
        if !vt.enabled && (scene.imagery.is_some() || scene.decal_count() > 0) {
            log::warn!(
                "decals and imagery are baked into the virtual texture, so they do not show while it is off"
            );
        }
        let table = vt.enabled.then(|| PageTable::layout(gpu));
        let layouts = Layouts {
            view: View::layout(gpu),
            pages: table.clone(),
            ground: GroundSources::layout(gpu),
            sky: Sky::layout(gpu),
            lighting: LIGHTING.layout(gpu),
            lit_format: HDR_FORMAT,
        };
        // Imagery exists only in pages, so its cliffs have to come from them too.
        let sharp_cliffs = scene.imagery.is_none();
        let is_compressed = GroundPages::is_compressed(gpu, vt.compression)?;
        Ok(Self {
            foliage: plant(gpu, scene, settings, is_compressed)?,
            id: unique_id(),
            world: [scene.id, scene.ground_edition],
            cell_revision: scene.streamer().changes.revision(),
            flora: scene.flora.clone(),
            is_compressed,
            revision: scene.changes.revision(),
            shape_version: unique_id(),
            sources: GroundSources::new(gpu, mips, ground, scene.seed, settings)?,
            mesh: TerrainMesh::new(gpu, ground),
            pipelines: TerrainPipelines::new(
                gpu,
                &View::layout(gpu),
                table.as_ref(),
                &GroundSources::layout(gpu),
                sharp_cliffs,
                ground.holes.is_some(),
            )?,
            pages: vt
                .enabled
                .then(|| GroundPages::new(gpu, scene, vt, settings.anisotropy))
                .transpose()?,
            decals: DecalPass::new(gpu, is_compressed),
            objects: ObjectPass::new(gpu, layouts, settings, is_compressed),
        })
    }

    /// Goes on with `earlier` if it is of the same world and terrain. A new terrain keeps the models.
    pub fn resume(
        earlier: Option<Self>,
        gpu: &Gpu,
        mips: &mut MipMaker,
        scene: &Scene,
        settings: &Settings,
    ) -> Result<Self> {
        let mut stage = match earlier.filter(|stage| stage.world[0] == scene.id) {
            Some(stage) if stage.world[1] == scene.ground_edition => stage,
            Some(stage) => {
                Self { objects: stage.into_objects(), ..Self::new(gpu, mips, scene, settings)? }
            }
            None => Self::new(gpu, mips, scene, settings)?,
        };
        if !Arc::ptr_eq(&stage.flora, &scene.flora) {
            stage.foliage = plant(gpu, scene, settings, stage.is_compressed)?;
            (stage.flora, stage.shape_version) = (scene.flora.clone(), unique_id());
        }
        stage.follow_edits(gpu, mips, scene)?;
        Ok(stage)
    }

    /// Frees the rest first, so that two page caches are never held.
    fn into_objects(self) -> ObjectPass {
        self.objects
    }

    fn follow_edits(&mut self, gpu: &Gpu, mips: &mut MipMaker, scene: &Scene) -> Result<()> {
        if self.revision == scene.changes.revision() {
            return Ok(());
        }
        let ground = ground(&scene.terrain);
        let changes: Vec<Change> = match scene.changes.since(self.revision) {
            Some(changes) => changes.copied().collect(),
            None => [ChangeKind::Heights, ChangeKind::Masks]
                .map(|kind| Change { area: ground.heights.area(), kind })
                .into(),
        };
        let areas = |kind| {
            changes.iter().filter(move |change| change.kind == kind).map(|change| change.area)
        };
        if let Some(area) = areas(ChangeKind::Heights).reduce(Area::union) {
            self.sources.heights_changed(gpu, ground, area);
            self.mesh.heights_changed(area);
            self.shape_version = unique_id();
        }
        if let Some(area) = areas(ChangeKind::Masks).reduce(Area::union) {
            self.sources.masks_changed(gpu, mips, ground, area)?;
        }
        self.pages.iter_mut().for_each(|pages| pages.invalidate(Some(&changes)));
        self.decals.release_unused();
        self.revision = scene.changes.revision();
        Ok(())
    }
}

fn plant(
    gpu: &Gpu,
    scene: &Scene,
    settings: &Settings,
    is_compressed: bool,
) -> Result<Option<Foliage>> {
    let has_plants = !scene.flora.species.is_empty() && settings.foliage_distance > 0.0;
    has_plants.then(|| Foliage::new(gpu, scene, settings, is_compressed)).transpose()
}
