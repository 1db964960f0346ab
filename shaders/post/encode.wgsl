// Encoding for the host's target.
//
//   SRGB_TARGET  the target encodes to sRGB by itself
//   RAW_TARGET   the target holds floats, so values go in unscaled and linear

#import rainshadow::common::math::{linear_to_srgb, srgb_to_linear}

// Stores `value` in the target as it is.
fn data(value: vec3f) -> vec4f {
#ifdef SRGB_TARGET
    return vec4f(srgb_to_linear(value), 1.0);
#else
    return vec4f(value, 1.0);
#endif
}

// `dither` is in steps of an 8-bit target.
fn colour(linear: vec3f, dither: f32) -> vec4f {
#ifdef RAW_TARGET
    return vec4f(linear, 1.0);
#else ifdef SRGB_TARGET
    // The sRGB curve's slope is close to this, which spares encoding only to decode again.
    return vec4f(linear + dither / 255.0 * max(2.0 * sqrt(abs(linear)), vec3f(1.0 / 12.92)), 1.0);
#else
    return data(linear_to_srgb(linear) + dither / 255.0);
#endif
}
