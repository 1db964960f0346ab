//! Shrinking the room to stand by the agents' radius.
//!
//! Voxels thicken every wall, so Recast's erosion shuts a door that is askew to the grid even when there is
//! room to spare. In narrow places only, the last ring of columns is taken by steps along the grid and not across it.

use rerecast::CompactHeightfield;

/// A way is narrow if it is at most this many columns across, along X or along Z.
const NARROW: usize = 3;

/// `radius` is in columns.
pub fn erode(field: &mut CompactHeightfield, radius: u16, has_walls: bool) {
    let whole = (has_walls && radius > 1).then(|| field.areas.clone());
    field.erode_walkable_area(radius);
    let Some(whole) = whole else { return };
    let mut strict = std::mem::replace(&mut field.areas, whole);
    field.erode_walkable_area(radius - 1);
    field.erode_walkable_area(1);
    for (column, cell) in (0..).zip(&field.cells) {
        let (x, z) = (column % i32::from(field.width), column / i32::from(field.width));
        for span in cell.index_range() {
            let run = |way: u8| {
                let next = |&(x, z, span): &(i32, i32, usize)| {
                    let next = field.con_indices(x, z, way, field.spans[span].con(way)?);
                    field.areas[next.2].is_walkable().then_some(next)
                };
                std::iter::successors(Some((x, z, span)), next).skip(1).take(NARROW).count()
            };
            if strict[span] != field.areas[span] && (run(0) + run(2)).min(run(1) + run(3)) < NARROW
            {
                strict[span] = field.areas[span];
            }
        }
    }
    field.areas = strict;
}
