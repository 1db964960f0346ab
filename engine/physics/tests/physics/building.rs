//! Parts that are joined and removed at run time.

use rainshadow_physics::{Blast, Body};
use rainshadow_world::ObjectId;

use crate::stage::{Stage, assert_close, assert_refused};

/// Two posts of three blocks, and seven blocks across them.
pub fn gate(stage: &mut Stage) -> (Vec<ObjectId>, Vec<ObjectId>) {
    let posts = [50.0, 56.0].into_iter().flat_map(|x| [0.5, 1.5, 2.5].map(|y| [x, y, 50.0]));
    let places = posts.chain((0..7).map(|at| [50.0 + f64::from(at), 3.5, 50.0]));
    let mut posts = Vec::from_iter(places.map(|place| {
        let object = stage.add_box(place, [1.0; 3]);
        stage.physics.add_part(&mut stage.world, object, Body::dynamic()).unwrap();
        object
    }));
    let beam = posts.split_off(6);
    (posts, beam)
}

#[test]
fn what_loses_its_ground_falls_as_one_cluster_and_a_cut_makes_two() {
    let mut stage = Stage::flat("");
    let (posts, beam) = gate(&mut stage);
    posts[..3].iter().for_each(|part| stage.world.remove_object(*part).unwrap());
    stage.run(1.0);
    assert!(stage.physics.is_grounded(beam[0]).unwrap() && stage.physics.stats().bodies == 0);
    assert_eq!(stage.at(beam[0]).y, 3.5);

    posts[3..].iter().for_each(|part| stage.world.remove_object(*part).unwrap());
    stage.run(0.3);
    assert_eq!(
        (stage.physics.stats().bodies, stage.physics.mass(beam[0]).unwrap().round()),
        (1, 3500.0)
    );
    stage.physics.cut_parts(beam[1], beam[2]).unwrap();
    stage.run(0.2);
    assert_eq!(stage.physics.stats().bodies, 2);
    for part in [beam[0], beam[6]] {
        assert_close(stage.physics.velocity(part).unwrap().0.y, -9.81 * 0.5, 0.2);
    }
    stage.run(3.0);
    beam.iter().for_each(|part| assert_close(stage.at(*part).y, 0.5, 0.02));

    // A part that is built on to it holds it fast again.
    let prop = stage.add_box([57.0, 0.5, 50.0], [1.0; 3]);
    stage.physics.add_part(&mut stage.world, prop, Body::dynamic()).unwrap();
    stage.run(0.1);
    assert!(
        stage.physics.is_grounded(beam[6]).unwrap() && stage.physics.velocity(beam[6]).is_none()
    );
    assert_eq!(
        stage.ray([55.0, 9.0, 50.0], [55.0, 0.0, 50.0]).unwrap().thing,
        Some(beam[5].into())
    );
    assert_refused(
        stage.physics.add_part(&mut stage.world, prop, Body::dynamic()),
        &["part already"],
    );
    assert_refused(stage.physics.is_grounded(posts[0]), &["part"]);
}

#[test]
fn a_blast_frees_the_parts_that_it_reaches() {
    let mut stage = Stage::flat("");
    let (posts, beam) = gate(&mut stage);
    stage.physics.blast(Blast::new([53.0, 3.5, 49.0].into(), 0.6)).unwrap();
    stage.run(3.0);
    let is_grounded = |part: &ObjectId| stage.physics.is_grounded(*part).unwrap();
    assert!(posts.iter().all(is_grounded));
    assert_eq!(
        Vec::from_iter(beam.iter().map(is_grounded)),
        [true, true, true, false, true, true, true]
    );
    assert!(stage.at(beam[3]).y < 0.6 && stage.at(beam[3]).z > 51.0, "{}", stage.at(beam[3]));
}
