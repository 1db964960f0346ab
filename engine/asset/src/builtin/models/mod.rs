//! The built-in models.

mod buildings;
mod furniture;
mod herbs;
mod houses;
pub(super) mod kit;
mod props;
mod roadside;
mod rocks;
mod structures;
mod trees;

use rainshadow_core::error::{Error, Result, unknown};
use rainshadow_core::progress::Progress;

use super::characters::{self, outfits, rigged};
use crate::model::Model;
use kit::assemble;
use trees::{rosette, tree};

type ModelGenerator = fn(&Progress) -> Result<Model>;

const MODELS: &[(&str, ModelGenerator)] = &[
    ("oak", |progress| tree(trees::OAK, progress)),
    ("beech", |progress| tree(trees::BEECH, progress)),
    ("oak-young", |progress| tree(trees::OAK.young(), progress)),
    ("oak-old", |progress| tree(trees::OAK.old(), progress)),
    ("beech-young", |progress| tree(trees::BEECH.young(), progress)),
    ("beech-old", |progress| tree(trees::BEECH.old(), progress)),
    ("birch-young", |progress| tree(trees::BIRCH.young(), progress)),
    ("spruce-young", |progress| tree(trees::SPRUCE.young(), progress)),
    ("spruce-old", |progress| tree(trees::SPRUCE.old(), progress)),
    ("pine-young", |progress| tree(trees::PINE.young(), progress)),
    ("pine-old", |progress| tree(trees::PINE.old(), progress)),
    ("willow-young", |progress| tree(trees::WILLOW.young(), progress)),
    ("poplar-young", |progress| tree(trees::POPLAR.young(), progress)),
    ("apple-young", |progress| tree(trees::APPLE.young(), progress)),
    ("kapok-young", |progress| tree(trees::KAPOK.young(), progress)),
    ("apple", |progress| tree(trees::APPLE, progress)),
    ("bramble", |progress| tree(trees::BRAMBLE, progress)),
    ("poplar", |progress| tree(trees::POPLAR, progress)),
    ("birch", |progress| tree(trees::BIRCH, progress)),
    ("willow", |progress| tree(trees::WILLOW, progress)),
    ("kapok", |progress| tree(trees::KAPOK, progress)),
    ("spruce", |progress| tree(trees::SPRUCE, progress)),
    ("snowy-spruce", |progress| tree(trees::SNOWY_SPRUCE, progress)),
    ("pine", |progress| tree(trees::PINE, progress)),
    ("dead-tree", |progress| tree(trees::DEAD_TREE, progress)),
    ("bush", |progress| tree(trees::BUSH, progress)),
    ("sagebrush", |progress| tree(trees::SAGEBRUSH, progress)),
    ("palm", |progress| rosette(10.0, 4.2, 24, progress)),
    ("fern", |progress| rosette(0.0, 0.95, 11, progress)),
    ("grass", |_| herbs::grass()),
    ("tussock", |_| herbs::tussock()),
    ("dock", |_| herbs::dock()),
    ("flowers", |_| herbs::flowers()),
    ("reeds", |_| herbs::reeds()),
    ("cactus", |_| herbs::cactus()),
    ("wheat", |_| herbs::wheat()),
    ("rock", rocks::rock),
    ("outcrop", rocks::outcrop),
    ("scree", rocks::scree),
    ("log", rocks::log),
    ("stump", rocks::stump),
    ("thatched-house", |progress| houses::house(houses::THATCHED, progress)),
    ("townhouse", |progress| houses::house(houses::TOWNHOUSE, progress)),
    ("inn", |progress| houses::house(houses::INN, progress)),
    ("red-stall", |progress| props::stall(0x8c2c20, progress)),
    ("blue-stall", |progress| props::stall(0x304c72, progress)),
    ("barrels", props::barrels),
    ("sacks", props::sacks),
    ("bunting", |_| props::bunting()),
    ("cart", props::cart),
    ("well", props::well),
    ("haystack", props::haystack),
    ("woodpile", props::woodpile),
    ("flagpole", props::flagpole),
    ("clothesline", props::clothesline),
    ("hedge", props::hedge),
    ("wall", structures::wall),
    ("ruin", structures::ruin),
    ("bridge", structures::bridge),
    ("jetty", structures::jetty),
    ("boat", structures::boat),
    ("cottage", buildings::cottage),
    ("farmhouse", buildings::farmhouse),
    ("chapel", buildings::chapel),
    ("barn", buildings::barn),
    ("fence", roadside::fence),
    ("signpost", roadside::signpost),
    ("lamp-post", |_| roadside::lamp_post()),
    ("person", |_| rigged(outfits::person().rig("person"))),
    ("farmer", |_| rigged(outfits::farmer().rig("farmer"))),
    ("merchant", |_| rigged(outfits::merchant().rig("merchant"))),
    ("maid", |_| rigged(outfits::maid().rig("maid"))),
    ("hunter", |_| rigged(outfits::hunter().rig("hunter"))),
    ("deer", |_| rigged(characters::deer())),
    ("cloak", |_| assemble([characters::cloak()])),
    ("flag", |_| assemble([characters::flag()])),
    ("washing", |_| assemble([characters::washing()])),
];

pub fn model_names() -> impl Iterator<Item = &'static str> {
    MODELS.iter().map(|(name, _)| *name)
}

pub fn model(name: &str, progress: &Progress) -> Result<Model> {
    let Some((_, recipe)) = MODELS.iter().find(|(known, _)| *known == name) else {
        let names: Vec<_> = MODELS.iter().map(|(name, _)| *name).collect();
        return Err(Error::argument("model", unknown("built-in model", name, &names)));
    };
    recipe(progress)
}
