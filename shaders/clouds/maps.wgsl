// What the clouds do to the light on the ground: their shadow map, and their part in the sky's
// dome.

#import rainshadow::atmosphere::sky::{dome_radiance, sky}
#import rainshadow::clouds::density::{clouds, coarse_extinction}
#import rainshadow::clouds::march::{CLOUD_REACH, MarchResult, cloud_ray, combine_layers, march_volumes, mean_distance, sample_cirrus}
#import rainshadow::common::math::{Slice, clamp_to_half, fullscreen_slice}
#import rainshadow::common::normals::unpack_hemi_octahedral

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Slice {
    return fullscreen_slice(index, 0u);
}

// The map moves with the wind and wraps around, so a texel keeps its place as the camera travels.
@fragment
fn shadow(in: Slice) -> @location(0) vec4f {
    const STEPS = 14.0;
    let side = 0.001 / sky.cloud_shadow.scale;
    let foot = clouds.shadow_centre + (fract(in.uv - clouds.shadow_centre / side + 0.5) - 0.5) * side;
    let path = vec3f(sky.cloud_shadow.slant.x, 1.0, sky.cloud_shadow.slant.y) * (clouds.top - clouds.bottom);
    var depth = 0.0;
    for (var step = 0.5; step < STEPS && depth < 12.0; step += 1.0) {
        depth += coarse_extinction(vec3f(foot.x, clouds.bottom, foot.y) + path * step / STEPS) * length(path) / STEPS;
    }
    // Droplets turn half the light by so little that it still casts shadows.
    return vec4f(exp(-0.5 * depth));
}

fn apply_dome_haze(result: MarchResult, clear: vec3f) -> MarchResult {
    const HAZE_PER_KILOMETRE = 0.03;
    var hazy = result;
    hazy.light = mix(clear * (1.0 - result.transmittance), result.light, exp(-HAZE_PER_KILOMETRE * mean_distance(result)));
    return hazy;
}

@fragment
fn dome(in: Slice) -> @location(0) vec4f {
    const STEPS = 64.0;
    let direction = unpack_hemi_octahedral(in.uv);
    let ray = cloud_ray(vec3f(clouds.camera.x, sky.air.terrain_altitude, clouds.camera.z), direction);
    let clear = dome_radiance(direction);
    var result = combine_layers(ray, march_volumes(ray, CLOUD_REACH, STEPS, 0.5), sample_cirrus(ray, CLOUD_REACH));
    // Under a deck, the air is as grey as the clouds, whatever the sky above it.
    result.weighted *= 1.0 - sky.air.overcast;
    return vec4f(clamp_to_half(clear * result.transmittance + apply_dome_haze(result, clear).light), 1.0);
}
