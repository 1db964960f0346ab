//! One primitive's triangles.

use glam::{Vec4, Vec4Swizzles};
use gltf_json::mesh::{Mode, Primitive};
use gltf_json::validation::Checked;

use super::accessor;
use super::document::{Document, Located};
use crate::import::Result;
use crate::model::{Triangles, Vertex};

type Setter = fn(&mut Vertex, Vec4);

/// `None` for points and lines.
pub(super) fn read(
    document: &Document<'_>,
    primitive: &Located<'_, Primitive>,
) -> Result<Option<Triangles>> {
    let attribute = |name| accessor::vectors(document, primitive, &format!("attributes.{name}"));
    let mode = match primitive.mode {
        Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
        Checked::Valid(_) => return Ok(None),
        Checked::Invalid => return Err(primitive.fault_at("mode", "it is not a mode")),
    };
    let Some(positions) = attribute("POSITION")? else { return Ok(None) };
    let mut vertices: Vec<_> =
        positions.iter().map(|position| Vertex::at(position.xyz())).collect();
    let setters: [(&str, Setter); 5] = [
        ("NORMAL", |vertex, value| vertex.normal = value.xyz()),
        ("TANGENT", |vertex, value| vertex.tangent = value.into()),
        ("TEXCOORD_0", |vertex, value| vertex.uvs[0] = value.xy()),
        ("TEXCOORD_1", |vertex, value| vertex.uvs[1] = value.xy()),
        ("COLOR_0", |vertex, value| {
            vertex.colour = value.to_array().map(|channel| (channel * 65_535.0 + 0.5) as u16)
        }),
    ];
    for (name, set) in setters {
        let Some(values) = attribute(name)? else { continue };
        if values.len() != vertices.len() {
            return Err(primitive.fault_at(
                "attributes",
                format!("{name} has {} values for {} positions", values.len(), vertices.len()),
            ));
        }
        // Exporters leave NaN in the normals and tangents of triangles that have no area.
        vertices
            .iter_mut()
            .zip(values)
            .filter(|(_, value)| value.is_finite())
            .for_each(|(vertex, value)| set(vertex, value));
    }

    let order = match primitive.indices {
        Some(index) => accessor::indices(document, &document.follow(primitive, "indices", index)?)?,
        None => (0..vertices.len() as u32).collect(),
    };
    if let Some(index) = order.iter().find(|index| **index as usize >= vertices.len()) {
        return Err(
            primitive.fault(format!("index {index} is beyond its {} vertices", vertices.len()))
        );
    }
    let thirds = 2..order.len();
    let corners = match mode {
        Mode::TriangleStrip => thirds
            .map(|third| [order[third - 2 + third % 2], order[third - 1 - third % 2], order[third]])
            .collect(),
        Mode::TriangleFan => {
            thirds.map(|third| [order[0], order[third - 1], order[third]]).collect()
        }
        _ => order.as_chunks().0.to_vec(),
    };
    Ok(Some(Triangles { vertices, corners }))
}
