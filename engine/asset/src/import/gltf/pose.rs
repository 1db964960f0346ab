//! A mesh at rest: its morph targets at their default weights, and its skin where its joints stand.

use glam::{DMat4, Vec4, Vec4Swizzles};
use gltf_json::Node;

use super::document::{Document, Located};
use super::primitive::Attributes;
use super::scene::Scene;
use super::{accessor, names};
use crate::import::Result;
use crate::model::{Triangles, Vertex, placement};

/// Of four joints each.
const MAX_SETS: usize = 8;

type Adder = fn(&mut Vertex, Vec4);

pub(super) fn morph(
    attributes: &Attributes<'_>,
    weights: &[f32],
    vertices: &mut [Vertex],
) -> Result<()> {
    // A normal or a tangent of zero is absent, and stays so.
    let adders: [(&str, Adder); 6] = [
        ("POSITION", |vertex, by| vertex.position += by.xyz()),
        ("NORMAL", |vertex, by| {
            vertex.normal += by.xyz() * f32::from(vertex.normal.length_squared() > 0.0)
        }),
        ("TANGENT", |vertex, by| {
            let tangent = Vec4::from(vertex.tangent);
            vertex.tangent = (tangent + by.with_w(0.0) * tangent.w.abs()).into();
        }),
        ("TEXCOORD_0", |vertex, by| vertex.uvs[0] += by.xy()),
        ("TEXCOORD_1", |vertex, by| vertex.uvs[1] += by.xy()),
        ("COLOR_0", |vertex, by| {
            for (channel, by) in vertex.colour.iter_mut().zip(by.xyz().to_array()) {
                *channel = (f32::from(*channel) + by * 65_535.0 + 0.5) as u16;
            }
        }),
    ];
    let targets = attributes.primitive.targets.as_ref().map_or(0, Vec::len);
    for (target, weight) in (0..targets).zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for (name, add) in adders {
            let offsets = attributes.get(&format!("targets.{target}"), name)?.unwrap_or_default();
            let pairs = vertices.iter_mut().zip(offsets).filter(|(_, offset)| offset.is_finite());
            pairs.for_each(|(vertex, offset)| add(vertex, offset * *weight));
        }
    }
    Ok(())
}

pub(super) struct SkinJoints {
    /// Each joint's node, with its inverse bind matrix.
    pub bones: Vec<(usize, DMat4)>,
    /// For each, the transform from the mesh to the scene.
    pub at_rest: Vec<DMat4>,
}

impl SkinJoints {
    /// `None` if the node has no skin that can place it.
    pub fn read(
        document: &Document<'_>,
        scene: &Scene<'_>,
        node: &Located<'_, Node>,
    ) -> Result<Option<Self>> {
        let Some(index) = node.skin else { return Ok(None) };
        let skin = document.follow(node, "skin", index)?;
        document.count_elements(&skin, skin.joints.len())?;
        let mut joints = Vec::new();
        for (place, joint) in skin.joints.iter().enumerate() {
            let missing = || {
                let cause = names::no_such_node(document, joint.value());
                skin.fault_at(&format!("joints.{place}"), cause)
            };
            let Some(transform) = scene.transforms.get(joint.value()).ok_or_else(missing)? else {
                document.omit("skins whose joints are outside the scene");
                return Ok(None);
            };
            joints.push(*transform);
        }
        let mut inverses = vec![DMat4::IDENTITY; joints.len()];
        if let Some(index) = skin.inverse_bind_matrices {
            const KEY: &str = "inverseBindMatrices";
            inverses = accessor::matrices(document, &document.follow(&skin, KEY, index)?)?;
            if inverses.len() < joints.len() {
                let cause = format!("there are {} for {} joints", inverses.len(), joints.len());
                return Err(skin.fault_at(KEY, cause));
            }
        }
        let at_rest =
            joints.iter().zip(&inverses).map(|(joint, inverse)| *joint * *inverse).collect();
        Ok(Some(Self {
            bones: skin.joints.iter().map(|joint| joint.value()).zip(inverses).collect(),
            at_rest,
        }))
    }

    /// Moves the triangles into the scene's space, unless they have no weights.
    pub fn apply(&self, attributes: &Attributes<'_>, triangles: &mut Triangles) -> Result<bool> {
        let sets = WeightSets::read(attributes)?;
        if sets.is_empty() || self.bones.is_empty() {
            return Ok(false);
        }
        let mut is_mirrored = Vec::with_capacity(triangles.vertices.len());
        for (index, vertex) in triangles.vertices.iter_mut().enumerate() {
            let (mut sum, mut total) = (DMat4::ZERO, 0.0);
            for (joint, weight) in sets.of_vertex(index, self, attributes)? {
                (sum, total) =
                    (sum + self.at_rest[joint] * f64::from(weight), total + f64::from(weight));
            }
            // Quantised weights do not quite add up to 1, and some exporters leave a vertex none.
            let (place, handedness) =
                placement(if total > 0.0 { sum / total } else { self.at_rest[0] });
            *vertex = place(*vertex);
            is_mirrored.push(handedness < 0.0);
        }
        for corners in &mut triangles.corners {
            if corners.iter().all(|corner| is_mirrored[*corner as usize]) {
                corners.swap(1, 2);
            }
        }
        Ok(true)
    }
}

/// A primitive's `JOINTS_n` and `WEIGHTS_n`.
pub(super) struct WeightSets(Vec<[Vec<Vec4>; 2]>);

impl WeightSets {
    pub fn read(attributes: &Attributes<'_>) -> Result<Self> {
        let mut sets = Vec::new();
        while let Some(joints) = attributes.get("attributes", &format!("JOINTS_{}", sets.len()))?
            && let Some(weights) =
                attributes.get("attributes", &format!("WEIGHTS_{}", sets.len()))?
        {
            if sets.len() == MAX_SETS {
                attributes
                    .document
                    .omit(format!("joints beyond a vertex's first {}", 4 * MAX_SETS));
                break;
            }
            sets.push([joints, weights]);
        }
        Ok(Self(sets))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each joint that has any weight, by its place in the `skin`.
    pub fn of_vertex(
        &self,
        index: usize,
        skin: &SkinJoints,
        attributes: &Attributes<'_>,
    ) -> Result<Vec<(usize, f32)>> {
        let all = self.0.iter().flat_map(|[joints, weights]| {
            joints[index].to_array().into_iter().zip(weights[index].to_array())
        });
        let count = skin.bones.len();
        let check = |(joint, weight): (f32, f32)| {
            Some((joint as usize, weight)).filter(|(joint, _)| *joint < count).ok_or_else(|| {
                let nodes = skin.bones.iter().map(|(node, _)| *node);
                let all = names::numbered(attributes.document, "nodes", nodes);
                let cause =
                    format!("at vertex {index}, joint {joint} is beyond its skin's {count}: {all}");
                attributes.primitive.fault_at("attributes", cause)
            })
        };
        all.filter(|(_, weight)| *weight > 0.0).map(check).collect()
    }
}
