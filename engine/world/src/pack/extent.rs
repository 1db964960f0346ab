//! Where an entry lies in a pack, and how neighbours are merged into one read.

use std::ops::Range;

use rainshadow_core::codec::{Reader, Writer};

/// Reading through a gap of up to this many bytes costs less than another seek or request.
const MAX_GAP: u64 = 16 << 10;
/// Nothing of a run is of use until all of it is here, and one failure loses it all.
const MAX_RUN: u64 = 2 << 20;

/// Some bytes of a pack, with their CRC-32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PackExtent {
    pub checksum: u32,
    pub offset: u64,
    pub length: u64,
}

impl PackExtent {
    pub(super) fn write(self, to: &mut Writer) {
        to.put(self.checksum);
        to.put([self.offset, self.length]);
    }

    /// It has to lie within a file of `file_length`.
    pub(super) fn parse(from: &mut Reader<'_>, file_length: u64) -> Option<Self> {
        let (checksum, [offset, length]): (_, [u64; 2]) = (from.get().ok()?, from.get().ok()?);
        (offset.checked_add(length)? <= file_length).then_some(Self { checksum, offset, length })
    }

    pub(super) fn range(self) -> Range<u64> {
        self.offset..self.offset + self.length
    }

    pub(super) fn matches(self, bytes: &[u8]) -> bool {
        bytes.len() as u64 == self.length && crc32fast::hash(bytes) == self.checksum
    }
}

/// Extents that are read as one.
pub(super) struct ExtentRun {
    pub bytes: Range<u64>,
    /// By their places in the list that was merged.
    pub members: Vec<usize>,
}

/// Sorts extents by offset, and joins those that nearly touch.
pub(super) fn merge(extents: impl Iterator<Item = PackExtent>) -> Vec<ExtentRun> {
    let mut sorted = Vec::from_iter(extents.map(PackExtent::range).enumerate());
    sorted.sort_by_key(|(_, range)| range.start);
    let mut runs = Vec::<ExtentRun>::new();
    for (index, range) in sorted {
        let joins = |run: &&mut ExtentRun| {
            range.start.saturating_sub(run.bytes.end) <= MAX_GAP
                && range.end.max(run.bytes.end) - run.bytes.start <= MAX_RUN
        };
        match runs.last_mut().filter(joins) {
            Some(run) => {
                run.bytes.end = run.bytes.end.max(range.end);
                run.members.push(index);
            }
            None => runs.push(ExtentRun { bytes: range, members: vec![index] }),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use rainshadow_core::math::Random;

    use super::*;

    #[test]
    fn runs_cover_each_extent_once_and_no_two_could_be_one() {
        let (mut random, mut merged) = (Random::new(23), 0);
        for round in 0..400 {
            let (span, longest) = (1 << (16 + round % 10), 1 << (8 + round % 15));
            let extents = Vec::from_iter((0..round % 60).map(|_| {
                let [offset, length] = [span, longest].map(|most| random.bits() % most);
                PackExtent { checksum: 0, offset, length }
            }));
            let runs = merge(extents.iter().copied());
            let mut seen = Vec::from_iter(runs.iter().flat_map(|run| run.members.clone()));
            assert!(seen.is_sorted_by_key(|index| extents[*index].offset));
            seen.sort_unstable();
            assert_eq!(seen, Vec::from_iter(0..extents.len()));
            for ExtentRun { bytes, members } in &runs {
                let mut end = bytes.start;
                for own in members.iter().map(|index| extents[*index].range()) {
                    assert!(own.start >= bytes.start && own.start <= end + MAX_GAP);
                    end = end.max(own.end);
                }
                assert_eq!(end, bytes.end);
                assert!(members.len() == 1 || end - bytes.start <= MAX_RUN);
            }
            for pair in runs.windows(2) {
                let (run, next) = (&pair[0].bytes, extents[pair[1].members[0]].range());
                assert!(
                    next.start > run.end + MAX_GAP || next.end.max(run.end) - run.start > MAX_RUN
                );
            }
            merged += extents.len() - runs.len();
        }
        assert!(merged > 1000);
    }
}
