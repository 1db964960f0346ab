// What the clouds do to the light on the ground: their shadows, and their part in the sky's dome.

#import rainshadow::atmosphere::sky::{dome_radiance, sky}
#import rainshadow::clouds::field::{clouds, rough_extinction}
#import rainshadow::clouds::march::{CLOUD_REACH, Found, cloud_ray, march_volumes, mean_distance, meet_cirrus, stack}
#import rainshadow::common::math::{Slice, fullscreen_slice, storable}
#import rainshadow::common::normals::unpack_upward_normal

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
        depth += rough_extinction(vec3f(foot.x, clouds.bottom, foot.y) + path * step / STEPS) * length(path) / STEPS;
    }
    // Droplets turn half the light by so little that it still casts shadows.
    return vec4f(exp(-0.5 * depth));
}

fn in_air(found: Found, clear: vec3f) -> Found {
    const HAZE_PER_KILOMETRE = 0.03;
    var hazy = found;
    hazy.light = mix(clear * (1.0 - found.through), found.light, exp(-HAZE_PER_KILOMETRE * mean_distance(found)));
    return hazy;
}

@fragment
fn dome(in: Slice) -> @location(0) vec4f {
    const STEPS = 64.0;
    let direction = unpack_upward_normal(in.uv);
    let ray = cloud_ray(vec3f(clouds.camera.x, sky.air.terrain_altitude, clouds.camera.z), direction);
    let clear = dome_radiance(direction);
    var found = stack(ray, march_volumes(ray, CLOUD_REACH, STEPS, 0.5), meet_cirrus(ray, CLOUD_REACH));
    // Under a deck, the air is as grey as the clouds, whatever the sky above it.
    found.weighted *= 1.0 - sky.air.overcast;
    return vec4f(storable(clear * found.through + in_air(found, clear).light), 1.0);
}
