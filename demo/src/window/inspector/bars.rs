//! The bar of tools along the top, and the line along the bottom that says where the cursor is.

use egui::{Align2, Button, DragValue, Ui};

use crate::Result;
use crate::window::state::State;
use crate::window::tools::Tool;
use crate::window::tools::gizmo::GizmoKind;
use crate::window::tools::sketch::{Line, Sketch};

/// Of each, in points.
pub const HEIGHT: f32 = 30.0;

fn bar(context: &egui::Context, name: &str, corner: Align2, contents: impl FnOnce(&mut Ui)) {
    let width = context.content_rect().width();
    egui::Area::new(egui::Id::unique(name))
        .anchor(corner, [0.0, 0.0])
        .constrain(false)
        .fade_in(false)
        .show(context, |ui| {
            let frame = egui::Frame::new()
                .fill(ui.visuals().panel_fill)
                .inner_margin(egui::Margin::symmetric(8, 5));
            frame.show(ui, |ui| {
                ui.set_width((width - 16.0).max(1.0));
                ui.horizontal(contents);
            });
        });
}

pub fn show(context: &egui::Context, state: &mut State) {
    if !state.is_guest() {
        bar(context, "tools", Align2::LEFT_TOP, |ui| {
            state.attempt(|state| show_tools(ui, state).and(show_commands(ui, state)))
        });
    }
    bar(context, "status", Align2::LEFT_BOTTOM, |ui| show_status(ui, state));
}

fn show_tools(ui: &mut Ui, state: &mut State) -> Result<()> {
    let (tools, mut chosen) = (&mut state.tools, None);
    for kind in GizmoKind::ALL {
        let is_now = matches!(tools.tool, Tool::Select) && tools.selection.gizmo_kind == kind;
        if ui
            .selectable_label(is_now, format!("{kind:?}"))
            .on_hover_text("Click to select, and drag the gizmo (G)")
            .clicked()
        {
            (tools.selection.gizmo_kind, chosen) = (kind, Some(Tool::Select));
        }
    }
    ui.separator();
    if ui
        .selectable_label(matches!(tools.tool, Tool::Brush), "Brush")
        .on_hover_text("Shape, paint and plant the ground (B)")
        .clicked()
    {
        chosen = Some(Tool::Brush);
    }
    for line in Line::ALL {
        let is_now = matches!(&tools.tool, Tool::Draw(sketch) if sketch.line == line);
        let help = match line {
            Line::Route => "Draw the line that the selected object follows (J)",
            Line::Area => "Draw the outline of a biome (J)",
            _ => "Draw it by its points (J)",
        };
        if ui.selectable_label(is_now, format!("{line:?}")).on_hover_text(help).clicked() {
            chosen = Some(Tool::Draw(Sketch::new(line)));
        }
    }
    if ui
        .selectable_label(matches!(tools.tool, Tool::Measure(_)), "Measure")
        .on_hover_text("Distances and slopes (M)")
        .clicked()
    {
        chosen = Some(Tool::Measure(Vec::new()));
    }
    ui.separator();
    ui.checkbox(&mut tools.snapping.to_ground, "Ground")
        .on_hover_text("Things keep their height above the ground as they move");
    ui.checkbox(&mut tools.snapping.to_grid, "Grid")
        .on_hover_text("Snaps to this grid, to 15° and to tenths of a size");
    ui.add(DragValue::new(&mut tools.snapping.grid).range(0.01..=1000.0).speed(0.05).suffix(" m"));
    ui.checkbox(&mut state.wants_markers, "Markers")
        .on_hover_text("Dots for lamps, shots and all else that has no model");
    chosen.map_or(Ok(()), |tool| state.choose(tool))
}

fn show_commands(ui: &mut Ui, state: &mut State) -> Result<()> {
    ui.separator();
    for (is_redo, name, key) in [(false, "Undo", "Z"), (true, "Redo", "Y")] {
        let label = if is_redo { state.editor.redoable() } else { state.editor.undoable() };
        if ui
            .add_enabled(label.is_some(), Button::new(name))
            .on_hover_text(format!("{name} {} ({key})", label.unwrap_or_default()))
            .clicked()
        {
            state.undo(is_redo)?;
        }
    }
    let file = state
        .editor
        .path()
        .map_or(String::new(), |path| format!("Saves in {} (Ctrl+S)", path.display()));
    if ui.add_enabled(state.editor.has_unsaved(), Button::new("Save")).on_hover_text(file).clicked()
    {
        state.save()?;
    }
    ui.separator();
    let (name, help) = match state.is_playing {
        true => ("■ Stop", "Puts everything back where the files have it (F5)"),
        false => ("▶ Play", "Runs physics, routes and agents (F5)"),
    };
    if ui.add(Button::new(name).selected(state.is_playing)).on_hover_text(help).clicked() {
        state.set_playing(!state.is_playing)?;
    }
    ui.toggle_value(&mut state.shows_help, "Keys");
    Ok(())
}

fn show_status(ui: &mut Ui, state: &State) {
    let hit = state.pointer().hit(&state.world);
    let place = hit.map_or("the sky".into(), |hit| {
        let at = hit.position;
        let on_earth = state
            .world
            .terrain()
            .lonlat_at(at.x, at.z)
            .map(|own| format!("  lon {:.6}°  lat {:.6}°", own.x, own.y));
        format!(
            "X {:.2}  Z {:.2}  height {:.2} m{}  {:.0} m away",
            at.x,
            at.z,
            at.y,
            on_earth.unwrap_or_default(),
            hit.distance
        )
    });
    ui.monospace(place);
    if state.is_guest() {
        return;
    }
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
        let (doing, hint) = state.tools.hint();
        ui.add(egui::Label::new(hint).truncate());
        ui.add(egui::Label::new(egui::RichText::new(doing).strong()).truncate());
        if state.editor.is_behind() {
            ui.spinner();
        }
    });
}
