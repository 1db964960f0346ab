//! `rainshadow shaders`: the WGSL, for people who have only the binary.

use std::path::Path;

use crate::Result;
use crate::cli::ShaderCommand;
use crate::output::{OutputFile, create_folder_of};

pub fn run(command: &ShaderCommand) -> Result<()> {
    match command {
        ShaderCommand::Export { folder } => export(folder),
        ShaderCommand::Check { folder } => {
            let count = rainshadow::shaders::check(folder)?;
            rainshadow_server::print_result(&format!(
                "{}: no errors in {count} files\n",
                folder.display()
            ))
        }
    }
}

/// Files that are already there may hold someone's work, so they stay.
fn export(folder: &Path) -> Result<()> {
    let mut written = 0;
    for (name, text) in rainshadow::shaders::files() {
        let path = folder.join(name);
        if !path.exists() {
            create_folder_of(&path)?;
            OutputFile::check(&path)?.write(text.as_bytes())?;
            written += 1;
        } else if std::fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            log::warn!("{} differs from the built-in file, and is left as it is", path.display());
        }
    }
    log::info!(
        "wrote {written} files; edit them while `rainshadow --shaders {}` runs",
        folder.display()
    );
    Ok(())
}
