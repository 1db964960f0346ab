//! The inspector's panel, and the messages over the picture.

mod brushes;
mod curves;
mod model;
mod profile;
mod quality;
mod residency;
mod scene;

use std::path::PathBuf;
use std::time::Duration;

use egui::{Align2, Color32, RichText, Ui};
use rainshadow::glam::Mat4;
use rainshadow::{FrameStats, Measurements, RayHit, WorldSource};

use super::controls::HELP;
use super::state::State;
use crate::device::Device;

const WIDTH: f32 = 290.0;
const NOTICE_TIME: Duration = Duration::from_secs(8);

/// What the frame that was just drawn has to show.
pub struct Readings<'a> {
    pub device: &'a Device,
    pub stats: FrameStats,
    pub measurements: Measurements,
    /// Since the frame before.
    pub interval: Duration,
    pub shader_error: Option<String>,
    /// The cache and the table.
    pub page_maps: [egui::TextureId; 2],
    pub clip_from_relative: Mat4,
    /// The ground under the cursor, if a brush is chosen.
    pub aim: Option<RayHit>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Scene,
    Model,
    Quality,
    Weather,
    Brush,
    Frame,
    Memory,
    Pages,
    Cells,
}

#[derive(Default)]
pub struct Inspector {
    tab: Tab,
    profile: profile::Profile,
    curves: curves::CurveEditor,
    /// For the model that is being previewed, if one is.
    model: Option<(PathBuf, model::ModelPanel)>,
    /// Typed in place of dropping a file, which Wayland windows are not told of.
    path: String,
}

impl Inspector {
    pub fn shows_pages(&self) -> bool {
        self.tab == Tab::Pages
    }

    pub fn record(&mut self, readings: &Readings<'_>) {
        self.profile.record(readings);
    }

    pub fn show(&mut self, context: &egui::Context, state: &mut State, readings: &Readings<'_>) {
        brushes::draw_outline(context, state, readings);
        self.follow_model(state);
        if state.shows_inspector {
            let height = context.content_rect().height() - 110.0;
            let panel = egui::Window::new("Inspector").default_pos([8.0, 8.0]).resizable(false);
            panel.default_width(WIDTH).show(context, |ui| {
                ui.set_width(WIDTH);
                ui.horizontal_wrapped(|ui| {
                    use Tab::{Brush, Cells, Frame, Memory, Model, Pages, Quality, Scene, Weather};
                    let usual = [Scene, Quality, Weather, Brush, Frame, Memory, Pages, Cells];
                    for tab in self.model.is_some().then_some(Model).into_iter().chain(usual) {
                        ui.selectable_value(&mut self.tab, tab, format!("{tab:?}"));
                    }
                });
                ui.separator();
                let area = egui::ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height.max(0.0));
                area.show(ui, |ui| self.show_tab(ui, state, readings));
            });
        }
        egui::Window::new("Keys")
            .open(&mut state.shows_help)
            .anchor(Align2::RIGHT_TOP, [-8.0, 8.0])
            .resizable(false)
            .show(context, |ui| {
                ui.spacing_mut().interact_size.y = 0.0;
                table(ui, "keys", HELP.iter().map(|(keys, effect)| (*keys, (*effect).into())))
            });
        show_messages(context, state, readings);
    }

    fn follow_model(&mut self, state: &mut State) {
        let path =
            if let WorldSource::Model(path) = state.world.source() { Some(path) } else { None };
        if path != self.model.as_ref().map(|(path, _)| path) {
            self.model = path.map(|path| (path.clone(), Default::default()));
            self.tab = if path.is_some() { Tab::Model } else { Tab::Scene };
        }
        self.model
            .iter_mut()
            .for_each(|(_, panel)| state.attempt(|state| panel.follow_files(&mut state.world)));
    }

    fn show_tab(&mut self, ui: &mut Ui, state: &mut State, readings: &Readings<'_>) {
        match self.tab {
            Tab::Model | Tab::Weather | Tab::Brush if state.is_guest() => {
                ui.label("The world is the server's.");
            }
            Tab::Scene => state.attempt(|state| scene::show(ui, state, &mut self.path)),
            Tab::Model => self
                .model
                .iter_mut()
                .for_each(|(_, panel)| state.attempt(|state| panel.show(ui, &mut state.world))),
            Tab::Quality => quality::show(ui, state, readings),
            Tab::Weather => state.attempt(|state| self.curves.show(ui, state)),
            Tab::Brush => state.attempt(|state| brushes::show(ui, state)),
            Tab::Frame => self.profile.show(ui, readings),
            Tab::Memory => residency::show_memory(ui, readings),
            Tab::Pages => residency::show_pages(ui, readings),
            Tab::Cells => residency::show_cells(ui, state),
        }
    }
}

/// Faults stay until they are mended, and notices for a few seconds.
fn show_messages(context: &egui::Context, state: &State, readings: &Readings<'_>) {
    let faults = readings.shader_error.iter().chain(&state.file_fault).map(|text| (text, true));
    let notice = state.notice.iter().filter(|(.., time)| time.elapsed() < NOTICE_TIME);
    let messages =
        Vec::from_iter(faults.chain(notice.map(|(text, is_error, _)| (text, *is_error))));
    let area =
        egui::Area::new(egui::Id::unique("messages")).anchor(Align2::RIGHT_BOTTOM, [-8.0, -8.0]);
    area.order(egui::Order::Foreground).interactable(false).show(context, |ui| {
        ui.set_max_width((context.content_rect().width() - 32.0).max(1.0));
        for (text, is_error) in messages {
            let fill =
                if is_error { Color32::from_rgb(96, 16, 16) } else { Color32::from_gray(24) };
            let text = Vec::from_iter(text.lines().take(14)).join("\n");
            egui::Frame::new().fill(fill).inner_margin(6.0).corner_radius(4.0).show(ui, |ui| {
                let text = RichText::new(text).color(Color32::WHITE);
                ui.label(if is_error { text.monospace() } else { text });
            });
        }
    });
}

fn table<'a>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    egui::Grid::new(id).striped(true).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.label(value);
            ui.end_row();
        }
    });
}

/// A drop-down list. Returns the number of the item that was picked.
fn pick<T: AsRef<str>>(ui: &mut Ui, label: &str, now: &str, items: &[T]) -> Option<usize> {
    let list =
        egui::ComboBox::from_label(label).width(170.0).selected_text(now).show_ui(ui, |ui| {
            let clicks = items
                .iter()
                .map(|item| ui.selectable_label(item.as_ref() == now, item.as_ref()).clicked());
            Vec::from_iter(clicks).into_iter().position(|is_clicked| is_clicked)
        });
    list.inner.flatten()
}

fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20))
}
