//! Exponential smoothing of what a camera adjusts by itself, such that a still owes nothing to the past.

use crate::frame_data::{Environment, TemporalFrame, TemporalPhase, USUAL_FRAME_SECONDS};

/// The share of the way to its goal that a value goes in this frame, for a time constant in seconds.
pub(super) fn easing_rate(
    environment: &Environment,
    temporal: &TemporalFrame,
    constant: f64,
) -> f32 {
    let elapsed = environment.clock - temporal.previous.environment.clock;
    let seconds = if elapsed > 0.0 { elapsed } else { USUAL_FRAME_SECONDS };
    match temporal.phase {
        TemporalPhase::Live => 1.0 - (-seconds / constant).exp() as f32,
        TemporalPhase::Accumulating { index, count } => 1.0 / (count - index) as f32,
        TemporalPhase::Cut | TemporalPhase::Converged => 1.0,
    }
}
