//! What posing an animated object takes, beyond the object.

use std::sync::atomic::Ordering::Relaxed;

use rainshadow_animation::Cloth;
use rainshadow_core::id::ThingId;

use crate::terrain::Terrain;
use crate::world::World;

pub use crate::characters::{Character, set_usual_feet};
pub use crate::streaming::CrowdEntry;

/// The time and the cloth of the characters.
#[derive(Clone, Copy)]
pub struct CharacterView<'a>(&'a World);

impl<'a> CharacterView<'a> {
    /// Borrows it from a world.
    pub fn of(world: &'a World) -> Self {
        Self(world)
    }

    /// Whether the world has an animated object, loaded or not.
    pub fn has_any(self) -> bool {
        self.0.objects.iter().any(|object| object.character.is_some())
            || self.0.streamer().store.has_skinned_models()
    }

    /// The objects' time at the moment that is drawn. Less its epoch, it is a character's own.
    pub fn seconds(self) -> f64 {
        self.0.objects.seconds() - self.0.blend.step.as_secs_f64() * (1.0 - self.blend())
    }

    /// How far the frame lies from the tick before to the latest.
    #[inline]
    pub fn blend(self) -> f64 {
        self.0.blend.share
    }

    /// One for each of an object's garments. One that is in a cell has none unless it is near a viewer.
    pub fn cloths(self, id: ThingId) -> &'a [Cloth] {
        self.0.outfits.by_wearer.get(&id).map_or(&[], |outfit| &outfit.cloths)
    }

    /// The same, for a wearer that this frame draws in any pass. That keeps its cloth awake.
    pub fn cloths_to_draw(self, id: ThingId) -> &'a [Cloth] {
        let Some(outfit) = self.0.outfits.by_wearer.get(&id) else { return &[] };
        outfit.is_seen.store(true, Relaxed);
        &outfit.cloths
    }

    /// Says that a frame is being drawn, so that cloth which it leaves out may sleep.
    pub fn begin_frame(self) {
        self.0.outfits.is_rehearsing.store(false, Relaxed);
    }

    /// What feet stand on.
    pub fn terrain(self) -> &'a Terrain {
        &self.0.terrain
    }
}
