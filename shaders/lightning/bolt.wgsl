// The channel of a strike, as glowing ribbons that face the camera.

#import rainshadow::atmosphere::aerial_perspective::haze_along
#import rainshadow::atmosphere::sky::sky_light
#import rainshadow::common::math::quad_corner
#import rainshadow::common::view::{pixel_metres, view}

struct Bolt {
    // Where it meets the ground, relative to the camera.
    foot: vec3f,
    // The share of the way down that the leader has come.
    leader: f32,
    brightness: f32,
    branches: f32,
}

struct Segment {
    start: vec3f,
    reached: f32,
    end: vec3f,
    strength: f32,
}

@group(3) @binding(0) var<uniform> bolt: Bolt;
@group(3) @binding(1) var<storage> segments: array<Segment>;

struct Ribbon {
    @builtin(position) position: vec4f,
    @location(0) across: f32,
    @location(1) light: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Ribbon {
    const EXPOSED_BRIGHTNESS = 45.0;
    const HALF_WIDTH_METRES = 0.6;
    let segment = segments[instance];
    let corner = quad_corner(index);
    let point = bolt.foot + mix(segment.start, segment.end, corner.y);
    let half_width = max(HALF_WIDTH_METRES * segment.strength, 1.1 * pixel_metres(dot(point, view.forward)));
    let across = normalize(cross(segment.end - segment.start, point) + vec3f(1e-9, 0.0, 0.0)) * (corner.x * 2.0 - 1.0);
    let shown = select(bolt.branches * segment.strength * segment.strength, bolt.brightness, segment.strength == 1.0);
    // Its top is lost in the cloud.
    let clear = smoothstep(0.0, 0.2, segment.reached) * f32(segment.reached <= bolt.leader) * haze_along(normalize(point), point).a;
    let light = min(EXPOSED_BRIGHTNESS * shown * clear / sky_light.adaptation, 5000.0);
    return Ribbon(view.clip_from_relative * vec4f(point + across * half_width, 1.0), corner.x * 2.0 - 1.0, light);
}

@fragment
fn fragment(in: Ribbon) -> @location(0) vec4f {
    return vec4f(vec3f(0.85, 0.85, 1.2) * in.light * pow(saturate(1.0 - abs(in.across)), 3.0), 0.0);
}
