//! PNG heightmaps: grey, or with each height coded across red, green and blue.

use glam::UVec2;

use super::{Heightmap, MAX_HEIGHTMAP_SIDE};
use crate::import::{Result, picture};

/// How a colour picture holds its heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightEncoding {
    /// In its first channel alone.
    Red,
    /// Mapbox's Terrain-RGB.
    Mapbox,
    /// Mapzen's, as in the open terrain tiles.
    Terrarium,
}

impl HeightEncoding {
    /// By the names that the world file gives them.
    pub const NAMES: [(&str, Self); 3] =
        [("red", Self::Red), ("mapbox", Self::Mapbox), ("terrarium", Self::Terrarium)];

    /// In metres, unless it is `Red`.
    fn decode(self, pixel: &[u8]) -> f32 {
        let whole = || f64::from(u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]));
        match self {
            Self::Red => pixel[0].into(),
            Self::Mapbox => (whole() / 10.0 - 10_000.0) as f32,
            Self::Terrarium => (whole() / 256.0 - 32_768.0) as f32,
        }
    }

    /// The encoding that makes a picture into heights that the Earth has. The lower digits of a code
    /// run through all their values while the highest hardly moves, which no tinted grey picture does.
    fn guess(bytes: &[u8], channels: usize) -> Option<Self> {
        let pixels = || bytes.chunks(channels).filter(|pixel| pixel.get(3) != Some(&0));
        let span = |channel: usize| {
            let (low, high) = pixels().fold((255, 0), |(low, high), pixel| {
                (pixel[channel].min(low), pixel[channel].max(high))
            });
            u32::from(high.saturating_sub(low))
        };
        // A tile of level water.
        let is_one_colour =
            (0..3).all(|channel| span(channel) == 0) && pixels().any(|pixel| pixel[0] != pixel[1]);
        let is_coded = |encoding: &Self| {
            pixels().all(|pixel| (-11_000.0..9000.0).contains(&encoding.decode(pixel)))
                && (span(1).max(span(2)) > 3 * span(0) || is_one_colour)
        };
        [Self::Mapbox, Self::Terrarium].into_iter().find(is_coded)
    }
}

/// With no `encoding`, it is told from the colours. A clear sample is a void.
pub(super) fn png(bytes: &[u8], encoding: Option<HeightEncoding>) -> Result<Heightmap> {
    let picture = picture::decode(bytes, image::ImageFormat::Png, MAX_HEIGHTMAP_SIDE)?;
    let (colour, count) = (picture.color(), UVec2::new(picture.width(), picture.height()));
    let (channels, has_alpha) = (usize::from(colour.channel_count()), colour.has_alpha());
    let can_be_coded = channels >= 3 && picture.as_flat_samples_u16().is_none();
    if !can_be_coded && encoding.is_some_and(|encoding| encoding != HeightEncoding::Red) {
        return Err("terrain.encoding is for an 8-bit colour PNG, which this is not".into());
    }
    let mut samples = super::room_for(count)?;
    if let Some(wide) = picture.as_flat_samples_u16() {
        let height = |pixel: &[u16]| {
            if has_alpha && pixel[channels - 1] == 0 { f32::NAN } else { pixel[0].into() }
        };
        samples.extend(wide.samples.chunks(channels).map(height));
        return Ok(Heightmap::new(count, samples, 65_535.0));
    }
    let guess = || can_be_coded.then(|| HeightEncoding::guess(picture.as_bytes(), channels))?;
    let chosen = encoding.or_else(guess).unwrap_or(HeightEncoding::Red);
    let height = |pixel: &[u8]| {
        if has_alpha && pixel[channels - 1] == 0 { f32::NAN } else { chosen.decode(pixel) }
    };
    samples.extend(picture.as_bytes().chunks(channels).map(height));
    if chosen == HeightEncoding::Red {
        return Ok(Heightmap::new(count, samples, 255.0));
    }
    let mut map = Heightmap { unit: Some(1.0), ..Heightmap::new(count, samples, 1.0) };
    if let (None, Some((name, _))) =
        (encoding, HeightEncoding::NAMES.iter().find(|(_, known)| *known == chosen))
    {
        map.warnings.push(format!("its colours are read as heights in the `{name}` encoding; to say so, set terrain.encoding = \"{name}\", or \"red\" if they are not"));
        map.is_encoding_guessed = true;
    }
    Ok(map)
}
