//! Clients whose server is away.

use rainshadow_net::share::{FileVersion, ShareError, ShareEvent};

use crate::rig::{Rig, event, text, until, until_holds, write};

#[test]
fn a_client_says_that_its_server_is_away_and_catches_up() {
    let mut rig = Rig::new(&[("a", "one"), ("b", "one")]);
    let client = rig.client("client");
    rig.server = None;
    let message =
        event(&client, |event| matches!(event, ShareEvent::Lost(_)).then(|| event.to_string()));
    assert!(
        message.contains("working from the cache") && !message.contains(rig.token()),
        "{message}"
    );
    assert!(!client.is_connected());
    assert!(matches!(client.upload("c", None, b"x"), Err(ShareError::Away { .. })));
    client.edit(|| write(&client.folder().join("a"), "mine")).unwrap();
    write(&rig.path("b"), "theirs");

    rig.restart();
    event(&client, |event| matches!(event, ShareEvent::Reconnected).then_some(()));
    assert_eq!(text(&rig.path("a")).unwrap(), "mine");
    assert_eq!(text(&client.folder().join("b")).unwrap(), "theirs");
}

#[test]
fn the_cache_serves_every_window_of_a_machine() {
    let mut rig = Rig::new(&[("a", "one")]);
    let client = rig.client("client");
    rig.server = None;
    // The first mirror is taken, so this one is filled from the cache by content.
    let second = rig.client("client");
    assert!(!second.is_connected() && second.folder() != client.folder());
    assert_eq!(text(&second.folder().join("a")).unwrap(), "one");
    let stranger = rig.options("stranger").connect(&rig.address);
    assert!(matches!(stranger, Err(ShareError::Away { .. })), "{stranger:?}");
}

#[test]
fn unsent_edits_wait_from_one_run_to_the_next() {
    let mut rig = Rig::new(&[("a", "one"), ("b", "one")]);
    let (other, client) = (rig.client("client"), rig.client("client"));
    rig.server = None;
    client.edit(|| ["a", "b"].map(|name| write(&client.folder().join(name), "mine"))).unwrap();
    drop((other, client));
    write(&rig.path("b"), "theirs");

    rig.restart();
    let mistyped = rig.options("client").connect(&format!("http://{:032}@{}", 0, rig.socket));
    assert!(matches!(mistyped, Err(ShareError::Token { .. })), "{mistyped:?}");
    let client = rig.client("client");
    let kept = event(&client, |event| match event {
        ShareEvent::Refused(ShareError::Conflict { name, kept, .. }) => Some((name, text(&kept))),
        _ => None,
    });
    assert_eq!(kept, ("b".into(), Some("mine".into())));
    for folder in [&rig.path(""), client.folder()] {
        assert_eq!(["a", "b"].map(|name| text(&folder.join(name)).unwrap()), ["mine", "theirs"]);
    }
}

#[test]
fn an_acknowledged_save_is_still_there_with_the_server_away() {
    let mut rig = Rig::new(&[("a", "one")]);
    let client = rig.client("client");
    client.edit(|| write(&client.folder().join("a"), "two")).unwrap();
    drop(client);
    rig.server = None;
    assert_eq!(text(&rig.client("client").folder().join("a")).unwrap(), "two");
}

#[test]
fn a_damaged_cache_is_mended() {
    let rig = Rig::new(&[("a", "one"), ("b", "two")]);
    let mirror = rig.client("client").folder().to_owned();
    write(&rig.root.path().join(format!("client/contents/{}", FileVersion::of(b"one"))), "bad");
    write(&mirror.with_file_name("state.json"), "{");
    std::fs::remove_file(mirror.join("a")).unwrap();
    let client = rig.client("client");
    assert_eq!(["a", "b"].map(|name| text(&mirror.join(name)).unwrap()), ["one", "two"]);
    assert!(client.events().is_empty());
    std::fs::remove_file(rig.path("b")).unwrap();
    until_holds(&client, "b", None);
    until("no temporary file", || {
        mirror.with_file_name("staging").read_dir().unwrap().next().is_none().then_some(())
    });
}

#[test]
fn a_mirror_that_is_long_unused_goes_unless_it_has_edits() {
    let mut rig = Rig::new(&[("a", "one")]);
    let clients = [(); 3].map(|()| rig.client("client"));
    let other = Rig::new(&[]);
    rig.server = None;
    clients[1].edit(|| write(&clients[1].folder().join("a"), "mine")).unwrap();
    let mirrors = clients.map(|client| client.folder().to_owned());
    for mirror in &mirrors[..2] {
        let lock = std::fs::File::create(mirror.with_file_name("lock")).unwrap();
        lock.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    rig.options("client").connect(&other.address).unwrap();
    assert_eq!(mirrors.map(|mirror| mirror.exists()), [false, true, true]);
}
