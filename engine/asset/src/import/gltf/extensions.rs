//! Which extensions are read, which are passed over with a warning, and which stop a model.

use super::document::{Document, Located};
use crate::import::Result;

const SUPPORTED: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// The words after a vendor's prefix that mark an extension as leaving the shape at rest alone.
const HARMLESS_SCOPES: [&str; 6] = ["animation", "audio", "lights", "materials", "texture", "xmp"];

/// A warning lists no more than this.
const MOST_LISTED: usize = 40;

/// Refuses a model whose shape depends on an extension that is not read.
pub(super) fn check(document: &Document<'_>) -> Result<()> {
    let root = document.root();
    let required = root.get_or("extensionsRequired", Vec::<String>::new())?;
    let is_harmless =
        |name: &str| name.split('_').nth(1).is_some_and(|scope| HARMLESS_SCOPES.contains(&scope));
    if let Some(name) = required.iter().find(|name| !is_supported(name) && !is_harmless(name)) {
        return Err(format!(
            "it requires the extension {}, which is not supported; export it without",
            printable(name)
        ));
    }
    // Nothing depends on this list, so a fault in it does not matter.
    let used = root.get_or("extensionsUsed", Vec::<String>::new()).unwrap_or_default();
    required.iter().chain(&used).for_each(|name| document.omit_extension(name));
    document.omit_extensions(&root);
    Ok(())
}

/// All that was passed over, if anything was.
pub(super) fn omissions(document: &Document<'_>) -> Option<String> {
    let omitted = document.omitted.borrow();
    let mut listed = Vec::from_iter(omitted.iter().take(MOST_LISTED).cloned());
    if omitted.len() > MOST_LISTED {
        listed.push(format!("and {} more", omitted.len() - MOST_LISTED));
    }
    (!listed.is_empty()).then(|| listed.join("; "))
}

fn is_supported(name: &str) -> bool {
    SUPPORTED.contains(&name)
}

fn printable(name: &str) -> String {
    name.escape_debug().take(80).collect()
}

impl Document<'_> {
    /// Notes the extensions of `owner` that are not read. Not every exporter declares them.
    pub fn omit_extensions(&self, owner: &Located<'_, impl Sized>) {
        owner.keys("extensions").for_each(|name| self.omit_extension(name));
    }

    fn omit_extension(&self, name: &str) {
        match name.split('_').nth(1) {
            _ if is_supported(name) => {}
            // Authors and licences, which nobody expects to see.
            Some("xmp") => {}
            Some("lights") => self.omit(format!("lights ({})", printable(name))),
            _ => self.omit(printable(name)),
        }
    }
}
