//! The nodes of the default scene, and where each stands.

use std::collections::HashMap;

use glam::{DMat4, DQuat, DVec3};
use gltf_json::{Index, Node};
use serde::de::IgnoredAny;

use super::document::{Document, Located};
use super::{accessor, names};
use crate::import::Result;

pub(super) struct Scene<'a> {
    /// The visible nodes that have a mesh, each with its index and its transform to the scene.
    pub drawn: Vec<(usize, Located<'a, Node>, DMat4)>,
    /// The index of every node that is in the scene, with its parent's. Parents come first.
    pub hierarchy: Vec<(usize, Option<usize>)>,
    /// For every node of the file that is in the scene.
    pub transforms: Vec<Option<DMat4>>,
}

impl<'a> Scene<'a> {
    pub fn read(document: &'a Document<'_>) -> Result<Self> {
        let root = document.root();
        let number = root.get_or("scene", 0usize)?;
        let scene =
            root.get::<IgnoredAny>(&format!("scenes.{number}"))?.ok_or("it has no scene")?;
        if root.get_or("scenes", Vec::<IgnoredAny>::new())?.len() > 1 {
            document.omit("scenes other than the default one");
        }
        let mut pending = children(&scene, "nodes", (None, DMat4::IDENTITY, true))?;
        let mut hierarchy = Vec::new();
        let (mut drawn, mut transforms) = (Vec::new(), vec![None; document.count::<Node>()]);
        while let Some((index, (above, parent, is_visible))) = pending.pop() {
            if index.value() >= transforms.len() {
                return Err(index.fault(names::no_such_node(document, index.value())));
            }
            let node = document.follow(&index, "", *index)?;
            let transform = parent * local_transform(&node)?;
            if transforms[index.value()].replace(transform).is_some() {
                return Err(node.fault(met_again(document, &hierarchy, index.value(), above)));
            }
            document.omit_extensions(&node);
            let is_visible =
                is_visible && node.get_or("extensions.KHR_node_visibility.visible", true)?;
            pending.extend(children(
                &node,
                "children",
                (Some(index.value()), transform, is_visible),
            )?);
            hierarchy.push((index.value(), above));
            if is_visible && node.mesh.is_some() {
                drawn.push((index.value(), node, transform));
            }
        }
        Ok(Self { drawn, hierarchy, transforms })
    }
}

/// Says how a node that is already in the `hierarchy` has come to be reached from `above` as well.
fn met_again(
    document: &Document<'_>,
    hierarchy: &[(usize, Option<usize>)],
    node: usize,
    above: Option<usize>,
) -> String {
    let parents: HashMap<_, _> = hierarchy.iter().copied().collect();
    let name = |node| names::node(document, node);
    let line = Vec::from_iter(std::iter::successors(above, |node| parents[node]));
    if let Some(top) = line.iter().position(|ancestor| *ancestor == node) {
        let cycle = Vec::from_iter(line[..=top].iter().rev().copied().chain([node]));
        let cycle = names::listed(cycle.into_iter().map(name), " > ");
        return format!("it is its own ancestor, in the cycle {cycle}");
    }
    let [first, second] = [parents[&node], above].map(|at| at.map_or("the scene".into(), name));
    format!("{} has two parents, {first} and {second}", name(node))
}

/// The nodes that `parent` lists at `key`, last first, each with what it inherits.
fn children<'a, T: Copy>(
    parent: &Located<'a, impl Sized>,
    key: &str,
    inherited: T,
) -> Result<Vec<(Located<'a, Index<Node>>, T)>> {
    let indices = parent.get_or(key, Vec::new())?.into_iter().enumerate().rev();
    Ok(indices
        .map(|(place, index)| (parent.part(&format!("{key}.{place}"), index), inherited))
        .collect())
}

fn unit(rotation: [f64; 4]) -> DQuat {
    glam::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
}

fn compose(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DMat4 {
    DMat4::from_scale_rotation_translation(scale.into(), unit(rotation), DVec3::from(translation))
}

const UNTURNED: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

/// In double precision, which gltf-json's fields lack and a surveyed model needs.
fn local_transform(node: &Located<'_, Node>) -> Result<DMat4> {
    if let Some(matrix) = node.get("matrix")? {
        return Ok(DMat4::from_cols_array(&matrix));
    }
    let (scale, rotation, translation) = local_parts(node)?;
    Ok(DMat4::from_scale_rotation_translation(scale, rotation, translation))
}

/// Its scale, rotation and translation.
pub(super) fn local_parts(node: &Located<'_, Node>) -> Result<(DVec3, DQuat, DVec3)> {
    if let Some(matrix) = node.get("matrix")? {
        let (scale, rotation, translation) =
            DMat4::from_cols_array(&matrix).to_scale_rotation_translation();
        return Ok((scale, unit(rotation.to_array()), translation));
    }
    let [scale, translation] =
        [node.get_or("scale", [1.0; 3])?, node.get_or("translation", [0.0; 3])?];
    Ok((scale.into(), unit(node.get_or("rotation", UNTURNED)?), translation.into()))
}

/// Where a node's mesh stands within the node: once, or once for each GPU instance.
pub(super) fn instances(document: &Document<'_>, node: &Located<'_, Node>) -> Result<Vec<DMat4>> {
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
