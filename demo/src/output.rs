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

/// `path`, or if that is taken the first of `NAME-2`, `NAME-3` and so on that is not.
pub fn unused(path: PathBuf) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let others = (2..).map(|number| path.with_file_name(format!("{stem}-{number}.{extension}")));
    [path.clone()].into_iter().chain(others).find(|path| !path.exists()).expect("numbers never end")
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
