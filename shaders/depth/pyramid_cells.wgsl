// Where a depth pyramid keeps its cells. The picture is cut into tiles, each of which is one cell at the top.

const PYRAMID_LEVELS: u32 = #{PYRAMID_LEVELS}u;
// In pixels.
const FINEST_CELL: u32 = #{PYRAMID_CELL}u;
// The finest cells along a tile's side.
const TILE_CELLS: u32 = 1u << (PYRAMID_LEVELS - 1u);

fn pyramid_index(picture: vec2u, level: u32, cell: vec2u) -> u32 {
    let finest = (picture + FINEST_CELL * TILE_CELLS - 1u) / (FINEST_CELL * TILE_CELLS) * TILE_CELLS;
    // Each level is a quarter of the last, so those before it are a geometric series.
    let count = finest.x * finest.y;
    return 4u * (count - (count >> (2u * level))) / 3u + cell.y * (finest.x >> level) + cell.x;
}
