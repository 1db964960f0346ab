//! Draw items, each at the mesh LOD that it needs, and the instanced draw calls that they make.

use std::ops::Range;
use std::sync::Arc;

use super::gpu_culling::IndirectCall;
use super::instance::InstanceSource;
use super::pipelines::ObjectPipelineKey;
use crate::mesh::GpuSubmesh;

/// One submesh of one object, in one pass.
pub(super) struct DrawItem {
    pub key: ObjectPipelineKey,
    pub submesh: Arc<GpuSubmesh>,
    pub indices: Range<u32>,
    pub source: InstanceSource,
    pub instance: u32,
    /// Along the view, for submeshes that are blended; otherwise infinite.
    pub depth: f64,
}

pub(super) enum DrawCall {
    /// The CPU has culled it, and listed its instances.
    Direct {
        indices: Range<u32>,
        listed: Range<u32>,
    },
    Indirect(IndirectCall),
}

pub(super) struct ObjectDraw {
    pub key: ObjectPipelineKey,
    pub submesh: Arc<GpuSubmesh>,
    pub source: InstanceSource,
    pub call: DrawCall,
}

/// The draw calls of one pass.
#[derive(Default)]
pub(crate) struct ObjectDrawList(pub(super) Vec<ObjectDraw>);

impl ObjectDrawList {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The triangles of each draw call that the CPU has culled.
    pub fn direct_triangles(&self) -> impl Iterator<Item = u64> {
        self.0.iter().filter_map(|draw| match &draw.call {
            DrawCall::Direct { indices, listed } => Some((indices.len() / 3 * listed.len()) as u64),
            DrawCall::Indirect(_) => None,
        })
    }

    /// Sorts from far to near, and then so that equal submeshes share a draw call, whose instances go
    /// into `listed`.
    pub(super) fn add_items(&mut self, mut items: Vec<DrawItem>, listed: &mut Vec<u32>) {
        let identity =
            |item: &DrawItem| (item.key, item.submesh.id, item.indices.start, item.source);
        items.sort_by(|a, b| {
            b.depth.total_cmp(&a.depth).then_with(|| identity(a).cmp(&identity(b)))
        });
        for run in items.chunk_by(|a, b| identity(a) == identity(b)) {
            let (first, DrawItem { key, submesh, indices, source, .. }) =
                (listed.len() as u32, &run[0]);
            listed.extend(run.iter().map(|item| item.instance));
            let call =
                DrawCall::Direct { indices: indices.clone(), listed: first..listed.len() as u32 };
            self.0.push(ObjectDraw { key: *key, submesh: submesh.clone(), source: *source, call });
        }
    }
}
