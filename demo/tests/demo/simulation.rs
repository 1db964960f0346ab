//! `rainshadow simulate`, and the tick in the commands that draw.

use serde_json::{Value, json};

use crate::command_line::Folder;
use crate::process::run;

const WORLD: &str = "format = 1
terrain = { size = 100, layers = [{ albedo = '#5a7d32' }] }
render = { shadows.resolution = 256, vt.compression = 'none' }
triggers = [{ name = 'gate', position = [25, 0, 10], radius = 3 }]
[[objects]]
name = 'barrow'
model = 'builtin:lamp-post'
scale = [8, 1, 8]
route = { points = [[10, 10], [90, 10]], speed = 3 }
[[objects]]
name = 'post'
model = 'builtin:lamp-post'
position = [50, 1, 50]";

fn folder() -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("world.toml"), WORLD).unwrap();
    folder
}

fn read(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.0.path().join(name)).unwrap()
}

#[test]
fn simulate_prints_the_same_for_any_threads_packed_or_not() {
    let folder = folder();
    let printed =
        folder.succeed("simulate world.toml --seconds 30 --threads 1 --report report.json").stdout;
    folder.succeed("pack world.toml -o world.pack");
    assert_eq!(printed, folder.succeed("simulate world.pack --seconds 30 --threads 4").stdout);

    let outcome: Value = serde_json::from_slice(&printed).unwrap();
    let still =
        json!({ "position": [50.0, 1.0, 50.0], "velocity": [0.0, 0.0, 0.0], "asleep": true });
    let barrow = &outcome["things"]["barrow"];
    assert_eq!(
        (&outcome["things"]["post"], &barrow["position"]),
        (&still, &json!([80.0, 0.0, 10.0]))
    );
    assert!(
        (barrow["velocity"][0].as_f64().unwrap() + 3.0).abs() < 1e-6 && barrow["asleep"] == false
    );
    let counts = ["enter", "leave", "lightning", "thunder"].map(|kind| &outcome["events"][kind]);
    assert_eq!(counts, [1, 1, 0, 0]);
    let report: Value = serde_json::from_slice(&read(&folder, "report.json")).unwrap();
    assert!(report["ticks"] == 1800 && report["tick_ms"]["max"].as_f64() > Some(0.0));
    assert!(report["stages_ms"]["routes"].is_number());

    for (arguments, status) in [
        ("", 2),
        (" --seconds -1", 2),
        (" --seconds 1 --threads 0", 2),
        (" --seconds 1 --set objects.barrow.route.points=[[1,1]]", 1),
        (" --seconds 1 --report world.toml", 1),
    ] {
        let output = run(&mut folder.command(&format!("simulate world.toml{arguments}")));
        assert_eq!((output.status.code(), output.stdout.len()), (Some(status), 0), "{arguments}");
    }
}

#[test]
fn render_and_bench_run_the_tick() {
    let folder = folder();
    let scene = "world.toml --size 32x32 --quality low --top-down 40,10,4";
    let [start, later] = [0, 10].map(|seconds| {
        folder.succeed(&format!("render {scene} --simulate {seconds} --view height -o height.exr"));
        let heights = image::load_from_memory(&read(&folder, "height.exr")).unwrap().into_rgb32f();
        heights.get_pixel(16, 16)[0]
    });
    assert!(start.abs() < 0.01 && later > 1.0, "{start} {later}");

    folder.succeed(&format!("bench {scene} --frames 3 --report report.json"));
    let report: Value = serde_json::from_slice(&read(&folder, "report.json")).unwrap();
    assert!(report["tick_ms"]["p50"].as_f64() > Some(0.0) && report["frame_ms"]["max"].is_number());
}

const VILLAGE: &str = "format = 1
terrain = { size = 100, layers = [{ albedo = '#5a7d32' }] }
render = { shadows.resolution = 256, vt.compression = 'none' }
objects = [{ model = 'builtin:cottage', position = [50, 0, 50] }]
[[agents]]
name = 'villagers'
position = [30, 0, 50]
goal = [70, 0, 50]
count = 12
spread = 5";

#[test]
fn agents_arrive_and_paths_are_printed_packed_or_not() {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("world.toml"), VILLAGE).unwrap();
    folder.succeed("pack world.toml -o world.pack");
    let json = |command: &str| {
        let printed = folder.succeed(&command.replace("WORLD", "world.toml")).stdout;
        assert_eq!(printed, folder.succeed(&command.replace("WORLD", "world.pack")).stdout);
        serde_json::from_slice::<Value>(&printed).unwrap()
    };
    let outcome = json("simulate WORLD --seconds 45 --report report.json");
    let villagers = &outcome["things"]["villagers"];
    assert_eq!([&villagers["count"], &villagers["arrived"], &outcome["events"]["arrive"]], [12; 3]);
    let report: Value = serde_json::from_slice(&read(&folder, "report.json")).unwrap();
    let [built, peak, budget, overlap] =
        ["tiles_built", "bytes_peak", "bytes_budget", "overlap_max"]
            .map(|key| report["navigation"][key].as_f64().unwrap());
    assert!(built > 0.0 && peak > 0.0 && budget == 67_108_864.0 && overlap < 0.18);

    let path = json("path WORLD --from 30,0,50 --to 70,0,50");
    assert!(path["reached"] == true && (40.5..45.0).contains(&path["length"].as_f64().unwrap()));
    assert_eq!(path["points"][0], json!([30.0, 0.0, 50.0]));
    let output = folder.succeed("path world.toml --from 30,50,50 --to 70,0,50");
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["outcome"],
        "start-off-mesh"
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("--above-ground"));
    assert_eq!(
        run(&mut folder.command("path world.toml --from nan,0,0 --to 1,1,1")).status.code(),
        Some(1)
    );

    // The walls of the mesh are red lines, and nothing else in the picture is.
    folder.succeed("render world.toml --size 96x96 --quality low --top-down 45,50,50 --frames 1 --view navigation -o mesh.png");
    let picture = image::load_from_memory(&read(&folder, "mesh.png")).unwrap().into_rgb8();
    assert!(picture.pixels().filter(|pixel| pixel[0] > 230 && pixel[1] < 110).count() > 50);
}
