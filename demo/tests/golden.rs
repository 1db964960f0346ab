//! Shots of the built-in world against stored pictures, by NVIDIA's perceptual metric FLIP.

use std::path::{Path, PathBuf};
use std::time::Duration;

use image::{DynamicImage, RgbImage, RgbaImage};
use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8};
use rainshadow::{OpenOptions, Renderer, World, wgpu};

const SIZE: [u32; 2] = [320, 180];

/// Each shot with its limits, which allow for the difference between Mesa 22.3 and 26.
const SHOTS: [(&str, Difference); 6] = [
    ("road", Difference { mean: 0.009, peak: 0.05 }),
    ("forest", Difference { mean: 0.01, peak: 0.075 }),
    ("vista", Difference { mean: 0.012, peak: 0.075 }),
    ("lake", Difference { mean: 0.008, peak: 0.05 }),
    ("village-rain", Difference { mean: 0.008, peak: 0.13 }),
    ("night", Difference { mean: 0.008, peak: 0.045 }),
];

/// FLIP's error, from 0 for equal pixels to 1.
#[derive(Clone, Copy, Debug)]
struct Difference {
    mean: f32,
    /// The 99.9th percentile, which shows a fault too small in area to move the mean.
    peak: f32,
}

impl Difference {
    /// With a picture of where the errors are.
    fn between(golden: &RgbImage, picture: &RgbImage) -> (Self, RgbImage) {
        let [golden, picture] = [golden, picture]
            .map(|image| FlipImageRgb8::with_data(image.width(), image.height(), image));
        let map = nv_flip::flip(golden, picture, DEFAULT_PIXELS_PER_DEGREE);
        let mut errors = map.to_vec();
        errors.sort_by(f32::total_cmp);
        let mean = errors.iter().sum::<f32>() / errors.len() as f32;
        let colours = map.apply_color_lut(&nv_flip::magma_lut()).to_vec();
        (
            Self { mean, peak: errors[errors.len() * 999 / 1000] },
            RgbImage::from_raw(map.width(), map.height(), colours).unwrap(),
        )
    }

    fn is_within(self, limits: Self) -> bool {
        self.mean <= limits.mean && self.peak <= limits.peak
    }
}

fn golden_path(shot: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/goldens/{shot}.png"))
}

fn golden(shot: &str) -> RgbImage {
    image::open(golden_path(shot)).unwrap().into_rgb8()
}

fn world() -> World {
    let options = OpenOptions::new()
        .set("render.vt.compression=none")
        .set("render.shadows.resolution=1024")
        // Mesa 22.3 has no working anisotropy.
        .set("render.anisotropy=1");
    options.built_in().unwrap()
}

fn renderer(world: &World) -> Renderer {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter =
        pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))
            .expect("this test needs a graphics adapter");
    let descriptor = Renderer::requirements(&adapter).device_descriptor();
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Renderer::new(&device, &queue, world.settings().clone()).unwrap()
}

/// It leaves the time and weather as they were, since not every shot sets its own.
fn draw(renderer: &mut Renderer, world: &mut World, shot: &str) -> RgbImage {
    let (time, weather) = (world.time(), world.weather().name);
    let camera = world.apply_shot(shot).unwrap();
    world.advance(Duration::ZERO, &[camera.position]).unwrap();
    let mut view = renderer.create_view(SIZE, wgpu::TextureFormat::Rgba8Unorm).unwrap();
    let target = renderer.create_target(&view).unwrap();
    renderer.render_settled(world, &mut view, &camera, &target).unwrap();
    world.set_time(time);
    world.set_weather(&weather, Duration::ZERO).unwrap();
    let pixels = renderer.read_pixels(&target).unwrap();
    DynamicImage::from(RgbaImage::from_raw(SIZE[0], SIZE[1], pixels).unwrap()).into_rgb8()
}

#[test]
fn the_built_in_world_looks_like_its_goldens() {
    let mut world = world();
    let mut renderer = renderer(&world);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("goldens");
    let only = std::env::var("RAINSHADOW_GOLDEN").ok();
    let is_chosen = |(shot, _): &(&str, _)| only.as_ref().is_none_or(|only| only == shot);
    assert!(SHOTS.iter().any(is_chosen), "there is no golden named {only:?}");
    let mut faults = Vec::new();
    for (shot, limits) in SHOTS.into_iter().filter(is_chosen) {
        let picture = draw(&mut renderer, &mut world, shot);
        if std::env::var_os("RAINSHADOW_RENEW_GOLDENS").is_some() {
            picture.save(golden_path(shot)).unwrap();
        }
        let (difference, map) = Difference::between(&golden(shot), &picture);
        println!("{shot}: {difference:.4?}");
        if !difference.is_within(limits) {
            std::fs::create_dir_all(&folder).unwrap();
            picture.save(folder.join(format!("{shot}.png"))).unwrap();
            map.save(folder.join(format!("{shot}-error.png"))).unwrap();
            faults.push(format!("{shot}: {difference:.4?} is over {limits:?}"));
        }
    }
    assert!(
        faults.is_empty(),
        "{}\nThe pictures and their error maps are in {}. If the change is meant, see docs/testing.md.",
        faults.join("\n"),
        folder.display()
    );
}

#[test]
fn a_blot_too_small_to_move_the_mean_still_fails_a_golden() {
    for (shot, limits) in SHOTS {
        let (golden, mut blotted) = (golden(shot), golden(shot));
        for (x, y) in (150..160).flat_map(|x| (120..130).map(move |y| (x, y))) {
            blotted[(x, y)].0 = golden[(x, y)].0.map(|value| value ^ 64);
        }
        let (difference, _) = Difference::between(&golden, &blotted);
        assert!(difference.peak > limits.peak, "{shot}: {difference:?}");
    }
}

#[test]
fn an_upscaled_picture_is_near_its_golden_with_rain_laid_over_it_or_without() {
    let mut world = world();
    let mut renderer = renderer(&world);
    let mut settings = renderer.settings().clone();
    settings.scale = 0.67;
    renderer.set_settings(settings).unwrap();
    for shot in ["road", "village-rain"] {
        let (difference, _) =
            Difference::between(&golden(shot), &draw(&mut renderer, &mut world, shot));
        println!("{shot} at 0.67: {difference:.4?}");
        assert!((0.005..0.06).contains(&difference.mean), "{shot}: {difference:?}");
    }
}

/// Haze that is shaded twice over leaves such a cloud with less than no red.
#[test]
fn no_cloud_turns_blue_before_a_sun_that_a_peak_hides() {
    let mut world = world();
    let picture = draw(&mut renderer(&world), &mut world, "sunset");
    let sky = picture.enumerate_pixels().filter(|(_, y, _)| *y < 2 * SIZE[1] / 5);
    let blots = sky.filter(|(.., pixel)| f32::from(pixel[0]) < 0.6 * f32::from(pixel[2]));
    assert_eq!(blots.count(), 0);
}
