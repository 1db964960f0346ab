//! Lists every WGSL file, so that a new one needs no registering.

use std::fmt::Write;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?);
    let mut list = String::from("&[");
    for folder in sorted_entries(&root)?.iter().filter(|path| path.is_dir()) {
        for file in
            sorted_entries(folder)?.iter().filter(|path| path.extension() == Some("wgsl".as_ref()))
        {
            let name = file.strip_prefix(&root)?.to_string_lossy().replace('\\', "/");
            write!(list, "({name:?}, include_str!({file:?})),")?;
        }
    }
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("files.rs"), list + "]")?)
}

fn sorted_entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
