//! Hulls, their merging and their submerged volumes, against closed forms.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use rainshadow_asset::model::Model;
use rainshadow_core::math::Random;
use rainshadow_physics::internals::{ConvexHull, Fracture, merge_hulls};

use crate::solids::{assert_near, ball, broken, cube, cuboid, model, torus};

fn hulls(fracture: &Fracture) -> Vec<ConvexHull> {
    fracture.pieces().iter().map(|piece| fracture.hull_of(piece)).collect()
}

#[test]
fn the_hull_of_a_turned_lattice_is_its_box() {
    let mut random = Random::new(1);
    for _ in 0..50 {
        let turn = DQuat::from_scaled_axis([(); 3].map(|()| f64::from(random.unit())).into());
        let lattice = (0..125).map(|at| DVec3::from([at % 5, at / 5 % 5, at / 25].map(f64::from)));
        let size = DVec3::new(1.0, 0.01, 3.0);
        let hull = ConvexHull::new(lattice.map(|point| turn * (point * size) + 6e4)).unwrap();
        assert_near(hull.mass().volume, 64.0 * 0.03, 1e-5);
    }
    for last in [DVec3::new(1.0, 1.0, 0.0), DVec3::NAN] {
        assert!(ConvexHull::new([DVec3::ZERO, DVec3::X, DVec3::Y, last]).is_err());
    }
    assert!(ConvexHull::new([]).is_err());
}

#[test]
fn merged_shapes_enclose_their_pieces_within_the_error() {
    let voronoi = "{ do = 'voronoi', pieces = 300 }";
    let corner = [cuboid([0.0; 3], [4.0, 2.0, 0.2]), cuboid([0.0, 0.0, 0.2], [0.2, 2.0, 4.0])];
    let bricks = "{ do = 'parts' }, { do = 'bricks', size = [0.4, 0.2, 0.2] }";
    let planks = "{ do = 'parts' }, { do = 'planks' }";
    for (fracture, error, most) in [
        (broken(&cube(), voronoi), 1e-4, 1),
        (broken(&model(&corner), bricks), 0.002, 3),
        (broken(&model(&[torus()]), voronoi), 0.01, 12),
        (broken(&Model::built_in("barn").unwrap(), planks), 0.01, 30),
        (broken(&model(&[torus()]), "{ do = 'voronoi', pieces = 20 }"), 0.0, 25),
    ] {
        let hulls = hulls(&fracture);
        let merged = merge_hulls(&hulls, error).unwrap();
        assert!(merged.len() <= most, "{} shapes for {error}", merged.len());
        let exact: f64 = hulls.iter().map(|hull| hull.mass().volume).sum();
        let total: f64 = merged.iter().map(|hull| hull.mass().volume).sum();
        let corners = || hulls.iter().flat_map(|hull| hull.points()).copied();
        let size = corners().fold(DVec3::MIN, DVec3::max) - corners().fold(DVec3::MAX, DVec3::min);
        let area: f64 = merged.iter().map(ConvexHull::area).sum();
        assert!(total - 1.000_01 * exact <= error * size.length() * area);
        let encloses = |outer: &ConvexHull, inner: &ConvexHull| {
            outer.triangles().all(|[a, b, c]| {
                let normal = (b - a).cross(c - a);
                normal.length() < 1e-6
                    || inner.points().iter().all(|at| (at - a).dot(normal.normalize()) < 1e-3)
            })
        };
        assert!(hulls.iter().all(|inner| merged.iter().any(|outer| encloses(outer, inner))));
    }
    assert!(merge_hulls(&[], 0.1).unwrap().is_empty() && merge_hulls(&[], f64::NAN).is_err());
}

#[test]
fn submerged_volumes_match_their_closed_forms() {
    let corners = cuboid([0.0; 3], [1.0; 3]).into_iter().flatten();
    let cube = ConvexHull::new(corners.map(|corner| corner.as_dvec3())).unwrap();
    for (surface, up, volume, centre) in [
        (DVec3::Y * 0.3, DVec3::Y, 0.3, DVec3::new(0.5, 0.15, 0.5)),
        (DVec3::X, DVec3::new(1.0, 1.0, 0.0), 0.5, DVec3::new(1.0 / 3.0, 1.0 / 3.0, 0.5)),
        (DVec3::X * 0.6, DVec3::ONE, 0.036, DVec3::splat(0.15)),
        (DVec3::Y, DVec3::Y, 1.0, DVec3::splat(0.5)),
        (DVec3::splat(1e5), DVec3::Y, 1.0, DVec3::splat(0.5)),
    ] {
        let wet = cube.submerged(surface, up).unwrap();
        assert_near(wet.volume, volume, 1e-9);
        assert!(wet.centre.abs_diff_eq(centre, 1e-9), "{}", wet.centre);
    }
    for (surface, up) in [(DVec3::ZERO, DVec3::Y), (DVec3::NAN, DVec3::Y), (DVec3::Y, DVec3::ZERO)]
    {
        assert_eq!(cube.submerged(surface, up), None);
    }

    let points = ball(&mut Random::new(1), 48, 1.0).into_iter().flatten();
    let sphere = ConvexHull::new(points.map(|point| point.as_dvec3())).unwrap();
    let up = DVec3::new(0.6, 0.8, 0.0);
    for depth in [0.5, 1.0, 1.7] {
        let cap = sphere.submerged(up * (depth - 1.0), up).unwrap();
        assert_near(cap.volume, PI * depth * depth * (3.0 - depth) / 3.0, 0.02);
        let below = 0.75 * (2.0 - depth) * (2.0 - depth) / (3.0 - depth);
        assert!(cap.centre.abs_diff_eq(-up * below, 0.005));
    }
}
