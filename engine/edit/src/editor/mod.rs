//! The editor: what it holds, and reading its entries.

mod brush;
mod following;
mod geometry;
mod history;
mod picking;
mod saving;
mod tables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rainshadow_core::error::{Error, Result};
use rainshadow_core::fields::{BUILT_IN, Named};
use rainshadow_core::fs::unused;
use rainshadow_world::views::editing::{self, EditableWorld};
use rainshadow_world::{World, WorldSource};

use crate::entry::{Entry, Label};
use crate::kinds::{Kind, Role, kinds_of};
use crate::text::Texts;
use crate::unsaved::Keeper;
use crate::value::Value;
use following::Follower;
use history::History;

pub use following::Update;
pub use geometry::{Adjustment, ControlPoint, Grab};
pub use saving::{Recovery, Resolution};

/// The world file is the first that is opened.
const MAIN: usize = 0;

/// Edits one [`World`] through the text of its files, with one history for undo.
///
/// Hand it that same world in every call. While it is in use, call [`Self::update`] in place of
/// [`World::reload`], and [`Self::dab`] in place of [`World::dab`].
pub struct Editor {
    texts: Texts,
    history: History,
    follower: Follower,
    keeper: Keeper,
    /// Why its tables cannot be edited or saved, if they cannot.
    fixed: Option<&'static str>,
    /// The files of the weathers whose curves have been edited.
    weathers: BTreeMap<String, usize>,
    /// Where unsaved edits go, if not beside their files.
    unsaved_folder: Option<PathBuf>,
    recoveries: Vec<Recovery>,
}

impl Editor {
    /// Reads a world's files. The built-in world and a bare heightmap get a world file, which is first
    /// written when they are saved. Unsaved edits are kept beside their files.
    pub fn new(world: &mut World) -> Result<Self> {
        Self::start(world, None)
    }

    /// The same, but unsaved edits are kept in `folder`.
    pub fn keeping_unsaved_in(world: &mut World, folder: impl Into<PathBuf>) -> Result<Self> {
        Self::start(world, Some(folder.into()))
    }

    fn start(world: &mut World, unsaved_folder: Option<PathBuf>) -> Result<Self> {
        const PACKED: &str = "a pack cannot be edited or saved to: open its world file";
        // No file has such a name, and neither has another world's copy of its unsaved edits.
        let beside = |path: &Path| unused(path.with_added_extension("toml"));
        let (main, fixed) = match world.source() {
            WorldSource::File(path) => (path.clone(), None),
            WorldSource::Heightmap(path) => (unused(path.with_extension("toml")), None),
            WorldSource::Text(folder) => (unused(folder.join("world.toml")), None),
            WorldSource::BuiltIn => (unused("rainshadow-world.toml".into()), None),
            WorldSource::Model(path) => {
                (beside(path), Some("a model's preview has no world file to edit"))
            }
            WorldSource::Pack(path) => (beside(path), Some(PACKED)),
            _ => (beside(Path::new("remote.pack")), Some(PACKED)),
        };
        let mut texts = Texts::new(kinds_of(EditableWorld::describe(world)));
        let template = || {
            Ok(EditableWorld::template(world, &main)?
                .filter(|_| fixed.is_none())
                .unwrap_or("format = 1\n".into()))
        };
        texts.open(main.clone(), Role::World, template)?;
        let (history, follower, weathers, recoveries) = Default::default();
        let keeper = Keeper::new();
        let mut editor =
            Self { texts, history, follower, keeper, fixed, weathers, unsaved_folder, recoveries };
        editor.begin_following(world)?;
        editor.find_recoveries(world);
        Ok(editor)
    }

    /// The world file, which may not have been written yet. A pack and a model's preview have none.
    pub fn path(&self) -> Option<&Path> {
        self.fixed.is_none().then_some(&self.texts.files[MAIN].path)
    }

    /// Every kind of table that the world's parser knows.
    pub fn kinds(&self) -> &[Kind] {
        &self.texts.kinds
    }

    /// An entry's kind.
    pub fn kind(&self, entry: Entry) -> &Kind {
        self.texts.kind(entry)
    }

    /// The entries of the kind with this name.
    pub fn entries(&self, kind: &str) -> impl Iterator<Item = (Entry, &Label)> {
        let all = self.texts.kind_named(kind).into_iter().flat_map(|kind| self.texts.of_kind(kind));
        all.map(|(entry, row)| (entry, &row.label))
    }

    /// The first entry of a kind with this `name`.
    pub fn find(&self, kind: &str, name: &str) -> Option<Entry> {
        self.entries(kind).find(|(_, label)| *label.name == *name).map(|(entry, _)| entry)
    }

    /// Rises with every change to the text.
    pub fn revision(&self) -> u64 {
        self.texts.revision
    }

    /// Rises when an entry comes or goes, or its label changes.
    pub fn outline_revision(&self) -> u64 {
        self.texts.outline_revision
    }

    /// It is `None` for an entry that has gone.
    pub fn label(&self, entry: Entry) -> Option<&Label> {
        self.texts.row(entry).map(|row| &row.label)
    }

    /// The file that an entry is in.
    pub fn file_of(&self, entry: Entry) -> Result<&Path> {
        Ok(&self.texts.files[self.texts.chunk(entry)?.file].path)
    }

    /// An entry's table, without the lists in it that are kinds of their own.
    pub fn table(&self, entry: Entry) -> Result<Value> {
        self.texts.value(entry)
    }

    /// What a key that names something might be set to, for `entry`. Files are left to [`palette`](crate::palette).
    pub fn choices(&self, world: &World, entry: Entry, named: Named) -> Vec<String> {
        const MOST: usize = 1000;
        fn owned<'a>(prefix: &str, names: impl Iterator<Item = &'a str>) -> Vec<String> {
            names
                .filter(|name| !name.is_empty())
                .take(MOST)
                .map(|name| format!("{prefix}{name}"))
                .collect()
        }
        let names = |kind| owned("", self.entries(kind).map(|(_, label)| &*label.name));
        match named {
            Named::Model => owned(BUILT_IN, rainshadow_asset::builtin::model_names()),
            Named::Material => owned(BUILT_IN, rainshadow_asset::builtin::material_names()),
            Named::Biome => editing::biomes()
                .map(|name| format!("{BUILT_IN}{}", name.trim_start_matches(BUILT_IN)))
                .collect(),
            Named::Weather => owned("", world.weathers()),
            Named::GroundLayer => owned("", world.terrain().layers()),
            Named::Species => owned("", world.species()),
            Named::DataLayer => names("layers"),
            Named::Entry(kind) => names(kind),
            Named::Clip => {
                let object = self.thing(entry).and_then(|id| world.object_id(id).ok());
                let animator = object.and_then(|id| world.object_animator(id).ok().flatten());
                animator.map(|own| owned("", own.clips().map(|(name, _)| name))).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    fn check_editable(&self) -> Result<()> {
        self.fixed.map_or(Ok(()), |cause| Err(Error::argument("world", cause)))
    }
}

impl std::fmt::Debug for Editor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Editor").field("path", &self.path()).finish_non_exhaustive()
    }
}
