// A thin lens.

struct Lens {
    // In metres.
    focal_length: f32,
    // Half the aperture's width times the focal length, in pixels and metres.
    blur: f32,
    // In pixels.
    largest_radius: f32,
    // The inverse of the focus distance that the user has set, or 0.
    fixed_dioptres: f32,
    // The share of the way to its goal that autofocus goes in this frame.
    focus_rate: f32,
}

// The radius in pixels of the circle of confusion of a point `metres` deep. Before the focus it is negative.
fn circle_of_confusion(lens: Lens, dioptres: f32, metres: f32) -> f32 {
    // No lens focuses as near as its focal length. This one stops at life size.
    let extension = 1.0 / max(1.0 - lens.focal_length * dioptres, 0.5);
    return clamp(lens.blur * extension * (dioptres - 1.0 / metres), -lens.largest_radius, lens.largest_radius);
}
