//! Meshes a distance field by naive surface nets (Gibson), visiting only the cells that an octree
//! finds near the surface.

use glam::{IVec3, Vec3};

use super::shell::{Point, Shell};

/// Everything lies within this of the origin, in metres.
const REACH: f32 = 2.2;
/// How much a blended or displaced field may overstate a distance.
const SLACK: f32 = 1.25;

/// The surface of `shape`, at least wherever `region` is negative.
pub fn mesh(shape: &dyn Fn(Vec3) -> f32, region: &dyn Fn(Vec3) -> f32, cell: f32) -> Shell {
    let cells = cells_near(shape, region, cell);
    let least = cells.iter().copied().reduce(IVec3::min).unwrap_or_default() - 1;
    let size = cells.iter().copied().reduce(IVec3::max).unwrap_or_default() + 2 - least;
    let slot = |at: IVec3| (at - least).dot(IVec3::new(1, size.x, size.x * size.y)) as usize;
    let mut samples = vec![f32::NAN; size.element_product() as usize];
    let mut vertex_in = vec![None; samples.len()];
    let (mut shell, mut crossings) = (Shell::default(), Vec::new());
    for at in cells {
        let mut values = [0.0; 8];
        for (index, value) in values.iter_mut().enumerate() {
            let sample = &mut samples[slot(at + corner(index))];
            if sample.is_nan() {
                *sample = shape((at + corner(index)).as_vec3() * cell);
            }
            *value = *sample;
        }
        if values.iter().all(|value| (*value < 0.0) == (values[0] < 0.0)) {
            continue;
        }
        let (mut sum, mut count, mut gradient) = (Vec3::ZERO, 0.0, Vec3::ZERO);
        for (from, axis) in (0..8).flat_map(|from| [0, 1, 2].map(|axis| (from, axis))) {
            let to = from | 1 << axis;
            gradient[axis] += values[to] - values[from];
            if (values[from] < 0.0) != (values[to] < 0.0) {
                let share = values[from] / (values[from] - values[to]);
                sum += corner(from).as_vec3() + Vec3::AXES[axis] * share;
                count += 1.0;
                crossings.extend((from == 0).then_some((at, axis, values[0] < 0.0)));
            }
        }
        let (position, normal) =
            ((at.as_vec3() + sum / count) * cell, gradient.normalize_or(Vec3::Y));
        vertex_in[slot(at)] = Some(shell.points.len() as u32);
        shell.points.push(Point { position, normal, colour: Vec3::ONE });
    }
    // Each edge that the surface crosses gives a quad between the four cells round it.
    for (at, axis, is_leaving) in crossings {
        let [u, v] = [1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
        let quad = [at, at - u, at - u - v, at - v].map(|cell| vertex_in[slot(cell)]);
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
