//! Short ways to make and fill textures, buffers and samplers.

use bytemuck::Pod;
use wgpu::{BufferUsages, TextureUsages};

use super::Gpu;
use crate::driver::is_old_lavapipe;

/// What a texture is made from, but for its label.
#[derive(Clone, Copy)]
pub struct TextureDesc {
    /// Width and height.
    pub size: [u32; 2],
    /// Array layers, or the depth of a 3D texture.
    pub layers: u32,
    /// Mip levels, the first included.
    pub mips: u32,
    /// The format of its texels.
    pub format: wgpu::TextureFormat,
    /// What it may be used for.
    pub usage: TextureUsages,
    /// 2D or 3D.
    pub dimension: wgpu::TextureDimension,
}

impl TextureDesc {
    /// One layer and one mip that can be sampled, besides `usage`.
    pub fn new(size: [u32; 2], format: wgpu::TextureFormat, usage: TextureUsages) -> Self {
        let usage = usage | TextureUsages::TEXTURE_BINDING;
        Self { size, layers: 1, mips: 1, format, usage, dimension: wgpu::TextureDimension::D2 }
    }

    /// One that is drawn to, and copied.
    pub fn target(size: [u32; 2], format: wgpu::TextureFormat) -> Self {
        let copies = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        Self::new(size, format, TextureUsages::RENDER_ATTACHMENT | copies)
    }

    /// A 3D texture, or a 2D one if it is one texel deep.
    pub fn volume([x, y, z]: [u32; 3], format: wgpu::TextureFormat, usage: TextureUsages) -> Self {
        let flat = Self::new([x, y], format, usage);
        if z > 1 { Self { layers: z, dimension: wgpu::TextureDimension::D3, ..flat } } else { flat }
    }

    pub(super) fn descriptor(self, label: &str) -> wgpu::TextureDescriptor<'_> {
        wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { depth_or_array_layers: self.layers, ..extent(self.size) },
            mip_level_count: self.mips,
            sample_count: 1,
            dimension: self.dimension,
            format: self.format,
            usage: self.usage,
            view_formats: &[],
        }
    }

    /// A texture that is uploaded and then given all its mips by a mip generator.
    pub fn mipmapped(size: [u32; 2], format: wgpu::TextureFormat) -> Self {
        let usage = TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT;
        Self { mips: size[0].max(size[1]).ilog2() + 1, ..Self::new(size, format, usage) }
    }
}

/// The extent of one layer.
pub fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

/// A corner in mip 0 of a texture: X, Y and layer.
pub fn copy_target(texture: &wgpu::Texture, [x, y, z]: [u32; 3]) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() }
}

/// The size of the first mip.
pub fn texture_bytes(view: &wgpu::TextureView) -> u64 {
    view.texture().format().theoretical_memory_footprint(view.texture().size())
}

/// A view of all layers as an array, even if there is only one.
pub fn array_view(texture: &wgpu::Texture) -> wgpu::TextureView {
    let dimension = Some(wgpu::TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

/// A 2D view of one mip of one layer.
pub fn layer_view(texture: &wgpu::Texture, layer: u32, mip: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        base_mip_level: mip,
        mip_level_count: Some(1),
        base_array_layer: layer,
        array_layer_count: Some(1),
        ..Default::default()
    })
}

impl Gpu {
    /// Makes an empty texture.
    pub fn texture(&self, label: &str, desc: TextureDesc) -> wgpu::Texture {
        self.device.create_texture(&desc.descriptor(label))
    }

    /// Makes an empty texture, and returns its default view.
    pub fn texture_view(&self, label: &str, desc: TextureDesc) -> wgpu::TextureView {
        self.texture(label, desc).create_view(&Default::default())
    }

    /// Writes a rectangle whose rows are `stride` elements apart in `data`.
    pub fn write_rows<T: Pod>(
        &self,
        to: wgpu::TexelCopyTextureInfo<'_>,
        size: [u32; 2],
        data: &[T],
        stride: u32,
    ) {
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(stride * size_of::<T>() as u32),
            ..Default::default()
        };
        self.queue.write_texture(to, bytemuck::cast_slice(data), layout, extent(size));
    }

    /// Writes all of mip 0 of one layer.
    pub fn write_layer<T: Pod>(&self, texture: &wgpu::Texture, layer: u32, texels: &[T]) {
        self.write_rows(
            copy_target(texture, [0, 0, layer]),
            [texture.width(), texture.height()],
            texels,
            texture.width(),
        );
    }

    /// Makes a buffer of `size` zero bytes.
    pub fn buffer(&self, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Makes a buffer that holds `items`.
    pub fn buffer_with<T: Pod>(
        &self,
        label: &str,
        items: &[T],
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        // Not `create_buffer_init`, which panics if the device is lost or out of memory.
        let buffer = self.buffer(label, size_of_val(items) as u64, usage | BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        buffer
    }

    /// Makes a uniform buffer with room for a `T`.
    pub fn uniform<T: Pod>(&self, label: &str) -> wgpu::Buffer {
        self.buffer(
            label,
            size_of::<T>().next_multiple_of(16) as u64,
            BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        )
    }

    /// Writes `value` at the start of `buffer`.
    pub fn write<T: Pod>(&self, buffer: &wgpu::Buffer, value: &T) {
        self.queue.write_buffer(buffer, 0, bytemuck::bytes_of(value));
    }

    /// For reversed depth: it passes where the reference is the nearer.
    pub fn comparison_sampler(&self) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        })
    }

    /// A trilinear sampler.
    pub fn sampler(
        &self,
        [address_mode_u, address_mode_v]: [wgpu::AddressMode; 2],
        anisotropy: u32,
    ) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            address_mode_w: address_mode_v,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            // Mesa 22's software filter blurs even a texture seen head-on; 26's does not.
            anisotropy_clamp: if is_old_lavapipe(&self.device) { 1 } else { anisotropy as u16 },
            ..Default::default()
        })
    }
}

/// A buffer that is rewritten whole, and grows when its contents outgrow it.
pub struct GrowableBuffer {
    label: &'static str,
    /// The present buffer, which growing replaces.
    pub buffer: wgpu::Buffer,
}

impl GrowableBuffer {
    /// Starts at 64 KiB.
    pub fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 1 << 16, usage | BufferUsages::COPY_DST) }
    }

    /// Returns whether the buffer was replaced, so that bind groups have to be made again.
    pub fn write<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) -> bool {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let grows = self.reserve(gpu, bytes.len() as u64);
        gpu.queue.write_buffer(&self.buffer, 0, bytes);
        grows
    }

    /// The same, for contents that the GPU writes.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: u64) -> bool {
        let grows = bytes > self.buffer.size();
        if grows {
            self.buffer = gpu.buffer(self.label, grown_capacity(bytes), self.buffer.usage());
        }
        grows
    }
}

/// The next of four steps in each doubling: growth stays geometric, and at most a fifth lies unused.
pub fn grown_capacity(count: u64) -> u64 {
    count.next_multiple_of(count.next_power_of_two().div_ceil(8))
}
