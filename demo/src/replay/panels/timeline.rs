//! The transport, and a graph of the whole recording to scrub along.

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Stroke, Ui, pos2, vec2};
use rainshadow_physics::recording::{BodyStatus, Recording, TickSummary};

use crate::replay::palette;
use crate::replay::session::Session;

const SPEEDS: [f64; 5] = [0.05, 0.25, 0.5, 1.0, 4.0];
const HEIGHT: f32 = 58.0;
const RULER_HEIGHT: f32 = 14.0;
/// A column of the graph looks at no more ticks, however long the recording is.
const SAMPLES_PER_COLUMN: usize = 8;

pub fn show(ui: &mut Ui, session: &mut Session) {
    ui.add_space(3.0);
    ui.horizontal(|ui| transport(ui, session));
    let (response, painter) =
        ui.allocate_painter(vec2(ui.available_width(), HEIGHT), Sense::CLICK | Sense::DRAG);
    let (rect, count) = (response.rect, session.lead().recording.tick_count() as f64);
    if let Some(pointer) = response.interact_pointer_pos() {
        let tick = (f64::from((pointer.x - rect.left()) / rect.width()) * count) as usize;
        session.is_playing = false;
        if tick != session.lead().tick {
            session.go_to(tick);
        }
    }
    let lead = session.lead();
    let x_of = |tick: usize| rect.left() + rect.width() * ((tick as f64 + 0.5) / count) as f32;
    painter.rect_filled(rect, 2.0, Color32::from_gray(14));
    graph(&painter, rect.with_min_y(rect.top() + RULER_HEIGHT), &lead.recording);
    ruler(&painter, rect, &lead.recording, x_of);
    painter.vline(x_of(lead.tick), rect.y_range(), Stroke::new(2.0, Color32::WHITE));
    ui.add_space(2.0);
}

fn transport(ui: &mut Ui, session: &mut Session) {
    let play = if session.is_playing { "Pause" } else { "Play" };
    let button = |ui: &mut Ui, text, key| {
        // It takes no focus, or Space would press it as well.
        let button = egui::Button::new(text).min_size(vec2(44.0, 0.0)).sense(Sense::CLICK);
        ui.add(button).on_hover_text(key).clicked()
    };
    if button(ui, "Back", "Left arrow") {
        session.step(-1);
    }
    if button(ui, play, "Space") {
        session.toggle_play();
    }
    if button(ui, "Step", "Right arrow") {
        session.step(1);
    }
    ui.separator();
    for speed in SPEEDS {
        ui.selectable_value(&mut session.speed, speed, format!("{speed}×"));
    }
    ui.separator();
    let lead = session.lead();
    let (now, count) = (lead.recording.summary(lead.tick), lead.recording.tick_count());
    ui.strong(format!("{:.3} s", now.seconds));
    ui.label(format!("tick {} of {count}", lead.tick + 1));
    ui.separator();
    ui.colored_label(palette::of_status(BodyStatus::Awake), format!("awake: {}", now.awake));
    ui.colored_label(palette::TOUCHING, format!("contacts: {}", now.contacts));
    ui.colored_label(palette::EVENT, format!("events: {}", now.events));
}

/// Each figure is scaled to its own greatest.
fn graph(painter: &Painter, rect: Rect, recording: &Recording) {
    let count = recording.tick_count();
    let columns = count.min(rect.width() as usize / 2).max(1);
    let series = |figure: fn(TickSummary) -> u32| {
        let peaks = Vec::from_iter((0..columns).map(|column| {
            let ticks = column * count / columns..(column + 1) * count / columns;
            let stride = ticks.len().div_ceil(SAMPLES_PER_COLUMN);
            ticks.step_by(stride).map(|tick| figure(recording.summary(tick))).max().unwrap_or(0)
        }));
        let greatest = peaks.iter().copied().fold(1, u32::max) as f32;
        peaks.into_iter().enumerate().map(move |(column, peak)| {
            let x = |column: usize| rect.left() + rect.width() * column as f32 / columns as f32;
            let top = rect.bottom() - (rect.height() - 3.0) * peak as f32 / greatest;
            Rect::from_x_y_ranges(x(column)..=x(column + 1), top..=rect.bottom())
        })
    };
    let mut bars = egui::Mesh::default();
    let awake = palette::of_status(BodyStatus::Awake).gamma_multiply(0.4);
    series(|tick| tick.awake).for_each(|bar| bars.add_colored_rect(bar, awake));
    for bar in series(|tick| tick.events).filter(|bar| bar.height() > 0.0) {
        let bar = bar.with_min_y(bar.bottom() - 2.0 - 0.4 * bar.height());
        bars.add_colored_rect(bar, palette::EVENT.gamma_multiply(0.8));
    }
    painter.add(bars);
    let contacts = series(|tick| tick.contacts).map(|bar| bar.center_top());
    painter.line(contacts.collect(), Stroke::new(1.2, palette::TOUCHING));
}

/// Marks round times, some 80 points apart or more.
fn ruler(painter: &Painter, rect: Rect, recording: &Recording, x_of: impl Fn(usize) -> f32) {
    let [start, end] = [0, recording.tick_count() - 1].map(|tick| recording.summary(tick).seconds);
    let least = ((end - start) * 80.0 / f64::from(rect.width().max(80.0))).max(0.05);
    let power = 10f64.powf(least.log10().floor());
    let spacing = [1.0, 2.0, 5.0].map(|it| it * power).into_iter().find(|it| *it >= least);
    let spacing = spacing.unwrap_or(10.0 * power);
    for mark in (start / spacing).ceil() as u64..=(end / spacing) as u64 {
        let seconds = (mark as f64 * spacing * 100.0).round() / 100.0;
        let (x, font) = (x_of(recording.tick_at(seconds)), FontId::proportional(10.0));
        painter.vline(x, rect.y_range(), Stroke::new(1.0, Color32::from_white_alpha(24)));
        let (at, text) = (pos2(x + 3.0, rect.top() + 1.0), format!("{seconds} s"));
        painter.text(at, Align2::LEFT_TOP, text, font, Color32::from_gray(150));
    }
}
