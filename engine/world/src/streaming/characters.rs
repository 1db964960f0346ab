//! An animated object's share of a cell.

use rainshadow_animation::{BodyPart, Tattoo, TattooLook};
use rainshadow_asset::model::Model;
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};

use super::assets::Asset;
use super::wardrobe::Pattern;
use super::{CellStore, UnitId};
use crate::characters::{Character, Playing};

/// In memory, with its animator.
const CHARACTER_BYTES: usize = 960;

/// Its assets are named by their places among the cell's needs.
#[derive(Clone)]
pub(super) struct StoredCharacter {
    playing: Playing,
    tattoos: Vec<(u32, BodyPart, TattooLook)>,
    /// Each one's mesh, and its encoded recipe.
    garments: Vec<(u32, Vec<u8>)>,
    is_cloth: bool,
}

/// Those beyond its own model.
pub(super) fn assets(character: &Character) -> impl Iterator<Item = Asset> {
    let meshes = character.garments.iter().map(|garment| Asset::Model(garment.mesh().clone()));
    meshes.chain(character.tattoos.iter().map(|tattoo| Asset::Texture(tattoo.image.clone())))
}

/// Those that its cell needs at full detail: what it wears, and the body that this is fitted to.
pub(super) fn whole_assets(character: &Character) -> impl Iterator<Item = Asset> {
    let has_dressed_body = character.is_dressed() && !character.is_cloth;
    assets(character).chain(has_dressed_body.then(|| Asset::Model(character.model().clone())))
}

/// Apart from its assets. It covers the recipes, as it also bounds what a cell may unpack to.
pub(super) fn bytes(character: &Character) -> usize {
    let recipes = character.garments.iter().map(|garment| garment.recipe().encode().len());
    CHARACTER_BYTES + size_of_val(&character.tattoos[..]) + recipes.sum::<usize>()
}

pub(super) fn write(to: &mut Writer, character: &Character, place: impl Fn(Asset) -> u32) {
    Playing::of(character).write(to);
    to.each(&character.tattoos, |to, tattoo| {
        to.put([place(Asset::Texture(tattoo.image.clone())), tattoo.part as u32]);
        to.put(tattoo.look);
    });
    to.each(&character.garments, |to, garment| {
        to.put(place(Asset::Model(garment.mesh().clone())));
        to.list(&garment.recipe().encode());
    });
    to.put(u32::from(character.is_cloth));
}

impl StoredCharacter {
    pub fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        Ok(Self {
            playing: Playing::read(from)?,
            tattoos: from
                .each(|from| Ok((from.get()?, from.pick(&BodyPart::ALL)?.1, from.get()?)))?,
            garments: from.each(|from| Ok((from.get()?, from.bytes()?.into())))?,
            is_cloth: *from.pick(&[false, true])?,
        })
    }

    /// `need` gives the asset at a place among the needs of `cell`.
    pub fn start(
        &self,
        model: &Model,
        (store, cell): (&CellStore, UnitId),
        need: impl Fn(u32) -> Parsed<Asset>,
    ) -> Parsed<Character> {
        let tattoo = |(image, part, look): &(u32, _, _)| match need(*image)? {
            Asset::Texture(image) => Ok(Tattoo { image, part: *part, look: *look }),
            _ => Err(STRAY_INDEX.into()),
        };
        let body = Some(model).filter(|_| !self.is_cloth);
        let garment = |(place, recipe): &(u32, Vec<u8>)| {
            let unit = store.index.unit(cell).needs.get(*place as usize).ok_or(STRAY_INDEX)?;
            let pattern = Pattern { mesh: store.index.finest(*unit), recipe: recipe.clone() };
            let mesh = || Ok(need(*place)?.model().ok_or(STRAY_INDEX)?.clone());
            store.wardrobe.garment(&pattern, body, mesh)
        };
        let tattoos = self.tattoos.iter().map(tattoo).collect::<Parsed<_>>()?;
        let mut garments = self.garments.iter().map(garment).collect::<Parsed<Vec<_>>>()?;
        let character = match garments.pop_if(|_| self.is_cloth) {
            Some(garment) => Character::of_cloth(garment),
            None => self
                .playing
                .start(model)
                .and_then(|bare| Character { tattoos, garments, ..bare }.checked()),
        };
        character.map_err(|error| error.to_string())
    }
}
