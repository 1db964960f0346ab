//! One world's share of the GPU, kept in step with the world's edits.

use rainshadow_world::Settings;
use rainshadow_world::internal::{Area, Change, ChangeKind, Scene, ground};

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
    pub world: u64,
    /// How much of the world's log has been taken in.
    revision: u64,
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
    pub fn new(gpu: &Gpu, mips: &mut MipMaker, scene: &Scene, settings: &Settings) -> Result<Self> {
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
        let has_plants = !scene.flora.species.is_empty() && settings.foliage_distance > 0.0;
        Ok(Self {
            foliage: has_plants
                .then(|| Foliage::new(gpu, scene, settings, is_compressed))
                .transpose()?,
            id: unique_id(),
            world: scene.id,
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
            decals: DecalPass::new(gpu),
            objects: ObjectPass::new(gpu, layouts, settings, is_compressed),
        })
    }

    pub fn follow_edits(&mut self, gpu: &Gpu, mips: &mut MipMaker, scene: &Scene) -> Result<()> {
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
