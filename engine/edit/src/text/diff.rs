//! Matching the chunks of two versions of a file.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::value::Value;

/// Where more pairs than this have changed, as after reformatting, chunks are compared only in order.
const MOST_COMPARED: usize = 2500;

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
    let same = (start..new.len() - end)
        .filter_map(|index| Some([places.get_mut(new[index])?.pop_front()?, index]));
    let anchors = longest_rising(&Vec::from_iter(same));
    anchors.iter().for_each(|[place, index]| matches[*index] = Some(*place));
    let mut after = [start; 2];
    for [place, index] in anchors.into_iter().chain([[old.len() - end, new.len() - end]]) {
        pair_changed([old, new], [after[0]..place, after[1]..index], &mut matches);
        after = [place + 1, index + 1];
    }
    matches
}

/// The most pairs whose first numbers rise, by patience sorting. So a table that has moved takes no others with it.
fn longest_rising(pairs: &[[usize; 2]]) -> Vec<[usize; 2]> {
    let (mut ends, mut before) = (Vec::<usize>::new(), Vec::new());
    for (number, pair) in pairs.iter().enumerate() {
        let length = ends.partition_point(|end| pairs[*end][0] < pair[0]);
        before.push(length.checked_sub(1).map(|last| ends[last]));
        match ends.get_mut(length) {
            Some(end) => *end = number,
            None => ends.push(number),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |number| before[*number]);
    Vec::from_iter(backwards).into_iter().rev().map(|number| pairs[number]).collect()
}

/// Of the chunks between two matches, the two that are most alike are one chunk, changed; and so on to either side.
fn pair_changed(
    [old, new]: [&[&str]; 2],
    [places, indices]: [Range<usize>; 2],
    matches: &mut [Option<usize>],
) {
    if places.len() * indices.len() > MOST_COMPARED {
        let alike =
            places.zip(indices).filter(|(place, index)| likeness(old[*place], new[*index]) > 0);
        return alike.for_each(|(place, index)| matches[index] = Some(place));
    }
    let all = places.clone().flat_map(|place| indices.clone().map(move |index| (place, index)));
    let best =
        all.map(|(place, index)| (likeness(old[place], new[index]), Reverse((place, index)))).max();
    if let Some((1.., Reverse((place, index)))) = best {
        matches[index] = Some(place);
        pair_changed([old, new], [places.start..place, indices.start..index], matches);
        pair_changed([old, new], [place + 1..places.end, index + 1..indices.end], matches);
    }
}

/// It is 0 for chunks that cannot be the same. Those with different names can be only if nothing else differs.
fn likeness(old: &str, new: &str) -> usize {
    if header(old) != header(new) {
        return 0;
    }
    let is_name = |line: &&str| line.split('=').next().is_some_and(|key| key.trim() == "name");
    let name = |chunk: &str| {
        chunk
            .lines()
            .find(is_name)
            .map(|line| Value::parse(line.split_once('=').map_or("", |(_, own)| own.trim())).ok())
    };
    let [old_lines, new_lines] = [old, new].map(|chunk| {
        FxHashSet::from_iter(
            chunk.lines().map(str::trim).filter(|line| !line.is_empty() && !is_name(line)),
        )
    });
    match name(old).zip(name(new)) {
        Some((old, new)) if old == new => usize::MAX,
        Some(_) if old_lines != new_lines => 0,
        _ => 1 + old_lines.intersection(&new_lines).count(),
    }
}

/// The first line that is neither blank nor a comment, up to any comment.
pub(super) fn header(chunk: &str) -> &str {
    let mut lines = chunk.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    lines.find(|line| !line.is_empty()).unwrap_or_default()
}
