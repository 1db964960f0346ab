//! The values that Rust owns and hands to WGSL, where `#{NAME}` stands for them.

use rainshadow_gpu::ShaderConstants;
use rainshadow_world::Flags;
use rainshadow_world::views::terrain::MAX_LAYERS;
use rainshadow_world::views::water::SHORTEST_SWELL;

use crate::frame_data::Roles;
use crate::{
    atmosphere, clouds, depth, foliage, gbuffer, gi, lighting, objects, rain, terrain,
    virtual_texture, water,
};

pub(crate) const SHADER_CONSTANTS: ShaderConstants = &[
    ("SPECULAR_MASK", gbuffer::SPECULAR_MASK),
    ("SPECULAR_USUAL", gbuffer::SPECULAR_USUAL),
    ("FLAG_MOVING", Flags::MOVING.bits() as u32),
    ("FLAG_DRY", Flags::DRY.bits() as u32),
    ("FLAG_FOLIAGE", Flags::FOLIAGE.bits() as u32),
    ("FLAG_TERRAIN", Flags::TERRAIN.bits() as u32),
    ("FLAG_HOST_A", Flags::HOST_A.bits() as u32),
    ("FLAG_HOST_B", Flags::HOST_B.bits() as u32),
    ("PAGE_SIDE", virtual_texture::PAGE_SIDE),
    ("WINDOW", virtual_texture::WINDOW as u32),
    ("WINDOW_STEP", virtual_texture::WINDOW_STEP as u32),
    ("FEEDBACK_BUCKETS", virtual_texture::FEEDBACK_BUCKETS),
    ("FEEDBACK_TILE", virtual_texture::FEEDBACK_TILE),
    // Where the engine's own passes bind a virtual texture. A host chooses for itself.
    ("VT_GROUP", 2),
    ("MAX_LAYERS", MAX_LAYERS as u32),
    ("BATCH_PAGES", terrain::BATCH_PAGES),
    ("MAX_STRETCH", terrain::MAX_STRETCH),
    ("HEIGHT_MIPS", terrain::HEIGHT_MIPS as u32),
    ("PATCH_QUADS", terrain::PATCH_QUADS),
    ("CLIFF_STEEPNESS", terrain::CLIFF_STEEPNESS),
    ("MAX_CASCADES", depth::MAX_CASCADES as u32),
    ("CASTER_BIAS_TEXELS", depth::CASTER_BIAS_TEXELS),
    ("ROLE_MOVER", Roles::MOVER.0),
    ("OBJECT_CELL_METRES", objects::CELL_METRES),
    ("TATTOO_SIDE", objects::TATTOO_SIDE),
    ("LIGHT_BINS", lighting::LIGHT_BINS as u32),
    ("GI_MAX_CASCADES", gi::MAX_CASCADES as u32),
    ("GI_MAX_REGIONS", gi::MAX_REGIONS as u32),
    ("GI_CELLS", gi::CELLS as u32),
    ("GI_CELL_NODES", gi::CELL_NODES as u32),
    ("AERIAL_SLICES", atmosphere::AERIAL_SLICES),
    ("CLOUD_PERIOD", clouds::PERIOD),
    ("CLOUD_SHAPE_SIDE", clouds::SHAPE_SIDE),
    ("CLOUD_DETAIL_SIDE", clouds::DETAIL_SIDE),
    ("RAIN_PERIOD", rain::PERIOD),
    ("RIPPLE_FRAMES", rain::RIPPLE_FRAMES),
    ("PARTICLE_LAYERS", rain::PARTICLE_LAYERS as u32),
    ("MAX_LAYER_PARTICLES", rain::MAX_LAYER_PARTICLES),
    ("CANOPY_METRES", rain::CANOPY_METRES),
    ("SPLASH_CELLS", rain::SPLASH_CELLS),
    ("BLOCK_PLANTS", foliage::BLOCK_PLANTS as u32),
    ("BATCH_STRIPS", foliage::BATCH_STRIPS),
    ("SWAY_PERIOD", foliage::SWAY_PERIOD),
    ("TRAMPLE_METRES", foliage::TRAMPLE_METRES),
    ("TRAMPLE_MARGIN_CM", foliage::TRAMPLE_MARGIN_CM),
    ("IMPOSTOR_COLUMNS", foliage::IMPOSTOR_VIEWS[0]),
    ("IMPOSTOR_ROWS", foliage::IMPOSTOR_VIEWS[1]),
    ("SHORTEST_SWELL", SHORTEST_SWELL as u32),
    ("WATER_SPOKES", water::SPOKES),
    ("WATER_RINGS", water::RING_LIMIT),
    ("FIRST_STRETCH", water::FIRST_STRETCH),
];
