//! One world's share of the GPU, kept in step with the world's edits.

use std::sync::Arc;

use rainshadow_gpu::{Gpu, MipGenerator};
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::cells::CellView;
use rainshadow_world::views::decals::DecalView;
use rainshadow_world::views::foliage::{FoliageView, SpeciesSet};
use rainshadow_world::views::terrain::{Change, ChangeKind, TerrainView};
use rainshadow_world::{Compression, Settings, World};

use crate::error::{Error, Result};
use crate::foliage::Foliage;
use crate::frame_data::unique_id;
use crate::objects::ObjectRenderer;
use crate::terrain::GpuTerrain;

/// What every view of a world shares.
pub(crate) struct GpuScene {
    pub id: u64,
    world_id: u64,
    /// A new edition is another terrain altogether, and not an edit.
    terrain_edition: u64,
    /// How much of the world's log has been taken in.
    revision: u64,
    /// The same for the streamer's.
    pub cell_revision: u64,
    species_set: Arc<SpeciesSet>,
    pub is_compressed: bool,
    /// Takes a new value whenever the terrain's shape may have changed.
    pub shape_version: u64,
    pub terrain: GpuTerrain,
    pub objects: ObjectRenderer,
    /// Absent when the world has no species.
    pub foliage: Option<Foliage>,
}

impl GpuScene {
    fn new(gpu: &Gpu, mips: &mut MipGenerator, world: &World, settings: &Settings) -> Result<Self> {
        profiling::function_scope!();
        let is_compressed = uses_block_compression(gpu, settings.vt.compression)?;
        // In a statement of its own, as the terrain locks the streamer too.
        let cell_revision = CellView::lock(world).changes().revision();
        Ok(Self {
            foliage: create_foliage(gpu, world, settings, is_compressed)?,
            id: unique_id(),
            world_id: WorldVersion::of(world).id,
            terrain_edition: WorldVersion::of(world).terrain_edition,
            cell_revision,
            species_set: FoliageView::of(world).species().clone(),
            is_compressed,
            revision: TerrainView::of(world).changes().revision(),
            shape_version: unique_id(),
            terrain: GpuTerrain::new(
                gpu,
                mips,
                TerrainView::of(world),
                DecalView::of(world).count() > 0,
                settings,
                is_compressed,
            )?,
            objects: ObjectRenderer::new(gpu, settings, is_compressed),
        })
    }

    /// Goes on with `previous` if it is of the same world and terrain. A new terrain keeps the models.
    pub fn resume(
        previous: Option<Self>,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        world: &World,
        settings: &Settings,
    ) -> Result<Self> {
        let mut resumed = match previous.filter(|kept| kept.world_id == WorldVersion::of(world).id)
        {
            Some(kept) if kept.terrain_edition == WorldVersion::of(world).terrain_edition => kept,
            Some(kept) => {
                Self { objects: kept.into_objects(), ..Self::new(gpu, mips, world, settings)? }
            }
            None => Self::new(gpu, mips, world, settings)?,
        };
        if !Arc::ptr_eq(&resumed.species_set, FoliageView::of(world).species()) {
            resumed.foliage = create_foliage(gpu, world, settings, resumed.is_compressed)?;
            (resumed.species_set, resumed.shape_version) =
                (FoliageView::of(world).species().clone(), unique_id());
        }
        resumed.follow_edits(gpu, mips, world)?;
        Ok(resumed)
    }

    /// Frees the rest first, so that two page caches are never held.
    fn into_objects(self) -> ObjectRenderer {
        self.objects
    }

    fn follow_edits(&mut self, gpu: &Gpu, mips: &mut MipGenerator, world: &World) -> Result<()> {
        if self.revision == TerrainView::of(world).changes().revision() {
            return Ok(());
        }
        let ground = TerrainView::of(world).data();
        let changes: Vec<Change> = match TerrainView::of(world).changes().since(self.revision) {
            Some(changes) => changes.copied().collect(),
            None => [ChangeKind::Heights, ChangeKind::Masks]
                .map(|kind| Change { area: ground.heights.area(), kind })
                .into(),
        };
        if self.terrain.apply_changes(gpu, mips, ground, &changes)? {
            self.shape_version = unique_id();
        }
        self.revision = TerrainView::of(world).changes().revision();
        Ok(())
    }
}

/// Whether pages and textures are kept in BC formats, which a CPU adapter samples slowly.
pub(crate) fn uses_block_compression(gpu: &Gpu, compression: Compression) -> Result<bool> {
    let has_bc = gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC);
    match compression {
        Compression::Bc if !has_bc => Err(Error::Unsupported(
            "render.vt.compression is \"bc\", but this device has no BC textures".into(),
        )),
        Compression::Bc => Ok(true),
        Compression::Auto => {
            Ok(has_bc && gpu.device.adapter_info().device_type != wgpu::DeviceType::Cpu)
        }
        _ => Ok(false),
    }
}

fn create_foliage(
    gpu: &Gpu,
    world: &World,
    settings: &Settings,
    is_compressed: bool,
) -> Result<Option<Foliage>> {
    let has_plants =
        !FoliageView::of(world).species().species.is_empty() && settings.foliage_distance > 0.0;
    has_plants
        .then(|| Foliage::new(gpu, FoliageView::of(world), settings, is_compressed))
        .transpose()
}
