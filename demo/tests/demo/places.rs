//! `locate`, `export`, and flights along a path.

use serde_json::Value;

use crate::command_line::{Folder, assert_fails};

const WORLD: &str = "format = 1
terrain = { heightmap = 'survey.asc', crs = 'EPSG:32632', layers = [{ albedo = '#5a7d32' }] }
decals = [{ albedo = '#c03020', position = [15, 5], size = 8 }]
objects = [{ model = 'builtin:cottage', position = [5, 1, 5] }]
render = { shadows.resolution = 256, vt.compression = 'none' }
[[paths]]
name = 'rise'
keys = [{ camera = [10, 20, 30], look_at = [10, 0, 10] }, { at = 1, camera = [10, 40, 30], look_at = [10, 0, 10] }]";

/// Its middle is on the equator, at 9° east.
const SURVEY: &str =
    "ncols 3\nnrows 3\nxllcenter 499990\nyllcenter -10\ncellsize 10\n1 1 1\n1 2 1\n1 1 1";

fn folder() -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("world.toml"), WORLD).unwrap();
    std::fs::write(folder.0.path().join("survey.asc"), SURVEY).unwrap();
    folder
}

#[test]
fn locate_goes_either_way() {
    let folder = folder();
    for option in ["--lonlat 9,0", "--at 10,10"] {
        let found: Value =
            serde_json::from_slice(&folder.succeed(&format!("locate world.toml {option}")).stdout)
                .unwrap();
        for (key, expected) in
            [("x", 10.0), ("z", 10.0), ("height", 2.0), ("longitude", 9.0), ("latitude", 0.0)]
        {
            assert!((found[key].as_f64().unwrap() - expected).abs() < 1e-6, "{found}");
        }
    }
    assert_fails(&mut folder.command("locate world.toml --lonlat 0,9"), 1, "swapped");
    assert_fails(&mut folder.command("locate survey.asc --at 0,0"), 1, "terrain.crs");
    assert_fails(&mut folder.command("locate world.toml"), 2, "--lonlat");
}

#[test]
fn a_shot_or_a_key_that_is_somewhere_else_on_earth_gets_a_warning() {
    let folder = folder();
    let warnings = |set: &str| {
        let printed = folder.succeed(&format!("locate world.toml --at 0,0 --set {set}")).stderr;
        String::from_utf8(printed).unwrap()
    };
    let shot = |target| format!("shots=[{{name='a',lonlat=[10,1,300],look_at_lonlat={target}}}]");
    assert!(warnings(&shot("[10,1.1]")).contains("m beyond the terrain"));
    assert!(!warnings(&shot("[9,0]")).contains("beyond"));
    let path = warnings("paths=[{name='a',keys=[{lonlat=[9,0]},{lonlat=[9,1]}]}]");
    assert!(path.contains("keys[1]") && !path.contains("keys[0]"), "{path}");
}

#[test]
fn the_albedo_is_exported_with_its_decals_in_their_places_and_no_objects() {
    let folder = folder();
    folder.succeed("export world.toml --what albedo --pixels 40 -o albedo.png");
    let picture = image::open(folder.0.path().join("albedo.png")).unwrap().into_rgb8();
    for ([x, y], expected) in [
        ([30, 10], [0xc0, 0x30, 0x20]),
        ([10, 10], [0x5a, 0x7d, 0x32]),
        ([39, 39], [0x5a, 0x7d, 0x32]),
    ] {
        let found = picture.get_pixel(x, y).0;
        assert!(
            found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 3),
            "{found:?}"
        );
    }
    assert_fails(&mut folder.command("export world.toml --what mesh -o a.tif"), 2, ".glb");
    assert_fails(
        &mut folder.command("export world.toml --what heights --pixels 9 -o a.tif"),
        2,
        "--pixels",
    );
}

#[test]
#[cfg(unix)]
fn a_film_is_resumed_and_its_frames_go_to_ffmpeg_in_order() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder();
    let path = |name: &str| folder.0.path().join(name);
    let frame = |number: u32| path(&format!("film-frames/0000{number}.png"));
    // It stands in for ffmpeg, and writes what it is fed to its last argument.
    std::fs::write(
        path("ffmpeg"),
        "#!/bin/sh\nfor last; do :; done\n[ \"$1\" = -version ] || cat > \"$last\"\n",
    )
    .unwrap();
    std::fs::set_permissions(path("ffmpeg"), std::fs::Permissions::from_mode(0o755)).unwrap();
    std::fs::create_dir(path("film-frames")).unwrap();
    image::RgbImage::new(64, 36).save(frame(0)).unwrap();
    image::RgbImage::new(8, 8).save(frame(2)).unwrap();

    let mut command =
        folder.command("render world.toml --path rise --fps 2 --size 64x36 --resume -o film.mp4");
    let search = format!("{}:{}", folder.0.path().display(), std::env::var("PATH").unwrap());
    let output = crate::process::run(command.env("PATH", search));
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("frame 2 of 2"), "{said}");
    let is_drawn =
        |number| image::open(frame(number)).unwrap().as_bytes().iter().any(|byte| *byte > 0);
    assert_eq!([0, 1, 2].map(is_drawn), [false, true, true]);
    let frames = [0, 1, 2].map(|number| std::fs::read(frame(number)).unwrap());
    assert!(frames[1] != frames[2] && std::fs::read(path("film.mp4")).unwrap() == frames.concat());

    assert_fails(&mut folder.command("render world.toml -o film.mp4"), 2, "--path");
    assert_fails(
        &mut folder.command("render world.toml --path rose -o a.jpg"),
        1,
        "did you mean `rise`",
    );
}
