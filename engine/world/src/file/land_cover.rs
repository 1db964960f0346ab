//! The `terrain.land_cover` key: which of a landscape's layers each class of a raster stands for.

use rainshadow_asset::import::raster::MaskRule;
use rainshadow_asset::mask::Mask;
use rainshadow_core::error::Result;
use rainshadow_core::fields::Field;

use crate::assets::{AssetCache, NamedRasters};

/// A landscape's layer that land cover can place. Any other class is grass.
struct CoverKind {
    layer: &'static str,
    /// The names of its classes hold one of these.
    words: &'static [&'static str],
    /// Its classes in each of [`LEGENDS`]. CORINE has both its codes and its raster's numbers.
    classes: [&'static [u16]; 3],
}

const LEGENDS: [(&str, usize); 3] = [("nlcd", 0), ("worldcover", 1), ("corine", 2)];

/// A name goes to the first that has a word of it.
const KINDS: [CoverKind; 7] = [
    CoverKind {
        layer: "town",
        words: &["developed", "urban", "built", "artificial", "industr"],
        classes: [&[22, 23, 24], &[50], &[1, 2, 3, 4, 5, 6, 111, 112, 121, 122, 123, 124]],
    },
    CoverKind {
        layer: "scrub",
        words: &["shrub", "scrub", "heath", "moor", "moss", "sparse"],
        classes: [&[51, 52, 72, 73, 74], &[20, 100], &[27, 28, 29, 32, 322, 323, 324, 333]],
    },
    CoverKind {
        layer: "forest",
        words: &["forest", "tree", "wood", "mangrove"],
        classes: [&[41, 42, 43, 90], &[10, 95], &[23, 24, 25, 311, 312, 313]],
    },
    CoverKind {
        layer: "fields",
        words: &["crop", "cultivated", "arable", "agricult"],
        classes: [
            &[82],
            &[40],
            &[
                12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 211, 212, 213, 221, 222, 223, 241, 242,
                243, 244,
            ],
        ],
    },
    CoverKind {
        layer: "bare",
        words: &["bare", "barren", "rock", "sand"],
        classes: [&[31], &[60], &[7, 8, 9, 30, 31, 33, 131, 132, 133, 331, 332, 334]],
    },
    CoverKind { layer: "ice", words: &["snow", "glacier"], classes: [&[12], &[70], &[34, 335]] },
    CoverKind {
        layer: "water",
        words: &["water", "ocean", "lake"],
        classes: [&[11], &[80], &[40, 41, 42, 43, 44, 511, 512, 521, 522, 523]],
    },
];

/// A mask for each layer that land cover can place, by that layer's name.
pub(super) fn read(field: &Field<'_>, assets: &AssetCache) -> Result<Vec<(&'static str, Mask)>> {
    let named = assets
        .rasters(field, &[&["band", "legend"][..], &KINDS.map(|kind| kind.layer)].concat())?;
    let get = |key| named.table.as_ref().and_then(|table| table.get(key));
    let legend = get("legend").map(|field| field.choice(&LEGENDS)).transpose()?;
    let mut classes = KINDS.each_ref().map(|kind| match legend {
        Some(legend) => Vec::from_iter(kind.classes[legend].iter().copied().map(f32::from)),
        None => classes_by_name(kind, &named),
    });
    // A class that the world file gives to a layer leaves any other.
    for (index, kind) in KINDS.iter().enumerate() {
        let Some(given) = get(kind.layer).map(|field| named.classes(&field)).transpose()? else {
            continue;
        };
        classes.iter_mut().for_each(|others| others.retain(|class| !given.contains(class)));
        classes[index] = given;
    }
    if named.rasters.is_empty() {
        return Ok(Vec::new());
    }
    if classes.iter().all(Vec::is_empty) {
        return Err(field.error(
            "its classes are not known; give a `legend`, or lists such as `forest = [4, 5]`",
        ));
    }
    let band = named.band()?;
    let masks = named.masks(field, &classes.map(|classes| (band, MaskRule::Classes(classes))))?;
    if masks.iter().all(|mask| mask.values.iter().all(|value| *value == 0)) {
        log::warn!(
            "{}",
            field.error("none of those classes lies on the terrain, so it is all grass")
        );
    }
    Ok(KINDS.iter().map(|kind| kind.layer).zip(masks).collect())
}

fn classes_by_name(kind: &CoverKind, named: &NamedRasters<'_>) -> Vec<f32> {
    let is_its = |name: &String| {
        let name = name.to_lowercase();
        let first = KINDS.iter().find(|kind| kind.words.iter().any(|word| name.contains(word)));
        first.is_some_and(|first| first.layer == kind.layer)
    };
    let numbered = named.categories().iter().enumerate();
    numbered.filter(|(_, name)| is_its(name)).map(|(number, _)| number as f32).collect()
}
