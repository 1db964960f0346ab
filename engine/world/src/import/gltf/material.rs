//! Materials and their textures, each read when a primitive first uses it.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine2, DVec2, DVec3, DVec4};

use super::document::{Document, Item};
use crate::import::Result;
use crate::objects::{Alpha, Finish, Map, Wrap};
use crate::texture::Texture;

#[derive(Default)]
pub(super) struct Materials {
    finishes: HashMap<Option<usize>, Finish>,
    images: HashMap<usize, Texture>,
}

impl Materials {
    /// The material that `reference` names, or the default one, with a key that tells them apart.
    pub fn get(
        &mut self,
        document: &Document<'_>,
        reference: Option<Item<'_>>,
    ) -> Result<(Option<usize>, &Finish)> {
        let key = reference.as_ref().map(Item::whole).transpose()?;
        if !self.finishes.contains_key(&key) {
            let finish = reference.map_or(Ok(Finish::default()), |reference| {
                self.read(document, &document.follow(&reference, "materials")?)
            })?;
            self.finishes.insert(key, finish);
        }
        Ok((key, &self.finishes[&key]))
    }

    fn read(&mut self, document: &Document<'_>, material: &Item<'_>) -> Result<Finish> {
        let mut finish = Finish {
            is_double_sided: material.flag("doubleSided"),
            metallic: 1.0,
            roughness: 1.0,
            ..Finish::default()
        };
        if let Some(pbr) = material.get("pbrMetallicRoughness") {
            finish.colour = DVec4::from(pbr.numbers("baseColorFactor", [1.0; 4])?).as_vec4();
            (finish.metallic, finish.roughness) =
                (pbr.number("metallicFactor", 1.0)?, pbr.number("roughnessFactor", 1.0)?);
            finish.colour_map = self.map(document, pbr.get("baseColorTexture"))?;
            finish.metal_rough_map = self.map(document, pbr.get("metallicRoughnessTexture"))?;
        }
        finish.normal_map = self.map(document, material.get("normalTexture"))?;
        finish.normal_scale =
            material.get("normalTexture").map_or(Ok(1.0), |info| info.number("scale", 1.0))?;
        let strength = material
            .extension("KHR_materials_emissive_strength")
            .map_or(Ok(1.0), |it| it.number("emissiveStrength", 1.0))?;
        finish.emission =
            DVec3::from(material.numbers("emissiveFactor", [0.0; 3])?).as_vec3() * strength;
        finish.emission_map = self.map(document, material.get("emissiveTexture"))?;
        if let Some(mode) = material.get("alphaMode") {
            finish.alpha = match mode.text()? {
                "OPAQUE" => Alpha::Opaque,
                "MASK" => Alpha::Mask(material.number("alphaCutoff", 0.5)?),
                "BLEND" => Alpha::Blend,
                other => return Err(mode.fault(format!("`{other}` is not OPAQUE, MASK or BLEND"))),
            };
        }
        Ok(finish)
    }

    fn map(&mut self, document: &Document<'_>, info: Option<Item<'_>>) -> Result<Option<Map>> {
        const NEAREST: usize = 9728;
        let Some(info) = info else { return Ok(None) };
        let texture = document.follow(&info.require("index")?, "textures")?;
        let source = texture
            .extension("KHR_texture_basisu")
            .and_then(|basis| basis.get("source"))
            .or(texture.get("source"));
        let Some(source) = source else { return Ok(None) };
        let mut map = Map {
            texture: self.image(document, &source)?,
            uv_set: info.index("texCoord")?.unwrap_or(0),
            transform: Affine2::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            is_blocky: false,
        };
        if let Some(transform) = info.extension("KHR_texture_transform") {
            let pair = |key, usual| {
                transform.numbers(key, [usual; 2]).map(|pair| DVec2::from(pair).as_vec2())
            };
            // V points down the image, so its anticlockwise is a negative angle.
            map.transform = Affine2::from_scale_angle_translation(
                pair("scale", 1.0)?,
                -transform.number("rotation", 0.0)?,
                pair("offset", 0.0)?,
            );
            map.uv_set = transform.index("texCoord")?.unwrap_or(map.uv_set);
        }
        if map.uv_set > 1 {
            return Err(info.fault("only the first two sets of texture coordinates are supported"));
        }
        if let Some(sampler) = texture.get("sampler") {
            let sampler = document.follow(&sampler, "samplers")?;
            let wrap = |key| {
                sampler.index(key).map(|code| match code {
                    Some(33_071) => Wrap::Clamp,
                    Some(33_648) => Wrap::Mirror,
                    _ => Wrap::Repeat,
                })
            };
            (map.wrap, map.is_blocky) =
                ([wrap("wrapS")?, wrap("wrapT")?], sampler.index("magFilter")? == Some(NEAREST));
        }
        Ok(Some(map))
    }

    fn image(&mut self, document: &Document<'_>, reference: &Item<'_>) -> Result<Texture> {
        let index = reference.whole()?;
        if let Some(texture) = self.images.get(&index) {
            return Ok(texture.clone());
        }
        let image = document.follow(reference, "images")?;
        let (bytes, name) = match image.get("uri") {
            Some(uri) => {
                (document.fetch(&uri)?, Some(uri.text()?).filter(|name| !name.starts_with("data:")))
            }
            None => (document.view(&image.require("bufferView")?)?.0.to_vec(), None),
        };
        let name = name.unwrap_or("its data");
        let texture = crate::import::texture(&bytes, Path::new(name))
            .map_err(|cause| image.fault(format!("{name}: {cause}")))?;
        Ok(self.images.entry(index).or_insert(texture).clone())
    }
}
