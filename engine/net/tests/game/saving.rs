//! Saving, and going on from a save.

use std::path::Path;
use std::time::Duration;

use glam::{DVec2, DVec3, Vec3};
use rainshadow_net::game::bench::disagreements;
use rainshadow_net::game::{Audience, JoinOptions, ServerEvent, ServerOptions};
use rainshadow_physics::Body;
use rainshadow_sim::{AgentGroup, GroupId, Order, Route};
use rainshadow_world::{Object, ThingId, Transform};

use crate::stage::{Stage, named, parse, place_of, server_options, unit_box};

/// The sample was saved from this, so it can never change.
const WORLD: &str = "
    objects = [
        { name = 'tower', model = 'box', position = [50, 3, 50], scale = [2, 6, 2], fracture = { pieces = 20 } },
        { name = 'crate', model = 'box', position = [20, 3, 50], body = {} },
        { name = 'cart', model = 'box', position = [0, 1, 0], route = { points = [[20, 70], [90, 70]], speed = 2 } },
        { name = 'post', model = 'box', position = [70, 0.5, 20] },
        { name = 'sign', model = 'box', position = [75, 0.5, 20] },
    ]
    blasts = [{ at = 0.1, position = [50, 1, 50], radius = 2 }]
    agents = [{ name = 'folk', position = [10, 0, 10], count = 4, spread = 3, goal = [90, 0, 10] }]";
const PLAYER: [u8; 16] = [7; 16];
const HOUR: Duration = Duration::from_secs(3600);

fn saving_to(path: &Path) -> ServerOptions {
    server_options().save(path, HOUR)
}

/// The first, second and third things that the host adds.
fn added(number: u64) -> ThingId {
    ThingId::from_bits(1 << 63 | number)
}

fn play(path: &Path) -> Stage {
    let mut stage = Stage::with(WORLD, saving_to(path));
    stage.join(JoinOptions::new().identity(PLAYER));
    let (model, player) = (unit_box(), stage.seats[0].client.player());
    let [plank, boat] = [[60.0, 0.5, 30.0], [0.0, 0.5, 0.0]].map(|place| stage.add(&model, place));
    let Stage { world, server, .. } = &mut stage;
    world
        .add_object(
            Object::new(model.clone(), Transform::at(0.0, 1.0, 0.0))
                .parent(boat)
                .tint(Vec3::X)
                .name("lamp"),
        )
        .unwrap();
    world.remove_object(world.object_id(named("post")).unwrap()).unwrap();
    world
        .move_object(world.object_id(named("sign")).unwrap(), Transform::at(75.0, 0.5, 25.0))
        .unwrap();
    world.set_weather("heavy-rain", Duration::ZERO).unwrap();
    server.teleport(world, player, DVec3::new(80.0, 0.0, 80.0)).unwrap();
    server.set_property(player.figure(), "gold", &12u32, Audience::Owner).unwrap();
    let simulation = server.simulation_mut();
    simulation.physics_mut().add_part(world, plank, Body::dynamic()).unwrap();
    simulation
        .set_route(
            world,
            boat,
            Some(Route::new([DVec2::new(5.0, 90.0), DVec2::new(95.0, 90.0)], 1.0)),
        )
        .unwrap();
    simulation
        .add_agents(
            world,
            AgentGroup::new(DVec3::new(30.0, 0.0, 90.0), 2).model(model, None).unwrap(),
        )
        .unwrap();
    simulation.agents_mut().order(GroupId::named("folk").member(1), Order::Damage(30.0)).unwrap();
    simulation.agents_mut().order(GroupId::named("folk").member(2), Order::Remove).unwrap();
    stage.run(10.0 - 1.0 / 60.0);
    stage
}

/// All that [`play`] did, after ten seconds.
fn assert_resumed(path: &Path) {
    let mut stage = Stage::with(WORLD, saving_to(path));
    let (world, simulation) = (&stage.world, stage.server.simulation());
    assert!(stage.server.is_resumed() && simulation.time() == Duration::from_secs(10));
    assert_eq!(
        (world.weather().name.as_str(), world.clock().as_secs_f64().round()),
        ("heavy-rain", 10.0)
    );
    assert!(world.object_id(named("post")).is_err() && simulation.physics().stats().bodies > 3);
    assert!(simulation.physics().is_grounded(world.object_id(added(1)).unwrap()).unwrap());
    let places = [
        (named("sign"), [75.0, 0.5, 25.0]),
        (named("crate"), [20.0, 0.5, 50.0]),
        (named("cart"), [40.0, 1.0, 70.0]),
        (added(3), [15.0, 1.5, 90.0]),
    ];
    places
        .into_iter()
        .for_each(|(id, place)| assert!(place_of(world, id).distance(place.into()) < 0.03, "{id}"));
    let folk = |stage: &Stage| {
        Vec::from_iter(stage.server.simulation().agents().members(GroupId::named("folk")))
    };
    let before = folk(&stage);
    assert_eq!(
        Vec::from_iter(before.iter().map(|own| (own.id.number, own.health))),
        [(0, 100.0), (1, 70.0), (3, 100.0)]
    );
    assert!(before[0].position.x > 15.0 && simulation.agents().stats().agents == 5);

    stage.join(JoinOptions::new().identity(PLAYER));
    stage.run(3.0);
    stage.assert_agreement();
    let (client, model) = (&stage.seats[0].client, unit_box());
    assert!(client.walker_state().position.distance(DVec3::new(80.0, 0.0, 80.0)) < 0.05);
    assert_eq!(client.property(client.player().figure(), "gold"), Some(12u32));
    assert!(
        folk(&stage)[0].position.x > before[0].position.x + 2.0
            && place_of(&stage.world, added(3)).x > 17.5
    );
    // The blast does not go off again, and no id is used twice.
    assert_eq!(stage.server.simulation().physics().stats().breaks, 0);
    assert_eq!(ThingId::from(stage.add(&model, [0.0; 3])), added(4));
}

#[test]
fn a_server_goes_on_from_its_save_with_the_same_invite() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.save");
    let mut stage = play(&path);
    let error = saving_to(&path).start(&mut parse(WORLD)).unwrap_err();
    assert!(error.to_string().contains("another server"));
    stage.server.save(&stage.world).unwrap();
    stage.assert_agreement();
    let Stage { server, seats, .. } = stage;
    let invite = server.invite().clone();
    drop(server);

    let resumed = Stage::with(WORLD, saving_to(&path));
    assert_eq!(resumed.server.invite().at(invite.address()).unwrap(), invite);
    // Only the agents' figures have yet to appear.
    assert_eq!(disagreements(&resumed.world, &seats[0].client, &seats[0].world).len(), 5);
    drop(resumed);
    assert_resumed(&path);
}

#[test]
fn a_save_of_format_1_opens() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.save");
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/game-1.save"), &path)
        .unwrap();
    assert_resumed(&path);
}

#[test]
fn it_saves_at_its_interval_and_a_client_goes_back_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.save");
    let mut stage = Stage::with(WORLD, server_options().save(&path, Duration::from_secs(4)));
    stage.join(JoinOptions::new());
    stage.run(4.0);
    stage.run_until(|own| {
        own.events.iter().any(|event| matches!(event, ServerEvent::Saved(Ok(()))))
    });
    let kept = folder.path().join("kept.save");
    std::fs::copy(&path, &kept).unwrap();
    let [post, sign] = ["post", "sign"].map(|name| stage.world.object_id(named(name)).unwrap());
    stage.world.remove_object(post).unwrap();
    stage.world.move_object(sign, Transform::at(5.0, 5.0, 5.0)).unwrap();
    stage.add(&unit_box(), [9.0; 3]);
    stage.assert_agreement();

    let mut restarted = Stage::with(WORLD, saving_to(&kept));
    restarted.seats = stage.seats;
    restarted.rejoin(0);
    restarted.run(1.0);
    restarted.assert_agreement();
    assert_eq!(place_of(&restarted.seats[0].world, named("sign")), DVec3::new(75.0, 0.5, 20.0));
}

#[test]
fn a_save_that_cannot_be_used_is_said_and_left_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let (path, whole) =
        (folder.path().join("world.save"), include_bytes!("../samples/game-1.save"));
    let (mut flipped, mut later) = (whole.to_vec(), whole.to_vec());
    (flipped[100], later[4]) = (!whole[100], 2);
    let other = WORLD.replace("pieces = 20", "pieces = 21");
    for (bytes, text, cause) in [
        (&whole[..whole.len() / 2], WORLD, "damaged"),
        (&flipped, WORLD, "damaged"),
        (&later, WORLD, "format 2"),
        (b"format = 1\nseed = 4", WORLD, "another kind"),
        (whole, &other, "same pieces"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let error = saving_to(&path).start(&mut parse(text)).unwrap_err().to_string();
        assert!(error.contains("world.save") && error.contains(cause), "{error}");
        assert_eq!(std::fs::read(&path).unwrap(), bytes);
    }
    let edited = Stage::with(
        &WORLD.replace("[75, 0.5, 20] },", "[75, 0.5, 20] }, { model = 'box' },"),
        saving_to(&path),
    );
    assert!(edited.server.is_resumed());
    assert_eq!(std::fs::read(folder.path().join("world.save.before-edit")).unwrap(), whole);
}
