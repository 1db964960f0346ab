//! The mesh as lines, for debugging.

use glam::{DVec2, DVec3};
use rainshadow_world::effects::DebugShape;

use crate::links::Link;
use crate::mesh::{Across, Cover, Tile};

/// A line follows the ground in pieces of at most this many metres.
const PIECE: f64 = 2.0;
/// In metres, so that the ground does not hide it.
const LIFT: DVec3 = DVec3::new(0.0, 0.12, 0.0);
/// Well under the world's limit. The furthest tiles are left out.
const MOST_LINES: usize = 150_000;

pub fn outlines<'a>(
    tiles: impl Iterator<Item = &'a Tile>,
    links: impl Iterator<Item = (&'a Link, bool)>,
) -> Vec<DebugShape> {
    let arrow = |(link, is_open): (&Link, bool)| {
        let colour = if is_open { [255, 80, 255] } else { [110, 60, 110] };
        DebugShape::arrow(link.ends[0] + LIFT, link.ends[1] + LIFT).colour(colour).width(3.0)
    };
    let mut shapes = Vec::from_iter(links.take(MOST_LINES / 50).map(arrow));
    for tile in tiles {
        for index in 0..tile.polygons.len() as u16 {
            for (edge, ends) in tile.edges_of(index).iter().zip(tile.outline(index)) {
                let (colour, width) = match (edge.across, tile.cover(index)) {
                    (Across::Wall, _) => ([255, 70, 40], 2.5),
                    (Across::Polygon(other), _) if other < index => continue,
                    (Across::Border(_), _) => ([240, 240, 240], 1.0),
                    (_, Cover { is_road: true, .. }) => ([255, 210, 60], 1.0),
                    (_, Cover { is_floor: true, .. }) => ([120, 255, 140], 1.0),
                    _ => ([40, 190, 255], 1.0),
                };
                let lines = draped(tile, index, ends).map(|[from, to]| DebugShape::line(from, to));
                shapes.extend(lines.map(|line| line.colour(colour).width(width)));
            }
        }
    }
    shapes.truncate(MOST_LINES);
    shapes
}

fn draped(tile: &Tile, polygon: u16, [from, to]: [DVec2; 2]) -> impl Iterator<Item = [DVec3; 2]> {
    let pieces = (from.distance(to) / PIECE).ceil();
    let point = move |at: u32| {
        tile.place(polygon, from.lerp(to, f64::from(at) / pieces), f64::NAN).position + LIFT
    };
    (0..pieces as u32).map(move |at| [at, at + 1].map(point))
}
