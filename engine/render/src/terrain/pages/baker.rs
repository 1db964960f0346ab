//! Baking a batch of pages: layers, then decals, then compression, into the cache.

use rainshadow_gpu::{
    Binding, ComputePipeline, Gpu, Recorder, RenderPipeline, RenderPipelineDesc, TextureDesc,
    colour_target, copy_target, extent,
};
use wgpu::{ShaderStages, TextureFormat, TextureUsages};

use crate::error::Result;
use crate::pass::terrain_material_layout;
use crate::terrain::material::TerrainMaterial;
use crate::virtual_texture::{PAGE_SIDE, PageTable, PhysicalCache};

/// Pages baked side by side in one pass.
pub(crate) const BATCH_PAGES: u32 = 8;
const BATCH_SIZE: [u32; 2] = [BATCH_PAGES * PAGE_SIDE, PAGE_SIDE];

/// Albedo, normal, roughness and relief.
pub(crate) const BAKE_FORMATS: [TextureFormat; 4] = [
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Rg8Unorm,
    TextureFormat::R8Unorm,
    TextureFormat::R8Unorm,
];

/// Along the side of the grid that a page is drawn as.
pub(crate) const BAKE_GRID_QUADS: u32 = 16;

/// The cache's planes: albedo with roughness, normal, and relief.
pub(super) fn plane_formats(is_compressed: bool) -> [TextureFormat; 3] {
    if is_compressed {
        [TextureFormat::Bc3RgbaUnormSrgb, TextureFormat::Bc5RgUnorm, TextureFormat::Bc4RUnorm]
    } else {
        [TextureFormat::Rgba8UnormSrgb, TextureFormat::Rg8Unorm, TextureFormat::R8Unorm]
    }
}

pub(crate) type BakeTargets = [wgpu::TextureView; 4];

struct PageCompressor {
    pipeline: ComputePipeline,
    group: wgpu::BindGroup,
    /// Blocks reach a texture only through a buffer.
    blocks: [wgpu::Buffer; 3],
}

pub(super) struct PageBaker {
    layers: RenderPipeline,
    pub targets: BakeTargets,
    combine: (RenderPipeline, wgpu::BindGroup),
    combined: wgpu::TextureView,
    compressor: Option<PageCompressor>,
}

impl PageBaker {
    pub fn new(gpu: &Gpu, is_compressed: bool, has_imagery: bool) -> Result<Self> {
        let target = |format| {
            gpu.texture_view(
                "page bake",
                TextureDesc::new(
                    BATCH_SIZE,
                    format,
                    TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
                ),
            )
        };
        let (targets, combined) = (BAKE_FORMATS.map(target), target(TextureFormat::Rgba8Unorm));
        let [albedo, normal, roughness, relief] = &targets;

        let desc = RenderPipelineDesc {
            defines: Vec::from_iter(has_imagery.then_some("IMAGERY")),
            ..RenderPipelineDesc::new("terrain_material/bake.wgsl", &BAKE_FORMATS).strip()
        };
        let imagery = has_imagery.then(|| PageTable::layout(gpu));
        let layers = gpu.render_pipeline(
            desc,
            &[None, None, imagery.as_ref(), Some(&terrain_material_layout(gpu))],
        )?;

        let layout = gpu.layout("combine pages", ShaderStages::FRAGMENT, &[Binding::Texture; 2]);
        let pipeline = gpu.render_pipeline(
            RenderPipelineDesc::new("terrain_material/combine.wgsl", &[TextureFormat::Rgba8Unorm]),
            &[Some(&layout)],
        )?;
        let combine = (pipeline, gpu.bind(&layout, &[albedo, roughness]));

        let compressor = is_compressed
            .then(|| PageCompressor::new(gpu, [&combined, normal, relief]))
            .transpose()?;
        Ok(Self { layers, targets, combine, combined, compressor })
    }

    pub fn version(&self) -> u64 {
        self.layers.version()
            + self.combine.0.version()
            + self.compressor.as_ref().map_or(0, |compressor| compressor.pipeline.version())
    }

    /// `pages` count from the frame's first.
    pub fn bake_layers(
        &self,
        recorder: &mut Recorder,
        material: &TerrainMaterial,
        imagery: Option<&wgpu::BindGroup>,
        pages: std::ops::Range<u32>,
    ) {
        let mut pass = recorder.render_pass(
            "bake layers",
            &self.targets.each_ref().map(|view| colour_target(view, true)),
            None,
        );
        pass.set_pipeline(&self.layers.get());
        pass.set_bind_group(2, imagery, &[]);
        pass.set_bind_group(3, &material.group, &[]);
        pass.draw(0..BAKE_GRID_QUADS * (2 * BAKE_GRID_QUADS + 4), pages);
    }

    /// Puts the batch's pages into `slots`.
    pub fn store(&self, recorder: &mut Recorder, cache: &PhysicalCache, slots: &[u32]) {
        let width = slots.len() as u32 * PAGE_SIDE;
        let mut pass =
            recorder.render_pass("bake finish", &[colour_target(&self.combined, true)], None);
        pass.set_scissor_rect(0, 0, width, PAGE_SIDE);
        pass.set_pipeline(&self.combine.0.get());
        pass.set_bind_group(0, &self.combine.1, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);

        if let Some(compressor) = &self.compressor {
            const WORKGROUP_TEXELS: u32 = 8 * 4;
            recorder.compute_pass(
                "bake finish",
                &compressor.pipeline,
                &[&compressor.group],
                [width / WORKGROUP_TEXELS, PAGE_SIDE / WORKGROUP_TEXELS],
            );
        }
        for (plane, source) in
            [&self.combined, &self.targets[1], &self.targets[3]].into_iter().enumerate()
        {
            for (column, slot) in (0..).zip(slots) {
                let (to, size) = (cache.destination(plane, *slot), extent([PAGE_SIDE; 2]));
                if let Some(compressor) = &self.compressor {
                    let (row, _) = PhysicalCache::page_rows(to.texture.format());
                    let layout = wgpu::TexelCopyBufferLayout {
                        offset: u64::from(column * row),
                        bytes_per_row: Some(row * BATCH_PAGES),
                        rows_per_image: None,
                    };
                    recorder.encoder.copy_buffer_to_texture(
                        wgpu::TexelCopyBufferInfo { buffer: &compressor.blocks[plane], layout },
                        to,
                        size,
                    );
                } else {
                    recorder.encoder.copy_texture_to_texture(
                        copy_target(source.texture(), [column * PAGE_SIDE, 0, 0]),
                        to,
                        size,
                    );
                }
            }
        }
    }
}

impl PageCompressor {
    fn new(gpu: &Gpu, [colour, normal, relief]: [&wgpu::TextureView; 3]) -> Result<Self> {
        let layout = gpu.layout(
            "compress pages",
            ShaderStages::COMPUTE,
            &[[Binding::Texture; 3], [Binding::WritableStorage; 3]].concat(),
        );
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let blocks = plane_formats(true).map(|format| {
            gpu.buffer(
                "page blocks",
                PhysicalCache::page_bytes([format]) * u64::from(BATCH_PAGES),
                usage,
            )
        });
        Ok(Self {
            pipeline: gpu.compute_pipeline(
                "terrain_material/compress.wgsl",
                "compress",
                &[Some(&layout)],
            )?,
            group: gpu.bind(&layout, &[colour, normal, relief, &blocks[0], &blocks[1], &blocks[2]]),
            blocks,
        })
    }
}
