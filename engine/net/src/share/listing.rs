//! The list of a shared folder's files, as the server sends it and a client stores it.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::limits::{MAX_FILE_BYTES, MAX_FILES, MAX_FOLDER_BYTES};
use super::name::SharedName;
use super::version::StoredVersion;

const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ListedFile {
    pub size: u64,
    pub sha256: StoredVersion,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct FileListing {
    format: u32,
    pub files: BTreeMap<SharedName, ListedFile>,
}

impl FileListing {
    pub fn new(files: BTreeMap<SharedName, ListedFile>) -> Self {
        Self { format: FORMAT, files }
    }

    /// The same files give the same bytes, so their hash says whether anything has changed.
    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("its keys are text")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let listing: Self = from_json(bytes, FORMAT)?;
        check_folder(listing.files.values().map(|file| file.size), MAX_FILES)?;
        for (name, file) in &listing.files {
            if file.size > MAX_FILE_BYTES {
                return Err(format!("`{name}` is over {} GiB", MAX_FILE_BYTES >> 30));
            }
            if let Some(folder) = name.folders().find(|folder| listing.files.contains_key(*folder))
            {
                return Err(format!("`{folder}` is both a file and a folder"));
            }
        }
        Ok(listing)
    }
}

/// Fails if files of these sizes are more than a shared folder may hold.
pub(super) fn check_folder(
    sizes: impl IntoIterator<Item = u64>,
    most_files: usize,
) -> Result<(), String> {
    let add = |(count, total): (usize, u64), size| (count + 1, total.saturating_add(size));
    let (count, total) = sizes.into_iter().fold((0, 0), add);
    (count <= most_files && total <= MAX_FOLDER_BYTES).then_some(()).ok_or_else(|| {
        format!(
            "a shared folder holds at most {most_files} files and {} GiB",
            MAX_FOLDER_BYTES >> 30
        )
    })
}

/// The version of a JSON document, whatever else is in it.
pub(super) fn format_of(bytes: &[u8]) -> Result<u32, String> {
    #[derive(Deserialize)]
    struct JsonHeading {
        format: u32,
    }
    let heading = serde_json::from_slice::<JsonHeading>(bytes);
    heading.map(|heading| heading.format).map_err(|error| error.to_string())
}

pub(super) fn from_json<T: DeserializeOwned>(bytes: &[u8], format: u32) -> Result<T, String> {
    match format_of(bytes)? {
        found if found == format => {
            serde_json::from_slice(bytes).map_err(|error| error.to_string())
        }
        found => Err(format!("its format is version {found}, but this release reads {format}")),
    }
}
