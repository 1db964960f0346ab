//! How far the logs of what never moves have been read. Navigation follows the same logs.

use glam::DVec2;
use rainshadow_core::geometry::Area;
use rainshadow_world::World;
use rainshadow_world::views::foliage::FoliageView;
use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::views::terrain::TerrainView;

/// What is out of date when the logs cannot tell.
pub const EVERYWHERE: Area = Area { min: DVec2::splat(-1e12), max: DVec2::splat(1e12) };
/// A change can make a plant come or go this many metres from it.
pub const PLANT_CLEARANCE: f64 = 8.0;

/// The revision of each log at one moment.
#[derive(PartialEq)]
pub struct Bookmarks {
    /// Of the edits to the terrain.
    pub terrain: u64,
    /// Of the removals of stored objects.
    pub removals: u64,
    /// Of the changes to where plants grow.
    pub growth: u64,
    edition: u64,
    layers: Vec<bool>,
}

impl Bookmarks {
    /// At the ends of the logs.
    pub fn of(world: &World) -> Self {
        Self {
            terrain: TerrainView::of(world).changes().revision(),
            removals: ObjectView::of(world).removals().revision(),
            growth: FoliageView::of(world).changes().revision(),
            edition: world.edition(),
            layers: world.layers().map(|(_, is_on)| is_on).collect(),
        }
    }

    /// A live edit or a switched layer may have changed anything, and no log says where.
    pub fn is_all_new_since(&self, old: &Self) -> bool {
        (old.edition, &old.layers) != (self.edition, &self.layers)
    }
}
