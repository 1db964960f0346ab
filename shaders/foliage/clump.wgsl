// Procedural grass (Wohllaib 2021): grows each clump's blades. With distance they are fewer and wider
// (Cook et al. 2007), and take on the ground's colour and normal.

#import rainshadow::common::math::PI
#import rainshadow::common::noise::hash_cell
#import rainshadow::foliage::blade::Blade
#import rainshadow::foliage::plant::{Plant, batches, foliage, plant_tint}
#import rainshadow::foliage::wind::{Sway, TURN}

// In metres, at unit scale.
const RADIUS: f32 = 0.3;
const HEIGHTS: vec2f = vec2f(0.13, 0.36);
// Where it takes none of the ground's.
const OWN_ALBEDO: vec3f = vec3f(0.105, 0.17, 0.032);

// What its blades share.
struct Clump {
    plant: Plant,
    level: u32,
    // With a fraction.
    blades: f32,
    width: f32,
    height: f32,
    detail: f32,
    // How far it stands out from the ground.
    contrast: f32,
    albedo: vec3f,
    // The tangents of the angles by which it bends along X and Z: now, and a frame ago.
    bend: vec4f,
    flutter: f32,
    // Across the view, and the longer the more that its blades turn to the camera.
    facing: vec2f,
}

fn blade_count(plant: Plant) -> f32 {
    let blades = batches[plant.batch].blades;
    return blades.x * pow(min(blades.y / plant.distance, 1.0), blades.z);
}

// A blade grows as its clump's count passes this.
fn first_rank(plant: Plant) -> f32 {
    return fract(17.0 * plant.random.x + 5.3 * plant.random.y);
}

// `ground` is its colour and the share that this has, and `push` is by movers.
fn grow_clump(plant: Plant, ground: vec4f, sway: Sway, push: vec2f) -> Clump {
    let blades = batches[plant.batch].blades;
    let widening = max(plant.distance / blades.y, 1.0);
    let level = u32(plant.distance > plant.lod_distances.x) + u32(plant.distance > plant.lod_distances.y);
    let melted = max(batches[plant.batch].reach * (0.4 + 0.6 * plant.random.x), 2.0 * plant.lod_distances.y);
    let contrast = 1.0 - smoothstep(plant.lod_distances.y, melted, plant.distance);
    let detail = select(saturate(4.0 - 4.0 * plant.distance / plant.lod_distances.y), contrast, level == 2u);

    // A meadow has lush swathes and lean ones, and neighbours lie the same way.
    let place = TURN * (plant.foot.xz + foliage.anchor);
    let warp = sin(place * mat2x2f(47.0, 71.0, -83.0, 37.0));
    let swathes = sin(place * mat4x2f(151.0, 59.0, -67.0, 173.0, 233.0, -127.0, 97.0, 271.0) + 2.0 * warp.xyyx);
    let lushness = 0.5 * (swathes.x + swathes.y);
    let lie = 0.16 * swathes.zw + 0.2 * plant.frame[0].xz;

    // Bent blades show their paler backs, which is what makes a wave seen.
    let wind = length(sway.lean.xy);
    let sheen = 1.0 + 0.22 * sway.wave * saturate(0.2 * length(foliage.wind));
    let variety = sheen * (1.0 - lushness * vec3f(0.16, 0.06, 0.06));
    let tint = plant_tint(plant);
    let albedo = mix(OWN_ALBEDO * tint, ground.rgb * mix(vec3f(1.0), tint, contrast), ground.a) * mix(vec3f(1.0), variety, contrast);
    return Clump(
        plant,
        level,
        blade_count(plant),
        blades.w * mix(1.0, widening, 0.7) * sqrt(plant.scale),
        plant.scale * (1.0 + 0.25 * lushness),
        detail,
        contrast,
        albedo,
        (lie + 6.0 * push * length(push)).xyxy + 1.5 * sway.lean,
        0.3 * wind,
        vec2f(-plant.foot.z, plant.foot.x) / max(length(plant.foot), 1e-3) * (widening - 0.6),
    );
}

// The tip of a blade of unit length.
fn bent_tip(bend: vec2f) -> vec3f {
    return normalize(vec3f(bend.x, 1.0, bend.y));
}

fn grow_blade(clump: Clump, number: u32) -> Blade {
    const FLUTTER = 900.0 * TURN;
    let plant = clump.plant;
    let seed = vec2i(plant.random * 255.0 + 0.5);
    let placing = hash_cell(seed, 2u * number);
    let looks = hash_cell(seed, 2u * number + 1u);

    // They fan out from the middle, where they are closest and tallest.
    let outwards = vec2f(cos(2.0 * PI * placing.x), sin(2.0 * PI * placing.x));
    let reach = placing.y * (1.5 - 0.5 * placing.y);
    let level = outwards * reach * RADIUS * plant.scale;
    let normal = plant.frame[1];
    let root = plant.foot + vec3f(level.x, -dot(level, normal.xz) / max(normal.y, 0.3) - 0.02 * plant.scale, level.y);
    let height = clump.height * mix(HEIGHTS.x, HEIGHTS.y, placing.z) * (1.1 - 0.3 * reach);
    let own_bend = outwards * (0.1 + 0.5 * reach) + (looks.xy - 0.5) * (0.5 + 1.6 * placing.w * placing.w);
    let heading = normalize(own_bend + 1e-4);
    let flutter = clump.flutter * sin(FLUTTER * foliage.seconds + 40.0 * looks.x);
    let bend = own_bend.xyxy + clump.bend * (0.6 + 0.8 * placing.z) + heading.xyxy * flutter.xxyy;
    let tip = height * bent_tip(bend.xy);

    let own_side = vec2f(-heading.y, heading.x);
    let side = normalize(own_side + clump.facing * clamp(8.0 * dot(own_side, normalize(clump.facing + 1e-6)), -1.0, 1.0));
    // The last few are on their way in or out.
    let grown = saturate((clump.blades - f32(number) - first_rank(plant)) / (0.25 * clump.blades));
    // A few are straw.
    let dryness = pow(looks.w, 12.0) - 0.077;
    let shade = 1.0 + clump.contrast * (0.5 * (looks.z - 0.5) + dryness * vec3f(1.3, 0.55, 0.7));
    return Blade(root, clump.width * grown * (0.7 + 0.6 * looks.y), tip, clump.detail, saturate(clump.albedo * shade), side, normal.xz, (tip - height * bent_tip(bend.zw)).xz);
}
