//! Roads, tracks and markings: a material laid along a curve.

use glam::{DVec2, DVec3, Vec2};
use rainshadow_asset::material::Material;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_core::geometry::{Area, COORDINATES};

use super::{DECAL_SIZES, DecalEntry, DecalGeometry, DecalShape};
use crate::terrain::{ExclusionZone, RoadBed, TerrainData};

/// The curve is cut into straight pieces that turn by less than this, in radians.
const MAX_TURN: f64 = 0.03;
/// Short pieces keep their bounding rectangles tight, in metres.
const MAX_PIECE_LENGTH: f64 = 16.0;
/// In metres.
const MAX_LENGTH: f64 = 2e6;
/// A levelled road takes the mean height of the ground over this many of its widths either way.
const SMOOTHING_WIDTHS: f64 = 6.0;

/// A material laid along a smooth curve through points. The image's width spans the spline's, and
/// its top points along the curve. Splines with one order and one material join where they meet.
#[derive(Clone, Debug)]
#[must_use]
pub struct Spline {
    material: Material,
    pub(crate) points: Vec<DVec2>,
    pub(crate) width: f64,
    pub(crate) repeat: Option<f64>,
    pub(crate) softness: Option<f64>,
    pub(crate) shoulder: Option<f64>,
    pub(crate) offset: f64,
    order: i32,
}

/// A cross-section of a spline.
#[derive(Clone, Copy, Debug)]
pub struct SplineSample {
    pub position: DVec2,
    /// The unit vector, in X and Z, to the right of the curve.
    pub right: Vec2,
    /// Metres along the curve.
    pub along: f64,
    /// Metres past the curve's nearer end, for the round cap there.
    pub beyond: f32,
}

pub(crate) struct SplinePath {
    stations: Vec<SplineSample>,
    half_width: f64,
    softness: f64,
    repeat: f64,
    pub beds: Vec<RoadBed>,
}

impl Spline {
    /// A spline `width` metres wide through at least two `points`.
    pub fn new(
        material: impl Into<Material>,
        points: impl IntoIterator<Item = DVec2>,
        width: f64,
    ) -> Self {
        let (material, points) = (material.into(), points.into_iter().collect());
        Self {
            material,
            points,
            width,
            repeat: None,
            softness: None,
            shoulder: None,
            offset: 0.0,
            order: 0,
        }
    }

    /// Sets the metres of curve that the image covers. By default it keeps its proportions.
    pub fn repeat(self, metres: f64) -> Self {
        Self { repeat: Some(metres), ..self }
    }

    /// Sets the metres over which each edge fades out. The default is a tenth of the width.
    pub fn softness(self, metres: f64) -> Self {
        Self { softness: Some(metres), ..self }
    }

    /// Shifts the spline to the right of its curve, as for a line along a road's edge.
    pub fn offset(self, metres: f64) -> Self {
        Self { offset: metres, ..self }
    }

    /// Levels the terrain across the spline and smooths it along. The ground returns to its own
    /// height over `shoulder` metres on each side.
    pub fn level(self, shoulder: f64) -> Self {
        Self { shoulder: Some(shoulder), ..self }
    }

    /// As [`Decal::order`](super::Decal::order).
    pub fn order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    pub(crate) fn into_entry(mut self, ground: &TerrainData) -> Result<DecalEntry> {
        for coordinate in self.points.iter().flat_map(DVec2::to_array) {
            check_range("spline point", coordinate, COORDINATES)?;
        }
        self.points.dedup_by(|a, b| a.distance(*b) < 1e-3);
        if self.points.len() < 2 {
            return Err(Error::argument(
                "spline points",
                "there must be two different points or more",
            ));
        }
        let length = self.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        check_range("spline length", length, 0.0..=MAX_LENGTH)?;
        check_range("spline width", self.width, 0.001..=1000.0)?;
        let [image_width, image_height] = self.material.maps().size().map(f64::from);
        let repeat = self.repeat.unwrap_or((self.width * image_height / image_width).max(0.001));
        let softness = self.softness.unwrap_or(self.width / 10.0);
        let half_width = self.width / 2.0;
        check_range("spline repeat", repeat, DECAL_SIZES)?;
        check_range("spline softness", softness, 0.0..=half_width)?;

        check_range("spline offset", self.offset, -1000.0..=1000.0)?;

        let mut stations = stations(&self.points, MAX_PIECE_LENGTH);
        stations
            .iter_mut()
            .for_each(|station| station.position += station.right.as_dvec2() * self.offset);
        let beds = match self.shoulder {
            Some(shoulder) => {
                check_range("spline shoulder", shoulder, 0.0..=1000.0)?;
                road_beds(&stations, half_width, shoulder, ground)
            }
            None => Vec::new(),
        };
        stations.insert(0, cap(stations[0], -half_width));
        stations.push(cap(stations[stations.len() - 1], half_width));
        let path = SplinePath { stations, half_width, softness, repeat, beds };
        Ok(DecalEntry {
            material: self.material,
            order: self.order,
            shape: DecalShape::Spline(path.into()),
        })
    }
}

impl SplinePath {
    pub fn areas(&self) -> impl Iterator<Item = Area> {
        let area = |ends: &[SplineSample]| {
            Area::between(ends[0].position, ends[1].position).grown(self.half_width)
        };
        self.stations.windows(2).map(area)
    }

    pub fn exclusions(&self) -> impl Iterator<Item = ExclusionZone> {
        self.stations
            .windows(2)
            .map(|ends| ExclusionZone::strip([ends[0].position, ends[1].position], self.half_width))
    }

    /// A line still shows when it is narrower than a texel, until it covers too little of one.
    pub fn size(&self) -> f64 {
        self.half_width * 2.0 * 16.0
    }

    /// A piece's ends, and half its width.
    pub fn stretch(&self, index: usize) -> ([DVec2; 2], f64) {
        ([index, index + 1].map(|end| self.stations[end].position), self.half_width)
    }

    pub fn piece(&self, index: usize) -> DecalGeometry<'static> {
        DecalGeometry::Ribbon {
            ends: [self.stations[index], self.stations[index + 1]],
            half_width: self.half_width as f32,
            softness: self.softness as f32,
            repeat: self.repeat,
        }
    }
}

fn cap(end: SplineSample, ahead: f64) -> SplineSample {
    let position = end.position - end.right.perp().as_dvec2() * ahead;
    SplineSample { position, along: end.along + ahead, beyond: ahead.abs() as f32, ..end }
}

/// Samples Hermite spans whose tangents bisect each corner and are as long as their own span, so
/// that unevenly spaced points make no loops. A curve that ends where it began is closed.
pub(crate) fn stations(points: &[DVec2], longest: f64) -> Vec<SplineSample> {
    let last = points.len() - 1;
    let is_closed = last > 2 && points[0].distance(points[last]) < 1e-3;
    let chord = |span: usize| (points[span + 1] - points[span]).normalize();
    let heading = |point: usize| {
        let (before, after) = match point {
            _ if point != 0 && point != last => (point - 1, point),
            _ if is_closed => (last - 1, 0),
            _ => (point.min(last - 1), point.min(last - 1)),
        };
        (chord(before) + chord(after)).normalize_or(chord(after).perp())
    };
    let mut stations = vec![SplineSample {
        position: points[0],
        right: heading(0).perp().as_vec2(),
        along: 0.0,
        beyond: 0.0,
    }];
    for span in 0..last {
        let (start, run) = (points[span], points[span + 1] - points[span]);
        let (leave, arrive) = (heading(span) * run.length(), heading(span + 1) * run.length());
        let (square, cube) = (3.0 * run - 2.0 * leave - arrive, leave + arrive - 2.0 * run);
        let turn = 2.0 * (leave.angle_to(run).abs() + run.angle_to(arrive).abs());
        let pieces = (turn / MAX_TURN).max(run.length() / longest).ceil().max(1.0);
        for piece in 1..=pieces as u32 {
            let t = f64::from(piece) / pieces;
            let position = start + (leave + (square + cube * t) * t) * t;
            let direction = (leave + (2.0 * square + 3.0 * cube * t) * t).normalize_or(chord(span));
            let previous = stations[stations.len() - 1];
            let along = previous.along + previous.position.distance(position);
            stations.push(SplineSample {
                position,
                right: direction.perp().as_vec2(),
                along,
                beyond: 0.0,
            });
        }
    }
    stations
}

fn road_beds(
    stations: &[SplineSample],
    half_width: f64,
    shoulder: f64,
    ground: &TerrainData,
) -> Vec<RoadBed> {
    let spacing = ground.heights.spacing().max_element();
    let length = stations[stations.len() - 1].along;
    let pieces = (length / half_width.max(spacing / 2.0).max(0.5)).ceil().max(1.0) as usize;
    let step = length / pieces as f64;
    let point_at = |index: usize| {
        let along = index as f64 * step;
        let next = stations.partition_point(|s| s.along < along).clamp(1, stations.len() - 1);
        let (from, to) = (stations[next - 1], stations[next]);
        let position = from
            .position
            .lerp(to.position, (along - from.along) / (to.along - from.along).max(1e-9));
        DVec3::new(position.x, ground.natural_height(position), position.y)
    };
    let natural: Vec<_> = (0..=pieces).map(point_at).collect();
    let smoothed = |index: usize| {
        // The window narrows towards the ends, so that they meet the ground.
        let reach =
            ((SMOOTHING_WIDTHS * 2.0 * half_width / step) as usize).min(index).min(pieces - index);
        let weight = |other: usize| (reach + 1 - other.abs_diff(index)) as f64;
        let sum: f64 =
            (index - reach..=index + reach).map(|other| natural[other].y * weight(other)).sum();
        natural[index].with_y(sum / ((reach + 1) * (reach + 1)) as f64)
    };
    let line: Vec<_> = (0..=pieces).map(smoothed).collect();
    // Ground is level only between level samples, so the bed reaches a sample past each edge.
    let (half_width, shoulder) = (half_width + spacing, shoulder.max(1e-3));
    line.windows(2)
        .map(|ends| RoadBed { ends: [ends[0], ends[1]], half_width, shoulder, is_channel: false })
        .collect()
}
