//! What the features' passes share: bind group layouts, the HDR target, and a short way to describe
//! and record a screen pass.

mod bindings;
mod encoder;
mod hdr;
mod screen;
mod sky_inputs;
mod view_uniform;
mod voxeliser;

pub(crate) use bindings::{
    ShadingInputs, VIEW_BINDINGS, sky_layout, terrain_material_layout, view_layout,
};
pub(crate) use encoder::PassEncoder;
pub(crate) use hdr::{HDR_FORMAT, HdrTarget, PREMULTIPLIED, WATER_LAYER_FORMAT, WaterLayer};
pub(crate) use screen::{ScreenPassDesc, ScreenPipelines};
pub(crate) use sky_inputs::{CloudMaps, CloudShadow, FlashLight};
pub(crate) use view_uniform::{LightPasses, ViewUniform};
pub(crate) use voxeliser::{voxeliser_layout, voxeliser_pipeline};
