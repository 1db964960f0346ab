//! Where a world came from.

use std::path::{Path, PathBuf};

/// Where a world came from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum WorldSource {
    /// Text that was handed to [`OpenOptions::parse`](crate::OpenOptions::parse), with its folder.
    Text(PathBuf),
    /// A world file.
    File(PathBuf),
    /// A pack.
    Pack(PathBuf),
    /// An `http://`, `https://` or `s3://` address, without its secrets.
    Address(String),
    /// A bare heightmap.
    Heightmap(PathBuf),
    /// A bare model, which stands on a plain stage as the object named `model`.
    Model(PathBuf),
    /// [`World::built_in`](crate::World::built_in).
    #[default]
    BuiltIn,
}

impl WorldSource {
    /// Where its paths start from.
    pub(crate) fn folder(&self) -> &Path {
        match self {
            Self::Text(folder) => folder,
            Self::File(path) | Self::Pack(path) | Self::Heightmap(path) | Self::Model(path) => {
                path.parent().unwrap_or(path)
            }
            Self::Address(_) | Self::BuiltIn => Path::new(""),
        }
    }
}
