//! The doctor's world, made in memory, and pictures of it to ask questions of.

use std::time::{Duration, Instant};

use rainshadow::glam::{DVec2, DVec3, Vec3};
use rainshadow::{Camera, Model, OpenOptions, Output, Renderer, View, World, wgpu};

use crate::Result;
use crate::device::Device;

/// Level ground, but for hills in the north-west and a lake in the north-east.
/// In the south-west are a decal and a roof.
const WORLD: &str = "format = 1
terrain = { heightmap = 'hills', size = 256, layers = [{ albedo = '#5a7d32' }] }
decals = [{ albedo = '#c83c28', position = [30, 220], size = 8 }]
objects = [{ model = 'roof', position = [60, 4, 180] }]
water = [{ level = 2, centre = [200, 60], radius = 40 }]
sky = { sun = { elevation = 30, azimuth = 90 }, weather = 'clear' }
render = { shadows.resolution = 1024, vt.cache_mib = 32 }";
const WOOD: &str = "foliage=[{ name = 'oak', model = 'builtin:oak', density = 0.002 }]";
pub const LAYER_COLOUR: [u8; 3] = [0x5a, 0x7d, 0x32];
pub const DECAL_COLOUR: [u8; 3] = [0xc8, 0x3c, 0x28];
pub const DECAL: DVec2 = DVec2::new(30.0, 220.0);
pub const DECAL_HALF_SIDE: f64 = 4.0;
pub const ROOF: DVec3 = DVec3::new(60.0, 4.0, 180.0);
pub const ROOF_HALF_SIDE: f64 = 3.0;
pub const LAKE: DVec2 = DVec2::new(200.0, 60.0);

const SIZE: [u32; 2] = [96, 96];
const SETTLING_LIMIT: Duration = Duration::from_secs(60);

/// With what was measured, or why nothing was.
pub enum Finding {
    Passed(String),
    Failed(String),
    Skipped(String),
}

impl Finding {
    pub fn new(has_passed: bool, text: String) -> Self {
        if has_passed { Self::Passed(text) } else { Self::Failed(text) }
    }

    /// It passes if there are errors to judge, and none is beyond `limit`.
    pub fn within(
        what: &str,
        errors: impl IntoIterator<Item = f64>,
        limit: f64,
        unit: &str,
    ) -> Self {
        let worst = errors.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(f64::NAN);
        Self::new(
            worst <= limit,
            format!("{what}: off by {worst:.3}{unit} at most, of {limit} allowed"),
        )
    }
}

/// What one check changes of the world.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Variation {
    pub is_compressed: bool,
    pub has_plants: bool,
}

pub struct Stand {
    variation: Variation,
    pub world: World,
    pub renderer: Renderer,
    pub view: View,
    pub target: wgpu::TextureView,
}

/// Checks that ask for the same world share it, and so its pipelines.
pub struct Rig {
    stand: Option<Stand>,
    pub device: Device,
}

impl Rig {
    pub fn new(device: Device) -> Self {
        Self { stand: None, device }
    }

    pub fn has_bc(&self) -> bool {
        self.device.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC)
    }

    /// Makes the next stand start from nothing.
    pub fn clear(&mut self) {
        self.stand = None;
    }

    pub fn stand(&mut self, variation: Variation, weather: &str) -> Result<&mut Stand> {
        let kept = self.stand.take().filter(|stand| stand.variation == variation);
        let stand = kept.map_or_else(|| Stand::new(&self.device, variation), Ok)?;
        let stand = self.stand.insert(stand);
        stand.world.set_weather(weather, Duration::ZERO)?;
        Ok(stand)
    }
}

fn world(variation: Variation) -> Result<World> {
    let height = |index: u32| {
        let [x, z] = [index % 65, index / 65].map(|place| place.min(24) as f32 / 24.0);
        let bump = |along: f32| (along * std::f32::consts::TAU).sin().powi(2);
        6.0 * bump(x) * bump(z)
    };
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]]
        .map(|[x, z]| Vec3::new(x, 0.0, z) * ROOF_HALF_SIDE as f32);
    let compression = if variation.is_compressed { "bc" } else { "none" };
    let options = OpenOptions::new()
        .heightmap("hills", [65, 65], Vec::from_iter((0..65 * 65).map(height)))
        // It faces down, so that the ground beneath it shows from above.
        .model("roof", Model::from_triangles(&corners, &[0, 2, 1, 0, 3, 2], [200; 3])?)
        .set(format!("render.vt.compression={compression}"));
    Ok(if variation.has_plants { options.set(WOOD) } else { options }.parse(WORLD, "")?)
}

impl Stand {
    fn new(device: &Device, variation: Variation) -> Result<Self> {
        let world = world(variation)?;
        let mut renderer = Renderer::new(&device.device, &device.queue, world.settings().clone())?;
        let view = renderer.create_view(SIZE, wgpu::TextureFormat::Rgba32Float)?;
        Ok(Self { variation, target: renderer.create_target(&view)?, world, renderer, view })
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        self.renderer.resize_view(&mut self.view, size)?;
        self.target = self.renderer.create_target(&self.view)?;
        Ok(())
    }

    /// Returns whether the picture settled within `limit`.
    pub fn settle(&mut self, camera: &Camera, limit: Duration) -> Result<bool> {
        let (begun, Self { world, renderer, view, target, .. }) = (Instant::now(), self);
        while !renderer.render(world, view, camera, target)?.is_settled {
            renderer.measure(view)?;
            world.wait_for_cells();
            if begun.elapsed() > limit {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A settled picture from above: each pixel's X and Z, and its value.
    pub fn map(
        &mut self,
        centre: DVec2,
        width: f64,
        output: Output,
    ) -> Result<Vec<(DVec2, DVec3)>> {
        let camera = Camera::top_down(DVec3::new(centre.x, 200.0, centre.y), width);
        self.view.set_output(output);
        if !self.settle(&camera, SETTLING_LIMIT)? {
            return Err(format!("the picture did not settle in {SETTLING_LIMIT:?}").into());
        }
        let (bytes, size) = (self.renderer.read_pixels(&self.target)?, self.view.size());
        let pixel = |(index, texel): (u32, &[[u8; 4]])| {
            let at = DVec2::new((index % size[0]).into(), (index / size[0]).into()) + 0.5;
            let (origin, _) = camera.ray(at, size);
            let value = [0, 1, 2].map(|channel| f64::from(f32::from_ne_bytes(texel[channel])));
            (DVec2::new(origin.x, origin.z), value.into())
        };
        Ok((0..).zip(bytes.as_chunks().0.chunks(4)).map(pixel).collect())
    }
}
