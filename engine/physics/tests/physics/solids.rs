//! Models whose volumes are known, and the checks that every fracture must pass.

use std::collections::HashMap;
use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec2, Vec3};
use rainshadow_asset::model::{Model, Submesh, Vertex};
use rainshadow_core::math::Random;
use rainshadow_physics::FractureRecipe;
use rainshadow_physics::internals::{Fracture, PieceShape};

pub type Triangles = Vec<[Vec3; 3]>;

/// The attributes of every model here are this function of the position.
pub fn painted(position: Vec3) -> Vertex {
    let uv = Vec2::new(position.x + position.z, position.y);
    Vertex { uvs: [uv, -2.0 * uv], colour: [9000, 500, 60_000, 65_535], ..Vertex::at(position) }
}

/// With a submesh for each list.
pub fn model(parts: &[Triangles]) -> Model {
    let submesh = |triangles: &Triangles| {
        let vertices = triangles.iter().flat_map(|[a, b, c]| {
            let normal = (b - a).cross(c - a).normalize_or_zero();
            [*a, *b, *c].map(|corner| Vertex { normal, ..painted(corner) })
        });
        let (material, centre, lods) = Default::default();
        let indices = (0..3 * triangles.len() as u32).collect();
        Submesh { material, vertices: vertices.collect(), indices, centre, lods }
    };
    Model::from_submeshes(parts.iter().map(submesh).collect(), [Vec3::ZERO; 2])
}

pub fn cuboid(min: [f32; 3], max: [f32; 3]) -> Triangles {
    let corner = |bits: usize| Vec3::from([0, 1, 2].map(|at| [min, max][(bits >> at) & 1][at]));
    [[1, 3, 7, 5], [0, 4, 6, 2], [2, 6, 7, 3], [0, 1, 5, 4], [4, 5, 7, 6], [0, 2, 3, 1]]
        .into_iter()
        .flat_map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)])
        .collect()
}

pub fn cube() -> Model {
    model(&[cuboid([-0.5; 3], [0.5; 3])])
}

pub fn inside_out(triangles: Triangles) -> Triangles {
    triangles.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

fn lattice(side: usize, point: impl Fn(usize, usize) -> Vec3) -> Triangles {
    let quad = |at: usize| {
        let [a, b, c, d] =
            [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(u, v)| point(at % side + u, at / side + v));
        [[a, b, c], [a, c, d]]
    };
    (0..side * side).flat_map(quad).collect()
}

/// A ball, whose radii are drawn from `least` to 1.
pub fn ball(random: &mut Random, side: usize, least: f32) -> Triangles {
    let radii = Vec::from_iter((0..side * side).map(|_| random.between(least, 1.0)));
    lattice(side, |round, down| {
        let level = Vec2::from_angle(TAU * (round % side) as f32 / side as f32);
        let (out, up) = (PI * down as f32 / side as f32).sin_cos();
        match down % side {
            0 => Vec3::Y * up,
            _ => Vec3::new(level.x * out, up, level.y * out) * radii[down * side + round % side],
        }
    })
}

/// It lies round the Y axis, with radii of 1 and 0.3.
pub fn torus() -> Triangles {
    lattice(16, |tube, round| {
        let [tube, round] = [tube, round].map(|at| Vec2::from_angle(TAU * (at % 16) as f32 / 16.0));
        Vec3::new(round.x, 0.0, round.y) * (1.0 + 0.3 * tube.x) + Vec3::Y * 0.3 * tube.y
    })
}

/// The skin of a random set of cubes, with flat inner corners, cavities and edges that only touch.
pub fn voxels(random: &mut Random) -> Triangles {
    let cell = |at: usize| [at % 4, at / 4 % 4, at / 16].map(|place| place as f32);
    let cells = Vec::from_iter((0..64).map(cell).filter(|_| random.unit() < 0.7));
    let skin = |low: &[f32; 3]| {
        cuboid(*low, low.map(|place| place + 1.0))
            .into_iter()
            .filter(|[a, b, c]| {
                !cells.contains(&(Vec3::from(*low) + (b - a).cross(c - a)).to_array())
            })
            .collect::<Triangles>()
    };
    cells.iter().flat_map(skin).collect()
}

pub fn volume(triangles: &[[Vec3; 3]]) -> f64 {
    let wide = triangles.iter().map(|corners| corners.map(|corner| corner.as_dvec3()));
    wide.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

pub fn recipe(steps: &str) -> FractureRecipe {
    FractureRecipe::parse(&format!("format = 1\nsteps = [{steps}]"), "a.toml".as_ref()).unwrap()
}

pub fn broken(model: &Model, steps: &str) -> Fracture {
    Fracture::new(model, DVec3::ONE, &recipe(steps)).unwrap()
}

pub fn volumes(fracture: &Fracture) -> Vec<f64> {
    fracture.pieces().iter().map(|piece| fracture.shape_of(piece).mass().volume).collect()
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected.abs(), "{found} is not {expected}");
}

/// Each edge is run as often one way as the other.
pub fn assert_closed(shape: &PieceShape) {
    let mut balance = HashMap::<_, i32>::new();
    for (corners, ..) in shape.triangles() {
        let [a, b, c] = corners.map(|corner| shape.vertices()[corner as usize].position);
        for ends in [[a, b], [b, c], [c, a]] {
            let [from, to] = ends.map(|end| end.to_array().map(f32::to_bits));
            *balance.entry([from, to]).or_default() += 1;
            *balance.entry([to, from]).or_default() -= 1;
        }
    }
    assert!(balance.values().all(|count| *count == 0), "a piece is not closed");
}

/// Checks that each piece is closed, has the volume that it claims, lies in its hull, and has caps
/// that face out. Returns the whole volume.
pub fn checked_volume(fracture: &Fracture) -> f64 {
    for shape in fracture.shapes() {
        let mut triangles = Vec::new();
        for (corners, _, is_inner) in shape.triangles() {
            let vertices = corners.map(|corner| shape.vertices()[corner as usize]);
            let [a, b, c] = vertices.map(|vertex| vertex.position);
            assert!(!is_inner || (b - a).cross(c - a).dot(vertices[0].normal) > -1e-4);
            triangles.push([a, b, c]);
        }
        assert_closed(shape);
        let own = shape.mass().volume;
        assert!(own > 0.0 && (volume(&triangles) - own).abs() < 1e-4 * own + 1e-7);
        for direction in [DVec3::X, DVec3::NEG_Y, DVec3::new(0.5, 0.6, -0.6), -DVec3::ONE] {
            let corners = shape.hull().points().iter();
            let reach = corners.map(|point| point.dot(direction)).fold(f64::MIN, f64::max);
            let mut points = shape.vertices().iter().map(|vertex| vertex.position.as_dvec3());
            assert!(points.all(|point| point.dot(direction) < reach + 1e-3));
        }
    }
    volumes(fracture).iter().sum()
}
