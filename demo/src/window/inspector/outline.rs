//! The outline: every table of the world's files, by kind, with a search.

use std::collections::BTreeSet;

use egui::{Button, RichText, Ui};
use rainshadow_edit::{Editor, Entry, Kind, Label};

use super::viewport::colour_of;
use crate::Result;
use crate::window::state::State;
use crate::window::tools::Tool;
use crate::window::tools::place::Template;

/// These are made by tools of their own.
const UNLISTED: [&str; 2] = ["strokes", "garment"];
const DRAWN: [&str; 5] = ["splines", "rivers", "shots", "paths", "changes"];

#[derive(Clone, Copy)]
enum Row {
    /// By its number, with how many of it are found.
    Kind(usize, usize),
    /// With its number among its kind.
    Entry(Entry, usize),
}

#[derive(Default)]
pub struct OutlinePanel {
    query: String,
    open: BTreeSet<usize>,
    /// The editor's revision and the query that the rows were made for.
    made_for: Option<(u64, String)>,
    rows: Vec<Row>,
    found: Vec<Entry>,
}

/// Such as `lights: porch`.
pub fn title(editor: &Editor, entry: Entry) -> String {
    match editor.label(entry).map(Label::to_string).filter(|label| !label.is_empty()) {
        Some(label) => format!("{}: {label}", editor.kind(entry).name()),
        None => editor.kind(entry).name().into(),
    }
}

/// `word` is in lower case.
pub fn has_word(text: &str, word: &str) -> bool {
    match text.is_ascii() {
        true => text
            .as_bytes()
            .windows(word.len().max(1))
            .any(|part| part.eq_ignore_ascii_case(word.as_bytes())),
        false => text.to_lowercase().contains(word),
    }
}

/// Returns whether Enter has been pressed in it.
pub fn search_field(ui: &mut Ui, query: &mut String, hint: &str, takes_focus: bool) -> bool {
    let id = egui::Id::unique(hint);
    if takes_focus {
        query.clear();
        ui.memory_mut(|memory| memory.request_focus(id));
    }
    let had_focus = ui.memory(|memory| memory.has_focus(id));
    ui.add(
        egui::TextEdit::singleline(query)
            .id(id)
            .hint_text(hint)
            .desired_width(ui.available_width() - 52.0),
    );
    had_focus && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

impl OutlinePanel {
    fn refresh(&mut self, editor: &Editor) {
        let now = (editor.outline_revision(), self.query.to_lowercase());
        if self.made_for.replace(now.clone()).as_ref() == Some(&now) {
            return;
        }
        let words = Vec::from_iter(now.1.split_whitespace());
        (self.rows, self.found) = Default::default();
        for (number, kind) in editor
            .kinds()
            .iter()
            .enumerate()
            .filter(|(_, kind)| UNLISTED.iter().all(|own| !kind.name().starts_with(own)))
        {
            let is_found = |label: &Label| {
                words.iter().all(|word| {
                    [kind.name(), &label.name, &label.detail, &label.group]
                        .iter()
                        .any(|text| has_word(text, word))
                })
            };
            let found =
                editor.entries(kind.name()).enumerate().filter(|(_, (_, label))| is_found(label));
            let found = Vec::from_iter(found.map(|(index, (entry, _))| (entry, index)));
            let has_heading = kind.is_list() && !found.is_empty();
            self.rows.extend(has_heading.then_some(Row::Kind(number, found.len())));
            if !has_heading || !words.is_empty() || self.open.contains(&number) {
                self.rows.extend(found.iter().map(|(entry, index)| Row::Entry(*entry, *index)));
            }
            self.found.extend(found.iter().filter(|_| !words.is_empty()).map(|(entry, _)| *entry));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, state: &mut State, takes_focus: bool) -> Result<()> {
        let (is_entered, added) = ui
            .horizontal(|ui| {
                let is_entered = search_field(
                    ui,
                    &mut self.query,
                    "Search (Ctrl+F); Enter selects all",
                    takes_focus,
                );
                (
                    is_entered,
                    ui.menu_button("Add", |ui| add_menu(ui, state.editor.kinds())).inner.flatten(),
                )
            })
            .inner;
        added.iter().try_for_each(|template| state.place(template, false))?;
        self.refresh(&state.editor);
        if is_entered {
            state.tools.selection.replace(self.found.iter().copied());
        }
        let height = ui.spacing().interact_size.y;
        let list = egui::ScrollArea::vertical().auto_shrink([false, true]).show_rows(
            ui,
            height,
            self.rows.len(),
            |ui, range| {
                Vec::from_iter(range)
                    .into_iter()
                    .try_for_each(|index| self.show_row(ui, state, self.rows[index]))
            },
        );
        list.inner
    }

    fn show_row(&mut self, ui: &mut Ui, state: &mut State, row: Row) -> Result<()> {
        let editor = &state.editor;
        let (entry, index) = match row {
            Row::Kind(number, count) => {
                let (kind, is_open) = (
                    &editor.kinds()[number],
                    self.open.contains(&number) || !self.query.is_empty(),
                );
                let text = RichText::new(format!(
                    "{} {} ({count})",
                    if is_open { "▾" } else { "▸" },
                    kind.name()
                ))
                .color(colour_of(kind.name()));
                if ui.selectable_label(false, text).on_hover_text(kind.help()).clicked()
                    && !self.open.remove(&number)
                {
                    self.open.insert(number);
                }
                self.made_for.take_if(|_| {
                    is_open != (self.open.contains(&number) || !self.query.is_empty())
                });
                return Ok(());
            }
            Row::Entry(entry, index) => (entry, index),
        };
        let (Some(label), kind) = (editor.label(entry), editor.kind(entry)) else { return Ok(()) };
        let group =
            if label.group.is_empty() { String::new() } else { format!("  in {}", label.group) };
        let text = match (kind.is_list(), label.to_string()) {
            (false, _) => kind.name().into(),
            (true, own) if own.is_empty() => format!("      number {index}{group}"),
            (true, own) => format!("      {own}{group}"),
        };
        let is_selected = state.tools.selection.entries().contains(&entry);
        let response = ui
            .push_id(entry, |ui| ui.add(Button::selectable(is_selected, text).truncate()))
            .inner
            .on_hover_text("Double-click to go there");
        if response.clicked() {
            let adds = ui.input(|input| input.modifiers.shift || input.modifiers.command);
            if adds {
                state.tools.selection.toggle(&[entry])
            } else {
                state.tools.selection.replace([entry])
            }
            if !matches!(state.tools.tool, Tool::Draw(_)) {
                state.choose(Tool::Select)?;
            }
        }
        if response.double_clicked() {
            state.go_to_selection();
        }
        Ok(())
    }
}

fn add_menu(ui: &mut Ui, kinds: &[Kind]) -> Option<Template> {
    let kinds = kinds.iter().filter(|kind| {
        kind.is_of_world() && !UNLISTED.contains(&kind.name()) && !DRAWN.contains(&kind.name())
    });
    let list = egui::ScrollArea::vertical().show(ui, |ui| {
        Vec::from_iter(
            kinds.filter(|kind| ui.button(kind.name()).on_hover_text(kind.help()).clicked()),
        )
        .pop()
    });
    list.inner.map(Template::blank)
}
