//! Typed arrays: interleaved, sparse or quantised.

use glam::{DMat4, DVec4, Vec4};
use gltf_json::accessor::{ComponentType, Type};
use gltf_json::buffer::View;
use gltf_json::validation::{Checked, USize64};
use gltf_json::{Accessor, Index};

use super::document::{Document, Located};
use crate::import::Result;
use crate::model::MAX_VERTICES;

#[derive(Clone, Copy)]
pub(super) struct Component {
    pub bytes: usize,
    /// The value that stands for 1 when it is normalised.
    full_scale: f64,
    decode: fn(&[u8]) -> f64,
}

impl Component {
    pub fn of(kind: ComponentType) -> Self {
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

    /// Up to `N` components. Those that it lacks are 0, but for the last, which is 1.
    pub fn element<const N: usize>(self, bytes: &[u8], is_normalised: bool) -> [f64; N] {
        let mut values = [0.0; N];
        values[N - 1] = 1.0;
        for (value, bytes) in values.iter_mut().zip(bytes.chunks_exact(self.bytes)) {
            *value = (self.decode)(bytes);
            if is_normalised {
                *value = (*value / self.full_scale).max(-1.0);
            }
        }
        values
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
    let end = count.saturating_mul(stride).saturating_add(offset).saturating_add(size);
    if stride < size || end == usize::MAX || end.saturating_sub(stride) > bytes.len() {
        return Err(span.fault("it reaches beyond its buffer view"));
    }
    Ok((0..count).map(move |index| &bytes[offset + index * stride..][..size]))
}

/// `N` is 4 for scalars and vectors, and 16 for matrices.
fn read<const N: usize, T: Clone>(
    document: &Document<'_>,
    accessor: &Located<'_, Accessor>,
    convert: impl Fn([f64; N]) -> T,
) -> Result<Vec<T>> {
    let Checked::Valid(kind) = accessor.component_type else {
        return Err(accessor.fault_at("componentType", "it is not a component type"));
    };
    let width = match accessor.type_ {
        Checked::Valid(Type::Mat4) if N == 16 => N,
        _ if N == 16 => return Err(accessor.fault_at("type", "expected MAT4")),
        Checked::Valid(kind @ (Type::Scalar | Type::Vec2 | Type::Vec3 | Type::Vec4)) => {
            kind.multiplicity()
        }
        _ => return Err(accessor.fault_at("type", "expected a scalar or a vector")),
    };
    let (component, count) = (Component::of(kind.0), accessor.count.0 as usize);
    // Indices are the smallest elements, and six to a vertex.
    if count > if size_of::<T>() == 4 { 6 * MAX_VERTICES } else { MAX_VERTICES * 4 / N } {
        return Err(accessor.fault(format!("{count} elements are more than a model may have")));
    }
    document.count_elements(accessor, count)?;
    let element = |bytes: &[u8]| convert(component.element(bytes, accessor.normalized));

    let size = width * component.bytes;
    let mut values = match accessor.buffer_view {
        Some(view) => {
            let span = Span { view, offset: accessor.byte_offset.unwrap_or_default() };
            elements(document, accessor.part("", span), count, size)?.map(element).collect()
        }
        None if accessor.sparse.is_some() => vec![element(&[0; 64][..size]); count],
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
    read(document, &accessor, |values: [f64; 4]| DVec4::from(values).as_vec4()).map(Some)
}

pub(super) fn matrices(
    document: &Document<'_>,
    accessor: &Located<'_, Accessor>,
) -> Result<Vec<DMat4>> {
    read(document, accessor, |values| DMat4::from_cols_array(&values))
}

pub(super) fn indices(
    document: &Document<'_>,
    accessor: &Located<'_, Accessor>,
) -> Result<Vec<u32>> {
    read(document, accessor, |[index, ..]: [f64; 4]| index as u32)
}
