//! Drawing objects: culled and given a level of detail on the CPU, then instanced.

mod finish;
mod models;
mod pipelines;
mod population;
mod textures;
mod upload;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, Vec4};
use rainshadow_world::Settings;
use rainshadow_world::internal::{Alpha, ObjectKey, Placed, Shown};

use crate::error::Result;
use crate::gpu::{Gpu, GrowingBuffer};
use crate::viewpoint::Viewpoint;
pub(crate) use models::{GpuPart, Models, VERTEX_LAYOUT};
pub(crate) use pipelines::Layouts;
use pipelines::{Key, Pass, Pipelines};
pub(crate) use population::Population;
use population::{Lens, Member};

/// The dither of what is not fading.
const WHOLE: [f32; 2] = [0.0, 1.0];

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Instance {
    rows: [[f32; 4]; 3],
    earlier_rows: [[f32; 4]; 3],
    flags: u32,
    ground_blend: f32,
    dither: [f32; 2],
}

impl Instance {
    const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Float32x4,
            11 => Uint32, 12 => Float32, 13 => Float32x2,
        ],
    };

    fn new(transforms: [&DAffine3; 2], camera: DVec3, dither: [f32; 2]) -> Self {
        let [rows, earlier_rows] = transforms.map(|transform| {
            let relative = DMat4::from(DAffine3::from_translation(-camera) * *transform).as_mat4();
            [0, 1, 2].map(|row| relative.row(row)).map(Vec4::into)
        });
        Self { rows, earlier_rows, flags: 0, ground_blend: 0.0, dither }
    }

    fn of(Member { object, dither, .. }: &Member<'_>, earlier: &DAffine3, camera: DVec3) -> Self {
        let placed = Self::new([&object.world_from_model, earlier], camera, *dither);
        Self { flags: object.flags.bits().into(), ground_blend: object.ground_blend, ..placed }
    }
}

/// What a depth map is of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Casting {
    Shadow,
    Shelter,
    Hulls,
    TerrainAlone,
}

impl Casting {
    fn takes(self, object: &Placed) -> bool {
        match self {
            Self::Shadow => object.casts_shadow,
            Self::Shelter => object.blocks_rain,
            Self::Hulls => true,
            Self::TerrainAlone => false,
        }
    }
}

/// One part of one object, in one pass.
struct Item {
    key: Key,
    part: Arc<GpuPart>,
    indices: Range<u32>,
    instance: Instance,
    /// Along the view, for parts that are blended; otherwise infinite.
    depth: f64,
}

struct Draw {
    key: Key,
    part: Arc<GpuPart>,
    indices: Range<u32>,
    instances: Range<u32>,
}

/// The draw calls of one pass.
#[derive(Default)]
pub(crate) struct ObjectList(Vec<Draw>);

impl ObjectList {
    pub fn draws(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn triangles(&self) -> u64 {
        self.0
            .iter()
            .map(|Draw { indices, instances, .. }| (indices.len() / 3 * instances.len()) as u64)
            .sum()
    }
}

/// Where the objects in a view's last frame were.
#[derive(Default)]
pub(crate) struct ObjectHistory(HashMap<ObjectKey, DAffine3>);

pub(crate) struct ObjectPass {
    pub models: Models,
    pipelines: Pipelines,
    instances: Vec<Instance>,
    buffer: GrowingBuffer,
}

impl ObjectPass {
    pub fn new(gpu: &Gpu, layouts: Layouts, settings: &Settings, is_compressed: bool) -> Self {
        let models = Models::new(gpu, settings.anisotropy, is_compressed);
        let buffer = GrowingBuffer::new(gpu, "object instances", wgpu::BufferUsages::VERTEX);
        Self {
            pipelines: Pipelines::new(layouts, models.layout().clone()),
            models,
            instances: Vec::new(),
            buffer,
        }
    }

    pub fn begin_frame(&mut self) {
        self.instances.clear();
    }

    /// The lists for the G-buffer, of emitted light, and of blended parts.
    pub fn select_seen(
        &mut self,
        gpu: &Gpu,
        population: Population<'_>,
        viewpoint: &Viewpoint,
        history: &mut ObjectHistory,
    ) -> Result<[ObjectList; 3]> {
        let (camera, earlier) = (viewpoint.camera, std::mem::take(&mut history.0));
        let (mut solid, mut glowing, mut blended) = (Vec::new(), Vec::new(), Vec::new());
        let lens = Lens::new(viewpoint, viewpoint.clip_from_relative, 0.0);
        for member @ Member { object, model, key, dither } in population.objects(|at| lens.sees(at))
        {
            let earlier = key.and_then(|key| earlier.get(&key)).unwrap_or(&object.world_from_model);
            let (instance, tolerance) =
                (Instance::of(&member, earlier, camera.position), lens.tolerance(object.bounds()));
            history.0.extend(key.map(|key| (key, object.world_from_model)));
            for part in self.models.parts(gpu, model)? {
                let item = |pass, depth| Item::new(pass, object, part, tolerance, instance, depth);
                if part.alpha == Alpha::Blend {
                    let centre = object.world_from_model.transform_point3(part.centre.as_dvec3());
                    blended.push(item(
                        Pass::Forward,
                        (centre - camera.position).dot(camera.forward()),
                    ));
                } else {
                    let (blends_into_ground, fades) = (object.ground_blend > 0.0, dither != WHOLE);
                    solid.push(item(Pass::GBuffer { blends_into_ground, fades }, f64::INFINITY));
                    glowing.extend(part.is_emissive.then(|| item(Pass::Forward, f64::INFINITY)));
                }
            }
        }
        solid.extend(population.cells(|at| lens.sees(at)).filter_map(|shown| {
            let pass = Pass::GBuffer { blends_into_ground: false, fades: shown.dither != WHOLE };
            let indices = 0..shown.content.proxy.as_ref()?.indices.len() as u32;
            self.proxy_item(pass, shown, indices, camera.position)
        }));
        Ok([self.batch(gpu, solid)?, self.batch(gpu, glowing)?, self.batch(gpu, blended)?])
    }

    /// The casters for a depth map whose texels are `texel` metres.
    pub fn select_casters(
        &mut self,
        gpu: &Gpu,
        population: Population<'_>,
        viewpoint: &Viewpoint,
        clip_from_relative: DMat4,
        texel: f64,
        casting: Casting,
    ) -> Result<ObjectList> {
        let (mut items, camera) = (Vec::new(), viewpoint.camera.position);
        let lens = Lens::new(viewpoint, clip_from_relative, texel / 2.0);
        let pass = Pass::Depth { is_shadow: casting == Casting::Shadow };
        let casts =
            |member: &Member<'_>| casting.takes(member.object) && Shown::is_dominant(member.dither);
        for member @ Member { object, model, .. } in
            population.objects(|at| lens.sees(at)).filter(casts)
        {
            let (instance, tolerance) = (
                Instance::of(&member, &object.world_from_model, camera),
                lens.tolerance(object.bounds()),
            );
            let item = |part| Item::new(pass, object, part, tolerance, instance, f64::INFINITY);
            items.extend(self.models.parts(gpu, model)?.iter().map(item));
        }
        items.extend(population.cells(|at| lens.sees(at)).filter_map(|shown| {
            let proxy =
                shown.content.proxy.as_ref().filter(|_| Shown::is_dominant(shown.dither))?;
            let indices = match casting {
                Casting::Shadow => proxy.casters(),
                Casting::Shelter => proxy.roofs(),
                Casting::Hulls | Casting::TerrainAlone => return None,
            };
            self.proxy_item(pass, shown, indices, camera)
        }));
        self.batch(gpu, items)
    }

    fn proxy_item(
        &self,
        pass: Pass,
        shown: &Shown,
        indices: Range<u32>,
        camera: DVec3,
    ) -> Option<Item> {
        let proxy = shown.content.proxy.as_ref().filter(|_| !indices.is_empty())?;
        Some(Item {
            key: Key {
                pass,
                is_proxy: true,
                has_alpha: false,
                is_double_sided: true,
                is_mirrored: false,
            },
            part: self.models.proxy(proxy).clone(),
            indices,
            instance: Instance::new([&proxy.world_from_proxy(); 2], camera, shown.dither),
            depth: f64::INFINITY,
        })
    }

    /// Sorts from far to near, and then so that equal parts share a draw call.
    fn batch(&mut self, gpu: &Gpu, mut items: Vec<Item>) -> Result<ObjectList> {
        let identity = |item: &Item| (item.key, item.part.id, item.indices.start);
        items.sort_by(|a, b| {
            b.depth.total_cmp(&a.depth).then_with(|| identity(a).cmp(&identity(b)))
        });
        let mut list = ObjectList::default();
        for run in items.chunk_by(|a, b| identity(a) == identity(b)) {
            let first = self.instances.len() as u32;
            self.instances.extend(run.iter().map(|item| item.instance));
            self.pipelines.prepare(gpu, run[0].key)?;
            let (key, part, indices) = (run[0].key, run[0].part.clone(), run[0].indices.clone());
            list.0.push(Draw { key, part, indices, instances: first..self.instances.len() as u32 });
        }
        Ok(list)
    }

    /// Call it after the frame's last selection.
    pub fn upload(&mut self, gpu: &Gpu) {
        self.buffer.write(gpu, &self.instances);
    }

    /// It binds group 1; the caller binds the rest.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, list: &ObjectList) {
        for Draw { key, part, indices, instances } in &list.0 {
            pass.set_pipeline(&self.pipelines.get(*key));
            part.bind(pass);
            pass.set_vertex_buffer(1, self.buffer.buffer.slice(..));
            pass.draw_indexed(part.bound_indices(indices), 0, instances.clone());
        }
    }
}

impl Item {
    /// `tolerance` is in metres.
    fn new(
        pass: Pass,
        object: &Placed,
        part: &Arc<GpuPart>,
        tolerance: f64,
        instance: Instance,
        depth: f64,
    ) -> Self {
        let key = Key {
            pass,
            is_proxy: false,
            has_alpha: part.alpha != Alpha::Opaque,
            is_double_sided: part.is_double_sided,
            is_mirrored: object.world_from_model.matrix3.determinant() < 0.0,
        };
        let lod = part
            .lods
            .iter()
            .rposition(|(error, _)| f64::from(*error) * object.largest_scale <= tolerance)
            .unwrap_or(0);
        Self { key, part: part.clone(), indices: part.lods[lod].1.clone(), instance, depth }
    }
}
