//! The shaders in use, and hot reload: validate first, then swap.

mod composer;
mod interface;
mod layout;
mod variants;
#[cfg_attr(not(feature = "hot-reload"), allow(dead_code))]
mod watcher;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Weak;

pub use composer::ShaderConstants;
pub use layout::assert_layout;
pub use variants::{check_folder, for_each_variant};

use crate::error::{Error, Result, capture_errors};
use composer::Composer;
use interface::compose_checked;
use watcher::{Watcher, read_folder};

/// A file, and the names that its `#ifdef`s should find.
#[derive(Clone)]
pub(crate) struct ShaderVariant {
    pub file: &'static str,
    pub defines: Vec<&'static str>,
}

impl ShaderVariant {
    fn defined(&self) -> Vec<(&'static str, u32)> {
        self.defines.iter().map(|name| (*name, 1)).collect()
    }
}

/// A pipeline that can be built again from a new module.
pub(crate) trait Reloadable: Send + Sync {
    fn variant(&self) -> &ShaderVariant;
    /// Keeps the old pipeline if the new one fails.
    fn reload(&self, device: &wgpu::Device, module: &wgpu::ShaderModule) -> Result<()>;
}

struct WatchedPipeline {
    pipeline: Weak<dyn Reloadable>,
    /// Why it still runs an earlier version.
    error: Option<String>,
}

/// The embedded WGSL, any folder of edits to it, and the pipelines that follow those edits.
pub struct ShaderLibrary {
    constants: ShaderConstants,
    embedded: Composer,
    edited: Option<(Watcher, Composer)>,
    pipelines: Vec<WatchedPipeline>,
    read_error: Option<String>,
    rebuilt: BTreeSet<&'static str>,
    /// The warnings that have been logged about files which replace no shader.
    warned: BTreeSet<String>,
}

impl ShaderLibrary {
    pub(crate) fn new(constants: ShaderConstants) -> Self {
        Self {
            constants,
            embedded: Composer::embedded(constants),
            edited: None,
            pipelines: Vec::new(),
            read_error: None,
            rebuilt: BTreeSet::new(),
            warned: BTreeSet::new(),
        }
    }

    /// Compiles a host's WGSL, which may import ours.
    pub fn host_module(
        &mut self,
        device: &wgpu::Device,
        source: &str,
        defines: &[(&str, u32)],
    ) -> Result<wgpu::ShaderModule> {
        create_module(device, "host shader", self.embedded.compose(source, "host shader", defines))
    }

    pub(crate) fn embedded_module(
        &mut self,
        device: &wgpu::Device,
        variant: &ShaderVariant,
    ) -> Result<wgpu::ShaderModule> {
        create_module(
            device,
            variant.file,
            self.embedded.compose_file(variant.file, &variant.defined()),
        )
    }

    /// Keeps a pipeline, which was built from the embedded files, up to date with the edited ones.
    pub(crate) fn register(&mut self, device: &wgpu::Device, pipeline: Weak<dyn Reloadable>) {
        self.pipelines.retain(|watched| watched.pipeline.strong_count() > 0);
        self.pipelines.push(WatchedPipeline { pipeline, error: None });
        if let Some((_, edited)) = &self.edited {
            let changed = self.embedded.differences(edited);
            // Nothing has yet been made with it.
            let rebuilt = self.take_rebuilt();
            self.reload_pipelines(device, self.pipelines.len() - 1, &changed);
            self.rebuilt = rebuilt;
        }
    }

    /// Takes files from `folder` in place of the embedded ones, now and whenever they change.
    pub fn watch(&mut self, device: &wgpu::Device, folder: &Path) -> Result<()> {
        let watcher = Watcher::new(folder).map_err(Error::Invalid)?;
        let found = read_folder(folder).map_err(Error::Invalid)?;
        self.embedded.check_folder_holds_any(folder, &found).map_err(Error::Invalid)?;
        let current = self
            .edited
            .take()
            .map_or_else(|| Composer::embedded(self.constants), |(_, composer)| composer);
        self.edited = Some((watcher, current));
        self.adopt(device, found);
        Ok(())
    }

    /// Takes in any edits.
    pub fn poll(&mut self, device: &wgpu::Device) {
        profiling::function_scope!();
        let Some((watcher, _)) = &mut self.edited else { return };
        match watcher.take_change().then(|| read_folder(&watcher.folder)) {
            Some(Ok(files)) => self.adopt(device, files),
            Some(Err(error)) => {
                log::error!("{error}");
                self.read_error = Some(error);
            }
            None => {}
        }
    }

    /// The files of the pipelines that have been rebuilt since the last call.
    pub fn take_rebuilt(&mut self) -> BTreeSet<&'static str> {
        std::mem::take(&mut self.rebuilt)
    }

    /// Why an edited shader is not in use, if one is not.
    pub fn error(&self) -> Option<String> {
        self.read_error
            .clone()
            .or_else(|| self.pipelines.iter().find_map(|watched| watched.error.clone()))
    }

    fn adopt(&mut self, device: &wgpu::Device, files: BTreeMap<String, String>) {
        let Some((watcher, current)) = &mut self.edited else { return };
        let next = Composer::new(self.constants, watcher.folder.clone(), files);
        let warnings = next.unmatched_file_warnings();
        warnings.difference(&self.warned).for_each(|warning| log::warn!("{warning}"));
        self.warned = warnings;
        let changed = current.differences(&next);
        *current = next;
        self.read_error = None;
        self.reload_pipelines(device, 0, &changed);
        if !changed.is_empty() && self.error().is_none() {
            log::info!("took in the change to {}", Vec::from_iter(changed).join(", "));
        }
    }

    fn reload_pipelines(
        &mut self,
        device: &wgpu::Device,
        first: usize,
        changed: &BTreeSet<String>,
    ) {
        let Some((_, composer)) = &mut self.edited else { return };
        // One mistake in an import breaks many pipelines, and is told once.
        let mut told: BTreeSet<_> =
            self.pipelines[..first].iter().filter_map(|watched| watched.error.clone()).collect();
        for watched in &mut self.pipelines[first..] {
            let Some(pipeline) = watched.pipeline.upgrade() else { continue };
            let variant = pipeline.variant();
            if changed.is_empty()
                || (watched.error.is_none()
                    && composer.dependencies(variant.file).is_disjoint(changed))
            {
                continue;
            }
            let module =
                compose_checked([&mut self.embedded, composer], variant.file, &variant.defined());
            let outcome = create_module(device, variant.file, module)
                .and_then(|module| pipeline.reload(device, &module));
            self.rebuilt.extend(outcome.is_ok().then_some(variant.file));
            watched.error = outcome.err().map(|error| match error {
                Error::Gpu(cause) => format!("{}: {cause}", composer.shown_path(variant.file)),
                other => other.to_string(),
            });
            if let Some(error) =
                watched.error.as_ref().filter(|error| told.insert((*error).clone()))
            {
                log::error!(
                    "a shader has an error, so its last good version stays in use\n{error}"
                );
            }
        }
    }
}

fn create_module(
    device: &wgpu::Device,
    label: &str,
    module: std::result::Result<naga::Module, String>,
) -> Result<wgpu::ShaderModule> {
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module.map_err(Error::Shader)?));
    capture_errors(device, || {
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    })
}
