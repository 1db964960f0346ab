//! A glTF's JSON and buffers, with errors that say where in the JSON they are.

use std::borrow::Cow;

use base64::Engine;
use serde_json::Value;

use crate::import::Result;

pub(crate) type ReadFile<'a> = &'a dyn Fn(&str) -> crate::error::Result<Vec<u8>>;

pub(super) struct Document<'a> {
    json: Value,
    buffers: Vec<Cow<'a, [u8]>>,
    sibling: ReadFile<'a>,
}

/// A value, and its path from the root.
#[derive(Clone)]
pub(super) struct Item<'a> {
    value: &'a Value,
    path: String,
}

/// The JSON chunk of a GLB, and the binary one if there is one.
fn split_glb(bytes: &[u8]) -> Option<(&[u8], Option<&[u8]>)> {
    let word = |bytes: &[u8], at: usize| {
        Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
    };
    let chunks = bytes.get(12..word(bytes, 8)?)?;
    let (json, rest) = chunks.get(8..)?.split_at_checked(word(chunks, 0)?)?;
    let binary = if rest.get(4..8) == Some(b"BIN\0") {
        Some(rest[8..].get(..word(rest, 0)?)?)
    } else {
        None
    };
    Some((json, binary))
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], sibling: ReadFile<'a>) -> Result<Self> {
        let (json, binary) = match bytes {
            [b'g', b'l', b'T', b'F', 2, ..] => split_glb(bytes).ok_or("the file is cut short")?,
            [b'g', b'l', b'T', b'F', ..] => return Err("it is cut short, or not glTF 2.0".into()),
            _ => (bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), None),
        };
        let json = serde_json::from_slice(json)
            .map_err(|error| format!("not a whole glTF or GLB file: {error}"))?;
        let mut document = Self { json, buffers: Vec::new(), sibling };
        let version = document.root().require("asset")?.require("version")?.text()?;
        if !version.starts_with("2.") {
            return Err(format!("it is glTF {version}, not 2.0"));
        }
        let load = |buffer: &Item<'_>| {
            let data = match (buffer.get("uri"), binary) {
                (Some(uri), _) => Cow::Owned(document.fetch(&uri)?),
                (None, Some(binary)) => Cow::Borrowed(binary),
                // Whatever then refers to it is refused, unless an unsupported extension is first.
                (None, None) => return Ok(Cow::Borrowed(&[][..])),
            };
            if data.len() < buffer.require("byteLength")?.whole()?
                && buffer.get("extensions").is_none()
            {
                let name = buffer
                    .get("uri")
                    .and_then(|uri| uri.text().ok())
                    .filter(|uri| uri.len() < 256)
                    .unwrap_or("its data");
                return Err(buffer.fault(format!("{name} is cut short")));
            }
            Ok(data)
        };
        let buffers = document.root().list("buffers")?.iter().map(load).collect::<Result<_>>()?;
        document.buffers = buffers;
        Ok(document)
    }

    pub fn root(&self) -> Item<'_> {
        Item { value: &self.json, path: String::new() }
    }

    /// The member of a top-level list whose index is `reference`.
    pub fn follow(&self, reference: &Item<'_>, list: &str) -> Result<Item<'_>> {
        let index = reference.whole()?;
        let value = self.json.get(list).and_then(|list| list.get(index));
        value
            .map(|value| Item { value, path: format!("{list}[{index}]") })
            .ok_or_else(|| reference.fault(format!("there is no {list}[{index}]")))
    }

    /// The bytes of the buffer view that `reference` names, and its stride if it has one.
    pub fn view(&self, reference: &Item<'_>) -> Result<(&[u8], Option<usize>)> {
        let view = self.follow(reference, "bufferViews")?;
        let (start, length) =
            (view.index("byteOffset")?.unwrap_or(0), view.require("byteLength")?.whole()?);
        let bytes = self
            .buffers
            .get(view.require("buffer")?.whole()?)
            .and_then(|buffer| buffer.get(start..)?.get(..length));
        Ok((
            bytes.ok_or_else(|| view.fault("it reaches beyond its buffer"))?,
            view.index("byteStride")?,
        ))
    }

    /// Embedded data, or a file beside the glTF. Nothing is fetched from a network.
    pub fn fetch(&self, uri: &Item<'_>) -> Result<Vec<u8>> {
        let text = uri.text()?;
        if let Some((_, encoded)) =
            text.strip_prefix("data:").and_then(|data| data.split_once(";base64,"))
        {
            return base64::engine::general_purpose::STANDARD_NO_PAD
                .decode(encoded.trim_end_matches('='))
                .map_err(|error| uri.fault(error));
        }
        // Some exporters do not escape a name, even one with a percent sign in it.
        let decoded = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        (self.sibling)(&decoded).or_else(|error| (self.sibling)(text).map_err(|_| uri.fault(error)))
    }
}

impl<'a> Item<'a> {
    pub fn fault(&self, cause: impl std::fmt::Display) -> String {
        if self.path.is_empty() { cause.to_string() } else { format!("{}: {cause}", self.path) }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let value = self.value.get(key).filter(|value| !value.is_null())?;
        Some(Self {
            value,
            path: if self.path.is_empty() {
                key.to_owned()
            } else {
                format!("{}.{key}", self.path)
            },
        })
    }

    pub fn require(&self, key: &str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.fault(format!("`{key}` is missing")))
    }

    pub fn extension(&self, name: &str) -> Option<Self> {
        self.get("extensions")?.get(name)
    }

    /// Empty if the key is absent.
    pub fn list(&self, key: &str) -> Result<Vec<Self>> {
        let Some(list) = self.get(key) else { return Ok(Vec::new()) };
        let values = list.value.as_array().ok_or_else(|| list.fault("expected a list"))?;
        Ok(values
            .iter()
            .enumerate()
            .map(|(index, value)| Self { value, path: format!("{}[{index}]", list.path) })
            .collect())
    }

    pub fn text(&self) -> Result<&'a str> {
        self.value.as_str().ok_or_else(|| self.fault("expected text"))
    }

    pub fn whole(&self) -> Result<usize> {
        let number = self
            .value
            .as_f64()
            .filter(|number| number.fract() == 0.0 && (0.0..4.3e9).contains(number));
        number.map(|number| number as usize).ok_or_else(|| self.fault("expected a whole number"))
    }

    pub fn index(&self, key: &str) -> Result<Option<usize>> {
        self.get(key).map(|item| item.whole()).transpose()
    }

    pub fn flag(&self, key: &str) -> bool {
        self.value.get(key) == Some(&Value::Bool(true))
    }

    fn as_number(&self) -> Result<f64> {
        self.value
            .as_f64()
            .filter(|number| number.abs() < 1e30)
            .ok_or_else(|| self.fault("expected a number"))
    }

    pub fn number(&self, key: &str, usual: f32) -> Result<f32> {
        self.get(key).map_or(Ok(usual), |item| Ok(item.as_number()? as f32))
    }

    pub fn numbers<const N: usize>(&self, key: &str, usual: [f64; N]) -> Result<[f64; N]> {
        let Some(item) = self.get(key) else { return Ok(usual) };
        let numbers = self.list(key)?.iter().map(Self::as_number).collect::<Result<Vec<_>>>()?;
        numbers.try_into().map_err(|_| item.fault(format!("expected {N} numbers")))
    }
}
