//! The public virtual texture, sampled from a host's shader.

use rainshadow::wgpu::{self, TextureFormat};
use rainshadow::{
    Error, PageId, PageWriter, Region, Renderer, Settings, VirtualTexture, VirtualTextureDescriptor,
};

use crate::rig::{device, repeat_until};

const SIDE: u32 = 128;
const PAGE: i64 = VirtualTexture::PAGE_SIDE as i64;

/// Draws `SIDE`² pixels, each `step` texels of mip 0, from `origin`; and sends the feedback.
fn draw(texture: &mut VirtualTexture, size: u32, origin: u32, step: u32) -> Vec<[u8; 4]> {
    let (device, queue) = device();
    let source = format!(
        "#import rainshadow::virtual_texture::sample::{{vt_locate, vt_request, vt_sample}}
        struct Output {{ @location(0) colour: vec4f, @location(1) request: u32 }}
        @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
            return vec4f(vec2f(vec2u(i & 1u, i >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
        }}
        @fragment fn fragment(@builtin(position) pixel: vec4f) -> Output {{
            let step = {step}.0 / {size}.0;
            let lookup = vt_locate({origin}.0 / {size}.0 + pixel.xy * step, vec2f(step, 0.0), vec2f(0.0, step));
            return Output(vec4f(vt_sample(lookup, 0u).rgb, vt_sample(lookup, 1u).r), vt_request(lookup));
        }}"
    );
    let module = &texture.create_shader_module(&source, 0).unwrap();
    let formats = [TextureFormat::Rgba8Unorm, VirtualTexture::FEEDBACK_FORMAT];
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(texture.bind_group_layout())],
        ..Default::default()
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &formats.map(|format| Some(format.into())),
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let targets = formats.map(|format| {
        let size = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::TEXTURE_BINDING
            | wgpu::TextureUsages::COPY_SRC;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        };
        device.create_texture(&descriptor).create_view(&Default::default())
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = clear(&mut encoder, &targets, 0.0);
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, texture.bind_group(), &[]);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    texture.read_feedback(&targets[1]).unwrap();
    bytemuck::pod_collect_to_vec(
        &Renderer::new(device, queue, Settings::default())
            .unwrap()
            .read_pixels(&targets[0])
            .unwrap(),
    )
}

fn clear<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    targets: &[wgpu::TextureView],
    red: f64,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations {
        load: wgpu::LoadOp::Clear(wgpu::Color { r: red, ..wgpu::Color::TRANSPARENT }),
        store: wgpu::StoreOp::Store,
    };
    let attachments = Vec::from_iter(targets.iter().map(|view| {
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    }));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &attachments,
        ..Default::default()
    })
}

fn texture(size: u32, cache_pages: u32) -> VirtualTexture {
    let descriptor = VirtualTextureDescriptor::new(
        [size; 2],
        &[TextureFormat::Rgba8Unorm, TextureFormat::R8Unorm],
    )
    .cache_pages(cache_pages);
    VirtualTexture::new(&device().0, &device().1, &descriptor).unwrap()
}

/// Each texel holds its own column, row and mip.
fn coordinates(page: &mut PageWriter<'_>) -> Result<(), Error> {
    let ([left, top], mip) = (page.origin(), page.id().mip as u8);
    page.write(
        0,
        &Vec::from_iter(
            (0..PAGE * PAGE)
                .flat_map(|i| [(left + i % PAGE) as u8, (top + i / PAGE) as u8, mip * 10, 255]),
        ),
    )?;
    page.write(1, &[77; (PAGE * PAGE) as usize])
}

fn ramps(origin: u32, mip: u8) -> Vec<[u8; 4]> {
    (0..SIDE * SIDE)
        .map(|i| [(origin + i % SIDE) as u8, (origin + i / SIDE) as u8, mip * 10, 77])
        .collect()
}

#[test]
fn a_callback_supplies_what_feedback_asks_for() {
    const SIZE: u32 = 1 << 20;
    let mut texture = texture(SIZE, 32);
    for (origin, mip) in [(200, 0), (0, 3), (1 << 19, 2)] {
        texture.set_focus([f64::from(origin) / f64::from(SIZE); 2]);
        draw(&mut texture, SIZE, origin, 1 << mip);
        repeat_until("the last page", || texture.update(coordinates).unwrap() == 0);
        assert!(
            draw(&mut texture, SIZE, origin, 1 << mip) == ramps(origin >> mip, mip),
            "from {origin} in mip {mip}"
        );
    }
    texture.invalidate_region(Region::new([1 << 19; 2], [1, 1]).mip(2));
    let mut asked = Vec::new();
    let record = |page: &mut PageWriter<'_>| {
        asked.push(page.id());
        coordinates(page)
    };
    texture.update(record).unwrap();
    assert_eq!(asked, [PageId::new(2, 528, 528)]);
}

#[test]
fn mapped_regions_stay_until_unmapped_and_then_fall_to_an_ancestor() {
    let mut texture = texture(4096, 8);
    assert_eq!(draw(&mut texture, 4096, 0, 1)[0], [0; 4]);
    let (whole, corner) = (Region::new([0, 0], [4096; 2]), Region::new([0, 0], [300, 300]).mip(0));
    texture
        .map_region(whole.mip(texture.mip_count() - 1), |page| {
            page.render(|encoder, targets| drop(clear(encoder, targets, 0.2)))
        })
        .unwrap();
    texture.map_region(corner, coordinates).unwrap();
    assert!(texture.map_region(whole.mip(1), coordinates).is_err());

    draw(&mut texture, 4096, 3000, 4);
    repeat_until("the last page", || texture.update(coordinates).unwrap() == 0);
    texture.unmap_region(Region::new([2000; 2], [2096; 2]).mip(4));
    assert!(texture.pages(corner).all(|page| texture.is_resident(page)));
    texture.unmap_region(corner);
    assert!(draw(&mut texture, 4096, 0, 1).iter().all(|pixel| *pixel == [51, 0, 0, 51]));
}

#[test]
fn merging_averages_four_children() {
    let mut texture = texture(4096, 8);
    let (parent, children) =
        (PageId::new(1, 0, 0), Region::new([0, 0], [2 * texture.page_stride(); 2]).mip(0));
    assert!(texture.merge(parent).is_err());
    let steps = |page: &mut PageWriter<'_>| {
        let [left, top] = page.origin();
        let texel =
            |x: i64, y: i64| [(x / 2) as u8, (y / 2) as u8, [0, 20][(x + y) as usize & 1], 255];
        page.write(
            0,
            &Vec::from_iter((0..PAGE * PAGE).flat_map(|i| texel(left + i % PAGE, top + i / PAGE))),
        )?;
        page.write(1, &[77; (PAGE * PAGE) as usize])
    };
    texture.map_region(children, steps).unwrap();
    texture.merge(parent).unwrap();
    texture.unmap_region(children);
    assert!(draw(&mut texture, 4096, 128, 2) == ramps(64, 1));
}

#[test]
fn mistakes_are_errors() {
    let (device, queue) = device();
    for (size, formats) in [
        ([0, 5], &[TextureFormat::R8Unorm][..]),
        ([5, 5], &[]),
        ([5, 5], &[TextureFormat::R32Uint]),
    ] {
        assert!(
            VirtualTexture::new(device, queue, &VirtualTextureDescriptor::new(size, formats))
                .is_err()
        );
    }
    let mut texture = texture(100, 2);
    assert!(
        texture.map_region(Region::new([0, 0], [1, 1]), |page| page.write(0, &[0; 3])).is_err()
    );
    assert!(!texture.is_resident(PageId::new(0, 0, 0)));
    assert!(
        texture
            .create_shader_module("fn broken( {", 0)
            .unwrap_err()
            .to_string()
            .contains("host shader:1")
    );
}
