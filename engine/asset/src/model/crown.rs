//! Ambient occlusion and bent normals within a plant's crown. Its leaves are a turbid medium (Ross 1981):
//! a grid of their area per volume, through which light falls off by Beer and Lambert's law.

use std::f32::consts::PI;

use glam::{IVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::plant::is_leaf;
use crate::model::{AlphaMode, PbrMaterial, Submesh, Vertex, WrapMode};

/// Along the longest side of the model.
const CELLS: f32 = 20.0;
const RAYS: u32 = 48;
/// Leaves that face every way cast shadows of half their area.
const PROJECTED_SHARE: f32 = 0.5;

/// Values at the nodes of a lattice, with one to spare on each side of the model.
pub(super) struct Crown {
    corner: Vec3,
    spacing: f32,
    size: IVec3,
    /// Over all directions d, the means of T·d and of T, where T is the share of light that gets in.
    openness: Vec<Vec4>,
}

impl Crown {
    pub fn new(submeshes: &[Submesh], [min, max]: [Vec3; 2]) -> Self {
        let spacing = (max - min).max_element().max(1e-6) / CELLS;
        let size = ((max - min) / spacing).ceil().clamp(Vec3::ZERO, Vec3::splat(CELLS + 1.0));
        let size = size.as_ivec3() + 3;
        let openness = vec![Vec4::W; size.element_product() as usize];
        let mut crown = Self { corner: min - spacing, spacing, size, openness };
        let depths = crown.optical_depths(submeshes);
        if depths.iter().any(|depth| *depth > 0.0) {
            crown.openness = crown.trace(&depths);
        }
        crown
    }

    /// The first two bands of the spherical harmonics of the light that reaches a place. A surface with
    /// the normal n there gets the share w + 2 xyz · n of an even sky.
    pub fn openness(&self, position: Vec3) -> Vec4 {
        self.nodes_around(position).map(|(node, weight)| self.openness[node] * weight).sum()
    }

    fn index(&self, node: IVec3) -> Option<usize> {
        let is_inside = node.cmpge(IVec3::ZERO).all() && node.cmplt(self.size).all();
        is_inside.then(|| ((node.z * self.size.y + node.y) * self.size.x + node.x) as usize)
    }

    /// With their trilinear weights.
    fn nodes_around(&self, position: Vec3) -> impl Iterator<Item = (usize, f32)> {
        let last = self.size.as_vec3() - 1.001;
        let place = ((position - self.corner) / self.spacing).max(Vec3::ZERO).min(last);
        (0..8).filter_map(move |corner| {
            let side = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let weights = 1.0 - (side.as_vec3() - place.fract()).abs();
            Some((self.index(place.as_ivec3() + side)?, weights.element_product()))
        })
    }

    /// Of a step of one spacing at each node.
    fn optical_depths(&self, submeshes: &[Submesh]) -> Vec<f32> {
        let mut depths = vec![0.0; self.openness.len()];
        for Submesh { material, vertices, indices, .. } in submeshes {
            if !is_leaf(material.alpha, material.is_double_sided) {
                continue;
            }
            for triangle in indices.chunks_exact(3) {
                let corners = [0, 1, 2].map(|corner| &vertices[triangle[corner] as usize]);
                let [a, b, c] = corners.map(|vertex| vertex.position);
                let area = 0.5 * ((b - a) / self.spacing).cross((c - a) / self.spacing).length();
                let samples = (16.0 * area).clamp(3.0, 256.0) as u32;
                for weights in (0..samples).map(|sample| in_triangle(sample, samples)) {
                    let depth = PROJECTED_SHARE * area / samples as f32;
                    let depth = depth * f32::from(is_solid(material, corners, weights));
                    let position = a * weights.x + b * weights.y + c * weights.z;
                    self.nodes_around(position)
                        .for_each(|(node, weight)| depths[node] += depth * weight);
                }
            }
        }
        depths
    }

    fn trace(&self, depths: &[f32]) -> Vec<Vec4> {
        // A ray takes the same steps from every node.
        let rays = Vec::from_iter((0..RAYS).map(spiral_direction).map(|ray| {
            let step = |step: i32| (ray * (step as f32 + 0.5) + 0.5).floor().as_ivec3();
            (ray, Vec::from_iter((0..2 * self.size.max_element()).map(step)))
        }));
        let openness = |node: IVec3| {
            let light = rays.iter().map(|(ray, steps)| {
                let passed = steps.iter().map_while(|step| self.index(node + *step));
                ray.extend(1.0) * (-passed.map(|node| depths[node]).sum::<f32>()).exp()
            });
            light.sum::<Vec4>() / RAYS as f32
        };
        let IVec3 { x, y, .. } = self.size;
        let node = |index: i32| IVec3::new(index % x, index / x % y, index / (x * y));
        (0..depths.len() as i32).into_par_iter().map(node).map(openness).collect()
    }
}

/// Evenly spread over the sphere.
fn spiral_direction(index: u32) -> Vec3 {
    let rise = 1.0 - (2 * index + 1) as f32 / RAYS as f32;
    let level = Vec2::from_angle(index as f32 * PI * (3.0 - 5f32.sqrt()));
    let level = level * (1.0 - rise * rise).sqrt();
    Vec3::new(level.x, rise, level.y)
}

/// Barycentric coordinates, evenly spread.
fn in_triangle(index: u32, count: u32) -> Vec3 {
    let along = ((index as f32 + 0.5) / count as f32).sqrt();
    let across = (0.5 + 0.618_034 * index as f32).fract();
    Vec3::new(1.0 - along, along * across, along * (1.0 - across))
}

/// Whether a point of a triangle is left when it has been cut out.
fn is_solid(material: &PbrMaterial, corners: [&Vertex; 3], weights: Vec3) -> bool {
    let (AlphaMode::Mask(cutoff), Some(map)) = (material.alpha, &material.colour_map) else {
        return true;
    };
    let [a, b, c] = corners.map(|vertex| vertex.uvs[map.uv_set]);
    let uv = map.transform.transform_point2(a * weights.x + b * weights.y + c * weights.z);
    let size = map.texture.size();
    let [x, y] = [0, 1].map(|axis| {
        let place = match map.wrap[axis] {
            WrapMode::Repeat => uv[axis].rem_euclid(1.0),
            WrapMode::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
            WrapMode::Clamp => uv[axis],
        };
        ((place * size[axis] as f32) as u32).min(size[axis] - 1) as usize
    });
    let alpha = map.texture.texels()[y * size[0] as usize + x][3];
    f32::from(alpha) / 255.0 * material.colour.w >= cutoff
}
