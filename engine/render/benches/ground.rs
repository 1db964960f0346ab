//! What the virtual texture saves and what decals cost. Each comparison alternates its two cases
//! frame by frame in one run, so that both meet the same machine.
//!
//! `cargo bench -p rainshadow --bench ground`

use std::time::Instant;

use rainshadow::glam::DVec3;
use rainshadow::{Camera, Decal, Material, OpenOptions, Renderer, View, World, wgpu};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE: [u32; 2] = [1280, 720];
const MATERIALS: [&str; 7] = ["grass", "dry-grass", "dirt", "gravel", "scree", "rock", "snow"];

struct Case {
    world: World,
    renderer: Renderer,
    view: View,
    target: wgpu::TextureView,
    frame_ms: Vec<f64>,
    gbuffer_ms: Vec<f64>,
}

impl Case {
    fn new((device, queue): &(wgpu::Device, wgpu::Queue), world: World) -> Result<Self> {
        let mut renderer = Renderer::new(device, queue, world.settings().clone())?;
        let view = renderer.create_view(SIZE, wgpu::TextureFormat::Rgba8UnormSrgb)?;
        Ok(Self {
            target: renderer.create_target(&view)?,
            world,
            renderer,
            view,
            frame_ms: Vec::new(),
            gbuffer_ms: Vec::new(),
        })
    }

    /// North along the valley, `height` metres up, `metres` from the start.
    fn camera(&self, height: f64, metres: f64) -> Camera {
        let (x, z) = (4140.0, 5925.0 - metres);
        let position = DVec3::new(x, self.world.terrain().height_at(x, z) + height, z);
        Camera::look_at(position, position + DVec3::new(0.0, -0.27, -1.0))
    }

    fn time(&mut self, camera: &Camera) -> Result<()> {
        let begun = Instant::now();
        self.renderer.render(&self.world, &mut self.view, camera, &self.target)?;
        let passes = self.renderer.measure(&mut self.view)?.passes;
        self.frame_ms.push(begun.elapsed().as_secs_f64() * 1000.0);
        let (_, gbuffer) = passes
            .iter()
            .find(|pass| pass.0 == "gbuffer")
            .ok_or("the adapter has no timestamps")?;
        self.gbuffer_ms.push(gbuffer.as_secs_f64() * 1000.0);
        Ok(())
    }
}

/// Settles both cases, then flies them at `speed` m/s.
fn fly(cases: &mut [Case; 2], height: f64, speed: f64, frames: u32) -> Result<()> {
    for case in cases.iter_mut() {
        let camera = case.camera(height, 0.0);
        case.renderer.render_settled(&case.world, &mut case.view, &camera, &case.target)?;
        (case.frame_ms, case.gbuffer_ms) = Default::default();
    }
    (1..=frames).try_for_each(|frame| {
        cases
            .iter_mut()
            .try_for_each(|case| case.time(&case.camera(height, speed * f64::from(frame) / 60.0)))
    })
}

fn compare(what: &str, times: [&[f64]; 2]) {
    let [first, second] = times.map(|times| {
        let mut times = times.to_vec();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("{what}: {first:.2} ms and {second:.2} ms, a ratio of {:.2}", second / first);
}

/// The built-in mountains under `layers` layers, each placed by slope, altitude or patches.
fn mountains(layers: usize, is_paged: bool) -> Result<World> {
    let mut text = format!(
        "format = 1\nseed = 7\nrender.vt.enabled = {is_paged}\nterrain.heightmap = 'builtin:mountains'\n"
    );
    for index in 0..layers {
        let rule = match index % 4 {
            1 => format!("slope = [{}, 90]", 20 + 2 * index),
            3 => format!("altitude = [{}, 9000]", 400 + 70 * index),
            _ => format!("patches = {{ size = {}, cover = 0.2 }}", 10 + 9 * index),
        };
        text += &format!(
            "[[terrain.layers]]\nmaterial = 'builtin:{}'\n{rule}\n",
            MATERIALS[index % MATERIALS.len()]
        );
    }
    Ok(OpenOptions::new().parse(&text, ".")?)
}

fn main() -> Result<()> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter =
        pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
    let device = pollster::block_on(
        adapter.request_device(&Renderer::requirements(&adapter).device_descriptor()),
    )?;
    println!("{}, {}", adapter.get_info().name, adapter.get_info().driver_info);

    let mut cases =
        [Case::new(&device, mountains(16, true)?)?, Case::new(&device, mountains(16, false)?)?];
    for height in [2.0, 200.0] {
        fly(&mut cases, height, 0.0, 11)?;
        compare(
            &format!("G-buffer from {height} m with 16 layers, paged and direct"),
            cases.each_ref().map(|case| &case.gbuffer_ms[..]),
        );
    }

    let (mut decorated, scorch) = (mountains(4, true)?, Material::built_in("scorch")?);
    for index in (0..100_000).map(f64::from) {
        // An even spread over 2 × 2 km around the flight, by the R2 sequence.
        let [x, z, side] =
            [0.754_877_666_2, 0.569_840_291, 0.618_033_988_7].map(|step| (index * step).fract());
        let side = 1.0 + 3.0 * side;
        decorated.add_decal(
            Decal::new(scorch.clone())
                .at(3140.0 + 2000.0 * x, 4900.0 + 2000.0 * z)
                .size(side, side)
                .rotation(index),
        )?;
    }
    let mut cases = [Case::new(&device, mountains(4, true)?)?, Case::new(&device, decorated)?];
    for height in [2.0, 30.0] {
        fly(&mut cases, height, 10.0, 61)?;
        compare(
            &format!("Frame at 10 m/s from {height} m, bare and with 100,000 decals"),
            cases.each_ref().map(|case| &case.frame_ms[..]),
        );
    }
    Ok(())
}
