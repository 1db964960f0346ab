//! Other kinds of material, as the nearest metallic-roughness one.

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::bake::Baker;
use super::bake::Encoding::{Colour, Numbers};
use crate::import::Result;
use crate::model::{AlphaMode, PbrMaterial, TextureMap};

/// What anything but metal reflects, head on.
const DIELECTRIC: f32 = 0.04;

pub(super) struct SpecularGlossiness {
    pub diffuse: Vec4,
    /// With the glossiness last.
    pub specular: Vec4,
    pub diffuse_map: Option<TextureMap>,
    pub specular_map: Option<TextureMap>,
}

impl SpecularGlossiness {
    /// Sets the colour, metalness and roughness of `material`.
    pub fn convert(self, material: &mut PbrMaterial, baker: Baker<'_>) -> Result<()> {
        let Self { diffuse, specular, diffuse_map, specular_map } = self;
        let solve = |diffuse_texel, specular_texel| {
            solve(diffuse * diffuse_texel, specular * specular_texel)
        };
        // With no metal, a diffuse map serves as it is and stays shared between materials.
        let is_dielectric = specular.xyz().max_element() <= DIELECTRIC;
        (material.colour, material.colour_map) = if is_dielectric {
            (solve(Vec4::ONE, Vec4::ONE).0, diffuse_map.clone())
        } else {
            let maps = [(&diffuse_map, Colour), (&specular_map, Colour)];
            baker.bake(maps, Colour, |[diffuse, specular]| solve(diffuse, specular).0)?
        };
        let maps =
            [(&specular_map, Colour), (if is_dielectric { &None } else { &diffuse_map }, Colour)];
        let (factors, map) =
            baker.bake(maps, Numbers, |[specular, diffuse]| solve(diffuse, specular).1)?;
        (material.roughness, material.metallic) = (factors.y, factors.z);
        material.metal_rough_map = map;
        Ok(())
    }
}

/// The base colour, and the roughness in green and metalness in blue, that reflect as much light
/// diffusely and as much specularly. The two conditions give a quadratic in the metalness.
fn solve(diffuse: Vec4, specular: Vec4) -> (Vec4, Vec4) {
    let brightness = |colour: Vec3| (colour * colour).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let (mirrored, roughness) = (specular.xyz(), 1.0 - specular.w);
    let scattered = diffuse.xyz() * ((1.0 - mirrored.max_element()) / (1.0 - DIELECTRIC));
    let excess = brightness(mirrored) - DIELECTRIC;
    let b = brightness(scattered) + excess - DIELECTRIC;
    let root = ((b * b + 4.0 * DIELECTRIC * excess).sqrt() - b) / (2.0 * DIELECTRIC);
    let metallic = if excess > 1e-6 { root.clamp(0.0, 1.0) } else { 0.0 };
    let from_diffuse = scattered / (1.0 - metallic).max(1e-6);
    let from_specular = (mirrored - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-6);
    let colour = from_diffuse.lerp(from_specular, metallic * metallic).clamp(Vec3::ZERO, Vec3::ONE);
    (colour.extend(diffuse.w), Vec4::new(0.0, roughness, metallic, 1.0))
}

/// Makes `material` blend, so that the share `factor` of the light that it does not absorb or
/// reflect comes through. `map` scales that by its red.
pub(super) fn transmit(
    material: &mut PbrMaterial,
    factor: f32,
    map: Option<TextureMap>,
    baker: Baker<'_>,
) -> Result<()> {
    let PbrMaterial { colour, metallic, alpha, .. } = *material;
    let glass = |[colour_texel, clear_texel, metal_texel]: [Vec4; 3]| {
        let colour = (colour * colour_texel).clamp(Vec4::ZERO, Vec4::ONE);
        let presence = match alpha {
            AlphaMode::Opaque => 1.0,
            AlphaMode::Mask(cutoff) => f32::from(colour.w >= cutoff),
            AlphaMode::Blend => colour.w,
        };
        let clear = (factor * clear_texel.x * (1.0 - metallic * metal_texel.z)).clamp(0.0, 1.0);
        let tint = colour.xyz();
        let opacity = 1.0 - clear * (1.0 - DIELECTRIC) * tint.element_sum() / 3.0;
        // Blending dims every channel alike, so tinted glass shows its hue as a veil.
        let veil = tint * (1.0 - clear) + (tint - tint.min_element()) * (0.5 * clear);
        (veil / opacity).min(Vec3::ONE).extend(opacity * presence)
    };
    let metal_map = material.metal_rough_map.clone().filter(|_| metallic > 0.0);
    let maps = [(&material.colour_map, Colour), (&map, Numbers), (&metal_map, Numbers)];
    (material.colour, material.colour_map) = baker.bake(maps, Colour, glass)?;
    // Blending also dims what it emits, which its clearness should not.
    if alpha == AlphaMode::Opaque {
        material.emission /= material.colour.w;
    }
    material.alpha = AlphaMode::Blend;
    Ok(())
}
