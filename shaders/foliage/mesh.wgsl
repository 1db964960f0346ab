// Plants as instanced meshes, with wind in the vertex stage and a dithered LOD cross-fade.
//
//   DEPTH    for a shadow map, in which only the plants near the camera move
//   LEAF     the submesh is leaves or blades
//   DISCARD  it is cut out, or dithered into another level

#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::foliage::plant::{Plant, batches, dither_range, foliage, load_plant, plant_tint, wind_lean}
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, GBufferOutput, pack_motion, pack_surface}
#import rainshadow::objects::model::{ModelVertex, ObjectVaryings, base_colour, material, object_surface, plain_varyings}
#ifdef DEPTH
#import rainshadow::depth::projection::clip_from_relative
#else
#import rainshadow::common::view::{previous_pixel, view, view_direction}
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
}

// The plant bends as a beam does, and its leaves flutter besides.
fn wind_displacement(plant: Plant, offset: vec3f, rise: f32, seconds: f32) -> vec3f {
    let lean = wind_lean(plant, seconds);
    var moved = (lean - vec3f(0.0, 0.5 * dot(lean, lean), 0.0)) * rise * max(offset.y, 0.0);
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

// The instance is a `ListedPlant`.
@vertex
fn vertex(in: ModelVertex, @location(5) instance: vec3u) -> PlantVaryings {
    let plant = load_plant(instance.x & 0x3FFFFFFFu);
    let cylinder = batches[plant.batch].cylinder;
    let offset = plant.frame * in.position * plant.scale;
    let rise = saturate(in.position.y / (cylinder.y + cylinder.z));
    var out: PlantVaryings;
    out.relative = plant.foot + offset;
    if instance.z != 0u {
        out.relative += trample_displacement(unpack2x16snorm(instance.z), offset, rise);
    }
#ifdef DEPTH
    let zone = batches[plant.batch].sway_zone;
    if zone.w > 0.0 {
        // It dies away towards the plants whose shadows are kept.
        let share = saturate(3.0 - 3.0 * distance(plant.foot, zone.xyz) / zone.w);
        out.relative += wind_displacement(plant, offset, rise, foliage.seconds.x) * share;
    }
    out.position = clip_from_relative * vec4f(out.relative, 1.0);
#else
    if batches[plant.batch].sway > 0.0 {
        let previous = out.relative + wind_displacement(plant, offset, rise, foliage.seconds.y);
        out.relative += wind_displacement(plant, offset, rise, foliage.seconds.x);
        out.motion = clamp(previous_pixel(out.relative) - previous_pixel(previous), vec2f(-64.0), vec2f(64.0));
    }
    out.position = view.clip_from_relative * vec4f(out.relative, 1.0);
#endif
    let ground = unpack4x8unorm(instance.y) * unpack4x8unorm(instance.y);
    // Its roots are in shade and its tips in the light, until it is about to melt into the ground.
    let contrast = saturate(1.2 - plant.distance / batches[plant.batch].reach);
    out.ground = vec4f(ground.rgb * (1.0 + contrast * (0.95 * sqrt(rise) - 0.55)) * mix(vec3f(1.0), plant_tint(plant), contrast), ground.a);
    out.normal = plant.frame * in.normal;
    out.uvs = in.uvs;
    out.colour = in.colour * vec4f(plant_tint(plant), 1.0);
    out.dither_and_crown = vec3f(dither_range(plant, instance.x >> 30u), f32(batches[plant.batch].has_crown_normals));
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
    let colour = base_colour(as_object(in));
    // It takes derivatives, which some drivers leave undefined once a neighbour has discarded.
    var surface = object_surface(as_object(in), mix(colour.rgb, in.ground.rgb, in.ground.a), is_front || in.dither_and_crown.z > 0.0);
#ifdef DISCARD
    let noise = interleaved_gradient_noise(in.position.xy, view.noise_frame);
    // A card seen edge-on would smear its leaves into a streak, so it thins away.
    let face = cross(dpdx(in.relative), dpdy(in.relative));
    let frontal = abs(dot(face, view_direction(in.position.xy))) * inverseSqrt(max(dot(face, face), 1e-30));
    if colour.a * saturate(0.3 + 3.0 * frontal) < material.cutoff || noise < in.dither_and_crown.x || noise >= in.dither_and_crown.y {
        discard;
    }
#endif
#ifdef LEAF
    surface.flags |= FLAG_FOLIAGE;
#endif
    var out = pack_surface(surface, 0u);
    out.motion = pack_motion(in.motion, false);
    return out;
}
#endif
