//! Global illumination: sky visibility and bounced light, from cascaded grids of irradiance probes
//! (after DDGI, Majercik et al. 2019) whose rays are marched through a voxel clipmap of the scene.
//! `docs/indirect-light.md` derives it.

mod lattice;
mod probes;
mod upkeep;
mod voxeliser;

use rainshadow_gpu::{Gpu, Recorder, TextureDesc};
use wgpu::TextureView;

pub(crate) use lattice::{CELL_NODES, CELLS, CellBox, MAX_CASCADES};
pub(crate) use probes::{PASSES, ProbeInputs};
pub(crate) use upkeep::{MAX_REGIONS, UpkeepInputs};
pub(crate) use voxeliser::VoxelInputs;

use crate::error::Result;
use crate::pass::{HDR_FORMAT, PassEncoder};
use probes::Probes;
use upkeep::Upkeep;
use voxeliser::Voxeliser;

/// The pipeline that is no screen pass, and what it draws with. All views share it.
pub(crate) struct GiPipelines(Voxeliser);

impl GiPipelines {
    pub fn get_or_create<'a>(slot: &'a mut Option<Self>, gpu: &Gpu) -> Result<&'a mut Self> {
        match slot {
            Some(made) => Ok(made),
            None => Ok(slot.insert(Self(Voxeliser::new(gpu)?))),
        }
    }
}

/// One view's voxels and probes.
pub(crate) struct IndirectLight {
    cascades: usize,
    upkeep: Upkeep,
    /// What this frame voxelises.
    regions: Vec<CellBox>,
    probes: Probes,
    /// At half size: the factor on the open sky's light, and the view depth.
    target: TextureView,
}

impl IndirectLight {
    pub fn new(gpu: &Gpu, cascades: u32, size: [u32; 2]) -> Self {
        let desc = TextureDesc::target(size.map(|side| side.div_ceil(2)), HDR_FORMAT);
        Self {
            cascades: cascades as usize,
            upkeep: Upkeep::default(),
            regions: Vec::new(),
            probes: Probes::new(gpu, cascades as usize),
            target: gpu.texture_view("indirect light", desc),
        }
    }

    /// Returns the regions whose meshes [`Self::voxelise`] will ask for.
    pub fn plan(&mut self, inputs: UpkeepInputs<'_>) -> Vec<CellBox> {
        self.regions = self.upkeep.plan(self.cascades, inputs);
        self.regions.clone()
    }

    pub fn voxelise(
        &self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        GiPipelines(voxeliser): &mut GiPipelines,
        inputs: VoxelInputs<'_>,
    ) {
        if !self.regions.is_empty() {
            voxeliser.record(gpu, recorder, (&self.regions, &self.probes.links), inputs);
        }
    }

    /// The clipmap, the probes that each node reaches, and the probes, as `gi/lattice.wgsl` has them.
    pub fn buffers(&self) -> [&wgpu::Buffer; 3] {
        [&self.probes.uniform, &self.probes.reachable, &self.probes.probes]
    }

    /// Updates the probes, and returns their light for `lighting/indirect.wgsl`. It needs the finished sky.
    pub fn draw(
        &self,
        encoder: &mut PassEncoder<'_>,
        inputs: ProbeInputs<'_>,
    ) -> Result<TextureView> {
        self.probes.update(encoder, [&self.upkeep.windows, &self.regions], inputs)?;
        self.probes.gather(encoder, &self.target)?;
        Ok(self.target.clone())
    }
}
