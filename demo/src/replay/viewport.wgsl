// The debugger's picture. Edges are drawn with their faces, in one pass, from each fragment's
// distance to its triangle's sides (Bærentzen and others, "Single-pass wireframe rendering").
// Positions are relative to the camera, depth is reversed, and colours are sRGB-encoded.

struct Lens {
    clip_from_relative: mat4x4f,
    // In pixels.
    size: vec2f,
    pixels_per_point: f32,
    // In metres, to what is being looked at.
    distance: f32,
    hidden_opacity: f32,
}

@group(0) @binding(0) var<uniform> lens: Lens;

const SUN = vec3f(0.35, 0.82, 0.45);
const HAZE = vec3f(0.125, 0.14, 0.165);
// Ghosts and strokes lie on surfaces, and are brought this much nearer so as to win the depth test.
const BIAS = 1.003;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) barycentric: vec3f,
    @location(2) @interpolate(flat) edges: u32,
    @location(3) @interpolate(flat) colour: vec4f,
}

struct Corner {
    @builtin(vertex_index) index: u32,
    @location(0) position: vec3f,
    @location(1) edges: u32,
    @location(2) x: vec3f,
    @location(3) y: vec3f,
    @location(4) z: vec3f,
    @location(5) translation: vec3f,
    @location(6) colour: vec4f,
}

fn place(in: Corner) -> Fragment {
    let position = mat3x3f(in.x, in.y, in.z) * in.position + in.translation;
    let barycentric = vec3f(vec3u(in.index % 3u) == vec3u(0u, 1u, 2u));
    let clip = lens.clip_from_relative * vec4f(position, 1.0);
    return Fragment(clip, position, barycentric, in.edges, in.colour);
}

// How much of a fragment an edge covers. Edges fade on triangles so small that they would be all edge.
fn edge_coverage(in: Fragment) -> f32 {
    let dx = dpdx(in.barycentric);
    let dy = dpdy(in.barycentric);
    let heights = inverseSqrt(max(dx * dx + dy * dy, vec3f(1e-12))) / lens.pixels_per_point;
    let is_edge = (vec3u(in.edges) & vec3u(1u, 2u, 4u)) != vec3u(0u);
    let near = saturate(1.2 - in.barycentric * heights) * smoothstep(vec3f(1.0), vec3f(7.0), heights);
    let covered = select(vec3f(0.0), near, is_edge);
    return max(covered.x, max(covered.y, covered.z));
}

@vertex
fn solid_vertex(in: Corner) -> Fragment {
    return place(in);
}

@fragment
fn solid_fragment(in: Fragment) -> @location(0) vec4f {
    let normal = normalize(cross(normalize(dpdy(in.position)), normalize(dpdx(in.position))));
    let facing = abs(dot(normal, normalize(in.position)));
    let light = 0.16 + 0.1 * normal.y + 0.62 * saturate(dot(normal, SUN)) + 0.22 * facing;
    let lit = in.colour.rgb * pow(light, 1.0 / 2.2) * (1.0 - 0.45 * edge_coverage(in));
    let beyond = max(length(in.position) / lens.distance - 1.0, 0.0);
    return vec4f(mix(HAZE, lit, 0.12 + 0.88 * exp(-0.3 * beyond)), 1.0);
}

@vertex
fn ghost_vertex(in: Corner) -> Fragment {
    var out = place(in);
    out.clip.z *= BIAS;
    return out;
}

@fragment
fn ghost_fragment(in: Fragment) -> @location(0) vec4f {
    return in.colour * mix(0.09, 0.95, edge_coverage(in));
}

struct Stroke {
    @builtin(position) clip: vec4f,
    // Its ends, in pixels.
    @location(0) @interpolate(flat) ends: vec4f,
    @location(1) @interpolate(flat) radius: f32,
    @location(2) @interpolate(flat) colour: vec4f,
}

// Slides an end along the line until it is within the view, give or take a margin. Far outside it,
// pixel coordinates would lose their precision.
fn clipped(end: vec4f, other: vec4f) -> vec4f {
    var share = 0.0;
    let planes = array(
        vec4f(0.0, 0.0, -1.01, 1.0), vec4f(1.0, 0.0, 0.0, 2.0), vec4f(-1.0, 0.0, 0.0, 2.0),
        vec4f(0.0, 1.0, 0.0, 2.0), vec4f(0.0, -1.0, 0.0, 2.0),
    );
    for (var index = 0; index < 5; index++) {
        let own = dot(planes[index], end);
        let far = dot(planes[index], other);
        if own < 0.0 && far > 0.0 {
            share = max(share, own / (own - far));
        }
    }
    return mix(end, other, share);
}

@vertex
fn stroke_vertex(
    @builtin(vertex_index) index: u32,
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) width: f32,
    @location(3) colour: vec4f,
) -> Stroke {
    let whole = array(lens.clip_from_relative * vec4f(start, 1.0), lens.clip_from_relative * vec4f(end, 1.0));
    let a = clipped(whole[0], whole[1]);
    let b = clipped(whole[1], whole[0]);
    if min(a.w - a.z, b.w - b.z) < 0.0 {
        return Stroke();
    }
    let to_pixels = lens.size * vec2f(0.5, -0.5);
    let ends = vec4f(a.xy / a.w * to_pixels, b.xy / b.w * to_pixels);
    let span = ends.zw - ends.xy;
    let along = select(vec2f(1.0, 0.0), normalize(span), dot(span, span) > 1e-4);
    let radius = 0.5 * width * lens.pixels_per_point;
    let side = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0 - 1.0;
    let own = select(a, b, side.x > 0.0);
    let reach = (along * side.x + vec2f(-along.y, along.x) * side.y) * (radius + 1.0);
    let clip = vec4f(own.xy / own.w + reach / to_pixels, own.z / own.w * BIAS, 1.0);
    return Stroke(clip, ends + 0.5 * lens.size.xyxy, radius, colour);
}

fn stroke_colour(in: Stroke) -> vec4f {
    let offset = in.clip.xy - in.ends.xy;
    let span = in.ends.zw - in.ends.xy;
    let nearest = span * saturate(dot(offset, span) / max(dot(span, span), 1e-4));
    return in.colour * saturate(in.radius + 0.5 - distance(offset, nearest));
}

@fragment
fn stroke_fragment(in: Stroke) -> @location(0) vec4f {
    return stroke_colour(in);
}

// Contacts lie between bodies, so what is hidden still shows faintly.
@fragment
fn hidden_stroke_fragment(in: Stroke) -> @location(0) vec4f {
    return lens.hidden_opacity * stroke_colour(in);
}
