//! Making one of a material's maps out of several others.

use glam::{DVec4, Vec4};
use rayon::prelude::*;
use serde::de::IgnoredAny;

use super::document::{Document, Located};
use crate::import::Result;
use crate::model::TextureMap;
use crate::texture::{Texture, linear_to_srgb, srgb_to_linear, to_byte};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    /// Red, green and blue are in sRGB.
    Colour,
    Numbers,
}

impl Encoding {
    fn decode(self, texel: [u8; 4]) -> Vec4 {
        let numbers = Vec4::from(texel.map(f32::from)) / 255.0;
        match self {
            Self::Colour => Vec4::from(texel.map(srgb_to_linear)).with_w(numbers.w),
            Self::Numbers => numbers,
        }
    }

    fn encode(self, value: Vec4) -> [u8; 4] {
        let [red, green, blue, alpha] = value.into();
        match self {
            Self::Colour => {
                [linear_to_srgb(red), linear_to_srgb(green), linear_to_srgb(blue), to_byte(alpha)]
            }
            Self::Numbers => [red, green, blue, alpha].map(to_byte),
        }
    }
}

enum Input {
    Constant(Vec4),
    Texels(Texture, Encoding),
}

#[derive(Clone, Copy)]
pub(super) struct Baker<'a> {
    document: &'a Document<'a>,
    extension: &'a Located<'a, IgnoredAny>,
}

impl<'a> Baker<'a> {
    pub fn new(document: &'a Document<'a>, extension: &'a Located<'a, IgnoredAny>) -> Self {
        Self { document, extension }
    }

    /// A factor and a map whose product is `mix` of the maps' linear values, where an absent map is
    /// white. The map lies as the first one present does. One that lies otherwise counts as its mean.
    pub fn bake<const N: usize>(
        self,
        maps: [(&Option<TextureMap>, Encoding); N],
        encoding: Encoding,
        mix: impl Fn([Vec4; N]) -> Vec4 + Sync,
    ) -> Result<(Vec4, Option<TextureMap>)> {
        let present = || maps.iter().filter_map(|(map, _)| map.as_ref());
        let Some(first) = present().next() else { return Ok((mix([Vec4::ONE; N]), None)) };
        let is_aligned = |map: &TextureMap| {
            (map.uv_set, map.transform, map.wrap) == (first.uv_set, first.transform, first.wrap)
        };
        let sizes = present().filter(|map| is_aligned(map)).map(|map| map.texture.size());
        let size = sizes.fold([1, 1], |[a, b], [c, d]| [a.max(c), b.max(d)]);
        let count = |[width, height]: [u32; 2]| width as usize * height as usize;
        let largest = present().map(|map| count(map.texture.size())).fold(count(size), usize::max);
        self.document.count_unpacked(self.extension, 4 * largest as u64)?;

        let inputs = maps.map(|(map, encoding)| {
            let Some(map) = map else { return Input::Constant(Vec4::ONE) };
            let texture = if encoding == Encoding::Colour {
                map.texture.as_colour()
            } else {
                map.texture.clone()
            };
            if is_aligned(map) {
                return Input::Texels(texture.resized(size), encoding);
            }
            self.document
                .omit("the detail of specular or transmission maps that lie unlike the colour map");
            let sum: DVec4 =
                texture.texels().iter().map(|texel| encoding.decode(*texel).as_dvec4()).sum();
            Input::Constant((sum / texture.texels().len() as f64).as_vec4())
        });
        let texel = |index: usize| {
            encoding.encode(mix(inputs.each_ref().map(|input| match input {
                Input::Constant(value) => *value,
                Input::Texels(texture, encoding) => encoding.decode(texture.texels()[index]),
            })))
        };
        let texture = Texture::new(size, (0..count(size)).into_par_iter().map(texel).collect());
        Ok((Vec4::ONE, Some(TextureMap { texture, ..first.clone() })))
    }
}
