//! Scripts written against a release keep working. Add to these lists, and never take from them.

use crate::process::{rainshadow, run};

const SCENE: &str = "world.toml --size 8x8 --time 12:30:15 --weather fog --seconds 5 --shot a \
    --set a=1 --set b=2 --shaders wgsl";
const CAMERAS: [&str; 2] = ["--camera -1,2,3 --look-at -4,5,6 --fov 50", "--top-down -1,2,3"];
const VIEWS: &str = "lit albedo roughness metallic normal relief flags height depth shadow motion \
    cloud-opacity rain-exposure wetness vt-mip vt-cache lod cells";
const OTHERS: [&str; 11] = [
    "render --output a.exr --frames 2 --report a.json",
    "render -o a.png --tour --fps 24",
    "bench --frames 2 --velocity -1,2,3 --report a.json",
    "bench --tour",
    "inspect a.png --json",
    "scatter world.toml --area -1,2,3,4 --count --set a=1",
    "pack world.toml -o a.pack",
    "pack world.toml --output a.pack",
    "new valley",
    "shaders export wgsl",
    "shaders check wgsl",
];

/// Arguments are read in order, so `--help` is reached only if all before it are understood.
fn is_understood(arguments: &str) -> bool {
    run(&mut rainshadow(format!("{arguments} --help").trim())).status.success()
}

#[test]
fn every_released_command_option_and_value_is_understood() {
    let mut lines = Vec::from(OTHERS.map(String::from));
    for command in ["", "run", "render -o a.png", "bench"] {
        lines.extend(CAMERAS.map(|camera| format!("{command} {SCENE} {camera}")));
    }
    lines.extend(VIEWS.split(' ').map(|view| format!("render -o a.png --view {view}")));
    lines.extend(["low", "medium", "high"].map(|quality| format!("--quality {quality}")));
    lines.extend(
        ["heightmap", "texture", "model", "world"].map(|kind| format!("inspect a --as {kind}")),
    );
    for line in lines {
        assert!(is_understood(&line), "rainshadow {line}");
    }
    assert!(run(&mut rainshadow("--version")).status.success());
    for line in ["render --absent", "render --view absent", "shaders absent"] {
        assert!(!is_understood(line), "rainshadow {line}");
    }
}
