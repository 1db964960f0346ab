//! The mesh follows the world, a few tiles at a time.

use glam::{DVec2, DVec3};
use rainshadow_world::{ThingId, Transform};

use crate::stage::{Stage, assert_close};

const FROM: [f64; 3] = [50.0, 0.0, 96.0];
const TO: [f64; 3] = [180.0, 0.0, 96.0];

/// The length of the path, and how many tiles were built for it.
fn walk(stage: &mut Stage) -> (f64, u64) {
    let before = stage.tiles_built();
    (stage.path(FROM, TO).length(), stage.tiles_built() - before)
}

#[test]
fn adding_moving_and_removing_an_object_rebuilds_only_its_tile() {
    let mut stage = Stage::flat("");
    assert_eq!((walk(&mut stage), walk(&mut stage)), ((130.0, 4), (130.0, 0)));
    let gathered = stage.navigation.stats().geometry_gathered;
    let house = stage.add_block([96.0, 0.0, 96.0], [10.0, 3.0, 20.0]);
    let (length, built) = walk(&mut stage);
    assert!(length > 131.5 && built == 1, "{length} {built}");
    stage.world.move_object(house, Transform::at(96.0, 5.0, 96.0)).unwrap();
    assert_eq!(walk(&mut stage), (130.0, 1));
    stage.world.remove_object(house).unwrap();
    assert_eq!(walk(&mut stage), (130.0, 1));
    assert_eq!(stage.navigation.stats().geometry_gathered, gathered);
}

#[test]
fn stored_objects_data_layers_and_the_ground_are_followed() {
    let wall = "model = 'block', position = [96, 0, 96], scale = [1, 3, 20]";
    let mut stage = Stage::flat(&format!(
        "layers = [{{ name = 'war' }}]
        objects = [{{ name = 'wall', {wall} }}, {{ layers = 'war', {wall} }}]"
    ));
    stage.world.set_layer("war", false).unwrap();
    let round = walk(&mut stage).0;
    assert!(round > 131.5);
    let wall = stage.world.object_id(ThingId::named("objects", "wall")).unwrap();
    stage.world.remove_object(wall).unwrap();
    assert_eq!(walk(&mut stage), (130.0, 1));
    stage.world.set_layer("war", true).unwrap();
    assert_close(walk(&mut stage).0, round, 1e-9);

    let mut stage = Stage::shaped(200.0, 1.0, |_| 0.0, "");
    walk(&mut stage);
    stage.world.edit_heights(DVec2::splat(96.0), 10.0, |_, _| -5.0).unwrap();
    let (length, built) = walk(&mut stage);
    assert!(length > 131.5 && built == 1, "{length} {built}");
}

#[test]
fn four_tiles_that_are_built_at_once_gather_their_geometry_once() {
    let mut stage = Stage::flat("");
    let lines =
        stage.navigation.outlines(&stage.world, DVec3::new(115.2, 0.0, 115.2), 10.0, true).unwrap();
    let stats = stage.navigation.stats();
    assert!(
        !lines.is_empty() && (stats.tiles_built, stats.geometry_gathered) == (4, 1),
        "{stats:?}"
    );
}

#[test]
fn sculpting_while_tiles_are_built_changes_neither_the_path_nor_its_tick() {
    let run = |sculpts: bool| {
        let mut stage = Stage::shaped(400.0, 2.0, |at| (at.x / 20.0).sin(), "");
        let id = stage.navigation.request_path(FROM.into(), TO.into()).unwrap();
        (0..1000).find_map(|tick| {
            if sculpts {
                stage
                    .world
                    .edit_heights(DVec2::splat(350.0), 5.0, |_, height| height + 0.1)
                    .unwrap();
            }
            stage.navigation.update(&stage.world, &[]).unwrap();
            stage.navigation.take_path(id).map(|path| (path, tick))
        })
    };
    assert!(run(true).is_some_and(|found| found.0.is_reached() && Some(found) == run(false)));
}
