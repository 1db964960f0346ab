//! The rasters that a world names: lists and patterns of files, and what they are read through.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;
use std::path::PathBuf;
use std::rc::Rc;

use rainshadow_asset::import::crs::Crs;
use rainshadow_asset::import::raster::{
    self, Raster, RasterFiles, RasterOptions, Stream, TerrainGrid,
};
use rainshadow_core::error::Result;
use rainshadow_core::fields::document::folder_of;
use rainshadow_core::fields::{Field, Table};

use super::AssetCache;
use super::source::{FileSource, packed_name};
use super::versions::version;
use crate::pack::{BuildKey, CacheKey};

const MAX_FILES: usize = 20_000;
/// What lies beside rasters, and is none itself.
const SIDECARS: [&str; 13] =
    ["aux", "jgw", "json", "md", "msk", "ovr", "pgw", "prj", "tfw", "toml", "txt", "wld", "xml"];
/// The keys that a table which names rasters has, whatever they are for.
const RASTER_KEYS: [&str; 4] = ["file", "crs", "nodata", "georeferenced"];

/// A world's files, with a list of those that have been used.
pub(crate) struct TrackedFiles {
    source: Rc<FileSource>,
    used: RefCell<BTreeSet<String>>,
}

impl TrackedFiles {
    /// Has them go into a pack as they are.
    pub fn keep(&self) {
        self.used.borrow().iter().for_each(|name| self.source.note_read(name));
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.used.borrow().iter().map(|name| self.source.path(name)).collect()
    }

    /// For a cache of what is built from them. Each `place` has its own, and `options` replace it.
    pub fn cache_key(self: &Rc<Self>, place: impl Hash, options: impl Hash) -> CacheKey {
        let (mut name, mut stamp) = (DefaultHasher::new(), DefaultHasher::new());
        for file in self.used.borrow().iter() {
            let path = self.source.path(file);
            path.canonicalize().unwrap_or(path.clone()).hash(&mut name);
            match (self.source.memory.files.get(file), &self.source.pack) {
                (Some(bytes), _) => bytes.hash(&mut stamp),
                (None, Some(pack)) => pack.checksum.hash(&mut stamp),
                (None, None) => version(&path).hash(&mut stamp),
            }
        }
        place.hash(&mut name);
        options.hash(&mut stamp);
        let mut rest = DefaultHasher::new();
        (place, options).hash(&mut rest);
        let (files, used, rest) = (self.clone(), self.used.borrow().clone(), rest.finish());
        let contents = move || {
            let hash = |name: &String| BuildKey::of_stream(files.open(name).ok()?).ok();
            let hashes = used.iter().map(hash).collect::<Option<Vec<_>>>()?;
            let parts = used
                .iter()
                .zip(&hashes)
                .flat_map(|(name, hash)| [&name.as_bytes()[folder_of(name).len()..], hash.bytes()]);
            Some(BuildKey::of(parts.chain([&rest.to_le_bytes()[..]])))
        };
        CacheKey { name: name.finish(), stamp: stamp.finish(), contents: Rc::new(contents) }
    }

    fn in_memory(&self, name: &str) -> Option<Result<Box<dyn Stream>>> {
        match (self.source.memory.files.get(name), &self.source.pack) {
            (Some(bytes), _) => Some(Ok(Box::new(Cursor::new(bytes.clone())))),
            (None, Some(pack)) => {
                Some(pack.read(&packed_name(name)).map(|bytes| Box::new(Cursor::new(bytes)) as _))
            }
            (None, None) => None,
        }
    }
}

impl RasterFiles for TrackedFiles {
    fn open(&self, name: &str) -> Result<Box<dyn Stream>> {
        if self.used.borrow_mut().insert(name.into()) {
            self.source.note(name);
        }
        self.in_memory(name).unwrap_or_else(|| raster::open_stream(&self.source.on_disk(name)?))
    }

    fn sidecar(&self, name: &str) -> Option<Vec<u8>> {
        if !self.source.has(name) {
            self.source.note(name);
            return None;
        }
        let mut bytes = Vec::new();
        if !self.open(name).is_ok_and(|mut stream| stream.read_to_end(&mut bytes).is_ok()) {
            self.used.borrow_mut().remove(name);
        }
        Some(bytes)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.source.path(name)
    }
}

/// Rasters that are to be laid on the terrain.
pub(crate) struct NamedRasters<'a> {
    /// Less any that lie outside it.
    pub rasters: Vec<Raster>,
    /// Absent if they are to be stretched over it.
    pub grid: Option<TerrainGrid>,
    pub files: Rc<TrackedFiles>,
    /// If the field is a table, and not just the files' names.
    pub table: Option<Table<'a>>,
}

pub(crate) fn read_crs(field: &Field<'_>) -> Result<Crs> {
    Crs::parse(field.text()?).map_err(|cause| field.error(cause))
}

pub(crate) fn read_nodata(field: &Field<'_>) -> Result<f32> {
    Ok(field.number(f64::MIN..=f64::MAX)? as f32)
}

/// The world file counts bands from 1, as GDAL does, and this from 0.
pub(crate) fn read_band(field: &Field<'_>) -> Result<usize> {
    Ok(field.integer(1.0..=1024.0)? as usize - 1)
}

impl AssetCache {
    pub fn tracked_files(&self) -> Rc<TrackedFiles> {
        TrackedFiles { source: self.source.clone(), used: RefCell::default() }.into()
    }

    /// The files of a field that is one name or a list, in which a name may be a pattern with `*`.
    pub fn file_names(&self, field: &Field<'_>) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for item in field.one_or_more() {
            let name = item.file_name()?;
            let (folder, pattern) = name.split_at(folder_of(&name).len());
            if !name.contains('*') || self.source.has(&name) {
                names.push(name);
                continue;
            }
            if folder.contains('*') {
                return Err(
                    item.error("a `*` may stand in the name of a file, but not of a folder")
                );
            }
            let all = self.source.files_in(if folder.is_empty() { "." } else { folder });
            let is_wanted = |file: &String| {
                let own = file[folder_of(file).len()..].to_lowercase();
                let is_sidecar =
                    own.rsplit_once('.').is_some_and(|(_, end)| SIDECARS.contains(&end));
                !own.starts_with('.') && !is_sidecar && fits(&own, &pattern.to_lowercase())
            };
            let before = names.len();
            names.extend(all.map_err(|error| item.error(error))?.into_iter().filter(is_wanted));
            if names.len() == before {
                return Err(item.error(format!("no file matches `{name}`")));
            }
        }
        match names.len() {
            1..=MAX_FILES => Ok(names),
            count => {
                Err(field
                    .error(format!("it names {count} files, but has to name 1 to {MAX_FILES}")))
            }
        }
    }

    /// Opens what a field names: files, or a table of `file`, how to place it, and `more` keys.
    pub fn rasters<'a>(&self, field: &Field<'a>, more: &[&str]) -> Result<NamedRasters<'a>> {
        let is_table = field.text().is_err() && field.list().is_err();
        let table = is_table.then(|| field.table(&[&RASTER_KEYS, more].concat())).transpose()?;
        let (mut options, mut names, mut is_chosen) =
            (RasterOptions::default(), field.clone(), None);
        if let Some(table) = &table {
            (options.crs, options.nodata) =
                (table.read("crs", read_crs)?, table.read("nodata", read_nodata)?);
            names = table.require("file")?;
            is_chosen = table.read("georeferenced", Field::boolean)?;
        }
        let (files, grid) =
            (self.tracked_files(), self.grid.clone().filter(|_| is_chosen != Some(false)));
        let open = |name: &String| {
            Raster::open(files.clone(), name, &options).map_err(|error| names.error(error))
        };
        let rasters = self.file_names(&names)?.iter().map(open).collect::<Result<Vec<_>>>()?;
        let cause = match (rasters[0].header.place(), &self.grid, is_chosen) {
            (Some(_), None, None) => Some("the heightmap does not say where it lies"),
            (None, _, _) | (_, None, _) if is_chosen == Some(true) || options.crs.is_some() => {
                Some("it or the heightmap does not say where it lies")
            }
            _ => None,
        };
        if let (Some(cause), [only]) = (cause, &rasters[..]) {
            log::warn!(
                "{}",
                names.error(
                    only.error(format!("{cause}, so it is stretched over the whole terrain"))
                )
            );
        }
        let rasters =
            raster::on_terrain(&rasters, grid.as_ref()).map_err(|error| names.error(error))?;
        Ok(NamedRasters { rasters, grid, files, table })
    }
}

/// Whether a name is the pattern, with any text in place of each `*`.
fn fits(name: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return name == pattern };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    let after =
        |name| middle.split('*').try_fold(name, |name: &str, part| Some(name.split_once(part)?.1));
    inner.and_then(after).is_some()
}
