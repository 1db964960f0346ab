//! Small pictures of models and materials. A z-buffer rasteriser draws them on any thread, so that they
//! take nothing from the renderer's frames or its caches.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use rainshadow_asset::model::{AlphaMode, Submesh, Vertex};
use rainshadow_asset::texture::{linear_to_srgb, srgb_to_linear};
use rainshadow_world::{Model, Texture};

const SIDE: usize = 96;
/// Samples along a pixel's side.
const SUPERSAMPLING: usize = 2;
const FINE: usize = SIDE * SUPERSAMPLING;

/// A square picture, for a palette.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Thumbnail {
    /// In pixels.
    pub side: usize,
    /// sRGB with a straight alpha, row by row from the top.
    pub pixels: Vec<[u8; 4]>,
}

impl Thumbnail {
    pub(crate) fn of_texture(texture: &Texture) -> Self {
        Self { side: SIDE, pixels: texture.resized([SIDE as u32; 2]).texels().to_vec() }
    }

    /// As it is seen from the front, a little to the side and above.
    pub(crate) fn of_model(model: &Model) -> Self {
        let view = Mat3::from_rotation_x(0.35) * Mat3::from_rotation_y(-0.6);
        let submeshes = &model.data().submeshes;
        let seen = submeshes
            .iter()
            .flat_map(|submesh| &submesh.vertices)
            .map(|vertex| view * vertex.position);
        let (min, max) =
            seen.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let zoom = 0.94 * FINE as f32 / (max - min).xy().max_element().max(1e-9);
        let on_screen = |at: Vec3| {
            (view * at - min.midpoint(max)) * Vec3::new(zoom, -zoom, zoom) + FINE as f32 / 2.0
        };
        let mut samples = vec![(f32::MIN, Vec4::ZERO); FINE * FINE];
        for submesh in submeshes {
            for corners in submesh.indices.as_chunks::<3>().0 {
                let vertices = corners.map(|index| &submesh.vertices[index as usize]);
                fill(&mut samples, vertices.map(|vertex| on_screen(vertex.position)), |weights| {
                    colour_at(submesh, vertices, weights)
                });
            }
        }
        let pixel = |index: usize| {
            let first = (index / SIDE * FINE + index % SIDE) * SUPERSAMPLING;
            let own = (0..SUPERSAMPLING.pow(2))
                .map(|at| samples[first + at / SUPERSAMPLING * FINE + at % SUPERSAMPLING].1);
            let sum: Vec4 = own.sum();
            let [red, green, blue] = (sum.xyz() / sum.w.max(1.0)).to_array().map(linear_to_srgb);
            [red, green, blue, (255.0 * sum.w / SUPERSAMPLING.pow(2) as f32) as u8]
        };
        Self { side: SIDE, pixels: (0..SIDE * SIDE).map(pixel).collect() }
    }
}

/// `albedo` is given the barycentric weights, and returns none where the surface is cut out.
fn fill(samples: &mut [(f32, Vec4)], [a, b, c]: [Vec3; 3], albedo: impl Fn(Vec3) -> Option<Vec3>) {
    let normal = (b - a).cross(c - a);
    let facing = normal.normalize_or_zero() * normal.z.signum();
    let light = 0.7 + 1.5 * facing.dot(Vec3::new(-0.45, -0.7, 0.55)).max(0.0);
    let (first, last) = (a.min(b).min(c).as_usizevec3(), a.max(b).max(c).as_usizevec3());
    for y in first.y..=last.y.min(FINE - 1) {
        for x in first.x..=last.x.min(FINE - 1) {
            let at = Vec2::new(x as f32, y as f32) + 0.5;
            let area = |from: Vec3, to: Vec3| (from.xy() - at).perp_dot(to.xy() - at);
            let weights = Vec3::new(area(b, c), area(c, a), area(a, b)) / normal.z;
            let (depth, sample) =
                (weights.dot(Vec3::new(a.z, b.z, c.z)), &mut samples[y * FINE + x]);
            if weights.cmpge(Vec3::ZERO).all() && depth > sample.0 {
                albedo(weights)
                    .into_iter()
                    .for_each(|albedo| *sample = (depth, (albedo * light).extend(1.0)));
            }
        }
    }
}

fn colour_at(submesh: &Submesh, vertices: [&Vertex; 3], weights: Vec3) -> Option<Vec3> {
    let material = &submesh.material;
    let corners = || vertices.into_iter().zip(weights.to_array());
    let painted: Vec4 = corners()
        .map(|(vertex, weight)| Vec4::from(vertex.colour.map(f32::from)) / 65_535.0 * weight)
        .sum();
    let mapped = material.colour_map.as_ref().map_or(Vec4::ONE, |map| {
        let uv = map.transform.transform_point2(
            corners().map(|(vertex, weight)| vertex.uvs[map.uv_set.min(1)] * weight).sum(),
        );
        let size = glam::UVec2::from(map.texture.size());
        let texel = ((uv - uv.floor()) * size.as_vec2()).as_uvec2().min(size - 1);
        let [colour @ .., alpha] = map.texture.texels()[(texel.y * size.x + texel.x) as usize];
        Vec3::from(colour.map(srgb_to_linear)).extend(f32::from(alpha) / 255.0)
    });
    let colour = material.colour * painted * mapped;
    (!matches!(material.alpha, AlphaMode::Mask(least) if colour.w < least)).then_some(colour.xyz())
}
