//! Plain sheets of cloth, for the cloth solver to hang: a flag and a line of washing.

use std::collections::HashMap;

use glam::{Vec2, Vec3, vec2, vec3};

use crate::builtin::models::kit::{Surface, vertex};
use crate::model::{PbrMaterial, Triangles};

pub fn material() -> PbrMaterial {
    PbrMaterial { roughness: 0.95, is_double_sided: true, ..PbrMaterial::default() }
}

/// Adds a sheet of positions, texture coordinates and colours, with smooth normals.
pub fn weave(
    cloth: &mut Surface,
    columns: usize,
    points: impl Iterator<Item = (Vec3, Vec2, Vec3)>,
) {
    cloth.sheet(columns, points.map(|(at, uv, colour)| vertex(at, Vec3::ZERO, uv, colour)));
    let Triangles { vertices, corners } = &mut cloth.triangles;
    let (mut normals, key) = (HashMap::new(), |p: Vec3| (p + 0.0).to_array().map(f32::to_bits));
    for triangle in corners {
        let [a, b, c] = triangle.map(|index| vertices[index as usize].position);
        for corner in [a, b, c] {
            *normals.entry(key(corner)).or_insert(Vec3::ZERO) += (b - a).cross(c - a);
        }
    }
    for vertex in vertices {
        vertex.normal = normals.get(&key(vertex.position)).map_or(Vec3::Z, |sum| sum.normalize());
    }
}

/// A panel in the XY plane, of squares that are 5 cm wide, from its top left corner. `colour` is
/// given the column and the row, counted from there.
fn panel(cloth: &mut Surface, left: f32, size: [usize; 2], colour: impl Fn(usize, usize) -> Vec3) {
    let point = |index: usize| {
        let (column, row) = (index % (size[0] + 1), size[1] - index / (size[0] + 1));
        let at = vec2(column as f32, row as f32);
        let uv = at / vec2(size[0] as f32, size[1] as f32);
        (vec3(left + at.x / 20.0, -at.y / 20.0, 0.0), uv, colour(column, row))
    };
    weave(cloth, size[0] + 1, (0..(size[0] + 1) * (size[1] + 1)).map(point));
}

/// 1.5 by 1 m, with its hoist down from the origin. It bears a gold cross on red.
pub fn flag() -> Surface {
    let mut cloth = Surface::new(material());
    panel(&mut cloth, 0.0, [30, 20], |column, row| {
        let is_cross = column.abs_diff(10) < 2 || row.abs_diff(10) < 2;
        if is_cross { vec3(0.55, 0.38, 0.07) } else { vec3(0.33, 0.035, 0.03) }
    });
    cloth
}

/// Two sheets and two shirts that hang from the X axis, within 2 m of the origin.
pub fn washing() -> Surface {
    let (mut cloth, bleached) = (Surface::new(material()), vec3(0.55, 0.53, 0.47));
    panel(&mut cloth, -1.95, [20, 24], |_, row| {
        if matches!(row, 19 | 21) { vec3(0.12, 0.17, 0.28) } else { bleached }
    });
    shirt(&mut cloth, -0.85, vec3(0.16, 0.22, 0.32));
    panel(&mut cloth, 0.15, [16, 19], |column, _| {
        if column % 4 == 2 { vec3(0.36, 0.14, 0.09) } else { vec3(0.48, 0.41, 0.29) }
    });
    shirt(&mut cloth, 1.05, bleached);
    cloth
}

/// A panel less what lies round its sleeves and within its neck.
fn shirt(cloth: &mut Surface, left: f32, colour: Vec3) {
    let own = cloth.triangles.vertices.len() as u32;
    panel(cloth, left, [18, 15], |_, _| colour);
    let Triangles { vertices, corners } = &mut cloth.triangles;
    corners.retain(|triangle| {
        let middle = triangle.iter().map(|at| vertices[*at as usize].position).sum::<Vec3>() / 3.0;
        let (out, down) = ((middle.x - left - 0.45).abs(), -middle.y);
        let is_by_sleeve = (0.25..0.3).contains(&out) && down > 0.2;
        let is_past_cuff = out > 0.25 && down > 0.55;
        triangle[0] < own || !(is_by_sleeve || is_past_cuff || (out < 0.1 && down < 0.05))
    });
}
