//! The left panel: the recordings, and a searchable list of the lead's bodies.

use egui::{DragValue, RichText, Ui};
use rainshadow_physics::recording::{BodyKey, BodyStatus};

use super::widgets::{figure, heading, long_list, row};
use crate::replay::palette;
use crate::replay::session::{Session, is_fixed};
use crate::replay::track::{label, matches};

#[derive(Default)]
pub struct Outline {
    search: String,
    /// The session's edition and the search that `rows` are for.
    listed: Option<(u64, String)>,
    rows: Vec<BodyKey>,
    /// The selection that has been scrolled to.
    revealed: Option<BodyKey>,
}

impl Outline {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        heading(ui, if session.tracks.len() > 1 { "Recordings" } else { "Recording" });
        (0..session.tracks.len()).for_each(|index| track(ui, session, index));
        ui.separator();
        let world = session.lead().recording.world();
        let wanted = (session.edition, self.search.trim().to_lowercase());
        if self.listed.as_ref() != Some(&wanted) {
            let is_wanted = |body: &&_| {
                matches(body, &wanted.1) || status_name(body.after.status()) == wanted.1
            };
            let mut found = Vec::from_iter(world.bodies().filter(is_wanted));
            // Scenery comes last. Waking and sleeping leave the order alone.
            found.sort_by_key(|it| (is_fixed(it), &it.body.name, it.body.part));
            (self.rows, self.listed) = (found.iter().map(|it| it.body.key).collect(), Some(wanted));
        }
        heading(ui, format!("Bodies ({} of {})", self.rows.len(), world.bodies().len()));
        let search =
            egui::TextEdit::singleline(&mut self.search).hint_text("A name, an id or a state");
        if ui.add(search.desired_width(f32::INFINITY)).changed() {
            ui.ctx().request_repaint();
        }
        let news = session.look.body.filter(|key| self.revealed.replace(*key) != Some(*key));
        let reveal = news.and_then(|key| self.rows.iter().position(|row| *row == key));
        long_list(ui, "bodies", self.rows.len(), reveal, |ui, place| {
            let key = self.rows[place];
            let Some(body) = session.lead().recording.world().body(key) else { return };
            let (status, is_selected) =
                (session.motion(body).status(), session.look.body == Some(key));
            let response = row(
                ui,
                palette::of_status(status),
                &label(body),
                &status_name(status),
                is_selected,
            );
            if response.clicked() {
                let is_wanted = !is_selected || response.double_clicked();
                (session.look.body, session.look.item) = (is_wanted.then_some(key), None);
                self.revealed = Some(key);
            }
            if response.double_clicked() {
                session.frame_selection();
            }
        });
    }
}

pub fn status_name(status: BodyStatus) -> String {
    format!("{status:?}").to_lowercase()
}

fn track(ui: &mut Ui, session: &mut Session, index: usize) {
    let (is_lead, it) = (index == session.lead_index(), &session.tracks[index]);
    let note = format!("{} ticks", it.recording.tick_count());
    let response =
        row(ui, palette::of_track(index), &it.name, &note, is_lead && session.tracks.len() > 1);
    for fault in it.recording.shortfall().into_iter().chain(it.fault.as_deref()) {
        ui.label(RichText::new(fault).small().color(palette::FAULT));
    }
    if response.on_hover_text("Click to draw it solid, and to list its bodies").clicked() {
        session.set_lead(index);
    }
    if is_lead {
        return;
    }
    let it = &mut session.tracks[index];
    let controls = ui.horizontal(|ui| {
        let offset =
            DragValue::new(&mut it.offset).speed(0.002).range(-1e5..=1e5).fixed_decimals(3);
        ui.checkbox(&mut it.is_shown, "Show") | ui.add(offset.prefix("shifted ").suffix(" s"))
    });
    if controls.inner.changed() {
        session.go_to(session.lead().tick);
    }
    if !session.is_in_step(&session.tracks[index]) {
        ui.weak("no tick at this time");
        return;
    }
    let (mut worst, mut missing) = (0.0f64, 0);
    for (body, twin) in session.twins(&session.tracks[index]) {
        match twin {
            Some(twin) => worst = worst.max(session.gap(body, twin)),
            None => missing += 1,
        }
    }
    ui.weak(format!("up to {} apart, {missing} missing", figure(worst, "m")));
}
