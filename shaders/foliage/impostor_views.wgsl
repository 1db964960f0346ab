// The views in an impostor's atlas: columns go round the plant, and rows rise above it.

#import rainshadow::common::math::PI

const VIEWS: vec2f = vec2f(#{IMPOSTOR_COLUMNS}.0, #{IMPOSTOR_ROWS}.0);
const VIEW_ANGLES: vec2f = vec2f(2.0 * PI / #{IMPOSTOR_COLUMNS}.0, 0.44);

// Right, up and towards the eye, in the model's axes, for an azimuth and an elevation.
fn view_axes(angles: vec2f) -> mat3x3f {
    let right = vec3f(cos(angles.x), 0.0, -sin(angles.x));
    let towards = vec3f(-right.z * cos(angles.y), sin(angles.y), right.x * cos(angles.y));
    return mat3x3f(right, cross(towards, right), towards);
}

// Half the size of a view of the cylinder `cylinder`, with a margin for filtering.
fn view_extent(cylinder: vec3f, elevation: f32) -> vec2f {
    return 1.04 * vec2f(cylinder.x, cylinder.z * cos(elevation) + cylinder.x * abs(sin(elevation)));
}

// Of the plane that parts an ellipsoid in `cylinder` into what a view sees and what it does not: how far it
// comes nearer for each metre up the view. Depths are stored from that plane, which keeps a tall tree
// upright between two rows.
fn contour_slope(cylinder: vec3f, elevation: f32) -> f32 {
    let turn = vec2f(sin(elevation), cos(elevation));
    let seen = cylinder.xz * turn;
    return max(cylinder.z * cylinder.z - cylinder.x * cylinder.x, 0.0) * turn.x * turn.y / dot(seen, seen);
}
