//! What a server refuses its clients, and a client its server.

use rainshadow_net::share::{FileVersion, ShareError, ShareLimits, ShareOptions};

use crate::http::{ask, mock, reply};
use crate::rig::{Rig, text, write};

const NEW: &str = "If-None-Match: *";

#[test]
fn no_name_leads_out_of_the_folder_or_to_a_private_file() {
    let rig = Rig::new(&[("sub/a", "public"), (".git/config", "secret")]);
    let (outside, token) = (rig.root.path().join("outside"), rig.authorization());
    write(&outside, "secret");
    let whole = format!("/{}", outside.display());
    for path in [
        "/../outside",
        "/sub/../../outside",
        "/%2e%2e/outside",
        "/..%2foutside",
        "/sub%5c..%5c..%5coutside",
        "/C:/outside",
        "/sub/a%00",
        "/%ff",
        "/.git/config",
        "/.rainshadow/token",
        "/.rainshadow/built/../token",
        &whole,
    ] {
        for method in ["GET", "PUT"] {
            let answer = ask(rig.socket, &format!("{method} {path}"), &[&token, NEW], b"");
            assert_eq!(answer.status, 400, "{method} {path}");
        }
    }
    let listing =
        String::from_utf8(ask(rig.socket, "GET /.rainshadow/files", &[], b"").body).unwrap();
    assert!(listing.contains("sub/a") && listing.matches("sha256").count() == 1, "{listing}");
    assert_eq!(text(&outside).unwrap(), "secret");
}

#[test]
#[cfg(unix)]
fn no_link_is_followed_by_the_server_or_in_a_mirror() {
    use std::os::unix::fs::symlink;
    let mut rig = Rig::new(&[("sub/a", "one")]);
    let (outside, token) = (rig.root.path().join("outside"), rig.authorization());
    write(&outside.join("a"), "secret");
    let client = rig.client("client");
    for (target, link) in
        [(outside.join("a"), "file"), (outside.clone(), "folder"), (outside.join("new"), "loose")]
    {
        symlink(target, rig.path(link)).unwrap();
    }
    let known = format!("If-Match: \"{}\"", FileVersion::of(b"secret"));
    for name in ["file", "folder/a", "folder/new", "folder/more/new", "loose"] {
        for (method, condition) in [("GET", NEW), ("PUT", NEW), ("PUT", &known)] {
            let answer = ask(rig.socket, &format!("{method} /{name}"), &[&token, condition], b"");
            assert_eq!(answer.status, 403, "{method} {name}");
        }
    }
    assert_eq!(rig.client("fresh").folder().read_dir().unwrap().count(), 1);

    let sub = client.folder().join("sub");
    drop(client);
    std::fs::remove_dir_all(&sub).and_then(|()| symlink(&outside, &sub)).unwrap();
    let error = rig.options("client").connect(&rig.address).unwrap_err().to_string();
    assert!(error.contains("`sub` is a link"), "{error}");

    rig.server = None;
    let home = rig.path(".rainshadow");
    std::fs::remove_dir_all(&home).and_then(|()| symlink(&outside, &home)).unwrap();
    let refusal =
        rainshadow_net::share::ShareServer::start(rig.path(""), ([127, 0, 0, 1], 0).into());
    assert!(refusal.unwrap_err().to_string().contains("no link"));
    assert_eq!(
        (outside.read_dir().unwrap().count(), text(&outside.join("a")).unwrap()),
        (1, "secret".into())
    );
}

#[test]
fn on_loopback_an_edit_needs_the_token_and_a_web_page_gets_nothing() {
    let rig = Rig::new(&[("a", "one")]);
    let (token, built) = (rig.authorization(), format!("PUT /.rainshadow/built/{:032}", 1));
    let wrong = format!("Authorization: Bearer {:032}", 0);
    for (line, headers, status) in [
        ("GET /a", &[][..], 200),
        ("GET /a", &["Host: localhost"], 200),
        ("GET /a", &["Host: rebound.example:80"], 401),
        ("GET /a", &["Host: rebound.example:80", &token], 200),
        ("GET /a", &["Origin: http://page.example"], 403),
        ("OPTIONS /a", &["Origin: http://page.example"], 403),
        ("PUT /b", &[NEW], 401),
        ("PUT /b", &[NEW, &wrong], 401),
        ("PUT /b", &[NEW, &token, "Origin: null"], 403),
        ("PUT /b", &[&token], 428),
        ("POST /b", &[&token], 405),
        (&built, &[], 401),
    ] {
        assert_eq!(ask(rig.socket, line, headers, b"").status, status, "{line} {headers:?}");
    }
    let reader = rig.options("reader").connect(&rig.server.as_ref().unwrap().address()).unwrap();
    assert!(matches!(reader.edit(|| panic!("it was run")), Err(ShareError::Token { .. })));
    let guesser = rig.options("guesser").connect(&format!("http://{:032}@{}", 0, rig.socket));
    assert!(matches!(guesser, Err(ShareError::Token { .. })), "{guesser:?}");
    assert!(!rig.path("b").exists());
}

#[test]
fn on_any_other_address_everything_needs_the_token() {
    let rig = Rig::with(&[("a", "one")], "0.0.0.0:0", ShareLimits::default());
    assert_eq!(rig.server.as_ref().unwrap().address(), rig.address);
    for line in ["GET /", "GET /a", "GET /b", "GET /.rainshadow/files", "GET /.rainshadow/news"] {
        assert_eq!(ask(rig.socket, line, &["Rainshadow-Share: 1"], b"").status, 401, "{line}");
    }
    let stranger = rig.options("client").connect(&format!("http://{}", rig.socket));
    assert!(matches!(stranger, Err(ShareError::Token { .. })), "{stranger:?}");
    assert_eq!(text(&rig.client("client").folder().join("a")).unwrap(), "one");
}

#[test]
fn a_bad_server_makes_a_client_write_nothing() {
    let entry = |name: &str, size: u64| {
        format!(r#"{name:?}: {{"size": {size}, "sha256": "{}"}}"#, FileVersion::of(b"x"))
    };
    let root = tempfile::tempdir().unwrap();
    let outside = root.path().join("outside").display().to_string();
    for (entries, body, cause) in [
        (entry("../../../../outside", 1), "x", "within the folder"),
        (entry(&outside, 1), "x", "cannot be shared"),
        (entry("..\\outside", 1), "x", "cannot be shared"),
        (entry("a/\u{7}", 1).replace("u{7}", "u001b"), "x", "cannot be shared"),
        (entry("a", 1) + "," + &entry("a/b", 1), "x", "both a file and a folder"),
        (entry("a", 1 << 35), "x", "over 16 GiB"),
        (entry("a", u64::MAX), "x", "at most 50000 files"),
        (entry("a", 1), "too long", "more than was expected"),
        (entry("a", 1), "y", "checksums"),
    ] {
        let listing = format!(r#"{{"format": 1, "files": {{{entries}}}}}"#);
        let address = mock(move |path| reply("1", 200, if path == "/a" { body } else { &listing }));
        let error = ShareOptions::new().cache(root.path().join("cache")).connect(&address);
        let error = error.unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains(char::is_control), "{error}");
    }
    assert_eq!(root.path().read_dir().unwrap().count(), 1);
    for server in root.path().join("cache").read_dir().unwrap().flatten() {
        assert!(
            server.path().join("0/files").read_dir().is_ok_and(|mut files| files.next().is_none())
                || server.file_name() == "contents"
        );
    }
}
