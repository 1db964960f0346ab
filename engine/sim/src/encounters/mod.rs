//! The director, which matches encounters to markers near the viewers and out of their sight.
//!
//! It looks once a second. Its choices follow from the world's seed and that second's number.

mod conditions;
mod file;

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Area;
use rainshadow_core::math::Random;
use rainshadow_navigation::internals::{NavMesh, NavigationSettings};
use rainshadow_world::views::terrain::TerrainView;
use rainshadow_world::{ThingId, World};

use crate::agent_id::GroupId;
use crate::agents::{AgentGroup, Agents, CrowdSettings, Formation, Services};
use crate::event::SimEvent;
pub(crate) use conditions::Onlookers;
use file::{Encounter, Marker};
pub(crate) use file::{FiledEncounters, FiledMarkers};

/// A group is cleared this many metres further from every viewer than it could have begun.
const LEFT_BEHIND: f64 = 50.0;
/// So many markers are tested for sight in a second.
const MOST_LOOKS: usize = 8;
/// A choice is dropped if its ground has not come within so many seconds.
const PATIENCE: u64 = 10;

/// An encounter with its place.
struct Booking {
    encounter: Encounter,
    marker: Marker,
    id: GroupId,
    group: AgentGroup,
    second: u64,
}

#[derive(Default)]
pub(crate) struct Director {
    /// The last that it looked in.
    second: Option<u64>,
    /// It waits for its ground.
    pending: Option<Booking>,
    active: Vec<Booking>,
    /// When each encounter last began.
    pub began: BTreeMap<String, Duration>,
}

/// Says which encounters can never begin, as a slip in a tag would otherwise pass in silence.
pub(crate) fn warn_of_homeless(world: &World) {
    let Some(FiledEncounters(encounters)) = world.section() else { return };
    let markers = world.section().map_or(&[][..], |FiledMarkers(all)| all);
    for encounter in encounters {
        let radius = encounter.radius.max(room_for(world, encounter.count[0]));
        if !markers.iter().any(|marker| marker.radius >= radius && encounter.has_tags(marker)) {
            let Encounter { name, tags, .. } = encounter;
            log::warn!(
                "the encounter `{name}` can never begin: no marker has the tags {tags:?} and a radius of {radius:.1} m"
            );
        }
    }
}

/// The groups that the files' encounters bring, in their order.
pub(crate) fn filed_groups(world: &World) -> impl Iterator<Item = (&str, &AgentGroup)> {
    let all = world.section().into_iter().flat_map(|FiledEncounters(all)| all);
    all.map(|encounter| (encounter.name.as_str(), &encounter.group))
}

/// The radius that so many agents need.
fn room_for(world: &World, count: u32) -> f64 {
    Formation::new(count, 0.0, NavigationSettings::of(world).radius).least_radius()
}

impl Director {
    pub fn tick(
        &mut self,
        (agents, services): (&mut Agents, &mut Services<'_>),
        now: Duration,
        onlookers: Onlookers<'_>,
        events: &mut Vec<SimEvent>,
    ) {
        profiling::function_scope!();
        if self.second.replace(now.as_secs()) != Some(now.as_secs()) {
            self.clear(agents, services, onlookers, events);
            self.pending.take_if(|booking| booking.second + PATIENCE < now.as_secs());
            if self.pending.is_none()
                && self.active.len() < CrowdSettings::of(services.world).encounters
            {
                self.pending = self.choose(services.world, now, onlookers);
            }
        }
        if let Some(booking) = self.pending.take_if(|booking| has_ground(services, &booking.marker))
            && begin(agents, services, &booking, onlookers)
        {
            self.began.insert(booking.encounter.name.clone(), now);
            events.push(SimEvent::EncounterBegan {
                name: booking.encounter.name.clone(),
                group: booking.id,
            });
            self.active.push(booking);
        }
    }

    /// Ends all that are under way, with no events.
    pub fn restart(
        &mut self,
        agents: &mut Agents,
        services: &mut Services<'_>,
        began: Vec<(String, Duration)>,
    ) {
        let old =
            std::mem::replace(self, Self { began: began.into_iter().collect(), ..Self::default() });
        old.active.into_iter().for_each(|booking| _ = agents.remove_group(services, booking.id));
    }

    /// Ends those that are left behind, have nobody left, or are no longer in the files.
    fn clear(
        &mut self,
        agents: &mut Agents,
        services: &mut Services<'_>,
        onlookers: Onlookers<'_>,
        events: &mut Vec<SimEvent>,
    ) {
        self.active.retain(|Booking { encounter, id, .. }| {
            let is_near = |at| {
                onlookers
                    .nearest(at)
                    .is_some_and(|(_, far)| far <= encounter.distance[1] + LEFT_BEHIND)
            };
            let is_filed = services
                .world
                .section()
                .is_some_and(|FiledEncounters(all)| all.contains(encounter));
            let goes_on = is_filed && agents.members(*id).any(|member| is_near(member.position));
            if !goes_on {
                // The host may have removed it.
                _ = agents.remove_group(services, *id);
                events.push(SimEvent::EncounterEnded { name: encounter.name.clone(), group: *id });
            }
            goes_on
        });
    }

    fn choose(&self, world: &World, now: Duration, onlookers: Onlookers<'_>) -> Option<Booking> {
        let (FiledEncounters(encounters), FiledMarkers(markers)) =
            (world.section()?, world.section()?);
        let mut random =
            Random::for_cell(TerrainView::of(world).noise_seed().into(), now.as_secs() as i64, -1);
        let is_rested = |at: &Encounter| {
            self.began.get(&at.name).is_none_or(|began| (now - *began).as_secs_f64() >= at.cooldown)
        };
        let due = encounters
            .iter()
            .filter(|at| is_rested(at) && at.is_due(world) && f64::from(random.unit()) < at.chance);
        let due = Vec::from_iter(due);
        let furthest = due.iter().map(|encounter| encounter.distance[1]).reduce(f64::max)?;
        let mut pairs = Vec::new();
        for marker in markers {
            let Some((viewer, distance)) =
                onlookers.nearest(marker.position).filter(|at| at.1 <= furthest)
            else {
                continue;
            };
            if self.active.iter().all(|booking| booking.marker != *marker) {
                let fitting = due.iter().filter(|at| {
                    at.fits(world, marker, distance) && at.suits_weather(world, viewer)
                });
                pairs.extend(fitting.map(|encounter| (random.bits(), *encounter, marker, viewer)));
            }
        }
        pairs.sort_by_key(|(lot, ..)| *lot);
        pairs.into_iter().take(MOST_LOOKS).find_map(|(lot, encounter, marker, viewer)| {
            let [least, most] = encounter.count;
            let count = least + (lot % u64::from(most - least + 1)) as u32;
            let spread = encounter.group.spread.min(marker.radius);
            (room_for(world, count) <= marker.radius
                && !onlookers.see_any_of(world, marker.position, spread))
            .then(|| {
                let goal = encounter
                    .seeks_viewer
                    .then(|| onlookers.positions[viewer] - DVec3::Y)
                    .or(encounter.group.goal);
                let group = AgentGroup {
                    position: marker.position,
                    count,
                    spread,
                    goal,
                    ..encounter.group.clone()
                };
                let id = GroupId(ThingId::hashed(&[
                    b"encounter",
                    encounter.name.as_bytes(),
                    &now.as_secs().to_le_bytes(),
                ]));
                Booking {
                    encounter: encounter.clone(),
                    marker: marker.clone(),
                    id,
                    group,
                    second: now.as_secs(),
                }
            })
        })
    }
}

/// Asks for all the tiles that placing a group could need, and tells whether they are there.
fn has_ground(services: &mut Services<'_>, marker: &Marker) -> bool {
    let tiles = services.navigation.tiles_mut();
    let around = Area::around(marker.position.xz(), DVec2::splat(marker.radius + 30.0));
    let missing =
        Vec::from_iter(tiles.settings().tiles_in(around).filter(|key| tiles.tile(*key).is_err()));
    missing.iter().for_each(|key| tiles.want(*key, 3));
    missing.is_empty()
}

/// Adds the whole group in this tick, or none of it. Things may have changed while its ground was built.
fn begin(
    agents: &mut Agents,
    services: &mut Services<'_>,
    booking: &Booking,
    onlookers: Onlookers<'_>,
) -> bool {
    let Booking { encounter, marker, id, group, .. } = booking;
    let is_still_right = onlookers.nearest(marker.position).is_some_and(|(viewer, distance)| {
        let world = &*services.world;
        encounter.is_due(world)
            && encounter.fits(world, marker, distance)
            && encounter.suits_weather(world, viewer)
    });
    if !is_still_right || agents.spawn(services.world, *id, group.clone()).is_err() {
        return false;
    }
    let is_whole =
        agents.place_at_once(services, *id) && agents.members(*id).count() == group.count as usize;
    let is_good = is_whole
        && agents.members(*id).all(|member| !onlookers.see(services.world, member.position));
    if !is_good {
        _ = agents.remove_group(services, *id);
    }
    is_good
}
