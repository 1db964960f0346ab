//! Page addresses. `shaders/virtual_texture/sample.wgsl` is their twin.

use glam::{DVec2, IVec2, UVec2};

/// Texels along a page's side, border included.
pub(crate) const PAGE_SIDE: u32 = 256;
/// Pages along the side of each mip's window in the page table.
pub(crate) const WINDOW: i32 = 128;
/// A window moves in steps, so that the table is seldom rebuilt.
pub(crate) const WINDOW_STEP: i32 = 8;
const WINDOW_REACH: i32 = (WINDOW - WINDOW_STEP) / 2;
/// Enough for the largest terrain at the highest density.
pub(crate) const MAX_MIPS: u32 = 26;

/// One page of a virtual texture. A texel of mip `m` spans 2^`m` texels of mip 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct PageId {
    /// 0 is the finest.
    pub mip: u32,
    /// The column, from the left.
    pub x: u32,
    /// The row, from the top.
    pub y: u32,
}

impl PageId {
    /// The page in column `x` and row `y` of `mip`.
    pub const fn new(mip: u32, x: u32, y: u32) -> Self {
        Self { mip, x, y }
    }

    pub(crate) fn place(self) -> UVec2 {
        UVec2::new(self.x, self.y)
    }

    /// The page that covers this one in `mip`, which is no finer.
    pub(crate) fn ancestor(self, mip: u32) -> Self {
        Self::new(mip, self.x >> (mip - self.mip), self.y >> (mip - self.mip))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PageGeometry {
    /// In texels of mip 0.
    pub size: DVec2,
    /// Texels on each side of a page that repeat its neighbours, so that filtering never leaves it.
    pub border: u32,
    pub last_page: UVec2,
    /// The mip that is one page.
    pub top_mip: u32,
}

impl PageGeometry {
    pub fn new(size: DVec2, border: u32) -> Self {
        let last_page =
            (size / f64::from(PAGE_SIDE - 2 * border)).ceil().as_uvec2().max(UVec2::ONE) - 1;
        Self {
            size,
            border,
            last_page,
            top_mip: u32::BITS - last_page.max_element().leading_zeros(),
        }
    }

    /// A filter reaches as many texels as its anisotropy, in the finer of its two mips.
    pub fn border_for(anisotropy: u32) -> u32 {
        anisotropy.next_multiple_of(4)
    }

    /// Texels along a page's side, without its border.
    pub fn payload(&self) -> u32 {
        PAGE_SIDE - 2 * self.border
    }

    pub fn pages_across(&self, mip: u32) -> UVec2 {
        (self.last_page >> mip) + 1
    }

    pub fn contains(&self, page: PageId) -> bool {
        page.mip <= self.top_mip && page.place().cmplt(self.pages_across(page.mip)).all()
    }

    pub fn root(&self) -> PageId {
        PageId::new(self.top_mip, 0, 0)
    }

    /// The page of `mip` that holds a point given in texels of mip 0, or the nearest page.
    pub fn page_at(&self, mip: u32, texel: DVec2) -> PageId {
        let place = (texel / f64::from(self.payload())).as_uvec2().min(self.last_page) >> mip;
        PageId::new(mip, place.x, place.y)
    }

    /// The pages of `mip` that hold any point from `min` to `max`.
    pub fn pages_between(
        &self,
        mip: u32,
        min: DVec2,
        max: DVec2,
    ) -> impl Iterator<Item = PageId> + use<> {
        let (first, last) = (self.page_at(mip, min), self.page_at(mip, max));
        (first.y..=last.y)
            .flat_map(move |y| (first.x..=last.x).map(move |x| PageId::new(mip, x, y)))
    }

    /// The outer corner of a page's border, in texels of its own mip.
    pub fn corner(&self, page: PageId) -> DVec2 {
        page.place().as_dvec2() * f64::from(self.payload()) - f64::from(self.border)
    }

    /// The first page of a mip's window around the page `focus` of mip 0.
    pub fn window(&self, focus: IVec2, mip: u32) -> UVec2 {
        let last_start = (self.pages_across(mip).as_ivec2() - WINDOW).max(IVec2::ZERO);
        (((focus >> mip) & -WINDOW_STEP) - WINDOW_REACH).clamp(IVec2::ZERO, last_start).as_uvec2()
    }

    /// The first mip that fits in its window whole.
    pub fn whole_mip(&self) -> u32 {
        self.top_mip.saturating_sub(WINDOW.ilog2())
    }

    /// The finest level of detail whose window reaches a point `offset` texels from the focus.
    pub fn windowed_lod(&self, offset: DVec2) -> f64 {
        let reach =
            offset.abs().max_element() / f64::from(self.payload()) * 2.0 / f64::from(WINDOW_REACH);
        reach.log2().min(if self.whole_mip() == 0 {
            f64::NEG_INFINITY
        } else {
            self.whole_mip().into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::virtual_texture::seeded())]

        #[test]
        fn a_point_is_in_the_window_of_its_mip_and_of_all_above(
            side in 1.0..4e9f64,
            focus in (-0.5..1.5f64, -0.5..1.5f64),
            towards in (0.0..1.0f64, 0.0..1.0f64),
            nearness in 0..24i32,
        ) {
            let geometry = PageGeometry::new(DVec2::new(side, side / 3.0), 16);
            let focus = DVec2::from(focus) * geometry.size;
            let point = focus.lerp(DVec2::from(towards) * geometry.size, 0.5f64.powi(nearness)).clamp(DVec2::ZERO, geometry.size);
            let focus_page = (focus / f64::from(geometry.payload())).floor().as_ivec2();
            prop_assert!(geometry.top_mip < MAX_MIPS && geometry.pages_across(geometry.top_mip) == UVec2::ONE);
            for mip in geometry.windowed_lod(point - focus) as u32..=geometry.top_mip {
                let offset = geometry.page_at(mip, point).place().as_ivec2() - geometry.window(focus_page, mip).as_ivec2();
                prop_assert!(offset.min_element() >= 0 && offset.max_element() < WINDOW, "{offset} in mip {mip}");
            }
        }
    }
}
