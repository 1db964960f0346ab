// The bicubic surface through the heightmap: Catmull-Rom for heights, and a B-spline for normals.
// `heightfield.rs` is its twin, and says why it is so.

#import rainshadow::terrain_material::bindings::{CAMERA_ANCHOR, HeightWindow, anchors, ground, heights}

struct HeightSample {
    height: f32,
    // Rise per metre in X and Z.
    gradient: vec2f,
}

fn heightfield_normal(shape: HeightSample) -> vec3f {
    return normalize(vec3f(-shape.gradient.x, 1.0, -shape.gradient.y));
}

fn clamped_catmull_rom(samples: vec4f, t: f32) -> f32 {
    let s = samples - samples.y;
    let rise = 0.5 * t * (s.z - s.x + t * (2.0 * s.x + 4.0 * s.z - s.w + t * (s.w - s.x - 3.0 * s.z)));
    return samples.y + clamp(rise, min(s.z, 0.0), max(s.z, 0.0));
}

fn b_spline(t: f32) -> vec4f {
    let s = 1.0 - t;
    return vec4f(s * s * s, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + s * s * (3.0 * s - 6.0), t * t * t) / 6.0;
}

fn b_spline_slope(t: f32) -> vec4f {
    let s = 1.0 - t;
    return vec4f(-s * s, t * (3.0 * t - 4.0), s * (4.0 - 3.0 * s), t * t) / 2.0;
}

// Replaces a sample beyond either edge by continuing in a straight line.
fn extrapolate_edges(s: vec4f, cell: i32, last: i32) -> vec4f {
    return vec4f(select(s.x, 2.0 * s.y - s.z, cell == 0), s.yz, select(s.w, 2.0 * s.z - s.y, cell + 1 == last));
}

fn load_column(x: i32, cell: vec2i, window: HeightWindow) -> vec4f {
    let column = clamp(x - window.first.x, 0, window.size.x - 1);
    let rows = clamp(cell.y - window.first.y + vec4i(-1, 0, 1, 2), vec4i(0), vec4i(window.size.y - 1));
    let at = window.offset + vec4u(rows * window.size.x + column);
    return extrapolate_edges(vec4f(heights[at.x], heights[at.y], heights[at.z], heights[at.w]), cell.y, window.mip_size.y - 1);
}

fn heightfield_in_mip(anchor: u32, offset: vec2f, mip: u32) -> HeightSample {
    let window = anchors[anchor].height_windows[mip];
    let count = anchors[anchor].height_windows[0].mip_size;
    let last = window.mip_size - 1;
    let shrink = vec2f(last + 1) / vec2f(count);
    var whole = anchors[anchor].height_cell.whole;
    var fraction = anchors[anchor].height_cell.fraction + offset / ground.spacing;
    if mip > 0u {
        fraction = (vec2f(whole) + fraction + 0.5) * shrink - 0.5;
        whole = vec2i(0);
    }
    let cell = clamp(whole + vec2i(floor(fraction)), vec2i(0), last - 1);
    let t = saturate(fraction - vec2f(cell - whole));

    let b = load_column(cell.x, cell, window);
    let c = load_column(cell.x + 1, cell, window);
    let a = select(load_column(cell.x - 1, cell, window), 2.0 * b - c, cell.x == 0);
    let d = select(load_column(cell.x + 2, cell, window), 2.0 * c - b, cell.x + 1 == last.x);
    let columns = mat4x4f(a - b.y, b - b.y, c - b.y, d - b.y);
    let rows = transpose(columns);
    let across = vec4f(
        clamped_catmull_rom(rows[0], t.x),
        clamped_catmull_rom(rows[1], t.x),
        clamped_catmull_rom(rows[2], t.x),
        clamped_catmull_rom(rows[3], t.x),
    );
    let per_cell = vec2f(
        dot(columns * b_spline_slope(t.x), b_spline(t.y)),
        dot(columns * b_spline(t.x), b_spline_slope(t.y)),
    );
    return HeightSample(b.y + clamped_catmull_rom(across, t.y), per_cell * shrink / ground.spacing);
}

// The shape `offset` metres from an anchor, without detail much finer than `footprint` metres.
fn sample_heightfield(anchor: u32, offset: vec2f, footprint: f32) -> HeightSample {
    // The spline itself smooths over two samples, so the mip can be finer than the footprint.
    // `heights.rs` uploads the mips that this chooses for a page.
    let finer_spacing = min(ground.spacing.x, ground.spacing.y);
    var lod = log2(max(footprint / min(2.0 * max(ground.spacing.x, ground.spacing.y), 4.0 * finer_spacing), 1.0));
    if anchor == CAMERA_ANCHOR {
        // The camera's windows reach at least twice this many samples.
        const WINDOW_REACH = 220.0;
        let reach = max(abs(offset.x), abs(offset.y)) / (finer_spacing * WINDOW_REACH);
        lod = max(lod, min(log2(max(reach, 1.0)), f32(ground.whole_height_mip)));
    }
    lod = min(lod, f32(ground.top_height_mip));
    var shape = HeightSample(0.0, vec2f(0.0));
    for (var mip = u32(lod); f32(mip) < lod + 0.999; mip++) {
        let part = heightfield_in_mip(anchor, offset, mip);
        let weight = 1.0 - abs(lod - f32(mip));
        shape.height += part.height * weight;
        shape.gradient += part.gradient * weight;
    }
    return shape;
}
