// The table of objects that stays on the GPU: taking in a frame's changes, and making a view's
// camera-relative instances of it.

#import rainshadow::objects::instance::ObjectInstance

const CELL_METRES: f32 = #{OBJECT_CELL_METRES}.0;

// Its position is a whole cell and a small offset, which is precise however large the world is.
struct TableEntry {
    rows: mat3x4f,
    cell: vec3i,
    batch: u32,
    tint: vec3f,
    flags: u32,
    emission: vec3f,
    ground_blend: f32,
    // The table's stamps when it last changed, and when it appeared or jumped.
    changed_at: u32,
    appeared_at: u32,
    slot: u32,
    roles: u32,
}

struct Placement {
    camera_cell: vec3i,
    slots: u32,
    camera_offset: vec3f,
    changes: u32,
    // Since the view's last frame.
    camera_step: vec3f,
    // The table's stamp in that frame, or 0 if there was none.
    seen_at: u32,
}

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(1) var<storage> changes: array<TableEntry>;
@group(0) @binding(2) var<storage, read_write> table: array<TableEntry>;
@group(0) @binding(3) var<storage, read_write> instances: array<ObjectInstance>;

@compute @workgroup_size(64)
fn apply_changes(@builtin(global_invocation_id) id: vec3u) {
    if id.x < placement.changes {
        table[changes[id.x].slot] = changes[id.x];
    }
}

fn translated(rows: mat3x4f, by: vec3f) -> mat3x4f {
    return rows + mat3x4f(vec4f(0.0, 0.0, 0.0, by.x), vec4f(0.0, 0.0, 0.0, by.y), vec4f(0.0, 0.0, 0.0, by.z));
}

@compute @workgroup_size(64)
fn place(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= placement.slots {
        return;
    }
    let entry = table[id.x];
    let rows = translated(entry.rows, vec3f(entry.cell - placement.camera_cell) * CELL_METRES - placement.camera_offset);
    // The view's instances are their own history, so views may draw at different rates.
    var previous_rows = rows;
    if entry.changed_at > placement.seen_at && entry.appeared_at <= placement.seen_at {
        previous_rows = translated(instances[id.x].rows, -placement.camera_step);
    }
    instances[id.x] = ObjectInstance(rows, previous_rows, entry.tint, entry.flags, entry.emission, entry.ground_blend, vec2f(0.0, 1.0), entry.roles, entry.batch);
}
