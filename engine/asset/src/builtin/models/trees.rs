//! Trees and bushes: a trunk, limbs in a spiral up it, twigs, and cards of leaves.

use glam::Vec3;
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;
use rainshadow_core::progress::Progress;

use super::kit::{Surface, any_direction, assemble, level};
use crate::model::Model;

const GOLDEN_ANGLE: f32 = 2.399_963;

/// How a kind of tree grows. Lengths are metres, and angles radians above the level.
#[derive(Clone, Copy)]
pub(super) struct Habit {
    seed: u64,
    trunk_height: f32,
    trunk_radius: f32,
    /// How far the trunk and the limbs wander.
    crook: f32,
    /// The share of the trunk below the first limb.
    bare: f32,
    limbs: u32,
    /// The length and the angle of the lowest limb, a middle one and the highest.
    lengths: [f32; 3],
    angles: [f32; 3],
    /// How much a limb curves up, or if negative down.
    lift: f32,
    /// On each limb. A conifer has none: its sprays lie flat along the limb.
    twigs: u32,
    /// On each twig, or each metre of a conifer's limb.
    cards: u32,
    card_size: f32,
    /// How much the cards hang.
    weep: f32,
    bark: &'static str,
    leaves: Option<&'static str>,
}

pub(super) const OAK: Habit = Habit {
    seed: 1,
    trunk_height: 9.0,
    trunk_radius: 0.42,
    crook: 0.16,
    bare: 0.28,
    limbs: 16,
    lengths: [6.2, 5.8, 3.4],
    angles: [0.2, 0.5, 1.2],
    lift: 0.06,
    twigs: 5,
    cards: 9,
    card_size: 1.4,
    weep: 0.1,
    bark: "bark",
    leaves: Some("broad-leaves"),
};
pub(super) const BEECH: Habit = Habit {
    seed: 11,
    trunk_height: 17.0,
    trunk_radius: 0.33,
    crook: 0.07,
    bare: 0.36,
    limbs: 17,
    lengths: [5.6, 5.6, 3.2],
    angles: [0.6, 0.75, 1.2],
    lift: -0.3,
    twigs: 4,
    card_size: 1.5,
    ..OAK
};
pub(super) const POPLAR: Habit = Habit {
    seed: 12,
    trunk_height: 19.0,
    trunk_radius: 0.32,
    crook: 0.02,
    bare: 0.1,
    limbs: 34,
    lengths: [3.4, 3.4, 1.6],
    angles: [1.0, 1.1, 1.35],
    lift: 0.5,
    twigs: 2,
    cards: 5,
    card_size: 1.5,
    weep: -0.9,
    ..OAK
};
pub(super) const BIRCH: Habit = Habit {
    seed: 2,
    trunk_height: 14.0,
    trunk_radius: 0.19,
    crook: 0.08,
    limbs: 18,
    lengths: [3.2, 3.0, 1.5],
    angles: [0.5, 0.75, 1.2],
    lift: -0.15,
    twigs: 3,
    cards: 5,
    card_size: 1.3,
    weep: 0.7,
    bark: "birch-bark",
    ..OAK
};
pub(super) const WILLOW: Habit = Habit {
    seed: 3,
    trunk_height: 7.0,
    trunk_radius: 0.5,
    crook: 0.28,
    angles: [0.55, 0.8, 1.2],
    lift: -0.7,
    twigs: 4,
    cards: 6,
    card_size: 2.1,
    weep: 2.2,
    leaves: Some("narrow-leaves"),
    ..OAK
};
pub(super) const KAPOK: Habit = Habit {
    seed: 4,
    trunk_height: 23.0,
    trunk_radius: 0.7,
    crook: 0.07,
    bare: 0.68,
    limbs: 11,
    lengths: [8.5, 7.5, 4.0],
    angles: [0.35, 0.35, 0.7],
    lift: -0.05,
    cards: 6,
    card_size: 2.6,
    leaves: Some("glossy-leaves"),
    ..OAK
};
pub(super) const SPRUCE: Habit = Habit {
    seed: 5,
    trunk_height: 20.0,
    trunk_radius: 0.27,
    crook: 0.012,
    bare: 0.12,
    limbs: 96,
    lengths: [4.0, 2.4, 0.4],
    angles: [-0.42, -0.2, 0.55],
    lift: 0.3,
    twigs: 0,
    cards: 2,
    card_size: 2.0,
    weep: 0.3,
    leaves: Some("needles"),
    ..OAK
};
pub(super) const SNOWY_SPRUCE: Habit = Habit {
    seed: 6,
    trunk_height: 15.0,
    limbs: 62,
    lengths: [3.0, 1.9, 0.4],
    angles: [-0.6, -0.45, 0.2],
    leaves: Some("snowy-needles"),
    ..SPRUCE
};
pub(super) const PINE: Habit = Habit {
    seed: 7,
    trunk_height: 17.0,
    trunk_radius: 0.27,
    crook: 0.05,
    bare: 0.55,
    limbs: 16,
    lengths: [3.4, 3.3, 1.6],
    angles: [-0.1, 0.2, 0.9],
    twigs: 3,
    cards: 6,
    card_size: 1.7,
    weep: -0.2,
    leaves: Some("needles"),
    ..OAK
};
pub(super) const DEAD_TREE: Habit = Habit {
    seed: 8,
    trunk_height: 8.0,
    trunk_radius: 0.26,
    crook: 0.26,
    limbs: 8,
    lengths: [3.5, 3.0, 2.0],
    twigs: 3,
    leaves: None,
    ..OAK
};
pub(super) const BUSH: Habit = Habit {
    seed: 9,
    trunk_height: 0.55,
    trunk_radius: 0.04,
    bare: 0.1,
    limbs: 8,
    lengths: [0.8, 0.9, 0.85],
    angles: [0.2, 0.7, 1.35],
    twigs: 2,
    cards: 4,
    card_size: 0.62,
    ..OAK
};
pub(super) const SAGEBRUSH: Habit = Habit {
    seed: 10,
    trunk_height: 0.25,
    lengths: [0.5, 0.5, 0.45],
    cards: 3,
    card_size: 0.38,
    weep: -0.5,
    leaves: Some("narrow-leaves"),
    ..BUSH
};

pub(super) const APPLE: Habit = Habit {
    seed: 13,
    trunk_height: 2.6,
    trunk_radius: 0.15,
    crook: 0.24,
    bare: 0.4,
    limbs: 9,
    lengths: [2.3, 2.2, 1.6],
    twigs: 4,
    cards: 7,
    card_size: 0.8,
    ..OAK
};
pub(super) const BRAMBLE: Habit = Habit {
    seed: 14,
    trunk_height: 0.2,
    limbs: 11,
    lengths: [1.5, 1.4, 1.1],
    angles: [0.5, 0.8, 1.2],
    lift: -1.0,
    card_size: 0.45,
    leaves: Some("glossy-leaves"),
    ..BUSH
};

impl Habit {
    /// Slim and sparse, with limbs that reach up and start low.
    pub(super) fn young(self) -> Self {
        Self {
            seed: self.seed + 100,
            trunk_height: 0.42 * self.trunk_height,
            trunk_radius: 0.25 * self.trunk_radius,
            bare: 0.6 * self.bare,
            limbs: 3 * self.limbs / 5,
            lengths: self.lengths.map(|length| 0.42 * length),
            angles: self.angles.map(|angle| angle + 0.15),
            twigs: self.twigs.min(3),
            cards: self.cards.min(6),
            card_size: 0.65 * self.card_size,
            ..self
        }
    }

    /// Stout and crooked, with fewer limbs, which have grown long and heavy.
    pub(super) fn old(self) -> Self {
        Self {
            seed: self.seed + 200,
            trunk_height: 1.25 * self.trunk_height,
            trunk_radius: 1.7 * self.trunk_radius,
            crook: 1.6 * self.crook,
            bare: self.bare.max(0.3),
            limbs: 4 * self.limbs / 5,
            lengths: self.lengths.map(|length| 1.3 * length),
            angles: self.angles.map(|angle| angle - 0.12),
            twigs: 3 * self.twigs / 2,
            ..self
        }
    }
}

type Path = Vec<(Vec3, f32)>;

/// A wandering line that tapers from `radius` to a point.
fn shoot(
    random: &mut Random,
    start: Vec3,
    mut heading: Vec3,
    [length, radius]: [f32; 2],
    steps: u32,
    [crook, lift]: [f32; 2],
) -> Path {
    let mut path = vec![(start, radius)];
    for step in 1..=steps {
        let place = path[path.len() - 1].0 + heading * length / steps as f32;
        path.push((place, radius * (1.0 - 0.92 * step as f32 / steps as f32)));
        heading = (heading + any_direction(random) * crook + Vec3::Y * lift * 2.0 / steps as f32)
            .normalize();
    }
    path
}

/// The place, the heading and the radius at a share of the way along.
fn along(path: &Path, share: f32) -> (Vec3, Vec3, f32) {
    let place = share.min(0.999) * (path.len() - 1) as f32;
    let ((from, thick), (to, thin)) = (path[place as usize], path[place as usize + 1]);
    (from.lerp(to, place.fract()), (to - from).normalize(), thick + (thin - thick) * place.fract())
}

fn by_height([low, middle, high]: [f32; 3], share: f32) -> f32 {
    if share < 0.5 {
        low + (middle - low) * 2.0 * share
    } else {
        middle + (high - middle) * (2.0 * share - 1.0)
    }
}

pub(super) fn tree(habit: Habit, progress: &Progress) -> Result<Model> {
    let Habit { trunk_height, trunk_radius, crook, bare, card_size, weep, .. } = habit;
    let (mut wood, mut random) = (Surface::of(habit.bark, progress)?, Random::new(habit.seed));
    // The trunk flares, and goes on underground so that it does not float on a slope.
    let trunk = shoot(
        &mut random,
        Vec3::Y * 2.0 * trunk_radius,
        Vec3::Y,
        [trunk_height, trunk_radius],
        8,
        [crook, 0.6],
    );
    let foot =
        [(Vec3::NEG_Y * 3.0 * trunk_radius, 1.9 * trunk_radius), (Vec3::ZERO, 1.35 * trunk_radius)];
    wood.tube(&[&foot[..], &trunk].concat(), if trunk_radius > 0.1 { 9 } else { 4 }, 0.0, |_| {
        Vec3::ONE
    });

    // Roots leave the trunk above the ground and dive into it.
    for root in (0..5u8).filter(|_| trunk_radius > 0.3 && habit.twigs > 0) {
        let out = level(f32::from(root) * GOLDEN_ANGLE) * (1.0 + 0.08 * f32::from(root));
        let arch = [(0.3, 3.2, 0.5), (0.75, 1.0, 0.55), (1.5, 0.05, 0.42), (2.8, -0.9, 0.2)];
        let point = |(reach, rise, radius): (f32, f32, f32)| {
            ((out * reach + Vec3::Y * rise) * trunk_radius, radius * trunk_radius)
        };
        wood.tube(&arch.map(point), 5, 0.0, |_| Vec3::new(0.8, 0.95, 0.65));
    }

    // Each card's root, the way that it points, and the way that it spreads.
    let mut cards = Vec::new();
    for index in 0..habit.limbs {
        let share = index as f32 / (habit.limbs - 1) as f32;
        let (start, _, thickness) = along(&trunk, bare + (0.98 - bare) * share);
        let (out, angle) = (
            level(index as f32 * GOLDEN_ANGLE + random.between(-0.4, 0.4)),
            by_height(habit.angles, share),
        );
        let length = by_height(habit.lengths, share) * random.between(0.75, 1.15);
        let heading = out * angle.cos() + Vec3::Y * angle.sin();
        let (steps, sides, girth) = if habit.twigs == 0 { (2, 3, 0.012) } else { (4, 5, 0.028) };
        let limb = shoot(
            &mut random,
            start,
            heading,
            [length, (girth * length).min(thickness)],
            steps,
            [crook + 0.08, habit.lift],
        );
        wood.tube(&limb, sides, 0.0, |_| Vec3::splat(0.8));
        if habit.twigs == 0 {
            let count = (length * habit.cards as f32).ceil() as u32 + 2;
            for card in 0..count {
                let (root, heading, _) = along(&limb, 0.75 - 0.7 * card as f32 / count as f32);
                let side = heading.cross(Vec3::Y).normalize()
                    * if (card + index / 2) % 2 == 0 { 1.0 } else { -1.0 };
                let pointing = (heading
                    + (side * 0.7 - Vec3::Y * weep * random.between(0.3, 2.0))
                        * card.min(1) as f32)
                    .normalize();
                let spread = (pointing.cross(Vec3::Y).normalize()
                    + Vec3::Y * random.between(-1.4, 1.4))
                .normalize();
                cards.push((
                    root,
                    [pointing, spread].map(|side| side * (0.4 + 0.25 * length).min(1.0)),
                ));
            }
        }
        for twig in 0..habit.twigs {
            let (start, heading, thickness) =
                along(&limb, 0.97 - 0.62 * twig as f32 / habit.twigs as f32);
            let heading = (heading
                + any_direction(&mut random) * if twig == 0 { 0.3 } else { 1.1 })
            .normalize();
            let twig = shoot(
                &mut random,
                start,
                heading,
                [0.36 * length, 0.7 * thickness],
                2,
                [0.3, 0.2 - 0.3 * weep],
            );
            wood.tube(&twig, 3, 0.0, |_| Vec3::splat(0.6));
            for card in 0..habit.cards {
                let (root, heading, _) = along(&twig, 0.9 - 0.8 * card as f32 / habit.cards as f32);
                let pointing =
                    (0.6 * heading + any_direction(&mut random) - Vec3::Y * weep).normalize();
                cards.push((
                    root,
                    [
                        pointing,
                        pointing.cross(any_direction(&mut random) + 0.6 * Vec3::Y).normalize(),
                    ],
                ));
            }
        }
    }
    let Some(spray) = habit.leaves else { return assemble([wood]) };
    if habit.twigs == 0 {
        let leader = along(&trunk, 0.96).0;
        cards.extend([Vec3::X, Vec3::Z].map(|spread| (leader, [Vec3::Y, spread * 0.5])));
    }

    // The crown is shaded as one mass: its normals point outwards, and its heart has the darker leaves.
    let tips = || cards.iter().map(|(root, [pointing, _])| *root + *pointing * card_size);
    let [min, max] =
        [tips().fold(Vec3::INFINITY, Vec3::min), tips().fold(Vec3::NEG_INFINITY, Vec3::max)];
    let outwards = |position: Vec3| {
        let place = (position - min.midpoint(max)) / (max - min) * 2.0;
        if habit.twigs > 0 {
            place
        } else {
            position.with_y(0.0) / (by_height(habit.lengths, 0.5 + 0.5 * place.y) + 0.5)
        }
    };
    let mut leaves = Surface::leaves(spray, progress)?;
    for (root, [pointing, spread]) in cards.iter().copied() {
        let (size, own) = (card_size * random.between(0.8, 1.2), any_direction(&mut random));
        let hue = Vec3::new(
            random.between(0.8, 1.0),
            random.between(0.88, 1.0),
            random.between(0.8, 1.0),
        );
        leaves.card(&[root, root + pointing * size], spread * size / 2.0, |position| {
            let out = outwards(position);
            (
                (out.normalize_or(Vec3::Y) + 0.55 * Vec3::Y + 0.45 * own).normalize(),
                hue * (0.7 + 0.35 * out.length()).min(1.0),
            )
        });
    }
    assemble([wood, leaves])
}

/// A rosette of arching fronds: a fern on the ground, or a palm on a trunk.
pub(super) fn rosette(
    trunk_height: f32,
    length: f32,
    fronds: u32,
    progress: &Progress,
) -> Result<Model> {
    let (mut wood, mut leaves) =
        (Surface::of("bark", progress)?, Surface::leaves("frond", progress)?);
    let (mut random, mut heart) = (Random::new(fronds.into()), Vec3::ZERO);
    if trunk_height > 0.0 {
        let mut trunk = shoot(
            &mut random,
            Vec3::NEG_Y * 0.5,
            Vec3::new(0.25, 1.0, 0.0).normalize(),
            [trunk_height, 0.1],
            7,
            [0.04, 0.6],
        );
        trunk.iter_mut().for_each(|(_, radius)| *radius += 0.11);
        wood.tube(&trunk, 7, 0.0, |place| {
            Vec3::splat(0.8 - 0.45 * (place.y / trunk_height).clamp(0.0, 1.0))
        });
        heart = trunk[trunk.len() - 1].0;
    }
    for index in 0..fronds {
        let (out, youth) = (level(index as f32 * GOLDEN_ANGLE), index as f32 / fronds as f32);
        let angle = if trunk_height > 0.0 { -0.3 + 1.6 * youth } else { 0.7 + 0.6 * youth };
        let heading = out * angle.cos() + Vec3::Y * angle.sin();
        let rib = shoot(&mut random, heart, heading, [length, 0.0], 4, [0.05, -0.85]);
        leaves.card(
            &Vec::from_iter(rib.iter().map(|point| point.0)),
            out.cross(Vec3::Y) * 0.2 * length,
            |position| {
                (
                    (out * 0.5 + Vec3::Y).normalize(),
                    Vec3::splat(
                        (0.45 + position.distance(heart) / length).min(1.0) * (0.75 + 0.25 * youth),
                    ),
                )
            },
        );
    }
    assemble([wood, leaves])
}
