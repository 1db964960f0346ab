//! USD's meshes, as clothing tools export them: one layer, in text, in binary or in a package.
//!
//! It is read by our own code. The `openusd` crate brings a whole composition engine, and allocates
//! whatever a damaged file asks for.

mod binary;
mod layer;
mod material;
mod mesh;
mod package;
mod text;
mod values;
mod xform;

use std::collections::{BTreeSet, HashMap};

use glam::{DMat4, DVec3};

use super::Result;
use crate::model::{Model, ModelBuilder};
use layer::{Prim, UsdLayer};
use material::Looks;

type ReadSibling<'a> = &'a dyn Fn(&str) -> rainshadow_core::error::Result<Vec<u8>>;

/// Fields by which a prim takes in others.
const COMPOSITION: [&str; 6] =
    ["subLayers", "references", "payload", "inherits", "specializes", "variants"];
const UNDRAWN: [&str; 9] = [
    "BasisCurves",
    "Capsule",
    "Cone",
    "Cube",
    "Cylinder",
    "NurbsPatch",
    "Plane",
    "Points",
    "Sphere",
];

/// `sibling` reads a file that the layer names. `name` is for warnings.
pub(super) fn model(bytes: &[u8], name: &str, sibling: ReadSibling<'_>) -> Result<Model> {
    let packed = if bytes.starts_with(b"PK") { package::files(bytes)? } else { Vec::new() };
    let root = packed.first().map_or(bytes, |(_, bytes)| bytes);
    let layer = if root.starts_with(b"PXR-USDC") { binary::read(root) } else { text::read(root) }?;
    let fetch = |file: &str| {
        let file = file.trim_start_matches("./");
        match packed.iter().find(|(name, _)| name == file) {
            Some((_, bytes)) => Ok(bytes.to_vec()),
            None => sibling(file).map_err(|error| error.to_string()),
        }
    };

    let (mut builder, mut looks) = (ModelBuilder::default(), Looks::new(&layer, &fetch));
    let mut omitted = BTreeSet::new();
    // A prim comes after its parent, and is drawn only if that is.
    let mut transforms = HashMap::from([("", stage_transform(&layer)?)]);
    for (path, prim) in layer.prims.iter().filter(|(_, prim)| is_shown(prim)) {
        let Some(parent) = transforms.get(layer::parent(path)).copied() else { continue };
        let fault = |cause| format!("{}: {cause}", if path.is_empty() { "/" } else { path });
        if let Some(arc) = COMPOSITION.iter().find(|arc| prim.fields.contains_key(**arc)) {
            let cure = "join them into one layer with usdcat --flatten IN -o OUT.usdc";
            return Err(fault(format!("it has `{arc}`, which are not followed; {cure}")));
        }
        let transform = xform::placed(prim, parent, transforms[""]).map_err(fault)?;
        if prim.kind() == "Mesh" {
            for part in mesh::parts(&layer, path).map_err(fault)? {
                let (key, material) = looks.get(part.material, part.is_double_sided)?;
                builder.add(Some(key), &material, &part.triangles, transform).map_err(fault)?;
            }
        }
        if UNDRAWN.contains(&prim.kind()) || prim.kind() == "PointInstancer" {
            omitted.insert(prim.kind());
        } else {
            transforms.insert(path, transform);
        }
    }
    let omitted = Vec::from_iter(omitted.into_iter().chain(looks.omitted));
    if !omitted.is_empty() {
        log::warn!("{name}: not drawn: {}", omitted.join("; "));
    }
    builder.finish()
}

fn is_shown(prim: &Prim) -> bool {
    prim.field("specifier").word().is_none_or(|specifier| specifier == "def")
        && prim.field("active").numbers() != [0.0]
        && prim.value("visibility").word() != Some("invisible")
        && !matches!(prim.value("purpose").word(), Some("guide" | "proxy"))
        && prim.kind() != "Material"
}

/// To metres with +Y up. A layer that gives no unit is in centimetres.
fn stage_transform(layer: &UsdLayer) -> Result<DMat4> {
    let root = layer.prims.get("").ok_or("it has no root")?;
    let metres = root.field("metersPerUnit").fixed().map_or(0.01, |[metres]| metres);
    if !(1e-9..=1e9).contains(&metres) {
        return Err(format!("its `metersPerUnit` of {metres} is out of range"));
    }
    let upright = match root.field("upAxis").word() {
        None | Some("Y") => DMat4::IDENTITY,
        Some("Z") => DMat4::from_mat3(glam::DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y)),
        Some(other) => return Err(format!("its `upAxis` is `{other}`, and not Y or Z")),
    };
    Ok(upright * DMat4::from_scale(DVec3::splat(metres)))
}
