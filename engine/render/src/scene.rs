//! One world's share of the GPU, kept in step with the world's edits.

use std::sync::Arc;

use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_gpu::{Gpu, MipGenerator};
use rainshadow_world::views::WorldVersion;
use rainshadow_world::views::cells::CellView;
use rainshadow_world::views::decals::DecalView;
use rainshadow_world::views::foliage::{FoliageView, SpeciesSet};
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::terrain::{Change, ChangeKind, TerrainView};
use rainshadow_world::{Compression, Settings, World};

use crate::error::{Error, Result};
use crate::foliage::Foliage;
use crate::frame_data::{CasterBox, CasterLog, DepthMapKind, Mobility, Roles, unique_id};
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
    /// And for the log of streamed things that the host has taken out.
    removal_revision: u64,
    species_set: Arc<SpeciesSet>,
    /// Those that its parts were made with.
    settings: Settings,
    pub is_compressed: bool,
    /// Takes a new value whenever the terrain's shape may have changed.
    pub shape_version: u64,
    /// Takes a new value when no depth map holds any longer. Lesser changes go into the log.
    pub caster_version: u64,
    pub caster_log: CasterLog,
    /// The terrain's lowest and highest, as the log has it.
    heights: [f64; 2],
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
            removal_revision: ObjectView::of(world).removals().revision(),
            settings: settings.clone(),
            caster_version: unique_id(),
            caster_log: CasterLog::default(),
            heights: world.terrain().height_range(),
            species_set: FoliageView::of(world).species().clone(),
            is_compressed,
            revision: TerrainView::of(world).changes().revision(),
            shape_version: unique_id(),
            terrain: create_terrain(gpu, mips, world, settings, is_compressed)?,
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
            Some(kept) if kept.settings == *settings => {
                Self { objects: kept.into_objects(), ..Self::new(gpu, mips, world, settings)? }
            }
            _ => Self::new(gpu, mips, world, settings)?,
        };
        if resumed.settings != *settings {
            resumed = resumed.with_settings(gpu, mips, world, settings)?;
        }
        if !Arc::ptr_eq(&resumed.species_set, FoliageView::of(world).species()) {
            resumed.foliage = create_foliage(gpu, world, settings, resumed.is_compressed)?;
            resumed.species_set = FoliageView::of(world).species().clone();
            resumed.spoil_depth_maps();
        }
        resumed.follow_edits(gpu, mips, world)?;
        resumed.follow_removals(world);
        Ok(resumed)
    }

    /// Rebuilds the parts that were made with a setting that has changed.
    fn with_settings(
        mut self,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        world: &World,
        new: &Settings,
    ) -> Result<Self> {
        let old = std::mem::replace(&mut self.settings, new.clone());
        let is_compressed = uses_block_compression(gpu, new.vt.compression)?;
        let was_compressed = std::mem::replace(&mut self.is_compressed, is_compressed);
        let has_new_formats = was_compressed != is_compressed || old.vt.enabled != new.vt.enabled;
        let has_new_sampling = has_new_formats || old.anisotropy != new.anisotropy;
        if has_new_sampling || old.vt.texels_per_metre != new.vt.texels_per_metre {
            // Two page caches are never held.
            drop(self.terrain);
            self.terrain = create_terrain(gpu, mips, world, new, is_compressed)?;
        } else if old.vt != new.vt {
            self.terrain.resize_cache(gpu, TerrainView::of(world), new, is_compressed)?;
        }
        if has_new_sampling {
            self.objects = ObjectRenderer::new(gpu, new, is_compressed);
        }
        if has_new_formats || old.foliage_distance != new.foliage_distance {
            self.foliage = create_foliage(gpu, world, new, is_compressed)?;
        }
        self.foliage.iter_mut().for_each(|foliage| foliage.tune(new));
        let plants = |settings: &Settings| {
            (settings.foliage_distance, settings.foliage_detail, settings.impostor_depth)
        };
        if has_new_sampling || plants(&old) != plants(new) {
            self.spoil_depth_maps();
        }
        Ok(self)
    }

    pub fn spoil_depth_maps(&mut self) {
        (self.shape_version, self.caster_version) = (unique_id(), unique_id());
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
        let reshaped = changes.iter().filter(|change| change.kind == ChangeKind::Heights);
        if let Some(area) = reshaped.map(|change| change.area).reduce(Area::union) {
            // What stood there before may have been higher or lower than anything now.
            let [low, high] = world.terrain().height_range();
            let heights = [low.min(self.heights[0]), high.max(self.heights[1])];
            let roles = Roles::of(DepthMapKind::Shadow, Mobility::Still)
                | Roles::of(DepthMapKind::Ground, Mobility::Still);
            self.caster_log.add(CasterBox { bounds: Bounds::over(area, heights), roles });
            self.heights = [low, high];
        }
        self.revision = TerrainView::of(world).changes().revision();
        Ok(())
    }

    fn follow_removals(&mut self, world: &World) {
        let log = ObjectView::of(world).removals();
        match log.since(std::mem::replace(&mut self.removal_revision, log.revision())) {
            Some(removed) => removed.for_each(|&bounds| {
                self.caster_log.add(CasterBox { bounds, roles: Roles::ALL_STILL })
            }),
            None => self.spoil_depth_maps(),
        }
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

fn create_terrain(
    gpu: &Gpu,
    mips: &mut MipGenerator,
    world: &World,
    settings: &Settings,
    is_compressed: bool,
) -> Result<GpuTerrain> {
    let has_decals = DecalView::of(world).count() > 0;
    GpuTerrain::new(gpu, mips, TerrainView::of(world), has_decals, settings, is_compressed)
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
