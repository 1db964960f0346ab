// Integrates the sky, clouds and all, into an ambient cube (Mitchell et al. 2006), and meters the
// incident light for auto exposure.

#import rainshadow::atmosphere::sky::{SkyLight, above_clouds, key_light, sky, sky_sampler}
#import rainshadow::common::math::{PI, luminance, spiral_direction}
#import rainshadow::common::normals::pack_hemi_octahedral
#import rainshadow::common::view::view

@group(3) @binding(0) var cloudy_dome: texture_2d<f32>;
@group(3) @binding(1) var cloud_shadows: texture_2d<f32>;
@group(3) @binding(2) var<storage, read_write> result: SkyLight;

const DIRECTIONS: u32 = 256u;
// The sky's radiance, and in alpha a sample of the clouds' shadow. It starts undefined, as FXC is slow
// to compile its zeroing: each thread must write its own element before the barrier.
var<workgroup> samples: array<vec4f, DIRECTIONS>;

// The eye adapts only partly, so dusk stays darker than noon and night darker still.
fn meter_incident_light(lux: f32) {
    const NOON_LUX = 100000.0;
    const NOON_EXPOSURE = 5.5e-5;
    const DARKEST_LUX = 0.0012;
    let dimness = max(lux, DARKEST_LUX) / NOON_LUX;
    result.mood = pow(dimness, 0.115);
    result.adaptation = select(sky.fixed_adaptation, NOON_EXPOSURE * result.mood / (dimness * sky.exposure), sky.fixed_adaptation == 0.0);
}

@compute @workgroup_size(DIRECTIONS)
fn ambient(@builtin(local_invocation_index) index: u32) {
    let uv = pack_hemi_octahedral(spiral_direction(index, 2u * DIRECTIONS));
    samples[index] = vec4f(
        textureSampleLevel(cloudy_dome, sky_sampler, uv, 0.0).rgb,
        textureSampleLevel(cloud_shadows, sky_sampler, uv, 0.0).r,
    );
    workgroupBarrier();
    if index >= 6u {
        return;
    }
    let normal = vec3f(vec3u(index / 2u) == vec3u(0u, 1u, 2u)) * select(1.0, -1.0, index % 2u == 1u);
    var own = vec3f(0.0);
    var level = vec3f(0.0);
    var unshadowed = 0.0;
    for (var other = 0u; other < DIRECTIONS; other++) {
        let direction = spiral_direction(other, 2u * DIRECTIONS);
        let sample = samples[other] / f32(DIRECTIONS);
        own += 2.0 * PI * sample.rgb * max(dot(direction, normal), 0.0);
        level += 2.0 * PI * sample.rgb * direction.y;
        unshadowed += sample.a;
    }
    let key = key_light(1000.0 * sky.air.terrain_altitude);
    let sunlit = select(unshadowed, 1.0, sky.cloud_shadow.scale == 0.0);
    let mean_key = key * sunlit;
    let on_land = level + mean_key * max(sky.key.y, 0.0);
    result.irradiance[index] = vec4f(own + sky.air.land_albedo * on_land * (0.5 - 0.5 * normal.y), 0.0);
    if index == 0u {
        result.fog = sky.fog.albedo * mix(level, on_land, 0.5) * 0.8 / PI;
        result.mean_key_light = mean_key;
        // At sunset the peaks and the clouds still have the sun, and the picture is exposed for them.
        let is_above = above_clouds(view.altitude) * f32(view.is_orthographic == 0u);
        let at_camera = key_light(1000.0 * sky.air.terrain_altitude + 2500.0) * mix(sunlit, 1.0, is_above);
        // The sky counts for more than its share, since it is in the picture and must not burn out.
        meter_incident_light(luminance(2.0 * level + at_camera * mix(0.32, 0.72, saturate(sky.key.y))) / sky.exposure);
    }
}
