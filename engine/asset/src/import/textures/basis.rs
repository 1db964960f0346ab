//! Basis Universal: ETC1S and UASTC, in `.basis` files and inside KTX2.

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};

use super::{DecodedTexture, Transcoded, flip_rows};
use crate::import::{Result, check_size};
use crate::texture::{MAX_TEXTURE_SIDE, Texture};

const HEADER_BYTES: usize = 77;
const FLIPPED_FLAG: u8 = 2;

/// The transcoder trusts its header, so the size is checked before it allocates.
pub(super) fn transcode(bytes: &[u8]) -> Result<Transcoded> {
    let fault = |error| format!("cannot be transcoded: {error:?}");
    let transcoder = Transcoder::new(bytes).map_err(fault)?;
    let size: [u32; 2] = transcoder.base_dimensions().into();
    check_size(size, MAX_TEXTURE_SIDE)?;
    let encoding = match transcoder.source_format() {
        SourceFormat::Etc1s => "ETC1S",
        SourceFormat::UastcLdr => "UASTC",
        other => return Err(format!("it is {other:?}, not ETC1S or UASTC")),
    };
    if transcoder.output_size(0, TargetFormat::Rgba32).map_err(fault)?
        != size[0] as usize * size[1] as usize * 4
    {
        return Err("its first image is not the size that its header gives".into());
    }
    let texels = transcoder
        .transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE)
        .map_err(fault)?
        .as_chunks()
        .0
        .to_vec();
    Ok(Transcoded {
        size,
        texels,
        has_alpha: transcoder.has_alpha(),
        levels: transcoder.level_count(),
        encoding,
    })
}

pub(super) fn decode(bytes: &[u8]) -> Result<DecodedTexture> {
    let (header, data) = bytes.split_at_checked(HEADER_BYTES).ok_or("the file is cut short")?;
    if data.len() < u32::from_le_bytes([header[8], header[9], header[10], header[11]]) as usize {
        return Err("the file is cut short".into());
    }
    let Transcoded { size, texels, has_alpha, levels, encoding } = transcode(bytes)?;
    let texels = if header[21] & FLIPPED_FLAG == 0 { texels } else { flip_rows(&texels, size[0]) };
    Ok(DecodedTexture {
        texture: Texture::new(size, texels),
        channels: 3 + usize::from(has_alpha),
        levels,
        encoding: encoding.into(),
    })
}
