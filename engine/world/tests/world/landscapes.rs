//! What a bare survey is given: a landscape, fine relief and a camera.

use rainshadow_world::glam::DVec2;
use rainshadow_world::{OpenOptions, World};

use crate::assert_refused;

/// A cone on a plain, 6.4 km across, from `foot` to 2,000 m above it.
fn cone(foot: f32) -> OpenOptions {
    let height = |at: u32| {
        let from_peak =
            DVec2::new((at % 65).into(), (at / 65).into()).distance(DVec2::new(30.0, 26.0));
        foot + (2000.0 - 80.0 * from_peak as f32).max(0.0)
    };
    OpenOptions::new().heightmap("cone", [65; 2], Vec::from_iter((0..65 * 65).map(height)))
}

fn open(foot: f32, keys: &str) -> Result<World, rainshadow_world::Error> {
    cone(foot).parse(&format!("format = 1\n[terrain]\nheightmap = 'cone'\nsize = 6400\n{keys}"), "")
}

#[test]
fn a_landscape_suits_the_latitude_and_the_altitude() {
    for (latitude, foot, has, lacks) in [
        (3, 0.0, "landscape/palm", "snow"),
        (46, 0.0, "landscape/beech", "snow"),
        (46, 2000.0, "snow", "landscape/beech"),
        (-62, 0.0, "snow", "landscape/beech"),
        (85, 500.0, "snow", "forest"),
    ] {
        let world =
            open(foot, &format!("landscape = 'auto'\n[sky]\nlatitude = {latitude}")).unwrap();
        let names = Vec::from_iter(world.terrain().layers().chain(world.species()));
        assert!(names.contains(&has) && !names.contains(&lacks), "{latitude}: {names:?}");
    }
}

#[test]
fn trees_end_at_the_tree_line_and_give_way_to_the_worlds_own_layers() {
    let highest_tree = |more: &str| {
        let world = open(0.0, &format!("landscape = {{ tree_line = 900 }}\n{more}")).unwrap();
        let strip = |z: f64| world.plants(DVec2::new(0.0, z), DVec2::new(6400.0, z + 3.0)).unwrap();
        let trees = (0..12).flat_map(|step| strip(1200.0 + 250.0 * f64::from(step)));
        trees
            .filter(|plant| &*plant.species == "landscape/spruce")
            .map(|tree| tree.position.y)
            .reduce(f64::max)
    };
    assert!((700.0..1130.0).contains(&highest_tree("").unwrap()));
    assert!(highest_tree("layers = [{ altitude = [400, 9000] }]").unwrap() < 410.0);
    assert_eq!(highest_tree("layers = [{}]"), None);
    assert_refused(
        open(0.0, "landscape = { tree_line = 9, snow_line = 8 }"),
        &["above `tree_line`"],
    );
}

#[test]
fn relief_moves_no_sample_and_spares_level_ground_and_roads() {
    let road = "layers = [{}]\n[[splines]]\npoints = [[1000, 3500], [5000, 3500]]\nwidth = 150\nlevel = true";
    let [smooth, rough] =
        [0, 1].map(|relief| open(0.0, &format!("relief = {relief}\n{road}")).unwrap());
    let added = |x: f64, z: f64| rough.terrain().height_at(x, z) - smooth.terrain().height_at(x, z);
    let along = |z: f64| {
        (0..400).map(move |step| added(2000.3 + 5.0 * f64::from(step), z).abs()).fold(0.0, f64::max)
    };
    assert!(
        (0..65 * 65).all(|at| added(f64::from(at % 65) * 100.0, f64::from(at / 65) * 100.0) == 0.0)
    );
    assert!((3.0..40.0).contains(&along(1650.0)), "{}", along(1650.0));
    assert_eq!([along(3520.0), along(6050.0)], [0.0; 2]);
    assert_eq!(rough.terrain().height_range(), smooth.terrain().height_range());
}

#[test]
fn with_a_horizon_the_camera_stands_on_the_terrain_and_sees_the_peak() {
    let world = open(0.0, "horizon = true\nlayers = [{}]").unwrap();
    let (camera, terrain) = (world.default_camera(), world.terrain());
    let (eye, peak) = (camera.position, rainshadow_world::glam::DVec3::new(3000.0, 1900.0, 2600.0));
    assert!(
        [eye.x, eye.z].iter().all(|at| (0.0..6400.0).contains(at))
            && eye.y > terrain.height_at(eye.x, eye.z)
    );
    assert!(camera.forward().angle_between(peak - eye) < 0.25);
    assert!(terrain.raycast(eye, peak - eye).unwrap().position.distance(peak) < 400.0);
}
