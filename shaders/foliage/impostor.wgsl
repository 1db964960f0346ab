// Billboard impostors: far plants, each as one quad that shows the nearest view in its atlas.
//
//   DEPTH  for a shadow map, in which the quad shows the view from the light

#import rainshadow::common::math::quad_corner
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::foliage::impostor_views::{VIEWS, VIEW_ANGLES, view_axes, view_extent}
#import rainshadow::foliage::plant::{IMPOSTOR, batches, dither_range, foliage, load_plant, plant_tint, wind_lean}
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, GBufferOutput, SPECULAR_USUAL, Surface, pack_surface}
#ifdef DEPTH
#import rainshadow::depth::projection::clip_from_relative
#else
#import rainshadow::common::view::view
#endif

@group(1) @binding(0) var albedo_atlas: texture_2d<f32>;
@group(1) @binding(1) var normal_atlas: texture_2d<f32>;
@group(1) @binding(2) var atlas_sampler: sampler;

struct Quad {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // The column, with a fraction; the row; the mip; and the coverage that counts as solid.
    @location(1) @interpolate(flat) lookup: vec4f,
    @location(2) @interpolate(flat) tint: vec3f,
    // The plant's X axis, and the end of its dither.
    @location(3) @interpolate(flat) across: vec4f,
    @location(4) @interpolate(flat) up: vec3f,
    // The ground's colour, and the share that it has.
    @location(5) @interpolate(flat) ground: vec4f,
    // In a shadow map: the depth of a level plane just above the foot.
    @location(6) floor_depth: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(5) instance: vec3u) -> Quad {
    let plant = load_plant(instance.x & 0x3FFFFFFFu);
    let cylinder = batches[plant.batch].cylinder * plant.scale;
    let centre = plant.foot + plant.frame[1] * cylinder.y;
#ifdef DEPTH
    let projection = clip_from_relative;
    let towards = normalize(transpose(projection)[2].xyz);
    // The shadow starts a little behind the trunk, and the quad that it falls on stands at the
    // crown's face. So a tree is lit from the front, half lit from the side and dark from behind.
    let forward = -0.1 * cylinder.x;
#else
    let projection = view.clip_from_relative;
    let towards = select(-normalize(centre), -view.forward, view.is_orthographic != 0u);
    let forward = 0.35 * cylinder.x;
#endif
    let eye = towards * plant.frame;
    let angles = vec2f(atan2(eye.x, eye.z + 1e-6), asin(clamp(eye.y, -1.0, 1.0)));
    let row = clamp(floor(angles.y / VIEW_ANGLES.y + 0.35 + 0.3 * plant.random.x), 0.0, VIEWS.y - 1.0);
    let extent = view_extent(cylinder, row * VIEW_ANGLES.y);
    let pixel = dot(batches[plant.batch].pixel, vec2f(plant.distance, 1.0));
    let pixels = 2.0 * sqrt(extent.x * extent.y) / pixel;
    let mip = max(log2(f32(textureDimensions(albedo_atlas).x) / (VIEWS.x * pixels)), 0.0);
    let corner = quad_corner(index);
    var offset = plant.frame * (view_axes(angles) * vec3f((corner * 2.0 - 1.0) * extent, 0.0));
    var floor_depth = 0.0;
#ifdef DEPTH
    // Facing a high sun, the quad would cut a tall crown in two and blacken its lower half. So it
    // slides along the light onto the plane that divides an ellipsoid into its lit and dark sides,
    // but for what would then be under the ground.
    let rise = (corner.y * 2.0 - 1.0) * extent.y;
    let to_floor = (-0.85 * cylinder.z - rise * cos(angles.y)) / max(eye.y, 0.3);
    floor_depth = (projection * vec4f(centre + offset + towards * to_floor, 1.0)).z;
    let seen = cylinder.xz * vec2f(eye.y, cos(angles.y));
    let stretch = max(cylinder.z * cylinder.z - cylinder.x * cylinder.x, 0.0);
    offset += towards * rise * stretch * eye.y * cos(angles.y) / dot(seen, seen);
#else
    offset += wind_lean(plant, foliage.seconds.x) * corner.y * 1.6 * cylinder.z * cos(angles.y);
    // Far off, mips lose the trunk and coarse ground cuts under ridges. Reaching down closes the gap.
    offset -= plant.frame[1] * (1.0 - corner.y) * min(3.0 * pixel, 0.8 * cylinder.z) * saturate(mip - 2.0) * cos(angles.y);
    // Coming nearer must not make it larger.
    offset *= select(1.0 - forward / max(length(centre), 2.0 * forward), 1.0, view.is_orthographic != 0u);
#endif

    // A fixed threshold would thin a sparse crown to nothing as its mips blur.
    let solid = mix(0.5, 0.2 + 0.35 * plant.random.y, saturate(mip / 3.0));
    return Quad(
        projection * vec4f(centre + offset + towards * forward, 1.0),
        vec2f(corner.x, 1.0 - corner.y),
        vec4f(angles.x / VIEW_ANGLES.x + VIEWS.x, row, mip, solid),
        plant_tint(plant),
        vec4f(plant.frame[0], dither_range(plant, IMPOSTOR).y),
        plant.frame[1],
        unpack4x8unorm(instance.y) * unpack4x8unorm(instance.y),
        floor_depth,
    );
}

// Around the change from one column to the next, `noise` dithers the two.
fn atlas_uv(in: Quad, noise: f32) -> vec2f {
    return (vec2f(floor(in.lookup.x + 0.42 + 0.16 * noise) % VIEWS.x, in.lookup.y) + in.uv) / VIEWS;
}

#ifdef DEPTH
@fragment
fn fragment(in: Quad) -> @builtin(frag_depth) f32 {
    if textureSampleLevel(albedo_atlas, atlas_sampler, atlas_uv(in, 0.5), in.lookup.z).a < in.lookup.w {
        discard;
    }
    return max(in.position.z, in.floor_depth);
}
#else
@fragment
fn fragment(in: Quad) -> GBufferOutput {
    let noise = interleaved_gradient_noise(in.position.xy, view.noise_frame);
    let uv = atlas_uv(in, noise);
    let albedo = textureSampleLevel(albedo_atlas, atlas_sampler, uv, in.lookup.z);
    if albedo.a < in.lookup.w || noise >= in.across.w {
        discard;
    }
    let stored = textureSampleLevel(normal_atlas, atlas_sampler, uv, in.lookup.z) / albedo.a;
    let normal = mat3x3f(in.across.xyz, in.up, cross(in.across.xyz, in.up)) * normalize(stored.xyz * 2.0 - 0.999);
    let flags = SPECULAR_USUAL | select(0u, FLAG_FOLIAGE, stored.a > 0.5);
    return pack_surface(Surface(saturate(mix(albedo.rgb / albedo.a * in.tint, in.ground.rgb, in.ground.a)), 0.8, normal, 0.0, 0.5, flags), 0u);
}
#endif
