//! Edits on their way from one machine to the others.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rainshadow_core::math::Random;
use rainshadow_net::share::{FileVersion, ShareError, ShareEvent};
use rainshadow_world::OpenOptions;

use crate::http::{ask, mock, reply};
use crate::rig::{Rig, event, text, until, until_holds, write};

fn version(text: &str) -> Option<FileVersion> {
    Some(FileVersion::of(text.as_bytes()))
}

fn tree(folder: &Path, root: &Path) -> BTreeMap<PathBuf, Option<String>> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let each = |path: PathBuf| match path.is_dir() {
        true => tree(&path, root),
        false => [(path.strip_prefix(root).unwrap().into(), text(&path))].into(),
    };
    paths.filter(|path| !path.ends_with(".rainshadow")).flat_map(each).collect()
}

#[test]
fn an_edit_reaches_the_world_of_a_second_client() {
    let world = |size| format!("format = 1\nterrain = {{ size = {size}, layers = [{{}}] }}\n");
    let rig = Rig::new(&[("world.toml", &world(100))]);
    let (first, second) = (rig.client("first"), rig.client("second"));
    let options = OpenOptions::new().within(second.folder());
    let (mut seen, mut times) = (options.open(second.world_file().unwrap()).unwrap(), Vec::new());
    for size in 101..122 {
        until_holds(&first, "world.toml", Some(&world(size - 1)));
        let start = Instant::now();
        match size % 2 {
            0 => write(&rig.path("world.toml"), world(size)),
            _ => first.edit(|| write(&first.folder().join("world.toml"), world(size))).unwrap(),
        }
        until("the edit", || {
            _ = seen.reload();
            (seen.terrain().size().x == f64::from(size)).then_some(())
        });
        times.push((size % 2, start.elapsed()));
    }
    times.sort();
    println!("from the server's disk: median {:?}, most {:?}", times[5].1, times[9].1);
    println!("from another client: median {:?}, most {:?}", times[15].1, times[20].1);
}

#[test]
fn a_mirror_follows_any_changes_to_the_folder() {
    let names = ["a", "a/b", "a/b/c.toml", "d é#%.txt", "e/f g", "e/h"];
    let (rig, mut random) = (Rig::new(&[]), Random::new(3));
    let client = rig.client("client");
    for round in 0..12 {
        for _ in 0..4 {
            let path = rig.path(names[random.bits() as usize % names.len()]);
            _ = std::fs::remove_dir_all(&path);
            let site = rig.path("");
            let own = path.ancestors().take_while(|above| *above != site);
            own.for_each(|above| _ = std::fs::remove_file(above));
            if !random.bits().is_multiple_of(4) {
                write(&path, round.to_string().repeat(random.bits() as usize % 3));
            }
        }
        let wanted = tree(&rig.path(""), &rig.path(""));
        until("the same files", || {
            (tree(client.folder(), client.folder()) == wanted).then_some(())
        });
    }
    assert!(!client.events().iter().any(|event| matches!(event, ShareEvent::Refused(_))));
}

#[test]
fn an_edit_against_an_older_version_is_refused_and_kept() {
    let rig = Rig::new(&[("a.txt", "one")]);
    let (first, second) = (rig.client("first"), rig.client("second"));
    assert_eq!(first.upload("a.txt", version("one"), b"two").ok(), version("two"));
    // As when the answer was lost.
    assert_eq!(first.upload("a.txt", version("one"), b"two").ok(), version("two"));
    let mut copies = Vec::new();
    let mut conflicts = |base, bytes: &str| match second.upload("a.txt", base, bytes.as_bytes()) {
        Err(ShareError::Conflict { kept, .. }) => copies.push((kept, bytes.to_owned())),
        other => panic!("{other:?}"),
    };
    conflicts(version("one"), "stale");
    conflicts(None, "new");
    // No time passes for the server to notice a text editor's save.
    write(&rig.path("a.txt"), "six");
    conflicts(version("two"), "late");
    assert_eq!(text(&rig.path("a.txt")).unwrap(), "six");
    std::fs::remove_file(rig.path("a.txt")).unwrap();
    conflicts(version("six"), "deleted");
    copies.into_iter().for_each(|(path, bytes)| assert_eq!(text(&path), Some(bytes)));
}

#[test]
fn a_save_that_loses_a_race_gives_way_and_is_kept() {
    let rig = Rig::new(&[("town/a.toml", "one")]);
    let (first, kept) = (rig.client("first"), rig.root.path().join("kept"));
    let second = rig.options("second").keep_refused_in(&kept).connect(&rig.address).unwrap();
    let save = || {
        first.upload("town/a.toml", version("one"), b"first's").unwrap();
        write(&second.folder().join("town/a.toml"), "second's");
    };
    second.edit(save).unwrap();
    let message =
        event(&second, |event| matches!(event, ShareEvent::Refused(_)).then(|| event.to_string()));
    assert!(message.contains("conflict") && message.contains("a.refused.toml"), "{message}");
    until_holds(&second, "town/a.toml", Some("first's"));
    assert_eq!(tree(&kept, &kept), [("a.refused.toml".into(), Some("second's".into()))].into());
}

#[test]
fn racing_uploads_lose_no_update() {
    let rig = Rig::new(&[("count", "0")]);
    let add = |machine: &str| {
        let client = rig.client(machine);
        for _ in 0..10 {
            until("a turn", || {
                let before = text(&rig.path("count")).unwrap();
                // Its own name makes each version unlike any other's.
                client
                    .upload("count", version(&before), format!("{before} {machine}").as_bytes())
                    .ok()
            });
        }
    };
    std::thread::scope(|scope| {
        ["a", "b", "c"].map(|machine| scope.spawn(move || add(machine))).len()
    });
    let all = text(&rig.path("count")).unwrap();
    assert_eq!(["a", "b", "c"].map(|machine| all.matches(machine).count()), [10; 3]);
}

#[test]
fn quick_saves_follow_each_other_and_the_last_goes_out_at_the_end() {
    let rig = Rig::new(&[]);
    let client = rig.client("client");
    for count in 0..=30 {
        client.edit(|| write(&client.folder().join("new/a"), count.to_string())).unwrap();
    }
    let unfit = client.edit(|| write(&client.folder().join("aux.txt"), "x")).unwrap_err();
    assert!(unfit.to_string().contains("`aux.txt` cannot be shared"), "{unfit}");
    drop(client);
    assert_eq!(text(&rig.path("new/a")).unwrap(), "30");
}

#[test]
fn a_stray_change_to_the_mirror_is_neither_sent_nor_lost() {
    let rig = Rig::new(&[("a", "one")]);
    let client = rig.client("client");
    write(&client.folder().join("a"), "stray");
    write(&rig.path("b"), "news");
    let kept = event(&client, |event| match event {
        ShareEvent::Refused(ShareError::Refused { kept, .. }) => Some(kept),
        _ => None,
    });
    until_holds(&client, "a", Some("one"));
    assert_eq!([text(&kept).unwrap(), text(&rig.path("a")).unwrap()], ["stray", "one"]);
}

#[test]
fn an_address_names_a_world() {
    let rig =
        Rig::new(&[("a.toml", ""), ("b.toml", ""), ("x y/only.toml", ""), ("z/world.toml", "")]);
    let named = |name: &str| {
        let client = rig.options("client").connect(&format!("{}{name}", rig.address)).unwrap();
        let path = client.world_file().map_err(|error| error.to_string())?;
        Ok::<_, String>(path.strip_prefix(client.folder()).unwrap().to_owned())
    };
    assert_eq!(named("/b.toml"), Ok("b.toml".into()));
    assert_eq!(named("/x%20y/"), Ok("x y/only.toml".into()));
    assert_eq!(named("/z"), Ok("z/world.toml".into()));
    assert!(named("").unwrap_err().contains("such as a.toml or b.toml"));
    assert!(named("/c.toml").unwrap_err().contains("no world `c.toml`"));
}

#[test]
fn any_program_can_read_a_file_or_a_range_of_it() {
    let rig = Rig::new(&[("a.pack", "0123456789")]);
    let tag = format!("\"{}\"", version("0123456789").unwrap());
    let get = |headers: &[&str]| {
        let answer = ask(rig.socket, "GET /a.pack", headers, b"");
        assert!(answer.head.contains(&tag));
        (answer.status, String::from_utf8(answer.body).unwrap())
    };
    for (range, status, body) in [
        ("2-4", 206, "234"),
        ("8-", 206, "89"),
        ("-3", 206, "789"),
        ("7-99", 206, "789"),
        ("10-", 416, ""),
        ("4-2", 200, "0123456789"),
        ("0-1,4-5", 200, "0123456789"),
    ] {
        assert_eq!(get(&[&format!("Range: bytes={range}")]), (status, body.into()), "{range}");
    }
    assert_eq!(get(&[&format!("If-None-Match: {tag}")]).0, 304);
    assert_eq!(get(&["Range: bytes=0-1", "If-Range: \"older\""]).0, 200);
    assert_eq!(ask(rig.socket, "GET /a.pack", &["If-Match: \"older\""], b"").status, 412);
    assert!(ask(rig.socket, "HEAD /a.pack", &[], b"").head.contains("content-length: 10"));
    assert!(!rig.client("client").folder().join("a.pack").exists(), "packs are streamed");
}

#[test]
fn a_file_that_never_stops_changing_holds_up_no_other() {
    let entry = |text| format!(r#"{{"size": 3, "sha256": "{}"}}"#, version(text).unwrap());
    let listing =
        format!(r#"{{"format": 1, "files": {{"a": {}, "log": {}}}}}"#, entry("one"), entry("old"));
    let address = mock(move |path| match path {
        "/a" => reply("1", 200, "one"),
        "/log" => reply("1", 412, ""),
        _ => reply("1", 200, &listing),
    });
    let rig = Rig::new(&[]);
    let client = rig.options("client").connect(&address).unwrap();
    assert_eq!(tree(client.folder(), client.folder()), [("a".into(), Some("one".into()))].into());
}
