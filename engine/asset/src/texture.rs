//! Images in memory.

use std::sync::{Arc, LazyLock, OnceLock, Weak};

use rainshadow_core::error::{Error, Result};
use rayon::prelude::*;

/// The longest side of a texture or mask, in texels.
pub const MAX_TEXTURE_SIDE: u32 = 16_384;

/// An 8-bit RGBA image, top row first. Clones share their pixels.
#[derive(Clone)]
pub struct Texture(pub(crate) Arc<Pixels>);

pub(crate) struct Pixels {
    pub size: [u32; 2],
    pub rgba: Vec<[u8; 4]>,
    /// Present if the file said that its values are linear: the same in sRGB, once it is needed.
    as_colour: Option<OnceLock<Texture>>,
}

/// Keeps a texture's address from reuse, but not its pixels in memory.
#[derive(Clone)]
pub struct WeakTexture(Weak<Pixels>);

impl WeakTexture {
    pub fn upgrade(&self) -> Option<Texture> {
        self.0.upgrade().map(Texture)
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl Texture {
    /// Takes `width × height` pixels of four bytes each.
    pub fn from_rgba([width, height]: [u32; 2], rgba: &[u8]) -> Result<Self> {
        check_size([width, height], MAX_TEXTURE_SIDE)
            .map_err(|cause| Error::argument("texture", cause))?;
        if rgba.len() != width as usize * height as usize * 4 {
            let cause = format!("{} bytes are not {width}×{height} RGBA pixels", rgba.len());
            return Err(Error::argument("texture", cause));
        }
        Ok(Self::new([width, height], bytemuck::cast_slice(rgba).to_vec()))
    }

    /// One opaque sRGB colour.
    pub fn colour([red, green, blue]: [u8; 3]) -> Self {
        Self::new([1, 1], vec![[red, green, blue, 255]])
    }

    /// One value from 0 to 1, for a constant roughness, height or opacity.
    pub fn value(value: f32) -> Self {
        Self::colour([to_byte(value); 3])
    }

    /// Width and height in texels.
    pub fn size(&self) -> [u32; 2] {
        self.0.size
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Texture {
    /// Top row first.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.0.rgba
    }

    /// The same for clones of one texture, and for no other while it lives.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn downgrade(&self) -> WeakTexture {
        WeakTexture(Arc::downgrade(&self.0))
    }

    pub fn new(size: [u32; 2], rgba: Vec<[u8; 4]>) -> Self {
        Self(Arc::new(Pixels { size, rgba, as_colour: None }))
    }

    /// `colours` are the same texels in sRGB, if they are known more exactly than `rgba` gives.
    pub(crate) fn linear(
        size: [u32; 2],
        rgba: Vec<[u8; 4]>,
        colours: Option<Vec<[u8; 4]>>,
    ) -> Self {
        let as_colour =
            colours.map_or_else(OnceLock::new, |colours| Self::new(size, colours).into());
        Self(Arc::new(Pixels { size, rgba, as_colour: Some(as_colour) }))
    }

    /// The texture in sRGB, for use as a colour. As a normal or a roughness it is used as stored.
    pub fn as_colour(&self) -> Self {
        let encode = |byte: u8| linear_to_srgb(f32::from(byte) / 255.0);
        let encoded = || self.map_pixels(|[r, g, b, a]| [encode(r), encode(g), encode(b), a]);
        self.0.as_colour.as_ref().map_or(self, |colour| colour.get_or_init(encoded)).clone()
    }

    pub fn inverted(&self, channel: usize) -> Self {
        self.map_pixels(|mut texel| {
            texel[channel] = 255 - texel[channel];
            texel
        })
    }

    pub fn is_constant(&self) -> bool {
        self.0.size == [1, 1]
    }

    pub fn map_pixels(&self, change: impl Fn([u8; 4]) -> [u8; 4]) -> Self {
        Self::new(self.size(), self.0.rgba.iter().copied().map(change).collect())
    }

    pub fn resized(&self, size: [u32; 2]) -> Self {
        if size == self.size() {
            return self.clone();
        }
        if self.is_constant() {
            return Self::new(size, vec![self.0.rgba[0]; size[0] as usize * size[1] as usize]);
        }
        let bytes = resize::<image::Rgba<u8>>(self.0.rgba.as_flattened(), self.size(), size);
        Self::new(size, bytemuck::cast_slice(&bytes).to_vec())
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Texture").field(&self.size()).finish()
    }
}

pub fn resize<P>(bytes: &[u8], from: [u32; 2], to: [u32; 2]) -> Vec<u8>
where
    P: image::Pixel<Subpixel = u8> + 'static,
{
    if to[0] >= from[0] && to[1] >= from[1] {
        return enlarge(bytes, from, to, P::CHANNEL_COUNT.into());
    }
    let source = image::ImageBuffer::<P, _>::from_raw(from[0], from[1], bytes)
        .expect("an image holds as many pixels as its size says");
    image::imageops::resize(&source, to[0], to[1], image::imageops::FilterType::Triangle).into_raw()
}

/// Bilinear, as the `image` crate's triangle filter then is, but many times as quick.
fn enlarge(bytes: &[u8], from: [u32; 2], to: [u32; 2], channels: usize) -> Vec<u8> {
    // The two texels around a new one, and the second's share.
    let around = |axis: usize, index: usize| {
        let place = (index as f64 + 0.5) * f64::from(from[axis]) / f64::from(to[axis]) - 0.5;
        let (first, last) = (place as usize, from[axis] as usize - 1);
        (first, last.min(first + 1), (place.max(0.0) - first as f64) as f32)
    };
    let columns = Vec::from_iter((0..to[0] as usize).map(|x| around(0, x)));
    let row = |y: usize| &bytes[y * from[0] as usize * channels..][..from[0] as usize * channels];
    let mut enlarged = vec![0; columns.len() * to[1] as usize * channels];
    enlarged.par_chunks_mut(columns.len() * channels).enumerate().for_each(|(y, out)| {
        let (above, below, down) = around(1, y);
        let blend = |(a, b): (&u8, &u8)| f32::from(*a) + (f32::from(*b) - f32::from(*a)) * down;
        let line = Vec::from_iter(row(above).iter().zip(row(below)).map(blend));
        for (texel, (left, right, across)) in out.chunks_mut(channels).zip(&columns) {
            for (channel, value) in texel.iter_mut().enumerate() {
                let [a, b] = [left, right].map(|column| line[column * channels + channel]);
                *value = (a + (b - a) * across + 0.5) as u8;
            }
        }
    });
    enlarged
}

pub fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

pub fn srgb_to_linear(encoded: u8) -> f32 {
    static TABLE: LazyLock<[f32; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| match byte as f32 / 255.0 {
            value if value <= 0.04045 => value / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        })
    });
    TABLE[usize::from(encoded)]
}

pub fn linear_to_srgb(linear: f32) -> u8 {
    const STEPS: usize = 16_384;
    static TABLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let encode = |step| match step as f32 / STEPS as f32 {
            value if value <= 0.003_130_8 => value * 12.92,
            value => 1.055 * value.powf(1.0 / 2.4) - 0.055,
        };
        (0..=STEPS).map(|step| to_byte(encode(step))).collect()
    });
    TABLE[((linear * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

/// Fails unless each side is from 1 to `max_side`.
pub fn check_size([width, height]: [u32; 2], max_side: u32) -> std::result::Result<(), String> {
    if width.min(height) == 0 || width.max(height) > max_side {
        return Err(format!("{width}×{height} is out of range (1 to {max_side} a side)"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enlarging_agrees_with_the_image_crate() {
        let bytes = Vec::from_iter((0..7 * 5 * 4u32).map(|index| (index * index * 37 % 256) as u8));
        let source = image::RgbaImage::from_raw(7, 5, bytes.clone()).unwrap();
        for [width, height] in [[7, 6], [8, 5], [29, 21]] {
            let theirs = image::imageops::resize(&source, width, height, image::imageops::Triangle);
            let ours = enlarge(&bytes, [7, 5], [width, height], 4);
            assert!(ours.iter().zip(theirs.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
        }
    }

    #[test]
    fn every_srgb_byte_survives_linear_light() {
        assert!((0..=255).all(|byte| linear_to_srgb(srgb_to_linear(byte)) == byte));
    }
}
