//! Files that the command writes. None is ever left half written.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::Result;

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}

pub fn create_folder_of(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("{}: cannot make the folder: {error}", folder.display()).into())
}

/// `path`, or if that is taken the first of `NAME-2`, `NAME-3` and so on that is not.
pub fn unused(path: PathBuf) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let others = (2..).map(|number| path.with_file_name(format!("{stem}-{number}.{extension}")));
    [path.clone()].into_iter().chain(others).find(|path| !path.exists()).expect("numbers never end")
}

/// A path that was writable when the work began, so that no long run ends in vain.
pub struct OutputFile(PathBuf);

impl OutputFile {
    pub fn check(path: &Path) -> Result<Self> {
        let output = Self(path.to_owned());
        if path.is_dir() {
            return Err(output.fault("it is a folder"));
        }
        if !output.is_device() {
            output.temporary()?;
        }
        Ok(output)
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        if self.is_device() {
            return std::fs::write(&self.0, bytes).map_err(|error| self.fault(error));
        }
        let mut file = self.temporary()?;
        file.write_all(bytes).map_err(|error| self.fault(error))?;
        file.persist(self.0.canonicalize().as_ref().unwrap_or(&self.0))
            .map_err(|error| self.fault(error.error))?;
        Ok(())
    }

    /// Such as `/dev/stdout`, which must be written to and not replaced.
    fn is_device(&self) -> bool {
        self.0.metadata().is_ok_and(|metadata| !metadata.is_file())
    }

    fn temporary(&self) -> Result<NamedTempFile> {
        let path = self
            .0
            .canonicalize()
            .or_else(|_| std::path::absolute(&self.0))
            .map_err(|error| self.fault(error))?;
        let folder = path.parent().unwrap_or(&path);
        // `File::create_new` gives the user's usual permissions; tempfile's own are owner-only.
        tempfile::Builder::new()
            .suffix(".partial")
            .make_in(folder, |path| File::create_new(path))
            .map_err(|error| self.fault(error))
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Box<dyn std::error::Error> {
        format!("{}: cannot write it: {cause}", self.0.display()).into()
    }
}
