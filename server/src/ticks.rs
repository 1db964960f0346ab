//! Running a world for a set time, and the `tick_ms` of reports.

use std::time::Duration;

use rainshadow_navigation::NavigationStats;
use rainshadow_physics::PhysicsStats;
use rainshadow_sim::{AgentStats, SimEvent, Simulation, TickTimes};
use rainshadow_world::World;
use rainshadow_world::glam::DVec3;
use serde_json::{Map, Value, json};

use crate::{Result, console};

pub const RATE: f64 = 60.0;
/// Fewer ticks are over too soon for a progress bar.
const TICKS_PER_REPORT: u64 = 3600;

/// Runs the whole number of ticks that is nearest to `span`, and shows `after_tick` what each gave.
pub fn run_for(
    simulation: &mut Simulation,
    world: &mut World,
    span: Duration,
    viewers: &[DVec3],
    mut after_tick: impl FnMut(&[SimEvent], &[TickTimes]),
) -> Result<()> {
    let count = (span.as_secs_f64() * RATE).round() as u64;
    for tick in 1..=count {
        let events = simulation.tick(world, viewers)?;
        after_tick(&events, simulation.tick_times());
        if count > TICKS_PER_REPORT && (tick % TICKS_PER_REPORT == 0 || tick == count) {
            console::progress("simulating", tick as f32 / count as f32);
        }
    }
    Ok(())
}

/// In milliseconds, by nearest rank. Of no times it is 0.
pub fn percentile(times: impl Iterator<Item = Duration>, percent: usize) -> f64 {
    let mut times: Vec<_> = times.collect();
    times.sort_unstable();
    let rank = (times.len() * percent).div_ceil(100);
    rank.checked_sub(1).map_or(0.0, |place| times[place].as_nanos() as f64 / 1e6)
}

/// Adds `tick_ms`, `stages_ms`, `physics`, `navigation` and `agents` to a report.
pub fn add_to(report: &mut Value, simulation: &Simulation, ticks: &[TickTimes]) {
    let total = |percent| percentile(ticks.iter().map(TickTimes::total), percent);
    let stage = |(place, (name, _)): (usize, (&str, _))| {
        let times = ticks.iter().filter_map(|tick| Some(tick.stages().nth(place)?.1));
        (name.to_owned(), percentile(times, 50).into())
    };
    let stages: Map<_, _> = TickTimes::default().stages().enumerate().map(stage).collect();
    report["tick_ms"] =
        json!({ "p50": total(50), "p99": total(99), "max": total(100), "stages_ms": stages });
    report["stages_ms"] = stages.into();
    let PhysicsStats { bodies, awake, breaks, breaks_per_step_max, .. } =
        simulation.physics().stats();
    report["physics"] = json!({ "bodies": bodies, "awake": awake, "breaks": breaks, "breaks_per_step_max": breaks_per_step_max });
    let NavigationStats { tiles_built, bytes_peak, bytes_budget, .. } =
        simulation.navigation().stats();
    let AgentStats { agents, awake, overlap_max, .. } = simulation.agents().stats();
    report["navigation"] = json!({ "tiles_built": tiles_built, "bytes_peak": bytes_peak, "bytes_budget": bytes_budget, "overlap_max": overlap_max });
    report["agents"] = json!({ "count": agents, "awake": awake });
}
