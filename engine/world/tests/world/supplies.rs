//! Worlds made in memory.

use rainshadow_world::glam::{DVec2, DVec3, Vec3};
use rainshadow_world::{Model, OpenOptions, Texture};

use crate::assert_refused;

const WORLD: &str = "format = 1
include = 'part.toml'
weather.folder = 'weathers'
sky.weather = 'mine'
terrain = { heightmap = 'ramp', size = 100, layers = [{ albedo = 'green' }] }
foliage = [{ name = 'tuft', model = 'roof', density = 0.1, mask = 'west' }]";

#[test]
fn a_whole_world_needs_no_file() {
    let roof =
        Model::from_triangles(&[Vec3::ZERO, Vec3::Z, Vec3::X], &[0, 1, 2], [200; 3]).unwrap();
    let options = OpenOptions::new()
        .heightmap("ramp", [2, 2], [0.0, 10.0, 0.0, 10.0])
        .texture("green", Texture::colour([0, 200, 0]))
        .texture("west", Texture::from_rgba([2, 1], &[255, 255, 255, 255, 0, 0, 0, 255]).unwrap())
        .model("roof", roof)
        .file("part.toml", *b"objects = [{ model = 'roof', position = [90, 50, 5] }]")
        .file("weathers/mine.toml", *b"format = 1\ntransition.rainfall = 4");
    let mut world = options.parse(WORLD, "/nowhere").unwrap();
    assert_eq!((world.terrain().height_at(50.0, 9.0), world.weather().rainfall), (5.0, 4.0));
    let plants = Vec::from_iter(world.plants(DVec2::ZERO, DVec2::splat(100.0)).unwrap());
    assert!(plants.len() > 300 && plants.iter().all(|plant| plant.position.x < 75.0));
    let above = DVec3::new(90.2, 60.0, 5.2);
    world.advance(Default::default(), &[above]).unwrap();
    world.wait_for_cells();
    assert!((world.raycast(above, DVec3::NEG_Y).unwrap().distance - 10.0).abs() < 1e-6);

    let short = options.heightmap("ramp", [2, 2], [0.0; 3]);
    assert_refused(short.parse(WORLD, ""), &["terrain.heightmap", "3 samples"]);
    assert_refused(Model::from_triangles(&[Vec3::ZERO], &[0, 0, 1], [0; 3]), &["below 1"]);
    assert_refused(Model::from_bytes(b"glTF"), &["model"]);
}
