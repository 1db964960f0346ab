//! Polygons on the ground: their edges in an R-tree, with the non-zero winding rule.

use glam::DVec2;
use rainshadow_asset::import::vector::double_area;
use rainshadow_core::geometry::Area;
use rstar::RTree;
use rstar::primitives::Line;

/// The union of some polygons.
pub(crate) struct Outline {
    edges: RTree<Line<[f64; 2]>>,
    pub area: Area,
}

impl Outline {
    /// Each polygon is its outer ring and then its holes. A ring ends where it begins.
    pub fn new<'a>(polygons: impl IntoIterator<Item = &'a [Vec<DVec2>]>) -> Self {
        let (mut edges, mut area) = (Vec::new(), Area { min: DVec2::MAX, max: DVec2::MIN });
        for (index, ring) in polygons.into_iter().flat_map(|rings| rings.iter().enumerate()) {
            let runs_forward = (double_area(ring) > 0.0) == (index == 0);
            for ends in ring.windows(2) {
                let [from, to] = if runs_forward { [ends[0], ends[1]] } else { [ends[1], ends[0]] };
                edges.push(Line::new(from.into(), to.into()));
                area = area.union(Area::between(from, to));
            }
        }
        Self { edges: RTree::bulk_load(edges), area }
    }

    /// The stretches of X that are inside, along a line of one Z.
    pub fn spans(&self, z: f64) -> Vec<[f64; 2]> {
        let row = Area::between(self.area.min.with_y(z), self.area.max.with_y(z));
        let crossing = |edge: &Line<[f64; 2]>| {
            let (from, to) = (DVec2::from(edge.from), DVec2::from(edge.to));
            let x = from.x + (to.x - from.x) * (z - from.y) / (to.y - from.y);
            ((from.y > z) != (to.y > z)).then_some((x, if from.y > z { 1 } else { -1 }))
        };
        let near = self.edges.locate_in_envelope_intersecting(&row.envelope());
        let mut crossings = Vec::from_iter(near.filter_map(crossing));
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut spans, mut winding) = (Vec::new(), 0);
        for pair in crossings.windows(2) {
            winding += pair[0].1;
            spans.extend((winding > 0).then_some([pair[0].0, pair[1].0]));
        }
        spans
    }

    /// To the nearest edge, or `limit` if that is less.
    pub fn distance_to(&self, point: DVec2, limit: f64) -> f64 {
        let near = self.edges.locate_within_distance(point.into(), limit * limit);
        near.map(|edge| point.distance(edge.nearest_point(&point.into()).into()))
            .fold(limit, f64::min)
    }
}

/// The parts of a line that lie within an area (Liang and Barsky's clipping).
pub(crate) fn clip_line(points: &[DVec2], area: Area) -> Vec<Vec<DVec2>> {
    let mut parts = Vec::<Vec<DVec2>>::new();
    for ends in points.windows(2).filter(|ends| ends[0] != ends[1]) {
        let (from, run) = (ends[0], ends[1] - ends[0]);
        let (near, far) = ((area.min - from) / run, (area.max - from) / run);
        let (enter, leave) =
            (near.min(far).max_element().max(0.0), near.max(far).min_element().min(1.0));
        if enter >= leave {
            continue;
        }
        let (start, end) =
            (from + run * enter, if leave < 1.0 { from + run * leave } else { ends[1] });
        match parts.last_mut().filter(|part| part.last() == Some(&start)) {
            Some(part) => part.push(end),
            None => parts.push(vec![start, end]),
        }
    }
    parts
}

pub(crate) fn length_of(points: &[DVec2]) -> f64 {
    points.windows(2).map(|ends| ends[0].distance(ends[1])).sum()
}

/// The box around some points. That of none touches nothing.
pub(crate) fn area_of(points: impl IntoIterator<Item = DVec2>) -> Area {
    let nothing = Area { min: DVec2::MAX, max: DVec2::MIN };
    points.into_iter().fold(nothing, |area, at| area.union(Area::between(at, at)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(min: f64, max: f64) -> Vec<DVec2> {
        [[min, min], [max, min], [max, max], [min, max], [min, min]].map(DVec2::from).into()
    }

    #[test]
    fn a_hole_is_outside_unless_another_polygon_covers_it() {
        let (ring, patch) = ([square(0.0, 10.0), square(2.0, 8.0)], [square(1.0, 4.0)]);
        assert_eq!(Outline::new([&ring[..]]).spans(3.0), [[0.0, 2.0], [8.0, 10.0]]);
        let both = Outline::new([&ring[..], &patch[..]]).spans(3.0);
        assert_eq!(both.iter().map(|[from, to]| to - from).sum::<f64>(), 6.0);
    }

    #[test]
    fn a_line_that_leaves_and_comes_back_is_two() {
        let line = [[-5.0, 2.0], [5.0, 2.0], [5.0, 20.0], [7.0, 20.0], [7.0, 4.0]].map(DVec2::from);
        let parts = clip_line(&line, Area::between(DVec2::ZERO, DVec2::splat(10.0)));
        assert_eq!(Vec::from_iter(parts.iter().map(|part| length_of(part).round())), [13.0, 6.0]);
    }
}
