//! Temporal accumulation: the jitter sequence of TAA, and when a history holds or is reset.
//!
//! While anything changes, each frame is blended into a history. Once all is still and streamed in,
//! the picture is made afresh from a fixed set of samples, so a still does not depend on the past.

use glam::Vec2;
use rainshadow_world::Terrain;

use super::environment::Environment;
use super::output::Output;
use super::rest::RestDetector;
use super::versions::ContentVersions;
use super::viewpoint::Viewpoint;

/// In pixels: seven around the centre, with no two in one row or column. The centre comes last, so
/// that what is drawn over a finished still lies where it will in later frames.
const JITTERS: [[f32; 2]; 8] = [
    [0.30, 0.44],
    [-0.44, -0.19],
    [0.19, -0.44],
    [-0.31, 0.19],
    [0.44, 0.06],
    [-0.12, -0.35],
    [-0.06, 0.29],
    [0.0, 0.0],
];
/// The frames after which `interleaved_gradient_noise` repeats.
const NOISE_PERIOD: u32 = 256;
/// The sun has jumped if it moves by this many radians in a frame.
const SUN_JUMP: f64 = 0.03;
/// What a frame counts for if the world's clock stands still.
pub(crate) const USUAL_FRAME_SECONDS: f64 = 1.0 / 60.0;

/// All that a picture depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FrameKey {
    pub viewpoint: Viewpoint,
    pub environment: Environment,
    pub output: Output,
    /// The id of the `GpuScene`.
    pub gpu_scene: u64,
    pub versions: ContentVersions,
}

/// How a frame follows on the last, as far as the host has a say in it.
#[derive(Clone, Copy)]
pub(crate) struct FrameMotion {
    /// It shows another place or time, and no history holds.
    pub is_cut: bool,
    /// The host has stopped changing things. One equal frame does not show that, as a host may draw
    /// faster than it ticks.
    pub is_at_rest: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TemporalPhase {
    /// The first frame of a new picture, which has no history.
    Cut,
    Live,
    /// The sample numbered `index` of a still's `count`.
    Accumulating {
        index: u32,
        count: u32,
    },
    Converged,
}

/// One frame's place in time.
#[derive(Clone, Copy)]
pub(crate) struct TemporalFrame {
    pub phase: TemporalPhase,
    /// Counts frames, from 0 again for a still.
    pub frame: u32,
    /// For noise that only anti-aliasing would average, and 0 only without that.
    pub noise_frame: u32,
    pub jitter: Vec2,
    pub previous: FrameKey,
}

impl TemporalFrame {
    pub fn is_settled(&self) -> bool {
        match self.phase {
            TemporalPhase::Accumulating { index, count } => index + 1 == count,
            phase => phase == TemporalPhase::Converged,
        }
    }

    /// Whether whatever is spread over several frames has to be drawn whole.
    pub fn starts_afresh(&self) -> bool {
        matches!(self.phase, TemporalPhase::Cut | TemporalPhase::Accumulating { index: 0, .. })
    }
}

pub(crate) struct TemporalInputs {
    pub key: FrameKey,
    pub motion: FrameMotion,
    /// Nothing that the picture needs is still on its way.
    pub is_streamed: bool,
    pub is_antialiased: bool,
    /// A still needs several samples even without anti-aliasing.
    pub has_noise: bool,
}

/// One view's memory of its last frame.
#[derive(Default)]
pub(crate) struct TemporalState {
    last: Option<(FrameKey, TemporalFrame)>,
    frames: u32,
    rest: RestDetector,
}

impl TemporalState {
    pub fn last(&self) -> Option<FrameKey> {
        self.last.map(|(then, _)| then)
    }

    /// Call it first in each frame. What has streamed in plays no part, so `now` may lack it.
    pub fn begin(&mut self, now: &FrameKey, terrain: &Terrain) -> FrameMotion {
        let follows = |then: &FrameKey| {
            let sun = |key: &FrameKey| key.environment.celestial.sun.direction();
            (then.viewpoint.size, then.output, then.gpu_scene, then.environment.cuts)
                == (now.viewpoint.size, now.output, now.gpu_scene, now.environment.cuts)
                && sun(then).distance(sun(now)) < SUN_JUMP
                && !now.viewpoint.has_jumped_from(&then.viewpoint, terrain)
        };
        let Some(then) = self.last().filter(follows) else {
            self.rest = RestDetector::default();
            return FrameMotion { is_cut: true, is_at_rest: false };
        };
        let versions = ContentVersions { streamed: now.versions.streamed, ..then.versions };
        let is_at_rest = self.rest.next(FrameKey { versions, ..then } != *now);
        FrameMotion { is_cut: false, is_at_rest }
    }

    pub fn is_live(&self) -> bool {
        self.last.is_some_and(|(_, temporal)| temporal.phase == TemporalPhase::Live)
    }

    /// Says that the host will change nothing until the picture is final.
    pub fn hurry(&mut self) {
        self.rest.hurry();
    }

    /// Whether the jitter ends with this frame.
    pub fn comes_to_rest(&self, motion: FrameMotion) -> bool {
        let was_jittered = |(_, temporal): (_, TemporalFrame)| {
            temporal.phase == TemporalPhase::Live && temporal.jitter != Vec2::ZERO
        };
        motion.is_at_rest && self.last.is_some_and(was_jittered)
    }

    pub fn next(&mut self, inputs: TemporalInputs) -> TemporalFrame {
        let TemporalInputs { key: now, motion, is_streamed, is_antialiased, has_noise } = inputs;
        let previous = self.last.map_or(now, |(then, _)| then);
        let count = if is_antialiased || has_noise { JITTERS.len() as u32 } else { 1 };
        let phase = match self.last.filter(|_| !motion.is_cut) {
            None => TemporalPhase::Cut,
            Some(_) if !motion.is_at_rest || previous != now || !is_streamed => TemporalPhase::Live,
            Some((_, temporal)) if temporal.is_settled() => TemporalPhase::Converged,
            Some((_, TemporalFrame { phase: TemporalPhase::Accumulating { index, .. }, .. })) => {
                TemporalPhase::Accumulating { index: index + 1, count }
            }
            Some(_) => TemporalPhase::Accumulating { index: 0, count },
        };
        self.frames = self.frames.wrapping_add(1);
        let frame =
            if let TemporalPhase::Accumulating { index, .. } = phase { index } else { self.frames };
        // Pages can settle only if their requests hold still.
        let is_jittered = is_antialiased
            && (matches!(phase, TemporalPhase::Accumulating { .. })
                || phase == TemporalPhase::Live && !motion.is_at_rest);
        let jitter = if is_jittered { JITTERS[frame as usize % JITTERS.len()] } else { [0.0; 2] };
        let noise_frame = if is_antialiased { NOISE_PERIOD + frame % NOISE_PERIOD } else { 0 };
        let temporal = TemporalFrame { phase, frame, noise_frame, jitter: jitter.into(), previous };
        self.last = Some((now, temporal));
        temporal
    }
}
