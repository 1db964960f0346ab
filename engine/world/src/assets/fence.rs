//! Keeping a world that someone else wrote from naming this machine's own files.

use std::path::{Component, Path, PathBuf};

use rainshadow_core::error::{Error, Result};

/// The folder outside which a world may name nothing.
pub(crate) struct Fence {
    root: PathBuf,
    /// How far below that the world's own folder is. It is absent if that is not below it.
    depth: Option<usize>,
}

impl Fence {
    /// `folder` is where the world's names start from.
    pub fn new(root: &Path, folder: &Path) -> Self {
        let [root, folder] = [root, folder].map(|path| path.join(".").canonicalize().ok());
        let below = |(root, folder): (&PathBuf, PathBuf)| {
            Some(folder.strip_prefix(root).ok()?.components().count())
        };
        Self { depth: root.as_ref().zip(folder).and_then(below), root: root.unwrap_or_default() }
    }

    /// `path` is where `name` leads. The answer does not depend on what lies outside, unless a link leads there.
    pub fn check(&self, name: &str, path: &Path) -> Result<()> {
        let step = |depth: usize, part: Component<'_>| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::RootDir | Component::Prefix(_) => None,
        };
        let plain = name.replace('\\', "/");
        let stays =
            self.depth.and_then(|depth| Path::new(&plain).components().try_fold(depth, step));
        if stays.is_some() && !path.canonicalize().is_ok_and(|real| !real.starts_with(&self.root)) {
            return Ok(());
        }
        Err(Error::file(name, "a shared world cannot name a file outside its folder"))
    }
}
