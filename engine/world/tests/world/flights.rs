//! Camera paths.

use std::time::Duration;

use rainshadow_world::glam::{DVec3, Vec3Swizzles};
use rainshadow_world::{Camera, CameraPath, World};

use crate::assert_refused;
use crate::places::Survey;

fn frames(world: &mut World, path: &CameraPath) -> Vec<Camera> {
    let count = (path.duration().as_secs_f64() * 30.0) as u32;
    (0..=count).map(|frame| world.follow_path(path, Duration::from_secs(1) * frame / 30)).collect()
}

/// In m/s².
fn worst_acceleration(cameras: &[Camera]) -> f64 {
    let change = |three: &[Camera]| {
        (three[0].position + three[2].position - 2.0 * three[1].position).length()
    };
    cameras.windows(3).map(change).fold(0.0, f64::max) * 900.0
}

#[test]
fn a_path_eases_through_its_keys_with_their_times_and_weathers() {
    let keys = "shots = [{ name = 'end', camera = [900, 400, 500], look_at = [0, 0, 0], fov = 30, time = '02:00' }]
        [[paths]]
        name = 'night'
        keys = [
          { camera = [100, 300, 100], time = '22:00', weather = 'cloudy' },
          { at = 4, camera = [400, 300, 700], look_at = [500, 150, 500] },
          { at = 8, shot = 'end', weather = 'heavy-rain' },
        ]";
    let mut world = Survey::new().open(keys).unwrap();
    let path = world.path("night").unwrap();
    let cameras = frames(&mut world, &path);
    assert_eq!(
        cameras[120],
        Camera::look_at(DVec3::new(400.0, 300.0, 700.0), DVec3::new(500.0, 150.0, 500.0))
    );
    assert!(cameras[240].position.abs_diff_eq(DVec3::new(900.0, 400.0, 500.0), 1e-6));
    let stride = |frame: usize| cameras[frame].position.distance(cameras[frame + 1].position);
    assert!(stride(0).max(stride(239)) < stride(60) / 20.0 && worst_acceleration(&cameras) < 300.0);

    let slow = path.lasting(Duration::from_secs(80));
    world.start_path(&slow).unwrap();
    world.follow_path(&slow, Duration::from_secs(60));
    assert!((world.time().hours() - 1.0).abs() < 1e-6);
    world.advance(Duration::from_secs(39), &[]).unwrap();
    assert_eq!(world.weather().name, "cloudy");
    world.advance(Duration::from_secs(41), &[]).unwrap();
    assert_eq!(world.weather().name, "heavy-rain");
    assert_refused(world.path("nihgt"), &["did you mean `night`"]);
}

#[test]
fn a_path_climbs_smoothly_over_a_hill_that_is_in_its_way() {
    let keys = "[[paths]]
        name = 'low'
        clearance = 5
        ease = false
        keys = [{ camera = [500, 160, 0] }, { at = 20, camera = [500, 160, 1000] }]";
    let mut world = Survey::new().open(keys).unwrap();
    world.edit_heights([500.0; 2].into(), 25.0, |_, height| height + 40.0).unwrap();
    let path = world.path("low").unwrap();
    let cameras = frames(&mut world, &path);
    let height =
        |at: &Camera| at.position.y - world.terrain().height_at(at.position.x, at.position.z);
    assert!(cameras.iter().all(|camera| height(camera) > 4.999));
    assert!(cameras[100].position.y == 160.0 && worst_acceleration(&cameras) < 80.0);
}

#[test]
fn a_high_path_clears_the_trees_on_a_hill_and_a_low_one_keeps_to_the_ground() {
    for (height, least) in [(60.0, 35.0), (10.0, 7.0), (1.7, 1.5)] {
        let key =
            |at, z| format!("{{ at = {at}, camera = [500, {height}, {z}], above_ground = true }}");
        let keys = format!("paths = [{{ name = 'a', keys = [{}, {}] }}]", key(0, 0), key(60, 1000));
        let mut world = Survey::new().open(&keys).unwrap();
        world.edit_heights([500.0; 2].into(), 100.0, |_, height| height + 100.0).unwrap();
        let path = world.path("a").unwrap();
        let cameras = frames(&mut world, &path);
        let over = |at: &Camera| at.position.y - world.terrain().height_at(500.0, at.position.z);
        let lowest = cameras.iter().map(over).fold(f64::MAX, f64::min);
        assert!((least - 1e-3..=height + 1e-3).contains(&lowest), "{height}: {lowest}");
    }
}

#[test]
fn a_track_is_followed_out_and_back_without_a_jerk() {
    let survey = Survey::new();
    let mut world = survey.open("").unwrap();
    let point = |step: i32| {
        let (x, jitter) = (900.0 - 4.0 * f64::from((step - 200).abs()), f64::from(step * 7 % 5));
        let at = world.terrain().lonlat_at(x, 500.0 + jitter).unwrap();
        format!("<trkpt lon='{}' lat='{}'/>", at.x, at.y)
    };
    let points = String::from_iter((0..=400).map(point));
    let survey =
        survey.with("hike.gpx", &format!("<gpx><trk><trkseg>{points}</trkseg></trk></gpx>"));
    let path = world.path_along(survey.path("hike.gpx")).unwrap();
    let cameras = frames(&mut world, &path);
    let turn = |two: &[Camera]| two[0].forward().angle_between(two[1].forward()).to_degrees();
    assert!(cameras.windows(2).map(turn).fold(0.0, f64::max) < 1.0);
    assert!(cameras[0].forward().x > 0.9 && cameras[cameras.len() - 1].forward().x < -0.9);
    assert!(
        cameras.iter().any(|camera| camera.position.xz().distance([900.0, 500.0].into()) < 200.0)
    );
    assert_refused(world.path_along(survey.path("none.gpx")), &["none.gpx"]);
}

#[test]
fn a_bad_path_names_its_key() {
    let open =
        |keys: &str| Survey::new().open(&format!("paths = [{{ name = 'a', keys = [{keys}] }}]"));
    assert_refused(open("{ camera = [0, 0, 0] }"), &["paths[0].keys", "two keys"]);
    assert_refused(
        open("{ camera = [0, 0, 0] }, { at = 0, camera = [1, 0, 0] }"),
        &["keys[1]", "after"],
    );
    assert_refused(
        open("{ camera = [0, 0, 0] }, { shot = 'b' }"),
        &["keys[1].shot", "unknown shot"],
    );
}
