//! Paths over the coarse graph, and searches that are sliced over ticks.

use glam::{DVec2, DVec3};
use rainshadow_navigation::{Path, PathOutcome};

use crate::stage::{Stage, assert_close, end_of, footsteps, parse};

/// With the ticks that it took.
fn sliced(stage: &mut Stage, from: [f64; 3], to: [f64; 3], viewers: &[DVec3]) -> (Path, u32) {
    let id = stage.navigation.request_path(from.into(), to.into()).unwrap();
    let tick = |tick| {
        stage.navigation.update(&stage.world, viewers).unwrap();
        stage.navigation.take_path(id).map(|path| (path, tick))
    };
    (1..10_000).find_map(tick).unwrap()
}

#[test]
fn crossing_8_km_builds_a_thin_line_of_tiles_under_a_small_budget() {
    let mut stage = Stage::of(
        parse("terrain = { size = 8000, layers = [{}] }\nnavigation.budget_mib = 1").unwrap(),
    );
    let path = stage.path([10.0, 0.0, 1000.0], [7990.0, 0.0, 3000.0]);
    assert!(path.is_reached());
    assert_close(path.length(), 7980f64.hypot(2000.0), 1.0);
    // The line crosses 260, of the 11,000 between its ends.
    let stats = stage.navigation.stats();
    assert!(stats.tiles_built < 330 && stats.bytes_peak <= stats.bytes_budget, "{stats:?}");
}

/// A river 12 m wide from north to south, at an X of 600.
fn river(text: &str) -> Stage {
    let bed = |at: DVec2| ((at.x - 600.0).abs() / 2.0 - 4.0).clamp(-2.0, 0.0);
    Stage::shaped(1200.0, 4.0, bed, &format!("water = [{{ level = -0.2 }}]\n{text}"))
}

#[test]
fn the_far_bank_is_reached_by_a_distant_bridge_or_not_at_all() {
    let (from, to) = ([570.0, 0.0, 200.0], [630.0, 0.0, 200.0]);
    let mut stage =
        river("objects = [{ model = 'block', position = [600, 0, 1000], scale = [20, 0.3, 4] }]");
    let path = stage.path(from, to);
    assert!(path.is_reached(), "{:?}", path.outcome());
    assert_close(path.length(), 1615.0, 25.0);
    assert!(
        footsteps(&path).iter().all(|at| at.y > -1.0) && stage.tiles_built() < 130,
        "{}",
        stage.tiles_built()
    );

    let mut stage = river("");
    let path = stage.path(from, to);
    assert_eq!(path.outcome(), PathOutcome::Unreachable);
    assert!(end_of(&path).distance(DVec3::new(593.0, 0.0, 200.0)) < 2.0, "{}", end_of(&path));
}

#[test]
fn a_long_wall_that_the_coarse_graph_does_not_know_is_gone_round() {
    let mut stage = Stage::flat(
        "objects = [{ model = 'block', position = [500, 0, 500], scale = [1, 3, 300] }]",
    );
    for reach in [20.0f64, 300.0] {
        let path = stage.path([500.0 - reach, 0.0, 500.0], [500.0 + reach, 0.0, 500.0]);
        assert!(path.is_reached(), "{:?}", path.outcome());
        assert!(path.length() / (2.0 * reach.hypot(150.0)) < 1.35, "{}", path.length());
    }
}

#[test]
fn a_sliced_search_gives_the_same_path_in_the_same_ticks_every_time() {
    let text = "objects = [{ model = 'block', position = [300, 0, 300], scale = [30, 3, 30] }]";
    let (from, to) = ([100.0, 0.0, 290.0], [500.0, 0.0, 305.0]);
    let (path, ticks) = sliced(&mut Stage::flat(text), from, to, &[]);
    assert!(ticks > 8 && path == Stage::flat(text).path(from, to));
    assert_eq!(sliced(&mut Stage::flat(text), from, to, &[]), (path, ticks));
}

#[test]
fn a_search_stops_where_no_viewer_has_the_cells_loaded() {
    let mut stage = Stage::flat("streaming.radius = 100");
    let (path, _) = sliced(
        &mut stage,
        [100.0, 0.0, 100.0],
        [900.0, 0.0, 100.0],
        &[DVec3::new(100.0, 2.0, 100.0)],
    );
    assert_eq!(path.outcome(), PathOutcome::Closed);
    assert_close(end_of(&path).x, 230.4 - 0.6, 1e-6);
}

#[test]
fn a_cancelled_search_leaves_nothing() {
    let mut stage = Stage::flat("");
    let id = stage.navigation.request_path(DVec3::splat(1.0), DVec3::new(90.0, 0.0, 90.0)).unwrap();
    stage.navigation.update(&stage.world, &[]).unwrap();
    assert_eq!(stage.navigation.stats().paths_waiting, 1);
    stage.navigation.cancel_path(id);
    (0..40).for_each(|_| stage.navigation.update(&stage.world, &[]).unwrap());
    assert_eq!((stage.navigation.stats().paths_waiting, stage.navigation.take_path(id)), (0, None));
}

#[test]
fn a_search_for_a_goal_that_is_shut_in_does_not_end_at_the_closed_cells() {
    let mut stage = Stage::flat("streaming.radius = 40");
    stage.add_block([500.0, 0.0, 500.0], [10.0, 3.0, 10.0]);
    let (path, _) = sliced(
        &mut stage,
        [480.0, 0.0, 500.0],
        [497.0, 0.0, 500.0],
        &[DVec3::new(490.0, 2.0, 490.0)],
    );
    assert!(
        !path.is_reached() && end_of(&path).distance(DVec3::new(494.3, 0.0, 500.0)) < 0.4,
        "{path:?}"
    );
}
