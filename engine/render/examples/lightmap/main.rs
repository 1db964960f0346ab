//! Keeps a baked lightmap in a virtual texture. Feedback says which pages the camera sees, and only
//! those are baked, each at the mip that it is seen at. A game would read them from a file instead.
//!
//! `cargo run --release --example lightmap`

mod bake;
mod draw;
mod scene;

use rainshadow::{Region, VirtualTexture, VirtualTextureDescriptor, wgpu};

use draw::{PICTURE, Painter};
use scene::Scene;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let scene = Scene::courtyard();
    let size = scene.size.as_uvec2().into();
    let descriptor = VirtualTextureDescriptor::new(size, &[wgpu::TextureFormat::Rgba8UnormSrgb]);
    let mut lightmap = VirtualTexture::new(&device, &queue, &descriptor.cache_pages(96))?;
    let painter = Painter::new(&device, &queue, &lightmap, &scene.vertices())?;

    // Each round is a frame: draw, learn what was missing, and supply some of it.
    let mut baked = 0;
    loop {
        painter.draw(&lightmap);
        lightmap.read_feedback(&painter.requests)?;
        // A game would not wait, and would get this feedback a frame or two later.
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let before = baked;
        lightmap.update(|page| {
            baked += 1;
            bake::bake_page(&scene, page)
        })?;
        if baked == before {
            break;
        }
    }

    let pixels = painter.read_picture()?;
    image::save_buffer("lightmap.png", &pixels, PICTURE[0], PICTURE[1], image::ColorType::Rgba8)?;
    let pages = lightmap.pages(Region::new([0, 0], size)).count();
    println!("wrote lightmap.png: {baked} of the lightmap's {pages} pages were needed");
    Ok(())
}
