// Tattoos: up to 18 pictures that are layered over the skin as it is drawn, so that changing one costs
// nothing. Each lies in the UV space of one body part, whose number is the whole part of U.

#import rainshadow::characters::skinning::load_pose_data

const TATTOO_SIDE: f32 = #{TATTOO_SIDE}.0;

// Their colours are multiplied by their alpha.
@group(0) @binding(6) var tattoo_images: texture_2d_array<f32>;
@group(0) @binding(7) var tattoo_sampler: sampler;

// `tattoos` is where they begin in the pose data, and how many there are.
fn apply_tattoos(skin_colour: vec3f, uv: vec2f, tattoos: vec2u) -> vec3f {
    let footprint = mat2x2f(dpdx(uv), dpdy(uv));
    var colour = skin_colour;
    for (var place = tattoos.x; place != tattoos.x + 3u * tattoos.y; place += 3u) {
        // Its centre, its body part and its image.
        let site = load_pose_data(place);
        if floor(uv.x) != site.z {
            continue;
        }
        let columns = load_pose_data(place + 1u);
        let image_from_offset = mat2x2f(columns.xy, columns.zw);
        // The shorter way round, so that it can lie across the seam.
        let offset = uv - site.xy;
        let image_uv = image_from_offset * vec2f(offset.x - round(offset.x), offset.y) + 0.5;
        if all(image_uv == saturate(image_uv)) {
            let texels = image_from_offset * footprint * TATTOO_SIDE;
            let mip = 0.25 * log2(max(dot(texels[0], texels[0]) * dot(texels[1], texels[1]), 1e-12));
            let tint = load_pose_data(place + 2u);
            let ink = textureSampleLevel(tattoo_images, tattoo_sampler, image_uv, i32(site.w), mip) * tint.a;
            colour = colour * (1.0 - ink.a) + ink.rgb * tint.rgb;
        }
    }
    return colour;
}
