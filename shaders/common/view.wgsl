// The camera. Positions on the GPU are relative to it, which keeps their precision in any world.

struct View {
    clip_from_relative: mat4x4f,
    // To the last frame's picture, from where the camera is now.
    previous_clip_from_relative: mat4x4f,
    // The right and up of the picture's edges: per metre of depth, or in metres if orthographic.
    right: vec3f,
    is_orthographic: u32,
    up: vec3f,
    // The depth of the near plane; if orthographic, of the far one.
    plane: f32,
    forward: vec3f,
    altitude: f32,
    size: vec2f,
    // The Y of the lowest ground, and its extent in X and Z if holes can show what lies under it.
    underworld_floor: f32,
    // From the last frame's pre-exposed light to this frame's.
    history_exposure_ratio: f32,
    underworld: vec4f,
    // Where within its pixel, from the centre, this frame samples the scene.
    jitter: vec2f,
    // Counts frames for noise that is averaged over time. It is 0 only if nothing would average it.
    noise_frame: u32,
    // From cd/m² to the values of the lit picture.
    pre_exposure: f32,
    // How far windows are lit: 0 by day, and 1 at night.
    darkness: f32,
    // The metres from the ground's bumps to its cracks, or 0 for no parallax.
    parallax_depth: f32,
    // The roughness from which a surface mirrors only the sky.
    roughest_reflection: f32,
    // Which passes feed lighting in this frame. The others' textures are blanks.
    has_gtao: u32,
    has_probes: u32,
    has_froxels: u32,
    has_clouds: u32,
    // The share by which a pixel of the finished picture is narrower than one that is drawn.
    upscaling: f32,
    // Whether the frame follows on from a moving history, and is neither a cut nor a sample of a still.
    is_live: u32,
}

@group(0) @binding(0) var<uniform> view: View;

// Whether a filter may take a few of its taps at random, and leave the rest to later frames.
fn is_temporal() -> bool {
    return view.noise_frame != 0u;
}

// Upscaling gathers a finer mip's texels from the jitter.
fn upscaling_mip_bias() -> f32 {
    return log2(1.0 - view.upscaling);
}

// The last texel of a target of half the picture's size.
fn last_half_texel() -> vec2i {
    return (vec2i(view.size) - 1) / 2;
}

// Metres along the view axis. The depth buffer is reversed, and 0 is the sky.
fn linear_depth(depth: f32) -> f32 {
    return select(view.plane / depth, view.plane * (1.0 - depth), view.is_orthographic != 0u);
}

fn relative_position(pixel: vec2f, linear: f32) -> vec3f {
    let place = (pixel + view.jitter) / view.size * 2.0 - 1.0;
    let sideways = view.right * place.x - view.up * place.y;
    return view.forward * linear + sideways * select(linear, 1.0, view.is_orthographic != 0u);
}

// Where the last frame showed a point.
fn previous_pixel(relative: vec3f) -> vec2f {
    return clip_to_pixel(view.previous_clip_from_relative * vec4f(relative, 1.0));
}

// Through the pixel's centre, whatever the jitter.
fn view_direction(pixel: vec2f) -> vec3f {
    return select(normalize(relative_position(pixel - view.jitter, 1.0)), view.forward, view.is_orthographic != 0u);
}

fn clip_to_pixel(clip: vec4f) -> vec2f {
    return (clip.xy / max(clip.w, 1e-3) * vec2f(0.5, -0.5) + 0.5) * view.size;
}

// The metres that a pixel spans at a view depth.
fn pixel_metres(depth: f32) -> f32 {
    return 2.0 * length(view.up) / view.size.y * select(depth, 1.0, view.is_orthographic != 0u);
}
