// Land beyond the terrain: mirrored copies of it, bent by noise and spread out so that the mirrors
// do not show. `horizon.rs` culls by the same shape.
//
//   PAGES  sample the virtual texture; without it, blend the layers at every pixel

#import rainshadow::common::noise::value_noise
#import rainshadow::common::view::view
#import rainshadow::gbuffer::surface::{GBufferOutput, pack_surface}
#import rainshadow::terrain::vertex::{PATCH_SIDE, PatchInstance, grid, patch_position}
#import rainshadow::terrain_material::surface::{locate_terrain_page, surface_from_layers, surface_from_pages}
#import rainshadow::virtual_texture::sample::vt_request

// In sides of the terrain.
const RINGS = 2.0;
const BEND = 0.14;

struct Varyings {
    @builtin(position) position: vec4f,
    // The point of the terrain that it copies, from the camera.
    @location(0) source: vec3f,
    // What that point's gradient is multiplied by.
    @location(1) steepness: vec2f,
}

@vertex
fn vertex(instance: PatchInstance, @builtin(vertex_index) index: u32) -> Varyings {
    let is_mirrored = (instance.copy & vec2i(1)) != vec2i(0);
    // One mirror turns the triangles over, and swapping rows for columns turns them back.
    let transposed = index % PATCH_SIDE * PATCH_SIDE + index / PATCH_SIDE;
    let copied = patch_position(instance, select(index, transposed, is_mirrored.x != is_mirrored.y));

    let size = vec2f(grid.last_point) * grid.spacing;
    let camera = (vec2f(grid.camera_point) + grid.camera_fraction) * grid.spacing;
    let place = (camera + copied.xz) / size;
    let beyond = min(length(max(abs(place - 0.5) - 0.5, vec2f(0.0))), RINGS);
    let noise = value_noise(place * 1.3 + 0.4, 11u);
    let freedom = smoothstep(0.0, 0.6, beyond);
    let shift = (BEND * freedom * noise.xy + (place - 0.5) * grid.horizon_spread * beyond * beyond) * size;
    let height = (1.0 - freedom * (0.25 + 0.25 * noise.z)) * (1.0 - smoothstep(0.7 * RINGS, RINGS, beyond));
    let sink = (1.0 - height) * (copied.y + grid.camera_altitude - grid.horizon_floor);
    let position = copied + vec3f(shift.x, -sink, shift.y);

    let within = place - vec2f(instance.copy);
    let source = select(within, 1.0 - within, is_mirrored) * size - camera;
    let steepness = select(vec2f(height), vec2f(-height), is_mirrored);
    return Varyings(view.clip_from_relative * vec4f(position, 1.0), vec3f(source.x, copied.y, source.y), steepness);
}

@fragment
fn fragment(in: Varyings) -> GBufferOutput {
    let dx = dpdx(in.source);
    let dy = dpdy(in.source);
    let position = in.source - dx * view.jitter.x - dy * view.jitter.y;
#ifdef PAGES
    let lookup = locate_terrain_page(in.position.xy, position, dx, dy);
    var surface = surface_from_pages(lookup);
    let request = vt_request(lookup);
#else
    var surface = surface_from_layers(position, dx, dy);
    let request = 0u;
#endif
    surface.normal = normalize(surface.normal * vec3f(in.steepness.x, 1.0, in.steepness.y));
    return pack_surface(surface, request);
}
