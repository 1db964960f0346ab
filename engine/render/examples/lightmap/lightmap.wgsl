#import rainshadow::virtual_texture::sample::{vt_locate, vt_request, vt_sample}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) albedo: vec3f,
    @location(1) uv: vec2f,
}

struct Targets {
    @location(0) colour: vec4f,
    @location(1) request: u32,
}

const EYE = vec3f(7.5, 3.4, 9.5);
const LOOK_AT = vec3f(-1.0, 0.9, -1.0);
// For a vertical field of view of 42 degrees, at 16:9.
const ZOOM = vec2f(1.465, 2.605);
const NEAR_METRES = 0.1;
const EXPOSURE = 2.4;

// Depth is reversed, with no far plane.
@vertex
fn vertex(@location(0) position: vec3f, @location(1) albedo: vec3f, @location(2) uv: vec2f) -> Varyings {
    let forward = normalize(LOOK_AT - EYE);
    let right = normalize(cross(forward, vec3f(0.0, 1.0, 0.0)));
    let seen = (position - EYE) * mat3x3f(right, cross(right, forward), forward);
    return Varyings(vec4f(seen.xy * ZOOM, NEAR_METRES, seen.z), albedo, uv);
}

@fragment
fn fragment(in: Varyings) -> Targets {
    let lookup = vt_locate(in.uv, dpdx(in.uv), dpdy(in.uv));
    let light = in.albedo * vt_sample(lookup, 0u).rgb;
    return Targets(vec4f(1.0 - exp(-EXPOSURE * light), 1.0), vt_request(lookup));
}
