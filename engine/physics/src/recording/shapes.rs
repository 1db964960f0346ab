//! The solver's shapes as triangles. Each is stored once, however many bodies have it.

use glam::{DVec3, Vec3};
use rainshadow_core::codec::{Parsed, Reader, Writer};
use rapier3d_f64::math::Pose;
use rapier3d_f64::parry::shape::{HeightField, Shape, SharedShape, TypedShape};

use super::blocks::check_room;

const MAX_TRIANGLES: usize = 1 << 22;
/// Round shapes have this many sides.
const SIDES: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordedShapeKind {
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Hull,
    Mesh,
    Heightfield,
    /// It is shown as the box round it.
    Other,
}

impl RecordedShapeKind {
    /// In the order of their stored numbers.
    pub const ALL: [Self; 8] = {
        use RecordedShapeKind::{Box, Capsule, Cylinder, Heightfield, Hull, Mesh, Other, Sphere};
        [Box, Sphere, Capsule, Cylinder, Hull, Mesh, Heightfield, Other]
    };
}

#[derive(Clone, Debug, PartialEq)]
pub struct RecordedShape {
    pub kind: RecordedShapeKind,
    pub vertices: Vec<Vec3>,
    /// Three to a triangle.
    pub indices: Vec<u32>,
}

impl RecordedShape {
    pub(super) fn of(shape: &dyn Shape) -> Self {
        use RecordedShapeKind as Kind;
        let (kind, (vertices, triangles)) = match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => (Kind::Box, cuboid.to_trimesh()),
            TypedShape::Ball(ball) => (Kind::Sphere, ball.to_trimesh(SIDES, SIDES / 2)),
            TypedShape::Capsule(capsule) => (Kind::Capsule, capsule.to_trimesh(SIDES, SIDES / 2)),
            TypedShape::Cylinder(cylinder) => (Kind::Cylinder, cylinder.to_trimesh(SIDES)),
            TypedShape::ConvexPolyhedron(hull) => (Kind::Hull, hull.to_trimesh()),
            TypedShape::HeightField(field) => (Kind::Heightfield, grid_of(field)),
            TypedShape::TriMesh(mesh) if mesh.indices().len() < MAX_TRIANGLES => {
                (Kind::Mesh, (mesh.vertices().to_vec(), mesh.indices().to_vec()))
            }
            _ => (Kind::Other, shape.compute_local_aabb().to_trimesh()),
        };
        let vertices = vertices.into_iter().map(DVec3::as_vec3).collect();
        Self { kind, vertices, indices: triangles.into_flattened() }
    }

    pub(super) fn write(&self, to: &mut Writer) {
        to.put(self.kind as u32);
        to.list(&self.vertices);
        to.list(&self.indices);
    }

    pub(super) fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        let (kind, vertices) = (*from.pick(&RecordedShapeKind::ALL)?, from.list()?);
        let indices = from.indices(vertices.len())?;
        check_room(indices.len() / 3, MAX_TRIANGLES, "triangles")?;
        Ok(Self { kind, vertices, indices })
    }
}

/// The shapes of a compound, or else the shape itself.
pub fn parts_of(shape: &SharedShape) -> Vec<(Pose, SharedShape)> {
    let alone = || vec![(Pose::IDENTITY, shape.clone())];
    shape.as_compound().map_or_else(alone, |compound| compound.shapes().to_vec())
}

/// With its vertices shared, where parry would give each triangle three of its own. Holes stay open.
fn grid_of(field: &HeightField) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let (rows, columns) = field.num_cells_ij();
    let vertex = |column, row| {
        let height = field.heights()[(row, column)] * field.scale().y;
        DVec3::new(field.x_at(column), height, field.z_at(row))
    };
    // parry numbers the vertices down each column.
    let vertices = (0..=columns).flat_map(|column| (0..=rows).map(move |row| vertex(column, row)));
    let cells = (0..columns).flat_map(|column| (0..rows).map(move |row| (row, column)));
    let halves =
        cells.flat_map(|(row, column)| <[_; 2]>::from(field.triangles_vids_at(row, column)));
    (vertices.collect(), halves.flatten().collect())
}

#[cfg(test)]
mod tests {
    use rapier3d_f64::parry::shape::HeightFieldCellStatus;
    use rapier3d_f64::parry::utils::Array2;

    use super::*;

    #[test]
    fn a_heightfield_has_the_triangles_that_collide_and_none_in_a_hole() {
        let heights =
            Array2::new(3, 5, (0..15).map(|place| f64::from(place * place % 7)).collect());
        let mut field = HeightField::new(heights, DVec3::new(8.0, 2.0, 4.0));
        field.set_cell_status(1, 2, HeightFieldCellStatus::CELL_REMOVED);
        let shape = RecordedShape::of(&field);
        let corners = shape.indices.iter().map(|index| shape.vertices[*index as usize]);
        let recorded = Vec::from_iter(corners.map(|corner| corner.as_dvec3()));
        assert_eq!(recorded.len(), 14 * 3);
        assert!(
            field.triangles().all(|it| recorded.chunks(3).any(|own| own == [it.a, it.b, it.c]))
        );
    }
}
