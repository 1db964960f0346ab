//! A model's triangles at a scale, welded, with their attributes at any point.

use glam::{DVec3, I64Vec3, Vec3, Vec4};
use rainshadow_asset::model::{Model, Vertex};
use rainshadow_core::error::{Error, Result};
use rustc_hash::FxHashMap;

const MAX_TRIANGLES: u64 = 1_000_000;
/// Points are one within this share of the model's reach from its origin: a few steps of an `f32`.
const TOLERANCE: f64 = 2e-6;

pub struct SourceTriangle {
    pub submesh: u32,
    pub vertices: [Vertex; 3],
    /// Among the welded points.
    pub corners: [u32; 3],
}

pub struct Source {
    pub points: Vec<DVec3>,
    pub triangles: Vec<SourceTriangle>,
    /// In metres.
    pub tolerance: f64,
}

impl Source {
    pub fn check(model: &Model, scale: DVec3) -> Result<()> {
        if !scale.abs().to_array().iter().all(|factor| (1e-6..=1e6).contains(factor)) {
            let cause = format!("{scale} is out of range (1e-6 to 1e6, of either sign)");
            return Err(Error::argument("scale", cause));
        }
        if model.triangles() > MAX_TRIANGLES {
            let cause = format!("it has over {MAX_TRIANGLES} triangles, too many to fracture");
            return Err(Error::argument("model", cause));
        }
        Ok(())
    }

    /// Once it has been checked.
    pub fn new(model: &Model, scale: DVec3) -> Result<Self> {
        let (submeshes, factor) = (&model.data().submeshes, scale.as_vec3());
        let handedness = factor.signum().element_product();
        let place = |vertex: Vertex| Vertex {
            position: vertex.position * factor,
            normal: (vertex.normal / factor).normalize_or_zero(),
            tangent: ((Vec3::from_slice(&vertex.tangent) * factor).normalize_or_zero())
                .extend(vertex.tangent[3] * handedness)
                .into(),
            ..vertex
        };
        let mut reach = 1e-9_f32;
        for vertex in submeshes.iter().flat_map(|submesh| &submesh.vertices) {
            let position = vertex.position * factor;
            if !position.is_finite() {
                return Err(Error::argument("model", "a position is not finite"));
            }
            reach = reach.max(position.abs().max_element());
        }
        let tolerance = TOLERANCE * f64::from(reach);
        let mut source = Self { points: Vec::new(), triangles: Vec::new(), tolerance };
        let mut cells = FxHashMap::default();
        for (mesh, submesh) in submeshes.iter().zip(0..) {
            let placed = Vec::from_iter(mesh.vertices.iter().copied().map(place));
            let welded = placed.iter().map(|vertex| source.weld(vertex.position, &mut cells));
            let welded = Vec::from_iter(welded);
            for [a, b, c] in mesh.indices.as_chunks().0.iter().copied() {
                let order = if handedness < 0.0 { [a, c, b] } else { [a, b, c] };
                let corners @ [a, b, c] = order.map(|index| welded[index as usize]);
                if a != b && b != c && c != a {
                    let vertices = order.map(|index| placed[index as usize]);
                    source.triangles.push(SourceTriangle { submesh, vertices, corners });
                }
            }
        }
        Ok(source)
    }

    /// The number of the first point in the same cell of a fine grid, or in a cell near by.
    fn weld(&mut self, position: Vec3, cells: &mut FxHashMap<I64Vec3, u32>) -> u32 {
        let place = position.as_dvec3() / self.tolerance;
        let (own, low) = (place.round().as_i64vec3(), place.floor().as_i64vec3());
        let near = (0..8).map(|bits| low + I64Vec3::new(bits & 1, (bits >> 1) & 1, bits >> 2));
        [own].into_iter().chain(near).find_map(|cell| cells.get(&cell).copied()).unwrap_or_else(
            || {
                cells.insert(own, self.points.len() as u32);
                self.points.push(position.as_dvec3());
                self.points.len() as u32 - 1
            },
        )
    }
}

impl SourceTriangle {
    /// By barycentric interpolation, which carries on beyond its edges and off its plane.
    pub fn vertex_at(&self, point: DVec3) -> Vertex {
        let [a, b, c] = self.vertices.map(|vertex| vertex.position.as_dvec3() - point);
        let normal = (b - a).cross(c - a);
        let areas = DVec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), 0.0);
        let shares = Some(areas / normal.length_squared()).filter(|shares| shares.is_finite());
        let shares = shares.unwrap_or(DVec3::X).as_vec3();
        let blend = |read: &dyn Fn(&Vertex) -> Vec4| {
            let [a, b, c] = self.vertices.each_ref().map(read);
            c + (a - c) * shares.x + (b - c) * shares.y
        };
        let direction = |vector: Vec4| vector.truncate().normalize_or_zero();
        let uv =
            |set: usize| blend(&|it| it.uvs[set].extend(0.0).extend(0.0)).truncate().truncate();
        let colour = blend(&|it| it.colour.map(f32::from).into());
        Vertex {
            position: point.as_vec3(),
            normal: direction(blend(&|it| it.normal.extend(0.0))),
            tangent: (direction(blend(&|it| it.tangent.into())))
                .extend(self.vertices[0].tangent[3])
                .into(),
            uvs: [uv(0), uv(1)],
            colour: colour.round().to_array().map(|channel| channel as u16),
        }
    }

    /// Whether the other has the same material, and attributes that carry on from these.
    pub fn continues_into(&self, other: &Self) -> bool {
        let is_foreseen = |actual: &Vertex| {
            let own = self.vertex_at(actual.position.as_dvec3());
            own.normal.abs_diff_eq(actual.normal, 1e-4)
                && Vec4::from(own.tangent).abs_diff_eq(actual.tangent.into(), 1e-4)
                && own.uvs.iter().zip(actual.uvs).all(|(own, uv)| own.abs_diff_eq(uv, 1e-5))
                && own.colour.iter().zip(actual.colour).all(|(own, it)| own.abs_diff(it) <= 2)
        };
        self.submesh == other.submesh && other.vertices.iter().all(is_foreseen)
    }
}
