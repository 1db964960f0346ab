//! `[navigation]` and `[[links]]`.

use crate::stage::{FLAT, Stage, assert_refused, parse};

#[test]
fn bad_keys_are_refused_by_their_line() {
    for (text, words) in [
        ("navigation.raduis = 1", &["raduis", "radius"][..]),
        ("navigation.radius = 0", &["navigation.radius"]),
        ("navigation = { radius = 9, cell = [0.1, 0.1] }", &["radius", "32 times"]),
        ("navigation = { height = 0.2 }", &["height", "from 3 to 250"]),
        ("navigation = { height = 0.8 }", &["climb", "less than `height`"]),
        ("navigation.budget_mib = 0", &["budget_mib"]),
        ("links = [{ kind = 'lift', from = [0, 0, 0], to = [1, 1, 1] }]", &["lift", "ladder"]),
        ("links = [{ kind = 'door', from = [0, 0, 0] }]", &["to"]),
        ("links = [{ kind = 'door', from = [0, 0, 0], to = [0, 0, 0] }]", &["length"]),
    ] {
        assert_refused(parse(&format!("{FLAT}\n{text}")), &[words, &["3"]].concat());
    }
}

#[test]
fn the_agents_size_decides_what_gap_it_fits() {
    let walls = "objects = [
        { model = 'block', position = [50, 0, 39.25], scale = [0.4, 3, 20] },
        { model = 'block', position = [50, 0, 60.75], scale = [0.4, 3, 20] },
        { model = 'block', position = [50, 1.9, 50], scale = [0.4, 1, 2] }]";
    for (keys, fits) in [
        ("radius = 0.3, height = 1.6", true),
        ("radius = 0.3, height = 1.6, cell = 0.1", true),
        ("radius = 0.3", false),
        ("radius = 0.9, height = 1.6", false),
    ] {
        let mut stage = Stage::flat(&format!("{walls}\nnavigation = {{ {keys} }}"));
        assert_eq!(
            stage.path([45.0, 0.0, 50.0], [55.0, 0.0, 50.0]).length() < 11.0,
            fits,
            "{keys}"
        );
    }
}

#[test]
fn a_2_m_door_is_open_wherever_it_lies_on_the_grid() {
    for step in 0..60 {
        let (shift, heading) = (0.037 * f64::from(step), 7.5 * f64::from(step / 5));
        let (sin, cos) = heading.to_radians().sin_cos();
        let wall = |side: f64| {
            let (x, z) = (38.0 + shift - 11.0 * side * sin, 50.0 + shift + 11.0 * side * cos);
            format!(
                "{{ model = 'block', position = [{x}, 0, {z}], scale = [0.5, 3, 20], rotation = {heading} }}"
            )
        };
        let mut stage = Stage::flat(&format!("objects = [{}, {}]", wall(1.0), wall(-1.0)));
        let end =
            |side: f64| [38.0 + shift + 5.0 * side * cos, 0.0, 50.0 + shift + 5.0 * side * sin];
        let length = stage.path(end(-1.0), end(1.0)).length();
        assert!(length < 10.5, "{length} m at {heading}°, shifted by {shift}");
    }
}
