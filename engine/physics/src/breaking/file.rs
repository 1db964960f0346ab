//! An object's `fracture` key. A cell holds the recipe's text, which is read when it is needed.

use rainshadow_core::codec::{Parsed, Reader, Writer};
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::BUILT_IN;
use rainshadow_core::fs::text_of;
use rainshadow_world::registry::{CellData, Component, Field, ReadContext};

use super::source::{Breakable, TOUGHNESSES};
use crate::body::{DENSITIES, Matter};
use crate::fracture::{FractureRecipe, MAX_PIECES};

const BUILT_IN_RECIPES: [(&str, &str); 2] = [
    ("planks", include_str!("../../recipes/planks.toml")),
    ("bricks", include_str!("../../recipes/bricks.toml")),
];

#[derive(Clone)]
pub struct FiledFracture {
    name: String,
    text: String,
    density: f64,
    toughness: f64,
}

impl FiledFracture {
    pub fn breakable(&self) -> Result<Breakable> {
        let recipe = FractureRecipe::parse(&self.text, self.name.as_ref())?;
        let breakable = Breakable::new(recipe).density(self.density).toughness(self.toughness);
        breakable.check().map(|()| breakable)
    }

    fn of_file(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        let name = field.file_name()?;
        let text = match name.strip_prefix(BUILT_IN) {
            Some(own) => {
                let known = BUILT_IN_RECIPES.iter().find(|(known, _)| *known == own);
                let fault =
                    || field.error(unknown("recipe", own, &BUILT_IN_RECIPES.map(|(name, _)| name)));
                known.ok_or_else(fault)?.1.to_owned()
            }
            None => text_of(&context.file(field)?, name.as_ref())?,
        };
        FractureRecipe::parse(&text, name.as_ref())?;
        Ok(Self::of_text(name, text))
    }

    fn of_text(name: String, text: String) -> Self {
        Self { name, text, density: Matter::USUAL.density, toughness: 1.0 }
    }
}

impl Component for FiledFracture {
    fn read(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Self> {
        if field.text().is_ok() {
            return Self::of_file(field, context);
        }
        let table = field.table(&["pieces", "seed", "recipe", "density", "toughness"])?;
        let usual = match (table.get("recipe"), table.get("pieces").or(table.get("seed"))) {
            (Some(recipe), None) => Self::of_file(&recipe, context)?,
            (Some(_), Some(extra)) => return Err(extra.error("a `recipe` has its own")),
            (None, _) => {
                let pieces = table.require("pieces")?.integer(1.0..=MAX_PIECES as f64)? as usize;
                let seed = table.read("seed", Field::seed)?.unwrap_or(0);
                Self::of_text(Self::KEY.into(), FractureRecipe::voronoi_text(pieces, seed))
            }
        };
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
        to.text(&self.name);
        to.text(&self.text);
        to.put([self.density, self.toughness]);
        to.0
    }

    fn decode(bytes: &[u8]) -> Parsed<Self> {
        let mut from = Reader(bytes);
        Ok(Self {
            name: from.text()?,
            text: from.text()?,
            density: from.get()?,
            toughness: from.get()?,
        })
    }

    fn heap_bytes(&self) -> usize {
        self.name.len() + self.text.len()
    }
}
