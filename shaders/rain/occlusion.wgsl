// Rain occlusion: depth maps along the rain's way say where it reaches. Positions are relative to
// the camera.

// Particles that share a size and a velocity.
struct ParticleLayer {
    // How far they have gone, less the camera's position.
    offset: vec3f,
    // In metres.
    width: f32,
    velocity: vec3f,
    opacity: f32,
    albedo: vec3f,
    // The metres that each strays from its course.
    flutter: f32,
}

struct Rain {
    // To texture coordinates and depth.
    near_from_relative: mat4x4f,
    far_from_relative: mat4x4f,
    canopy_from_relative: mat4x4f,
    particle_layers: array<ParticleLayer, #{PARTICLE_LAYERS}>,
    // Along the near map's rays, from its greatest depth value to its least.
    through_near: vec3f,
    // In mm/h.
    rainfall: f32,
    // The camera's position and the clock. Both wrap at a period that every pattern divides.
    anchor: vec3f,
    seconds: f32,
    wetness: f32,
    puddles: f32,
    flow: f32,
    snow: f32,
    // Metres a texel, near and far.
    texels: vec2f,
    // The Y at which the near map is centred on the camera.
    level: f32,
}

// The layers of the near maps. The far one has only the first.
const STILL_OBJECTS: i32 = 0;
const TERRAIN: i32 = 1;
const ALL_OBJECTS: i32 = 2;
// It has a wider projection of its own.
const CANOPY: i32 = 3;
// The share of rain that a closed crown keeps off.
const INTERCEPTION: f32 = 0.65;

// As a uniform, it crashes Mesa 22.3's software driver.
@group(3) @binding(0) var<storage> rain: Rain;
// The terrain has a layer of its own, so that no slope shelters itself.
@group(3) @binding(1) var near_maps: texture_depth_2d_array;
@group(3) @binding(2) var far_map: texture_depth_2d_array;
@group(3) @binding(3) var occlusion_sampler: sampler_comparison;
// A flipbook of ripples in red and green, and two noises in blue and alpha.
@group(3) @binding(4) var patterns: texture_2d_array<f32>;

fn in_near_map(position: vec3f) -> vec3f {
    return (rain.near_from_relative * vec4f(position, 1.0)).xyz;
}

// Falls to 0 towards a map's edge.
fn map_share(place: vec3f) -> f32 {
    return saturate((0.48 - max(abs(place.x - 0.5), abs(place.y - 0.5))) * 12.0);
}

// Four bilinear comparisons, `spread` texels each way.
fn pcf_four_taps(maps: texture_depth_2d_array, layer: i32, place: vec3f, spread: f32) -> f32 {
    let offset = spread / vec2f(textureDimensions(maps));
    var open = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let side = vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0;
        open += 0.25 * textureSampleCompareLevel(maps, occlusion_sampler, place.xy + side * offset, layer, place.z);
    }
    return open;
}

// The share of rain that gets through the crowns over a point.
fn throughfall(position: vec3f) -> f32 {
    // The fade goes with the camera, and not with the map's steps.
    let share = saturate(4.0 - 4.0 * length(position) / #{CANOPY_METRES}.0);
    if share == 0.0 {
        return 1.0;
    }
    let place = (rain.canopy_from_relative * vec4f(position, 1.0)).xyz;
    return 1.0 - INTERCEPTION * share * map_share(place) * (1.0 - pcf_four_taps(near_maps, CANOPY, place, 0.6));
}

// 1 where rain reaches a point, and 0 under shelter. `face` is the normal of its surface, or zero
// if that is not in the maps. A mover shelters what moves with it, but does not stay long enough
// for the ground to dry or for snow to miss it.
fn rain_exposure(position: vec3f, face: vec3f, is_moving: bool) -> f32 {
    const CAVE_ROOF_METRES = 1.5;
    let up = -normalize(rain.through_near);
    let is_mapped = any(face != vec3f(0.0));
    // In texels. The more a surface slants to the rain, the farther it is lifted off itself.
    let lift = face * 1.7 * length(cross(face, up)) + up * select(0.05, 0.55, is_mapped);
    let near = in_near_map(position + lift * rain.texels.x);
    let near_share = map_share(near);
    var exposure = 0.0;
    if near_share > 0.0 {
        exposure = near_share * pcf_four_taps(near_maps, select(STILL_OBJECTS, ALL_OBJECTS, is_moving), near, 0.5);
        if is_mapped {
            exposure *= textureSampleCompareLevel(near_maps, occlusion_sampler, near.xy, TERRAIN, near.z + CAVE_ROOF_METRES / length(rain.through_near));
        }
    }
    if near_share < 1.0 {
        let far = (rain.far_from_relative * vec4f(position + lift * rain.texels.y, 1.0)).xyz;
        var open = 1.0;
        if map_share(far) > 0.0 {
            open = mix(1.0, textureSampleCompareLevel(far_map, occlusion_sampler, far.xy, STILL_OBJECTS, far.z), map_share(far));
        }
        exposure += (1.0 - near_share) * open;
    }
    // A wall's lee side is dry, however coarse the map.
    return exposure * throughfall(position) * select(1.0, smoothstep(-0.12, 0.06, dot(face, up)), is_mapped);
}

// The metres that a drop has left to fall; negative once it has landed.
fn distance_to_impact(position: vec3f) -> f32 {
    let near = in_near_map(position);
    if map_share(near) == 0.0 {
        let far = (rain.far_from_relative * vec4f(position, 1.0)).xyz;
        return select(-1e4, 1e4, textureSampleCompareLevel(far_map, occlusion_sampler, far.xy, STILL_OBJECTS, far.z) > 0.99);
    }
    let place = near.xy * vec2f(textureDimensions(near_maps));
    let texel = vec2i(place);
    let layer = select(TERRAIN, ALL_OBJECTS, textureLoad(near_maps, texel, ALL_OBJECTS, 0) > textureLoad(near_maps, texel, TERRAIN, 0));
    let depth = textureLoad(near_maps, texel, layer, 0);
    let before = depth - vec2f(textureLoad(near_maps, texel - vec2i(1, 0), layer, 0), textureLoad(near_maps, texel - vec2i(0, 1), layer, 0));
    let after = vec2f(textureLoad(near_maps, texel + vec2i(1, 0), layer, 0), textureLoad(near_maps, texel + vec2i(0, 1), layer, 0)) - depth;
    // The gentler side is the surface's own; the other may be an edge.
    let slope = select(after, before, abs(before) < abs(after));
    // The terrain was drawn pushed back by its slope, which is undone here.
    let surface = depth + dot(slope, fract(place) - 0.5) + select(0.0, #{CASTER_BIAS_TEXELS}.0, layer == TERRAIN) * max(abs(slope.x), abs(slope.y));
    return (near.z - surface) * length(rain.through_near);
}
