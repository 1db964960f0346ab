//! Textures in every format, decoded to RGBA with the top row first.

#[cfg(feature = "basis")]
mod basis;
#[cfg(feature = "ktx2")]
mod etc;
#[cfg(feature = "ktx2")]
mod ktx;
#[cfg(feature = "ktx2")]
mod layout;

use std::path::Path;

use image::ImageFormat;
use rainshadow_core::with_feature;

use super::{EXR_MAGIC, Result, extension, picture};
use crate::texture::{MAX_TEXTURE_SIDE, Texture, linear_to_srgb, to_byte};

pub struct DecodedTexture {
    pub texture: Texture,
    /// How many the file had.
    pub channels: usize,
    pub levels: u32,
    pub encoding: String,
}

/// The first image of a Basis file, bare or within KTX2.
struct Transcoded {
    size: [u32; 2],
    texels: Vec<[u8; 4]>,
    has_alpha: bool,
    levels: u32,
    encoding: &'static str,
}

fn transcode(bytes: &[u8]) -> Result<Transcoded> {
    with_feature!("basis", basis::transcode(bytes))
}

/// `path` is only for its name.
pub fn texture(bytes: &[u8], path: &Path) -> Result<Texture> {
    decode_texture(bytes, path).map(|decoded| decoded.texture)
}

pub fn decode_texture(bytes: &[u8], path: &Path) -> Result<DecodedTexture> {
    super::guarded(|| decode(bytes, path))
}

fn decode(bytes: &[u8], path: &Path) -> Result<DecodedTexture> {
    let format = match bytes {
        [0x89, b'P', b'N', b'G', ..] => ImageFormat::Png,
        [0xFF, 0xD8, ..] => ImageFormat::Jpeg,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => {
            let format: Result<_> = with_feature!("gltf", check_webp(bytes, path));
            format?
        }
        [0xAB, b'K', b'T', b'X', b' ', b'2', ..] => {
            return with_feature!("ktx2", ktx::decode(bytes, path));
        }
        [b's', b'B', ..] => return with_feature!("basis", basis::decode(bytes)),
        _ if bytes.starts_with(&EXR_MAGIC) => return with_feature!("exr", from_exr(bytes)),
        // TGA has no signature.
        _ if extension(path) == "tga" => ImageFormat::Tga,
        _ => return Err("not a PNG, JPEG, WebP, TGA, EXR, .basis or KTX2 texture".into()),
    };
    let picture = picture::decode(bytes, format, MAX_TEXTURE_SIDE)?;
    let (size, colour) = ([picture.width(), picture.height()], picture.color());
    let texture = Texture::new(size, bytemuck::cast_slice(&picture.into_rgba8()).to_vec());
    Ok(DecodedTexture {
        texture,
        channels: colour.channel_count().into(),
        levels: 1,
        encoding: format!("{colour:?}").to_uppercase(),
    })
}

/// The decoder stops at the last pixel, so it may not notice that a file is cut short.
#[cfg(feature = "gltf")]
fn check_webp(bytes: &[u8], path: &Path) -> Result<ImageFormat> {
    const ANIMATED_FLAG: u8 = 2;
    if bytes.len() - 8 < u32::from_le_bytes([bytes[4], bytes[5], bytes[6], bytes[7]]) as usize {
        return Err("the file is cut short".into());
    }
    if bytes[12..].starts_with(b"VP8X")
        && bytes.get(20).is_some_and(|flags| flags & ANIMATED_FLAG != 0)
    {
        log::warn!("{}: only the first frame of its animation is used", path.display());
    }
    Ok(ImageFormat::WebP)
}

#[cfg(feature = "exr")]
fn from_exr(bytes: &[u8]) -> Result<DecodedTexture> {
    use super::exr;
    let exr::Floats { size, channels } = exr::decode(bytes, MAX_TEXTURE_SIDE)?;
    let texel = |index: usize| {
        let alpha = if channels.len().is_multiple_of(2) {
            channels[channels.len() - 1][index]
        } else {
            1.0
        };
        let [red, green, blue] =
            [0, 1, 2].map(|channel| channels[if channels.len() < 3 { 0 } else { channel }][index]);
        [red, green, blue, alpha]
    };
    let texture = from_floats(size, (0..channels[0].len()).map(texel));
    Ok(DecodedTexture { texture, channels: channels.len(), levels: 1, encoding: "float".into() })
}

/// Linear values are encoded for use as colour before they lose their precision.
fn from_floats(size: [u32; 2], texels: impl Iterator<Item = [f32; 4]>) -> Texture {
    let both = |[red, green, blue, alpha]: [f32; 4]| {
        (
            [red, green, blue, alpha].map(to_byte),
            [linear_to_srgb(red), linear_to_srgb(green), linear_to_srgb(blue), to_byte(alpha)],
        )
    };
    let (values, colours) = texels.map(both).unzip();
    Texture::linear(size, values, Some(colours))
}

fn flip_rows(texels: &[[u8; 4]], width: u32) -> Vec<[u8; 4]> {
    texels.rchunks(width as usize).flatten().copied().collect()
}
