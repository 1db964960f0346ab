//! The pieces that generated models are made of.

use std::f32::consts::TAU;

use glam::{Affine2, DMat4, Quat, Vec2, Vec3};
use rainshadow_core::error::Result;
use rainshadow_core::math::Random;
use rainshadow_core::progress::Progress;

use crate::model::{
    AlphaMode, Model, ModelBuilder, PbrMaterial, TextureMap, Triangles, Vertex, WrapMode,
};
use crate::texture::Texture;

/// Triangles with one material.
pub(in crate::builtin) struct Surface {
    pub material: PbrMaterial,
    pub triangles: Triangles,
}

pub(super) fn map(texture: Option<Texture>, wrap: WrapMode) -> Option<TextureMap> {
    texture.map(|texture| TextureMap {
        texture,
        uv_set: 0,
        transform: Affine2::IDENTITY,
        wrap: [wrap; 2],
        is_blocky: false,
    })
}

/// `colour` is linear.
pub(in crate::builtin) fn vertex(position: Vec3, normal: Vec3, uv: Vec2, colour: Vec3) -> Vertex {
    let colour = (colour.extend(1.0) * 65_535.0).to_array().map(|value| value as u16);
    Vertex { normal, uvs: [uv; 2], colour, ..Vertex::at(position) }
}

pub(super) fn any_direction(random: &mut Random) -> Vec3 {
    let rise = random.between(-1.0, 1.0);
    level(random.between(0.0, TAU)) * (1.0 - rise * rise).sqrt() + Vec3::Y * rise
}

/// The level unit vector at an angle.
pub(super) fn level(radians: f32) -> Vec3 {
    Vec3::new(radians.cos(), 0.0, radians.sin())
}

impl Surface {
    pub fn new(material: PbrMaterial) -> Self {
        Self { material, triangles: Triangles { vertices: Vec::new(), corners: Vec::new() } }
    }

    /// With a built-in material.
    pub fn of(name: &str, progress: &Progress) -> Result<Self> {
        let maps = super::super::material(name, progress)?.0;
        let [colour_map, normal_map] =
            [maps.albedo, maps.normal].map(|texture| map(texture, WrapMode::Repeat));
        Ok(Self::new(PbrMaterial {
            colour_map,
            normal_map,
            roughness: 0.85,
            ..PbrMaterial::default()
        }))
    }

    /// For cards that show a built-in spray of leaves.
    pub fn leaves(spray: &str, progress: &Progress) -> Result<Self> {
        let [colour] = super::super::shared_textures(spray, progress)?;
        let colour_map = map(Some(colour), WrapMode::Clamp);
        Ok(Self::new(PbrMaterial {
            colour_map,
            alpha: AlphaMode::Mask(0.5),
            ..Self::blades().material
        }))
    }

    /// For thin things whose colours are their vertices'.
    pub fn blades() -> Self {
        Self::new(PbrMaterial { roughness: 0.8, is_double_sided: true, ..PbrMaterial::default() })
    }

    /// An empty one of the same material.
    pub fn alike(&self) -> Self {
        Self::new(self.material.clone())
    }

    /// Multiplies the colour of the whole.
    pub fn tinted(mut self, tint: [f32; 3]) -> Self {
        self.material.colour *= Vec3::from(tint).extend(1.0);
        self
    }

    /// Colours the vertices of what `build` adds.
    pub fn painted(&mut self, colour: Vec3, build: impl FnOnce(&mut Self)) {
        let first = self.triangles.vertices.len();
        build(self);
        let colour = vertex(Vec3::ZERO, Vec3::Y, Vec2::ZERO, colour).colour;
        self.triangles.vertices[first..].iter_mut().for_each(|vertex| vertex.colour = colour);
    }

    /// Turns and moves what `build` adds.
    pub fn placed(&mut self, turn: Quat, place: Vec3, build: impl FnOnce(&mut Self)) {
        let first = self.triangles.vertices.len();
        build(self);
        for vertex in &mut self.triangles.vertices[first..] {
            (vertex.position, vertex.normal) =
                (turn * vertex.position + place, turn * vertex.normal);
        }
    }

    /// A square timber between two points.
    pub fn beam(&mut self, from: Vec3, to: Vec3, width: f32) {
        let along = (to - from).normalize();
        let side = along.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::X) * width;
        let other = side.cross(along);
        self.block(from - (side + other) / 2.0, [side, to - from, other]);
    }

    /// What a lathe makes of heights, each with its radius.
    pub fn turned(&mut self, foot: Vec3, outline: &[(f32, f32)], sides: usize) {
        let path = Vec::from_iter(outline.iter().map(|(y, radius)| (foot + Vec3::Y * *y, *radius)));
        self.tube(&path, sides, 0.0, |_| Vec3::ONE);
    }

    /// Scales the colour of every vertex so far.
    pub fn shade(&mut self, factor: impl Fn(Vec3) -> f32) {
        self.darken(|vertex| factor(vertex.position));
    }

    /// Darkens what faces the middle of a room, which no sun has bleached.
    pub fn shade_inside(&mut self, middle: Vec3, factor: f32) {
        let faces_in = |vertex: &Vertex| vertex.normal.dot(middle - vertex.position) > 0.0;
        self.darken(|vertex| if faces_in(vertex) { factor } else { 1.0 });
    }

    fn darken(&mut self, factor: impl Fn(&Vertex) -> f32) {
        for vertex in &mut self.triangles.vertices {
            let factor = factor(vertex);
            vertex.colour[..3]
                .iter_mut()
                .for_each(|part| *part = (f32::from(*part) * factor) as u16);
        }
    }

    /// Joins rows of `columns` vertices. Seen from the front, rows go up and columns go right.
    pub fn sheet(&mut self, columns: usize, vertices: impl IntoIterator<Item = Vertex>) {
        let Triangles { vertices: all, corners } = &mut self.triangles;
        let first = all.len();
        all.extend(vertices);
        for at in (first..all.len() - columns).filter(|at| (at - first + 1) % columns != 0) {
            let quad = [at, at + 1, at + columns + 1, at + columns];
            for triangle in [[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]] {
                let [a, b, c] = triangle.map(|index| all[index].position);
                corners.extend(
                    (a != b && b != c && a != c).then(|| triangle.map(|index| index as u32)),
                );
            }
        }
    }

    /// A limb through points that each have a radius. `ribs` is how far every other side sinks in.
    pub fn tube(
        &mut self,
        path: &[(Vec3, f32)],
        sides: usize,
        ribs: f32,
        colour: impl Fn(Vec3) -> Vec3,
    ) {
        let (mut vertices, mut along) = (Vec::new(), 0.0);
        let mut across = (path[1].0 - path[0].0).normalize().any_orthonormal_vector();
        let wraps = (TAU * path[0].1).ceil();
        for (index, (centre, radius)) in path.iter().copied().enumerate() {
            let (before, after) =
                (path[index.saturating_sub(1)], path[(index + 1).min(path.len() - 1)]);
            let axis = (after.0 - before.0).normalize();
            let taper = (before.1 - after.1) / after.0.distance(before.0);
            (across, along) =
                (across.reject_from(axis).normalize(), along + centre.distance(before.0));
            for side in 0..=sides {
                let (share, sunk) = (side as f32 / sides as f32, ribs * (side % 2) as f32);
                let out = across * (TAU * share.fract()).cos()
                    + axis.cross(across) * (TAU * share.fract()).sin();
                let position = centre + out * radius * (1.0 - sunk);
                let shade = colour(position) * (1.0 - 3.0 * sunk);
                vertices.push(vertex(
                    position,
                    (out + axis * taper).normalize(),
                    Vec2::new(share * wraps, -along),
                    shade,
                ));
            }
        }
        self.sheet(sides + 1, vertices);
    }

    /// A ribbon along a path, `half_width` each way, with its picture's bottom at the start. `dress`
    /// gives the normal and the colour at a place.
    pub fn card(&mut self, path: &[Vec3], half_width: Vec3, dress: impl Fn(Vec3) -> (Vec3, Vec3)) {
        let corner = |index: usize| {
            let (row, side) = (index / 2, (index % 2) as f32);
            let position = path[row] + half_width * (2.0 * side - 1.0);
            let (normal, colour) = dress(position);
            vertex(
                position,
                normal,
                Vec2::new(side, 1.0 - row as f32 / (path.len() - 1) as f32),
                colour,
            )
        };
        self.sheet(2, (0..2 * path.len()).map(corner));
    }

    /// A box from a corner along three right-handed edges. Its texture spans 2 m.
    pub fn block(&mut self, corner: Vec3, [x, y, z]: [Vec3; 3]) {
        for (start, right, up) in [
            (z, x, y),
            (x, -x, y),
            (x + z, -z, y),
            (Vec3::ZERO, z, y),
            (y + z, x, -z),
            (Vec3::ZERO, x, z),
        ] {
            self.face([Vec3::ZERO, right, up, right + up].map(|offset| corner + start + offset));
        }
    }

    /// Bottom left, bottom right, top left and top right. Its texture spans 2 m.
    pub fn face(&mut self, corners: [Vec3; 4]) {
        let right = (corners[1] - corners[0]).normalize();
        let normal = right.cross(corners[2] - corners[0]).normalize();
        let uv = |position: Vec3| {
            Vec2::new(position.dot(right), position.dot(right.cross(normal))) / 2.0
        };
        self.sheet(2, corners.map(|position| vertex(position, normal, uv(position), Vec3::ONE)));
    }
}

pub(super) fn assemble(surfaces: impl IntoIterator<Item = Surface>) -> Result<Model> {
    let mut builder = ModelBuilder::default();
    let mut surfaces =
        surfaces.into_iter().filter(|own| !own.triangles.corners.is_empty()).enumerate();
    let added = surfaces.try_for_each(|(key, surface)| {
        builder.add(Some(key), &surface.material, &surface.triangles, DMat4::IDENTITY)
    });
    added
        .and_then(|()| builder.finish())
        .map_err(|cause| rainshadow_core::error::Error::argument("model", cause))
}
