//! What each stage draws over the bodies: velocities, boxes and pairs, contacts, impulses and events.
//! Queries, and the gaps between recordings, are drawn at every stage.

use std::collections::HashMap;

use egui::Color32;
use rainshadow::glam::{DAffine3, DVec3};
use rainshadow_physics::recording::RecordedQuery;

use super::display::DisplayList;
use super::palette;
use super::session::{Item, Session, is_fixed};
use super::track::{PairSides, impulse_of, places};
use crate::cli::Stage;

/// A velocity's arrow reaches to where the body would be after this long.
const ARROW_SECONDS: f64 = 0.25;
/// Lengths, as shares of the camera's distance.
const NORMAL_LENGTH: f64 = 0.015;
const LONGEST_IMPULSE: f64 = 0.1;

/// What the colours of a stage's markers mean.
pub fn legend(stage: Stage) -> &'static [(&'static str, Color32)] {
    match stage {
        Stage::Before => &[("velocity", palette::VELOCITY)],
        Stage::Pairs => &[("box", palette::BROAD_BOX), ("pair", palette::PAIR)],
        Stage::Contacts => &[("touching", palette::TOUCHING), ("near", palette::APPROACHING)],
        Stage::After => &[("impulse", palette::IMPULSE), ("event", palette::EVENT)],
    }
}

pub fn add<'a>(list: &mut DisplayList<'a>, session: &'a Session) {
    match session.look.stage {
        Stage::Before => velocities(list, session),
        Stage::Pairs => pairs(list, session),
        Stage::Contacts => contacts(list, session),
        Stage::After => impulses(list, session),
    }
    let step = session.lead().recording.step();
    for (place, event) in step.events.iter().enumerate() {
        let is_chosen = session.look.item == Some(Item::Event(place));
        if let Some(at) = event.position.filter(|_| is_chosen || session.look.stage == Stage::After)
        {
            list.dot(at, if is_chosen { 14.0 } else { 7.0 }, palette::EVENT);
        }
    }
    for (place, it) in step.queries.iter().enumerate() {
        let is_chosen = session.look.item == Some(Item::Query(place));
        if is_chosen || session.look.shows_queries {
            query(list, session, it, is_chosen);
        }
    }
    if let Some(extent) = session.selected().and_then(|body| session.extent(body)) {
        list.outline(extent, 1.5, palette::SELECTED);
    }
    if let Some(Item::Contact(place)) = session.look.item {
        chosen_contact(list, session, place);
    }
    for (index, track) in session.overlays() {
        for (body, twin) in session.twins(track) {
            let [from, to] = session.middles(body, twin.unwrap_or(body));
            if from != to {
                list.line(from, to, 1.5, palette::of_track(index));
            }
        }
    }
}

/// While a body is selected, the markers of the others are faint.
fn emphasis(session: &Session, sides: PairSides<'_>, colour: Color32) -> Color32 {
    let is_involved = |key| sides.iter().any(|(side, _)| side.body.key == key);
    if session.look.body.is_none_or(is_involved) { colour } else { colour.gamma_multiply(0.22) }
}

fn velocities(list: &mut DisplayList<'_>, session: &Session) {
    let lead = session.lead();
    for body in lead.recording.world().bodies().filter(|it| it.before.velocity.length() > 0.01) {
        let centre = session.extent(body).map_or(body.before.pose.position, |it| it.centre);
        list.arrow(centre, body.before.velocity.as_dvec3() * ARROW_SECONDS, 1.5, palette::VELOCITY);
    }
}

fn pairs(list: &mut DisplayList<'_>, session: &Session) {
    let (lead, mut boxes) = (session.lead(), HashMap::new());
    for sides in (0..lead.recording.step().pairs.len()).filter_map(|pair| lead.sides(pair)) {
        let extents = sides.map(|(body, _)| {
            *boxes.entry(body.body.key).or_insert_with(|| {
                let extent = session.extent(body)?;
                let faintness = if is_fixed(body) { 0.3 } else { 0.6 };
                list.outline(extent, 1.0, palette::BROAD_BOX.gamma_multiply(faintness));
                Some(extent)
            })
        });
        let [Some(first), Some(second)] = extents else { continue };
        // The middle of a tile of ground may be far away, so a fixed body is met at its nearest.
        let [from, to] = [(first, second, sides[0]), (second, first, sides[1])].map(
            |(own, other, (body, _))| {
                let [low, high] = own.ends();
                let foot = other.centre - DVec3::Y * other.half.y;
                if is_fixed(body) { foot.max(low).min(high) } else { own.centre }
            },
        );
        let colour = emphasis(session, sides, palette::PAIR);
        list.line(from, to, 1.5, colour);
        list.dot(from, 4.0, colour);
        list.dot(to, 4.0, colour);
    }
}

fn contacts(list: &mut DisplayList<'_>, session: &Session) {
    let lead = session.lead();
    for (contact, points) in lead.recording.step().manifolds() {
        let Some(sides) = lead.sides(contact.pair as usize) else { continue };
        let is_touching = contact.depth >= 0.0 || points.iter().any(|point| point.impulse > 0.0);
        let colour = if is_touching { palette::TOUCHING } else { palette::APPROACHING };
        let colour = emphasis(session, sides, colour);
        let normal = upwards(contact.normal.as_dvec3()) * NORMAL_LENGTH * list.distance;
        places(sides, points).for_each(|at| list.dot(at, 3.5, colour));
        let centre = places(sides, points).sum::<DVec3>() / points.len() as f64;
        list.line(centre, centre + normal, 1.0, colour);
    }
}

/// One arrow for each contact, from its centre of pressure.
fn impulses(list: &mut DisplayList<'_>, session: &Session) {
    let (lead, step) = (session.lead(), session.lead().recording.step());
    let sums = Vec::from_iter(step.manifolds().map(|(_, points)| impulse_of(points)));
    let greatest = sums.iter().copied().fold(0.0, f64::max);
    for ((contact, points), sum) in step.manifolds().zip(sums).filter(|(_, sum)| *sum > 0.0) {
        let Some(sides) = lead.sides(contact.pair as usize) else { continue };
        let weighted = places(sides, points).zip(points).map(|(at, it)| at * f64::from(it.impulse));
        let centre = weighted.sum::<DVec3>() / sum;
        // Impulses differ by orders of magnitude, so the length goes by the root.
        let length = (sum / greatest).sqrt() * LONGEST_IMPULSE * list.distance;
        let colour = emphasis(session, sides, palette::IMPULSE);
        list.dot(centre, 3.5, colour);
        list.arrow(centre, upwards(contact.normal.as_dvec3()) * length, 1.6, colour);
    }
}

/// A contact pushes both ways. The way that leaves the ground can be seen.
fn upwards(normal: DVec3) -> DVec3 {
    if normal.y < 0.0 { -normal } else { normal }
}

fn chosen_contact(list: &mut DisplayList<'_>, session: &Session, place: usize) {
    let lead = session.lead();
    let Some((contact, points)) = lead.recording.step().manifolds().nth(place) else { return };
    let normal = contact.normal.as_dvec3() * 3.0 * NORMAL_LENGTH * list.distance;
    for at in lead.sides(contact.pair as usize).into_iter().flat_map(|sides| places(sides, points))
    {
        list.dot(at, 9.0, Color32::WHITE);
        list.arrow(at, normal, 2.5, Color32::WHITE);
    }
}

fn query<'a>(
    list: &mut DisplayList<'a>,
    session: &'a Session,
    query: &'a RecordedQuery,
    is_chosen: bool,
) {
    // A walker makes several sweeps in one place, whose shapes lie over each other.
    let (width, opacity) = if is_chosen { (3.0, 1.0) } else { (1.5, 0.2) };
    let (start, way) = (query.start.position, query.end - query.start.position);
    let gone = query.hit.map_or(way, |hit| way.normalize_or_zero() * hit.distance);
    list.dot(start, 2.5 * width, palette::QUERY);
    list.line(start, start + gone, width, palette::QUERY);
    list.line(start + gone, query.end, 1.0, palette::QUERY.gamma_multiply(0.3));
    if let Some(hit) = query.hit {
        list.dot(hit.position, 4.0 * width, palette::QUERY_HIT);
        let normal = hit.normal * 2.0 * NORMAL_LENGTH * list.distance;
        list.arrow(hit.position, normal, width, palette::QUERY_HIT);
    }
    let stop = DAffine3::from_translation(gone) * query.start.transform();
    let solids = session.lead().place(&query.parts, stop);
    solids
        .for_each(|(mesh, frame)| list.ghost(mesh, frame, palette::QUERY.gamma_multiply(opacity)));
}
