//! Reading whole files, and the one way of writing them.

mod output;
mod trim;

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Error, InFile, Result};
pub use output::{OutputFile, check_outputs, discard_partial_files, replace_file};
pub use trim::trim_folder;

/// The most that is read whole, in bytes. Imagery is read in strips and has no such limit.
const MAX_FILE_BYTES: u64 = 8 << 30;

/// Where generated and converted data is kept between runs.
pub fn cache_folder() -> PathBuf {
    std::env::var_os("RAINSHADOW_CACHE")
        .map(PathBuf::from)
        .unwrap_or_else(|| dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("rainshadow"))
}

/// The path, and then `NAME-2`, `NAME-3` and so on.
pub fn numbered(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    std::iter::once(path.clone()).chain((2..).map(move |number| {
        let [stem, ending] = [path.file_stem(), path.extension()].map(Option::unwrap_or_default);
        path.with_file_name(format!("{}-{number}.{}", stem.display(), ending.display()))
    }))
}

/// The first of those that is not taken.
pub fn unused(path: PathBuf) -> PathBuf {
    numbered(path).find(|path| !path.exists()).expect("numbers never end")
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let mut file = std::fs::File::open(path).in_file(path)?;
    let metadata = file.metadata().in_file(path)?;
    if !metadata.is_file() {
        return Err(Error::file(path, "not a file"));
    }
    match metadata.len() {
        0 => return Err(Error::file(path, "the file is empty")),
        1..=MAX_FILE_BYTES => {}
        _ => {
            return Err(Error::file(
                path,
                format!("larger than the limit of {} GiB", MAX_FILE_BYTES >> 30),
            ));
        }
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).in_file(path)?;
    Ok(bytes)
}

/// Up to `length` bytes, by which to tell a file's format.
pub fn read_start(path: &Path, length: u64) -> Result<Vec<u8>> {
    if path.is_dir() {
        return Err(Error::file(path, "this is a folder; name a file in it"));
    }
    let mut start = Vec::new();
    std::fs::File::open(path).in_file(path)?.take(length).read_to_end(&mut start).in_file(path)?;
    Ok(start)
}

/// [`decode_text`], with an error that names the file.
pub fn text_of(bytes: &[u8], path: &Path) -> Result<String> {
    decode_text(bytes).map_err(|line| Error::File {
        path: path.to_owned(),
        line: Some(line),
        cause: "it is not UTF-8 or UTF-16 text".into(),
    })
}

/// Text as editors save it: UTF-8, or UTF-16 with its mark, and any ending of lines. The error is
/// the first line that is neither.
pub fn decode_text(bytes: &[u8]) -> std::result::Result<String, usize> {
    let wide = |decode: fn([u8; 2]) -> u16| {
        String::from_utf16(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(decode)))
            .map_err(|_| 1usize)
    };
    let text = match bytes {
        [0xFF, 0xFE, ..] => wide(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] => wide(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes.to_vec()).map_err(|error| {
            bytes[..error.utf8_error().valid_up_to()].split(|byte| *byte == b'\n').count()
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// Whether two paths lead to one file that exists.
pub fn is_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// Text as a cell of a CSV file.
///
/// A spreadsheet would run a cell that starts as a formula does, unless an apostrophe comes first.
pub fn csv_cell(name: &str) -> String {
    let name = if name.trim_start().starts_with(['=', '+', '-', '@']) {
        &format!("'{name}")
    } else {
        name
    };
    if name.contains([',', ';', '"']) {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        name.to_owned()
    }
}
