//! Typed arrays: interleaved, sparse or quantised.

use glam::Vec4;
use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::View;
use gltf_json::validation::{Checked, USize64};
use gltf_json::{Accessor, Index};

use super::document::{Document, Located};
use crate::import::Result;
use crate::model::MAX_VERTICES;

#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    /// The value that stands for 1 when it is normalised.
    full_scale: f64,
    decode: fn(&[u8]) -> f64,
}

impl Component {
    fn of(kind: ComponentType) -> Self {
        let (full_scale, decode): (_, fn(&[u8]) -> f64) = match kind {
            ComponentType::I8 => (127.0, |b| (b[0] as i8).into()),
            ComponentType::U8 => (255.0, |b| b[0].into()),
            ComponentType::I16 => (32_767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
            ComponentType::U16 => (65_535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
            ComponentType::U32 => (1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            ComponentType::F32 => (1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
        };
        Self { bytes: kind.size(), full_scale, decode }
    }
}

/// Where some elements lie.
struct Span {
    view: Index<View>,
    offset: USize64,
}

/// The bytes of each of `count` elements of `size` bytes.
fn elements<'a>(
    document: &'a Document<'_>,
    span: Located<'_, Span>,
    count: usize,
    size: usize,
) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>> {
    let (bytes, stride) = document.view(&span, span.view)?;
    let (offset, stride) =
        (span.offset.0 as usize, stride.filter(|stride| *stride > 0).unwrap_or(size));
    if stride < size || (offset + count * stride + size).saturating_sub(stride) > bytes.len() {
        return Err(span.fault("it reaches beyond its buffer view"));
    }
    Ok((0..count).map(move |index| &bytes[offset + index * stride..][..size]))
}

/// `convert` is given up to four components; those that the accessor lacks are 0, 0, 0, 1.
fn read<T: Clone>(
    document: &Document<'_>,
    accessor: &Located<'_, Accessor>,
    convert: impl Fn([f64; 4]) -> T,
) -> Result<Vec<T>> {
    let Checked::Valid(kind) = accessor.component_type else {
        return Err(accessor.fault_at("componentType", "it is not a component type"));
    };
    let width = match accessor.type_ {
        Checked::Valid(kind @ (Type::Scalar | Type::Vec2 | Type::Vec3 | Type::Vec4)) => {
            kind.multiplicity()
        }
        _ => return Err(accessor.fault_at("type", "expected a scalar or a vector")),
    };
    let (component, count) = (Component::of(kind.0), accessor.count.0 as usize);
    if count > 6 * MAX_VERTICES || (count > MAX_VERTICES && width > 1) {
        return Err(accessor.fault(format!("{count} elements are more than a model may have")));
    }
    let element = |bytes: &[u8]| {
        let mut values = [0.0, 0.0, 0.0, 1.0];
        for (value, bytes) in values.iter_mut().zip(bytes.chunks(component.bytes)) {
            *value = (component.decode)(bytes);
            if accessor.normalized {
                *value = (*value / component.full_scale).max(-1.0);
            }
        }
        convert(values)
    };

    let size = width * component.bytes;
    let mut values = match accessor.buffer_view {
        Some(view) => {
            let span = Span { view, offset: accessor.byte_offset.unwrap_or_default() };
            elements(document, accessor.part("", span), count, size)?.map(element).collect()
        }
        None if accessor.sparse.is_some() => vec![element(&[0; 16][..size]); count],
        None => return Err(accessor.fault("it has no data")),
    };
    if let Some(sparse) = &accessor.sparse {
        let Checked::Valid(kind) = sparse.indices.component_type else {
            return Err(
                accessor.fault_at("sparse.indices.componentType", "it is not an index type")
            );
        };
        let (index, count) = (Component::of(kind.0), count.min(sparse.count.0 as usize));
        let span = |key, view, offset| accessor.part(key, Span { view, offset });
        let places = span("sparse.indices", sparse.indices.buffer_view, sparse.indices.byte_offset);
        let others = span("sparse.values", sparse.values.buffer_view, sparse.values.byte_offset);
        let places = elements(document, places, count, index.bytes)?;
        for (place, bytes) in places.zip(elements(document, others, count, size)?) {
            let value = values.get_mut((index.decode)(place) as usize);
            *value.ok_or_else(|| accessor.fault_at("sparse.indices", "one is out of range"))? =
                element(bytes);
        }
    }
    Ok(values)
}

/// The values of the accessor that `owner` names at `key`, if it names one.
pub(super) fn vectors(
    document: &Document<'_>,
    owner: &Located<'_, impl Sized>,
    key: &str,
) -> Result<Option<Vec<Vec4>>> {
    let Some(index) = owner.get(key)? else { return Ok(None) };
    let accessor = document.follow(owner, key, *index)?;
    read(document, &accessor, |values| glam::DVec4::from(values).as_vec4()).map(Some)
}

pub(super) fn indices(
    document: &Document<'_>,
    accessor: &Located<'_, Accessor>,
) -> Result<Vec<u32>> {
    read(document, accessor, |[index, ..]| index as u32)
}
