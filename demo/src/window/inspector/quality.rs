//! The renderer's settings.

use clap::ValueEnum;
use egui::{Slider, Ui};
use rainshadow::Settings;

use super::Readings;
use crate::cli::{Quality, name_of};
use crate::window::state::State;

pub fn show(ui: &mut Ui, state: &mut State, readings: &Readings<'_>) {
    let (settings, adapter) = (&mut state.settings, readings.device.adapter.get_info());
    ui.label(format!("{}, through {}", adapter.name, adapter.backend));
    ui.horizontal(|ui| {
        for quality in Quality::value_variants() {
            ui.selectable_value(settings, Settings::preset((*quality).into()), name_of(*quality));
        }
        ui.selectable_value(settings, state.world.settings().clone(), "the world's");
    });
    ui.horizontal_wrapped(|ui| {
        for (is_on, name) in [
            (&mut settings.taa, "Anti-aliasing"),
            (&mut settings.bloom, "Bloom"),
            (&mut settings.ao, "Occlusion"),
            (&mut settings.gi, "Indirect light"),
            (&mut settings.reflections, "Reflections"),
            (&mut settings.clouds, "Clouds"),
            (&mut settings.fog, "Fog"),
            (&mut settings.lights, "Lamps"),
            (&mut settings.tone_map, "Tone map"),
            (&mut settings.grade, "Grade"),
            (&mut settings.vt.enabled, "Virtual texture"),
        ] {
            ui.checkbox(is_on, name);
        }
    });
    for (value, range, name) in [
        (&mut settings.anisotropy, 1..=16, "Anisotropy"),
        (&mut settings.shadows.cascades, 0..=4, "Cascades"),
        (&mut settings.shadows.resolution, 256..=8192, "Shadow texels"),
        (&mut settings.cloud_steps, 16..=1024, "Cloud steps"),
        (&mut settings.cloud_pixel, 1..=4, "Cloud pixel"),
        (&mut settings.vt.cache_mib, 4..=1024, "Page cache, MiB"),
        (&mut settings.vt.pages_per_frame, 1..=256, "Pages a frame"),
    ] {
        let is_wide = *range.end() > 16;
        ui.add(slider(value, range).logarithmic(is_wide).text(name));
    }
    ui.add(slider(&mut settings.scale, 0.25..=1.0).step_by(0.01).text("Scale"));
    ui.add(slider(&mut settings.foliage_distance, 0.0..=4.0).text("Plant distance"));
    ui.add(slider(&mut settings.foliage_detail, 0.0..=4.0).text("Plant detail"));
    ui.add(slider(&mut settings.flashes, 0.0..=1.0).text("Lightning's flash"));
    ui.add(slider(&mut settings.local_tone_map, 0.0..=1.0).text("Local tone map"));
    ui.add(slider(&mut settings.motion_blur, 0.0..=1.0).text("Motion blur"));
}

/// One that leaves a world's own value alone, though it be out of its range.
fn slider<T: egui::emath::Numeric>(
    value: &mut T,
    range: std::ops::RangeInclusive<T>,
) -> Slider<'_> {
    Slider::new(value, range).clamping(egui::SliderClamping::Edits).update_while_editing(false)
}
