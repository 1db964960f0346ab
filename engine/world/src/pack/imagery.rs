//! One huge colour image, stored as a quadtree of pages.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::cache_folder;
use rainshadow_core::progress::Progress;
use rainshadow_core::with_feature;

use super::{Pack, add_imagery};

pub(super) const SIZE_ENTRY: &str = "imagery/size";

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
    pack: Arc<Pack>,
    pub size: [u32; 2],
}

impl Imagery {
    pub const PAGE_SIDE: u32 = 256;
    /// Texels on each side of a page that repeat its neighbours, for filtering.
    pub const BORDER: u32 = 4;
    pub const PAYLOAD: u32 = Self::PAGE_SIDE - 2 * Self::BORDER;

    pub(crate) fn in_pack(pack: Arc<Pack>) -> Result<Self> {
        let bytes = pack.read(SIZE_ENTRY)?;
        let (&[width, height], []) = bytes.as_chunks::<4>() else {
            return Err(Error::file(pack.path(), format!("`{SIZE_ENTRY}` is malformed")));
        };
        let size = [width, height].map(u32::from_le_bytes);
        rainshadow_asset::texture::check_size(size, 1 << 24).in_file(pack.path())?;
        Ok(Self { pack, size })
    }

    /// Cuts an image into pages in the cache folder, unless it was cut since it last changed.
    pub(crate) fn cached(image: &Path, progress: &Progress) -> Result<Self> {
        const STAMP_ENTRY: &str = "stamp";
        let metadata = image.metadata().in_file(image)?;
        let stamp = format!("{} {:?}", metadata.len(), metadata.modified().ok());
        let mut hasher = DefaultHasher::new();
        image.canonicalize().in_file(image)?.hash(&mut hasher);
        let path = cache_folder().join(format!("imagery-{:016x}.pack", hasher.finish()));

        let is_current =
            |pack: &Pack| pack.read(STAMP_ENTRY).is_ok_and(|old| old == stamp.as_bytes());
        if let Some(pack) = Pack::open(&path).ok().filter(is_current) {
            return Self::in_pack(pack.into());
        }
        std::fs::create_dir_all(cache_folder()).in_file(cache_folder())?;
        super::write(&path, |writer| {
            writer.add(STAMP_ENTRY, stamp.as_bytes())?;
            add_imagery(writer, image, progress)
        })?;
        Self::in_pack(Pack::open(&path)?.into())
    }

    pub(super) fn read_page(&self, page: ImageryPage) -> Result<Vec<u8>> {
        self.pack.read(&page.entry())
    }

    pub(super) fn decode_page(&self, page: ImageryPage, file: &[u8]) -> Result<Vec<u8>> {
        with_feature!("imagery", super::uastc::decode(file))
            .map_err(|cause| Error::file(self.pack.path(), format!("`{}`: {cause}", page.entry())))
    }
}
