//! Reading a recipe from TOML.

use std::ops::RangeInclusive;
use std::path::Path;

use glam::{DVec3, DVec4, Vec3};
use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table, document};

use super::paint::{Brush, Ink};
use super::{Fabric, GarmentMap, GarmentRecipe, Lined, Stroke};

const FORMAT: i64 = 1;
const MAX_LEVELS: usize = 4;
const MAX_STEPS: usize = 256;
const MAX_DABS: usize = 4096;
const PLACE: RangeInclusive<f64> = -1e6..=1e6;
const LENGTH: RangeInclusive<f64> = 0.0..=1e6;
const BRUSHES: [&str; 3] = ["gradient", "channel", "dabs"];

#[derive(Clone, Copy, PartialEq)]
enum StepKind {
    Weld,
    Remesh,
    Transfer,
    Pin,
    Paint(GarmentMap),
}

const STEPS: [(&str, StepKind); 7] = [
    ("weld", StepKind::Weld),
    ("remesh", StepKind::Remesh),
    ("transfer", StepKind::Transfer),
    ("pin", StepKind::Pin),
    ("max_distance", StepKind::Paint(GarmentMap::MaxDistance)),
    ("backstop", StepKind::Paint(GarmentMap::Backstop)),
    ("bending", StepKind::Paint(GarmentMap::Bending)),
];

pub fn recipe(text: &str, path: &Path) -> Result<GarmentRecipe> {
    let node = document::parse(text, path)?;
    let root = Field::root(&node, path);
    // First, since a later format may have keys that this one lacks.
    let format = Table(root.clone()).require("format")?;
    if format.integer(1.0..=1e9)? != FORMAT {
        return Err(format.error(format!("this release reads recipes up to format {FORMAT}")));
    }
    let file = root.table(&["format", "mesh", "density", "thickness", "substeps", "steps"])?;
    let mut recipe = GarmentRecipe {
        path: path.to_owned(),
        text: text.to_owned(),
        mesh: file.require("mesh")?.file_name()?,
        fabric: Fabric {
            density: file.number("density", 0.01..=100.0)?.unwrap_or(0.3) as f32,
            thickness: file.number("thickness", LENGTH)?.unwrap_or(0.0) as f32,
            rate: 60.0 * file.read("substeps", |it| it.integer(4.0..=60.0))?.unwrap_or(11) as f32,
        },
        weld: 0.0,
        parts: Vec::new(),
        spacings: Vec::new(),
        snug: None,
        ignored: Vec::new(),
        strokes: Vec::new(),
    };
    let mut taken = Vec::new();
    for step in at_most(MAX_STEPS, &file.require("steps")?)? {
        let kind = Table(step.clone()).require("do")?.choice(&STEPS)?;
        if taken.contains(&kind) && !matches!(kind, StepKind::Pin | StepKind::Paint(_)) {
            return Err(step.error("a recipe may take this step only once"));
        }
        taken.push(kind);
        read_step(kind, &step, &mut recipe)?;
    }
    Ok(recipe)
}

fn read_step(kind: StepKind, step: &Field<'_>, recipe: &mut GarmentRecipe) -> Result<()> {
    match kind {
        StepKind::Weld => {
            let step = step.table(&["do", "distance", "parts"])?;
            recipe.weld = step.number("distance", LENGTH)?.unwrap_or(0.0) as f32;
            recipe.parts = each(&step, "parts", |part| Ok(part.integer(0.0..=1e6)? as usize))?;
        }
        StepKind::Remesh => {
            let step = step.table(&["do", "spacing"])?;
            let field = step.require("spacing")?;
            recipe.spacings = each(&step, "spacing", |at| Ok(at.number(1e-6..=1e6)? as f32))?;
            let grows = recipe.spacings.is_sorted_by(|finer, coarser| finer.0 < coarser.0);
            if !grows || !(1..=MAX_LEVELS).contains(&recipe.spacings.len()) {
                let cause = format!("expected 1 to {MAX_LEVELS} lengths, each more than the last");
                return Err(field.error(cause));
            }
        }
        StepKind::Transfer => {
            let step = step.table(&["do", "snug", "ignore"])?;
            recipe.snug = step.number("snug", LENGTH)?.map(|snug| snug as f32);
            recipe.ignored = each(&step, "ignore", |name| Ok(name.text()?.to_owned()))?;
        }
        StepKind::Pin => {
            let table = step.table(&[&["do", "within"][..], &BRUSHES].concat())?;
            recipe.strokes.push((stroke(Ink::Pin, &table)?, step.line()));
        }
        StepKind::Paint(map) => {
            let table = step.table(&[&["do", "within", "value"][..], &BRUSHES].concat())?;
            let value = table.require("value")?;
            let [from, to] =
                value.pair(if map == GarmentMap::Bending { 0.0..=1.0 } else { LENGTH })?;
            let ink = match value.is_number() {
                true => Ink::Value(map, to as f32),
                false => Ink::Ramp(map, [from as f32, to as f32]),
            };
            let stroke = stroke(ink, &table)?;
            if matches!((ink, &stroke.brush), (Ink::Ramp(..), Brush::Everywhere)) {
                return Err(value.error("two values need a `gradient`, a `channel` or `dabs`"));
            }
            recipe.strokes.push((stroke, step.line()));
        }
    }
    Ok(())
}

fn stroke(ink: Ink, step: &Table<'_>) -> Result<Stroke> {
    let brush = match BRUSHES.map(|key| step.get(key)) {
        [None, None, None] => Brush::Everywhere,
        [Some(gradient), None, None] => {
            let [from, to] = two_points(&gradient)?;
            if from.distance_squared(to) < 1e-12 {
                return Err(gradient.error("its two points are the same"));
            }
            Brush::Gradient([from, to])
        }
        [None, Some(channel), None] => Brush::Channel(channel.choice(&[
            ("red", 0),
            ("green", 1),
            ("blue", 2),
            ("alpha", 3),
        ])?),
        [None, None, Some(dabs)] => {
            let dab = |field: &Field<'_>| match DVec4::from(field.numbers(PLACE)?) {
                dab if dab.w >= 1e-6 => Ok(dab.as_vec4()),
                _ => Err(field.error("expected [X, Y, Z, RADIUS], with a radius above zero")),
            };
            Brush::Dabs(at_most(MAX_DABS, &dabs)?.iter().map(dab).collect::<Result<_>>()?)
        }
        _ => return Err(step.error("a step has only one of `gradient`, `channel` and `dabs`")),
    };
    let [one, other] = step.read("within", two_points)?.unwrap_or([Vec3::MIN, Vec3::MAX]);
    Ok(Stroke { ink, brush, within: [one.min(other), one.max(other)] })
}

fn two_points(field: &Field<'_>) -> Result<[Vec3; 2]> {
    let point = |field: &Field<'_>| field.numbers(PLACE).map(|at| DVec3::from(at).as_vec3());
    match &field.list()?[..] {
        [one, other] => Ok([point(one)?, point(other)?]),
        _ => Err(field.error("expected two points, as in [[0, 1, 0], [0, 0, 0]]")),
    }
}

fn at_most<'a>(limit: usize, list: &Field<'a>) -> Result<Vec<Field<'a>>> {
    let items = list.list()?;
    if items.len() > limit { Err(list.error(format!("the limit is {limit}"))) } else { Ok(items) }
}

/// The one or more values of a key, or none if it is absent.
fn each<T>(
    step: &Table<'_>,
    key: &str,
    read: impl Fn(&Field<'_>) -> Result<T>,
) -> Result<Vec<Lined<T>>> {
    let items = step.get(key).map(|field| field.one_or_more()).unwrap_or_default();
    items.iter().map(|item| Ok((read(item)?, item.line()))).collect()
}
