//! Draw items, each at the mesh LOD that it needs, and the instanced draw calls that they make.

use std::ops::Range;
use std::sync::Arc;

use rainshadow_asset::model::AlphaMode;
use rainshadow_world::views::objects::ObjectInstance;

use super::instance::GpuInstance;
use super::pipelines::{ObjectPassKind, ObjectPipelineKey};
use crate::mesh::GpuSubmesh;

/// One submesh of one object, in one pass.
pub(super) struct DrawItem {
    pub key: ObjectPipelineKey,
    pub submesh: Arc<GpuSubmesh>,
    pub indices: Range<u32>,
    pub instance: GpuInstance,
    /// Along the view, for submeshes that are blended; otherwise infinite.
    pub depth: f64,
}

pub(super) struct ObjectDraw {
    pub key: ObjectPipelineKey,
    pub submesh: Arc<GpuSubmesh>,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
}

/// The draw calls of one pass.
#[derive(Default)]
pub(crate) struct ObjectDrawList(pub(super) Vec<ObjectDraw>);

impl ObjectDrawList {
    pub fn draws(&self) -> u32 {
        self.0.len() as u32
    }

    pub fn triangles(&self) -> u64 {
        self.0
            .iter()
            .map(|ObjectDraw { indices, instances, .. }| {
                (indices.len() / 3 * instances.len()) as u64
            })
            .sum()
    }
}

impl DrawItem {
    /// `tolerance` is in metres.
    pub fn new(
        pass: ObjectPassKind,
        object: &ObjectInstance,
        submesh: &Arc<GpuSubmesh>,
        tolerance: f64,
        instance: GpuInstance,
        depth: f64,
    ) -> Self {
        let key = ObjectPipelineKey {
            pass,
            is_proxy: false,
            has_alpha: submesh.alpha != AlphaMode::Opaque,
            is_double_sided: submesh.is_double_sided,
            is_mirrored: object.world_from_model.matrix3.determinant() < 0.0,
        };
        let lod = submesh
            .lods
            .iter()
            .rposition(|lod| f64::from(lod.error) * object.largest_scale <= tolerance)
            .unwrap_or(0);
        Self {
            key,
            submesh: submesh.clone(),
            indices: submesh.lods[lod].indices.clone(),
            instance,
            depth,
        }
    }
}
