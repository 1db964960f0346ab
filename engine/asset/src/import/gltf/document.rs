//! A glTF's JSON and buffers, with errors that say where in the JSON they are.

use std::borrow::Cow;
use std::fmt::Display;

use base64::Engine;
use gltf_json::buffer::{Buffer, View};
use gltf_json::{Asset, Index};
use rainshadow_core::codec::Reader;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::import::Result;

pub(crate) type ReadFile<'a> = &'a dyn Fn(&str) -> rainshadow_core::error::Result<Vec<u8>>;

/// Each element gets its type only when the scene leads to it, so a fault in a camera or in an
/// unused material does not keep a model from opening.
pub(super) struct Document<'a> {
    json: Value,
    buffers: Vec<Cow<'a, [u8]>>,
    sibling: ReadFile<'a>,
}

/// A value with its path from the root, such as `nodes[3]`.
pub(super) struct Located<'a, T> {
    value: T,
    json: &'a Value,
    path: String,
}

/// A kind of element, which has a list at the top of the file.
pub(super) trait Element: DeserializeOwned {
    const LIST: &'static str;
}

macro_rules! elements {
    ($($kind:ty: $list:literal,)*) => {
        $(impl Element for $kind {
            const LIST: &'static str = $list;
        })*
    };
}

elements! {
    gltf_json::Accessor: "accessors",
    Buffer: "buffers",
    View: "bufferViews",
    gltf_json::Image: "images",
    gltf_json::Material: "materials",
    gltf_json::Mesh: "meshes",
    gltf_json::Node: "nodes",
    gltf_json::texture::Sampler: "samplers",
    gltf_json::Texture: "textures",
}

/// The JSON chunk of a GLB, and the binary one if there is one.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let mut header = Reader(bytes);
    let [_magic, _version, length]: [u32; 3] = header.get()?;
    let mut chunks = Reader(header.take((length as usize).saturating_sub(12))?);
    let [length, _kind]: [u32; 2] = chunks.get()?;
    let json = chunks.take(length as usize)?;
    match chunks.get::<[u32; 2]>() {
        Ok([length, kind]) if kind.to_le_bytes() == *b"BIN\0" => {
            Ok((json, Some(chunks.take(length as usize)?)))
        }
        _ => Ok((json, None)),
    }
}

/// Exporters write `null` for what is absent, `4.0` for 4, and anything at all for a name or in
/// `extras`. The schema's types allow none of that.
fn tidy(json: &mut Value) {
    match json {
        Value::Object(entries) => {
            entries.retain(|key, value| {
                !value.is_null() && key != "extras" && (key != "name" || value.is_string())
            });
            entries.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Number(number) => {
            // As a float, a whole number that is too large is refused as an index and not wrapped.
            let value = number.as_f64().unwrap_or_default();
            let is_whole = f64::from(value as u32).to_bits() == value.to_bits();
            *json = if is_whole { (value as u32).into() } else { value.into() };
        }
        _ => {}
    }
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], sibling: ReadFile<'a>) -> Result<Self> {
        let (json, binary) = match bytes {
            [b'g', b'l', b'T', b'F', 2, ..] => {
                split_glb(bytes).map_err(|_| "the file is cut short")?
            }
            [b'g', b'l', b'T', b'F', ..] => return Err("it is cut short, or not glTF 2.0".into()),
            _ => (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), None),
        };
        let mut json = serde_json::from_slice(json)
            .map_err(|error| format!("not a whole glTF or GLB file: {error}"))?;
        tidy(&mut json);
        let mut document = Self { json, buffers: Vec::new(), sibling };
        let asset = document.root().get::<Asset>("asset")?.ok_or("`asset` is missing")?;
        if !asset.version.starts_with("2.") {
            return Err(format!("it is glTF {}, not 2.0", asset.version));
        }

        let load = |index: usize| {
            let buffer =
                document.follow(&document.root(), "buffers", Index::<Buffer>::new(index as u32))?;
            let data = match (&buffer.uri, binary) {
                (Some(uri), _) => Cow::Owned(document.fetch(&buffer, uri)?),
                (None, Some(binary)) => Cow::Borrowed(binary),
                // Whatever then refers to it is refused, unless an unsupported extension is first.
                (None, None) => return Ok(Cow::Borrowed(&[][..])),
            };
            if (data.len() as u64) < buffer.byte_length.0 && buffer.extensions.is_none() {
                let name = buffer.uri.as_deref().filter(|uri| uri.len() < 256);
                return Err(buffer.fault(format!("{} is cut short", name.unwrap_or("its data"))));
            }
            Ok(data)
        };
        let buffers = (0..document.count::<Buffer>()).map(load).collect::<Result<_>>()?;
        document.buffers = buffers;
        Ok(document)
    }

    pub fn root(&self) -> Located<'_, ()> {
        Located { value: (), json: &self.json, path: String::new() }
    }

    pub fn count<T: Element>(&self) -> usize {
        self.json[T::LIST].as_array().map_or(0, Vec::len)
    }

    /// The element that `owner` refers to by its `key`.
    pub fn follow<T: Element>(
        &self,
        owner: &Located<'_, impl Sized>,
        key: &str,
        index: Index<T>,
    ) -> Result<Located<'_, T>> {
        let path = format!("{}[{index}]", T::LIST);
        match self.json[T::LIST].get(index.value()) {
            Some(json) => Located::new(json, path),
            None => Err(owner.fault_at(key, format!("there is no {path}"))),
        }
    }

    /// The bytes of the buffer view that `owner` names, and its stride if it has one.
    pub fn view(
        &self,
        owner: &Located<'_, impl Sized>,
        index: Index<View>,
    ) -> Result<(&[u8], Option<usize>)> {
        let view = self.follow(owner, "bufferView", index)?;
        let (start, length) = (view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        let buffer = self.buffers.get(view.buffer.value());
        let bytes = buffer.and_then(|buffer| buffer.get(start as usize..)?.get(..length as usize));
        let bytes = bytes.ok_or_else(|| view.fault("it reaches beyond its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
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
        (self.sibling)(&decoded)
            .or_else(|error| (self.sibling)(uri).map_err(|_| owner.fault_at("uri", error)))
    }
}

impl<'a, T: DeserializeOwned> Located<'a, T> {
    fn new(json: &'a Value, path: String) -> Result<Self> {
        match serde_path_to_error::deserialize(json) {
            Ok(value) => Ok(Self { value, json, path }),
            Err(error) => {
                let within = error.path().to_string();
                let dot = if within.starts_with(['.', '[']) { "" } else { "." };
                Err(format!("{path}{dot}{}: {}", within.trim_start_matches('.'), error.inner()))
            }
        }
    }
}

impl<'a, T> Located<'a, T> {
    pub fn fault(&self, cause: impl Display) -> String {
        format!("{}: {cause}", self.path)
    }

    pub fn fault_at(&self, key: &str, cause: impl Display) -> String {
        format!("{}: {cause}", self.path_to(key))
    }

    /// What lies at `key` within it, if anything does. The key's steps are joined by dots, and a
    /// step into a list is a number.
    pub fn get<U: DeserializeOwned>(&self, key: &str) -> Result<Option<Located<'a, U>>> {
        let json = key.split('.').try_fold(self.json, |json, step| match step.parse::<usize>() {
            Ok(index) => json.get(index),
            Err(_) => json.get(step),
        });
        json.map(|json| Located::new(json, self.path_to(key))).transpose()
    }

    /// The same without its place, or `usual` if it is absent.
    pub fn get_or<U: DeserializeOwned>(&self, key: &str, usual: U) -> Result<U> {
        Ok(self.get(key)?.map_or(usual, |found| found.value))
    }

    /// A value within it that already has its type.
    pub fn part<U>(&self, key: &str, value: U) -> Located<'a, U> {
        Located { value, json: &Value::Null, path: self.path_to(key) }
    }

    fn path_to(&self, key: &str) -> String {
        key.split('.').fold(self.path.clone(), |path, step| match step.parse::<usize>() {
            Ok(index) => format!("{path}[{index}]"),
            Err(_) if path.is_empty() || step.is_empty() => path + step,
            Err(_) => format!("{path}.{step}"),
        })
    }
}

impl<T> std::ops::Deref for Located<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
