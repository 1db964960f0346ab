//! Tests that need every property, or the bolt's shape. Those of the public API are in `tests/`.

use std::time::Duration;

use glam::DVec3;

use super::bolt;
use super::conditions::{Conditions, PROPERTIES};
use crate::views::environment::EnvironmentView;
use crate::{OpenOptions, World};

const STEP: Duration = Duration::from_millis(100);
const TRANSITION: Duration = Duration::from_secs(20);

fn plain() -> World {
    OpenOptions::new().parse("format = 1\nsky.time_scale = 60\n[[terrain.layers]]", ".").unwrap()
}

#[test]
fn no_property_jumps_between_any_two_weathers_even_when_a_change_is_interrupted() {
    let mut world = plain();
    let names: Vec<_> = world.weathers().map(str::to_owned).collect();
    assert_eq!(names.len(), 15);
    let mut spans = [0f32; _];
    for (weather, hour) in (0..15).flat_map(|weather| (0..24).map(move |hour| (weather, hour))) {
        let values =
            world.weather.climate.catalogue.resolved(weather).developed(hour.into()).values();
        spans = std::array::from_fn(|place| values[place].abs().max(spans[place]));
    }
    let limits = Conditions::from_values(spans).values().map(|span| 0.025 * span);
    for (from, to) in names.iter().flat_map(|from| names.iter().map(move |to| (from, to))) {
        world.set_weather(from, Duration::ZERO).unwrap();
        for (name, steps) in [(to, 90), (from, 30), (to, 260)] {
            let mut before = EnvironmentView::of(&world).conditions().values();
            world.set_weather(name, TRANSITION).unwrap();
            for _ in 0..steps {
                world.advance(STEP, &[]).unwrap();
                let now = EnvironmentView::of(&world).conditions().values();
                for (property, place) in
                    PROPERTIES.iter().flat_map(|p| p.places().map(move |at| (p, at)))
                {
                    let jump = (now[place] - before[place]).abs();
                    assert!(
                        jump <= limits[place],
                        "{} jumps by {jump} from {from} to {to}",
                        property.name
                    );
                }
                before = now;
            }
        }
    }
}

fn peaks(brightness: &[f32]) -> usize {
    brightness.windows(3).filter(|three| three[0] < three[1] && three[1] >= three[2]).count()
}

#[test]
fn a_leader_branches_on_its_way_down_and_strokes_then_flicker_unless_damped() {
    let (mut world, foot) = (plain(), DVec3::new(100.0, 0.0, 100.0));
    world.strike_lightning(foot).unwrap();
    let (mut sharp, mut damped) = (Vec::new(), Vec::new());
    for _ in 0..150 {
        world.advance(Duration::from_millis(10), &[]).unwrap();
        sharp.extend(EnvironmentView::of(&world).flash(1.0));
        damped.extend(EnvironmentView::of(&world).flash(0.0).map(|flash| flash.brightness));
    }
    assert!(sharp[0].leader < 0.2 && sharp[0].brightness < 0.1 && sharp[20].leader == 1.0);
    assert!(peaks(&Vec::from_iter(sharp.iter().map(|flash| flash.brightness))) >= 3);
    assert!(sharp[30..].iter().all(|flash| flash.branches < 0.02));
    assert!(peaks(&damped) == 1 && damped.iter().all(|brightness| *brightness < 0.15));

    let (main, branches): (Vec<_>, Vec<_>) =
        bolt(&sharp[0].strike).into_iter().partition(|segment| segment.strength == 1.0);
    assert!(main.windows(2).all(|pair| pair[0].to == pair[1].from));
    assert!(main[0].from.y > 1000.0 && main[main.len() - 1].to == glam::Vec3::ZERO);
    assert!(branches.len() > 50 && branches.iter().all(|segment| segment.to.y > 0.0));
}
