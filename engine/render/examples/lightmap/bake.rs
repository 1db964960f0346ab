//! Baking a page by ray tracing: the sky, a sun with soft shadows, and one bounce.

use std::f32::consts::TAU;

use rainshadow::glam::{Vec2, Vec3};
use rainshadow::{Error, PageWriter, VirtualTexture};

use crate::scene::{Block, Scene};

/// Light is given as what a white surface reflects, and stays under 1.
const SUN: Vec3 = Vec3::new(0.72, 0.64, 0.5);
const SKY: Vec3 = Vec3::new(0.15, 0.2, 0.29);
const TO_SUN: Vec3 = Vec3::new(-0.36, 0.6, 0.714);
/// In radians: wider than the real one, as through haze.
const SUN_RADIUS: f32 = 0.025;
const SUN_RAYS: u32 = 16;
const SKY_RAYS: u32 = 64;
/// The metres by which a ray starts clear of its surface.
const CLEARANCE: f32 = 0.002;

/// A page's border is baked like the rest of it, so it matches the pages beside it.
pub fn bake_page(scene: &Scene, page: &mut PageWriter<'_>) -> Result<(), Error> {
    let side = VirtualTexture::PAGE_SIDE as usize;
    let origin = Vec2::from(page.origin().map(|texels| texels as f32));
    let scale = 2f32.powi(page.id().mip as i32);
    let bake_texel = |index: usize| {
        let texel = origin + Vec2::new((index % side) as f32, (index / side) as f32);
        let light = scene.charts.iter().find_map(|chart| {
            let point = chart.point_at((texel + 0.5) * scale)?;
            Some(light_at(&scene.blocks, point, chart.normal, texel))
        });
        light.unwrap_or_default().extend(1.0).to_array().map(encode_srgb)
    };
    let mut texels = vec![[0; 4]; side * side];
    let share = texels.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
    std::thread::scope(|scope| {
        for (number, part) in texels.chunks_mut(share).enumerate() {
            scope.spawn(move || {
                (number * share..).zip(part).for_each(|(index, texel)| *texel = bake_texel(index));
            });
        }
    });
    page.write(0, texels.as_flattened())
}

fn light_at(blocks: &[Block], point: Vec3, normal: Vec3, texel: Vec2) -> Vec3 {
    let start = point + CLEARANCE * normal;
    // Each texel shifts the pattern of rays, which turns bands into a fine grain.
    let shift = Vec2::new(
        texel.dot(Vec2::new(0.754_878, 0.569_84)),
        texel.dot(Vec2::new(0.414_214, 0.732_051)),
    );
    let sun = disc(TO_SUN, SUN_RAYS, shift)
        .map(|offset| sunlight(blocks, start, normal, TO_SUN + SUN_RADIUS * offset));
    // Points of a disc, lifted onto the hemisphere, fall as the cosine does.
    let around = disc(normal, SKY_RAYS, shift).map(|offset| {
        let direction = offset + normal * (1.0 - offset.length_squared()).max(0.0).sqrt();
        let Some((block, metres)) = trace(blocks, start, direction) else { return SKY };
        let hit = start + metres * direction;
        let normal = normal_at(block, hit);
        // What it hits is taken to see half of the sky.
        block.albedo * (0.5 * SKY + sunlight(blocks, hit + CLEARANCE * normal, normal, TO_SUN))
    });
    sun.sum::<Vec3>() / SUN_RAYS as f32 + around.sum::<Vec3>() / SKY_RAYS as f32
}

fn sunlight(blocks: &[Block], start: Vec3, normal: Vec3, direction: Vec3) -> Vec3 {
    let cosine = normal.dot(direction);
    if cosine > 0.0 && trace(blocks, start, direction).is_none() {
        SUN * cosine
    } else {
        Vec3::ZERO
    }
}

/// A golden-angle spiral over the unit disc that is square to `axis`.
fn disc(axis: Vec3, count: u32, shift: Vec2) -> impl Iterator<Item = Vec3> {
    let ((right, up), shift) = (axis.normalize().any_orthonormal_pair(), shift.fract_gl());
    (0..count).map(move |index| {
        let (sine, cosine) = (TAU * (0.618_034 * index as f32 + shift.x)).sin_cos();
        (right * cosine + up * sine) * ((index as f32 + shift.y) / count as f32).sqrt()
    })
}

/// The nearest block along a ray and the metres to it, by the slab method.
fn trace(blocks: &[Block], start: Vec3, direction: Vec3) -> Option<(&Block, f32)> {
    let inverse = direction.recip();
    let hits = blocks.iter().filter_map(|block| {
        let (one, other) = ((block.min - start) * inverse, (block.max - start) * inverse);
        let entry = one.min(other).max_element().max(0.0);
        (entry < one.max(other).min_element()).then_some((block, entry))
    });
    hits.min_by(|one, other| one.1.total_cmp(&other.1))
}

fn normal_at(block: &Block, point: Vec3) -> Vec3 {
    let offset = (point - block.min.midpoint(block.max)) / (block.max - block.min);
    Vec3::AXES[offset.abs().max_position()] * offset.signum()
}

fn encode_srgb(linear: f32) -> u8 {
    let encoded =
        if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (255.0 * encoded).round() as u8
}
