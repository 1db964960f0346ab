//! Breaking and building, at a round trip of 150 ms with 5% loss.

use glam::DVec3;
use rainshadow_net::game::{ClientEvent, JoinOptions};
use rainshadow_physics::{Blast, Body, Breakable, FractureRecipe, PhysicsEvent};
use rainshadow_world::Transform;

use crate::stage::{Stage, named, unit_box};

pub const TOWER: &str = "
    objects = [{ name = 'tower', model = 'box', position = [50, 10, 50], scale = [2, 20, 2], fracture = { pieces = 100 } }]
    blasts = [{ at = 1, position = [50, 1, 50], radius = 3 }]";
const BARN: &str = "
    objects = [{ model = 'builtin:barn', position = [50, 0, 50], fracture = 'builtin:planks' }]
    blasts = [{ at = 1, position = [50, -12, 50], radius = 15.3 }]";

#[test]
fn a_collapse_is_shown_closely_on_time_and_with_no_snaps() {
    for (name, text) in [("tower", TOWER), ("barn", BARN)] {
        let mut stage = Stage::new(text);
        let sent = stage.server.stats().bytes_sent;
        stage.run(8.0);
        let kilobits = (stage.server.stats().bytes_sent - sent) as f64 * 8e-3 / 8.0;
        let (stats, errors) =
            (stage.seats[0].client.stats(), [50, 99, 100].map(|percent| stage.error(percent)));
        println!(
            "{name}: errors {errors:?} m, {} missing, {kilobits:.0} kbit/s, {stats:?}",
            stage.referee.missing
        );
        stage.assert_agreement();
        let breaks = stage.server.simulation().physics().stats().breaks;
        assert!(breaks > 10 && stage.seats[0].client.stats().breaks == breaks);
        assert!(errors[1] < 0.25 && 100 * stats.late_breaks <= stats.breaks && stats.snaps == 0);
        let is_break = |event: &&ClientEvent| {
            matches!(event, ClientEvent::Physics(PhysicsEvent::Break { .. }))
        };
        assert_eq!(stage.seats[0].events.iter().filter(is_break).count() as u64, breaks);
    }
}

#[test]
fn a_client_alone_breaks_nothing() {
    let mut stage = Stage::new(&TOWER.replace("at = 1", "at = 1000"));
    stage.seats[0]
        .client
        .physics_mut()
        .blast(Blast::new(DVec3::new(50.0, 1.0, 50.0), 3.0))
        .unwrap();
    stage.run(1.0);
    assert_eq!(stage.seats[0].client.physics().stats().breaks, 0);
    stage.assert_agreement();
}

#[test]
fn one_who_joins_during_or_after_a_collapse_gets_the_ruin_and_sees_it_mended() {
    let mut stage = Stage::new(TOWER);
    for seconds in [2.0, 4.0] {
        stage.run(seconds);
        stage.join(JoinOptions::new());
    }
    stage.rejoin(0);
    stage.assert_agreement();
    assert!(stage.seats.iter().all(|seat| seat.client.stats().snaps == 0 && seat.client.physics().stats().bodies > 10));

    let tower = stage.world.object_id(named("tower")).unwrap();
    stage.server.simulation_mut().physics_mut().mend(&mut stage.world, tower).unwrap();
    stage.assert_agreement();
    assert!(stage.seats.iter().all(|seat| seat.client.physics().stats().bodies == 0));
}

#[test]
fn what_the_host_adds_and_makes_breakable_breaks_on_clients_too() {
    let mut stage = Stage::new("");
    let wall = stage.add(&unit_box(), [0.0; 3]);
    stage
        .world
        .move_object(wall, Transform::at(50.0, 2.0, 50.0).with_scale(DVec3::new(6.0, 4.0, 0.5)))
        .unwrap();
    let (physics, recipe) =
        (stage.server.simulation_mut().physics_mut(), FractureRecipe::voronoi(40).unwrap());
    physics.set_breakable(&mut stage.world, wall, Some(Breakable::new(recipe))).unwrap();
    physics.blast(Blast::new(DVec3::new(50.0, 2.0, 51.0), 2.0)).unwrap();
    stage.run(2.0);
    stage.assert_agreement();
    assert!(stage.seats[0].client.physics().stats().bodies > 3);
}

#[test]
fn built_parts_fall_as_one_and_come_apart_where_the_server_cuts_them() {
    let (mut stage, model) = (Stage::new(""), unit_box());
    let posts = [50.0, 56.0].into_iter().flat_map(|x| [0.5, 1.5, 2.5].map(|y| [x, y, 50.0]));
    let parts = Vec::from_iter(
        posts.chain((0..7).map(|at| [50.0 + f64::from(at), 3.5, 50.0])).map(|place| {
            let object = stage.add(&model, place);
            stage
                .server
                .simulation_mut()
                .physics_mut()
                .add_part(&mut stage.world, object, Body::dynamic())
                .unwrap();
            object
        }),
    );
    stage.assert_agreement();
    parts[..6].iter().for_each(|post| stage.world.remove_object(*post).unwrap());
    stage.run(0.4);
    assert_eq!(stage.seats[0].client.physics().mass(parts[6]).map(f64::round), Some(3500.0));
    stage.server.simulation_mut().physics_mut().cut_parts(parts[7], parts[8]).unwrap();
    stage.run(2.0);
    stage.join(JoinOptions::new());
    stage.assert_agreement();
    for seat in &stage.seats {
        assert_eq!(
            [6, 8].map(|part| seat.client.physics().mass(parts[part]).map(f64::round)),
            [Some(1000.0), Some(2500.0)]
        );
    }
    assert!(stage.error(99) < 0.25 && stage.seats[0].client.stats().snaps == 0);
}
