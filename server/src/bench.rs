//! `rainshadow bench-server`: a game server under load. Every figure of its report is measured.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rainshadow_core::fs::{OutputFile, check_outputs};
use rainshadow_net::game::ServerStats;
use rainshadow_net::game::bench::{self, BenchOutcome, BenchPlan, NetworkConditions};
use serde_json::{Value, json};

use crate::cli::BenchServerArguments;
use crate::ticks::{self, RATE, percentile};
use crate::{Result, address, console};

pub fn run(arguments: &BenchServerArguments) -> Result<()> {
    ctrlc::set_handler(|| crate::abandon())?;
    let (served, file) =
        (&arguments.served, arguments.report.as_deref().map(OutputFile::check).transpose()?);
    crate::use_threads(served.threads)?;
    let open = || address::open_with(served.world.as_deref(), &served.set, console::open_options());
    let mut world = open()?;
    let plan = BenchPlan {
        clients: arguments.clients as usize,
        ticks: ((arguments.seconds.as_secs_f64() * RATE).round() as u32).max(1),
        conditions: NetworkConditions {
            round_trip: Duration::from_secs_f64(arguments.rtt / 1e3),
            loss: arguments.loss,
        },
        recordings: arguments.record.as_deref().map(|own| [own.into(), of_client(own)]),
    };
    check_outputs(
        arguments.report.iter().chain(plan.recordings.iter().flatten()).cloned(),
        world.files(),
    )?;
    let showing = arguments.showing.min(arguments.clients);
    let (outcome, server) =
        bench::run(&mut world, (0..showing).map(|_| open()).collect::<Result<_>>()?, &plan)?;
    address::check_downloads()?;

    let mut report = json!({ "ticks": plan.ticks, "threads": rayon::current_num_threads() });
    ticks::add_to(
        &mut report,
        server.simulation(),
        &Vec::from_iter(outcome.ticks.iter().map(|(_, stages, _)| *stages)),
    );
    add_times(&mut report, &outcome);
    report["network"] = network(&outcome, &plan, showing);
    address::add_to(&mut report);
    let text = format!("{report:#}\n");
    file.iter().try_for_each(|file| file.write(text.as_bytes()))?;
    crate::print_result(&text)
}

fn of_client(recording: &Path) -> PathBuf {
    let mut name = recording.file_stem().unwrap_or_default().to_owned();
    name.push("-client");
    recording.with_file_name(name).with_added_extension(recording.extension().unwrap_or_default())
}

fn stage(outcome: &BenchOutcome, time: fn(&ServerStats) -> Duration, percent: usize) -> f64 {
    percentile(outcome.ticks.iter().map(|(.., stats)| time(stats)), percent)
}

/// A server's tick is the simulation's and three more stages.
fn add_times(report: &mut Value, outcome: &BenchOutcome) {
    let whole = |percent| percentile(outcome.ticks.iter().map(|(time, ..)| *time), percent);
    report["stages_ms"]["players"] = stage(outcome, |own| own.player_time, 50).into();
    report["stages_ms"]["replication"] = stage(outcome, |own| own.replicate_time, 50).into();
    report["stages_ms"]["send"] = stage(outcome, |own| own.send_time, 50).into();
    report["tick_ms"] = json!({ "p50": whole(50), "p99": whole(99), "max": whole(100), "stages_ms": report["stages_ms"] });
}

fn network(outcome: &BenchOutcome, plan: &BenchPlan, showing: u32) -> Value {
    let error = |percent: usize| {
        let rank = (outcome.errors.len() * percent).div_ceil(100).checked_sub(1);
        rank.map_or(0.0, |place| (f64::from(outcome.errors[place]) * 1e6).round() / 1e6)
    };
    let mut movers = Vec::from_iter(outcome.ticks.iter().map(|(.., stats)| stats.movers));
    movers.sort_unstable();
    let client_seconds = plan.clients as f64 * f64::from(plan.ticks) / RATE;
    json!({
        "clients": plan.clients,
        "showing": showing,
        "things": outcome.ticks.last().map(|(.., stats)| stats.things),
        "moving": movers[movers.len() / 2],
        "replicate_ms": stage(outcome, |own| own.replicate_time, 50),
        "replicate_ms_p99": stage(outcome, |own| own.replicate_time, 99),
        "kbit_per_client": outcome.bytes_sent as f64 * 8e-3 / client_seconds,
        "error_m": { "p50": error(50), "p99": error(99), "max": error(100), "samples": outcome.errors.len(), "missing": outcome.missing },
        "breaks": outcome.breaks,
        "breaks_on_time": 1.0 - outcome.late_breaks as f64 / outcome.breaks.max(1) as f64,
        "snaps": outcome.snaps,
        "corrections": outcome.corrections,
        "disagreements": outcome.disagreements,
    })
}
