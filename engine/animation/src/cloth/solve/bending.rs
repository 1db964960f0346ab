//! Bending, as an XPBD constraint (Macklin, Müller and Chentanez 2016) on the curvature across each
//! edge, which is a weighted sum of four positions (Bergou and others 2006).
//!
//! With one iteration in each substep the Lagrange multiplier starts at zero, and need not be kept.

use glam::{Vec3A, Vec4};

use super::lanes::{each_lane, in_fours, squared_lengths};

/// Bending is soft, so each hinge is solved in only one of this many substeps.
const TURNS: usize = 6;

#[derive(Clone, Copy)]
pub struct Hinge {
    /// An edge's ends, and the far corners beside it.
    particles: [usize; 4],
    /// Those that would sum the positions to nothing if they lay flat.
    weights: [f32; 4],
    /// The length of that sum at rest.
    curve: f32,
    /// The inverse of its stiffness, for particles of unit mass.
    compliance: f32,
}

impl Hinge {
    /// `rigidity` is flexural, over the mass of a unit of area. None if its triangles have no area.
    pub fn new(particles: [usize; 4], [a, b, c, d]: [Vec3A; 4], rigidity: f32) -> Option<Self> {
        let along = [c, d].map(|far| (far - a).dot(b - a) / a.distance_squared(b));
        let heights = [c.distance(a.lerp(b, along[0])), d.distance(a.lerp(b, along[1]))];
        let share = heights[1] / (heights[0] + heights[1]);
        let crossing = along[0] * share + along[1] * (1.0 - share);
        let weights = [crossing - 1.0, -crossing, share, 1.0 - share];
        let curve = a.lerp(b, crossing).distance(d.lerp(c, share));
        let compliance = (heights[0] * heights[1]).powi(2) / (4.0 * rigidity);
        (curve.is_finite() && compliance.is_normal()).then_some(Self {
            particles,
            weights,
            curve,
            compliance,
        })
    }
}

struct FourHinges {
    particles: [[u16; 4]; 4],
    weights: [[f32; 4]; 4],
    /// Those weights times the inverse masses, which are 1, or 0 for a pin.
    mobilities: [[f32; 4]; 4],
    inverse_masses: Vec4,
    curves: Vec4,
    compliances: Vec4,
}

pub struct Hinges(Vec<FourHinges>);

impl Hinges {
    pub fn new(hinges: impl Iterator<Item = Hinge>, is_free: &[bool]) -> Self {
        let moved = |hinge: &Hinge| hinge.particles.into_iter().filter(|at| is_free[*at]).collect();
        let batches = in_fours(hinges, moved).into_iter().map(|four| {
            let mobilities = four.map(|Hinge { particles, weights, .. }| {
                each_lane(|at| if is_free[particles[at]] { weights[at] } else { 0.0 })
            });
            FourHinges {
                particles: four.map(|hinge| hinge.particles.map(|at| at as u16)),
                weights: four.map(|hinge| hinge.weights),
                mobilities,
                inverse_masses: mobilities.map(|all| Vec4::from(all).length_squared()).into(),
                curves: four.map(|hinge| hinge.curve).into(),
                compliances: four.map(|hinge| hinge.compliance).into(),
            }
        });
        Self(batches.collect())
    }

    /// Solves those whose `turn` it is. `metres` are in one of the positions' units.
    pub fn solve(&self, positions: &mut [Vec3A], turn: usize, substep: f32, metres: f32) {
        let softness = (metres * metres / (substep * TURNS as f32)).powi(2);
        let [first, end] = [0, 1].map(|next| self.0.len() * (turn % TURNS + next) / TURNS);
        for four in &self.0[first..end] {
            let corners =
                each_lane(|lane| each_lane(|at| positions[usize::from(four.particles[lane][at])]));
            let sums = each_lane(|lane| {
                let [a, b, c, d] = each_lane(|at| corners[lane][at] * four.weights[lane][at]);
                (a + b) + (c + d)
            });
            // The velocity that a move gives lasts until the next turn, so the move is that much less.
            let resistance = (four.inverse_masses + four.compliances * softness) * TURNS as f32;
            let pull = ((1.0 - four.curves / squared_lengths(sums).sqrt()) / resistance).to_array();
            each_lane(|lane| {
                let change = sums[lane] * pull[lane];
                each_lane(|at| {
                    let moved = corners[lane][at] - change * four.mobilities[lane][at];
                    positions[usize::from(four.particles[lane][at])] = moved;
                })
            });
        }
    }
}
