//! The inspector's panel, and the messages over the picture.

mod bars;
mod brushes;
mod curves;
mod fields;
pub mod memory;
mod model;
mod outline;
mod palette;
mod profile;
mod quality;
mod questions;
mod residency;
mod scene;
mod selection;
mod shots;
mod viewport;

use std::path::PathBuf;
use std::time::Duration;

use egui::{Align2, Color32, RichText, Ui};
use rainshadow::{FrameStats, Measurements, WorldSource};

use super::controls::HELP;
use super::state::{NOTICE_TIME, Search, State};
use super::tools::Tool;
use crate::device::Device;

const WIDTH: f32 = 290.0;
const SELECTION_WIDTH: f32 = 330.0;
/// A window that is smaller than this many logical pixels shrinks the panels, down to a limit.
const FULL_SIZE: [f32; 2] = [1160.0, 500.0];
const LEAST_ZOOM: f32 = 0.55;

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
    /// Empty unless they are shown.
    pub blocks: Vec<memory::Block>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Tab {
    #[default]
    Scene,
    Model,
    Outline,
    Palette,
    Shots,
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
    outline: outline::OutlinePanel,
    palette: palette::Palette,
    shots: shots::ShotsPanel,
    memory: memory::MemoryView,
    /// How many worlds had been opened, and whether the brush was in use, at the last frame.
    worlds: u32,
    had_brush: bool,
    /// For the model that is being previewed, if one is.
    model: Option<(PathBuf, model::ModelPanel)>,
    /// Typed in place of dropping a file, which Wayland windows are not told of.
    path: String,
}

impl Inspector {
    pub fn shows_pages(&self) -> bool {
        self.tab == Tab::Pages
    }

    pub fn shows_memory(&self) -> bool {
        self.tab == Tab::Memory
    }

    pub fn record(&mut self, readings: &Readings<'_>) {
        self.profile.record(readings);
    }

    pub fn show(&mut self, context: &egui::Context, state: &mut State, readings: &Readings<'_>) {
        let size =
            context.content_rect().size() * context.zoom_factor() / egui::Vec2::from(FULL_SIZE);
        context.set_zoom_factor(
            ((size.min_elem() * 20.0 + 0.01).floor() / 20.0).clamp(LEAST_ZOOM, 1.0),
        );
        self.follow(state);
        // Only a field that is being typed in gets this key. Leaving the field enters its text.
        let saves =
            context.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::S));
        if saves {
            context.memory_mut(egui::Memory::stop_text_input);
        }
        if !state.is_guest() {
            viewport::show(context, state);
        }
        if state.shows_inspector {
            bars::show(context, state);
            self.show_panels(context, state, readings);
        }
        // All that one press on a slider or a curve does is one step.
        if !context.input(|input| input.pointer.any_down()) && !state.tools.is_held() {
            state.editor.end_gesture(&mut state.world);
        }
        if saves {
            state.attempt(State::save);
        }
        questions::show(context, state);
        egui::Window::new("Keys")
            .open(&mut state.shows_help)
            .anchor(Align2::CENTER_CENTER, [0.0, 0.0])
            .order(egui::Order::Foreground)
            .resizable(false)
            .show(context, |ui| {
                ui.spacing_mut().interact_size.y = 0.0;
                ui.horizontal_top(|ui| {
                    for (name, keys) in HELP {
                        table(
                            ui,
                            name,
                            keys.iter().map(|(keys, effect)| (*keys, (*effect).into())),
                        );
                    }
                })
            });
        show_messages(context, state, readings);
    }

    fn show_panels(&mut self, context: &egui::Context, state: &mut State, readings: &Readings<'_>) {
        let (top, screen) = (bars::HEIGHT + 6.0, context.content_rect());
        let height = (screen.height() - 2.0 * top - 50.0).max(1.0);
        let panel = |name, width| {
            egui::Window::new(name).fixed_size([width, height]).constrain_to(screen.with_min_y(top))
        };
        panel("Inspector", WIDTH).default_pos([6.0, top]).show(context, |ui| {
            ui.set_width(WIDTH);
            ui.horizontal_wrapped(|ui| {
                use Tab::*;
                let usual = [
                    Scene, Outline, Palette, Brush, Shots, Weather, Quality, Frame, Memory, Pages,
                    Cells,
                ];
                for tab in self.model.is_some().then_some(Model).into_iter().chain(usual) {
                    ui.selectable_value(&mut self.tab, tab, format!("{tab:?}"));
                }
            });
            ui.separator();
            let search = state.search.take();
            match self.tab {
                Tab::Model
                | Tab::Weather
                | Tab::Brush
                | Tab::Outline
                | Tab::Palette
                | Tab::Shots
                    if state.is_guest() =>
                {
                    ui.label("The world is the server's.");
                }
                // These two scroll by themselves, as they lay out only the rows that show.
                Tab::Outline => {
                    state.attempt(|state| self.outline.show(ui, state, search.is_some()))
                }
                Tab::Palette => {
                    state.attempt(|state| self.palette.show(ui, state, search.is_some()))
                }
                _ => {
                    _ = egui::ScrollArea::vertical()
                        .show(ui, |ui| self.show_tab(ui, state, readings))
                }
            }
        });
        if !state.tools.selection.entries().is_empty() {
            panel("Selection", SELECTION_WIDTH).anchor(Align2::RIGHT_TOP, [-6.0, 0.0]).show(
                context,
                |ui| {
                    ui.set_width(SELECTION_WIDTH);
                    ui.spacing_mut().item_spacing.x = 4.0;
                    state.attempt(|state| selection::show(ui, state, &mut self.palette));
                },
            );
        }
    }

    /// Turns to the tab that goes with what the user has just done.
    fn follow(&mut self, state: &mut State) {
        let map = self.model.as_ref().map_or(0, |(_, panel)| panel.map);
        if std::mem::replace(&mut self.worlds, state.worlds) != state.worlds {
            (self.outline, self.palette, self.model) = Default::default();
        }
        let has_brush = matches!(state.tools.tool, Tool::Brush);
        self.tab = match (state.search, std::mem::replace(&mut self.had_brush, has_brush)) {
            (Some(Search::Outline), _) => Tab::Outline,
            (Some(Search::Palette), _) => Tab::Palette,
            (None, false) if has_brush => Tab::Brush,
            (None, _) => self.tab,
        };
        let path =
            if let WorldSource::Model(path) = state.world.source() { Some(path) } else { None };
        if path != self.model.as_ref().map(|(path, _)| path) {
            self.model = path.map(|path| (path.clone(), model::ModelPanel::showing(map)));
            self.tab = if path.is_some() { Tab::Model } else { Tab::Scene };
        }
        self.model.iter_mut().for_each(|(_, panel)| state.attempt(|state| panel.follow(state)));
    }

    fn show_tab(&mut self, ui: &mut Ui, state: &mut State, readings: &Readings<'_>) {
        match self.tab {
            Tab::Outline | Tab::Palette => {}
            Tab::Shots => state.attempt(|state| self.shots.show(ui, state)),
            Tab::Scene => state.attempt(|state| scene::show(ui, state, &mut self.path)),
            Tab::Model => self
                .model
                .iter_mut()
                .for_each(|(_, panel)| state.attempt(|state| panel.show(ui, state))),
            Tab::Quality => quality::show(ui, state, readings),
            Tab::Weather => state.attempt(|state| self.curves.show(ui, state)),
            Tab::Brush => state.attempt(|state| brushes::show(ui, state)),
            Tab::Frame => self.profile.show(ui, readings),
            Tab::Memory => self.memory.show(ui, readings),
            Tab::Pages => residency::show_pages(ui, readings),
            Tab::Cells => residency::show_cells(ui, state),
        }
    }
}

/// Faults stay until they are mended, and notices for a few seconds.
fn show_messages(context: &egui::Context, state: &State, readings: &Readings<'_>) {
    let faults = readings
        .shader_error
        .as_deref()
        .into_iter()
        .chain(state.editor.fault())
        .map(|text| (text, true));
    let notice = state.notice.iter().filter(|(.., time)| time.elapsed() < NOTICE_TIME);
    let messages =
        Vec::from_iter(faults.chain(notice.map(|(text, is_error, _)| (text.as_str(), *is_error))));
    let area = egui::Area::new(egui::Id::unique("messages"))
        .anchor(Align2::CENTER_BOTTOM, [0.0, -bars::HEIGHT - 6.0]);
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
