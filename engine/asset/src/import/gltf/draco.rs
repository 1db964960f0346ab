//! Primitives under `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use glam::{DVec4, Vec4};
use gltf_json::accessor::ComponentType;
use gltf_json::mesh::Primitive;
use gltf_json::{Accessor, Index};
use serde::de::IgnoredAny;

use super::accessor::Component;
use super::document::{Document, Located};
use crate::import::{Result, damaged, guarded};
use crate::model::{MAX_TRIANGLES, MAX_VERTICES};

pub(super) struct Draco<'a> {
    extension: Located<'a, IgnoredAny>,
    mesh: Mesh,
}

impl<'a> Draco<'a> {
    /// `None` if the primitive is not compressed.
    pub fn decode(
        document: &Document<'_>,
        primitive: &Located<'a, Primitive>,
    ) -> Result<Option<Self>> {
        let Some(extension) =
            primitive.get::<IgnoredAny>("extensions.KHR_draco_mesh_compression")?
        else {
            return Ok(None);
        };
        let (bytes, _) = document.view(&extension, extension.require("bufferView")?)?;
        let limits = limits(document, primitive)?;
        let decode = || {
            let (mut buffer, mut mesh) =
                (DecoderBuffer::new(bytes).with_limits(limits), Mesh::new());
            MeshDecoder::new().decode(&mut buffer, &mut mesh).map_err(damaged)?;
            Ok(mesh)
        };
        let mesh = guarded(decode).map_err(|cause| extension.fault(cause))?;
        if mesh.num_points() as u64 > limits.max_points {
            return Err(extension.fault("it has more vertices than its accessors allow"));
        }
        document.count_elements(&extension, 3 * mesh.num_faces())?;
        Ok(Some(Self { extension, mesh }))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The attribute at `key` in the primitive, if it is among those compressed.
    pub fn attribute(
        &self,
        document: &Document<'_>,
        primitive: &Located<'_, Primitive>,
        key: &str,
    ) -> Result<Option<Vec<Vec4>>> {
        let (Some(id), Some(accessor)) =
            (self.extension.get::<u32>(key)?, accessor(document, primitive, key)?)
        else {
            return Ok(None);
        };
        let attribute = (self.mesh.attribute_by_unique_id(*id))
            .ok_or_else(|| id.fault(format!("the data has no attribute {}", *id)))?;
        let component = Component::of(match attribute.data_type() {
            DataType::Int8 => ComponentType::I8,
            DataType::Uint8 => ComponentType::U8,
            DataType::Int16 => ComponentType::I16,
            DataType::Uint16 => ComponentType::U16,
            DataType::Uint32 => ComponentType::U32,
            DataType::Float32 => ComponentType::F32,
            other => return Err(id.fault(format!("its type, {other:?}, is not one of glTF's"))),
        });
        document.count_elements(&id, self.mesh.num_points())?;
        let size = usize::from(attribute.num_components()) * component.bytes;
        let value = |point| {
            let index = attribute.mapped_index(PointIndex(point)).0 as usize;
            let start = index.checked_mul(attribute.byte_stride() as usize)?;
            let bytes = attribute.buffer().data().get(start..)?.get(..size)?;
            Some(DVec4::from(component.element::<4>(bytes, accessor.normalized)).as_vec4())
        };
        let values: Option<_> = (0..self.mesh.num_points() as u32).map(value).collect();
        values.map(Some).ok_or_else(|| id.fault("a vertex has no value"))
    }
}

fn accessor<'a>(
    document: &'a Document<'_>,
    primitive: &Located<'_, Primitive>,
    key: &str,
) -> Result<Option<Located<'a, Accessor>>> {
    let index = primitive.get::<Index<Accessor>>(key)?;
    index.map(|index| document.follow(primitive, key, *index)).transpose()
}

/// A few bytes can honestly describe millions of vertices, so only the accessors bound the size.
/// There is slack, as encoders split vertices and not every exporter counts them afterwards.
fn limits(document: &Document<'_>, primitive: &Located<'_, Primitive>) -> Result<DecodeLimits> {
    const SLACK: u64 = 1024;
    const BYTES_PER_VERTEX: u64 = 256;
    const MAX_BYTES: u64 = 2 << 30;
    let count = |key| -> Result<_> {
        Ok(accessor(document, primitive, key)?
            .map(|accessor| accessor.count.0.min(u32::MAX.into())))
    };
    let vertices = count("attributes.POSITION")?.unwrap_or_default();
    // As a strip, each index is a triangle.
    let corners = count("indices")?.unwrap_or(2 * vertices);
    let points = (vertices.max(corners) + SLACK).min(MAX_VERTICES as u64);
    Ok(DecodeLimits::default()
        .with_max_points(points)
        .with_max_faces((corners + SLACK).min(MAX_TRIANGLES as u64))
        .with_max_decoded_bytes((points * BYTES_PER_VERTEX).min(MAX_BYTES)))
}
