//! Animation events: the marked times that a clip has passed.

/// One step reports a mark at most this often, however many loops it spans.
const MOST_REPEATS: i64 = 16;

/// A marked time of a clip has been passed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// The mark's.
    pub name: String,
    /// The name of its clip.
    pub clip: String,
}

/// When, as shares of the way between two phases, a mark at `place` within the loop is passed. A step
/// has its start and not its end, so none is met twice, and one at a clip's very start is met.
pub(super) fn crossings(
    place: f64,
    [from, to]: [f64; 2],
    repeats: bool,
) -> impl Iterator<Item = f64> {
    let first = (from.min(to) - place).floor() as i64;
    let loops = if repeats { first..=first + MOST_REPEATS } else { 0..=0 };
    // A clip that plays once never gets beyond its end, so there the end counts.
    let stops = !repeats && (to == 1.0 || to == 0.0);
    let shares = loops.map(move |count| (count as f64 + place - from) / (to - from));
    shares.filter(move |share| (0.0..1.0).contains(share) || stops && *share == 1.0)
}
