//! An object's `animation`, `morphs`, `tattoos`, `garments` and `cloth`.

use glam::Vec3;
use rainshadow_animation::{
    Animator, BodyPart, MORPH_WEIGHTS, Motion, NameOrIndex, RATES, STARTS, Tattoo,
};
use rainshadow_asset::model::Model;
use rainshadow_asset::texture::srgb_to_linear;
use rainshadow_core::error::Result;
use rainshadow_core::fields::{BUILT_IN, Field};

use crate::characters::{Character, MAX_GARMENTS, set_usual_feet};
use crate::keys::things::{ANIMATION, TATTOO};
use crate::registry::ReadContext;

pub(super) const KEYS: [&str; 5] = ["animation", "morphs", "tattoos", "garments", "cloth"];

/// An object that is nothing but cloth.
pub(super) fn read_cloth(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Character> {
    Character::of_cloth(context.assets.garment(field, None)?).map_err(|error| field.cause(error))
}

/// `get` gives an object's keys, and `named` is the one that names its `model`. It is `None` for an
/// object that stands still. `animation.from` is the one that a change leaves in place.
pub(super) fn read<'a>(
    get: impl Fn(&str) -> Option<Field<'a>>,
    (model, named): (&Model, &Field<'_>),
    context: &mut ReadContext<'_>,
) -> Result<Option<Character>> {
    let [animation, morphs, tattoos, garments, _] = KEYS.map(&get);
    let Some(first) = [&animation, &morphs, &tattoos, &garments].into_iter().flatten().next()
    else {
        return Ok(None);
    };
    // A name or a number alone is the clip.
    let short = animation.clone().filter(|field| field.is_number() || field.text().is_ok());
    let table = animation
        .as_ref()
        .filter(|_| short.is_none())
        .map(|field| field.table(ANIMATION))
        .transpose()?;
    let key = |key| table.as_ref().and_then(|table| table.get(key));
    let model = match key("from").or_else(|| get("animation.from")) {
        Some(from) => context.assets.with_clips(model, named, &from)?,
        None => model.clone(),
    };
    let mut animator = Animator::new(&model).map_err(|error| first.cause(error))?;
    if let Some(clip) = short.or(key("clip")) {
        let number = |name, range, usual| key(name).map_or(Ok(usual), |field| field.number(range));
        let motion = Motion::clip(name_or_index(&clip)?).start(number("start", STARTS, 0.0)?);
        animator
            .play(motion.rate(number("speed", RATES, 1.0)?))
            .map_err(|error| clip.cause(error))?;
    } else if let Some(stray) = key("start").or(key("speed")) {
        return Err(stray.error("it needs a `clip`"));
    }
    match key("feet") {
        Some(feet) => {
            let names = feet.one_or_more().iter().map(Field::text).collect::<Result<Vec<_>>>()?;
            animator.set_feet(&names).map_err(|error| feet.cause(error))?;
        }
        None => set_usual_feet(&mut animator),
    }
    for (name, weight) in morphs.map(|field| field.entries()).transpose()?.unwrap_or_default() {
        animator
            .set_morph(name, weight.number(MORPH_WEIGHTS)? as f32)
            .map_err(|error| weight.cause(error))?;
    }

    let mut character = Character::new(animator);
    for field in tattoos.iter().flat_map(Field::one_or_more) {
        character.tattoos.push(tattoo(&field, context)?);
        character = character.checked().map_err(|error| field.cause(error))?;
    }
    for field in garments.iter().flat_map(Field::one_or_more).take(MAX_GARMENTS + 1) {
        let garment = context.assets.garment(&field, Some(character.model()))?;
        character.garments.push(garment);
        character = character.checked().map_err(|error| field.cause(error))?;
    }
    Ok(Some(character))
}

fn name_or_index(field: &Field<'_>) -> Result<NameOrIndex> {
    Ok(if field.is_number() {
        (field.integer(0.0..=1e9)? as usize).into()
    } else {
        field.text()?.into()
    })
}

fn tattoo(field: &Field<'_>, context: &mut ReadContext<'_>) -> Result<Tattoo> {
    let table = field.table(TATTOO)?;
    let image = table.require("image")?;
    let image = match image.text()?.strip_prefix(BUILT_IN) {
        Some(name) => Tattoo::built_in_image(name).map_err(|error| image.cause(error))?,
        None => context.texture(&image)?,
    };
    let part = table.read("part", |field| field.choice(&BodyPart::ALL))?;
    let mut tattoo = Tattoo::new(image, part.unwrap_or(BodyPart::Torso));
    if let Some([round, down]) = table.read("position", |field| field.numbers(-100.0..=100.0))? {
        tattoo = tattoo.at(round as f32, down as f32);
    }
    if let Some(size) = table.get("size") {
        let [width, height] = size.pair(-100.0..=100.0)?.map(|side| side as f32);
        tattoo = if size.is_number() { tattoo.width(width) } else { tattoo.size(width, height) };
    }
    let tint = table.read("tint", |field| match field.text() {
        Ok(_) => field.colour().map(|colour| colour.map(srgb_to_linear)),
        Err(_) => field.numbers(0.0..=1.0).map(|colour| colour.map(|part| part as f32)),
    })?;
    Ok(tattoo
        .tint(tint.map_or(Vec3::ONE, Vec3::from))
        .rotation(table.number("rotation", -1e6..=1e6)?.unwrap_or(0.0) as f32)
        .opacity(table.number("opacity", 0.0..=1.0)?.unwrap_or(1.0) as f32))
}
