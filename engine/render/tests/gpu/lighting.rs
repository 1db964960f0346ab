//! Sunlight, skylight and shadows, against geometry and published figures.

use rainshadow::glam::{DQuat, DVec3, Vec3};
use rainshadow::{Object, Output, Transform};

use crate::objects::plain;
use crate::rig::{Files, GREY, Rig, above, adapter, device, hills, looking, luminance, plain_with};

/// A plain with a wall 20 m high along X = 200.
fn wall(overrides: &[&str]) -> Rig {
    let files = Files::new().heights([401, 401], |x, _| f32::from((200..=204).contains(&x)));
    let terrain = format!("heightmap = 'heights.png'\nsize = 400\nheight_range = [0, 20]{GREY}");
    Rig::new(
        files.world(
            &terrain,
            &[
                &["sky.sun={ elevation = 30, azimuth = 90 }", "render.shadows.resolution=2048"],
                overrides,
            ]
            .concat(),
        ),
    )
}

#[test]
fn a_wall_casts_a_shadow_as_long_as_the_sun_says() {
    let mut rig = wall(&[]);
    let tip = 200.0 - 20.0 / 30f64.to_radians().tan();
    for camera in [
        above(180.0, 200.0, 100.0),
        looking([160.0, 8.0, 230.0], [168.0, 0.0, 200.0]),
        looking([120.0, 90.0, 390.0], [170.0, 0.0, 200.0]),
    ] {
        let (mut lit, mut dark) = (0, 0);
        for ((origin, direction), shadow) in rig.still(&camera, Output::Shadow).rays() {
            // Light comes round the wall's ends.
            let hit = rig.world.terrain().raycast(origin, direction);
            let Some(hit) = hit.filter(|hit| (10.0..390.0).contains(&hit.position.z)) else {
                continue;
            };
            let (x, margin) =
                (hit.position.x, 1.5 + 0.03 * hit.position.distance(camera.position).min(300.0));
            if x < tip - margin {
                assert!(shadow.x > 0.95, "{} is in shadow", hit.position);
                lit += 1;
            } else if x > tip + margin && x < 190.0 {
                assert!(shadow.x < 0.05, "{} is lit", hit.position);
                dark += 1;
            }
        }
        assert!(lit > 500 && dark > 500, "{lit} lit, {dark} dark");
    }
}

/// With 16 bits the first cascade spans about 100 m towards the light. A default device has 32, and spans the world.
#[test]
fn a_caster_far_towards_the_light_shadows_the_nearest_ground() {
    let plain_device = pollster::block_on(adapter().request_device(&Default::default())).unwrap();
    let camera = looking([12.0, 1.7, 200.0], [10.0, 0.0, 200.0]);
    for gpu in [device(), &plain_device] {
        // The wall's shadow is 286 m long, and then 142 m.
        for (elevation, expected) in [(4, 0.0), (8, 1.0)] {
            let sun = format!("sky.sun={{ elevation = {elevation}, azimuth = 90 }}");
            let mut rig = Rig::on(gpu, wall(&[&sun]).world, [96, 54]);
            let light = rig.still(&camera, Output::Shadow).towards([10.0, 0.0, 200.0]).x;
            assert!((light - expected).abs() < 0.05, "{light} with the sun at {elevation}°");
        }
    }
}

#[test]
fn open_slopes_do_not_shadow_themselves() {
    let (files, terrain) = hills();
    let world = files.world(
        &format!("{terrain}{GREY}"),
        &["sky.sun={ elevation = 50, azimuth = 120 }", "render.shadows.resolution=1024"],
    );
    assert!(
        Rig::new(world)
            .still(&looking([20.0, 25.0, 180.0], [150.0, 0.0, 100.0]), Output::Shadow)
            .mean()
            .x
            > 0.999
    );
}

#[test]
fn level_ground_is_as_bright_as_the_ies_averages_say() {
    // The sun is at 30°, and #808080 reflects 0.216.
    let mut rig = wall(&[]);
    let to_lux = std::f32::consts::PI / 0.216;
    let [sunny, shaded] = [100.0, 185.0]
        .map(|x| luminance(rig.still(&above(x, 200.0, 8.0), Output::Radiance).mean()) * to_lux);
    let direct = rig.world.sun().illuminance(0.0) as f32 / 2.0;
    assert!(
        ((sunny - shaded) / direct - 1.0).abs() < 0.1,
        "{sunny} lux in the sun, {shaded} in shade, {direct} direct"
    );
    assert!((shaded / 11_800.0 - 1.0).abs() < 0.25, "{shaded} lux of skylight");
}

#[test]
fn a_mountain_shadows_its_valley_beyond_the_cascades() {
    let camera = looking([100.0, 60.0, 390.0], [180.0, 0.0, 100.0]);
    let [with, without] = [true, false].map(|far| {
        let mut rig = wall(&["render.shadows.distance=50", &format!("render.shadows.far={far}")]);
        rig.still(&camera, Output::Shadow).towards([182.0, 0.0, 150.0]).x
    });
    assert!(with < 0.05 && without > 0.95, "{with} and {without}");
}

#[test]
fn the_foot_of_a_wall_is_occluded_and_open_ground_is_not() {
    let camera = looking([190.0, 4.0, 200.0], [199.0, 0.0, 200.0]);
    let [with, without] = ["render.ao=true", "render.ao=false"]
        .map(|ao| wall(&[ao]).still(&camera, Output::Radiance));
    let share = |x: f64| with.towards([x, 0.0, 200.0]).y / without.towards([x, 0.0, 200.0]).y;
    assert!(share(198.9) < 0.85 && share(195.0) > 0.98, "{} and {}", share(198.9), share(195.0));
}

/// Each pixel is one material at one angle, under even light from all around.
const FURNACE: &str = "
    let surface = Surface(vec3f(1.0), pixel.x / view.size.x, vec3f(0.0, 1.0, 0.0), f32(u32(pixel.y) % 3u) / 2.0, 0.5, u32(pixel.x) % 4u);
    let n_dot_v = mix(0.05, 1.0, pixel.y / view.size.y);
    let to_eye = vec3f(sqrt(1.0 - n_dot_v * n_dot_v), n_dot_v, 0.0);
    // The halfway vector is drawn from a mix of a wide lobe and one as narrow as the material's.
    let alpha = max(surface.roughness * surface.roughness, 0.004);
    var sum = 0.0;
    for (var index = 0u; index < 2048u; index++) {
        let even = spiral_direction(index, 4096u);
        let width = select(alpha, 1.0, index % 2u == 1u);
        let halfway = normalize(vec3f(even.x, 0.0, even.z) / length(even.xz) * width * sqrt(1.0 / even.y - 1.0) + surface.normal);
        let spread = alpha / (1.0 + halfway.y * halfway.y * (alpha * alpha - 1.0));
        let chance = 0.5 * (spread * spread + 1.0) * halfway.y / (3.14159265 * 4.0 * abs(dot(halfway, to_eye)));
        let to_light = reflect(-to_eye, halfway);
        if to_light.y > 0.0 {
            sum += reflect_direct(surface, to_eye, n_dot_v, to_light).x / (chance * 2048.0);
        }
    }
    return vec4f(sum, (diffuse_albedo(surface, n_dot_v) + specular_albedo(surface, n_dot_v)).x, 0.0, 1.0);
}";

#[test]
fn a_white_furnace_gains_no_energy() {
    let mut rig = Rig::on(crate::rig::device(), crate::rig::flat(64.0), [32, 48]);
    let source =
        rainshadow_shaders::FILES.iter().find(|file| file.0 == "post/present.wgsl").unwrap().1;
    let imports = "#import rainshadow::common::math::{fullscreen_position, spiral_direction}
#import rainshadow::common::view::view
#import rainshadow::gbuffer::surface::Surface
#import rainshadow::lighting::brdf::{diffuse_albedo, reflect_direct, specular_albedo}
@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f { return fullscreen_position(index); }
@fragment fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {";
    let _files = rig.edit_shader("post/present.wgsl", source, &format!("{imports}{FURNACE}"));
    let reflected = rig.still(&above(30.0, 30.0, 10.0), Output::Lit);
    let most = reflected.pixels.iter().copied().fold(Vec3::ZERO, Vec3::max);
    // The sum's own error is about 1%.
    assert!(most.x < 1.015 && most.y <= 1.0001, "{most}");
    assert!(reflected.mean().x > 0.75 && reflected.mean().y > 0.8, "{}", reflected.mean());
}

#[test]
fn what_casts_into_no_map_still_has_a_contact_shadow() {
    let camera = looking([999.0, 0.8, 1001.2], [1000.0, 0.0, 1000.0]);
    let [with, without] = ["render.ao=true", "render.ao=false"].map(|ao| {
        let mut rig = plain_with(&[ao, "sky.sun={ elevation = 25, azimuth = 90 }"]);
        let upright = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
        let card = Transform::at(1000.0, 0.0, 1000.0).with_rotation(upright);
        let object = Object::new(plain([0.5; 4], ""), card.with_scale(DVec3::splat(0.15)));
        rig.world.add_object(object.casts_shadow(false)).unwrap();
        let picture = rig.still(&camera, Output::Radiance);
        [999.9, 999.2, 1000.4].map(|x| luminance(picture.towards([x, 0.0, 1000.0])))
    });
    let [behind, beyond, before] = [0, 1, 2].map(|place| with[place] / without[place]);
    assert!(behind < 0.65 && beyond > 0.97 && before > 0.95, "{behind}, {beyond}, {before}");
}
