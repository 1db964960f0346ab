// Temporal anti-aliasing, or TAA (Karis 2014). Samples are averaged as square roots, so that a
// bright one does not swamp its pixel.
//
// The history's alpha says what a pixel showed. For a mover it is the view depth, negated; for
// anything else it is the number of frames that have been averaged.

#import rainshadow::atmosphere::sky::sky_sampler
#import rainshadow::common::math::{Slice, clamp_to_half, fullscreen_slice}
#import rainshadow::common::resample::sample_catmull_rom
#import rainshadow::common::view::{clip_to_pixel, linear_depth, pixel_metres, relative_position, view}
#import rainshadow::gbuffer::read::{load_depth, load_own_motion}
#import rainshadow::gbuffer::surface::is_mover

@group(3) @binding(0) var picture: texture_2d<f32>;
@group(3) @binding(1) var history: texture_2d_array<f32>;

// The instance says how many frames the result is the mean of.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) frames: u32) -> Slice {
    return fullscreen_slice(index, frames);
}

// The surface whose motion a pixel follows.
struct Tracked {
    pixel: vec2f,
    depth: f32,
    own_motion: vec2f,
}

fn within_picture(pixel: vec2f) -> vec2f {
    return clamp(pixel, vec2f(0.5), view.size - 0.5);
}

fn load_colour(pixel: vec2f) -> vec3f {
    return textureLoad(picture, vec2u(within_picture(pixel)), 0).rgb;
}

fn load_compressed(pixel: vec2f) -> vec3f {
    return sqrt(clamp_to_half(load_colour(pixel)));
}

fn track(pixel: vec2f) -> Tracked {
    return Tracked(pixel, load_depth(pixel), load_own_motion(pixel));
}

// Dilation: a pixel follows the nearest surface around it, so that an edge, which is partly in the
// pixels beside it, moves as one. A mover keeps its own pixels, or grass before it would hold them back.
fn dilate(own: Tracked) -> Tracked {
    var nearest = own;
    for (var corner = 0u; corner < 4u; corner++) {
        let other = within_picture(own.pixel + vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0);
        let depth = load_depth(other);
        nearest.pixel = select(nearest.pixel, other, depth > nearest.depth);
        nearest.depth = max(nearest.depth, depth);
    }
    nearest.own_motion = load_own_motion(nearest.pixel);
    if is_mover(own.own_motion) && !is_mover(nearest.own_motion) {
        return own;
    }
    return nearest;
}

// Disocclusion: whether the history at a place is of a mover that has since left. Depth alone would
// not do, as it flickers wherever leaves or blades are smaller than a pixel.
fn was_covered(old_depth: f32, expected_depth: f32, is_moving: bool, looks_alike: bool) -> bool {
    const HALF_PRECISION = 0.001;
    if is_moving {
        // Its own approach is not in the expected depth.
        return old_depth < 0.85 * expected_depth;
    }
    // A mover that has only fallen asleep is still where it was. A blade may be at that depth by chance, but looks different.
    return !looks_alike || view.is_orthographic != 0u || abs(old_depth - expected_depth) > pixel_metres(expected_depth) + HALF_PRECISION * expected_depth;
}

fn history_alpha(tracked: Tracked, frames: f32) -> f32 {
    return select(frames, -clamp(linear_depth(tracked.depth), 1e-3, 6e4), is_mover(tracked.own_motion));
}

@fragment
fn resolve(in: Slice) -> @location(0) vec4f {
    let pixel = in.position.xy;
    let own = load_compressed(pixel);
    // The neighbourhood clamp: history that is unlike the pixel's neighbours is of something else.
    let left = load_colour(pixel - vec2f(1.0, 0.0));
    let right = load_colour(pixel + vec2f(1.0, 0.0));
    let above = load_colour(pixel - vec2f(0.0, 1.0));
    let below = load_colour(pixel + vec2f(0.0, 1.0));
    let low = min(own, sqrt(clamp_to_half(min(min(left, right), min(above, below)))));
    let high = max(own, sqrt(clamp_to_half(max(max(left, right), max(above, below)))));
    let is_edge = any(low < 0.85 * high);
    // Away from edges, the clamp leaves no room for a wrong motion to show.
    var tracked = track(pixel);
    if is_edge {
        tracked = dilate(tracked);
    }
    let depth = linear_depth(max(tracked.depth, 1e-9));
    let previous = view.previous_clip_from_relative * vec4f(relative_position(tracked.pixel, depth), 1.0);
    let motion = tracked.pixel + view.jitter - clip_to_pixel(previous) + tracked.own_motion;
    let place = pixel - motion;
    if in.index == 1u || any(place != clamp(place, vec2f(0.0), view.size)) {
        return vec4f(own * own, history_alpha(tracked, 1.0));
    }
    let speed = length(motion);
    var old = textureLoad(history, vec2u(within_picture(place)), 0, 0);
    var frames = min(old.a + 1.0, f32(in.index));
    if old.a < 0.0 {
        let expected_depth = select(previous.w, depth, view.is_orthographic != 0u);
        let root = sqrt(clamp_to_half(old.rgb * view.history_exposure_ratio));
        let looks_alike = all(abs(clamp(root, low, high) - root) < 0.1 * high);
        frames = select(f32(in.index), 1.0, was_covered(-old.a, expected_depth, is_mover(tracked.own_motion), looks_alike));
    }
    if speed >= 0.01 && is_edge {
        old = sample_catmull_rom(history, sky_sampler, place, view.size);
    } else if speed >= 0.01 && any(low < 0.995 * high) {
        // Away from edges, this frame's curvature undoes the blur of one bilinear tap (Jimenez 2017). Where the
        // clamp leaves under an 8-bit step to choose from, as in clear sky, even the nearest texel will do.
        let blur = 0.5 * fract(motion) * (1.0 - fract(motion));
        let curvature = blur.x * (left + right - 2.0 * own * own) + blur.y * (above + below - 2.0 * own * own);
        old = textureSampleLevel(history, sky_sampler, place / view.size, 0, 0.0) - vec4f(curvature, 0.0);
    }
    if frames == 1.0 {
        // One jittered sample would stand out as noise beside its neighbours' many.
        let around = sqrt(clamp_to_half(0.25 * (left + right + above + below)));
        let root = mix(own, around, 0.4);
        return vec4f(root * root, history_alpha(tracked, 1.0));
    }
    // Each resampling blurs a little, so what moves keeps a shorter history.
    let share = min(1.0 / frames + 0.15 * saturate(speed), 1.0);
    let root = mix(clamp(sqrt(clamp_to_half(old.rgb * view.history_exposure_ratio)), low, high), own, share);
    return vec4f(root * root, history_alpha(tracked, frames));
}

// A still picture is the plain mean of its samples, which the blender takes.
@fragment
fn accumulate(in: Slice) -> @location(0) vec4f {
    return vec4f(load_compressed(in.position.xy), 1.0 / f32(in.index));
}

@fragment
fn resolve_still(in: Slice) -> @location(0) vec4f {
    let root = textureLoad(picture, vec2u(in.position.xy), 0).rgb;
    return vec4f(root * root, history_alpha(dilate(track(in.position.xy)), f32(in.index)));
}

// Upscaling. The history's pixels are smaller than the picture's, so a frame has a sample near only some of
// them. Its alpha then counts weight in place of frames.

// The picture's pixel whose jittered sample is nearest to a pixel of the history.
struct Nearest {
    pixel: vec2f,
    root: vec3f,
    weight: f32,
    // The range of it and its four neighbours.
    low: vec3f,
    high: vec3f,
}

fn history_size() -> vec2f {
    return vec2f(textureDimensions(history));
}

fn nearest_sample(position: vec2f) -> Nearest {
    let scale = view.size / history_size();
    let place = position * scale - view.jitter;
    let pixel = within_picture(floor(place) + 0.5);
    let offset = (pixel - place) / scale;
    // A Gaussian that fits the Blackman-Harris window (Karis 2014).
    let weight = max(exp(-2.29 * dot(offset, offset)), 0.01);
    let own = load_colour(pixel);
    let towards = select(vec2f(-1.0), vec2f(1.0), place > pixel);
    let near_x = load_colour(pixel + vec2f(towards.x, 0.0));
    let near_y = load_colour(pixel + vec2f(0.0, towards.y));
    let far_x = load_colour(pixel - vec2f(towards.x, 0.0));
    let far_y = load_colour(pixel - vec2f(0.0, towards.y));
    // The farther the sample, the more its neighbours have a say.
    let say = min(abs(place - pixel), vec2f(0.5)) * (1.0 - weight);
    let colour = own + say.x * (near_x - own) + say.y * (near_y - own);
    let low = min(colour, min(min(near_x, near_y), min(far_x, far_y)));
    let high = max(colour, max(max(near_x, near_y), max(far_x, far_y)));
    return Nearest(pixel, sqrt(clamp_to_half(colour)), weight, sqrt(clamp_to_half(low)), sqrt(clamp_to_half(high)));
}

@fragment
fn upscale(in: Slice) -> @location(0) vec4f {
    let nearest = nearest_sample(in.position.xy);
    let low = nearest.low;
    let high = nearest.high;
    let is_edge = any(low < 0.85 * high);
    var tracked = track(nearest.pixel);
    if is_edge {
        tracked = dilate(tracked);
    }
    let depth = linear_depth(max(tracked.depth, 1e-9));
    let previous = view.previous_clip_from_relative * vec4f(relative_position(tracked.pixel, depth), 1.0);
    let size = history_size();
    let motion = (tracked.pixel + view.jitter - clip_to_pixel(previous) + tracked.own_motion) * size / view.size;
    let place = in.position.xy - motion;
    let fresh = vec4f(nearest.root * nearest.root, history_alpha(tracked, nearest.weight));
    if in.index == 1u || any(place != clamp(place, vec2f(0.0), size)) {
        return fresh;
    }
    var old = textureLoad(history, vec2u(min(place, size - 0.5)), 0, 0);
    let most = 0.5 * f32(in.index);
    var weight = min(old.a + nearest.weight, most);
    if old.a < 0.0 {
        let root = sqrt(clamp_to_half(old.rgb * view.history_exposure_ratio));
        let looks_alike = all(abs(clamp(root, low, high) - root) < 0.1 * high);
        if was_covered(-old.a, select(previous.w, depth, view.is_orthographic != 0u), is_mover(tracked.own_motion), looks_alike) {
            return fresh;
        }
        weight = most;
    }
    let speed = length(motion);
    if speed >= 0.01 && any(low < 0.95 * high) {
        old = sample_catmull_rom(history, sky_sampler, place, size);
    } else if speed >= 0.01 {
        old = textureSampleLevel(history, sky_sampler, place / size, 0, 0.0);
    }
    let share = min(nearest.weight * (1.0 / weight + 0.2 * saturate(speed)), 1.0);
    let root = mix(clamp(sqrt(clamp_to_half(old.rgb * view.history_exposure_ratio)), low, high), nearest.root, share);
    return vec4f(root * root, history_alpha(tracked, weight));
}

// An upscaled still is the weighted mean of its samples, whose sums the blender takes.
@fragment
fn weighted_sample(in: Slice) -> @location(0) vec4f {
    let nearest = nearest_sample(in.position.xy);
    return vec4f(nearest.root, 1.0) * nearest.weight * nearest.weight;
}

@fragment
fn upscale_still(in: Slice) -> @location(0) vec4f {
    let sums = textureLoad(history, vec2u(in.position.xy), 0, 0);
    let root = sums.rgb / sums.a;
    return vec4f(root * root, history_alpha(dilate(track(nearest_sample(in.position.xy).pixel)), 4.0));
}
