//! What chips look like: a few meshes that all of them share, and the colours of what they came from.

use glam::{DVec3, Vec2, Vec3, Vec4};
use rainshadow_asset::model::{Model, Submesh};
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;

use crate::hull::ConvexHull;

const MESHES: u64 = 4;
/// A colour is that of the largest of this many random triangles, as small ones are mostly trim.
const TRIES: usize = 3;

/// White, and about 1 m each way. Each is the hull of a cube's corners that have been knocked in.
pub fn chip_meshes() -> Result<Vec<Model>> {
    let mesh = |seed| {
        let mut random = Random::new(seed);
        let corner = |bits: u32| {
            DVec3::from([1, 2, 4].map(|bit| {
                f64::from(random.between(0.12, 0.6)) * if bits & bit == 0 { -1.0 } else { 1.0 }
            }))
        };
        let hull = ConvexHull::new(Vec::from_iter((0..8).map(corner)))?;
        let corners = Vec::from_iter(hull.triangles().flatten().map(|corner| corner.as_vec3()));
        Model::from_triangles(&corners, &Vec::from_iter(0..corners.len() as u32), [255; 3])
    };
    (0..MESHES).map(mesh).collect()
}

/// The linear base colour at a random place on a model.
pub fn colour_on(model: &Model, random: &mut Random) -> Vec3 {
    let triangle = |_| {
        let mut number = (random.bits() % model.triangles().max(1)) as usize;
        model.data().submeshes.iter().find_map(|submesh| {
            let own = submesh.indices.as_chunks::<3>().0;
            let found = own.get(number).map(|corners| (submesh, *corners));
            number = number.saturating_sub(own.len());
            found
        })
    };
    let area = |(submesh, corners): &(&Submesh, [u32; 3])| {
        let [a, b, c] = corners.map(|corner| submesh.vertices[corner as usize].position);
        (b - a).cross(c - a).length()
    };
    let largest = (0..TRIES).filter_map(triangle).max_by(|a, b| area(a).total_cmp(&area(b)));
    largest.map_or(Vec3::splat(0.3), |(submesh, corners)| colour_at(submesh, corners))
}

/// At the middle of a triangle.
fn colour_at(submesh: &Submesh, corners: [u32; 3]) -> Vec3 {
    let vertices = corners.map(|corner| submesh.vertices[corner as usize]);
    let material = submesh.material.relit().unwrap_or_else(|| submesh.material.clone());
    let painted =
        vertices.iter().map(|vertex| Vec4::from(vertex.colour.map(f32::from))).sum::<Vec4>()
            / (3.0 * 65_535.0);
    let texel = material.colour_map.map_or(Vec3::ONE, |map| {
        let uv = map.transform.transform_point2(
            vertices.iter().map(|vertex| vertex.uvs[map.uv_set]).sum::<Vec2>() / 3.0,
        );
        let size = glam::UVec2::from(map.texture.size());
        let place = (uv.fract_gl() * size.as_vec2()).as_uvec2().min(size - 1);
        let [red, green, blue, _] = map.texture.texels()[(place.y * size.x + place.x) as usize];
        [red, green, blue].map(srgb_to_linear).into()
    });
    ((material.colour * painted).truncate() * texel).clamp(Vec3::ZERO, Vec3::ONE)
}
