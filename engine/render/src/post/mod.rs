//! Post-processing, from the lit picture to the host's target: TAA, auto exposure, bloom, tone
//! mapping, and the debug views.

mod auto_exposure;
mod bloom;
mod cell_map;
mod page_maps;
mod present;
mod taa;

use rainshadow_world::Settings;

pub(crate) use auto_exposure::{AutoExposure, ExposureInputs};
pub(crate) use bloom::Bloom;
pub(crate) use cell_map::CellMap;
pub use page_maps::PageMap;
pub(crate) use page_maps::PageMaps;
pub(crate) use present::{PresentInputs, Presenter};
pub(crate) use taa::{Taa, TaaInputs};

use crate::pass::ScreenPassDesc;

/// Those that the settings call for, but for presenting.
pub(crate) fn passes(settings: &Settings) -> impl Iterator<Item = ScreenPassDesc> {
    let chosen = [settings.taa.then_some(taa::PASSES), settings.bloom.then_some(bloom::PASSES)];
    chosen.into_iter().flatten().flatten().chain([auto_exposure::MEASURE])
}
