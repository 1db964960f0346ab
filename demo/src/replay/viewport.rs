//! Draws a display list into a texture: instanced solids, then ghosts, then strokes.

use bytemuck::{Pod, Zeroable};
use rainshadow::glam::{Mat4, Vec2, Vec4};
use rainshadow::wgpu::util::{BufferInitDescriptor, DeviceExt};
use rainshadow::wgpu::{self, BufferUsages, CompareFunction, TextureFormat, TextureUsages};

use super::display::{DisplayList, SolidInstance, StrokeInstance};
use super::mesh::{Corner, SolidMesh};
use super::orbit::FIELD_OF_VIEW;
use crate::device::Device;

/// What egui takes: sRGB-encoded colours, in a format that does not say so.
pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
const SAMPLES: u32 = 4;
/// The shader's `HAZE`.
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.125, g: 0.14, b: 0.165, a: 1.0 };
/// As a share of the camera's distance.
const NEAR: f64 = 0.005;
/// Instances to a buffer, which keeps it well within every device's limit.
const BATCH: usize = 1 << 20;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Lens {
    clip_from_relative: Mat4,
    size: Vec2,
    pixels_per_point: f32,
    distance: f32,
    hidden_opacity: f32,
    padding: [f32; 3],
}

pub struct Viewport {
    lens: wgpu::Buffer,
    group: wgpu::BindGroup,
    solids: wgpu::RenderPipeline,
    ghosts: wgpu::RenderPipeline,
    /// Those behind a solid, and then those in front.
    strokes: [wgpu::RenderPipeline; 2],
    samples: wgpu::TextureView,
    depth: wgpu::TextureView,
    pub picture: wgpu::TextureView,
}

impl Viewport {
    pub fn new(device: &wgpu::Device) -> Self {
        let lens =
            buffer(device, &[Lens::zeroed()], BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            }],
        });
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: lens.as_entire_binding() }],
        });
        let [solids, ghosts, hidden, seen] = pipelines(device, &layout);
        let [samples, depth, picture] = targets(device, [1, 1]);
        Self { lens, group, solids, ghosts, strokes: [hidden, seen], samples, depth, picture }
    }

    pub fn draw(
        &mut self,
        Device { device, queue, .. }: &Device,
        mut list: DisplayList<'_>,
        size: [u32; 2],
        pixels_per_point: f32,
    ) {
        if [self.picture.texture().width(), self.picture.texture().height()] != size {
            [self.samples, self.depth, self.picture] = targets(device, size);
        }
        let (size, distance) = (Vec2::from(size.map(|side| side as f32)), list.distance as f32);
        let focal = 1.0 / (FIELD_OF_VIEW.to_radians() / 2.0).tan() as f32;
        let (x, y) = (Vec4::X * focal * size.y / size.x, Vec4::Y * focal);
        let projection =
            Mat4::from_cols(x, y, Vec4::NEG_W, Vec4::Z * (NEAR * list.distance) as f32);
        let rotation = Mat4::from_quat(list.camera.orientation.inverse().as_quat());
        // The more strokes there are, the more of them lie over each other.
        let hidden_opacity = (20.0 / (list.strokes.len() as f32).sqrt()).clamp(0.04, 0.65);
        let clip_from_relative = projection * rotation;
        let lens = Lens {
            clip_from_relative,
            size,
            pixels_per_point,
            distance,
            hidden_opacity,
            padding: [0.0; 3],
        };
        queue.write_buffer(&self.lens, 0, bytemuck::bytes_of(&lens));

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("debugger"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.samples,
                depth_slice: None,
                resolve_target: Some(&self.picture),
                ops: cleared(BACKGROUND),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(cleared(0.0)),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.group, &[]);
        for (pipeline, solids) in
            [(&self.solids, &mut list.solids), (&self.ghosts, &mut list.ghosts)]
        {
            pass.set_pipeline(pipeline);
            solids.sort_by_key(|(mesh, _)| mesh.number);
            solids.chunks(BATCH).for_each(|solids| draw_solids(device, &mut pass, solids));
        }
        for strokes in list.strokes.chunks(BATCH) {
            pass.set_vertex_buffer(0, buffer(device, strokes, BufferUsages::VERTEX).slice(..));
            for pipeline in &self.strokes {
                pass.set_pipeline(pipeline);
                pass.draw(0..4, 0..strokes.len() as u32);
            }
        }
        drop(pass);
        queue.submit([encoder.finish()]);
    }
}

/// One draw for each run of instances of one mesh.
fn draw_solids(
    device: &wgpu::Device,
    pass: &mut wgpu::RenderPass<'_>,
    solids: &[(&SolidMesh, SolidInstance)],
) {
    let instances = Vec::from_iter(solids.iter().map(|(_, instance)| *instance));
    pass.set_vertex_buffer(1, buffer(device, &instances, BufferUsages::VERTEX).slice(..));
    let mut first = 0;
    for run in solids.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
        let (mesh, end) = (run[0].0, first + run.len() as u32);
        let corners =
            mesh.buffer.get_or_init(|| buffer(device, &mesh.corners, BufferUsages::VERTEX));
        pass.set_vertex_buffer(0, corners.slice(..));
        pass.draw(0..mesh.corners.len() as u32, first..end);
        first = end;
    }
}

fn cleared<T>(value: T) -> wgpu::Operations<T> {
    wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Discard }
}

fn buffer<T: Pod>(device: &wgpu::Device, items: &[T], usage: BufferUsages) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(items);
    device.create_buffer_init(&BufferInitDescriptor { label: Some("debugger"), contents, usage })
}

/// One to draw into. With one sample it can also be shown and copied.
pub fn target(
    device: &wgpu::Device,
    [width, height]: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
) -> wgpu::TextureView {
    let mut usage = TextureUsages::RENDER_ATTACHMENT;
    usage.set(TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC, sample_count == 1);
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("debugger"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn targets(device: &wgpu::Device, size: [u32; 2]) -> [wgpu::TextureView; 3] {
    [(FORMAT, SAMPLES), (DEPTH, SAMPLES), (FORMAT, 1)]
        .map(|(format, samples)| target(device, size, format, samples))
}

fn pipelines(device: &wgpu::Device, group: &wgpu::BindGroupLayout) -> [wgpu::RenderPipeline; 4] {
    use wgpu::PrimitiveTopology::{TriangleList, TriangleStrip};
    use wgpu::VertexStepMode::{Instance, Vertex};
    let module = device.create_shader_module(wgpu::include_wgsl!("viewport.wgsl"));
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(group)],
        ..Default::default()
    });
    let corner = wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32];
    let solid = wgpu::vertex_attr_array![2 => Float32x3, 3 => Float32x3, 4 => Float32x3, 5 => Float32x3, 6 => Unorm8x4];
    let stroke =
        wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Unorm8x4];
    let stream = |bytes: usize, step_mode, attributes| {
        Some(wgpu::VertexBufferLayout { array_stride: bytes as u64, step_mode, attributes })
    };
    let solids = &[
        stream(size_of::<Corner>(), Vertex, &corner[..]),
        stream(size_of::<SolidInstance>(), Instance, &solid[..]),
    ][..];
    let strokes = &[stream(size_of::<StrokeInstance>(), Instance, &stroke[..])][..];
    let (nearer, further) = (CompareFunction::GreaterEqual, CompareFunction::Less);
    [
        ("solid_vertex", "solid_fragment", solids, TriangleList, nearer),
        ("ghost_vertex", "ghost_fragment", solids, TriangleList, nearer),
        ("stroke_vertex", "hidden_stroke_fragment", strokes, TriangleStrip, further),
        ("stroke_vertex", "stroke_fragment", strokes, TriangleStrip, nearer),
    ]
    .map(|(vertex, fragment, buffers, topology, compare)| {
        let is_opaque = fragment == "solid_fragment";
        let blend = (!is_opaque).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(is_opaque),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })],
            }),
            multiview_mask: None,
            cache: None,
        })
    })
}
