//! Worlds made on the spot, and pictures to ask questions of.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use image::{ImageBuffer, Luma, Rgba, RgbaImage};
use rainshadow::glam::{DVec2, DVec3, Vec3};
use rainshadow::{
    Camera, Compression, FrameStats, OpenOptions, Output, Renderer, View, World, wgpu,
};
use tempfile::TempDir;

pub const SIZE: [u32; 2] = [256, 144];
/// One grey layer, to end a `[terrain]` table with.
pub const GREY: &str = "\n[[terrain.layers]]\nalbedo = '#808080'\n";

pub fn adapter() -> &'static wgpu::Adapter {
    static ADAPTER: LazyLock<wgpu::Adapter> = LazyLock::new(|| {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))
            .expect("these tests need a graphics adapter")
    });
    &ADAPTER
}

type Gpu = (wgpu::Device, wgpu::Queue);

/// Devices that earlier tests have finished with.
static IDLE_DEVICES: Mutex<Vec<&'static Gpu>> = Mutex::new(Vec::new());

struct Loan(&'static Gpu);

impl Drop for Loan {
    fn drop(&mut self) {
        IDLE_DEVICES.lock().unwrap().push(self.0);
    }
}

/// This test's device. No other uses it meanwhile, because Mesa's software driver compiles shaders
/// and transforms vertices on one thread for each device.
pub fn device() -> &'static Gpu {
    thread_local! {
        static LOAN: Loan = {
            let idle = IDLE_DEVICES.lock().unwrap().pop();
            Loan(idle.unwrap_or_else(|| Box::leak(Box::new(own_device()))))
        };
    }
    LOAN.with(|loan| loan.0)
}

/// One that holds nothing of other tests.
pub fn own_device() -> Gpu {
    let requirements = Renderer::requirements(adapter());
    pollster::block_on(adapter().request_device(&requirements.device_descriptor())).unwrap()
}

/// Repeats `step` until it returns true. The deadline is only for a hang.
#[track_caller]
pub fn repeat_until(what: &str, mut step: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(300);
    while !step() {
        assert!(Instant::now() < deadline, "no sign of {what}");
        std::thread::yield_now();
    }
}

/// Pages are uncompressed unless an override says otherwise, as the default depends on the adapter.
/// Only their own tests pay for probes and froxels.
pub fn options(overrides: &[&str]) -> OpenOptions {
    let plain = ["render.vt.compression=none", "render.gi=false", "render.volumetric_fog=false"];
    plain.iter().chain(overrides).fold(OpenOptions::new(), |options, set| options.set(*set))
}

/// A file among the real surveys and textures.
pub fn real_data(name: &str) -> PathBuf {
    Path::new(
        &std::env::var_os("RAINSHADOW_TEST_DATA").expect("RAINSHADOW_TEST_DATA names the folder"),
    )
    .join(name)
}

/// From 0 to 1.
pub fn hash(x: u32, y: u32) -> f32 {
    let mixed = x.wrapping_mul(0x9E37_79B1) ^ y.wrapping_mul(0x85EB_CA77);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846C_A68B);
    ((mixed ^ mixed >> 14).wrapping_mul(0x7FEB_352D) >> 8) as f32 / (1 << 24) as f32
}

/// A tiling texture with grain and blotches at several scales, like a photograph of soil.
pub fn soil(x: u32, y: u32) -> [u8; 4] {
    let wave = |across: u32, down: u32| {
        ((x * across + y * down) as f32 / 256.0 * std::f32::consts::TAU).sin()
    };
    let light =
        120.0 + 30.0 * hash(x, y) + 18.0 * wave(3, 1) + 14.0 * wave(5, 19) + 10.0 * wave(41, 7);
    [light + 25.0, light + 12.0 * wave(1, 2), light - 30.0, 255.0].map(|value| value as u8)
}

pub struct Files(pub TempDir);

impl Files {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn image(
        self,
        name: &str,
        [width, height]: [u32; 2],
        texel: impl Fn(u32, u32) -> [u8; 4],
    ) -> Self {
        RgbaImage::from_fn(width, height, |x, y| Rgba(texel(x, y))).save(self.path(name)).unwrap();
        self
    }

    /// Writes `heights.png` from values of 0 to 1.
    pub fn heights(self, [width, height]: [u32; 2], value: impl Fn(u32, u32) -> f32) -> Self {
        ImageBuffer::from_fn(width, height, |x, y| Luma([(value(x, y) * 65_535.0).round() as u16]))
            .save(self.path("heights.png"))
            .unwrap();
        self
    }

    /// `terrain` goes on from a `[terrain]` header. Shadow maps are small unless it says otherwise.
    pub fn world(&self, terrain: &str, overrides: &[&str]) -> World {
        let options = options(&[&["render.shadows.resolution=256"], overrides].concat());
        options.parse(&format!("format = 1\n[terrain]\n{terrain}"), self.0.path()).unwrap()
    }
}

/// Rolling hills, 300 × 200 m, to start a `[terrain]` table with.
pub fn hills() -> (Files, &'static str) {
    let height = |x: u32, y: u32| {
        0.5 + 0.3 * (x as f32 / 9.0).sin() * (y as f32 / 7.0).cos()
            + 0.1 * ((x + y) as f32 / 4.0).sin()
    };
    (
        Files::new().heights([101, 51], height),
        "heightmap = 'heights.png'\nsize = [300, 200]\nheight_range = [0, 20]\n",
    )
}

pub fn flat(side: f64) -> World {
    Files::new().world(&format!("size = {side}{GREY}"), &[])
}

/// 2 km square, with its middle at 1000, 1000.
pub fn plain_with(overrides: &[&str]) -> Rig {
    Rig::new(Files::new().world(&format!("size = 2000{GREY}"), overrides))
}

pub fn above(x: f64, z: f64, width: f64) -> Camera {
    Camera::top_down(DVec3::new(x, 5000.0, z), width)
}

pub fn looking(from: [f64; 3], at: [f64; 3]) -> Camera {
    Camera::look_at(from.into(), at.into())
}

pub struct Rig {
    pub world: World,
    pub renderer: Renderer,
    pub view: View,
    pub target: wgpu::TextureView,
}

impl Rig {
    pub fn new(world: World) -> Self {
        Self::on(device(), world, SIZE)
    }

    pub fn on((device, queue): &Gpu, world: World, size: [u32; 2]) -> Self {
        assert!(
            world.settings().vt.compression != Compression::Auto
                || !device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC),
            "name the page compression, or the test means one thing on a CPU and another on a GPU"
        );
        let mut renderer = Renderer::new(device, queue, world.settings().clone()).unwrap();
        let view = renderer.create_view(size, wgpu::TextureFormat::Rgba32Float).unwrap();
        Self { target: renderer.create_target(&view).unwrap(), world, renderer, view }
    }

    /// Edits a shader, for as long as the result is kept.
    pub fn edit_shader(&mut self, file: &str, from: &str, to: &str) -> Files {
        self.edit_shaders(&[[file, from, to]])
    }

    pub fn edit_shaders(&mut self, edits: &[[&str; 3]]) -> Files {
        let files = Files::new();
        for [file, from, to] in edits {
            let original =
                rainshadow_shaders::FILES.iter().find(|(name, _)| name == file).unwrap().1;
            assert!(original.contains(from), "{file} lacks {from}");
            std::fs::create_dir_all(files.path(file).parent().unwrap()).unwrap();
            std::fs::write(files.path(file), original.replace(from, to)).unwrap();
        }
        self.renderer.watch_shaders(files.0.path()).unwrap();
        assert_eq!(self.renderer.shader_error(), None);
        files
    }

    /// Moves the clock on by 1/60 s and draws.
    pub fn step(&mut self, camera: &Camera) -> FrameStats {
        self.world.advance(Duration::from_secs(1) / 60, &[camera.position]).unwrap();
        self.frame(camera)
    }

    /// Strikes, waits for the first stroke, and gives the place that its light comes from.
    pub fn strike(&mut self, at: DVec3) -> DVec3 {
        self.world.strike_lightning(at).unwrap();
        let events = self.world.advance(Duration::from_millis(125), &[]).unwrap();
        let rainshadow::Event::Strike(strike) = events[0] else { panic!("no strike") };
        strike.position.lerp(strike.origin, 0.6)
    }

    /// The names of the last frame's passes.
    pub fn passes(&mut self) -> Vec<&'static str> {
        self.renderer.measure(&mut self.view).unwrap().passes.iter().map(|pass| pass.0).collect()
    }

    /// sRGB-encoded, from 0 to 255.
    pub fn lit(&mut self, camera: &Camera) -> Picture {
        self.still(camera, Output::Lit).encoded()
    }

    /// Draws one frame and waits for it.
    pub fn frame(&mut self, camera: &Camera) -> FrameStats {
        let stats =
            self.renderer.render(&self.world, &mut self.view, camera, &self.target).unwrap();
        self.renderer.measure(&mut self.view).unwrap();
        stats
    }

    pub fn settle(&mut self, camera: &Camera) -> FrameStats {
        self.renderer.render_settled(&self.world, &mut self.view, camera, &self.target).unwrap()
    }

    /// The first frame of a new view, which has no history and draws every depth map afresh.
    pub fn afresh(&mut self, camera: &Camera) -> Picture {
        let mut view = self.renderer.create_view(self.view.size(), self.view.format()).unwrap();
        view.set_output(self.view.output());
        self.renderer.render(&self.world, &mut view, camera, &self.target).unwrap();
        self.picture(camera)
    }

    /// The last frame.
    pub fn picture(&self, camera: &Camera) -> Picture {
        let floats: Vec<[f32; 4]> =
            bytemuck::pod_collect_to_vec(&self.renderer.read_pixels(&self.target).unwrap());
        Picture {
            size: self.view.size(),
            camera: *camera,
            pixels: floats.iter().map(|pixel| Vec3::from_slice(pixel)).collect(),
        }
    }

    pub fn still(&mut self, camera: &Camera, output: Output) -> Picture {
        self.view.set_output(output);
        self.settle(camera);
        self.picture(camera)
    }

    /// sRGB-encoded, from 0 to 255.
    pub fn albedo(&mut self, camera: &Camera) -> Picture {
        self.still(camera, Output::Albedo).encoded()
    }

    pub fn normals(&mut self, camera: &Camera) -> Picture {
        self.still(camera, Output::Normal).map(|stored| stored * 2.0 - 1.0)
    }
}

/// From linear light to sRGB, 0 to 255.
pub fn encode(linear: f32) -> f32 {
    255.0
        * if linear <= 0.003_130_8 {
            linear * 12.92
        } else {
            1.055 * linear.powf(1.0 / 2.4) - 0.055
        }
}

#[derive(Clone)]
pub struct Picture {
    pub size: [u32; 2],
    pub camera: Camera,
    pub pixels: Vec<Vec3>,
}

impl Picture {
    pub fn map(mut self, change: impl Fn(Vec3) -> Vec3) -> Self {
        self.pixels.iter_mut().for_each(|pixel| *pixel = change(*pixel));
        self
    }

    pub fn encoded(self) -> Self {
        self.map(|linear| linear.map(encode))
    }

    /// The share of pixels for which `is_counted` holds.
    pub fn share(&self, is_counted: impl Fn(Vec3) -> bool) -> f64 {
        self.pixels.iter().filter(|pixel| is_counted(**pixel)).count() as f64
            / self.pixels.len() as f64
    }

    /// The pixel that shows a point.
    pub fn towards(&self, point: impl Into<DVec3>) -> Vec3 {
        let point = point.into();
        let miss =
            |(origin, direction): (DVec3, DVec3)| (point - origin).normalize().distance(direction);
        self.rays().min_by(|a, b| miss(a.0).total_cmp(&miss(b.0))).unwrap().1
    }

    /// Each pixel with the origin and direction of its ray.
    pub fn rays(&self) -> impl Iterator<Item = ((DVec3, DVec3), Vec3)> {
        let centre = |index: u32| {
            DVec2::new((index % self.size[0]).into(), (index / self.size[0]).into()) + 0.5
        };
        (0..)
            .zip(&self.pixels)
            .map(move |(index, pixel)| (self.camera.ray(centre(index), self.size), *pixel))
    }

    /// For a top-down picture: each pixel with its X and Z.
    pub fn places(&self) -> impl Iterator<Item = (DVec2, Vec3)> {
        self.rays().map(|((origin, _), pixel)| (DVec2::new(origin.x, origin.z), pixel))
    }

    /// For a top-down picture: the pixel nearest to a place.
    pub fn at(&self, x: f64, z: f64) -> Vec3 {
        let distance = |place: DVec2| place.distance_squared(DVec2::new(x, z));
        self.places().min_by(|a, b| distance(a.0).total_cmp(&distance(b.0))).unwrap().1
    }

    /// For a top-down picture: what an oracle says that it should be.
    pub fn expected(&self, oracle: impl Fn(DVec2) -> Vec3) -> Self {
        Self { pixels: self.places().map(|(place, _)| oracle(place)).collect(), ..self.clone() }
    }

    pub fn mean(&self) -> Vec3 {
        (self.pixels.iter().map(|pixel| pixel.as_dvec3()).sum::<DVec3>() / self.pixels.len() as f64)
            .as_vec3()
    }

    pub fn rms_difference(&self, other: &Self) -> f64 {
        let squares =
            self.pixels.iter().zip(&other.pixels).map(|(a, b)| f64::from(a.distance_squared(*b)));
        (squares.sum::<f64>() / (3 * self.pixels.len()) as f64).sqrt()
    }

    /// For values from 0 to 255.
    pub fn psnr(&self, other: &Self) -> f64 {
        20.0 * (255.0 / self.rms_difference(other)).log10()
    }

    pub fn largest_difference(&self, other: &Self) -> f32 {
        self.pixels
            .iter()
            .zip(&other.pixels)
            .map(|(a, b)| (a - b).abs().max_element())
            .fold(0.0, f32::max)
    }

    /// How many pixels differ by more than `tolerance` in some channel.
    pub fn count_unlike(&self, other: &Self, tolerance: f32) -> usize {
        self.pixels
            .iter()
            .zip(&other.pixels)
            .filter(|(a, b)| !a.abs_diff_eq(**b, tolerance))
            .count()
    }

    /// Averages squares of `side` pixels.
    pub fn shrunk(&self, side: u32) -> Self {
        let size = self.size.map(|length| length / side);
        let mean = |index: u32| {
            let pixel = |step: u32| {
                self.pixels[((index / size[0] * side + step / side) * self.size[0]
                    + index % size[0] * side
                    + step % side) as usize]
            };
            (0..side * side).map(pixel).sum::<Vec3>() / (side * side) as f32
        };
        Self { size, camera: self.camera, pixels: (0..size[0] * size[1]).map(mean).collect() }
    }
}

pub fn luminance(light: Vec3) -> f32 {
    light.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

pub fn rgb(texel: [u8; 4]) -> Vec3 {
    Vec3::new(texel[0].into(), texel[1].into(), texel[2].into())
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(
        actual.abs_diff_eq(expected, tolerance),
        "{actual} is not within {tolerance} of {expected}"
    );
}
