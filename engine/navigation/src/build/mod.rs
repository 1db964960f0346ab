//! Building one tile, by Recast's method (Mononen, 2009) with the `rerecast` crate: voxelise, keep what
//! can be stood on, shrink that by the agents' radius, divide it into regions by watershed, and trace those.
//!
//! The last steps, from contours to polygons, are our own. rerecast's cannot do a region with a hole in it,
//! which every tree in a meadow makes.

mod contours;
mod erosion;
mod polygons;
mod voxels;

use std::sync::Arc;

use glam::{DAffine3, IVec2};
use rainshadow_core::error::{Error, Result};
use rainshadow_core::geometry::Bounds;
use rainshadow_physics::internals::column_over;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::region::{RegionView, RoadStretch};
use rainshadow_world::views::snapshot::WorldSnapshot;
use rainshadow_world::{Model, World};

use crate::changes::{LEAST_ROAD, is_scenery};
use crate::geometry::{LazyChunk, SolidPlants};
use crate::mesh::Tile;
use crate::settings::NavigationSettings;
use voxels::Voxels;

/// In columns. An island smaller than the first goes, and a region smaller than the second joins another.
const REGION_AREAS: [u16; 2] = [64, 400];

/// All that a tile is built from, which another thread can hold.
#[derive(Clone)]
pub struct TileInputs {
    settings: NavigationSettings,
    pub key: IVec2,
    pub snapshot: WorldSnapshot,
    pub chunk: Arc<LazyChunk>,
    plants: Arc<SolidPlants>,
    /// Those that are always in memory.
    objects: Vec<(Model, DAffine3)>,
    roads: Vec<RoadStretch>,
}

fn reach(settings: &NavigationSettings, key: IVec2) -> Bounds {
    column_over(settings.tile_area(key).grown(settings.border_metres()))
}

impl TileInputs {
    pub fn new(
        world: &World,
        settings: &NavigationSettings,
        key: IVec2,
        (chunk, plants): (Arc<LazyChunk>, Arc<SolidPlants>),
    ) -> Self {
        let bounds = reach(settings, key);
        let near = ObjectView::of(world).added().within(|other| other.touches(bounds));
        let mut near = Vec::from_iter(near.map(|at| at.1).filter(|at| is_scenery(settings, at)));
        // The hierarchy's shape depends on who has asked it what.
        near.sort_unstable_by_key(|object| object.id);
        let objects = near.iter().map(|at| (at.model.clone(), at.world_from_model)).collect();
        let region = RegionView::of(world, bounds.grown(1.0));
        let roads = region.map(|region| region.roads(LEAST_ROAD)).unwrap_or_default();
        Self {
            settings: *settings,
            key,
            snapshot: WorldSnapshot::of(world),
            chunk,
            plants,
            objects,
            roads,
        }
    }

    /// It is `None` if the ground has been edited since the snapshot.
    pub fn build(&self) -> Result<Option<Tile>> {
        profiling::function_scope!();
        let (settings, bounds) = (&self.settings, reach(&self.settings, self.key));
        let Some(chunk) = self.chunk.get(settings, &self.snapshot, &self.plants)? else {
            return Ok(None);
        };
        let own =
            |(model, pose): &(Model, DAffine3)| model.collision_mesh().triangles_in(*pose, bounds);
        let triangles = self.objects.iter().flat_map(own);
        let voxels = Voxels::new(settings, self.key, &chunk, triangles);
        self.mesh(voxels).map(Some).map_err(|cause| self.fault(&cause))
    }

    fn mesh(&self, voxels: Option<Voxels<'_>>) -> std::result::Result<Tile, String> {
        let settings = &self.settings;
        let Some(voxels) = voxels else { return Ok(Tile::empty(settings, self.key)) };
        let (mut field, surface) = voxels.standing_room(&self.roads)?;
        erosion::erode(&mut field, settings.radius_cells(), voxels.has_triangles());
        field.build_distance_field();
        let [least, merged] = REGION_AREAS;
        field.build_regions(settings.border(), least, merged).map_err(|error| error.to_string())?;
        Ok(Tile::new(settings, self.key, polygons::of_regions(settings, &field)?, surface))
    }

    pub fn fault(&self, cause: &str) -> Error {
        let area = self.settings.tile_area(self.key);
        let (x, z) = (area.min.midpoint(area.max).x, area.min.midpoint(area.max).y);
        Error::argument(format!("the navigation tile round {x:.0},{z:.0}"), cause)
    }
}
