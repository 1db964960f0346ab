//! Heights for the shaders, whatever the heightmap's size, kept as a clipmap.
//!
//! Each mip of the heightmap is read through a window into one buffer. A small mip is there whole.
//! Of a large one, the camera has a window that follows it, and each page being baked has a tile of
//! its own, so a page is the same wherever the camera was. Heights that stream from disk come with
//! their mips, and a window or a page waits for its tiles without holding up the frame.

use glam::{DVec2, IVec2, UVec2};
use rainshadow_core::geometry::Area;
use rainshadow_gpu::{Gpu, gpu_struct};
use rainshadow_world::views::terrain::{
    HEIGHT_MIPS, Halving, HeightLevel, Heightfield, mean_levels,
};

use crate::terrain::footprint::PageFootprint;
use crate::terrain::holds::RecentHolds;

/// A mip with no more samples than this is kept whole.
const WHOLE_SAMPLES: u64 = 2304 * 2304;
/// The same for streamed heights, whose whole mips are read before the first frame.
const WHOLE_STREAMED_SAMPLES: u64 = 1280 * 1280;
/// The side of the camera's window, and the step by which it moves, in samples.
const WINDOW: u32 = 1024;
const WINDOW_STEP: u32 = 128;
/// Room for a frame's tiles, and the most that one page can need, in samples.
const TILE_SAMPLES: u32 = 5 << 20;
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

    /// Its first and last sample.
    fn ends(&self) -> [UVec2; 2] {
        [self.first.as_uvec2(), (self.first + self.size - 1).as_uvec2()]
    }
}

pub(super) struct GpuHeights {
    /// Every mip but the first, which is the world's own. Streamed heights need none.
    mips: Vec<Vec<f32>>,
    top_mip: u32,
    /// One that has yet to be placed starts before the first sample.
    pub windows: HeightWindows,
    /// No window of the camera's is waiting to move.
    pub is_in_place: bool,
    holds: RecentHolds,
    /// Where the tiles begin in the buffer, and where the next one goes.
    tiles: std::ops::Range<u32>,
    pub buffer: wgpu::Buffer,
}

impl GpuHeights {
    pub fn new(gpu: &Gpu, heights: &Heightfield) -> Self {
        let (mut windows, mut mips, mut offset) = (HeightWindows::default(), Vec::new(), 0);
        let levels = mean_levels(heights.count());
        for (window, mip) in windows.iter_mut().zip(levels.clone()) {
            let mip_size = HeightLevel::Means(mip).count(heights.count());
            let most = if heights.is_streamed() { WHOLE_STREAMED_SAMPLES } else { WHOLE_SAMPLES };
            let is_whole = mip_size.as_u64vec2().element_product() <= most;
            let size = if is_whole { mip_size } else { mip_size.min(UVec2::splat(WINDOW)) };
            *window = HeightWindow {
                mip_size: mip_size.as_ivec2(),
                first: if is_whole { IVec2::ZERO } else { IVec2::NEG_ONE },
                size: size.as_ivec2(),
                offset,
                ..Default::default()
            };
            let is_kept = mip > 0 && !heights.is_streamed();
            mips.extend(is_kept.then(|| vec![0.0; mip_size.element_product() as usize]));
            offset += size.element_product();
        }
        let samples = offset + if windows[0].is_whole() { 0 } else { TILE_SAMPLES };
        let buffer = gpu.buffer(
            "heights",
            4 * u64::from(samples),
            wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
        );
        let (top_mip, holds) = (levels.end - 1, RecentHolds::default());
        let mut made = Self {
            mips,
            top_mip,
            windows,
            is_in_place: true,
            holds,
            tiles: offset..offset,
            buffer,
        };
        made.changed(gpu, heights, heights.area());
        made
    }

    pub fn top_mip(&self) -> u32 {
        self.top_mip
    }

    /// The first mip that is whole.
    pub fn whole_mip(&self) -> u32 {
        self.windows.iter().take_while(|window| !window.is_whole()).count() as u32
    }

    /// Uploads those of `rows` of a mip that are in a window.
    fn upload(
        &self,
        gpu: &Gpu,
        heights: &Heightfield,
        mip: u32,
        window: &HeightWindow,
        rows: std::ops::Range<i32>,
    ) {
        let rows = rows.start.max(window.first.y)..rows.end.min(window.first.y + window.size.y);
        if rows.is_empty() || window.first.x < 0 {
            return;
        }
        let offset = window.offset + ((rows.start - window.first.y) * window.size.x) as u32;
        let (first, size) =
            (window.first.with_y(rows.start), window.size.with_y(rows.len() as i32));
        let samples = match mip.checked_sub(1).and_then(|index| self.mips.get(index as usize)) {
            Some(own) => {
                let row =
                    |y: i32| &own[(y * window.mip_size.x + first.x) as usize..][..size.x as usize];
                Vec::from_iter(rows.map(row)).concat()
            }
            None => heights.copy(HeightLevel::Means(mip), first.as_uvec2(), size.as_uvec2()),
        };
        gpu.queue.write_buffer(&self.buffer, 4 * u64::from(offset), bytemuck::cast_slice(&samples));
    }

    pub fn changed(&mut self, gpu: &Gpu, heights: &Heightfield, area: Area) {
        let mut ends: [UVec2; 2] = heights.samples_around(area).into();
        for mip in 0..=self.top_mip {
            if mip > 0 {
                let halving = Halving::to(mip, heights.count());
                ends = halving.reach(ends);
                self.halve(heights, mip as usize, halving, ends);
            }
            let rows = ends[0].y as i32..ends[1].y as i32 + 1;
            self.upload(gpu, heights, mip, &self.windows[mip as usize], rows);
        }
    }

    /// Works out a part of one of its own mips, if it keeps them.
    fn halve(&mut self, heights: &Heightfield, mip: usize, halving: Halving, ends: [UVec2; 2]) {
        let Some((finer, [own, ..])) = self.mips.split_at_mut_checked(mip - 1) else { return };
        let [finer_width, width] = [mip - 1, mip].map(|mip| self.windows[mip].mip_size.x as u32);
        let put = |at: UVec2, mean| own[(at.y * width + at.x) as usize] = mean;
        match finer.last() {
            Some(finer) => {
                halving.for_each_mean(ends, |x, z| finer[(z * finer_width + x) as usize], put)
            }
            None => halving.for_each_mean(ends, |x, z| heights.sample([x, z]), put),
        }
    }

    /// Moves the camera's windows, and starts a frame's tiles.
    pub fn follow(&mut self, gpu: &Gpu, heights: &Heightfield, camera: DVec2) {
        (self.tiles.end, self.is_in_place) = (self.tiles.start, true);
        self.holds.begin_frame();
        for mip in 0..self.whole_mip() {
            let window = self.windows[mip as usize];
            let steps = (camera / heights.size() * window.mip_size.as_dvec2()
                / f64::from(WINDOW_STEP))
            .round();
            let first = (steps * f64::from(WINDOW_STEP) - f64::from(WINDOW / 2))
                .as_ivec2()
                .clamp(IVec2::ZERO, window.mip_size - window.size);
            let moved = HeightWindow { first, ..window };
            if first == window.first {
                continue;
            }
            if heights.hold(HeightLevel::Means(mip), moved.ends(), self.holds.current()) {
                self.upload(gpu, heights, mip, &moved, 0..i32::MAX);
                self.windows[mip as usize] = moved;
            } else {
                self.is_in_place = false;
            }
        }
    }

    pub fn has_room_for_a_page(&self) -> bool {
        self.tiles.len() as u32 + PAGE_SAMPLES <= TILE_SAMPLES
    }

    /// What a page needs of the two mips that `sample_heightfield` will blend for it, unless they
    /// are whole.
    fn under(&self, heights: &Heightfield, page: PageFootprint) -> Vec<(u32, HeightWindow)> {
        /// The spline's reach, and the rounding of a mip's grid.
        const MARGIN: f64 = 4.0;
        let spacing = heights.spacing();
        let lod = (page.texel / (2.0 * spacing.max_element()).min(4.0 * spacing.min_element()))
            .log2()
            .max(0.0);
        let window = |mip: u32| {
            let whole @ HeightWindow { mip_size, .. } = self.windows[mip as usize];
            let sample = |position: DVec2, margin: f64| {
                (position / heights.size() * mip_size.as_dvec2() + margin).as_ivec2()
            };
            let first =
                sample(page.area.min, -MARGIN).clamp(IVec2::ZERO, (mip_size - 4).max(IVec2::ZERO));
            let end = sample(page.area.max, MARGIN).max(first + 4).min(mip_size);
            (mip, HeightWindow { first, size: end - first, ..whole })
        };
        let mips = (lod + 1e-4) as u32..=(lod - 1e-4).ceil() as u32;
        mips.filter(|mip| *mip < self.whole_mip()).map(window).collect()
    }

    /// Returns whether the heights under a page are in memory.
    pub fn hold_page(&mut self, heights: &Heightfield, page: PageFootprint) -> bool {
        let (windows, hold) = (self.under(heights, page), self.holds.current());
        let is_missing = |(mip, window): &&(u32, HeightWindow)| {
            !heights.hold(HeightLevel::Means(*mip), window.ends(), hold)
        };
        windows.iter().filter(is_missing).count() == 0
    }

    /// Uploads the heights under a page, and returns the windows through which it reads them.
    pub fn windows_for(
        &mut self,
        gpu: &Gpu,
        heights: &Heightfield,
        page: PageFootprint,
    ) -> HeightWindows {
        let mut windows = self.windows;
        for (mip, window) in self.under(heights, page) {
            windows[mip as usize] = HeightWindow { offset: self.tiles.end, ..window };
            self.tiles.end += window.size.element_product() as u32;
            self.upload(gpu, heights, mip, &windows[mip as usize], 0..i32::MAX);
        }
        windows
    }
}
