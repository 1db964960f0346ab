//! GPU-driven foliage. The CPU keeps the cells around the camera and culls them by the block. A
//! compute pass culls each plant, picks its LOD (full mesh, simple mesh or impostor) or grows its
//! blades, and fills indirect draws. A second pass culls the camera's impostors against a depth pyramid.

mod cells;
mod cpu_culling;
mod draw_list;
mod gpu_culling;
mod grass;
mod impostor;
mod lod;
mod pipelines;
mod strips;
mod trample;

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault};
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rainshadow_core::geometry::Bounds;
use rainshadow_gpu::{Gpu, MipGenerator, Recorder};
use rainshadow_world::Model;
use rainshadow_world::Settings;
use rainshadow_world::views::foliage::{FoliageView, Species, SpeciesSet};
use rainshadow_world::views::terrain::Heightfield;
use rustc_hash::FxHasher;

use crate::depth::{CasterTarget, DepthPyramid, SwayZone};
use crate::error::Result;
use crate::frame_data::{
    CasterBox, CasterLog, DepthMapKind, Environment, Mobility, Roles, Viewpoint,
};
use crate::mesh::ModelCache;
use crate::pools::MemoryBlock;
use cells::PlantCells;
use gpu_culling::{FoliageUniform, GpuCulling};
use impostor::{Impostor, ImpostorBaker};
use lod::{ImpostorSize, SpeciesLod, cells_in_reach, fixed_distance};
use pipelines::{PlantPipelineKey, PlantPipelines};
use trample::TrampleMap;

pub(crate) use cells::BLOCK_PLANTS;
pub(crate) use draw_list::PlantDrawList;
pub(crate) use impostor::IMPOSTOR_VIEWS;
pub(crate) use strips::BATCH_STRIPS;
pub(crate) use trample::{TRAMPLE_MARGIN_CM, TRAMPLE_METRES, Trampler, trample_bounds};

/// The metres and the seconds after which the sway repeats.
pub(crate) const SWAY_PERIOD: u32 = 512;
/// The metres within which plants sway in the shadow map too, at the usual detail.
const SHADOW_SWAY_RADIUS: f64 = 24.0;
/// The share of the wind's speed at which its waves run through grass.
const WAVE_SPEED: f64 = 0.7;

/// A shadow map that plants are drawn into.
#[derive(Clone, Copy)]
pub(crate) struct ShadowTarget {
    /// In metres.
    pub texel: f64,
    /// Whether it is the first cascade, which takes meshes.
    pub is_near: bool,
    /// `None` for the voxels of indirect light, which take meshes too.
    pub map: Option<CasterTarget>,
    pub sway: Option<SwayZone>,
    /// Whether it takes the plants that sway, or the rest.
    pub mobility: Mobility,
}

impl ShadowTarget {
    /// Whether it is for shelter from rain, and takes only crowns.
    fn is_canopy(&self) -> bool {
        self.map == Some(CasterTarget::Overhead)
    }
}

pub(crate) struct FoliageInputs<'a> {
    pub foliage: FoliageView<'a>,
    pub heights: &'a Heightfield,
    pub viewpoint: &'a Viewpoint,
    pub environment: &'a Environment,
    /// The last frame's, for the motion vectors of the sway.
    pub previous: &'a Environment,
    /// The movers within [`trample_bounds`].
    pub tramplers: Vec<Trampler>,
    /// For the places where an edit has changed the plants.
    pub caster_log: &'a mut CasterLog,
}

pub(crate) struct ImpostorCullInputs<'a> {
    /// The camera's uniform.
    pub view: &'a wgpu::Buffer,
    pub depth: &'a wgpu::TextureView,
    /// The view's page table.
    pub pages: Option<&'a wgpu::BindGroup>,
}

#[derive(Default)]
pub(crate) struct FoliageUsage {
    /// On the GPU.
    pub plants: u64,
    pub bytes: u64,
}

pub(crate) struct Foliage {
    species_set: Arc<SpeciesSet>,
    species_lods: Vec<SpeciesLod>,
    cells: PlantCells,
    culling: GpuCulling,
    pyramid: DepthPyramid,
    trample_map: TrampleMap,
    models: ModelCache,
    pipelines: PlantPipelines,
    baker: ImpostorBaker,
    /// By their model's address and their side.
    impostors: HashMap<(usize, u32), Impostor>,
    /// The version of the shader that baked them.
    impostor_version: u64,
    /// Of the terrain's virtual texture, which tints the plants.
    texels_per_metre: f32,
    /// These are in metres.
    sway_radius: f64,
    pub tallest: f64,
}

/// The cylinder around a species' model: its radius, the Y of its middle, and half its height.
fn bounding_cylinder(species: &Species) -> Vec3 {
    let [low, high] = species.model.heights;
    Vec3::new(species.model.radius, low.midpoint(high), (high - low) / 2.0)
}

/// How far a plant of the species may stand out from its foot, in metres.
fn largest_size(species: &Species) -> f64 {
    f64::from(species.model.size().max(species.model.heights[1]) * species.scale[1])
}

/// Whether one could stand under it.
fn has_crown(species: &Species) -> bool {
    species.model.has_leaves() && species.model.heights[1] * species.scale[1] > 2.0
}

fn impostor_key(species: &Species, side: u32) -> (usize, u32) {
    (Arc::as_ptr(species.model.both.data()).addr(), side)
}

impl Foliage {
    pub fn new(
        gpu: &Gpu,
        foliage: FoliageView<'_>,
        settings: &Settings,
        is_compressed: bool,
    ) -> Result<Self> {
        // Leaves face every way, so anisotropic filtering would cost much and show little.
        let (species_set, models) =
            (foliage.species().clone(), ModelCache::new(gpu, 1, is_compressed));
        let height = |species: &Species| f64::from(species.model.heights[1] * species.scale[1]);
        let mut made = Self {
            species_lods: Vec::new(),
            sway_radius: 0.0,
            trample_map: TrampleMap::new(gpu)?,
            tallest: species_set.species.iter().map(height).fold(0.0, f64::max),
            species_set,
            cells: PlantCells::new(gpu, foliage),
            culling: GpuCulling::new(gpu, settings.vt.enabled)?,
            pyramid: DepthPyramid::new(gpu)?,
            baker: ImpostorBaker::new(gpu, models.layout(), is_compressed)?,
            models,
            pipelines: PlantPipelines::default(),
            impostors: HashMap::new(),
            impostor_version: 0,
            texels_per_metre: 0.0,
        };
        made.tune(settings);
        Ok(made)
    }

    /// Takes on the settings that need nothing rebuilt. Cells of a size that is no longer wanted would be
    /// drawn for some frames more, so `foliage_distance` is not among them.
    pub fn tune(&mut self, settings: &Settings) {
        let lod = |index| SpeciesLod::new(&self.species_set, index, settings);
        self.species_lods = (0..self.species_set.species.len()).map(lod).collect();
        self.sway_radius = SHADOW_SWAY_RADIUS * settings.foliage_detail.min(2.0);
        self.texels_per_metre = settings.vt.texels_per_metre as f32;
    }

    /// Makes those of every species, near or far.
    pub fn prepare_pipelines(&mut self, gpu: &Gpu, has_voxels: bool) -> Result<()> {
        if has_voxels {
            self.pipelines.prepare(gpu, self.models.layout(), PlantPipelineKey::of_voxels())?;
        }
        for (species, lod) in self.species_set.species.iter().zip(&self.species_lods) {
            let fades = lod.impostor.is_some();
            let maps = CasterTarget::ALL.into_iter().filter(|map| {
                species.look.casts_shadow && (*map != CasterTarget::Overhead || has_crown(species))
            });
            let passes = maps.map(Some).chain((!species.look.is_grass).then_some(None));
            if species.look.is_grass {
                self.pipelines.prepare(gpu, self.models.layout(), PlantPipelineKey::of_grass())?;
            }
            for map in passes {
                let submeshes = species.model.both.data().submeshes.iter();
                let meshes = submeshes
                    .map(|submesh| PlantPipelineKey::of_mesh(map, &submesh.material, fades));
                let impostors = [false, lod.has_relief]
                    .map(|has_relief| PlantPipelineKey::of_impostor(map, has_relief));
                for key in meshes.chain(impostors.into_iter().filter(|_| fades)) {
                    self.pipelines.prepare(gpu, self.models.layout(), key)?;
                }
            }
        }
        Ok(())
    }

    /// Takes in the plants that have been placed, and returns whether all in reach were there already.
    pub fn begin_frame(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        inputs: FoliageInputs<'_>,
    ) -> Result<bool> {
        profiling::function_scope!();
        let FoliageInputs {
            foliage,
            heights,
            viewpoint,
            environment,
            previous,
            tramplers,
            caster_log,
        } = inputs;

        let wanted = self
            .species_lods
            .iter()
            .enumerate()
            .flat_map(|(species, lod)| cells_in_reach(species, lod, viewpoint, heights));
        let eye = (!viewpoint.is_orthographic).then_some(viewpoint.camera.position);
        let is_complete = self.cells.update(gpu, foliage, eye, wanted);
        for (species, area) in self.cells.take_regrown() {
            let (species, ground) = (&self.species_set.species[species], heights.bounds(area));
            let feet = Bounds::over(area, [ground.low.into(), ground.high.into()]);
            let roles = Roles::of(DepthMapKind::Shadow, Mobility::Still)
                | Roles::of(DepthMapKind::Canopy, Mobility::Still);
            if species.look.casts_shadow {
                caster_log.add(CasterBox { bounds: feet.grown(largest_size(species)), roles });
            }
        }
        self.bake_impostors(gpu, mips)?;
        let (camera, period) = (viewpoint.camera.position, f64::from(SWAY_PERIOD));
        let trample_corner = self.trample_map.update(tramplers, heights, camera, environment.clock);
        let drift =
            |at: &Environment| (at.drift * WAVE_SPEED).rem_euclid(DVec2::splat(period)).as_vec2();
        self.culling.begin_frame(FoliageUniform {
            drift: (drift(environment), drift(previous)).into(),
            wind: environment.weather.wind,
            anchor: camera.xz().rem_euclid(DVec2::splat(period)).as_vec2(),
            seconds: (DVec2::new(environment.clock, previous.clock) % period).as_vec2(),
            altitude: camera.y as f32,
            gusts: environment.weather.gusts,
            texels_per_metre: self.texels_per_metre,
            fixed_distance: fixed_distance(viewpoint).unwrap_or(0.0) as f32,
            is_trampled: trample_corner.is_some().into(),
            trample_corner: trample_corner.unwrap_or_default(),
            ..FoliageUniform::default()
        });
        Ok(is_complete)
    }

    /// For each species that has come within reach.
    fn bake_impostors(&mut self, gpu: &Gpu, mips: &mut MipGenerator) -> Result<()> {
        let (impostors, version) = (&mut self.impostors, &mut self.impostor_version);
        if std::mem::replace(version, self.baker.version()) != self.baker.version() {
            impostors.clear();
        }
        for (index, (species, lod)) in
            self.species_set.species.iter().zip(&self.species_lods).enumerate()
        {
            let Some(ImpostorSize { side, .. }) =
                lod.impostor.filter(|_| self.cells.versions[index] > 0)
            else {
                continue;
            };
            if let std::collections::hash_map::Entry::Vacant(entry) =
                impostors.entry(impostor_key(species, side))
            {
                let submeshes = self.models.submeshes(gpu, &species.model.both)?;
                let bounds =
                    bounding_cylinder(species).extend(species.model.has_crown_normals.into());
                entry.insert(self.baker.bake(
                    gpu,
                    mips,
                    &submeshes[..submeshes.len() / 2],
                    bounds,
                    side,
                )?);
            }
        }
        Ok(())
    }

    /// Rises whenever plants that cast shadows come or go.
    pub fn shadow_version(&self) -> u64 {
        let versions = self.species_set.species.iter().zip(&self.cells.versions);
        versions.filter(|(species, _)| species.look.casts_shadow).map(|(_, version)| version).sum()
    }

    /// The same for a map of the crowns. Plants thin out with their distance, so a camera at rest gets
    /// a map that was drawn from just where it is.
    pub fn canopy_version(&self, camera_at_rest: Option<DVec3>) -> u64 {
        let place = camera_at_rest.map(|camera| camera.to_array().map(f64::to_bits));
        BuildHasherDefault::<FxHasher>::default().hash_one((self.shadow_version(), place))
    }

    /// The metres from a camera within which shadows sway, if any plant there casts one.
    pub fn sway_radius(&self, camera: DVec3) -> Option<f64> {
        let is_near =
            |[min, max]: [DVec3; 2]| Bounds { min, max }.distance_to(camera) < self.sway_radius;
        let all = self.species_set.species.iter().enumerate();
        let swaying =
            all.filter(|(_, species)| species.look.casts_shadow && species.look.sway > 0.0);
        let cells =
            swaying.flat_map(|(index, _)| self.cells.of(index)).filter(|cell| is_near(cell.bounds));
        cells
            .flat_map(|cell| &cell.blocks)
            .any(|block| is_near(block.bounds))
            .then_some(self.sway_radius)
    }

    pub fn blocks(&self) -> Vec<MemoryBlock> {
        let species = &self.species_set.species;
        let name = |model: &Model| {
            let is_its = |own: &Model| Arc::ptr_eq(own.data(), model.data());
            species
                .iter()
                .find(|species| is_its(&species.model.both))
                .map(|species| species.name.to_string())
        };
        let mut blocks = self.models.blocks("meshes of plants", name);
        blocks.push(self.cells.block(|index| species[index].name.to_string()));
        blocks
    }

    pub fn usage(&self) -> FoliageUsage {
        let impostors: u64 = self.impostors.values().map(|impostor| impostor.bytes).sum();
        FoliageUsage {
            plants: self.cells.plants,
            bytes: self.cells.pool.size() + self.culling.lists.buffer.size() + impostors,
        }
    }

    /// Call it after the frame's last selection. `pages` is the view's page table.
    pub fn cull(&mut self, gpu: &Gpu, recorder: &mut Recorder, pages: Option<&wgpu::BindGroup>) {
        self.trample_map.record(gpu, recorder);
        self.culling.record(gpu, recorder, &self.cells.pool, &self.trample_map.view, pages);
    }

    /// Lists the camera's impostors, but for those that `depth` hides so far.
    pub fn cull_impostors(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        inputs: ImpostorCullInputs<'_>,
    ) {
        let ImpostorCullInputs { view, depth, pages } = inputs;
        let occlusion = self.pyramid.build(gpu, recorder, view, depth);
        self.culling.record_late(recorder, &occlusion, pages);
    }
}
