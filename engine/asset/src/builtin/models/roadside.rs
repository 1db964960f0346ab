//! What stands beside a road.

use glam::{Quat, Vec3};
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;
use rainshadow_core::progress::Progress;

use super::buildings::lamplight;
use super::kit::{Surface, any_direction, assemble};
use super::props::timbers;
use crate::model::{Model, PbrMaterial};

/// 12 m of posts and rails, along X.
pub(super) fn fence(progress: &Progress) -> Result<Model> {
    let (mut wood, mut random) = (Surface::of("planks", progress)?, Random::new(5));
    let posts = [-6.0, -3.6, -1.2, 1.2, 3.6, 6.0]
        .map(|x| (Vec3::X * x, Vec3::Y + 0.07 * any_direction(&mut random)));
    for (foot, up) in posts {
        let top = random.between(1.15, 1.3);
        let path = [(-1.0, 0.07), (top, 0.06), (top + 0.02, 0.0)];
        wood.tube(&path.map(|(rise, radius)| (foot + up * rise, radius)), 6, 0.0, |_| Vec3::ONE);
    }
    for (pair, height) in posts.windows(2).flat_map(|pair| [(pair, 0.55), (pair, 1.02)]) {
        let [from, to] = [pair[0], pair[1]]
            .map(|(foot, up)| foot + up * (height + random.between(-0.05, 0.05)) + Vec3::Z * 0.07);
        let sag = from.midpoint(to) + 0.04 * any_direction(&mut random);
        wood.tube(&[from, sag, to].map(|point| (point, 0.042)), 5, 0.0, |_| Vec3::ONE);
    }
    assemble([wood])
}

/// A fingerpost, whose arms point along X and Z.
pub(super) fn signpost(progress: &Progress) -> Result<Model> {
    let [mut pale, mut dark] = timbers(progress)?;
    dark.beam(Vec3::NEG_Y, Vec3::new(0.05, 2.6, 0.0), 0.13);
    for (turn, height) in [(0.0, 2.3), (1.5, 2.05), (-1.6, 1.8)] {
        pale.placed(Quat::from_rotation_y(turn), Vec3::Y * height, |own| {
            own.upright([0.0, -0.09, -0.02], [0.8, 0.09, 0.02]);
            let [up, down] = [1.0, -1.0].map(|side| Vec3::new(0.09, 0.09 * side, 0.0));
            own.block(Vec3::new(0.71, 0.0, -0.019), [down, up, Vec3::Z * 0.038]);
        });
    }
    assemble([pale, dark])
}

/// Its lantern is 3.6 m up.
pub(super) fn lamp_post() -> Result<Model> {
    let mut iron = Surface::new(PbrMaterial { roughness: 0.45, ..PbrMaterial::default() });
    let mut glass = lamplight(6.0);
    iron.material.colour = Vec3::splat(0.025).extend(1.0);
    iron.turned(Vec3::ZERO, &[(-1.0, 0.1), (0.8, 0.09), (0.9, 0.05), (3.3, 0.035), (3.31, 0.0)], 6);
    // The glass goes down to the post, as an iron cup would throw a wide shadow.
    glass.turned(Vec3::ZERO, &[(3.3, 0.035), (3.4, 0.1), (3.78, 0.18)], 6);
    iron.turned(Vec3::ZERO, &[(3.77, 0.0), (3.78, 0.26), (3.95, 0.05), (4.1, 0.0)], 6);
    assemble([iron, glass])
}
