// What auto exposure leaves for the last pass.

struct Exposure {
    // From pre-exposed light to exposed.
    gain: f32,
    // The logarithm of the whole exposure, which the eye carries from frame to frame.
    stops: f32,
}
