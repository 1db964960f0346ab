//! The ground under an emitter: a plane for its particles to land on, and the colour of its dust.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};
use rainshadow_asset::texture::srgb_to_linear;

use crate::terrain::{Terrain, TerrainLayer, narrow_seed};

/// Dry earth, in linear light.
const EARTH: Vec3 = Vec3::new(0.46, 0.35, 0.23);

#[derive(Clone, Copy, Debug)]
pub struct GroundPlane {
    /// Straight below the emitter.
    pub height: f64,
    /// The rise for each metre east and south.
    pub gradient: Vec2,
}

impl GroundPlane {
    /// It has the mean slope within `reach`. An emitter in a cave or over a hole has none.
    pub(crate) fn under(terrain: &Terrain, emitter: DVec3, reach: f64) -> Option<Self> {
        let (centre, height) = (emitter.xz(), |place: DVec2| terrain.height_at(place.x, place.y));
        let slope = |axis: DVec2| {
            (height(centre + axis * reach) - height(centre - axis * reach)) / (2.0 * reach)
        };
        let plane = Self {
            height: height(centre),
            gradient: DVec2::from(DVec2::AXES.map(slope)).as_vec2(),
        };
        (emitter.y > plane.height - 1.0 && !terrain.is_hole(centre.x, centre.y)).then_some(plane)
    }
}

/// The layers' mean colour at a place, paler as a powder is. Green ground has earth under it.
pub(crate) fn dust_albedo(terrain: &Terrain, seed: u64, place: DVec2) -> Vec3 {
    let (data, spot) = (&terrain.data, terrain.data.spot(place));
    let part = |(index, layer)| {
        let share = data.share_of_layers(&[index], spot, narrow_seed(seed));
        if share > 0.01 { share * mean_albedo(layer) } else { Vec3::ZERO }
    };
    let ground: Vec3 = data.layers.iter().enumerate().map(part).sum();
    let greenness =
        (12.0 * (ground.y - ground.x.max(ground.z)) / ground.y.max(0.01)).clamp(0.0, 1.0);
    ground.powf(0.7).lerp(EARTH, 0.35 + 0.65 * greenness)
}

fn mean_albedo(layer: &TerrainLayer) -> Vec3 {
    const SAMPLES: usize = 16;
    let Some(texels) = layer.material.maps().albedo.as_ref().map(|albedo| albedo.texels()) else {
        return EARTH;
    };
    let sample = |index: usize| {
        let [colour @ .., _] = texels[index * 2_654_435 % texels.len()];
        Vec3::from(colour.map(srgb_to_linear))
    };
    (0..SAMPLES).map(sample).sum::<Vec3>() / SAMPLES as f32 * Vec3::from(layer.tint)
}
