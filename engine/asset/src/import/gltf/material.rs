//! Materials and their textures, each read when a primitive first uses it.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine2, Vec3};
use gltf_json::extensions::texture::TextureTransform;
use gltf_json::mesh::Primitive;
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::validation::Checked::{self, Invalid, Valid};
use gltf_json::{Image, Index, Material, material};

use super::document::{Document, Located};
use crate::import::Result;
use crate::model::{AlphaMode, PbrMaterial, TextureMap, WrapMode};
use crate::texture::Texture;

#[derive(Default)]
pub(super) struct Materials {
    materials: HashMap<Option<usize>, PbrMaterial>,
    images: HashMap<usize, Texture>,
}

impl Materials {
    /// A primitive's material, or the default one, with a key that tells them apart.
    pub fn get(
        &mut self,
        document: &Document<'_>,
        primitive: &Located<'_, Primitive>,
    ) -> Result<(Option<usize>, &PbrMaterial)> {
        let key = primitive.material.map(|index| index.value());
        if !self.materials.contains_key(&key) {
            let material = primitive.material.map_or(Ok(PbrMaterial::default()), |index| {
                self.read(document, &document.follow(primitive, "material", index)?)
            })?;
            self.materials.insert(key, material);
        }
        Ok((key, &self.materials[&key]))
    }

    fn read(
        &mut self,
        document: &Document<'_>,
        source: &Located<'_, Material>,
    ) -> Result<PbrMaterial> {
        let pbr = &source.pbr_metallic_roughness;
        let strength = source.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
        let strength = strength.map_or(1.0, |strength| strength.emissive_strength.0);
        let cutoff = source.alpha_cutoff.unwrap_or_default().0;
        let mut map = |key| self.map(document, source.get(key)?);
        let material = PbrMaterial {
            colour: pbr.base_color_factor.0.into(),
            metallic: pbr.metallic_factor.0,
            roughness: pbr.roughness_factor.0,
            emission: Vec3::from(source.emissive_factor.0) * strength,
            normal_scale: source.normal_texture.as_ref().map_or(1.0, |normal| normal.scale),
            alpha: match source.alpha_mode {
                Valid(material::AlphaMode::Opaque) => AlphaMode::Opaque,
                Valid(material::AlphaMode::Mask) => AlphaMode::Mask(cutoff),
                Valid(material::AlphaMode::Blend) => AlphaMode::Blend,
                Invalid => {
                    return Err(source.fault_at("alphaMode", "expected OPAQUE, MASK or BLEND"));
                }
            },
            is_double_sided: source.double_sided,
            colour_map: map("pbrMetallicRoughness.baseColorTexture")?,
            metal_rough_map: map("pbrMetallicRoughness.metallicRoughnessTexture")?,
            normal_map: map("normalTexture")?,
            emission_map: map("emissiveTexture")?,
        };
        let PbrMaterial { colour, emission, metallic, roughness, normal_scale, .. } = material;
        let is_finite = colour.is_finite()
            && emission.is_finite()
            && [metallic, roughness, normal_scale, cutoff].iter().all(|factor| factor.is_finite());
        is_finite.then_some(material).ok_or_else(|| source.fault("a factor is too large"))
    }

    fn map(
        &mut self,
        document: &Document<'_>,
        info: Option<Located<'_, Info>>,
    ) -> Result<Option<TextureMap>> {
        let Some(info) = info else { return Ok(None) };
        let texture = document.follow(&info, "index", info.index)?;
        let basis = texture.get::<Index<Image>>("extensions.KHR_texture_basisu.source")?;
        let Some(source) = basis.or(texture.get("source")?) else { return Ok(None) };
        let mut map = TextureMap {
            texture: self.image(document, &source)?,
            uv_set: info.tex_coord as usize,
            transform: Affine2::IDENTITY,
            wrap: [WrapMode::Repeat; 2],
            is_blocky: false,
        };
        if let Some(transform) =
            info.extensions.as_ref().and_then(|all| all.texture_transform.as_ref())
        {
            let TextureTransform { scale, rotation, offset, tex_coord, .. } = transform;
            // V points down the image, so its anticlockwise is a negative angle.
            map.transform =
                Affine2::from_scale_angle_translation(scale.0.into(), -rotation.0, offset.0.into());
            map.uv_set = tex_coord.unwrap_or(info.tex_coord) as usize;
        }
        if !map.transform.is_finite() {
            return Err(info.fault("a number in its transform is too large"));
        }
        if map.uv_set > 1 {
            return Err(info.fault("only the first two sets of texture coordinates are supported"));
        }
        if let Some(index) = texture.sampler {
            let sampler = document.follow(&texture, "sampler", index)?;
            let wrap = |mode: Checked<WrappingMode>| match mode {
                Valid(WrappingMode::ClampToEdge) => WrapMode::Clamp,
                Valid(WrappingMode::MirroredRepeat) => WrapMode::Mirror,
                _ => WrapMode::Repeat,
            };
            map.wrap = [sampler.wrap_s, sampler.wrap_t].map(wrap);
            map.is_blocky = sampler.mag_filter == Some(Valid(MagFilter::Nearest));
        }
        Ok(Some(map))
    }

    fn image(
        &mut self,
        document: &Document<'_>,
        index: &Located<'_, Index<Image>>,
    ) -> Result<Texture> {
        if let Some(texture) = self.images.get(&index.value()) {
            return Ok(texture.clone());
        }
        let image = document.follow(index, "", **index)?;
        let bytes = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => document.fetch(&image, uri)?,
            (None, Some(view)) => document.view(&image, view)?.0.to_vec(),
            (None, None) => return Err(image.fault("`bufferView` is missing")),
        };
        let name =
            image.uri.as_deref().filter(|uri| !uri.starts_with("data:")).unwrap_or("its data");
        let texture = crate::import::texture(&bytes, Path::new(name))
            .map_err(|cause| image.fault(format!("{name}: {cause}")))?;
        Ok(self.images.entry(index.value()).or_insert(texture).clone())
    }
}
