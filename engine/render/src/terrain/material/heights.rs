//! Heights for the shaders, whatever the heightmap's size, kept as a clipmap.
//!
//! Each mip of the heightmap is read through a window into one buffer. A small mip is there whole.
//! Of a large one, the camera has a window that follows it, and each page being baked has a tile of
//! its own, so a page is the same wherever the camera was.

use glam::{DVec2, IVec2, UVec2};
use rainshadow_core::geometry::Area;
use rainshadow_gpu::{Gpu, gpu_struct};
use rainshadow_world::views::terrain::Heightfield;

use crate::terrain::footprint::PageFootprint;

/// Enough for the largest heightmap.
pub(crate) const HEIGHT_MIPS: usize = 16;
/// A mip with no more samples than this is kept whole.
const WHOLE_SAMPLES: u64 = 2304 * 2304;
/// The side of the camera's window, and the step by which it moves, in samples.
const WINDOW: u32 = 1024;
const WINDOW_STEP: u32 = 128;
/// Room for a frame's tiles, and the most that one page can need, in samples.
const TILE_SAMPLES: u32 = 8 << 20;
const PAGE_SAMPLES: u32 = 3 << 20;

gpu_struct! {
    pub(super) struct HeightWindow = "HeightWindow" in "terrain_material/bindings.wgsl" {
        mip_size: IVec2,
        first: IVec2,
        size: IVec2,
        offset: u32,
        _padding: u32,
    }
}

pub(super) type HeightWindows = [HeightWindow; HEIGHT_MIPS];

impl HeightWindow {
    fn is_whole(&self) -> bool {
        self.size == self.mip_size
    }
}

pub(super) struct GpuHeights {
    /// Every mip but the first, which is the world's own.
    mips: Vec<Vec<f32>>,
    pub windows: HeightWindows,
    /// Where the tiles begin in the buffer, and where the next one goes.
    tiles: std::ops::Range<u32>,
    pub buffer: wgpu::Buffer,
}

impl GpuHeights {
    pub fn new(gpu: &Gpu, heights: &Heightfield) -> Self {
        let halve =
            |size: &UVec2| (size.max_element() >= 4).then(|| (size / 2).max(UVec2::splat(2)));
        let (mut windows, mut mips, mut offset) = (HeightWindows::default(), Vec::new(), 0);
        for (window, mip_size) in
            windows.iter_mut().zip(std::iter::successors(Some(heights.count()), halve))
        {
            let size = if mip_size.as_u64vec2().element_product() <= WHOLE_SAMPLES {
                mip_size
            } else {
                mip_size.min(UVec2::splat(WINDOW))
            };
            *window = HeightWindow {
                mip_size: mip_size.as_ivec2(),
                size: size.as_ivec2(),
                offset,
                ..Default::default()
            };
            mips.extend((offset > 0).then(|| vec![0.0; mip_size.element_product() as usize]));
            offset += size.element_product();
        }
        let samples = offset + if windows[0].is_whole() { 0 } else { TILE_SAMPLES };
        let buffer = gpu.buffer(
            "heights",
            4 * u64::from(samples),
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
        );
        let mut made = Self { mips, windows, tiles: offset..offset, buffer };
        made.changed(gpu, heights, heights.area());
        made
    }

    pub fn top_mip(&self) -> u32 {
        self.mips.len() as u32
    }

    /// The first mip that is whole.
    pub fn whole_mip(&self) -> u32 {
        self.windows.iter().take_while(|window| !window.is_whole()).count() as u32
    }

    fn samples<'a>(&'a self, heights: &'a Heightfield, mip: usize) -> &'a [f32] {
        if mip == 0 { heights.samples() } else { &self.mips[mip - 1] }
    }

    /// Uploads those of `rows` of a mip that are in a window.
    fn upload(
        &self,
        gpu: &Gpu,
        heights: &Heightfield,
        mip: usize,
        window: &HeightWindow,
        rows: std::ops::Range<i32>,
    ) {
        let rows = rows.start.max(window.first.y)..rows.end.min(window.first.y + window.size.y);
        let offset = window.offset + ((rows.start - window.first.y) * window.size.x) as u32;
        let row = |y: i32| {
            &self.samples(heights, mip)[(y * window.mip_size.x + window.first.x) as usize..]
                [..window.size.x as usize]
        };
        if !rows.is_empty() {
            gpu.queue.write_buffer(
                &self.buffer,
                4 * u64::from(offset),
                bytemuck::cast_slice(&Vec::from_iter(rows.map(row)).concat()),
            );
        }
    }

    pub fn changed(&mut self, gpu: &Gpu, heights: &Heightfield, area: Area) {
        let (first, last) = heights.samples_around(area);
        let (mut first, mut end) = (first.as_ivec2(), last.as_ivec2() + 1);
        self.upload(gpu, heights, 0, &self.windows[0], first.y..end.y);
        for mip in 1..=self.mips.len() {
            let (finer_size, size) = (self.windows[mip - 1].mip_size, self.windows[mip].mip_size);
            (first, end) = (first * size / finer_size, (end * size + finer_size - 1) / finer_size);
            let mut samples = std::mem::take(&mut self.mips[mip - 1]);
            let (finer, columns) = (
                self.samples(heights, mip - 1),
                Vec::from_iter((first.x..end.x).map(|x| shares(x, size.x, finer_size.x))),
            );
            for y in first.y..end.y {
                let rows = shares(y, size.y, finer_size.y);
                for (sample, columns) in
                    samples[(y * size.x + first.x) as usize..].iter_mut().zip(&columns)
                {
                    let row = |y: usize| {
                        columns
                            .iter()
                            .map(|(x, share)| finer[y * finer_size.x as usize + x] * share)
                            .sum::<f32>()
                    };
                    *sample = rows.iter().map(|(y, share)| row(*y) * share).sum();
                }
            }
            self.mips[mip - 1] = samples;
            self.upload(gpu, heights, mip, &self.windows[mip], first.y..end.y);
        }
    }

    /// Moves the camera's windows, and starts a frame's tiles.
    pub fn follow(&mut self, gpu: &Gpu, heights: &Heightfield, camera: DVec2) {
        self.tiles.end = self.tiles.start;
        for mip in 0..self.whole_mip() as usize {
            let window = self.windows[mip];
            let steps = (camera / heights.size() * window.mip_size.as_dvec2()
                / f64::from(WINDOW_STEP))
            .round();
            let first = (steps * f64::from(WINDOW_STEP) - f64::from(WINDOW / 2))
                .as_ivec2()
                .clamp(IVec2::ZERO, window.mip_size - window.size);
            if first != window.first {
                self.windows[mip].first = first;
                self.upload(gpu, heights, mip, &self.windows[mip], 0..i32::MAX);
            }
        }
    }

    pub fn has_room_for_a_page(&self) -> bool {
        self.tiles.len() as u32 + PAGE_SAMPLES <= TILE_SAMPLES
    }

    /// The windows through which a page reads the two mips that `sample_heightfield` will blend for it.
    pub fn windows_for(
        &mut self,
        gpu: &Gpu,
        heights: &Heightfield,
        page: PageFootprint,
    ) -> HeightWindows {
        /// The spline's reach, and the rounding of a mip's grid.
        const MARGIN: f64 = 4.0;
        let (spacing, mut windows) = (heights.spacing(), self.windows);
        let lod = (page.texel / (2.0 * spacing.max_element()).min(4.0 * spacing.min_element()))
            .log2()
            .max(0.0);
        for mip in ((lod + 1e-4) as usize..=(lod - 1e-4).ceil() as usize)
            .filter(|mip| (*mip as u32) < self.whole_mip())
            .collect::<Vec<_>>()
        {
            let mip_size = windows[mip].mip_size;
            let sample = |position: DVec2, margin: f64| {
                (position / heights.size() * mip_size.as_dvec2() + margin).as_ivec2()
            };
            let first =
                sample(page.area.min, -MARGIN).clamp(IVec2::ZERO, (mip_size - 4).max(IVec2::ZERO));
            let end = sample(page.area.max, MARGIN).max(first + 4).min(mip_size);
            windows[mip] =
                HeightWindow { first, size: end - first, offset: self.tiles.end, ..windows[mip] };
            self.tiles.end += (end - first).element_product() as u32;
            self.upload(gpu, heights, mip, &windows[mip], 0..i32::MAX);
        }
        windows
    }
}

/// The finer samples under one sample of a mip, each with its share by length.
fn shares(index: i32, count: i32, finer_count: i32) -> [(usize, f32); 3] {
    let span = f64::from(finer_count) / f64::from(count);
    let start = f64::from(index) * span;
    [0.0, 1.0, 2.0].map(|step| {
        let sample = start.floor() + step;
        let overlap = ((sample + 1.0).min(start + span) - sample.max(start)).max(0.0);
        ((sample as usize).min(finer_count as usize - 1), (overlap / span) as f32)
    })
}
