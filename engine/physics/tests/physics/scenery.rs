//! What bodies and queries collide with, and how it comes and goes.

use glam::{DQuat, DVec2, DVec3};
use rainshadow_core::math::Random;
use rainshadow_physics::{Body, BodyShape, Cast};
use rainshadow_world::{Texture, ThingId};

use crate::bodies::crate_at;
use crate::stage::{Stage, assert_close, assert_refused, options};

#[test]
fn rays_meet_the_ground_that_is_drawn() {
    let mut random = Random::new(1);
    let heights = Vec::from_iter((0..33 * 33).map(|_| 300.0 + random.between(-1.0, 1.0)));
    let text = "format = 1\nterrain = { heightmap = 'hills', size = 250, layers = [{}] }";
    let mut stage =
        Stage::of(options().heightmap("hills", [33; 2], heights).parse(text, "").unwrap());
    for _ in 0..300 {
        let [x, z] = [(); 2].map(|()| f64::from(random.between(0.0, 250.0)));
        let hit = stage.ray([x, 310.0, z], [x, 290.0, z]).unwrap();
        assert_close(hit.position.y, stage.world.terrain().height_at(x, z), 0.025);
        assert!(hit.thing.is_none() && hit.normal.y > 0.7);
    }
    assert_eq!(stage.ray([251.0, 310.0, 9.0], [251.0, 290.0, 9.0]), None);
}

#[test]
fn sweeps_stop_where_their_shapes_touch() {
    let mut stage = Stage::flat(
        "[[objects]]\nname = 'wall'\nmodel = 'box'\nposition = [200, 5, 50]\nscale = [2, 10, 10]",
    );
    let (from, to) = (DVec3::new(100.0, 3.0, 50.0), DVec3::new(300.0, 3.0, 50.0));
    let turned = DQuat::from_rotation_y(45f64.to_radians());
    for (cast, distance) in [
        (Cast::ray(from, to), 99.0),
        (Cast::sphere(from, to, 0.5), 98.5),
        (Cast::capsule(from, to, 0.3, 1.8), 98.7),
        (Cast::cuboid(from, to, DVec3::ONE, turned), 99.0 - 0.5f64.sqrt()),
    ] {
        let hit = stage.physics.cast(&stage.world, &cast).unwrap().unwrap();
        assert_close(hit.distance, distance, 1e-3);
        assert_close(hit.position.x, 199.0, 1e-3);
        assert!(hit.normal.abs_diff_eq(DVec3::NEG_X, 1e-3));
        assert_eq!(
            stage.physics.cast(&stage.world, &cast.ignore(hit.thing.unwrap())).unwrap(),
            None
        );
    }
    let down = Cast::capsule(from, from.with_y(-3.0), 0.3, 1.8);
    assert_close(stage.physics.cast(&stage.world, &down).unwrap().unwrap().distance, 2.1, 1e-3);
    assert_refused(
        stage.physics.cast(&stage.world, &Cast::ray(from, DVec3::NAN)),
        &["end of the cast"],
    );
    assert_refused(stage.physics.cast(&stage.world, &Cast::sphere(from, to, 0.0)), &["radius"]);
}

#[test]
fn a_body_falls_through_a_hole_and_sleeps_in_the_abyss() {
    let texels = (0..64).flat_map(|at| if at % 8 >= 4 { [255; 4] } else { [0, 0, 0, 255] });
    let mask = Texture::from_rgba([8, 8], &Vec::from_iter(texels)).unwrap();
    let two = crate_at([75.0, 3.0, 50.0], "")
        + &crate_at([25.0, 3.0, 50.0], "").replace("crate", "other");
    let text =
        format!("format = 1\nterrain = {{ size = 100, holes = 'mask', layers = [{{}}] }}\n{two}");
    let mut stage = Stage::of(options().texture("mask", mask).parse(&text, "").unwrap());
    stage.run(20.0);
    assert!(stage.position("crate").y < -1000.0 && stage.is_asleep("crate"));
    assert_close(stage.position("other").y, 0.5, 0.01);
}

#[test]
fn a_sleeper_follows_the_ground_and_the_object_under_it() {
    let table = "[[objects]]\nname = 'table'\nmodel = 'box'\nposition = [50, 1, 50]\nscale = 2";
    let heights = vec![0.0; 101 * 101];
    let text = format!(
        "format = 1\nterrain = {{ heightmap = 'flat', size = 100, layers = [{{}}] }}\n{}{table}",
        crate_at([50.0, 3.0, 50.0], "")
    );
    let mut stage =
        Stage::of(options().heightmap("flat", [101; 2], heights).parse(&text, "").unwrap());
    let assert_rests_at = |stage: &mut Stage, height: f64| {
        stage.run(3.0);
        assert_close(stage.position("crate").y, height + 0.5, 0.02);
        assert!(stage.is_asleep("crate"));
    };
    assert_rests_at(&mut stage, 2.0);
    let table = stage.object("table");
    stage.world.remove_object(table).unwrap();
    assert_rests_at(&mut stage, 0.0);
    for height in [-3.0, 4.0] {
        stage.world.edit_heights(DVec2::splat(50.0), 10.0, |_, _| height).unwrap();
        assert_rests_at(&mut stage, height);
    }
}

#[test]
fn trunks_stop_a_ball_until_they_are_felled_and_grass_does_not() {
    let species = "[[foliage]]\nname = 'pine'\nmodel = 'builtin:pine'\ndensity = 0.002\nspacing = 12\n\
        [[foliage]]\nname = 'grass'\nmodel = 'builtin:grass'\ndensity = 2";
    let mut stage = Stage::flat(species);
    let plants = stage.world.plants(DVec2::splat(100.0), DVec2::splat(200.0)).unwrap();
    let tree = plants.into_iter().find(|plant| &*plant.species == "pine").unwrap();
    let (from, to) =
        (tree.position + DVec3::new(-4.0, 0.4, 0.0), tree.position + DVec3::new(4.0, 0.4, 0.0));
    let hit = stage.ray(from.into(), to.into()).unwrap();
    assert!(hit.thing == Some(tree.id) && (3.3..3.95).contains(&hit.distance), "{hit:?}");
    let ball = stage.add_box(from.into(), [0.8; 3]);
    let body = Body::dynamic().shape(BodyShape::Sphere).velocity(DVec3::X * 8.0);
    stage.physics.set_body(&mut stage.world, ball, Some(body)).unwrap();
    stage.run(0.9);
    assert!(stage.at(ball).x < tree.position.x);
    stage.world.remove_object(ball).unwrap();
    stage.world.fell_plant(&tree).unwrap();
    assert_eq!(stage.ray(from.into(), to.into()), None);
}

#[test]
fn a_data_layer_takes_its_collision_with_it() {
    let mut stage = Stage::flat(
        "layers = [{ name = 'fair' }]\n[[objects]]\nname = 'stall'\nmodel = 'box'\nposition = [50, 1, 50]\nlayers = ['fair']",
    );
    for is_on in [true, false, true] {
        stage.world.set_layer("fair", is_on).unwrap();
        let hit = stage.ray([50.0, 9.0, 50.0], [50.0, -1.0, 50.0]).unwrap();
        assert_eq!(hit.thing, is_on.then(|| ThingId::named("objects", "stall")));
    }
}

#[test]
fn a_body_whose_ground_has_left_sleeps_until_it_is_back() {
    let stack = crate_at([800.0, 30.0, 800.0], "")
        + &crate_at([800.0, 0.5, 800.0], "").replace("crate", "other");
    let mut stage = Stage::flat(&stack);
    let (near, far) = (vec![DVec3::new(790.0, 2.0, 790.0)], vec![DVec3::new(10.0, 2.0, 10.0)]);
    stage.viewers = near.clone();
    stage.run(1.0);
    let (position, velocity) = (stage.position("crate"), stage.velocity("crate"));
    stage.viewers = far.clone();
    stage.run(8.0);
    assert_eq!(
        (stage.position("crate"), stage.is_asleep("crate"), stage.physics.stats().tiles),
        (position, true, 0)
    );
    stage.viewers = near.clone();
    stage.tick();
    assert_close(stage.velocity("crate").y, velocity.y - 9.81 / 60.0, 1e-6);
    for viewers in [near.clone(), far, near] {
        stage.viewers = viewers;
        stage.run(8.0);
        assert_close(stage.position("crate").y + stage.position("other").y, 2.0, 0.03);
    }
}
