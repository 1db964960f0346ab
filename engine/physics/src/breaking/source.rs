//! How an object breaks, and getting its pieces ready on other threads.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock, OnceLock};

use glam::DVec3;
use rainshadow_core::error::{Error, Result, check_range};
use rainshadow_world::Model;
use rainshadow_world::registry::BuiltResults;
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashMap;

use super::prefab::Prefab;
use super::store::{FractureInputs, geometry_key};
use crate::body::{DENSITIES, Matter};
use crate::fracture::FractureRecipe;

pub const TOUGHNESSES: RangeInclusive<f64> = 0.01..=1000.0;
/// Of those that no broken object is using.
const SPARE_PREFABS: usize = 16;

/// Apart from the solver's threads, which a long cut would keep from the tick.
static CUTTERS: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads());
    builder
        .thread_name(|_| "rainshadow-fracture".into())
        .build()
        .expect("the system starts threads")
});

/// Lets an object break.
#[derive(Clone, Debug)]
#[must_use]
pub struct Breakable {
    pub(crate) recipe: FractureRecipe,
    pub(crate) density: f64,
    pub(crate) toughness: f64,
}

impl Breakable {
    /// Into the pieces of a recipe, of 500 kg/m³ and with a toughness of 1.
    pub fn new(recipe: FractureRecipe) -> Self {
        Self { recipe, density: Matter::USUAL.density, toughness: 1.0 }
    }

    /// Sets the pieces' density. Those of a dynamic body have that body's.
    pub fn density(self, density: f64) -> Self {
        Self { density, ..self }
    }

    /// Sets a factor, from 0.01 to 1,000, on the blow that it takes to free a piece.
    pub fn toughness(self, toughness: f64) -> Self {
        Self { toughness, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("density", self.density, DENSITIES)?;
        check_range("toughness", self.toughness, TOUGHNESSES)
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        (&self.recipe.text, self.density, self.toughness)
            == (&other.recipe.text, other.density, other.toughness)
    }
}

/// Pieces that are ready, or on their way.
#[derive(Clone, Default)]
pub struct PendingPrefab(Arc<OnceLock<std::result::Result<Arc<Prefab>, String>>>);

impl PendingPrefab {
    /// A tick waits for them, so that what breaks when does not depend on the machine.
    pub fn wait(&self) -> Result<Arc<Prefab>> {
        profiling::function_scope!();
        self.0.wait().clone().map_err(|cause| Error::argument("fracture", cause))
    }

    pub fn is_ready(&self) -> bool {
        self.0.get().is_some()
    }

    fn is_spare(&self) -> bool {
        let is_unused = |made: &std::result::Result<_, _>| {
            made.as_ref().is_ok_and(|made| Arc::strong_count(made) == 1)
        };
        Arc::strong_count(&self.0) == 1 && self.0.get().is_some_and(is_unused)
    }
}

/// The address of a model, its scale, and the text of a recipe.
type PrefabKey = (usize, [u64; 3], Arc<str>);

/// Objects of one model, scale and recipe share their pieces.
#[derive(Default)]
pub struct Prefabs {
    /// Each holds its model, so that no address is reused, and has the number of its latest request.
    entries: FxHashMap<PrefabKey, (Model, PendingPrefab, u64)>,
    requests: u64,
}

impl Prefabs {
    pub fn request(
        &mut self,
        model: &Model,
        scale: DVec3,
        recipe: &FractureRecipe,
        packed: &BuiltResults,
    ) -> PendingPrefab {
        let key = (
            Arc::as_ptr(model.data()) as usize,
            scale.to_array().map(f64::to_bits),
            recipe.text.clone(),
        );
        if !self.entries.contains_key(&key) {
            self.trim();
        }
        self.requests += 1;
        let (_, pending, latest) = self.entries.entry(key).or_insert_with(|| {
            let (pending, own, recipe) = (PendingPrefab::default(), model.clone(), recipe.clone());
            let (result, packed) = (pending.clone(), packed.clone());
            CUTTERS.spawn(move || {
                let inputs =
                    FractureInputs::new((own.clone(), geometry_key(&own)), scale, recipe.into());
                let made = inputs.fetch(&packed).map(|pieces| Prefab::new(&own, pieces).into());
                result.0.get_or_init(|| made.map_err(|error| error.to_string()));
            });
            (model.clone(), pending, 0)
        });
        *latest = self.requests;
        pending.clone()
    }

    fn trim(&mut self) {
        let spare = self.entries.values().filter(|(_, pending, _)| pending.is_spare());
        let mut ages = Vec::from_iter(spare.map(|(.., latest)| *latest));
        ages.sort_unstable();
        if let Some(oldest_kept) = ages.iter().rev().nth(SPARE_PREFABS - 1) {
            self.entries
                .retain(|_, (_, pending, latest)| *latest >= *oldest_kept || !pending.is_spare());
        }
    }
}
