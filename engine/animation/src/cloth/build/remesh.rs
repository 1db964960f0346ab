//! Isotropic remeshing (Botsch and Kobbelt 2004): split long edges, collapse short ones, flip, and
//! relax onto the original, several times over. Hems stay on their lines, and corners stay put.

use std::collections::HashMap;

use glam::Vec3;

use crate::surface::{Edge, Surface, SurfaceIndex};

const ROUNDS: usize = 6;
/// Of the spacing.
const LONGEST: f32 = 4.0 / 3.0;
const SHORTEST: f32 = 4.0 / 5.0;
/// A hem that turns by more than 40° has a corner.
const CORNER_COSINE: f32 = 0.766;

/// A vertex may be collapsed only into one that is at least as tightly held.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Held {
    Inside,
    Hem,
    Corner,
}

struct Remesher {
    mesh: Surface,
    held: Vec<Held>,
    spacing: f32,
}

/// None if it would take more than `limit` vertices on the way.
pub fn remesh(original: &Surface, spacing: f32, limit: usize) -> Option<Surface> {
    let index = SurfaceIndex::new(original);
    let hems = original.edges().into_iter().filter(|edge| edge.wings.is_none());
    let hems = Vec::from_iter(hems.map(|edge| edge.ends.map(|end| original.positions[end])));
    let held = (original.positions.iter().zip(along_hems(original)))
        .map(|(at, others)| match others[..] {
            [] => Held::Inside,
            [a, b] if (*at - a).normalize().dot((b - *at).normalize()) > CORNER_COSINE => Held::Hem,
            _ => Held::Corner,
        })
        .collect();
    let mut remesher = Remesher { mesh: original.clone(), held, spacing };
    for _ in 0..ROUNDS {
        while remesher.split() {
            if remesher.mesh.positions.len() > limit {
                return None;
            }
        }
        while remesher.collapse() {}
        // On a curved surface, flips can go round in a cycle.
        _ = (0..8).all(|_| remesher.flip());
        remesher.relax(|point| index.nearest(original, point).sample(&original.positions), &hems);
    }
    Some(remesher.mesh)
}

/// Each vertex's neighbours along hems, and along seams where over two panels meet.
fn along_hems(mesh: &Surface) -> Vec<Vec<Vec3>> {
    let mut others = vec![Vec::new(); mesh.positions.len()];
    for Edge { ends: [a, b], .. } in mesh.edges().into_iter().filter(|edge| edge.wings.is_none()) {
        others[a].push(mesh.positions[b]);
        others[b].push(mesh.positions[a]);
    }
    others
}

impl Remesher {
    fn split(&mut self) -> bool {
        let Self { mesh, held, spacing } = self;
        let mut middles = HashMap::new();
        for Edge { ends: [a, b], wings } in mesh.edges() {
            if mesh.length([a, b]) > LONGEST * *spacing {
                middles.insert([a.min(b) as u32, a.max(b) as u32], mesh.positions.len() as u32);
                mesh.positions.push(mesh.positions[a].midpoint(mesh.positions[b]));
                held.push(if wings.is_some() { Held::Inside } else { Held::Hem });
            }
        }
        let mut waiting = std::mem::take(&mut mesh.triangles);
        while let Some([a, b, c]) = waiting.pop() {
            let length = |[from, to, _]: [u32; 3]| mesh.length([from as usize, to as usize]);
            let longest = ([[a, b, c], [b, c, a], [c, a, b]].into_iter())
                .filter_map(|at| Some((at, *middles.get(&[at[0].min(at[1]), at[0].max(at[1])])?)))
                .max_by(|one, other| length(one.0).total_cmp(&length(other.0)));
            match longest {
                Some(([from, to, far], middle)) => {
                    waiting.extend([[from, middle, far], [middle, to, far]]);
                }
                None => mesh.triangles.push([a, b, c]),
            }
        }
        !middles.is_empty()
    }

    /// Collapses short edges that are out of each other's way, the shortest first.
    fn collapse(&mut self) -> bool {
        let (fans, rings, mut edges) = (self.mesh.fans(), self.mesh.rings(), self.mesh.edges());
        edges.retain(|edge| self.mesh.length(edge.ends) < SHORTEST * self.spacing);
        edges.sort_by_cached_key(|edge| self.mesh.length(edge.ends).to_bits());
        let mut is_stale = vec![false; rings.len()];
        for edge in edges {
            let [a, b] = edge.ends;
            let allowed = |ends: &[usize; 2]| self.may_collapse(&edge, *ends, &fans, &rings);
            let fresh = [[a, b], [b, a]].into_iter().filter(|_| !is_stale[a] && !is_stale[b]);
            let Some([gone, kept]) = fresh.into_iter().find(allowed) else { continue };
            for triangle in &fans[gone] {
                for corner in &mut self.mesh.triangles[*triangle] {
                    is_stale[*corner as usize] = true;
                    *corner = if *corner as usize == gone { kept as u32 } else { *corner };
                }
            }
        }
        self.held = self.mesh.tidy().into_iter().map(|vertex| self.held[vertex]).collect();
        is_stale.contains(&true)
    }

    fn may_collapse(
        &self,
        edge: &Edge,
        [gone, kept]: [usize; 2],
        fans: &[Vec<usize>],
        rings: &[Vec<usize>],
    ) -> bool {
        let Self { mesh, held, spacing } = self;
        let keeps_outline = match held[gone] {
            Held::Inside => true,
            Held::Hem => edge.wings.is_none(),
            // A fringe has more corners than the level can afford.
            Held::Corner => edge.wings.is_none() && mesh.length(edge.ends) < 0.4 * spacing,
        };
        // The link condition: any other shared neighbour would pinch the surface.
        let shared = rings[gone].iter().filter(|other| rings[kept].contains(other));
        let is_manifold = || shared.count() == if edge.wings.is_some() { 2 } else { 1 };
        let stays_short = |other: &usize| {
            mesh.length([kept, *other]) <= LONGEST * spacing || rings[kept].contains(other)
        };
        let keeps_facing = |triangle: &usize| {
            let before = mesh.triangles[*triangle];
            let after = before.map(|at| if at as usize == gone { kept as u32 } else { at });
            let [was, is] = [before, after].map(|at| mesh.normal(at).normalize_or_zero());
            before.contains(&(kept as u32)) || was == Vec3::ZERO || was.dot(is) > 0.2
        };
        keeps_outline
            && held[gone] <= held[kept]
            && fans[gone].len() + fans[kept].len() > 2
            && rings[gone].iter().all(stays_short)
            && is_manifold()
            && fans[gone].iter().all(keeps_facing)
    }

    /// Flips edges towards the Delaunay triangulation.
    fn flip(&mut self) -> bool {
        let mesh = &mut self.mesh;
        let (mut rings, mut is_stale) = (mesh.rings(), vec![false; mesh.triangles.len()]);
        for Edge { ends: [a, b], wings } in mesh.edges() {
            let Some([(one, c), (other, d)]) = wings else { continue };
            let angle = |far: usize| {
                let [a, b, far] = [a, b, far].map(|vertex| mesh.positions[vertex]);
                (a - far).angle_between(b - far)
            };
            let flipped = [[a, d, c], [b, c, d]].map(|corners| corners.map(|at| at as u32));
            if angle(c) + angle(d) > std::f32::consts::PI + 1e-3
                && !(is_stale[one] || is_stale[other] || rings[c].contains(&d))
                && mesh.normal(flipped[0]).dot(mesh.normal(flipped[1])) > 0.0
            {
                [mesh.triangles[one], mesh.triangles[other]] = flipped;
                [is_stale[one], is_stale[other]] = [true; 2];
                rings[c].push(d);
                rings[d].push(c);
            }
        }
        is_stale.contains(&true)
    }

    /// Moves each vertex halfway to the middle of its neighbours, and back onto the original.
    fn relax(&mut self, project: impl Fn(Vec3) -> Vec3, hems: &[[Vec3; 2]]) {
        let (rings, along_hems) = (self.mesh.rings(), along_hems(&self.mesh));
        let positions = &self.mesh.positions;
        let relaxed = positions.iter().enumerate().map(|(vertex, at)| {
            match (self.held[vertex], &along_hems[vertex][..]) {
                (Held::Inside, _) => {
                    let sum: Vec3 = rings[vertex].iter().map(|other| positions[*other]).sum();
                    project(at.midpoint(sum / rings[vertex].len() as f32))
                }
                (Held::Hem, [a, b]) => nearest_on(hems, at.midpoint(a.midpoint(*b))),
                _ => *at,
            }
        });
        self.mesh.positions = relaxed.collect();
    }
}

fn nearest_on(lines: &[[Vec3; 2]], point: Vec3) -> Vec3 {
    let feet = lines.iter().map(|&[a, b]| {
        a + (b - a) * ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)
    });
    let nearer =
        |a: &Vec3, b: &Vec3| point.distance_squared(*a).total_cmp(&point.distance_squared(*b));
    feet.min_by(nearer).unwrap_or(point)
}
