// Wet surfaces, puddles and snow, by rewriting the G-buffer (after Lagarde 2013). The flags pass
// through unchanged.

#import rainshadow::atmosphere::sky::wrapping_sampler
#import rainshadow::common::math::fullscreen_position
#import rainshadow::common::normals::{pack_octahedral, perturb_normal, unpack_octahedral}
#import rainshadow::common::view::{linear_depth, relative_position}
#import rainshadow::gbuffer::read::{gbuffer_albedo, gbuffer_material, gbuffer_normal, load_depth, load_own_motion}
#import rainshadow::gbuffer::surface::{FLAG_DRY, FLAG_FOLIAGE, FLAG_MOVING, FLAG_TERRAIN, Surface, is_mover}
#import rainshadow::rain::occlusion::{patterns, rain, rain_exposure}
#import rainshadow::rain::ripples::{RIPPLE_TILE, RIPPLE_TURNS, ripple_strength}

const PERIOD: f32 = #{RAIN_PERIOD}.0;
const WATER_ROUGHNESS: f32 = 0.04;
const UP: vec3f = vec3f(0.0, 1.0, 0.0);

struct WetSurface {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) material: vec4f,
}

// Where a pixel lies.
struct SurfacePoint {
    // In the world, but for whole periods.
    place: vec3f,
    // Of the geometry, without its bumps.
    face: vec3f,
    // The metres across it. Patterns fade as it outgrows them.
    footprint: f32,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return fullscreen_position(index);
}

// `repeats` is in each period, and whole. The result is from -1 to 1.
fn pattern(place: vec2f, repeats: f32, frame: u32) -> vec4f {
    return textureSampleLevel(patterns, wrapping_sampler, place * repeats / PERIOD, frame, 0.0) * 2.0 - 1.0;
}

// The ground's level at three scales: low in hollows and cracks.
fn ground_level(surface: Surface, point: SurfacePoint) -> f32 {
    let dips = pattern(point.place.xz, 7.0, 0u).b + 0.45 * pattern(point.place.zx, 29.0, 0u).b;
    return 0.5 + 0.5 * dips * saturate(1.5 - 2.5 * point.footprint) + 0.45 * (surface.relief - 0.5);
}

// Water in the pores traps light. Rough things are porous, and metals are not.
fn apply_porosity(surface: Surface, wetness: f32) -> Surface {
    const SOAKED_ALBEDO = 0.2;
    const MOST_POROUS = 0.68;
    let porosity = MOST_POROUS * saturate((surface.roughness - 0.2) / 0.5) * (1.0 - surface.metallic);
    var wet = surface;
    wet.albedo *= mix(1.0, SOAKED_ALBEDO, porosity * wetness);
    // A film of water buries the grain of asphalt or slate, but not that of earth or grass.
    let squared = surface.roughness * surface.roughness;
    wet.roughness = mix(surface.roughness, min(surface.roughness, 0.08 + 0.9 * squared * squared * squared), wetness);
    return wet;
}

fn ripples(point: SurfacePoint) -> vec3f {
    let strength = ripple_strength(rain.rainfall, point.footprint);
    if strength == 0.0 {
        return vec3f(0.0);
    }
    let frames = textureNumLayers(patterns);
    let frame = fract(rain.seconds * RIPPLE_TURNS) * f32(frames);
    let slope = mix(pattern(point.place.xz, PERIOD / RIPPLE_TILE, u32(frame)).xy, pattern(point.place.xz, PERIOD / RIPPLE_TILE, (u32(frame) + 1u) % frames).xy, fract(frame));
    return strength * vec3f(slope.x, 0.0, slope.y);
}

fn add_puddles(surface: Surface, point: SurfacePoint, exposure: f32) -> Surface {
    let level = rain.puddles * exposure * smoothstep(0.955, 0.992, point.face.y);
    if level == 0.0 {
        return surface;
    }
    // Rough ground drinks more, and hides the rest among its stalks and stones.
    let depth = mix(0.44, 0.2, smoothstep(0.36, 0.46, surface.roughness)) * level - ground_level(surface, point);
    let water = smoothstep(0.0, 0.05, depth) * saturate(8.0 * level);
    var wet = surface;
    // A rim of ground is glazed before it goes under.
    wet.roughness = mix(surface.roughness, min(surface.roughness, WATER_ROUGHNESS), max(water, 0.5 * level * smoothstep(-0.12, 0.0, depth)));
    if water > 0.0 {
        wet.albedo *= 1.0 - 0.3 * water;
        wet.normal = normalize(mix(surface.normal, perturb_normal(UP, ripples(point)), water));
    }
    return wet;
}

// Streaks slide down two upright planes, and the one that the surface faces most shows most.
fn add_flow(surface: Surface, point: SurfacePoint, exposure: f32) -> Surface {
    const METRES_PER_SECOND = 0.75;
    let flow = rain.flow * exposure * (1.0 - smoothstep(0.9, 0.99, point.face.y)) * saturate(1.0 + 5.0 * point.face.y) * saturate(1.5 - 20.0 * point.footprint);
    if flow == 0.0 {
        return surface;
    }
    let shares = point.face.xz * point.face.xz / max(dot(point.face.xz, point.face.xz), 1e-6);
    let down = point.place.y + rain.seconds * METRES_PER_SECOND;
    let streaks = vec2f(pattern(vec2f(point.place.z, down), 96.0, 0u).a, pattern(vec2f(point.place.x, down), 96.0, 0u).a) * shares;
    let film = flow * smoothstep(0.0, 0.4, streaks.x + streaks.y + 0.5 * (0.5 - surface.relief));
    var wet = surface;
    wet.albedo *= 1.0 - 0.15 * film;
    wet.roughness = mix(surface.roughness, min(surface.roughness, 0.14), 0.8 * film);
    wet.normal = perturb_normal(surface.normal, 0.15 * flow * vec3f(streaks.y, 0.0, streaks.x));
    return wet;
}

// Snow fills the hollows first, and slides off whatever is steep.
fn add_snow(surface: Surface, ground_level: f32, exposure: f32) -> Surface {
    const SNOW_ALBEDO = vec3f(0.8, 0.82, 0.86);
    let lying = rain.snow * exposure * smoothstep(0.45, 0.85, surface.normal.y);
    let cover = saturate((1.5 * lying - ground_level) / 0.35 + 0.3) * saturate(6.0 * lying);
    let normal = normalize(surface.normal + UP * 0.8 * cover);
    return Surface(mix(surface.albedo, SNOW_ALBEDO, cover), mix(surface.roughness, 0.7, cover), normal, surface.metallic * (1.0 - cover), surface.relief, surface.flags);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> WetSurface {
    let depth = load_depth(pixel.xy);
    let position = relative_position(pixel.xy, linear_depth(max(depth, 1e-7)));
    let across = cross(dpdy(position), dpdx(position));
    let dry = WetSurface(textureLoad(gbuffer_albedo, vec2u(pixel.xy), 0), textureLoad(gbuffer_normal, vec2u(pixel.xy), 0), textureLoad(gbuffer_material, vec2u(pixel.xy), 0));
    if depth == 0.0 {
        return dry;
    }
    let flags = u32(dry.material.w * 255.0 + 0.5);
    var surface = Surface(dry.albedo.rgb, dry.material.x, unpack_octahedral(dry.normal.xy), dry.material.y, dry.material.z, flags);
    // At a silhouette, the derivatives span two surfaces.
    var face = across / max(length(across), 1e-20);
    face = select(surface.normal, face, dot(face, surface.normal) > 0.6);
    let is_moving = (flags & FLAG_TERRAIN) == 0u && is_mover(load_own_motion(pixel.xy));
    let exposure = rain_exposure(position, face * f32((flags & (FLAG_TERRAIN | FLAG_FOLIAGE)) == 0u), is_moving);
    if (flags & FLAG_DRY) != 0u || exposure == 0.0 {
        return WetSurface(dry.albedo, vec4f(dry.normal.xy, exposure, dry.normal.w), dry.material);
    }

    let point = SurfacePoint(position + rain.anchor, face, sqrt(length(across)));
    let wetness = rain.wetness * exposure;
    // Leaves shed water, and a crown hides from itself the sky that they would mirror.
    surface = apply_porosity(surface, wetness * select(1.0, 0.45, (flags & FLAG_FOLIAGE) != 0u));
    // Patterns are fixed in the world, and would swim over whatever moves.
    let has_patterns = (flags & (FLAG_MOVING | FLAG_FOLIAGE)) == 0u;
    if has_patterns {
        surface = add_flow(add_puddles(surface, point, exposure), point, exposure);
    }
    // A pixel that spans metres of ground holds wet faces of every tilt, and is no mirror.
    surface.roughness = max(surface.roughness, min(dry.material.x, 0.5 * smoothstep(0.5, 2.5, point.footprint)));
    if rain.snow > 0.0 {
        // It drifts in where shelter is partial, as under a tree.
        surface = add_snow(surface, select(0.8, ground_level(surface, point), has_patterns), sqrt(exposure));
    }
    return WetSurface(
        vec4f(surface.albedo, wetness),
        vec4f(select(dry.normal.xy, pack_octahedral(surface.normal), has_patterns), exposure, dry.normal.w),
        vec4f(surface.roughness, surface.metallic, dry.material.zw),
    );
}
