//! Merges textures of different sizes into one virtual atlas, and draws all their objects in one
//! call. Only the finest pages are supplied; the coarser mips are merged from them on the GPU.
//!
//! `cargo run --release --example atlas`

use rainshadow::wgpu::{self, util::DeviceExt};
use rainshadow::{Error, Region, VirtualTexture, VirtualTextureDescriptor};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const PICTURE: [u32; 2] = [960, 540];
/// From one page to the next: a page without its borders, at the default anisotropy.
const STRIDE: u32 = 248;
const ATLAS: [u32; 2] = [16 * STRIDE, 8 * STRIDE];
/// Each texture's column, row and side, in pages.
const TEXTURES: [[u32; 3]; 11] = [
    [0, 0, 8],
    [8, 0, 4],
    [12, 0, 4],
    [8, 4, 4],
    [12, 4, 2],
    [14, 4, 2],
    [12, 6, 2],
    [14, 6, 1],
    [15, 6, 1],
    [14, 7, 1],
    [15, 7, 1],
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let mut atlas =
        VirtualTexture::new(&device, &queue, &VirtualTextureDescriptor::new(ATLAS, &[FORMAT]))?;

    let mut cards = Vec::new();
    for (index, pages) in TEXTURES.into_iter().enumerate() {
        let [left, top, side] = pages.map(|count| count * STRIDE);
        add_texture(&mut atlas, index, [left, top], side)?;
        let region = [(left, 0), (top, 1), (side, 0), (side, 1)]
            .map(|(texels, axis)| texels as f32 / ATLAS[axis] as f32);
        let (x, y) = (0.02 + (index % 4) as f32 * 0.245, 0.03 + (index / 4) as f32 * 0.32);
        for (shift, height) in [(0.0, 0.28), (0.165, 0.1)] {
            cards.push([[x + shift, y, height * 9.0 / 16.0, height], region]);
        }
    }
    for mip in 1..atlas.mip_count() {
        atlas.pages(Region::new([0, 0], ATLAS).mip(mip)).try_for_each(|page| atlas.merge(page))?;
    }

    let pixels = draw(&device, &queue, &atlas, &cards)?;
    image::save_buffer("atlas.png", &pixels, PICTURE[0], PICTURE[1], image::ColorType::Rgba8)?;
    println!(
        "wrote atlas.png: {} objects with {} textures, in one draw call",
        cards.len(),
        TEXTURES.len()
    );
    Ok(())
}

fn add_texture(
    atlas: &mut VirtualTexture,
    index: usize,
    corner: [u32; 2],
    side: u32,
) -> Result<(), Error> {
    atlas.map_region(Region::new(corner, [side; 2]).mip(0), |page| {
        let [x, y] = [0, 1].map(|axis| page.origin()[axis] - i64::from(corner[axis]));
        let page_side = i64::from(VirtualTexture::PAGE_SIDE);
        let texel = |n| rings(index, [x + n % page_side, y + n / page_side], side);
        page.write(0, &Vec::from_iter((0..page_side * page_side).flat_map(texel)))
    })
}

/// A texture whose rings are 120 texels apart, so that its size shows.
fn rings(index: usize, texel: [i64; 2], side: u32) -> [u8; 4] {
    let [x, y] = texel.map(|coordinate| coordinate as f32 - side as f32 / 2.0);
    let light = if x.hypot(y) % 120.0 < 60.0 { 1.0 } else { 0.45 };
    let [red, green, blue] =
        [0.0, 2.1, 4.2].map(|phase| (light * (160.0 + 90.0 * (index as f32 - phase).cos())) as u8);
    [red, green, blue, 255]
}

fn pipeline(device: &wgpu::Device, atlas: &VirtualTexture) -> Result<wgpu::RenderPipeline, Error> {
    let module = &atlas.create_shader_module(include_str!("atlas.wgsl"), 0)?;
    let bind_group_layouts = &[Some(atlas.bind_group_layout())];
    let card = wgpu::VertexBufferLayout {
        array_stride: 32,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4],
    };
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("cards"),
        layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts,
            ..Default::default()
        })),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(card)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}

fn draw(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    atlas: &VirtualTexture,
    cards: &[[[f32; 4]; 2]],
) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let size = wgpu::Extent3d { width: PICTURE[0], height: PICTURE[1], depth_or_array_layers: 1 };
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage,
        view_formats: &[],
    });
    let buffer = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    };
    let pixels = buffer(
        &vec![0; (size.width * size.height * 4) as usize],
        wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
    );

    let mut encoder = device.create_command_encoder(&Default::default());
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
        store: wgpu::StoreOp::Store,
    };
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops,
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline(device, atlas)?);
    pass.set_bind_group(0, atlas.bind_group(), &[]);
    pass.set_vertex_buffer(
        0,
        buffer(bytemuck::cast_slice(cards), wgpu::BufferUsages::VERTEX).slice(..),
    );
    pass.draw(0..4, 0..cards.len() as u32);
    drop(pass);

    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.width * 4), ..Default::default() };
    encoder.copy_texture_to_buffer(
        target.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
        size,
    );
    encoder.map_buffer_on_submit(&pixels, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(pixels.get_mapped_range(..)?.to_vec())
}
