//! What the recorder is told of a tick: whose each body is, and its events.

use std::path::Path;
use std::time::Duration;

use rainshadow_core::error::{Error, Result};
use rainshadow_world::{ThingId, World};
use rapier3d_f64::prelude::ColliderHandle;
use rustc_hash::FxHashMap;

use super::Physics;
use crate::event::PhysicsEvent;
use crate::recording::{BodyLabel, RecordedEvent, Recorder};
use crate::solver::thing_of;

/// The names of a world's objects, while it is recorded.
#[derive(Default)]
pub struct ObjectNames {
    /// That of the world's files when they were read.
    edition: Option<u64>,
    all: FxHashMap<ThingId, String>,
}

impl Physics {
    /// Starts to write every tick to a file, which `rainshadow replay` shows. It replaces any file of
    /// that name, and can be read even if the process is killed. The run is not changed by it.
    pub fn record(&mut self, path: impl AsRef<Path>) -> Result<()> {
        if self.solver.recorder.is_some() {
            return Err(Error::argument("recording", "one is being made already"));
        }
        self.solver.recorder = Some(Recorder::new(path.as_ref())?);
        Ok(())
    }

    /// Ends the recording, if there is one, and waits until it is written. It fails if any write has:
    /// the ticks go on after that, unrecorded.
    pub fn finish_recording(&mut self) -> Result<()> {
        self.names = ObjectNames::default();
        self.solver.recorder.take().map_or(Ok(()), |mut recorder| recorder.finish())
    }

    pub(super) fn learn_names(&mut self, world: &World) {
        let edition = Some(world.edition());
        if self.solver.recorder.is_some() && self.names.edition != edition {
            let named = world.named_objects().inspect_err(|error| log::warn!("{error}"));
            let all = named.into_iter().flatten().map(|(name, object)| (object.into(), name));
            self.names = ObjectNames { edition, all: all.collect() };
        }
    }

    /// Steps the solver, between the recorder's two looks at it.
    pub(super) fn step_solver(&mut self, step: Duration) {
        let mut recorder = self.solver.recorder.take();
        if let Some(recorder) = &mut recorder {
            recorder.before_step(&self.solver.rapier, |collider| self.label(collider));
        }
        self.solver.step(step.as_secs_f64());
        if let Some(recorder) = &mut recorder {
            recorder.after_step(&self.solver.rapier, step, self.time);
        }
        self.solver.recorder = recorder;
    }

    pub(super) fn record_events(&mut self, events: &[PhysicsEvent]) {
        if let Some(recorder) = &mut self.solver.recorder {
            recorder.end_tick(events.iter().map(describe).collect());
        }
    }

    fn label(&self, collider: ColliderHandle) -> BodyLabel {
        let Some(thing) = thing_of(&self.solver.rapier.colliders[collider]) else {
            return BodyLabel { name: "ground".into(), ..BodyLabel::default() };
        };
        let body = self.solver.body_of(collider);
        // A cluster goes by its lowest piece, which is the same on every machine.
        let ruin = self.breaking.ruins.get(&thing).filter(|ruin| ruin.is_broken && body.is_some());
        let piece = ruin.and_then(|ruin| ruin.carriers.iter().position(|carrier| *carrier == body));
        let exact = body.into_iter().flat_map(|body| &self.solver.state(body).form.exact);
        let unnamed = || format!("object {:06x}", thing.to_bits() & 0xFF_FFFF);
        BodyLabel {
            thing: Some(thing),
            part: piece.or_else(|| self.ragdolls.part_of(thing, body?)).map(|part| part as u32),
            name: self.names.all.get(&thing).cloned().unwrap_or_else(unnamed),
            exact: exact.map(|placed| (placed.pose, placed.shape.clone())).collect(),
        }
    }
}

fn describe(event: &PhysicsEvent) -> RecordedEvent {
    use PhysicsEvent::{Blast, Break, Contact, Slept, Splash, Woke};
    let (kind, things, place) = match *event {
        Contact { thing, other, position, impulse, .. } => {
            ("contact", [Some(thing), other], Some((position, impulse, "N s")))
        }
        Break { thing, position, volume, .. } => {
            ("break", [Some(thing), None], Some((position, volume, "m³")))
        }
        Blast { position, radius, .. } => ("blast", [None; 2], Some((position, radius, "m"))),
        Splash { thing, position, speed, .. } => {
            ("splash", [Some(thing), None], Some((position, speed, "m/s")))
        }
        Slept { thing } => ("sleep", [Some(thing), None], None),
        Woke { thing } => ("wake", [Some(thing), None], None),
    };
    RecordedEvent {
        kind: kind.into(),
        things: things.into_iter().flatten().collect(),
        position: place.map(|(position, ..)| position),
        figure: place.map(|(_, value, unit)| (value, unit.into())),
    }
}
