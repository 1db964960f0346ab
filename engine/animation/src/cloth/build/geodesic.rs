//! Distances along a surface, by fast marching with a virtual source (Novotni and Klein 2002).
//! Paths along edges zigzag, and would leave the cloth's tethers slack.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{Vec2, Vec3};

use crate::surface::Surface;

pub struct Geodesics<'a> {
    surface: &'a Surface,
    fans: Vec<Vec<usize>>,
}

impl<'a> Geodesics<'a> {
    pub fn new(surface: &'a Surface) -> Self {
        Self { surface, fans: surface.fans() }
    }

    /// To each vertex. It is infinite where there is no path. From several sources the paths keep
    /// to edges, since a front's two ends might otherwise come from different ones.
    pub fn distances(&self, sources: &[usize]) -> Vec<f32> {
        let positions = &self.surface.positions;
        let mut distances = vec![f32::INFINITY; positions.len()];
        let mut is_settled = vec![false; positions.len()];
        sources.iter().for_each(|source| distances[*source] = 0.0);
        // Floats that are not negative sort as their bits do.
        let mut front = BinaryHeap::from_iter(sources.iter().map(|source| Reverse((0, *source))));
        while let Some(Reverse((_, a))) = front.pop() {
            if std::mem::replace(&mut is_settled[a], true) {
                continue;
            }
            for triangle in &self.fans[a] {
                let corners = self.surface.triangles[*triangle].map(|corner| corner as usize);
                let place = corners.iter().position(|corner| *corner == a).unwrap_or(0);
                let [next, last] = [1, 2].map(|step| corners[(place + step) % 3]);
                for [b, c] in [[next, last], [last, next]] {
                    let across = (is_settled[b] && sources.len() == 1).then(|| {
                        unfold([a, b, c].map(|at| positions[at]), distances[a], distances[b])
                    });
                    let distance =
                        across.flatten().unwrap_or(distances[a] + self.surface.length([a, c]));
                    if !is_settled[c] && distance < distances[c] {
                        distances[c] = distance;
                        front.push(Reverse((distance.to_bits(), c)));
                    }
                }
            }
        }
        distances
    }
}

/// The distance to `c` from the point in the triangle's plane that lies at the given distances from
/// `a` and `b`, if the line from there enters between them.
fn unfold([a, b, c]: [Vec3; 3], to_a: f32, to_b: f32) -> Option<f32> {
    let base = a.distance(b);
    let place = |to_a: f32, to_b: f32| {
        let x = (to_a * to_a - to_b * to_b + base * base) / (2.0 * base);
        Vec2::new(x, (to_a * to_a - x * x).max(0.0).sqrt())
    };
    let source = place(to_a, to_b) * Vec2::new(1.0, -1.0);
    let target = place(a.distance(c), b.distance(c));
    let crossing = source.x + (target.x - source.x) * source.y / (source.y - target.y);
    (0.0..=base).contains(&crossing).then(|| source.distance(target))
}
