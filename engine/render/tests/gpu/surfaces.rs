//! GTAO, rough reflections and parallax, against geometry.

use rainshadow::Output;
use rainshadow::glam::{DVec3, Vec3};

use crate::path_traced::{MIDDLE, block, view_from};
use crate::rig::{Files, Rig, luminance, plain_with};

#[test]
fn a_wall_hides_the_segment_of_the_sky_that_lies_within_reach() {
    let mut rig = plain_with(&["render.clouds=false"]);
    rig.world.add_object(block([-50.0, -1.0, -1.0], [50.0, 9.0, 0.0], 128)).unwrap();
    let lit = "lit = shade_occluded(surface, position, direction, around, noise);";
    let shown = "return vec4f(vec3f(around.ambient, around.bent_normal.z + 1.0, 0.0) * view.pre_exposure, 1.0);";
    let _files = rig.edit_shader("lighting/deferred.wgsl", lit, shown);
    let picture = rig.still(&view_from([0.0, 3.0, 3.0], [0.0; 3]), Output::Radiance);
    let along = |z: f64| {
        let at = |x: i32| picture.towards(MIDDLE + DVec3::new(0.1 * f64::from(x), 0.0, z));
        (-5..5).map(at).sum::<Vec3>() / 10.0
    };
    let (foot, open) = (along(0.1), along(2.0));
    // The samples reach some 45 cm here. By Nusselt's analogue, what they hide is a segment of the unit disc.
    let chord = 0.1f32 / 0.45;
    let expected =
        1.0 - (chord.acos() - chord * (1.0 - chord * chord).sqrt()) / std::f32::consts::PI;
    assert!((foot.x - expected).abs() < 0.07 && foot.y > 1.15, "{foot}, not {expected}");
    assert!(open.x > 0.98 && (open.y - 1.0).abs() < 0.02, "{open}");
}

#[test]
fn a_rough_floor_draws_a_glow_out_into_a_streak() {
    let camera = view_from([0.0, 1.5, 10.0], [0.0; 3]);
    // How many pixels of the floor are red, down the picture's middle and across the mirror image.
    let extent = |roughness: f32, is_on: bool| {
        let terrain =
            format!("size = 2000\n[[terrain.layers]]\nalbedo = '#000'\nroughness = {roughness}");
        let setting = format!("render.rough_reflections={is_on}");
        let mut rig = Rig::new(
            Files::new().world(&terrain, &[&setting, "sky.time='00:00'", "render.ao=false"]),
        );
        rig.world.add_object(block([-9.0, 0.0, -1.0], [9.0, 9.0, 0.0], 0)).unwrap();
        rig.world
            .add_object(block([-0.4, 0.8, 0.0], [0.4, 1.2, 0.02], 0).emission(Vec3::X * 10.0))
            .unwrap();
        let picture = rig.still(&camera, Output::Radiance);
        let is_red = |x: usize, y: usize| picture.pixels[y * 256 + x].x > 0.03;
        let down = (73..144).filter(|y| is_red(128, *y)).count();
        [down, (0..256).filter(|x| is_red(*x, 84)).count()]
    };
    let (mirror, rough) = (extent(0.0, true), extent(0.32, true));
    assert!(rough[0] > 2 * mirror[0] && rough[1] < 2 * mirror[1], "{rough:?} against {mirror:?}");
    assert_eq!(extent(0.32, false), [0, 0]);
}

#[test]
fn raised_ground_is_seen_farther_off_by_its_height_over_the_slope_of_the_ray() {
    let files = Files::new().image("stripe.png", [64, 64], |_, y| [255 * u8::from(y < 32); 4]);
    let camera = view_from([0.0, 1.0, 1.0], [0.0; 3]).with_fov(20.0);
    // A white decal marks a spot on level ground of one relief.
    let edge = |height: f32| {
        let terrain =
            format!("size = 2000\n[[terrain.layers]]\nalbedo = '#000'\nheight = {height}");
        let decal = format!(
            "decals=[{{ albedo = 'stripe.png', height = {height}, position = [1000, 1000], size = 2 }}]"
        );
        let picture = Rig::new(files.world(&terrain, &[&decal])).still(&camera, Output::Albedo);
        let is_white = |step: &i32| {
            luminance(picture.towards(MIDDLE + DVec3::Z * 0.002 * f64::from(*step))) > 0.5
        };
        0.002 * (-40..40).filter(is_white).count() as f64
    };
    // At 45°, 5 cm of relief are 5 cm along the ground. Limiting the slide takes a fifth of that.
    let shift = edge(0.0) - edge(1.0);
    assert!((0.035..0.055).contains(&shift), "{shift}");
}
