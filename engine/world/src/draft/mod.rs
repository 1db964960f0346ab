//! Drafting a world file from a folder of downloads. Each file's role is told from its header, its
//! properties and its name, and the draft says what it left out and why.

mod flight;
mod rasters;
mod vectors;

use std::path::{Component, Path, PathBuf};

use rainshadow_core::error::{Error, InFile, Result, printable};
use rainshadow_core::fields::document::quoted;

use crate::file::OpenOptions;

const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 100_000;
const PREAMBLE: &str = "\
# A Rainshadow world. Lengths are metres. X is east, Y is up and Z is south, from the north-west
# corner. Paths are relative to this file. docs/world-file.md lists every key.
format = 1
";

struct Download {
    path: PathBuf,
    /// From the world's folder, as TOML.
    name: String,
    /// Its name and those of its folders among the downloads, in lower case.
    label: String,
}

impl Download {
    fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.label.contains(word))
    }
}

/// The text so far, and the files that have no place in it.
#[derive(Default)]
struct Draft {
    text: String,
    left_out: Vec<String>,
}

impl Draft {
    fn leave_out(&mut self, file: &Download, why: impl std::fmt::Display) {
        self.left_out.push(printable(format!("{}: {why}", file.name)));
    }

    fn refuse(&mut self, file: &Download, error: Error) {
        match error {
            Error::File { cause, .. } | Error::Argument { cause, .. } => {
                self.leave_out(file, cause)
            }
            other => self.leave_out(file, other),
        }
    }
}

impl OpenOptions {
    /// The text of a commented world file for `folder`, from the heightmaps, imagery, land cover and vector
    /// files under `downloads`. It names them where they are, and writes nothing. It fails if there is no
    /// heightmap, and warns of each file that it leaves out.
    pub fn draft(&self, downloads: impl AsRef<Path>, folder: impl AsRef<Path>) -> Result<String> {
        let downloads = downloads.as_ref();
        let (root, home) =
            (downloads.canonicalize().in_file(downloads)?, resolved(folder.as_ref())?);
        let mut paths = Vec::new();
        walk(&root, 0, &mut paths)?;
        let download = |path: PathBuf| {
            let label = path.strip_prefix(&root).ok()?.to_str()?.to_lowercase();
            Some(Download { name: quoted(relative(&path, &home).to_str()?), label, path })
        };
        let files = Vec::from_iter(paths.into_iter().filter_map(download));

        let mut draft = Draft { text: PREAMBLE.into(), ..Draft::default() };
        let Some(heights) = rasters::Heights::choose(&files, &mut draft) else {
            let others =
                String::from_iter(draft.left_out.iter().take(5).map(|line| format!("; {line}")));
            return Err(Error::file(downloads, format!("there is no heightmap in it{others}")));
        };
        // The world's folder may not exist yet, so this names the files by their whole paths.
        let bare = heights.keys(|file| quoted(&file.path.to_string_lossy()));
        let world = self.parse(&format!("format = 1\n[terrain]\n{bare}layers = [{{}}]"), "")?;
        heights.describe(world.terrain(), &mut draft);
        let paths = vectors::describe(&files, world.terrain(), &mut draft);
        flight::describe(&world, paths, &mut draft);

        if !draft.left_out.is_empty() {
            draft.text += "\n# Left out:\n";
        }
        for line in draft.left_out {
            log::warn!("left out {line}");
            draft.text += &format!("#   {line}\n");
        }
        Ok(draft.text)
    }
}

/// In order, less hidden files and what macOS adds to archives. Links to folders are not followed.
fn walk(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<()> {
    let mut entries =
        folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>).in_file(folder)?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries {
        let (name, is_folder) =
            (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
        match name.to_string_lossy() {
            name if name.starts_with('.') || name == "__MACOSX" => {}
            _ if is_folder && depth < MAX_DEPTH => walk(&entry.path(), depth + 1, found)?,
            _ => found.extend(Some(entry.path()).filter(|path| path.is_file())),
        }
        if found.len() > MAX_FILES {
            return Err(Error::file(
                folder,
                format!("there are more than {MAX_FILES} files; name a smaller folder"),
            ));
        }
    }
    Ok(())
}

/// With its links followed, as far as it exists.
fn resolved(folder: &Path) -> Result<PathBuf> {
    let whole = std::path::absolute(Path::new(".").join(folder)).in_file(folder)?;
    let known = |part: &Path| Some(part.canonicalize().ok()?.join(whole.strip_prefix(part).ok()?));
    Ok(whole.ancestors().find_map(known).unwrap_or(whole.clone()))
}

/// The whole path, if the two share no folder but the root.
fn relative(file: &Path, home: &Path) -> PathBuf {
    let shared =
        Vec::from_iter(file.components().zip(home.components()).take_while(|(a, b)| a == b));
    if !shared.iter().any(|(part, _)| matches!(part, Component::Normal(_))) {
        return file.into();
    }
    let ups = home.components().skip(shared.len()).map(|_| Component::ParentDir);
    ups.chain(file.components().skip(shared.len())).collect()
}
