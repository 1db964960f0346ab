//! A pipeline as the shaders see it: something to build from a module.

use std::borrow::Cow;

use crate::driver::is_old_lavapipe;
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

/// Who has written a module's text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Authorship {
    BuiltIn,
    /// A user's edit, or a host's shader.
    Foreign,
}

/// wgpu gives every loop a 64-bit counter, in case it never ends. That takes a twentieth of a frame, so the
/// built-in shaders do without it. All shaders keep their bounds checks.
pub(super) fn create_module(
    device: &wgpu::Device,
    label: &str,
    module: std::result::Result<naga::Module, String>,
    authorship: Authorship,
) -> Result<wgpu::ShaderModule> {
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module.map_err(Error::Shader)?));
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
    let checks = wgpu::ShaderRuntimeChecks {
        // Mesa 22's software driver crashes without the counters.
        force_loop_bounding: authorship == Authorship::Foreign || is_old_lavapipe(device),
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    #[expect(unsafe_code, reason = "wgpu has no safe way to leave out a check")]
    // SAFETY: every loop in the built-in shaders ends. Each counts to a bound, runs through a word's bits,
    // or marches a ray that has a limit to its length.
    capture_errors(device, || unsafe { device.create_shader_module_trusted(descriptor, checks) })
}
