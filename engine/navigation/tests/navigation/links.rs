//! Doors, ladders and jumps.

use glam::DVec3;
use rainshadow_navigation::{Link, LinkId, LinkKind, PathOutcome};

use crate::stage::{Stage, assert_refused};

const GROUND: [f64; 3] = [20.0, 0.0, 40.0];
const ROOF: [f64; 3] = [42.0, 4.0, 40.0];
const HOUSE: &str = "objects = [{ model = 'block', position = [40, 0, 40], scale = [10, 4, 10] }]";

#[test]
fn a_ladder_goes_both_ways_while_it_is_open() {
    let mut stage = Stage::flat(&format!(
        "{HOUSE}\nlinks = [{{ name = 'ladder', kind = 'ladder', from = [45.8, 0, 40], to = [44.2, 4, 40] }}]"
    ));
    let ladder = LinkId::named("ladder");
    for (from, to) in [(GROUND, ROOF), (ROOF, GROUND)] {
        let path = stage.path(from, to);
        let (points, links) = (Vec::from_iter(path.points()), Vec::from_iter(path.links()));
        let [(first, id)] = links[..] else { panic!("{path:?}") };
        assert!(
            path.is_reached()
                && id == ladder
                && (points[first].y - points[first + 1].y).abs() == 4.0
        );
    }
    stage.navigation.set_link_open(ladder, false).unwrap();
    assert_eq!(stage.path(GROUND, ROOF).outcome(), PathOutcome::Unreachable);
}

#[test]
fn a_jump_goes_one_way_and_a_link_is_taken_only_if_it_is_shorter() {
    let mut stage = Stage::flat(HOUSE);
    let jump = Link::new(LinkKind::Jump, DVec3::new(36.0, 4.0, 40.0), DVec3::new(33.0, 0.0, 40.0));
    let id = stage.navigation.add_link(jump).unwrap();
    assert!(stage.path(ROOF, GROUND).is_reached() && !stage.path(GROUND, ROOF).is_reached());
    stage.navigation.remove_link(id).unwrap();
    assert!(!stage.path(ROOF, GROUND).is_reached() && stage.navigation.remove_link(id).is_err());

    stage.add_block([100.0, 0.0, 40.0], [0.3, 3.0, 30.0]);
    let door = Link::new(LinkKind::Door, DVec3::new(99.0, 0.0, 40.0), DVec3::new(101.0, 0.0, 40.0));
    stage.navigation.add_link(door).unwrap();
    let taken = [41.0, 54.0].map(|z| stage.path([90.0, 0.0, z], [110.0, 0.0, z]).links().count());
    assert_eq!(taken, [1, 0]);
    assert_refused(
        stage.navigation.add_link(Link::new(LinkKind::Door, DVec3::ZERO, DVec3::splat(500.0))),
        &["length"],
    );
}
