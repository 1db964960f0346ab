//! The tick's contacts, queries and events. While a body is selected, they are those that involve it.

use egui::{Color32, Ui};
use rainshadow_core::error::printable;
use rainshadow_physics::recording::BodyKey;

use super::widgets::{figure, long_list, row};
use crate::replay::palette;
use crate::replay::session::{Item, Session};
use crate::replay::track::{impulse_of, label};

const TABS: [&str; 3] = ["Contacts", "Queries", "Events"];

#[derive(Default)]
pub struct Lists {
    tab: usize,
    /// The session's edition and the selection that `rows` are for.
    listed: Option<(u64, Option<BodyKey>)>,
    /// For each tab. A contact has its impulse, and the strongest come first.
    rows: [Vec<(Item, f64)>; TABS.len()],
}

impl Lists {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let wanted = (session.edition, session.look.body);
        if self.listed.replace(wanted) != Some(wanted) {
            self.rows = gather(session);
        }
        ui.horizontal_wrapped(|ui| {
            for (tab, name) in TABS.iter().enumerate() {
                ui.selectable_value(&mut self.tab, tab, format!("{name} {}", self.rows[tab].len()));
            }
        });
        let rows = &self.rows[self.tab];
        long_list(ui, TABS[self.tab], rows.len(), None, |ui, place| {
            let (item, impulse) = rows[place];
            let ((colour, name, note), is_selected) =
                (describe(session, item, impulse), session.look.item == Some(item));
            if row(ui, colour, &name, &note, is_selected).clicked() {
                session.look.item = (!is_selected).then_some(item);
            }
        });
    }
}

fn gather(session: &Session) -> [Vec<(Item, f64)>; TABS.len()] {
    let (lead, selected) = (session.lead(), session.selected().map(|it| &it.body));
    let step = lead.recording.step();
    let contacts = step.manifolds().enumerate().filter(|(_, (contact, _))| {
        let slots = step.pairs[contact.pair as usize];
        selected.is_none_or(|body| body.colliders.iter().any(|it| slots.contains(&it.slot)))
    });
    let mut contacts = Vec::from_iter(
        contacts.map(|(place, (_, points))| (Item::Contact(place), impulse_of(points))),
    );
    contacts.sort_by(|a, b| b.1.total_cmp(&a.1));
    let queries = step.queries.iter().enumerate();
    let queries =
        queries.filter(|(_, it)| selected.is_none_or(|body| it.tested.contains(&body.key)));
    let events = step.events.iter().enumerate().filter(|(_, event)| {
        selected.is_none_or(|body| body.thing.is_some_and(|thing| event.things.contains(&thing)))
    });
    [
        contacts,
        queries.map(|(place, _)| (Item::Query(place), 0.0)).collect(),
        events.map(|(place, _)| (Item::Event(place), 0.0)).collect(),
    ]
}

fn describe(session: &Session, item: Item, impulse: f64) -> (Color32, String, String) {
    let (lead, step) = (session.lead(), session.lead().recording.step());
    match item {
        Item::Contact(place) => {
            let sides = lead.sides(step.contacts[place].pair as usize).into_iter().flatten();
            let others = sides.filter(|(side, _)| Some(side.body.key) != session.look.body);
            let colour = if impulse > 0.0 { palette::TOUCHING } else { palette::APPROACHING };
            let names = Vec::from_iter(others.map(|(side, _)| label(side)));
            (colour, names.join(" · "), figure(impulse, "N s"))
        }
        Item::Query(place) => {
            let query = &step.queries[place];
            let (colour, outcome) = match query.hit {
                Some(hit) => (palette::QUERY_HIT, lead.name_of(hit.body)),
                None => (palette::QUERY, "clear".into()),
            };
            let name = format!("{:?}: {outcome}", query.kind);
            (colour, name, format!("{} tested", query.tested.len()))
        }
        Item::Event(place) => {
            let event = &step.events[place];
            let names = Vec::from_iter(event.things.iter().map(|thing| lead.name_of_thing(*thing)));
            let note = event.figure.as_ref().map(|(value, unit)| figure(*value, &printable(unit)));
            let name = format!("{}: {}", printable(&event.kind), names.join(" · "));
            (palette::EVENT, name, note.unwrap_or_default())
        }
    }
}
