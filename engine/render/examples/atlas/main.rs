//! Merges textures of different sizes into one virtual atlas, and draws all their objects in one
//! call. Only the finest pages are supplied; the coarser mips are merged from them on the GPU.
//!
//! `cargo run --release --example atlas`

use rainshadow::wgpu::{self, util::DeviceExt};
use rainshadow::{Error, Region, VirtualTexture, VirtualTextureDescriptor};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const PICTURE: [u32; 2] = [960, 540];
/// Each texture's side as a power of two of pages, largest first.
const TEXTURES: [u32; 6] = [3, 2, 2, 1, 1, 0];
/// Its address space costs no memory.
const ATLAS_SIDE: u32 = 16_384;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let mut atlas = VirtualTexture::new(
        &device,
        &queue,
        &VirtualTextureDescriptor::new([ATLAS_SIDE; 2], &[FORMAT]),
    )?;

    // In a row, largest first, each texture starts on a page of every mip that it fills.
    let (mut cards, mut left) = (Vec::new(), 0);
    for (index, mips) in TEXTURES.into_iter().enumerate() {
        let side = atlas.page_stride() << mips;
        add_texture(&mut atlas, index, left, mips)?;
        let region = [left, 0, side, side].map(|texels| texels as f32 / ATLAS_SIDE as f32);
        for (top, height) in [(0.08, 0.27), (0.42, 0.2), (0.7, 0.14)] {
            cards.push([[0.01 + index as f32 * 0.165, top, height * 9.0 / 16.0, height], region]);
        }
        left += side;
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
    left: u32,
    mips: u32,
) -> Result<(), Error> {
    let side = atlas.page_stride() << mips;
    let region = Region::new([left, 0], [side; 2]);
    atlas.map_region(region.mip(0), |page| {
        let ([x, y], page_side) = (page.origin(), i64::from(VirtualTexture::PAGE_SIDE));
        let texel =
            |n| rings(index, [x - i64::from(left) + n % page_side, y + n / page_side], side);
        page.write(0, &Vec::from_iter((0..page_side * page_side).flat_map(texel)))
    })?;
    (1..=mips)
        .try_for_each(|mip| atlas.pages(region.mip(mip)).try_for_each(|page| atlas.merge(page)))
}

/// A texture whose rings are 60 texels apart, so that its size shows.
fn rings(index: usize, texel: [i64; 2], side: u32) -> [u8; 4] {
    let [x, y] = texel.map(|coordinate| coordinate as f32 - side as f32 / 2.0);
    let light = if x.hypot(y) % 60.0 < 30.0 { 1.0 } else { 0.45 };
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
