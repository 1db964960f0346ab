//! What the virtual texture saves and what decals cost.
//!
//! `cargo bench -p rainshadow --bench ground`

mod common;

use rainshadow::glam::DVec3;
use rainshadow::{Camera, Decal, Material, OpenOptions, World};

use common::{Case, Result, compare, fly};

const MATERIALS: [&str; 7] = ["grass", "dry-grass", "dirt", "gravel", "scree", "rock", "snow"];

/// North along the valley, `height` metres up, `metres` from the start.
fn camera(world: &World, height: f64, metres: f64) -> Camera {
    let (x, z) = (4140.0, 5925.0 - metres);
    let position = DVec3::new(x, world.terrain().height_at(x, z) + height, z);
    Camera::look_at(position, position + DVec3::new(0.0, -0.27, -1.0))
}

/// The built-in mountains under `layers` layers, each placed by slope, altitude or patches.
fn mountains(layers: usize, is_paged: bool) -> Result<World> {
    let mut text = format!(
        "format = 1\nseed = 7\nrender.vt.enabled = {is_paged}\nterrain.heightmap = 'builtin:mountains'\n"
    );
    for index in 0..layers {
        let rule = match index % 4 {
            1 => format!("slope = [{}, 90]", 20 + 2 * index),
            3 => format!("altitude = [{}, 9000]", 400 + 70 * index),
            _ => format!("patches = {{ size = {}, cover = 0.2 }}", 10 + 9 * index),
        };
        text += &format!(
            "[[terrain.layers]]\nmaterial = 'builtin:{}'\n{rule}\n",
            MATERIALS[index % MATERIALS.len()]
        );
    }
    Ok(OpenOptions::new().parse(&text, ".")?)
}

fn main() -> Result<()> {
    let device = common::device()?;
    let case = |world| Case::new(&device, world, [1280, 720]);
    let mut cases = [case(mountains(16, true)?)?, case(mountains(16, false)?)?];
    for height in [2.0, 200.0] {
        fly(&mut cases, 11, |world, _| camera(world, height, 0.0))?;
        compare(&format!("From {height} m with 16 layers, paged and direct"), cases.each_ref());
    }

    let (mut decorated, scorch) = (mountains(4, true)?, Material::built_in("scorch")?);
    for index in (0..100_000).map(f64::from) {
        // An even spread over 2 × 2 km around the flight, by the R2 sequence.
        let [x, z, side] =
            [0.754_877_666_2, 0.569_840_291, 0.618_033_988_7].map(|step| (index * step).fract());
        let side = 1.0 + 3.0 * side;
        decorated.add_decal(
            Decal::new(scorch.clone())
                .at(3140.0 + 2000.0 * x, 4900.0 + 2000.0 * z)
                .size(side, side)
                .rotation(index),
        )?;
    }
    let mut cases = [case(mountains(4, true)?)?, case(decorated)?];
    for height in [2.0, 30.0] {
        fly(&mut cases, 61, |world, seconds| camera(world, height, 10.0 * seconds))?;
        compare(
            &format!("At 10 m/s from {height} m, bare and with 100,000 decals"),
            cases.each_ref(),
        );
    }
    Ok(())
}
