//! The panels round the viewport, and the keys.

mod details;
mod lists;
mod outline;
mod scene;
mod timeline;
mod widgets;

use clap::ValueEnum;
use egui::{Key, Panel, Ui};

use super::session::Session;
use crate::cli::{Colouring, Stage, name_of};

const STAGES: [(Stage, &str, Key); 4] = [
    (Stage::Before, "Before the step", Key::Num1),
    (Stage::Pairs, "Broad-phase pairs", Key::Num2),
    (Stage::Contacts, "Contacts", Key::Num3),
    (Stage::After, "After the solver", Key::Num4),
];
const DETAILS_HEIGHT: f32 = 262.0;
/// A stall does not skip more of a playing recording than this many seconds.
const LONGEST_FRAME: f32 = 0.25;

#[derive(Default)]
pub struct Panels {
    outline: outline::Outline,
    lists: lists::Lists,
}

impl Panels {
    /// Returns the viewport's size, in points.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        viewport: egui::TextureId,
    ) -> egui::Vec2 {
        if session.is_playing {
            session.play(ui.input(|input| input.stable_dt.min(LONGEST_FRAME)).into());
        }
        if !ui.ctx().text_edit_focused() {
            press_keys(ui, session);
        }
        let widest = ui.available_width() / 3.0;
        Panel::top("tools").show(ui, |ui| toolbar(ui, session));
        Panel::bottom("timeline").show(ui, |ui| timeline::show(ui, session));
        let left = Panel::left("outline").default_size(230.0).max_size(widest);
        left.show(ui, |ui| self.outline.show(ui, session));
        Panel::right("details").default_size(300.0).max_size(widest).show(ui, |ui| {
            // Its height is fixed, so that the lists stay under the pointer as the selection changes.
            let height = (0.5 * ui.available_height()).min(DETAILS_HEIGHT);
            let area = egui::ScrollArea::vertical().max_height(height).auto_shrink(false);
            area.show(ui, |ui| details::show(ui, session));
            ui.separator();
            self.lists.show(ui, session);
        });
        egui::CentralPanel::no_frame().show(ui, |ui| scene::show(ui, session, viewport)).inner
    }
}

fn toolbar(ui: &mut Ui, session: &mut Session) {
    ui.add_space(3.0);
    ui.horizontal_wrapped(|ui| {
        let look = &mut session.look;
        ui.weak("Stage");
        for (stage, name, key) in STAGES {
            ui.selectable_value(&mut look.stage, stage, name).on_hover_text(key.name());
        }
        ui.separator();
        ui.weak("Colour by");
        for colouring in Colouring::value_variants() {
            ui.selectable_value(&mut look.colouring, *colouring, name_of(*colouring));
        }
        ui.separator();
        ui.checkbox(&mut look.shows_queries, "Queries");
        ui.checkbox(&mut look.shows_exact, "Exact shapes").on_hover_text(
            "Those that queries see, in place of the merged ones that are simulated",
        );
        ui.separator();
        if ui.button("Frame").on_hover_text("F: the selection, or what moves").clicked() {
            session.frame_selection();
        }
    });
    ui.add_space(1.0);
}

fn press_keys(ui: &Ui, session: &mut Session) {
    let pressed = |event: &egui::Event| match event {
        egui::Event::Key { key, pressed: true, modifiers, .. } => Some((*key, modifiers.shift)),
        _ => None,
    };
    for (key, is_shifted) in
        ui.input(|input| Vec::from_iter(input.events.iter().filter_map(pressed)))
    {
        let (look, stride) = (&mut session.look, if is_shifted { 10 } else { 1 });
        match key {
            Key::Space => session.toggle_play(),
            Key::ArrowLeft => session.step(-stride),
            Key::ArrowRight => session.step(stride),
            Key::Home => session.step(isize::MIN),
            Key::End => session.step(isize::MAX),
            Key::F => session.frame_selection(),
            Key::C => {
                let all = Colouring::value_variants();
                look.colouring = all[(look.colouring as usize + 1) % all.len()];
            }
            _ => look.stage = STAGES.iter().find(|it| it.2 == key).map_or(look.stage, |it| it.0),
        }
    }
}
