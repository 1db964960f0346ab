//! KTX2: plain, block-compressed and Basis formats, under zstd or zlib or neither.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use ktx2::{Reader, SupercompressionScheme, TransferFunction};

use super::layout::Layout;
use super::{DecodedTexture, flip_rows, transcode};
use crate::import::{Result, check_size, damaged};
use crate::texture::{MAX_TEXTURE_SIDE, Texture};

/// In an array, a volume or a cube map.
const MAX_IMAGES: u64 = 2048;
const MAX_LEVEL_BYTES: u64 = 5 << 30;

/// Takes the finest level of the first image. Mips are made afresh, like any other texture's.
pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<DecodedTexture> {
    let reader = Reader::new(bytes).map_err(damaged)?;
    let header = reader.header();
    let size = [header.pixel_width, header.pixel_height.max(1)];
    check_size(size, MAX_TEXTURE_SIDE)?;
    let images = [header.pixel_depth, header.layer_count, header.face_count]
        .map(|count| u64::from(count.max(1)));
    let images = images.into_iter().fold(1, u64::saturating_mul);
    if images > MAX_IMAGES {
        return Err(format!("it holds {images} images, and the limit is {MAX_IMAGES}"));
    }
    let most = (u64::from(size[0] + 3) * u64::from(size[1] + 3) * 16 * images).min(MAX_LEVEL_BYTES);
    if reader.levels().any(|level| level.uncompressed_byte_length > most) {
        return Err("a level claims more bytes than its size allows".into());
    }
    let (mut texels, channels, encoding) = match header.format {
        None => {
            let is_zlib = header.supercompression_scheme == Some(SupercompressionScheme::ZLIB);
            let basis =
                if is_zlib { transcode(&without_zlib(&reader, most)?) } else { transcode(bytes) }?;
            (basis.texels, 3 + usize::from(basis.has_alpha), basis.encoding.to_owned())
        }
        Some(format) => {
            let layout = Layout::of(format).ok_or_else(|| {
                format!("its format, {format:?}, is not supported; convert it to UASTC or RGBA8")
            })?;
            (plain(&reader, layout, size)?, layout.channels(), layout.name())
        }
    };

    let text = |key| {
        reader
            .key_value_data()
            .find(|(name, _)| *name == key)
            .map(|(_, value)| value)
            .unwrap_or_default()
    };
    // Basis keeps the Y of a two-channel normal map in alpha, and says so only in its descriptor.
    let last_channel = reader
        .basic_dfd()
        .and_then(|dfd| dfd.sample_information.last())
        .map(|sample| sample.channel_type);
    let has_y_in_alpha =
        matches!((encoding.as_str(), last_channel), ("ETC1S", Some(4)) | ("UASTC", Some(5)));
    if let Some(swizzle) =
        text("KTXswizzle").first_chunk::<4>().or(has_y_in_alpha.then_some(b"ra01"))
    {
        let pick = |texel: &[u8; 4], name| {
            b"rgba"
                .iter()
                .position(|known| *known == name)
                .map_or(255 * u8::from(name == b'1'), |index| texel[index])
        };
        texels.iter_mut().for_each(|texel| *texel = swizzle.map(|name| pick(texel, name)));
    }
    if text("KTXorientation").first() == Some(&b'l') {
        texels.chunks_mut(size[0] as usize).for_each(<[_]>::reverse);
    }
    if text("KTXorientation").get(1) == Some(&b'u') {
        texels = flip_rows(&texels, size[0]);
    }
    let is_linear = reader.transfer_function() == Some(TransferFunction::Linear);
    let texture =
        if is_linear { Texture::linear(size, texels, None) } else { Texture::new(size, texels) };
    if images > 1 {
        log::warn!("{}: only the first of its {images} images is used", path.display());
    }
    Ok(DecodedTexture { texture, channels, levels: header.level_count.max(1), encoding })
}

/// The file with only its first level, inflated, since the transcoder does not read zlib.
fn without_zlib(reader: &Reader<&[u8]>, most: u64) -> Result<Vec<u8>> {
    const LEVEL_COUNT_AT: usize = 40;
    const LEVEL_INDEX_AT: usize = 80;
    let mut file = reader.data().to_vec();
    let (stored, offset) =
        (reader.levels().next().ok_or("it has no levels")?.data, file.len() as u64);
    let length =
        flate2::read::ZlibDecoder::new(stored).take(most).read_to_end(&mut file).map_err(damaged)?
            as u64;
    // One level, and no supercompression.
    file[LEVEL_COUNT_AT..][..8].copy_from_slice([1u32, 0].map(u32::to_le_bytes).as_flattened());
    file[LEVEL_INDEX_AT..][..24]
        .copy_from_slice([offset, length, length].map(u64::to_le_bytes).as_flattened());
    Ok(file)
}

fn plain(
    reader: &Reader<&[u8]>,
    layout: Layout,
    [width, height]: [u32; 2],
) -> Result<Vec<[u8; 4]>> {
    let (unit_bytes, [wide, tall]) = layout.unit();
    let across = width.div_ceil(wide);
    let expected = across as usize * height.div_ceil(tall) as usize * unit_bytes;
    let stored = reader.levels().next().ok_or("it has no levels")?.data;
    let inflate = |stream: &mut dyn Read| {
        let mut data = Vec::new();
        stream
            .take(expected as u64)
            .read_to_end(&mut data)
            .map(|_| Cow::Owned(data))
            .map_err(damaged)
    };
    let data = match reader.header().supercompression_scheme {
        None => Cow::Borrowed(&stored[..expected.min(stored.len())]),
        Some(SupercompressionScheme::Zstandard) => {
            inflate(&mut zstd::Decoder::new(stored).map_err(damaged)?)?
        }
        Some(SupercompressionScheme::ZLIB) => inflate(&mut flate2::read::ZlibDecoder::new(stored))?,
        Some(other) => return Err(format!("its supercompression, {other:?}, is not supported")),
    };
    if data.len() != expected {
        return Err(format!("its first level has {} bytes, not {expected}", data.len()));
    }
    let (mut texels, mut values) = (vec![[0; 4]; width as usize * height as usize], Vec::new());
    for (index, unit) in (0..).zip(data.chunks(unit_bytes)) {
        values.clear();
        let (left, top) = (index % across * wide, index / across * tall);
        layout.decode(unit, &mut values).ok_or_else(|| {
            format!("its block at ({left}, {top}) is not valid {}", layout.name())
        })?;
        for (within, texel) in (0..).zip(values.chunks(layout.channels())) {
            let (x, y) = (left + within % wide, top + within / wide);
            if x < width && y < height {
                let rgba = match *texel {
                    [grey] => [grey, grey, grey, 1.0],
                    _ => std::array::from_fn(|channel| {
                        texel.get(channel).copied().unwrap_or(f32::from(channel == 3))
                    }),
                };
                texels[(y * width + x) as usize] = rgba.map(crate::texture::to_byte);
            }
        }
    }
    Ok(texels)
}
