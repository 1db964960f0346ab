// The weather's colour grade, on linear light before the tone curve: a filter, split toning,
// saturation and contrast. A `tone` is a pixel's stops above the picture's mid-tones, which are dim at night.

#import rainshadow::common::math::luminance

struct Grade {
    shadow_tint: vec3f,
    saturation: f32,
    highlight_tint: vec3f,
    contrast: f32,
}

// It scales brightness alone, so it shifts no hue.
fn contrast_stops(grade: Grade, tone: f32) -> f32 {
    return (grade.contrast - 1.0) * tone;
}

fn apply_grade(grade: Grade, exposed: vec3f, tone: f32) -> vec3f {
    const SPLIT_STOPS = 2.5;
    let saturated = max(mix(vec3f(luminance(exposed)), exposed, grade.saturation), vec3f(0.0));
    return saturated * mix(grade.shadow_tint, grade.highlight_tint, smoothstep(-SPLIT_STOPS, SPLIT_STOPS, tone));
}
