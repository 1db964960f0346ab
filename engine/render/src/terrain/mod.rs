//! The terrain: a CDLOD mesh, textured through a runtime virtual texture.

mod footprint;
mod holds;
mod material;
mod mesh;
mod pages;

use rainshadow_core::geometry::Area;
use rainshadow_gpu::{Gpu, MipGenerator};
use rainshadow_world::Settings;
use rainshadow_world::views::terrain::{Change, ChangeKind, TerrainData, TerrainView};

use crate::error::Result;
use material::TerrainMaterial;
use mesh::{TerrainMesh, TerrainPipelines, TerrainShaderOptions};

pub(crate) use mesh::{CLIFF_STEEPNESS, CdlodParams, PATCH_QUADS, PatchDrawList};
pub(crate) use pages::{
    BAKE_GRID_QUADS, BATCH_PAGES, BakeInputs, MAX_STRETCH, PageRequester, TerrainVirtualTexture,
};
pub(crate) use rainshadow_world::views::terrain::HEIGHT_MIPS;

pub(crate) struct GpuTerrain {
    pub mesh: TerrainMesh,
    pub pipelines: TerrainPipelines,
    pub material: TerrainMaterial,
    /// Absent when it is turned off.
    pub virtual_texture: Option<TerrainVirtualTexture>,
}

impl GpuTerrain {
    pub fn new(
        gpu: &Gpu,
        mips: &mut MipGenerator,
        terrain: TerrainView<'_>,
        has_decals: bool,
        settings: &Settings,
        is_compressed: bool,
    ) -> Result<Self> {
        let (ground, vt) = (terrain.data(), &settings.vt);
        if !vt.enabled && (terrain.imagery().is_some() || has_decals) {
            log::warn!(
                "decals and imagery are baked into the virtual texture, so they do not show while it is off"
            );
        }
        let options = TerrainShaderOptions {
            has_pages: vt.enabled,
            // Imagery exists only in pages, so its cliffs have to come from them too.
            sharp_cliffs: terrain.imagery().is_none(),
            has_holes: ground.holes.is_some(),
            has_horizon: ground.has_horizon,
        };
        let create_pages =
            || TerrainVirtualTexture::new(gpu, terrain, vt, settings.anisotropy, is_compressed);
        Ok(Self {
            material: TerrainMaterial::new(
                gpu,
                mips,
                ground,
                terrain.noise_seed(),
                settings,
                is_compressed,
            )?,
            mesh: TerrainMesh::new(gpu, ground),
            pipelines: TerrainPipelines::new(gpu, options)?,
            virtual_texture: vt.enabled.then(create_pages).transpose()?,
        })
    }

    /// Whether this frame has all the streamed heights that it wants.
    pub fn has_its_heights(&self) -> bool {
        self.mesh.is_settled() && self.material.has_its_heights()
    }

    /// Takes on a new size of the page cache, or a new number of pages for each frame.
    pub fn resize_cache(
        &mut self,
        gpu: &Gpu,
        terrain: TerrainView<'_>,
        settings: &Settings,
        is_compressed: bool,
    ) -> Result<()> {
        self.material.make_room_for_pages(gpu, settings.vt.pages_per_frame);
        let Some(pages) = &mut self.virtual_texture else { return Ok(()) };
        pages.settings.pages_per_frame = settings.vt.pages_per_frame;
        if pages.settings.cache_mib != settings.vt.cache_mib {
            // Two page caches are never held.
            self.virtual_texture = None;
            self.virtual_texture = Some(TerrainVirtualTexture::new(
                gpu,
                terrain,
                &settings.vt,
                settings.anisotropy,
                is_compressed,
            )?);
        }
        Ok(())
    }

    /// Takes in the world's edits, and returns whether any changed the terrain's shape.
    pub fn apply_changes(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        ground: &TerrainData,
        changes: &[Change],
    ) -> Result<bool> {
        profiling::function_scope!();
        let extent = |kind| {
            let of_kind = changes.iter().filter(|change| change.kind == kind);
            of_kind.map(|change| change.area).reduce(Area::union)
        };
        let reshaped = extent(ChangeKind::Heights);
        if let Some(area) = reshaped {
            self.material.heights_changed(gpu, ground, area);
            self.mesh.heights_changed(area);
        }
        if let Some(area) = extent(ChangeKind::Masks) {
            self.material.masks_changed(gpu, mips, ground, area)?;
        }
        self.virtual_texture.iter_mut().for_each(|pages| pages.invalidate(Some(changes)));
        Ok(reshaped.is_some())
    }
}
