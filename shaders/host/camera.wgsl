// The camera, for a host's passes. All in this folder keeps working in later releases.

#import rainshadow::common::math::fullscreen_position
#import rainshadow::common::view::view

// For a position in metres from the camera, along the world's axes.
fn clip_position(relative: vec3f) -> vec4f {
    return view.clip_from_relative * vec4f(relative, 1.0);
}

// For vertices 0 to 2: one triangle over the whole picture, in front of the scene.
fn cover_picture(vertex_index: u32) -> vec4f {
    return vec4f(fullscreen_position(vertex_index).xy, 1.0, 1.0);
}

fn picture_size() -> vec2f {
    return view.size;
}

// From cd/m² to the values of the lit picture, in which a well-exposed white is near 1.
fn pre_exposure() -> f32 {
    return view.pre_exposure;
}
