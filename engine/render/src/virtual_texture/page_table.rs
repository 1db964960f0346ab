//! The page table, or indirection texture. As in a clipmap, each mip has a window of entries around
//! a focus, so its size is fixed.

use glam::{DVec2, IVec2, UVec2, Vec2};
use rainshadow_gpu::{Binding, Gpu, TextureDesc, array_view, copy_target, gpu_struct};

use super::geometry::{MAX_MIPS, PageGeometry, WINDOW};
use super::lru::LruResidency;
use super::physical_cache::{MAX_PLANES, PhysicalCache, SlotGrid};

const SIDE: u32 = WINDOW as u32;
const MIP_ENTRIES: usize = (SIDE * SIDE) as usize;
/// Neither the page nor any ancestor is resident.
const NO_ENTRY: u32 = 31 << 16;

gpu_struct! {
    struct PageTableUniform = "VirtualTexture" in "virtual_texture/sample.wgsl" {
        focus_page: IVec2,
        focus_fraction: Vec2,
        last_page: IVec2,
        size: Vec2,
        cache_texel: Vec2,
        border: f32,
        anisotropy: f32,
        top_mip: u32,
        whole_mip: f32,
        mip_bias: f32,
        _padding: u32,
    }
}

/// The table's content, on the CPU.
struct PageTableEntries {
    entries: Vec<u32>,
    windows: [Option<UVec2>; MAX_MIPS as usize],
    revision: u64,
}

impl PageTableEntries {
    fn new() -> Self {
        Self {
            entries: vec![NO_ENTRY; MIP_ENTRIES * (MAX_MIPS as usize + 1)],
            windows: [None; _],
            revision: 0,
        }
    }

    /// Rebuilds each mip that changed and all finer ones, and returns how many that was. A mip
    /// starts as a copy of its parent, so a miss needs no second lookup.
    fn refresh(
        &mut self,
        geometry: &PageGeometry,
        residency: &LruResidency,
        grid: SlotGrid,
        focus: IVec2,
    ) -> u32 {
        let has_changed = |mip: &u32| {
            residency.changed_since(*mip, self.revision)
                || self.windows[*mip as usize] != Some(geometry.window(focus, *mip))
        };
        let rebuilt = (0..=geometry.top_mip).rev().find(has_changed).map_or(0, |mip| mip + 1);
        for mip in (0..rebuilt).rev() {
            let (window, parent_window) =
                (geometry.window(focus, mip), geometry.window(focus, mip + 1));
            let used = geometry.pages_across(mip).min(UVec2::splat(SIDE));
            let (entries, parents) =
                self.entries[mip as usize * MIP_ENTRIES..].split_at_mut(MIP_ENTRIES);
            for (y, row) in
                (window.y..).zip(entries.chunks_mut(SIDE as usize).take(used.y as usize))
            {
                let parents = &parents[((y / 2 - parent_window.y) * SIDE) as usize..];
                for (x, entry) in (window.x..).zip(&mut row[..used.x as usize]) {
                    *entry = parents[(x / 2 - parent_window.x) as usize];
                }
            }
            for (slot, resident) in
                residency.iter().filter(|(_, resident)| resident.page.mip == mip)
            {
                let place = resident.page.place().wrapping_sub(window);
                if place.max_element() < SIDE {
                    let [column, row, layer] = grid.locate(slot);
                    entries[(place.y * SIDE + place.x) as usize] =
                        column | row << 4 | layer << 8 | mip << 16;
                }
            }
            self.windows[mip as usize] = Some(window);
        }
        self.revision = residency.revision();
        rebuilt
    }
}

pub(crate) struct PageTable {
    entries: PageTableEntries,
    texture: wgpu::Texture,
    uniform: wgpu::Buffer,
    /// The page of mip 0 that the windows surround.
    pub focus_page: IVec2,
    /// For `virtual_texture/sample.wgsl`.
    pub group: wgpu::BindGroup,
}

impl PageTable {
    pub const BYTES: u64 = MIP_ENTRIES as u64 * MAX_MIPS as u64 * 4;

    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let bindings = [
            &[Binding::Uniform, Binding::UintTextureArray, Binding::Sampler][..],
            &[Binding::TextureArray; MAX_PLANES],
        ]
        .concat();
        gpu.layout(
            "virtual texture",
            wgpu::ShaderStages::FRAGMENT | wgpu::ShaderStages::COMPUTE,
            &bindings,
        )
    }

    pub fn new(gpu: &Gpu, cache: &PhysicalCache) -> Self {
        let desc = TextureDesc::new(
            [SIDE; 2],
            wgpu::TextureFormat::R32Uint,
            wgpu::TextureUsages::COPY_DST,
        );
        let texture = gpu.texture("page table", TextureDesc { layers: MAX_MIPS, ..desc });
        let uniform = gpu.uniform::<PageTableUniform>("page table");
        let [a, b, c, d] =
            std::array::from_fn(|plane| cache.planes.get(plane).unwrap_or(&cache.planes[0]));
        let group = gpu.bind(
            &Self::layout(gpu),
            &[&uniform, &array_view(&texture), &cache.sampler, a, b, c, d],
        );
        Self { entries: PageTableEntries::new(), texture, uniform, focus_page: IVec2::ZERO, group }
    }

    /// Brings the table up to date with the cache. `focus` is in texels of mip 0.
    pub fn update(&mut self, gpu: &Gpu, cache: &PhysicalCache, focus: DVec2, mip_bias: f32) {
        profiling::function_scope!();
        let geometry = &cache.geometry;
        let pages = focus / f64::from(geometry.payload());
        self.focus_page = pages.floor().as_ivec2();
        for mip in 0..self.entries.refresh(geometry, &cache.residency, cache.grid, self.focus_page)
        {
            let used = geometry.pages_across(mip).min(UVec2::splat(SIDE));
            let entries = &self.entries.entries[mip as usize * MIP_ENTRIES..][..MIP_ENTRIES];
            gpu.write_rows(copy_target(&self.texture, [0, 0, mip]), used.into(), entries, SIDE);
        }
        let plane = cache.planes[0].texture();
        let uniform = PageTableUniform {
            focus_page: self.focus_page,
            focus_fraction: (pages - pages.floor()).as_vec2(),
            last_page: geometry.last_page.as_ivec2(),
            size: geometry.size.as_vec2(),
            cache_texel: UVec2::new(plane.width(), plane.height()).as_vec2().recip(),
            border: geometry.border as f32,
            anisotropy: cache.anisotropy as f32,
            top_mip: geometry.top_mip,
            whole_mip: geometry.whole_mip() as f32,
            mip_bias,
            _padding: 0,
        };
        gpu.write(&self.uniform, &uniform);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, ..crate::virtual_texture::seeded() })]

        #[test]
        fn every_entry_names_the_nearest_resident_ancestor(
            steps in prop::collection::vec((0..12u32, 0.0..1.0f64, 0.0..1.0f64), 1..60),
        ) {
            let (geometry, grid) = (PageGeometry::new(DVec2::new(4e5, 9e4), 4), SlotGrid::for_pages(16));
            let (mut residency, mut table) = (LruResidency::new(16), PageTableEntries::new());
            for (mip, x, y) in steps {
                let point = DVec2::new(x * x, y) * geometry.size;
                let focus = geometry.page_at(0, point).place().as_ivec2();
                residency.begin_round();
                residency.allocate(geometry.page_at(mip, point), false);
                table.refresh(&geometry, &residency, grid, focus);
                for (mip, shift) in (0..=geometry.top_mip).flat_map(|mip| [-9000.0, -300.0, 0.0, 9000.0].map(|shift| (mip, shift))) {
                    let page = geometry.page_at(mip, point + shift);
                    let nearest = (mip..=geometry.top_mip).find_map(|mip| Some((mip, residency.slot(page.ancestor(mip))?)));
                    let place = page.place() - geometry.window(focus, mip);
                    let entry = table.entries[mip as usize * MIP_ENTRIES + (place.y * SIDE + place.x) as usize];
                    let named = (entry != NO_ENTRY).then_some((entry >> 16, [entry & 15, entry >> 4 & 15, entry >> 8 & 255]));
                    prop_assert_eq!(named, nearest.map(|(mip, slot)| (mip, grid.locate(slot))));
                }
            }
        }
    }
}
