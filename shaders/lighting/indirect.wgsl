// The probes' factor on the open sky's light, by bilateral upsampling of what `gi/gather.wgsl` wrote.

#import rainshadow::common::math::luminance
#import rainshadow::common::view::{last_half_texel, view}

fn upsample_indirect(gathered: texture_2d<f32>, pixel: vec2f, depth: f32) -> vec3f {
    if view.has_probes == 0u {
        return vec3f(1.0);
    }
    // A texel stands for the first of its four pixels.
    let place = 0.5 * floor(pixel);
    var sum = vec4f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        let side = vec2i(corner & 1, corner >> 1u);
        let texel = textureLoad(gathered, min(vec2i(place) + side, last_half_texel()), 0);
        let bilinear = 1.01 - abs(vec2f(side) - fract(place));
        let misfit = min(abs(texel.a / min(depth, 60000.0) - 1.0), 100.0);
        sum += vec4f(texel.rgb, 1.0) * bilinear.x * bilinear.y / (1e-4 + misfit * misfit);
    }
    return sum.rgb / sum.a;
}

// The same factor for reflections. A smooth surface mirrors a narrow part of what is around it, which
// tends to be sky wherever a fair share of that shows.
fn specular_indirect(indirect: vec3f, roughness: f32) -> vec3f {
    let mean = luminance(indirect);
    return indirect * min(mix(1.0 + 4.0 * mean, 1.0, saturate(2.0 * roughness)), 1.0 / max(mean, 1e-6));
}
