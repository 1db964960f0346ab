//! Readers of other people's formats. Their errors are causes, to which the caller adds the file.

pub mod crs;
#[cfg(feature = "exr")]
mod exr;
mod foreign;
#[cfg(feature = "gltf")]
mod gltf;
mod heights;
mod open;
mod picture;
pub mod raster;
mod textures;
#[cfg(feature = "tiff")]
mod tiff;
#[cfg(feature = "usd")]
mod usd;
pub mod vector;

use std::path::Path;

use rainshadow_core::with_feature;

use crate::texture::check_size;

pub use foreign::foreign_format;
pub use heights::{
    HeightEncoding, HeightSource, HeightStatistics, HeightSurvey, Heightmap, HeightmapInfo,
    HeightmapOptions, MAX_HEIGHTMAP_SIDE, bilinear,
};
pub use textures::{DecodedTexture, decode_texture, texture};

type Result<T> = std::result::Result<T, String>;

const EXR_MAGIC: [u8; 4] = [0x76, 0x2F, 0x31, 0x01];

/// `sibling` reads a file that the model names.
pub fn model(
    bytes: &[u8],
    name: &str,
    sibling: &dyn Fn(&str) -> rainshadow_core::error::Result<Vec<u8>>,
) -> Result<crate::model::Model> {
    model_noting(bytes, name, sibling, &|_| ())
}

/// The same, and `note` is told of every file that the model names, even one that is not read.
pub fn model_noting(
    bytes: &[u8],
    name: &str,
    sibling: &dyn Fn(&str) -> rainshadow_core::error::Result<Vec<u8>>,
    note: &dyn Fn(&str),
) -> Result<crate::model::Model> {
    if is_usd(bytes, name.as_ref()) {
        let noted = |file: &str| {
            note(file);
            sibling(file)
        };
        return with_feature!("usd", usd::model(bytes, name, &noted));
    }
    with_feature!("gltf", gltf::model(bytes, name, sibling, note))
}

/// By its first bytes or its name. A package is a zip archive that starts with a layer.
pub fn is_usd(start: &[u8], path: &Path) -> bool {
    let is_package = start.starts_with(b"PK\x03\x04")
        && start.windows(4).take(300).any(|bytes| bytes == b".usd");
    is_package
        || start.starts_with(b"#usda")
        || start.starts_with(b"PXR-USDC")
        || matches!(extension(path).as_str(), "usd" | "usda" | "usdc" | "usdz")
}

/// A model with a file's rig and no triangles, for the sake of its clips.
pub fn bare_rig(
    bytes: &[u8],
    sibling: &dyn Fn(&str) -> rainshadow_core::error::Result<Vec<u8>>,
) -> Result<crate::model::Model> {
    with_feature!("gltf", gltf::bare_rig(bytes, sibling))
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("cannot be decoded: {error}")
}

/// Runs other people's decoders, some of which panic on a damaged file.
fn guarded<T>(decode: impl FnOnce() -> Result<T> + std::panic::UnwindSafe) -> Result<T> {
    std::panic::catch_unwind(decode)
        .unwrap_or_else(|_| Err(damaged("it is damaged in a way that its decoder did not expect")))
}

/// In lower case, without its dot.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
