//! All that is known of the selected contact, query, event or body, or else of the tick.

use egui::Ui;
use rainshadow_core::error::printable;
use rainshadow_physics::recording::{
    BodyStatus, RecordedCollider, RecordedEvent, RecordedQuery, ReplayedBody,
};

use super::outline::status_name;
use super::widgets::{figure, heading, row, table, vector};
use crate::replay::palette;
use crate::replay::session::{Item, Session, twin_in};
use crate::replay::track::{Track, impulse_of, label, places};

/// A query lists no more of the bodies that it tested.
const MOST_LISTED: usize = 200;

pub fn show(ui: &mut Ui, session: &Session) {
    let (lead, step) = (session.lead(), session.lead().recording.step());
    match (session.look.item, session.selected()) {
        (Some(Item::Contact(place)), _) => contact(ui, lead, place),
        (Some(Item::Query(place)), _) => query(ui, lead, &step.queries[place]),
        (Some(Item::Event(place)), _) => event(ui, lead, &step.events[place]),
        (None, Some(selected)) => body(ui, session, selected),
        (None, None) => tick(ui, session),
    }
}

fn tick(ui: &mut Ui, session: &Session) {
    let (lead, step) = (session.lead(), session.lead().recording.step());
    heading(ui, format!("Tick {}", lead.tick + 1));
    let count = |status| {
        let bodies = lead.recording.world().bodies();
        let count = bodies.filter(|body| session.motion(body).status() == status).count();
        (count > 0).then(|| format!("{count} {}", status_name(status)))
    };
    let deepest = step.contacts.iter().map(|contact| contact.depth).fold(0.0, f32::max);
    let speeds = lead.recording.world().bodies().map(|body| session.motion(body).velocity.length());
    let rows = [
        ("Bodies", Vec::from_iter(BodyStatus::ALL.into_iter().filter_map(count)).join(", ")),
        ("Fastest", figure(speeds.fold(0.0, f32::max), "m/s")),
        ("Pairs", step.pairs.len().to_string()),
        ("Contacts", format!("{}, with {} points", step.contacts.len(), step.points.len())),
        ("Deepest", figure(deepest * 1000.0, "mm")),
    ];
    let left_out = step.queries_left_out;
    let more = (left_out > 0).then(|| ("Queries", format!("{left_out} more were not kept")));
    table(ui, "tick", rows.into_iter().chain(more));
}

fn material<'a>(collider: &RecordedCollider) -> [(&'a str, String); 2] {
    [
        ("Friction", format!("{:.2}", collider.friction)),
        ("Restitution", format!("{:.2}", collider.restitution)),
    ]
}

fn body(ui: &mut Ui, session: &Session, body: &ReplayedBody) {
    let (lead, motion) = (session.lead(), session.motion(body));
    heading(ui, label(body));
    let kinds =
        lead.solids(body, &motion.pose, session.look.shows_exact).map(|(mesh, _)| mesh.kind);
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort();
    let shapes = kinds.chunk_by(PartialEq::eq).map(|run| format!("{} × {:?}", run.len(), run[0]));
    let mut rows = vec![
        ("Id", body.body.thing.map_or("none".into(), |thing| thing.to_string())),
        ("State", status_name(motion.status())),
        ("Shapes", Vec::from_iter(shapes).join(", ").to_lowercase()),
        ("Mass", figure(motion.mass, "kg")),
        ("Origin", vector(motion.pose.position)),
        ("Middle", vector(motion.pose.transform().transform_point3(lead.middle(body)))),
        ("Velocity", format!("{} m/s", vector(motion.velocity))),
        ("Spin", format!("{} rad/s", vector(motion.spin))),
    ];
    rows.extend(body.body.colliders.first().map(material).into_iter().flatten());
    for (_, track) in session.overlays() {
        let gap = twin_in(track, body).map(|twin| figure(session.gap(body, twin), "m away"));
        rows.push((&track.name, gap.unwrap_or("missing".into())));
    }
    table(ui, "body", rows);
}

fn contact(ui: &mut Ui, lead: &Track, place: usize) {
    let Some((contact, points)) = lead.recording.step().manifolds().nth(place) else { return };
    let Some(sides) = lead.sides(contact.pair as usize) else { return };
    heading(ui, "Contact");
    let rows = [
        ("Impulse", figure(impulse_of(points), "N s")),
        ("Normal", vector(contact.normal)),
        (
            if contact.depth < 0.0 { "Gap" } else { "Depth" },
            figure(contact.depth.abs() * 1e3, "mm"),
        ),
    ];
    let each = places(sides, points).zip(points);
    let each =
        each.map(|(at, it)| ("Point", format!("{}: {}", vector(at), figure(it.impulse, ""))));
    table(ui, "contact", rows.into_iter().chain(each));
    for ((body, collider), id) in sides.into_iter().zip(["first", "second"]) {
        heading(ui, label(body));
        table(ui, id, material(collider));
    }
}

fn query(ui: &mut Ui, lead: &Track, query: &RecordedQuery) {
    heading(ui, format!("{:?}", query.kind));
    let rows = [
        ("From", vector(query.start.position)),
        ("To", vector(query.end)),
        ("Stopped by", query.hit.map_or("nothing".into(), |hit| lead.name_of(hit.body))),
    ];
    let stop = query.hit.into_iter().flat_map(|hit| {
        let after = figure(hit.distance, "m");
        [("After", after), ("At", vector(hit.position)), ("Normal", vector(hit.normal))]
    });
    table(ui, "query", rows.into_iter().chain(stop));
    heading(ui, format!("Tested ({})", query.tested.len()));
    ui.spacing_mut().item_spacing.y = 0.0;
    for key in query.tested.iter().take(MOST_LISTED) {
        let is_hit = query.hit.is_some_and(|hit| hit.body == *key);
        let (colour, note) =
            if is_hit { (palette::QUERY_HIT, "hit") } else { (palette::TESTED, "") };
        row(ui, colour, &lead.name_of(*key), note, false);
    }
}

fn event(ui: &mut Ui, lead: &Track, event: &RecordedEvent) {
    heading(ui, format!("Event: {}", printable(&event.kind)));
    let things = event.things.iter().map(|thing| ("Of", lead.name_of_thing(*thing)));
    let place = event.position.map(|at| ("At", vector(at)));
    let size =
        event.figure.as_ref().map(|(value, unit)| ("Size", figure(*value, &printable(unit))));
    table(ui, "event", things.chain(place).chain(size));
}
