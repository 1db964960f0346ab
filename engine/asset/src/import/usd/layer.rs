//! A USD layer as plain data, whichever form it was stored in.

use std::collections::BTreeMap;

pub const MAX_PATHS: usize = 250_000;
/// In bytes. It also bounds how deeply prims nest.
pub const MAX_PATH_LENGTH: usize = 1024;

/// Tuples and arrays are flattened, and a quaternion's real part comes first.
#[derive(Clone, Default)]
pub enum UsdValue {
    /// It is absent, blocked, or of a type that nothing here needs.
    #[default]
    Other,
    Numbers(Vec<f64>),
    /// Tokens, strings, paths and the names of files.
    Words(Vec<String>),
}

impl UsdValue {
    pub fn numbers(&self) -> &[f64] {
        if let Self::Numbers(numbers) = self { numbers } else { &[] }
    }

    pub fn fixed<const N: usize>(&self) -> Option<[f64; N]> {
        self.numbers().try_into().ok()
    }

    pub fn words(&self) -> &[String] {
        if let Self::Words(words) = self { words } else { &[] }
    }

    pub fn word(&self) -> Option<&str> {
        self.words().first().map(String::as_str)
    }
}

/// An attribute or a relationship.
#[derive(Default)]
pub struct PrimProperty {
    pub default: UsdValue,
    pub first_sample: UsdValue,
    pub interpolation: UsdValue,
    /// Or connections.
    pub targets: UsdValue,
}

#[derive(Default)]
pub struct Prim {
    pub fields: BTreeMap<String, UsdValue>,
    pub properties: BTreeMap<String, PrimProperty>,
}

impl Prim {
    pub fn field(&self, name: &str) -> &UsdValue {
        self.fields.get(name).unwrap_or(&UsdValue::Other)
    }

    pub fn kind(&self) -> &str {
        self.field("typeName").word().unwrap_or_default()
    }

    /// An attribute's default, or else its first time sample.
    pub fn value(&self, name: &str) -> &UsdValue {
        match self.properties.get(name) {
            Some(PrimProperty { default: UsdValue::Other, first_sample, .. }) => first_sample,
            Some(property) => &property.default,
            None => &UsdValue::Other,
        }
    }

    pub fn target(&self, name: &str) -> Option<&str> {
        self.properties.get(name)?.targets.word()
    }
}

#[derive(Default)]
pub struct UsdLayer {
    /// By path. The root's is empty, and its fields are the layer's.
    pub prims: BTreeMap<String, Prim>,
}

impl UsdLayer {
    pub fn children<'a>(&'a self, path: &str) -> impl Iterator<Item = (&'a str, &'a Prim)> {
        // In ASCII, a zero follows a slash.
        let below = self.prims.range(format!("{path}/")..format!("{path}0"));
        below.map(|(child, prim)| (&**child, prim)).filter(move |(child, _)| parent(child) == path)
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
