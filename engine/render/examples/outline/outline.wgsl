#import rainshadow::host::camera::cover_picture
#import rainshadow::host::material::HOST_A
#import rainshadow::host::scene::material_at

const WIDTH: f32 = 3.0;
const COLOUR = vec3f(3.0, 0.7, 0.02);

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return cover_picture(index);
}

fn is_selected(pixel: vec2f) -> bool {
    return (material_at(pixel).flags & HOST_A) != 0u;
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var is_near = false;
    for (var step = 0; step < 8; step++) {
        let angle = radians(45.0) * f32(step);
        is_near = is_near || is_selected(pixel.xy + WIDTH * vec2f(cos(angle), sin(angle)));
    }
    return vec4f(COLOUR, 1.0) * f32(is_near && !is_selected(pixel.xy));
}
