//! A scene's rig: its nodes as joints, and its meshes with their weights and morph targets.
//!
//! A mesh with no skin is bound whole to its node, so that one kind of skinning serves all of glTF.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Affine3A, DMat3, DMat4, Vec3, Vec4Swizzles};
use gltf_json::Node;
use serde::de::IgnoredAny;

use super::document::{Document, Located};
use super::material::Materials;
use super::pose::{SkinJoints, WeightSets};
use super::primitive::Attributes;
use super::scene::{self, Scene};
use super::{clips, tangents};
use crate::import::Result;
use crate::model::{PbrMaterial, Triangles, placement};
use crate::rig::{
    Bone, Influences, Joint, MAX_JOINTS, Morph, MorphDelta, Rig, RiggedMesh, Skeleton, Trs,
};

/// A model that moves may have this many vertices, and its morph targets this many deltas.
const MAX_RIGGED_VERTICES: usize = 4_000_000;
const MAX_DELTAS: usize = 16_000_000;
/// The most joints in a line from the root.
const MAX_DEPTH: usize = 1024;

/// Where the file's nodes are in the skeleton.
#[derive(Default)]
pub(super) struct NodeMap {
    pub joints: HashMap<usize, u32>,
    pub morphs: HashMap<usize, Range<u32>>,
}

/// A vertex's share of a primitive's rig.
#[derive(Clone)]
struct VertexBinding {
    influences: Influences,
    /// Each with its morph, for the position and the normal.
    deltas: Vec<(u32, [Vec3; 2])>,
}

struct RigReader<'a, 'd> {
    document: &'a Document<'d>,
    scene: &'a Scene<'a>,
    materials: &'a mut Materials,
    skeleton: Skeleton,
    nodes: NodeMap,
    /// For each skin of the file, its first bone.
    skins: HashMap<usize, usize>,
    meshes: Vec<RiggedMesh>,
    by_material: HashMap<Option<usize>, usize>,
    /// The vertices and the deltas so far.
    counts: [usize; 2],
}

/// Whether it has anything that could move.
pub(super) fn is_present(document: &Document<'_>, scene: &Scene<'_>) -> bool {
    let has = |key: &str| document.root().get::<IgnoredAny>(key).is_ok_and(|found| found.is_some());
    let has_targets = |node: &Node| {
        node.mesh.is_some_and(|mesh| has(&format!("meshes.{mesh}.primitives.0.targets.0")))
    };
    has("animations.0")
        || scene.drawn.iter().any(|(_, node, _)| node.skin.is_some() || has_targets(node))
}

pub(super) fn read(
    document: &Document<'_>,
    scene: &Scene<'_>,
    materials: &mut Materials,
) -> Result<Rig> {
    let (skeleton, nodes, skins, meshes, by_material, counts) = Default::default();
    let mut reader = RigReader {
        document,
        scene,
        materials,
        skeleton,
        nodes,
        skins,
        meshes,
        by_material,
        counts,
    };
    reader.read_joints()?;
    for (index, node, transform) in &scene.drawn {
        reader.read_mesh(*index, node, *transform)?;
    }
    let RigReader { skeleton, nodes, meshes, .. } = reader;
    Ok(Rig { clips: clips::read(document, &nodes)?, skeleton, meshes })
}

fn check_count(what: &str, count: usize, most: usize) -> Result<()> {
    if count > most { Err(format!("a model that moves has at most {most} {what}")) } else { Ok(()) }
}

fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}

/// `at_rest`, unless that cannot be undone, as for a part that is scaled to nothing.
fn invertible(at_rest: DMat4) -> DMat4 {
    if affine(at_rest).inverse().is_finite() { at_rest } else { DMat4::IDENTITY }
}

impl RigReader<'_, '_> {
    fn read_joints(&mut self) -> Result<()> {
        check_count("nodes", self.scene.hierarchy.len(), MAX_JOINTS)?;
        let mut depths = Vec::new();
        for (index, parent) in &self.scene.hierarchy {
            let node = self.document.follow(
                &self.document.root(),
                "nodes",
                gltf_json::Index::<Node>::new(*index as u32),
            )?;
            let (scale, rotation, translation) = scene::local_parts(&node)?;
            let rest = Trs {
                translation: translation.as_vec3(),
                rotation: rotation.as_quat(),
                scale: scale.as_vec3(),
            };
            if !rest.matrix().is_finite() {
                return Err(node.fault("its transform is not finite"));
            }
            let parent = parent.map(|parent| self.nodes.joints[&parent]);
            depths.push(parent.map_or(1, |parent| depths[parent as usize] + 1));
            check_count("generations of nodes", depths[depths.len() - 1], MAX_DEPTH)?;
            self.nodes.joints.insert(*index, self.skeleton.joints.len() as u32);
            self.skeleton.joints.push(Joint {
                name: node.name.clone().unwrap_or_default(),
                parent,
                rest,
            });
        }
        Ok(())
    }

    /// Returns the first one's number. `bound_from_mesh` is what their vertices are moved by beforehand.
    fn add_bones(&mut self, bones: &[(usize, DMat4)], bound_from_mesh: DMat4) -> Result<usize> {
        let first = self.skeleton.bones.len();
        check_count("bones", first + bones.len(), MAX_JOINTS)?;
        for (node, inverse_bind) in bones {
            let inverse_bind = affine(*inverse_bind * bound_from_mesh.inverse());
            if !inverse_bind.is_finite() {
                return Err(format!("nodes[{node}]: its inverse bind matrix is not finite"));
            }
            self.skeleton.bones.push(Bone { joint: self.nodes.joints[node], inverse_bind });
        }
        Ok(first)
    }

    /// Vertices are bound where they lie at rest, so that all meshes share one scale and can be merged.
    fn read_mesh(
        &mut self,
        index: usize,
        node: &Located<'_, Node>,
        transform: DMat4,
    ) -> Result<()> {
        let (document, Some(mesh)) = (self.document, node.mesh) else { return Ok(()) };
        let mesh = document.follow(node, "mesh", mesh)?;
        let skin =
            SkinJoints::read(document, self.scene, node)?.filter(|skin| !skin.bones.is_empty());
        let targets = mesh
            .primitives
            .iter()
            .map(|primitive| primitive.targets.as_ref().map_or(0, Vec::len))
            .max()
            .unwrap_or(0);
        let first_morph = self.skeleton.morphs.len();
        check_count("morphs", first_morph + targets, MAX_JOINTS)?;
        let names: Vec<String> = mesh.get_or("targetNames", Vec::new()).unwrap_or_default();
        let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
        self.skeleton.morphs.extend((0..targets).map(|target| Morph {
            name: names.get(target).cloned().unwrap_or_default(),
            weight: weights.get(target).copied().filter(|weight| weight.is_finite()).unwrap_or(0.0),
        }));
        self.nodes.morphs.insert(index, first_morph as u32..(first_morph + targets) as u32);

        let mut own_bone = None;
        for number in 0..mesh.primitives.len() {
            let Some(primitive) = mesh.get(&format!("primitives.{number}"))? else { continue };
            let Some((attributes, mut triangles)) = Attributes::read(document, &primitive)? else {
                continue;
            };
            let sets = WeightSets::read(&attributes)?;
            let (influences, placements) = match (&skin, node.skin) {
                (Some(skin), Some(number)) if !sets.is_empty() => {
                    let at_rest = invertible(skin.at_rest[0]);
                    let first = match self.skins.get(&number.value()) {
                        Some(first) => *first,
                        None => self.add_bones(&skin.bones, at_rest)?,
                    };
                    self.skins.insert(number.value(), first);
                    let of_vertex = |vertex| {
                        let own = sets.of_vertex(vertex, skin, &attributes)?;
                        let own = if own.is_empty() { vec![(0, 1.0)] } else { own };
                        Ok(Influences::new(
                            own.into_iter().map(|(bone, weight)| ((first + bone) as u16, weight)),
                        ))
                    };
                    (
                        (0..triangles.vertices.len()).map(of_vertex).collect::<Result<_>>()?,
                        vec![at_rest],
                    )
                }
                _ => {
                    let at_rest = invertible(transform);
                    let bone = match own_bone {
                        Some(bone) => bone,
                        None => {
                            *own_bone.insert(self.add_bones(&[(index, DMat4::IDENTITY)], at_rest)?)
                        }
                    };
                    let placements = scene::instances(document, node)?
                        .into_iter()
                        .map(|instance| at_rest * instance);
                    (
                        vec![Influences::rigid(bone as u16); triangles.vertices.len()],
                        placements.collect(),
                    )
                }
            };
            let mut bindings = bind(&attributes, influences, first_morph)?;
            let (key, material) = self.materials.get(document, &primitive, &triangles.vertices)?;
            if let Some(origins) =
                material.normal_map.as_ref().and_then(|map| tangents::generate(&mut triangles, map))
            {
                bindings =
                    origins.into_iter().map(|origin| bindings[origin as usize].clone()).collect();
            }
            for transform in placements {
                self.add(key, &material, (&triangles, &bindings), transform)
                    .map_err(|cause| node.fault(cause))?;
            }
        }
        Ok(())
    }

    /// Joins equal vertices, as a mesh whose triangles share none cannot be simplified.
    fn add(
        &mut self,
        key: Option<usize>,
        material: &PbrMaterial,
        (triangles, bindings): (&Triangles, &[VertexBinding]),
        transform: DMat4,
    ) -> Result<()> {
        self.counts[0] += bindings.len();
        self.counts[1] += bindings.iter().map(|binding| binding.deltas.len()).sum::<usize>();
        check_count("vertices", self.counts[0], MAX_RIGGED_VERTICES)?;
        check_count("deltas in its morph targets", self.counts[1], MAX_DELTAS)?;
        let place_of_mesh = *self.by_material.entry(key).or_insert_with(|| {
            let (vertices, indices, influences, deltas) = Default::default();
            self.meshes.push(RiggedMesh {
                material: material.clone(),
                vertices,
                indices,
                influences,
                deltas,
            });
            self.meshes.len() - 1
        });
        let (mesh, (place, handedness)) = (&mut self.meshes[place_of_mesh], placement(transform));
        let linear = DMat3::from_mat4(transform).as_mat3();
        let for_normals = linear.inverse().transpose() * linear.determinant().abs().cbrt();
        let mut index_of = HashMap::new();
        let mut add_vertex =
            |(vertex, VertexBinding { influences, deltas }): (&_, &VertexBinding)| {
                let vertex = place(*vertex);
                let bits = Vec::from_iter(
                    deltas.iter().map(|(morph, by)| (*morph, bytemuck::cast::<_, [u32; 6]>(*by))),
                );
                *index_of
                    .entry((bytemuck::cast::<_, [u32; 16]>(vertex), *influences, bits))
                    .or_insert_with(|| {
                        let number = mesh.vertices.len() as u32;
                        mesh.vertices.push(vertex);
                        mesh.influences.push(*influences);
                        mesh.deltas.extend(deltas.iter().map(|(morph, [position, normal])| {
                            MorphDelta {
                                vertex: number,
                                morph: *morph,
                                position: linear * *position,
                                normal: Some(for_normals * *normal)
                                    .filter(|normal| normal.is_finite())
                                    .unwrap_or_default(),
                            }
                        }));
                        number
                    })
            };
        let numbers = Vec::from_iter(triangles.vertices.iter().zip(bindings).map(&mut add_vertex));
        if !numbers.iter().all(|number| mesh.vertices[*number as usize].position.is_finite()) {
            return Err("a position is not finite".into());
        }
        let wound = triangles
            .corners
            .iter()
            .flat_map(|[a, b, c]| if handedness < 0.0 { [a, c, b] } else { [a, b, c] });
        mesh.indices.extend(wound.map(|corner| numbers[*corner as usize]));
        Ok(())
    }
}

fn bind(
    attributes: &Attributes<'_>,
    influences: Vec<Influences>,
    first_morph: usize,
) -> Result<Vec<VertexBinding>> {
    let mut bindings = Vec::from_iter(
        influences.into_iter().map(|influences| VertexBinding { influences, deltas: Vec::new() }),
    );
    let mut count = 0;
    for target in 0..attributes.primitive.targets.as_ref().map_or(0, Vec::len) {
        let read = |name| {
            attributes.get(&format!("targets.{target}"), name).map(Option::unwrap_or_default)
        };
        let offsets = [read("POSITION")?, read("NORMAL")?];
        for (vertex, binding) in bindings.iter_mut().enumerate() {
            let by = offsets.each_ref().map(|all| {
                all.get(vertex).map(|by| by.xyz()).filter(|by| by.is_finite()).unwrap_or_default()
            });
            if by != [Vec3::ZERO; 2] {
                binding.deltas.push(((first_morph + target) as u32, by));
                count += 1;
            }
        }
        check_count("deltas in its morph targets", count, MAX_DELTAS)?;
    }
    Ok(bindings)
}
