//! The triangles of a glTF file, for mesh decals.

use glam::{Mat3, Mat4, Vec2, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::Source;
use gltf::{Accessor, Gltf, Node, Primitive, Semantic};

use super::{Result, damaged};
use crate::decals::Mesh;

const MAX_VERTICES: usize = 6_000_000;
const MAX_NODES: usize = 100_000;

#[derive(Default)]
struct Triangles {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
}

/// `sibling` reads a file that the glTF names.
pub(crate) fn mesh(
    bytes: &[u8],
    sibling: impl Fn(&str) -> crate::error::Result<Vec<u8>>,
) -> Result<Mesh> {
    let Gltf { document, mut blob } = parse(bytes)?;
    let mut buffers = Vec::new();
    for buffer in document.buffers() {
        buffers.push(match buffer.source() {
            Source::Bin => blob.take().ok_or("its binary chunk is missing")?,
            Source::Uri(uri) if uri.starts_with("data:") => {
                return Err("its data is embedded as text; export it as .glb".into());
            }
            Source::Uri(uri) => {
                sibling(&uri.replace("%20", " ")).map_err(|error| error.to_string())?
            }
        });
    }
    let scene =
        document.default_scene().or_else(|| document.scenes().next()).ok_or("it has no scene")?;
    let mut pending: Vec<(Node<'_>, Mat4)> =
        scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut triangles, mut visited) = (Triangles::default(), 0);
    while let Some((node, parent)) = pending.pop() {
        visited += 1;
        if visited + pending.len() > MAX_NODES {
            return Err(format!("its scene has a cycle, or more than {MAX_NODES} nodes"));
        }
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            triangles
                .add(&primitive, transform, &buffers)
                .map_err(|cause| format!("node {}: {cause}", node.index()))?;
        }
        pending.extend(node.children().map(|child| (child, transform)));
    }
    let Triangles { positions, normals, uvs, indices } = &triangles;
    let normals = (normals.len() == positions.len()).then_some(&normals[..]);
    Mesh::with_attributes(
        positions,
        normals,
        (uvs.len() == positions.len()).then_some(&uvs[..]),
        indices,
    )
}

/// Checks first the two things on which the `gltf` crate's own checks panic.
fn parse(bytes: &[u8]) -> Result<Gltf> {
    if let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes
        && !(20..=bytes.len()).contains(&(u32::from_le_bytes([a, b, c, d]) as usize))
    {
        return Err("the file is cut short, or its header is damaged".into());
    }
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
    let json = document.into_json();
    let mut accessors =
        json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|p| p.attributes.values());
    if let Some(index) = accessors.find(|index| index.value() >= json.accessors.len()) {
        return Err(format!("accessor {} is missing", index.value()));
    }
    Ok(Gltf { document: gltf::Document::from_json(json).map_err(damaged)?, blob })
}

/// Fails unless an accessor has the expected type and lies within its buffer.
fn check(
    accessor: &Accessor<'_>,
    types: &[DataType],
    dimensions: Dimensions,
    buffers: &[Vec<u8>],
) -> Result<()> {
    let view = accessor.view().filter(|_| accessor.sparse().is_none());
    let is_sound = view.is_some_and(|view| {
        let stride = view.stride().unwrap_or(accessor.size());
        types.contains(&accessor.data_type())
            && accessor.dimensions() == dimensions
            && (1..=MAX_VERTICES).contains(&accessor.count())
            && stride >= accessor.size()
            && accessor.offset().saturating_add((accessor.count() - 1) * stride + accessor.size())
                <= view.length()
            && view.offset().saturating_add(view.length()) <= buffers[view.buffer().index()].len()
    });
    is_sound.then_some(()).ok_or_else(|| {
        format!("accessor {} is sparse, quantised, too long or cut short", accessor.index())
    })
}

impl Triangles {
    fn add(
        &mut self,
        primitive: &Primitive<'_>,
        transform: Mat4,
        buffers: &[Vec<u8>],
    ) -> Result<()> {
        if primitive.mode() != gltf::mesh::Mode::Triangles {
            return Err(format!("it is made of {:?}, not triangles", primitive.mode()));
        }
        let attributes = [
            (Semantic::Positions, Dimensions::Vec3),
            (Semantic::Normals, Dimensions::Vec3),
            (Semantic::TexCoords(0), Dimensions::Vec2),
        ];
        for (semantic, dimensions) in attributes {
            primitive
                .get(&semantic)
                .map_or(Ok(()), |a| check(&a, &[DataType::F32], dimensions, buffers))?;
        }
        let index_types = [DataType::U8, DataType::U16, DataType::U32];
        primitive
            .indices()
            .map_or(Ok(()), |a| check(&a, &index_types, Dimensions::Scalar, buffers))?;

        let reader = primitive.reader(|buffer| Some(&buffers[buffer.index()][..]));
        let (first_vertex, first_index) = (self.positions.len() as u32, self.indices.len());
        let normal_matrix = Mat3::from_mat4(transform).inverse().transpose();
        self.positions.extend(
            reader
                .read_positions()
                .into_iter()
                .flatten()
                .map(|p| transform.transform_point3(p.into())),
        );
        self.normals.extend(
            reader.read_normals().into_iter().flatten().map(|n| normal_matrix * Vec3::from(n)),
        );
        self.uvs.extend(
            reader.read_tex_coords(0).into_iter().flat_map(|uvs| uvs.into_f32()).map(Vec2::from),
        );
        match reader.read_indices() {
            Some(indices) => self
                .indices
                .extend(indices.into_u32().map(|index| index.saturating_add(first_vertex))),
            None => self.indices.extend(first_vertex..self.positions.len() as u32),
        }
        if transform.determinant() < 0.0 {
            self.indices[first_index..].reverse();
        }
        if self.positions.len().max(self.indices.len()) > MAX_VERTICES {
            return Err(format!("the scene has more than {MAX_VERTICES} vertices"));
        }
        Ok(())
    }
}
