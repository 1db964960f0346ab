//! A selection's shapes as points, lines or polygons. If it has none of the kind that is asked for,
//! its others stand in.

use glam::DVec2;
use rainshadow_asset::import::vector::{Shape, double_area};
use rainshadow_core::error::Result;
use rainshadow_core::fields::Table;
use rainshadow_core::geometry::Area;

use super::{Properties, Selection};
use crate::outline::{Outline, area_of, clip_line, length_of};

/// In metres. A line that is cut shorter than this by the terrain's edge is left out.
const SHORTEST_LINE: f64 = 0.1;

/// A polygon's outline, and then its holes.
type Rings<'a> = &'a [Vec<DVec2>];

/// Rings come out closed. `None` if nothing is left of it.
pub(super) fn moved(shape: &Shape, place: impl Fn(DVec2) -> Option<DVec2>) -> Option<Shape> {
    let line = |points: &Vec<DVec2>| {
        let mut points = Vec::from_iter(points.iter().filter_map(|at| place(*at)));
        points.dedup_by(|a, b| a.distance(*b) < 1e-3);
        points
    };
    let ring = |points| {
        let mut ring = line(points);
        ring.extend(ring.first().copied().filter(|first| Some(first) != ring.last()));
        Some(ring).filter(|ring| double_area(ring).abs() > 1e-6)
    };
    match shape {
        Shape::Point(point) => place(*point).map(Shape::Point),
        Shape::Line(points) => {
            Some(line(points)).filter(|points| points.len() > 1).map(Shape::Line)
        }
        Shape::Polygon(rings) => {
            let (outer, holes) = rings.split_first()?;
            Some(Shape::Polygon(
                [ring(outer)?].into_iter().chain(holes.iter().filter_map(ring)).collect(),
            ))
        }
    }
}

pub(super) fn touches(shape: &Shape, terrain: Area) -> bool {
    let crosses = |line: &Vec<DVec2>| !clip_line(line, terrain).is_empty();
    let surrounds = |rings: &[Vec<DVec2>]| {
        let spans = Outline::new([rings]).spans(terrain.min.y);
        spans.iter().any(|[from, to]| (*from..*to).contains(&terrain.min.x))
    };
    match shape {
        _ if shape.points().any(|at| terrain.contains(at)) => true,
        Shape::Point(_) => false,
        Shape::Line(points) => crosses(points),
        Shape::Polygon(rings) => rings.iter().any(crosses) || surrounds(rings),
    }
}

impl Selection {
    /// `pick` is asked for each shape's own parts, and if none has any, for those that stand in.
    fn all<'s, T>(&'s self, pick: impl Fn(&'s Shape, bool) -> Vec<T>) -> Vec<(T, Properties<'s>)> {
        let all = |stands_in| {
            let parts = |(index, shape): &'s (usize, Shape)| {
                pick(shape, stands_in).into_iter().map(|part| (part, self.properties(*index)))
            };
            Vec::from_iter(self.shapes.iter().flat_map(parts))
        };
        Some(all(false)).filter(|own| !own.is_empty()).unwrap_or_else(|| all(true))
    }

    fn expect<T>(&self, found: Vec<T>, kind: &str, table: &Table<'_>) -> Result<Vec<T>> {
        if found.is_empty() && !self.shapes.is_empty() {
            return Err(table.error(format!("{} has no {kind} on the terrain", self.name)));
        }
        Ok(found)
    }

    /// A polygon stands in by its middle, and a line by each of its points.
    pub fn points(&self) -> Vec<(DVec2, Properties<'_>)> {
        self.all(|shape, stands_in| {
            let Area { min, max } = area_of(shape.points());
            let mut points = match shape {
                Shape::Point(point) => vec![*point],
                Shape::Line(points) if stands_in => points.clone(),
                Shape::Polygon(_) if stands_in => vec![min.midpoint(max)],
                _ => Vec::new(),
            };
            points.retain(|at| self.terrain.contains(*at));
            points
        })
    }

    /// They are cut at the terrain's edges. A polygon stands in by its rings.
    pub fn any_lines(&self) -> Vec<(Vec<DVec2>, Properties<'_>)> {
        self.all(|shape, stands_in| {
            let lines = match shape {
                Shape::Line(points) => std::slice::from_ref(points),
                Shape::Polygon(rings) if stands_in => rings,
                _ => &[],
            };
            let parts = lines.iter().flat_map(|line| clip_line(line, self.terrain));
            parts.filter(|part| length_of(part) > SHORTEST_LINE).collect()
        })
    }

    /// The same, but it fails if there are only points.
    pub fn lines(&self, table: &Table<'_>) -> Result<Vec<(Vec<DVec2>, Properties<'_>)>> {
        let found = self.any_lines();
        let has_lines = self.shapes.iter().any(|(_, shape)| !matches!(shape, Shape::Point(_)));
        if has_lines { Ok(found) } else { self.expect(found, "lines", table) }
    }

    /// A line that ends where it begins stands in.
    pub fn polygons(&self, table: &Table<'_>) -> Result<Vec<(Rings<'_>, Properties<'_>)>> {
        let found = self.all(|shape, stands_in| match shape {
            Shape::Polygon(rings) => vec![&rings[..]],
            Shape::Line(ring)
                if stands_in && ring.first() == ring.last() && double_area(ring) != 0.0 =>
            {
                vec![std::slice::from_ref(ring)]
            }
            _ => Vec::new(),
        });
        self.expect(found, "polygons", table)
    }
}
