//! The sky by day and by night.

use rainshadow::glam::DVec3;
use rainshadow::{Camera, Output, TimeOfDay};

use crate::rig::{above, looking, luminance, plain_with};

const MIDDLE: DVec3 = DVec3::new(1000.0, 2.0, 1000.0);
/// From the radiance of #808080 to the lux on it.
const TO_LUX: f32 = std::f32::consts::PI / 0.216;

#[test]
fn sunlight_and_skylight_are_near_the_ies_averages() {
    for (elevation, direct, sky) in
        [(10.0, 38e3, 7.3e3), (30.0, 84e3, 11.8e3), (60.0, 100e3, 15.2e3)]
    {
        let sun = format!("sky.sun={{ elevation = {elevation}, azimuth = 90 }}");
        let mut rig = plain_with(&[&sun, "render.clouds=false", "render.fog=false"]);
        let lux = |rig: &mut crate::rig::Rig| {
            luminance(rig.still(&above(1000.0, 1000.0, 8.0), Output::Radiance).mean()) * TO_LUX
        };
        let both = lux(&mut rig);
        let _files = rig.edit_shader(
            "lighting/shadows.wgsl",
            "    let depth =",
            "if true { return 0.0; } let depth =",
        );
        let shaded = lux(&mut rig);
        let beam = (both - shaded) / f32::sin(f32::to_radians(elevation));
        assert!(
            (beam / direct - 1.0).abs() < 0.25 && (shaded / sky - 1.0).abs() < 0.25,
            "{beam} and {shaded} lux at {elevation}°"
        );
    }
}

#[test]
fn the_picture_is_finite_all_day_from_any_height() {
    let files = crate::rig::Files::new().heights([2, 2], |x, _| x as f32);
    let terrain = format!(
        "heightmap = 'heights.png'\nsize = 2000\nheight_range = [-420, -410]{}",
        crate::rig::GREY
    );
    let mut rig = crate::rig::Rig::on(crate::rig::device(), files.world(&terrain, &[]), [64, 36]);
    let weathers = ["clear", "cloudy", "thunderstorm", "fog", "blizzard"];
    for step in 0..48 * 3 {
        let altitude = [-400.0, -600.0, 2.0, 1400.0, 3000.0, 8080.0, 20_000.0][step % 7];
        rig.world.set_time(TimeOfDay::from_hours(step as f64 / 6.0));
        rig.world.set_weather(weathers[step % 5], Default::default()).unwrap();
        rig.view.set_output([Output::Radiance, Output::Lit][step / 3 % 2]);
        let light = [rig.world.sun().direction(), rig.world.moon().direction()][step % 2];
        let position = MIDDLE.with_y(altitude);
        let camera = Camera::look_at(position, position + light).with_fov(160.0);
        rig.step(&camera);
        rig.step(&camera);
        let picture = rig.picture(&camera);
        assert_eq!(
            picture.share(|pixel| pixel.is_finite() && pixel.min_element() >= 0.0),
            1.0,
            "step {step}"
        );
        assert!(picture.mean().y > 0.0, "step {step}");
    }
}

#[test]
fn the_moon_lights_the_night_by_its_phase_and_faces_the_sun() {
    // The moon was full on 3 January 2026, at first quarter on 26 January, and new on 18 January.
    let night = |date: &str, time: &str| {
        let place =
            ["sky.latitude=30", "sky.longitude=0", "sky.utc_offset=0", "render.clouds=false"];
        plain_with(
            &[&place[..], &[&format!("sky.date='{date}'"), &format!("sky.time='{time}'")]].concat(),
        )
    };
    let mut nights =
        [night("2026-01-03", "23:59"), night("2026-01-26", "20:00"), night("2026-01-18", "23:59")];
    let [full, half, new] = nights.each_mut().map(|rig| {
        luminance(rig.still(&above(1000.0, 1000.0, 8.0), Output::Radiance).mean()) * TO_LUX
    });
    assert!(
        (0.15..0.4).contains(&full)
            && (0.01..0.06).contains(&half)
            && (0.001..0.004).contains(&new),
        "{full}, {half} and {new} lux"
    );

    let rig = &mut nights[1];
    let (moon, sun) = (rig.world.moon().direction(), rig.world.sun().direction());
    let picture =
        rig.still(&Camera::look_at(MIDDLE, MIDDLE + moon).with_fov(1.0), Output::Radiance);
    let [towards, away] = [0.003, -0.003]
        .map(|side| picture.towards(MIDDLE + moon + sun.reject_from(moon).normalize() * side).y);
    assert!(towards > 10.0 * away, "{towards} and {away}");
}

#[test]
fn stars_turn_about_the_pole_and_clouds_hide_them() {
    let mut rig = plain_with(&[
        "sky.latitude=90",
        "sky.date='2026-01-18'",
        "sky.time='00:00'",
        "render.clouds=false",
    ]);
    let mut camera = Camera::look_at(MIDDLE, MIDDLE + DVec3::Y).with_fov(20.0);
    let before = rig.lit(&camera);
    rig.world.set_time(TimeOfDay::from_hours(1.0));
    let unturned = rig.lit(&camera).rms_difference(&before);
    camera.orientation =
        rainshadow::glam::DQuat::from_rotation_y(-15.041f64.to_radians()) * camera.orientation;
    let turned = rig.lit(&camera).rms_difference(&before);
    assert!(turned < 0.3 * unturned, "{turned} against {unturned}");

    let cloudy =
        plain_with(&["sky.latitude=90", "sky.date='2026-01-18'", "sky.weather='overcast'"])
            .lit(&camera);
    let stars = |picture: &crate::rig::Picture| {
        let mean = picture.mean().y;
        picture.share(|pixel| pixel.y > mean + 50.0)
    };
    assert!(stars(&before) > 0.0 && stars(&cloudy) == 0.0);
}

#[test]
fn fog_lies_low_and_can_be_turned_off() {
    let contrast = |altitude: f64, fog: &str| {
        let mut rig = plain_with(&["sky.weather='fog'", "render.clouds=false", fog]);
        let wall = rainshadow::Transform::at(1000.0, altitude, 800.0)
            .with_rotation(rainshadow::glam::DQuat::from_rotation_x(1.57))
            .with_scale(DVec3::splat(20.0));
        rig.world
            .add_object(rainshadow::Object::new(
                crate::objects::plain([0.0, 0.0, 0.0, 1.0], ""),
                wall,
            ))
            .unwrap();
        let picture = rig
            .still(&looking([1000.0, altitude, 1000.0], [1000.0, altitude, 0.0]), Output::Radiance);
        1.0 - picture.towards([1000.0, altitude + 5.0, 800.0]).y
            / picture.towards([1040.0, altitude + 5.0, 800.0]).y
    };
    let [low, high, off] =
        [(10.0, "render.fog=true"), (2000.0, "render.fog=true"), (10.0, "render.fog=false")]
            .map(|(y, fog)| contrast(y, fog));
    assert!(low < 0.1 && high > 0.7 && off > 0.7, "{low}, {high} and {off}");
}

#[test]
fn tables_are_rebuilt_only_when_their_inputs_change() {
    let (mut rig, camera) = (plain_with(&[]), looking([1000.0, 2.0, 1000.0], [0.0; 3]));
    rig.settle(&camera);
    rig.step(&looking([1010.0, 2.0, 1000.0], [0.0, 0.0, 300.0]));
    assert!(rig.passes().contains(&"lighting") && !rig.passes().contains(&"sky"));
    rig.world.set_time(TimeOfDay::from_hours(15.0));
    rig.step(&camera);
    assert!(rig.passes().contains(&"sky"));
}

#[test]
fn twilight_overhead_is_blue_and_not_purple() {
    for elevation in [0, -3, -5] {
        let sun = format!("sky.sun={{ elevation = {elevation}, azimuth = 270 }}");
        let up = looking([1000.0, 2.0, 1000.0], [1001.0, 500.0, 1000.0]);
        let sky = plain_with(&[&sun, "render.clouds=false"]).still(&up, Output::Radiance).mean();
        assert!(sky.x < sky.y && sky.y < sky.z, "{sky} at {elevation}°");
    }
}
