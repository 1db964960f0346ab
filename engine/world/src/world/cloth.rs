//! Cloth's stage of the tick: choosing the wearers to simulate, and stepping them.
//!
//! Cloth is only for the eye. So unlike the rest of a tick, it heeds what is loaded and what is drawn.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use rainshadow_animation::{Cloth, ClothInputs};
use rainshadow_core::id::ThingId;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::World;
use crate::objects::ObjectInstance;

/// Rain of this many millimetres an hour soaks cloth as fast as any can.
const SOAKING_RAINFALL: f32 = 8.0;
/// A wearer counts as at least this far off for each that is nearer, which bounds the cost of a crowd.
const METRES_PER_RANK: f32 = 2.0;
/// Cloth that no frame draws sleeps after this many seconds. New cloth has fallen into its folds by then,
/// so a view that turns to it does not find it as stiff as it was designed.
const WAKEFUL_SECONDS: f32 = 2.0;

/// The cloths of one wearer, in the order of its garments.
#[derive(Default)]
pub(crate) struct Outfit {
    pub cloths: Vec<Cloth>,
    /// A frame has drawn it, or its shadow, since the last step.
    pub is_seen: AtomicBool,
    unseen_seconds: f32,
    /// The wearer's at the last step, unless it has slept since.
    jumps: Option<u32>,
}

#[derive(Default)]
pub(crate) struct Outfits {
    /// Of all wearers that are always in memory, and of the streamed ones that are near.
    pub by_wearer: BTreeMap<ThingId, Outfit>,
    /// From [`World::wait_for_cloth`] until the next frame.
    pub is_rehearsing: AtomicBool,
    /// Whether a rehearsal has to wait for cells.
    may_be_streamed: bool,
}

impl Outfits {
    /// Takes note of what an object wears now. A garment that it wore before goes on as it was.
    pub(super) fn note(&mut self, object: &ObjectInstance) {
        let garments = object.character.as_ref().map_or(&[][..], |character| &character.garments);
        if garments.is_empty() {
            self.by_wearer.remove(&object.id);
            return;
        }
        let outfit = self.by_wearer.entry(object.id).or_default();
        if !outfit.cloths.iter().map(Cloth::garment).eq(garments) {
            let mut old = std::mem::take(&mut outfit.cloths);
            outfit.cloths.extend(garments.iter().map(|garment| {
                let kept = old.iter().position(|cloth| cloth.garment() == garment);
                kept.map_or_else(|| Cloth::new(garment), |place| old.swap_remove(place))
            }));
            outfit.unseen_seconds = 0.0;
        }
    }
}

impl Outfit {
    fn is_active(&self) -> bool {
        self.cloths.iter().any(Cloth::is_active)
    }

    /// Counts `seconds` more, and returns whether it has now gone unseen for long enough to sleep.
    fn dozes(&mut self, seconds: f32) -> bool {
        let is_unseen = !std::mem::take(self.is_seen.get_mut()) && self.is_active();
        self.unseen_seconds = if is_unseen { self.unseen_seconds + seconds } else { 0.0 };
        self.unseen_seconds > WAKEFUL_SECONDS
    }
}

impl World {
    /// Waits until every garment has been built and fitted to its wearer. Until then it is drawn skinned,
    /// so call this first where a run has to be the same every time.
    ///
    /// Until the next frame is drawn, ticks then wait likewise for the wearers that stream in, and simulate
    /// all cloth near a viewer. Otherwise cloth that no frame draws soon sleeps.
    pub fn wait_for_cloth(&mut self) {
        let mut outfits = std::mem::take(&mut self.outfits);
        for (id, outfit) in &mut outfits.by_wearer {
            if let Some(pose) = self.objects.find(*id).and_then(|object| self.pose_of(object)) {
                outfit.cloths.iter_mut().for_each(|cloth| cloth.wait(pose.morph_weights()));
            }
        }
        let may_be_streamed = self.streamer().store.has_skinned_models();
        self.outfits = Outfits { is_rehearsing: true.into(), may_be_streamed, ..outfits };
    }

    fn distance_from_viewers(&self, object: &ObjectInstance) -> f32 {
        let distances = self.viewers.iter().map(|viewer| object.bounds().distance_to(*viewer));
        distances.fold(f64::INFINITY, f64::min) as f32
    }

    pub(super) fn step_cloth(&mut self, seconds: f32) {
        let mut outfits = std::mem::take(&mut self.outfits);
        let is_rehearsing = outfits.is_rehearsing.load(Relaxed);
        if is_rehearsing && outfits.may_be_streamed {
            self.streamer().wait(&self.terrain);
        }
        let cells = self.streamer().cells_with_garments();
        let is_due = |object: &&ObjectInstance| {
            let is_fading = || outfits.by_wearer.get(&object.id).is_some_and(Outfit::is_active);
            (Cloth::is_simulated_at(self.distance_from_viewers(object)) || is_fading())
                && !self.gone.contains(&object.id)
        };
        let streamed = cells.iter().flat_map(|cell| cell.wearers()).filter(is_due);
        let streamed = FxHashMap::from_iter(streamed.map(|object| (object.id, object)));
        streamed.values().for_each(|object| outfits.note(object));
        let find = |id: ThingId| self.objects.find(id).or_else(|| streamed.get(&id).copied());
        outfits.by_wearer.retain(|id, _| find(*id).is_some());

        let mut wearers =
            Vec::from_iter(outfits.by_wearer.iter_mut().filter_map(|(id, outfit)| {
                *outfit.is_seen.get_mut() |= is_rehearsing;
                find(*id).map(|object| (self.distance_from_viewers(object), object, outfit))
            }));
        wearers.sort_by(|a, b| a.0.total_cmp(&b.0));
        if !wearers.is_empty() {
            let weather = self.weather.first().conditions(&self.weather.climate, self.clock);
            let step = ClothStep {
                seconds,
                wind: Vec3::new(weather.wind.x, 0.0, weather.wind.y),
                rain: (weather.rainfall / SOAKING_RAINFALL).min(1.0),
                waits: is_rehearsing,
            };
            wearers.into_par_iter().enumerate().for_each(|(rank, (distance, object, outfit))| {
                self.step_outfit(outfit, object, distance.max(rank as f32 * METRES_PER_RANK), step);
            });
        }
        self.outfits = outfits;
    }

    fn step_outfit(
        &self,
        outfit: &mut Outfit,
        object: &ObjectInstance,
        distance: f32,
        ClothStep { seconds, wind, rain, waits }: ClothStep,
    ) {
        let is_near = Cloth::is_simulated_at(distance);
        if outfit.dozes(seconds) {
            outfit.jumps = None;
            for cloth in &mut outfit.cloths {
                cloth.sleep(rain, seconds, distance);
            }
            return;
        }
        let pose = (is_near || outfit.is_active()).then(|| self.pose_of(object));
        let Some(pose) = pose.flatten() else { return };
        let origin = object.world_from_model.translation;
        let inputs = ClothInputs {
            seconds,
            palette: pose.palette(),
            morph_weights: pose.morph_weights(),
            world_from_model: object.world_from_model,
            has_jumped: outfit.jumps.replace(object.jumps) != Some(object.jumps),
            wind,
            rain,
            distance,
            // What is under the terrain, as in a cellar, has a floor of its own.
            ground: Some(self.terrain.height_at(origin.x, origin.z).min(origin.y)),
        };
        for cloth in &mut outfit.cloths {
            if waits && is_near {
                cloth.wait(inputs.morph_weights);
            }
            cloth.step(inputs);
        }
    }
}

/// What is the same for every wearer in one tick.
#[derive(Clone, Copy)]
struct ClothStep {
    seconds: f32,
    wind: Vec3,
    rain: f32,
    /// For garments to be built and fitted.
    waits: bool,
}
