//! Exposure indoors, local tone mapping and the weather's grade, on pictures that a shader paints.

use std::time::Duration;

use rainshadow::glam::Vec3;
use rainshadow::{Camera, Output, TimeOfDay};

use crate::film::{change, studio};
use crate::rig::{Files, Picture, Rig, SIZE, looking, luminance};

/// A room with a doorway seven stops brighter in its middle. Both have stripes of half a stop. The
/// camera's height slides the doorway along.
const DOORWAY: &str = "let uv = position.xy / view.size;
    let is_outside = all(abs(uv - vec2f(0.5 + (view.altitude - 50.0), 0.5)) < vec2f(0.125, 0.3));
    let stops = select(-9.5, -2.5, is_outside) + 0.5 * f32(u32(position.y) / 4u % 2u);
    return vec4f(vec3f(exp2(stops) * sky_light.mood / sky_light.adaptation), 1.0);";

/// `body` gives each pixel's light.
fn paint(rig: &mut Rig, body: &str) -> Files {
    const FILE: &str = "lighting/deferred.wgsl";
    let original = rainshadow::shaders::files().find(|(name, _)| *name == FILE).unwrap().1;
    let shader = format!(
        "#import rainshadow::atmosphere::sky::sky_light
#import rainshadow::common::math::fullscreen_position
#import rainshadow::common::view::view
@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {{ return fullscreen_position(index); }}
@fragment fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {{ {body} }}"
    );
    rig.edit_shader(FILE, original, &shader)
}

fn camera(slide: f64) -> Camera {
    looking([100.0, 50.0 + slide, 100.0], [100.0, 50.0 + slide, 0.0])
}

fn at(picture: &Picture, x: u32, y: u32) -> f32 {
    picture.pixels[(y * SIZE[0] + x) as usize].y
}

#[test]
fn both_sides_of_a_doorway_read_with_no_halo_or_flicker_but_night_stays_dark() {
    let overrides =
        ["render.taa=false", "render.grade=false", "render.exposure='auto'", "sky.time='12:00'"];
    let mut rig = studio(SIZE, &overrides);
    let _files = paint(&mut rig, DOORWAY);
    let local = rig.lit(&camera(0.0));
    let [room, outside] = [at(&local, 10, 72), at(&local, 128, 72)];
    let stripes = |picture: &Picture, x| at(picture, x, 76) - at(picture, x, 72);
    // The doorway spans columns 96 to 159.
    let haloes = [at(&local, 95, 72) - room, at(&local, 96, 72) - outside];
    println!("{room} and {outside}, with haloes of {haloes:?}");
    assert!(room > 25.0 && (150.0..215.0).contains(&outside), "{room} and {outside}");
    assert!(haloes.iter().all(|halo| halo.abs() < 3.0), "{haloes:?}");

    let mut last = [room, outside];
    for step in 1..=16 {
        rig.step(&camera(f64::from(step) / 256.0));
        let picture = rig.picture(&camera(0.0)).encoded();
        let now = [at(&picture, 80, 72), at(&picture, 128, 72)];
        assert!(
            step == 1 || (now[0] - last[0]).abs().max((now[1] - last[1]).abs()) < 0.5,
            "{now:?} after {last:?}"
        );
        last = now;
    }

    change(&mut rig, |settings| settings.local_tone_map = 0.0);
    let global = rig.lit(&camera(0.0));
    assert!(at(&global, 10, 72) < 0.75 * room && at(&global, 128, 72) > outside + 15.0);
    assert!([10, 128].iter().all(|x| stripes(&local, *x) > stripes(&global, *x)));

    change(&mut rig, |settings| settings.local_tone_map = 0.5);
    rig.world.set_time(TimeOfDay::from_hours(0.0));
    assert!(at(&rig.lit(&camera(0.0)), 10, 72) < 0.25 * room);
}

#[test]
fn a_weathers_grade_tints_and_drains_the_picture_unless_it_is_off() {
    let mut rig =
        studio([64, 4], &["render.taa=false", "render.local_tone_map=0", "sky.time='12:00'"]);
    // From deep shade to a highlight: grey above, and red below.
    let ramp = "return vec4f(select(vec3f(1.0), vec3f(1.0, 0.3, 0.3), position.y > 2.0) * exp2(position.x / 8.0 - 7.0) / sky_light.adaptation, 1.0);";
    let files = paint(&mut rig, ramp);
    let graded = |rig: &mut Rig, keys: &str| {
        std::fs::write(files.path("look.toml"), format!("format = 1\n[day]\n{keys}")).unwrap();
        rig.world.load_weather(files.path("look.toml")).unwrap();
        rig.world.set_weather("look", Duration::ZERO).unwrap();
        let pixels = rig.still(&camera(0.0), Output::Lit).pixels;
        [4, 56, 3 * 64 + 32].map(|index| pixels[index])
    };
    let [shade, light, red] = graded(&mut rig, "");
    let is_grey = |colour: Vec3| colour.min_element() > 0.99 * colour.max_element();
    assert!(is_grey(shade) && is_grey(light) && red.x > 2.0 * red.y);

    let split = graded(&mut rig, "shadow_tint = [1, 1, 1.5]\nhighlight_tint = [1.5, 1, 1]");
    assert!(split[0].z > 1.5 * split[0].x && split[1].x > 1.05 * split[1].z, "{split:?}");
    let steep = graded(&mut rig, "contrast = 1.3");
    assert!(steep[0].y < 0.5 * shade.y && steep[1].y > light.y, "{steep:?}");
    let drained = graded(&mut rig, "saturation = [[0, 1], [11, 0], [13, 0]]")[2];
    assert!(is_grey(drained) && (drained.y / luminance(red) - 1.0).abs() < 0.2, "{drained}");

    assert!(graded(&mut rig, "tint = [1, 0.5, 1]").iter().all(|colour| colour.y < colour.z));
    change(&mut rig, |settings| settings.grade = false);
    assert_eq!(graded(&mut rig, "tint = [1, 0.5, 1]"), [shade, light, red]);
}
