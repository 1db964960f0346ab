//! Checks of the code itself, as opposed to what it does. `docs/testing.md` is their manual.

pub mod api;
pub mod structure;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn read(path: &std::path::Path) -> Result<String> {
    std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()).into())
}
