//! The occlusion within a plant's crown, against closed forms.

use glam::{Vec3, Vec4, Vec4Swizzles};
use rainshadow_asset::model::{Model, ModelMaterial, ModelMesh, PlantModel};
use rainshadow_asset::texture::Texture;
use rainshadow_core::math::Random;

const RADIUS: f32 = 3.0;

/// Small triangles that face every way, spread evenly through a ball. It returns each vertex with its
/// openness, and the optical depth from the middle if all are solid.
fn ball(material: ModelMaterial) -> (Vec<(Vec3, Vec4)>, f32) {
    let mut random = Random::new(1);
    let mut in_ball = || {
        let mut cube =
            std::iter::repeat_with(|| Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0))));
        cube.find(|point| point.length() < 1.0).unwrap()
    };
    let leaves = Vec::from_iter((0..20_000).map(|_| {
        let centre = RADIUS * in_ball();
        [(); 3].map(|()| centre + 0.1 * in_ball())
    }));
    let area: f32 = leaves.iter().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum();
    let indices = Vec::from_iter(0..3 * leaves.len() as u32);
    let uvs = Vec::from_iter(
        indices.iter().map(|index| glam::Vec2::splat(0.25 + 0.5 * (index / 3 % 2) as f32)),
    );
    let mesh = ModelMesh::new(leaves.as_flattened(), &indices).uvs(&uvs).material(material);
    let plant = PlantModel::new(&Model::from_meshes([mesh]).unwrap(), false);
    let vertices = plant.both.data().submeshes[0].vertices.iter();
    let volume = 4.0 / 3.0 * std::f32::consts::PI * RADIUS.powi(3);
    (
        vertices.map(|vertex| (vertex.position, vertex.tangent.into())).collect(),
        0.5 * area / volume * RADIUS,
    )
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[test]
fn a_ball_of_leaves_follows_beer_and_lambert() {
    let half_clear = Texture::from_rgba([2, 1], &[9, 9, 9, 255, 9, 9, 9, 0]).unwrap();
    for (material, solid) in [
        (ModelMaterial::new().double_sided(true), 1.0f32),
        (ModelMaterial::new().cut_out(0.5).colour_map(half_clear), 0.5),
        // Wood and stone are left to the probes and SSAO.
        (ModelMaterial::new(), 0.0),
    ] {
        let (vertices, depth) = ball(material);
        for radius in [0.1f32, 0.5, 0.9] {
            // The light along a chord, by the cosine of its angle to the way out.
            let light = |cosine: f32| {
                let chord =
                    (1.0 - radius * radius * (1.0 - cosine * cosine)).sqrt() - radius * cosine;
                (-solid * depth * chord).exp()
            };
            let cosines = || (0..200).map(|step| (step as f32 + 0.5) / 100.0 - 1.0);
            let expected =
                [mean(cosines().map(light)), mean(cosines().map(|cosine| cosine * light(cosine)))];
            let shell = || {
                vertices.iter().filter(|(place, _)| (place.length() / RADIUS - radius).abs() < 0.04)
            };
            let found = [
                mean(shell().map(|(_, openness)| openness.w)),
                mean(shell().map(|(place, openness)| openness.xyz().dot(place.normalize()))),
            ];
            println!("{solid} solid, at {radius}: {found:?} for {expected:?}");
            assert!(
                found
                    .iter()
                    .zip(expected)
                    .all(|(found, expected)| (found - expected).abs() < 0.012)
            );
        }
    }
}
