//! Reading the cells of a pack of version 2, which stores no ids and holds its items in line.

use glam::DVec3;
use rainshadow_core::codec::{Parsed, Reader};
use rainshadow_core::id::ThingId;

use super::UnitId;
use crate::registry::{Columns, Registry};

/// A pack never changes, so a thing's place in it serves for an id.
pub(super) fn id(unit: UnitId, list: &str, index: usize) -> ThingId {
    ThingId::hashed(&[&unit.to_le_bytes(), list.as_bytes(), &(index as u64).to_le_bytes()])
}

/// Returns the items as registered data. The ids are for them and for `earlier` decals and lights.
pub(super) fn read_items(
    from: &mut Reader<'_>,
    unit: UnitId,
    earlier: usize,
    registry: &Registry,
) -> Parsed<(Vec<ThingId>, Columns)> {
    let items = from.each(|from| {
        let start = from.0;
        let (_kind, _name) = (from.bytes()?, from.bytes()?);
        let (_box, _data) = (from.get::<[DVec3; 2]>()?, from.bytes()?);
        Ok(&start[..start.len() - from.0.len()])
    })?;
    let ids = Vec::from_iter((0..earlier + items.len()).map(|index| id(unit, "others", index)));
    let mut columns = Columns::default();
    columns.add(registry, "items", &Vec::from_iter(ids[earlier..].iter().copied().zip(items)))?;
    Ok((ids, columns))
}
