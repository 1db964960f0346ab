//! Every way in which a shader can be compiled, and checking them all with no device.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use super::composer::Composer;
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
pub(crate) fn check_folder(
    constants: &'static [(&'static str, u32)],
    folder: &Path,
) -> Result<usize, String> {
    let files = read_folder(folder)?;
    let composers =
        || [Composer::embedded(constants), Composer::new(constants, folder.into(), files.clone())];
    let [embedded, edited] = composers();
    embedded.check_folder_holds_any(folder, &files)?;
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

#[cfg(test)]
mod tests {
    use naga::back::{hlsl, msl, spv};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    /// With no optional capability, and with bindings in place of those of a pipeline layout.
    fn translate(module: &naga::Module) -> Result<(), Box<dyn std::error::Error>> {
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module)?;
        spv::write_vec(module, &info, &spv::Options::default(), None)?;

        let options = msl::Options { lang_version: (2, 4), ..Default::default() };
        let (_, translation) = msl::write_string(module, &info, &options, &Default::default())?;
        translation.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;

        let (mut text, options) = (String::new(), (hlsl::Options::default(), Default::default()));
        let reflection =
            hlsl::Writer::new(&mut text, &options.0, &options.1).write(module, &info, None)?;
        Ok(reflection.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
    }

    #[test]
    fn every_variant_translates_to_spirv_msl_and_hlsl() {
        let mut composer = Composer::embedded(crate::shader_constants::ALL);
        let (mut errors, mut entry_points) = (BTreeSet::new(), 0);
        for (file, _) in rainshadow_shaders::FILES {
            for defines in variants(file) {
                let outcome = composer.compose_file(file, &defines).and_then(|module| {
                    entry_points += module.entry_points.len();
                    translate(&module).map_err(|error| format!("{file} {defines:?}: {error:?}"))
                });
                errors.extend(outcome.err());
            }
        }
        assert!(errors.is_empty(), "{}", Vec::from_iter(errors).join("\n"));
        assert!(entry_points > 300, "{entry_points}");
    }
}
