//! A client's ticks. What the server sends waits here until the tick that it is about is run.

use std::collections::VecDeque;
use std::time::Duration;

use glam::{DVec3, Vec3Swizzles};
use rainshadow_core::codec::Parsed;
use rainshadow_core::error::Result;
use rainshadow_physics::internals::{SharedBody, fading_share};
use rainshadow_world::views::objects::WorldSummary;
use rainshadow_world::{ThingId, World};

use super::decoder::Record;
use super::things::Replica;
use super::{Client, ClientEvent};
use crate::game::error::Refusal;
use crate::game::player::GameMessage;
use crate::game::replication::JournalEntry;
use crate::game::wire::control::{Environment, ToClient};
use crate::game::wire::snapshot::ThingKey;
use crate::game::wire::{RATE, TICK_SECONDS, decode, step_of};

/// One update runs at most so many ticks, and skips any before them.
const MAX_TICKS: u32 = RATE;
/// A skip of more than an hour is not believed.
const LONGEST_SKIP: u32 = 3600 * RATE;
/// Errors fade over this share of the round trip, within these seconds.
const FADE_SHARE: f64 = 0.35;
const FADES: [f64; 2] = [0.05, 0.12];
/// After the server's files have changed, this world's get so many ticks to do the same.
const EDIT_GRACE: u32 = 5 * RATE;
/// In metres.
const EYE_HEIGHT: f64 = 1.65;

#[derive(Default)]
pub struct Pending {
    records: VecDeque<Record>,
    /// Those of clusters, which also wait for the breaks that came before them.
    cluster_records: VecDeque<Record>,
    entries: VecDeque<JournalEntry>,
    /// Each with its tick, and its count of cuts.
    environments: VecDeque<(u32, Environment, u64)>,
    cuts: Option<u64>,
    /// The server's new summary, and the tick at which to compare it.
    edit: Option<(WorldSummary, u32)>,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.cluster_records.is_empty() && self.entries.is_empty()
    }
}

impl Client {
    /// `ticks` have passed by the client's own clock.
    pub(super) fn run_ticks(
        &mut self,
        world: &mut World,
        ticks: f64,
        events: &mut Vec<ClientEvent>,
    ) -> Result<()> {
        let heard = self.receive(world, events).unwrap_or_else(|cause| {
            self.reject(&cause);
            None
        });
        let has_jumped = self.visit.clock.advance(ticks, heard);
        // The ticks run up to one ahead of the frames, as a simulation's do.
        let due = ((self.visit.clock.time - 1e-3).ceil() as u32).saturating_sub(self.visit.tick);
        let run = due.min(if has_jumped { 1 } else { MAX_TICKS });
        if due > run {
            let span = Duration::from_secs(1) * (due - run).min(LONGEST_SKIP) / RATE;
            world.advance(span, &[self.viewer()])?;
            self.physics.set_time(self.physics.time() + span);
            self.visit.tick += due - run;
        }
        for _ in 0..run {
            self.run_tick(world, events)?;
        }
        self.visit.session.send(ticks);
        world.set_frame_blend(
            (1.0 + self.visit.clock.time - f64::from(self.visit.tick)).clamp(0.0, 1.0),
        )
    }

    fn reject(&self, cause: &str) {
        self.visit
            .session
            .link
            .close(Refusal::Misconduct, &format!("the server sent something malformed: {cause}"));
    }

    fn viewer(&self) -> DVec3 {
        self.visit.prediction.state().position + DVec3::Y * EYE_HEIGHT
    }

    /// Returns the latest tick that has just been heard of.
    fn receive(&mut self, world: &mut World, events: &mut Vec<ClientEvent>) -> Parsed<Option<u32>> {
        let visit = &mut self.visit;
        while let Some(bytes) = visit.session.link.take_message() {
            match decode(&bytes)? {
                ToClient::Message(bytes) => events.push(ClientEvent::Message(GameMessage(bytes))),
                ToClient::Environment { tick, environment, cuts } => {
                    visit.pending.environments.push_back((tick, environment, cuts))
                }
                ToClient::Edited(bytes) => {
                    visit.pending.edit =
                        Some((WorldSummary::from_bytes(&bytes)?, visit.tick + EDIT_GRACE))
                }
                ToClient::Asset { id, bytes } => visit.fetcher.take_asset(id, bytes),
                ToClient::Look { thing, bytes } => {
                    visit.fetcher.take_look(&mut self.things, ThingId::from_bits(thing), &bytes)?
                }
                ToClient::Offer { .. } | ToClient::Welcome(_) => {
                    return Err("it began again".into());
                }
            }
        }
        let received = visit.session.receive()?;
        visit.pending.entries.extend(received.entries);
        for record in received.records {
            match record.key {
                ThingKey::Body(SharedBody::Cluster(..) | SharedBody::Assembly(_)) => {
                    visit.pending.cluster_records.push_back(record)
                }
                _ => visit.pending.records.push_back(record),
            }
        }
        if let Some(verdict) = received.verdict {
            visit
                .prediction
                .reconcile(world, &mut self.physics, verdict)
                .map_err(|error| error.to_string())?;
        }
        Ok(received.tick)
    }

    fn run_tick(&mut self, world: &mut World, events: &mut Vec<ClientEvent>) -> Result<()> {
        profiling::function_scope!();
        let (step, viewer) = (step_of(self.visit.tick), self.viewer());
        self.visit.tick += 1;
        events.extend(world.advance(step, &[viewer])?.into_iter().map(ClientEvent::Weather));
        let fade =
            (FADE_SHARE * self.visit.session.round_trip * TICK_SECONDS).clamp(FADES[0], FADES[1]);
        if let Err(cause) = self.take_due(world, fading_share(TICK_SECONDS, fade), events) {
            self.reject(&cause);
        }
        events.extend(
            world.animate().into_iter().map(|(object, mark)| ClientEvent::Mark(object, mark)),
        );
        events.extend(
            self.physics
                .step_replica(world, step, &[viewer], fade)?
                .into_iter()
                .map(ClientEvent::Physics),
        );

        let visit = &mut self.visit;
        visit
            .prediction
            .step(world, &mut self.physics)?
            .into_iter()
            .for_each(|input| visit.session.add_input(input));
        if world.is_object_visible(visit.figure).unwrap_or(false) {
            world.set_gait_speed(
                visit.figure,
                visit.prediction.state().velocity.xz().length() as f32,
            )?;
        }
        Ok(())
    }

    fn take_due(
        &mut self,
        world: &mut World,
        share: f64,
        events: &mut Vec<ClientEvent>,
    ) -> Parsed<()> {
        let (now, viewer) = (self.visit.tick, self.viewer());
        let super::Visit { pending, session, fetcher, .. } = &mut self.visit;
        while let Some((tick, environment, cuts)) =
            pending.environments.pop_front_if(|(tick, ..)| *tick <= now)
        {
            let late = Duration::from_secs(1) * (now - tick).min(LONGEST_SKIP) / RATE;
            let smooth = (pending.cuts.replace(cuts) == Some(cuts)).then(|| world.weather_cuts());
            let caught_up = environment.apply(world).map(|()| world.catch_weather_up(late, smooth));
            events.extend(
                caught_up.map_err(|error| error.to_string())?.into_iter().map(ClientEvent::Weather),
            );
        }
        if let Some((summary, _)) = pending.edit.take_if(|(_, due)| *due <= now) {
            events.extend(self.summary.difference(&summary).map(ClientEvent::OutOfDate));
        }
        while let Some((tick, changes)) = pending.entries.pop_front_if(|(tick, _)| *tick <= now) {
            changes.into_iter().for_each(|change| self.physics.queue_change(change, now - tick));
        }
        let (journal, mut replica) = (
            session.decoder.acknowledgement.journal,
            Replica { world, physics: &mut self.physics, now, viewer },
        );
        for (queue, needs_journal) in
            [(&mut pending.records, false), (&mut pending.cluster_records, true)]
        {
            let is_due = |own: &mut Record| {
                own.tick <= now && (!needs_journal || own.journal_end <= journal)
            };
            while let Some(record) = queue.pop_front_if(is_due) {
                self.things.take(&mut replica, record)?;
            }
        }
        fetcher.step(&mut self.things, &session.link, now);
        self.things.step(&mut replica, share);
        Ok(())
    }
}
