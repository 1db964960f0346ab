//! From a corridor of polygons to points: string pulling by the simple stupid funnel algorithm
//! (Mononen, 2010), and then laying each straight line on the ground.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::funnel::{IN_LINE, OUTWARD};
use crate::mesh::{Missing, NavMesh, Place, PolygonId, Portal};
use crate::path::Corner;

/// A line's ground is looked at every so many metres.
const SPACING: f64 = 2.0;
/// In metres.
const HEIGHT_ERROR: f64 = 0.25;

/// Adds the points from `start` through the portals to `end`, with both of those.
pub fn straighten(
    mesh: &impl NavMesh,
    [start, end]: [Place; 2],
    portals: &[Portal],
    corners: &mut Vec<Corner>,
) -> Result<(), Missing> {
    let closed = |place: Place| Portal { to: place.polygon, ends: [place.position.xz(); 2] };
    let portals = [&[closed(start)], portals, &[closed(end)]].concat();
    corners.push(Corner::at(start.position));
    for pair in pull(&portals).windows(2) {
        let [(first, from), (last, to)] = [pair[0], pair[1]];
        if from.distance(to) > 1e-6 {
            let ground = ground_along(
                mesh,
                &portals[first..=last],
                [from, to],
                corners[corners.len() - 1].position,
            )?;
            keep_rises(&ground, corners);
            let is_road =
                |at: PolygonId| mesh.tile(at.tile).map(|tile| tile.cover(at.index).is_road);
            let is_tight = !(last == portals.len() - 1
                || is_road(portals[last - 1].to)?
                || is_road(portals[last].to)?);
            corners.push(Corner { is_tight, ..Corner::at(ground[ground.len() - 1]) });
        }
    }
    Ok(())
}

/// Each point that the string bends at, with the number of its portal.
fn pull(portals: &[Portal]) -> Vec<(usize, DVec2)> {
    let mut points = vec![(0, portals[0].ends[0])];
    let (mut apex, mut sides, mut next) = (points[0].1, [points[0]; 2], 1);
    while let Some(portal) = portals.get(next) {
        for side in 0..2 {
            let turn = |hem: DVec2| OUTWARD[side] * (hem - apex).perp_dot(portal.ends[side] - apex);
            let [own, other] = [sides[side].1, sides[1 - side].1];
            if turn(own) > IN_LINE {
                continue;
            }
            if turn(other) >= -IN_LINE {
                sides[side] = (next, portal.ends[side]);
            } else {
                // It has crossed the other side, so the string bends there.
                points.push(sides[1 - side]);
                (next, apex) = sides[1 - side];
                sides = [(next, apex); 2];
                break;
            }
        }
        next += 1;
    }
    points.push((portals.len() - 1, portals[portals.len() - 1].ends[0]));
    points
}

/// Points on the mesh along a line that starts on the first portal and ends on the last.
fn ground_along(
    mesh: &impl NavMesh,
    portals: &[Portal],
    [from, to]: [DVec2; 2],
    start: DVec3,
) -> Result<Vec<DVec3>, Missing> {
    let (mut points, mut done, length) = (vec![start], 0.0, from.distance(to));
    for (number, pair) in portals.windows(2).enumerate() {
        let [left, right] = pair[1].ends;
        let share = (left - from).perp_dot(right - left) / (to - from).perp_dot(right - left);
        let until = match number + 2 == portals.len() {
            true => 1.0,
            false => {
                if share.is_finite() {
                    share.clamp(done, 1.0)
                } else {
                    done
                }
            }
        };
        let steps = ((until - done) * length / SPACING).ceil() as u32;
        for step in 1..=steps {
            let point = from.lerp(to, done + (until - done) * f64::from(step) / f64::from(steps));
            points.push(mesh.place(pair[0].to, point, points[points.len() - 1].y)?.position);
        }
        done = until;
    }
    Ok(points)
}

/// Adds those of the inner points that the heights need, by Douglas and Peucker's method.
fn keep_rises(points: &[DVec3], corners: &mut Vec<Corner>) {
    let [first, inner @ .., last] = points else { return };
    let length = first.xz().distance(last.xz()).max(1e-9);
    let error =
        |at: &DVec3| (at.y - first.lerp(*last, first.xz().distance(at.xz()) / length).y).abs();
    let worst = inner.iter().map(error).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((index, _)) = worst.filter(|(_, error)| *error > HEIGHT_ERROR) {
        keep_rises(&points[..=index + 1], corners);
        corners.push(Corner::at(inner[index]));
        keep_rises(&points[index + 1..], corners);
    }
}
