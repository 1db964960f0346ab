//! Drawing plants. The CPU keeps the cells around the camera and culls them by the block. The GPU
//! culls each plant, and picks its full mesh, its simple mesh or its impostor.

mod cells;
mod culling;
mod impostor;
mod kind;
mod pipelines;
mod sight;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DMat4, DVec2, Vec2, Vec3, Vec3Swizzles};
use rainshadow_world::Settings;
use rainshadow_world::internal::{
    Alpha, Flora, Frustum, Scene, Species, is_leaf, model_data, scene,
};

pub(crate) use cells::BLOCK_PLANTS;
pub(crate) use impostor::IMPOSTOR_VIEWS;

use crate::error::Result;
use crate::frame::Subject;
use crate::gpu::{Gpu, MipMaker, Recorder};
use crate::objects::{GpuPart, Models};
use crate::viewpoint::Viewpoint;
use cells::Cells;
use culling::{Batch, Call, Culling, Field};
use impostor::{Impostor, ImpostorBaker};
use kind::{Kind, cells_in_reach, fixed_distance};
use pipelines::{Key, LISTED_BYTES, Pipelines};
use sight::Sight;

/// The metres and the seconds after which the sway repeats.
pub(crate) const SWAY_PERIOD: u32 = 512;
/// The entries that the smallest limit on a storage buffer allows in a frame's lists.
const MAX_LISTED: u32 = (128 << 20) / LISTED_BYTES as u32;
/// A plant's own switches lie within this factor of its species'.
const SWITCH_SPREAD: f64 = 1.3;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Growth {
    Arriving,
    Complete,
}

/// A shadow map that plants are drawn into.
#[derive(Clone, Copy)]
pub(crate) struct Light {
    /// In metres.
    pub texel: f64,
    /// Whether it is the first cascade, which takes meshes.
    pub is_near: bool,
}

enum Shape {
    Mesh(Arc<GpuPart>),
    Impostor(wgpu::BindGroup),
}

pub(crate) struct Draw {
    pipeline: wgpu::RenderPipeline,
    shape: Shape,
    call: u32,
    list: u32,
}

/// The draw calls of one pass.
#[derive(Default)]
pub(crate) struct PlantList {
    pub meshes: Vec<Draw>,
    pub impostors: Vec<Draw>,
    pub considered: u64,
}

pub(crate) struct Foliage {
    flora: Arc<Flora>,
    kinds: Vec<Kind>,
    cells: Cells,
    culling: Culling,
    models: Models,
    pipelines: Pipelines,
    baker: ImpostorBaker,
    /// By their model's address and their side, with the version of the shader that baked them.
    impostors: (HashMap<(usize, u32), Impostor>, u64),
    /// In metres.
    pub tallest: f64,
}

/// The cylinder around a species' model: its radius, the Y of its middle, and half its height.
fn shape(species: &Species) -> Vec3 {
    let [low, high] = species.model.heights;
    Vec3::new(species.model.radius, low.midpoint(high), (high - low) / 2.0)
}

fn impostor_key(species: &Species, side: u32) -> (usize, u32) {
    (Arc::as_ptr(model_data(&species.model.both)).addr(), side)
}

impl Foliage {
    pub fn new(gpu: &Gpu, scene: &Scene, settings: &Settings, is_compressed: bool) -> Result<Self> {
        // Leaves face every way, so anisotropic filtering would cost much and show little.
        let (flora, models) = (scene.flora.clone(), Models::new(gpu, 1, is_compressed));
        let height = |species: &Species| f64::from(species.model.heights[1] * species.scale[1]);
        Ok(Self {
            kinds: (0..flora.species.len())
                .map(|index| Kind::new(&flora, index, settings))
                .collect(),
            tallest: flora.species.iter().map(height).fold(0.0, f64::max),
            flora,
            cells: Cells::new(gpu, scene),
            culling: Culling::new(gpu, settings.vt.enabled)?,
            baker: ImpostorBaker::new(gpu, models.layout(), is_compressed)?,
            models,
            pipelines: Pipelines::default(),
            impostors: Default::default(),
        })
    }

    pub fn begin_frame(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipMaker,
        subject: &Subject<'_>,
        earlier_clock: f64,
    ) -> Result<Growth> {
        let Subject { world, settings, viewpoint, moment, .. } = subject;
        let wanted = self
            .kinds
            .iter()
            .enumerate()
            .flat_map(|(species, kind)| cells_in_reach(species, kind, subject));
        let eye = (!viewpoint.is_orthographic).then_some(viewpoint.camera.position);
        let is_complete = self.cells.update(gpu, scene(world), eye, wanted);
        self.bake_impostors(gpu, mips)?;
        let (camera, period) = (viewpoint.camera.position, f64::from(SWAY_PERIOD));
        self.culling.begin_frame(Field {
            wind: moment.weather.wind,
            anchor: camera.xz().rem_euclid(DVec2::splat(period)).as_vec2(),
            seconds: (DVec2::new(moment.clock, earlier_clock) % period).as_vec2(),
            altitude: camera.y as f32,
            gusts: moment.weather.gusts,
            texels_per_metre: settings.vt.texels_per_metre as f32,
            fixed_distance: fixed_distance(viewpoint).unwrap_or(0.0) as f32,
            ..Field::default()
        });
        Ok(if is_complete { Growth::Complete } else { Growth::Arriving })
    }

    /// For each species that has come within reach.
    fn bake_impostors(&mut self, gpu: &Gpu, mips: &mut MipMaker) -> Result<()> {
        let (impostors, version) = &mut self.impostors;
        if std::mem::replace(version, self.baker.version()) != self.baker.version() {
            impostors.clear();
        }
        for (index, (species, kind)) in self.flora.species.iter().zip(&self.kinds).enumerate() {
            let Some((side, _)) = kind.impostor.filter(|_| self.cells.versions[index] > 0) else {
                continue;
            };
            if let std::collections::hash_map::Entry::Vacant(entry) =
                impostors.entry(impostor_key(species, side))
            {
                let parts = self.models.parts(gpu, &species.model.both)?;
                let subject = shape(species).extend(species.model.has_crown_normals.into());
                entry.insert(self.baker.bake(
                    gpu,
                    mips,
                    &parts[..parts.len() / 2],
                    subject,
                    side,
                )?);
            }
        }
        Ok(())
    }

    /// Rises whenever plants that cast shadows come or go.
    pub fn shadow_version(&self) -> u64 {
        let versions = self.flora.species.iter().zip(&self.cells.versions);
        versions.filter(|(species, _)| species.look.casts_shadow).map(|(_, version)| version).sum()
    }

    /// The plants on the GPU, and the bytes that they take.
    pub fn usage(&self) -> [u64; 2] {
        let impostors: u64 = self.impostors.0.values().map(|impostor| impostor.bytes).sum();
        [self.cells.plants, self.cells.pool.size() + self.culling.lists.buffer.size() + impostors]
    }

    /// Lists what a projection may see: the camera's, or a light's.
    pub fn select(
        &mut self,
        gpu: &Gpu,
        viewpoint: &Viewpoint,
        clip_from_relative: DMat4,
        light: Option<Light>,
    ) -> Result<PlantList> {
        let (frustum, camera, fixed) = (
            Frustum::new(clip_from_relative),
            viewpoint.camera.position,
            fixed_distance(viewpoint),
        );
        let (flora, mut list) = (self.flora.clone(), PlantList::default());
        for (index, species) in flora.species.iter().enumerate() {
            let (look, reach) = (species.look, self.kinds[index].reach);
            let [least, largest] = species.scale.map(f64::from);
            let size = f64::from(species.model.size().max(species.model.heights[1])) * largest;
            if light.is_some_and(|light| !look.casts_shadow || size < 1.5 * light.texel) {
                continue;
            }
            let switches = self.kinds[index].switches(species, viewpoint, light);
            let sight = Sight {
                frustum: &frustum,
                camera,
                fixed,
                reach,
                size,
                earliest: switches.map(|distance| distance * least / SWITCH_SPREAD),
                latest: switches.map(|distance| distance * largest * SWITCH_SPREAD),
            };
            let (first_block, batch) = (self.culling.blocks.len(), self.culling.batches.len());
            let room = sight.list(self.cells.of(index), batch as u32, &mut self.culling.blocks);
            let listed = self.culling.blocks[first_block..].iter();
            list.considered += listed.map(|block| u64::from(block.count)).sum::<u64>();
            if room == [0; 3] || self.culling.listed + room.iter().sum::<u32>() > MAX_LISTED {
                self.culling.blocks.truncate(first_block);
                continue;
            }
            let (has_impostor, pixel) =
                (self.kinds[index].impostor.is_some(), viewpoint.pixel_size() as f32);
            let batch = Batch {
                planes: frustum.planes(),
                tint: look.tint,
                sway: look.sway,
                shape: shape(species),
                reach: reach as f32,
                has_crown_normals: species.model.has_crown_normals.into(),
                switches: DVec2::from(switches).as_vec2(),
                pixel: light
                    .map_or(if fixed.is_some() { Vec2::Y } else { Vec2::X } * pixel, |light| {
                        Vec2::Y * light.texel as f32
                    }),
                ground_colour: if light.is_some() { 0.0 } else { look.ground_colour },
                // Small plants change one by one, unseen, and so keep the early depth test.
                fade: if has_impostor { 0.14 } else { 1e-9 },
                ..Batch::default()
            };
            self.add_draws(gpu, index, batch, (room, light.is_some()), &mut list)?;
        }
        Ok(list)
    }

    /// `room` is the most plants that each level may list.
    fn add_draws(
        &mut self,
        gpu: &Gpu,
        index: usize,
        mut batch: Batch,
        (room, is_depth): ([u32; 3], bool),
        list: &mut PlantList,
    ) -> Result<()> {
        let (species, impostor) = (&self.flora.species[index], self.kinds[index].impostor);
        let parts = self.models.parts(gpu, &species.model.both)?.to_vec();
        batch.parts = parts.len() as u32 / 2;
        for (level, room) in room.into_iter().enumerate() {
            (batch.lists[level], batch.draws[level]) =
                (self.culling.listed, self.culling.calls.len() as u32);
            self.culling.listed += room;
            let mut add = |key, shape, range: Range<u32>, draws: &mut Vec<Draw>| -> Result<()> {
                let call = self.culling.calls.len() as u32;
                self.culling.calls.push([range.len() as u32, 0, range.start, 0, 0]);
                if room > 0 {
                    let pipeline = self.pipelines.get(gpu, self.models.layout(), key)?;
                    draws.push(Draw { pipeline, shape, call, list: batch.lists[level] });
                }
                Ok(())
            };
            for part in parts.chunks(parts.len() / 2).nth(level).unwrap_or_default() {
                let discards = part.alpha != Alpha::Opaque || impostor.is_some() && !is_depth;
                let key = Key {
                    is_depth,
                    is_impostor: false,
                    is_leaf: is_leaf(part.alpha, part.is_double_sided),
                    discards,
                };
                add(
                    key,
                    Shape::Mesh(part.clone()),
                    part.bound_indices(&part.lods[0].1),
                    &mut list.meshes,
                )?;
            }
            if let (Some((side, _)), 2) = (impostor, level) {
                let shape =
                    Shape::Impostor(self.impostors.0[&impostor_key(species, side)].group.clone());
                add(
                    Key { is_depth, is_impostor: true, ..Key::default() },
                    shape,
                    0..4,
                    &mut list.impostors,
                )?;
            }
        }
        self.culling.batches.push(batch);
        Ok(())
    }

    /// Call it after the frame's last selection. `pages` is the view's page table.
    pub fn cull(&mut self, gpu: &Gpu, recorder: &mut Recorder, pages: Option<&wgpu::BindGroup>) {
        self.culling.record(gpu, recorder, &self.cells.pool, pages);
    }

    /// It binds groups 1 and 3.
    pub fn draw<'a>(&self, pass: &mut wgpu::RenderPass<'_>, draws: impl Iterator<Item = &'a Draw>) {
        let Culling { group, lists, call_buffer, .. } = &self.culling;
        for Draw { pipeline, shape, call, list } in draws {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(3, group.as_ref(), &[]);
            let (listed, call) = (
                lists.buffer.slice(u64::from(*list) * LISTED_BYTES..),
                u64::from(*call) * size_of::<Call>() as u64,
            );
            match shape {
                Shape::Mesh(part) => {
                    part.bind(pass);
                    pass.set_vertex_buffer(1, listed);
                    pass.draw_indexed_indirect(&call_buffer.buffer, call);
                }
                Shape::Impostor(group) => {
                    pass.set_bind_group(1, group, &[]);
                    pass.set_vertex_buffer(0, listed);
                    pass.draw_indirect(&call_buffer.buffer, call);
                }
            }
        }
    }
}
