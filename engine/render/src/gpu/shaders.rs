//! The shaders in use, and hot reload: validate first, then swap.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Weak;

use super::composer::Composer;
use super::interface::compose_checked;
use super::watcher::{Watcher, read_folder};
use crate::error::{Error, Result};

/// A file, and the names that its `#ifdef`s should find.
#[derive(Clone)]
pub(super) struct Variant {
    pub file: &'static str,
    pub defines: Vec<&'static str>,
}

impl Variant {
    fn defined(&self) -> Vec<(&'static str, u32)> {
        self.defines.iter().map(|name| (*name, 1)).collect()
    }
}

/// A pipeline that can be built again from a new module.
pub(super) trait Reloadable: Send + Sync {
    fn variant(&self) -> &Variant;
    /// Keeps the old pipeline if the new one fails.
    fn reload(&self, device: &wgpu::Device, module: &wgpu::ShaderModule) -> Result<()>;
}

struct User {
    pipeline: Weak<dyn Reloadable>,
    /// Why it still runs an earlier version.
    error: Option<String>,
}

pub(crate) struct Shaders {
    constants: &'static [(&'static str, u32)],
    embedded: Composer,
    edited: Option<(Watcher, Composer)>,
    users: Vec<User>,
    read_error: Option<String>,
    rebuilt: BTreeSet<&'static str>,
}

impl Shaders {
    pub fn new(constants: &'static [(&'static str, u32)]) -> Self {
        Self {
            constants,
            embedded: Composer::embedded(constants),
            edited: None,
            users: Vec::new(),
            read_error: None,
            rebuilt: BTreeSet::new(),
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

    pub(super) fn embedded_module(
        &mut self,
        device: &wgpu::Device,
        variant: &Variant,
    ) -> Result<wgpu::ShaderModule> {
        create_module(
            device,
            variant.file,
            self.embedded.compose_file(variant.file, &variant.defined()),
        )
    }

    /// Keeps a pipeline, which was built from the embedded files, up to date with the edited ones.
    pub(super) fn register(&mut self, device: &wgpu::Device, pipeline: Weak<dyn Reloadable>) {
        self.users.retain(|user| user.pipeline.strong_count() > 0);
        self.users.push(User { pipeline, error: None });
        if let Some((_, edited)) = &self.edited {
            let changed = self.embedded.differences(edited);
            // Nothing has yet been made with it.
            let rebuilt = self.take_rebuilt();
            self.reload_users(device, self.users.len() - 1, &changed);
            self.rebuilt = rebuilt;
        }
    }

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

    pub fn error(&self) -> Option<String> {
        self.read_error.clone().or_else(|| self.users.iter().find_map(|user| user.error.clone()))
    }

    fn adopt(&mut self, device: &wgpu::Device, files: BTreeMap<String, String>) {
        let Some((watcher, current)) = &mut self.edited else { return };
        let next = Composer::new(self.constants, watcher.folder.clone(), files);
        let changed = current.differences(&next);
        *current = next;
        self.read_error = None;
        self.reload_users(device, 0, &changed);
        if !changed.is_empty() && self.error().is_none() {
            log::info!("took in the change to {}", Vec::from_iter(changed).join(", "));
        }
    }

    fn reload_users(&mut self, device: &wgpu::Device, first: usize, changed: &BTreeSet<String>) {
        let Some((_, composer)) = &mut self.edited else { return };
        // One mistake in an import breaks many pipelines, and is told once.
        let mut told: BTreeSet<_> =
            self.users[..first].iter().filter_map(|user| user.error.clone()).collect();
        for user in &mut self.users[first..] {
            let Some(pipeline) = user.pipeline.upgrade() else { continue };
            let variant = pipeline.variant();
            if changed.is_empty()
                || (user.error.is_none()
                    && composer.dependencies(variant.file).is_disjoint(changed))
            {
                continue;
            }
            let module =
                compose_checked([&mut self.embedded, composer], variant.file, &variant.defined());
            let outcome = create_module(device, variant.file, module)
                .and_then(|module| pipeline.reload(device, &module));
            self.rebuilt.extend(outcome.is_ok().then_some(variant.file));
            user.error = outcome.err().map(|error| match error {
                Error::Gpu(cause) => format!("{}: {cause}", composer.shown_path(variant.file)),
                other => other.to_string(),
            });
            if let Some(error) = user.error.as_ref().filter(|error| told.insert((*error).clone())) {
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
    super::checked(device, || {
        Ok(device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source }))
    })
}
