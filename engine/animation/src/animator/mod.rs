//! The animator: what one character is playing.

mod bytes;
mod cadence;
mod held;
mod marks;
mod motion;
mod playback;
mod sampling;

use std::ops::RangeInclusive;
use std::time::Duration;

use rainshadow_asset::model::{AnimationSet, Model};
use rainshadow_core::error::{Error, Result, check_range};

use crate::blend::JointMask;
use crate::feet::Leg;
use crate::names::{self, NameOrIndex};
use crate::pose::animation_of;
use crate::root_motion::{RootJoint, RootMotion};
use crate::skinned;
use held::HeldPose;
use playback::{Fade, Playback};

pub use cadence::Cadence;
pub use marks::Mark;
pub use motion::{Motion, RATES, STARTS};

/// Those that a host may set. A model's bounds allow for them.
pub const MORPH_WEIGHTS: RangeInclusive<f64> = -1.0..=1.0;
/// Beyond this many cross-fades at once, the oldest is dropped.
const MOST_FADES: usize = 8;
const MOST_LAYERS: usize = 16;

/// Plays a model's clips and holds its morphs. It begins at rest. A call that fails changes nothing.
#[derive(Clone)]
pub struct Animator {
    /// The skinned twin.
    model: Model,
    /// In seconds.
    now: f64,
    /// From the bottom up: motions of the whole body, oldest first, and then layers.
    stack: Vec<Playback>,
    /// The host's, which hold over those of the file and of any clip.
    morphs: Vec<(u32, f32)>,
    speed: f32,
    root: Option<Box<RootJoint>>,
    legs: Vec<Leg>,
    /// The host's, each with its clip. It is `None` while none is reported.
    marks: Option<Vec<(u32, f32, String)>>,
    held: Option<Box<HeldPose>>,
    /// It follows from the rest.
    cadence: Cadence,
}

/// What happened while an animator's time moved on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnimationStep {
    /// In the order in which they were passed.
    pub marks: Vec<Mark>,
    /// Zero unless [a joint is set](Animator::set_root_motion) to give it.
    pub root_motion: RootMotion,
}

impl Animator {
    /// Fails if the model has no skin, morph or clip, or if its rig is broken. The first one for a model
    /// makes its mesh levels, so make that on another thread if the model is large.
    pub fn new(model: &Model) -> Result<Self> {
        let (stack, morphs, root, legs, marks, held, cadence) = Default::default();
        let model = skinned::twin(model)?;
        let mut animator =
            Self { model, now: 0.0, stack, morphs, speed: 0.0, root, legs, marks, held, cadence };
        animator.changed().map(|()| animator)
    }

    /// The end of every call that changes its poses.
    fn changed(&mut self) -> Result<()> {
        self.cadence = Cadence::of(self);
        Ok(())
    }

    #[inline]
    fn set(&self) -> &AnimationSet {
        animation_of(&self.model)
    }

    /// Its model as that is animated, with a box round all its poses. A garment can be made for it.
    #[inline]
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The name of each clip, which may be empty, with its length in seconds.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = (&str, f32)> {
        self.set().clips.iter().map(|clip| (clip.name.as_str(), clip.seconds))
    }

    /// The name of each joint, parents first. Every node of a glTF scene is one.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = &str> {
        self.set().skeleton.joints.iter().map(|joint| joint.name.as_str())
    }

    /// The name of each morph.
    pub fn morphs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.set().skeleton.morphs.iter().map(|morph| morph.name.as_str())
    }

    /// Plays a motion from now on, in place of what the body was playing. Layers go on.
    pub fn play(&mut self, motion: impl Into<Motion>) -> Result<()> {
        self.cross_fade(motion, Duration::ZERO)
    }

    /// The same, but it comes in over `fade`.
    pub fn cross_fade(&mut self, motion: impl Into<Motion>, fade: Duration) -> Result<()> {
        let playback =
            Playback::new(self.set(), &motion.into(), self.speed, self.fade(0.0, 1.0, fade))?;
        let above = self.stack.partition_point(|playback| playback.layer.is_none());
        self.stack.insert(above, playback);
        self.stack.drain(..(above + 1).saturating_sub(MOST_FADES));
        self.drop_hidden();
        self.changed()
    }

    /// Plays a motion over the body's, on the joints of a mask, and fades it in. It replaces any layer of
    /// the same `name`. There may be 16 layers, of which later ones lie on top.
    pub fn play_layer(
        &mut self,
        name: &str,
        motion: impl Into<Motion>,
        mask: &JointMask,
        fade: Duration,
    ) -> Result<()> {
        let mut playback =
            Playback::new(self.set(), &motion.into(), self.speed, self.fade(0.0, 1.0, fade))?;
        playback.layer = Some(Box::new((name.into(), mask.resolve(self.set())?)));
        let layers = self.stack.iter().filter_map(|playback| playback.layer.as_ref());
        if layers.filter(|layer| !layer.0.is_empty() && layer.0 != name).count() >= MOST_LAYERS
            || name.is_empty()
        {
            return Err(Error::argument(
                "layer",
                format!("it needs a name, and there may be {MOST_LAYERS}"),
            ));
        }
        self.stop_layer(name, fade);
        self.stack.push(playback);
        self.changed()
    }

    /// Fades a layer to a weight from 0 to 1. It goes on playing, even at 0.
    pub fn set_layer_weight(&mut self, name: &str, weight: f32, fade: Duration) -> Result<()> {
        check_range("layer weight", weight.into(), 0.0..=1.0)?;
        let is_it = |at: &Playback| {
            at.layer.as_ref().is_some_and(|layer| layer.0 == name && !name.is_empty())
        };
        let place = self.stack.iter().position(is_it);
        let place =
            place.ok_or_else(|| Error::argument("layer", format!("none is named `{name}`")))?;
        self.stack[place].fade = self.fade(self.stack[place].fade.at(self.now), weight, fade);
        Ok(())
    }

    /// Fades a layer out and forgets it, if there is one of that name.
    pub fn stop_layer(&mut self, name: &str, fade: Duration) {
        if self.set_layer_weight(name, 0.0, fade).is_ok() {
            let layers = self.stack.iter_mut().filter_map(|playback| playback.layer.as_mut());
            layers.filter(|layer| layer.0 == name).for_each(|layer| layer.0.clear());
            self.drop_hidden();
        }
    }

    fn fade(&self, from: f32, to: f32, over: Duration) -> Fade {
        Fade { from, to, times: [self.now, self.now + over.as_secs_f64()] }
    }

    /// Forgets the motions that a later one covers, and the layers that have stopped.
    fn drop_hidden(&mut self) {
        let count = self.stack.len();
        let is_done = |playback: &Playback| playback.fade.times[1] <= self.now;
        let covering = self.stack.iter().rposition(|at| at.layer.is_none() && is_done(at));
        self.stack.drain(..covering.unwrap_or(0));
        self.stack.retain(|at| {
            !(at.layer.as_ref().is_some_and(|layer| layer.0.is_empty()) && is_done(at))
        });
        let faded =
            self.held.take_if(|held| held.is_released() && held.opacity.times[1] <= self.now);
        if self.stack.len() < count || faded.is_some() {
            self.cadence = Cadence::of(self);
        }
    }

    /// Whether the body's latest motion plays [once](Motion::once), and has reached its end.
    pub fn has_ended(&self) -> bool {
        self.stack.iter().rfind(|at| at.layer.is_none()).is_some_and(|at| at.has_ended(self.now))
    }

    /// Sets the ground speed by which [gaits](Motion::gait) blend. The pose follows at once, so change
    /// it gradually.
    pub fn set_speed(&mut self, speed: f32) -> Result<()> {
        check_range("speed", speed.into(), motion::SPEEDS)?;
        self.speed = speed;
        let set = animation_of(&self.model);
        self.stack.iter_mut().for_each(|playback| playback.set_speed(set, speed, self.now));
        self.changed()
    }

    /// Holds a morph at a weight from −1 to 1, whatever the clips say. A name sets every morph that has it.
    pub fn set_morph(&mut self, morph: impl Into<NameOrIndex>, weight: f32) -> Result<()> {
        check_range("morph weight", weight.into(), MORPH_WEIGHTS)?;
        let (wanted, set) = (morph.into(), animation_of(&self.model));
        let first = names::morph(set, &wanted)?;
        for (morph, known) in (0..).zip(&set.skeleton.morphs) {
            let is_named = matches!(&wanted, NameOrIndex::Name(name) if *name == known.name);
            if morph == first || is_named {
                self.morphs.retain(|(other, _)| *other != morph);
                self.morphs.push((morph, weight));
            }
        }
        self.changed()
    }

    /// Marks a time of a clip, and has marks reported.
    pub fn add_mark(
        &mut self,
        clip: impl Into<NameOrIndex>,
        seconds: f32,
        name: &str,
    ) -> Result<()> {
        let clip = names::clip(self.set(), &clip.into())?;
        let length = self.set().clips[clip as usize].seconds;
        check_range("time of the mark", seconds.into(), 0.0..=length.into())?;
        self.marks.get_or_insert_default().push((clip, seconds, name.into()));
        Ok(())
    }

    /// Has the marks that the clips come with reported, such as the built-in ones' footfalls.
    pub fn report_marks(&mut self) {
        self.marks.get_or_insert_default();
    }

    /// Takes a joint's travel over the ground out of the poses, and reports it in each step. If it
    /// `turns`, so is its heading. `None` leaves the clips as they are.
    pub fn set_root_motion(&mut self, joint: Option<&str>, turns: bool) -> Result<()> {
        let joint = joint.map(|name| names::joint(self.set(), name)).transpose()?;
        self.root = joint.map(|joint| RootJoint::new(self.set(), joint, turns).into());
        self.changed()
    }

    /// Names the ankles that are to meet the ground. Each one's parent is its knee, and that one's its hip.
    pub fn set_feet(&mut self, ankles: &[&str]) -> Result<()> {
        self.legs = ankles.iter().map(|name| Leg::new(self.set(), name)).collect::<Result<_>>()?;
        Ok(())
    }

    /// Moves its time on. A world does this for the animators of its objects.
    pub fn advance(&mut self, step: Duration) -> AnimationStep {
        self.advance_to(self.now + step.as_secs_f64())
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Animator {
    /// In seconds.
    pub fn time(&self) -> f64 {
        self.now
    }

    /// Whether its steps report anything. If not, it need not be advanced until it is told something.
    pub fn reports(&self) -> bool {
        self.marks.is_some() || self.root.is_some()
    }

    pub fn advance_to(&mut self, time: f64) -> AnimationStep {
        let span = [std::mem::replace(&mut self.now, time), time];
        let step = match self.is_held() {
            true => AnimationStep::default(),
            false => AnimationStep {
                marks: self.marks_within(span),
                root_motion: self.travel_within(span),
            },
        };
        self.drop_hidden();
        step
    }

    /// The clip that the body loops, with where that is at the time 0, in seconds, and its rate.
    pub fn looped_clip(&self) -> Option<(u32, f64, f64)> {
        Some(self.stack.iter().rfind(|at| at.layer.is_none())?.as_loop(self.set()))
    }

    pub fn held_morphs(&self) -> &[(u32, f32)] {
        &self.morphs
    }

    /// The joints of their ankles.
    #[inline]
    pub fn feet(&self) -> impl ExactSizeIterator<Item = u32> {
        self.legs.iter().map(|leg| leg.ankle)
    }
}

impl std::fmt::Debug for Animator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Animator").field("time", &self.now).finish_non_exhaustive()
    }
}
