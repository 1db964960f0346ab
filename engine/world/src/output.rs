//! Writing files so that an interruption or a failure leaves the earlier file as it was.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use crate::error::{InFile, Result};

/// Fills a temporary file beside `path`, then renames it over `path`.
pub(crate) fn replace_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    let folder = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // `File::create_new` gives the user's usual permissions; tempfile's own are owner-only.
    let temporary = tempfile::Builder::new()
        .prefix(&format!("{name}."))
        .suffix(".partial")
        .make_in(folder, |path| File::create_new(path))
        .in_file(path)?;
    let mut writer = BufWriter::new(temporary.as_file());
    fill(&mut writer)?;
    writer.into_inner().in_file(path)?.sync_all().in_file(path)?;
    temporary.persist(path).in_file(path)?;
    Ok(())
}

/// Where generated and converted data is kept between runs.
pub(crate) fn cache_folder() -> PathBuf {
    std::env::var_os("RAINSHADOW_CACHE")
        .map(PathBuf::from)
        .unwrap_or_else(|| dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("rainshadow"))
}
