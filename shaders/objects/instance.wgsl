// An object as one view draws it in one frame. Positions are relative to the camera.

const ROLE_MOVER: u32 = #{ROLE_MOVER}u;

struct ObjectInstance {
    // The rows of its transform: now, and as it was in the view's last frame.
    rows: mat3x4f,
    previous_rows: mat3x4f,
    tint: vec3f,
    flags: u32,
    // In cd/m².
    emission: vec3f,
    ground_blend: f32,
    // It shows in the pixels whose noise lies within these. What it fades into takes the rest.
    dither: vec2f,
    // The passes that it takes part in, as bits.
    roles: u32,
    batch: u32,
}
