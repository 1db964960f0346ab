// Surf: a train of waves whose crests follow the depth's contours. They grow as they shoal, steepen,
// break at a height of 0.7 times the depth (McCowan 1894), and run up the beach. `water/surf.rs` and
// `water/bed.rs` are its twins.

#import rainshadow::common::math::PI
#import rainshadow::common::view::view
#import rainshadow::water::bodies::{Body, water}

// Waves feel the bed from this many times the surf's height down.
const REACH: f32 = 3.5;

// A clipmap of the ground's heights.
@group(3) @binding(13) var bed_map: texture_2d_array<f32>;

struct Bed {
    // In heights of the surf.
    depth: f32,
    // Per metre.
    rise: vec2f,
}

fn node_height(node: vec2i, level: u32) -> f32 {
    return textureLoad(bed_map, node & (vec2i(textureDimensions(bed_map)) - 1), level, 0).x - view.altitude;
}

// A quadratic B-spline's rise per metre, and its height.
fn bed_spline(rest: vec2f, level: u32) -> vec3f {
    let scale = exp2(-f32(level));
    let place = (water.bed_origin + rest * water.bed_scale) * scale;
    let nearest = floor(place + 0.5);
    let within = place - nearest;
    let slopes = mat3x2f(within - 0.5, -2.0 * within, within + 0.5);
    let weights = mat3x2f(0.5 * slopes[0] * slopes[0], 0.75 - within * within, 0.5 * slopes[2] * slopes[2]);
    var sum = vec3f(0.0);
    for (var z = 0; z < 3; z++) {
        for (var x = 0; x < 3; x++) {
            let height = node_height(vec2i(nearest) + vec2i(x, z) - 1, level);
            sum += height * vec3f(slopes[x].x * weights[z].y, weights[x].x * slopes[z].y, weights[x].x * weights[z].y);
        }
    }
    return vec3f(sum.xy * water.bed_scale * scale, sum.z);
}

const LEVELS: f32 = 4.0;

// Its whole part is the finest level that holds a place.
fn bed_level(rest: vec2f) -> f32 {
    // The nodes that every level has on each side of the camera.
    const HELD = 108.0;
    let nodes = abs(rest * water.bed_scale);
    return max(log2(max(nodes.x, nodes.y) / HELD) + 1.0, 0.0);
}

fn bed_at(body: Body, rest: vec2f) -> Bed {
    let span = bed_level(rest);
    if body.surf_height == 0.0 || span >= LEVELS {
        return Bed(REACH, vec2f(0.0));
    }
    // Each level gives way to the next near its edge, and the last to deep water.
    let coarser = saturate(4.0 * fract(span) - 3.0);
    var bed = bed_spline(rest, u32(span));
    if coarser > 0.0 {
        let deep = vec3f(0.0, 0.0, min(bed.z, body.level - REACH * body.surf_height));
        bed = mix(bed, select(bed_spline(rest, u32(min(span + 1.0, LEVELS - 1.0))), deep, span > LEVELS - 1.0), coarser);
    }
    return Bed((body.level - bed.z) / body.surf_height, bed.xy);
}

// Most water is so deep that the nearest node tells. That fails at a cliff, so it serves only for shading.
fn bed_for_shading(body: Body, rest: vec2f) -> Bed {
    let level = min(floor(bed_level(rest)), LEVELS - 1.0);
    let scale = exp2(-level);
    let nearest = vec2i(floor((water.bed_origin + rest * water.bed_scale) * scale + 0.5));
    if node_height(nearest, u32(level)) + 0.4 / (water.bed_scale.x * scale) < body.level - REACH * body.surf_height {
        return Bed(REACH, vec2f(0.0));
    }
    return bed_at(body, rest);
}

// What is left of each cascade that moves the surface.
fn open_sizes(body: Body, bed: Bed) -> vec3f {
    return body.swell * smoothstep(vec3f(0.0), vec3f(REACH, 2.5, 0.8), vec3f(bed.depth));
}

// Three long waves that bend the crests and vary their height.
fn along_shore(rest: vec2f) -> vec3f {
    const COUNTS = mat3x2f(83.0, 47.0, -121.0, 163.0, 310.0, -205.0);
    return sin(2.0 * PI * fract((rest + water.anchor) / 16384.0 * COUNTS));
}

struct Surf {
    // In metres.
    height: f32,
    // The share of the time between crests that has passed, and that which a wave's face takes.
    since_crest: f32,
    front: f32,
    // Its height over the most that the depth allows. Past 1 it has broken.
    excess: f32,
    // 1 on a beach, and 0 over a level bed or at a cliff.
    beach: f32,
}

fn surf_at(body: Body, bed: Bed, along: vec3f) -> Surf {
    let steepness = length(bed.rise);
    let count = body.surf_count + 1.8 * sqrt(max(bed.depth + 0.2, 0.01)) + dot(along, vec3f(0.22, 0.1, 0.04));
    let size = (0.75 + 0.25 * dot(water.downwind, bed.rise) / (steepness + 0.02))
        * (0.9 + 0.2 * sin(2.0 * PI * count / 5.0 + 2.0 * along.y) + 0.15 * sin(2.0 * PI * count / 3.0 + 2.5 * along.x + along.z));
    let shoaled = 1.25 * size * (1.0 - smoothstep(1.2, REACH, bed.depth));
    let limit = 0.7 * max(bed.depth, 0.0) + 0.22 * size;
    let beach = steepness / (steepness + 0.004) / (1.0 + 4.0 * steepness * steepness);
    let height = min(shoaled, limit) * beach * smoothstep(-0.6, -0.2, bed.depth);

    let front = 0.45 - 0.29 * smoothstep(0.3, 1.0, shoaled / limit);
    let since_crest = fract(count);
    let profile = 1.0 - smoothstep(0.0, 1.0, min(since_crest / (1.0 - front), (1.0 - since_crest) / front));
    // The last term is the profile's mean.
    return Surf(body.surf_height * height * (profile * profile - 13.0 / 35.0), since_crest, front, shoaled / limit, beach);
}

// About how many crests lie within `metres` of each other.
fn crests_within(body: Body, bed: Bed, metres: f32) -> f32 {
    return 0.9 * metres * length(bed.rise) / (body.surf_height * sqrt(max(bed.depth, 0.0) + 0.3));
}

// What the surf adds to the height of a mesh with this `spacing`.
fn surf_height(body: Body, bed: Bed, rest: vec2f, spacing: f32) -> f32 {
    if bed.depth >= REACH {
        return 0.0;
    }
    return surf_at(body, bed, along_shore(rest)).height * saturate(1.6 - 4.0 * crests_within(body, bed, spacing));
}

struct Breakers {
    slope: vec2f,
    foam: f32,
    // How much of a wave's thin, unbroken crest is here.
    crest: f32,
    // The metres that the waves have carried the foam, which ebbs and flows.
    surge: vec2f,
}

// `churn` is a noise from -1 to 1, which frays the white water.
fn breakers(body: Body, bed: Bed, rest: vec2f, footprint: f32, churn: f32) -> Breakers {
    const STEP = 0.01;
    if bed.depth >= REACH {
        return Breakers();
    }
    let along = along_shore(rest);
    let surf = surf_at(body, bed, along);
    let shallower = surf_at(body, Bed(bed.depth - STEP, bed.rise), along);
    let blur = crests_within(body, bed, footprint);
    let resolved = saturate(1.5 - 2.5 * blur);
    let slope = resolved * (shallower.height - surf.height) / (STEP * body.surf_height) * bed.rise;

    // White water tumbles down the face from the crest, and is left behind to thin out.
    let broken = smoothstep(0.7, 1.05, surf.excess + 0.15 * churn);
    let face = surf.front * mix(0.15, 0.8, smoothstep(0.85, 1.3, surf.excess)) * (1.0 + 0.35 * churn);
    let roller = 1.0 - smoothstep(0.4 * face, face + blur, 1.0 - surf.since_crest);
    let trail = exp((1.5 * churn - 4.5) * surf.since_crest);
    let lingering = 0.36 * smoothstep(0.55, 1.3, surf.excess);
    // It has spent itself by the time that it is swash.
    let fresh = mix(0.62, 1.02, smoothstep(-0.1, 0.6, bed.depth));
    let foam = mix(lingering, fresh, broken * mix(0.35, max(roller, trail), resolved));
    // A lake's wavelets hardly whiten.
    let vigour = smoothstep(0.03, 0.4, body.surf_height) * smoothstep(0.1, 0.7, surf.beach);
    let swing = cos(2.0 * PI * (surf.since_crest - 0.25)) * body.surf_height * (1.0 - smoothstep(0.0, REACH, bed.depth));
    let surge = swing * bed.rise / (0.04 + 4.0 * dot(bed.rise, bed.rise) + length(bed.rise));
    return Breakers(slope, foam * vigour, saturate(1.6 * surf.height / body.surf_height), surge);
}
