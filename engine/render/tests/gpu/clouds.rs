//! Clouds, against a march that takes no short cuts.

use rainshadow::glam::{DQuat, DVec3, Vec3};
use rainshadow::{Camera, Output};

use crate::rig::{Files, GREY, Rig, above, device, looking, plain_with};

const CLOUDY: &str = "sky.weather='cloudy'";

fn skyward() -> Camera {
    looking([1000.0, 2.0, 1000.0], [1000.0, 500.0, 0.0])
}

#[test]
fn each_weather_covers_the_sky_as_its_name_says() {
    let camera = looking([1000.0, 2.0, 1000.0], [1000.0, 1000.0, 999.0]).with_fov(110.0);
    let mut rig = plain_with(&[]);
    let [clear, cloudy, overcast] = ["clear", "cloudy", "overcast"].map(|name| {
        rig.world.set_weather(name, Default::default()).unwrap();
        rig.still(&camera, Output::CloudOpacity)
    });
    assert!(
        clear.mean().x < 0.15 && overcast.mean().x > 0.9,
        "{} and {}",
        clear.mean(),
        overcast.mean()
    );
    let [solid, gaps] = [cloudy.share(|pixel| pixel.x > 0.9), cloudy.share(|pixel| pixel.x < 0.1)];
    assert!(solid > 0.1 && gaps > 0.1, "{solid} solid and {gaps} gaps");
}

#[test]
fn an_overcast_sky_has_no_hole_anywhere() {
    let mut rig = plain_with(&["sky.weather='overcast'"]);
    let from_above = looking([1000.0, 30_000.0, 1000.0], [1000.0, 0.0, 999.0]).with_fov(70.0);
    assert_eq!(rig.still(&from_above, Output::CloudOpacity).share(|opacity| opacity.x > 0.9), 1.0);
}

#[test]
fn skipping_empty_space_does_not_change_the_picture() {
    let mut rig = plain_with(&[CLOUDY]);
    let skipping = rig.lit(&skyward());
    let _files = rig.edit_shader(
        "clouds/march.wgsl",
        "SKIPS_EMPTY_SPACE: bool = true",
        "SKIPS_EMPTY_SPACE: bool = false",
    );
    let psnr = rig.lit(&skyward()).psnr(&skipping);
    assert!(psnr > 55.0, "{psnr} dB");
}

#[test]
fn clouds_rebuilt_over_time_match_a_full_march_even_in_a_fast_turn() {
    let rig = |more: &[&str]| {
        let world = Files::new()
            .world(&format!("size = 2000{GREY}"), &[&[CLOUDY, "render.taa=false"], more].concat());
        Rig::on(device(), world, [640, 360])
    };
    let (mut live, mut reference) =
        (rig(&[]), rig(&["render.cloud_pixel=1", "render.cloud_steps=640"]));
    let mut camera = skyward();
    for (degrees_a_frame, frames) in [(0.1f64, 24), (5.0, 8)] {
        for _ in 0..frames {
            camera.orientation =
                DQuat::from_rotation_y(degrees_a_frame.to_radians()) * camera.orientation;
            live.step(&camera);
        }
        reference.world.restore_weather(&live.world.save_weather()).unwrap();
        let psnr = live.picture(&camera).encoded().psnr(&reference.lit(&camera));
        println!("{psnr:.1} dB at {degrees_a_frame}° a frame");
        assert!(psnr > 32.5, "{psnr} dB at {degrees_a_frame}° a frame");
    }
}

#[test]
fn a_ridge_has_no_halo_and_a_peak_is_lost_in_the_deck() {
    let files = Files::new()
        .heights([65, 65], |x, y| 1.0 - (x as f32 - 32.0).hypot(y as f32 - 32.0).min(30.0) / 30.0);
    let terrain = format!("heightmap = 'heights.png'\nsize = 4000\nheight_range = [0, 2000]{GREY}");
    let mut rig = Rig::new(files.world(&terrain, &["sky.weather='overcast'"]));
    let camera = looking([2000.0, 300.0, 5000.0], [2000.0, 1300.0, 2000.0]);
    let (heights, opacity) =
        (rig.still(&camera, Output::Height), rig.still(&camera, Output::CloudOpacity));
    let mut counts = [0; 3];
    for (((_, direction), height), opacity) in heights.rays().zip(&opacity.pixels) {
        let cases = [
            (height.x < 1250.0, 0.0),
            (height.x > 1800.0, 1.0),
            (height.x.is_nan() && direction.y > 0.05, 1.0),
        ];
        for (count, (_, expected)) in
            counts.iter_mut().zip(cases).filter(|(_, (applies, _))| *applies)
        {
            assert!(
                (opacity.x - expected).abs() < 0.1,
                "{} at a height of {}",
                opacity.x,
                height.x
            );
            *count += 1;
        }
    }
    assert!(counts.iter().all(|count| *count > 3), "{counts:?}");

    let from_above = looking([2000.0, 5000.0, 8000.0], [2000.0, 1700.0, 2000.0]).with_fov(12.0);
    let (heights, opacity) =
        (rig.still(&from_above, Output::Height), rig.still(&from_above, Output::CloudOpacity));
    assert!(
        heights
            .pixels
            .iter()
            .zip(&opacity.pixels)
            .all(|(height, opacity)| height.x > 1600.0 || opacity.x > 0.9)
    );
}

#[test]
fn shadows_lie_under_the_clouds_and_move_with_the_wind() {
    let world = Files::new().world(
        &format!("size = 12000{GREY}"),
        &[CLOUDY, "sky.sun={ elevation = 90, azimuth = 0 }"],
    );
    let (mut rig, map) = (Rig::new(world), above(6000.0, 6000.0, 11_000.0));
    let shadow = rig.still(&map, Output::Shadow);
    assert!(shadow.share(|pixel| pixel.x < 0.1) > 0.1 && shadow.share(|pixel| pixel.x > 0.9) > 0.1);
    let extremes = [f32::total_cmp, |a: &f32, b: &f32| b.total_cmp(a)];
    for (order, opacity) in extremes.into_iter().zip([1.0, 0.0]) {
        let (place, _) = shadow.shrunk(8).places().min_by(|a, b| order(&a.1.x, &b.1.x)).unwrap();
        let foot = DVec3::new(place.x, 2.0, place.y);
        let overhead = rig
            .still(&Camera::look_at(foot, foot + DVec3::Y).with_fov(2.0), Output::CloudOpacity)
            .mean()
            .x;
        assert!((overhead - opacity).abs() < 0.4, "{overhead} over {place}");
    }

    let blown = rig.world.weather().wind * 2.5 * 30.0;
    rig.world.advance(std::time::Duration::from_secs(30), &[]).unwrap();
    let [in_place, downwind] = [map, above(6000.0 + blown.x, 6000.0 + blown.y, 11_000.0)]
        .map(|camera| rig.still(&camera, Output::Shadow).rms_difference(&shadow));
    assert!(downwind > 0.0 && downwind < 0.4 * in_place, "{downwind} against {in_place}");

    rig.world.set_weather("overcast", Default::default()).unwrap();
    assert!(rig.still(&map, Output::Shadow).mean().x < 0.15);
}

#[test]
fn they_take_under_6_mb_at_1080p() {
    let world =
        Files::new().world(&format!("size = 8{GREY}"), &[CLOUDY, "render.vt.enabled=false"]);
    let bytes = Rig::on(device(), world, [1920, 1080])
        .frame(&looking([100.0, 9.0, 0.0], [101.0, 0.0, 0.0]))
        .cloud_bytes;
    println!("{:.2} MiB", bytes as f64 / f64::from(1 << 20));
    assert!((2_000_000..5_600_000).contains(&bytes), "{bytes}");
}

#[test]
fn a_cloud_against_a_burning_sky_has_no_dark_outline() {
    let camera = looking([1000.0, 2.0, 1000.0], [0.0, 150.0, 1000.0]);
    // The pixels that are far darker than those on both sides of them.
    let specks = |floor: &str| {
        let sun = "sky.sun={ elevation = -0.5, azimuth = 270 }";
        let mut rig = plain_with(&[CLOUDY, sun]);
        let _files = rig.edit_shader("common/resample.wgsl", "0.7 * nearest", floor);
        let sky = rig.still(&camera, Output::Radiance).pixels;
        let is_speck = |row: &&[Vec3]| row[2].x < 0.4 * row[0].x.min(row[4].x);
        sky[..sky.len() / 2].windows(5).filter(is_speck).count()
    };
    let [held, ringing] = ["0.7 * nearest", "vec4f(0.0)"].map(specks);
    assert!(4 * held < ringing, "{held} against {ringing}");
}
