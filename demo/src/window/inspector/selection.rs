//! The panel of the selection: what can be done to it, and its keys.

use egui::Ui;
use rainshadow::glam::DVec3;
use rainshadow_edit::{Entry, Named, Shape, Shelf, Value};

use super::fields::Fields;
use super::outline::title;
use super::palette::Palette;
use crate::Result;
use crate::window::state::State;

pub fn show(ui: &mut Ui, state: &mut State, palette: &mut Palette) -> Result<()> {
    let entries = state.tools.selection.entries().to_vec();
    let Some(first) = entries.first().copied().filter(|first| state.editor.label(*first).is_some())
    else {
        return Ok(());
    };
    let (editor, count) = (&state.editor, entries.len());
    ui.strong(if count == 1 { title(editor, first) } else { format!("{count} things") })
        .on_hover_text(editor.kind(first).help());
    if count == 1 {
        ui.weak(format!("in {}", editor.file_of(first)?.file_name().unwrap_or_default().display()));
    }
    let acted = ui.horizontal_wrapped(|ui| show_actions(ui, state, &entries)).inner;
    ui.separator();
    let editor = &state.editor;
    if editor.label(first).is_none()
        || entries.iter().any(|entry| editor.kind(*entry).name() != editor.kind(first).name())
    {
        ui.weak("They are of several kinds, so they have no keys in common.");
        return acted;
    }
    egui::ScrollArea::vertical()
        .id_salt(first)
        .auto_shrink([false, true])
        .show(ui, |ui| show_keys(ui, state, &entries, palette))
        .inner
        .and(acted)
}

fn show_actions(ui: &mut Ui, state: &mut State, entries: &[Entry]) -> Result<()> {
    let (kind, has_place) =
        (state.editor.kind(entries[0]), state.tools.selection.gizmo().is_some());
    let (is_list, has_tags) =
        (kind.is_list(), ["group", "position"].iter().all(|key| kind.key(key).is_some()));
    let is_grouped = state.editor.label(entries[0]).is_some_and(|label| !label.group.is_empty());
    let mut button = |is_offered: bool, name: &str, key: &str| {
        is_offered && ui.button(name).on_hover_text(key).clicked()
    };
    let pressed = [
        button(has_place, "Go to", "The full stop"),
        button(has_place, "Land", "Put it on the ground (End)"),
        button(is_list, "Duplicate", "Ctrl+D"),
        button(true, "Delete", "Delete"),
        button(has_tags && entries.len() > 1 && !is_grouped, "Group", "Ctrl+G"),
        button(is_grouped, "Ungroup", "Ctrl+Shift+G"),
    ];
    if has_tags {
        ui.menu_button("Layers", |ui| show_layers(ui, state, entries)).inner.transpose()?;
    }
    match pressed.iter().position(|is_pressed| *is_pressed) {
        None => Ok(()),
        Some(0) => {
            state.go_to_selection();
            Ok(())
        }
        Some(action) => state.edit(|tools, bench| match action {
            1 => tools.selection.land(bench),
            2 => tools.selection.duplicate(bench, tools.snapping),
            3 => {
                tools.selection.point = None;
                tools.selection.delete(bench)
            }
            4 => Ok(bench.editor.group(bench.world, entries).map(drop)?),
            _ => Ok(bench.editor.ungroup(bench.world, entries)?),
        }),
    }
}

fn show_layers(ui: &mut Ui, state: &mut State, entries: &[Entry]) -> Result<()> {
    let table = state.editor.table(entries[0])?;
    let before = Vec::from_iter(
        table.get("layers").into_iter().flat_map(Value::items).filter_map(Value::as_text),
    );
    let names = state.editor.choices(&state.world, entries[0], Named::DataLayer);
    let is_in = |name: &&str| {
        let mut is_in = before.contains(name);
        ui.checkbox(&mut is_in, *name);
        is_in
    };
    let mut after = Vec::from_iter(names.iter().map(String::as_str).filter(is_in));
    let new = state.editor.free_name("layers", "layer");
    if ui.button("A new layer").clicked() {
        after.push(&new);
    }
    if after.len() != before.len() {
        state.editor.set_layers(&mut state.world, entries, &after)?;
    }
    Ok(())
}

/// Of several, the first's are shown, and a key that is changed is changed in all.
fn show_keys(
    ui: &mut Ui,
    state: &mut State,
    entries: &[Entry],
    palette: &mut Palette,
) -> Result<()> {
    let (first, editor) = (entries[0], &state.editor);
    let before = editor.table(first)?;
    let mut table = before.clone();
    let is_own = |shape, name| {
        matches!(shape, Shape::Point | Shape::Place | Shape::LonLat | Shape::List(Shape::Place))
            || name == "name"
    };
    let keys = editor
        .kind(first)
        .keys()
        .iter()
        .filter(|key| entries.len() == 1 || !is_own(key.shape, key.name));
    let keys = Vec::from_iter(keys.copied());
    let choices = &mut |named| {
        let shelf = [
            (Named::Model, Shelf::Model),
            (Named::Material, Shelf::Material),
            (Named::Image, Shelf::Image),
        ]
        .into_iter()
        .find(|(own, _)| *own == named);
        [
            shelf.map_or(Vec::new(), |(_, shelf)| palette.files(state, shelf)),
            editor.choices(&state.world, first, named),
        ]
        .concat()
    };
    let position = table.get("position").and_then(Value::as_numbers).map(DVec3::from);
    let here = position
        .or(state.tools.selection.gizmo().map(|gizmo| gizmo.pivot))
        .unwrap_or(state.flight.camera.position);
    let Some(key) =
        ui.push_id(first, |ui| Fields { choices, here }.table(ui, &keys, &mut table)).inner
    else {
        return Ok(());
    };
    let (editor, world) = (&mut state.editor, &mut *state.world);
    // The inspector ends it once the button is let go.
    editor.begin_gesture();
    Ok(entries.iter().try_for_each(|entry| match table.get(key) {
        Some(value) => {
            let own = editor.table(*entry)?.remove(key);
            editor.set(world, *entry, key, changed_alike(own, before.get(key), value))
        }
        None => editor.unset(world, *entry, key),
    })?)
}

/// `own`, with only what differs between `before` and `after`. So each of several routes keeps its points.
fn changed_alike(own: Option<Value>, before: Option<&Value>, after: &Value) -> Value {
    let (Some(mut own @ Value::Table(_)), Some(before @ Value::Table(_)), Value::Table(_)) =
        (own, before, after)
    else {
        return after.clone();
    };
    for (key, _) in before.entries().iter().chain(after.entries()) {
        match after.get(key) {
            same if same == before.get(key) => {}
            Some(value) => {
                own.set(key, changed_alike(own.get(key).cloned(), before.get(key), value))
            }
            None => _ = own.remove(key),
        }
    }
    own
}
