// The surface of water, drawn over the lit picture as a single layer, with refraction, Beer-Lambert
// absorption and SSR.
//
// A lake or the sea is one mesh of rings that widen from the camera, so it has no seam to crack.
// A river is a ribbon.

#import rainshadow::atmosphere::aerial_perspective::{fog_optical_depth, haze_along}
#import rainshadow::atmosphere::sky::{sky, sky_sampler}
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::{PI, clamp_to_half, quad_corner}
#import rainshadow::common::noise::{interleaved_gradient_noise, value_noise}
#import rainshadow::common::view::{clip_to_pixel, linear_depth, pixel_metres, relative_position, view, view_direction}
#import rainshadow::common::water_layer::{WaterLayer, pack_water_layer, water_transmittance}
#import rainshadow::gbuffer::read::load_depth
#import rainshadow::gbuffer::surface::Surface
#import rainshadow::lighting::ambient::{ambient_radiance, sky_specular}
#import rainshadow::lighting::brdf::{clamped_n_dot_v, specular_albedo}
#import rainshadow::lighting::screen_trace::{clamp_to_screen, trace_screen_ray}
#import rainshadow::lighting::shade::{cloud_target, shade}
#import rainshadow::lighting::shadows::shadow_sampler
#import rainshadow::rain::ripples::{RIPPLE_TILE, RIPPLE_TURNS, ripple_slope, ripple_strength}
#import rainshadow::water::bodies::{
    Body, WaterOutput, bodies, deep_radiance, rain_occlusion_maps, scene_colour, sections, snell_window, wake_map, water,
}
#import rainshadow::water::foam::{foam_at, has_whitecaps, whitecaps}
#import rainshadow::water::shore::{bed_at, bed_for_shading, breakers, open_sizes, surf_height}
#import rainshadow::water::waves::{wave_displacement, wave_slopes}

const SPOKES: u32 = #{WATER_SPOKES}u;
const RING_LIMIT: u32 = #{WATER_RINGS}u;
const UP: vec3f = vec3f(0.0, 1.0, 0.0);
// The flags of a surface that reflects 2% head-on.
const WATER_FLAGS: u32 = 1u;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) relative: vec3f,
    // Where this water rests between waves.
    @location(1) rest: vec2f,
    // Of a river: the share of the way to its bank, the metres to the right, its departure and its speed.
    @location(2) current: vec4f,
    @location(3) downhill: vec2f,
    @location(4) @interpolate(flat) body: u32,
}

// An instance is a ring, as a strip; or past them all, a stretch of river.
@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    var out: Varyings;
    if instance >= #{FIRST_STRETCH}u {
        let first = instance - #{FIRST_STRETCH}u;
        let section = sections[first + index / 2u];
        let side = quad_corner(index).x * 2.0 - 1.0;
        let run = sections[first + 1u].centre - sections[first].centre;
        out.relative = section.centre + vec3f(section.right, 0.0).xzy * side * section.half_width;
        out.rest = out.relative.xz;
        out.current = vec4f(side, side * section.half_width, section.departure, section.flow);
        out.downhill = run.xz * run.y / max(dot(run.xz, run.xz), 1e-6);
        out.body = section.body;
    } else {
        const STEP = 2.0 * PI / f32(SPOKES);
        out.body = instance / RING_LIMIT;
        let body = bodies[out.body];
        let radius = body.core * (exp(STEP * f32(instance % RING_LIMIT + index % 2u)) - 1.0);
        let angle = STEP * f32(index / 2u % SPOKES);
        out.rest = clamp(radius * vec2f(cos(angle), sin(angle)), body.bounds.xy - body.radius, body.bounds.zw + body.radius);
        let spacing = STEP * (radius + body.core);
        let bed = bed_at(body, out.rest);
        out.relative = vec3f(out.rest, body.level + surf_height(body, bed, out.rest, spacing)).xzy + wave_displacement(open_sizes(body, bed), out.rest, spacing);
    }
    out.position = view.clip_from_relative * vec4f(out.relative, 1.0);
    return out;
}

// What stirs the surface besides the wind.
struct Disturbance {
    slope: vec2f,
    foam: f32,
}

fn wake(position: vec3f) -> Disturbance {
    let uv = water.wake_origin + position.xz * water.wake_scale;
    if water.wake_scale == 0.0 || any(uv != saturate(uv)) || abs(position.y - water.wake_level) > 3.0 {
        return Disturbance(vec2f(0.0), 0.0);
    }
    let step = 0.5 / vec2f(textureDimensions(wake_map));
    let here = textureSampleLevel(wake_map, sky_sampler, uv - step, 0.0);
    let east = textureSampleLevel(wake_map, sky_sampler, uv + vec2f(step.x, -step.y), 0.0).x;
    let south = textureSampleLevel(wake_map, sky_sampler, uv + vec2f(-step.x, step.y), 0.0).x;
    return Disturbance((vec2f(east, south) - here.x) * water.wake_scale / (2.0 * step), here.w);
}

// What is fixed to the moment at which a river's water set out travels at its speed.
fn in_current(in: Varyings) -> vec2f {
    return vec2f(in.current.y, in.current.z * 1.4);
}

fn eddies(in: Varyings, footprint: f32) -> Disturbance {
    let place = in_current(in);
    let broad = value_noise(place * 0.7, 1u);
    let fine = value_noise(place * 2.6 + broad.xy, 2u) * saturate(1.5 - 2.0 * footprint);
    let finest = value_noise(place * 8.0 + fine.xy, 3u) * saturate(1.5 - 8.0 * footprint);
    let rush = saturate(0.08 * in.current.w + 2.0 * length(in.downhill));
    return Disturbance(in.downhill + (0.05 + 0.16 * rush) * (broad.xy + fine.xy + 0.6 * finest.xy), rush * (0.62 + 0.25 * broad.z + 0.3 * fine.z + 0.2 * finest.z));
}

fn scene_at(pixel: vec2f) -> vec3f {
    return relative_position(pixel, linear_depth(max(load_depth(pixel), 1e-9)));
}

// The scene where the picture has it, then the sky as the picture shows it, and else `blurred`.
fn reflection(pixel: vec2f, position: vec3f, mirrored: vec3f, blurred: vec3f) -> vec3f {
    let clip = view.clip_from_relative * vec4f(mirrored, 0.0);
    let in_sky = clamp_to_screen(vec3f(clip_to_pixel(clip), 0.0));
    let margin = min(in_sky.y - 0.5, view.size.y - 0.5 - in_sky.y) / view.size.y;
    var seen = blurred;
    if clip.w > 0.0 && margin > 0.0 && load_depth(in_sky) == 0.0 {
        // The sun's own glitter is lit, not traced.
        seen = mix(blurred, min(textureLoad(scene_colour, vec2u(in_sky), 0).rgb, 3.0 * blurred), saturate(12.0 * margin));
    }
    var hit = trace_screen_ray(pixel, position, mirrored);
    if hit.z == 0.0 && clip.w > 0.0 && load_depth(in_sky) > view.plane / dot(position, view.forward) {
        // Something near the camera hides what is mirrored, and what lies beside that is the best guess.
        const ASIDE = 0.04;
        let side = select(-ASIDE, ASIDE, interleaved_gradient_noise(pixel, view.noise_frame) > 0.5);
        hit = trace_screen_ray(pixel, position, normalize(mirrored + side * normalize(view.right)));
    }
    return mix(seen, textureLoad(scene_colour, vec2u(hit.xy), 0).rgb, hit.z);
}

fn shade_underside(pixel: vec2f, body: Body, direction: vec3f, normal: vec3f) -> vec4f {
    let shifted = clamp(pixel + normal.xz * 0.25 * view.size.y, vec2f(0.0), view.size - 1.0);
    let deep = 0.6 * body.colour * ambient_radiance(UP, 0.0);
    return vec4f(mix(deep, textureLoad(scene_colour, vec2u(shifted), 0).rgb, snell_window(direction, normal)), 1.0);
}

fn shade_water(in: Varyings) -> WaterOutput {
    let pixel = in.position.xy;
    let sides = vec2f(length(dpdx(in.rest)), length(dpdy(in.rest)));
    let body = bodies[in.body];
    let is_river = body.radius < 0.0;
    if !is_river && distance(in.rest, clamp(in.rest, body.bounds.xy, body.bounds.zw)) > body.radius + 0.01 {
        discard;
    }
    let footprint = max(sqrt(sides.x * sides.y), 0.3 * max(sides.x, sides.y));
    let place = in.rest + water.anchor;
    let direction = view_direction(pixel);

    let bed = bed_for_shading(body, in.rest);
    // Gusts roughen the water in patches, and a lake's shores shelter it.
    let gust = (0.9 + 0.45 * value_noise(place / 37.0, 7u).x) * mix(0.75, 1.0, saturate(3.0 * body.surf_height));
    let waves = wave_slopes(open_sizes(body, bed), gust * body.ripples, in.rest, footprint, has_whitecaps(body));
    let surf = breakers(body, bed, in.rest, footprint, clamp(4.0 * waves.squeeze, -1.0, 1.0));
    var disturbance = wake(in.relative);
    if is_river {
        let own = eddies(in, footprint);
        disturbance = Disturbance(disturbance.slope + own.slope, max(disturbance.foam, own.foam));
    }
    var slope = waves.slope + surf.slope + disturbance.slope;
    let rings = ripple_strength(water.rainfall, footprint);
    if rings > 0.0 {
        let sheltered = (water.rain_map_from_relative * vec4f(in.relative, 1.0)).xyz;
        let exposure = textureSampleCompareLevel(rain_occlusion_maps, shadow_sampler, sheltered.xy, 0, max(sheltered.z, 0.0));
        slope += exposure * rings * ripple_slope(place / RIPPLE_TILE, water.seconds * RIPPLE_TURNS);
    }
    let normal = normalize(vec3f(-slope.x, 1.0, -slope.y));
    if water.around_camera == i32(in.body) {
        return WaterOutput(shade_underside(pixel, body, direction, normal), vec4u(0u));
    }

    // The bed is seen shifted by the slope, unless that would show something above the water.
    let steepness = max(abs(dot(direction, normalize(vec3f(-in.downhill, 1.0).xzy))), 0.03);
    let depth = distance(in.relative, scene_at(pixel)) * steepness;
    let shift = 0.25 * min(depth, 2.0) / pixel_metres(dot(in.relative, view.forward));
    var seen_at = clamp(pixel + vec2f(dot(normal, normalize(view.right)), dot(normal.xz, view.forward.xz - normalize(view.up).xz)) * shift, vec2f(0.0), view.size - 1.0);
    seen_at = select(seen_at, pixel, load_depth(seen_at) > in.position.z);
    let below = max(dot(scene_at(seen_at) - in.relative, direction), 0.0) * steepness;
    let through = water_transmittance(body.extinction, below, steepness);

    let edge = mix(0.35, 0.85, saturate(body.surf_height / 0.4)) * saturate(1.0 - depth / (0.07 + 0.04 * body.surf_height));
    let caps = whitecaps(body, waves);
    let thickness = max(max(surf.foam, edge), max(disturbance.foam, caps.thickness));
    let froth = foam_at(thickness, select(place - surf.surge, in_current(in), is_river), footprint);
    let foam = mix(froth.cover, 1.0, caps.unresolved);
    // Light comes through a crest, and off the bubbles under foam, by a short way that leaves it green.
    let crest = max(surf.crest, saturate(waves.height / (body.surf_height + 0.6) + waves.squeeze)) * (1.0 - 0.7 * abs(direction.y));
    let glow = (0.07 * crest * crest + 0.09 * saturate(thickness)) * exp(-2.5 * body.extinction);
    let roughness = clamp(pow(2.0 * waves.lost + 0.0004 * sqrt(water.rainfall), 0.25), 0.06, 0.42);
    let surface = Surface(mix((body.colour + glow) * (1.0 - through), vec3f(0.7), foam), mix(roughness, 0.8, foam), normalize(normal - vec3f(froth.slope, 0.0).xzy), 0.0, 0.5, WATER_FLAGS);

    let reflectance = specular_albedo(surface, clamped_n_dot_v(surface, direction));
    let blurred = sky_specular(surface, direction, fog_optical_depth(view.altitude + in.relative.y));
    // A ray that a wave turns downwards meets the next wave, and goes up from that.
    let mirrored = reflect(direction, normal);
    let sharp = reflection(pixel, in.relative, normalize(vec3f(mirrored.x, max(abs(mirrored.y), 0.01), mirrored.z)), blurred);
    let haze = haze_along(direction, in.relative);
    let shaded = shade(surface, in.relative, direction, 1.0);
    let own = shaded.rgb + (sharp - blurred) * reflectance * haze.a * (1.0 - foam);

    // The picture behind already has the haze and the clouds that lie before the water.
    // From above their base that is all of them, though the march went on as if there were no sea.
    let is_aloft = sky.cloud_shadow.scale > 0.0 && view.altitude > sky.cloud_shadow.bottom;
    let cloud = composite_clouds(cloud_target, pixel, select(length(in.relative), 1e9, is_aloft));
    let veil = haze.rgb * cloud.a + cloud.rgb;
    let clear = (1.0 - reflectance) * (1.0 - foam);
    let of_bed = max(textureLoad(scene_colour, vec2u(seen_at), 0).rgb - veil, vec3f(0.0)) * through * clear;
    let dry = textureLoad(scene_colour, vec2u(pixel), 0);
    let presence = saturate(depth / mix(0.04, 0.012, saturate(2.0 * body.surf_height))) * saturate(6.0 * (1.0 - abs(in.current.x)));
    let colour = vec4f(clamp_to_half(mix(dry.rgb, own * cloud.a + cloud.rgb + of_bed, presence)), dry.a);

    let deep = deep_radiance(body, shaded.a) * clear * haze.a * cloud.a;
    let of_surface = mix(veil, own * cloud.a + cloud.rgb - deep * (1.0 - through), presence);
    let layer = WaterLayer(in.position.z, of_surface, 0.0, deep * presence, body.extinction, mix(1.0, clear.g, presence));
    return WaterOutput(colour, pack_water_layer(layer));
}

@fragment
fn fragment(in: Varyings) -> WaterOutput {
    return shade_water(in);
}

@fragment
fn without_layer(in: Varyings) -> @location(0) vec4f {
    return shade_water(in).colour;
}
