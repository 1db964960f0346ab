//! Pairs, contacts and impulses, read from the narrow phase after a step.
//!
//! The solver's stages are private, but a step finds its contacts first and leaves them as they were
//! found, with the impulses that it then gave them.

use rapier3d_f64::prelude::{ContactPair, NarrowPhase};
use rayon::prelude::*;

use super::data::{RecordedContact, RecordedPoint, RecordedStep};

/// Pairs to a task. Reading them is bound by misses of the cache, which threads overlap.
const BATCH: usize = 512;
const USUAL_POINTS: usize = 4;

/// `is_awake` is by the slot of a collider. The batches are joined by [`join`], on another thread.
pub fn capture(narrow_phase: &NarrowPhase, is_awake: &[bool]) -> Vec<RecordedStep> {
    let edges = narrow_phase.contact_graph().raw_graph().raw_edges();
    let batches = edges.par_chunks(BATCH).map(|edges| {
        let mut batch = RecordedStep::default();
        for pair in edges.iter().map(|edge| &edge.weight) {
            let slots = [pair.collider1, pair.collider2].map(|handle| handle.into_raw_parts().0);
            if slots.iter().any(|slot| is_awake.get(*slot as usize) == Some(&true)) {
                if batch.pairs.is_empty() {
                    batch.pairs.reserve(edges.len());
                    batch.contacts.reserve(edges.len());
                    batch.points.reserve(USUAL_POINTS * edges.len());
                }
                add_contacts(&mut batch, pair);
                batch.pairs.push(slots);
            }
        }
        batch
    });
    batches.collect()
}

fn add_contacts(batch: &mut RecordedStep, pair: &ContactPair) {
    for manifold in pair.solver_manifolds().iter().filter(|it| it.data.num_active_contacts() > 0) {
        let (part, mut gap) = (manifold.subshape_pos1(), f64::INFINITY);
        batch.points.extend(manifold.points.iter().map(|point| {
            gap = gap.min(point.dist);
            let position = part.map_or(point.local_p1, |part| *part * point.local_p1);
            RecordedPoint { position: position.as_vec3(), impulse: point.data.impulse as f32 }
        }));
        batch.contacts.push(RecordedContact {
            pair: batch.pairs.len() as u32,
            points: manifold.points.len() as u32,
            normal: manifold.data.normal.as_vec3(),
            depth: -gap as f32,
        });
    }
}

/// Puts the batches in place of what `step` had.
pub fn join(step: &mut RecordedStep, batches: &[RecordedStep]) {
    step.pairs.clear();
    step.contacts.clear();
    step.points.clear();
    for batch in batches {
        let first = step.pairs.len() as u32;
        let renumbered = |it: &RecordedContact| RecordedContact { pair: first + it.pair, ..*it };
        step.contacts.extend(batch.contacts.iter().map(renumbered));
        step.pairs.extend_from_slice(&batch.pairs);
        step.points.extend_from_slice(&batch.points);
    }
}
