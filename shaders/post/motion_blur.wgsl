// Motion blur, reconstructed from motion vectors (after McGuire et al. 2012). A pixel is averaged
// along its own motion. Over that goes whatever lies before it and sweeps across it, which is looked
// for along the fastest motion of the tiles around.

#import rainshadow::common::math::{clamp_to_half, fullscreen_position}
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{linear_depth, view}
#import rainshadow::gbuffer::read::{load_depth, load_motion}

struct Shutter {
    // The share of a frame for which it is open.
    share: f32,
    // The pixels that a streak can reach each way, which are a tile's side.
    reach: f32,
}

@group(3) @binding(0) var<uniform> shutter: Shutter;
@group(3) @binding(1) var picture: texture_2d<f32>;
// Half of each pixel's streak, and its depth in metres.
@group(3) @binding(2) var streaks: texture_2d<f32>;
@group(3) @binding(3) var tiles: texture_2d<f32>;

const MOST_TAPS: f32 = 32.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

@fragment
fn measure(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let streak = 0.5 * shutter.share * load_motion(position.xy);
    let metres = min(linear_depth(max(load_depth(position.xy), 1e-9)), 6e4);
    return vec4f(streak * shutter.reach / max(length(streak), shutter.reach), metres, 0.0);
}

// How far `other` counts as lying before `own`. At one depth, as of a wheel and the road, the faster does.
fn lies_before(other: vec3f, own: vec3f) -> f32 {
    let nearer = (own.z - other.z) / (0.03 * min(own.z, other.z));
    let is_faster = saturate(length(other.xy) - 1.1 * length(own.xy) - 0.5);
    return max(saturate(nearer - 1.0), is_faster * saturate(nearer + 2.0));
}

fn tap_count(streak: vec2f) -> f32 {
    return min(ceil(2.0 * length(streak)) + 1.0, MOST_TAPS);
}

fn texel_at(pixel: vec2f) -> vec2u {
    return vec2u(clamp(pixel, vec2f(0.0), view.size - 1.0));
}

fn weighable(texel: vec2u) -> vec4f {
    return vec4f(clamp_to_half(textureLoad(picture, texel, 0).rgb), 1.0);
}

@fragment
fn gather(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = position.xy;
    let fastest = textureLoad(tiles, vec2u(pixel / shutter.reach), 0).xy;
    if length(fastest) < 0.5 {
        return weighable(vec2u(pixel));
    }
    let own = textureLoad(streaks, vec2u(pixel), 0).xyz;
    let noise = interleaved_gradient_noise(pixel, 0u);

    var behind = 0.01 * weighable(vec2u(pixel));
    let own_taps = tap_count(own.xy);
    for (var tap = 0.0; tap < own_taps; tap += 1.0) {
        let texel = texel_at(pixel + own.xy * (2.0 * (tap + noise) / own_taps - 1.0));
        behind += weighable(texel) * (1.0 - lies_before(textureLoad(streaks, texel, 0).xyz, own));
    }

    var veil = vec4f(0.0);
    let taps = tap_count(fastest);
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let offset = fastest * (2.0 * (tap + noise) / taps - 1.0);
        let texel = texel_at(pixel + offset);
        let other = textureLoad(streaks, texel, 0).xyz;
        // Its light is spread evenly over as much of its streak as lies along this line.
        let along = abs(dot(other.xy, normalize(fastest)));
        let spread = saturate(2.0 * (along - length(offset)) + 1.0) * length(fastest) / max(along, 0.5);
        veil += weighable(texel) * lies_before(other, own) * spread * saturate(2.0 * along) / taps;
    }
    veil /= max(veil.a, 1.0);
    return vec4f(behind.rgb / behind.a * (1.0 - veil.a) + veil.rgb, 1.0);
}
