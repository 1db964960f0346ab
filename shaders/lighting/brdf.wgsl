// How a surface reflects light: Lambert under GGX microfacets.

#import rainshadow::common::math::PI
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, Surface, specular_reflectance}

fn head_on_reflectance(surface: Surface) -> vec3f {
    return mix(vec3f(specular_reflectance(surface.flags)), surface.albedo, surface.metallic);
}

// (1 - cosine)⁵
fn schlick_rise(cosine: f32) -> f32 {
    let squared = (1.0 - cosine) * (1.0 - cosine);
    return squared * squared * (1.0 - cosine);
}

// The share of light from all around that the microfacets reflect: Schlick's Fresnel term, with
// its rise at grazing angles damped by roughness (Lagarde 2011).
fn specular_albedo(surface: Surface, n_dot_v: f32) -> vec3f {
    let head_on = head_on_reflectance(surface);
    let smoothness = 1.0 - surface.roughness;
    return head_on + max(smoothness * smoothness - head_on, vec3f(0.0)) * schlick_rise(n_dot_v);
}

fn diffuse_albedo(surface: Surface, n_dot_v: f32) -> vec3f {
    return surface.albedo * (1.0 - surface.metallic) * (1.0 - specular_albedo(surface, n_dot_v));
}

// The radiance towards `to_eye` for each unit of illuminance from `to_light`.
fn reflect_direct(surface: Surface, to_eye: vec3f, n_dot_v: f32, to_light: vec3f) -> vec3f {
    let halfway = normalize(to_eye + to_light);
    let n_dot_l = saturate(dot(surface.normal, to_light));
    let n_dot_h = saturate(dot(surface.normal, halfway));
    let alpha = max(surface.roughness * surface.roughness, 0.004);

    let spread = alpha / (1.0 + n_dot_h * n_dot_h * (alpha * alpha - 1.0));
    let distribution = spread * spread / PI;
    // Hammon's (2017) fit to Smith's height-correlated masking.
    let visibility = 0.5 / mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
    // Rough ground shadows its own glints, so it does not turn to a mirror against the light.
    let head_on = head_on_reflectance(surface);
    let grazing = max(vec3f(1.0 - surface.roughness), head_on);
    let fresnel = mix(head_on, grazing, schlick_rise(saturate(dot(halfway, to_eye))));
    // Leaves face every way within their crown, so few of them glint at once.
    let glint = select(1.0, 0.35, (surface.flags & FLAG_FOLIAGE) != 0u);
    return (diffuse_albedo(surface, n_dot_v) / PI + glint * distribution * visibility * fresnel) * n_dot_l;
}

// The cosine of the angle to the eye. A bump can face away from it and still be seen. A leaf has
// its crown's normal, which says nothing of how it glances.
fn facing(surface: Surface, direction: vec3f) -> f32 {
    return clamp(dot(surface.normal, -direction), select(0.05, 0.5, (surface.flags & FLAG_FOLIAGE) != 0u), 1.0);
}

// Light is yellowed by its passage.
const LEAF_TRANSMITS: vec3f = vec3f(0.8, 0.85, 0.35);

// The radiance that comes through a leaf for each unit of illuminance.
fn through_leaf(surface: Surface, direction: vec3f, to_light: vec3f) -> vec3f {
    let against = saturate(dot(direction, to_light));
    return surface.albedo * LEAF_TRANSMITS * (0.3 * saturate(0.4 - dot(surface.normal, to_light)) + 0.3 * against * against * against) / PI;
}
