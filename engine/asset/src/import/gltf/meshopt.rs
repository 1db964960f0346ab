//! Buffer views under `EXT_meshopt_compression` or `KHR_meshopt_compression`.
//!
//! The decoders are C++. They check the stream, but only assert their counts and strides, so those
//! are checked here.

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use gltf_json::buffer::View;
use serde::de::IgnoredAny;

use super::document::{Document, Located};
use crate::import::Result;

/// A block of 256 equal values takes two bits, and nothing packs tighter.
const BEST_RATIO: usize = 1024;

pub(super) fn extension<'a>(view: &Located<'a, View>) -> Result<Option<Located<'a, IgnoredAny>>> {
    Ok(view
        .get("extensions.KHR_meshopt_compression")?
        .or(view.get("extensions.EXT_meshopt_compression")?))
}

pub(super) fn decode(
    document: &Document<'_>,
    packed: &Located<'_, IgnoredAny>,
    bytes: &[u8],
) -> Result<Vec<u8>> {
    let count = packed.require::<u32>("count")? as usize;
    let stride = packed.require::<u32>("byteStride")? as usize;
    let mode: String = packed.require("mode")?;
    let bad_stride = |expected| Err(packed.fault_at("byteStride", format!("expected {expected}")));
    let least_bytes = match mode.as_str() {
        "ATTRIBUTES" if !stride.is_multiple_of(4) || !(4..=256).contains(&stride) => {
            return bad_stride("a multiple of 4, up to 256");
        }
        "TRIANGLES" | "INDICES" if stride != 2 && stride != 4 => return bad_stride("2 or 4"),
        "TRIANGLES" if !count.is_multiple_of(3) => {
            return Err(packed.fault_at("count", "expected a multiple of 3"));
        }
        "ATTRIBUTES" => count.saturating_mul(stride) / BEST_RATIO,
        "TRIANGLES" => count / 3,
        "INDICES" => count,
        _ => return Err(packed.fault_at("mode", "expected ATTRIBUTES, TRIANGLES or INDICES")),
    };
    if bytes.len() <= least_bytes {
        return Err(packed.fault(format!("{} bytes cannot hold {count} elements", bytes.len())));
    }
    document.count_unpacked(packed, count as u64 * stride as u64)?;

    let data = match (mode.as_str(), stride) {
        ("ATTRIBUTES", _) => VERTEX_DECODERS[stride / 4 - 1](bytes, count),
        ("TRIANGLES", 2) => meshopt::decode_index_buffer::<u16>(bytes, count).map(into_bytes),
        ("TRIANGLES", _) => meshopt::decode_index_buffer::<u32>(bytes, count).map(into_bytes),
        (_, 2) => meshopt::decode_index_sequence::<u16>(bytes, count).map(into_bytes),
        _ => meshopt::decode_index_sequence::<u32>(bytes, count).map(into_bytes),
    };
    let data = data.map_err(|_| packed.fault("its data is damaged"))?;
    Ok(match (packed.get_or("filter", "NONE".to_owned())?.as_str(), stride) {
        ("NONE", _) => data,
        _ if mode != "ATTRIBUTES" => return Err(packed.fault_at("filter", "indices take none")),
        ("OCTAHEDRAL", 4) => filtered(data, meshopt::decode_filter_oct::<i8>),
        ("OCTAHEDRAL", 8) => filtered(data, meshopt::decode_filter_oct::<i16>),
        ("COLOR", 4) => filtered(data, meshopt::decode_filter_color::<u8>),
        ("COLOR", 8) => filtered(data, meshopt::decode_filter_color::<u16>),
        ("QUATERNION", 8) => filtered(data, meshopt::decode_filter_quat),
        ("EXPONENTIAL", _) => filtered(data, meshopt::decode_filter_exp::<1>),
        ("OCTAHEDRAL" | "COLOR", _) => return bad_stride("4 or 8 for its filter"),
        ("QUATERNION", _) => return bad_stride("8 for its filter"),
        _ => {
            let cause = "expected NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL or COLOR";
            return Err(packed.fault_at("filter", cause));
        }
    })
}

fn into_bytes<T: Pod>(values: Vec<T>) -> Vec<u8> {
    cast_slice(&values).to_vec()
}

fn filtered<T: Pod>(data: Vec<u8>, filter: fn(&mut [T])) -> Vec<u8> {
    let mut values = pod_collect_to_vec(&data);
    drop(data);
    filter(&mut values);
    into_bytes(values)
}

/// The safe wrapper takes the stride from a type, so there is a decoder for each.
fn vertices<const WORDS: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u8>> {
    #[derive(Clone)]
    #[repr(transparent)]
    struct StreamItem<const WORDS: usize>([[u8; 4]; WORDS]);

    impl<const WORDS: usize> Default for StreamItem<WORDS> {
        fn default() -> Self {
            Self([[0; 4]; WORDS])
        }
    }

    let elements = meshopt::decode_vertex_buffer::<StreamItem<WORDS>>(bytes, count)?;
    let mut data = Vec::with_capacity(count * WORDS * 4);
    for element in &elements {
        data.extend_from_slice(element.0.as_flattened());
    }
    Ok(data)
}

type VertexDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u8>>;

macro_rules! vertex_decoders {
    ($($words:literal)*) => { [$(vertices::<$words>),*] };
}

const VERTEX_DECODERS: [VertexDecoder; 64] = vertex_decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
