//! Reading a recipe from TOML.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::DVec3;
use rainshadow_core::error::{Result, unknown};
use rainshadow_core::fields::{Field, Table};
use rainshadow_core::geometry::Bounds;

use super::{Action, FractureRecipe, Inner, MAX_PIECES, PieceMaterial, Step};
use crate::plane::Plane;

const FORMAT: i64 = 1;
/// Of steps, each of which has a bit in a `u64`, and of the planes in one.
const MAX_ITEMS: usize = 64;
const MAX_LEVELS: usize = 8;
const PLACE: RangeInclusive<f64> = -1e6..=1e6;
const SIZE: RangeInclusive<f64> = 1e-4..=1e6;
const COUNT: RangeInclusive<f64> = 1.0..=MAX_PIECES as f64;

type ReadAction = fn(&Table<'_>) -> Result<Action>;

/// A step's own keys, and what reads them. Clustering is no action, as it comes after them all.
type StepKind = Option<(&'static [&'static str], ReadAction)>;

const STEPS: [(&str, StepKind); 7] = [
    ("voronoi", Some((&["pieces"], |step| Ok(Action::Voronoi { pieces: pieces(step)? })))),
    ("planes", Some((&["planes"], planes))),
    ("bricks", Some((&["size", "stagger"], bricks))),
    ("planks", Some((&["size", "stagger"], planks))),
    ("parts", Some((&[], |_| Ok(Action::Parts)))),
    ("inner", Some((&["material", "colour", "roughness", "tile"], inner))),
    ("cluster", None),
];

pub fn recipe(root: &Field<'_>, path: &Path) -> Result<FractureRecipe> {
    // First, since a later format may have keys that this one lacks.
    let format = Table(root.clone()).require("format")?;
    if format.integer(1.0..=1e9)? != FORMAT {
        return Err(format.error(format!("this release reads recipes up to format {FORMAT}")));
    }
    let file = root.table(&["format", "seed", "thickness", "steps"])?;
    let mut recipe = FractureRecipe::empty(path);
    recipe.seed = file.read("seed", Field::seed)?.unwrap_or(recipe.seed);
    recipe.thickness = file.number("thickness", 0.0..=1e3)?.unwrap_or(recipe.thickness);
    let mut names = Vec::new();
    for field in few(&file.require("steps")?)? {
        if !recipe.levels.is_empty() {
            return Err(field.error("no step may come after `cluster`"));
        }
        let Some((keys, action)) = Table(field.clone()).require("do")?.choice(&STEPS)? else {
            recipe.levels = levels(&field.table(&["do", "clusters"])?.require("clusters")?)?;
            continue;
        };
        let step = field.table(&[&["do", "name", "from", "materials", "within"], keys].concat())?;
        let earlier = each(&step, "from", |from| {
            let name = from.text()?;
            let known = Vec::from_iter(names.iter().flatten().copied());
            let number = names.iter().position(|known| *known == Some(name));
            number.ok_or_else(|| from.error(unknown("earlier step", name, &known)))
        })?;
        let name = step.read("name", Field::text)?;
        if name.is_some() && names.contains(&name) {
            return Err(step.require("name")?.error("an earlier step has this name"));
        }
        names.push(name);
        recipe.steps.push(Step {
            action: action(&step)?,
            from: earlier.iter().fold(0, |bits, number| bits | (1 << number)),
            materials: each(&step, "materials", submesh)?,
            within: step.read("within", corners)?,
            line: field.line(),
        });
    }
    Ok(recipe)
}

fn pieces(step: &Table<'_>) -> Result<usize> {
    Ok(step.require("pieces")?.integer(COUNT)? as usize)
}

fn planes(step: &Table<'_>) -> Result<Action> {
    let plane = |field: &Field<'_>| {
        let table = field.table(&["point", "normal"])?;
        let normal = table.require("normal")?;
        let unit =
            point(&normal)?.try_normalize().ok_or_else(|| normal.error("it has no length"))?;
        Ok(Plane::through(point(&table.require("point")?)?, unit))
    };
    few(&step.require("planes")?)?.iter().map(plane).collect::<Result<_>>().map(Action::Planes)
}

fn bricks(step: &Table<'_>) -> Result<Action> {
    Ok(Action::Bricks { size: step.require("size")?.numbers(SIZE)?, stagger: stagger(step)? })
}

fn planks(step: &Table<'_>) -> Result<Action> {
    let size = step.read("size", |size| size.numbers(SIZE))?.unwrap_or([2.5, 0.25]);
    Ok(Action::Planks { size, stagger: stagger(step)? })
}

fn stagger(step: &Table<'_>) -> Result<f64> {
    Ok(step.number("stagger", 0.0..=0.9)?.unwrap_or(0.5))
}

fn inner(step: &Table<'_>) -> Result<Action> {
    let roughness = step.number("roughness", 0.0..=1.0)?;
    let material = match (step.read("material", submesh)?, step.read("colour", Field::colour)?) {
        (submesh, None) if roughness.is_none() => submesh.map(PieceMaterial::Model),
        (None, Some(colour)) => {
            Some(PieceMaterial::Plain { colour, roughness: roughness.unwrap_or(1.0) as f32 })
        }
        _ => return Err(step.error("expected a `material`, or a `colour` with any `roughness`")),
    };
    let tile = step.number("tile", SIZE)?.map_or(Inner::default().tile, |tile| tile as f32);
    Ok(Action::Inner(Inner { material, tile }))
}

fn levels(field: &Field<'_>) -> Result<Vec<usize>> {
    let count = |field: &Field<'_>| Ok(field.integer(COUNT)? as usize);
    let counts = field.one_or_more().iter().map(count).collect::<Result<Vec<_>>>()?;
    if !counts.is_sorted_by(|a, b| a < b) || !(1..=MAX_LEVELS).contains(&counts.len()) {
        let cause = format!("expected 1 to {MAX_LEVELS} counts, each more than the last");
        return Err(field.error(cause));
    }
    Ok(counts)
}

fn submesh(field: &Field<'_>) -> Result<u32> {
    Ok(field.integer(0.0..=1e6)? as u32)
}

fn point(field: &Field<'_>) -> Result<DVec3> {
    field.numbers(PLACE).map(DVec3::from)
}

fn corners(field: &Field<'_>) -> Result<Bounds> {
    match &field.list()?[..] {
        [one, other] => Ok(Bounds::of_point(point(one)?).union(Bounds::of_point(point(other)?))),
        _ => Err(field.error("expected two corners, as in [[0, 0, 0], [1, 2, 1]]")),
    }
}

fn few<'a>(list: &Field<'a>) -> Result<Vec<Field<'a>>> {
    let items = Some(list.list()?).filter(|items| (1..=MAX_ITEMS).contains(&items.len()));
    items.ok_or_else(|| list.error(format!("expected 1 to {MAX_ITEMS} of them")))
}

/// The one or more values of a key, or none if it is absent.
fn each<T>(step: &Table<'_>, key: &str, read: impl Fn(&Field<'_>) -> Result<T>) -> Result<Vec<T>> {
    step.get(key).map(|field| field.one_or_more()).unwrap_or_default().iter().map(read).collect()
}
