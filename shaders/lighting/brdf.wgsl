// The BRDF: Lambert diffuse under a Cook-Torrance specular lobe with the GGX distribution.

#import rainshadow::common::math::PI
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, Surface, f0_of_dielectric}

fn f0_of_surface(surface: Surface) -> vec3f {
    return mix(vec3f(f0_of_dielectric(surface.flags)), surface.albedo, surface.metallic);
}

// (1 - cosine)⁵
fn schlick_weight(cosine: f32) -> f32 {
    let squared = (1.0 - cosine) * (1.0 - cosine);
    return squared * squared * (1.0 - cosine);
}

// The normal distribution (Walter et al. 2007). `alpha` is the square of the roughness.
fn D_GGX(n_dot_h: f32, alpha: f32) -> f32 {
    let k = alpha / (1.0 + n_dot_h * n_dot_h * (alpha * alpha - 1.0));
    return k * k / PI;
}

// Smith's height-correlated masking over 4 (n·l)(n·v), by Hammon's (2017) fit.
fn V_SmithGGXCorrelated(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
    return 0.5 / mix(2.0 * n_dot_l * n_dot_v, n_dot_l + n_dot_v, alpha);
}

// Fresnel reflectance (Schlick 1994).
fn F_Schlick(f0: vec3f, f90: vec3f, v_dot_h: f32) -> vec3f {
    return mix(f0, f90, schlick_weight(v_dot_h));
}

// The share of light from all around that the microfacets reflect: Schlick's Fresnel term, with
// its rise at grazing angles damped by roughness (Lagarde 2011).
fn specular_albedo(surface: Surface, n_dot_v: f32) -> vec3f {
    let f0 = f0_of_surface(surface);
    let smoothness = 1.0 - surface.roughness;
    return f0 + max(smoothness * smoothness - f0, vec3f(0.0)) * schlick_weight(n_dot_v);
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

    // Rough ground shadows its own glints, so it does not turn to a mirror against the light.
    let f0 = f0_of_surface(surface);
    let f90 = max(vec3f(1.0 - surface.roughness), f0);
    let D = D_GGX(n_dot_h, alpha);
    let V = V_SmithGGXCorrelated(n_dot_v, n_dot_l, alpha);
    let F = F_Schlick(f0, f90, saturate(dot(halfway, to_eye)));
    // Leaves face every way within their crown, so few of them glint at once.
    let glint = select(1.0, 0.35, (surface.flags & FLAG_FOLIAGE) != 0u);
    return (diffuse_albedo(surface, n_dot_v) / PI + glint * D * V * F) * n_dot_l;
}

// The cosine of the angle to the eye. A bump can face away from it and still be seen. A leaf has
// its crown's normal, which says nothing of how it glances.
fn clamped_n_dot_v(surface: Surface, direction: vec3f) -> f32 {
    return clamp(dot(surface.normal, -direction), select(0.05, 0.5, (surface.flags & FLAG_FOLIAGE) != 0u), 1.0);
}

// Light is yellowed by its passage.
const LEAF_TRANSMITS: vec3f = vec3f(0.8, 0.85, 0.35);

// The radiance that comes through a leaf for each unit of illuminance: most where the light is behind it,
// and more again in a lobe around the light (Barré-Brisebois and Bouchard 2011).
fn leaf_transmission(surface: Surface, direction: vec3f, to_light: vec3f) -> vec3f {
    let against = saturate(dot(direction, to_light));
    let lobe = against * against * (0.35 + 0.65 * against * against);
    // What is dark is thick, as needles are.
    let thinness = saturate(9.0 * surface.albedo.g - 0.1);
    return surface.albedo * LEAF_TRANSMITS * thinness * (0.4 * max(0.7 - dot(surface.normal, to_light), 0.0) + 0.55 * lobe) / PI;
}

// The metres that light gets into foliage by passing from leaf to leaf. A crown is known by its occlusion.
fn leaf_scattering_depth(surface: Surface) -> f32 {
    return 0.4 + 2.0 * saturate(3.0 - 6.0 * surface.relief);
}
