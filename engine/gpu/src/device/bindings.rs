//! Bind groups whose bindings are numbered in the order in which they are listed.

use wgpu::{BindingResource, BindingType, TextureSampleType, TextureViewDimension};

use super::Gpu;

/// The type of one entry in a bind group layout.
#[derive(Clone, Copy)]
pub enum Binding {
    /// `var<uniform>`.
    Uniform,
    /// `var<storage>`.
    Storage,
    /// `var<storage, read_write>`.
    WritableStorage,
    /// `texture_2d<f32>`.
    Texture,
    /// `texture_2d_array<f32>`.
    TextureArray,
    /// `texture_3d<f32>`.
    Texture3d,
    /// Read only with `textureLoad`, so that it may hold 32-bit floats.
    UnfilteredTexture,
    /// The same, as an array.
    UnfilteredTextureArray,
    /// `texture_2d<u32>`.
    UintTexture,
    /// `texture_2d_array<u32>`.
    UintTextureArray,
    /// `texture_depth_2d`.
    Depth,
    /// `texture_depth_2d_array`.
    DepthArray,
    /// `sampler`.
    Sampler,
    /// `sampler_comparison`.
    ComparisonSampler,
    /// A storage texture that is only written.
    StorageTexture(TextureViewDimension, wgpu::TextureFormat),
}

impl Binding {
    fn binding_type(self) -> BindingType {
        use TextureViewDimension::{D2, D2Array, D3};
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let texture = |sample_type, view_dimension| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled: false,
        };
        let float = |filterable| TextureSampleType::Float { filterable };
        match self {
            Self::Uniform => buffer(wgpu::BufferBindingType::Uniform),
            Self::Storage => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            Self::WritableStorage => buffer(wgpu::BufferBindingType::Storage { read_only: false }),
            Self::Texture => texture(float(true), D2),
            Self::TextureArray => texture(float(true), D2Array),
            Self::Texture3d => texture(float(true), D3),
            Self::UnfilteredTexture => texture(float(false), D2),
            Self::UnfilteredTextureArray => texture(float(false), D2Array),
            Self::UintTexture => texture(TextureSampleType::Uint, D2),
            Self::UintTextureArray => texture(TextureSampleType::Uint, D2Array),
            Self::Depth => texture(TextureSampleType::Depth, D2),
            Self::DepthArray => texture(TextureSampleType::Depth, D2Array),
            Self::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::ComparisonSampler => BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            Self::StorageTexture(view_dimension, format) => BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format,
                view_dimension,
            },
        }
    }
}

/// A buffer, a texture view or a sampler.
pub trait Bindable {
    /// All of it, as a binding.
    fn resource(&self) -> BindingResource<'_>;
}

impl Bindable for wgpu::Buffer {
    fn resource(&self) -> BindingResource<'_> {
        self.as_entire_binding()
    }
}

impl Bindable for wgpu::TextureView {
    fn resource(&self) -> BindingResource<'_> {
        BindingResource::TextureView(self)
    }
}

impl Bindable for wgpu::Sampler {
    fn resource(&self) -> BindingResource<'_> {
        BindingResource::Sampler(self)
    }
}

impl Gpu {
    /// A layout whose bindings are numbered from 0.
    pub fn layout(
        &self,
        label: &str,
        visibility: wgpu::ShaderStages,
        slots: &[Binding],
    ) -> wgpu::BindGroupLayout {
        let entry = |(binding, slot): (u32, &Binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: slot.binding_type(),
            count: None,
        };
        let entries: Vec<_> = (0..).zip(slots).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &entries,
        })
    }

    /// A group whose bindings are numbered from 0.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[&dyn Bindable],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, item)| wgpu::BindGroupEntry { binding, resource: item.resource() })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}
