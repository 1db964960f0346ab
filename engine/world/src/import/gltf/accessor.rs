//! Typed arrays: interleaved, sparse or quantised.

use glam::Vec4;

use super::document::{Document, Item};
use crate::import::Result;
use crate::objects::MAX_VERTICES;

#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    /// The value that stands for 1 when it is normalised.
    full_scale: f64,
    decode: fn(&[u8]) -> f64,
}

impl Component {
    fn of(owner: &Item<'_>) -> Result<Self> {
        let (bytes, full_scale, decode): (_, _, fn(&[u8]) -> f64) =
            match owner.require("componentType")?.whole()? {
                5120 => (1, 127.0, |b| (b[0] as i8).into()),
                5121 => (1, 255.0, |b| b[0].into()),
                5122 => (2, 32_767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
                5123 => (2, 65_535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
                5125 => (4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
                5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
                other => return Err(owner.fault(format!("{other} is not a component type"))),
            };
        Ok(Self { bytes, full_scale, decode })
    }
}

/// The bytes of each of `count` elements, from the buffer view that `owner` names.
fn elements<'a>(
    document: &'a Document<'_>,
    owner: &Item<'_>,
    count: usize,
    size: usize,
) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>> {
    let (bytes, stride) = document.view(&owner.require("bufferView")?)?;
    let (offset, stride) = (
        owner.index("byteOffset")?.unwrap_or(0),
        stride.filter(|stride| *stride > 0).unwrap_or(size),
    );
    if stride < size || (offset + count * stride + size).saturating_sub(stride) > bytes.len() {
        return Err(owner.fault("it reaches beyond its buffer view"));
    }
    Ok((0..count).map(move |index| &bytes[offset + index * stride..][..size]))
}

/// `convert` is given up to four components; those that the accessor lacks are 0, 0, 0, 1.
fn read<T: Clone>(
    document: &Document<'_>,
    reference: &Item<'_>,
    convert: impl Fn([f64; 4]) -> T,
) -> Result<Vec<T>> {
    let accessor = document.follow(reference, "accessors")?;
    let (component, count) = (Component::of(&accessor)?, accessor.require("count")?.whole()?);
    let kind = accessor.require("type")?;
    let width = ["SCALAR", "VEC2", "VEC3", "VEC4"]
        .iter()
        .position(|name| kind.text() == Ok(name))
        .ok_or_else(|| kind.fault("expected a scalar or a vector"))?
        + 1;
    if count > 6 * MAX_VERTICES || (count > MAX_VERTICES && width > 1) {
        return Err(accessor.fault(format!("{count} elements are more than a model may have")));
    }
    let is_normalised = accessor.flag("normalized");
    let element = |bytes: &[u8]| {
        let mut values = [0.0, 0.0, 0.0, 1.0];
        for (value, bytes) in values.iter_mut().zip(bytes.chunks(component.bytes)) {
            *value = (component.decode)(bytes);
            if is_normalised {
                *value = (*value / component.full_scale).max(-1.0);
            }
        }
        convert(values)
    };
    let size = width * component.bytes;
    let mut values = match accessor.get("bufferView") {
        Some(_) => elements(document, &accessor, count, size)?.map(element).collect(),
        None if accessor.get("sparse").is_some() => vec![element(&[0; 16][..size]); count],
        None => return Err(accessor.fault("it has no data")),
    };
    if let Some(sparse) = accessor.get("sparse") {
        let (count, indices) =
            (sparse.require("count")?.whole()?.min(count), sparse.require("indices")?);
        let index = Component::of(&indices)?;
        for (place, bytes) in elements(document, &indices, count, index.bytes)?.zip(elements(
            document,
            &sparse.require("values")?,
            count,
            size,
        )?) {
            *values
                .get_mut((index.decode)(place) as usize)
                .ok_or_else(|| indices.fault("one is out of range"))? = element(bytes);
        }
    }
    Ok(values)
}

pub(super) fn attribute(
    document: &Document<'_>,
    attributes: &Item<'_>,
    name: &str,
) -> Result<Option<Vec<Vec4>>> {
    attributes
        .get(name)
        .map(|reference| read(document, &reference, |values| glam::DVec4::from(values).as_vec4()))
        .transpose()
}

pub(super) fn indices(document: &Document<'_>, reference: &Item<'_>) -> Result<Vec<u32>> {
    read(document, reference, |[index, ..]| index as u32)
}
