// Where an impostor's quad stands, and which view in the atlas it shows. Culling and drawing both need it.

#import rainshadow::common::view::view
#import rainshadow::foliage::impostor_views::{VIEWS, VIEW_ANGLES, contour_slope, view_axes, view_extent}
#import rainshadow::foliage::plant::{Plant, batches}

// The share of its radius by which a quad that the camera sees stands before the trunk.
const FORWARD: f32 = 0.35;

struct Billboard {
    // The quad's middle, and the ways from there to its right and upper edges.
    centre: vec3f,
    right: vec3f,
    up: vec3f,
    // The plant's own.
    cylinder: vec3f,
    // To the eye or the light, and that as an azimuth and an elevation in the plant's axes.
    towards: vec3f,
    angles: vec2f,
    row: f32,
    mip: f32,
    // The metres of `up`, and by which the contour's plane comes nearer along it.
    half_height: f32,
    contour: f32,
}

fn crown_centre(plant: Plant) -> vec3f {
    return plant.foot + plant.frame[1] * batches[plant.batch].cylinder.y * plant.scale;
}

fn pixel_at(plant: Plant) -> f32 {
    return dot(batches[plant.batch].pixel, vec2f(plant.distance, 1.0));
}

fn billboard_facing(plant: Plant, towards: vec3f) -> Billboard {
    let cylinder = batches[plant.batch].cylinder * plant.scale;
    let eye = towards * plant.frame;
    let angles = vec2f(atan2(eye.x, eye.z + 1e-6), asin(clamp(eye.y, -1.0, 1.0)));
    let row = clamp(floor(angles.y / VIEW_ANGLES.y + 0.35 + 0.3 * plant.random.x), 0.0, VIEWS.y - 1.0);
    let extent = view_extent(cylinder, row * VIEW_ANGLES.y);
    let pixels = 2.0 * sqrt(extent.x * extent.y) / pixel_at(plant);
    let mip = max(log2(batches[plant.batch].impostor_side / pixels), 0.0);
    let axes = plant.frame * view_axes(angles);
    let contour = extent.y * contour_slope(cylinder, angles.y);
    return Billboard(crown_centre(plant), axes[0] * extent.x, axes[1] * extent.y, cylinder, towards, angles, row, mip, extent.y, contour);
}

// `lean` is the wind's.
fn billboard_for_camera(plant: Plant, lean: vec2f) -> Billboard {
    let is_orthographic = view.is_orthographic != 0u;
    var quad = billboard_facing(plant, select(-normalize(crown_centre(plant)), -view.forward, is_orthographic));
    let upright = cos(quad.angles.y);
    let blown = vec3f(lean.x, 0.0, lean.y) * 1.6 * quad.cylinder.z * upright;
    // Far off, mips lose the trunk and coarse ground cuts under ridges. Reaching down closes the gap.
    let sunk = plant.frame[1] * min(3.0 * pixel_at(plant), 0.8 * quad.cylinder.z) * saturate(quad.mip - 2.0) * upright;
    let forward = FORWARD * quad.cylinder.x;
    // Coming nearer must not make it larger.
    let size = select(1.0 - forward / max(length(quad.centre), 2.0 * forward), 1.0, is_orthographic);
    quad.centre += 0.5 * (blown - sunk) * size + quad.towards * forward;
    quad.right *= size;
    quad.up = (quad.up + 0.5 * (blown + sunk)) * size;
    return quad;
}

// How far the contour's plane is before that quad, at a height from -1 to 1. Filtering sinks the outer leaves
// among the inner ones.
fn contour_plane(quad: Billboard, height: f32) -> f32 {
    return height * quad.contour + (0.06 - FORWARD) * quad.cylinder.x;
}
