// Draws blades of grass: each is a strip along a quadratic Bézier curve, or far off one triangle.

#import rainshadow::common::view::{previous_pixel, view}
#import rainshadow::foliage::blade::{BLADE_ENTRY_SIZE, unpack_blade, upward}
#import rainshadow::foliage::strips::{StripVertex, lists, strip_corner}
#import rainshadow::gbuffer::surface::{FLAG_FOLIAGE, GBufferOutput, SPECULAR_USUAL, Surface, pack_motion, pack_surface}

struct Varyings {
    @builtin(position) position: vec4f,
    // And how far it stands out from the ground.
    @location(0) albedo: vec4f,
    @location(1) normal: vec3f,
    @location(2) motion: vec2f,
}

@vertex
fn vertex(in: StripVertex) -> Varyings {
    let strip = strip_corner(in, BLADE_ENTRY_SIZE);
    let blade = unpack_blade(lists[strip.entry], lists[strip.entry + 1u]);
    let is_curved = in.call.z > 3u;
    let curve = select(0.0, blade.detail, is_curved);
    let contrast = select(blade.detail, 1.0, is_curved);
    let along = f32(strip.corner / 2u) / f32(in.call.z / 2u);
    let edge = f32(strip.corner % 2u) - 0.5;

    // It leaves the ground upright, and the more it leans the more its tip hangs.
    let leaning = length(blade.tip.xz) / max(length(blade.tip), 1e-6);
    let bow = curve * vec3f(-1.0, 1.5 * leaning, -1.0);
    let shares = along + bow * along * (1.0 - along);
    let side = vec3f(blade.side.x, 0.0, blade.side.y);
    let width = blade.width * (1.0 - along) * mix(1.25, 0.8 + 1.4 * along, curve);
    let position = blade.root + blade.tip * shares + side * edge * width;
    let previous = position - vec3f(blade.moved.x, 0.0, blade.moved.y) * shares.x;

    // Blades light each other, so one is shaded partly as the sward that it stands in.
    let face = normalize(cross(side, blade.tip * (1.0 + bow * (1.0 - 2.0 * along))) + 1e-9);
    let seen = face * clamp(-6.0 * dot(face, normalize(position)), -1.0, 1.0);
    let normal = upward(blade.ground_normal) + contrast * (0.55 * seen + 0.8 * curve * edge * side);

    // Its root is in the others' shade. Far off, the tips hide the roots.
    let light = mix(vec3f(0.42, 0.45, 0.42), vec3f(1.45, 1.42, 1.3), along * mix(1.1, 1.5 - 0.5 * along, curve));
    return Varyings(
        view.clip_from_relative * vec4f(position, 1.0),
        vec4f(blade.albedo * mix(vec3f(1.0), light, contrast), contrast),
        normal,
        clamp(previous_pixel(position) - previous_pixel(previous), vec2f(-64.0), vec2f(64.0)),
    );
}

@fragment
fn fragment(in: Varyings) -> GBufferOutput {
    // The ground lets no light through. Each clump comes to that at a distance of its own.
    let flags = SPECULAR_USUAL | select(0u, FLAG_FOLIAGE, in.albedo.a > 0.3);
    var out = pack_surface(Surface(saturate(in.albedo.rgb), mix(0.92, 0.6, in.albedo.a), normalize(in.normal), 0.0, 0.5, flags), 0u);
    out.motion = pack_motion(in.motion, false);
    return out;
}
