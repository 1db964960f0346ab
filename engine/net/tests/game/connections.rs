//! Real QUIC connections on loopback.

use std::time::Instant;

use glam::DVec3;
use rainshadow_net::game::bench::{self, BenchPlan};
use rainshadow_net::game::{
    Client, ClientEvent, GameError, Invite, JoinOptions, Refusal, Server, WorldOffer,
};
use rainshadow_physics::WalkerInput;
use rainshadow_world::{OpenOptions, World};

use crate::collapse::TOWER;
use crate::stage::{BAD, DEADLINE, FLAT, STEP, named, parse, place_of, server_options};

/// Runs the server for as long as `work` takes.
fn serving<T: Send>(server: &mut Server, world: &mut World, work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let (thread, deadline) = (scope.spawn(work), Instant::now() + DEADLINE);
        while !thread.is_finished() {
            assert!(Instant::now() < deadline);
            server.wait_for_tick();
            server.tick(world).unwrap();
        }
        thread.join().unwrap()
    })
}

fn play_until(
    client: &mut Client,
    world: &mut World,
    mut is_done: impl FnMut(&Client, &World, &[ClientEvent]) -> bool,
) -> Result<(), GameError> {
    let (deadline, mut last) = (Instant::now() + DEADLINE, Instant::now());
    loop {
        assert!(Instant::now() < deadline);
        std::thread::sleep(STEP);
        let events =
            client.update(world, std::mem::replace(&mut last, Instant::now()).elapsed())?;
        if is_done(client, world, &events) {
            return Ok(());
        }
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(
    outcome: Result<T, GameError>,
    expected: Refusal,
    words: &str,
) {
    let error = outcome.unwrap_err();
    assert!(
        matches!(error, GameError::Refused { refusal, .. } if refusal == expected)
            && error.to_string().contains(words),
        "{error}"
    );
}

/// With one digit changed, so many from its end.
fn mistyped(invite: &Invite, back: usize) -> Invite {
    let mut line = invite.to_string().into_bytes();
    let place = line.len() - back;
    line[place] = if line[place] == b'0' { b'1' } else { b'0' };
    String::from_utf8(line).unwrap().parse().unwrap()
}

#[test]
fn one_with_another_token_certificate_version_or_world_is_told_so() {
    let text = "objects = [{ model = 'box', position = [9, 0, 9] }]";
    let mut world = parse(text);
    let mut server = server_options().max_players(1).start(&mut world).unwrap();
    let invite = server.invite().clone();
    assert!(server.address().ip().is_loopback());
    serving(&mut server, &mut world, || {
        assert_refused(
            Client::join(&mistyped(&invite, 1), &mut parse(text)),
            Refusal::Token,
            "token",
        );
        assert_refused(mistyped(&invite, 1).fetch_world(|_| ()), Refusal::Token, "token");
        assert_refused(invite.fetch_world(|_| ()), Refusal::World, "your own copy");
        let error = Client::join(&mistyped(&invite, 40), &mut parse(text)).unwrap_err();
        assert!(error.to_string().contains("certificate is not the invite's"), "{error}");
        assert_refused(
            JoinOptions::new().as_version("9.9").join(&invite, &mut parse(text)),
            Refusal::Version,
            "this is 9.9",
        );
        for (other, words) in [
            ("", "0 objects, and not 1"),
            (&text.replace("9]", "10]")[..], "another name, place or size"),
            (&format!("seed = 2\n{text}"), "`seed` differs"),
        ] {
            assert_refused(Client::join(&invite, &mut parse(other)), Refusal::World, words);
        }
        let mut higher = OpenOptions::new()
            .parse("format = 1\nterrain = { size = 401, layers = [{}] }", "")
            .unwrap();
        assert_refused(Client::join(&invite, &mut higher), Refusal::World, "the terrain differs");
        let _first = Client::join(&invite, &mut parse(text)).unwrap();
        assert_refused(Client::join(&invite, &mut parse(text)), Refusal::Full, "full");
    });
}

#[test]
fn a_client_that_floods_is_dropped() {
    let mut world = parse("");
    let mut server = server_options().start(&mut world).unwrap();
    let invite = server.invite().clone();
    serving(&mut server, &mut world, || {
        let mut own = parse("");
        let mut client = Client::join(&invite, &mut own).unwrap();
        let flood = |client: &Client, _: &World, _: &[ClientEvent]| {
            (0..300u32).for_each(|number| _ = client.send(&number));
            false
        };
        assert_refused(
            play_until(&mut client, &mut own, flood),
            Refusal::Misconduct,
            "100 messages a second",
        );
    });
}

#[test]
fn a_player_fetches_the_world_walks_and_is_back_after_the_server_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let objects = "objects = [
        { name = 'stone', model = 'builtin:rock', position = [40, 5, 40], body = {} },
        { model = 'builtin:fence', position = [200, 0, 200] },
    ]";
    std::fs::write(path("world.toml"), format!("format = 1\n{FLAT}\n{objects}")).unwrap();
    let open = || OpenOptions::new().register(rainshadow_sim::registry());
    let start = || {
        let (file, pack) = (path("world.toml"), path("world.pack"));
        let mut world = open().open(&file).unwrap();
        let offer = move || open().pack(&file, &pack).map(|()| WorldOffer::Pack(pack.clone()));
        let options = server_options().save(path("world.save"), DEADLINE).offer(offer, []);
        (options.start(&mut world).unwrap(), world)
    };
    let (mut server, mut world) = start();
    let invite = server.invite().clone();
    let (mut client, mut own) = serving(&mut server, &mut world, || {
        let WorldOffer::Pack(pack) = invite.fetch_world(|_| ()).unwrap().offer else { panic!() };
        assert_eq!(std::fs::read(&pack).unwrap(), std::fs::read(path("world.pack")).unwrap());
        let mut own = open().open(pack).unwrap();
        let mut client = Client::join(&invite, &mut own).unwrap();
        client.set_input(WalkerInput::moving(DVec3::X * 6.0));
        let has_played = |client: &Client, world: &World, _: &[ClientEvent]| {
            client.walker_state().position.x > 40.0 && place_of(world, named("stone")).y < 3.0
        };
        play_until(&mut client, &mut own, has_played).unwrap();
        client.set_input(WalkerInput::default());
        (client, own)
    });
    let (player, feet) = (client.player(), server.walker_state(client.player()).unwrap().position);
    server.stop(&world).unwrap();
    let is_lost = |_: &Client, _: &World, events: &[ClientEvent]| {
        matches!(events, [ClientEvent::Disconnected(_), ..])
    };
    play_until(&mut client, &mut own, is_lost).unwrap();

    let (mut server, mut world) = start();
    assert_eq!(*server.invite(), invite);
    serving(&mut server, &mut world, || {
        play_until(&mut client, &mut own, |_, _, events| {
            matches!(events, [ClientEvent::Reconnected, ..])
        })
        .unwrap();
    });
    assert!(client.player() == player && client.walker_state().position.distance(feet) < 0.05);
    server.remove_player(player, "time for bed").unwrap();
    assert_refused(
        play_until(&mut client, &mut own, |_, _, _| false),
        Refusal::Removed,
        "time for bed",
    );
}

#[test]
fn clients_behind_a_lossy_relay_agree_once_the_world_stops() {
    let plan = BenchPlan { clients: 4, ticks: 150, conditions: BAD, recordings: None };
    let (outcome, server) = bench::run(&mut parse(TOWER), vec![parse(TOWER)], &plan).unwrap();
    assert!(outcome.breaks > 0 && outcome.breaks == server.simulation().physics().stats().breaks);
    assert_eq!((outcome.disagreements, outcome.ticks.len()), (0, 150));
}
