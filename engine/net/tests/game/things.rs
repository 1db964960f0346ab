//! Objects, agents and plants, and what they cost.

use std::fmt::Write;
use std::time::Duration;

use glam::{DQuat, DVec2, DVec3, Vec3};
use rainshadow_core::math::Random;
use rainshadow_net::game::JoinOptions;
use rainshadow_net::game::bench::NetworkConditions;
use rainshadow_physics::Body;
use rainshadow_sim::GroupId;
use rainshadow_world::{
    BodyPart, Flags, Garment, GarmentRecipe, JointMask, Model, Tattoo, Texture, ThingId, Transform,
    World,
};

use crate::stage::{BAD, Stage, named, place_of, tick_of, unit_box};

fn kilobits_over(stage: &mut Stage, seconds: f64) -> f64 {
    let before = stage.server.stats().bytes_sent;
    stage.run(seconds);
    (stage.server.stats().bytes_sent - before) as f64 * 8e-3 / seconds
}

#[test]
fn routes_agents_and_bodies_are_shown_where_the_server_had_them() {
    let mut stage = Stage::new(
        "objects = [
            { name = 'cart', model = 'box', position = [0, 1, 0], route = { points = [[20, 40], [40, 40], [40, 50]], speed = 5 } },
            { name = 'lid', model = 'box', parent = 'cart', position = [0, 1, 0] },
            { name = 'ball', model = 'box', position = [25, 6, 20], body = { shape = 'sphere', restitution = 0.6, velocity = [3, 0, 0] } },
        ]
        agents = [{ name = 'folk', position = [40, 0, 20], count = 20, spread = 5, goal = [10, 0, 20] }]",
    );
    stage.run(8.0);
    let errors = [50, 99].map(|percent| stage.error(percent));
    println!("errors {errors:?} m");
    assert!(errors[0] < 0.01 && errors[1] < 0.1 && stage.seats[0].client.stats().snaps == 0);
    stage.assert_agreement();
    let (world, walker) = (&stage.seats[0].world, ThingId::from(GroupId::named("folk").member(3)));
    assert!(place_of(world, walker).x < 38.0 && place_of(world, named("ball")).x > 30.0);
    assert!(world.object_animator(world.object_id(walker).unwrap()).unwrap().is_some());

    stage.server.simulation_mut().remove_agents(&mut stage.world, GroupId::named("folk")).unwrap();
    stage.assert_agreement();
    assert!(stage.seats[0].world.object_id(walker).is_err());
}

#[test]
fn a_crowd_keeps_within_the_budget_with_the_nearest_first_and_what_sleeps_costs_nothing() {
    let mut text = String::new();
    for number in 0..1500 {
        let [x, z] = [10 + number % 50 * 7, 10 + number / 50 * 12];
        let route = format!("{{ points = [[{x}, {z}], [{}, {}]], speed = 2 }}", x + 3, z + 4);
        writeln!(
            text,
            "[[objects]]\nname = 'm{number}'\nmodel = 'box'\nposition = [0, 5, 0]\nroute = {route}"
        )
        .unwrap();
    }
    let mut stage = Stage::new(&text);
    let busy = kilobits_over(&mut stage, 10.0);
    let mut errors = [0.0; 2];
    for _ in 0..300 {
        stage.tick();
        for (error, name) in errors.iter_mut().zip(["m103", "m1499"]) {
            let shown = stage.seats[0].client.stats().tick;
            *error += stage
                .referee
                .place_at(shown, named(name))
                .unwrap()
                .distance(place_of(&stage.seats[0].world, named(name)))
                / 300.0;
        }
    }
    stage.assert_agreement();
    rainshadow_net::game::bench::set_paused(&mut stage.server, true);
    let (idle, stats) = (kilobits_over(&mut stage, 2.0), stage.server.stats());
    println!("{busy:.0} kbit/s busy and {idle:.0} idle; mean errors near and far {errors:?} m");
    assert!((200.0..256.0).contains(&busy) && idle < 30.0);
    assert!(errors[0] < 0.02 && errors[0] < errors[1]);
    assert!(stats.things > 1500 && stats.movers == 0);
}

/// All that a host can read of an object, but for its pose.
fn look_of(world: &World, id: ThingId) -> Option<impl PartialEq + std::fmt::Debug> {
    let object = world.object_id(id).ok().filter(|own| world.is_object_visible(*own).unwrap())?;
    let (set, parent) = (
        rainshadow_world::views::objects::ObjectView::of(world).added(),
        world.object_parent(object).unwrap(),
    );
    let own = set.slot_of(id).and_then(|slot| set.occupant(slot));
    let colours = own.map_or([Vec3::ONE, Vec3::ZERO], |own| [own.tint, own.emission]);
    Some((
        world.object_model(object).unwrap().triangles(),
        parent.map(ThingId::from),
        colours,
        world.object_flags(object).unwrap().contains(Flags::DRY),
    ))
}

#[test]
fn whatever_the_host_does_to_objects_every_client_ends_up_the_same() {
    let mut text = String::new();
    for number in 0..12 {
        let body = if number < 4 { "body = {}" } else { "" };
        writeln!(
            text,
            "[[objects]]\nname = 'o{number}'\nmodel = 'box'\nposition = [{}, 0.5, 60]\n{body}",
            20 + 3 * number
        )
        .unwrap();
    }
    let wedge = Model::from_triangles(
        &[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z],
        &[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3],
        [9; 3],
    );
    let models = [unit_box(), wedge.unwrap()];
    for seed in 0..4 {
        let (mut stage, mut random) = (Stage::new(&text), Random::new(seed));
        stage.seats[0].wire.set_conditions(NetworkConditions { loss: 0.3, ..BAD });
        let mut ids = Vec::from_iter((0..12).map(|number| named(&format!("o{number}"))));
        for round in 0..400 {
            let [one, other] =
                [(); 2].map(|()| stage.world.object_id(ids[random.bits() as usize % ids.len()]));
            let (model, place) = (
                &models[random.bits() as usize % 2],
                [40.0, 4.0, 40.0].map(|size| f64::from(2.0 + random.unit() * size)),
            );
            let pose = Transform::at(place[0] + 40.0, place[1], place[2] + 40.0)
                .with_rotation(DQuat::from_rotation_y(place[1]));
            let (world, physics) = (&mut stage.world, stage.server.simulation_mut().physics_mut());
            // Many of these are refused, as for an object that has been removed.
            _ = one.and_then(|object| match random.bits() % 12 {
                0 => world.move_object(object, pose),
                1 => world.teleport_object(object, pose.with_scale(DVec3::splat(place[1] / 4.0))),
                2 => world.set_object_tint(object, Vec3::splat(random.unit())),
                3 => world.set_object_emission(object, Vec3::X * random.unit()),
                4 => world.set_object_visible(object, random.unit() < 0.7),
                5 if random.unit() < 0.5 => world.remove_object(object),
                6 => world.set_object_model(object, model.clone()),
                7 if physics.mass(object).is_none() => {
                    world.set_object_parent(object, other.ok().filter(|_| random.unit() < 0.6))
                }
                8 => physics.set_body(
                    world,
                    object,
                    Some(Body::dynamic()).filter(|_| random.unit() < 0.6),
                ),
                9 => world.set_object_flags(object, world.object_flags(object)? | Flags::DRY),
                _ => Ok(()),
            });
            if round % 8 == 0 {
                ids.push(stage.add(model, place.map(|part| part + 1.0)).into());
            }
            match round {
                150 => stage.join(JoinOptions::new()),
                300 => stage.rejoin(1),
                _ => (0..random.bits() % 3 * (1 + u64::from(round % 100 == 0) * 400))
                    .for_each(|_| stage.tick()),
            }
        }
        stage.tick();
        stage.assert_agreement();
        for (seat, id) in stage.seats.iter().flat_map(|seat| ids.iter().map(move |id| (seat, *id)))
        {
            assert_eq!(
                look_of(&seat.world, id),
                look_of(&stage.world, id),
                "{id} with seed {seed}"
            );
        }
    }
}

#[test]
fn a_character_plays_wears_holds_and_falls_as_on_the_server() {
    let mut stage = Stage::new(
        "objects = [
            { name = 'guard', model = 'builtin:person', position = [35, 0, 35], animation = { clip = 'idle' } },
            { name = 'staff', model = 'box', position = [5, 0, 5], scale = 0.1 },
        ]",
    );
    let [guard, staff] = ["guard", "staff"].map(|name| stage.world.object_id(named(name)).unwrap());
    let world = &mut stage.world;
    let (body, recipe) =
        (world.object_model(guard).unwrap(), GarmentRecipe::built_in("cloak").unwrap());
    world
        .set_object_garments(
            guard,
            &[Garment::new(&Model::built_in("cloak").unwrap(), &recipe, Some(&body)).unwrap()],
        )
        .unwrap();
    world
        .set_object_tattoos(guard, &[Tattoo::new(Texture::colour([200, 0, 0]), BodyPart::Torso)])
        .unwrap();
    world
        .attach_to_joint(
            staff,
            guard,
            "hand_r",
            Transform::at(0.0, 0.1, 0.0).with_scale(DVec3::splat(0.1)),
        )
        .unwrap();
    // So many layers make a look that is too large for a datagram.
    let play = |animator: &mut rainshadow_world::Animator| {
        animator.play("run")?;
        ["a", "b", "c", "d"].into_iter().try_for_each(|name| {
            animator.play_layer(name, "walk", &JointMask::below("hand_l"), Duration::ZERO)
        })
    };
    world.edit_animator(guard, play).unwrap();
    let own = |stage: &Stage| stage.seats[0].world.object_id(named("guard")).unwrap();
    stage.run_until(|stage| stage.seats[0].world.object_garments(own(stage)).unwrap().len() == 1);
    assert_eq!(
        stage.seats[0].world.object_tattoos(own(&stage)).unwrap()[0].image.texels(),
        [[200, 0, 0, 255]]
    );

    let mut hands = std::collections::BTreeMap::new();
    for _ in 0..60 {
        stage.tick();
        hands.insert(tick_of(&stage.world), place_of(&stage.world, staff));
    }
    let seat = &stage.seats[0];
    assert!(place_of(&seat.world, staff).distance(hands[&tick_of(&seat.world)]) < 0.002);
    assert!(hands.values().any(|at| at.distance(place_of(&seat.world, staff)) > 0.1));

    stage
        .server
        .simulation_mut()
        .physics_mut()
        .start_ragdoll(&mut stage.world, guard, DVec3::X * 3.0)
        .unwrap();
    stage.run(5.0);
    assert!(stage.seats[0].client.physics().is_ragdoll(guard));
    assert!(place_of(&stage.seats[0].world, guard).distance(place_of(&stage.world, guard)) < 0.05);
    stage
        .server
        .simulation_mut()
        .physics_mut()
        .end_ragdoll(&mut stage.world, guard, Duration::ZERO)
        .unwrap();
    stage.run(1.5);
    assert!(!stage.seats[0].client.physics().is_ragdoll(guard));
    assert!(place_of(&stage.seats[0].world, guard).distance(place_of(&stage.world, guard)) < 0.005);
}

#[test]
fn felled_plants_and_data_layers_follow_the_server() {
    let mut stage = Stage::new(
        "foliage = [{ name = 'post', model = 'box', density = 0.01 }]
        layers = [{ name = 'fair', on = false }]",
    );
    let count = |world: &World| world.plants(DVec2::ZERO, DVec2::splat(100.0)).unwrap().count();
    let (before, plants) = (
        count(&stage.world),
        Vec::from_iter(stage.world.plants(DVec2::ZERO, DVec2::splat(100.0)).unwrap()),
    );
    plants[..3].iter().for_each(|plant| stage.world.fell_plant(plant).unwrap());
    stage.world.set_layer("fair", true).unwrap();
    stage.run(1.0);
    stage.world.restore_plant(&plants[0]).unwrap();
    stage.join(JoinOptions::new());
    stage.assert_agreement();
    for seat in &stage.seats {
        assert_eq!(
            (count(&seat.world), seat.world.layers().next()),
            (before - 2, Some(("fair".into(), true)))
        );
    }
}
