//! Renders a world to a PNG, on a device of the host's own.
//!
//! `cargo run --release --example headless [WORLD]`

use rainshadow::{Decal, Material, Renderer, World, wgpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let needs = Renderer::requirements(&adapter);
    let (device, queue) = pollster::block_on(adapter.request_device(&needs.device_descriptor()))?;

    let mut world = match std::env::args_os().nth(1) {
        Some(path) => World::open(path)?,
        None => World::built_in()?,
    };
    let camera = world.default_camera();

    // Burn the ground under the lower middle of the picture.
    let size = [960, 540];
    let (origin, direction) = camera.ray([480.0, 450.0].into(), size);
    if let Some(hit) = world.terrain().raycast(origin, direction) {
        let side = hit.distance / 10.0;
        let scorch = Decal::new(Material::built_in("scorch")?).size(side, side);
        world.add_decal(scorch.at(hit.position.x, hit.position.z))?;
    }

    let mut renderer = Renderer::new(&device, &queue, world.settings().clone())?;
    let mut view = renderer.create_view(size, wgpu::TextureFormat::Rgba8UnormSrgb)?;
    let target = renderer.create_target(&view)?;
    // A program with a window calls `render` once a frame instead.
    renderer.render_settled(&world, &mut view, &camera, &target)?;

    let pixels = renderer.read_pixels(&target)?;
    image::save_buffer("headless.png", &pixels, size[0], size[1], image::ColorType::Rgba8)?;
    println!("wrote headless.png");
    Ok(())
}
