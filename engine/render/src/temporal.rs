//! What a frame owes to the frames before it.
//!
//! While anything changes, each frame is blended into a history. Once all is still and streamed in,
//! the picture is made afresh from a fixed set of samples, so a still does not depend on the past.

use glam::Vec2;

use crate::moment::Moment;
use crate::post::Output;
use crate::viewpoint::Viewpoint;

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
/// The frames after which `pixel_noise` repeats.
const NOISE_PERIOD: u32 = 256;
/// The sun has jumped if it moves by this many radians in a frame.
const SUN_JUMP: f64 = 0.03;
/// What a frame counts for if the world's clock stands still.
pub(crate) const USUAL_FRAME_SECONDS: f64 = 1.0 / 60.0;

/// All that a picture depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Signature {
    pub viewpoint: Viewpoint,
    pub moment: Moment,
    pub output: Output,
    pub stage: u64,
    /// Of the world's edits, of the terrain and shaders, of the cells that are shown, and of the
    /// host's passes.
    pub versions: [u64; 4],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// The first frame of a new picture, which has no history.
    Cut,
    Live,
    /// The sample numbered `index` of a still's `count`.
    Refining {
        index: u32,
        count: u32,
    },
    Final,
}

/// One frame's place in time.
#[derive(Clone, Copy)]
pub(crate) struct Beat {
    pub phase: Phase,
    /// Counts frames, from 0 again for a still.
    pub frame: u32,
    /// For noise that only anti-aliasing would average, and 0 only without that.
    pub noise_frame: u32,
    pub jitter: Vec2,
    pub earlier: Signature,
}

impl Beat {
    pub fn is_settled(&self) -> bool {
        match self.phase {
            Phase::Refining { index, count } => index + 1 == count,
            phase => phase == Phase::Final,
        }
    }

    /// Whether whatever is spread over several frames has to be drawn whole.
    pub fn starts_afresh(&self) -> bool {
        matches!(self.phase, Phase::Cut | Phase::Refining { index: 0, .. })
    }
}

#[derive(Default)]
pub(crate) struct Timeline {
    last: Option<(Signature, Beat)>,
    frames: u32,
}

impl Timeline {
    pub fn last(&self) -> Option<Signature> {
        self.last.map(|(then, _)| then)
    }

    /// Whether the last frame differed from this one only by its jitter.
    pub fn comes_to_rest(&self, now: &Signature) -> bool {
        self.last.is_some_and(|(then, beat)| {
            then == *now && beat.phase == Phase::Live && beat.jitter != Vec2::ZERO
        })
    }

    /// `has_noise` says whether a still needs several samples even without anti-aliasing.
    pub fn next(
        &mut self,
        now: Signature,
        terrain: &rainshadow_world::Terrain,
        is_streamed: bool,
        [is_antialiased, has_noise]: [bool; 2],
    ) -> Beat {
        let follows = |(then, _): &(Signature, Beat)| {
            let sun = |signature: &Signature| signature.moment.heavens.sun.direction();
            (then.viewpoint.size, then.output, then.stage, then.moment.cuts)
                == (now.viewpoint.size, now.output, now.stage, now.moment.cuts)
                && sun(then).distance(sun(&now)) < SUN_JUMP
                && !now.viewpoint.has_jumped_from(&then.viewpoint, terrain)
        };
        let earlier = self.last.map_or(now, |(then, _)| then);
        let count = if is_antialiased || has_noise { JITTERS.len() as u32 } else { 1 };
        let phase = match self.last.filter(follows) {
            None => Phase::Cut,
            Some(_) if earlier != now || !is_streamed => Phase::Live,
            Some((_, beat)) if beat.is_settled() => Phase::Final,
            Some((_, Beat { phase: Phase::Refining { index, .. }, .. })) => {
                Phase::Refining { index: index + 1, count }
            }
            Some(_) => Phase::Refining { index: 0, count },
        };
        self.frames = self.frames.wrapping_add(1);
        let frame = if let Phase::Refining { index, .. } = phase { index } else { self.frames };
        // Pages can settle only if their requests hold still.
        let is_jittered = is_antialiased
            && (matches!(phase, Phase::Refining { .. }) || phase == Phase::Live && earlier != now);
        let jitter = if is_jittered { JITTERS[frame as usize % JITTERS.len()] } else { [0.0; 2] };
        let noise_frame = if is_antialiased { NOISE_PERIOD + frame % NOISE_PERIOD } else { 0 };
        let beat = Beat { phase, frame, noise_frame, jitter: jitter.into(), earlier };
        self.last = Some((now, beat));
        beat
    }
}
