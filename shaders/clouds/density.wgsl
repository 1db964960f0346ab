// The clouds' density at a point: a base shape that detail noise erodes (after Schneider and Vos
// 2015). Lengths are kilometres. X and Z move with the wind, and Y is altitude.

#import rainshadow::atmosphere::sky::{sky_sampler, wrapping_sampler}

// The sides over which the textures repeat. The others divide the first.
const COVERAGE_SIDE: f32 = #{CLOUD_PERIOD}.0;
const SHAPE_SIDE: f32 = 4.0;
const DETAIL_SIDE: f32 = 0.48;
// How quickly density rises inside the surface.
const SHARPNESS: f32 = 5.5;

struct Layer {
    cover: f32,
    base: f32,
    depth: f32,
    // Extinction per kilometre.
    density: f32,
}

struct Clouds {
    stratus: Layer,
    cumulus: Layer,
    // The key light's illuminance above the air.
    light: vec3f,
    erosion: f32,
    camera: vec3f,
    // How far the noise has risen through the clouds, which reshapes them.
    churn: f32,
    // The metres that they have blown since the last frame.
    blown: vec3f,
    steps: f32,
    cirrus_camera: vec2f,
    cirrus_cover: f32,
    cirrus_altitude: f32,
    // The altitudes that hold both volumes. They are equal if there is none.
    bottom: f32,
    top: f32,
    // Which texel of each four is marched in this frame.
    interleave: vec2f,
    // The middle of the shadow map.
    shadow_centre: vec2f,
    // If above 0, every texel is marched, and counts for this share.
    full_march_weight: f32,
    noise_frame: u32,
    // Where in a step its sample lies: an offset, plus a share of the pixel's noise.
    shift: vec2f,
}

@group(1) @binding(0) var<uniform> clouds: Clouds;
@group(1) @binding(1) var coverage_map: texture_2d<f32>;
@group(1) @binding(2) var height_curves: texture_2d<f32>;
@group(1) @binding(3) var shape_noise: texture_3d<f32>;
@group(1) @binding(4) var detail_noise: texture_3d<f32>;
@group(1) @binding(5) var multiple_scattering_lut: texture_2d<f32>;

// The cloud before it is eroded. Erosion only takes away, so where `mass` is 0 or less there is none.
struct BaseShape {
    mass: f32,
    density: f32,
    // Within its layer, 0 to 1.
    height: f32,
}

fn curves_at(height: f32) -> vec2f {
    return textureSampleLevel(height_curves, sky_sampler, vec2f(height, 0.5), 0.0).xy;
}

fn base_shape(point: vec3f) -> BaseShape {
    let coverage = textureSampleLevel(coverage_map, wrapping_sampler, point.xz / COVERAGE_SIDE, 0.0);
    var body = BaseShape(0.0, 0.0, 0.0);
    var least_mass = -1.0;

    let heap = (coverage.x - 0.95 + 0.95 * clouds.cumulus.cover) * 2.6 + 0.32;
    // Only the broad heaps tower.
    let in_cumulus = (point.y - clouds.cumulus.base) / (clouds.cumulus.depth * clamp(heap * 0.9, 0.15, 1.0));
    if clouds.cumulus.cover > 0.0 && heap > 0.0 && abs(in_cumulus - 0.5) < 0.5 {
        body = BaseShape(min(heap, 1.1) * saturate(clouds.cumulus.cover * 8.0) * curves_at(in_cumulus).x, clouds.cumulus.density, in_cumulus);
    }
    let in_stratus = (point.y - clouds.stratus.base) / clouds.stratus.depth;
    if clouds.stratus.cover > 0.0 && abs(in_stratus - 0.5) < 0.5 {
        let cover = clouds.stratus.cover;
        let curve = curves_at(in_stratus).y;
        // A full deck has a heart that no noise cuts through.
        least_mass = 1.3 * (curve - 0.6) - 4.0 * (1.0 - cover);
        let sheet = min((coverage.y - 0.5) * mix(2.2, 0.55, cover * cover) + 1.05 * cover, 3.0 * cover) * curve;
        if sheet > body.mass {
            body = BaseShape(sheet, clouds.stratus.density, in_stratus);
        }
    }
    // The noise is remapped so that only its peaks show where the curves and the coverage are low.
    body.mass -= 1.0;
    if body.mass > -0.9 {
        body.mass += 0.1 + 0.75 * textureSampleLevel(shape_noise, wrapping_sampler, (point - vec3f(0.0, clouds.churn, 0.0)) / SHAPE_SIDE, 0.0).x;
    }
    body.mass = max(body.mass, least_mass);
    return body;
}

fn extinction_of(body: BaseShape, detail: f32) -> f32 {
    return body.density * saturate((body.mass - 0.62 * clouds.erosion * (1.0 - detail)) * SHARPNESS);
}

// With the detail at its mean, for light that has far to go.
fn coarse_extinction(point: vec3f) -> f32 {
    return extinction_of(base_shape(point), 0.5);
}

fn fine_extinction(point: vec3f, body: BaseShape) -> f32 {
    let place = (point - vec3f(0.0, 3.0 * clouds.churn, 0.0)) / DETAIL_SIDE;
    let billows = textureSampleLevel(detail_noise, wrapping_sampler, place, 0.0).x;
    // The same noise again, smaller and dragged about by the first, frays the billows.
    let wisps = textureSampleLevel(detail_noise, wrapping_sampler, 3.0 * place.zxy + 0.2 * billows, 0.0).x;
    return extinction_of(body, saturate(billows + 0.55 * (wisps - 0.5)));
}
