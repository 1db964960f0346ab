//! Choosing a skeleton's main bones by its shape alone, so that names do not matter. From the tips
//! inwards, a joint that has enough skin and is long enough starts a segment. Any other joins its parent.

use glam::DVec3;
use rainshadow_asset::rig::Skeleton;

use super::capsule::SkinSample;

/// A segment has at least this share of the skin's area, and is at least this share of the model's size.
const LEAST_AREA: f64 = 0.012;
const LEAST_LENGTH: f64 = 0.095;
/// The first segment starts at the deepest joint that still carries this share of the skin.
const TRUNK_AREA: f64 = 0.9;
/// Two branches are a left and a right if their lengths differ by less than this share.
const SYMMETRY: f64 = 0.03;

/// The skin that moves as one, with one joint.
pub struct Segment {
    pub joint: usize,
    /// Its place among the segments, which is before this one's.
    pub parent: Option<usize>,
    pub samples: Vec<SkinSample>,
    /// It is part of an arm, a leg or a wing.
    pub is_limb: bool,
}

/// Each joint has its place in `pivots`, and the skin that it moves most in `skin`.
pub fn segments(
    skeleton: &Skeleton,
    pivots: &[DVec3],
    mut skin: Vec<Vec<SkinSample>>,
    size: f64,
) -> Vec<Segment> {
    let parent_of = |joint: usize| skeleton.joints[joint].parent.map(|parent| parent as usize);
    let area_of = |samples: &[SkinSample]| samples.iter().map(|it| it.area).sum::<f64>();
    let carried = branch_sums(skeleton, skin.iter().map(|own| area_of(own)).collect());
    let area = carried.iter().copied().fold(0.0, f64::max);
    let trunk = carried.iter().rposition(|own| *own >= TRUNK_AREA * area).unwrap_or(0);

    // For each joint, the pivots of the segments that hang from its skin so far.
    let mut hung = vec![Vec::<DVec3>::new(); pivots.len()];
    let mut starts = vec![false; pivots.len()];
    for joint in (trunk + 1..pivots.len()).rev() {
        let from_pivot = |point: &DVec3| point.distance(pivots[joint]);
        let to_skin = || skin[joint].iter().map(|it| from_pivot(&it.position)).fold(0.0, f64::max);
        let length = hung[joint].iter().map(from_pivot).reduce(f64::max).unwrap_or_else(to_skin);
        starts[joint] = area_of(&skin[joint]) >= LEAST_AREA * area && length >= LEAST_LENGTH * size;
        let Some(parent) = parent_of(joint) else { continue };
        let passed_on =
            if starts[joint] { vec![pivots[joint]] } else { std::mem::take(&mut hung[joint]) };
        hung[parent].extend(passed_on);
        if !starts[joint] {
            let own = std::mem::take(&mut skin[joint]);
            skin[parent].extend(own);
        }
    }

    let is_limb = limbs(skeleton, pivots, trunk);
    let (mut segment_of, mut all) = (vec![None; pivots.len()], Vec::new());
    for joint in trunk..pivots.len() {
        let parent = parent_of(joint).and_then(|parent| segment_of[parent]);
        segment_of[joint] = parent;
        if joint == trunk || (starts[joint] && parent.is_some()) {
            segment_of[joint] = Some(all.len());
            let samples = std::mem::take(&mut skin[joint]);
            all.push(Segment { joint, parent, samples, is_limb: is_limb[joint] });
        }
    }
    all
}

/// For each joint, the sum of its own value and those of all its descendants.
fn branch_sums(skeleton: &Skeleton, mut values: Vec<f64>) -> Vec<f64> {
    for (number, joint) in skeleton.joints.iter().enumerate().rev() {
        if let Some(parent) = joint.parent {
            values[parent as usize] += values[number];
        }
    }
    values
}

/// A limb is a branch below the trunk's joint that has a twin beside it.
fn limbs(skeleton: &Skeleton, pivots: &[DVec3], trunk: usize) -> Vec<bool> {
    let joints = &skeleton.joints;
    let parent_of = |joint: usize| joints[joint].parent.map(|parent| parent as usize);
    let bone = |joint: usize| parent_of(joint).map_or(0.0, |it| pivots[it].distance(pivots[joint]));
    let lengths = branch_sums(skeleton, (0..joints.len()).map(bone).collect());
    // Twins are neighbours in this order.
    let mut order = Vec::from_iter(trunk + 1..joints.len());
    order.sort_by(|a, b| {
        parent_of(*a).cmp(&parent_of(*b)).then(lengths[*a].total_cmp(&lengths[*b]))
    });
    let mut is_limb = vec![false; joints.len()];
    for &[one, other] in order.array_windows() {
        if parent_of(one) == parent_of(other) && lengths[one] > (1.0 - SYMMETRY) * lengths[other] {
            (is_limb[one], is_limb[other]) = (true, true);
        }
    }
    for joint in trunk + 1..joints.len() {
        is_limb[joint] |= parent_of(joint).is_some_and(|parent| is_limb[parent]);
    }
    is_limb
}
