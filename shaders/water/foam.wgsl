// Foam: whitecaps where the displacement's Jacobian is least (Tessendorf 2001), filtered as by Dupuy
// and Bruneton (2012), and the lace into which any foam thins.

#import rainshadow::common::math::rotate
#import rainshadow::common::noise::value_noise
#import rainshadow::water::bodies::{Body, water}
#import rainshadow::water::waves::WaveSlopes

const FIRST_WHITECAPS: f32 = #{WHITECAP_WIND}.0;

fn has_whitecaps(body: Body) -> bool {
    return water.wind_speed > FIRST_WHITECAPS && body.swell.z > 0.02;
}

struct Whitecaps {
    // Of their foam, from 0 to 1. It stays where the crest broke, and thins.
    thickness: f32,
    // The share of the pixel under those that are too small to tell apart.
    unresolved: f32,
}

fn whitecaps(body: Body, waves: WaveSlopes) -> Whitecaps {
    if !has_whitecaps(body) {
        return Whitecaps();
    }
    // In standard deviations, so that they cover about what Monahan (1980) found for the wind.
    let rarity = max(1.9, 5.1 - 0.9 * log2(water.wind_speed));
    let variance = waves.squeeze_variance;
    let threshold = rarity * sqrt(variance.x + 1e-3);
    let softness = sqrt(0.35 * variance.y + 0.1 * variance.x + 1e-5);
    let now = 1.05 / (1.0 + exp(min((threshold - waves.squeeze) / softness, 20.0)));
    let past = vec4f(0.78, 0.64, 0.54, 0.46) / (1.0 + exp(min((threshold - waves.past_squeeze) / softness, vec4f(20.0))));
    let thickness = max(max(now, past.x), max(past.y, max(past.z, past.w)));
    let unresolved = 0.14 * exp(-0.5 * rarity * rarity) * smoothstep(0.1, 0.7, variance.y / (variance.x + 1e-3));
    let strength = smoothstep(FIRST_WHITECAPS, 7.0, water.wind_speed) * smoothstep(0.02, 0.08, body.swell.z);
    return Whitecaps(thickness * strength, unresolved * strength);
}

struct Foam {
    // The share of the pixel.
    cover: f32,
    // Of its lumps.
    slope: vec2f,
}

// Holes open in foam as it thins, and leave the threads where a noise crosses zero.
fn foam_at(thickness: f32, place: vec2f, footprint: f32) -> Foam {
    if thickness < 0.02 {
        return Foam();
    }
    let shown = saturate(1.4 - footprint * vec4f(0.2, 0.8, 3.2, 13.0));
    let drift = value_noise(place * 0.2, 4u);
    let broad = value_noise(rotate(place, vec2f(0.28, 0.96)) * 0.8 + 0.5 * drift.xy, 5u);
    let middle = value_noise(rotate(place, vec2f(0.8, 0.6)) * 3.2 + 0.6 * broad.xy, 6u);
    let fine = value_noise(rotate(place, vec2f(0.6, -0.8)) * 13.0 + 0.6 * middle.xy, 8u);
    let threads = mat4x2f(drift.zw + 0.35 * broad.xy, broad.zw + 0.35 * middle.xy, middle.zw + 0.35 * fine.xy, fine.zw);
    let holes = 1.7 * vec4f(nearest_zero(threads[0]), nearest_zero(threads[1]), nearest_zero(threads[2]), nearest_zero(threads[3]));
    let hole = 0.52 + dot((min(holes, vec4f(1.0)) - 0.38) * shown, vec4f(0.25, 0.36, 0.4, 0.3));
    let blur = 0.5 - dot(shown, vec4f(0.09));
    // Thin foam is clear enough to show the water through it.
    let opacity = 1.0 - exp(-2.2 * max(thickness - 0.55 * hole, 0.0) - 0.15);
    let cover = smoothstep(-blur, blur, thickness - hole) * opacity * saturate(10.0 * thickness - 0.2);
    return Foam(cover, cover * thickness * (0.3 * shown.y * broad.yz + 0.4 * shown.z * middle.yz + 0.35 * shown.w * fine.xy));
}

fn nearest_zero(noise: vec2f) -> f32 {
    return min(abs(noise.x), abs(noise.y));
}
