//! Materials, from their `UsdPreviewSurface` shaders.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine2, DVec2, DVec3, Vec2, Vec3};

use super::Result;
use super::layer::{Prim, UsdLayer, UsdValue};
use crate::model::{AlphaMode, PbrMaterial, TextureMap, WrapMode};
use crate::texture::Texture;

/// An input may be connected to its material's, and so on, this many times.
const MAX_CONNECTIONS: usize = 16;

pub struct Looks<'a> {
    layer: &'a UsdLayer,
    fetch: &'a dyn Fn(&str) -> Result<Vec<u8>>,
    made: HashMap<(Option<&'a str>, bool), (usize, PbrMaterial)>,
    textures: HashMap<&'a str, Texture>,
    pub omitted: BTreeSet<&'a str>,
}

impl<'a> Looks<'a> {
    pub fn new(layer: &'a UsdLayer, fetch: &'a dyn Fn(&str) -> Result<Vec<u8>>) -> Self {
        let (made, textures, omitted) = Default::default();
        Self { layer, fetch, made, textures, omitted }
    }

    /// With a key that is the same for the same material.
    pub fn get(
        &mut self,
        path: Option<&'a str>,
        is_double_sided: bool,
    ) -> Result<(usize, PbrMaterial)> {
        if !self.made.contains_key(&(path, is_double_sided)) {
            let read = path.map(|path| self.read(path).map_err(|cause| format!("{path}: {cause}")));
            let material = PbrMaterial { is_double_sided, ..read.transpose()?.unwrap_or_default() };
            self.made.insert((path, is_double_sided), (self.made.len(), material));
        }
        Ok(self.made[&(path, is_double_sided)].clone())
    }

    /// The prim and the property at the end of a chain of connections.
    fn follow(&self, prim: &'a Prim, name: &'a str) -> (&'a Prim, &'a str) {
        let next = |(prim, name): &(&'a Prim, &'a str)| {
            let (path, name) = prim.target(name)?.split_once('.')?;
            Some((self.layer.prims.get(path)?, name))
        };
        let chain = std::iter::successors(Some((prim, name)), next);
        chain.take(MAX_CONNECTIONS).last().unwrap_or((prim, name))
    }

    fn input(&self, prim: &'a Prim, name: &'a str) -> &'a UsdValue {
        let (prim, name) = self.follow(prim, name);
        prim.value(name)
    }

    fn shader(&self, prim: &'a Prim, name: &'a str, id: &str) -> Option<&'a Prim> {
        Some(self.follow(prim, name).0).filter(|shader| shader.value("info:id").word() == Some(id))
    }

    fn read(&mut self, path: &str) -> Result<PbrMaterial> {
        let material = self.layer.prims.get(path);
        let surface =
            material.and_then(|at| self.shader(at, "outputs:surface", "UsdPreviewSurface"));
        let Some(surface) = surface else {
            self.omitted.insert("materials with no UsdPreviewSurface");
            return Ok(PbrMaterial::default());
        };
        let colour_map = self.map(surface, "inputs:diffuseColor")?;
        let normal_map = self.map(surface, "inputs:normal")?;
        let is_mapped = |name| self.shader(surface, name, "UsdUVTexture").is_some();
        let share = |name, unsaid: f32| {
            self.input(surface, name).fixed().map_or(unsaid, |[at]| at.clamp(0.0, 1.0) as f32)
        };
        let colour = |name, unsaid: f32| {
            self.input(surface, name)
                .fixed()
                .map_or(Vec3::splat(unsaid), |at| DVec3::from(at).as_vec3())
        };
        let (opacity, threshold) =
            (share("inputs:opacity", 1.0), share("inputs:opacityThreshold", 0.0));
        let material = PbrMaterial {
            colour: colour("inputs:diffuseColor", if colour_map.is_some() { 1.0 } else { 0.18 })
                .extend(opacity),
            metallic: share("inputs:metallic", 0.0),
            roughness: share("inputs:roughness", 0.5),
            emission: colour("inputs:emissiveColor", 0.0),
            alpha: match opacity < 1.0 || is_mapped("inputs:opacity") {
                _ if threshold > 0.0 => AlphaMode::Mask(threshold),
                true => AlphaMode::Blend,
                false => AlphaMode::Opaque,
            },
            colour_map,
            normal_map,
            ..PbrMaterial::default()
        };
        if ["inputs:metallic", "inputs:roughness", "inputs:emissiveColor"]
            .into_iter()
            .any(is_mapped)
        {
            self.omitted.insert("maps of metalness, roughness and emission");
        }
        let sum = material.colour.element_sum() + material.emission.element_sum();
        let is_finite = (sum + material.metallic + material.roughness).is_finite();
        if is_finite { Ok(material) } else { Err("an input is not finite".into()) }
    }

    fn map(&mut self, surface: &'a Prim, name: &'a str) -> Result<Option<TextureMap>> {
        let Some(shader) = self.shader(surface, name, "UsdUVTexture") else { return Ok(None) };
        let Some(file) = self.input(shader, "inputs:file").word().filter(|file| !file.is_empty())
        else {
            return Ok(None);
        };
        if !self.textures.contains_key(file) {
            let texture = crate::import::texture(&(self.fetch)(file)?, file.as_ref());
            self.textures.insert(file, texture.map_err(|cause| format!("{file}: {cause}"))?);
        }
        let transform = self.shader(shader, "inputs:st", "UsdTransform2d").map(|placing| {
            let pair = |name, unsaid| {
                self.input(placing, name).fixed().map_or(unsaid, |at| DVec2::from(at).as_vec2())
            };
            let [degrees] = self.input(placing, "inputs:rotation").fixed().unwrap_or_default();
            let (scale, shift) =
                (pair("inputs:scale", Vec2::ONE), pair("inputs:translation", Vec2::ZERO));
            let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
            flip * Affine2::from_scale_angle_translation(scale, degrees.to_radians() as f32, shift)
                * flip
        });
        let transform = Some(transform.unwrap_or_default()).filter(Affine2::is_finite);
        let wrap =
            ["inputs:wrapS", "inputs:wrapT"].map(|name| match self.input(shader, name).word() {
                Some("clamp" | "black") => WrapMode::Clamp,
                Some("mirror") => WrapMode::Mirror,
                _ => WrapMode::Repeat,
            });
        Ok(Some(TextureMap {
            texture: self.textures[file].clone(),
            uv_set: 0,
            transform: transform.ok_or("a number in its transform is too large")?,
            wrap,
            is_blocky: false,
        }))
    }
}
