//! Matching the chunks of two versions of a file.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

/// For each new chunk, the old one that it is or that it replaces. Matches keep their order.
pub(super) fn align(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let mut matches = vec![None; new.len()];
    let pairs = || old.iter().zip(new);
    // The first chunks are always those of the keys before any header.
    let start = 1 + pairs().skip(1).take_while(|(a, b)| a == b).count();
    let backwards = old[start..].iter().rev().zip(new[start..].iter().rev());
    let end = backwards.take_while(|(a, b)| a == b).count();
    (0..start).for_each(|index| matches[index] = Some(index));
    (1..=end).for_each(|back| matches[new.len() - back] = Some(old.len() - back));

    let mut places = FxHashMap::<&str, VecDeque<usize>>::default();
    (start..old.len() - end)
        .for_each(|index| places.entry(old[index]).or_default().push_back(index));
    let mut next = start;
    for index in start..new.len() - end {
        let Some(places) = places.get_mut(new[index]) else { continue };
        matches[index] = std::iter::from_fn(|| places.pop_front()).find(|place| *place >= next);
        next = matches[index].map_or(next, |place| place + 1);
    }
    pair_changed(old, new, &mut matches);
    matches
}

/// Between two matches, a chunk that has the next old one's header is taken to be that one, changed.
fn pair_changed(old: &[&str], new: &[&str], matches: &mut [Option<usize>]) {
    let mut is_taken = vec![false; old.len()];
    matches.iter().flatten().for_each(|place| is_taken[*place] = true);
    let mut next = 0;
    for (found, text) in matches.iter_mut().zip(new) {
        if found.is_none()
            && is_taken.get(next) == Some(&false)
            && header(old[next]) == header(text)
        {
            *found = Some(next);
        }
        next = found.map_or(next, |place| place + 1);
    }
}

/// The first line that is neither blank nor a comment, up to any comment.
pub(super) fn header(chunk: &str) -> &str {
    let mut lines = chunk.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    lines.find(|line| !line.is_empty()).unwrap_or_default()
}
