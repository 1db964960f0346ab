//! What is drawn of a thing that breaks.

use crate::command_line::Folder;

/// A camera holds still under the barn's north roof, and looks down at the floor on both sides of it. A blast
/// then opens the roof over the west side. With no gravity, its pieces fly off and leave that floor bare.
const WORLD: &str = "format = 1
terrain = { size = 100, layers = [{}] }
sky = { sun = { elevation = 89, azimuth = 0 } }
render = { shadows.resolution = 512, vt.compression = 'none' }
physics = { gravity = 0 }
objects = [{ model = 'builtin:barn', position = [50, 0, 50], fracture = 'builtin:planks' }]
blasts = [{ at = 0.1, position = [48, 4.2, 48], radius = 1.5, strength = 3 }]
[[paths]]
name = 'still'
clearance = 1.5
keys = [
  { at = 0, camera = [50, 2.5, 48.1], look_at = [50, 0, 48] },
  { at = 3, camera = [50, 2.5, 48.1], look_at = [50, 0, 48] },
]";

/// All frames come from one renderer, so the last shows that its kept depth maps were patched.
#[test]
fn rain_and_sun_come_through_a_broken_roof() {
    let folder = Folder::new();
    std::fs::write(folder.0.path().join("world.toml"), WORLD).unwrap();
    for (view, weather) in [("rain-exposure", "drizzle"), ("shadow", "clear")] {
        folder.succeed(&format!(
            "render world.toml --size 64x32 --quality low --path still --fps 1 --view {view} \
             --weather {weather} -o #.exr"
        ));
        let [whole, broken] = ["0.exr", "3.exr"].map(|name| {
            let frame = image::open(folder.0.path().join(name)).unwrap().into_rgb32f();
            // The mean of a square metre to the west of the camera, and of one to the east.
            [16, 52].map(|left| {
                let pixels = (0..144).map(|at| frame.get_pixel(left + at % 12, 8 + at / 12)[0]);
                pixels.sum::<f32>() / 144.0
            })
        });
        assert!(whole[0] < 0.01 && whole[1] < 0.01, "{view} under the whole roof: {whole:?}");
        assert!(broken[0] > 0.7 && broken[1] < 0.01, "{view} under the broken one: {broken:?}");
    }
}
