//! Materials and their textures, each read when a primitive first uses it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::{Affine2, Vec3, Vec4};
use gltf_json::extensions::texture::TextureTransform;
use gltf_json::mesh::Primitive;
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::validation::Checked::{self, Invalid, Valid};
use gltf_json::{Image, Index, Material, material};
use serde::de::IgnoredAny;

use super::bake::Baker;
use super::document::{Document, Located};
use super::shading::{self, SpecularGlossiness};
use crate::import::Result;
use crate::model::{AlphaMode, PbrMaterial, TextureMap, Vertex, WrapMode};
use crate::texture::Texture;

#[derive(Default)]
pub(super) struct Materials {
    materials: HashMap<usize, PbrMaterial>,
    unlit: HashSet<usize>,
    images: HashMap<usize, Texture>,
}

impl Materials {
    /// A primitive's material, or the default one, with a key that tells them apart.
    pub fn get(
        &mut self,
        document: &Document<'_>,
        primitive: &Located<'_, Primitive>,
        vertices: &[Vertex],
    ) -> Result<(Option<usize>, PbrMaterial)> {
        let Some(index) = primitive.material else { return Ok((None, PbrMaterial::default())) };
        let material = match self.materials.get(&index.value()) {
            Some(material) => material.clone(),
            None => {
                let source = document.follow(primitive, "material", index)?;
                if source.keys("extensions").any(|name| name == "KHR_materials_unlit") {
                    self.unlit.insert(index.value());
                }
                let read = self.read(document, &source)?;
                self.materials.entry(index.value()).or_insert(read).clone()
            }
        };
        // Vertex colours do not tint emission, and it is better to lose the shading than them.
        let is_tinted = |vertex: &Vertex| vertex.colour[..3] != [u16::MAX; 3];
        if self.unlit.contains(&index.value())
            && vertices.iter().any(is_tinted)
            && let Some(lit) = material.relit()
        {
            document.omit("KHR_materials_unlit on vertex colours, which are lit");
            return Ok((Some(2 * index.value() + 1), lit));
        }
        Ok((Some(2 * index.value()), material))
    }

    fn read(
        &mut self,
        document: &Document<'_>,
        source: &Located<'_, Material>,
    ) -> Result<PbrMaterial> {
        document.omit_extensions(source);
        let extension =
            |name| source.get::<IgnoredAny>(&format!("extensions.KHR_materials_{name}"));
        let pbr = &source.pbr_metallic_roughness;
        let cutoff = source.alpha_cutoff.unwrap_or_default().0;
        let mut material = PbrMaterial {
            colour: pbr.base_color_factor.0.into(),
            alpha: match source.alpha_mode {
                Valid(material::AlphaMode::Opaque) => AlphaMode::Opaque,
                Valid(material::AlphaMode::Mask) => AlphaMode::Mask(cutoff),
                Valid(material::AlphaMode::Blend) => AlphaMode::Blend,
                Invalid => {
                    return Err(source.fault_at("alphaMode", "expected OPAQUE, MASK or BLEND"));
                }
            },
            is_double_sided: source.double_sided,
            ..PbrMaterial::default()
        };
        let colour_map = source.get("pbrMetallicRoughness.baseColorTexture")?;
        if extension("unlit")?.is_some() {
            material.colour_map = self.map(document, colour_map)?;
            return finite(material.unlit(), source);
        }

        if let Some(other) = extension("pbrSpecularGlossiness")? {
            let workflow = SpecularGlossiness {
                diffuse: Vec4::from_array(other.get_or("diffuseFactor", [1.0; 4])?),
                specular: Vec3::from_array(other.get_or("specularFactor", [1.0; 3])?)
                    .extend(other.get_or("glossinessFactor", 1.0)?),
                diffuse_map: self.map(document, other.get("diffuseTexture")?)?,
                specular_map: self.map(document, other.get("specularGlossinessTexture")?)?,
            };
            workflow.convert(&mut material, Baker::new(document, &other))?;
        } else {
            (material.metallic, material.roughness) =
                (pbr.metallic_factor.0, pbr.roughness_factor.0);
            material.colour_map = self.map(document, colour_map)?;
            material.metal_rough_map =
                self.map(document, source.get("pbrMetallicRoughness.metallicRoughnessTexture")?)?;
        }
        let strength = source.extensions.as_ref().and_then(|all| all.emissive_strength.as_ref());
        let strength = strength.map_or(1.0, |strength| strength.emissive_strength.0);
        material.emission = Vec3::from(source.emissive_factor.0) * strength;
        // Blender numbers a copy's name, as in `glass_night.001`.
        let name = source.name.as_deref().unwrap_or_default();
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        material.is_lit_at_night = stem.to_lowercase().ends_with(PbrMaterial::NIGHT_SUFFIX);
        material.emission_map = self.map(document, source.get("emissiveTexture")?)?;
        material.normal_scale = source.normal_texture.as_ref().map_or(1.0, |normal| normal.scale);
        material.normal_map = self.map(document, source.get("normalTexture")?)?;
        if let Some(occlusion) =
            source.occlusion_texture.as_ref().filter(|map| map.strength.0 > 0.0)
        {
            material.occlusion_strength = occlusion.strength.0.min(1.0);
            // Packs of versions 1 and 2 lack its image, and their models must still open.
            match source.get("occlusionTexture").and_then(|info| self.map(document, info)) {
                Ok(map) => material.occlusion_map = map,
                Err(cause) => document.omit(format!("an occlusion map ({cause})")),
            }
        }

        if let Some(glass) = extension("transmission")? {
            let factor = glass.get_or("transmissionFactor", 0.0)?;
            // Metal lets nothing through.
            if factor > 0.0 && (material.metallic < 1.0 || material.metal_rough_map.is_some()) {
                let map = self.map(document, glass.get("transmissionTexture")?)?;
                shading::transmit(&mut material, factor, map, Baker::new(document, &glass))?;
            }
        }
        finite(material, source)
    }

    fn map(
        &mut self,
        document: &Document<'_>,
        info: Option<Located<'_, Info>>,
    ) -> Result<Option<TextureMap>> {
        let Some(info) = info else { return Ok(None) };
        let texture = document.follow(&info, "index", info.index)?;
        document.omit_extensions(&texture);
        let keys = [
            "extensions.KHR_texture_basisu.source",
            "extensions.EXT_texture_webp.source",
            "source",
        ];
        let source = keys.into_iter().find_map(|key| texture.get::<Index<Image>>(key).transpose());
        let Some(source) = source.transpose()? else {
            document.omit("textures with no image that can be read");
            return Ok(None);
        };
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

fn finite(material: PbrMaterial, source: &Located<'_, Material>) -> Result<PbrMaterial> {
    let PbrMaterial { colour, emission, metallic, roughness, normal_scale, .. } = material;
    let cutoff = source.alpha_cutoff.unwrap_or_default().0;
    let is_finite = colour.is_finite()
        && emission.is_finite()
        && [metallic, roughness, normal_scale, cutoff].iter().all(|factor| factor.is_finite());
    is_finite.then_some(material).ok_or_else(|| source.fault("a factor is too large"))
}
