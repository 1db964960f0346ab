//! glTF 2.0 and GLB. The default scene is flattened, at rest, into one mesh for each material.
//!
//! The JSON is read directly. The `gltf` crate's readers take only float attributes, which rules
//! out quantised meshes, and panic on accessors that do not fit their buffers.

mod accessor;
mod document;
mod material;
mod primitive;

use glam::{DMat4, DQuat, DVec3};

use super::Result;
use crate::objects::{Model, ModelBuilder};
use document::{Document, Item, ReadFile};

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
    for extension in root.list("extensionsRequired")? {
        let extension = extension.text()?;
        if !SUPPORTED_EXTENSIONS.contains(&extension) {
            return Err(format!(
                "it requires the extension {extension}, which is not supported; export it without"
            ));
        }
    }
    let nodes = root.list("nodes")?;
    let roots = match root.list("scenes")?.get(root.index("scene")?.unwrap_or(0)) {
        Some(scene) => scene.list("nodes")?,
        None => return Err("it has no scene".into()),
    };
    let mut pending: Vec<_> = roots.into_iter().rev().map(|node| (node, DMat4::IDENTITY)).collect();
    let (mut builder, mut materials) = (ModelBuilder::default(), material::Materials::default());
    let (mut is_visited, mut has_lines) = (vec![false; nodes.len()], false);
    while let Some((reference, parent)) = pending.pop() {
        let node = document.follow(&reference, "nodes")?;
        if std::mem::replace(&mut is_visited[reference.whole()?], true) {
            return Err(node.fault("it has two parents, or is its own ancestor"));
        }
        let transform = parent * local_transform(&node)?;
        if let Some(mesh) = node.get("mesh") {
            let instances = instances(&document, &node)?;
            for primitive in document.follow(&mesh, "meshes")?.list("primitives")? {
                let Some(triangles) = primitive::read(&document, &primitive)? else {
                    has_lines = true;
                    continue;
                };
                let (key, material) = materials.get(&document, primitive.get("material"))?;
                for instance in &instances {
                    builder
                        .add(key, material, &triangles, transform * *instance)
                        .map_err(|cause| node.fault(cause))?;
                }
            }
        }
        pending.extend(node.list("children")?.into_iter().rev().map(|child| (child, transform)));
    }
    if has_lines {
        log::warn!("{name}: its points and lines are not drawn");
    }
    builder.finish()
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DMat4 {
    let rotation =
        glam::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DMat4::from_scale_rotation_translation(scale.into(), rotation, DVec3::from(translation))
}

const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

fn local_transform(node: &Item<'_>) -> Result<DMat4> {
    if node.get("matrix").is_some() {
        return Ok(DMat4::from_cols_array(&node.numbers("matrix", [0.0; 16])?));
    }
    Ok(compose(
        node.numbers("translation", [0.0; 3])?,
        node.numbers("rotation", UNTURNED)?,
        node.numbers("scale", [1.0; 3])?,
    ))
}

/// Where a node's mesh stands within the node: once, or once for each GPU instance.
fn instances(document: &Document<'_>, node: &Item<'_>) -> Result<Vec<DMat4>> {
    let Some(attributes) =
        node.extension("EXT_mesh_gpu_instancing").and_then(|extension| extension.get("attributes"))
    else {
        return Ok(vec![DMat4::IDENTITY]);
    };
    let read =
        |name| accessor::attribute(document, &attributes, name).map(Option::unwrap_or_default);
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
