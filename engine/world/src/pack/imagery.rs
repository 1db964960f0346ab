//! One huge colour image, stored as a quadtree of pages.

use std::sync::Arc;

use glam::DVec2;
use rainshadow_core::codec::Reader;
use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::geometry::Area;
use rainshadow_core::progress::Progress;
use rainshadow_core::with_feature;

use super::cached::BuiltPack;
use super::{ImagerySource, Pack, add_imagery};
use crate::tasks::PendingRead;

pub(super) const SIZE_ENTRY: &str = "imagery/size";
/// Without it, the image is stretched over the whole terrain.
pub(super) const AREA_ENTRY: &str = "imagery/area";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageryPage {
    pub mip: u32,
    pub x: u32,
    pub y: u32,
}

impl ImageryPage {
    pub(super) fn entry(self) -> String {
        format!("imagery/{}/{}/{}", self.mip, self.x, self.y)
    }
}

pub struct Imagery {
    home: BuiltPack,
    pub size: [u32; 2],
    /// The ground that it covers, in shares of the terrain's sides.
    pub area: Area,
}

impl Imagery {
    pub const PAGE_SIDE: u32 = 256;
    /// Texels on each side of a page that repeat its neighbours, for filtering.
    pub const BORDER: u32 = 4;
    pub const PAYLOAD: u32 = Self::PAGE_SIDE - 2 * Self::BORDER;

    pub(crate) fn in_pack(pack: Arc<Pack>) -> Result<Self> {
        Self::open(BuiltPack::of_world(pack))
    }

    /// Cuts an image into pages in the cache folder, unless it was cut since it last changed.
    pub(crate) fn cached(source: &ImagerySource, progress: &Progress) -> Result<Self> {
        Self::open(BuiltPack::cached("imagery", source.key.clone(), |to| {
            add_imagery(to, source, progress)
        })?)
    }

    fn open(home: BuiltPack) -> Result<Self> {
        let malformed = |entry| Error::file(home.pack.path(), format!("`{entry}` is malformed"));
        let bytes = home.read(SIZE_ENTRY)?;
        let (&[width, height], []) = bytes.as_chunks::<4>() else {
            return Err(malformed(SIZE_ENTRY));
        };
        let size = [width, height].map(u32::from_le_bytes);
        rainshadow_asset::texture::check_size(size, 1 << 24).in_file(home.pack.path())?;
        let mut area = Area { min: DVec2::ZERO, max: DVec2::ONE };
        if home.pack.has(AREA_ENTRY) {
            let corners = Reader(&home.read(AREA_ENTRY)?).get::<[[f64; 2]; 2]>();
            let [min, max] = corners.map_err(|_| malformed(AREA_ENTRY))?.map(DVec2::from);
            let is_sound = (max - min).is_finite() && (max - min).min_element() > 1e-9;
            area = is_sound.then_some(Area { min, max }).ok_or_else(|| malformed(AREA_ENTRY))?;
        }
        Ok(Self { home, size, area })
    }

    pub(super) fn is_cut_off(&self) -> bool {
        self.home.pack.is_cut_off()
    }

    pub(super) fn start_reading(&self, page: ImageryPage) -> Arc<PendingRead> {
        self.home.pack.start(&[page.entry()]).remove(0)
    }

    pub(super) fn decode_page(&self, page: ImageryPage, read: &PendingRead) -> Result<Vec<u8>> {
        let file = self.home.noting_damage(self.home.pack.outcome(&page.entry(), read.wait()))?;
        with_feature!("imagery", super::uastc::decode(file)).map_err(|cause| {
            Error::file(self.home.pack.path(), format!("`{}`: {cause}", page.entry()))
        })
    }
}
