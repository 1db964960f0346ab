//! Clients that ask for too much, or take too long.

use std::io::Write;
use std::time::Duration;

use rainshadow_net::share::{ShareLimits, ShareServer};

use crate::http::{ask, connect, drain};
use crate::rig::{Rig, text, until, write};

fn rig(limits: ShareLimits) -> Rig {
    Rig::with(&[("a", "one")], "127.0.0.1:0", limits)
}

#[test]
fn an_upload_has_to_say_its_size_and_fit() {
    let rig = rig(ShareLimits { files: 2, ..Default::default() });
    let put = |name: &str, header: &str| {
        let headers = [&rig.authorization(), "If-None-Match: *", header];
        ask(rig.socket, &format!("PUT /{name}"), &headers, b"").status
    };
    assert_eq!(put("b", "Content-Length: 268435457"), 413);
    assert_eq!(put("b", "Content-Type: no/length"), 411);
    assert_eq!([put("b", "Content-Length: 0"), put("c", "Content-Length: 0")], [204, 507]);

    write(&rig.path("c"), "");
    let limits = ShareLimits { files: 2, ..Default::default() };
    let error = ShareServer::start_with(rig.path(""), ([127, 0, 0, 1], 0).into(), limits);
    assert!(error.unwrap_err().to_string().contains("at most 2 files"));
}

#[test]
fn slow_and_malformed_clients_are_dropped() {
    let rig = rig(ShareLimits { patience: Duration::from_millis(300), ..Default::default() });
    let size = 64 << 20;
    std::fs::File::create(rig.path("large")).unwrap().set_len(size).unwrap();
    let head = format!("Host: localhost\r\n{}\r\nIf-None-Match: *", rig.authorization());
    let upload = format!("PUT /b HTTP/1.1\r\n{head}\r\nContent-Length: 99999\r\n\r\nhalf");
    for start in ["", "GET /a HTT", "\0\0\0nonsense\r\n\r\n", &upload] {
        let mut stream = connect(rig.socket);
        stream.write_all(start.as_bytes()).unwrap();
        assert!(!drain(&mut stream).starts_with(b"HTTP/1.1 2"), "{start}");
    }
    // Each keeps sending a byte now and then, and the last never reads.
    for start in ["GET /", &upload, "GET /large HTTP/1.1\r\nHost: localhost\r\n\r\n"] {
        let mut stream = connect(rig.socket);
        stream.write_all(start.as_bytes()).unwrap();
        until("the end of a slow client", || stream.write_all(b"x").err());
        assert!((drain(&mut stream).len() as u64) < size);
    }
    let incoming = rig.path(".rainshadow/incoming");
    until("a tidy folder", || incoming.read_dir().unwrap().next().is_none().then_some(()));
    assert!(!rig.path("b").exists());
}

#[test]
fn idle_connections_make_way() {
    let forever = Duration::from_secs(3600);
    let rig = rig(ShareLimits { connections: 4, patience: forever, ..Default::default() });
    let mut idle = Vec::from_iter((0..20).map(|_| connect(rig.socket)));
    assert_eq!(text(&rig.client("client").folder().join("a")).unwrap(), "one");
    assert!(idle[..16].iter_mut().all(|stream| drain(stream).is_empty()));
}

#[test]
fn too_many_requests_are_told_to_wait_and_a_client_does() {
    let rig = rig(ShareLimits { requests_a_second: 20, ..Default::default() });
    let listing = || ask(rig.socket, "GET /.rainshadow/files", &[], b"");
    let refusal = until("a refusal", || Some(listing()).filter(|answer| answer.status != 200));
    assert!(refusal.status == 429 && refusal.head.contains("retry-after"));
    assert_eq!(text(&rig.client("client").folder().join("a")).unwrap(), "one");
}
