// Screen-space reflections (SSR). Where a smooth surface's mirrored ray meets something in the
// picture, that replaces the sky which lighting gave it. A rough surface takes a blur of the picture there.

#import rainshadow::atmosphere::aerial_perspective::{fog_optical_depth, haze_along}
#import rainshadow::common::math::{clamp_to_half, fullscreen_position, luminance}
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::common::view::{is_temporal, linear_depth, relative_position, view, view_direction}
#import rainshadow::gbuffer::read::{gbuffer_material, load_depth, load_surface}
#import rainshadow::lighting::ambient::sky_specular
#import rainshadow::lighting::brdf::{clamped_n_dot_v, specular_albedo}
#import rainshadow::lighting::indirect::{specular_indirect, upsample_indirect}
#import rainshadow::lighting::screen_trace::{clamp_to_screen, trace_screen_ray}

// A rough surface that reflects less than this is not worth a ray.
const FAINTEST: f32 = 0.05;
const TAPS: f32 = 4.0;

@group(3) @binding(0) var lit: texture_2d<f32>;
@group(3) @binding(1) var indirect_light: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// The picture within the GGX lobe's footprint. Microfacets that tilt along the view turn the ray by twice
// their angle, and those that tilt across it by only that times n·v. So a wet street draws lamps out into streaks.
fn blurred_hit(pixel: vec2f, hit: vec2f, alpha: f32, n_dot_v: f32) -> vec3f {
    let focal_pixels = 0.5 * view.size.y / length(view.up);
    let along = (hit - pixel) / max(distance(hit, pixel), 1.0);
    // It sharpens towards where the two touch.
    let reach = min(1.5 * alpha * focal_pixels, 0.8 * distance(hit, pixel));
    if reach < 1.0 || !is_temporal() {
        return textureLoad(lit, vec2u(hit), 0).rgb;
    }
    let noise = interleaved_gradient_noise(pixel.yx, view.noise_frame);
    var sum = vec3f(0.0);
    for (var tap = noise; tap < TAPS; tap += 1.0) {
        let spread = vec2f(2.0 * tap / TAPS - 1.0, (fract(2.618 * tap) - 0.5) * n_dot_v);
        let place = hit + reach * (along * spread.x * (0.4 + 0.6 * abs(spread.x)) + vec2f(-along.y, along.x) * spread.y);
        sum += textureLoad(lit, vec2u(clamp_to_screen(vec3f(place, 0.0))), 0).rgb;
    }
    return sum / TAPS;
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let own = textureLoad(lit, vec2u(pixel.xy), 0);
    let roughness = textureLoad(gbuffer_material, vec2u(pixel.xy), 0).x;
    if roughness >= view.roughest_reflection {
        return own;
    }
    let depth = load_depth(pixel.xy);
    if depth == 0.0 {
        return own;
    }
    let surface = load_surface(pixel.xy);
    let position = relative_position(pixel.xy, linear_depth(depth));
    let direction = view_direction(pixel.xy);
    let n_dot_v = clamped_n_dot_v(surface, direction);
    let reflectance = specular_albedo(surface, n_dot_v);
    let worth = max(saturate(2.0 * luminance(reflectance) / FAINTEST - 2.0), 1.0 - smoothstep(0.14, 0.28, roughness));
    if worth == 0.0 {
        return own;
    }
    let hit = trace_screen_ray(pixel.xy, position, reflect(direction, surface.normal));
    let share = hit.z * worth * (1.0 - smoothstep(0.5, 1.0, roughness / view.roughest_reflection));
    if share == 0.0 {
        return own;
    }
    let indirect = specular_indirect(upsample_indirect(indirect_light, pixel.xy, linear_depth(depth)), roughness);
    let change = blurred_hit(pixel.xy, hit.xy, roughness * roughness, n_dot_v) - indirect * sky_specular(surface, direction, fog_optical_depth(view.altitude + position.y));
    return vec4f(clamp_to_half(own.rgb + change * share * reflectance * haze_along(direction, position).a), own.a);
}
