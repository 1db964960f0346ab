//! `.rainshadow` within the shared folder: the token, uploads on their way in, and built results.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use rainshadow_core::error::{Error, InFile, Result};
use tempfile::NamedTempFile;

use crate::share::folder::{SealedFolder, sweep, temporary_in};
use crate::share::name::SharedName;
use crate::token::Token;

pub(super) struct ServerHome {
    pub folder: SealedFolder,
    pub token: Token,
    token_file: File,
}

impl ServerHome {
    pub fn open(root: &Path) -> Result<Self> {
        let path = own_folder(root, ".rainshadow")?;
        own_folder(&path, "built")?;
        sweep(&own_folder(&path, "incoming")?);
        // The token must not find its way into version control.
        _ = File::create_new(path.join(".gitignore")).and_then(|mut file| file.write_all(b"*\n"));
        let folder = SealedFolder::new(&path).in_file(&path)?;
        let (token, token_file) = read_token(&folder).in_file(path.join("token"))?;
        Ok(Self { folder, token, token_file })
    }

    /// Where an upload lies until it is whole.
    pub fn incoming(&self) -> std::io::Result<NamedTempFile> {
        let folder = self.folder.root().join("incoming");
        if folder.is_symlink() || self.folder.root().is_symlink() {
            return Err(std::io::Error::other("a link has taken the place of `.rainshadow`"));
        }
        std::fs::create_dir_all(&folder)?;
        temporary_in(&folder)
    }

    /// Runs `work` while any other server of this folder waits.
    pub fn alone<T>(&self, work: impl FnOnce() -> T) -> T {
        // Some network file systems have no locks.
        _ = self.token_file.lock();
        let outcome = work();
        _ = self.token_file.unlock();
        outcome
    }
}

fn own_folder(within: &Path, name: &str) -> Result<PathBuf> {
    let path = within.join(name);
    match std::fs::create_dir(&path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => {
            Err(Error::file(path, format!("the server cannot make its own folder: {error}")))
        }
        _ if path.symlink_metadata().is_ok_and(|found| found.is_dir()) => Ok(path),
        _ => Err(Error::file(path, "the server needs a folder of its own here, and no link")),
    }
}

/// It is made at the first start.
fn read_token(folder: &SealedFolder) -> std::io::Result<(Token, File)> {
    let name = SharedName::new("token").expect("it is a plain name");
    if folder.metadata(&name)?.is_none() {
        // Only its owner can read it.
        let mut file = NamedTempFile::new_in(folder.root().join("incoming"))?;
        writeln!(file, "{}", Token::random().to_hex())?;
        file.as_file().sync_all()?;
        // Another server may have been first.
        _ = file.persist_noclobber(name.below(folder.root()));
        folder.sync(&name)?;
    }
    let ((file, _), mut text) = (folder.open(&name)?.ok_or(ErrorKind::NotFound)?, String::new());
    (&file).take(64).read_to_string(&mut text)?;
    let cause = "a token is 32 hexadecimal digits; delete the file to have a new one";
    Ok((Token::parse(text.trim()).ok_or(std::io::Error::other(cause))?, file))
}
