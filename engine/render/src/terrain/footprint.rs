//! The ground that a page of the virtual texture covers, and the edits that reach it.

use rainshadow_core::geometry::Area;
use rainshadow_world::views::terrain::{Change, ChangeKind};

use crate::virtual_texture::{PAGE_SIDE, PageGeometry, PageId};

/// The ground that a page shows, border included.
#[derive(Clone, Copy)]
pub(crate) struct PageFootprint {
    pub area: Area,
    /// Metres a texel.
    pub texel: f64,
}

impl PageFootprint {
    pub fn of(page: PageId, geometry: &PageGeometry, texels_per_metre: f64) -> Self {
        let texel = f64::from(1 << page.mip) / texels_per_metre;
        let min = geometry.corner(page) * texel;
        Self { area: Area { min, max: min + f64::from(PAGE_SIDE) * texel }, texel }
    }

    pub fn shows(&self, change: &Change) -> bool {
        // Heights and masks are read from their mips, through filters some texels wide.
        match change.kind {
            ChangeKind::Decal { size } => {
                size > self.texel && change.area.grown(2.0 * self.texel).touches(self.area)
            }
            ChangeKind::Heights | ChangeKind::Masks => {
                change.area.grown(8.0 * self.texel).touches(self.area)
            }
        }
    }
}
