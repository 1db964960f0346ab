//! `rainshadow simulate`: run a world with no GPU, and say where its named objects end up.

use std::collections::BTreeMap;
use std::io::Write;

use rainshadow::{Event, ThingId, World};
use rainshadow_core::fs::check_outputs;
use rainshadow_sim::{SimEvent, Simulation};
use serde_json::{Value, json};

use crate::cli::SimulateArguments;
use crate::output::OutputFile;
use crate::{Result, report, scene, ticks};

const KINDS: [&str; 4] = ["enter", "leave", "lightning", "thunder"];

pub fn run(arguments: &SimulateArguments) -> Result<()> {
    let report_file = arguments.report.as_deref().map(OutputFile::check).transpose()?;
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads as usize).build_global()?;
    }
    let mut world = scene::open_world(arguments.world.as_deref(), &arguments.set, None)?;
    check_outputs(arguments.report.clone(), world.files())?;
    let mut simulation = Simulation::new(&mut world)?;
    let (mut counts, mut times) = (BTreeMap::from(KINDS.map(|kind| (kind, 0u64))), Vec::new());
    ticks::run_for(&mut simulation, &mut world, arguments.seconds, &[], |events, tick| {
        events.iter().for_each(|event| *counts.entry(kind_of(event)).or_default() += 1);
        times.extend(tick.iter().filter(|_| report_file.is_some()));
    })?;
    let outcome = json!({ "things": things(&world)?, "events": counts });
    if let Some(file) = report_file {
        let mut report = json!({ "ticks": simulation.ticks() });
        ticks::add_to(&mut report, &times);
        report::write(&file, &report)?;
    }
    Ok(writeln!(std::io::stdout(), "{outcome:#}")?)
}

fn kind_of(event: &SimEvent) -> &'static str {
    match event {
        SimEvent::Entered { .. } => "enter",
        SimEvent::Left { .. } => "leave",
        SimEvent::Weather { event: Event::Strike(_), .. } => "lightning",
        SimEvent::Weather { event: Event::Thunder(_), .. } => "thunder",
        SimEvent::Mark { .. } => "mark",
        _ => "other",
    }
}

/// Of several with one name, it is the one that has the name's id, or else the least id.
fn things(world: &World) -> Result<BTreeMap<String, Value>> {
    let mut chosen = BTreeMap::new();
    for (name, object) in world.named_objects()? {
        let id = ThingId::from(object);
        let rank = (id != ThingId::named("objects", &name), id);
        if chosen.get(&name).is_none_or(|(other, _)| rank < *other) {
            let thing = json!({
                "position": world.object_pose(object)?.position.to_array(),
                "velocity": world.object_velocity(object)?.to_array(),
                "asleep": !world.is_object_awake(object)?,
            });
            chosen.insert(name, (rank, thing));
        }
    }
    Ok(chosen.into_iter().map(|(name, (_, thing))| (name, thing)).collect())
}
