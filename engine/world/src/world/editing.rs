//! The seam for `rainshadow-edit`, which holds a world's files as text and has the world follow that.

use rainshadow_asset::model::Model;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rainshadow_core::error::Result;
use rainshadow_core::id::ThingId;

use super::World;
use super::open::OpenRequest;
use crate::assets::{EditedText, FileVersions};
use crate::file::description::{Description, describe};
use crate::file::{self, WorldSource};

/// Opens a world again, on any thread, from texts that stand in for some of its files.
pub struct Rereader(OpenRequest);

/// What came of that.
pub struct Reading {
    world: Result<World>,
    versions: FileVersions,
    edited: Vec<PathBuf>,
}

impl Rereader {
    /// `main` is the world file's path, which need not exist if it is among the `texts`.
    pub fn read(self, main: &Path, texts: BTreeMap<PathBuf, String>) -> Reading {
        let Self(mut request) = self;
        let edited = Vec::from_iter(texts.keys().cloned());
        let texts = texts.into_iter().map(|(path, text)| {
            let mut hasher = DefaultHasher::new();
            text.hash(&mut hasher);
            (path, EditedText { text: text.into(), hash: hasher.finish() })
        });
        Arc::make_mut(&mut request.options.memory).edited = texts.collect();
        request.path = main.into();
        let (mut world, versions) = request.open();
        if let Ok(World { provenance, .. }) = &mut world {
            // The texts may be large, and are given again each time.
            for request in provenance.request.iter_mut().chain(&mut provenance.origin) {
                Arc::make_mut(&mut request.options.memory).edited.clear();
            }
        }
        Reading { world, versions, edited }
    }
}

impl Reading {
    /// As [`EditableWorld::listed_objects`], if it opened.
    pub fn listed_objects(&self) -> Option<Arc<[ThingId]>> {
        Some(self.world.as_ref().ok()?.streamer().store.listed_objects.clone())
    }
}

/// What an editor may do to a world beyond its public functions.
pub struct EditableWorld<'a>(pub &'a mut World);

impl EditableWorld<'_> {
    /// The keys that a world may have.
    pub fn describe(world: &World) -> Vec<Description> {
        let origin = world.provenance.origin.as_ref();
        origin.map(|origin| describe(&origin.options.registry)).unwrap_or_default()
    }

    /// The text of a world file at `path`, for a world that is built in, a heightmap, or was parsed.
    pub fn template(world: &World, path: &Path) -> Result<Option<String>> {
        let made = file::strokes::template(path, world.source(), world.provenance.overrides())?;
        Ok(made.or_else(|| world.provenance.text.clone()))
    }

    /// The ids of the tables of `[[objects]]` that have no `source`, in the order of the files, and then
    /// those of derived objects.
    pub fn listed_objects(world: &World) -> Arc<[ThingId]> {
        world.streamer().store.listed_objects.clone()
    }

    /// The least and greatest corner of an object's model.
    pub fn model_bounds(world: &World, id: ThingId) -> Option<[glam::DVec3; 2]> {
        world.read_object(world.object_id(id).ok()?, |object| object.model_bounds()).ok()
    }

    /// What the world's files call each model that is in memory, by the address of its data.
    pub fn model_names(world: &World) -> BTreeMap<usize, String> {
        let address = |model: &Model| Arc::as_ptr(model.data()).addr();
        let all = world.provenance.origin.iter().flat_map(|origin| origin.decoded.all::<Model>());
        let mut names =
            BTreeMap::from_iter(all.map(|(name, model)| (address(model), name.to_owned())));
        let levels = world.streamer().loaded_models();
        let levels = levels.iter().filter_map(|[level, whole]| {
            Some((address(level), names.get(&address(whole))?.clone()))
        });
        names.extend(Vec::from_iter(levels));
        names
    }

    /// What `--set` has replaced.
    pub fn overrides(world: &World) -> &[String] {
        world.provenance.overrides()
    }

    /// There is none for a pack.
    pub fn rereader(world: &World) -> Option<Rereader> {
        let is_packed = matches!(world.source(), WorldSource::Pack(_) | WorldSource::Address(_));
        world.provenance.origin.clone().filter(|_| !is_packed).map(Rereader)
    }

    /// Whether any of its files has changed on disk since the last call.
    pub fn has_newer_files(&mut self) -> bool {
        self.0.provenance.versions.refresh()
    }

    /// Takes in whatever has been saved to the weathers that were loaded by themselves.
    pub fn reload_weathers(&mut self) -> Result<bool> {
        self.0.reload_weathers()
    }

    /// The curves that were set of a weather are now those of its file.
    pub fn forget_curves(&mut self, weather: &str) {
        self.0.provenance.curves.retain(|(name, _)| name != weather);
    }

    /// Takes back the latest stroke, if it is still on record and has `dabs` dabs.
    pub fn undo_stroke(&mut self, dabs: usize) -> bool {
        self.0.history.latest_stroke() == Some(dabs) && self.0.undo()
    }

    /// Makes the world as a reading has it. The objects in `shown`, which the editor has moved or hidden
    /// ahead of their text, go back to the files' keeping. With `afresh`, so does everything else: it is
    /// then another world, with this one's time, weather and data layers.
    pub fn take_in(&mut self, reading: Reading, shown: &[ThingId], afresh: bool) -> Result<()> {
        let (world, Reading { world: newer, versions, edited }) = (&mut *self.0, reading);
        world.provenance.versions.extend(versions);
        let outcome = newer.map(|newer| match afresh {
            true => world.start_afresh(newer),
            false => {
                shown.iter().for_each(|id| world.put_back(*id));
                world.history.defer_to_files();
                world.adopt(newer)
            }
        });
        world.provenance.versions.extend(FileVersions::of(edited));
        outcome
    }
}

impl World {
    fn start_afresh(&mut self, newer: World) {
        let mut older = std::mem::replace(self, newer);
        self.edition = older.edition + 1;
        self.provenance.take_over(&mut older.provenance);
        self.reload_own_weathers();
        self.reapply_curves();
        self.set_time(older.time());
        // The files may no longer have them.
        _ = self.set_weather(&older.weather().name, std::time::Duration::ZERO);
        older.layers().for_each(|(name, is_on)| _ = self.set_layer(&name, is_on));
        crate::tasks::spawn_io(move || drop(older));
    }

    /// Only just before a newer version is adopted, which fills the cells again.
    fn put_back(&mut self, id: ThingId) {
        if let Some(resident) = self.residents.objects.get_mut(&id) {
            // No file can give this, so the newer one differs and takes its place.
            resident.residence.joint = Some(String::new());
            return;
        }
        if self.originals.remove(&id).is_none() {
            return;
        }
        self.objects.slot_of(id).into_iter().for_each(|slot| _ = self.objects.remove(slot));
        self.names.remove(&id);
        self.layered.remove(&id);
        Arc::make_mut(&mut self.gone).remove(&id);
        let bounds = self.streamer().taken.forget(id);
        bounds.into_iter().for_each(|bounds| self.removals.add(bounds));
        self.objects_changed();
    }
}
