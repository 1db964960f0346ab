//! `rainshadow path`: the way between two places.

use rainshadow::World;
use rainshadow::glam::DVec3;
use rainshadow_core::error::check_range;
use rainshadow_core::geometry::COORDINATES;
use rainshadow_navigation::{Navigation, PathOutcome};
use serde_json::json;

use crate::Result;
use crate::cli::PathArguments;

pub fn run(arguments: &PathArguments) -> Result<()> {
    for (option, point) in [("--from", arguments.from), ("--to", arguments.to)] {
        point
            .to_array()
            .into_iter()
            .try_for_each(|value| check_range(option, value, COORDINATES))?;
    }
    let world = crate::scene::open_world(arguments.world.as_deref(), &arguments.set, None)?;
    let ground = |at: DVec3| {
        if arguments.above_ground { world.terrain().height_at(at.x, at.z) } else { 0.0 }
    };
    let [from, to] = [arguments.from, arguments.to].map(|at| at + DVec3::Y * ground(at));
    let mut navigation = Navigation::new(&world);
    let path = navigation.find_path(&world, from, to)?;
    crate::address::check_downloads()?;
    let (outcome, message) = match path.outcome() {
        PathOutcome::Reached => ("reached", None),
        PathOutcome::StartOffMesh => ("start-off-mesh", Some(off_mesh(&world, "start", from))),
        PathOutcome::GoalOffMesh => ("goal-off-mesh", Some(off_mesh(&world, "goal", to))),
        PathOutcome::Unreachable => ("unreachable", Some("the goal cannot be reached".into())),
        _ => ("gave-up", Some("the search met its limits before it found a way".into())),
    };
    message.into_iter().for_each(|message| log::warn!("{message}"));
    let found = json!({
        "reached": path.is_reached(),
        "outcome": outcome,
        "length": path.length(),
        "points": Vec::from_iter(path.points().map(|point| point.to_array())),
        "tiles_built": navigation.stats().tiles_built,
    });
    rainshadow_server::print_result(&format!("{found}\n"))
}

fn off_mesh(world: &World, end: &str, point: DVec3) -> String {
    let ground = world.terrain().height_at(point.x, point.z);
    let hint =
        format!("; the terrain there is at {ground:.1} m, and --above-ground counts from that");
    let hint = if (point.y - ground).abs() > 3.0 { hint.as_str() } else { "" };
    format!("the {end} is off the navigation mesh{hint}")
}
