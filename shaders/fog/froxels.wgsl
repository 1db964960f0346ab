// Volumetric fog. A thread walks one column of froxels from the camera outwards. In each it samples what
// shades and shelters the air, averages that over frames, and integrates the haze twice: as it would be
// in the open, and as it is. It stores their ratio.

#import rainshadow::atmosphere::aerial_perspective::{aerial_perspective, fog_flash, fog_glow, fog_path}
#import rainshadow::atmosphere::froxel_grid::{FROXEL_SLICES, metres_to_slice, slice_to_metres}
#import rainshadow::atmosphere::sky::{sky, sky_light, sky_sampler}
#import rainshadow::common::noise::{fbm_noise, interleaved_gradient_noise}
#import rainshadow::common::view::{linear_depth, pixel_metres, previous_pixel, view, view_direction}
#import rainshadow::fog::haloes::lamp_scattering
#import rainshadow::fog::surroundings::{key_factor, mean_cloud_shadow, sky_cover}
#import rainshadow::lighting::ambient::ambient_radiance
#import rainshadow::lighting::punctual::light_mask_words

struct FogFrame {
    // The camera's X and Z, less the way that the wind has blown.
    anchor: vec2f,
    frame: u32,
    has_history: u32,
    // Per metre. It scatters only lamplight.
    spray: f32,
}

@group(3) @binding(3) var<uniform> fog: FogFrame;
@group(3) @binding(4) var scene_depth: texture_depth_2d;
// The key light's factor, the cover of roofs and of leaves, and the number of samples in those means.
@group(3) @binding(9) var history: texture_3d<f32>;
@group(3) @binding(10) var surroundings: texture_storage_3d<rgba16float, write>;
// The factors on the open haze's light and on its fog's optical depth, from the camera to the slice's end.
// Then the slices come again, with the share of the sky's light in each.
@group(3) @binding(11) var factors: texture_storage_3d<rgba16float, write>;

const IN_THE_OPEN: vec3f = vec3f(1.0, 0.0, 0.0);
const MOST_SAMPLES: f32 = 12.0;
// Per metre: the damp and the pollen under crowns, in which shafts show on a clear day.
const CANOPY_HAZE: f32 = 0.002;

// A ray, and the metres to the surface that it meets.
fn ray_through(pixel: vec2f) -> vec4f {
    let within = clamp(pixel, vec2f(0.5), view.size - 0.5);
    let direction = view_direction(within);
    let depth = linear_depth(max(textureLoad(scene_depth, vec2u(within), 0), 1e-9));
    return vec4f(direction, depth / dot(direction, view.forward));
}

// The last frame's means for the middle of a froxel, with no samples if it was out of view.
fn recall(position: vec3f) -> vec4f {
    let clip = view.previous_clip_from_relative * vec4f(position, 1.0);
    // The rows of a projection are at right angles, so they give the distance from the last camera.
    let metres = length(vec3f(clip.xy * vec2f(length(view.right), length(view.up)), clip.w));
    let place = vec3f(previous_pixel(position) / view.size, metres_to_slice(metres) / FROXEL_SLICES);
    if fog.has_history == 0u || any(abs(place - 0.5) > vec3f(0.55)) {
        return vec4f(0.0);
    }
    return textureSampleLevel(history, sky_sampler, place, 0.0);
}

// Shallow fog lies in banks, which drift with the wind. This is the factor on its density.
fn mist_banks(position: vec3f, footprint: f32) -> f32 {
    let patchiness = saturate(2.0 - sky.fog.height / 100.0) * saturate(sky.fog.density * 4000.0 - 0.5);
    if patchiness == 0.0 {
        return 1.0;
    }
    let noise = fbm_noise(position.xz + fog.anchor, 500.0, 3u, vec4f(0.8), footprint, 11u).x;
    // Its top heaves more than its floor.
    let height = clamp((view.altitude + position.y - sky.fog.floor) / sky.fog.height, 0.0, 2.0);
    return max(1.0 + patchiness * noise * (1.2 + 0.6 * height), 0.0);
}

@compute @workgroup_size(8, 8)
fn integrate(@builtin(global_invocation_id) id: vec3u) {
    let columns = textureDimensions(factors).xy;
    if any(id.xy >= columns) {
        return;
    }
    let tile = view.size / vec2f(columns);
    let centre = (vec2f(id.xy) + 0.5) * tile;
    let direction = view_direction(centre);
    // Roberts' R3 sequence, begun at another place in each column.
    let random = fract(interleaved_gradient_noise(vec2f(id.xy), 0u) * vec3f(7.0, 13.0, 1.0) + f32(fog.frame % 256u) * vec3f(0.8191725, 0.6710436, 0.618034));

    // Only air that shows is sampled, so nothing leaks from behind a wall or from under the ground. Where
    // the column's own ray has ended, the longest of those around it goes on.
    let own_ray = ray_through(centre + (random.xy - 0.5) * tile);
    var long_ray = own_ray;
    for (var corner = 0u; corner < 4u; corner++) {
        let side = vec2f(vec2u(corner & 1u, corner >> 1u)) - 1.0;
        let ray = ray_through(centre + (side + random.yx) * tile);
        long_ray = select(long_ray, ray, ray.w > long_ray.w);
    }

    let mean_clouds = mean_cloud_shadow();
    let glow = fog_glow(direction);
    let of_sky = sky_light.fog + fog_flash(direction);
    // Air that only the sky lights is no brighter than this.
    let shaded_air = 1.2 * ambient_radiance(vec3f(0.0, 1.0, 0.0), 0.0);

    var start = 0.0;
    var seen = IN_THE_OPEN;
    var open_air = vec4f(0.0, 0.0, 0.0, 1.0);
    var open_depth = 0.0;
    var air_light = vec3f(0.0);
    var fog_light = vec3f(0.0);
    var optical_depth = 0.0;
    for (var slice = 0u; slice < u32(FROXEL_SLICES); slice++) {
        let end = slice_to_metres(f32(slice + 1u));
        let middle = direction * slice_to_metres(f32(slice) + 0.5);
        let ray = select(long_ray, own_ray, own_ray.w > end);
        var means = vec4f(0.0);
        if start < 4.0 * long_ray.w {
            means = recall(middle);
        }
        if start < ray.w {
            let position = ray.xyz * mix(start, min(end, 0.97 * ray.w), fract(random.z + 0.382 * f32(slice)));
            let count = min(means.w + 1.0, MOST_SAMPLES);
            means = vec4f(mix(means.xyz, vec3f(key_factor(position, mean_clouds), sky_cover(position, fract(random.zxy + 0.7549 * f32(slice)))), 1.0 / count), count);
            seen = means.xyz;
        } else {
            // What hidden air is like is soon forgotten. It is then as the last that showed, and far behind as the open.
            let guess = mix(seen, IN_THE_OPEN, saturate(start / (2.0 * ray.w) - 1.0));
            means = vec4f(mix(guess, means.xyz, saturate(means.w)), 0.85 * means.w);
        }
        textureStore(surroundings, vec3u(id.xy, slice), means);

        textureStore(factors, vec3u(id.xy, slice + u32(FROXEL_SLICES)), vec4f(max(1.0 - means.y - 0.8 * means.z, 0.0)));

        let outdoors = 1.0 - smoothstep(0.7, 0.95, means.y);
        let skylit = 1.0 - 0.85 * saturate(means.y + means.z);
        let next_air = aerial_perspective(direction, end);
        let of_air = next_air.rgb - open_air.rgb;
        let unsunned = min(of_air, shaded_air * max(open_air.a - next_air.a, 0.0));
        air_light += outdoors * (unsunned * skylit + (of_air - unsunned) * means.x);

        let next_depth = max(fog_path(direction, end), open_depth);
        let thickness = outdoors * ((next_depth - open_depth) * mist_banks(middle, end - start) + CANOPY_HAZE * means.z * (end - start));
        var scattered = (of_sky * skylit + glow * means.x) * opacity(thickness);
        if light_mask_words() > 0u && start < 2.0 * long_ray.w {
            let scattering = opacity(thickness) / (end - start) + outdoors * fog.spray;
            scattered += scattering * sky.fog.albedo * lamp_scattering(direction, start, end, tile.y * pixel_metres(end));
        }
        fog_light += scattered * exp(-optical_depth);
        optical_depth += thickness;

        let in_the_open = next_air.rgb * exp(-next_depth) + (sky_light.fog + glow) * opacity(next_depth);
        let ratios = vec4f(air_light * exp(-optical_depth) + fog_light, optical_depth) / max(vec4f(in_the_open, next_depth), vec4f(1e-20));
        textureStore(factors, vec3u(id.xy, slice), clamp(ratios, vec4f(0.0), vec4f(60000.0)));
        start = end;
        open_air = next_air;
        open_depth = next_depth;
    }
}

// 1 - exp(-x), which keeps its precision in thin fog.
fn opacity(optical_depth: f32) -> f32 {
    return select(1.0 - exp(-optical_depth), optical_depth, optical_depth < 1e-3);
}
