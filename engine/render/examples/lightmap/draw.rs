//! The wgpu side: one pass that writes the picture, and the pages that it wants.

use rainshadow::wgpu::{self, TextureFormat, TextureUsages, util::DeviceExt};
use rainshadow::{Error, VirtualTexture};

pub const PICTURE: [u32; 2] = [1280, 720];
const COLOUR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const SKY: wgpu::Color = wgpu::Color { r: 0.38, g: 0.47, b: 0.6, a: 1.0 };
const VERTEX_BYTES: u64 = 32;

pub struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    picture: wgpu::TextureView,
    pub requests: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Painter {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        lightmap: &VirtualTexture,
        vertices: &[f32],
    ) -> Result<Self, Error> {
        let target = |format, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d {
                    width: PICTURE[0],
                    height: PICTURE[1],
                    ..Default::default()
                },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            pipeline: pipeline(device, lightmap)?,
            vertices: device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(vertices),
                usage: wgpu::BufferUsages::VERTEX,
            }),
            picture: target(COLOUR, TextureUsages::COPY_SRC),
            requests: target(VirtualTexture::FEEDBACK_FORMAT, TextureUsages::TEXTURE_BINDING),
            depth: target(DEPTH, TextureUsages::empty()),
        })
    }

    pub fn draw(&self, lightmap: &VirtualTexture) {
        let cleared = |view, colour| {
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(colour), ..Default::default() };
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[
                cleared(&self.picture, SKY),
                cleared(&self.requests, wgpu::Color::TRANSPARENT),
            ],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, lightmap.bind_group(), &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.draw(0..(self.vertices.size() / VERTEX_BYTES) as u32, 0..1);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    pub fn read_picture(&self) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let buffer = &self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(4 * PICTURE[0] * PICTURE[1]),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(4 * PICTURE[0]),
            ..Default::default()
        };
        let (picture, to) = (self.picture.texture(), wgpu::TexelCopyBufferInfo { buffer, layout });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(picture.as_image_copy(), to, picture.size());
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., drop);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }
}

fn pipeline(
    device: &wgpu::Device,
    lightmap: &VirtualTexture,
) -> Result<wgpu::RenderPipeline, Error> {
    let module = &lightmap.create_shader_module(include_str!("lightmap.wgsl"), 0)?;
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(lightmap.bind_group_layout())],
        ..Default::default()
    });
    let vertex = wgpu::VertexBufferLayout {
        array_stride: VERTEX_BYTES,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2],
    };
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("lightmapped"),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(vertex)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(COLOUR.into()), Some(VirtualTexture::FEEDBACK_FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}
