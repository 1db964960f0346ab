//! The protocol and the stored state of version 1, and any bytes at all in their place.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rainshadow_core::built::{BuildKey, record};
use rainshadow_net::share::{ShareError, ShareOptions, fuzz};

use crate::http::{ask, mock, reply};
use crate::rig::{Rig, text, write};

// Never regenerate these.
const LISTING: &str = include_str!("samples/files-1.json");
const STATE: &str = include_str!("samples/state-1.json");
const RECORD: &[u8] = include_bytes!("samples/built-1.record");

#[test]
fn version_1_is_still_spoken() {
    let rig = Rig::new(&[("world.toml", "format = 1\n"), ("town/é.txt", "one")]);
    let answer = ask(rig.socket, "GET /.rainshadow/files", &["Rainshadow-Share: 1"], b"");
    assert!(answer.head.contains("rainshadow-share: 1"));
    assert_eq!(String::from_utf8(answer.body).unwrap(), LISTING.trim());
    assert_eq!(record::open(BuildKey::of([&b"sample"[..]]), RECORD).unwrap(), b"a built result");
}

#[test]
fn a_mirror_of_version_1_still_sends_its_edit() {
    let rig = Rig::new(&[("world.toml", "format = 1\n"), ("town/é.txt", "one")]);
    let mirror = rig.client("client").folder().to_owned();
    write(&mirror.with_file_name("state.json"), STATE);
    write(&mirror.join("town/é.txt"), "two");
    drop(rig.client("client"));
    assert_eq!(text(&rig.path("town/é.txt")).unwrap(), "two");

    // A later release's mirror is left as it is.
    write(&mirror.with_file_name("state.json"), r#"{"format": 2}"#);
    assert_ne!(rig.client("client").folder(), mirror);
}

#[test]
fn another_version_or_another_server_is_told_apart() {
    let (rig, cache) = (Rig::new(&[]), tempfile::tempdir().unwrap());
    let answer = ask(rig.socket, "GET /.rainshadow/files", &["Rainshadow-Share: 2"], b"");
    assert!(answer.status == 400 && String::from_utf8(answer.body).unwrap().contains("version 1"));
    let fault = |answer: String| {
        ShareOptions::new().cache(cache.path()).connect(&mock(move |_| answer.clone())).unwrap_err()
    };
    for answer in [reply("2", 400, ""), reply("1", 200, r#"{"format": 2, "files": []}"#)] {
        let error = fault(answer).to_string();
        assert!(error.contains("version 2"), "{error}");
    }
    let error = fault("HTTP/1.1 404 X\r\nContent-Length: 0\r\n\r\n".into());
    assert!(matches!(error, ShareError::NotAServer { .. }), "{error}");
}

/// A sample, with bytes changed, put in and cut off.
fn damaged(samples: Vec<&'static [u8]>) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b"./\\%:\"-09e@ ,"[..])];
    let changes = prop::collection::vec((any::<prop::sample::Index>(), byte, 0..8), 0..5);
    (prop::sample::select(samples), changes).prop_map(|(sample, changes)| {
        let mut bytes = sample.to_vec();
        for (place, byte, kind) in changes {
            let place = place.index(bytes.len());
            match kind {
                0 => bytes.truncate(place + 1),
                1..4 => bytes[place] = byte,
                _ => bytes.insert(place, byte),
            }
        }
        bytes
    })
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_listing_is_refused_or_safe(bytes in damaged(vec![LISTING.as_bytes()])) {
        fuzz::listing(&bytes);
    }

    #[test]
    fn any_path_is_refused_or_safe(bytes in damaged(vec![
        b"/a/b.c", b"/%2e%2e/a", b"/a%2f..%5cb", b"/.rainshadow/built/0123456789abcdef0123456789abcdef",
    ])) {
        fuzz::path(&bytes);
    }

    #[test]
    fn any_header_is_ignored_or_sound(bytes in damaged(vec![
        b"bytes=5-18446744073709551615", b"bytes=-7", b"[::1]:80", b"Basic MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY6",
        b"\"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef\"",
    ])) {
        fuzz::header(&bytes);
    }

    #[test]
    fn any_address_is_refused_or_safe(bytes in damaged(vec![
        b"http://0123456789abcdef0123456789abcdef@localhost:4780/a/b.toml", b"http://[::1]:1/%2e%2e/a",
    ])) {
        fuzz::address(&bytes);
    }

    #[test]
    fn no_damaged_record_opens(bytes in damaged(vec![RECORD])) {
        fuzz::built_record(&bytes);
        prop_assert_eq!(record::open(BuildKey::of([&b"sample"[..]]), &bytes).is_ok(), bytes == RECORD);
    }
}
