//! The layouts of bind groups that one feature fills and others read. They are here so that no
//! feature has to import another.

use rainshadow_gpu::{Bindable, Binding, Gpu};
use wgpu::{BindGroupLayout, ShaderStages, TextureView};

use crate::depth::CascadedShadowMaps;

/// Group 0: `common/view.wgsl` and `lighting/punctual.wgsl`.
pub(crate) const VIEW_BINDINGS: &[Binding] =
    &[Binding::Uniform, Binding::Storage, Binding::Storage];

pub(crate) fn view_layout(gpu: &Gpu) -> BindGroupLayout {
    gpu.layout("view", ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE, VIEW_BINDINGS)
}

/// Group 2 of screen passes: `atmosphere/sky.wgsl`.
pub(crate) fn sky_layout(gpu: &Gpu) -> BindGroupLayout {
    use Binding::{Sampler, Texture, Texture3d, Uniform};
    let bindings = [
        Uniform, Uniform, Sampler, Sampler, Texture, Texture, Texture3d, Texture, Texture,
        Texture3d,
    ];
    gpu.layout("sky", ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE, &bindings)
}

/// Group 3 of the terrain, the page bake and objects that blend into the ground:
/// `terrain_material/bindings.wgsl`.
pub(crate) fn terrain_material_layout(gpu: &Gpu) -> BindGroupLayout {
    use Binding::{Sampler, Storage, Texture, TextureArray, Uniform};
    let bindings = [
        Uniform,
        Storage,
        Storage,
        TextureArray,
        TextureArray,
        TextureArray,
        Texture,
        Sampler,
        Sampler,
    ];
    gpu.layout("ground", ShaderStages::VERTEX_FRAGMENT, &bindings)
}

/// Group 3 of whatever imports `lighting/shade.wgsl`.
#[derive(Clone, Copy)]
pub(crate) struct ShadingInputs<'a> {
    pub shadows: &'a CascadedShadowMaps,
    /// The GTAO target, or a blank.
    pub occlusion: &'a TextureView,
    /// The clouds as the camera sees them, or a blank array.
    pub clouds: &'a TextureView,
    /// The faces of the lamps' shadow cubes.
    pub lamp_shadows: &'a TextureView,
}

impl<'a> ShadingInputs<'a> {
    pub const BINDINGS: &'static [Binding] = &[
        Binding::Uniform,
        Binding::DepthArray,
        Binding::ComparisonSampler,
        Binding::Texture,
        Binding::TextureArray,
        Binding::DepthArray,
    ];

    /// Those, and then the probes' light.
    pub const WITH_PROBES: &'static [Binding] = &{
        let mut all = [Binding::Texture; 7];
        all.split_at_mut(6).0.copy_from_slice(ShadingInputs::BINDINGS);
        all
    };

    /// For the forward pass, which has the water's layer in place of GTAO.
    pub fn layout(gpu: &Gpu) -> BindGroupLayout {
        let mut bindings = Self::BINDINGS.to_vec();
        bindings[3] = Binding::UintTexture;
        gpu.layout("forward", ShaderStages::VERTEX_FRAGMENT, &bindings)
    }

    pub fn resources(self) -> [&'a dyn Bindable; 6] {
        let Self { shadows, occlusion, clouds, lamp_shadows } = self;
        [&shadows.uniform, &shadows.maps.array, &shadows.sampler, occlusion, clouds, lamp_shadows]
    }
}
