// Probes store light as a share of the light outdoors. So they fit 16 bits at any hour, and follow a
// change of exposure or of daylight at once, long before their turn to be traced.

#import rainshadow::atmosphere::sky::{sky, sky_irradiance, sky_light}
#import rainshadow::common::math::{PI, luminance}

// The radiance of white, level ground in the open.
fn light_unit() -> f32 {
    return max(luminance(sky_irradiance(vec3f(0.0, 1.0, 0.0)) + sky_light.mean_key_light * max(sky.key.y, 0.0)) / PI, 1e-20);
}
