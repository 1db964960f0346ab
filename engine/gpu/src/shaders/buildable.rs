//! A pipeline as the shaders see it: something to build from a module.

use std::borrow::Cow;

use crate::error::{Error, Result, capture_errors};

/// A file, and the names that its `#ifdef`s should find.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ShaderVariant {
    pub file: &'static str,
    pub defines: Vec<&'static str>,
}

impl ShaderVariant {
    pub(super) fn defined(&self) -> Vec<(&'static str, u32)> {
        self.defines.iter().map(|name| (*name, 1)).collect()
    }
}

/// It is built on any thread, and swapped in between frames.
pub(crate) trait Buildable: Send + Sync {
    fn variant(&self) -> &ShaderVariant;
    /// Whether any version has been swapped in.
    fn is_built(&self) -> bool;
    fn build_next(&self, device: &wgpu::Device, module: &wgpu::ShaderModule) -> Result<()>;
    /// Puts what [`Self::build_next`] made to use.
    fn swap(&self);
}

pub(super) fn create_module(
    device: &wgpu::Device,
    label: &str,
    module: std::result::Result<naga::Module, String>,
) -> Result<wgpu::ShaderModule> {
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module.map_err(Error::Shader)?));
    capture_errors(device, || {
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    })
}
