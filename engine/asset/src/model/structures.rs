//! Buildings that are extruded from their footprints, and beam bridges. They have vertex colours and
//! no textures, since a town has thousands and each is stored by itself.

use glam::{DMat4, DVec2, Vec2, Vec3, Vec3Swizzles};

use super::{Model, ModelBuilder, PbrMaterial, Triangles, Vertex};
use crate::ring::double_area;

/// In metres.
const STOREY: f32 = 3.0;
const BAY: f32 = 3.2;
/// A building with more gets bands of glass instead.
const MAX_WINDOWS: f32 = 400.0;
const GLASS: Vec3 = Vec3::new(0.025, 0.035, 0.045);
const CONCRETE: Vec3 = Vec3::new(0.36, 0.35, 0.32);

struct Solid(Triangles);

impl Solid {
    fn new() -> Self {
        Self(Triangles { vertices: Vec::new(), corners: Vec::new() })
    }

    /// A flat convex face, which runs anticlockwise as seen from outside. `colour` is linear.
    fn face(&mut self, corners: &[Vec3], colour: Vec3) {
        let across = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let Some(normal) = across.try_normalize() else { return };
        let colour = (colour.extend(1.0) * 65_535.0).to_array().map(|part| part as u16);
        let first = self.0.vertices.len() as u32;
        self.0.vertices.extend(corners.iter().map(|at| Vertex {
            normal,
            colour,
            ..Vertex::at(*at)
        }));
        let fan = (2..corners.len() as u32).map(|last| [first, first + last - 1, first + last]);
        self.0.corners.extend(fan);
    }

    /// It faces to the left of the way from one end to the other, as seen from above.
    fn wall(&mut self, [from, to]: [Vec2; 2], [low, high]: [f32; 2], colour: Vec3) {
        let at = |place: Vec2, y| Vec3::new(place.x, y, place.y);
        self.face(&[at(to, low), at(from, low), at(from, high), at(to, high)], colour);
    }

    fn finish(self) -> Result<Model, String> {
        let (mut builder, material) =
            (ModelBuilder::default(), PbrMaterial { roughness: 0.85, ..PbrMaterial::default() });
        builder.add(None, &material, &self.0, DMat4::IDENTITY)?;
        builder.finish()
    }
}

/// A flat-roofed building. Its ground floor is at Y = 0.
pub struct Extrusion<'a> {
    /// The outline and then the courtyards, in X and Z. Each ends where it begins.
    pub rings: &'a [Vec<DVec2>],
    pub height: f32,
    /// How far the walls go down.
    pub footing: f32,
    /// Linear colours.
    pub walls: Vec3,
    pub roof: Vec3,
}

impl Extrusion<'_> {
    pub fn model(&self) -> Result<Model, String> {
        let mut solid = Solid::new();
        let edges = || self.rings.iter().flat_map(|ring| ring.windows(2));
        let perimeter: f64 = edges().map(|ends| ends[0].distance(ends[1])).sum();
        let has_bands = perimeter as f32 / BAY * self.height / STOREY > MAX_WINDOWS;
        for (index, ring) in self.rings.iter().enumerate() {
            let faces_out = (double_area(ring) > 0.0) == (index == 0);
            for ends in ring.windows(2) {
                let ends = if faces_out { [ends[0], ends[1]] } else { [ends[1], ends[0]] };
                self.add_wall(&mut solid, ends.map(|end| end.as_vec2()), has_bands);
            }
        }
        let (mut corners, mut holes) = (Vec::new(), Vec::new());
        for ring in self.rings {
            holes.extend((!corners.is_empty()).then_some(corners.len()));
            corners.extend(ring.iter().skip(1).map(DVec2::to_array));
        }
        let mut indices = Vec::<usize>::new();
        earcut::Earcut::new().earcut(corners.iter().copied(), &holes, &mut indices);
        for triangle in indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| DVec2::from(corners[index]).as_vec2());
            let upwards = if (b - a).perp_dot(c - a) < 0.0 { [a, b, c] } else { [a, c, b] };
            solid.face(&upwards.map(|at| at.extend(self.height).xzy()), self.roof);
        }
        solid.finish()
    }

    fn add_wall(&self, solid: &mut Solid, [from, to]: [Vec2; 2], has_bands: bool) {
        const PLINTH: f32 = 0.4;
        let plinth = PLINTH.min(self.height / 2.0);
        solid.wall([from, to], [-self.footing, plinth], self.walls * 0.5);
        solid.wall([from, to], [plinth, self.height], self.walls);
        let (length, storeys) = (from.distance(to), (self.height / STOREY + 0.1).floor());
        let (along, bays) = ((to - from) / length, (length / BAY).floor());
        let (bays, width) = if has_bands { (bays.min(1.0), length - 1.5) } else { (bays, 1.2) };
        for storey in 0..storeys as u32 {
            let floor = storey as f32 * self.height / storeys;
            for bay in 0..bays as u32 {
                let middle = from.lerp(to, (bay as f32 + 0.5) / bays) - along.perp() * 0.04;
                let ends = [-0.5, 0.5].map(|side| middle + along * side * width);
                solid.wall(ends, [floor + 1.0, floor + 2.3], GLASS);
            }
        }
    }
}

/// A place along the middle of a bridge's deck.
#[derive(Clone, Copy)]
pub struct DeckStation {
    pub centre: Vec3,
    /// The unit vector, in X and Z, to the right.
    pub right: Vec2,
    /// The Y of the ground below.
    pub floor: f32,
}

/// A deck with parapets, on piers. `paving` is linear.
pub fn bridge(stations: &[DeckStation], width: f32, paving: Vec3) -> Result<Model, String> {
    /// In metres.
    const LONGEST_SPAN: f32 = 18.0;
    let (mut solid, inner) = (Solid::new(), width / 2.0);
    let (outer, depth) = (inner + 0.3, (0.12 * width).clamp(0.3, 1.0));
    // The cross-section, clockwise as seen along the road. The deck's top comes first.
    let section = [
        (-inner, 0.0),
        (inner, 0.0),
        (inner, 0.9),
        (outer, 0.9),
        (outer, -depth),
        (-outer, -depth),
        (-outer, 0.9),
        (-inner, 0.9),
        (-inner, 0.0),
    ];
    let at = |station: &DeckStation, (across, up): (f32, f32)| {
        station.centre + (station.right * across).extend(up).xzy()
    };
    for ends in stations.windows(2) {
        for (index, side) in section.windows(2).enumerate() {
            let corners =
                [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(end, edge)| at(&ends[end], side[edge]));
            solid.face(&corners, if index == 0 { paving } else { CONCRETE });
        }
    }
    let last = stations.len() - 1;
    for (station, way) in [(&stations[0], 1.0), (&stations[last], -1.0)] {
        for [left, right] in [[inner, outer], [-outer, -inner]] {
            let corners = [(left, -depth), (right, -depth), (right, 0.9), (left, 0.9)];
            solid.face(&corners.map(|(across, up)| at(station, (across * way, up))), CONCRETE);
        }
    }
    let length: f32 = stations.windows(2).map(|ends| ends[0].centre.distance(ends[1].centre)).sum();
    let spans = (length / LONGEST_SPAN).ceil().max(1.0) as usize;
    for pier in 0..=spans {
        let DeckStation { centre, right, floor } = stations[pier * last / spans];
        // Those at the ends are abutments, as wide as the deck.
        let reach = if pier % spans == 0 { outer - 0.02 } else { 0.7 * inner };
        let corner = |(across, along): (f32, f32)| {
            centre.xz() + right * across * reach + right.perp() * along * 0.5
        };
        let ring = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (1.0, 1.0)].map(corner);
        for ends in ring.windows(2) {
            solid.wall(
                [ends[0], ends[1]],
                [floor.min(centre.y) - 2.0, centre.y - 0.1],
                CONCRETE * 0.8,
            );
        }
    }
    solid.finish()
}
