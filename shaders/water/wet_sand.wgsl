// Darkens the lit picture where the surf's swash keeps the ground wet. The instance names the body.

#import rainshadow::atmosphere::aerial_perspective::haze_along
#import rainshadow::common::math::{Slice, fullscreen_slice}
#import rainshadow::common::view::{linear_depth, relative_position}
#import rainshadow::gbuffer::read::load_depth
#import rainshadow::water::bodies::{bodies, water}
#import rainshadow::water::shore::{along_shore, bed_at}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) body: u32) -> Slice {
    return fullscreen_slice(index, body);
}

// A factor on the picture.
@fragment
fn fragment(in: Slice) -> @location(0) vec4f {
    // In heights of the surf: about the most that it runs up, and the depth at which the band has faded.
    const RUN_UP = 0.17;
    const FADED = 1.5;
    let body = bodies[in.index];
    let depth = load_depth(in.position.xy);
    let position = relative_position(in.position.xy, linear_depth(max(depth, 1e-9)));
    let above = (position.y - body.level) / body.surf_height;
    let outside = distance(position.xz, clamp(position.xz, body.bounds.xy, body.bounds.zw));
    if depth == 0.0 || above > 1.5 * RUN_UP || above < -FADED || outside > body.radius {
        discard;
    }
    let bed = bed_at(body, position.xz);
    let reach = RUN_UP * (0.85 + 0.15 * dot(water.downwind, bed.rise) / (length(bed.rise) + 0.02) + 0.12 * along_shore(position.xz).z);
    // Only the ground: a band would slide over whatever floats.
    let is_ground = saturate(2.0 - 3.0 * abs(above + bed.depth) * body.surf_height);
    // Rain has darkened the rest already.
    let wetness = smoothstep(0.05, 0.2, body.surf_height) * (1.0 - smoothstep(0.75 * reach, 1.15 * reach, above)) * smoothstep(-FADED, 0.0, above) * is_ground * saturate(1.0 - 0.3 * water.rainfall);
    let clear = haze_along(normalize(position), position).a;
    return vec4f(vec3f(1.0 - 0.42 * wetness * clear * clear), 1.0);
}
