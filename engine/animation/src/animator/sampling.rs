//! What an animator's stack comes to: a pose at a moment, and marks and travel over a span.

use glam::Vec3;

use super::Animator;
use super::cadence::Cadence;
use super::marks::{Mark, crossings};
use crate::blend::{BlendLayer, mix, power_of_two_below, weights_key};
use crate::feet::Footing;
use crate::hierarchy::lineage;
use crate::keyframes::weight_tracks;
use crate::names;
use crate::pose::Pose;
use crate::root_motion::RootMotion;

impl Animator {
    /// Its pose now, as if on level ground.
    pub fn pose(&self) -> Pose {
        self.pose_at(self.now)
    }

    /// Its pose now, with [its feet](Self::set_feet) on the `ground` under each of them.
    pub fn pose_on(&self, ground: impl Fn(Vec3) -> Footing) -> Pose {
        let mut pose = self.pose();
        self.plant_feet(&mut pose, ground);
        pose
    }

    #[inline]
    fn rounded_layers(&self, time: f64, tolerance: f32) -> impl Iterator<Item = BlendLayer<'_>> {
        let (set, size) = (self.set(), self.cadence.size);
        let layers = self.stack.iter().flat_map(move |playback| playback.layers(set, time));
        layers.map(move |(_, layer)| layer.rounded(set, tolerance, size))
    }

    pub(super) fn marks_within(&self, span: [f64; 2]) -> Vec<Mark> {
        let (set, mut passed) = (self.set(), Vec::new());
        let Some(added) = &self.marks else { return Vec::new() };
        // Of the body's motions only the one that shows most is heard, so that no footfall comes twice.
        let shows = |place: &usize| self.stack[*place].fade.at(span[1]) >= 0.5;
        let is_layer = |place: &usize| self.stack[*place].layer.is_some();
        let body = (0..self.stack.len()).rfind(|place| !is_layer(place) && shows(place));
        for place in body.into_iter().chain((0..self.stack.len()).filter(is_layer).filter(shows)) {
            let (playback, side) = (&self.stack[place], self.stack[place].leading_side());
            let (number, phases) =
                (playback.clip(side), span.map(|time| playback.loops_at(set, side, time)));
            let clip = &set.clips[number as usize];
            let added =
                added.iter().filter(|mark| mark.0 == number).map(|(_, time, name)| (time, name));
            for (time, name) in clip.marks.iter().map(|(time, name)| (time, name)).chain(added) {
                let mark = || Mark { name: name.clone(), clip: clip.name.clone() };
                let shares = crossings((time / clip.seconds).into(), phases, playback.repeats);
                passed.extend(shares.map(|share| (share, mark())));
            }
        }
        passed.sort_by(|a, b| a.0.total_cmp(&b.0));
        passed.into_iter().map(|(_, mark)| mark).collect()
    }

    /// The clips' travels are blended as their poses are.
    pub(super) fn travel_within(&self, span: [f64; 2]) -> RootMotion {
        let (set, mut travel) = (self.set(), RootMotion::default());
        let Some(root) = &self.root else { return travel };
        for playback in &self.stack {
            for (side, layer) in playback.layers(set, span[0].midpoint(span[1])) {
                let phases = span.map(|time| playback.loops_at(set, side, time));
                let share = layer.mask.map_or(1.0, |mask| mask.shares[root.joint as usize]);
                let own = root.between(set, &set.clips[layer.clip as usize], phases);
                travel = travel.towards(own, layer.opacity * share);
            }
        }
        travel
    }
}

// For the engine's other crates. `time` is the animator's own, and `tolerance` is how far a vertex may
// stray, in the model's units.
#[doc(hidden)]
impl Animator {
    pub fn pose_at(&self, time: f64) -> Pose {
        let mut pose = Pose::empty(self.model.clone());
        self.pose_into(&mut pose, time, 0.0);
        pose
    }

    pub fn pose_into(&self, pose: &mut Pose, time: f64, tolerance: f32) {
        let tolerance = power_of_two_below(tolerance);
        let (model, root) = (&self.model, self.root.as_deref());
        // A joint that moves no vertex by half of the tolerance is left at rest, as fingers are from afar.
        let errors = &self.set().joint_errors;
        let matters = |joint: usize| errors[joint] >= tolerance / 2.0;
        if self.cadence.holds(time, tolerance) {
            let layers = self.cadence.layers(self.set(), self.cadence.round(time, tolerance));
            pose.blend(model, layers.into_iter(), root, matters);
        } else {
            pose.blend(model, self.rounded_layers(time, tolerance), root, matters);
            if let Some(held) = &self.held {
                pose.hold(|locals| held.lay_over(time, locals));
            }
        }
        self.morph_weights_into(&mut pose.morph_weights, time);
    }

    /// A pose that is right only for the named joints, before and after its feet are planted. The clips
    /// are sampled for just those, the ankles, and what lies above them.
    pub fn pose_of_joints<'a>(&self, time: f64, joints: impl Iterator<Item = &'a str>) -> Pose {
        let (set, mut pose) = (self.set(), Pose::empty(self.model.clone()));
        let mut matters = vec![false; set.skeleton.joints.len()];
        for tip in joints.filter_map(|name| names::joint(set, name).ok()).chain(self.feet()) {
            lineage(&set.skeleton, tip).for_each(|joint| matters[joint as usize] = true);
        }
        let layers = self.rounded_layers(time, 0.0);
        pose.blend(&self.model, layers, self.root.as_deref(), |joint| matters[joint]);
        if let Some(held) = &self.held {
            pose.hold(|locals| held.lay_over(time, locals));
        }
        pose
    }

    pub fn plant_feet(&self, pose: &mut Pose, ground: impl Fn(Vec3) -> Footing) {
        pose.plant(&self.legs, ground);
    }

    /// A hash that is equal for any two whose palettes [`Self::pose_into`] would make equal. It costs far
    /// less than posing does.
    #[inline]
    pub fn pose_key(&self, time: f64, tolerance: f32) -> u64 {
        self.cadence
            .pose_key(time, tolerance)
            .unwrap_or_else(|| self.stack_key(time, power_of_two_below(tolerance)))
    }

    fn stack_key(&self, time: f64, tolerance: f32) -> u64 {
        let key = mix(self.cadence.key(tolerance), 0);
        let key = self.held.as_ref().map_or(key, |held| held.add_to(key, time));
        self.rounded_layers(time, tolerance).fold(key, |key, layer| layer.add_to(key))
    }

    pub fn cadence(&self) -> Cadence {
        self.cadence
    }

    /// The longest side of its model's box.
    #[inline]
    pub fn size(&self) -> f32 {
        self.cadence.size
    }

    /// A hash of its morph weights, unless all are zero. It may work them out in `scratch`.
    #[inline]
    pub fn weights_key(&self, scratch: &mut Vec<f32>, time: f64) -> Option<u64> {
        if self.cadence.has_steady_weights {
            return self.cadence.weights.map(Into::into);
        }
        self.morph_weights_into(scratch, time);
        weights_key(scratch)
    }

    #[inline]
    pub fn morph_weights_into(&self, weights: &mut Vec<f32>, time: f64) {
        let set = self.set();
        weights.clear();
        weights.extend(set.skeleton.morphs.iter().map(|morph| morph.weight));
        let has_tracks = |clip: u32| weight_tracks(&set.clips[clip as usize]).next().is_some();
        if !weights.is_empty()
            && self.stack.iter().any(|at| has_tracks(at.clip(0)) || has_tracks(at.clip(1)))
        {
            self.rounded_layers(time, 0.0).for_each(|layer| self.lay_weights(layer, weights));
        }
        self.morphs.iter().for_each(|(morph, weight)| weights[*morph as usize] = *weight);
    }

    /// A masked layer leaves alone the morphs that it has no track for. Any other takes them to rest.
    fn lay_weights(&self, layer: BlendLayer<'_>, weights: &mut [f32]) {
        let rest = self.set().skeleton.morphs.iter().map(|morph| morph.weight);
        let mut own = if layer.mask.is_some() { weights.to_vec() } else { rest.collect() };
        for (morph, track) in weight_tracks(&self.set().clips[layer.clip as usize]) {
            own[morph] = track.sample(layer.time).x;
        }
        weights
            .iter_mut()
            .zip(own)
            .for_each(|(weight, own)| *weight += (own - *weight) * layer.opacity);
    }
}
