//! Where a raster's files come from.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::read_file;

/// The most that is read whole, in bytes.
const MAX_WHOLE_BYTES: u64 = 8 << 30;

pub trait Stream: BufRead + Seek {}

impl<T: BufRead + Seek> Stream for T {}

/// Files by their names, such as those in a folder or in a pack.
pub trait RasterFiles {
    fn open(&self, name: &str) -> Result<Box<dyn Stream>>;

    /// A file that need not be there. One that is there but cannot be read has no bytes.
    fn sidecar(&self, name: &str) -> Option<Vec<u8>>;

    /// As an error should show it.
    fn path(&self, name: &str) -> PathBuf;
}

pub struct Folder(PathBuf);

impl Folder {
    /// The folder that a file is in, and its name there.
    pub fn of(path: &Path) -> Result<(Rc<dyn RasterFiles>, &str)> {
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| Error::file(path, "its name is not UTF-8"))?;
        Ok((Rc::new(Self(path.with_file_name(""))), name))
    }
}

impl RasterFiles for Folder {
    fn open(&self, name: &str) -> Result<Box<dyn Stream>> {
        open_stream(&self.path(name))
    }

    fn sidecar(&self, name: &str) -> Option<Vec<u8>> {
        let path = self.path(name);
        path.is_file().then(|| read_file(&path).unwrap_or_default())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }
}

pub fn open_stream(path: &Path) -> Result<Box<dyn Stream>> {
    match path.metadata().in_file(path)? {
        file if !file.is_file() => Err(Error::file(path, "not a file")),
        file if file.len() == 0 => Err(Error::file(path, "the file is empty")),
        _ => Ok(Box::new(BufReader::with_capacity(1 << 16, File::open(path).in_file(path)?))),
    }
}

/// It leaves the stream at its start.
pub(super) fn length(stream: &mut dyn Stream) -> crate::import::Result<u64> {
    let length = stream.seek(SeekFrom::End(0)).and_then(|length| stream.rewind().and(Ok(length)));
    length.map_err(|error| error.to_string())
}

pub(super) fn read_whole(mut stream: Box<dyn Stream>) -> crate::import::Result<Vec<u8>> {
    if length(&mut stream)? > MAX_WHOLE_BYTES {
        return Err(format!("larger than the limit of {} GiB", MAX_WHOLE_BYTES >> 30));
    }
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    Ok(bytes)
}
