//! The emitters that are at work, and the particles of those that have stopped.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::DAffine3;
use rainshadow_core::error::{Error, Result};
use rainshadow_core::id::ThingId;
use rainshadow_core::math::Random;

use super::emitter::Emitter;
use super::style::ParticleStyle;
use super::trail::{Emission, EmitterState, Nozzle, Trail};

/// In the world file, and again from the host.
pub(crate) const MAX_EMITTERS: usize = 10_000;
/// Bursts and removed emitters whose particles are still in the air. The oldest gives way.
const MAX_FADING: usize = 2048;
/// Set in the keys of the host's emitters, and in no id of the world's files.
const ADDED: u64 = 1 << 63;

/// One of the `[[emitters]]`.
pub(crate) struct FileEmitter {
    pub key: u64,
    pub emitter: Emitter,
}

/// What emitters need of the world around them.
#[derive(Clone, Copy)]
pub(crate) struct EmitterScene<'a> {
    /// The world's clock, in seconds.
    pub clock: f64,
    /// The moment that is drawn, which may be a little earlier.
    pub time: f64,
    pub filed: &'a [FileEmitter],
    pub pose: &'a dyn Fn(ThingId) -> Option<DAffine3>,
}

impl EmitterScene<'_> {
    fn state(&self, key: u64, emitter: &Emitter) -> EmitterState {
        let pose = emitter.parent.map_or(Some(DAffine3::IDENTITY), self.pose);
        let nozzle = pose.map(|pose| Nozzle {
            position: pose.transform_point3(emitter.position),
            direction: pose.transform_vector3(emitter.direction).normalize_or_zero().as_vec3(),
        });
        let seed = Random::new(key).bits() as u32;
        EmitterState { time: self.time, nozzle, style: ParticleStyle::of(emitter), seed }
    }
}

struct ActiveEmitter {
    emitter: Emitter,
    /// Absent for as long as it has always been as it is now.
    trail: Option<Trail>,
}

impl ActiveEmitter {
    fn record(&mut self, key: u64, scene: EmitterScene<'_>) {
        self.trail.take_if(|trail| trail.is_after(scene.clock));
        let state = scene.state(key, &self.emitter);
        self.trail.get_or_insert_with(|| Trail::steady(state)).record(state);
    }
}

#[derive(Default)]
pub(crate) struct EmitterSet {
    /// Those that the host has added or changed, and those of the file that follow an object.
    active: BTreeMap<u64, ActiveEmitter>,
    /// Those of the file that the host has changed or removed, so that the file no longer counts.
    taken_over: BTreeSet<u64>,
    fading: VecDeque<Trail>,
    /// Emitters and bursts so far.
    added: u64,
    pub revision: u64,
}

impl EmitterSet {
    fn next_key(&mut self) -> u64 {
        self.added += 1;
        self.revision += 1;
        ADDED | self.added
    }

    fn is_hosts(&self, key: u64) -> bool {
        key & ADDED != 0 || self.taken_over.contains(&key)
    }

    pub fn added(&self) -> impl Iterator<Item = &Emitter> {
        self.active.range(ADDED..).map(|(_, active)| &active.emitter)
    }

    pub fn is_empty(&self) -> bool {
        self.active.is_empty() && self.fading.is_empty()
    }

    pub fn get(&self, key: u64, filed: &[FileEmitter]) -> Option<Emitter> {
        if self.is_hosts(key) {
            return self.active.get(&key).map(|active| active.emitter);
        }
        filed.iter().find(|filed| filed.key == key).map(|filed| filed.emitter)
    }

    pub fn add(&mut self, emitter: Emitter, scene: EmitterScene<'_>) -> Result<u64> {
        if self.active.len() >= MAX_EMITTERS && self.added().count() >= MAX_EMITTERS {
            return Err(Error::argument(
                "emitter",
                format!("a host can add {MAX_EMITTERS} at most"),
            ));
        }
        let key = self.next_key();
        let starts = !emitter.is_prewarmed && scene.clock > 0.0;
        let trail = starts.then(|| Trail::starting(scene.state(key, &emitter)));
        self.active.insert(key, ActiveEmitter { emitter, trail });
        Ok(key)
    }

    /// Replaces `old`, or with no `new` removes it. While the clock is at zero, it is as if it had
    /// always been so.
    pub fn replace(
        &mut self,
        key: u64,
        old: Emitter,
        new: Option<Emitter>,
        scene: EmitterScene<'_>,
    ) {
        let state = scene.state(key, &old);
        let kept = self.active.remove(&key).and_then(|active| active.trail);
        let trail = kept.filter(|trail| !trail.is_after(scene.clock));
        let mut trail = trail.or_else(|| (scene.clock > 0.0).then(|| Trail::steady(state)));
        if let Some(emitter) = new {
            trail.iter_mut().for_each(|trail| trail.record(scene.state(key, &emitter)));
            self.active.insert(key, ActiveEmitter { emitter, trail });
        } else if let Some(mut trail) = trail {
            trail.stop(state);
            self.fade(trail);
        }
        if key & ADDED == 0 {
            self.taken_over.insert(key);
        }
        self.revision += 1;
    }

    /// With a `seed` of its own, it takes no key.
    pub fn burst(
        &mut self,
        emitter: &Emitter,
        count: u32,
        seed: Option<u64>,
        scene: EmitterScene<'_>,
    ) {
        self.revision += u64::from(seed.is_some());
        let key = seed.unwrap_or_else(|| self.next_key());
        self.fade(Trail::burst(scene.state(key, emitter), count));
    }

    fn fade(&mut self, trail: Trail) {
        if self.fading.len() == MAX_FADING {
            self.fading.pop_front();
        }
        self.fading.push_back(trail);
    }

    /// Notes where the emitters that can move are now, and forgets particles that have died.
    pub fn advance(&mut self, scene: EmitterScene<'_>) {
        self.fading.retain(|trail| !trail.is_after(scene.clock) && !trail.is_spent(scene.time));
        let mut followed = BTreeSet::new();
        for &FileEmitter { key, emitter } in scene.filed {
            if emitter.parent.is_some() && !self.is_hosts(key) {
                self.active.entry(key).or_insert(ActiveEmitter { emitter, trail: None }).emitter =
                    emitter;
                followed.insert(key);
            }
        }
        let taken_over = &self.taken_over;
        self.active.retain(|key, _| {
            key & ADDED != 0 || taken_over.contains(key) || followed.contains(key)
        });
        for (key, active) in &mut self.active {
            if active.trail.is_some() || active.emitter.parent.is_some() {
                active.record(*key, scene);
            }
        }
    }

    /// Shows `visit` what each emitter has in the air, oldest first.
    pub fn for_each_plume(&self, scene: EmitterScene<'_>, mut visit: impl FnMut(&[Emission])) {
        let filed = scene.filed.iter().filter(|filed| !self.is_hosts(filed.key));
        let hosts = self.active.iter().filter(|(key, _)| self.is_hosts(**key));
        let emitters = filed
            .map(|filed| (filed.key, &filed.emitter))
            .chain(hosts.map(|(key, active)| (*key, &active.emitter)));
        let is_past = |trail: &&Trail| !trail.is_after(scene.clock);
        let mut plume = Vec::new();
        for (key, emitter) in emitters {
            let state = scene.state(key, emitter);
            let active = self.active.get(&key).filter(|active| active.emitter == *emitter);
            plume.clear();
            match active.and_then(|active| active.trail.as_ref()).filter(is_past) {
                Some(trail) => trail.emissions(scene.time, state.nozzle, &mut plume),
                None => plume.extend(state.steady_emission()),
            }
            visit(&plume);
        }
        for trail in self.fading.iter().filter(is_past) {
            plume.clear();
            trail.emissions(scene.time, None, &mut plume);
            visit(&plume);
        }
    }
}
