//! The `[[buildings]]` tables: footprints, raised to their height on level pads.

use glam::{DVec2, Vec3, Vec3Swizzles};
use rainshadow_asset::model::Extrusion;
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_core::error::Result;
use rainshadow_core::fields::document::Node;
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::Area;
use rainshadow_core::math::Random;
use rayon::prelude::*;

use super::derived::{Derived, Structure};
use super::vectors::{Properties, VectorCache};
use crate::keys::{
    self,
    things::{BUILDING, TAG},
};
use crate::outline::area_of;
use crate::registry::Registry;
use crate::terrain::{RoadBed, TerrainData};

const MAX_BUILDINGS: usize = 1_000_000;
/// In metres. A larger polygon is a district, and the source lacks a filter.
const LONGEST_SIDE: f64 = 3000.0;
const USUAL_HEIGHT: f64 = 6.5;
/// A building with no colour takes one of these by its place.
const WALLS: [[u8; 3]; 5] =
    [[200, 192, 176], [184, 172, 150], [170, 168, 162], [160, 122, 100], [206, 202, 194]];
const ROOFS: [[u8; 3]; 4] = [[92, 90, 88], [122, 118, 112], [124, 82, 66], [72, 72, 76]];

struct Building {
    /// The number of its table.
    table: usize,
    centre: DVec2,
    /// Along its longest wall, which is its model's X.
    heading: DVec2,
    /// In its model's axes.
    rings: Vec<Vec<DVec2>>,
    height: f64,
    colours: [[u8; 3]; 2],
    entries: Vec<(String, Node)>,
}

#[derive(Default)]
pub(crate) struct Buildings<'a> {
    tables: Vec<Table<'a>>,
    all: Vec<Building>,
    pub pads: Vec<RoadBed>,
}

pub(crate) fn read<'a>(
    root: &Table<'a>,
    registry: &Registry,
    vectors: &VectorCache,
    ground: &TerrainData,
) -> Result<Buildings<'a>> {
    let mut found = Buildings::default();
    if !registry.claims(None, "buildings") {
        found.tables = root.tables("buildings", &[BUILDING, TAG].concat())?;
    }
    for (index, table) in found.tables.iter().enumerate() {
        table.require("source")?;
        let has_pads = table.read("pad", Field::boolean)? != Some(false);
        let Some(selection) = vectors.of(table, &[], ground)? else { continue };
        for (rings, properties) in selection.polygons(table)? {
            let building = Building::read(index, table, rings, properties)?;
            if found.all.len() == MAX_BUILDINGS {
                return Err(table.error(format!("a world has at most {MAX_BUILDINGS} buildings")));
            }
            if ground.heights.area().contains(building.centre) {
                found.pads.extend(has_pads.then(|| building.pad(ground)));
                found.all.push(building);
            }
        }
    }
    Ok(found)
}

impl Building {
    fn read(
        index: usize,
        table: &Table<'_>,
        rings: &[Vec<DVec2>],
        properties: Properties<'_>,
    ) -> Result<Self> {
        let walls = rings[0].windows(2).map(|ends| ends[1] - ends[0]);
        let longest = walls.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let heading = longest.unwrap_or_default().normalize_or(DVec2::X);
        let turned = |at: &DVec2| DVec2::new(at.dot(heading), at.dot(heading.perp()));
        let Area { min, max } = area_of(rings.iter().flatten().map(turned));
        if (max - min).max_element() > LONGEST_SIDE {
            let cause = format!(
                "a building is at most {LONGEST_SIDE} m long; choose features with `where`"
            );
            return Err(properties.error(table, cause));
        }
        let (middle, centre) = (min.midpoint(max), heading.rotate(min.midpoint(max)));
        let pick = Random::for_cell(0, centre.x as i64, centre.y as i64).bits() as usize;
        let colour = |key, usual: &[[u8; 3]]| {
            properties.colour(table, key).map(|own| own.unwrap_or(usual[pick % usual.len()]))
        };
        Ok(Self {
            table: index,
            centre,
            heading,
            rings: rings
                .iter()
                .map(|ring| ring.iter().map(|at| turned(at) - middle).collect())
                .collect(),
            height: properties.number(table, "height", 0.1..=1000.0)?.unwrap_or(USUAL_HEIGHT),
            colours: [colour("colour", &WALLS)?, colour("roof_colour", &ROOFS)?],
            entries: properties.entries(&table.0, |key| keys::has(TAG, key))?,
        })
    }

    /// Ground is level only between level samples, so it reaches a sample past each wall.
    fn pad(&self, ground: &TerrainData) -> RoadBed {
        let (half, spacing) =
            (area_of(self.rings[0].iter().copied()).max, ground.heights.spacing());
        let level = ground.natural_height(self.centre);
        RoadBed {
            ends: [-1.0, 1.0]
                .map(|way| (self.centre + self.heading * half.x * way).extend(level).xzy()),
            half_width: half.y + spacing.length(),
            shoulder: half.y.clamp(4.0, 30.0),
            is_channel: false,
        }
    }

    fn raise(&self, ground: &TerrainData) -> std::result::Result<Structure, String> {
        let height = |at: DVec2| ground.heights.height_at(self.centre + self.heading.rotate(at));
        let (floor, corners) = (height(DVec2::ZERO), self.rings[0].iter().map(|at| height(*at)));
        let [walls, roof] = self.colours.map(|colour| Vec3::from(colour.map(srgb_to_linear)));
        let footing = floor - corners.fold(floor, f32::min) + 1.0;
        let shape =
            Extrusion { rings: &self.rings, height: self.height as f32, footing, walls, roof };
        Ok(Structure {
            model: shape.model()?,
            position: self.centre.extend(floor.into()).xzy(),
            rotation: self.heading.to_angle().to_degrees(),
        })
    }
}

impl<'a> Buildings<'a> {
    /// Once the ground has its final shape.
    pub fn raise(self, derived: &mut Derived<'a>, ground: &TerrainData) -> Result<()> {
        let raised = Vec::from_par_iter(self.all.par_iter().map(|building| building.raise(ground)));
        for (building, structure) in self.all.into_iter().zip(raised) {
            let table = &self.tables[building.table];
            derived.add_structure(
                table,
                structure.map_err(|cause| table.error(cause))?,
                building.entries,
            );
        }
        Ok(())
    }
}
