//! Post-processing, from the lit picture to the host's target: depth of field, TAA, motion blur, auto
//! exposure, bloom, tone mapping, and the views of data.

mod auto_exposure;
mod bloom;
mod cell_map;
mod data_views;
mod depth_of_field;
mod easing;
mod host_target;
mod local_tone_map;
mod motion_blur;
mod page_maps;
mod present;
mod taa;
mod tile_max;
mod upscale;

use rainshadow_world::Settings;

pub(crate) use auto_exposure::{AutoExposure, ExposureInputs, METER_GRID};
pub(crate) use bloom::Bloom;
pub(crate) use cell_map::CellMap;
pub(crate) use data_views::{DataViewInputs, DataViews};
pub(crate) use depth_of_field::{DepthOfField, DepthOfFieldInputs};
pub(crate) use local_tone_map::LocalToneMap;
pub(crate) use motion_blur::{MotionBlur, MotionBlurInputs};
pub use page_maps::PageMap;
pub(crate) use page_maps::PageMaps;
pub(crate) use present::{PresentInputs, Presenter};
pub(crate) use taa::{Taa, TaaInputs};
pub(crate) use upscale::Upscaler;

use crate::pass::ScreenPassDesc;

/// Those that the settings call for, but for presenting.
pub(crate) fn passes(settings: &Settings) -> impl Iterator<Item = ScreenPassDesc> {
    let (has_lens, has_shutter) = (settings.aperture.is_some(), settings.motion_blur > 0.0);
    let all: [(bool, &[ScreenPassDesc]); 8] = [
        (has_lens, &depth_of_field::PASSES),
        (settings.taa, &taa::PASSES),
        (settings.taa && (settings.scale < 1.0 || settings.frame_time.is_some()), &upscale::PASSES),
        (has_shutter, &motion_blur::PASSES),
        (has_lens || has_shutter, &tile_max::PASSES),
        (true, &auto_exposure::PASSES),
        (LocalToneMap::is_on(settings), &[local_tone_map::FILTER]),
        (settings.bloom, &bloom::PASSES),
    ];
    all.into_iter().filter(|(is_on, _)| *is_on).flat_map(|(_, passes)| passes).copied()
}
