//! Reading the world's logs, to learn where the mesh is out of date.

use std::collections::BTreeSet;

use glam::Vec3Swizzles;
use rainshadow_core::change_log::ChangeLog;
use rainshadow_core::geometry::{Area, Bounds};
use rainshadow_physics::internals::{Bookmarks, EVERYWHERE, PLANT_CLEARANCE};
use rainshadow_world::views::foliage::FoliageView;
use rainshadow_world::views::objects::{ObjectInstance, ObjectView};
use rainshadow_world::views::terrain::{ChangeKind, TerrainView};
use rainshadow_world::{Flags, Transform, World};

use crate::settings::NavigationSettings;

/// In metres. A narrower spline is a marking.
pub const LEAST_ROAD: f64 = 1.0;

/// Whether an object that is always in memory is part of the mesh. What is on the move is avoided
/// in place of that, and small loose things are stepped over.
pub fn is_scenery(settings: &NavigationSettings, object: &ObjectInstance) -> bool {
    let size = 2.0 * object.half_size;
    let is_litter = object.flags.contains(Flags::MOVING)
        && size.y <= settings.climb
        && size.xz().max_element() <= settings.height;
    !(object.is_awake
        || object.is_agent
        || object.character.is_some()
        || is_litter
        || is_rubble(settings, object))
}

/// A loose piece of something broken. Agents push their way through those, or few breaches could be taken.
pub fn is_rubble(settings: &NavigationSettings, object: &ObjectInstance) -> bool {
    object.is_stand_in
        && object.flags.contains(Flags::MOVING)
        && object.half_size.max_element() <= settings.height
}

/// What an edit puts out of date, from the least to the most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Extent {
    /// An object that is always in memory: only tiles.
    Tiles,
    /// A stored object, a plant or a road: the gathered geometry too.
    Geometry,
    /// The terrain: even the tiles that are being built.
    Ground,
}

pub struct Edit {
    pub area: Area,
    pub extent: Extent,
}

/// An object as the mesh has it, with the address of its model.
type Fixture = (Bounds, Transform, usize);

pub struct Watcher {
    read: Bookmarks,
    /// The revision of the world's objects that `slots` has.
    revision: u64,
    /// For each slot of the world's objects. Its log tells only which have changed.
    slots: Vec<Option<Box<Fixture>>>,
    /// The slots of the others that agents go round: what is on the move, and characters.
    pub obstacles: BTreeSet<u32>,
}

impl Watcher {
    pub fn new(world: &World, settings: &NavigationSettings) -> Self {
        let mut watcher = Self {
            read: Bookmarks::of(world),
            revision: 0,
            slots: Vec::new(),
            obstacles: BTreeSet::new(),
        };
        watcher.follow_objects(world, settings, &mut Vec::new());
        watcher
    }

    /// Those since it was last asked.
    pub fn edits(
        &mut self,
        world: &World,
        settings: &NavigationSettings,
        has_plants: bool,
    ) -> Vec<Edit> {
        let (old, mut edits) =
            (std::mem::replace(&mut self.read, Bookmarks::of(world)), Vec::new());
        if self.read.is_all_new_since(&old) {
            *self = Self::new(world, settings);
            return vec![Edit { area: EVERYWHERE, extent: Extent::Ground }];
        }
        let margin = if has_plants { PLANT_CLEARANCE } else { 0.0 };
        read_log(TerrainView::of(world).changes(), old.terrain, &mut edits, |change| {
            let counts = change.kind == ChangeKind::Heights
                || change.kind == ChangeKind::Masks && has_plants;
            counts.then(|| Edit { area: change.area.grown(margin), extent: Extent::Ground })
        });
        let stored = |area| Some(Edit { area, extent: Extent::Geometry });
        read_log(ObjectView::of(world).removals(), old.removals, &mut edits, |gone| {
            stored(gone.area())
        });
        // Roads come by this log too, as plants keep off them.
        read_log(FoliageView::of(world).changes(), old.growth, &mut edits, |area| {
            let extent = if has_plants { Extent::Geometry } else { Extent::Tiles };
            Some(Edit { area: area.grown(margin), extent })
        });
        self.follow_objects(world, settings, &mut edits);
        edits
    }

    fn follow_objects(
        &mut self,
        world: &World,
        settings: &NavigationSettings,
        edits: &mut Vec<Edit>,
    ) {
        let set = ObjectView::of(world).added();
        self.slots.resize(set.slots(), None);
        let since = std::mem::replace(&mut self.revision, set.revision());
        for slot in set.changed_since(since) {
            let is_obstacle = |at: &ObjectInstance| {
                !at.is_agent
                    && at.character.as_ref().map_or(at.is_awake, |character| !character.is_cloth)
            };
            _ = match set.at(slot).is_some_and(is_obstacle) {
                true => self.obstacles.insert(slot),
                false => self.obstacles.remove(&slot),
            };
            let object = set.at(slot).filter(|object| is_scenery(settings, object));
            let new = object.map(|at| {
                (at.bounds(), at.transform, std::sync::Arc::as_ptr(at.model.data()).addr())
            });
            let old = &mut self.slots[slot as usize];
            if old.as_deref() != new.as_ref() {
                let both = old.as_deref().into_iter().chain(&new);
                edits.extend(
                    both.map(|(bounds, ..)| Edit { area: bounds.area(), extent: Extent::Tiles }),
                );
                *old = new.map(Box::new);
            }
        }
    }
}

fn read_log<T>(
    log: &ChangeLog<T>,
    since: u64,
    edits: &mut Vec<Edit>,
    edit: impl Fn(&T) -> Option<Edit>,
) {
    match log.since(since) {
        Some(changes) => edits.extend(changes.filter_map(edit)),
        None => edits.push(Edit { area: EVERYWHERE, extent: Extent::Ground }),
    }
}
