//! The garments of a world's cells. All wearers of one share it, whichever cells they lie in, and in a
//! pack it leaves memory with the last of them.

use std::sync::{Mutex, PoisonError};

use rainshadow_animation::{Garment, GarmentRecipe, WeakGarment};
use rainshadow_asset::model::Model;
use rainshadow_core::codec::Parsed;

use super::UnitId;

/// What a garment is made from, apart from its body.
#[derive(Clone, PartialEq)]
pub(super) struct Pattern {
    /// Its finest LOD.
    pub mesh: UnitId,
    /// Encoded.
    pub recipe: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Wardrobe {
    made: Mutex<Vec<(Pattern, WeakGarment)>>,
    /// Those that were made while the files were read. They stay, as an unpacked world's assets do.
    kept: Vec<Garment>,
}

impl Wardrobe {
    pub fn keep(&mut self, mesh: UnitId, garment: Garment) {
        let pattern = Pattern { mesh, recipe: garment.recipe().encode() };
        let made = self.made.get_mut().unwrap_or_else(PoisonError::into_inner);
        made.push((pattern, garment.downgrade()));
        self.kept.push(garment);
    }

    /// `mesh` is called only if the garment has to be made.
    pub fn garment(
        &self,
        pattern: &Pattern,
        body: Option<&Model>,
        mesh: impl FnOnce() -> Parsed<Model>,
    ) -> Parsed<Garment> {
        let lock = || self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |made: &[(Pattern, WeakGarment)]| {
            let alike = made.iter().filter(|(own, _)| own == pattern);
            let mut alike = alike.filter_map(|(_, garment)| garment.upgrade());
            alike.find(|garment| body.map_or(!garment.has_body(), |body| garment.fits(body)))
        };
        if let Some(garment) = find(&lock()) {
            return Ok(garment);
        }
        // It is slow, so it runs outside the lock. If two threads race, the first one's is used.
        let garment = Garment::new(&mesh()?, &GarmentRecipe::decode(&pattern.recipe)?, body)
            .map_err(|error| error.to_string())?;
        let mut made = lock();
        made.retain(|(_, garment)| garment.upgrade().is_some());
        Ok(find(&made).unwrap_or_else(|| {
            made.push((pattern.clone(), garment.downgrade()));
            garment
        }))
    }
}
