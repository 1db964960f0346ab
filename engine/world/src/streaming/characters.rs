//! An animated object's share of a cell.

use std::sync::Arc;

use rainshadow_animation::{BodyPart, Garment, GarmentRecipe, Tattoo, TattooLook};
use rainshadow_asset::model::Model;
use rainshadow_core::codec::{Parsed, Reader, STRAY_INDEX, Writer};

use super::assets::Asset;
use crate::characters::{Character, Playing};

/// In memory, with its animator.
pub(super) const CHARACTER_BYTES: usize = 960;

/// Its assets are named by their places among the cell's needs.
#[derive(Clone)]
pub(super) struct StoredCharacter {
    pub playing: Playing,
    tattoos: Vec<(u32, BodyPart, TattooLook)>,
    garments: Vec<(u32, GarmentRecipe)>,
    is_cloth: bool,
}

/// Those beyond its own model.
pub(super) fn assets(character: &Character) -> impl Iterator<Item = Asset> {
    let meshes = character.garments.iter().map(|garment| Asset::Model(garment.mesh().clone()));
    meshes.chain(character.tattoos.iter().map(|tattoo| Asset::Texture(tattoo.image.clone())))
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

/// The garments that have been made, each with the address of its body, so that wearers share them.
#[derive(Clone, Default)]
pub(crate) struct Wardrobe(Vec<(Garment, Option<Model>)>);

fn is_same(a: &Model, b: &Model) -> bool {
    Arc::ptr_eq(a.data(), b.data())
}

impl Wardrobe {
    pub fn add(&mut self, character: &Character) {
        let body = Some(character.model()).filter(|_| !character.is_cloth);
        for garment in &character.garments {
            if self.find(garment.mesh(), garment.recipe(), body).is_none() {
                self.0.push((garment.clone(), body.cloned()));
            }
        }
    }

    fn find(&self, mesh: &Model, recipe: &GarmentRecipe, body: Option<&Model>) -> Option<Garment> {
        let suits = |(garment, wearer): &&(Garment, Option<Model>)| {
            let is_same_body = wearer
                .as_ref()
                .zip(body)
                .map_or(wearer.is_none() && body.is_none(), |(a, b)| is_same(a, b));
            is_same_body && is_same(garment.mesh(), mesh) && garment.recipe() == recipe
        };
        self.0.iter().find(suits).map(|(garment, _)| garment.clone())
    }
}

impl StoredCharacter {
    pub fn read(from: &mut Reader<'_>) -> Parsed<Self> {
        Ok(Self {
            playing: Playing::read(from)?,
            tattoos: from
                .each(|from| Ok((from.get()?, from.pick(&BodyPart::ALL)?.1, from.get()?)))?,
            garments: from.each(|from| Ok((from.get()?, GarmentRecipe::decode(from.bytes()?)?)))?,
            is_cloth: *from.pick(&[false, true])?,
        })
    }

    pub fn start(
        &self,
        model: &Model,
        needs: &[Asset],
        wardrobe: &mut Wardrobe,
    ) -> Parsed<Character> {
        let tattoo = |(image, part, look): &(u32, _, _)| match needs.get(*image as usize) {
            Some(Asset::Texture(image)) => {
                Ok(Tattoo { image: image.clone(), part: *part, look: *look })
            }
            _ => Err(STRAY_INDEX),
        };
        let body = Some(model).filter(|_| !self.is_cloth);
        let garment = |(mesh, recipe): &(u32, _)| {
            let mesh = needs.get(*mesh as usize).and_then(Asset::model).ok_or(STRAY_INDEX)?;
            let made = wardrobe
                .find(mesh, recipe, body)
                .map_or_else(|| Garment::new(mesh, recipe, body), Ok);
            made.map_err(|error| error.to_string())
        };
        let tattoos = self.tattoos.iter().map(tattoo).collect::<Result<_, _>>()?;
        let mut garments = self.garments.iter().map(garment).collect::<Parsed<Vec<_>>>()?;
        let character = match garments.pop_if(|_| self.is_cloth) {
            Some(garment) => Character::of_cloth(garment),
            None => self
                .playing
                .start(model)
                .and_then(|bare| Character { tattoos, garments, ..bare }.checked()),
        };
        character.inspect(|character| wardrobe.add(character)).map_err(|error| error.to_string())
    }
}
