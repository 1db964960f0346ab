// Colours the ground by the state of the streaming cell that it lies in.

struct CellGrid {
    // The columns of a matrix from X and Z to cells.
    from_relative: vec4f,
    // In cells from the map's corner.
    camera: vec2f,
    is_hexagonal: u32,
}

fn cell_at(cell_grid: CellGrid, place: vec2f) -> vec2i {
    if cell_grid.is_hexagonal == 0u {
        return vec2i(floor(place));
    }
    // A hexagon's three cube coordinates sum to zero, so the worst rounded one gives way.
    let cube = vec3f(place, -place.x - place.y);
    let rounded = round(cube);
    let error = abs(rounded - cube);
    let worst = step(error.yzx, error) * step(error.zxy, error);
    return vec2i((rounded - worst * dot(rounded, vec3f(1.0))).xy);
}

fn cell_colour(cell_grid: CellGrid, states: texture_2d<f32>, relative: vec2f) -> vec3f {
    // Empty, hidden, merged, proxy, leaving, loaded, loading and damaged.
    var colours = array(
        vec3f(0.04), vec3f(0.3), vec3f(0.3, 0.1, 0.55), vec3f(0.05, 0.3, 0.9),
        vec3f(0.9, 0.3, 0.02), vec3f(0.08, 0.7, 0.1), vec3f(0.9, 0.8, 0.05), vec3f(1.0, 0.02, 0.02),
    );
    let place = cell_grid.camera + mat2x2f(cell_grid.from_relative.xy, cell_grid.from_relative.zw) * relative;
    let cell = cell_at(cell_grid, place);
    let is_border = any(cell != cell_at(cell_grid, place + dpdx(place))) || any(cell != cell_at(cell_grid, place + dpdy(place)));
    let is_mapped = all(vec2u(cell) < textureDimensions(states));
    let state = u32(round(textureLoad(states, cell, 0).r * 255.0)) * u32(is_mapped);
    return colours[state] * select(1.0, 0.4, is_border);
}
