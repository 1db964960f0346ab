//! From the ground and triangles to columns of solid spans, and from those to the room to stand on them.

use glam::{DVec2, DVec3, IVec2, Vec2, Vec3, Vec3Swizzles};
use rainshadow_world::views::region::RoadStretch;
use rerecast::{Aabb3d, AreaType, CompactHeightfield, HeightfieldBuilder, Span};

use crate::geometry::{Chunk, GROUND_STRIDE};
use crate::mesh::{Cover, FloorSample, Surface, on_segment};
use crate::settings::{NavigationSettings, keys_between};

/// A span's top and the room over it must fit 16 bits.
const MOST_LEVELS: f32 = 65_000.0;
/// In metres. What is within this of the terrain is the terrain.
const FLUSH: f32 = 0.02;
/// In metres. A rut counts as this wide, so that two make one track.
const LEAST_HALF_ROAD: f64 = 1.0;

pub fn area_of(cover: Cover) -> AreaType {
    AreaType(1 + u8::from(cover.is_road) + 2 * u8::from(cover.is_floor))
}

pub fn cover_of(area: AreaType) -> Cover {
    let bits = area.0.saturating_sub(1);
    Cover { is_road: bits & 1 != 0, is_floor: bits & 2 != 0 }
}

/// The terrain in one column.
#[derive(Clone, Copy)]
struct GroundSquare {
    /// The lowest, the middle and the highest.
    heights: [f32; 3],
    /// Rise over run, squared.
    steepness: f32,
    is_solid: bool,
    water: f32,
}

/// A tile with its border, with X and Z from that border's corner.
pub struct Voxels<'a> {
    settings: &'a NavigationSettings,
    chunk: &'a Chunk,
    /// Its first column, counted in the chunk, and how many there are each way.
    first: IVec2,
    side: i32,
    ground: Vec<GroundSquare>,
    triangles: Vec<[Vec3; 3]>,
    aabb: Aabb3d,
}

impl<'a> Voxels<'a> {
    /// It is `None` if there is nothing in it.
    pub fn new(
        settings: &'a NavigationSettings,
        key: IVec2,
        chunk: &'a Chunk,
        more: impl Iterator<Item = [DVec3; 3]>,
    ) -> Option<Self> {
        let (tile, border) = (i32::from(settings.tile), i32::from(settings.border()));
        let (first, side) = (key * tile - border - chunk.first, tile + 2 * border);
        let [cell, level] = settings.cell.map(|size| size as f32);
        let (corner, width) = ((first.as_vec2() * cell).extend(0.0).xzy(), side as f32 * cell);
        let more = more.map(|corners| corners.map(|at| (at - chunk.origin).as_vec3()));
        let all = chunk.triangles.iter().copied().chain(more);
        let triangles = all.map(|corners| corners.map(|at| at - corner)).filter(|[a, b, c]| {
            a.min(*b).min(*c).xz().max_element() <= width
                && a.max(*b).max(*c).xz().min_element() >= 0.0
        });
        let triangles = Vec::from_iter(triangles);
        let columns = keys_between(first, first + side - 1);
        let ground = Vec::from_iter(columns.map(|column| ground_square(chunk, column, cell)));

        let solid =
            ground.iter().filter(|square| square.is_solid).flat_map(|square| square.heights);
        let widen = |[low, high]: [f32; 2], y: f32| [low.min(y), high.max(y)];
        let own = solid.fold([f32::MAX, f32::MIN], widen);
        let [low, high] = triangles.as_flattened().iter().map(|at| at.y).fold(own, widen);
        // What is out of all proportion is cut off, and the terrain is kept.
        let low = if own[0] <= own[1] { low.max(own[0] - level * MOST_LEVELS / 2.0) } else { low };
        // Whole levels, so that neighbours round their heights alike.
        let low = ((low / level).floor() - 1.0) * level;
        let high = (high + level).min(low + level * MOST_LEVELS);
        let aabb = Aabb3d { min: Vec3::Y * low, max: Vec3::new(width, high, width) };
        (low < high).then_some(Self { settings, chunk, first, side, ground, triangles, aabb })
    }

    pub fn has_triangles(&self) -> bool {
        !self.triangles.is_empty()
    }

    fn is_walkable(&self, [a, b, c]: [Vec3; 3]) -> bool {
        (b - a).cross(c - a).normalize_or_zero().y > (self.settings.slope as f32).to_radians().cos()
    }

    /// The tops of the spans that an agent fits on, each with its [`Cover`], and their true heights.
    pub fn standing_room(
        &self,
        roads: &[RoadStretch],
    ) -> Result<(CompactHeightfield, Surface), String> {
        let (height, climb) = (self.settings.height_cells(), self.settings.climb_cells());
        let [cell_size, cell_height] = self.settings.cell.map(|size| size as f32);
        let builder = HeightfieldBuilder { aabb: self.aabb, cell_size, cell_height };
        let mut solid = builder.build().map_err(|error| error.to_string())?;
        let area = |is_walkable| {
            if is_walkable { area_of(Cover::default()) } else { AreaType::NOT_WALKABLE }
        };

        // The terrain has one span in each column, so it needs no rasterising.
        let steepest = (self.settings.slope as f32).to_radians().tan().powi(2);
        for (column, square) in self.ground.iter().enumerate().filter(|at| at.1.is_solid) {
            let [low, _, high] =
                square.heights.map(|y| ((y - self.aabb.min.y) / cell_height).min(MOST_LEVELS));
            let (min, area) = (low as u16, area(square.steepness <= steepest));
            let span = Span { min, max: (high.ceil() as u16).max(min + 1), area, next: None };
            solid.spans[column] = Some(solid.allocated_spans.insert(span));
        }
        for corners in &self.triangles {
            let area = area(self.is_walkable(*corners));
            solid
                .rasterize_triangle(corners.map(Into::into), area, climb)
                .map_err(|error| error.to_string())?;
        }
        solid.filter_low_hanging_walkable_obstacles(climb);
        solid.filter_ledge_spans(height, climb);
        solid.filter_walkable_low_height_spans(height);
        let mut field = solid.into_compact(height, climb).map_err(|error| error.to_string())?;
        let floors = self.classify(&mut field, &self.on_roads(roads));
        Ok((field, self.surface(floors)))
    }

    /// The columns whose middles may lie between two corners, each with its number and that middle.
    fn columns_in(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = (usize, Vec2)> {
        let cell = self.settings.cell[0] as f32;
        let first = (min / cell - 0.5).ceil().as_ivec2().max(IVec2::ZERO);
        let last = (max / cell - 0.5).floor().as_ivec2().min(IVec2::splat(self.side - 1));
        let middle =
            move |at: IVec2| ((at.y * self.side + at.x) as usize, (at.as_vec2() + 0.5) * cell);
        keys_between(first, last).map(middle)
    }

    fn on_roads(&self, roads: &[RoadStretch]) -> Vec<bool> {
        let mut is_road = vec![false; self.ground.len()];
        let corner: DVec2 = self.chunk.origin.xz() + self.first.as_dvec2() * self.settings.cell[0];
        for road in roads.iter().filter(|_| self.settings.road_cost < 1.0) {
            let ([a, b], reach) =
                (road.ends.map(|end| end - corner), road.half_width.max(LEAST_HALF_ROAD));
            for (column, at) in
                self.columns_in((a.min(b) - reach).as_vec2(), (a.max(b) + reach).as_vec2())
            {
                is_road[column] |=
                    on_segment([a, b], at.as_dvec2()).distance(at.as_dvec2()) <= reach;
            }
        }
        is_road
    }

    /// How far a span's top may be over the surface that made it, at the middle of its column.
    fn slack(&self) -> f32 {
        let [cell, level] = self.settings.cell;
        (1.01 * level + 0.75 * cell * self.settings.slope.to_radians().tan()) as f32
    }

    fn top(&self, field: &CompactHeightfield, span: usize) -> f32 {
        self.aabb.min.y + f32::from(field.spans[span].y) * field.cell_height
    }

    /// For each span, the height of the highest triangle that is its top, or minus infinity.
    fn triangle_heights(&self, field: &CompactHeightfield) -> Vec<f32> {
        let (mut heights, slack) = (vec![f32::NEG_INFINITY; field.spans.len()], self.slack());
        for &[a, b, c] in self.triangles.iter().filter(|corners| self.is_walkable(**corners)) {
            let ([u, v], whole) = ([b - a, c - a], (b - a).xz().perp_dot((c - a).xz()));
            for (column, at) in self.columns_in(a.min(b).min(c).xz(), a.max(b).max(c).xz()) {
                let offset = at - a.xz();
                let [s, t] =
                    [offset.perp_dot(v.xz()), u.xz().perp_dot(offset)].map(|part| part / whole);
                let height = a.y + s * u.y + t * v.y;
                for span in
                    field.cells[column].index_range().filter(|_| s.min(t).min(1.0 - s - t) > -1e-4)
                {
                    // The edge of a higher step may have raised the span.
                    let most = slack.max(self.settings.climb as f32);
                    if (-FLUSH..=most).contains(&(self.top(field, span) - height)) {
                        heights[span] = heights[span].max(height);
                    }
                }
            }
        }
        heights
    }

    /// Gives each span its cover, takes out those in deep water, and samples those off the terrain.
    fn classify(&self, field: &mut CompactHeightfield, is_road: &[bool]) -> Vec<FloorSample> {
        let (heights, mut floors, slack) = (self.triangle_heights(field), Vec::new(), self.slack());
        let (tile, border) = (self.settings.tile, i32::from(self.settings.border()));
        let places = keys_between(IVec2::splat(-border), IVec2::splat(self.side - border - 1));
        for (column, (square, at)) in self.ground.iter().zip(places).enumerate() {
            for span in field.cells[column].index_range() {
                let (top, ground) = (self.top(field, span), square.heights[1]);
                let is_over =
                    |most: f32| square.is_solid && (-FLUSH..=most).contains(&(top - ground));
                let height = match heights[span].max(if is_over(slack) {
                    ground
                } else {
                    f32::NEG_INFINITY
                }) {
                    f32::NEG_INFINITY => top - field.cell_height / 2.0,
                    found => found,
                };
                let is_floor = !is_over(slack.max(self.settings.climb as f32));
                field.areas[span] = match square.water - height > self.settings.wade as f32 {
                    true => AreaType::NOT_WALKABLE,
                    false => area_of(Cover { is_road: is_road[column], is_floor }),
                };
                let is_kept = at.min_element() >= -1 && at.max_element() <= tile.into();
                if is_kept && (is_floor || height > ground + FLUSH) {
                    floors.push(FloorSample { column: Surface::column(tile, at), height });
                }
            }
        }
        floors
    }

    fn surface(&self, floors: Vec<FloorSample>) -> Surface {
        let (side, stride) = (self.settings.tile, i32::from(Surface::STRIDE));
        let first = self.first + i32::from(self.settings.border());
        let corners = keys_between(IVec2::ZERO, IVec2::splat(i32::from(side) / stride));
        let ground =
            corners.map(|at| self.chunk.ground((first + at * stride) / GROUND_STRIDE).height);
        let step = (self.settings.climb + self.settings.cell[1]) as f32;
        Surface { side, step, ground: ground.collect(), floors: floors.into() }
    }
}

fn ground_square(chunk: &Chunk, column: IVec2, cell: f32) -> GroundSquare {
    let first = column / GROUND_STRIDE;
    let corners =
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| chunk.ground(first + step));
    let [near, east, south, far] = corners.map(|corner| corner.height);
    let share = ((column - first * GROUND_STRIDE).as_vec2() + 0.5) / GROUND_STRIDE as f32;
    let twist = near - east - south + far;
    let middle = near + (east - near) * share.x + (south - near + twist * share.x) * share.y;
    // Over one column.
    let rise = (Vec2::new(east - near, south - near) + twist * Vec2::new(share.y, share.x))
        / GROUND_STRIDE as f32;
    let half = rise.abs().element_sum() / 2.0;
    GroundSquare {
        heights: [middle - half, middle, middle + half],
        steepness: (rise / cell).length_squared(),
        is_solid: corners.iter().all(|corner| corner.is_solid),
        water: corners.iter().fold(f32::NEG_INFINITY, |level, corner| level.max(corner.water)),
    }
}
