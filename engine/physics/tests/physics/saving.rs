//! Saving and restoring damage.

use std::path::Path;

use rainshadow_physics::Blast;

use crate::bodies::crate_at;
use crate::breaking::{TOWER, WALL};
use crate::building::gate;
use crate::stage::{Stage, assert_close, assert_refused};

fn scene() -> (Stage, rainshadow_world::ObjectId) {
    let blast = "[[blasts]]\nat = 0.5\nposition = [69, 7, 50]\nradius = 2\n";
    let mut stage = Stage::flat(&format!(
        "{blast}{}{}",
        WALL.replace("[50,", "[70,"),
        crate_at([30.0, 5.0, 30.0], "")
    ));
    let (_, beam) = gate(&mut stage);
    (stage, beam[3])
}

fn wrecked() -> (Stage, rainshadow_world::ObjectId) {
    let (mut stage, block) = scene();
    stage.physics.blast(Blast::new([53.0, 3.5, 49.0].into(), 0.6)).unwrap();
    stage.run(10.0);
    (stage, block)
}

#[test]
fn a_restored_world_has_the_same_damage_and_goes_on_at_rest() {
    let (mut first, block) = wrecked();
    let (saved, damage) = (first.physics.save(&first.world).unwrap(), first.damage("wall"));
    let (mut second, own) = scene();
    second.physics.blast(Blast::new([70.0, 1.0, 50.0].into(), 9.0)).unwrap();
    second.run(0.2);
    second.physics.restore(&mut second.world, &saved).unwrap();
    assert!(second.at(own).abs_diff_eq(first.at(block), 1e-9));
    second.run(3.0);
    let now = second.damage("wall");
    assert_eq!((now.clusters, now.loose, now.is_awake), (damage.clusters, damage.loose, false));
    assert!(
        damage.clusters > 5 && second.position("crate").abs_diff_eq(first.position("crate"), 0.01)
    );
    assert_eq!(second.ray([60.0, 7.2, 50.0], [71.0, 7.2, 50.0]), None);
    assert!(!second.physics.is_grounded(own).unwrap());
}

#[test]
fn a_save_that_is_damaged_or_of_another_world_changes_nothing() {
    let (mut stage, _) = wrecked();
    let (saved, damage) = (stage.physics.save(&stage.world).unwrap(), stage.damage("wall"));
    for length in (0..saved.len()).step_by(97) {
        assert_refused(
            stage.physics.restore(&mut stage.world, &saved[..length]),
            &["saved physics"],
        );
    }
    assert_eq!(stage.damage("wall"), damage);
    let mut other = Stage::flat(TOWER);
    assert_refused(other.physics.restore(&mut other.world, &saved), &["lacks the object"]);
}

#[test]
fn a_saved_world_file_has_the_whole_object_and_takes_the_saved_damage() {
    let folder = tempfile::tempdir().unwrap();
    let ((mut stage, block), path) = (wrecked(), folder.path().join("saved.toml"));
    stage.world.save(&path).unwrap();
    let saved = stage.physics.save(&stage.world).unwrap();
    let mut opened = Stage::of(crate::stage::options().open(&path).unwrap());
    assert_eq!(opened.damage("wall").clusters, 1);
    opened.physics.restore(&mut opened.world, &saved).unwrap();
    assert_eq!(opened.damage("wall").clusters, stage.damage("wall").clusters);
    let [x, _, z] = stage.at(block).into();
    let part = opened.ray([x, 9.0, z], [x, 0.0, z]).unwrap().thing.unwrap();
    assert_eq!(opened.physics.mass(part).map(f64::round), Some(500.0));
}

#[test]
fn the_sample_of_format_1_still_opens() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/physics-1.bin");
    let (mut stage, block) = scene();
    stage.physics.restore(&mut stage.world, &std::fs::read(path).unwrap()).unwrap();
    assert!(stage.damage("wall").clusters > 5 && !stage.physics.is_grounded(block).unwrap());
    assert_close(stage.position("crate").y, 0.5, 0.01);
}
