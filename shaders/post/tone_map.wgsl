// Tone mapping, from exposed light to what a display can show.

#import rainshadow::common::math::luminance

// The eye opens up as it looks into shade, so a picture at one exposure seems too dark there.
fn shadow_gain(brightness: f32) -> f32 {
    const MOST = 0.9;
    const HALF_WAY = 0.025;
    return 1.0 + MOST * HALF_WAY / (brightness + HALF_WAY);
}

// A film-like S-curve on each channel. Some of each channel first leaks into the others, as
// between the layers of a film, so that bright colours fade to white without changing hue.
fn tone_map(exposed: vec3f) -> vec3f {
    const MIDDLE_GREY = 0.18;
    const CROSSTALK = 0.1;
    let brightness = luminance(exposed);
    let leaked = mix(exposed, vec3f(brightness), CROSSTALK) * shadow_gain(brightness) / shadow_gain(MIDDLE_GREY);
    // A contrast of 1.5.
    let greys = max(leaked, vec3f(1e-8)) / MIDDLE_GREY;
    let response = greys * sqrt(greys);
    return response / (response + (1.0 - MIDDLE_GREY) / MIDDLE_GREY);
}

// In dim light the eye's rods take over. They see no colour, and favour blue (Jensen et al. 2000).
// `lamplight` is a multiple of the light of the sky. Where it prevails, even dark things keep their colour.
fn scotopic_shift(light: vec3f, pre_exposure: f32, lamplight: f32) -> vec3f {
    const ROD_TINT = vec3f(0.66, 0.98, 1.6);
    const HALF_WAY_CANDELAS = 0.06;
    let brightness = luminance(light) / (pre_exposure * HALF_WAY_CANDELAS);
    // Rods are blind to red, so firelight keeps its colour.
    let redness = smoothstep(0.07, 0.28, (light.r - light.g) / max(light.r + light.g, 1e-12));
    let rods = 0.75 * (1.0 - redness) / ((1.0 + brightness * brightness) * (1.0 + lamplight * lamplight));
    return mix(light, ROD_TINT * dot(light, vec3f(0.15, 0.6, 0.25)), rods);
}
