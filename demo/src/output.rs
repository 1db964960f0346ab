//! Files that the command writes. None is ever left half written.

use std::path::{Path, PathBuf};

use rainshadow::World;
use rainshadow_core::fs::check_outputs;

pub use rainshadow_core::fs::OutputFile;

use crate::Result;
use crate::cli::SceneArguments;

pub fn create_folder_of(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)
        .map_err(|error| format!("{}: cannot make the folder: {error}", folder.display()).into())
}

/// Fails if one of `outputs` or `--record` is a file of the world or of `--shaders`, or is another output.
pub fn protect_inputs(
    world: &World,
    arguments: &SceneArguments,
    outputs: impl IntoIterator<Item = PathBuf>,
) -> Result<()> {
    let shaders = |folder: &PathBuf| {
        Vec::from_iter(rainshadow::shaders::files().map(|(name, _)| folder.join(name)))
    };
    let shaders = arguments.shaders.as_ref().map(shaders).unwrap_or_default();
    let others = shaders.iter().map(PathBuf::as_path).chain(arguments.path.as_ref().map(Path::new));
    Ok(check_outputs(
        outputs.into_iter().chain(arguments.record.clone()),
        world.files().chain(others),
    )?)
}
