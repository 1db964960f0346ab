// Sampling the lamps' cube shadow maps. `depth/cube_face.rs` draws the same faces.

#import rainshadow::lighting::punctual::{IncidentLight, incident_light, lights}

// Six layers for each cube: +X, -X, +Y, -Y, +Z and -Z.
@group(3) @binding(5) var lamp_shadow_maps: texture_depth_2d_array;

// In metres.
const NEAR: f32 = #{CUBE_NEAR_CM}.0 / 100.0;
// The share of a map that its face's 90° take up.
const FILL: f32 = #{CUBE_FILL_PERCENT}.0 / 100.0;

// The share of a lamp that a point sees. `normal` is its surface's, or zero in the air. The filter
// takes a tap on either side of the point, `spread` texels off.
fn lamp_visibility(shadow_sampler: sampler_comparison, index: u32, position: vec3f, normal: vec3f, spread: vec2f) -> f32 {
    const LIFT_TEXELS = 1.5;
    let side = f32(textureDimensions(lamp_shadow_maps).x);
    let unlifted = position - lights[index].shadow_eye;
    let offset = unlifted + normal * length(unlifted) * (2.0 * LIFT_TEXELS / side);
    // Its axes are turned until the face's own comes first.
    let size = abs(offset);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    let turned = select(select(offset.zxy, offset.yzx, axis == 1u), offset, axis == 0u);
    let ahead = max(abs(turned.x), NEAR);
    let uv = 0.5 - 0.5 * FILL * vec2f(turned.y * sign(turned.x), turned.z) / ahead;
    let layer = 6u * lights[index].shadow_cube + 2u * axis + u32(turned.x < 0.0);
    let lit = textureSampleCompareLevel(lamp_shadow_maps, shadow_sampler, uv + spread / side, layer, NEAR / ahead)
        + textureSampleCompareLevel(lamp_shadow_maps, shadow_sampler, uv - spread / side, layer, NEAR / ahead);
    return mix(1.0, 0.5 * lit, lights[index].shadow_strength);
}

fn shadowed_light(shadow_sampler: sampler_comparison, index: u32, position: vec3f, normal: vec3f, spread: vec2f) -> IncidentLight {
    var incident = incident_light(index, position);
    if lights[index].shadow_strength > 0.0 && any(incident.illuminance > vec3f(0.0)) {
        incident.illuminance *= lamp_visibility(shadow_sampler, index, position, normal, spread);
    }
    return incident;
}
