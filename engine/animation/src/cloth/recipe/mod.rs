//! A garment's recipe: the steps that turn a plain mesh into cloth.

mod paint;
mod read;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::{Error, Result, unknown};

pub use paint::{GarmentMap, MapValues, Maps, Stroke};

const BUILT_IN: [(&str, &str); 3] = [
    ("cloak", include_str!("cloak.toml")),
    ("flag", include_str!("flag.toml")),
    ("washing", include_str!("washing.toml")),
];

/// How to make a garment from a plain mesh. Two recipes are equal if their texts are.
#[derive(Clone, Debug)]
pub struct GarmentRecipe {
    path: PathBuf,
    text: String,
    mesh: String,
    pub(super) fabric: Fabric,
    /// Vertices that are nearer than this become one.
    pub(super) weld: f32,
    /// The submeshes that are simulated, which carry the others. All are, if it is empty.
    pub(super) parts: Vec<Lined<usize>>,
    /// The length of an edge in each level, the finest first. With none, the mesh is its own level.
    pub(super) spacings: Vec<Lined<f32>>,
    /// Within this of the body, a vertex takes the weights of the nearest point and no others.
    pub(super) snug: Option<f32>,
    /// Joints whose weights, with their descendants', go to their parents.
    pub(super) ignored: Vec<Lined<String>>,
    pub(super) strokes: Vec<Lined<Stroke>>,
}

/// A value with its line, for faults that only the mesh or the body can show.
pub type Lined<T> = (T, Option<usize>);

#[derive(Clone, Copy, Debug)]
pub struct Fabric {
    /// When dry, in kg/m².
    pub density: f32,
    /// How much farther from the body it is kept, in the mesh's units.
    pub thickness: f32,
    /// Substeps in a second, close to.
    pub rate: f32,
}

impl GarmentRecipe {
    /// Reads the text of a recipe file. Errors name `path` and the line.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        read::recipe(text, path)
    }

    /// The recipe for the built-in `cloak`, `flag` or `washing`.
    pub fn built_in(name: &str) -> Result<Self> {
        let names = BUILT_IN.map(|(name, _)| name);
        let (_, text) = (BUILT_IN.iter().find(|(known, _)| *known == name))
            .ok_or_else(|| Error::argument("garment", unknown("garment", name, &names)))?;
        Self::parse(text, format!("builtin:{name}").as_ref())
    }

    /// The model that it is made from, as a path from the recipe's folder or a built-in name.
    pub fn mesh(&self) -> &str {
        &self.mesh
    }

    /// The file that it was read from, or the name that it was parsed under.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn fault(&self, line: Option<usize>, cause: impl Display) -> Error {
        Error::at_line(&self.path, line, cause)
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl GarmentRecipe {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its file's name, without the folder, and its text, which holds the version of its format.
    pub fn encode(&self) -> Vec<u8> {
        let mut to = Writer::default();
        to.text(&self.path.file_name().unwrap_or_default().to_string_lossy());
        to.text(&self.text);
        to.0
    }

    pub fn decode(bytes: &[u8]) -> Parsed<Self> {
        let mut from = Reader(bytes);
        let (name, text) = (from.text()?, from.text()?);
        Self::parse(&text, name.as_ref()).map_err(|error| error.to_string())
    }
}

impl PartialEq for GarmentRecipe {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}
