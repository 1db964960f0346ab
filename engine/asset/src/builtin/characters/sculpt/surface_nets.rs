//! Meshes a distance field by naive surface nets (Gibson), visiting only the cells that an octree
//! finds near the surface.

use std::collections::HashMap;

use glam::{IVec3, Vec3};

use super::field::probe;
use super::shell::{Point, Shell};

/// Everything lies within this of the origin, in metres.
const REACH: f32 = 2.2;
/// How much a blended or displaced field may overstate a distance.
const SLACK: f32 = 1.5;

/// The surface of `shape`, at least wherever `region` is negative.
pub fn mesh(shape: &dyn Fn(Vec3) -> f32, region: &dyn Fn(Vec3) -> f32, cell: f32) -> Shell {
    let mut samples = HashMap::new();
    let (mut shell, mut vertex_in, mut crossings) = (Shell::default(), HashMap::new(), Vec::new());
    for at in cells_near(shape, region, cell) {
        let values: [f32; 8] = std::array::from_fn(|index| {
            let place = at + corner(index);
            *samples.entry(place).or_insert_with(|| shape(place.as_vec3() * cell))
        });
        let (mut sum, mut count) = (Vec3::ZERO, 0.0);
        for (from, axis) in (0..8).flat_map(|from| [0, 1, 2].map(|axis| (from, axis))) {
            let to = from | 1 << axis;
            if (values[from] < 0.0) != (values[to] < 0.0) {
                let share = values[from] / (values[from] - values[to]);
                sum += corner(from).as_vec3() + Vec3::AXES[axis] * share;
                count += 1.0;
                crossings.extend((from == 0).then_some((at, axis, values[0] < 0.0)));
            }
        }
        if count > 0.0 {
            let position = (at.as_vec3() + sum / count) * cell;
            let normal = probe(shape, position, 0.4 * cell).1.normalize_or(Vec3::Y);
            vertex_in.insert(at, shell.points.len() as u32);
            shell.points.push(Point { position, normal, colour: Vec3::ONE });
        }
    }
    // Each edge that the surface crosses gives a quad between the four cells round it.
    for (at, axis, is_leaving) in crossings {
        let [u, v] = [1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
        let quad = [at, at - u, at - u - v, at - v].map(|cell| vertex_in.get(&cell).copied());
        if let [Some(a), Some(b), Some(c), Some(d)] = quad {
            let (b, d) = if is_leaving { (b, d) } else { (d, b) };
            shell.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
    shell
}

fn corner(index: usize) -> IVec3 {
    (IVec3::splat(index as i32) >> IVec3::new(0, 1, 2)) & 1
}

fn cells_near(shape: &dyn Fn(Vec3) -> f32, region: &dyn Fn(Vec3) -> f32, cell: f32) -> Vec<IVec3> {
    let half = ((REACH / cell) as u32).next_power_of_two() as i32;
    let (mut cells, mut open) = (Vec::new(), vec![(IVec3::splat(-half), 2 * half)]);
    while let Some((least, size)) = open.pop() {
        let centre = (least.as_vec3() + size as f32 / 2.0) * cell;
        let radius = SLACK * 0.87 * size as f32 * cell;
        if region(centre) > radius + 2.0 * cell || shape(centre).abs() > radius {
            continue;
        }
        let children = (0..8).map(|index| least + corner(index) * (size / 2));
        if size == 2 {
            cells.extend(children);
        } else {
            open.extend(children.map(|child| (child, size / 2)));
        }
    }
    cells
}
