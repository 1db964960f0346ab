// What metering leaves for the later passes: a histogram of brightness for each cell of the picture,
// and the exposure.

const CELLS: vec2u = vec2u(#{METER_COLUMNS}u, #{METER_ROWS}u);
// They are a stop apart.
const BINS: u32 = #{METER_BINS}u;
const LOWEST_STOP: f32 = -16.0;

struct Exposure {
    // From pre-exposed light to exposed.
    gain: f32,
    // The logarithm of the whole exposure, which the eye carries from frame to frame.
    stops: f32,
    // Where among the bins this exposure has the picture's mid-tones, and where its highlights start.
    key_bin: f32,
    highlight_bin: f32,
}

// How far the eye can still open, by the meter's `mood`: 1 by day, and 0 at night, which must stay dark.
fn eye_reserve(mood: f32) -> f32 {
    return smoothstep(0.2, 0.65, mood);
}

// `metered` is a luminance as the incident-light meter alone would expose it.
fn bin_of(metered: f32) -> f32 {
    return log2(max(metered, 1e-9)) - LOWEST_STOP;
}

fn histogram_index(cell: vec2u, bin: u32) -> u32 {
    return (cell.y * CELLS.x + cell.x) * BINS + bin;
}
