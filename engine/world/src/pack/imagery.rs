//! One huge colour image, stored as a quadtree of pages.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::{OutputFile, cache_folder};
use rainshadow_core::progress::Progress;
use rainshadow_core::with_feature;
use tempfile::TempDir;

use super::{Pack, add_imagery};

/// A cache of up to this size is checked whole as it opens, which takes under a second.
const CHECKED_BYTES: u64 = 512 << 20;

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
    home: Home,
}

/// Where an image's pages are kept.
enum Home {
    WorldPack,
    Cache,
    /// The cache cannot be written. The folder goes when this does.
    Temporary {
        _folder: TempDir,
    },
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
        Ok(Self { pack, size, home: Home::WorldPack })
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
        let is_sound = |pack: &Pack| {
            path.metadata().is_ok_and(|file| file.len() > CHECKED_BYTES) || pack.verify().is_ok()
        };
        if let Some(pack) = Pack::open(&path).ok().filter(is_current).filter(is_sound) {
            return Ok(Self { home: Home::Cache, ..Self::in_pack(pack.into())? });
        }
        let writable = std::fs::create_dir_all(cache_folder())
            .in_file(cache_folder())
            .and_then(|()| OutputFile::check(&path));
        let (path, home) = match writable {
            Ok(_) => (path, Home::Cache),
            Err(error) => {
                log::warn!(
                    "cannot cache the imagery, so it is cut into pages at every start: {error}"
                );
                let folder = tempfile::tempdir().in_file(std::env::temp_dir())?;
                (folder.path().join("imagery.pack"), Home::Temporary { _folder: folder })
            }
        };
        super::write(&path, |writer| {
            writer.add(STAMP_ENTRY, stamp.as_bytes())?;
            add_imagery(writer, image, progress)
        })?;
        Ok(Self { home, ..Self::in_pack(Pack::open(&path)?.into())? })
    }

    pub(super) fn read_page(&self, page: ImageryPage) -> Result<Vec<u8>> {
        self.pack.read(&page.entry()).inspect_err(|_| {
            if let Home::Cache = self.home
                && std::fs::remove_file(self.pack.path()).is_ok()
            {
                log::warn!("the imagery's cache is damaged, and is made again at the next start");
            }
        })
    }

    pub(super) fn decode_page(&self, page: ImageryPage, file: &[u8]) -> Result<Vec<u8>> {
        with_feature!("imagery", super::uastc::decode(file))
            .map_err(|cause| Error::file(self.pack.path(), format!("`{}`: {cause}", page.entry())))
    }
}
