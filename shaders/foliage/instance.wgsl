// A plant that is drawn as a mesh. Culling works it out once, and its vertices get it as attributes.

const MESH_ENTRY_SIZE: u32 = 4u;

struct PlantInstance {
    @location(5) foot_and_scale: vec4f,
    // Its X axis, and whether its normals hold for both sides.
    @location(6) across: vec4f,
    // Its Y axis, and how much it stands out from the ground.
    @location(7) up: vec4f,
    // By the wind: now, and a frame ago.
    @location(8) lean: vec4f,
    // How far a mover has pushed it over, east and south; and the range of its dither.
    @location(9) push_and_dither: vec4f,
    // The ground's colour, and the share that it has.
    @location(10) ground: vec4f,
    // Its tint and the Y of its model's top, from `to_logarithms`.
    @location(11) tint_and_top: vec4f,
}

// From -1 to 1. Packing halves is a feature that not every device has.
fn to_logarithms(values: vec4f) -> vec4f {
    return log2(max(values, vec4f(1e-9))) / 16.0;
}

fn from_logarithms(stored: vec4f) -> vec4f {
    return exp2(16.0 * stored);
}

fn instance_frame(plant: PlantInstance) -> mat3x3f {
    return mat3x3f(plant.across.xyz, plant.up.xyz, cross(plant.across.xyz, plant.up.xyz));
}

fn pack_signed(first: vec4f, second: vec4f) -> vec4u {
    return vec4u(pack2x16snorm(first.xy), pack2x16snorm(first.zw), pack2x16snorm(second.xy), pack2x16snorm(second.zw));
}

fn pack_instance(plant: PlantInstance) -> array<vec4u, MESH_ENTRY_SIZE> {
    return array(
        bitcast<vec4u>(plant.foot_and_scale),
        pack_signed(plant.across, plant.up),
        pack_signed(plant.lean, plant.push_and_dither),
        vec4u(pack2x16unorm(plant.ground.xy), pack2x16unorm(plant.ground.zw), pack2x16snorm(plant.tint_and_top.xy), pack2x16snorm(plant.tint_and_top.zw)),
    );
}
