// Small helpers that belong to no feature.

const PI: f32 = 3.14159265;

fn luminance(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.2126, 0.7152, 0.0722));
}

fn linear_to_srgb(colour: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(colour, vec3f(1e-6)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, colour * 12.92, colour <= vec3f(0.0031308));
}

fn srgb_to_linear(colour: vec3f) -> vec3f {
    let curve = pow((max(colour, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4));
    return select(curve, colour / 12.92, colour <= vec3f(0.04045));
}

// Turns `v` by the angle whose cosine and sine are `turn`.
fn rotate(v: vec2f, turn: vec2f) -> vec2f {
    return vec2f(v.x * turn.x - v.y * turn.y, v.x * turn.y + v.y * turn.x);
}

fn unrotate(v: vec2f, turn: vec2f) -> vec2f {
    return rotate(v, vec2f(turn.x, -turn.y));
}

// Vertices 0 to 2 make a triangle that covers the target.
fn fullscreen_position(vertex: u32) -> vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// Vertices 0 to 3 make a strip over the unit square.
fn quad_corner(vertex: u32) -> vec2f {
    return vec2f(vec2u(vertex & 1u, vertex >> 1u));
}

// How many taps along its long side filter a footprint. We place them ourselves: a sampler's own
// may stray past a page's border, and Mesa's software driver takes them from the jump in texture
// coordinates between neighbouring pixels, whatever gradients it is given.
fn anisotropic_taps(long_side: f32, short_side: f32, anisotropy: f32) -> f32 {
    return clamp(ceil(long_side / short_side - 0.25), 1.0, anisotropy);
}

// The width of the detail that anisotropic filtering resolves in a pixel whose sides are `dx` and `dy`.
fn filter_width(dx: vec2f, dy: vec2f, anisotropy: f32) -> f32 {
    let lengths = vec2f(length(dx), length(dy));
    return max(min(lengths.x, lengths.y), max(lengths.x, lengths.y) / anisotropy);
}

// Henyey and Greenstein's phase function. `g` is the mean cosine of the scattering angle.
fn henyey_greenstein(cosine: f32, g: f32) -> f32 {
    let spread = 1.0 + g * g - 2.0 * g * cosine;
    return (1.0 - g * g) / (4.0 * PI * spread * sqrt(spread));
}

// Evenly spread over the sphere, from the top down.
fn spiral_direction(index: u32, count: u32) -> vec3f {
    let rise = 1.0 - (2.0 * f32(index) + 1.0) / f32(count);
    let angle = f32(index) * PI * (3.0 - sqrt(5.0));
    return vec3f(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - rise * rise) + vec3f(0.0, rise, 0.0);
}

// Keeps light within what a half-precision target holds.
fn clamp_to_half(light: vec3f) -> vec3f {
    return clamp(light, vec3f(0.0), vec3f(60000.0));
}

// For baking one slice of a texture with each draw, whose instance names the slice.
struct Slice {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) index: u32,
}

fn fullscreen_slice(vertex: u32, index: u32) -> Slice {
    let position = fullscreen_position(vertex);
    return Slice(position, position.xy * vec2f(0.5, -0.5) + 0.5, index);
}
