// Deferred shading: lights the G-buffer, and fills the rest with sky.

#import rainshadow::atmosphere::aerial_perspective::{has_froxels, haze_correction, sky_fog}
#import rainshadow::atmosphere::celestial::sky_radiance
#import rainshadow::atmosphere::sky::{sky, sky_sampler}
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::{clamp_to_half, fullscreen_position}
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{is_temporal, last_half_texel, linear_depth, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::{load_baked_visibility, load_depth, load_surface}
#import rainshadow::gbuffer::surface::FLAG_FOLIAGE
#import rainshadow::lighting::contact_shadows::contact_shadow
#import rainshadow::lighting::indirect::upsample_indirect
#import rainshadow::lighting::shade::{Occlusion, cloud_target, occlusion, shade_occluded}
#import rainshadow::lighting::shadows::shadows

// It follows the bindings of `shade.wgsl`.
@group(3) @binding(6) var indirect_light: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// Whether a ray that met nothing ends beneath the terrain, and so went through a hole.
fn looks_underground(pixel: vec2f, direction: vec3f) -> bool {
    let origin = relative_position(pixel, 0.0);
    let distance = (view.underworld_floor - origin.y) / min(direction.y, -1e-9);
    let place = origin.xz + direction.xz * distance;
    return distance > 0.0 && all(place > view.underworld.xy) && all(place < view.underworld.zw);
}

// The mean of the four nearest texels of GTAO, less those on another surface: the share that is
// hidden, and the bend of the normal to the picture's right and up.
fn upsample_gtao(pixel: vec2f, depth: f32) -> vec3f {
    let last = last_half_texel();
    let first = vec2i(floor(0.5 * pixel - 0.5));
    var sum = vec4f(0.0, 0.0, 0.0, 1.0);
    for (var corner = 0; corner < 4; corner++) {
        let texel = textureLoad(occlusion, clamp(first + vec2i(corner & 1, corner >> 1u), vec2i(0), last), 0);
        let misfit = texel.y / depth - 1.0;
        sum += vec4f(texel.xzw, 1.0) / (0.02 + misfit * misfit * 50.0);
    }
    return sum.xyz / sum.w;
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let direction = view_direction(pixel.xy);
    let depth = load_depth(pixel.xy);
    var lit: vec4f;
    var metres = 1e9;
    if depth > 0.0 {
        let surface = load_surface(pixel.xy);
        let position = relative_position(pixel.xy, linear_depth(depth));
        let noise = interleaved_gradient_noise(pixel.xy, view.noise_frame);
        let baked = load_baked_visibility(pixel.xy);
        var around = Occlusion(baked, surface.normal, baked, upsample_indirect(indirect_light, pixel.xy, linear_depth(depth)), 1.0);
        if view.has_gtao != 0u {
            let found = upsample_gtao(pixel.xy, max(linear_depth(depth), 1e-3));
            // An occlusion map finds the same creases, so their product would darken those twice.
            around.ambient = min(around.ambient, 1.0 - found.x);
            around.bent_normal = normalize(surface.normal + found.y * normalize(view.right) + found.z * normalize(view.up));
            let may_be_lit = dot(surface.normal, sky.key) > 0.0 || (surface.flags & FLAG_FOLIAGE) != 0u;
            if may_be_lit && is_temporal() && view.is_orthographic == 0u && shadows.count > 0u {
                around.contact = contact_shadow(position, sky.key, noise);
            }
        }
        lit = shade_occluded(surface, position, direction, around, noise);
        metres = length(position);
    } else if looks_underground(pixel.xy, direction) {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    } else {
        let fog = sky_fog(direction);
        lit = vec4f(sky_radiance(direction) * fog.a + fog.rgb, 1.0);
    }
    let cloud = composite_clouds(cloud_target, pixel.xy, metres);
    var light = lit.rgb * cloud.a + cloud.rgb;
    // The sky and the clouds were drawn with the open haze. One correction serves a mixture of the two.
    let uncorrected = select(1.0, 1.0 - cloud.a, depth > 0.0);
    if has_froxels() && uncorrected > 0.0 {
        let to_cloud = 1000.0 * textureSampleLevel(cloud_target, sky_sampler, pixel.xy / view.size, 1, 0.0).w;
        let mean_metres = 1.0 / mix(1.0 / max(to_cloud, 100.0), 1.0 / metres, select(cloud.a, 0.0, depth > 0.0));
        light += uncorrected * haze_correction(direction, min(mean_metres, metres));
    }
    return vec4f(clamp_to_half(light), lit.a);
}
