// Deferred shading: lights the G-buffer, and fills the rest with sky.

#import rainshadow::atmosphere::aerial_perspective::sky_fog
#import rainshadow::atmosphere::celestial::sky_radiance
#import rainshadow::atmosphere::sky::{sky, sky_sampler}
#import rainshadow::clouds::composite::composite_clouds
#import rainshadow::common::math::{clamp_to_half, fullscreen_position}
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{is_temporal, linear_depth, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::{load_baked_visibility, load_depth, load_surface}
#import rainshadow::lighting::contact_shadows::contact_shadow
#import rainshadow::lighting::indirect::upsample_indirect
#import rainshadow::lighting::shade::{cloud_target, occlusion, shade_occluded}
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

// The mean of the four nearest texels of ambient occlusion, less those on another surface.
fn upsample_ssao(uv: vec2f, depth: f32) -> f32 {
    let misfit = abs(textureGather(1, occlusion, sky_sampler, uv) / depth - 1.0);
    let weights = 1.0 / (0.02 + misfit * misfit * 50.0);
    return 1.0 - dot(textureGather(0, occlusion, sky_sampler, uv), weights) / (dot(weights, vec4f(1.0)) + 1.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let direction = view_direction(pixel.xy);
    let depth = load_depth(pixel.xy);
    var lit: vec4f;
    var metres = 1e9;
    if depth > 0.0 {
        let position = relative_position(pixel.xy, linear_depth(depth));
        let noise = interleaved_gradient_noise(pixel.xy, view.noise_frame);
        var open = 1.0;
        var contact_visibility = 1.0;
        let occlusion_size = textureDimensions(occlusion);
        if occlusion_size.x > 1u {
            open = upsample_ssao(pixel.xy / vec2f(2u * occlusion_size), max(linear_depth(depth), 1e-3));
            if is_temporal() && view.is_orthographic == 0u && shadows.count > 0u {
                contact_visibility = contact_shadow(position, sky.key, noise);
            }
        }
        // Both find the same creases, so their product would darken those twice.
        open = min(open, load_baked_visibility(pixel.xy));
        let indirect = upsample_indirect(indirect_light, pixel.xy, linear_depth(depth));
        lit = shade_occluded(load_surface(pixel.xy), position, direction, open, indirect, contact_visibility, noise);
        metres = length(position);
    } else if looks_underground(pixel.xy, direction) {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    } else {
        let fog = sky_fog(direction);
        lit = vec4f(sky_radiance(direction) * fog.a + fog.rgb, 1.0);
    }
    let cloud = composite_clouds(cloud_target, pixel.xy, metres);
    return vec4f(clamp_to_half(lit.rgb * cloud.a + cloud.rgb), lit.a);
}
