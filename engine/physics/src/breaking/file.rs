//! An object's `fracture` key. A cell holds only a hash of the recipe, whose text the world keeps once.

use std::path::Path;
use std::sync::Arc;

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::{Error, Result, unknown};
use rainshadow_core::fields::BUILT_IN;
use rainshadow_core::fields::Named;
use rainshadow_core::fields::Shape;
use rainshadow_world::World;
use rainshadow_world::registry::{BuildKey, CellData, Component, Field, ReadContext};

use super::source::{Breakable, TOUGHNESSES};
use super::store;
use crate::body::{DENSITIES, Matter};
use crate::fracture::{FractureRecipe, MAX_PIECES};
use crate::keys::FRACTURE;

const BUILT_IN_RECIPES: [(&str, &str); 2] = [
    ("planks", include_str!("../../recipes/planks.toml")),
    ("bricks", include_str!("../../recipes/bricks.toml")),
];

#[derive(Clone)]
pub struct FiledFracture {
    recipe: BuildKey,
    density: f64,
    toughness: f64,
}

/// A recipe, which is read once however many objects name it.
#[derive(Clone)]
struct SharedRecipe(Arc<FractureRecipe>, BuildKey);

impl SharedRecipe {
    fn parse(text: &str, path: &Path) -> Result<Self> {
        let key = BuildKey::of(["fracture recipe", text].map(str::as_bytes));
        Ok(Self(FractureRecipe::parse(text, path)?.into(), key))
    }

    fn named(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let name = field.text()?;
        let Some(own) = name.strip_prefix(BUILT_IN) else {
            return context.parsed_file(field, Self::parse);
        };
        let known = BUILT_IN_RECIPES.iter().find(|(known, _)| *known == own);
        let fault = || field.error(unknown("recipe", own, &BUILT_IN_RECIPES.map(|(name, _)| name)));
        context.once(name.into(), || Self::parse(known.ok_or_else(fault)?.1, name.as_ref()))
    }
}

impl FiledFracture {
    pub fn breakable(&self, world: &World) -> Result<Breakable> {
        let text = world
            .built_results()
            .read(self.recipe)?
            .and_then(|bytes| String::from_utf8(bytes).ok());
        let text = text.ok_or_else(|| Error::argument(Self::KEY, "the pack lacks its recipe"))?;
        let recipe = FractureRecipe::parse(&text, Self::KEY.as_ref())?;
        let breakable = Breakable::new(recipe).density(self.density).toughness(self.toughness);
        breakable.check().map(|()| breakable)
    }

    fn of(
        SharedRecipe(recipe, key): SharedRecipe,
        field: &Field<'_>,
        context: &mut ReadContext<'_>,
    ) -> Result<Self> {
        context.share(field, key, recipe.text.as_bytes());
        store::prepare(field, context, (&recipe, key))?;
        Ok(Self { recipe: key, density: Matter::USUAL.density, toughness: 1.0 })
    }
}

impl Component for FiledFracture {
    const SHAPE: Shape = Shape::Either(&[Shape::Table(&[FRACTURE]), Shape::Name(Named::File)]);
    const HELP: &'static str = "It breaks into pieces";
    const SAMPLE: &'static str = "{ pieces = 40 }";

    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        if field.text().is_ok() {
            return Self::of(SharedRecipe::named(field, context)?, field, context);
        }
        let table = field.table(FRACTURE)?;
        let recipe = match (table.get("recipe"), table.get("pieces").or(table.get("seed"))) {
            (Some(recipe), None) => SharedRecipe::named(&recipe, context)?,
            (Some(_), Some(extra)) => return Err(extra.error("a `recipe` has its own")),
            (None, _) => {
                let pieces = table.require("pieces")?.integer(1.0..=MAX_PIECES as f64)? as usize;
                let seed = table.read("seed", Field::seed)?.unwrap_or(0);
                let text = FractureRecipe::voronoi_text(pieces, seed);
                context.once(text.clone(), || SharedRecipe::parse(&text, Self::KEY.as_ref()))?
            }
        };
        let usual = Self::of(recipe, field, context)?;
        Ok(Self {
            density: table.number("density", DENSITIES)?.unwrap_or(usual.density),
            toughness: table.number("toughness", TOUGHNESSES)?.unwrap_or(usual.toughness),
            ..usual
        })
    }
}

impl CellData for FiledFracture {
    const KEY: &'static str = "fracture";
    const VERSION: u32 = 1;

    fn encode(&self) -> Vec<u8> {
        let mut to = Writer::default();
        to.put(*self.recipe.bytes());
        to.put([self.density, self.toughness]);
        to.0
    }

    fn decode(bytes: &[u8]) -> Parsed<Self> {
        let mut from = Reader(bytes);
        Ok(Self {
            recipe: BuildKey::from_bytes(from.get()?),
            density: from.get()?,
            toughness: from.get()?,
        })
    }
}
