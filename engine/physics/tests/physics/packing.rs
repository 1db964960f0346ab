//! Fractures in packs and in the cache, and faults in recipes as a world opens.

use std::path::Path;

use rainshadow_world::views::objects::ObjectView;
use rainshadow_world::{Error, OpenOptions, World};

use crate::stage::Stage;

const HEAD: &str = "format = 1\nterrain = { size = 200, layers = [{}] }\n";

fn options() -> OpenOptions {
    // A pack cannot have the stage's box, which is in no file.
    OpenOptions::new().register(rainshadow_physics::registry())
}

fn object(model: &str, x: usize, more: &str) -> String {
    format!("[[objects]]\nmodel = 'builtin:{model}'\nposition = [{x}, 0, 50]\n{more}\n")
}

/// Writes a world and its recipe.
fn write(folder: &Path, objects: &str, steps: &str) -> std::path::PathBuf {
    std::fs::write(folder.join("recipe.toml"), format!("format = 1\n[[steps]]\n{steps}")).unwrap();
    std::fs::write(folder.join("world.toml"), format!("{HEAD}{objects}")).unwrap();
    folder.join("world.toml")
}

/// The size and the place of everything in memory, after a second.
fn aftermath(world: World) -> Vec<String> {
    let mut stage = Stage::of(world);
    stage.run(1.0);
    assert!(stage.physics.stats().breaks > 0);
    let set = ObjectView::of(&stage.world).added();
    let all = (0..set.slots() as u32).filter_map(|slot| set.at(slot));
    all.map(|object| format!("{} {:?}", object.model.triangles(), object.transform)).collect()
}

#[test]
fn a_pack_holds_each_fracture_once_and_breaks_as_its_files_do() {
    let (folder, recipe) = (tempfile::tempdir().unwrap(), "fracture = 'recipe.toml'");
    let mut objects = String::from_iter((1..40).map(|at| object("rock", 4 * at, recipe)));
    objects += &object("rock", 170, &format!("{recipe}\nscale = 2"));
    objects += &object("fence", 180, recipe);
    objects += &object("fence", 190, "fracture = { pieces = 5 }");
    objects += "[[blasts]]\nat = 0.1\nposition = [180, 0, 50]\nradius = 15";
    let (path, pack) = (
        write(folder.path(), &objects, "do = 'voronoi'\npieces = 12"),
        folder.path().join("world.pack"),
    );
    options().pack(&path, &pack).unwrap();
    assert_eq!(
        aftermath(options().open(&pack).unwrap()),
        aftermath(options().open(&path).unwrap())
    );
    // Two recipes, and four fractures.
    let mut bytes = std::fs::read(&pack).unwrap();
    let entries = Vec::from_iter((0..bytes.len()).filter(|at| bytes[*at..].starts_with(b"built/")));
    assert_eq!(entries.len(), 6);

    // With its fractures damaged nothing breaks, so it was not the cutter that made them.
    for name in entries {
        let number =
            |at: usize| u64::from_le_bytes(bytes[name + at..][..8].try_into().unwrap()) as usize;
        let (offset, length) = (number(42), number(50));
        bytes[offset] ^= u8::from(length > 300);
    }
    std::fs::write(&pack, bytes).unwrap();
    let mut stage = Stage::of(options().open(&pack).unwrap());
    stage.run(1.0);
    assert_eq!(stage.physics.stats().breaks, 0);
}

#[test]
fn a_recipe_that_is_wrong_for_its_model_is_refused_with_both_lines() {
    let folder = tempfile::tempdir().unwrap();
    let refuses = |outcome: Result<(), Error>, cause: &str| {
        let message = outcome.unwrap_err().to_string();
        let words = ["world.toml:6: objects[0].fracture", "recipe.toml:2", cause];
        assert!(words.iter().all(|word| message.contains(word)), "{message}");
    };
    for (steps, cause) in [
        ("do = 'voronoi'\npieces = 4\nmaterials = 7", "there is no material 7"),
        ("do = 'bricks'\nsize = [0.001, 0.001, 0.001]", "it makes over 100000 pieces"),
    ] {
        let path = write(folder.path(), &object("rock", 50, "fracture = 'recipe.toml'"), steps);
        refuses(options().open(&path).map(drop), cause);
        refuses(options().pack(&path, folder.path().join("world.pack")), cause);
        assert!(!folder.path().join("world.pack").exists());
    }
}

#[test]
fn the_cache_is_used_only_while_its_file_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let key =
        rainshadow_world::registry::BuildKey::of([folder.path().as_os_str().as_encoded_bytes()]);
    let get = |made: &[u8]| key.cached(|| Ok(made.into())).unwrap();
    assert_eq!([get(b"first"), get(b"second")], [b"first"; 2]);
    let path = rainshadow_core::fs::cache_folder().join(format!("built/{key}"));
    let whole = std::fs::read(&path).unwrap();
    for place in 0..whole.len() {
        let mut changed = whole.clone();
        changed[place] ^= 0x10;
        for damaged in [&changed[..], &whole[..place]] {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(get(b"again"), b"again", "at {place}");
        }
    }
    std::fs::remove_file(path).unwrap();
}
