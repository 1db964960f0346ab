// Soft particles (Lorach 2007): sprites that face the camera and fade where they near a surface. They
// are lit at their corners, and shaped in each pixel by eroding a mask with noise.

#import rainshadow::atmosphere::aerial_perspective::haze_along
#import rainshadow::atmosphere::sky::{sky, wrapping_sampler}
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::{PI, clamp_to_half, henyey_greenstein, luminance, quad_corner, rotate, unrotate}
#import rainshadow::common::view::{clip_to_pixel, linear_depth, pixel_metres, view}
#import rainshadow::gbuffer::read::load_depth
#import rainshadow::particles::light::{HOTTEST, adapted_glow, black_body, key_radiance, lamp_radiance, sky_radiance}
#import rainshadow::particles::particle::{DUST, FIRE, Particle, SMOKE, SPARKS}

@group(3) @binding(3) var<storage> particles: array<Particle>;
@group(3) @binding(4) var<storage> order: array<u32>;
@group(3) @binding(6) var cloud_target: texture_2d_array<f32>;
@group(3) @binding(7) var noise: texture_2d<f32>;

// In cd/m², at their hottest.
const FLAME_LUMINANCE: f32 = 70000.0;
const SPARK_LUMINANCE: f32 = 600000.0;

struct Sprite {
    @builtin(position) position: vec4f,
    // From -1 to 1 across and along; and the same in radii, on the axes of its noise.
    @location(0) place: vec4f,
    // The light that smoke takes from the sun or moon, or else the sprite's glow.
    @location(1) direct: vec3f,
    @location(2) ambient: vec3f,
    // What the air adds before it.
    @location(3) @interpolate(flat) veil: vec3f,
    // Towards the sun or moon, on the axes of its noise and towards the camera; and the phase function.
    @location(4) @interpolate(flat) to_key: vec4f,
    // An offset into the noise, that noise's mip, and its life.
    @location(5) @interpolate(flat) look: vec4f,
    // Its view depth, the metres over which it fades into a surface, its opacity and its weight.
    @location(6) @interpolate(flat) body: vec4f,
    // Its kind, and whether it has a colour of its own.
    @location(7) @interpolate(flat) kind: vec2u,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Sprite {
    let particle = particles[order[instance]];
    let depth = dot(particle.position, view.forward);
    let is_flat = view.is_orthographic != 0u;
    // One that would fill the picture fades first, which also bounds the overdraw.
    let presence = select(smoothstep(0.25, 1.0, (depth - 0.1) / (particle.size + 0.15)), 1.0, is_flat);
    var out: Sprite;
    out.position = vec4f(2.0, 2.0, 2.0, 1.0);
    if particle.size == 0.0 || depth <= 0.0 || presence == 0.0 {
        return out;
    }

    let to_screen = transpose(mat3x3f(normalize(view.right), normalize(view.up), -view.forward));
    let direction = select(normalize(particle.position), view.forward, is_flat);
    let stretch = (to_screen * (particle.stretch - direction * dot(particle.stretch, view.forward) / dot(direction, view.forward))).xy;
    let along = normalize(stretch + vec2f(0.0, 1e-6));
    // One that is thinner than a pixel or two is drawn wider and fainter.
    let own_size = vec2f(particle.size, particle.size + length(stretch));
    let size = max(own_size, vec2f(2.2 * pixel_metres(depth)));
    let corner = quad_corner(index) * 2.0 - 1.0;
    let offset = mat2x2f(vec2f(along.y, -along.x), along) * (0.5 * size * corner);
    let reach = vec3f(offset, 0.0) * to_screen;
    let clip = view.clip_from_relative * vec4f(particle.position + reach, 1.0);
    // The picture has been resolved, so the jitter is taken out.
    out.position = vec4f(clip.xy - clip.w * view.jitter * vec2f(-2.0, 2.0) / view.size, 0.5 * clip.w, clip.w);

    let cloud = composite_clouds(cloud_target, clip_to_pixel(view.clip_from_relative * vec4f(particle.position, 1.0)), length(particle.position));
    let haze = haze_along(direction, particle.position);
    let through = haze.a * cloud.a;
    let is_tinted = particle.colour.x >= 0.0;
    let tint = select(vec3f(1.0), particle.colour / max(sqrt(luminance(particle.colour)), 0.2), is_tinted);
    let coverage = own_size.x * own_size.y / (size.x * size.y);
    out.place = vec4f(corner, corner * size / size.x);
    out.veil = haze.rgb * cloud.a + cloud.rgb;
    out.look = vec4f(particle.random.xy, log2(90.0 * pixel_metres(depth) / size.x), particle.life);
    out.body = vec4f(depth, 0.5 * particle.size, particle.opacity * presence, particle.weight * coverage);
    out.kind = vec2u(particle.kind, u32(is_tinted));
    if particle.kind == FIRE {
        // Far off, the eye no longer stops down for it, and it shows as a point.
        out.direct = tint * adapted_glow(FLAME_LUMINANCE * through, 10.0 / max(coverage, 0.02));
        out.body.y *= 0.5;
    } else if particle.kind == SPARKS {
        let kelvins = mix(2250.0, 1450.0, particle.life) - 200.0 * particle.random.z;
        let colour = black_body(kelvins) / black_body(kelvins).r * 2.5 * mix(1.0, 0.03, sqrt(particle.life));
        // Its light is spread along its streak.
        let share = coverage * sqrt(own_size.x / own_size.y);
        out.direct = select(colour, tint * colour.r, is_tinted) * adapted_glow(SPARK_LUMINANCE * through * share * particle.weight, 16.0 * pow(share, 0.15));
        out.body = vec4f(depth - 2.0 * size.x - 0.5 * abs(dot(particle.stretch, view.forward)), 0.05, out.body.z, 1.0);
    } else {
        let angle = 2.0 * PI * particle.random.z + (particle.random.x - 0.5) * 2.5 * sqrt(particle.life);
        let turn = vec2f(cos(angle), sin(angle));
        let key = to_screen * sky.key;
        // Corners stand for the puff's own edge, and are kept out of the ground.
        let probe = particle.position + 0.45 * reach + vec3f(0.0, 0.15 * particle.size, 0.0);
        // The rest of the plume shades its far side, for as long as it is thick.
        let shelter = 1.0 - min(1.3 * particle.opacity, 0.7) * saturate(0.45 - dot(particle.outward, sky.key));
        let normal = normalize(reach / (0.5 * size.y) - 0.7 * direction + vec3f(0.0, 0.7, 0.0));
        out.place = vec4f(corner, rotate(2.0 * offset / size.x, turn));
        out.direct = particle.colour * through * shelter * key_radiance(probe, 0.2 * particle.size);
        out.ambient = particle.colour * through * (sky_radiance(probe, normal) + lamp_radiance(probe, direction));
        out.to_key = vec4f(rotate(key.xy, turn), key.z, PI * henyey_greenstein(dot(direction, sky.key), 0.6));
    }
    return out;
}

fn sample_noise(uv: vec2f, mip: f32) -> vec4f {
    return textureSampleLevel(noise, wrapping_sampler, uv, mip) * 2.0 - 1.0;
}

// A tongue that noise bends more towards its tip, and eats away as it cools.
fn flame(in: Sprite) -> vec4f {
    let life = in.look.w;
    let height = 0.5 + 0.5 * in.place.y;
    let curl = sample_noise(in.look.xy + in.place.xy * vec2f(0.07, 0.1) - vec2f(0.0, 0.22 * life), in.look.z + 0.5);
    let bent = in.place.xy + vec2f(1.2 * curl.w + 0.25 * curl.y, 0.3 * curl.z) * (0.15 + 0.85 * height);
    let grain = sample_noise(in.look.yx + bent * vec2f(0.2, 0.14) - vec2f(0.0, 0.35 * life), in.look.z);
    let mask = 1.0 - length(vec2f(bent.x / mix(1.15, 0.45, height), bent.y));
    let rim = saturate(4.0 * (1.0 - max(abs(in.place.x), abs(in.place.y))));
    let heat = rim * (mask + (0.7 * grain.w - 0.45 * grain.x) * (0.45 + life) * saturate(3.0 * mask + 0.5)) - 0.7 * life * life - 0.05;
    let opacity = smoothstep(0.0, 0.1, heat) * smoothstep(0.0, 0.2, life) * smoothstep(1.0, 0.85, life) * smoothstep(0.0, 0.4, height);
    // A flame is a burning sheet, which is brightest where it is seen edge on.
    let sheet = 0.22 * smoothstep(0.3, 0.1, heat);
    let glow = black_body(mix(1510.0, HOTTEST, saturate((heat + sheet) * (1.3 - 0.7 * life) + 0.1 * (1.0 - height) + 0.25 * grain.w)));
    return vec4f(in.direct * select(glow, vec3f(luminance(glow)), in.kind.y != 0u), (0.45 + sheet) * opacity);
}

// A ball of billows that roll outwards, and that come apart as it ages.
fn puff(in: Sprite) -> vec4f {
    let life = in.look.w;
    let rim = dot(in.place.xy, in.place.xy);
    let grain = sample_noise(in.look.xy + in.place.zw * mix(0.19, 0.13, life), in.look.z);
    let roughness = select(1.0, 0.55, in.kind.x == DUST);
    let thickness = saturate((1.0 - rim) * (0.85 + roughness * (grain.x + (0.5 + life) * grain.w)) - 0.22 * roughness * rim);
    let opacity = thickness * thickness * (3.0 - 2.0 * thickness) * smoothstep(0.0, 0.025, life) * smoothstep(1.0, 0.3, life);
    let normal = normalize(vec3f(0.7 * in.place.zw - 2.2 * roughness * grain.yz, 0.35 + sqrt(saturate(1.0 - rim)) * 0.6));
    // Light wraps round thick smoke, and passes on through thin.
    let wrapped = mix(saturate(0.45 + 0.6 * dot(normal, in.to_key.xyz)), 0.55, 0.6 * life);
    let direct = wrapped + 0.6 * in.to_key.w * (1.0 - 0.7 * thickness * in.body.z);
    return vec4f(in.direct * direct + in.ambient * (0.95 + 0.3 * roughness * grain.x), opacity);
}

// How much of it is clear of the scene. The depth buffer has not been anti-aliased, so five of its
// samples are weighed as TAA would weigh them.
fn soft_visibility(pixel: vec2f, depth: f32, softness: f32) -> f32 {
    var sum = vec2f(0.0);
    for (var tap = 0u; tap < 5u; tap++) {
        let offset = vec2f(f32(tap == 1u) - f32(tap == 2u), f32(tap == 3u) - f32(tap == 4u));
        let surface = load_depth(clamp(pixel + offset, vec2f(0.0), view.size - 1.0));
        let clear = select(saturate((linear_depth(surface) - depth) / softness + 0.25), 1.0, surface == 0.0);
        sum += exp(-2.0 * dot(offset + view.jitter, offset + view.jitter)) * vec2f(clear * clear * (3.0 - 2.0 * clear), 1.0);
    }
    return sum.x / sum.y;
}

@fragment
fn fragment(in: Sprite) -> @location(0) vec4f {
    var shade = vec4f(in.direct, saturate(1.0 - dot(in.place.xy, in.place.xy)) * smoothstep(1.0, 0.8, in.look.w));
    // The share of its opacity by which it hides what is behind. The rest only adds light.
    var solidity = 0.0;
    if in.kind.x == FIRE {
        shade = flame(in);
        solidity = 0.8;
    } else if in.kind.x != SPARKS {
        shade = puff(in);
        solidity = 1.0;
    }
    var opacity = 1.0 - pow(1.0 - min(shade.a * in.body.z, 0.99), in.body.w);
    if opacity < 0.001 {
        discard;
    }
    opacity *= soft_visibility(in.position.xy, in.body.x, in.body.y);
    return vec4f(clamp_to_half(shade.rgb + in.veil * solidity), solidity) * opacity;
}
