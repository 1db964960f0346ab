//! The terrain's material: the splat layers, masks and heights that pages are baked from, on the
//! GPU and kept in step with edits. Its shaders blend layers by height, with hex-tiling and
//! triplanar mapping.

mod anchor;
mod heights;
mod layers;

use glam::{DVec2, IVec3, UVec2, Vec2};
use rainshadow_asset::mask::Mask;
use rainshadow_core::geometry::Area;
use rainshadow_gpu::{Gpu, MipGenerator, TextureDesc, array_view, copy_target, gpu_struct};
use rainshadow_world::Settings;
use rainshadow_world::views::terrain::{MAX_LAYERS, TerrainData, TerrainLayer};
use wgpu::{AddressMode, TextureFormat};

use super::footprint::PageFootprint;
use crate::error::{Error, Result};
use crate::pass::terrain_material_layout;
use heights::GpuHeights;
use layers::{LayerTextures, LayerUniform};

pub(crate) use anchor::Anchor;

gpu_struct! {
    struct GroundUniform = "Ground" in "terrain_material/bindings.wgsl" {
        size: Vec2,
        spacing: Vec2,
        layer_count: u32,
        seed: u32,
        top_height_mip: u32,
        whole_height_mip: u32,
        has_holes: u32,
        anisotropy: f32,
        texels_per_metre: f32,
        relief: f32,
        layers: [LayerUniform; MAX_LAYERS],
        finest_cover_detail: f32,
        _padding: [u32; 3],
    }
}

const _: () = assert!(MAX_LAYERS == 16, "the shaders hold the layers' covers in a 4×4 matrix");

pub(crate) struct TerrainMaterial {
    values: GroundUniform,
    uniform: wgpu::Buffer,
    anchors: wgpu::Buffer,
    heights: GpuHeights,
    layers: LayerTextures,
    masks: wgpu::Texture,
    holes: wgpu::Texture,
    samplers: [wgpu::Sampler; 2],
    /// For `terrain_material/bindings.wgsl`.
    pub group: Option<wgpu::BindGroup>,
}

fn masks(ground: &TerrainData) -> impl Iterator<Item = &Mask> {
    ground.layers.iter().flat_map(TerrainLayer::masks).flatten()
}

fn finest_cover_detail(ground: &TerrainData, layers: &[LayerUniform]) -> f32 {
    /// The metres of the last octave of the noise that moves the rules' edges.
    const FINEST_NOISE: f64 = 1.0;
    let texel = |mask: &Mask| ground.heights.size() / UVec2::from(mask.size).as_dvec2();
    let grids = masks(ground).map(texel).chain([ground.heights.spacing()]);
    let finest = grids.map(DVec2::min_element).fold(FINEST_NOISE, f64::min) as f32;
    // The first layer lies everywhere, whatever its rules.
    layers.iter().skip(1).map(LayerUniform::finest_detail).fold(finest, f32::min)
}

fn check_fits(gpu: &Gpu, what: &str, [width, height]: [u32; 2]) -> Result<()> {
    let limit = gpu.device.limits().max_texture_dimension_2d;
    if width.max(height) > limit {
        return Err(Error::Unsupported(format!(
            "the {what} is {width}×{height}, but this device's textures are {limit} a side at most"
        )));
    }
    Ok(())
}

fn mask_texture(gpu: &Gpu, ground: &TerrainData) -> Result<wgpu::Texture> {
    let size = masks(ground).next().map_or([1, 1], |mask| mask.size);
    check_fits(gpu, "largest layer mask", size)?;
    let layers = masks(ground).count().max(1) as u32;
    Ok(gpu.texture(
        "layer masks",
        TextureDesc { layers, ..TextureDesc::mipmapped(size, TextureFormat::R8Unorm) },
    ))
}

impl TerrainMaterial {
    pub fn new(
        gpu: &Gpu,
        mips: &mut MipGenerator,
        ground: &TerrainData,
        seed: u32,
        settings: &Settings,
        is_compressed: bool,
    ) -> Result<Self> {
        let hole_size = ground.holes.as_ref().map_or([1, 1], |holes| holes.size);
        check_fits(gpu, "mask of holes", hole_size)?;
        let heights = GpuHeights::new(gpu, &ground.heights);
        let holes = gpu.texture(
            "holes",
            TextureDesc::new(hole_size, TextureFormat::R8Unorm, wgpu::TextureUsages::COPY_DST),
        );
        if let Some(mask) = &ground.holes {
            gpu.write_layer(&holes, 0, &mask.values);
        }
        let mut material = Self {
            values: GroundUniform {
                size: ground.heights.size().as_vec2(),
                spacing: ground.heights.spacing().as_vec2(),
                layer_count: ground.layers.len() as u32,
                seed,
                top_height_mip: heights.top_mip(),
                whole_height_mip: heights.whole_mip(),
                texels_per_metre: settings.vt.texels_per_metre as f32,
                has_holes: ground.holes.is_some().into(),
                relief: ground.heights.relief(),
                anisotropy: settings.anisotropy as f32,
                ..Default::default()
            },
            uniform: gpu.uniform::<GroundUniform>("ground"),
            anchors: create_anchors(gpu, settings.vt.pages_per_frame),
            heights,
            layers: LayerTextures::new(gpu, mips, &ground.layers, is_compressed)?,
            masks: mask_texture(gpu, ground)?,
            holes,
            samplers: [
                gpu.sampler([AddressMode::Repeat; 2], 1),
                gpu.sampler([AddressMode::ClampToEdge; 2], 1),
            ],
            group: None,
        };
        material.masks_changed(gpu, mips, ground, ground.heights.area())?;
        Ok(material)
    }

    pub fn make_room_for_pages(&mut self, gpu: &Gpu, pages_per_frame: u32) {
        self.anchors = create_anchors(gpu, pages_per_frame);
        self.bind(gpu);
    }

    pub fn heights_changed(&mut self, gpu: &Gpu, ground: &TerrainData, area: Area) {
        self.heights.changed(gpu, &ground.heights, area);
        let Some(mask) = &ground.holes else { return };
        let size = glam::UVec2::from(mask.size);
        let texel = |at: glam::DVec2| {
            (at / ground.heights.size() * size.as_dvec2()).as_uvec2().min(size - 1)
        };
        let (first, last) = (texel(area.min), texel(area.max));
        let to = rainshadow_gpu::copy_target(&self.holes, [first.x, first.y, 0]);
        let values = &mask.values[(first.y * size.x + first.x) as usize..];
        gpu.write_rows(to, (last - first + 1).into(), values, size.x);
    }

    /// Painting may also have added masks, or made them finer.
    pub fn masks_changed(
        &mut self,
        gpu: &Gpu,
        mips: &mut MipGenerator,
        ground: &TerrainData,
        mut area: Area,
    ) -> Result<()> {
        let mut next_slice = 0;
        let mut has_moved = false;
        for ((layer, uniform), known) in
            ground.layers.iter().zip(&mut self.values.layers).zip(&self.layers.uniforms)
        {
            let slices = IVec3::from(layer.masks().map(|mask| {
                next_slice += i32::from(mask.is_some());
                if mask.is_some() { next_slice - 1 } else { -1 }
            }));
            has_moved |= uniform.mask_slices != slices;
            *uniform = *known;
            uniform.mask_slices = slices;
        }
        self.values.finest_cover_detail = finest_cover_detail(ground, &self.layers.uniforms);
        gpu.write(&self.uniform, &self.values);
        let is_resized =
            masks(ground).any(|mask| mask.size != [self.masks.width(), self.masks.height()]);
        if self.group.is_some() && (has_moved || is_resized) {
            (self.masks, self.group, area) =
                (mask_texture(gpu, ground)?, None, ground.heights.area());
        }
        for (slice, mask) in (0..).zip(masks(ground)) {
            let size = UVec2::from(mask.size);
            let texel = |position: DVec2| {
                (position / ground.heights.size() * size.as_dvec2()).as_uvec2().min(size - 1)
            };
            write_part(gpu, &self.masks, slice, &mask.values, texel(area.min), texel(area.max));
        }
        if self.group.is_none() {
            self.bind(gpu);
        }
        Ok(mips.fill(gpu, &self.masks)?)
    }

    fn bind(&mut self, gpu: &Gpu) {
        let Self { uniform, anchors, heights, samplers: [tiling, clamped], .. } = &*self;
        let LayerTextures { colours, surfaces, .. } = &self.layers;
        let (masks, holes) = (array_view(&self.masks), self.holes.create_view(&Default::default()));
        self.group = Some(gpu.bind(
            &terrain_material_layout(gpu),
            &[
                uniform,
                anchors,
                &heights.buffer,
                colours,
                surfaces,
                &masks,
                &holes,
                tiling,
                clamped,
            ],
        ));
    }

    pub fn begin_frame(&mut self, gpu: &Gpu, ground: &TerrainData, camera: DVec2) {
        self.heights.follow(gpu, &ground.heights, camera);
        gpu.write(&self.anchors, &Anchor::at(camera, ground, self.heights.windows));
    }

    /// Whether the camera's windows are where they should be.
    pub fn has_its_heights(&self) -> bool {
        self.heights.is_in_place
    }

    /// Asks for the streamed heights under a page, and returns whether they have arrived.
    pub fn prepare_page(&mut self, ground: &TerrainData, page: PageFootprint) -> bool {
        self.heights.hold_page(&ground.heights, page)
    }

    /// Also uploads the heights that the page needs.
    pub fn anchor_page(&mut self, gpu: &Gpu, ground: &TerrainData, page: PageFootprint) -> Anchor {
        let mut anchor =
            Anchor::at(page.area.min, ground, self.heights.windows_for(gpu, &ground.heights, page));
        anchor.texel = page.texel as f32;
        anchor
    }

    pub fn has_room_for_a_page(&self) -> bool {
        self.heights.has_room_for_a_page()
    }

    pub fn set_pages(&self, gpu: &Gpu, anchors: &[Anchor]) {
        gpu.queue.write_buffer(
            &self.anchors,
            size_of::<Anchor>() as u64,
            bytemuck::cast_slice(anchors),
        );
    }
}

/// Uploads the texels from `first` to `last` of an image that has the texture's size.
fn write_part<T: bytemuck::Pod>(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    layer: u32,
    texels: &[T],
    first: UVec2,
    last: UVec2,
) {
    /// Keeps each staging buffer well within the smallest limit on buffers.
    const BAND_ROWS: u32 = 1024;
    for y in (first.y..=last.y).step_by(BAND_ROWS as usize) {
        let size = [last.x - first.x + 1, BAND_ROWS.min(last.y - y + 1)];
        let start = y as usize * texture.width() as usize + first.x as usize;
        gpu.write_rows(
            copy_target(texture, [first.x, y, layer]),
            size,
            &texels[start..],
            texture.width(),
        );
    }
}

/// The camera has one too.
fn create_anchors(gpu: &Gpu, pages: u32) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    gpu.buffer("anchors", u64::from(pages + 1) * size_of::<Anchor>() as u64, usage)
}
