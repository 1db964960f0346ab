//! Holding a folder of cached files to a size.

use std::path::Path;

/// Keeps the newest files that fit in `budget` bytes.
pub fn trim_folder(folder: &Path, budget: u64) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files = Vec::from_iter(entries.filter_map(|entry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    }));
    files.sort_unstable();
    let mut kept = 0;
    for (_, length, path) in files.into_iter().rev() {
        kept += length;
        if kept > budget {
            _ = std::fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn trimming_keeps_the_newest() {
        let folder = tempfile::tempdir().unwrap();
        for age in 0..5 {
            let file = std::fs::File::create(folder.path().join(age.to_string())).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(60 * age)).unwrap();
        }
        trim_folder(folder.path(), 250);
        let is_kept = [0, 1, 2, 3, 4].map(|age| folder.path().join(age.to_string()).exists());
        assert_eq!(is_kept, [true, true, false, false, false]);
    }
}
