//! `rainshadow share` as a real process, and commands that open its address.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rainshadow_core::math::Random;
use rainshadow_net::share::{FileVersion, ShareOptions};

use crate::command_line::{Folder, assert_fails};
use crate::process::{Process, poll, run};

pub struct AssetServer {
    pub process: Process,
    /// As it is printed.
    pub address: String,
    pub with_token: String,
}

impl AssetServer {
    pub fn start(folder: &Folder, listen: &str) -> Self {
        let logs = tempfile::tempdir().unwrap();
        let [out, messages] = ["out", "messages"].map(|name| logs.path().join(name));
        let mut command = folder.command(&format!("share . --listen {listen}"));
        command.stdout(File::create(&out).unwrap()).stderr(File::create(&messages).unwrap());
        let mut process = Process::start(&mut command);
        let mut last_word = |path: &Path| {
            let line = poll(|| {
                let text = std::fs::read_to_string(path).unwrap();
                assert!(
                    process.0.try_wait().unwrap().is_none(),
                    "{:?}",
                    std::fs::read_to_string(&messages)
                );
                text.ends_with('\n').then_some(text)
            });
            line.unwrap().split_whitespace().last().unwrap().to_owned()
        };
        let (address, with_token) = (last_word(&out), last_word(&messages));
        Self { process, address, with_token }
    }
}

/// Runs a command on a machine whose cache is its own, and returns its output and its messages.
fn on(machine: &Folder, arguments: &str) -> (String, String) {
    let output =
        run(machine.command(arguments).env("RAINSHADOW_CACHE", machine.0.path().join("cache")));
    let [out, messages] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(output.status.success(), "{arguments}: {messages}");
    (out, messages)
}

fn path(folder: &Folder, name: &str) -> PathBuf {
    folder.0.path().join(name)
}

#[test]
fn an_address_serves_as_a_world_even_with_the_server_away() {
    let (site, machine) = (Folder::new(), Folder::new());
    on(&machine, "pack world.toml -o local.pack");
    std::fs::copy(path(&machine, "local.pack"), path(&site, "a.pack")).unwrap();
    let server = AssetServer::start(&site, "127.0.0.1:0");
    let address = server.address.clone();
    for command in [
        "inspect WORLD --json",
        "simulate WORLD --seconds 0.1",
        "path WORLD --from 10,0,10 --to 20,0,10",
        "scatter WORLD --area 0,0,9,9 --count",
        "export WORLD --what heights -o heights.tif --set terrain.size=50",
    ] {
        let [local, shared] =
            ["world.toml", &address].map(|world| on(&machine, &command.replace("WORLD", world)).0);
        assert_eq!(local, shared, "{command}");
    }
    on(&machine, &format!("pack {address}/world.toml -o shared.pack"));
    let packs =
        ["local.pack", "shared.pack"].map(|name| std::fs::read(path(&machine, name)).unwrap());
    assert!(packs[0] == packs[1]);
    let described = on(&machine, "inspect world.toml --json").0;
    assert_eq!(on(&machine, &format!("inspect {address}/a.pack --json")).0, described);

    let fails = |arguments: String, words| {
        assert_fails(
            machine.command(&arguments).env("RAINSHADOW_CACHE", path(&machine, "other")),
            1,
            words,
        );
    };
    let local = path(&machine, "world.toml");
    std::fs::write(
        path(&site, "nosy.toml"),
        format!("format = 1\ninclude = '{}'", local.display()),
    )
    .unwrap();
    fails(format!("inspect {address}/nosy.toml"), "nosy.toml:2: include");
    fails(format!("pack {address}/nosy.toml -o nosy.pack"), "outside its folder");
    fails(format!("share . --listen {}", &address["http://".len()..]), "cannot listen");
    fails("share absent --listen 127.0.0.1:0".into(), "absent");
    assert_fails(&mut machine.command("share . --listen 127.0.0.1:99999"), 2, "--listen");

    drop(server);
    let (out, messages) = on(&machine, &format!("inspect {address} --json"));
    assert!(out == described && messages.contains("working from the cache"), "{messages}");
}

#[test]
fn a_second_machine_builds_nothing_that_the_first_has_built() {
    let (site, machines) = (Folder::new(), [Folder::new(), Folder::new()]);
    let photo = image::RgbImage::from_fn(64, 64, |x, y| [4 * x as u8, 4 * y as u8, 9].into());
    photo.save(path(&site, "photo.png")).unwrap();
    let hills = image::ImageBuffer::from_fn(600, 600, |x, y| image::Luma([(x * 7 + y * 9) as u16]));
    hills.save(path(&site, "hills.png")).unwrap();
    let server = AssetServer::start(&site, "127.0.0.1:0");
    let (pack, render) = (
        "pack WORLD -o out.pack",
        "render WORLD --size 16x16 --view albedo --simulate 0.1 -o out.png",
    );
    for (command, text) in [
        (pack, "terrain = { size = 100, layers = [{ material = 'builtin:sand' }] }"),
        (render, "terrain = { size = 100, imagery = 'photo.png', layers = [{}] }"),
        (
            pack,
            "terrain = { size = 600, heightmap = 'hills.png', height_range = [0, 9], budget_mib = 1, layers = [{}] }",
        ),
        (pack, "terrain = { size = 100, layers = [{}] }\nobjects = [{ model = 'builtin:deer' }]"),
        (
            pack,
            "terrain = { size = 100, layers = [{}] }\nobjects = [{ model = 'builtin:deer', animation = 'walk' }]",
        ),
        (pack, "terrain = { size = 100, layers = [{}] }\nobjects = [{ model = 'builtin:fence' }]"),
        (
            pack,
            "terrain = { size = 100, layers = [{}] }\nobjects = [{ model = 'builtin:fence', fracture = { pieces = 4 } }]",
        ),
        (
            render,
            "terrain = { size = 100, layers = [{}] }\nobjects = [{ cloth = 'builtin:flag', position = [50, 5, 50] }]",
        ),
    ] {
        std::fs::write(
            path(&site, "world.toml"),
            format!("format = 1\nrender.gi = false\nrender.vt.compression = 'none'\n{text}"),
        )
        .unwrap();
        let [first, second] = machines.each_ref().map(|machine| {
            let messages = on(machine, &command.replace("WORLD", &server.address)).1;
            let counts = messages.lines().last().unwrap_or_default().split([' ', ';']);
            let output = std::fs::read(path(machine, command.rsplit(' ').next().unwrap()));
            (Vec::from_iter(counts.filter_map(|word| word.parse::<u32>().ok())), output.unwrap())
        });
        let &[built @ (1..), 0] = &first.0[..] else { panic!("{text}: {:?}", first.0) };
        assert_eq!(second.0, [0, built], "{text}");
        assert!(first.1 == second.1, "{text}");
    }
}

#[test]
fn killing_the_server_loses_no_acknowledged_upload() {
    let (site, machine, mut random) = (Folder::new(), Folder::new(), Random::new(23));
    let names = ["world.toml", "town/part.toml"];
    // Some are long, so that kills fall in the middle of writing them.
    let text = |count: usize| {
        format!(
            "format = 1\nterrain.size = {}\n#{}\n",
            100 + count,
            "x".repeat(count % 4 * 200_000)
        )
    };
    std::fs::create_dir(path(&site, "town")).unwrap();
    names.iter().for_each(|name| std::fs::write(path(&site, name), text(0)).unwrap());
    let (mut counts, mut acknowledged) = ([0; 2], 0);
    for _ in 0..25 {
        let server = AssetServer::start(&site, "127.0.0.1:0");
        assert_eq!(path(&site, ".rainshadow/incoming").read_dir().unwrap().count(), 0);
        let options = ShareOptions::new().cache(path(&machine, "cache")).share_builds(false);
        let client = options.connect(&server.with_token).unwrap();
        let upload = |name, count: &mut usize| {
            let base = FileVersion::of(text(*count).as_bytes());
            client.upload(name, Some(base), text(*count + 1).as_bytes()).map(|_| *count += 1)
        };
        std::thread::scope(|scope| {
            let writers = names.iter().zip(&mut counts).map(|(name, count)| {
                upload(name, count).unwrap();
                scope.spawn(move || 1 + std::iter::from_fn(|| upload(name, count).ok()).count())
            });
            let writers = Vec::from_iter(writers);
            std::thread::sleep(Duration::from_micros(u64::from(random.bits() as u32 % 60_000)));
            drop(server.process);
            acknowledged += writers.into_iter().map(|writer| writer.join().unwrap()).sum::<usize>();
        });
        for (name, count) in names.iter().zip(&mut counts) {
            let kept = std::fs::read_to_string(path(&site, name)).unwrap();
            // The upload that was under way may have been kept too, but only whole.
            *count += usize::from(kept == text(*count + 1));
            assert!(kept == text(*count), "{name} is not version {count}");
        }
    }
    println!("{acknowledged} uploads were acknowledged");
    site.succeed("inspect world.toml");
}
