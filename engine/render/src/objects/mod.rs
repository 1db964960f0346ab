//! Drawing objects: culled and given a level of detail on the CPU, then instanced.

mod models;
mod pipelines;
mod textures;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3, Vec4};
use rainshadow_world::Settings;
use rainshadow_world::internal::{Alpha, ObjectKey, ObjectSet, Placed};

use crate::error::Result;
use crate::gpu::{Gpu, GrowingBuffer};
use crate::viewpoint::{Frustum, Viewpoint};
pub(crate) use models::{GpuPart, Models, VERTEX_LAYOUT};
pub(crate) use pipelines::Layouts;
use pipelines::{Key, Pass, Pipelines};

/// A level of detail may be this many pixels from the full mesh, and an object smaller than this
/// is not drawn.
const TOLERANCE_PIXELS: f64 = 0.7;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Instance {
    rows: [[f32; 4]; 3],
    earlier_rows: [[f32; 4]; 3],
    flags: u32,
    ground_blend: f32,
}

impl Instance {
    const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Float32x4,
            11 => Uint32, 12 => Float32,
        ],
    };

    fn new(object: &Placed, earlier: &DAffine3, camera: DVec3) -> Self {
        let rows = |transform: &DAffine3| {
            let relative = DMat4::from(DAffine3::from_translation(-camera) * *transform).as_mat4();
            [0, 1, 2].map(|row| relative.row(row)).map(Vec4::into)
        };
        Self {
            rows: rows(&object.world_from_model),
            earlier_rows: rows(earlier),
            flags: object.flags.bits().into(),
            ground_blend: object.ground_blend,
        }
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
    lod: usize,
    instance: Instance,
    /// Along the view, for parts that are blended; otherwise infinite.
    depth: f64,
}

/// The draw calls of one pass.
#[derive(Default)]
pub(crate) struct ObjectList(Vec<(Key, Arc<GpuPart>, usize, Range<u32>)>);

impl ObjectList {
    pub fn draws(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn triangles(&self) -> u64 {
        self.0
            .iter()
            .map(|(_, part, lod, instances)| (part.lods[*lod].1.len() / 3 * instances.len()) as u64)
            .sum()
    }
}

/// Where the objects in a view's last frame were.
#[derive(Default)]
pub(crate) struct ObjectHistory(HashMap<ObjectKey, DAffine3>);

pub(crate) struct ObjectPass {
    models: Models,
    pipelines: Pipelines,
    instances: Vec<Instance>,
    buffer: GrowingBuffer,
    revision: u64,
}

impl ObjectPass {
    pub fn new(gpu: &Gpu, layouts: Layouts, settings: &Settings, is_compressed: bool) -> Self {
        let models = Models::new(gpu, settings.anisotropy, is_compressed);
        let buffer = GrowingBuffer::new(gpu, "object instances", wgpu::BufferUsages::VERTEX);
        Self {
            pipelines: Pipelines::new(layouts, models.layout.clone()),
            models,
            instances: Vec::new(),
            buffer,
            revision: 0,
        }
    }

    pub fn begin_frame(&mut self, objects: &ObjectSet) {
        self.instances.clear();
        if std::mem::replace(&mut self.revision, objects.revision()) != objects.revision() {
            self.models.release_unused();
        }
    }

    /// The lists for the G-buffer, of emitted light, and of blended parts.
    pub fn select_seen(
        &mut self,
        gpu: &Gpu,
        objects: &ObjectSet,
        viewpoint: &Viewpoint,
        history: &mut ObjectHistory,
    ) -> Result<[ObjectList; 3]> {
        let (camera, earlier) = (viewpoint.camera, std::mem::take(&mut history.0));
        let (mut solid, mut glowing, mut blended) = (Vec::new(), Vec::new(), Vec::new());
        for (key, object, tolerance) in
            in_frustum(objects, viewpoint, viewpoint.clip_from_relative, 0.0)
        {
            let instance = Instance::new(
                object,
                earlier.get(&key).unwrap_or(&object.world_from_model),
                camera.position,
            );
            history.0.insert(key, object.world_from_model);
            for part in self.models.parts(gpu, &object.model)? {
                let item = |pass, depth| Item::new(pass, object, part, tolerance, instance, depth);
                if part.alpha == Alpha::Blend {
                    let centre = object.world_from_model.transform_point3(part.centre.as_dvec3());
                    blended.push(item(
                        Pass::Forward,
                        (centre - camera.position).dot(camera.forward()),
                    ));
                } else {
                    solid.push(item(
                        Pass::GBuffer { blends_into_ground: object.ground_blend > 0.0 },
                        f64::INFINITY,
                    ));
                    glowing.extend(part.is_emissive.then(|| item(Pass::Forward, f64::INFINITY)));
                }
            }
        }
        Ok([self.batch(gpu, solid)?, self.batch(gpu, glowing)?, self.batch(gpu, blended)?])
    }

    /// The casters for a depth map whose texels are `texel` metres.
    pub fn select_casters(
        &mut self,
        gpu: &Gpu,
        objects: &ObjectSet,
        viewpoint: &Viewpoint,
        clip_from_relative: DMat4,
        texel: f64,
        casting: Casting,
    ) -> Result<ObjectList> {
        let mut items = Vec::new();
        for (_, object, tolerance) in
            in_frustum(objects, viewpoint, clip_from_relative, texel / 2.0)
                .filter(|(_, object, _)| casting.takes(object))
        {
            let instance =
                Instance::new(object, &object.world_from_model, viewpoint.camera.position);
            let parts = self.models.parts(gpu, &object.model)?;
            items.extend(parts.iter().map(|part| {
                Item::new(
                    Pass::Depth { is_shadow: casting == Casting::Shadow },
                    object,
                    part,
                    tolerance,
                    instance,
                    f64::INFINITY,
                )
            }));
        }
        self.batch(gpu, items)
    }

    /// Sorts from far to near, and then so that equal parts share a draw call.
    fn batch(&mut self, gpu: &Gpu, mut items: Vec<Item>) -> Result<ObjectList> {
        let identity = |item: &Item| (item.key, item.part.id, item.lod);
        items.sort_by(|a, b| {
            b.depth.total_cmp(&a.depth).then_with(|| identity(a).cmp(&identity(b)))
        });
        let mut list = ObjectList::default();
        for run in items.chunk_by(|a, b| identity(a) == identity(b)) {
            let first = self.instances.len() as u32;
            self.instances.extend(run.iter().map(|item| item.instance));
            self.pipelines.prepare(gpu, run[0].key)?;
            list.0.push((
                run[0].key,
                run[0].part.clone(),
                run[0].lod,
                first..self.instances.len() as u32,
            ));
        }
        Ok(list)
    }

    /// Call it after the frame's last selection.
    pub fn upload(&mut self, gpu: &Gpu) {
        self.buffer.write(gpu, &self.instances);
    }

    /// It binds group 1; the caller binds the rest.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, list: &ObjectList) {
        for (key, part, lod, instances) in &list.0 {
            pass.set_pipeline(&self.pipelines.get(*key));
            part.bind(pass);
            pass.set_vertex_buffer(1, self.buffer.buffer.slice(..));
            pass.draw_indexed(part.lods[*lod].1.clone(), 0, instances.clone());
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
            has_alpha: part.alpha != Alpha::Opaque,
            is_double_sided: part.is_double_sided,
            is_mirrored: object.world_from_model.matrix3.determinant() < 0.0,
        };
        let lod = part
            .lods
            .iter()
            .rposition(|(error, _)| f64::from(*error) * object.largest_scale <= tolerance)
            .unwrap_or(0);
        Self { key, part: part.clone(), lod, instance, depth }
    }
}

/// The objects that a projection sees, each with the error in metres that the view would not show.
fn in_frustum<'a>(
    objects: &'a ObjectSet,
    viewpoint: &'a Viewpoint,
    clip_from_relative: DMat4,
    least_tolerance: f64,
) -> impl Iterator<Item = (ObjectKey, &'a Placed, f64)> {
    let frustum = Frustum::new(clip_from_relative);
    objects.iter().filter_map(move |(key, object)| {
        let centre = object.centre - viewpoint.camera.position;
        let distance = if viewpoint.is_orthographic {
            1.0
        } else {
            (centre.abs() - object.half_size).max(DVec3::ZERO).length()
        };
        let tolerance = (TOLERANCE_PIXELS * viewpoint.pixel_size() * distance).max(least_tolerance);
        (2.0 * object.half_size.length() > tolerance && frustum.may_see(centre, object.half_size))
            .then_some((key, object, tolerance))
    })
}
