//! The engine's one error type, and the checks on numbers that files and callers share.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Why a world could not be opened, edited or packed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read or written, or holds something wrong.
    #[error("{}{}: {}", printable(path.display()), line.map(|n| format!(":{n}")).unwrap_or_default(), printable(cause))]
    #[non_exhaustive]
    File {
        /// The file at fault.
        path: PathBuf,
        /// The line, counted from 1, if the file is text.
        line: Option<usize>,
        /// What is wrong.
        cause: String,
    },
    /// A value given by the caller is out of range or malformed.
    #[error("{}: {}", printable(name), printable(cause))]
    #[non_exhaustive]
    Argument {
        /// Which value.
        name: String,
        /// What is wrong.
        cause: String,
    },
    /// The thing that a handle or an id names was removed, or belongs to another world.
    #[error("the decal, object, light or emitter was removed, or belongs to another world")]
    StaleHandle,
    /// An object would have become its own ancestor.
    #[error("an object cannot be its own parent, or the child of one of its descendants")]
    ParentCycle,
}

pub type Result<T> = std::result::Result<T, Error>;

// Only the engine makes errors.
#[doc(hidden)]
impl Error {
    pub fn at_line(path: impl AsRef<Path>, line: Option<usize>, cause: impl Display) -> Self {
        Self::File { path: path.as_ref().to_owned(), line, cause: cause.to_string() }
    }

    pub fn file(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::at_line(path, None, cause)
    }

    pub fn argument(name: impl Display, cause: impl Display) -> Self {
        Self::Argument { name: name.to_string(), cause: cause.to_string() }
    }
}

/// With its control characters escaped. A message quotes users' files, which could otherwise send
/// commands to the terminal, or start a line that passes for another message.
pub fn printable(text: impl Display) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    text.to_string().chars().map(escape).collect()
}

/// Names the file in an error that does not know it.
pub trait InFile<T> {
    fn in_file(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Display> InFile<T> for std::result::Result<T, E> {
    fn in_file(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::file(path, cause))
    }
}

/// Why `value` is not acceptable, if it is not.
pub fn range_fault(value: f64, range: &RangeInclusive<f64>) -> Option<String> {
    if !value.is_finite() {
        return Some(format!("{value} is not a finite number"));
    }
    (!range.contains(&value)).then(|| {
        let shown = if value.abs() < 1e15 { format!("{value}") } else { format!("{value:e}") };
        format!("{shown} is out of range ({} to {})", range.start(), range.end())
    })
}

pub fn check_range(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<()> {
    range_fault(value, &range).map_or(Ok(()), |cause| Err(Error::argument(name, cause)))
}

/// Explains that `word` is none of `known`, naming the nearest if it looks like a slip.
pub fn unknown(what: &str, word: &str, known: &[&str]) -> String {
    let lower = word.to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::jaro_winkler(&lower, name), name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((likeness, name)) if likeness > 0.8 => {
            format!("unknown {what} `{word}`; did you mean `{name}`?")
        }
        Some(_) => format!("unknown {what} `{word}`; expected one of: {}", known.join(", ")),
        None => format!("unknown {what} `{word}`; there are none"),
    }
}

pub fn lacks_feature(name: &str) -> String {
    format!("this build of Rainshadow was made without its `{name}` cargo feature")
}

/// The expression if the calling crate has the cargo feature, and otherwise an error that names it.
#[macro_export]
macro_rules! with_feature {
    ($feature:literal, $work:expr) => {{
        #[cfg(feature = $feature)]
        let outcome = $work;
        #[cfg(not(feature = $feature))]
        let outcome = Err($crate::error::lacks_feature($feature));
        outcome
    }};
}
