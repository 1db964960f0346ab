//! What the panels share: rows of long lists, tables, and figures as text.

use egui::{Align2, Color32, Response, Sense, TextStyle, Ui, pos2, vec2};
use rainshadow::glam::DVec3;

const ROW_HEIGHT: f32 = 18.0;

pub fn heading(ui: &mut Ui, text: impl Into<egui::RichText>) {
    ui.add_space(4.0);
    ui.add(egui::Label::new(text.into().strong()).truncate());
}

/// Only the rows in view are laid out, so a list may have millions. It scrolls to `reveal`.
pub fn long_list(
    ui: &mut Ui,
    id: &str,
    count: usize,
    reveal: Option<usize>,
    mut show: impl FnMut(&mut Ui, usize),
) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut area = egui::ScrollArea::vertical().id_salt(id).auto_shrink(false);
    if let Some(place) = reveal {
        let above = (ui.available_height() / 2.0 / ROW_HEIGHT) as usize;
        area = area.vertical_scroll_offset(place.saturating_sub(above) as f32 * ROW_HEIGHT);
    }
    area.show_rows(ui, ROW_HEIGHT, count, |ui, rows| rows.for_each(|place| show(ui, place)));
}

/// A swatch, a name that is cut to fit, and a note at the right.
pub fn row(ui: &mut Ui, swatch: Color32, name: &str, note: &str, is_selected: bool) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
    let (painter, visuals, font) =
        (ui.painter(), ui.visuals(), TextStyle::Body.resolve(ui.style()));
    if is_selected {
        painter.rect_filled(rect, 2.0, visuals.selection.bg_fill);
    } else if response.hovered() {
        painter.rect_filled(rect, 2.0, visuals.widgets.inactive.bg_fill);
    }
    let ink = if is_selected { Color32::WHITE } else { visuals.widgets.inactive.text_color() };
    painter.circle_filled(rect.left_center() + vec2(7.0, 0.0), 3.5, swatch);
    let (right, faint) = (rect.right_center() - vec2(12.0, 0.0), ink.gamma_multiply(0.7));
    let note = painter.text(right, Align2::RIGHT_CENTER, note, font.clone(), faint);
    let room = painter.with_clip_rect(rect.with_max_x(note.left() - 6.0));
    room.text(pos2(rect.left() + 16.0, right.y), Align2::LEFT_CENTER, name, font, ink);
    response
}

pub fn table<'a>(ui: &mut Ui, id: &str, rows: impl IntoIterator<Item = (&'a str, String)>) {
    egui::Grid::new(id).num_columns(2).spacing([10.0, 1.0]).min_row_height(15.0).show(ui, |ui| {
        for (name, value) in rows {
            ui.weak(name);
            ui.add(egui::Label::new(value).truncate());
            ui.end_row();
        }
    });
}

/// With three significant digits or more.
pub fn figure(value: impl Into<f64>, unit: &str) -> String {
    let value = value.into();
    let decimals = [100.0, 10.0, 1.0].iter().take_while(|least| value.abs() < **least).count();
    format!("{value:.decimals$} {unit}").trim_end().into()
}

pub fn vector(value: impl Into<DVec3>) -> String {
    let DVec3 { x, y, z } = value.into();
    format!("{x:.3}, {y:.3}, {z:.3}")
}
