//! Buoyancy against Archimedes, and against the water that is drawn.

use rainshadow_physics::PhysicsEvent;

use crate::bodies::crate_at;
use crate::solids::assert_near;
use crate::stage::{Stage, assert_close};

/// A pool so small that the wind raises no swell on it.
const POOL: &str = "[[water]]\ncentre = [50, 50]\nradius = 12\nlevel = 10\n";

#[test]
fn the_share_under_water_is_the_density_over_the_waters() {
    for (density, height) in [(30.0, 0.04), (250.0, 0.5), (500.0, 0.5), (900.0, 0.3)] {
        let raft = crate_at([50.0, 11.0, 50.0], &format!("density = {density}"));
        let mut stage = Stage::flat(&format!("{POOL}{raft}scale = [2, {height}, 2]"));
        let events = stage.run(15.0);
        let draught = stage.world.water_at(50.0, 50.0).unwrap().height - stage.position("crate").y
            + height / 2.0;
        assert_near(draught, height * density / 1000.0, 0.02);
        assert!(stage.velocity("crate").length() < 0.01);
        assert!(
            matches!(events[0], PhysicsEvent::Splash { position, .. } if (position.y - 10.0).abs() < 0.05)
        );
    }
}

#[test]
fn a_ball_floats_by_the_volume_of_its_cap_and_a_stone_sinks() {
    for depth in [0.3, 0.5, 0.8] {
        let density = 1000.0 * depth * depth * (3.0 - 2.0 * depth);
        let mut stage = Stage::flat(&format!(
            "{POOL}{}",
            crate_at([50.0, 11.0, 50.0], &format!("shape = 'sphere', density = {density}"))
        ));
        stage.run(20.0);
        assert_near(10.5 - stage.position("crate").y, depth, 0.02);
    }
    let mut stage =
        Stage::flat(&format!("{POOL}{}", crate_at([50.0, 11.0, 50.0], "density = 2600")));
    stage.run(10.0);
    assert!(stage.position("crate").y < 0.6 && stage.is_asleep("crate"));
}

#[test]
fn a_raft_rides_the_waves_that_are_drawn() {
    let sea = "[[water]]\nlevel = 30\n";
    let mut stage =
        Stage::flat(&format!("{sea}{}scale = [0.6, 0.2, 0.6]", crate_at([500.0, 30.0, 500.0], "")));
    stage.world.set_weather("thunderstorm", Default::default()).unwrap();
    stage.run(5.0);
    let (mut low, mut high) = (f64::MAX, f64::MIN);
    for _ in 0..600 {
        stage.tick();
        let at = stage.position("crate");
        assert_close(at.y, stage.world.water_at(at.x, at.z).unwrap().height, 0.1);
        (low, high) = (low.min(at.y), high.max(at.y));
    }
    assert!(high - low > 0.8, "{low} to {high}");
}

#[test]
fn a_river_carries_a_plank_at_its_own_speed() {
    let river = "[[rivers]]\npoints = [[20, 100], [400, 100]]\nwidth = 12\nflow = 1.5\ndepth = 2\ncarve = true\n";
    let text = format!(
        "format = 1\nterrain = {{ heightmap = 'flat', size = 500, layers = [{{}}] }}\n{river}{}scale = [2, 0.1, 0.3]",
        crate_at([60.0, 1.0, 100.0], "")
    );
    let mut stage = Stage::of(
        crate::stage::options()
            .heightmap("flat", [251; 2], vec![0.0; 251 * 251])
            .parse(&text, "")
            .unwrap(),
    );
    stage.run(20.0);
    let at = stage.position("crate");
    assert_near(stage.velocity("crate").x, stage.world.water_at(at.x, at.z).unwrap().flow.x, 0.02);
    assert!(at.x > 85.0);
}
