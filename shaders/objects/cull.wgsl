// GPU culling: tests each object against each pass's frustum, chooses the LOD of each of its
// submeshes by screen-space error, and lists it for indirect draws. `objects/culling.rs` makes the
// same tests on the CPU.

#import rainshadow::objects::instance::ObjectInstance

const NOT_CULLED_HERE: u32 = 0xFFFFFFFFu;

struct CullPass {
    planes: array<vec4f, 4>,
    // An error of max(x × distance + y, z) metres would not show.
    tolerance: vec3f,
    role: u32,
    // Where its batches begin in `draw_ranges`.
    first_range: u32,
    is_counted: u32,
}

// Objects that share a model and their pipelines.
struct ObjectBatch {
    // Of the model's box.
    centre: vec3f,
    // Among the batches that are culled here.
    number: u32,
    half_size: vec3f,
}

// The arguments of an indexed draw, and what belongs in it.
struct IndirectDraw {
    indices: u32,
    instances: atomic<u32>,
    first_index: u32,
    base_vertex: u32,
    first_instance: u32,
    // Where its list begins.
    list: u32,
    // The errors of its LOD and of the next, in the model's units.
    errors: vec2f,
}

@group(0) @binding(0) var<storage> passes: array<CullPass>;
@group(0) @binding(1) var<storage> batches: array<ObjectBatch>;
// The first draw of a batch in a pass, and the one after its last.
@group(0) @binding(2) var<storage> draw_ranges: array<vec2u>;
@group(0) @binding(3) var<storage> instances: array<ObjectInstance>;
@group(0) @binding(4) var<storage, read_write> draws: array<IndirectDraw>;
@group(0) @binding(5) var<storage, read_write> lists: array<u32>;
// The camera's triangles and draw calls.
@group(0) @binding(6) var<storage, read_write> counts: array<atomic<u32>, 2>;

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    let cull_pass = passes[id.y];
    if id.x >= arrayLength(&instances) || (instances[id.x].roles & cull_pass.role) == 0u {
        return;
    }
    let batch = batches[instances[id.x].batch];
    if batch.number == NOT_CULLED_HERE {
        return;
    }
    let rows = instances[id.x].rows;
    let centre = vec4f(batch.centre, 1.0) * rows;
    let half_size = batch.half_size * mat3x3f(abs(rows[0].xyz), abs(rows[1].xyz), abs(rows[2].xyz));
    let distance = length(max(abs(centre) - half_size, vec3f(0.0)));
    let tolerance = max(cull_pass.tolerance.x * distance + cull_pass.tolerance.y, cull_pass.tolerance.z);
    var is_visible = 2.0 * length(half_size) > tolerance;
    for (var side = 0; side < 4; side++) {
        let plane = passes[id.y].planes[side];
        is_visible = is_visible && dot(plane, vec4f(centre, 1.0)) + dot(abs(plane.xyz), half_size) >= 0.0;
    }
    if !is_visible {
        return;
    }

    let squared_scales = rows[0].xyz * rows[0].xyz + rows[1].xyz * rows[1].xyz + rows[2].xyz * rows[2].xyz;
    let allowed = tolerance * inverseSqrt(max(squared_scales.x, max(squared_scales.y, squared_scales.z)));
    let range = draw_ranges[cull_pass.first_range + batch.number];
    for (var draw = range.x; draw < range.y; draw++) {
        if draws[draw].errors.x <= allowed && allowed < draws[draw].errors.y {
            let place = atomicAdd(&draws[draw].instances, 1u);
            lists[draws[draw].list + place] = id.x;
            if cull_pass.is_counted != 0u {
                atomicAdd(&counts[0], draws[draw].indices / 3u);
                atomicAdd(&counts[1], u32(place == 0u));
            }
        }
    }
}
