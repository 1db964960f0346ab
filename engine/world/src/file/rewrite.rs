//! Changing a user's TOML file, so that all else in it stays as it was written.

use std::io::Write;
use std::path::Path;

use rainshadow_core::error::{Error, InFile, Result};
use rainshadow_core::fs::{decode_text, read_file, replace_file};
use toml_edit::DocumentMut;

/// Replaces the file by the text that `edit` makes of it. One that does not exist starts from
/// `template`. `kind` is what it should be, for errors.
pub(crate) fn rewrite(
    path: &Path,
    kind: &str,
    template: impl FnOnce() -> Result<Option<String>>,
    edit: impl FnOnce(DocumentMut) -> Result<String>,
) -> Result<()> {
    let template = if path.exists() { None } else { template()? };
    let bytes = template.map_or_else(|| read_file(path), |text| Ok(text.into_bytes()))?;
    if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(Error::file(path, "it is read-only"));
    }
    let is_not = || Error::file(path, format!("it is not a {kind}"));
    let document: DocumentMut = decode_text(&bytes).map_err(|_| is_not())?.parse().in_file(path)?;
    if !document.contains_key("format") {
        return Err(is_not());
    }
    let encoded = encode_like(&bytes, edit(document)?);
    replace_file(path, |file| file.write_all(&encoded).in_file(path))
}

/// Text in the encoding and with the endings of lines that `original` has.
pub fn encode_like(original: &[u8], mut text: String) -> Vec<u8> {
    let has = |ending: &[u8]| original.windows(ending.len()).any(|bytes| bytes == ending);
    if has(b"\r\n") || has(b"\r\0\n") {
        text = text.replace('\n', "\r\n");
    }
    let wide = |order: fn(u16) -> [u8; 2]| {
        [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(order).collect()
    };
    match original {
        [0xFF, 0xFE, ..] => wide(u16::to_le_bytes),
        [0xFE, 0xFF, ..] => wide(u16::to_be_bytes),
        [0xEF, 0xBB, 0xBF, ..] => format!("\u{feff}{text}").into(),
        _ => text.into(),
    }
}
