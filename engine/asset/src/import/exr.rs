//! OpenEXR, for heightmaps and textures.

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers};

use super::{Result, check_size, damaged};

pub(super) struct Floats {
    pub size: [u32; 2],
    /// Grey; or red, green and blue; and then perhaps alpha.
    pub channels: Vec<Vec<f32>>,
}

/// Reads only the header.
pub(super) fn measure(file: impl std::io::Read, max_side: u32) -> Result<[u32; 2]> {
    let meta = exr::meta::MetaData::read_from_buffered(file, false).map_err(damaged)?;
    let header = meta.headers.first().ok_or("it holds no image")?;
    let size = [header.layer_size.0, header.layer_size.1]
        .map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    check_size(size, max_side)?;
    if meta.headers.len() > 1 || header.channels.list.len() > 8 {
        return Err("it has several parts or many layers; save the one that is wanted alone".into());
    }
    Ok(size)
}

pub(super) fn decode(bytes: &[u8], max_side: u32) -> Result<Floats> {
    let size = measure(bytes, max_side)?;
    let reader = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer()
        .all_attributes();
    let mut found = reader
        .pedantic()
        .from_buffered(Cursor::new(bytes))
        .map_err(damaged)?
        .layer_data
        .channel_data
        .list;
    let is_alone = found.len() == 1;
    let mut take = |name: &str| {
        let is_it = |full: String| {
            is_alone || full.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(name))
        };
        let index = found.iter().position(|channel| is_it(channel.name.to_string()))?;
        Some(found.remove(index).sample_data.values_as_f32().collect::<Vec<_>>())
    };
    let mut channels = match take("Y").map(|grey| vec![grey]) {
        Some(grey) => grey,
        None => ["R", "G", "B"]
            .map(&mut take)
            .into_iter()
            .collect::<Option<_>>()
            .ok_or("it has neither RGB nor luminance")?,
    };
    channels.extend(take("A"));
    if channels.iter().any(|channel| channel.len() != size[0] as usize * size[1] as usize) {
        return Err("its channels are subsampled".into());
    }
    Ok(Floats { size, channels })
}
