//! glTF 2.0 and GLB. The default scene is flattened, at rest, into one mesh for each material, and
//! its rig is kept beside that.
//!
//! The JSON's types are gltf-json's, but the accessors are read here. The `gltf` crate's readers take
//! only float attributes, which rules out quantised meshes, and panic on accessors that do not fit
//! their buffers.

mod accessor;
mod bake;
mod buffers;
mod clips;
mod document;
mod draco;
mod extensions;
mod material;
mod meshopt;
mod names;
mod pose;
mod primitive;
mod rig;
mod scene;
mod shading;
mod tangents;

use std::collections::HashMap;
use std::rc::Rc;

use glam::DMat4;
use gltf_json::Node;

use super::Result;
use crate::model::{MeshSize, Model, ModelBuilder, PbrMaterial, Triangles};
use document::{Document, Located, ReadFile};
use material::Materials;
use pose::SkinJoints;
use primitive::Attributes;
use scene::Scene;

/// A primitive that is ready to be placed.
struct Part {
    triangles: Triangles,
    /// The same for parts with the same material.
    key: Option<usize>,
    material: PbrMaterial,
    /// Its joints have placed it, so its node does not.
    is_skinned: bool,
}

/// `sibling` reads a file that the glTF names. `name` is for warnings.
pub(crate) fn model(
    bytes: &[u8],
    name: &str,
    sibling: ReadFile<'_>,
    note: &dyn Fn(&str),
) -> Result<Model> {
    let document = Document::parse(bytes, sibling)?;
    document.files().for_each(|file| note(&file));
    extensions::check(&document)?;
    let scene = Scene::read(&document)?;

    // A mesh that nodes share is decoded once, and kept until the last of them.
    let shared_mesh = |node: &Node| {
        node.mesh.filter(|_| node.skin.is_none() && node.weights.is_none()).map(|mesh| mesh.value())
    };
    let last_user: HashMap<_, _> = scene
        .drawn
        .iter()
        .enumerate()
        .map(|(place, (_, node, _))| (shared_mesh(node), place))
        .collect();
    let mut kept = HashMap::<_, Rc<Vec<Part>>>::new();
    let (mut builder, mut materials) = (ModelBuilder::default(), Materials::default());
    for (place, (_, node, transform)) in scene.drawn.iter().enumerate() {
        let (mesh, instances) = (shared_mesh(node), scene::instances(&document, node)?);
        if instances.is_empty() {
            continue;
        }
        let parts = match kept.remove(&mesh) {
            Some(parts) => parts,
            None => parts(&document, &scene, node, &mut materials)?.into(),
        };
        for Part { triangles, key, material, is_skinned } in parts.iter() {
            let transform = if *is_skinned { DMat4::IDENTITY } else { *transform };
            for instance in &instances {
                builder
                    .add(*key, material, triangles, transform * *instance)
                    .map_err(|cause| node.fault(cause))?;
            }
        }
        if mesh.is_some() && last_user[&mesh] > place {
            kept.insert(mesh, parts);
        }
    }
    let mut model = builder.finish()?;
    if rig::is_present(&document, &scene) {
        model = model.with_rig(
            rig::read(&document, &scene, &mut materials)
                .map_err(|cause| format!("{name}: {cause}")),
        );
    }
    if let Some(omissions) = extensions::omissions(&document) {
        log::warn!("{name}: not drawn: {omissions}");
    }
    Ok(model)
}

/// A model with the file's rig and no triangles, which the file need not have.
pub(crate) fn bare_rig(bytes: &[u8], sibling: ReadFile<'_>) -> Result<Model> {
    let document = Document::parse(bytes, sibling)?;
    extensions::check(&document)?;
    let rig = rig::read(&document, &Scene::read(&document)?, &mut Materials::default())?;
    Ok(Model::from_submeshes(Vec::new(), Default::default()).with_rig(Ok(rig)))
}

/// The triangles of a node's mesh, in the node's pose.
fn parts(
    document: &Document<'_>,
    scene: &Scene<'_>,
    node: &Located<'_, Node>,
    materials: &mut Materials,
) -> Result<Vec<Part>> {
    let Some(mesh) = node.mesh else { return Ok(Vec::new()) };
    let mesh = document.follow(node, "mesh", mesh)?;
    let weights = node.weights.as_deref().or(mesh.weights.as_deref()).unwrap_or_default();
    let skin = SkinJoints::read(document, scene, node)?;
    let (mut parts, mut size) = (Vec::new(), MeshSize::default());
    for number in 0..mesh.primitives.len() {
        let Some(primitive) = mesh.get(&format!("primitives.{number}"))? else { continue };
        let Some((attributes, mut triangles)) = Attributes::read(document, &primitive)? else {
            continue;
        };
        size.add(&triangles).map_err(|cause| node.fault(cause))?;
        pose::morph(&attributes, weights, &mut triangles.vertices)?;
        let (key, material) = materials.get(document, &primitive, &triangles.vertices)?;
        let is_skinned = match &skin {
            Some(skin) => skin.apply(&attributes, &mut triangles)?,
            None => false,
        };
        if let Some(map) = &material.normal_map {
            tangents::generate(&mut triangles, map);
        }
        parts.push(Part { triangles, key, material, is_skinned });
    }
    Ok(parts)
}
