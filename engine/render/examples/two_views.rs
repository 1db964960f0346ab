//! Draws a camera and a map of the ground around it. The two views share one page cache.
//!
//! `cargo run --release --example two_views [WORLD]`

use rainshadow::{Camera, Renderer, World, wgpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let needs = Renderer::requirements(&adapter);
    let (device, queue) = pollster::block_on(adapter.request_device(&needs.device_descriptor()))?;

    let mut world = std::env::args_os().nth(1).map_or_else(World::built_in, World::open)?;
    let eye = world.apply_shot("road").unwrap_or(world.default_camera());
    let overhead = Camera::top_down(eye.position.with_y(world.bounds()[1].y + 100.0), 400.0);

    let mut renderer = Renderer::new(&device, &queue, world.settings().clone())?;
    let mut main = renderer.create_view([640, 360], wgpu::TextureFormat::Rgba8UnormSrgb)?;
    let mut map = renderer.create_view([128, 128], wgpu::TextureFormat::Rgba8Unorm)?;
    let targets = [renderer.create_target(&main)?, renderer.create_target(&map)?];
    loop {
        let first = renderer.render(&world, &mut main, &eye, &targets[0])?;
        let second = renderer.render(&world, &mut map, &overhead, &targets[1])?;
        if first.is_settled && second.is_settled {
            break;
        }
    }

    let read = |target: &wgpu::TextureView| -> Result<_, Box<dyn std::error::Error>> {
        let (texture, pixels) = (target.texture(), renderer.read_pixels(target)?);
        Ok(image::RgbaImage::from_raw(texture.width(), texture.height(), pixels)
            .ok_or("too short")?)
    };
    let mut picture = read(&targets[0])?;
    image::imageops::overlay(&mut picture, &read(&targets[1])?, 504, 8);
    picture.save("two_views.png")?;
    println!("wrote two_views.png");
    Ok(())
}
