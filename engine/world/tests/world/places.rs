//! Longitude and latitude in the world file and the API.

use std::path::PathBuf;

use rainshadow_world::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::{Error, OpenOptions, QueryFilter, World};

use crate::{PLAIN, assert_refused, parse};

/// The middle of the survey, which PROJ puts at 660,000 east and 5,000,000 north in UTM zone 32.
pub const MIDDLE: &str = "11.034860553, 45.135345982";

/// A folder with a survey of 1 km square, whose samples are 10 m apart. It rises 1 in 10 to the east.
pub struct Survey(pub tempfile::TempDir);

impl Survey {
    pub fn new() -> Self {
        let row = String::from_iter((100..=200).map(|height| format!("{height} "))) + "\n";
        let header = "ncols 101\nnrows 101\nxllcenter 659500\nyllcenter 4999500\ncellsize 10\n";
        Self(tempfile::tempdir().unwrap())
            .with("survey.asc", &format!("{header}{}", row.repeat(101)))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, text: &str) -> Self {
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    /// `keys` are top-level ones.
    pub fn open(&self, keys: &str) -> Result<World, Error> {
        let terrain = "[terrain]\nheightmap = 'survey.asc'\ncrs = 'EPSG:32632'";
        std::fs::write(self.path("world.toml"), format!("format = 1\n{keys}\n{terrain}{PLAIN}"))
            .unwrap();
        World::open(self.path("world.toml"))
    }
}

/// The top of whatever is at a place, if that is an object.
pub fn object_top(world: &World, x: f64, z: f64) -> Option<f64> {
    let filter = QueryFilter::new().read_cells(true);
    let hit =
        world.cast_ray(DVec3::new(x, 1000.0, z), DVec3::NEG_Y, 2000.0, &filter).unwrap().hit?;
    hit.id.map(|_| hit.position.y)
}

#[test]
fn things_and_shots_stand_at_their_longitude_and_latitude() {
    let keys = format!(
        "objects = [{{ model = 'builtin:rock', lonlat = [{MIDDLE}, 20], scale = 2 }}]
        decals = [{{ lonlat = [{MIDDLE}] }}]
        lights = [{{ lonlat = [{MIDDLE}] }}]
        items = [{{ kind = 'chest', lonlat = [{MIDDLE}] }}]
        emitters = [{{ kind = 'smoke', lonlat = [{MIDDLE}] }}]
        water = [{{ lonlat = [{MIDDLE}], radius = 30, level = 151 }}]
        shots = [
          {{ name = 'standing', lonlat = [{MIDDLE}], look_at = [0, 0, 0] }},
          {{ name = 'aloft', lonlat = [{MIDDLE}, 900], above_ground = false, look_at_lonlat = [{MIDDLE}] }},
        ]"
    );
    let world = Survey::new().open(&keys).unwrap();
    assert!(object_top(&world, 500.0, 500.0).is_some_and(|top| (170.0..173.0).contains(&top)));
    assert!(world.water_at(480.0, 500.0).is_some() && world.water_at(460.0, 500.0).is_none());
    let [standing, aloft] = [0, 1].map(|index| world.shots()[index].camera);
    assert!(standing.position.abs_diff_eq(DVec3::new(500.0, 151.7, 500.0), 0.01));
    assert!(aloft.position.y == 900.0 && aloft.forward().abs_diff_eq(DVec3::NEG_Y, 1e-9));

    let lonlat = world.terrain().lonlat_at(120.0, 870.0).unwrap();
    let back = world.terrain().locate(lonlat.x, lonlat.y).unwrap();
    assert!(back.abs_diff_eq(DVec3::new(120.0, 112.0, 870.0), 1e-3), "{back}");
    assert_eq!(world.terrain().crs().as_deref(), Some("EPSG:32632"));
}

#[test]
fn a_place_that_cannot_be_found_says_what_to_do() {
    let light = |at: &str| format!("lights = [{{ lonlat = [{at}] }}]");
    let swapped = Vec::from_iter(MIDDLE.rsplit(", ")).join(", ");
    assert_refused(
        Survey::new().open(&light(&swapped)),
        &["world.toml:2", "lights[0].lonlat", "swapped"],
    );
    assert_refused(Survey::new().open(&light("660000, 5e6")), &["no degrees"]);
    assert_refused(
        parse(&format!("format = 1\n{}{PLAIN}", light(MIDDLE))),
        &["no place on the Earth"],
    );
    let unknown =
        format!("format = 1\n{}\n[terrain]\nheightmap = 'survey.asc'{PLAIN}", light(MIDDLE));
    assert_refused(
        OpenOptions::new().parse(&unknown, Survey::new().0.path()),
        &["set terrain.crs"],
    );
}

#[test]
fn the_sun_follows_true_north_and_not_the_grids() {
    let sky = "sky = { time = '12:00', latitude = 45.1, longitude = 11 }";
    let world = Survey::new().open(sky).unwrap();
    let plain = parse(&format!("format = 1\n{sky}{PLAIN}")).unwrap();
    let lonlat = world.terrain().lonlat_at(500.0, 500.0).unwrap();
    let north = world.terrain().locate(lonlat.x, lonlat.y + 0.001).unwrap().xz() - 500.0;
    let turn = DVec2::NEG_Y.angle_to(north).to_degrees();
    assert!((turn + 1.44).abs() < 0.01, "{turn}");
    assert!((world.sun().azimuth - plain.sun().azimuth - turn).abs() < 1e-3);
    assert!((world.sun().elevation - plain.sun().elevation).abs() < 1e-9);
}
