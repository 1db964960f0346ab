//! Registered data within a cell: as records of bytes when stored, and as typed columns when loaded.

use std::any::Any;
use std::collections::BTreeMap;

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::id::ThingId;

use super::{CellData, Registry};

/// The bytes of a stored record's id and length.
const RECORD_HEADER: usize = 12;

/// One value, encoded.
pub(crate) struct Record {
    pub key: &'static str,
    bytes: Vec<u8>,
    /// What it takes once it is decoded.
    pub memory: usize,
}

impl Record {
    pub fn of<T: CellData>(value: &T) -> Self {
        let bytes = value.encode();
        // A cell's stored size is checked against its memory, so a low `heap_bytes` must not count.
        let memory =
            (size_of::<(ThingId, T)>() + value.heap_bytes()).max(RECORD_HEADER + bytes.len());
        Self { key: T::KEY, bytes, memory }
    }
}

/// Records are grouped by key, so that a program can step over those that it has no type for.
pub(crate) fn write_records(to: &mut Writer, records: &[(ThingId, Record)]) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (id, record) in records {
        groups.entry(record.key).or_default().push((id, &record.bytes));
    }
    to.each(groups, |to, (key, group)| {
        to.text(key);
        to.each(group, |to, (id, bytes)| {
            to.put(id.to_bits());
            to.list(bytes);
        });
    });
}

/// The values of one type in a cell, each with the thing that it belongs to.
pub(crate) struct Column<T> {
    pub ids: Vec<ThingId>,
    pub values: Vec<T>,
}

type AnyColumn = Box<dyn Any + Send + Sync>;
type Stored<'a> = (ThingId, &'a [u8]);

impl<T: Send + Sync + 'static> Column<T> {
    /// Of those records that `decode` gives a value for.
    pub fn decode(
        records: &[Stored<'_>],
        decode: impl Fn(&[u8]) -> Parsed<Option<T>>,
    ) -> Parsed<AnyColumn> {
        let mut column = Self { ids: Vec::new(), values: Vec::new() };
        for (id, bytes) in records {
            if let Some(value) = decode(bytes)? {
                column.ids.push(*id);
                column.values.push(value);
            }
        }
        column.ids.shrink_to_fit();
        column.values.shrink_to_fit();
        Ok(Box::new(column))
    }
}

/// Makes a column from the records of one key.
#[derive(Clone, Copy)]
pub(crate) struct Decoder {
    pub key: &'static str,
    /// Names the records that it takes, if it does not take them all.
    pub subset: Option<&'static str>,
    pub decode: fn(&[Stored<'_>]) -> Parsed<AnyColumn>,
}

impl Decoder {
    pub fn of<T: CellData>() -> Self {
        let decode =
            |records: &[Stored<'_>]| Column::decode(records, |bytes| T::decode(bytes).map(Some));
        Self { key: T::KEY, subset: None, decode }
    }
}

/// All of a cell's registered data.
#[derive(Default)]
pub(crate) struct Columns(Vec<AnyColumn>);

impl Columns {
    pub fn read(from: &mut Reader<'_>, registry: &Registry) -> Parsed<Self> {
        let mut columns = Self::default();
        from.each(|from| {
            let key = from.text()?;
            let records = from.each(|from| Ok((ThingId::from_bits(from.get()?), from.bytes()?)))?;
            columns.add(registry, &key, &records)
        })?;
        Ok(columns)
    }

    pub fn add(&mut self, registry: &Registry, key: &str, records: &[Stored<'_>]) -> Parsed<()> {
        for decoder in registry.decoders.iter().filter(|decoder| decoder.key == key) {
            self.0.push((decoder.decode)(records)?);
        }
        Ok(())
    }

    /// Fails as loading the record would, while its line is still known.
    pub fn check(registry: &Registry, id: ThingId, record: &Record) -> Parsed<()> {
        Self::default().add(registry, record.key, &[(id, &record.bytes)])
    }

    pub fn value_of<T: 'static>(&self, id: ThingId) -> Option<&T> {
        let column = self.get::<T>()?;
        column.values.get(column.ids.iter().position(|other| *other == id)?)
    }

    pub fn get<T: 'static>(&self) -> Option<&Column<T>> {
        self.0.iter().find_map(|column| column.downcast_ref())
    }
}
