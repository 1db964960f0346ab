//! glTF 2.0 and GLB. The default scene is flattened, at rest, into one mesh for each material.
//!
//! The JSON's types are gltf-json's, but the accessors are read here. The `gltf` crate's readers take
//! only float attributes, which rules out quantised meshes, and panic on accessors that do not fit
//! their buffers.

mod accessor;
mod document;
mod material;
mod primitive;

use glam::{DMat4, DQuat, DVec3};
use gltf_json::{Index, Node};
use serde::de::IgnoredAny;

use super::Result;
use crate::model::{Model, ModelBuilder};
use document::{Document, Located, ReadFile};

const SUPPORTED_EXTENSIONS: [&str; 5] = [
    "EXT_mesh_gpu_instancing",
    "KHR_materials_emissive_strength",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// `sibling` reads a file that the glTF names. `name` is for warnings.
pub(crate) fn model(bytes: &[u8], name: &str, sibling: ReadFile<'_>) -> Result<Model> {
    let document = Document::parse(bytes, sibling)?;
    let root = document.root();
    for extension in root.get_or("extensionsRequired", Vec::<String>::new())? {
        if !SUPPORTED_EXTENSIONS.contains(&extension.as_str()) {
            return Err(format!(
                "it requires the extension {extension}, which is not supported; export it without"
            ));
        }
    }

    let scene = format!("scenes.{}", root.get_or("scene", 0u32)?);
    let scene = root.get::<IgnoredAny>(&scene)?.ok_or("it has no scene")?;
    let mut pending = children(&scene, "nodes", DMat4::IDENTITY)?;
    let (mut builder, mut materials) = (ModelBuilder::default(), material::Materials::default());
    let (mut is_visited, mut has_lines) = (vec![false; document.count::<Node>()], false);
    while let Some((index, parent)) = pending.pop() {
        let node = document.follow(&index, "", *index)?;
        if std::mem::replace(&mut is_visited[index.value()], true) {
            return Err(node.fault("it has two parents, or is its own ancestor"));
        }
        let transform = parent * local_transform(&node)?;
        if let Some(mesh) = node.mesh {
            let (mesh, instances) =
                (document.follow(&node, "mesh", mesh)?, instances(&document, &node)?);
            for number in 0..mesh.primitives.len() {
                let Some(primitive) = mesh.get(&format!("primitives.{number}"))? else { continue };
                let Some(triangles) = primitive::read(&document, &primitive)? else {
                    has_lines = true;
                    continue;
                };
                let (key, material) = materials.get(&document, &primitive)?;
                for instance in &instances {
                    builder
                        .add(key, material, &triangles, transform * *instance)
                        .map_err(|cause| node.fault(cause))?;
                }
            }
        }
        pending.extend(children(&node, "children", transform)?);
    }
    if has_lines {
        log::warn!("{name}: its points and lines are not drawn");
    }
    builder.finish()
}

/// The nodes that `parent` lists at `key`, last first, each with the parent's transform.
fn children<'a>(
    parent: &Located<'a, impl Sized>,
    key: &str,
    transform: DMat4,
) -> Result<Vec<(Located<'a, Index<Node>>, DMat4)>> {
    let indices = parent.get_or(key, Vec::new())?.into_iter().enumerate().rev();
    Ok(indices
        .map(|(place, index)| (parent.part(&format!("{key}.{place}"), index), transform))
        .collect())
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DMat4 {
    let rotation =
        glam::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DMat4::from_scale_rotation_translation(scale.into(), rotation, DVec3::from(translation))
}

const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// In double precision, which gltf-json's fields lack and a surveyed model needs.
fn local_transform(node: &Located<'_, Node>) -> Result<DMat4> {
    if let Some(matrix) = node.get("matrix")? {
        return Ok(DMat4::from_cols_array(&matrix));
    }
    Ok(compose(
        node.get_or("translation", [0.0; 3])?,
        node.get_or("rotation", UNTURNED)?,
        node.get_or("scale", [1.0; 3])?,
    ))
}

/// Where a node's mesh stands within the node: once, or once for each GPU instance.
fn instances(document: &Document<'_>, node: &Located<'_, Node>) -> Result<Vec<DMat4>> {
    let Some(attributes) =
        node.get::<IgnoredAny>("extensions.EXT_mesh_gpu_instancing.attributes")?
    else {
        return Ok(vec![DMat4::IDENTITY]);
    };
    let read = |name| accessor::vectors(document, &attributes, name).map(Option::unwrap_or_default);
    let [translations, rotations, scales] =
        [read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?];
    let count = translations.len().max(rotations.len()).max(scales.len());
    if [&translations, &rotations, &scales]
        .iter()
        .any(|values| !values.is_empty() && values.len() != count)
    {
        return Err(attributes.fault("they differ in length"));
    }
    let instance = |index: usize| {
        let xyz = |values: &[glam::Vec4], usual| {
            values.get(index).map_or([usual; 3], |value| value.truncate().as_dvec3().into())
        };
        compose(
            xyz(&translations, 0.0),
            rotations.get(index).map_or(UNTURNED, |value| value.as_dvec4().into()),
            xyz(&scales, 1.0),
        )
    };
    Ok((0..count).map(instance).collect())
}
