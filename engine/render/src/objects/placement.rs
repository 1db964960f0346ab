//! The GPU's copy of the table of objects, and each view's instances of it. Only the entries that
//! have changed are uploaded, and a compute pass scatters them into place.

use glam::{DAffine3, DVec3, IVec3, Vec3, Vec4};
use rainshadow_gpu::{
    Binding, ComputePipeline, Gpu, GrowableBuffer, Recorder, gpu_struct, grown_capacity,
};
use rainshadow_world::views::objects::ObjectInstance;
use wgpu::BufferUsages;

use super::instance::{GpuInstance, relative_rows};
use crate::error::{Error, Result};
use crate::frame_data::{Roles, unique_id};

pub(crate) const CELL_METRES: u32 = 16;
pub(super) const WORKGROUP: u32 = 64;

gpu_struct! {
    pub(super) struct TableEntry = "TableEntry" in "objects/place.wgsl" {
        rows: [Vec4; 3],
        cell: IVec3,
        batch: u32,
        tint: Vec3,
        flags: u32,
        emission: Vec3,
        ground_blend: f32,
        changed_at: u32,
        appeared_at: u32,
        slot: u32,
        roles: u32,
    }
}

gpu_struct! {
    struct PlacementUniform = "Placement" in "objects/place.wgsl" {
        camera_cell: IVec3,
        slots: u32,
        camera_offset: Vec3,
        changes: u32,
        camera_step: Vec3,
        seen_at: u32,
    }
}

/// A cell near a position, and that cell's corner.
#[inline]
fn cell_of(position: DVec3) -> (IVec3, DVec3) {
    let cell = (position * (1.0 / f64::from(CELL_METRES))).as_ivec3();
    (cell, cell.as_dvec3() * f64::from(CELL_METRES))
}

impl TableEntry {
    #[inline]
    pub fn new(
        slot: u32,
        object: &ObjectInstance,
        transform: &DAffine3,
        batch: u32,
        Roles(roles): Roles,
        [changed_at, appeared_at]: [u32; 2],
    ) -> Self {
        let (cell, corner) = cell_of(transform.translation);
        let ObjectInstance { tint, emission, ground_blend, .. } = *object;
        let (rows, flags) = (relative_rows(transform, corner), object.flags.bits().into());
        Self {
            rows,
            cell,
            batch,
            tint,
            flags,
            emission,
            ground_blend,
            changed_at,
            appeared_at,
            slot,
            roles,
        }
    }

    pub fn empty(slot: u32) -> Self {
        Self { slot, ..Self::default() }
    }
}

/// One view's instances, by slot. Each frame's are made from the last one's, for motion vectors.
pub(crate) struct ViewInstances {
    pub(super) buffer: wgpu::Buffer,
    /// The table that they were made from, its stamp then, and the camera's position.
    made: Option<(u64, u32, DVec3)>,
}

fn storage(gpu: &Gpu, label: &str, bytes: u64) -> wgpu::Buffer {
    gpu.buffer(
        label,
        bytes,
        BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
    )
}

/// Makes room for `count` items of `stride` bytes, and keeps those that are there.
fn grow(gpu: &Gpu, recorder: &mut Recorder, buffer: &mut wgpu::Buffer, count: u64, stride: u64) {
    if count * stride > buffer.size() {
        let most = gpu.device.limits().max_storage_buffer_binding_size / stride;
        let old = std::mem::replace(
            buffer,
            storage(gpu, "objects", grown_capacity(count).min(most) * stride),
        );
        recorder.encoder.copy_buffer_to_buffer(&old, 0, buffer, 0, old.size());
    }
}

impl ViewInstances {
    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: storage(gpu, "objects", size_of::<GpuInstance>() as u64), made: None }
    }
}

pub(super) struct PlacementInputs<'a> {
    pub changes: &'a [TableEntry],
    pub slots: usize,
    pub stamp: u32,
    pub camera: DVec3,
}

pub(super) struct GpuTable {
    id: u64,
    entries: wgpu::Buffer,
    changes: GrowableBuffer,
    uniform: wgpu::Buffer,
    layout: wgpu::BindGroupLayout,
    apply_changes: ComputePipeline,
    place: ComputePipeline,
}

impl GpuTable {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        use Binding::{Storage, Uniform, WritableStorage};
        let bindings = [Uniform, Storage, WritableStorage, WritableStorage];
        let layout = gpu.layout("objects", wgpu::ShaderStages::COMPUTE, &bindings);
        let pipeline = |entry| gpu.compute_pipeline("objects/place.wgsl", entry, &[Some(&layout)]);
        Ok(Self {
            id: unique_id(),
            entries: storage(gpu, "objects", size_of::<TableEntry>() as u64),
            changes: GrowableBuffer::new(gpu, "changed objects", BufferUsages::STORAGE),
            uniform: gpu.uniform::<PlacementUniform>("objects"),
            apply_changes: pipeline("apply_changes")?,
            place: pipeline("place")?,
            layout,
        })
    }

    pub fn record(
        &mut self,
        gpu: &Gpu,
        recorder: &mut Recorder,
        view: &mut ViewInstances,
        inputs: PlacementInputs<'_>,
    ) -> Result<()> {
        let PlacementInputs { changes, slots, stamp, camera } = inputs;
        let instance_bytes = size_of::<GpuInstance>() as u64;
        let limits = gpu.device.limits();
        let most = (limits.max_storage_buffer_binding_size / instance_bytes)
            .min(u64::from(limits.max_compute_workgroups_per_dimension) * u64::from(WORKGROUP));
        if slots as u64 > most {
            return Err(Error::Unsupported(format!(
                "{slots} objects have been added or moved, and this device can hold {most}: put the still ones in the world file, where they stream"
            )));
        }
        let before = view.made.replace((self.id, stamp, camera)).filter(|(id, ..)| *id == self.id);
        if before.is_none() {
            // Another table's objects may lie beyond this one's slots.
            recorder.encoder.clear_buffer(&view.buffer, 0, None);
        }
        grow(gpu, recorder, &mut self.entries, slots as u64, size_of::<TableEntry>() as u64);
        grow(gpu, recorder, &mut view.buffer, slots as u64, instance_bytes);
        let (camera_cell, corner) = cell_of(camera);
        let uniform = PlacementUniform {
            camera_cell,
            slots: slots as u32,
            camera_offset: (camera - corner).as_vec3(),
            changes: changes.len() as u32,
            camera_step: before.map_or(Vec3::ZERO, |(.., then)| (camera - then).as_vec3()),
            seen_at: before.map_or(0, |(_, stamp, _)| stamp),
        };
        gpu.write(&self.uniform, &uniform);
        if !changes.is_empty() {
            self.changes.write(gpu, changes);
        }
        let group = gpu.bind_cached(
            &self.layout,
            &[&self.uniform, &self.changes.buffer, &self.entries, &view.buffer],
        );
        for (pipeline, count) in
            [(&self.apply_changes, uniform.changes), (&self.place, uniform.slots)]
        {
            if count > 0 {
                recorder.compute_pass(
                    "objects",
                    pipeline,
                    &[&group],
                    [count.div_ceil(WORKGROUP), 1],
                );
            }
        }
        Ok(())
    }
}
