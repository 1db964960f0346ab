// Billboard impostors: far plants, each as one quad that shows the nearest view in its atlas.
//
//   DEPTH   for a shadow map, in which the quad shows the view from the light
//   RELIEF  each pixel has the depth of what it shows, as in Schaufler's (1997) nailboards

#import rainshadow::common::math::quad_corner
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::foliage::impostor_views::{VIEWS, VIEW_ANGLES, contour_slope, view_axes, view_extent}
#import rainshadow::foliage::plant::{IMPOSTOR, batches, dither_range, impostor_relief, load_plant, plant_tint}
#import rainshadow::foliage::strips::{StripVertex, lists, strip_corner}
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, SPECULAR_USUAL, Surface, pack_surface, with_baked_visibility}
#ifdef DEPTH
#import rainshadow::depth::projection::clip_from_relative
#else
#import rainshadow::common::view::view
#endif

@group(1) @binding(0) var albedo_atlas: texture_2d<f32>;
@group(1) @binding(1) var normal_atlas: texture_2d<f32>;
@group(1) @binding(2) var relief_atlas: texture_2d<f32>;
@group(1) @binding(3) var atlas_sampler: sampler;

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
    // In a shadow map: the depth of a level plane just above the foot. Else how far the contour's plane is before the quad.
    @location(6) plane: f32,
#ifdef RELIEF
    // What a metre towards the eye adds to clip space's Z and W, and the metres of the atlas's depths.
    @location(7) @interpolate(flat) relief: vec3f,
#endif
}

@vertex
fn vertex(in: StripVertex) -> Quad {
    let strip = strip_corner(in, 1u);
    // The plant's number, the ground's colour and the wind's lean.
    let entry = lists[strip.entry];
    let plant = load_plant(entry.x);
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
    let corner = quad_corner(strip.corner);
    var offset = plant.frame * (view_axes(angles) * vec3f((corner * 2.0 - 1.0) * extent, 0.0));
    let rise = (corner.y * 2.0 - 1.0) * extent.y;
    let contour = rise * contour_slope(cylinder, angles.y);
#ifdef DEPTH
    // Facing a high sun, the quad would cut a tall crown in two and blacken its lower half. So it
    // slides along the light onto the plane that divides an ellipsoid into its lit and dark sides,
    // but for what would then be under the ground.
    let to_floor = (-0.85 * cylinder.z - rise * cos(angles.y)) / max(eye.y, 0.3);
    let plane = (projection * vec4f(centre + offset + towards * to_floor, 1.0)).z;
    offset += towards * contour;
#else
    // Filtering sinks the outer leaves among the inner ones.
    let plane = contour + 0.06 * cylinder.x - forward;
    let lean = unpack2x16snorm(entry.z);
    offset += vec3f(lean.x, 0.0, lean.y) * corner.y * 1.6 * cylinder.z * cos(angles.y);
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
        unpack4x8unorm(entry.y) * unpack4x8unorm(entry.y),
        plane,
#ifdef RELIEF
        vec3f((projection * vec4f(towards, 0.0)).zw * impostor_relief(plant), length(cylinder.xz)),
#endif
    );
}

// Around the change from one column to the next, `noise` dithers the two.
fn atlas_uv(in: Quad, noise: f32) -> vec2f {
    return (vec2f(floor(in.lookup.x + 0.42 + 0.16 * noise) % VIEWS.x, in.lookup.y) + in.uv) / VIEWS;
}

#ifdef RELIEF
// The depth of what a texel shows, where the contour's plane is some metres before the quad.
fn depth_in_relief(in: Quad, stored: f32, plane: f32) -> f32 {
    let nearer = in.relief.xy * in.position.w * (plane + in.relief.z * (2.0 * saturate(stored) - 1.0));
    return saturate((in.position.z + nearer.x) / max(1.0 + nearer.y, 0.1));
}
#endif

#ifdef DEPTH
@fragment
fn fragment(in: Quad) -> @builtin(frag_depth) f32 {
    let uv = atlas_uv(in, 0.5);
    let coverage = textureSampleLevel(albedo_atlas, atlas_sampler, uv, in.lookup.z).a;
    if coverage < in.lookup.w {
        discard;
    }
#ifdef RELIEF
    return max(depth_in_relief(in, textureSampleLevel(relief_atlas, atlas_sampler, uv, in.lookup.z).x / coverage, 0.0), in.plane);
#else
    return max(in.position.z, in.plane);
#endif
}
#else
// A `GBufferOutput`. Only those in relief write their depth, as that turns off the early depth test.
struct Fragment {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) material: vec4f,
    @location(3) page_request: u32,
    @location(4) motion: vec2f,
#ifdef RELIEF
    @builtin(frag_depth) depth: f32,
#endif
}

@fragment
fn fragment(in: Quad) -> Fragment {
    let noise = interleaved_gradient_noise(in.position.xy, view.noise_frame);
    let uv = atlas_uv(in, noise);
    let albedo = textureSampleLevel(albedo_atlas, atlas_sampler, uv, in.lookup.z);
    if albedo.a < in.lookup.w || noise >= in.across.w {
        discard;
    }
    let stored = textureSampleLevel(normal_atlas, atlas_sampler, uv, in.lookup.z) / albedo.a;
    let relief = textureSampleLevel(relief_atlas, atlas_sampler, uv, in.lookup.z).xy / albedo.a;
    let normal = mat3x3f(in.across.xyz, in.up, cross(in.across.xyz, in.up)) * normalize(stored.xyz * 2.0 - 0.999);
    let flags = SPECULAR_USUAL | select(0u, FLAG_FOLIAGE, stored.a > 0.5);
    let surface = Surface(saturate(mix(albedo.rgb / albedo.a * in.tint, in.ground.rgb, in.ground.a)), 0.8, normal, 0.0, 0.5, flags);
    // Where filtering closes the gaps between outer leaves, it blends in the dark ones behind.
    let packed = pack_surface(with_baked_visibility(surface, pow(clamp(relief.y, 1e-3, 1.0), 0.7)), 0u);
    return Fragment(
        packed.albedo,
        packed.normal,
        packed.material,
        packed.page_request,
        packed.motion,
#ifdef RELIEF
        depth_in_relief(in, relief.x, in.plane),
#endif
    );
}
#endif
