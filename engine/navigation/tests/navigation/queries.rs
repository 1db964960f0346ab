//! Nearest points, rays and random points.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_core::geometry::Bounds;
use rainshadow_core::math::Random;
use rainshadow_world::views::region::RegionView;

use crate::stage::{Stage, assert_close, assert_refused, parse};

fn yard() -> Stage {
    let mut stage = Stage::flat("");
    stage.add_block([40.0, 0.0, 40.0], [10.0, 3.05, 10.0]);
    stage
}

#[test]
fn the_nearest_point_is_on_the_nearest_floor_at_its_true_height() {
    let Stage { world, mut navigation } = yard();
    let mut nearest =
        |point: [f64; 3], reach| navigation.nearest(&world, point.into(), reach).unwrap();
    assert_eq!(nearest([20.0, 1.0, 20.0], 2.0), Some(DVec3::new(20.0, 0.0, 20.0)));
    assert_eq!(nearest([20.0, 3.0, 20.0], 2.0), None);
    assert_close(nearest([40.0, 4.0, 40.0], 5.0).unwrap().y, 3.05, 1e-4);
    assert_close(nearest([34.9, 0.0, 40.0], 2.0).unwrap().x, 34.3, 0.2);
    assert_close(nearest([-3.0, 0.0, 40.0], 5.0).unwrap().x, 0.75, 0.2);
}

#[test]
fn a_ray_ends_at_the_first_wall_or_at_its_end() {
    let Stage { world, mut navigation } = yard();
    let mut random = Random::new(3);
    for _ in 0..300 {
        let mut point = || {
            DVec3::new(random.between(5.0, 120.0).into(), 0.0, random.between(5.0, 120.0).into())
        };
        let (from, to) = (point(), point());
        let clearance = |at: DVec3| ((at.xz() - 40.0).abs() - 5.0).max(DVec2::ZERO).length();
        if clearance(from) > 1.5 {
            let ray = navigation.raycast(&world, from, to).unwrap().unwrap();
            let least = (0..=1000)
                .map(|step| clearance(from.lerp(ray.end, f64::from(step) / 1000.0)))
                .fold(9.0, f64::min);
            let is_at_wall =
                |wall: DVec2| clearance(ray.end) < 1.3 && wall.dot((to - from).xz()) < 0.0;
            assert!(
                least > 0.2 && ray.wall.map_or(ray.end == to, is_at_wall),
                "{from} {to} {ray:?}"
            );
        }
    }
    assert_eq!(navigation.raycast(&world, DVec3::splat(20.0), DVec3::ZERO).unwrap(), None);
}

#[test]
fn random_points_are_even_reachable_and_follow_from_their_seed() {
    let Stage { world, mut navigation } = yard();
    let centre = DVec3::new(40.0, 0.0, 30.0);
    let mut draw = |seed| navigation.random_point(&world, centre, 20.0, seed).unwrap().unwrap();
    let points = Vec::from_iter((0..2000).map(&mut draw));
    assert_eq!(draw(7), points[7]);
    assert!(points.iter().all(|at| at.y == 0.0
        && at.distance(centre) <= 20.0
        && (at.xz() - 40.0).abs().max_element() > 5.0));
    let half = std::f64::consts::PI * 200.0;
    let north = points.iter().filter(|at| at.z < 30.0).count() as f64 / 2000.0;
    assert_close(north, half / (2.0 * half - 11.4 * 11.4), 0.03);
}

#[test]
fn arguments_out_of_range_are_refused() {
    let Stage { world, mut navigation } = yard();
    assert_refused(navigation.find_path(&world, DVec3::NAN, DVec3::ZERO), &["start"]);
    assert_refused(navigation.request_path(DVec3::ZERO, DVec3::splat(1e30)), &["goal"]);
    assert_refused(navigation.nearest(&world, DVec3::ZERO, 1e4), &["reach", "200"]);
    assert_refused(navigation.random_point(&world, DVec3::ZERO, -1.0, 0), &["radius"]);
    assert_refused(navigation.raycast(&world, DVec3::ONE, DVec3::splat(1e6)), &["length"]);
    assert_refused(navigation.update(&parse("terrain.layers = [{}]").unwrap(), &[]), &["another"]);
}

#[test]
fn every_wall_in_a_wood_is_round_a_trunk_so_the_mesh_has_no_cracks() {
    for density in [0.01, 0.06] {
        let text = format!(
            "foliage = [{{ name = 'wood', model = 'builtin:poplar', density = {density} }}]
            splines = [{{ points = [[20, 30], [120, 150], [280, 170]], width = 5, albedo = '#333333' }}]"
        );
        let hills = |at: DVec2| 4.0 * (at.x / 17.0).sin() * (at.y / 23.0).cos();
        let Stage { world, mut navigation } = Stage::shaped(300.0, 2.0, hills, &text);
        let all = Bounds { min: DVec3::ZERO, max: DVec3::splat(300.0) };
        let trunks = RegionView::of(&world, all).unwrap().plants(|_| true);
        let (mut random, mut walls) = (Random::new(5), 0);
        for _ in 0..6000 {
            let mut point = || {
                DVec2::new(random.between(20.0, 280.0).into(), random.between(20.0, 280.0).into())
            };
            let [from, to] = [point(), point()].map(|at| DVec3::new(at.x, hills(at), at.y));
            let ray = navigation.raycast(&world, from, to).unwrap();
            if let Some(end) = ray.filter(|ray| ray.wall.is_some()).map(|ray| ray.end.xz()) {
                let gap = trunks
                    .iter()
                    .map(|(_, pose, _)| pose.position.xz().distance(end))
                    .fold(99.0, f64::min);
                assert!(
                    gap < 2.2,
                    "a wall at {end} is {gap} m from any trunk, at a density of {density}"
                );
                walls += 1;
            }
        }
        assert!(walls > 2000);
    }
}
