//! Times picking and dragging in a world of 500,000 objects.

use std::fmt::Write;
use std::time::{Duration, Instant};

use glam::DVec3;
use rainshadow_edit::{Adjustment, Editor};
use rainshadow_world::World;

const OBJECTS: u32 = 500_000;
const ACROSS: u32 = 708;
const SPACING: f64 = 11.0;

fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    times.push(start.elapsed());
    result
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut text = String::from("format = 1\nterrain = { size = 8192, layers = [{}] }\n");
    for index in 0..OBJECTS {
        let [x, z] = [index % ACROSS, index / ACROSS].map(|step| f64::from(step + 1) * SPACING);
        write!(text, "\n[[objects]]\nmodel = \"builtin:rock\"\nposition = [{x}, 0, {z}]\n")?;
    }
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("world.toml"), text)?;
    let [
        mut opening,
        mut starting,
        mut picking,
        mut first,
        mut later,
        mut updating,
        mut reading,
        mut keeping,
    ] = Default::default();
    let mut world = timed(&mut opening, || World::open(folder.path().join("world.toml")))?;
    let mut editor = timed(&mut starting, || Editor::new(&mut world))?;
    for round in 0..12 {
        let above = DVec3::new(SPACING * f64::from(350 + round), 30.0, SPACING * 350.0);
        world.advance(Duration::ZERO, &[above])?;
        world.wait_for_cells();
        let entry = timed(&mut picking, || editor.pick(&world, above, DVec3::NEG_Y))
            .ok_or("nothing was picked")?;
        let grab = editor.grab(&world, &[entry]).ok_or("it has no place")?;
        editor.begin_gesture();
        for step in 1..=20 {
            let shift = DVec3::Z * 0.25 * f64::from(step);
            timed(if step == 1 { &mut first } else { &mut later }, || {
                editor.adjust(&mut world, &grab, Adjustment::shift(shift))
            })?;
            timed(&mut updating, || editor.update(&mut world))?;
            assert_eq!(editor.pick(&world, above + shift, DVec3::NEG_Y), Some(entry));
        }
        editor.end_gesture(&mut world);
        let ended = Instant::now();
        timed(&mut keeping, || editor.unsaved_copies());
        while round % 4 == 3 && editor.is_behind() {
            timed(&mut updating, || editor.update(&mut world))?;
            std::thread::sleep(Duration::from_millis(16));
        }
        Vec::extend(&mut reading, (round % 4 == 3).then(|| ended.elapsed()));
    }
    let names = [
        "opening the world",
        "starting the editor",
        "a pick",
        "a drag's first step",
        "each later step",
        "an update",
        "reading the text again",
        "writing the unsaved copy",
    ];
    for (name, mut times) in names
        .into_iter()
        .zip([opening, starting, picking, first, later, updating, reading, keeping])
    {
        times.sort();
        println!(
            "{name}: {:.2?} at the median, {:.2?} at worst",
            times[times.len() / 2],
            times[times.len() - 1]
        );
    }
    Ok(())
}
