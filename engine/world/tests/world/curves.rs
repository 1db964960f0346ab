//! Editing the curves of a weather.

use std::time::Duration;

use rainshadow_world::{WeatherCurve, World};

use crate::{PLAIN, assert_refused, parse};

const FILE: &str = "# A shower.
format = 1
inherits = 'clear'

[day] # By the hour.
wind_speed = [
  # Calm at dawn.
  ['06:00', 1],
  ['12:00', 4], # Noon.
  # Gale.
  ['18:00', 20],
]
gusts = 0.5 # Squally.
";

fn curve(world: &World, weather: &str, property: &str) -> WeatherCurve {
    let curves = world.weather_curves(weather).unwrap();
    curves.into_iter().find(|curve| curve.property == property).unwrap()
}

fn set(world: &mut World, weather: &str, property: &str, keys: &[(f64, f32)]) {
    let mut curve = curve(world, weather, property);
    curve.keys = keys.iter().map(|(time, value)| (*time, [*value; 3])).collect();
    world.set_weather_curve(weather, &curve).unwrap();
}

#[test]
fn an_edit_shows_at_once_and_is_saved_with_every_comment() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shower.toml");
    for (line_end, wind) in [("\n", &[(6.0, 3.0), (9.5, 3.0)][..]), ("\r\n", &[(0.0, 3.0)])] {
        std::fs::write(&path, FILE.replace('\n', line_end)).unwrap();
        let mut world = parse(&format!("format = 1{PLAIN}")).unwrap();
        world.load_weather(&path).unwrap();
        world.set_weather("shower", Duration::ZERO).unwrap();
        set(&mut world, "shower", "wind_speed", wind);
        set(&mut world, "shower", "gusts", &[(1.0, 0.1), (23.123, 0.2)]);
        set(&mut world, "shower", "rainfall", &[(0.0, 0.0), (5.0, 7.0)]);
        world.load_weather(&path).unwrap();
        assert!(
            (world.weather().wind.length() - 3.0).abs() < 1e-4 && world.weather().rainfall == 7.0
        );

        let edited = world.weather_curves("shower").unwrap();
        world.save_weather_curves("shower", &path).unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        let comments = FILE.lines().filter_map(|line| line.find('#').map(|at| &line[at..]));
        comments
            .for_each(|comment| assert!(text.contains(&format!("{comment}{line_end}")), "{text}"));
        world.load_weather(&path).unwrap();
        assert_eq!(world.weather_curves("shower").unwrap(), edited);
    }
}

#[test]
fn a_built_in_weather_is_saved_as_a_copy_and_a_bad_curve_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut world = parse(&format!("format = 1{PLAIN}")).unwrap();
    set(&mut world, "fog", "fog_height", &[(0.0, 55.0)]);
    world.save_weather_curves("fog", folder.path().join("mine.toml")).unwrap();
    world.load_weather(folder.path().join("mine.toml")).unwrap();
    assert_eq!(world.weather_curves("mine").unwrap(), world.weather_curves("fog").unwrap());

    for (keys, word) in [
        (vec![], "rainfall"),
        (vec![(5.0, [9.0; 3]), (9.0, [1.0; 3])], "never fall"),
        (vec![(5.0, [f32::NAN; 3])], "finite"),
    ] {
        let mut bad = curve(&world, "fog", "rainfall");
        bad.keys = keys;
        assert_refused(world.set_weather_curve("fog", &bad), &[word]);
    }
}
