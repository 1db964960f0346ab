//! The garments and the borrowed clips that a world file names, each made once.

use std::sync::Arc;

use rainshadow_animation::{Clips, Garment, GarmentRecipe};
use rainshadow_asset::import;
use rainshadow_asset::model::Model;
use rainshadow_core::error::Result;
use rainshadow_core::fields::document::folder_of;
use rainshadow_core::fields::{BUILT_IN, Field};

use super::AssetCache;

/// A model's part in a key of the cache. The value holds the model, so no other takes its address.
fn identity(model: &Model) -> usize {
    Arc::as_ptr(model.data()).addr()
}

impl AssetCache {
    /// The garment of the recipe that a field names.
    pub fn garment(&mut self, field: &Field<'_>, body: Option<&Model>) -> Result<Garment> {
        let name = &field.file_name()?;
        let made = self.once(format!("{:?} {name}", body.map(identity)), |assets| {
            let recipe = match name.strip_prefix(BUILT_IN) {
                Some(name) => GarmentRecipe::built_in(name).map_err(|error| field.cause(error))?,
                None => (assets.source.read_text(name))
                    .and_then(|text| GarmentRecipe::parse(&text, &assets.source.path(name)))
                    .map_err(|error| field.error(error))?,
            };
            let is_beside = !recipe.mesh().starts_with(BUILT_IN)
                && std::path::Path::new(recipe.mesh()).is_relative();
            let folder = if is_beside { folder_of(name) } else { "" };
            let mesh = assets.named_model(field, &format!("{folder}{}", recipe.mesh()))?;
            let garment = Garment::new(&mesh, &recipe, body)
                .map_err(|error| field.error(format!("{name}: {error}")))?;
            Ok((garment, body.cloned()))
        });
        made.map(|(garment, _)| garment)
    }

    /// `model`, which `named` names, with the clips of the file that `from` does.
    pub fn with_clips(
        &mut self,
        model: &Model,
        named: &Field<'_>,
        from: &Field<'_>,
    ) -> Result<Model> {
        let name = &from.file_name()?;
        let made = self.once(format!("{} {name}", identity(model)), |assets| {
            let sibling = |file: &str| assets.source.read(&format!("{}{file}", folder_of(name)));
            let donor = match name.starts_with(BUILT_IN)
                || assets.source.memory.models.contains_key(name)
            {
                true => assets.model(from)?,
                false => assets.decode(from, name, |bytes, _| import::bare_rig(bytes, &sibling))?,
            };
            let clips = Clips::of(&donor).map_err(|error| from.cause(error))?;
            let both = clips.add_to(model).map_err(|error| {
                from.error(format!("for `{}`: {error}", named.text().unwrap_or_default()))
            })?;
            Ok((both, model.clone()))
        });
        made.map(|(both, _)| both)
    }
}
