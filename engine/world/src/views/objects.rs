//! The objects and lights that are always in memory, and the streamed things that have gone.

use glam::DAffine3;
use rainshadow_core::change_log::ChangeLog;
use rainshadow_core::geometry::Bounds;
use rainshadow_core::id::ThingId;

use crate::world::World;

pub use crate::lights::PunctualLight;
pub use crate::objects::{ChipId, DrawnObjects, MOST_CHIPS, ObjectInstance, ObjectSet};
pub use crate::world::{HeldObject, WorldSummary};

/// The objects and lights that are always in memory.
#[derive(Clone, Copy)]
pub struct ObjectView<'a>(&'a World);

impl<'a> ObjectView<'a> {
    /// Borrows it from a world.
    pub fn of(world: &'a World) -> Self {
        Self(world)
    }

    /// The objects.
    pub fn added(self) -> &'a ObjectSet {
        &self.0.objects
    }

    /// Those and the debris.
    pub fn drawn(self) -> DrawnObjects<'a> {
        DrawnObjects::new(&self.0.objects, &self.0.debris)
    }

    /// How far the frame lies from the tick before to the latest, for [`ObjectInstance::drawn`].
    pub fn blend(self) -> f64 {
        self.0.blend.share
    }

    /// Where the frame draws one of these objects. It is `None` for one that is hidden or gone.
    pub fn drawn_pose(self, id: ThingId) -> Option<DAffine3> {
        Some(self.added().find(id)?.drawn(self.blend()))
    }

    /// The lights that shine, each where the frame draws it.
    pub fn drawn_lights(self) -> impl Iterator<Item = PunctualLight> + 'a {
        self.0.lights.values().filter_map(move |held| match held.parent {
            Some(parent) => Some(held.light.carried(self.drawn_pose(parent)?)),
            None => Some(held.light),
        })
    }

    /// The boxes of streamed objects that have been taken out of their cells, and of plants that have
    /// been felled or put back.
    pub fn removals(self) -> &'a ChangeLog<Bounds> {
        &self.0.removals
    }

    /// Cells load within this many metres of a viewer.
    pub fn streaming_radius(self) -> f64 {
        self.0.streamer().rules.radius
    }

    /// Waits until every object's model [is prepared](crate::Model::is_prepared).
    pub fn wait_for_models(self) {
        self.0.objects.wait_for_models();
    }

    /// A box around every object, those of the world's files too, whether or not they are loaded.
    pub fn bounds(self) -> Option<Bounds> {
        self.0.object_bounds()
    }
}
