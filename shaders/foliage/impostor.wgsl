// Billboard impostors: far plants, each as one quad that shows the nearest view in its atlas.
//
//   DEPTH   for a shadow map, in which the quad shows the view from the light
//   RELIEF  each pixel has the depth of what it shows, as in Schaufler's (1997) nailboards

#import rainshadow::common::math::quad_corner
#import rainshadow::common::noise::interleaved_gradient_noise
#import rainshadow::foliage::billboard::{billboard_facing, billboard_for_camera, contour_plane}
#import rainshadow::foliage::impostor_views::{VIEWS, VIEW_ANGLES}
#import rainshadow::foliage::plant::{IMPOSTOR, dither_range, impostor_relief, load_plant, plant_tint}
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
    let corner = quad_corner(strip.corner);
    let side = 2.0 * corner - 1.0;
#ifdef DEPTH
    let projection = clip_from_relative;
    let quad = billboard_facing(plant, normalize(transpose(projection)[2].xyz));
    var position = quad.centre + quad.right * side.x + quad.up * side.y;
    let to_floor = (-0.85 * quad.cylinder.z - side.y * quad.half_height * cos(quad.angles.y)) / max(sin(quad.angles.y), 0.3);
    let plane = (projection * vec4f(position + quad.towards * to_floor, 1.0)).z;
    // Facing a high sun, the quad would cut a tall crown in two and blacken its lower half. So it
    // slides along the light onto the plane that divides an ellipsoid into its lit and dark sides,
    // but for what would then be under the ground.
    position += quad.towards * side.y * quad.contour;
    // The shadow starts a little behind the trunk, and the quad that it falls on stands at the
    // crown's face. So a tree is lit from the front, half lit from the side and dark from behind.
    position -= quad.towards * 0.1 * quad.cylinder.x;
#else
    let projection = view.clip_from_relative;
    let quad = billboard_for_camera(plant, unpack2x16snorm(entry.z));
    let position = quad.centre + quad.right * side.x + quad.up * side.y;
    let plane = contour_plane(quad, side.y);
#endif

    // A fixed threshold would thin a sparse crown to nothing as its mips blur.
    let solid = mix(0.5, 0.2 + 0.35 * plant.random.y, saturate(quad.mip / 3.0));
    return Quad(
        projection * vec4f(position, 1.0),
        vec2f(corner.x, 1.0 - corner.y),
        vec4f(quad.angles.x / VIEW_ANGLES.x + VIEWS.x, quad.row, quad.mip, solid),
        plant_tint(plant),
        vec4f(plant.frame[0], dither_range(plant, IMPOSTOR).y),
        plant.frame[1],
        unpack4x8unorm(entry.y) * unpack4x8unorm(entry.y),
        plane,
#ifdef RELIEF
        vec3f((projection * vec4f(quad.towards, 0.0)).zw * impostor_relief(plant), length(quad.cylinder.xz)),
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
