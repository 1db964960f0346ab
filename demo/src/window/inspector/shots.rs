//! Keeping the view as a shot or as a key of a path, and scrubbing that path.

use std::time::Duration;

use egui::{Slider, TextEdit, Ui};

use super::pick;
use crate::Result;
use crate::window::state::State;

#[derive(Default)]
pub struct ShotsPanel {
    name: String,
    /// Along the path.
    seconds: f64,
}

impl ShotsPanel {
    pub fn show(&mut self, ui: &mut Ui, state: &mut State) -> Result<()> {
        ui.strong("Shots");
        let shots = Vec::from_iter(state.world.shots().iter().map(|shot| shot.name.clone()));
        if let Some(index) = shots.get(state.shot).and_then(|now| pick(ui, "Go to", now, &shots)) {
            state.go_to_shot(index)?;
        }
        let row = ui.horizontal(|ui| {
            ui.add(
                TextEdit::singleline(&mut self.name)
                    .hint_text("a name, if you like")
                    .desired_width(162.0),
            );
            ui.button("Keep this view").on_hover_text("With the time and the weather (K)").clicked()
        });
        if row.inner {
            state.keep_shot(std::mem::take(&mut self.name).trim())?;
        }

        ui.separator();
        ui.strong("Camera paths");
        let paths = Vec::from_iter(state.world.paths().iter().map(|path| path.name().to_owned()));
        if let Some(index) = Some(&paths)
            .filter(|all| !all.is_empty())
            .and_then(|all| pick(ui, "Path", &state.tools.path, all))
        {
            state.tools.path.clone_from(&paths[index]);
        }
        let row = ui.horizontal(|ui| {
            ui.add(TextEdit::singleline(&mut state.tools.path).desired_width(162.0))
                .on_hover_text("Another name starts another path");
            ui.button("Add a key")
                .on_hover_text("This view, five seconds after the last (Shift+K)")
                .clicked()
        });
        if row.inner {
            state.keep_key()?;
        }
        let Ok(path) = state.world.path(&state.tools.path) else {
            ui.weak("Fly to each view in turn, and add it as a key.");
            return Ok(());
        };
        self.seconds = state.played().map_or(self.seconds, |elapsed| elapsed.as_secs_f64());
        ui.spacing_mut().slider_width = 200.0;
        if ui
            .add(Slider::new(&mut self.seconds, 0.0..=path.duration().as_secs_f64()).suffix(" s"))
            .changed()
        {
            state.scrub(path.clone(), Duration::from_secs_f64(self.seconds), false);
        }
        let row = ui.horizontal(|ui| {
            [
                ui.button(if state.played().is_some() { "Pause" } else { "Fly it" }).clicked(),
                ui.button("Show its keys").clicked(),
            ]
        });
        if row.inner[0] {
            state.scrub(path, Duration::from_secs_f64(self.seconds), state.played().is_none());
        }
        if row.inner[1] {
            state.tools.selection.replace(state.editor.find("paths", &state.tools.path));
        }
        Ok(())
    }
}
