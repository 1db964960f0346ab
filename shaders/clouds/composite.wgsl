// Depth-aware upsampling of the clouds to the picture's size.

#import rainshadow::atmosphere::sky::sky_sampler
#import rainshadow::common::resample::sample_catmull_rom
#import rainshadow::common::view::view

// The light of the clouds within `metres`, and in alpha the share that they let through.
fn composite_clouds(picture: texture_2d_array<f32>, pixel: vec2f, metres: f32) -> vec4f {
    const NONE = vec4f(0.0, 0.0, 0.0, 1.0);
    // Farther than any cloud.
    const SKY = 1e6;
    if view.has_clouds == 0u {
        return NONE;
    }
    let uv = pixel / view.size;
    var share = 1.0;
    if metres < SKY {
        // A texel on a ridge was marched to what lies behind it.
        let distances = textureSampleLevel(picture, sky_sampler, uv, 1, 0.0).xyz * 1000.0;
        let last = min(distances.y, 0.9 * distances.z);
        let first = min(distances.x, 0.8 * distances.z);
        share = saturate((metres - first) / max(last - first, 0.01 * first + 1.0));
        if share == 0.0 {
            return NONE;
        }
    }
    let size = vec2f(textureDimensions(picture));
    let cloud = sample_catmull_rom(picture, sky_sampler, uv * size, size);
    if share < 1.0 {
        // It is the optical depth that grows evenly, so thick cloud closes in quickly.
        let transmittance = clamp(cloud.a, 0.02, 0.99);
        share = (1.0 - pow(transmittance, share)) / (1.0 - transmittance);
    }
    return mix(NONE, vec4f(max(cloud.rgb, vec3f(0.0)), saturate(cloud.a)), share);
}
