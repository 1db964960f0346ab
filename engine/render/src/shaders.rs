//! The engine's WGSL, for tools that let people edit it. Nothing here needs a device.

use std::path::Path;

use crate::error::{Error, Result};

/// Each built-in file's path, such as `ground/layers.wgsl`, and its text. Which files there are may
/// change with any release.
pub fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    rainshadow_shaders::FILES.iter().copied()
}

/// Checks a folder of the kind that [`Renderer::watch_shaders`](crate::Renderer::watch_shaders)
/// takes: every variant of all that its edits reach must compile, and keep its entry points and
/// bindings. It returns how many files the folder holds.
pub fn check(folder: impl AsRef<Path>) -> Result<usize> {
    crate::gpu::check_folder(crate::shader_constants::ALL, folder.as_ref()).map_err(Error::Shader)
}
