//! Where a fracture comes from: the world's pack, the cache folder, or else the cutter. Each is found by
//! a hash of its model's triangles, its scale and its recipe.

use std::sync::{Arc, LazyLock};

use bytemuck::{bytes_of, cast_slice};
use glam::DVec3;
use rainshadow_core::error::Result;
use rainshadow_world::Model;
use rainshadow_world::registry::{BuildKey, BuiltResults, Field, ReadContext};

use crate::body::check_size;
use crate::fracture::{Fracture, FractureRecipe};

/// The cache goes by the code that fills it, so no edit can leave stale pieces in use. A pack keeps the
/// pieces that it was made with.
static CUTTER: LazyLock<BuildKey> = LazyLock::new(|| {
    let sources = [
        include_str!("../fracture/bricks.rs"),
        include_str!("../fracture/bytes.rs"),
        include_str!("../fracture/cap.rs"),
        include_str!("../fracture/clip.rs"),
        include_str!("../fracture/contacts.rs"),
        include_str!("../fracture/levels.rs"),
        include_str!("../fracture/material.rs"),
        include_str!("../fracture/mod.rs"),
        include_str!("../fracture/parts.rs"),
        include_str!("../fracture/recipe/mod.rs"),
        include_str!("../fracture/recipe/read.rs"),
        include_str!("../fracture/shape.rs"),
        include_str!("../fracture/solid.rs"),
        include_str!("../fracture/source.rs"),
        include_str!("../fracture/steps.rs"),
        include_str!("../fracture/voronoi.rs"),
        include_str!("../hull.rs"),
        include_str!("../mass.rs"),
        include_str!("../plane.rs"),
    ];
    BuildKey::of(sources.map(str::as_bytes))
});

/// One model at one scale, with the recipe that is to break it.
#[derive(Clone)]
pub struct FractureInputs {
    pub model: Model,
    pub scale: DVec3,
    pub recipe: Arc<FractureRecipe>,
    /// A hash of the three.
    pub key: BuildKey,
}

/// It reads all of the model's triangles.
pub fn geometry_key(model: &Model) -> BuildKey {
    let submeshes = model.data().submeshes.iter();
    BuildKey::of(
        submeshes.flat_map(|submesh| [cast_slice(&submesh.vertices), cast_slice(&submesh.indices)]),
    )
}

impl FractureInputs {
    pub fn new(
        (model, geometry): (Model, BuildKey),
        scale: DVec3,
        recipe: Arc<FractureRecipe>,
    ) -> Self {
        let key = BuildKey::of([
            &b"fracture"[..],
            geometry.bytes(),
            bytes_of(&scale),
            recipe.text.as_bytes(),
        ]);
        Self { model, scale, recipe, key }
    }

    fn cache_key(&self) -> BuildKey {
        BuildKey::of([&self.key.bytes()[..], CUTTER.bytes()])
    }

    fn cached(&self) -> Result<Vec<u8>> {
        let cut = || Ok(Fracture::new(&self.model, self.scale, &self.recipe)?.to_bytes());
        self.cache_key().cached_if(|bytes| Fracture::from_bytes(bytes).is_ok(), cut)
    }

    /// It waits for the disk, or for the cutter.
    pub fn fetch(&self, packed: &BuiltResults) -> Result<Fracture> {
        check_size(&self.model, self.scale)?;
        Fracture::from_bytes(&packed.read(self.key)?.map_or_else(|| self.cached(), Ok)?)
    }
}

/// For each object of the files that can break. Only a pack costs more than a few look-ups for each.
pub fn prepare(
    field: &Field<'_>,
    context: &mut ReadContext<'_>,
    (recipe, recipe_key): (&Arc<FractureRecipe>, BuildKey),
) -> Result<()> {
    let Some((model, scale)) = context.object().map(|(model, pose)| (model.clone(), pose.scale))
    else {
        return Ok(());
    };
    check_size(&model, scale)
        .and_then(|()| Fracture::check(&model, scale, recipe))
        .map_err(|error| field.error(error))?;
    if !context.is_packing() && !recipe.may_fail() {
        return Ok(());
    }
    // The value holds the model, so that no other takes its address.
    let address = Arc::as_ptr(model.data()).addr();
    let (_, geometry) =
        context.once(address.to_string(), || Ok((model.clone(), geometry_key(&model))))?;
    let inputs = || FractureInputs::new((model, geometry), scale, recipe.clone());
    if context.is_packing() {
        let inputs = inputs();
        context.pack_built(field, inputs.key, move || inputs.cached());
        return Ok(());
    }
    // Some faults show only in the cutting, so one of each rough size is cut, unless that has been done before.
    let rough = scale.abs().log2().ceil();
    let packed = context.built_results().clone();
    context.once(
        BuildKey::of([&geometry.bytes()[..], recipe_key.bytes(), bytes_of(&rough)]).to_string(),
        || {
            let inputs = inputs();
            let is_known = packed.has(inputs.key) || inputs.cache_key().is_cached();
            if is_known {
                Ok(())
            } else {
                inputs.cached().map(drop).map_err(|error| field.error(error))
            }
        },
    )
}
