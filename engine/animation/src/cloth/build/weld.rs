//! Welding: joins the vertices that seams, texture charts and materials keep apart.

use std::collections::HashMap;

use glam::{I64Vec3, U16Vec4, Vec3, Vec4};
use rainshadow_asset::model::{Submesh, Vertex};

use crate::surface::Surface;

pub struct Welded {
    pub surface: Surface,
    pub colours: Vec<Vec4>,
}

pub fn colour_of(vertex: &Vertex) -> Vec4 {
    U16Vec4::from(vertex.colour).as_vec4() / f32::from(u16::MAX)
}

/// `distance` is above zero.
pub fn weld<'a>(submeshes: impl Iterator<Item = &'a Submesh>, distance: f32) -> Welded {
    let (mut surface, mut colours) = (Surface::default(), Vec::new());
    let mut grid = HashMap::<I64Vec3, Vec<u32>>::new();
    // Cells are twice as wide as the distance, so a ball of that radius touches at most eight.
    let cell = |point: Vec3| (point / (2.0 * distance)).floor().as_i64vec3();
    for submesh in submeshes {
        let numbers = Vec::from_iter(submesh.vertices.iter().map(|vertex| {
            let point = vertex.position;
            let first = cell(point - distance);
            let cells =
                (0..8).map(|at| first.saturating_add([at & 1, (at >> 1) & 1, at >> 2].into()));
            let mut near = cells.filter_map(|cell| grid.get(&cell)).flatten().copied();
            let known = near.find(|at| surface.positions[*at as usize].distance(point) <= distance);
            known.unwrap_or_else(|| {
                let number = surface.positions.len() as u32;
                surface.positions.push(point);
                colours.push(colour_of(vertex));
                grid.entry(cell(point)).or_default().push(number);
                number
            })
        }));
        let triangles = submesh.indices.as_chunks::<3>().0.iter();
        surface.triangles.extend(triangles.map(|corners| corners.map(|at| numbers[at as usize])));
    }
    let colours = surface.tidy().into_iter().map(|vertex| colours[vertex]).collect();
    Welded { surface, colours }
}
