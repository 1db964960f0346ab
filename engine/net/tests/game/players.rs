//! A player's own movement, and how others see it.

use glam::DVec3;
use rainshadow_net::game::{JoinOptions, ServerEvent};
use rainshadow_physics::WalkerInput;

use crate::stage::{STEP, Stage, named, place_of};

fn server_feet(stage: &Stage) -> DVec3 {
    stage.server.walker_state(stage.seats[0].client.player()).unwrap().position
}

#[test]
fn a_player_moves_at_once_and_the_server_agrees_through_walls_steps_and_jumps() {
    let mut stage = Stage::new(
        "objects = [
            { model = 'box', position = [34, 0.1, 30], scale = [2, 0.4, 20] },
            { model = 'box', position = [42, 1, 30], scale = [1, 4, 40], rotation = 20 },
        ]",
    );
    stage.join(JoinOptions::new());
    stage.run(1.0);
    let (start, before) = (server_feet(&stage), stage.seats[0].client.stats().corrections);
    stage
        .server
        .teleport(&mut stage.world, stage.seats[1].client.player(), DVec3::new(20.0, 0.0, 20.0))
        .unwrap();
    for tick in 0..300 {
        stage.seats[0].client.set_input(WalkerInput::moving(DVec3::X * 4.0).jumping(tick == 100));
        stage.tick();
        if tick == 2 {
            assert!(
                stage.seats[0].client.walker_state().position.x > start.x
                    && server_feet(&stage) == start
            );
        }
    }
    stage.seats[0].client.set_input(WalkerInput::default());
    stage.run(1.5);
    let (own, feet) = (&stage.seats[0].client, server_feet(&stage));
    assert!(
        feet.distance(start) > 10.0
            && own.drawn_position(&stage.seats[0].world).distance(feet) < 0.005
    );
    assert_eq!(own.stats().corrections, before);
    assert!(place_of(&stage.seats[1].world, own.player().figure()).distance(feet) < 0.005);
}

#[test]
fn a_wall_that_the_client_did_not_know_of_puts_it_back_smoothly() {
    let mut stage = Stage::new(
        "objects = [{ name = 'door', model = 'box', position = [90, 1, 30], scale = [0.4, 4, 8] }]",
    );
    // The server catches up on the inputs from while it stood still.
    stage.run(2.0);
    stage.seats[0].client.set_input(WalkerInput::moving(DVec3::X * 4.0));
    stage.run(1.0);
    let (door, x) = (stage.world.object_id(named("door")).unwrap(), server_feet(&stage).x + 0.7);
    let mut pose = stage.world.object_pose(door).unwrap();
    pose.position.x = x;
    stage.world.teleport_object(door, pose).unwrap();
    let shown = |stage: &Stage| stage.seats[0].client.drawn_position(&stage.seats[0].world);
    for _ in 0..120 {
        let before = shown(&stage);
        stage.tick();
        assert!(shown(&stage).distance(before) < 0.3, "{before} to {}", shown(&stage));
    }
    assert!(stage.seats[0].client.stats().corrections > 0 && server_feet(&stage).x < x);
    assert!(shown(&stage).distance(server_feet(&stage)) < 0.01);
}

#[test]
fn neither_a_large_input_nor_a_fast_clock_makes_a_player_faster() {
    let mut stage = Stage::new("");
    let start = server_feet(&stage);
    stage.seats[0].client.set_input(WalkerInput::moving(DVec3::X * 100.0));
    for _ in 0..600 {
        stage.tick();
        let seat = &mut stage.seats[0];
        seat.client.update(&mut seat.world, STEP * 2).unwrap();
    }
    // It may make up the two seconds in which the world stood still.
    assert!((55.0..=6.0 * 12.0).contains(&server_feet(&stage).distance(start)));
}

#[test]
fn a_client_with_two_frames_a_second_still_walks_as_far() {
    let mut stage = Stage::new("");
    let (start, mut seat) = (server_feet(&stage), stage.seats.remove(0));
    seat.client.set_input(WalkerInput::moving(DVec3::X * 2.0));
    for tick in 1..=600 {
        seat.wire.advance(STEP);
        stage.tick();
        if tick % 30 == 0 {
            seat.client.update(&mut seat.world, STEP * 30).unwrap();
        }
    }
    assert!((seat.client.walker_state().position.x - start.x - 20.0).abs() < 1.0);
    assert!(stage.server.walker_state(seat.client.player()).unwrap().position.x - start.x > 17.0);
}

#[test]
fn one_who_comes_back_is_the_same_player_in_the_same_place() {
    let mut stage = Stage::new("");
    let (player, place) = (stage.seats[0].client.player(), DVec3::new(80.0, 0.01, 70.0));
    stage.server.teleport(&mut stage.world, player, place).unwrap();
    stage.run(0.5);
    stage.join(JoinOptions::new());
    let options = stage.seats.remove(0).options;
    stage.run(1.0);
    assert!(
        stage
            .events
            .iter()
            .any(|event| matches!(event, ServerEvent::Left { player: own, .. } if *own == player))
    );
    assert!(stage.seats[0].world.object_id(player.figure()).is_err());
    stage.join(options);
    stage.assert_agreement();
    assert!(
        stage.seats[1].client.player() == player
            && place_of(&stage.seats[0].world, player.figure()).distance(place) < 0.02
    );
}
