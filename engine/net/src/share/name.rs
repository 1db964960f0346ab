//! The name of a shared file. Every name from the network passes here before it becomes a path.

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rainshadow_core::error::printable;

const MAX_BYTES: usize = 1024;
const MAX_PART_BYTES: usize = 255;
const MAX_DEPTH: usize = 32;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Parts with `/` between, which lead to the same place below a folder on every system.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String")]
pub(super) struct SharedName(String);

impl SharedName {
    pub fn new(text: &str) -> Result<Self, String> {
        if text.len() > MAX_BYTES || text.split('/').count() > MAX_DEPTH {
            return Err(format!("a name is at most {MAX_BYTES} bytes, and {MAX_DEPTH} deep"));
        }
        match text.split('/').find_map(fault_of) {
            Some(cause) => Err(format!("`{}` cannot be shared: {cause}", printable(text))),
            None => Ok(Self(text.into())),
        }
    }

    /// From the path of a URL, with its leading `/`.
    pub fn from_url(path: &str) -> Result<Self, String> {
        let text = percent_decode_str(path.strip_prefix('/').unwrap_or(path)).decode_utf8();
        Self::new(&text.map_err(|_| "a name has to be UTF-8")?)
    }

    pub fn to_url(&self) -> String {
        format!("/{}", utf8_percent_encode(&self.0, ESCAPED))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The names of the folders that it lies in, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(end, _)| &self.0[..end])
    }

    pub fn below(&self, folder: &Path) -> PathBuf {
        self.0.split('/').fold(folder.into(), |path, part| path.join(part))
    }
}

/// Whether it is hidden, or one of the files that editors and half-done saves leave.
pub(super) fn is_private(part: &str) -> bool {
    part.starts_with(['.', '#']) || part.ends_with('~') || part.ends_with(".partial")
}

fn fault_of(part: &str) -> Option<&'static str> {
    let is_forbidden = |letter: char| letter.is_control() || r#"\:*?"<>|"#.contains(letter);
    let stem = part.split('.').next().unwrap_or(part).trim_end().to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_device = ["con", "conin$", "conout$", "prn", "aux", "nul"].contains(&&*stem)
        || port.is_some_and(|port| port.chars().count() == 1 && port.starts_with(char::is_numeric));
    if part.is_empty() || part == ".." {
        Some("it has to lead to a file within the folder")
    } else if is_private(part) {
        Some("hidden and temporary files are private")
    } else if part.len() > MAX_PART_BYTES {
        Some("a part of it is too long")
    } else if part.contains(is_forbidden) || part.ends_with(['.', ' ']) || is_device {
        Some("Windows cannot store a file of that name")
    } else {
        None
    }
}

impl TryFrom<String> for SharedName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::new(&text)
    }
}

impl std::borrow::Borrow<str> for SharedName {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SharedName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
