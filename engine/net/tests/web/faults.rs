//! Against a server that fails as real ones do.

use std::sync::Mutex;
use std::sync::mpsc::channel;
use std::time::Duration;

use rainshadow_net::web::WebErrorKind::{Unavailable, Unsuitable};
use rainshadow_world::OpenOptions;

use crate::scripted::Scripted;
use crate::servers::until;
use crate::{NEWER_TOWN, TOWN, assert_is_town, assert_refused, client, open, rock_top, stream};

#[test]
fn passing_faults_are_tried_again_and_a_broken_reply_is_resumed() {
    let (server, client) = (Scripted::new(&TOWN), client().retries(2));
    server.script(|reply| match reply.number {
        0 => reply.refuse(503),
        1 => reply.refuse(429),
        3 => reply.sent = 1000,
        _ => {}
    });
    assert_is_town(&mut open(&client, &server.address));
    let asked = server.asked();
    assert_eq!((&asked[2], &asked[4]), (&(0..32), &(asked[3].start + 1000..asked[3].end)));
    assert_eq!((server.warnings(), client.stats().failures), (Vec::new(), 0));
}

#[test]
fn retries_come_to_an_end_and_so_does_silence() {
    let server = Scripted::new(&TOWN);
    server.script(|reply| reply.refuse(502));
    assert_refused(&client().retries(2), &server.address, Unavailable, "HTTP 502 Bad Gateway");
    assert_eq!(server.asked().len(), 3);

    let (_release, held) = channel::<()>();
    let held = Mutex::new(held);
    server.script(move |_| _ = held.lock().unwrap().recv());
    let hasty = client().timeout(Duration::from_millis(100));
    assert_refused(&hasty, &server.address, Unavailable, "did not answer in 100");
}

#[test]
fn short_parts_and_mirrors_with_their_own_tags_do_no_harm() {
    let server = Scripted::new(&TOWN);
    server.script(|reply| {
        reply.body.truncate(5000);
        let (first, last) = (reply.asked.start, reply.asked.start + reply.body.len() - 1);
        let range = format!("bytes {first}-{last}/{}", TOWN.len());
        reply.headers =
            vec![("content-range", range), ("etag", format!("\"{}\"", reply.number % 3))];
    });
    assert_is_town(&mut open(&client(), &server.address));
    assert_eq!(server.warnings(), [""; 0]);
}

#[test]
fn another_range_than_was_asked_for_is_refused() {
    let server = Scripted::new(&TOWN);
    for range in
        ["bytes 1-32/999", "bytes 0-31/*", "bytes 0-99/999", "bytes 0-0/999", "bytes 0-31/9"]
    {
        server.script(move |reply| reply.headers[0].1 = range.into());
        assert_refused(&client(), &server.address, Unsuitable, "another range");
    }
}

#[test]
fn bytes_that_are_spoilt_on_the_way_are_read_again_and_never_cached() {
    let (server, cache) = (Scripted::new(&TOWN), tempfile::tempdir().unwrap());
    let mut world = open(&client().cache(cache.path(), 1 << 30), &server.address);
    let next = server.asked().len();
    server.script(move |reply| reply.body[0] ^= u8::from(reply.number == next));
    assert_is_town(&mut world);

    server.script(|reply| reply.body[0] ^= u8::from(reply.asked.start > 0));
    assert!(
        rock_top(&mut world, 40).unwrap_err().ends_with("is damaged: its checksum does not match")
    );
    server.script(|_| ());
    assert!(rock_top(&mut world, 40).unwrap() > 0.0);
}

#[test]
fn a_replacement_is_noticed_by_checksums_alone_and_may_be_undone() {
    let server = Scripted::new(&TOWN);
    let mut world = open(&client(), &server.address);
    // Of the same length, and with no tag or date to give it away.
    let mut other = NEWER_TOWN.clone();
    other.resize(TOWN.len(), 0);
    other[32..].rotate_left(1);
    server.replace(&other);
    assert!(rock_top(&mut world, 5).unwrap_err().contains("replaced on its server"));

    server.replace(&TOWN);
    until("the old pack", || rock_top(&mut world, 5).is_ok());
    server.replace(&TOWN[..100]);
    assert!(rock_top(&mut world, 50).unwrap_err().contains("replaced on its server"));
}

#[test]
fn an_outage_is_one_warning_and_the_world_fills_in_after_it() {
    for (status, words) in [(503, "unavailable"), (403, "denied"), (200, "a web page")] {
        let (server, client) = (Scripted::new(&TOWN), client());
        let mut world = open(&client, &format!("{}?signature=SECRET", server.address));
        assert_is_town(&mut world);
        server.script(move |reply| reply.refuse(status));
        assert_eq!(stream(&mut world, 2049.0, 1020.0), []);
        assert_eq!(world.streaming().failed, 16);

        // It fails without asking, as only the header is still asked for.
        let entries = || server.asked().iter().filter(|range| range.start > 0).count();
        let (before, error) = (entries(), rock_top(&mut world, 60).unwrap_err());
        assert!(
            error.contains(words) && entries() == before && client.stats().failures > 0,
            "{error}"
        );
        let warnings = server.warnings();
        assert!(
            matches!(&warnings[..], [only] if only.contains(words) && !only.contains("SECRET")),
            "{warnings:?}"
        );

        server.script(|_| ());
        until("the server's return", || rock_top(&mut world, 60).is_ok());
        world.advance(Duration::from_secs(2), &[]).unwrap();
        assert_eq!(stream(&mut world, 2049.0, 1020.0).len(), 256);
    }
}

#[test]
fn a_redirect_is_followed_once_and_again_when_its_signature_expires() {
    let (front, mirrors) = (Scripted::new(&[]), [(); 2].map(|()| Scripted::new(&TOWN)));
    let addresses = mirrors.each_ref().map(|mirror| mirror.address.clone());
    front.script(move |reply| {
        reply.refuse(307);
        reply.headers.push(("location", addresses[reply.number.min(1)].clone()));
    });
    let mut world = open(&client(), &front.address);
    assert_is_town(&mut world);
    mirrors[0].script(|reply| reply.refuse(403));
    assert!(rock_top(&mut world, 40).unwrap() > 0.0);
    assert_eq!((front.asked().len(), mirrors[1].asked().len()), (2, 1));
}

#[test]
fn a_claimed_size_is_not_believed() {
    let index = |length: u64| {
        let entry = [
            &10u32.to_le_bytes()[..],
            b"world.toml",
            &[0; 4],
            &32u64.to_le_bytes(),
            &length.to_le_bytes(),
        ]
        .concat();
        let numbers = [1, crc32fast::hash(&entry)].map(u32::to_le_bytes);
        let extent = [32, entry.len() as u64].map(u64::to_le_bytes);
        [b"RAINPACK", numbers.as_flattened(), extent.as_flattened(), &entry].concat()
    };
    for (length, words) in [(1 << 50, "is over 1 GiB"), (1 << 30, "cut short")] {
        let server = Scripted::new(&index(length));
        server.script(|reply| {
            reply.headers[0].1 =
                format!("bytes {}-{}/{}", reply.asked.start, reply.asked.end - 1, u64::MAX);
        });
        let error = client().open(&server.address, &OpenOptions::new()).err().unwrap().to_string();
        assert!(error.contains("`world.toml`") && error.contains(words), "{error}");
    }
}
