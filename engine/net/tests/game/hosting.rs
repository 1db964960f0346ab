//! A host's own properties and messages, and clients that misbehave.

use rainshadow_net::game::bench::NetworkConditions;
use rainshadow_net::game::{Audience, ClientEvent, GameError, JoinOptions, Refusal, ServerEvent};
use rainshadow_world::ThingId;

use crate::stage::{BAD, STEP, Stage, named};

#[test]
fn an_owner_only_property_reaches_the_owner_and_nobody_else() {
    let mut stage =
        Stage::new("objects = [{ name = 'chest', model = 'box', position = [50, 0, 50] }]");
    stage.join(JoinOptions::new());
    let players = [0, 1].map(|seat| stage.seats[seat].client.player());
    let (chest, game, figure) =
        (named("chest"), ThingId::named("game", "round"), players[0].figure());
    let server = &mut stage.server;
    server.set_property(chest, "open", &true, Audience::Everyone).unwrap();
    server.set_property(chest, "gold", &(70u32, "crowns"), Audience::Owner).unwrap();
    server.set_property(figure, "health", &0.5f32, Audience::Owner).unwrap();
    server.set_property(game, "number", &3u8, Audience::Everyone).unwrap();
    for owner in [None, Some(0), Some(1), None] {
        stage.server.set_owner(chest, owner.map(|seat: usize| players[seat]));
        stage.assert_agreement();
        for (number, client) in stage.seats.iter().map(|seat| &seat.client).enumerate() {
            assert_eq!(
                (client.property(chest, "open"), client.property(game, "number")),
                (Some(true), Some(3u8))
            );
            assert_eq!(
                client.property(chest, "gold"),
                (owner == Some(number)).then(|| (70u32, String::from("crowns")))
            );
            assert_eq!(client.property(figure, "health"), (number == 0).then_some(0.5f32));
        }
    }
    let changes = stage.seats[1]
        .events
        .iter()
        .filter(|event| matches!(event, ClientEvent::Properties(id) if *id == chest));
    assert_eq!(changes.count(), 3);

    let error =
        stage.server.set_property(chest, "tale", &"a".repeat(500), Audience::Everyone).unwrap_err();
    assert!(
        error.to_string().contains("512 bytes")
            && stage.server.property::<String>(chest, "tale").is_none()
    );
    stage.server.clear_properties(chest);
    stage.assert_agreement();
    assert_eq!(stage.seats[0].client.property::<bool>(chest, "open"), None);
}

#[test]
fn messages_come_in_order_both_ways_through_heavy_loss() {
    let mut stage = Stage::new("");
    stage.seats[0].wire.set_conditions(NetworkConditions { loss: 0.3, ..BAD });
    for number in 0..40u32 {
        stage.seats[0].client.send(&number).unwrap();
        stage.server.broadcast(&number).unwrap();
        stage.tick();
    }
    stage.run(3.0);
    let up = stage.events.iter().filter_map(|event| {
        if let ServerEvent::Message { message, .. } = event { Some(message) } else { None }
    });
    let down = stage.seats[0]
        .events
        .iter()
        .filter_map(|event| if let ClientEvent::Message(own) = event { Some(own) } else { None });
    assert!(up.chain(down).map(|message| message.read::<u32>().unwrap()).eq((0..40).chain(0..40)));
    assert!(stage.seats[0].client.send(&vec![0u8; 5000]).unwrap_err().to_string().contains("4096"));
}

#[test]
fn a_malformed_or_silent_client_is_dropped_and_the_others_play_on() {
    let mut stage = Stage::new("");
    (0..3).for_each(|_| stage.join(JoinOptions::new()));
    stage.run(0.5);
    let mut others = stage.seats.split_off(1);
    others[0].wire.inject(&[0xFF; 40]);
    // It acknowledges a datagram that has not been sent.
    others[1].wire.inject(&[0xFF, 0x7F, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    stage.tick();
    for seat in &mut others[..2] {
        let error = seat.client.update(&mut seat.world, STEP).unwrap_err();
        assert!(
            matches!(error, GameError::Refused { refusal: Refusal::Misconduct, .. }),
            "{error}"
        );
    }
    assert_eq!(stage.server.stats().players, 2);
    stage.run(121.0);
    assert!(stage.server.players().eq([stage.seats[0].client.player()]));
    assert!(
        matches!(stage.events.last(), Some(ServerEvent::Left { cause, .. }) if cause.contains("behind"))
    );
}
