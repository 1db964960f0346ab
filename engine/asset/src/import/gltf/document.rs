//! A glTF's JSON, with errors that say where in the JSON they are.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::Display;

use gltf_json::buffer::{Buffer, View};
use gltf_json::{Asset, Index};
use rainshadow_core::codec::Reader;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::buffers::Buffers;
use crate::import::Result;

pub(crate) type ReadFile<'a> = &'a dyn Fn(&str) -> rainshadow_core::error::Result<Vec<u8>>;

/// Each element gets its type only when the scene leads to it, so a fault in a camera or in an
/// unused material does not keep a model from opening.
pub(super) struct Document<'a> {
    json: Value,
    pub buffers: Buffers<'a>,
    /// What it holds that is not drawn.
    pub omitted: RefCell<BTreeSet<String>>,
    /// Bytes made by decompressing it and converting its textures.
    unpacked: Cell<u64>,
    /// Elements read from accessors, each time that they are.
    elements: Cell<u64>,
}

// A small file can name the same data any number of times.
const MAX_UNPACKED_GIB: u64 = 4;
const MAX_ELEMENTS: u64 = 1_000_000_000;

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
    gltf_json::Skin: "skins",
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

/// Whether a key is as good as absent. Exporters write `null` or -1 for what is absent, and anything
/// at all for text that nothing reads. The schema's types allow none of that.
fn is_noise(key: &str, value: &Value) -> bool {
    match key {
        _ if value.is_null() => true,
        "extras" | "copyright" | "generator" | "minVersion" => true,
        "name" | "mimeType" => !value.is_string(),
        "doubleSided" | "normalized" => !value.is_boolean(),
        "extensions" => !value.is_object(),
        "occlusionTexture" => value.get("index").is_none(),
        "skin" | "camera" | "target" | "minFilter" | "magFilter" | "wrapS" | "wrapT" => {
            value.as_f64().is_some_and(|number| number < 0.0)
        }
        _ => false,
    }
}

/// Moves the names of each mesh's morph targets out of its `extras`, where exporters put them.
fn keep_target_names(json: &mut Value) {
    let meshes = json.get_mut("meshes").and_then(Value::as_array_mut).into_iter().flatten();
    for mesh in meshes.filter(|mesh| mesh.is_object()) {
        mesh["targetNames"] =
            mesh.pointer_mut("/extras/targetNames").map_or(Value::Null, Value::take);
    }
}

/// Drops the keys that are noise, and makes `4.0` into 4.
fn tidy(json: &mut Value) {
    match json {
        Value::Object(entries) => {
            entries.retain(|key, value| !is_noise(key, value));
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
        keep_target_names(&mut json);
        tidy(&mut json);
        let meshes = json.get_mut("meshes").and_then(Value::as_array_mut).into_iter().flatten();
        for mesh in meshes.filter_map(Value::as_object_mut) {
            // An exporter leaves out a list that is empty.
            mesh.entry("primitives").or_insert(Value::Array(Vec::new()));
        }
        let count = |list: &str| json[list].as_array().map_or(0, Vec::len);
        let buffers = Buffers::new(binary, sibling, count(Buffer::LIST), count(View::LIST));
        let (omitted, unpacked, elements) = Default::default();
        let document = Self { json, buffers, omitted, unpacked, elements };
        let asset = document.root().get::<Asset>("asset")?.ok_or("`asset` is missing")?;
        if !asset.version.starts_with("2.") {
            return Err(format!("it is glTF {}, not 2.0", asset.version));
        }
        Ok(document)
    }

    pub fn root(&self) -> Located<'_, ()> {
        Located { value: (), json: &self.json, path: String::new() }
    }

    /// The files that its images and buffers name.
    pub fn files(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let lists = [gltf_json::Image::LIST, Buffer::LIST].map(|list| self.json[list].as_array());
        let uris =
            lists.into_iter().flatten().flatten().filter_map(|element| element["uri"].as_str());
        uris.filter(|uri| !uri.starts_with("data:"))
            .map(|uri| percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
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

    /// Notes something for the model's one warning.
    pub fn omit(&self, what: impl Into<String>) {
        self.omitted.borrow_mut().insert(what.into());
    }

    /// Call it before allocating what the file does not hold as it is.
    pub fn count_unpacked(&self, owner: &Located<'_, impl Sized>, bytes: u64) -> Result<()> {
        self.unpacked.update(|sum| sum.saturating_add(bytes));
        if self.unpacked.get() > MAX_UNPACKED_GIB << 30 {
            return Err(owner.fault(format!("the model unpacks to over {MAX_UNPACKED_GIB} GiB")));
        }
        Ok(())
    }

    pub fn count_elements(&self, owner: &Located<'_, impl Sized>, count: usize) -> Result<()> {
        self.elements.update(|sum| sum.saturating_add(count as u64));
        if self.elements.get() > MAX_ELEMENTS {
            return Err(owner.fault(format!("the scene reads over {MAX_ELEMENTS} elements")));
        }
        Ok(())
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

    /// The same, where it must be present.
    pub fn require<U: DeserializeOwned>(&self, key: &str) -> Result<U> {
        Ok(self.get(key)?.ok_or_else(|| self.fault(format!("`{key}` is missing")))?.value)
    }

    /// The keys of the object at `key`, if there is one.
    pub fn keys(&self, key: &str) -> impl Iterator<Item = &'a String> + use<'a, T> {
        self.json.get(key).and_then(Value::as_object).into_iter().flat_map(|object| object.keys())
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
