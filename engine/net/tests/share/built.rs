//! Built results through the server. The other machine is played by hand.

use std::time::Duration;

use rainshadow_core::built::{BuildKey, record};
use rainshadow_core::math::Random;
use rainshadow_net::share::ShareLimits;

use crate::http::ask;
use crate::rig::{Rig, write};

const OURS: &str = "Rainshadow-Share: 1";

fn key(name: &str) -> BuildKey {
    BuildKey::of([name.as_bytes()])
}

fn put(rig: &Rig, key: BuildKey, record: &[u8]) -> u16 {
    ask(rig.socket, &format!("PUT /.rainshadow/built/{key}"), &[OURS], record).status
}

fn get(rig: &Rig, key: BuildKey) -> Option<Vec<u8>> {
    record::open(key, &ask(rig.socket, &format!("GET /.rainshadow/built/{key}"), &[], b"").body)
        .ok()
}

fn claim(rig: &Rig, key: BuildKey) -> u16 {
    let builder = format!("Rainshadow-Builder: {:032}", 7);
    ask(rig.socket, &format!("POST /.rainshadow/claims/{key}"), &[OURS, &builder], b"").status
}

/// What this machine ends up with, if it would itself build `ours`.
fn obtain(key: BuildKey) -> String {
    let result = key.shared(|result| result != b"unsound", || Ok::<_, ()>(b"ours".into()));
    String::from_utf8(result.unwrap()).unwrap()
}

#[test]
fn only_the_first_machine_builds() {
    let mut rig = Rig::new(&[]);
    let _client = rig.options("client").share_builds(true).connect(&rig.address).unwrap();
    let theirs = |name, result: &[u8]| {
        assert_eq!(put(&rig, key(name), &record::seal(key(name), result)), 204)
    };

    let build = || {
        assert_eq!(claim(&rig, key("first")), 409, "the other machine has to wait");
        Ok::<_, ()>(b"ours".into())
    };
    key("first").shared(|_| true, build).unwrap();
    assert_eq!(
        (claim(&rig, key("first")), get(&rig, key("first")).unwrap()),
        (200, b"ours".into())
    );

    assert_eq!(claim(&rig, key("second")), 201);
    std::thread::scope(|scope| {
        let waiter = scope.spawn(|| obtain(key("second")));
        std::thread::sleep(Duration::from_millis(100));
        theirs("second", b"theirs");
        assert_eq!(waiter.join().unwrap(), "theirs");
    });

    assert!(key("failed").shared(|_| true, || Err(())).is_err());
    assert_eq!(claim(&rig, key("failed")), 201, "a failed build lets the others go on");

    theirs("unsound", b"unsound");
    write(&rig.path(&format!(".rainshadow/built/{}", key("rotten"))), "RAINBILT");
    for name in ["unsound", "rotten"] {
        assert_eq!(
            (obtain(key(name)), get(&rig, key(name)).unwrap()),
            ("ours".into(), b"ours".into())
        );
    }

    key("old").offer(|| Some(b"from before"));
    key("old").offer(|| -> Option<Vec<u8>> { panic!("the server has it") });
    rig.restart();
    assert_eq!(get(&rig, key("old")).unwrap(), b"from before");
    rig.server = None;
    assert_eq!(obtain(key("second")), "ours");
}

#[test]
fn the_claim_of_a_machine_that_has_died_runs_out() {
    let limits = ShareLimits { lease: Duration::from_millis(200), ..Default::default() };
    let rig = Rig::with(&[], "127.0.0.1:0", limits);
    let (line, dead) = (
        format!("POST /.rainshadow/claims/{}", key("a")),
        format!("Rainshadow-Builder: {:032}", 1),
    );
    assert_eq!(ask(rig.socket, &line, &[OURS, &dead], b"").status, 201);
    crate::rig::until("the claim", || (claim(&rig, key("a")) == 201).then_some(()));
}

#[test]
fn only_whole_records_are_kept_and_only_up_to_the_budget() {
    let rig =
        Rig::with(&[], "127.0.0.1:0", ShareLimits { built_bytes: 80_000, ..Default::default() });
    let whole = record::seal(key("a"), b"result");
    assert_eq!(put(&rig, key("b"), &whole), 400);
    for place in 0..whole.len() {
        let mut changed = whole.clone();
        changed[place] ^= 4;
        assert_eq!([put(&rig, key("a"), &changed), put(&rig, key("a"), &whole[..place])], [400; 2]);
    }
    let mut random = Random::new(1);
    for name in 0..20 {
        let (key, noise) =
            (key(&name.to_string()), Vec::from_iter((0..9000).map(|_| random.bits() as u8)));
        assert_eq!(put(&rig, key, &record::seal(key, &noise)), 204);
    }
    assert_eq!(rig.path(".rainshadow/built").read_dir().unwrap().count(), 8);
}
