//! Joins a WGSL file with its imports into one validated module, with naga_oil.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use naga_oil::compose::{
    ComposableModuleDescriptor, NagaModuleDescriptor, ShaderDefValue, get_preprocessor_data,
};

use super::watcher::wgsl_files;

/// `common/view.wgsl` is imported as `rainshadow::common::view`.
const IMPORT_PREFIX: &str = "rainshadow::";

/// The values that `#{NAME}` stands for in WGSL.
pub type ShaderConstants = &'static [(&'static str, u32)];

pub(super) struct Composer {
    /// The text of each file, by its path within the shader folder.
    pub files: BTreeMap<String, String>,
    /// Where errors say that the files are.
    folder: PathBuf,
    constants: ShaderConstants,
    inner: naga_oil::compose::Composer,
}

impl Composer {
    /// The embedded files, with `replacements` from `folder` in place of some.
    pub fn new(
        constants: ShaderConstants,
        folder: PathBuf,
        replacements: BTreeMap<String, String>,
    ) -> Self {
        let embedded = rainshadow_shaders::FILES
            .iter()
            .map(|(path, text)| ((*path).to_owned(), (*text).to_owned()));
        Self {
            files: embedded.chain(replacements).collect(),
            folder,
            constants,
            inner: Default::default(),
        }
    }

    pub fn embedded(constants: ShaderConstants) -> Self {
        Self::new(constants, "shaders".into(), BTreeMap::new())
    }

    pub fn shown_path(&self, file: &str) -> String {
        self.folder.join(file).display().to_string()
    }

    /// The files whose text is not the same in `other`.
    pub fn differences(&self, other: &Self) -> BTreeSet<String> {
        let names = self.files.keys().chain(other.files.keys());
        names.filter(|file| self.files.get(*file) != other.files.get(*file)).cloned().collect()
    }

    pub fn check_folder_holds_any(
        &self,
        folder: &Path,
        found: &BTreeMap<String, String>,
    ) -> Result<(), String> {
        if found.keys().any(|file| self.files.contains_key(file)) {
            return Ok(());
        }
        let mut cause =
            "it holds none of the engine's shaders, such as terrain/gbuffer.wgsl".to_owned();
        if !found.is_empty() {
            let names = Vec::from_iter(found.keys().map(String::as_str)).join(", ");
            cause += &format!("; no shader is named {names}");
        }
        Err(format!("{}: {cause}", folder.display()))
    }

    /// A warning for each file in the folder that replaces no embedded one, as when a release has
    /// renamed it. The user would otherwise think that its edits were in use.
    pub fn unmatched_file_warnings(&self) -> BTreeSet<String> {
        let embedded = BTreeSet::from_iter(rainshadow_shaders::FILES.iter().map(|(file, _)| *file));
        let mut unmatched = wgsl_files(&self.folder);
        unmatched.retain(|file| !embedded.contains(file.as_str()));
        if unmatched.is_empty() {
            return BTreeSet::new();
        }
        let imported =
            BTreeSet::from_iter(embedded.iter().flat_map(|file| self.dependencies(file)));
        let warning = |file: String| {
            let outcome = if imported.contains(&file) {
                "is used only where your files import it"
            } else {
                "is ignored"
            };
            format!("{} matches no built-in shader, so it {outcome}", self.shown_path(&file))
        };
        unmatched.into_iter().map(warning).collect()
    }

    /// `file` and everything that it imports, however indirectly.
    pub fn dependencies(&self, file: &str) -> BTreeSet<String> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![file.to_owned()]);
        while let Some(file) = pending.pop() {
            if let (true, Some(text)) = (found.insert(file.clone()), self.files.get(&file)) {
                pending.extend(imports(text).map(|(_, file)| file));
            }
        }
        found
    }

    pub fn compose_file(
        &mut self,
        file: &str,
        defines: &[(&str, u32)],
    ) -> Result<naga::Module, String> {
        let text =
            self.files.get(file).ok_or_else(|| format!("there is no shader {file}"))?.clone();
        self.compose(&text, &self.shown_path(file), defines)
    }

    pub fn compose(
        &mut self,
        source: &str,
        file_path: &str,
        defines: &[(&str, u32)],
    ) -> Result<naga::Module, String> {
        self.add_imports(source, &mut Vec::new())?;
        let define =
            |(name, value): &(&str, u32)| ((*name).to_owned(), ShaderDefValue::UInt(*value));
        let shader_defs: HashMap<_, _> = self.constants.iter().chain(defines).map(define).collect();
        let module = self.inner.make_naga_module(NagaModuleDescriptor {
            source,
            file_path,
            shader_defs,
            ..Default::default()
        });
        module.map_err(|error| self.explain(&error))
    }

    /// `importers` are the files on the way here, in which a cycle would show.
    fn add_imports(&mut self, source: &str, importers: &mut Vec<String>) -> Result<(), String> {
        for (name, file) in imports(source) {
            // An unknown import is left for the composer to report, with its place.
            let Some(text) =
                self.files.get(&file).filter(|_| !self.inner.contains_module(&name)).cloned()
            else {
                continue;
            };
            let file_path = self.shown_path(&file);
            if importers.contains(&file) {
                return Err(format!(
                    "{file_path}: imports itself, through {}",
                    importers.join(", ")
                ));
            }
            importers.push(file);
            self.add_imports(&text, importers)?;
            importers.pop();
            let module = ComposableModuleDescriptor {
                source: &text,
                file_path: &file_path,
                as_name: Some(name),
                ..Default::default()
            };
            if let Err(error) = self.inner.add_composable_module(module) {
                return Err(self.explain(&error));
            }
        }
        Ok(())
    }

    /// The report, without the terminal colours that naga_oil always adds.
    fn explain(&self, error: &naga_oil::compose::ComposerError) -> String {
        let report = error.emit_to_string(&self.inner);
        let mut parts = report.split("\x1b[");
        let first = parts.next().unwrap_or_default();
        parts
            .fold(first.to_owned(), |text, part| {
                text + part.split_once('m').map_or(part, |(_, rest)| rest)
            })
            .trim()
            .to_owned()
    }
}

/// The name and the file of each of our modules that `source` imports.
fn imports(source: &str) -> impl Iterator<Item = (String, String)> + use<> {
    get_preprocessor_data(source).1.into_iter().filter_map(|definition| {
        let file =
            format!("{}.wgsl", definition.import.strip_prefix(IMPORT_PREFIX)?.replace("::", "/"));
        Some((definition.import, file))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shaders::watcher::read_folder;

    #[test]
    fn each_file_that_replaces_no_shader_is_named() {
        let folder = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("post/tone_map.wgsl", "#import rainshadow::post::mine::curve\nfn f() { curve(); }"),
            ("post/mine.wgsl", "fn curve() {}"),
            ("post/antialias_old.wgsl", ""),
            ("post/.hidden.wgsl", ""),
            ("post/notes.txt", ""),
            ("tone_map.wgsl", ""),
        ] {
            std::fs::create_dir_all(folder.path().join("post")).unwrap();
            std::fs::write(folder.path().join(file), text).unwrap();
        }
        let composer =
            Composer::new(&[], folder.path().into(), read_folder(folder.path()).unwrap());
        let expected = [
            ("post/antialias_old.wgsl", "is ignored"),
            ("post/mine.wgsl", "is used only where your files import it"),
            ("tone_map.wgsl", "is ignored"),
        ]
        .map(|(file, outcome)| {
            format!("{} matches no built-in shader, so it {outcome}", composer.shown_path(file))
        });
        assert_eq!(composer.unmatched_file_warnings(), expected.into());
    }
}
