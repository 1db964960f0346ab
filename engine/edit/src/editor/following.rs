//! Having the world follow the text. Another thread reads it all again, and the world takes in what differs.
//! Moves, deletions and the brush are also shown at once, ahead of that.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::BUILT_IN;
use rainshadow_core::fields::document::steps;
use rainshadow_world::views::editing::{EditableWorld, Reading};
use rainshadow_world::{ThingId, World, WorldSource};
use rustc_hash::FxHashMap;

use super::{Editor, MAIN};
use crate::entry::Entry;
use crate::kinds::Role;
use crate::text::{Chunk, Patch, Slab, Slot};
use crate::value::Value;

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// Kinds whose edits make the whole terrain again, which is too slow to follow a drag.
const SHAPING: [&str; 6] = ["terrain", "terrain.layers", "water", "rivers", "biomes", "buildings"];

/// What [`Editor::update`] did to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Update {
    /// Nothing.
    Unchanged,
    /// It has taken in edits that were made here.
    Edited,
    /// It has taken in files that changed on disk.
    Reloaded,
    /// It is [another world](Editor::restart), for which a simulation must be made anew.
    Restarted,
}

/// Which entry is which of the world's objects.
#[derive(Default)]
pub(super) struct Objects {
    pub ids: FxHashMap<Entry, ThingId>,
    pub entries: FxHashMap<ThingId, Entry>,
}

#[derive(Default)]
pub(super) struct Follower {
    pub objects: Objects,
    /// The objects that have been moved or hidden ahead of their text, and whether each is hidden.
    shown: BTreeMap<ThingId, bool>,
    reading: Option<JoinHandle<(Reading, Objects)>>,
    /// Whether the world has been shown something that the reading lacks, so that it would take it back.
    is_outrun: bool,
    /// Whether the gesture that is under way is best not read until it ends.
    waits: bool,
    /// What the next reading will be, and what the one under way is.
    due: Option<Update>,
    under_way: Option<Update>,
    /// What was wrong with the latest reading, or with a file on disk.
    pub fault: Option<String>,
    last_poll: Option<Instant>,
    /// The world's own files, in the order in which it joins their lists.
    parts: Vec<usize>,
}

impl Follower {
    pub fn outrun(&mut self) {
        (self.is_outrun, self.waits) = (true, true);
    }

    pub fn ask_for(&mut self, update: Update) {
        self.due = self.due.into_iter().chain([update]).max_by_key(|update| *update as u8);
    }
}

impl Objects {
    fn of(slab: &Slab, orders: &[Arc<Vec<u32>>], kind: Option<u16>, listed: &[ThingId]) -> Self {
        let chunks = orders
            .iter()
            .flat_map(|order| order.iter())
            .filter_map(|id| Some((*id, slab.get(*id)?)));
        let entries = chunks.flat_map(|(chunk, own)| {
            let rows = own.rows.iter().filter(move |row| Some(row.kind) == kind && !row.has_source);
            rows.map(move |row| Entry { kind: row.kind, chunk, index: row.index })
        });
        let ids = FxHashMap::from_iter(entries.zip(listed.iter().copied()));
        Self { entries: ids.iter().map(|(entry, id)| (*id, *entry)).collect(), ids }
    }
}

impl Editor {
    /// Call it before each frame. It never waits: it looks for files that have changed on disk, has the
    /// text read again on another thread, and brings the world up to date once that is done.
    ///
    /// An edit or a save that the world cannot take is one error, and is [`Self::fault`] until it is mended.
    /// The world stays as it was. New [`World::settings`] have to be handed to the renderer.
    pub fn update(&mut self, world: &mut World) -> Result<Update> {
        if self.follower.last_poll.is_none_or(|last| last.elapsed() >= POLL_INTERVAL) {
            self.follower.last_poll = Some(Instant::now());
            if self.poll(world)? {
                return Ok(Update::Reloaded);
            }
        }
        let is_ready = self.follower.reading.as_ref().is_some_and(JoinHandle::is_finished);
        let update = if is_ready { self.finish_reading(world) } else { Ok(Update::Unchanged) };
        self.follower.waits &= self.history.open.is_some();
        if !self.follower.waits {
            self.start_reading(world);
        }
        update
    }

    /// Ends any gesture, and waits until the world is as the text has it.
    pub fn settle(&mut self, world: &mut World) -> Result<Update> {
        self.end_gesture(world);
        let mut outcome = Ok(Update::Unchanged);
        while self.is_behind() {
            self.start_reading(world);
            let was_restarted = matches!(outcome, Ok(Update::Restarted));
            outcome = self
                .finish_reading(world)
                .map(|now| if was_restarted { Update::Restarted } else { now });
        }
        outcome
    }

    /// Whether the world has yet to take in some edit.
    pub fn is_behind(&self) -> bool {
        self.follower.due.is_some() || self.follower.reading.is_some()
    }

    /// Why the world is not as the text has it, with the file and the line.
    pub fn fault(&self) -> Option<&str> {
        let damage = self.texts.files.iter().find_map(|file| file.damage.as_deref());
        damage.or(self.follower.fault.as_deref())
    }

    /// Has a later [`Self::update`] replace the world by one that is just as the text has it, as if nothing had
    /// ever run in it. Its time of day, weather and data layers stay. A pack cannot be restarted.
    pub fn restart(&mut self, world: &World) -> Result<()> {
        EditableWorld::rereader(world).ok_or_else(|| {
            Error::argument("world", "a pack starts afresh only when it is opened again")
        })?;
        self.follower.ask_for(Update::Restarted);
        Ok(())
    }

    pub(super) fn begin_following(&mut self, world: &mut World) -> Result<()> {
        self.attach_files(world)?;
        if EditableWorld::rereader(world).is_some() && EditableWorld(world).has_newer_files() {
            self.follower.ask_for(Update::Reloaded);
        } else {
            self.follower.objects = self.mapper(world)(&EditableWorld::listed_objects(world));
        }
        Ok(())
    }

    /// Returns whether the world has changed already.
    fn poll(&mut self, world: &mut World) -> Result<bool> {
        if EditableWorld::rereader(world).is_none() {
            let reloaded = world.reload();
            if reloaded.as_ref().is_ok_and(|has_changed| !has_changed) {
                return Ok(false);
            }
            self.follower.fault = reloaded.as_ref().err().map(Error::to_string);
            return reloaded;
        }
        if self.history.open.is_some() {
            return Ok(false);
        }
        let merged = self.take_in_disk(world, false);
        if EditableWorld(world).has_newer_files() && merged.is_ok() {
            self.follower.ask_for(Update::Reloaded);
        }
        let outcome = merged.and_then(|()| EditableWorld(world).reload_weathers());
        match &outcome {
            Err(error)
                if self.follower.fault.replace(error.to_string()) == Some(error.to_string()) =>
            {
                Ok(false)
            }
            Ok(true) => {
                self.follower.fault = None;
                outcome
            }
            _ => outcome,
        }
    }

    /// What pairs the entries as they are now with a reading's objects.
    fn mapper(&self, world: &World) -> impl FnOnce(&[ThingId]) -> Objects + Send + use<> {
        let orders = Vec::from_iter(
            self.follower.parts.iter().map(|file| self.texts.files[*file].order.clone()),
        );
        let is_replaced = EditableWorld::overrides(world)
            .iter()
            .any(|set| matches!(steps(set)[..], ["objects" | "include"]));
        let (slab, kind) =
            (self.texts.now.clone(), self.texts.kind_named("objects").filter(|_| !is_replaced));
        move |listed| Objects::of(&slab, &orders, kind, listed)
    }

    fn start_reading(&mut self, world: &World) {
        if self.follower.reading.is_some() {
            return;
        }
        let (Some(update), Some(rereader)) =
            (self.follower.due.take(), EditableWorld::rereader(world))
        else {
            return;
        };
        let main = match world.source() {
            WorldSource::Model(path) => path.clone(),
            _ => self.texts.files[MAIN].path.clone(),
        };
        let edited =
            self.texts.files.iter().filter(|file| file.is_touched || file.role == Role::World);
        let edited = Vec::from_iter(edited.map(|file| (file.path.clone(), file.order.clone())));
        let (slab, mapper) = (self.texts.now.clone(), self.mapper(world));
        (self.follower.under_way, self.follower.is_outrun) = (Some(update), false);
        self.follower.reading = Some(std::thread::spawn(move || {
            let texts = edited.into_iter().map(|(path, order)| (path, slab.text(&order)));
            let reading = rereader.read(&main, texts.collect());
            let objects = reading.listed_objects().map(|listed| mapper(&listed));
            (reading, objects.unwrap_or_default())
        }));
    }

    fn finish_reading(&mut self, world: &mut World) -> Result<Update> {
        let follower = &mut self.follower;
        let (Some(thread), Some(update)) = (follower.reading.take(), follower.under_way.take())
        else {
            return Ok(Update::Unchanged);
        };
        let (reading, objects) =
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        if follower.is_outrun {
            follower.ask_for(update);
            rayon::spawn(move || drop((reading, objects)));
            return Ok(Update::Unchanged);
        }
        let shown = Vec::from_iter(follower.shown.keys().copied());
        let taken = EditableWorld(world).take_in(reading, &shown, update == Update::Restarted);
        follower.fault = taken.as_ref().err().map(Error::to_string);
        if taken.is_ok() {
            let older = std::mem::replace(&mut follower.objects, objects);
            rayon::spawn(move || drop(older));
            follower.shown.clear();
        }
        // A file that has just been included was read from disk, so its objects are not paired yet.
        let parts = follower.parts.clone();
        self.attach_files(world)?;
        if parts != self.follower.parts && taken.is_ok() {
            self.follower.objects = Objects::default();
            self.follower.ask_for(Update::Reloaded);
        }
        taken.map(|()| update)
    }

    /// Opens the files that the world file includes, and those of its biomes. Only files that the world itself
    /// has read count, as a shared world may not name just any.
    fn attach_files(&mut self, world: &World) -> Result<()> {
        let known = HashSet::<&Path>::from_iter(world.files());
        let beside =
            |file: &Path, name: &str| file.with_file_name("").join(name.replace('\\', "/"));
        let open = |texts: &mut crate::text::Texts, path: PathBuf, role| {
            let is_known = known.contains(path.as_path()) && path.is_file();
            is_known.then(|| texts.open(path, role, || Ok(String::new()))).transpose()
        };
        let (mut parts, mut waiting) = (Vec::new(), vec![MAIN]);
        while let Some(part) = waiting.pop() {
            if parts.contains(&part) {
                continue;
            }
            parts.push(part);
            let file = &self.texts.files[part];
            let top = self
                .texts
                .now
                .get(file.order[0])
                .filter(|top| top.text.contains("include"))
                .and_then(|top| top.value());
            let names = top
                .iter()
                .filter_map(|top| top.get("include"))
                .flat_map(Value::items)
                .filter_map(Value::as_text);
            for path in Vec::from_iter(names.map(|name| beside(&file.path, name))).into_iter().rev()
            {
                waiting.extend(open(&mut self.texts, path, Role::World)?);
            }
        }
        let mut attached = parts.clone();
        let biomes =
            self.entries("biomes").filter(|(_, label)| !label.detail.starts_with(BUILT_IN));
        let biomes = biomes
            .filter_map(|(entry, label)| Some(beside(self.file_of(entry).ok()?, &label.detail)));
        for path in Vec::from_iter(biomes) {
            attached.extend(open(&mut self.texts, path, Role::Biome)?);
        }
        for (number, file) in self.texts.files.iter_mut().enumerate() {
            let is_attached =
                attached.contains(&number) || !matches!(file.role, Role::World | Role::Biome);
            self.texts.outline_revision +=
                u64::from(std::mem::replace(&mut file.is_attached, is_attached) != is_attached);
        }
        self.follower.parts = parts;
        Ok(())
    }

    /// Swaps a chunk, and shows the world what it can of that at once. Returns what was there.
    pub(super) fn put(&mut self, world: &mut World, (id, slot): Patch) -> Slot {
        let old = self.texts.swap(id, slot.clone());
        for chunk in old.iter().chain(&slot) {
            self.texts.files[chunk.file].is_touched = true;
            let is_shaping = |row: &crate::text::Row| {
                SHAPING.contains(&self.texts.kinds[usize::from(row.kind)].name())
            };
            self.follower.waits |= chunk.rows.iter().any(is_shaping);
        }
        self.show_objects(world, id, [old.as_deref(), slot.as_deref()]);
        self.follower.ask_for(Update::Edited);
        old
    }

    fn show_objects(&mut self, world: &mut World, chunk: u32, versions: [Option<&Chunk>; 2]) {
        let Some(kind) = self.texts.kind_named("objects") else { return };
        let has_objects = |own: &&Chunk| own.rows.iter().any(|row| row.kind == kind);
        let tables = |own: Option<&Chunk>| {
            own.filter(has_objects).map(|own| own.tables(&self.texts.kinds[usize::from(kind)]))
        };
        let [old, new] = versions.map(|own| tables(own).unwrap_or_default());
        let entry = |index: usize| Entry { kind, chunk, index: index as u32 };
        if old.len() != new.len() && old.len().max(new.len()) > 1 {
            // A list in brackets has been renumbered.
            let first = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
            for id in (first..old.len())
                .filter_map(|index| self.follower.objects.ids.remove(&entry(index)))
            {
                self.follower.objects.entries.remove(&id);
            }
            return self.follower.outrun();
        }
        for index in 0..old.len().max(new.len()) {
            let [before, after] = [&old, &new]
                .map(|all| all.get(index).map(|table| self.local_pose(world, entry(index), table)));
            let Some(id) = self.thing(entry(index)).filter(|_| before != after) else { continue };
            let Ok(object) = world.object_id(id) else { continue };
            let was_hidden = self.follower.shown.insert(id, after.is_none()) == Some(true);
            // What the world refuses is reported when the text is read.
            if was_hidden != after.is_none() {
                _ = world.set_object_visible(object, after.is_some());
            }
            after.flatten().into_iter().for_each(|pose| _ = world.teleport_object(object, pose));
            self.follower.outrun();
        }
    }
}
