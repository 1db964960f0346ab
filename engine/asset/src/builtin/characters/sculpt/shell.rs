//! A triangle mesh that is tailored: cut along the zero of a field, simplified, and hemmed.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Point {
    pub position: Vec3,
    pub normal: Vec3,
    pub colour: Vec3,
}

#[derive(Default)]
pub struct Shell {
    pub points: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
}

impl Shell {
    /// Splits each edge over which `field` changes sign. Returns the field at each point.
    pub fn cut(&mut self, field: impl Fn(Vec3) -> f32) -> Vec<f32> {
        let mut values = Vec::from_iter(self.points.iter().map(|point| field(point.position)));
        let (mut open, mut splits) = (std::mem::take(&mut self.triangles), HashMap::new());
        while let Some([a, b, c]) = open.pop() {
            let is_crossed = |[a, b, _]: &[u32; 3]| values[*a as usize] * values[*b as usize] < 0.0;
            let Some([a, b, c]) = [[a, b, c], [b, c, a], [c, a, b]].into_iter().find(is_crossed)
            else {
                self.triangles.push([a, b, c]);
                continue;
            };
            let split = *splits.entry((a.min(b), a.max(b))).or_insert_with(|| {
                let [from, to] = [a, b].map(|end| self.points[end as usize]);
                let share = values[a as usize] / (values[a as usize] - values[b as usize]);
                values.push(0.0);
                self.points.push(Point {
                    position: from.position.lerp(to.position, share),
                    normal: from.normal.lerp(to.normal, share).normalize_or(from.normal),
                    colour: from.colour.lerp(to.colour, share),
                });
                self.points.len() as u32 - 1
            });
            open.extend([[a, split, c], [split, b, c]]);
        }
        values
    }

    /// Keeps what lies where `field` is negative.
    pub fn clip(&mut self, field: impl Fn(Vec3) -> f32) {
        let values = self.cut(field);
        self.triangles.retain(|triangle| triangle.iter().any(|at| values[*at as usize] < 0.0));
        self.drop_unused();
    }

    /// Recolours what lies where `field` is negative, with a sharp edge.
    pub fn dye(&mut self, field: impl Fn(Vec3) -> f32, colour: impl Fn(Vec3) -> Vec3) {
        let (values, count) = (self.cut(field), self.points.len());
        self.points.extend_from_within(..);
        self.points[count..].iter_mut().for_each(|point| point.colour = colour(point.position));
        for triangle in &mut self.triangles {
            if triangle.iter().any(|at| values[*at as usize] < 0.0) {
                *triangle = triangle.map(|at| at + count as u32);
            }
        }
        self.drop_unused();
    }

    /// Quadric edge collapse that minds normals and colours, and keeps triangles even so that they bend well.
    pub fn simplify(&mut self, triangles: usize) {
        let positions =
            VertexDataAdapter::new(bytemuck::cast_slice(&self.points), size_of::<Point>(), 0)
                .expect("the stride is the point's size");
        // The root of a colour is nearer to how it is seen.
        let attributes = self.points.iter().map(|at| [at.normal, at.colour.map(f32::sqrt)]);
        let indices = meshopt::simplify_with_attributes_and_locks(
            self.triangles.as_flattened(),
            &positions,
            bytemuck::cast_slice(&Vec::from_iter(attributes)),
            &[0.25, 0.25, 0.25, 1.0, 1.0, 1.0],
            size_of::<[Vec3; 2]>(),
            &vec![false; self.points.len()],
            3 * triangles,
            1.0,
            SimplifyOptions::RegularizeLight,
            None,
        );
        self.triangles = indices.as_chunks().0.to_vec();
        self.drop_unused();
    }

    /// Turns the open edges that `is_hemmed` picks inwards, which gives cloth a thickness.
    pub fn hem(&mut self, depth: f32, is_hemmed: impl Fn(Vec3) -> bool) {
        let edges = self.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let edges = Vec::from_iter(edges);
        let (all, mut turned) = (HashSet::<_>::from_iter(edges.iter().copied()), HashMap::new());
        for (a, b) in edges.into_iter().filter(|(a, b)| !all.contains(&(*b, *a))) {
            let [from, to] = [a, b].map(|end| self.points[end as usize].position);
            if !is_hemmed(from) || !is_hemmed(to) {
                continue;
            }
            let [under_a, under_b] = [a, b].map(|end| {
                *turned.entry(end).or_insert_with(|| {
                    let Point { position, normal, colour } = self.points[end as usize];
                    self.points.push(Point {
                        position: position - normal * depth,
                        normal: (normal + 2.0 * (to - from).cross(normal).normalize_or_zero())
                            .normalize(),
                        colour: colour * 0.6,
                    });
                    self.points.len() as u32 - 1
                })
            });
            self.triangles.extend([[b, a, under_a], [b, under_a, under_b]]);
        }
    }

    fn drop_unused(&mut self) {
        let indices = self.triangles.as_flattened_mut();
        let (mut kept, mut places) = (Vec::new(), vec![None; self.points.len()]);
        for index in indices {
            *index = *places[*index as usize].get_or_insert_with(|| {
                kept.push(self.points[*index as usize]);
                kept.len() as u32 - 1
            });
        }
        self.points = kept;
    }
}
