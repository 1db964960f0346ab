//! Descriptions of keys. A reader checks a table against the same list that an editor's panel and the
//! JSON Schema are made from, so a key cannot be read without being described.

use std::ops::RangeInclusive;

/// What a key's value may be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Whatever its reader accepts.
    Any,
    /// `true` or `false`.
    Boolean,
    /// From the first to the second.
    Number(f64, f64),
    /// A whole number, from the first to the second.
    Integer(f64, f64),
    /// So many numbers, each from the second to the third.
    Numbers(usize, f64, f64),
    /// Any text.
    Text,
    /// An sRGB `#rrggbb`.
    Colour,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Text that names something.
    Name(Named),
    /// `[X, Y, Z]` in the world. Y counts from the ground if its table is `above_ground`.
    Point,
    /// `[X, Z]` on the ground.
    Place,
    /// `[X0, Z0, X1, Z1]` on the ground.
    Area,
    /// A longitude and a latitude, and perhaps a height.
    LonLat,
    /// Any number of values.
    List(&'static Shape),
    /// A list, or one value in place of a list of one.
    OneOrMore(&'static Shape),
    /// A table with any keys.
    Map(&'static Shape),
    /// A table with the keys of all these lists.
    Table(&'static [&'static [Key]]),
    /// Any one of these.
    Either(&'static [Shape]),
}

impl Shape {
    /// A number within a range.
    pub const fn number(range: RangeInclusive<f64>) -> Self {
        Self::Number(*range.start(), *range.end())
    }

    /// A whole number within a range.
    pub const fn integer(range: RangeInclusive<f64>) -> Self {
        Self::Integer(*range.start(), *range.end())
    }

    /// `count` numbers within a range.
    pub const fn numbers(count: usize, range: RangeInclusive<f64>) -> Self {
        Self::Numbers(count, *range.start(), *range.end())
    }

    /// The words of a table for [`Field::choice`](super::Field::choice).
    pub const fn words<T, const N: usize>(choices: &[(&'static str, T); N]) -> [&'static str; N] {
        let (mut words, mut index) = ([""; N], 0);
        while index < N {
            words[index] = choices[index].0;
            index += 1;
        }
        words
    }
}

/// What a [`Shape::Name`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Named {
    /// A model's file, or a built-in model.
    Model,
    /// A folder of maps, or a built-in material.
    Material,
    /// An image's file.
    Image,
    /// A biome's file, or a built-in biome.
    Biome,
    /// Any other file or folder.
    File,
    /// A weather.
    Weather,
    /// A data layer.
    DataLayer,
    /// A layer of the ground.
    GroundLayer,
    /// A species of plant.
    Species,
    /// A clip of the model of the same thing.
    Clip,
    /// A table of the top-level list with this key, by its `name`.
    Entry(&'static str),
}

/// One key of a table.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Key {
    /// As it is written.
    pub name: &'static str,
    /// What its value may be.
    pub shape: Shape,
    /// What it means, in a sentence or so.
    pub help: &'static str,
    /// A value for it, as TOML. It is empty if none is given.
    pub sample: &'static str,
    /// Whether leaving the key out is the same as giving it the sample.
    pub is_default: bool,
    /// Whether its table must have it.
    pub is_required: bool,
}

impl Key {
    /// An optional key with no sample.
    pub const fn new(name: &'static str, shape: Shape, help: &'static str) -> Self {
        Self { name, shape, help, sample: "", is_default: false, is_required: false }
    }

    /// Gives it a default.
    #[must_use]
    pub const fn or(self, sample: &'static str) -> Self {
        Self { sample, is_default: true, ..self }
    }

    /// Gives it a value to start from, which is not its default.
    #[must_use]
    pub const fn like(self, sample: &'static str) -> Self {
        Self { sample, ..self }
    }

    /// Makes it required, with a value to start from.
    #[must_use]
    pub const fn needs(self, sample: &'static str) -> Self {
        Self { sample, is_required: true, ..self }
    }

    /// The names of `N` keys.
    pub const fn names<const N: usize>(keys: &[Self]) -> [&'static str; N] {
        assert!(keys.len() == N);
        let (mut names, mut index) = ([""; N], 0);
        while index < N {
            names[index] = keys[index].name;
            index += 1;
        }
        names
    }
}

impl AsRef<str> for Key {
    fn as_ref(&self) -> &str {
        self.name
    }
}

/// A list of [`Key`]s, each as `"name": SHAPE => or|like|needs "SAMPLE", "help";`.
#[macro_export]
macro_rules! keys {
    ($($name:literal: $shape:expr => $usage:ident $sample:literal, $help:literal;)*) => {
        &[$($crate::fields::Key::new($name, $shape, $help).$usage($sample)),*]
    };
}
