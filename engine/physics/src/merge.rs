//! Merging many convex hulls into a few, from the top down. One hull goes round them all, and the hull
//! with the most empty space is split until the total is within the error. The split is chosen by
//! binning, as a bounding volume hierarchy's is, with volume as the cost.

use glam::DVec3;
use rainshadow_core::error::{Result, check_range};

use crate::hull::ConvexHull;
use crate::sets::grouped;

const BINS: usize = 16;

/// One hull that stands for several.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MergedShape {
    /// It encloses its members.
    pub hull: ConvexHull,
    /// Their places in the list that was merged.
    pub members: Vec<usize>,
}

/// A few hulls round `hulls`, whose volumes sum to at most `1 + error` times as much as theirs.
pub fn merge_hulls(hulls: &[ConvexHull], error: f64) -> Result<Vec<MergedShape>> {
    check_range("error", error, 0.0..=1e6)?;
    if hulls.is_empty() {
        return Ok(Vec::new());
    }
    let masses = Vec::from_iter(hulls.iter().map(ConvexHull::mass));
    let centres = Vec::from_iter(masses.iter().map(|mass| mass.centre));
    let allowed = (error + 1e-6) * masses.iter().map(|mass| mass.volume).sum::<f64>();
    let enclose = |members: Vec<usize>| -> Result<(f64, MergedShape)> {
        let hull = match members[..] {
            [only] => hulls[only].clone(),
            _ => ConvexHull::new(corners(hulls, &members))?,
        };
        let filled: f64 = members.iter().map(|member| masses[*member].volume).sum();
        Ok((hull.mass().volume - filled, MergedShape { hull, members }))
    };
    let mut shapes = vec![enclose((0..hulls.len()).collect())?];
    while shapes.iter().map(|(empty, _)| empty).sum::<f64>() > allowed {
        let emptiest = (0..shapes.len()).max_by(|a, b| shapes[*a].0.total_cmp(&shapes[*b].0));
        let (_, shape) = shapes.swap_remove(emptiest.unwrap_or(0));
        for half in split(hulls, &centres, &shape.members)? {
            shapes.push(enclose(half)?);
        }
    }
    Ok(shapes.into_iter().map(|(_, shape)| shape).collect())
}

fn corners(hulls: &[ConvexHull], members: &[usize]) -> impl Iterator<Item = DVec3> {
    members.iter().flat_map(|member| hulls[*member].points().iter().copied())
}

fn split(hulls: &[ConvexHull], centres: &[DVec3], members: &[usize]) -> Result<[Vec<usize>; 2]> {
    let (one, other) = members.split_at(members.len() / 2);
    let (mut least, mut best) = (f64::INFINITY, [one.to_vec(), other.to_vec()]);
    for axis in DVec3::AXES {
        let place = |member: &usize| centres[*member].dot(axis);
        let [low, high] =
            [f64::min, f64::max].map(|pick| members.iter().map(place).reduce(pick).unwrap_or(0.0));
        let bin = |member| (place(member) - low) / (high - low + 1e-6) * BINS as f64;
        let mut bins = grouped(members.iter().map(|member| (bin(member) as usize, *member)));
        bins.retain(|bin| !bin.is_empty());
        let own = bins.iter().map(|bin| ConvexHull::new(corners(hulls, bin)));
        let own = own.collect::<Result<Vec<_>>>()?;
        let (before, after) = (running_volumes(own.iter())?, running_volumes(own.iter().rev())?);
        for cut in 1..bins.len() {
            // Of splits that save the same, the most even one is taken.
            let bias = 1.0 + 1e-4 * (2 * cut).abs_diff(bins.len()) as f64;
            let cost = (before[cut - 1] + after[bins.len() - cut - 1]) * bias;
            if cost < least {
                (least, best) = (cost, [bins[..cut].concat(), bins[cut..].concat()]);
            }
        }
    }
    Ok(best)
}

/// The volume of the hull round the first, round the first two, and so on.
fn running_volumes<'a>(hulls: impl Iterator<Item = &'a ConvexHull>) -> Result<Vec<f64>> {
    let (mut points, mut volumes) = (Vec::new(), Vec::new());
    for hull in hulls {
        let grown = ConvexHull::new(points.iter().chain(hull.points()).copied())?;
        volumes.push(grown.mass().volume);
        points = grown.points;
    }
    Ok(volumes)
}
