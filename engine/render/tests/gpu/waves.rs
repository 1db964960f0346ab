//! The sea as it is drawn: its height against its spectrum, its whitecaps and its surf.

use std::time::Duration;

use rainshadow::glam::{DVec2, Vec3};
use rainshadow::{Brush, Dab, Output};

use crate::rig::{Files, GREY, Rig, above};

fn sea(weather: &str) -> Rig {
    let weather = format!("sky.weather='{weather}'");
    let overrides = [&weather, "render.taa=false", "render.clouds=false", "render.ao=false"];
    Rig::new(Files::new().world(&format!("size = 100{GREY}[[water]]\nlevel = 20"), &overrides))
}

#[test]
fn the_drawn_seas_height_is_pierson_and_moskowitzs_to_10_percent() {
    let mut rig = sea("overcast");
    rig.view.set_output(Output::Height);
    let mut heights = Vec::new();
    for step in 0..32 {
        let camera = above(1000.0 + 317.0 * f64::from(step), -500.0, 32.0);
        rig.frame(&camera);
        heights.extend(rig.picture(&camera).pixels.iter().map(|height| f64::from(height.x)));
    }
    let count = heights.len() as f64;
    let mean = heights.iter().sum::<f64>() / count;
    let found = 4.0 * (heights.iter().map(|at| (at - mean).powi(2)).sum::<f64>() / count).sqrt();
    let expected = 0.21 * rig.world.weather().wind.length_squared() / 9.81;
    println!("{found:.3} m against {expected:.3}");
    assert!((found / expected - 1.0).abs() < 0.1, "{found} against {expected}");
}

#[test]
fn whitecaps_cover_about_what_monahan_found() {
    let mut rig = sea("clear");
    let _files = rig.edit_shader(
        "water/surface.wgsl",
        "WaterOutput(colour,",
        "WaterOutput(vec4f(foam * view.pre_exposure),",
    );
    rig.view.set_output(Output::Radiance);
    for weather in ["mist", "thunderstorm", "windy"] {
        rig.world.set_weather(weather, Duration::ZERO).unwrap();
        let camera = above(5000.0, 5000.0, 300.0);
        rig.frame(&camera);
        let cover = f64::from(rig.picture(&camera).mean().x);
        let expected = 3.84e-6 * rig.world.weather().wind.length().powf(3.41);
        println!("{cover:.4} against {expected:.4}");
        // His own photographs scatter by more.
        assert!((expected / 3.0 - 1e-6..3.0 * expected).contains(&cover), "{cover} in {weather}");
    }
}

#[test]
fn the_drawn_surf_is_the_cpus_and_follows_edits_of_the_beach() {
    let files = Files::new()
        .heights([65; 2], |x, z| (x as f32 + 2.0 * (z as f32 / 5.0).sin() + 2.0) / 70.0);
    let terrain = format!(
        "heightmap = 'heights.png'\nsize = 200\nheight_range = [0, 12]{GREY}[[water]]\nlevel = 8"
    );
    let mut rig = Rig::new(files.world(&terrain, &["sky.weather='thunderstorm'"]));
    rig.view.set_output(Output::Height);
    for seconds in [0.0, 2.2, 70_000.0] {
        rig.world.advance(Duration::from_secs_f64(seconds), &[]).unwrap();
        for x in [90.0, 115.0, 130.0] {
            let camera = above(x, 100.0, 12.0);
            rig.frame(&camera);
            let heights = rig.picture(&camera);
            let expected = heights.expected(|at| {
                let ground = rig.world.terrain().height_at(at.x, at.y);
                Vec3::splat(
                    rig.world.water_at(at.x, at.y).map_or(ground, |water| water.height) as f32
                )
            });
            let error = heights.largest_difference(&expected);
            let usual = heights.rms_difference(&expected);
            println!("{:.1} mm, and {:.1} at most", usual * 1000.0, error * 1000.0);
            // The mesh cuts the corners of a breaker's face.
            assert!(usual < 0.005 && error < 0.04, "{usual} and {error} m at {x}");
        }
        rig.world
            .dab(Dab::new(Brush::Raise, DVec2::new(110.0, 100.0), 30.0).strength(0.4))
            .unwrap();
    }
}
