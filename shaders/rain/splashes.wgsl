// Splashes. Each cell of a grid around the camera drops one after another onto the occlusion map.

#import rainshadow::common::math::quad_corner
#import rainshadow::common::noise::hash_cell
#import rainshadow::common::view::{pixel_metres, view}
#import rainshadow::rain::occlusion::{distance_to_impact, rain, throughfall}
#import rainshadow::rain::sprite::{Sprite, drop_radiance, is_in_view, no_sprite}

const CELLS: i32 = #{SPLASH_CELLS};
const CELL_SIDE: f32 = 0.25;
const SPLASHES_PER_SECOND: f32 = 5.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Sprite {
    let cell = vec2i(floor(rain.anchor.xz / CELL_SIDE)) + vec2i(i32(instance) % CELLS, i32(instance) / CELLS) - CELLS / 2;
    let time = rain.seconds * SPLASHES_PER_SECOND + hash_cell(cell, 0u).x;
    let random = hash_cell(cell, u32(time) + 1u);
    if random.z > rain.rainfall / 30.0 {
        return no_sprite();
    }
    let level = (vec2f(cell) + random.xy) * CELL_SIDE - rain.anchor.xz;
    let start = vec3f(level.x, rain.level, level.y);
    let foot = start + normalize(rain.through_near) * (distance_to_impact(start) - 0.01);
    if !is_in_view(foot) || fract(61.0 * random.w) > throughfall(foot) {
        return no_sprite();
    }
    let place = quad_corner(index) * 2.0 - 1.0;
    let size = 0.02 + 0.03 * random.w;
    let corner = foot + size * (normalize(view.right) * place.x + vec3f(0.0, 0.7 * (place.y + 1.0), 0.0));
    let fade = saturate(3.0 - 6.0 * length(level) / (f32(CELLS) * CELL_SIDE)) * saturate(size / pixel_metres(dot(foot, view.forward)));
    return Sprite(view.clip_from_relative * vec4f(corner, 1.0), place, drop_radiance(foot), 0.35 * fade, fract(time));
}

// A crown of droplets that spreads, rises and falls.
@fragment
fn fragment(in: Sprite) -> @location(0) vec4f {
    let from_foot = vec2f(in.place.x, 0.5 + 0.5 * in.place.y + 0.4 * in.age * in.age);
    let shell = saturate(1.0 - abs(length(from_foot) - 0.25 - 0.6 * in.age) / 0.2);
    let spokes = 0.5 + 0.5 * cos(11.0 * from_foot.x / (length(from_foot) + 1e-3));
    return vec4f(in.light, in.opacity * shell * spokes * (1.0 - in.age));
}
