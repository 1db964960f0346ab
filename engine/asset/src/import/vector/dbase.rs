//! The dBASE table of a Shapefile's properties.

use serde_json::{Map, Value};

use super::{latin_1, take, take_array};
use crate::import::Result;

/// Of the file's header, and of each column's.
const HEADER_BYTES: usize = 32;
const END_OF_COLUMNS: u8 = 0x0D;

/// A deleted row is `None`.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<Option<Map<String, Value>>>> {
    let mut from = bytes.get(4..).unwrap_or_default();
    let count = u32::from_le_bytes(take_array(&mut from)?) as usize;
    let start = usize::from(u16::from_le_bytes(take_array(&mut from)?));
    let width = usize::from(u16::from_le_bytes(take_array(&mut from)?)).max(1);
    let mut rest = bytes;
    let headers = take(&mut rest, start)?.as_chunks::<HEADER_BYTES>().0.iter().skip(1);
    let column = |header: &[u8; HEADER_BYTES]| {
        let name = header[..11].split(|byte| *byte == 0).next().unwrap_or_default();
        (text(name), header[11], usize::from(header[16]))
    };
    let columns =
        Vec::from_iter(headers.take_while(|header| header[0] != END_OF_COLUMNS).map(column));
    let row = |mut row: &[u8]| {
        let (is_deleted, mut cells) = (take(&mut row, 1)? == b"*", Map::new());
        for (name, kind, width) in &columns {
            let cell = text(take(&mut row, *width)?);
            let value = match kind {
                _ if cell.is_empty() => Value::Null,
                b'N' | b'F' => cell.parse::<f64>().map_or(Value::Null, Value::from),
                b'L' if cell == "?" => Value::Null,
                b'L' => cell.starts_with(['T', 't', 'Y', 'y']).into(),
                _ => cell.into(),
            };
            cells.insert(name.clone(), value);
        }
        Ok((!is_deleted).then_some(cells))
    };
    take(&mut rest, count.saturating_mul(width))?.chunks(width).map(row).collect()
}

/// Text that is not UTF-8 is taken for Latin-1, which the format began with.
fn text(bytes: &[u8]) -> String {
    let text = String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| latin_1(bytes));
    text.trim_matches([' ', '\0']).into()
}
