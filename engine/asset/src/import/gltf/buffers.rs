//! A glTF's binary data. Nothing is fetched or decompressed until something drawn needs it, since
//! a pack takes in every file that is read.

use std::cell::OnceCell;

use base64::Engine;
use gltf_json::Index;
use gltf_json::buffer::{Buffer, View};

use super::document::{Document, Located, ReadFile};
use super::meshopt;
use crate::import::Result;

pub(super) struct Buffers<'a> {
    /// A GLB's own.
    binary: Option<&'a [u8]>,
    sibling: ReadFile<'a>,
    /// For each buffer, with `None` for the GLB's own.
    fetched: Vec<OnceCell<Option<Vec<u8>>>>,
    /// For each buffer view.
    decompressed: Vec<OnceCell<Vec<u8>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(
        binary: Option<&'a [u8]>,
        sibling: ReadFile<'a>,
        buffers: usize,
        views: usize,
    ) -> Self {
        let (fetched, decompressed) =
            (vec![OnceCell::new(); buffers], vec![OnceCell::new(); views]);
        Self { binary, sibling, fetched, decompressed }
    }
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Document<'_> {
    /// The bytes of the buffer view that `owner` names, and its stride if it has one.
    pub fn view(
        &self,
        owner: &Located<'_, impl Sized>,
        index: Index<View>,
    ) -> Result<(&[u8], Option<usize>)> {
        let view = self.follow(owner, "bufferView", index)?;
        let bytes = match meshopt::extension(&view)? {
            Some(packed) => once(&self.buffers.decompressed[index.value()], || {
                meshopt::decode(self, &packed, self.range(&packed)?)
            })?,
            None => self.range(&view)?,
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }

    /// The bytes that `owner` gives by its `buffer`, `byteOffset` and `byteLength`.
    fn range(&self, owner: &Located<'_, impl Sized>) -> Result<&[u8]> {
        let index: Index<Buffer> = owner.require("buffer")?;
        let (start, length) = (owner.get_or("byteOffset", 0)?, owner.require("byteLength")?);
        let Some(cell) = self.buffers.fetched.get(index.value()) else {
            return Err(owner.fault_at("buffer", format!("there is no buffers[{index}]")));
        };
        let data = once(cell, || self.load(&self.follow(owner, "buffer", index)?))?;
        let data = data.as_deref().or(self.buffers.binary).unwrap_or_default();
        data.get(start..)
            .and_then(|rest| rest.get(..length))
            .ok_or_else(|| owner.fault("it reaches beyond its buffer"))
    }

    fn load(&self, buffer: &Located<'_, Buffer>) -> Result<Option<Vec<u8>>> {
        let data = buffer.uri.as_ref().map(|uri| self.fetch(buffer, uri)).transpose()?;
        let bytes = data.as_deref().or(self.buffers.binary);
        let bytes = bytes.ok_or_else(|| buffer.fault("`uri` is missing"))?;
        if (bytes.len() as u64) < buffer.byte_length.0 {
            let name = buffer.uri.as_deref().filter(|uri| uri.len() < 256);
            return Err(buffer.fault(format!("{} is cut short", name.unwrap_or("its data"))));
        }
        Ok(data)
    }

    /// Embedded data, or a file beside the glTF. Nothing is fetched from a network.
    pub fn fetch(&self, owner: &Located<'_, impl Sized>, uri: &str) -> Result<Vec<u8>> {
        if let Some((_, encoded)) =
            uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,"))
        {
            return base64::engine::general_purpose::STANDARD_NO_PAD
                .decode(encoded.trim_end_matches('='))
                .map_err(|error| owner.fault_at("uri", error));
        }
        // Some exporters do not escape a name, even one with a percent sign in it.
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let sibling = self.buffers.sibling;
        sibling(&decoded).or_else(|error| sibling(uri).map_err(|_| owner.fault_at("uri", error)))
    }
}
