// Catmull-Rom resampling, which moves a history without blurring it.

// Catmull and Rom's filter from five bilinear taps; the four corners weigh next to nothing
// (Jimenez 2016). `place` and `size` are in texels.
fn sample_catmull_rom(image: texture_2d_array<f32>, bilinear: sampler, place: vec2f, size: vec2f) -> vec4f {
    let centre = floor(place - 0.5) + 0.5;
    let t = place - centre;
    let before = t * (t * (1.0 - 0.5 * t) - 0.5);
    let after = t * t * (0.5 * t - 0.5);
    let middle = 1.0 - before - after;
    let texel = 1.0 / size;
    let uv = (centre + t * (0.5 + t * (2.0 - 1.5 * t)) / middle) * texel;
    let low = (centre - 1.0) * texel;
    let high = (centre + 2.0) * texel;
    let arms = vec4f(before.x, after.x, before.y, after.y) * middle.yyxx;
    let nearest = textureSampleLevel(image, bilinear, uv, 0, 0.0);
    let sum = nearest * middle.x * middle.y
        + textureSampleLevel(image, bilinear, vec2f(low.x, uv.y), 0, 0.0) * arms.x
        + textureSampleLevel(image, bilinear, vec2f(high.x, uv.y), 0, 0.0) * arms.y
        + textureSampleLevel(image, bilinear, vec2f(uv.x, low.y), 0, 0.0) * arms.z
        + textureSampleLevel(image, bilinear, vec2f(uv.x, high.y), 0, 0.0) * arms.w;
    // Beside something far brighter, the filter would ring down to black.
    return max(sum / (middle.x * middle.y + dot(arms, vec4f(1.0))), 0.7 * nearest);
}
