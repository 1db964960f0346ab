// Splatting the ground's layers, blended by height. The page bake does this once for a texel; with
// the virtual texture off, and on cliffs, the terrain does it for every pixel.

#import rainshadow::common::math::luminance
#import rainshadow::common::noise::fbm_noise
#import rainshadow::common::normals::perturb_normal
#import rainshadow::terrain_material::bindings::{NO_MASK, anchors, ground, mask_sampler, masks, terrain_uv}
#import rainshadow::terrain_material::tiling::{LayerSample, TerrainPoint, no_sample, sample_with_macro_variation, weighted_sum}

struct BlendedLayers {
    albedo: vec3f,
    roughness: f32,
    normal: vec3f,
    relief: f32,
    // How much lighter this point is than its layers' mean, for adding grain to imagery.
    grain: f32,
}

// What changes slowly over the ground, unlike the layers' textures.
struct LayerCovers {
    // Four layers in each column.
    covers: mat4x4f,
    // Of brightness and of hue.
    drift: vec2f,
}

// A layer with this cover hides all that lies beneath it.
const OPAQUE: f32 = 0.998;
// How strongly the higher of two layers wins where both are present.
const RELIEF_CONTRAST: f32 = 2.5;

fn sample_mask(slice: i32, at: TerrainPoint) -> f32 {
    let texels = vec2f(textureDimensions(masks)) * at.footprint / ground.size;
    let lod = log2(max(max(texels.x, texels.y), 1.0));
    return textureSampleLevel(masks, mask_sampler, terrain_uv(at.anchor, at.position.xz), slice, lod).x;
}

// 1 inside the rule and 0 outside. `wander` moves the edges so that they follow no contour line.
fn rule_weight(rule: vec3f, value: f32, wander: f32) -> f32 {
    let inside = min(value - rule.x, rule.y - value) + clamp(wander, -0.6, 0.6) * rule.z;
    return smoothstep(-1.0, 1.0, inside / max(0.4 * rule.z, 1e-4));
}

// How much of what lies beneath it the layer hides. `weight_left` is the splat weight of this
// layer and of those beneath.
fn coverage(index: u32, at: TerrainPoint, slope: f32, wander: vec2f, weight_left: ptr<function, f32>) -> f32 {
    let layer = ground.layers[index];
    var cover = rule_weight(layer.slope, slope, wander.x) * rule_weight(layer.altitude, at.position.y, wander.y);
    if layer.mask_slices.y != NO_MASK {
        let weight = sample_mask(layer.mask_slices.y, at);
        cover *= saturate(weight / max(*weight_left, 1e-3));
        *weight_left -= weight;
    }
    if layer.mask_slices.x != NO_MASK && cover > 0.0 {
        cover *= sample_mask(layer.mask_slices.x, at);
    }
    if layer.patch_size > 0.0 && cover > 0.0 {
        let position = anchors[at.anchor].position + at.position.xz;
        let noise = fbm_noise(position, layer.patch_size, 5u, vec4f(0.62), at.footprint, ground.seed + 16u * index + 16u);
        cover *= smoothstep(-0.25, 0.25, noise.x - layer.patch_threshold);
    }
    if layer.mask_slices.z != NO_MASK {
        cover += sample_mask(layer.mask_slices.z, at);
    }
    return saturate(cover);
}

// Lightens or darkens, and warms or cools. Greys keep their hue: tinted, they look painted.
fn vary_colour(albedo: vec3f, drift: vec2f) -> vec3f {
    let brightest = max(max(albedo.r, albedo.g), max(albedo.b, 1e-4));
    let saturation = 1.0 - min(min(albedo.r, albedo.g), albedo.b) / brightest;
    return albedo * exp2(1.8 * drift.x + drift.y * saturation * vec3f(1.1, 0.2, 0.0));
}

// If `is_final`, it leaves out the layers that another hides. Covers that are to be interpolated need them all.
fn layer_covers(at: TerrainPoint, is_final: bool) -> LayerCovers {
    // X and Y move the edges of the slope and altitude rules; Z and W vary brightness and hue.
    let position = anchors[at.anchor].position + at.position.xz;
    let noise = fbm_noise(position, 380.0, 7u, vec4f(1.1, 0.75, 0.9, 0.8), at.footprint, ground.seed);
    let slope = degrees(acos(min(at.normal.y, 1.0)));

    // From the top down. The first layer lies everywhere.
    var found: LayerCovers;
    var weight_left = 1.0;
    found.covers[0].x = 1.0;
    found.drift = noise.zw;
    for (var index = ground.layer_count - 1u; index > 0u; index--) {
        let cover = coverage(index, at, slope, noise.xy, &weight_left);
        // DirectX's older compiler cannot write to one component by a running index.
        let place = vec4u(index) - vec4u(0u, 1u, 2u, 3u);
        found.covers += cover * mat4x4f(vec4f(place == vec4u(0u)), vec4f(place == vec4u(4u)), vec4f(place == vec4u(8u)), vec4f(place == vec4u(12u)));
        if is_final && cover > OPAQUE {
            break;
        }
    }
    return found;
}

// A bit for each layer whose cover is over `least`.
fn layers_over(covers: mat4x4f, least: f32) -> u32 {
    const BITS = vec4u(1u, 2u, 4u, 8u);
    let bound = vec4f(least);
    return dot(vec4u(covers[0] > bound) + 16u * vec4u(covers[1] > bound) + 256u * vec4u(covers[2] > bound) + 4096u * vec4u(covers[3] > bound), BITS);
}

fn blend_covered_layers(at: TerrainPoint, found: LayerCovers) -> BlendedLayers {
    let lowest = firstLeadingBit(layers_over(found.covers, OPAQUE) | 1u);
    let shown = layers_over(found.covers, 1.0 - OPAQUE) & (~0u << lowest);
    var blended = no_sample();
    var grain = 1.0;
    // Reliefs compete as departures from their means, so that coarse mips, in which every relief
    // is its mean, show the same mix as fine ones.
    var rise_beneath = 0.0;
    for (var index = 0u; index < ground.layer_count && shown >> index != 0u; index++) {
        if (shown & (1u << index)) != 0u {
            let cover = select(found.covers[index / 4u][index % 4u], 1.0, index == lowest);
            let layer = ground.layers[index];
            var top = sample_with_macro_variation(index, at);
            let rise = top.relief - layer.mean_relief;
            let alpha = saturate(cover + (rise - rise_beneath) * RELIEF_CONTRAST * 4.0 * cover * (1.0 - cover));
            grain = mix(grain, luminance(top.albedo) / layer.mean_luminance, alpha);
            top.albedo = vary_colour(top.albedo * layer.tint, found.drift * layer.variation);
            top.roughness *= layer.roughness;
            top.relief *= layer.relief;
            blended = weighted_sum(blended, 1.0 - alpha, top, alpha);
            rise_beneath = mix(rise_beneath, rise, alpha);
        }
    }
    let normal = perturb_normal(at.normal, blended.bump_slope);
    return BlendedLayers(saturate(blended.albedo), blended.roughness, normal, saturate(blended.relief), grain);
}

fn blend_layers(at: TerrainPoint) -> BlendedLayers {
    return blend_covered_layers(at, layer_covers(at, true));
}
