//! A model as plain coloured faces at several coarsenesses, from which proxies are merged.

use glam::{Vec2, Vec3, Vec4};
use rainshadow_asset::model::{AlphaMode, Model, Submesh, TextureMap, Vertex, WrapMode};
use rainshadow_asset::texture::{linear_to_srgb, srgb_to_linear, to_byte};

use super::proxy::{Face, cluster};
use crate::objects::ObjectInstance;

/// The finest level's grid, as a share of the model's size. Each further level doubles it.
const FINEST_GRID: f64 = 1.0 / 64.0;
const LEVELS: i32 = 6;
/// The points of a face at which its texture is read.
const SAMPLES: u32 = 16;
/// Faces have no texture, glow or transparency. So they serve only for an object that is within
/// this many pixels across, or that many if it glows.
const PLAIN_PIXELS: f64 = 12.0;
const GLOWING_PIXELS: f64 = 4.0;

pub(super) struct ProxySource {
    size: f64,
    glows: bool,
    levels: Vec<Vec<Face>>,
}

impl ProxySource {
    pub fn new(model: &Model) -> Self {
        let [min, max] = model.bounds();
        let size = (max - min).max_element().max(1e-9);
        let error = (size * FINEST_GRID / 4.0) as f32;
        let mut faces: Vec<_> =
            model.data().submeshes.iter().flat_map(|submesh| paint(submesh, error)).collect();
        let level = |level| {
            faces = cluster(&faces, size * FINEST_GRID * 2f64.powi(level));
            faces.clone()
        };
        let glows =
            model.data().submeshes.iter().any(|submesh| submesh.material.emission != Vec3::ZERO);
        Self { size, glows, levels: (0..LEVELS).map(level).collect() }
    }

    /// In metres: the pixel at which the faces pass for the object.
    pub fn error(&self, object: &ObjectInstance) -> f64 {
        2.0 * object.half_size.max_element()
            / if self.glows || object.emission != Vec3::ZERO {
                GLOWING_PIXELS
            } else {
                PLAIN_PIXELS
            }
    }

    /// The object's faces in the world, as coarse as clustering by `grid` would make them anyway.
    pub fn faces(&self, object: &ObjectInstance, grid: f64) -> impl ExactSizeIterator<Item = Face> {
        let share = grid / (self.size * object.largest_scale);
        let level = ((share / FINEST_GRID).log2() - 1.0) as usize;
        let faces = self.levels.get(level).map_or(&[][..], Vec::as_slice);
        faces.iter().map(|face| Face {
            corners: face.corners.map(|corner| object.world_from_model.transform_point3(corner)),
            colour: tinted(face.colour, object.tint),
            flags: object.flags.bits(),
            duty: [object.casts_shadow, object.blocks_rain],
        })
    }
}

fn tinted([red, green, blue, roughness]: [u8; 4], tint: Vec3) -> [u8; 4] {
    let linear = Vec3::from([red, green, blue].map(srgb_to_linear)) * tint;
    let [red, green, blue] = linear.to_array().map(linear_to_srgb);
    [red, green, blue, roughness]
}

/// Of faces that are partly clear, as many are kept as would cover the same area.
fn paint(submesh: &Submesh, error: f32) -> impl Iterator<Item = Face> {
    let (material, mut owed) =
        (submesh.material.relit().unwrap_or_else(|| submesh.material.clone()), 0.5);
    submesh.indices_within(error).as_chunks::<3>().0.iter().filter_map(move |triangle| {
        let vertices = triangle.map(|index| &submesh.vertices[index as usize]);
        let (mut sum, mut roughness) = (Vec4::ZERO, 0.0);
        for sample in 0..SAMPLES {
            let weights = spread(sample);
            let tint =
                |corner: usize| vertices[corner].colour.map(|value| f32::from(value) / 65_535.0);
            let tint: Vec4 = (0..3).map(|corner| Vec4::from(tint(corner)) * weights[corner]).sum();
            let [red, green, blue, alpha] = texel(&material.colour_map, true, vertices, weights);
            let linear = Vec3::from([red, green, blue].map(srgb_to_linear));
            let colour = linear.extend(f32::from(alpha) / 255.0) * tint * material.colour;
            let cover = match material.alpha {
                AlphaMode::Opaque => 1.0,
                AlphaMode::Mask(cutoff) => f32::from(colour.w >= cutoff),
                AlphaMode::Blend => colour.w,
            };
            sum += colour.with_w(1.0) * cover;
            roughness += f32::from(texel(&material.metal_rough_map, false, vertices, weights)[1]);
        }
        owed += sum.w / SAMPLES as f32;
        if owed < 1.0 {
            return None;
        }
        owed -= 1.0;
        let [red, green, blue] = (sum.truncate() / sum.w).to_array().map(linear_to_srgb);
        let roughness = to_byte(material.roughness * roughness / 255.0 / SAMPLES as f32);
        Some(Face {
            corners: vertices.map(|vertex| vertex.position.as_dvec3()),
            colour: [red, green, blue, roughness],
            flags: 0,
            duty: [true; 2],
        })
    })
}

/// The weights of a triangle's corners, for points spread evenly over it.
fn spread(sample: u32) -> Vec3 {
    let out = ((sample as f32 + 0.5) / SAMPLES as f32).sqrt();
    let across = (0.5 + sample as f32 * 0.618_034).fract();
    Vec3::new(1.0 - out, out * across, out * (1.0 - across))
}

fn texel(
    map: &Option<TextureMap>,
    is_colour: bool,
    vertices: [&Vertex; 3],
    weights: Vec3,
) -> [u8; 4] {
    let Some(map) = map else { return [255; 4] };
    let uv: Vec2 = (0..3).map(|corner| vertices[corner].uvs[map.uv_set] * weights[corner]).sum();
    let (uv, size) = (map.transform.transform_point2(uv), map.texture.size());
    let [x, y] = [0, 1].map(|axis| {
        let place = match map.wrap[axis] {
            WrapMode::Repeat => uv[axis].rem_euclid(1.0),
            WrapMode::Clamp => uv[axis],
            WrapMode::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
        };
        ((place * size[axis] as f32) as u32).min(size[axis] - 1)
    });
    let texture = if is_colour { &map.texture.as_colour() } else { &map.texture };
    texture.texels()[(y * size[0] + x) as usize]
}
