//! What the editor must ask: about edits that were never saved, and about a file that two have changed.

use egui::{Align2, Ui};
use rainshadow_edit::Resolution;

use crate::Result;
use crate::window::state::State;

/// The world can be used meanwhile, and nothing is lost while they wait.
pub fn show(context: &egui::Context, state: &mut State) {
    let (title, ask): (_, fn(&mut Ui, &mut State) -> Result<()>) =
        match (state.editor.conflict(), state.editor.recoveries()) {
            _ if state.is_guest() => return,
            (Some(_), _) => ("Changed on disk", conflict),
            (None, [_, ..]) => ("Unsaved edits", recovery),
            (None, []) => return,
        };
    let window = egui::Window::new(title)
        .anchor(Align2::CENTER_TOP, [0.0, 70.0])
        .order(egui::Order::Foreground);
    window
        .collapsible(false)
        .resizable(false)
        .default_width(340.0)
        .show(context, |ui| state.attempt(|state| ask(ui, state)));
}

fn conflict(ui: &mut Ui, state: &mut State) -> Result<()> {
    let file =
        state.editor.conflict().and_then(|path| path.file_name()).unwrap_or_default().display();
    ui.label(format!("Something that you have edited has also been changed in {file}. Which version should stay? All other changes of both are kept."));
    let row = ui.horizontal(|ui| {
        [("Mine", Resolution::Mine), ("The file's", Resolution::Theirs)]
            .map(|(name, own)| ui.button(name).clicked().then_some(own))
    });
    row.inner
        .into_iter()
        .flatten()
        .for_each(|resolution| state.editor.resolve(&mut state.world, resolution));
    Ok(())
}

fn recovery(ui: &mut Ui, state: &mut State) -> Result<()> {
    for recovery in state.editor.recoveries() {
        let [copy, file] = [&recovery.copy, &recovery.file]
            .map(|path| path.file_name().unwrap_or_default().display());
        ui.label(format!("{copy} holds edits that were never saved."));
        if recovery.is_outdated {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                format!("{file} has been changed since, and recovering takes those changes away."),
            );
        }
    }
    match ui
        .horizontal(|ui| {
            ["Recover them (Ctrl+R)", "Delete them"].map(|name| ui.button(name).clicked())
        })
        .inner
    {
        [true, _] => state.recover(),
        [_, true] => Ok(state.editor.discard_recoveries()?),
        _ => Ok(()),
    }
}
