//! The sea's waves against their spectrum and against a direct sum, and the surf.

use std::f64::consts::TAU;
use std::time::Duration;

use rainshadow_world::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::views::water::{Cascade, SWELL_CASCADES, SeaState, TILE_TEXELS, WaterView};
use rainshadow_world::{OpenOptions, World};

use crate::{PLAIN, parse};

const LEVEL: f64 = 50.0;

fn sea(weather: &str, waves: f64) -> World {
    let water = format!("[[water]]\nlevel = {LEVEL}\nwaves = {waves}");
    parse(&format!("format = 1{PLAIN}{water}\n[sky]\nweather = '{weather}'")).unwrap()
}

/// Above the level, at 4,096 places that lie `spacing` apart.
fn heights(world: &World, corner: DVec2, spacing: f64) -> Vec<f64> {
    let place =
        |index: u32| corner + DVec2::new((index % 64).into(), (index / 64).into()) * spacing;
    let height = |place: DVec2| world.water_at(place.x, place.y).unwrap().height - LEVEL;
    (0..4096).map(place).map(height).collect()
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let count = a.len() as f64;
    let [mean_a, mean_b] = [a, b].map(|all| all.iter().sum::<f64>() / count);
    a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>() / count
}

/// 4√m₀, from the spectrum as it is published.
fn jonswap_height(peak: f64, alpha: f64, gamma: f64) -> f64 {
    let density = |frequency: f64| {
        let width = if frequency < peak { 0.07 } else { 0.09 };
        let sharpening = gamma.powf((-0.5 * ((frequency / peak - 1.0) / width).powi(2)).exp());
        alpha * 9.81 * 9.81 / frequency.powi(5)
            * (-1.25 * (peak / frequency).powi(4)).exp()
            * sharpening
    };
    4.0 * ((1..4000).map(|step| density(f64::from(step) * 0.005)).sum::<f64>() * 0.005).sqrt()
}

#[test]
fn the_significant_height_is_the_spectrums_to_10_percent() {
    for (weather, waves) in
        [("overcast", 1.0), ("thunderstorm", 1.0), ("thunderstorm", 0.3), ("windy", 1.0)]
    {
        let world = sea(weather, waves);
        let wind = world.weather().wind.length();
        let expected = if wind < 10.0 {
            // Fully developed: Pierson and Moskowitz.
            jonswap_height(0.877 * 9.81 / wind / waves.sqrt(), 0.0081, 1.0)
        } else {
            let fetch = 9.81 * 1e5 / (wind * wind);
            jonswap_height(22.0 * 9.81 / wind / fetch.cbrt(), 0.076 * fetch.powf(-0.22), 3.3)
        };
        let heights = heights(&world, DVec2::new(-3e4, 7e4), 41.3);
        let found = 4.0 * covariance(&heights, &heights).sqrt();
        println!("{weather}, waves = {waves}: {found:.3} m against {expected:.3}");
        assert!((found / expected - 1.0).abs() < 0.1, "{found} against {expected} in {weather}");
    }
}

#[test]
fn the_fft_gives_the_direct_sum_of_its_waves() {
    let mut world = sea("windy", 1.0);
    for seconds in [0.0, 3.7, 90_000.0] {
        world.advance(Duration::from_secs_f64(seconds), &[]).unwrap();
        let (wind, clock) = (world.weather().wind, world.clock().as_secs_f64());
        let state = SeaState::new(&WaterView::of(&world).bodies()[0], wind, clock);
        let mut waves = Vec::new();
        for cascade in (0..SWELL_CASCADES).map(Cascade) {
            let lowest = TAU / (cascade.texel() * TILE_TEXELS as f64);
            let modes = cascade
                .modes(wind, clock)
                .into_iter()
                .map(|mode| mode * state.deviations[cascade.0]);
            waves.extend(Cascade::counts().map(|count| count.as_dvec2() * lowest).zip(modes));
        }
        // Near the origin every cascade reads its tile with no offset.
        for rest in (0..40).map(|step| DVec2::from_angle(step.into()) * f64::from(step) / 6.0) {
            let moved = waves.iter().map(|(vector, mode)| {
                let turned = mode.as_dvec2().rotate(DVec2::from_angle(vector.dot(rest)));
                (vector.normalize_or_zero() * -turned.y).extend(turned.x).xzy()
            });
            let point = rest.extend(LEVEL).xzy() + moved.sum::<DVec3>();
            let error = world.water_at(point.x, point.z).unwrap().height - point.y;
            assert!(error.abs() < 0.02, "{error} m at {rest}");
        }
    }
}

#[test]
fn the_sea_does_not_repeat_with_its_tiles() {
    let world = sea("overcast", 1.0);
    let here = heights(&world, DVec2::ZERO, 23.7);
    for shift in [[192.0, 0.0], [0.0, 192.0], [192.0, 192.0], [192.0, -192.0], [768.0, 768.0]] {
        let there = heights(&world, shift.into(), 23.7);
        let correlation = covariance(&here, &there) / covariance(&here, &here);
        assert!(correlation < 0.4, "{correlation} at {shift:?}");
    }
}

#[test]
fn a_change_of_wind_neither_jolts_nor_swirls_the_sea() {
    let mut world = sea("mist", 1.0);
    world.advance(Duration::from_secs(500_000), &[]).unwrap();
    world.set_weather("windy", Duration::from_secs(20)).unwrap();
    let height = |world: &World| world.water_at(80_000.0, -60_000.0).unwrap().height;
    let (mut before, mut fastest) = (height(&world), 0f64);
    for _ in 0..1500 {
        world.advance(Duration::from_secs(1) / 60, &[]).unwrap();
        let now = height(&world);
        fastest = fastest.max(60.0 * (now - std::mem::replace(&mut before, now)).abs());
    }
    assert!((0.5..5.0).contains(&fastest), "{fastest} m/s");
}

#[test]
fn surf_runs_up_a_beach_whatever_the_wind_and_is_no_higher_than_the_depth_allows() {
    // It rises 4 m in each 100 to the west, and the wind blows from there. The shore is at X = 100.
    let beach = Vec::from_iter((0..101 * 101).map(|index| 20.0 - 0.16 * (index % 101) as f32));
    let text = "format = 1\nterrain = { heightmap = 'beach', size = 400, layers = [{}] }
water = [{ level = 16 }]\nsky.weather = 'thunderstorm'";
    let mut world = OpenOptions::new().heightmap("beach", [101; 2], beach).parse(text, "").unwrap();
    let (places, mut series) = ([98.0, 110.0, 112.0, 130.0], [(); 4].map(|()| Vec::new()));
    for _ in 0..650 {
        world.advance(Duration::from_millis(100), &[]).unwrap();
        for (x, series) in places.into_iter().zip(&mut series) {
            series.push(world.water_at(x, 200.0).map_or(f64::NAN, |water| water.height));
        }
    }
    let [sand, inner, outer, deeper] = &series;
    let wet = sand.iter().filter(|height| height.is_finite()).count();
    assert!((10..325).contains(&wet), "the sand is wet {wet} times");
    let range = |series: &[f64]| {
        series.iter().copied().fold(f64::MIN, f64::max)
            - series.iter().copied().fold(f64::MAX, f64::min)
    };
    assert!(
        (0.3..0.8).contains(&range(inner)) && range(deeper) > 1.3 * range(inner),
        "{} and {}",
        range(inner),
        range(deeper)
    );
    // What passes the outer place comes to the inner one later.
    assert!(
        covariance(&outer[..642], &inner[8..])
            > 1.5 * covariance(&outer[8..], &inner[..642]).max(0.0)
    );
}
