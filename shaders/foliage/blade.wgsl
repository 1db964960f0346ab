// A blade of grass, as `clump.wgsl` grows it and `grass.wgsl` draws it.

const BLADE_ENTRY_SIZE: u32 = 2u;

struct Blade {
    // From the camera.
    root: vec3f,
    // At the root, in metres.
    width: f32,
    // From the root.
    tip: vec3f,
    // Of a curved blade, how far it still curves. Of a triangle, how far it still stands out from the ground.
    detail: f32,
    albedo: vec3f,
    // These are along X and Z: the way across it, the ground's normal, and the tip's move since the last frame.
    side: vec2f,
    ground_normal: vec2f,
    moved: vec2f,
}

// The unit vector with this X and Z.
fn upward(level: vec2f) -> vec3f {
    return vec3f(level.x, sqrt(saturate(1.0 - dot(level, level))), level.y);
}

fn pack_blade(blade: Blade) -> array<vec4u, BLADE_ENTRY_SIZE> {
    let height = max(length(blade.tip), 1e-9);
    let sizes = log2(vec2f(height, max(blade.width, 1e-9))) / 16.0;
    return array(
        vec4u(bitcast<vec3u>(blade.root), pack4x8unorm(vec4f(sqrt(blade.albedo), blade.detail))),
        vec4u(pack2x16snorm(blade.tip.xz / height), pack2x16snorm(sizes), pack4x8snorm(vec4f(blade.side, blade.ground_normal)), pack2x16snorm(blade.moved)),
    );
}

fn unpack_blade(first: vec4u, second: vec4u) -> Blade {
    let colour = unpack4x8unorm(first.w);
    let sizes = exp2(16.0 * unpack2x16snorm(second.y));
    let axes = unpack4x8snorm(second.z);
    return Blade(bitcast<vec3f>(first.xyz), sizes.y, sizes.x * upward(unpack2x16snorm(second.x)), colour.a, colour.rgb * colour.rgb, axes.xy, axes.zw, unpack2x16snorm(second.w));
}
