//! Scanning whole tables of an SQLite 3 file, by walking their B-trees. That is all that a GeoPackage
//! needs, and it spares every host the compiling of SQLite itself.

use std::collections::HashSet;

use super::{take, take_array};
use crate::import::Result;

pub(super) const MAGIC: &[u8] = b"SQLite format 3\0";
const HEADER_BYTES: usize = 100;
const INTERIOR_PAGE: u8 = 5;
const LEAF_PAGE: u8 = 13;
const DAMAGED: &str = "its database is damaged";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum SqlValue {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

impl SqlValue {
    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

pub(super) struct SqlTable {
    pub columns: Vec<String>,
    /// Each has a value for every column.
    pub rows: Vec<Vec<SqlValue>>,
}

impl SqlTable {
    pub fn column(&self, name: &str) -> Result<usize> {
        let place = self.columns.iter().position(|own| own.eq_ignore_ascii_case(name));
        place.ok_or_else(|| format!("one of its tables lacks the column `{name}`"))
    }
}

pub(super) struct Database<'a> {
    bytes: &'a [u8],
    page_size: usize,
    /// A page's bytes, less those that are reserved.
    usable: usize,
}

impl<'a> Database<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let header = take(&mut &bytes[..], HEADER_BYTES)?;
        let page_size = match u16::from_be_bytes([header[16], header[17]]) {
            1 => 65_536,
            size if size >= 512 && size.is_power_of_two() => usize::from(size),
            _ => return Err(DAMAGED.into()),
        };
        if header[59] > 1 {
            return Err("its text is UTF-16; convert it with ogr2ogr OUT.gpkg IN".into());
        }
        Ok(Self { bytes, page_size, usable: page_size - usize::from(header[20]) })
    }

    /// `None` if there is no such table.
    pub fn table(&self, name: &str) -> Result<Option<SqlTable>> {
        for (_, entry) in self.scan(1)? {
            let [kind, own, _, SqlValue::Integer(root), definition] = &entry[..] else { continue };
            if kind.text() != "table" || !own.text().eq_ignore_ascii_case(name) {
                continue;
            }
            let columns = columns(definition.text());
            // A column that is the row's id is stored as null.
            let id = columns.iter().position(|(_, is_key)| *is_key);
            let row = |(row_id, mut row): (i64, Vec<SqlValue>)| {
                row.resize(columns.len(), SqlValue::Null);
                if let Some(cell @ SqlValue::Null) = id.map(|id| &mut row[id]) {
                    *cell = SqlValue::Integer(row_id);
                }
                row
            };
            let rows = self.scan(*root as u32)?.into_iter().map(row).collect();
            return Ok(Some(SqlTable {
                columns: columns.into_iter().map(|(name, _)| name).collect(),
                rows,
            }));
        }
        Ok(None)
    }

    /// No page may be read twice, so a damaged file cannot loop.
    fn page(&self, number: u32, seen: &mut HashSet<u32>) -> Result<&'a [u8]> {
        let start = number.checked_sub(1).filter(|_| seen.insert(number)).ok_or(DAMAGED)?;
        take(
            &mut self.bytes.get(start as usize * self.page_size..).unwrap_or_default(),
            self.usable,
        )
    }

    /// The rows under a page, in order, each with its id.
    fn scan(&self, root: u32) -> Result<Vec<(i64, Vec<SqlValue>)>> {
        let (mut rows, mut waiting, mut seen) = (Vec::new(), vec![root], HashSet::new());
        // Rows that overlap could otherwise make far more than the file holds.
        let mut room = self.bytes.len();
        while let Some(number) = waiting.pop() {
            let page = self.page(number, &mut seen)?;
            let mut header = &page[if number == 1 { HEADER_BYTES } else { 0 }..];
            let [kind, _, _, high, low, ..]: [u8; 8] = take_array(&mut header)?;
            match kind {
                INTERIOR_PAGE => waiting.push(u32::from_be_bytes(take_array(&mut header)?)),
                LEAF_PAGE => {}
                _ => return Err(DAMAGED.into()),
            }
            let offsets = take(&mut header, 2 * usize::from(u16::from_be_bytes([high, low])))?;
            let cell = |offset: &[u8; 2]| {
                page.get(u16::from_be_bytes(*offset).into()..).unwrap_or_default()
            };
            let cells = offsets.as_chunks().0.iter().map(cell);
            if kind == INTERIOR_PAGE {
                for mut cell in cells.rev() {
                    waiting.push(u32::from_be_bytes(take_array(&mut cell)?));
                }
                continue;
            }
            for mut cell in cells {
                let (length, id) = (varint(&mut cell)? as usize, varint(&mut cell)? as i64);
                room = room.checked_sub(length).ok_or(DAMAGED)?;
                rows.push((id, record(&self.payload(cell, length, &mut seen)?)?));
            }
        }
        Ok(rows)
    }

    /// What does not fit in its page goes on in a chain of overflow pages.
    fn payload(
        &self,
        mut cell: &'a [u8],
        length: usize,
        seen: &mut HashSet<u32>,
    ) -> Result<Vec<u8>> {
        let (most, least) = (self.usable - 35, (self.usable - 12) * 32 / 255 - 23);
        if length <= most {
            return take(&mut cell, length).map(<[u8]>::to_vec);
        }
        let local =
            Some(least + (length - least) % (self.usable - 4)).filter(|local| *local <= most);
        let mut payload = take(&mut cell, local.unwrap_or(least))?.to_vec();
        while payload.len() < length {
            cell = self.page(u32::from_be_bytes(take_array(&mut cell)?), seen)?;
            payload.extend(cell[4..].iter().take(length - payload.len()));
        }
        Ok(payload)
    }
}

fn varint(from: &mut &[u8]) -> Result<u64> {
    let mut value = 0;
    for _ in 0..8 {
        let [byte] = take_array(from)?;
        value = value << 7 | u64::from(byte & 0x7F);
        if byte < 0x80 {
            return Ok(value);
        }
    }
    take_array(from).map(|[last]| value << 8 | u64::from(last))
}

fn record(payload: &[u8]) -> Result<Vec<SqlValue>> {
    let (mut body, mut values) = (payload, Vec::new());
    let mut kinds = take(&mut body, varint(&mut &payload[..])? as usize)?;
    varint(&mut kinds)?;
    while !kinds.is_empty() {
        values.push(match varint(&mut kinds)? as usize {
            0 => SqlValue::Null,
            kind @ 1..=6 => {
                let bytes = take(&mut body, [1, 2, 3, 4, 6, 8][kind - 1])?;
                let sign = i64::from(bytes[0] as i8) >> 8;
                SqlValue::Integer(
                    bytes.iter().fold(sign, |value, byte| value << 8 | i64::from(*byte)),
                )
            }
            7 => SqlValue::Real(f64::from_be_bytes(take_array(&mut body)?)),
            kind @ (8 | 9) => SqlValue::Integer(kind as i64 - 8),
            10 | 11 => return Err(DAMAGED.into()),
            kind if kind % 2 == 0 => SqlValue::Blob(take(&mut body, (kind - 12) / 2)?.to_vec()),
            kind => {
                SqlValue::Text(String::from_utf8_lossy(take(&mut body, (kind - 13) / 2)?).into())
            }
        });
    }
    Ok(values)
}

/// The columns of a `CREATE TABLE`, each with whether it is the primary key.
fn columns(definition: &str) -> Vec<(String, bool)> {
    /// SQLite's own limit.
    const MAX_COLUMNS: usize = 2000;
    let closing = |open: char| if open == '[' { ']' } else { open };
    let is_quote = |letter: char| "\"'`[".contains(letter);
    let (mut depth, mut quote) = (0, None);
    let is_break = |letter: char| {
        match (quote, letter) {
            (Some(end), _) => quote = (letter != end).then_some(end),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (None, _) => quote = is_quote(letter).then(|| closing(letter)),
        }
        quote.is_none() && matches!((depth, letter), (1, '(' | ',') | (0, ')'))
    };
    let column = |text: &str| {
        let text = text.trim();
        let first = text.chars().next()?;
        let (name, rest) = match is_quote(first) {
            true => text[1..].split_once(closing(first))?,
            false => text.split_once([' ', '\t', '\n', '\r', '(']).unwrap_or((text, "")),
        };
        let constraints = ["CONSTRAINT", "PRIMARY", "UNIQUE", "CHECK", "FOREIGN"];
        let is_column = is_quote(first) || !constraints.contains(&&*name.to_uppercase());
        is_column.then(|| (name.to_owned(), rest.to_uppercase().contains("PRIMARY KEY")))
    };
    definition.split(is_break).skip(1).filter_map(column).take(MAX_COLUMNS).collect()
}
