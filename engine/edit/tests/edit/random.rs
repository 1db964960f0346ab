//! Seeded random edits, of files as people really write them.

use glam::{DQuat, DVec2, DVec3};
use rainshadow_core::math::Random;
use rainshadow_edit::{Adjustment, Entry, Value};
use rainshadow_world::{Brush, Dab};

use crate::{Site, value};

const MAIN: &str = r##"# A world.
format = 1
include = ["part.toml"]
lights = [ # Lamps.
  { name = "a", position = [5, 2, 5] }, # First.
  # Between.
  { position = [9,2,9], range = 4.0 },
]
sky.time = 09:30:00

[terrain]   # Flat.
size = 200

[[objects]]
name = 'one'
model = "builtin:rock"
# Where it is.
position = [ 20, 0, 20 ]   # Here.
body.density = 700

[[terrain.layers]]
name = "grass"

[[splines]]
material = "builtin:track"
points = [
    [0, 0],   # Gate.
    [50, 5],
    [90, 40]  # End.
]

[["objects"]]
model = "builtin:rock"
position = [40, 0, 20]

[render]
clouds = false

[objects.route]
points = [[1, 1], [30, 1]]
# The end."##;

const PART: &str =
    "objects = [{ model = 'builtin:rock', position = [70, 0, 70] }, { model = 'builtin:rock' }]
[[decals]]
material = 'builtin:scorch'
[[terrain.layers]]
slope = [30, 90]
";
const KINDS: [&str; 6] = ["objects", "lights", "splines", "decals", "terrain.layers", "sky"];

fn styled(text: &str, style: u64) -> Vec<u8> {
    let windows = text.replace('\n', "\r\n");
    match style % 5 {
        0 => text.into(),
        1 => windows.into(),
        2 => format!("\u{feff}{text}").into(),
        3 => {
            [0xFEFF].into_iter().chain(windows.encode_utf16()).flat_map(u16::to_le_bytes).collect()
        }
        _ => text.replacen('\n', "\r\n", 3).into(),
    }
}

/// Some of them are refused, which must change nothing.
fn edit(site: &mut Site, random: &mut Random) {
    let Site { editor, world, .. } = site;
    let all =
        Vec::from_iter(KINDS.iter().flat_map(|kind| editor.entries(kind)).map(|(entry, _)| entry));
    let mut below = |count: usize| random.bits() as usize % count;
    let some: Vec<Entry> = (0..=below(2)).map(|_| all[below(all.len())]).collect();
    let (one, at) = (some[0], DVec3::new(below(1900) as f64 / 10.0, 0.0, below(190) as f64));
    let keys = Vec::from_iter(editor.kind(one).keys().iter().filter(|key| key.is_default).copied());
    let key = keys[below(keys.len())];
    let adjustment = [
        Adjustment::shift(at / 9.0),
        Adjustment::turn(DQuat::from_rotation_y(at.x)),
        Adjustment::stretch(DVec3::splat(1.1)),
    ][below(3)];
    let before = editor.revision();
    let outcome = match below(12) {
        0 => editor.add(world, "lights", Value::table([("position", at.into())])).map(drop),
        1 if below(2) == 0 => editor
            .add(world, "weather.regions", value("{ weather = 'fog', area = [0, 0, 9, 9] }"))
            .map(drop),
        1 => editor
            .add(world, "terrain.layers", value("{}"))
            .and_then(|added| editor.remove(world, &[added])),
        2 => editor.set(world, one, key.name, value(key.sample)),
        3 => editor.unset(world, one, key.name),
        4 if all.len() > 6 => editor.remove(world, &some),
        5 if editor.kind(one).name() != "terrain.layers" => {
            editor.duplicate(world, &[one]).map(drop)
        }
        6 => editor.insert_point(world, one, below(3), at),
        7 => editor.remove_point(world, one, below(3)),
        8 => editor
            .dab(world, Dab::new(Brush::Raise, DVec2::new(at.x, at.z), 900.0))
            .map(|()| editor.end_gesture(world)),
        9 => {
            editor.undo(world);
            Ok(())
        }
        _ => {
            editor.grab(world, &some).map_or(Ok(()), |grab| editor.adjust(world, &grab, adjustment))
        }
    };
    assert!(outcome.is_ok() || editor.revision() == before, "{outcome:?}");
}

#[test]
fn undoing_all_restores_the_files_byte_for_byte_and_redoing_all_the_edits() {
    for seed in 0..25 {
        let files = [("world.toml", styled(MAIN, seed)), ("part.toml", styled(PART, seed / 5))];
        let (mut site, mut random) = (Site::of(&files), Random::new(seed));
        let saved = |site: &mut Site| {
            site.editor
                .save(&mut site.world)
                .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            files.each_ref().map(|(name, _)| std::fs::read(site.path(name)).unwrap())
        };
        for count in 0..60 {
            edit(&mut site, &mut random);
            if count % 20 == 7 {
                saved(&mut site);
            }
        }
        while site.editor.redo(&mut site.world) {}
        let edited = saved(&mut site);
        let text = rainshadow_core::fs::decode_text(&edited[0]).unwrap();
        assert!(
            ["# A world.", "# Between.", "# Where it is.", "# The end."]
                .iter()
                .all(|comment| text.contains(comment)),
            "seed {seed}: {text}"
        );

        // The world that has followed the edits is the one that their files give.
        let opened = crate::options().open(site.path("world.toml")).unwrap();
        for (entry, _) in site.editor.entries("objects") {
            let pose = |world: &rainshadow_world::World| {
                world
                    .object_pose(world.object_id(site.editor.thing(entry).unwrap()).unwrap())
                    .unwrap()
            };
            assert_eq!(pose(&site.world), pose(&opened), "seed {seed}");
        }
        assert_eq!(
            site.world.terrain().height_at(99.0, 99.0),
            opened.terrain().height_at(99.0, 99.0),
            "seed {seed}"
        );

        while site.editor.undo(&mut site.world) {}
        assert!(
            saved(&mut site) == files.each_ref().map(|(_, bytes)| bytes.clone()),
            "seed {seed}"
        );
        while site.editor.redo(&mut site.world) {}
        assert!(saved(&mut site) == edited, "seed {seed}");
    }
}
