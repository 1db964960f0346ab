//! The `rainshadow` command, run as a user runs it.

use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{rainshadow, run};

const WORLD: &str = "
format = 1
[terrain]
size = 100
[[terrain.layers]]
albedo = '#5a7d32'
[[shots]]
name = 'near'
camera = [50, 5, 60]
look_at = [50, 0, 40]
[[shots]]
name = 'far'
camera = [50, 50, 100]
look_at = [50, 0, 40]
[sky]
sun = { elevation = 30, azimuth = 90 }
[render]
gi = false
shadows.resolution = 256
vt.compression = 'none'
";

pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("world.toml"), WORLD).unwrap();
        Self(folder)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = rainshadow(arguments);
        command.current_dir(self.0.path());
        command
    }

    pub fn succeed(&self, arguments: &str) -> Output {
        let output = run(&mut self.command(arguments));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output
    }

    fn picture(&self, name: &str) -> image::DynamicImage {
        image::open(self.0.path().join(name)).unwrap()
    }

    fn report(&self) -> Value {
        serde_json::from_slice(&std::fs::read(self.0.path().join("report.json")).unwrap()).unwrap()
    }
}

#[track_caller]
pub fn assert_fails(command: &mut Command, status: i32, words: &str) {
    let output = run(command);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && message.contains(words) && output.stdout.is_empty(),
        "{command:?}: {message}"
    );
}

#[test]
fn views_are_written_as_documented() {
    let folder = Folder::new();
    let render =
        |options: &str| folder.succeed(&format!("render world.toml --size 64x36 {options}"));
    render("--top-down 50,50,10 --view albedo -o albedo.png");
    assert_eq!(folder.picture("albedo.png").to_rgb8()[(9, 9)].0, [0x5a, 0x7d, 0x32]);
    render("--top-down 50,50,10 --view normal -o normal.png");
    assert!(
        folder.picture("normal.png").to_rgb8()[(9, 9)]
            .0
            .iter()
            .zip([128, 255, 128])
            .all(|(a, b)| a.abs_diff(b) <= 1)
    );
    render("--camera 50,8,50 --look-at 50,0,50 --view depth -o depth.EXR");
    assert!(
        folder.picture("depth.EXR").to_rgb32f().pixels().all(|pixel| (pixel[0] - 8.0).abs() < 1e-3)
    );
    render("--shot near --view height -o height.exr");
    let heights = folder.picture("height.exr").to_rgb32f();
    assert!(heights[(32, 0)][0].is_nan() && heights[(32, 35)][0].abs() < 1e-3);
    render("--shot near -o lit.exr");
    assert!(
        (1000.0..6000.0).contains(&folder.picture("lit.exr").to_rgb32f()[(32, 35)][1]),
        "sunlit grass, in cd/m²"
    );
    for view in ["vt-mip", "vt-cache", "lod", "shadow", "depth"] {
        render(&format!("--shot far --view {view} -o view.png"));
        assert!(folder.picture("view.png").to_rgb8().pixels().any(|pixel| pixel[1] > 60), "{view}");
    }
}

#[test]
fn a_pack_draws_the_same_picture_as_its_source() {
    let folder = Folder::new();
    folder.succeed("pack world.toml -o world.pack");
    folder.succeed("render world.toml --size 64x36 -o source.png");
    folder.succeed("render world.pack --size 64x36 -o packed.png");
    assert!(folder.picture("source.png") == folder.picture("packed.png"));
}

#[test]
fn reports_hold_what_was_measured() {
    let folder = Folder::new();
    let output = folder.succeed("bench world.toml --size 64x36 --frames 5 --report report.json");
    let report = folder.report();
    assert!(String::from_utf8_lossy(&output.stdout).contains("frame_ms"));
    assert_eq!([&report["frames"], &report["vt"]["baked"], &report["vt"]["evicted"]], [5, 0, 0]);
    assert_eq!([&report["vt"]["sharp_min"], &report["sun"]["elevation"]], [1.0, 30.0]);
    for figure in [
        "/startup_ms",
        "/frame_ms/p50",
        "/gpu_bytes/vt_cache",
        "/gpu_bytes/vt_page_table",
        "/vt/frames_to_sharp",
        "/sun/illuminance_lux",
    ] {
        assert!(report.pointer(figure).and_then(Value::as_f64) > Some(0.0), "{figure}");
    }
    folder.succeed("bench world.toml --size 64x36 --frames 5 --tour --report report.json");
    assert_eq!(folder.report()["frames"], 5);
    folder.succeed("render world.toml --size 64x36 --frames 1 --set render.vt.pages_per_frame=1 -o one.png --report report.json");
    assert_eq!(folder.report()["vt"]["baked"], 1);
}

#[test]
fn bad_input_is_status_1_and_bad_usage_2_and_nothing_is_written() {
    let folder = Folder::new();
    let cases = [
        ("absent.toml -o a.png", 1, "absent.toml"),
        ("world.toml -o absent/a.png", 1, "absent/a.png"),
        ("world.toml -o a.png --size 900000x900000", 1, "--size"),
        ("world.toml -o a.png --camera nan,1,1", 1, "not a finite number"),
        ("world.toml -o a.png --top-down 1,1,-5", 1, "width"),
        ("world.toml -o a.png --shot neer", 1, "did you mean `near`"),
        ("world.toml -o a.png --set render.anisotrpy=2", 1, "did you mean `anisotropy`"),
        ("world.toml -o a.png --shaders absent", 1, "absent"),
        ("world.toml -o a.gif", 2, ".png or .exr"),
        ("world.toml -o a.png --size big", 2, "1280x720"),
    ];
    for (arguments, status, words) in cases {
        assert_fails(&mut folder.command(&format!("render {arguments}")), status, words);
    }
    assert_fails(
        folder.command("render world.toml -o a.png").env("WGPU_BACKEND", "noop"),
        1,
        "no graphics adapter",
    );
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_built_in_world_is_drawn_to_a_file() {
    let folder = Folder::new();
    let output =
        run(folder.command("--size 160x90").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no display"));
    let picture = folder.picture("rainshadow.png").to_rgb8();
    let ([sky_red, _, sky_blue], [_, grass_green, grass_blue]) =
        (picture[(80, 2)].0, picture[(120, 85)].0);
    assert!(sky_blue > sky_red + 30 && grass_green > grass_blue + 20);
}

#[test]
fn a_new_world_renders_and_is_never_overwritten() {
    let folder = Folder::new();
    folder.succeed("new valley");
    folder.succeed("render valley/world.toml --size 64x36 --quality low -o valley.png");
    let [_, green, blue] = folder.picture("valley.png").to_rgb8()[(5, 34)].0;
    assert!(green > blue + 20);
    assert_fails(&mut folder.command("new valley"), 1, "exists already");

    let inspect = |file: &str| {
        serde_json::from_slice::<Value>(&folder.succeed(&format!("inspect {file} --json")).stdout)
            .unwrap()
    };
    let heightmap = inspect("valley/heights.png");
    assert_eq!([&heightmap["width"], &heightmap["nodata"]], [513, 0]);
    assert!(heightmap["size_metres"].is_null());
    assert_eq!(inspect("valley/heights.png --as texture")["levels"], 1);
    assert!(inspect("valley/world.toml")["layers"].as_array().unwrap().contains(&"rock".into()));
}

#[test]
fn doubtful_heightmaps_are_read_with_a_warning_that_names_the_cure() {
    let folder = Folder::new();
    let slope = (0..4096u16).map(|index| 1000 + index % 64 * 37 + index / 64 * 11);
    let files = [
        ("swapped.r16", Vec::from_iter(slope.clone().flat_map(u16::to_be_bytes)), "byte_order"),
        (
            "gentle.r16",
            Vec::from_iter(slope.clone().flat_map(|height| (1500 + height / 100).to_be_bytes())),
            "byte_order",
        ),
        (
            "stepped.r16",
            Vec::from_iter(slope.clone().flat_map(|height| (height / 256 * 257).to_le_bytes())),
            "16 bits",
        ),
        (
            "degrees.asc",
            b"ncols 2\nnrows 2\nxllcorner 7\nyllcorner 46\ncellsize 0.001\n1 2 3 4".to_vec(),
            "terrain.size",
        ),
        ("sound.r16", Vec::from_iter(slope.flat_map(u16::to_le_bytes)), ""),
    ];
    for (name, bytes, cure) in files {
        std::fs::write(folder.0.path().join(name), bytes).unwrap();
        let warnings =
            String::from_utf8(folder.succeed(&format!("inspect {name}")).stderr).unwrap();
        assert!(
            warnings.contains(cure) && warnings.is_empty() == cure.is_empty(),
            "{name}: {warnings}"
        );
    }
}

#[test]
fn a_weather_file_and_its_age_reach_the_views_and_the_report() {
    let folder = Folder::new();
    let shower = "format = 1\n[transition]\nwetness = [[100, 1]]\npuddles = [[60, 0], [200, 1]]";
    std::fs::write(folder.0.path().join("shower.toml"), shower).unwrap();
    folder.succeed("render world.toml --size 8x8 --top-down 50,50,10 --weather shower.toml --seconds 50 --view wetness -o wet.png --report report.json");
    let weather = &folder.report()["weather"];
    assert_eq!(
        (&weather["name"], &weather["wetness"], &weather["puddles"]),
        (&"shower".into(), &0.5.into(), &0.0.into())
    );
    assert!(folder.picture("wet.png").to_rgb8()[(4, 4)].0[0].abs_diff(128) <= 1);
    assert_fails(&mut folder.command("render world.toml -o a.png --weather clowdy"), 1, "cloudy");
    assert_fails(&mut folder.command("render world.toml -o a.png --seconds -1"), 2, "--seconds");
}

#[test]
fn scatter_lists_and_counts_the_plants_of_an_area() {
    let folder = Folder::new();
    let scatter = |more: &str| {
        let species = "--set foliage=[{name='a,b',model='builtin:grass',density=2}]";
        let output =
            folder.succeed(&format!("scatter world.toml {species} --area -5,10,20,30{more}"));
        String::from_utf8(output.stdout).unwrap()
    };
    let list = scatter("");
    let rows = Vec::from_iter(list.strip_prefix("species,x,y,z,yaw,scale\n").unwrap().lines());
    assert!((760..840).contains(&rows.len()));
    for row in &rows {
        let numbers: Vec<f64> = row
            .strip_prefix("\"a,b\",")
            .unwrap()
            .split(',')
            .map(|number| number.parse().unwrap())
            .collect();
        assert!(
            numbers.len() == 5
                && (0.0..=20.0).contains(&numbers[0])
                && (10.0..=30.0).contains(&numbers[2]),
            "{row}"
        );
    }
    assert_eq!(scatter(" --count"), format!("species,count\n\"a,b\",{}\n", rows.len()));
    assert_fails(&mut folder.command("scatter world.toml --area 0,0,nan,1"), 1, "--area");
}

#[test]
fn a_tour_is_written_as_numbered_frames() {
    let folder = Folder::new();
    let output = folder
        .succeed("render world.toml --size 64x36 --tour --frames 4 --fps 2 -o film/f-###.png");
    assert!(!output.stderr.contains(&b'%'), "progress is for terminals");
    let frames = [0, 1, 2, 3].map(|number| folder.picture(&format!("film/f-00{number}.png")));
    assert!(frames.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(folder.0.path().join("film").read_dir().unwrap().count(), 4);
}

#[test]
fn shaders_are_exported_and_checked_with_no_adapter() {
    let folder = Folder::new();
    folder.succeed("shaders export wgsl");
    let check = || {
        let mut command = folder.command("shaders check wgsl");
        command.env("WGPU_ADAPTER_NAME", "none");
        command
    };
    assert!(run(&mut check()).status.success());
    let path = folder.0.path().join("wgsl/post/exposure.wgsl");
    std::fs::write(&path, "\nstruct Exposure { gain: flot }").unwrap();
    folder.succeed("shaders export wgsl");
    assert_fails(&mut check(), 1, "exposure.wgsl:2");
    assert_fails(&mut folder.command("shaders check absent"), 1, "absent");
    assert_fails(&mut folder.command("shaders export world.toml"), 1, "cannot make the folder");
}

#[test]
fn a_damaged_or_unwritable_cache_only_costs_time() {
    let folder = Folder::new();
    let render = |cache: &str| {
        let mut command = folder.command(
            "render world.toml --size 64x36 --view albedo --set terrain.layers.0={material='builtin:sand'} -o sand.png",
        );
        assert!(run(command.env("RAINSHADOW_CACHE", cache)).status.success());
        folder.picture("sand.png")
    };
    let first = render("cache");
    let files = Vec::from_iter(folder.0.path().join("cache").read_dir().unwrap().flatten());
    assert!(!files.is_empty());
    files.iter().for_each(|file| std::fs::write(file.path(), [7; 999]).unwrap());
    assert!(render("cache") == first && render("world.toml/cache") == first);
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = crate::process::rainshadow("schema").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
}
