//! Agglomerative clustering of pieces into levels. The smallest cluster joins the neighbour with which
//! it shares the most area for their volume, so clusters stay connected, even and nested.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::Piece;
use crate::sets::DisjointSets;

/// For each of `counts`, which rise, the cluster of each piece.
pub fn levels(pieces: &[Piece], mut volumes: Vec<f64>, counts: &[usize]) -> Vec<Vec<u32>> {
    let mut sets = DisjointSets::new(pieces.len());
    let mut borders = Vec::from_iter(pieces.iter().map(|piece| piece.neighbours.clone()));
    // The bits of positive numbers sort as the numbers do.
    let entry = |volume: f64, cluster: usize| Reverse((volume.to_bits(), cluster));
    let mut queue = BinaryHeap::from_iter((0..pieces.len()).map(|at| entry(volumes[at], at)));
    let (mut clusters, mut levels) = (pieces.len(), Vec::new());
    for count in counts.iter().rev() {
        while clusters > *count
            && let Some(popped @ Reverse((_, smallest))) = queue.pop()
        {
            if sets.find(smallest) != smallest || popped != entry(volumes[smallest], smallest) {
                continue;
            }
            let mut areas = BTreeMap::<usize, f64>::new();
            for neighbour in &borders[smallest] {
                *areas.entry(sets.find(neighbour.piece as usize)).or_default() += neighbour.area;
            }
            areas.remove(&smallest);
            let scores = areas.into_iter().map(|(other, area)| (other, area / volumes[other]));
            let Some((other, _)) = scores.max_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
            let (kept, gone) = (smallest.min(other), smallest.max(other));
            sets.join(kept, gone);
            volumes[kept] += volumes[gone];
            let taken = std::mem::take(&mut borders[gone]);
            borders[kept].extend(taken);
            queue.push(entry(volumes[kept], kept));
            clusters -= 1;
        }
        levels.insert(0, sets.labels().into_iter().map(|label| label as u32).collect());
    }
    levels
}
