// Plants as instanced meshes, with wind in the vertex stage and a dithered LOD cross-fade.
//
//   DEPTH    for a shadow map, in which only the plants near the camera move
//   LEAF     the submesh is leaves or blades
//   DISCARD  it is cut out, or dithered into another level
//   MAPS     its material has more maps than that of its colour

#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::foliage::crown::{in_crown, leaf_bending}
#import rainshadow::foliage::instance::{PlantInstance, from_logarithms, instance_frame}
#import rainshadow::foliage::plant::foliage
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, GBufferOutput, SPECULAR_USUAL, Surface, pack_motion, pack_surface}
#import rainshadow::objects::model::{ModelVertex, ObjectVaryings, base_colour, material, mip_bias, normalize_or, object_surface, plain_varyings}
#ifdef DEPTH
#import rainshadow::depth::projection::clip_from_relative
#else
#import rainshadow::common::view::{previous_pixel, upscaling_mip_bias, view, view_direction}
#endif

struct PlantVaryings {
    @builtin(position) position: vec4f,
    @location(0) relative: vec3f,
    @location(1) normal: vec3f,
    @location(2) uvs: vec4f,
    @location(3) colour: vec4f,
    // The ground's colour, and the share that it has.
    @location(4) ground: vec4f,
    @location(5) motion: vec2f,
    // The range of the dither, and whether the normals hold for both sides.
    @location(6) @interpolate(flat) dither_and_crown: vec3f,
    @location(7) openness: vec4f,
}

// The plant bends as a beam does, and its leaves flutter besides.
fn wind_displacement(lean: vec2f, offset: vec3f, rise: f32, seconds: f32) -> vec3f {
    var moved = vec3f(lean.x, -0.5 * dot(lean, lean), lean.y) * rise * max(offset.y, 0.0);
#ifdef LEAF
    const FLUTTER = 2.0 * 3.14159265 * 1.25;
    moved += length(lean) * 0.22 * length(offset.xz) * rise * sin(FLUTTER * seconds + 2.0 * offset.yzx + 3.0 * offset.zxy);
#endif
    return moved;
}

// The plant curves over in the direction of the push, and keeps its length.
fn trample_displacement(push: vec2f, offset: vec3f, rise: f32) -> vec3f {
    const FLAT_RADIANS = 1.35;
    let strength = length(push);
    let angle = FLAT_RADIANS * strength * (0.75 + 0.25 * rise);
    let along = push / max(strength, 1e-6) * sin(angle);
    return vec3f(along.x, cos(angle) - 1.0, along.y) * max(offset.y, 0.0);
}

@vertex
fn vertex(in: ModelVertex, plant: PlantInstance) -> PlantVaryings {
    let frame = instance_frame(plant);
    let offset = frame * in.position * plant.foot_and_scale.w;
    let tint_and_top = from_logarithms(plant.tint_and_top);
    let rise = saturate(in.position.y / tint_and_top.w);
    var standing = plant.foot_and_scale.xyz + offset;
    if any(plant.push_and_dither.xy != vec2f(0.0)) {
        standing += trample_displacement(plant.push_and_dither.xy, offset, rise);
    }
    var out: PlantVaryings;
    out.relative = standing;
    if any(plant.lean != vec4f(0.0)) {
        out.relative += wind_displacement(plant.lean.xy, offset, rise, foliage.seconds.x);
#ifndef DEPTH
        let previous = standing + wind_displacement(plant.lean.zw, offset, rise, foliage.seconds.y);
        out.motion = clamp(previous_pixel(out.relative) - previous_pixel(previous), vec2f(-64.0), vec2f(64.0));
#endif
    }
#ifdef DEPTH
    out.position = clip_from_relative * vec4f(out.relative, 1.0);
#else
    out.position = view.clip_from_relative * vec4f(out.relative, 1.0);
#endif
    // Its roots are in shade and its tips in the light, until it is about to melt into the ground.
    let contrast = plant.up.w;
    out.ground = vec4f(plant.ground.rgb * (1.0 + contrast * (0.95 * sqrt(rise) - 0.55)) * mix(vec3f(1.0), tint_and_top.rgb, contrast), plant.ground.a);
    out.normal = frame * in.normal;
    out.uvs = in.uvs;
    out.colour = in.colour * vec4f(tint_and_top.rgb, 1.0);
    out.dither_and_crown = vec3f(plant.push_and_dither.zw, plant.across.w);
    // A plant's model keeps it in place of a tangent.
    out.openness = vec4f(frame * in.tangent.xyz, in.tangent.w);
    return out;
}

fn as_object(in: PlantVaryings) -> ObjectVaryings {
    return plain_varyings(in.position, in.relative, in.normal, in.uvs, in.colour);
}

#ifdef DEPTH
@fragment
fn fragment(in: PlantVaryings) {
    if base_colour(as_object(in)).a < material.cutoff {
        discard;
    }
}
#else
@fragment
fn fragment(in: PlantVaryings, @builtin(front_facing) is_front: bool) -> GBufferOutput {
    mip_bias = upscaling_mip_bias();
    let colour = base_colour(as_object(in));
    let albedo = saturate(mix(colour.rgb, in.ground.rgb, in.ground.a));
    let is_outside = is_front || in.dither_and_crown.z > 0.0;
    // Some drivers leave derivatives undefined once a neighbour has discarded.
    let face = normalize_or(cross(dpdy(in.relative), dpdx(in.relative)), vec3f(0.0, 1.0, 0.0));
#ifdef MAPS
    var surface = object_surface(as_object(in), albedo, is_outside);
#endif
#ifdef DISCARD
    let noise = interleaved_gradient_noise(in.position.xy, view.noise_frame);
    // A card seen edge-on would smear its leaves into a streak, so it thins away.
    let frontal = abs(dot(face, view_direction(in.position.xy)));
    if colour.a * saturate(0.3 + 3.0 * frontal) < material.cutoff || noise < in.dither_and_crown.x || noise >= in.dither_and_crown.y {
        discard;
    }
#endif
#ifndef MAPS
    let normal = normalize_or(in.normal * select(-1.0, 1.0, is_outside), face);
    var surface = Surface(albedo, saturate(material.roughness), normal, saturate(material.metallic), 0.5, SPECULAR_USUAL);
#endif
#ifdef LEAF
    surface = in_crown(surface, in.openness, leaf_bending(in.dither_and_crown.z > 0.0));
    surface.flags |= FLAG_FOLIAGE;
#else
    surface = in_crown(surface, in.openness, 0.0);
#endif
    var out = pack_surface(surface, 0u);
    out.motion = pack_motion(in.motion, false);
    return out;
}
#endif
