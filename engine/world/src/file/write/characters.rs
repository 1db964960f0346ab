//! The keys of an animated object.

use rainshadow_animation::{BodyPart, Tattoo};
use rainshadow_core::error::Result;
use toml_edit::{Array, InlineTable, Table, Value, value};

use super::SavedAssets;
use crate::characters::{Character, Playing};

/// Through its shortest decimal, so that 0.1 is not written as 0.10000000149011612.
fn number(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

/// A name, if that finds the `index`th of `names`, or else the index.
fn label<'a>(mut names: impl Iterator<Item = &'a str> + Clone, index: u32) -> Option<&'a str> {
    let name = names
        .clone()
        .nth(index as usize)
        .filter(|name| !name.is_empty() && !name.contains(char::is_control))?;
    (names.by_ref().filter(|other| *other == name).count() == 1).then_some(name)
}

/// Adds the keys in which `now` differs from `was`. `seconds` is the time of the objects, so that a clip
/// goes on from where it is.
pub(super) fn change(
    table: &mut Table,
    (now, was): (&Character, Option<&Character>),
    seconds: f64,
    assets: &mut SavedAssets<'_>,
) -> Result<()> {
    let [same_motion, same_tattoos, same_garments] = was
        .map_or([false, now.tattoos.is_empty(), now.garments.is_empty()], |was| now.likeness(was));
    if now.is_cloth {
        if !same_garments {
            table["cloth"] = value(assets.garment(&now.garments[0])?);
        }
        return Ok(());
    }
    if !same_motion {
        let (Playing { clip, morphs, feet }, mut animation) =
            (Playing::of(now), InlineTable::new());
        if let Some((clip, start, rate)) = clip {
            let clips = Vec::from_iter(now.animator.clips());
            let name = label(clips.iter().map(|(name, _)| *name), clip);
            let start =
                (start + seconds * rate).rem_euclid(clips[clip as usize].1.max(1e-6).into());
            animation.insert("clip", name.map_or(i64::from(clip).into(), Value::from));
            animation.extend([("start", start), ("speed", rate)]);
        }
        animation.insert("feet", Array::from_iter(feet).into());
        table["animation"] = value(animation);
        let names = Vec::from_iter(now.animator.morphs());
        let entry = |(morph, weight): (u32, f32)| {
            (
                label(names.iter().copied(), morph).map_or(morph.to_string(), str::to_owned),
                number(weight),
            )
        };
        table["morphs"] = value(InlineTable::from_iter(morphs.into_iter().map(entry)));
    }
    if !same_tattoos {
        table["tattoos"] =
            value(now.tattoos.iter().map(|at| tattoo(at, assets)).collect::<Result<Array>>()?);
    }
    if !same_garments {
        table["garments"] =
            value(now.garments.iter().map(|at| assets.garment(at)).collect::<Result<Array>>()?);
    }
    Ok(())
}

fn tattoo(
    Tattoo { image, part, look }: &Tattoo,
    assets: &mut SavedAssets<'_>,
) -> Result<InlineTable> {
    let numbers =
        |values: &[f32]| Value::from(Array::from_iter(values.iter().copied().map(number)));
    Ok(InlineTable::from_iter([
        ("image", Value::from(assets.texture(image)?)),
        ("part", BodyPart::ALL[*part as usize].0.into()),
        ("position", numbers(&look.centre.to_array())),
        ("size", numbers(&look.size.to_array())),
        ("rotation", number(look.degrees).into()),
        ("tint", numbers(&look.tint.to_array())),
        ("opacity", number(look.opacity).into()),
    ]))
}
