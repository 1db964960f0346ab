//! Short paths: their length against an exact one, and what they keep to and keep out of.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::math::Random;
use rainshadow_navigation::PathOutcome;
use rainshadow_world::QueryFilter;

use crate::stage::{Stage, assert_close, end_of, flat_length, footsteps};

/// The least and the greatest corner.
type Rectangle = [DVec2; 2];

fn crosses([min, max]: Rectangle, from: DVec2, to: DVec2) -> bool {
    let [a, b] = [min + 1e-6, max - 1e-6].map(|side| (side - from) / (to - from));
    a.min(b).max_element().max(0.0) < a.max(b).min_element().min(1.0)
}

/// Dijkstra's method on the visibility graph, which is exact.
fn shortest(obstacles: &[Rectangle], from: DVec2, to: DVec2) -> f64 {
    let corners =
        obstacles.iter().flat_map(|[min, max]| [*min, *max, min.with_x(max.x), max.with_x(min.x)]);
    let mut open = Vec::from_iter(corners.chain([to]).map(|point| (f64::INFINITY, point)));
    let (mut cost, mut at) = (0.0, from);
    while at != to {
        for (known, point) in open
            .iter_mut()
            .filter(|(_, point)| !obstacles.iter().any(|it| crosses(*it, at, *point)))
        {
            *known = known.min(cost + at.distance(*point));
        }
        open.sort_by(|a, b| b.0.total_cmp(&a.0));
        (cost, at) = open.pop().unwrap();
    }
    cost
}

#[test]
fn among_random_blocks_paths_are_near_the_shortest_whatever_the_tiles() {
    for seed in 0..3 {
        let (mut random, mut blocks) = (Random::new(seed), Vec::<Rectangle>::new());
        let mut point = move |low, high| {
            DVec2::new(random.between(low, high).into(), random.between(low, high).into())
        };
        let is_clear = |blocks: &[Rectangle], [min, max]: Rectangle| {
            blocks.iter().all(|[low, high]| (*low - max).max(min - *high).max_element() > 2.5)
        };
        for _ in 0..80 {
            let (corner, size) = (point(10.0, 85.0), point(0.7, 3.6).powf(2.0));
            blocks.extend(Some([corner, corner + size]).filter(|new| is_clear(&blocks, *new)));
        }
        let mut stages =
            [384, 128, 32].map(|tile| Stage::flat(&format!("navigation.tile = {tile}")));
        for stage in &mut stages {
            for [min, max] in &blocks {
                let (middle, size) = (min.midpoint(*max), *max - *min);
                stage.add_block([middle.x, 0.0, middle.y], [size.x, 1.5, size.y]);
            }
        }
        let grown = Vec::from_iter(blocks.iter().map(|[min, max]| [*min - 0.75, *max + 0.75]));
        let ends = Vec::from_iter(
            std::iter::repeat_with(|| point(5.0, 100.0))
                .filter(|at| is_clear(&blocks, [*at; 2]))
                .take(60),
        );
        for [from, to] in ends.as_chunks().0.iter().filter(|[from, to]| from.distance(*to) > 15.0) {
            let paths =
                stages.each_mut().map(|stage| stage.path([from.x, 0.0, from.y], [to.x, 0.0, to.y]));
            for path in &paths {
                assert!(
                    path.is_reached() && end_of(path).xz().distance(*to) < 1e-9,
                    "{from} {to} {path:?}"
                );
                let best = shortest(&grown, *from, *to);
                assert!(
                    (path.length() / best - 1.0).abs() < 0.03,
                    "{best} {:.2?}",
                    Vec::from_iter(path.points())
                );
                assert_close(path.length() / paths[0].length(), 1.0, 0.03);
                let gap = |at: &DVec3, [min, max]: &Rectangle| {
                    at.xz().distance(at.xz().clamp(*min, *max))
                };
                assert!(
                    footsteps(path)
                        .iter()
                        .all(|at| blocks.iter().all(|block| gap(at, block) > 0.2))
                );
            }
        }
    }
}

#[test]
fn over_open_ground_a_path_is_one_line_and_builds_only_the_tiles_on_it() {
    let mut stage = Stage::flat("");
    assert_eq!(stage.tiles_built(), 0);
    let path = stage.path([100.0, 0.0, 100.0], [230.0, 0.0, 163.0]);
    assert_eq!(
        Vec::from_iter(path.points()),
        [DVec3::new(100.0, 0.0, 100.0), DVec3::new(230.0, 0.0, 163.0)]
    );
    assert!(stage.tiles_built() <= 7, "{}", stage.tiles_built());
    assert_eq!(stage.path([100.0, 0.0, 100.0], [100.0, 0.0, 100.0]).length(), 0.0);
    // Through the corners of tiles, and along their borders.
    assert_close(
        stage.path([38.4, 0.0, 38.4], [115.2, 0.0, 115.2]).length(),
        76.8 * 2f64.sqrt(),
        1e-6,
    );
    assert_close(stage.path([38.4, 0.0, 10.0], [38.4, 0.0, 110.0]).length(), 100.0, 1e-6);
}

#[test]
fn a_path_lies_on_hills_and_goes_round_what_is_too_steep() {
    let cone = |at: DVec2| (30.0 - 2.0 * at.distance(DVec2::splat(100.0))).max(0.0);
    let mut stage = Stage::shaped(200.0, 1.0, |at| 3.0 * (at.x / 9.0).sin() + cone(at), "");
    let path = stage.path(stage.on_ground(50.0, 100.0), stage.on_ground(150.0, 100.0));
    assert!(path.is_reached() && path.length() > flat_length(&path) + 1.0);
    for step in footsteps(&path) {
        assert_close(step.y, stage.world.terrain().height_at(step.x, step.z), 0.4);
        assert!(step.xz().distance(DVec2::splat(100.0)) > 14.0);
    }
}

#[test]
fn a_path_climbs_stairs_to_the_floor_above_its_start() {
    let mut stage = Stage::flat("navigation = { climb = 0.4 }");
    stage.add_block([40.0, 3.0, 40.0], [12.0, 0.2, 12.0]);
    for step in 1..=16 {
        stage.add_block(
            [46.2 + 0.4 * f64::from(16 - step), 0.0, 40.0],
            [0.4, 0.2 * f64::from(step), 3.0],
        );
    }
    let path = stage.path([38.0, 0.0, 40.0], [38.0, 3.2, 40.0]);
    assert!(path.is_reached() && path.points().any(|point| point.x > 51.5));
    assert_close(end_of(&path).y, 3.2, 0.01);
    assert!(stage.path([30.0, 0.0, 40.0], [40.0, 0.0, 40.0]).points().all(|point| point.y == 0.0));
}

#[test]
fn deep_water_is_crossed_by_its_bridge_and_shallow_water_is_waded() {
    let bed = |at: DVec2| if (at.x - 100.0).abs() < 8.0 { -2.0 } else { 0.0 } * (8.0 - (at.x - 100.0).abs()).min(4.0) / 4.0;
    let mut stage = Stage::shaped(200.0, 1.0, bed, "water = [{ level = -0.2 }]");
    assert_eq!(
        stage.path([80.0, 0.0, 50.0], [120.0, 0.0, 50.0]).outcome(),
        PathOutcome::Unreachable
    );
    stage.add_block([100.0, 0.0, 90.0], [20.0, 0.3, 4.0]);
    let path = stage.path([80.0, 0.0, 50.0], [120.0, 0.0, 50.0]);
    assert!(path.is_reached());
    assert!(
        footsteps(&path)
            .iter()
            .filter(|at| (at.x - 100.0).abs() < 4.0)
            .all(|at| at.z > 88.0 && at.y > 0.0)
    );

    let mut stage = Stage::shaped(200.0, 1.0, bed, "water = [{ level = -1.5 }]");
    assert_close(flat_length(&stage.path([80.0, 0.0, 50.0], [120.0, 0.0, 50.0])), 40.0, 1e-6);
}

#[test]
fn a_road_is_taken_if_it_is_not_too_far_round() {
    let road = |bend: u32| {
        format!(
            "splines = [{{ points = [[100, 100], [150, {bend}], [200, 100]], width = 4, albedo = '#333333' }}]"
        )
    };
    let furthest = |text: &str| {
        Stage::flat(text)
            .path([100.0, 0.0, 100.0], [200.0, 0.0, 100.0])
            .points()
            .map(|at| at.z)
            .fold(0.0, f64::max)
    };
    assert_close(furthest(&road(125)), 124.0, 2.5);
    assert!(furthest(&road(190)) < 112.0);
    assert_eq!(furthest(&format!("navigation.road_cost = 1\n{}", road(125))), 100.0);
}

#[test]
fn a_path_through_a_forest_keeps_out_of_the_trunks() {
    let mut stage = Stage::flat(
        "foliage = [{ name = 'wood', model = 'builtin:poplar', density = 0.04, spacing = 3 }]",
    );
    let trunks = QueryFilter::new().terrain(false).plants(2.0);
    let is_hit = |stage: &Stage, from: DVec3, to: DVec3| {
        stage
            .world
            .cast_ray(from + DVec3::Y * 0.3, to - from, from.distance(to), &trunks)
            .unwrap()
            .hit
            .is_some()
    };
    let mut blocked = 0;
    for row in 0..12 {
        let z = 100.0 + 3.1 * f64::from(row);
        let path = stage.path([100.0, 0.0, z], [190.0, 0.0, z]);
        let points = Vec::from_iter(path.points());
        assert!(
            path.is_reached() && path.length() < 93.0,
            "{:?} {}",
            path.outcome(),
            path.length()
        );
        assert!(!points.windows(2).any(|ends| is_hit(&stage, ends[0], ends[1])));
        blocked += u32::from(is_hit(&stage, points[0], end_of(&path)));
    }
    assert!(blocked > 3);
}

#[test]
fn ends_that_are_off_the_mesh_or_cut_off_are_reported_after_few_tiles() {
    let mut stage = Stage::flat("");
    stage.add_block([500.0, 0.0, 500.0], [10.0, 3.0, 10.0]);
    let start = [470.0, 0.0, 500.0];
    let path = stage.path([470.0, 30.0, 500.0], start);
    assert_eq!(
        (path.outcome(), path.points().len(), path.length()),
        (PathOutcome::StartOffMesh, 0, 0.0)
    );
    for (goal, outcome, nearest) in [
        ([497.0, 0.0, 500.0], PathOutcome::Unreachable, 494.3),
        ([497.0, 3.0, 500.0], PathOutcome::Unreachable, 494.3),
        ([480.0, 30.0, 500.0], PathOutcome::GoalOffMesh, 480.0),
    ] {
        let path = stage.path(start, goal);
        assert_eq!(path.outcome(), outcome);
        assert!(end_of(&path).distance(DVec3::new(nearest, 0.0, 500.0)) < 0.4, "{}", end_of(&path));
    }
    assert!(stage.tiles_built() < 80, "{}", stage.tiles_built());
    let path = stage.path([900.0, 0.0, 500.0], [5e6, 0.0, 500.0]);
    assert!(path.outcome() == PathOutcome::GoalOffMesh && end_of(&path).x > 998.0, "{path:?}");
}
