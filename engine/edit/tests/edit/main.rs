//! The editor, with no window.

mod brushes;
mod files;
mod random;
mod schema;
mod things;

use std::path::PathBuf;

use glam::DVec3;
use rainshadow_edit::{Editor, Entry, Value};
use rainshadow_world::{OpenOptions, World};

const GROUND: &str =
    "format = 1\nterrain = { size = 200, layers = [{ name = 'a' }, { name = 'b' }] }\n";

/// A world in a folder of its own, and its editor.
struct Site {
    editor: Editor,
    world: World,
    folder: tempfile::TempDir,
}

fn options() -> OpenOptions {
    OpenOptions::new().register(rainshadow_sim::registry())
}

fn value(toml: &str) -> Value {
    Value::parse(toml).unwrap()
}

impl Site {
    /// The first file is the world's.
    fn of(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        Self::with(files, options())
    }

    fn with(files: &[(&str, impl AsRef<[u8]>)], options: OpenOptions) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        let mut world = options.open(folder.path().join(files[0].0)).unwrap();
        Self { editor: Editor::new(&mut world).unwrap(), world, folder }
    }

    fn new(more: &str) -> Self {
        Self::of(&[("world.toml", format!("{GROUND}{more}"))])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn settle(&mut self) {
        self.editor.settle(&mut self.world).unwrap();
    }

    /// Returns the world file's text after the ground.
    fn save(&mut self) -> String {
        self.editor.save(&mut self.world).unwrap();
        self.read("world.toml").replace(GROUND, "")
    }

    fn find(&self, kind: &str, name: &str) -> Entry {
        self.editor.find(kind, name).unwrap()
    }

    fn set(&mut self, kind: &str, name: &str, key: &str, toml: &str) {
        let entry = self.find(kind, name);
        self.editor.set(&mut self.world, entry, key, value(toml)).unwrap();
    }

    /// What lies under a place.
    fn pick(&mut self, x: f64, z: f64) -> Option<Entry> {
        let above = DVec3::new(x, 50.0, z);
        self.world.advance(std::time::Duration::ZERO, &[above]).unwrap();
        self.world.wait_for_cells();
        self.editor.pick(&self.world, above, DVec3::NEG_Y)
    }
}

/// Waits for something that another thread does.
fn until(mut is_met: impl FnMut() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(120);
    while !is_met() {
        assert!(std::time::Instant::now() < deadline, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}
