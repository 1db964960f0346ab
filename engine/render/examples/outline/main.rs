//! Builds a world with no files, and outlines one object in a pass of the host's own.
//!
//! `cargo run --release --example outline`

use rainshadow::glam::DVec3;
use rainshadow::{
    Camera, Flags, Model, Object, OpenOptions, PassPoint, Renderer, Transform, World, wgpu,
};

const WORLD: &str = "format = 1\nterrain = { heightmap = 'hills', size = 512 }";

fn village() -> Result<World, rainshadow::WorldError> {
    let wave = |step: u32| (1.0 - (step as f32 / 128.0 * 4.0 * std::f32::consts::PI).cos()) / 2.0;
    let heights =
        Vec::from_iter((0..129 * 129).map(|at| 40.0 * wave(at % 129).max(wave(at / 129)).powi(3)));
    let mut world = OpenOptions::new().heightmap("hills", [129, 129], heights).parse(WORLD, "")?;
    for (name, x, flags) in [
        ("cottage", 240.0, Flags::NONE),
        ("cottage", 256.0, Flags::HOST_A),
        ("oak", 270.0, Flags::NONE),
    ] {
        let place = Transform::at(x, world.terrain().height_at(x, 256.0), 256.0);
        world.add_object(Object::new(Model::built_in(name)?, place).flags(flags))?;
    }
    Ok(world)
}

fn outline_pipeline(
    device: &wgpu::Device,
    renderer: &Renderer,
) -> Result<wgpu::RenderPipeline, rainshadow::Error> {
    let module = &renderer.create_shader_module(include_str!("outline.wgsl"))?;
    let pass = renderer.pass_layout(PassPoint::AfterLighting);
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &Vec::from_iter(pass.bind_group_layouts.iter().map(Some)),
        ..Default::default()
    });
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("outline"),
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
            targets: &pass.targets,
        }),
        depth_stencil: Some(pass.depth),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let needs = Renderer::requirements(&adapter);
    let (device, queue) = pollster::block_on(adapter.request_device(&needs.device_descriptor()))?;

    let (world, size) = (village()?, [640, 360]);
    let camera = Camera::look_at(DVec3::new(268.0, 7.0, 282.0), DVec3::new(255.0, 4.0, 256.0));
    let mut renderer = Renderer::new(&device, &queue, world.settings().clone())?;
    let mut view = renderer.create_view(size, wgpu::TextureFormat::Rgba8UnormSrgb)?;
    let target = renderer.create_target(&view)?;
    let outline = outline_pipeline(&device, &renderer)?;
    loop {
        let stats = renderer.render_with(&world, &mut view, &camera, &target, |frame| {
            if frame.point() == PassPoint::AfterLighting {
                let mut pass = frame.begin_pass("outline");
                pass.set_pipeline(&outline);
                pass.draw(0..3, 0..1);
            }
        })?;
        if stats.is_settled {
            break;
        }
    }

    let pixels = renderer.read_pixels(&target)?;
    image::save_buffer("outline.png", &pixels, size[0], size[1], image::ColorType::Rgba8)?;
    println!("wrote outline.png");
    Ok(())
}
