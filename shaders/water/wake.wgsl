// One step of the 2D wave equation, for the ripples that objects make. A texel holds the water's
// height, its speed upwards, how deep a hull pushes it, and foam.

#import rainshadow::common::math::fullscreen_position

struct WakeStep {
    // From the map's coordinates to those of the views from below and above, and the surface's depth in each.
    below_from_map: mat4x4f,
    above_from_map: mat4x4f,
    // The texels that the map has moved.
    scrolled: vec2i,
    seconds: f32,
    // The metres that the depth maps span, or 0 if nothing crosses the surface.
    span: f32,
    // In metres.
    texel: f32,
    is_first: u32,
    gauge_count: u32,
    // Places on the map, each with the metres by which the water there is above the map's level.
    gauges: array<vec4f, 32>,
}

@group(3) @binding(0) var<uniform> step: WakeStep;
@group(3) @binding(1) var hulls: texture_depth_2d_array;
@group(3) @binding(2) var before: texture_2d<f32>;

// In m/s, of ripples about a metre long.
const SPEED: f32 = 1.2;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// How far the objects reach past the surface towards one of the two views.
fn reach(from_map: mat4x4f, layer: i32, uv: vec2f) -> f32 {
    let place = from_map * vec4f(uv.x, 0.0, uv.y, 1.0);
    let texel = vec2u(saturate(place.xy) * (vec2f(textureDimensions(hulls)) - 0.01));
    return (textureLoad(hulls, texel, layer, 0) - place.z) * step.span;
}

// A river is not level, so each hull is measured from the gauge that is nearest.
fn rise_at(uv: vec2f) -> f32 {
    var nearest = vec2f(1e9, 0.0);
    for (var gauge = 0u; gauge < step.gauge_count; gauge++) {
        let own = vec2f(distance(step.gauges[gauge].xy, uv), step.gauges[gauge].z);
        nearest = select(nearest, own, own.x < nearest.x);
    }
    return nearest.y;
}

// Only what is both under and over the water pushes it aside.
fn draught(uv: vec2f, rise: f32) -> f32 {
    const DEEPEST = 0.5;
    return clamp(reach(step.below_from_map, 0, uv) + rise, 0.0, DEEPEST) * saturate(1.0 + 5.0 * (reach(step.above_from_map, 1, uv) - rise));
}

fn state(texel: vec2i) -> vec4f {
    let place = texel + step.scrolled;
    let is_inside = all(place >= vec2i(0)) && all(place < vec2i(textureDimensions(before)));
    return select(vec4f(0.0), textureLoad(before, place, 0), is_inside);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(before));
    let uv = position.xy / size;
    // Four samples soften the outline, whose steps would ring.
    var pushed = 0.0;
    let rise = rise_at(uv);
    for (var corner = 0u; corner < 4u && step.span > 0.0; corner++) {
        pushed += 0.25 * draught(uv + (vec2f(vec2u(corner & 1u, corner >> 1u)) - 0.25) / size, rise);
    }
    if step.is_first != 0u {
        return vec4f(0.0, 0.0, pushed, 0.0);
    }
    let texel = vec2i(position.xy);
    let own = state(texel);
    let around = state(texel + vec2i(1, 0)) + state(texel - vec2i(1, 0)) + state(texel + vec2i(0, 1)) + state(texel - vec2i(0, 1));
    let curve = around.xy - 4.0 * own.xy;
    // The wave equation, with a viscosity that takes out the grid's own ripples first. Near the
    // map's edge everything dies away, so nothing is reflected.
    let edge = saturate(10.0 * min(min(uv.x, uv.y), 1.0 - max(uv.x, uv.y)));
    let kept = exp(-step.seconds * mix(6.0, 0.35, edge));
    let speed = (own.y + step.seconds * (curve.x * SPEED * SPEED / (step.texel * step.texel) + 0.8 * curve.y)) * kept;
    let displaced = (pushed - own.z) * edge;
    let foam = min(own.w * exp(-0.6 * step.seconds) + 1.2 * abs(displaced), 1.0);
    return vec4f(clamp(own.x * kept + speed * step.seconds + 0.4 * displaced, -0.5, 0.5), speed, pushed, foam);
}
