// Rain, snow and dust in the air. A particle has no state: its number gives it a place in a box that
// tiles the world, and the copy nearest the camera is drawn.

#import rainshadow::common::math::{PI, quad_corner}
#import rainshadow::common::noise::hash_cell
#import rainshadow::common::view::{pixel_metres, view}
#import rainshadow::rain::occlusion::{distance_to_impact, rain, throughfall}
#import rainshadow::rain::sprite::{Sprite, drop_radiance, is_in_view, no_sprite}

// A small box puts many close to the eye, and a large one fills the distance.
const BOX_SIDES: vec2f = vec2f(8.0, 32.0);
const SHUTTER_SECONDS: f32 = 1.0 / 45.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Sprite {
    let layer = rain.particle_layers[instance / #{MAX_LAYER_PARTICLES}u];
    let side = select(BOX_SIDES.x, BOX_SIDES.y, instance % 3u != 0u);
    let random = hash_cell(vec2i(i32(instance), 0), 1u) + hash_cell(vec2i(i32(instance), 1), 1u) / 255.0;
    let sway = sin(2.0 * PI * (rain.seconds * vec3f(0.375, 0.25, 0.3125) + 9.0 * random.wxy));
    let head = (fract(random.xyz + (layer.offset + sway * layer.flutter) / side) - 0.5) * side;
    let fade = saturate(4.0 - 8.0 * length(head) / side) * saturate(length(head) - 0.5);
    if fade == 0.0 || !is_in_view(head) {
        return no_sprite();
    }
    if fract(61.0 * random.w) > throughfall(head) {
        return no_sprite();
    }
    let trail = -layer.velocity * SHUTTER_SECONDS;
    // One that is thinner than a pixel is drawn wider and fainter.
    let own_width = layer.width * (0.7 + 0.6 * random.w) * select(1.0, 1.6, side == BOX_SIDES.y);
    let width = max(own_width, 1.5 * pixel_metres(dot(head, view.forward)));
    if min(distance_to_impact(head), distance_to_impact(head + trail)) < width {
        return no_sprite();
    }
    let across = normalize(cross(trail, head) + vec3f(1e-9, 0.0, 0.0));
    let along = normalize(cross(head, across));
    let place = quad_corner(index) * 2.0 - 1.0;
    let corner = head + 0.5 * (trail * (place.y + 1.0) + width * (across * place.x + along * place.y));
    let opacity = layer.opacity * fade * own_width / width;
    return Sprite(view.clip_from_relative * vec4f(corner, 1.0), place, layer.albedo * drop_radiance(head), opacity, 0.0);
}

@fragment
fn fragment(in: Sprite) -> @location(0) vec4f {
    return vec4f(in.light, in.opacity * saturate(1.3 * (1.0 - dot(in.place, in.place))));
}
