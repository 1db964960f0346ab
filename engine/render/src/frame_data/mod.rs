//! What a frame shows, as plain data that any feature may read: the camera, the sky and weather, the
//! objects, and the frame's place in time. Nothing here touches the GPU.

mod casters;
mod environment;
mod output;
mod renderables;
mod resolution;
mod rest;
mod temporal;
mod versions;
mod viewpoint;

pub(crate) use casters::{
    CasterBox, CasterBoxes, CasterLog, Casters, DepthMapKind, Mobility, Roles,
};
pub(crate) use environment::{Environment, SOLAR_LUX, STARLIGHT_LUX};
pub use output::Output;
pub(crate) use renderables::{NO_DITHER, Renderable, Renderables};
pub(crate) use resolution::ScaleGovernor;
pub(crate) use temporal::{
    FrameKey, FrameMotion, TemporalFrame, TemporalInputs, TemporalPhase, TemporalState,
    USUAL_FRAME_SECONDS,
};
pub(crate) use versions::{ContentVersions, GeometryVersions, unique_id};
pub(crate) use viewpoint::{Viewpoint, depth_range};
