//! One primitive's triangles.

use glam::{Vec4, Vec4Swizzles};
use gltf_json::mesh::{Mode, Primitive};
use gltf_json::validation::Checked;

use super::accessor;
use super::document::{Document, Located};
use super::draco::Draco;
use crate::import::Result;
use crate::model::{Triangles, Vertex};

type Setter = fn(&mut Vertex, Vec4);

/// Where a primitive's attributes are read from.
pub(super) struct Attributes<'a> {
    pub document: &'a Document<'a>,
    pub primitive: &'a Located<'a, Primitive>,
    draco: Option<Draco<'a>>,
    /// Of its vertices.
    count: usize,
}

impl<'a> Attributes<'a> {
    /// `None` if it has no triangles.
    pub fn read(
        document: &'a Document<'a>,
        primitive: &'a Located<'a, Primitive>,
    ) -> Result<Option<(Self, Triangles)>> {
        document.omit_extensions(primitive);
        let mode = match primitive.mode {
            Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => {
                mode
            }
            Checked::Valid(_) => {
                document.omit("points and lines");
                return Ok(None);
            }
            Checked::Invalid => return Err(primitive.fault_at("mode", "it is not a mode")),
        };
        if !primitive.keys("attributes").any(|name| name == "POSITION") {
            document.omit("primitives with no positions");
            return Ok(None);
        }
        let draco = Draco::decode(document, primitive)?;
        let mut attributes = Self { document, primitive, draco, count: 0 };
        let positions = attributes.values("attributes", "POSITION")?.unwrap_or_default();
        attributes.count = positions.len();
        let vertices = vertices(&attributes, &positions)?;
        let corners = corners(&attributes, mode)?;
        Ok((!corners.is_empty()).then_some((attributes, Triangles { vertices, corners })))
    }

    /// One value for each vertex. `group` is `attributes`, or a morph target such as `targets.0`.
    pub fn get(&self, group: &str, name: &str) -> Result<Option<Vec<Vec4>>> {
        match self.values(group, name)? {
            Some(values) if values.len() != self.count => Err(self.primitive.fault_at(
                group,
                format!("{name} has {} values for {} positions", values.len(), self.count),
            )),
            values => Ok(values),
        }
    }

    fn values(&self, group: &str, name: &str) -> Result<Option<Vec<Vec4>>> {
        let key = format!("{group}.{name}");
        if let Some(draco) = &self.draco
            && let Some(values) = draco.attribute(self.document, self.primitive, &key)?
        {
            return Ok(Some(values));
        }
        accessor::vectors(self.document, self.primitive, &key)
    }
}

fn vertices(attributes: &Attributes<'_>, positions: &[Vec4]) -> Result<Vec<Vertex>> {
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
        let Some(values) = attributes.get("attributes", name)? else { continue };
        // Exporters leave NaN in the normals and tangents of triangles that have no area.
        vertices
            .iter_mut()
            .zip(values)
            .filter(|(_, value)| value.is_finite())
            .for_each(|(vertex, value)| set(vertex, value));
    }
    Ok(vertices)
}

fn corners(attributes: &Attributes<'_>, mode: Mode) -> Result<Vec<[u32; 3]>> {
    let Attributes { document, primitive, count, .. } = *attributes;
    let (order, mode) = match (&attributes.draco, primitive.indices) {
        (Some(draco), _) => (draco.indices(), Mode::Triangles),
        (None, Some(index)) => {
            (accessor::indices(document, &document.follow(primitive, "indices", index)?)?, mode)
        }
        (None, None) => ((0..count as u32).collect(), mode),
    };
    if let Some(index) = order.iter().find(|index| **index as usize >= count) {
        return Err(primitive.fault(format!("index {index} is beyond its {count} vertices")));
    }
    let thirds = 2..order.len();
    Ok(match mode {
        Mode::TriangleStrip => thirds
            .map(|third| [order[third - 2 + third % 2], order[third - 1 - third % 2], order[third]])
            .collect(),
        Mode::TriangleFan => {
            thirds.map(|third| [order[0], order[third - 1], order[third]]).collect()
        }
        _ => order.as_chunks().0.to_vec(),
    })
}
