//! Every way in which a shader can be compiled, and checking them all with no device.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use super::composer::{Composer, ShaderConstants};
use super::interface::compose_checked;
use super::watcher::read_folder;

/// Of the defines that start with this, a variant has one at most.
const EXCLUSIVE: &str = "OUTPUT_";

/// Each combination of the names that an embedded file's `#ifdef`s look for.
fn variants(file: &str) -> Vec<Vec<(&'static str, u32)>> {
    let text = rainshadow_shaders::FILES.iter().find(|(name, _)| *name == file).map(|file| file.1);
    let tested = |line: &'static str| line.split_once("ifdef ").or(line.split_once("ifndef "));
    let names: BTreeSet<_> =
        text.unwrap_or_default().lines().filter_map(tested).map(|split| split.1).collect();
    let (exclusive, free): (Vec<_>, Vec<_>) =
        names.iter().partition(|name| name.starts_with(EXCLUSIVE));
    let mut all = Vec::from_iter(exclusive.into_iter().map(|name| vec![(name, 1)]));
    all.push(Vec::new());
    for name in free {
        all.extend(all.clone().into_iter().map(|others| [others, vec![(name, 1)]].concat()));
    }
    all
}

/// Returns how many files the folder holds, or each distinct error in them.
pub fn check_folder(constants: ShaderConstants, folder: &Path) -> Result<usize, String> {
    let files = read_folder(folder)?;
    let composers =
        || [Composer::embedded(constants), Composer::new(constants, folder.into(), files.clone())];
    let [embedded, edited] = composers();
    embedded.check_folder_holds_any(folder, &files)?;
    edited.unmatched_file_warnings().iter().for_each(|warning| log::warn!("{warning}"));
    let changed = embedded.differences(&edited);
    let affected =
        edited.files.keys().filter(|file| !edited.dependencies(file).is_disjoint(&changed));
    let errors: BTreeSet<_> = Vec::from_iter(affected)
        .par_iter()
        .map_init(composers, |composers, file| {
            let fault =
                |defines: Vec<_>| compose_checked(composers.each_mut(), file, &defines).err();
            variants(file).into_iter().find_map(fault)
        })
        .flatten()
        .collect();
    if errors.is_empty() { Ok(files.len()) } else { Err(Vec::from_iter(errors).join("\n\n")) }
}

/// Composes every variant of every embedded file, for tests. `visit` gets a label and the module.
pub fn for_each_variant(
    constants: ShaderConstants,
    mut visit: impl FnMut(&str, Result<naga::Module, String>),
) {
    let mut composer = Composer::embedded(constants);
    for (file, _) in rainshadow_shaders::FILES {
        for defines in variants(file) {
            visit(&format!("{file} {defines:?}"), composer.compose_file(file, &defines));
        }
    }
}
