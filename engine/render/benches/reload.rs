//! The time from saving a shader until a finished frame shows the edit.

use std::time::{Instant, SystemTime};

use rainshadow::{OpenOptions, Quality, Renderer, wgpu};

/// Each changes the picture. `DARK` stands for a number that no driver has in its cache.
const EDITS: [[&str; 3]; 3] = [
    ["post/tone_map.wgsl", "return response /", "return DARK * response /"],
    ["terrain_material/layers.wgsl", "saturate(blended.albedo)", "vec3f(DARK)"],
    ["common/view.wgsl", "view.plane / depth", "view.plane / (depth * DARK)"],
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let needs = Renderer::requirements(&adapter);
    let (device, queue) = pollster::block_on(adapter.request_device(&needs.device_descriptor()))?;
    let mut world = OpenOptions::new().quality(Quality::Low).built_in()?;
    let camera = world.apply_shot("road-from-above")?;
    let mut renderer = Renderer::new(&device, &queue, world.settings().clone())?;
    let mut view = renderer.create_view([640, 360], wgpu::TextureFormat::Rgba8UnormSrgb)?;
    let target = renderer.create_target(&view)?;

    for [file, from, to] in EDITS {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join(file);
        let (_, text) = rainshadow::shaders::files().find(|(name, _)| *name == file).ok_or(file)?;
        std::fs::create_dir_all(path.parent().ok_or(file)?)?;
        std::fs::write(&path, text)?;
        renderer.watch_shaders(folder.path())?;
        renderer.render_settled(&world, &mut view, &camera, &target)?;
        let before = renderer.read_pixels(&target)?;

        let dark = 0.01 + f64::from(SystemTime::UNIX_EPOCH.elapsed()?.subsec_micros()) * 1e-8;
        std::fs::write(&path, text.replace(from, &to.replace("DARK", &dark.to_string())))?;
        let (saved, mut seen) = (Instant::now(), None);
        loop {
            assert!(saved.elapsed().as_secs() < 300, "the edit of {file} never showed");
            let stats = renderer.render(&world, &mut view, &camera, &target)?;
            if renderer.read_pixels(&target)? != before {
                seen.get_or_insert(saved.elapsed());
            }
            renderer.shader_error().map_or(Ok(()), Err)?;
            if let (Some(seen), true) = (seen, stats.is_settled) {
                println!("{file}: seen after {seen:.2?}, settled after {:.2?}", saved.elapsed());
                break;
            }
        }
    }
    Ok(())
}
