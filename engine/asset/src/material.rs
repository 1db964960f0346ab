//! What a ground layer or a decal looks like.

use crate::texture::{Texture, WeakTexture, linear_to_srgb, srgb_to_linear};

/// The maps of a surface. Each is optional: a decal leaves alone whatever it has no map for.
#[derive(Clone, Debug, Default)]
pub struct Material(pub(crate) MaterialMaps);

impl Material {
    /// A material with no maps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the sRGB colour. Its alpha is a decal's opacity.
    #[must_use]
    pub fn albedo(mut self, texture: Texture) -> Self {
        self.0.albedo = Some(texture.as_colour());
        self
    }

    /// Sets the normal map, in the OpenGL convention: green points to the image's top.
    #[must_use]
    pub fn normal(mut self, texture: Texture) -> Self {
        self.0.normal = Some(texture);
        self
    }

    /// Sets the roughness from the texture's red.
    #[must_use]
    pub fn roughness(mut self, texture: Texture) -> Self {
        self.0.roughness = Some(Channel::red(texture));
        self
    }

    /// Sets the small-scale height from the texture's red: 0 in cracks, 1 on bumps.
    #[must_use]
    pub fn height(mut self, texture: Texture) -> Self {
        self.0.height = Some(Channel::red(texture));
        self
    }

    /// Sets the opacity from the texture's red. It multiplies the albedo's alpha.
    #[must_use]
    pub fn opacity(mut self, texture: Texture) -> Self {
        self.0.opacity = Some(Channel::red(texture));
        self
    }
}

impl From<Texture> for Material {
    /// A material with only an albedo.
    fn from(albedo: Texture) -> Self {
        Self::new().albedo(albedo)
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Material {
    pub fn from_maps(maps: MaterialMaps) -> Self {
        Self(maps)
    }

    pub fn maps(&self) -> &MaterialMaps {
        &self.0
    }
}

/// One channel of a texture.
#[derive(Clone, Debug)]
pub struct Channel {
    pub texture: Texture,
    pub index: usize,
}

impl Channel {
    pub fn red(texture: Texture) -> Self {
        Self { texture, index: 0 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct MaterialMaps {
    pub albedo: Option<Texture>,
    pub normal: Option<Texture>,
    pub roughness: Option<Channel>,
    pub height: Option<Channel>,
    pub opacity: Option<Channel>,
}

/// The factors by which the packed images are multiplied. `None` means that there is no such map.
#[derive(Clone, Copy, Debug)]
pub struct MaterialFactors {
    /// Linear.
    pub albedo: Option<[f32; 3]>,
    pub has_normal: bool,
    pub roughness: Option<f32>,
    pub height: Option<f32>,
    pub opacity: f32,
}

/// Equal for materials whose packed images are equal, so that decals of many colours share them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MapsKey([Option<(usize, usize)>; 5]);

/// Tells when a material's textures are gone, and until then keeps their addresses from reuse.
pub struct MapsWatch(Vec<WeakTexture>);

impl MapsWatch {
    pub fn is_alive(&self) -> bool {
        self.0.iter().all(WeakTexture::is_alive)
    }
}

impl MaterialMaps {
    /// With each texture that `other` has a replacement for replaced.
    pub fn replacing(&self, other: impl Fn(&Texture) -> Option<Texture>) -> Self {
        let mut maps = self.clone();
        let channels =
            [&mut maps.roughness, &mut maps.height, &mut maps.opacity].into_iter().flatten();
        let images = [&mut maps.albedo, &mut maps.normal].into_iter().flatten();
        for texture in images.chain(channels.map(|channel| &mut channel.texture)) {
            other(texture).into_iter().for_each(|other| *texture = other);
        }
        maps
    }

    /// Albedo, normal, roughness, height and opacity.
    pub fn channels(&self) -> [Option<Channel>; 5] {
        let [albedo, normal] =
            [&self.albedo, &self.normal].map(|map| map.clone().map(Channel::red));
        [albedo, normal, self.roughness.clone(), self.height.clone(), self.opacity.clone()]
    }

    /// The maps that go into the packed images, each with its channel.
    fn images(&self) -> [Option<(&Texture, usize)>; 5] {
        fn varying(channel: &Option<Channel>) -> Option<(&Texture, usize)> {
            channel.as_ref().filter(|c| !c.texture.is_constant()).map(|c| (&c.texture, c.index))
        }
        [
            self.albedo.as_ref().filter(|t| !t.is_constant()).map(|t| (t, 0)),
            varying(&self.opacity),
            self.normal.as_ref().map(|t| (t, 0)),
            varying(&self.roughness),
            varying(&self.height),
        ]
    }

    pub fn key(&self) -> MapsKey {
        MapsKey(self.images().map(|map| map.map(|(t, index)| (t.address(), index))))
    }

    pub fn watch(&self) -> MapsWatch {
        MapsWatch(self.images().iter().flatten().map(|(t, _)| t.downgrade()).collect())
    }

    /// The size that loses nothing of any map.
    pub fn size(&self) -> [u32; 2] {
        let sizes = self.images().into_iter().flatten().map(|(texture, _)| texture.size());
        sizes.fold([1, 1], |a, b| [a[0].max(b[0]), a[1].max(b[1])])
    }

    pub fn constants(&self) -> MaterialFactors {
        let texel = |t: &Texture| if t.is_constant() { t.0.rgba[0] } else { [255; 4] };
        let factor = |c: &Channel| f32::from(texel(&c.texture)[c.index]) / 255.0;
        let albedo = self.albedo.as_ref().map(texel);
        let alpha = albedo.map_or(1.0, |rgba| f32::from(rgba[3]) / 255.0);
        MaterialFactors {
            albedo: albedo.map(|[r, g, b, _]| [r, g, b].map(srgb_to_linear)),
            has_normal: self.normal.is_some(),
            roughness: self.roughness.as_ref().map(factor),
            height: self.height.as_ref().map(factor),
            opacity: self.opacity.as_ref().map_or(1.0, factor) * alpha,
        }
    }

    /// Packs the maps into two images of `size`: sRGB albedo with opacity, and normal X and Y with
    /// roughness and height. With `premultiply`, filtering takes no colour from clear texels.
    pub fn pack(&self, size: [u32; 2], premultiply: bool) -> [Vec<[u8; 4]>; 2] {
        let [albedo, opacity, normal, roughness, height] =
            self.images().map(|map| map.map(|(texture, index)| (texture.resized(size), index)));
        let count = size[0] as usize * size[1] as usize;
        let mut colour = albedo.map_or_else(|| vec![[255; 4]; count], |(t, _)| t.0.rgba.clone());
        let mut surface =
            normal.map_or_else(|| vec![[128, 128, 0, 0]; count], |(t, _)| t.0.rgba.clone());
        for (map, place) in [(roughness, 2), (height, 3)] {
            match map {
                Some((texture, index)) => {
                    surface
                        .iter_mut()
                        .zip(&texture.0.rgba)
                        .for_each(|(to, t)| to[place] = t[index]);
                }
                None => surface.iter_mut().for_each(|to| to[place] = 255),
            }
        }
        if let Some((texture, index)) = opacity {
            for (to, from) in colour.iter_mut().zip(&texture.0.rgba) {
                to[3] = ((u32::from(to[3]) * u32::from(from[index]) + 127) / 255) as u8;
            }
        }
        if premultiply {
            for texel in colour.iter_mut().filter(|texel| texel[3] < 255) {
                let alpha = f32::from(texel[3]) / 255.0;
                texel[..3].iter_mut().for_each(|c| *c = linear_to_srgb(srgb_to_linear(*c) * alpha));
            }
        }
        [colour, surface]
    }
}
