//! `--record`, and `rainshadow replay` with no window.

use image::RgbImage;

use crate::command_line::{Folder, assert_fails};
use crate::process::{Process, poll};

/// A stone that falls for a second, and then comes to rest.
pub const WORLD: &str = "format = 1
terrain = { size = 100, layers = [{}] }
render = { shadows.resolution = 256, vt.compression = 'none' }
objects = [{ name = 'stone', model = 'builtin:rock', position = [50, 6, 50], body = { shape = 'box' } }]";
const CAMERA: &str = "--camera 50,3,62 --look-at 50,3,50";

fn folder() -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("world.toml"), WORLD).unwrap();
    folder
}

fn replay(folder: &Folder, arguments: &str) -> RgbImage {
    folder.succeed(&format!("replay {arguments} --size 640x360 -o replay.png"));
    image::open(folder.0.path().join("replay.png")).unwrap().into_rgb8()
}

/// The middle of the viewport's pixels of some colour, if it has any to speak of.
fn find(picture: &RgbImage, is_wanted: impl Fn([i32; 3]) -> bool) -> Option<[u32; 2]> {
    let viewport = (130..480).flat_map(|x| (24..290).map(move |y| (x, y)));
    let found = Vec::from_iter(viewport.filter(|at| is_wanted(picture[*at].0.map(i32::from))));
    let sum = found.iter().fold([0, 0], |sum, at| [sum[0] + at.0, sum[1] + at.1]);
    (found.len() > 20).then(|| sum.map(|sum| sum / found.len() as u32))
}

fn is_awake([red, green, blue]: [i32; 3]) -> bool {
    red > green && green > blue + 30
}

fn is_asleep([red, green, blue]: [i32; 3]) -> bool {
    blue > green + 25 && green > red + 15
}

fn is_overlay([red, green, blue]: [i32; 3]) -> bool {
    green > red + 60 && blue > red + 60
}

#[test]
fn a_recording_changes_no_result_and_is_drawn_with_no_world() {
    let folder = folder();
    let plain = folder.succeed("simulate world.toml --seconds 6").stdout;
    assert_eq!(plain, folder.succeed("simulate world.toml --seconds 6 --record a.rec").stdout);
    folder.succeed(
        "simulate world.toml --seconds 1 --record b.rec --set objects.stone.position=[53,6,50]",
    );
    std::fs::remove_file(folder.0.path().join("world.toml")).unwrap();

    let [x, y] = find(&replay(&folder, "a.rec --at 0.5"), is_awake).unwrap();
    assert!(x.abs_diff(302) < 15 && y.abs_diff(164) < 25, "it is not framed: {x}, {y}");
    let early = replay(&folder, &format!("a.rec b.rec --at 0.3 {CAMERA}"));
    let late = replay(&folder, &format!("a.rec --at 6 --stage before {CAMERA}"));
    let (falling, other) = (find(&early, is_awake).unwrap(), find(&early, is_overlay).unwrap());
    // Three metres, from twelve away, in a viewport 296 pixels high with a field of 45 degrees.
    assert!((other[0] - falling[0]).abs_diff(89) < 8, "{falling:?} {other:?}");
    assert!(
        find(&late, is_asleep).unwrap()[1] > falling[1] + 100 && find(&late, is_awake).is_none()
    );
    let by_shape = replay(&folder, &format!("a.rec --at 0.3 --colour shape {CAMERA}"));
    assert!(find(&by_shape, is_awake).is_none());
}

#[test]
fn the_recording_of_a_killed_run_opens() {
    let folder = folder();
    let run =
        Process::start(&mut folder.command("simulate world.toml --seconds 86400 --record a.rec"));
    let length = || folder.0.path().join("a.rec").metadata().map_or(0, |file| file.len());
    poll(|| (length() > 200_000).then_some(())).expect("nothing was recorded");
    drop(run);
    let output = folder.succeed("replay a.rec --at 0.5 --select STONE --size 128x72 -o replay.png");
    assert!(String::from_utf8_lossy(&output.stderr).contains("cut short"));
}

#[test]
fn render_and_bench_record_all_their_ticks() {
    let folder = folder();
    let scene =
        "world.toml --size 32x32 --quality low --top-down 50,50,9 --simulate 0.5 --record a.rec";
    for (command, end) in [("render", "--frames 1 -o a.png"), ("bench", "--frames 7")] {
        folder.succeed(&format!("{command} {scene} {end}"));
        let recording =
            rainshadow_physics::recording::Recording::open(folder.0.path().join("a.rec"));
        let (recording, least) = (recording.unwrap(), if command == "bench" { 36 } else { 30 });
        assert!(recording.shortfall().is_none() && recording.tick_count() >= least);
    }
}

#[test]
fn bad_input_is_refused_and_no_input_is_replaced() {
    let folder = folder();
    folder.succeed("simulate world.toml --seconds 1 --record a.png");
    folder.succeed("simulate world.toml --seconds 0 --record empty.rec");
    let recorded = std::fs::read(folder.0.path().join("a.png")).unwrap();
    let mut damaged = recorded.clone();
    damaged[70] ^= 1;
    std::fs::write(folder.0.path().join("damaged.rec"), damaged).unwrap();
    for (arguments, status, words) in [
        ("simulate world.toml --seconds 1 --record ./world.toml", 1, "which is an input"),
        ("simulate world.toml --seconds 1 --record a.png --report a.png", 1, "another output"),
        ("simulate world.toml --seconds 1 --record none/a.rec", 1, "cannot write the recording"),
        ("render world.toml --record world.toml -o b.png", 1, "which is an input"),
        ("render world.toml --record a.png -o a.png", 1, "another output"),
        ("bench world.toml --record a.png --report a.png", 1, "another output"),
        ("replay a.png -o a.png", 1, "which is an input"),
        ("replay", 2, "RECORDING"),
        ("replay a.png -o b.jpg", 2, "must end in .png"),
        ("replay world.toml -o b.png", 1, "world.toml: it is not a recording"),
        ("replay empty.rec -o b.png", 1, "holds no ticks"),
        ("replay damaged.rec -o b.png", 1, "damaged.rec: the block at byte 16: it is damaged"),
        ("replay a.png --at 9 -o b.png", 1, "runs from 0.02 to 1.00 s"),
        ("replay a.png --select barn -o b.png", 1, "--select"),
        ("replay a.png --size 9x9 -o b.png", 1, "--size"),
        ("replay a.png --camera nan,0,0 -o b.png", 1, "--camera"),
    ] {
        assert_fails(&mut folder.command(arguments), status, words);
    }
    assert!(std::fs::read(folder.0.path().join("a.png")).unwrap() == recorded);
    assert_eq!(std::fs::read_to_string(folder.0.path().join("world.toml")).unwrap(), WORLD);
    assert!(!folder.0.path().join("b.png").exists());
}
