//! The commands, with a WORLD that is an address.

#[path = "../../../engine/net/tests/web/servers/mod.rs"]
mod servers;

use std::fmt::Write;
use std::process::Command;

use serde_json::Value;

use crate::command_line::{Folder, assert_fails};
use crate::process::run;
use servers::{Nginx, Seaweed, until};

const GROUND: &str = "format = 1
terrain = { size = 8192, layers = [{ albedo = '#5a7d32' }] }
render = { clouds = false, shadows.resolution = 256, vt.compression = 'none' }
shots = [{ name = 'start', camera = [4096, 12, 4096], look_at = [4196, 0, 4096] }]
";
const CRATE: &str =
    "[[objects]]\nname = 'crate'\nmodel = 'builtin:rock'\nposition = [4120, 9, 4096]\nbody = {}\n";

/// With `count` rocks in `town.pack`, spread evenly by the R2 sequence.
fn town(count: u32, more: &str) -> Folder {
    let (folder, mut text) = (Folder::new(), format!("{GROUND}{more}"));
    for index in 0..count {
        let [x, z] =
            [0.754_877_666_2, 0.569_840_291].map(|step| (f64::from(index) * step).fract() * 8192.0);
        writeln!(
            text,
            "[[objects]]\nmodel = 'builtin:rock'\nposition = [{x:.2}, 0, {z:.2}]\nscale = 3"
        )
        .unwrap();
    }
    std::fs::write(folder.0.path().join("town.toml"), text).unwrap();
    folder.succeed("pack town.toml -o town.pack");
    folder
}

/// It leaves nothing in the user's cache of downloads.
fn uncached(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.command(arguments);
    command.env("RAINSHADOW_WEB_CACHE_MIB", "0");
    command
}

#[track_caller]
fn printed(command: &mut Command) -> Vec<u8> {
    let output = run(command);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn read(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.0.path().join(name)).unwrap()
}

fn remote_block(folder: &Folder) -> Option<(u64, u64)> {
    let report: Value = serde_json::from_slice(&read(folder, "report.json")).unwrap();
    report["remote"]["requests"].as_u64().zip(report["remote"]["bytes_read"].as_u64())
}

#[test]
fn the_first_picture_is_the_local_one_for_under_a_tenth_of_the_pack() {
    let folder = town(30_000, "");
    let nginx = Nginx::serving(folder.0.path());
    let options = "--size 160x90 --report report.json -o";
    folder.succeed(&format!("render town.pack {options} local.png"));
    assert_eq!(remote_block(&folder), None);
    let address = format!("{}/signed/town.pack?signature=SECRET", nginx.https);
    let mut render = uncached(&folder, &format!("render {address} {options} remote.png"));
    printed(render.env("SSL_CERT_FILE", nginx.certificate()));
    assert!(read(&folder, "local.png") == read(&folder, "remote.png"));

    let report = String::from_utf8(read(&folder, "report.json")).unwrap();
    let drawn = &serde_json::from_str::<Value>(&report).unwrap()["objects"]["triangles"];
    assert!(drawn.as_u64().unwrap() > 1000 && !report.contains("SECRET"));
    let ((requests, bytes), length) =
        (remote_block(&folder).unwrap(), read(&folder, "town.pack").len());
    println!("{bytes} of {length} bytes, in {requests} requests");
    until("the server's log", || nginx.sent().0 >= requests);
    assert_eq!(nginx.sent(), (requests, bytes));
    assert!(bytes < length as u64 / 10);
}

#[test]
fn every_command_takes_an_address_and_shows_no_secret() {
    let folder = town(200, CRATE);
    let nginx = Nginx::serving(folder.0.path());
    let address = format!("{}/signed/town.pack?signature=SECRET", nginx.http);
    let commands = [
        "simulate WORLD --seconds 2 --set physics.gravity=5",
        "path WORLD --from 4090,0,4090 --to 4100,0,4100",
        "scatter WORLD --count",
        "export WORLD --what heights --area 0,0,64,64 -o heights.tif",
        "inspect WORLD --json",
    ];
    for arguments in commands {
        let with = |world| uncached(&folder, &arguments.replace("WORLD", world));
        assert_eq!(printed(&mut with(&address)), printed(&mut with("town.pack")), "{arguments}");
    }

    let shown = format!("{}/signed/town.pack: ", nginx.http);
    let refused = [
        ("locate WORLD2 --at 1,1", "access is denied"),
        ("render WORLD2 -o never.png", "access is denied"),
        ("pack WORLD -o never.pack", "a pack is made from local files"),
        ("inspect WORLD --as texture", "an address can only be a world"),
        ("inspect WORLD --clip walk", "--clip is for a model"),
    ];
    for (arguments, words) in refused {
        let mut command = uncached(&folder, &arguments.replace("WORLD", &address));
        assert_fails(&mut command, 1, &format!("error: {shown}{words}"));
    }
    let inspect = format!("inspect {address}");
    assert_fails(
        folder.command(&inspect).env("RAINSHADOW_WEB_CACHE_MIB", "much"),
        1,
        "whole number",
    );
    assert_fails(
        folder.command(&inspect).env("RAINSHADOW_BUILD_CACHE", "here"),
        1,
        "expected an http://",
    );
}

#[test]
fn no_picture_is_written_of_a_world_that_did_not_all_arrive() {
    let folder = town(200, "");
    let nginx = Nginx::serving(folder.0.path());
    let (address, cache) = (format!("{}/town.pack", nginx.http), folder.0.path().join("cache"));
    printed(folder.command(&format!("scatter {address} --count")).env("RAINSHADOW_CACHE", &cache));
    drop(nginx);
    let mut render = folder.command(&format!("render {address} --size 64x36 -o never.png"));
    assert_fails(render.env("RAINSHADOW_CACHE", &cache), 1, "could not be downloaded");
    assert!(!folder.0.path().join("never.png").exists());
}

mod s3 {
    use super::*;

    #[test]
    #[ignore = "needs SeaweedFS, which scripts/test installs through micromamba"]
    fn a_bucket_holds_a_world_and_what_is_built_for_it() {
        let (folder, store) = (town(200, CRATE), Seaweed::start());
        store.upload(&folder.0.path().join("town.pack"), "worlds/town.pack");
        let machine = |name: &str, arguments: &str| {
            let mut command = folder.command(arguments);
            command.env_clear().env("RAINSHADOW_CACHE", folder.0.path().join(name));
            command.env("AWS_ENDPOINT_URL", &store.endpoint).env("AWS_ACCESS_KEY_ID", "writer");
            command.env("AWS_SECRET_ACCESS_KEY", "SECRET");
            printed(command.env("RAINSHADOW_BUILD_CACHE", "s3://worlds/built"))
        };
        let simulate = |world| format!("simulate {world} --seconds 2 --report report.json");
        let local = folder.succeed(&simulate("town.pack")).stdout;
        assert_eq!(machine("first", &simulate("s3://worlds/town.pack")), local);

        let tower = "[[objects]]\nname = 'tower'\nmodel = 'builtin:rock'\nposition = [9, 0, 9]\nfracture = { pieces = 8 }";
        std::fs::write(folder.0.path().join("tower.toml"), format!("{GROUND}{tower}")).unwrap();
        // An upload changes an object's date.
        let listing =
            || String::from_utf8(store.curl(&[], "worlds?prefix=built%2F").unwrap()).unwrap();
        machine("first", "pack tower.toml -o first.pack");
        let stored = listing();
        assert!(stored.contains("<Key>built/"), "{stored}");
        machine("second", &simulate("tower.toml"));
        machine("second", "pack tower.toml -o second.pack");
        assert!(remote_block(&folder).unwrap().1 > 1000 && listing() == stored);
        assert!(read(&folder, "first.pack") == read(&folder, "second.pack"));
    }
}
