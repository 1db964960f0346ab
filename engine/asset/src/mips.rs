//! The mips of a model's textures.

mod coverage;

use std::ops::Range;

use crate::texture::{Texture, linear_to_srgb, srgb_to_linear};

/// What a texture's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TexelKind {
    /// sRGB colour whose alpha is not used.
    Opaque,
    /// sRGB colour and opacity.
    Translucent,
    /// sRGB colour that is cut out where its alpha is below this.
    CutOut(u8),
    /// Numbers, of which these two channels are kept, in red and green.
    Pair([usize; 2]),
}

impl TexelKind {
    /// The texture with colours in sRGB, and numbers as they are stored.
    pub fn interpret(self, texture: &Texture) -> Texture {
        if let Self::Pair(_) = self { texture.clone() } else { texture.as_colour() }
    }
}

/// The texture from its mip `count` on.
pub fn reduce(texture: &Texture, count: u32, content: TexelKind) -> Texture {
    let size = |mip: u32| texture.size().map(|side| (side >> mip).max(1));
    let texels = match content {
        _ if count == 0 => return texture.clone(),
        // Every channel stays in its place.
        TexelKind::Pair(_) => (0..count).fold(texture.0.rgba.clone(), |texels, mip| {
            halve(&texels, size(mip).map(|side| side as usize), content)
        }),
        _ => mip_chain(texture, size(0), content).swap_remove(count as usize),
    };
    Texture::new(size(count), texels)
}

/// Every mip of `texture` once it has been resized to `size`, finest first. Colour is averaged in
/// linear light, and a cut-out covers as much of each mip as of the first.
pub fn mip_chain(texture: &Texture, size: [u32; 2], content: TexelKind) -> Vec<Vec<[u8; 4]>> {
    let first = match content {
        TexelKind::Pair([x, y]) => {
            texture.resized(size).0.rgba.iter().map(|texel| [texel[x], texel[y], 0, 255]).collect()
        }
        _ => texture.as_colour().resized(size).0.rgba.clone(),
    };
    let mut mips = vec![first];
    for mip in 0..size[0].max(size[1]).ilog2() {
        mips.push(halve(
            &mips[mip as usize],
            size.map(|side| (side >> mip).max(1) as usize),
            content,
        ));
    }
    if let TexelKind::CutOut(cutoff @ 1..) = content {
        coverage::keep(&mut mips, size.map(|side| side as usize), cutoff);
    }
    mips
}

/// The texels along a side that make up the one at `place`, once there are only `count`.
fn span(place: usize, count: usize, side: usize) -> Range<usize> {
    place * side / count..((place + 1) * side).div_ceil(count)
}

fn halve(texels: &[[u8; 4]], [width, height]: [usize; 2], content: TexelKind) -> Vec<[u8; 4]> {
    let [across, down] = [width, height].map(|side| (side / 2).max(1));
    let average = |index: usize| {
        let block = span(index / across, down, height)
            .flat_map(|y| &texels[y * width..][span(index % across, across, width)]);
        average(block, content)
    };
    (0..across * down).map(average).collect()
}

/// Clear texels have no say in the colour.
pub fn average<'a>(texels: impl Iterator<Item = &'a [u8; 4]>, content: TexelKind) -> [u8; 4] {
    let is_colour = !matches!(content, TexelKind::Pair(_));
    let (mut sum, mut weight, mut alpha, mut count) = ([0.0; 3], 0.0, 0, 0);
    for texel in texels {
        let share = if content == TexelKind::Opaque { 1.0 } else { f32::from(texel[3]) + 1e-3 };
        let value = |channel: usize| {
            if is_colour { srgb_to_linear(texel[channel]) } else { texel[channel].into() }
        };
        sum = std::array::from_fn(|channel| sum[channel] + share * value(channel));
        (weight, alpha, count) = (weight + share, alpha + u32::from(texel[3]), count + 1);
    }
    let [red, green, blue] =
        sum.map(
            |sum| if is_colour { linear_to_srgb(sum / weight) } else { (sum / weight + 0.5) as u8 },
        );
    [red, green, blue, ((alpha + count / 2) / count) as u8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn black_and_white_average_in_linear_light() {
        let texture = Texture::new([3, 2], [[[0, 0, 0, 255]; 3], [[255; 4]; 3]].concat());
        assert_eq!(mip_chain(&texture, [3, 2], TexelKind::Opaque)[1], [[188, 188, 188, 255]]);
        assert_eq!(mip_chain(&texture, [3, 2], TexelKind::Pair([1, 2]))[1], [[128, 128, 0, 255]]);
    }
}
