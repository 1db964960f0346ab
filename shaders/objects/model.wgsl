// A model's vertices and its glTF metallic-roughness material, for every pass that draws objects.

#import rainshadow::common::math::srgb_to_linear
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::gbuffer::surface::{SPECULAR_USUAL, Surface, with_baked_visibility}
#import rainshadow::objects::instance::{ObjectInstance, ROLE_MOVER}

struct ModelVertex {
    @location(0) position: vec3f,
    // Zero for flat shading.
    @location(1) normal: vec3f,
    // Zero to take it from the texture coordinates.
    @location(2) tangent: vec4f,
    // Two sets.
    @location(3) uvs: vec4f,
    @location(4) colour: vec4f,
}

// An HLOD proxy stands for many far objects, so its vertices carry their flags and materials.
struct ProxyVertex {
    // Across its bounds, and the flags.
    @location(0) position: vec4u,
    // sRGB, and roughness.
    @location(1) colour: vec4f,
}

struct ObjectVaryings {
    // The forward pass must find exactly the depth that the G-buffer pass wrote.
    @builtin(position) @invariant position: vec4f,
    @location(0) relative: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) colour: vec4f,
    // Metres moved since the last frame, and whether it is a mover.
    @location(5) moved: vec4f,
    @location(6) @interpolate(flat) flags: u32,
    @location(7) @interpolate(flat) ground_blend: f32,
    @location(8) @interpolate(flat) dither: vec2f,
    @location(9) @interpolate(flat) emission: vec3f,
}

// Takes either set of texture coordinates, through a texture transform.
struct UvTransform {
    u: vec4f,
    v: vec4f,
    offset: vec2f,
}

struct PbrMaterial {
    colour: vec4f,
    emission: vec3f,
    cutoff: f32,
    metallic: f32,
    roughness: f32,
    // Zero if there is no normal map.
    normal_scale: f32,
    is_blended: u32,
    // For the five maps, in the order of their bindings.
    uv_transforms: array<UvTransform, 5>,
    // Zero if there is no occlusion map.
    occlusion_strength: f32,
    is_lit_at_night: u32,
    has_colour_map: u32,
    has_rough_metal_map: u32,
}

@group(1) @binding(0) var<uniform> material: PbrMaterial;
@group(1) @binding(1) var colour_map: texture_2d<f32>;
@group(1) @binding(2) var rough_metal_map: texture_2d<f32>;
@group(1) @binding(3) var normal_map: texture_2d<f32>;
@group(1) @binding(4) var emission_map: texture_2d<f32>;
@group(1) @binding(5) var occlusion_map: texture_2d<f32>;
@group(1) @binding(6) var colour_sampler: sampler;
@group(1) @binding(7) var rough_metal_sampler: sampler;
@group(1) @binding(8) var normal_sampler: sampler;
@group(1) @binding(9) var emission_sampler: sampler;
@group(1) @binding(10) var occlusion_sampler: sampler;

// The camera's passes set this to `upscaling_mip_bias`. Others leave it at 0.
var<private> mip_bias: f32;

fn transform_vertex(in: ModelVertex, instance: ObjectInstance, clip_from_relative: mat4x4f) -> ObjectVaryings {
    let point = vec4f(in.position, 1.0);
    let relative = point * instance.rows;
    let moved = relative - point * instance.previous_rows;
    // Scaled to about one, so that a tiny or a huge model's cofactors stay within range.
    let linear = mat3x3f(instance.rows[0].xyz, instance.rows[1].xyz, instance.rows[2].xyz);
    let axes = transpose(linear) * (1.0 / length(abs(linear[0]) + abs(linear[1]) + abs(linear[2])));
    let handedness = sign(determinant(axes));
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return ObjectVaryings(
        clip_from_relative * vec4f(relative, 1.0),
        relative,
        normalize_or(cofactors * in.normal * handedness, vec3f(0.0)),
        vec4f(normalize_or(axes * in.tangent.xyz, vec3f(0.0)), in.tangent.w * handedness),
        in.uvs,
        in.colour * vec4f(instance.tint, 1.0),
        vec4f(moved, f32((instance.roles & ROLE_MOVER) != 0u || any(moved != vec3f(0.0)))),
        instance.flags,
        instance.ground_blend,
        instance.dither,
        instance.emission,
    );
}

fn transform_proxy_vertex(in: ProxyVertex, instance: ObjectInstance, clip_from_relative: mat4x4f) -> ObjectVaryings {
    let colour = vec4f(srgb_to_linear(in.colour.rgb), in.colour.a);
    let flat = ModelVertex(vec3f(in.position.xyz) / 65535.0, vec3f(0.0), vec4f(0.0), vec4f(0.0), colour);
    var out = transform_vertex(flat, instance, clip_from_relative);
    out.flags = in.position.w;
    return out;
}

// For what borrows a model's material and is no object, as a plant does.
fn plain_varyings(position: vec4f, relative: vec3f, normal: vec3f, uvs: vec4f, colour: vec4f) -> ObjectVaryings {
    return ObjectVaryings(position, relative, normal, vec4f(0.0), uvs, colour, vec4f(0.0), 0u, 0.0, vec2f(0.0, 1.0), vec3f(0.0));
}

fn is_dithered_out(in: ObjectVaryings, frame: u32) -> bool {
    let noise = interleaved_gradient_noise(in.position.xy, frame);
    return noise < in.dither.x || noise >= in.dither.y;
}

// With neither FADE nor CUT_OUT it holds no `discard`, which would turn off the early depth test.
fn discard_if_unseen(in: ObjectVaryings, alpha: f32, frame: u32) {
#ifdef FADE
    if is_dithered_out(in, frame) {
        discard;
    }
#endif
#ifdef CUT_OUT
    if alpha < material.cutoff {
        discard;
    }
#endif
}

fn proxy_surface(in: ObjectVaryings) -> Surface {
    let normal = normalize_or(cross(dpdy(in.relative), dpdx(in.relative)), vec3f(0.0, 1.0, 0.0));
    return Surface(in.colour.rgb, in.colour.a, normal, 0.0, 0.5, SPECULAR_USUAL | in.flags);
}

fn normalize_or(v: vec3f, otherwise: vec3f) -> vec3f {
    return select(otherwise, normalize(v), dot(v, v) > 1e-36);
}

fn map_uv(index: u32, in: ObjectVaryings) -> vec2f {
    let transform = material.uv_transforms[index];
    return vec2f(dot(transform.u, in.uvs), dot(transform.v, in.uvs)) + transform.offset;
}

fn base_colour(in: ObjectVaryings) -> vec4f {
    if material.has_colour_map == 0u {
        return material.colour * in.colour;
    }
    return textureSampleBias(colour_map, colour_sampler, map_uv(0u, in), mip_bias) * material.colour * in.colour;
}

fn emissive_colour(in: ObjectVaryings) -> vec3f {
    return textureSampleBias(emission_map, emission_sampler, map_uv(3u, in), mip_bias).rgb * material.emission;
}

fn shading_normal(in: ObjectVaryings, is_front: bool) -> vec3f {
    // The back of a surface has the normals of its front, reversed.
    let side = select(-1.0, 1.0, is_front);
    let dx = dpdx(in.relative);
    let dy = dpdy(in.relative);
    let normal = normalize_or(in.normal, normalize_or(cross(dy, dx), vec3f(0.0, 1.0, 0.0)) * side);
    if material.normal_scale == 0.0 {
        return normal * side;
    }
    let uv = map_uv(2u, in);
    let texel = (textureSampleBias(normal_map, normal_sampler, uv, mip_bias).xy * 255.0 - 128.0) / 127.0;

    // With no tangents, the image's right and up come from how its coordinates change (Schüler 2013).
    let uv_dx = dpdx(uv);
    let uv_dy = dpdy(uv);
    let winding = sign(uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x);
    var right = (dx * uv_dy.y - dy * uv_dx.y) * winding;
    var up = (dx * uv_dy.x - dy * uv_dx.x) * winding;
    if in.tangent.w != 0.0 {
        right = in.tangent.xyz;
        up = cross(normal, right) * sign(in.tangent.w);
    }
    let along = mat2x3f(normalize_or(right - normal * dot(normal, right), vec3f(0.0)), normalize_or(up - normal * dot(normal, up), vec3f(0.0)));
    return normalize(along * texel * material.normal_scale + normal * sqrt(max(1.0 - dot(texel, texel), 0.01))) * side;
}

fn object_surface(in: ObjectVaryings, albedo: vec3f, is_front: bool) -> Surface {
    var rough_metal = vec2f(1.0);
    if material.has_rough_metal_map != 0u {
        rough_metal = textureSampleBias(rough_metal_map, rough_metal_sampler, map_uv(1u, in), mip_bias).xy;
    }
    let factors = saturate(rough_metal * vec2f(material.roughness, material.metallic));
    let surface = Surface(saturate(albedo), factors.x, shading_normal(in, is_front), factors.y, 0.5, SPECULAR_USUAL | in.flags);
    if material.occlusion_strength == 0.0 {
        return surface;
    }
    let visibility = textureSampleBias(occlusion_map, occlusion_sampler, map_uv(4u, in), mip_bias).x;
    return with_baked_visibility(surface, mix(1.0, visibility, material.occlusion_strength));
}
