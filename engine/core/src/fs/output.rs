//! Writing files so that nothing is lost. A file is replaced whole or not at all, and no output may
//! be an input or another output.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::error::{Error, InFile, Result};

/// Linux gives up after as many.
const MAX_LINKS: usize = 40;

/// The temporary files that are being filled.
static PARTIAL: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn partial_files() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    PARTIAL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is about to end: deletes the files that are half written. No other is begun or
/// finished afterwards.
pub fn discard_partial_files() {
    let partial = partial_files();
    partial.iter().for_each(|path| _ = std::fs::remove_file(path));
    std::mem::forget(partial);
}

/// Where a path leads, through any links, whether or not a file is there yet.
fn destination(path: &Path) -> PathBuf {
    let mut path = std::path::absolute(path).unwrap_or(path.into());
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = path.parent().unwrap_or(&path).join(target);
    }
    // Its folder may be yet to be made, so only the part that exists can be resolved.
    let known = path
        .ancestors()
        .find_map(|part| Some((part.canonicalize().ok()?, path.strip_prefix(part).ok()?)));
    let Some((mut resolved, rest)) = known else { return path };
    for step in rest {
        if step == ".." { _ = resolved.pop() } else { resolved.push(step) }
    }
    resolved
}

/// Such as `/dev/stdout` or a pipe, which is written to and not replaced.
fn is_stream(path: &Path) -> bool {
    // These may lead to a plain file, which the shell has opened, perhaps to append to.
    const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    DESCRIPTORS.iter().any(|descriptor| path.starts_with(descriptor))
        || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Fails if one of `outputs` is one of `inputs` or another output, by any spelling or link.
pub fn check_outputs<'a>(
    outputs: impl IntoIterator<Item = PathBuf>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    // Only files of one length can be the same, which spares opening them in pairs.
    let length =
        |path: &Path| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
    let mut existing = HashMap::<u64, Vec<&Path>>::new();
    for input in inputs {
        length(input)
            .into_iter()
            .for_each(|length| existing.entry(length).or_default().push(input));
    }
    let mut taken = HashMap::new();
    for output in outputs.into_iter().filter(|output| !is_stream(output)) {
        let target = destination(&output);
        let mut alike =
            length(&target).and_then(|length| existing.get(&length)).into_iter().flatten();
        if let Some(input) =
            alike.find(|input| same_file::is_same_file(input, &target).unwrap_or(false))
        {
            let cause = format!(
                "writing it would replace {}, which is an input; choose another name",
                input.display()
            );
            return Err(Error::file(output, cause));
        }
        // The usual file systems of Windows and macOS take no notice of case.
        let key = if cfg!(any(windows, target_os = "macos")) {
            target.to_string_lossy().to_lowercase().into()
        } else {
            target
        };
        if let Some(other) = taken.insert(key, output.clone()) {
            let cause = format!(
                "another output is {}, which is the same file; choose another name",
                other.display()
            );
            return Err(Error::file(output, cause));
        }
    }
    Ok(())
}

/// The name of a temporary file, which is on the list of partial files for as long as this lives.
struct Partial(PathBuf);

impl Partial {
    /// Makes one beside the file that it will replace.
    fn beside(target: &Path) -> std::io::Result<(Self, NamedTempFile)> {
        // A long name would leave no room for the ending.
        let name = String::from_iter(
            target.file_name().unwrap_or_default().to_string_lossy().chars().take(40),
        );
        let mut partial = partial_files();
        // `File::create_new` gives the user's usual permissions; tempfile's own are owner-only.
        let file = tempfile::Builder::new()
            .prefix(&format!("{name}."))
            .suffix(".partial")
            .make_in(target.parent().unwrap_or(target), |path| File::create_new(path))?;
        partial.insert(file.path().into());
        Ok((Self(file.path().into()), file))
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        partial_files().remove(&self.0);
    }
}

fn unwritable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(path, format!("cannot write it: {cause}"))
}

/// Fills a temporary file, then renames it over `path`. Through a link, it is the file that is
/// replaced and not the link. The file keeps its permissions.
pub fn replace_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>,
) -> Result<()> {
    if path.is_dir() || is_stream(path) {
        return Err(unwritable(
            path,
            if path.is_dir() { "it is a folder" } else { "it is not a plain file" },
        ));
    }
    let target = destination(path);
    let (_partial, file) = Partial::beside(&target).map_err(|error| unwritable(path, error))?;

    let mut writer = BufWriter::new(file.as_file());
    fill(&mut writer)?;
    writer.into_inner().in_file(path)?.sync_all().in_file(path)?;
    if let Ok(earlier) = target.metadata() {
        // Not every file system has permissions.
        _ = file.as_file().set_permissions(earlier.permissions());
    }
    let _no_interruption = partial_files();
    // On Windows, `std`'s rename replaces a file that is open, as a pack may be, and tempfile's does not.
    std::fs::rename(file.into_temp_path(), target).map_err(|error| unwritable(path, error))
}

/// A path that was writable when the work began, so that no long run ends in vain.
pub struct OutputFile(PathBuf);

impl OutputFile {
    pub fn check(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Err(unwritable(path, "it is a folder"));
        }
        if !is_stream(path) {
            let (_partial, _file) =
                Partial::beside(&destination(path)).map_err(|error| unwritable(path, error))?;
        }
        Ok(Self(path.into()))
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let path = &self.0;
        if is_stream(path) {
            let stream = File::options().append(true).open(path);
            return stream
                .and_then(|mut stream| stream.write_all(bytes))
                .map_err(|error| unwritable(path, error));
        }
        replace_file(path, |file| file.write_all(bytes).map_err(|error| unwritable(path, error)))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn no_spelling_or_link_lets_an_output_be_an_input_or_another_output() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        std::fs::create_dir(path("sub")).unwrap();
        for name in ["input", "twin"] {
            std::fs::write(path(name), "same").unwrap();
        }
        std::fs::hard_link(path("input"), path("hard")).unwrap();
        for (target, link) in
            [("input", "soft"), ("soft", "softer"), ("..", "sub/up"), ("new", "dangling")]
        {
            symlink(target, path(link)).unwrap();
        }
        let check = |outputs: &[&str]| {
            let checked = check_outputs(outputs.iter().map(|name| path(name)), [&*path("soft")]);
            checked.map_err(|error| error.to_string())
        };
        for output in [
            "input",
            "./input",
            "sub/../input",
            "unmade/../input",
            "hard",
            "softer",
            "sub/up/input",
        ] {
            assert!(check(&[output]).unwrap_err().contains("which is an input"), "{output}");
        }
        for output in ["new", "sub/../new", "dangling", "sub/up/dangling"] {
            assert!(check(&["new", output]).unwrap_err().contains("another output"), "{output}");
        }
        assert_eq!(check(&["twin", "new", "sub/new", "/dev/null", "/dev/null"]), Ok(()));
    }

    #[test]
    fn a_descriptor_that_leads_to_a_file_is_appended_to() {
        let mut log = NamedTempFile::new().unwrap();
        log.write_all(b"earlier ").unwrap();
        let path = PathBuf::from(format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&log)));
        OutputFile::check(&path).unwrap().write(b"later").unwrap();
        assert!(replace_file(&path, |_| Ok(())).is_err());
        assert_eq!(std::fs::read(log.path()).unwrap(), b"earlier later");
    }

    #[test]
    fn a_file_is_replaced_through_its_link_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("n".repeat(250)), folder.path().join("link"));
        symlink(&file, &link).unwrap();
        OutputFile::check(&link).unwrap().write(b"first").unwrap();
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
        OutputFile::check(&link).unwrap().write(b"second").unwrap();
        let failing = |to: &mut BufWriter<&File>| {
            to.write_all(b"third").and(Err(std::io::Error::other("full"))).in_file("x")
        };
        assert!(
            replace_file(&link, failing).is_err()
                && replace_file("/dev/null".as_ref(), |_| Ok(())).is_err()
        );

        assert!(link.is_symlink() && folder.path().read_dir().unwrap().count() == 2);
        assert_eq!(std::fs::read(&file).unwrap(), b"second");
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    }
}
