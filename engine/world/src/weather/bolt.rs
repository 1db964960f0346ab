//! The shape of a strike to the ground: a jagged channel, and the branches that never got there.

use glam::Vec3;
use rainshadow_core::math::Random;

use super::{Strike, StrikeKind};

const CHANNEL_HALVINGS: u32 = 7;
const BRANCH_CHANCE: f32 = 0.085;

/// A straight piece, in metres from where the bolt meets the ground.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Segment {
    pub from: Vec3,
    /// The share of the way down that the leader has come when it gets here.
    pub reached: f32,
    pub to: Vec3,
    /// 1 on the main channel, and less on branches.
    pub strength: f32,
}

pub fn bolt(strike: &Strike) -> Vec<Segment> {
    let mut segments = Vec::new();
    if strike.kind == StrikeKind::Ground {
        let whole = Segment {
            from: (strike.origin - strike.position).as_vec3(),
            reached: 0.0,
            to: Vec3::ZERO,
            strength: 1.0,
        };
        place(whole, 1.0, CHANNEL_HALVINGS, &mut Random::new(!strike.seed), &mut segments);
    }
    segments
}

fn any_direction(random: &mut Random) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.between(-1.0, 1.0)))
}

/// Roughens `whole` by midpoint displacement. The leader spends the share `time` on it.
fn place(whole: Segment, time: f32, halvings: u32, random: &mut Random, out: &mut Vec<Segment>) {
    let mut points = vec![whole.from, whole.to];
    for _ in 0..halvings {
        let mut finer = vec![whole.from];
        for pair in points.windows(2) {
            let kink = any_direction(random) * Vec3::new(0.2, 0.1, 0.2) * pair[0].distance(pair[1]);
            finer.extend([pair[0].midpoint(pair[1]) + kink, pair[1]]);
        }
        points = finer;
    }
    for (index, pair) in points.windows(2).enumerate() {
        let along = index as f32 / (points.len() - 1) as f32;
        let strength = whole.strength * if whole.strength < 1.0 { 1.0 - 0.8 * along } else { 1.0 };
        let piece =
            Segment { from: pair[0], to: pair[1], reached: whole.reached + time * along, strength };
        out.push(piece);
        if halvings > 3 && random.unit() < BRANCH_CHANCE {
            let share = random.between(0.2, 0.6) * (1.0 - along);
            let heading = (any_direction(random).with_y(-0.9)).normalize();
            let length = (share * whole.from.distance(whole.to)).min(0.7 * piece.from.y.max(0.0));
            let branch =
                Segment { to: piece.from + heading * length, strength: 0.4 * strength, ..piece };
            place(branch, time * share, halvings - 2, random, out);
        }
    }
}
