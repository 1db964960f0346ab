//! `rainshadow simulate`: run a world with no GPU, and say where its named objects and agents end up.

use std::collections::BTreeMap;

use rainshadow::{Event, ObjectId, ThingId, World};
use rainshadow_core::fs::check_outputs;
use rainshadow_physics::{Physics, PhysicsEvent};
use rainshadow_sim::{AgentEvent, Agents, SimEvent, Simulation};
use serde_json::{Value, json};

use crate::cli::SimulateArguments;
use crate::output::OutputFile;
use crate::{Result, report, scene, ticks};

const KINDS: [&str; 12] = [
    "enter",
    "leave",
    "lightning",
    "thunder",
    "contact",
    "break",
    "blast",
    "splash",
    "sleep",
    "wake",
    "arrive",
    "blocked",
];

pub fn run(arguments: &SimulateArguments) -> Result<()> {
    let report_file = arguments.report.as_deref().map(OutputFile::check).transpose()?;
    rainshadow_server::use_threads(arguments.threads)?;
    let mut world = scene::open_world(arguments.world.as_deref(), &arguments.set, None)?;
    check_outputs(arguments.report.iter().chain(&arguments.record).cloned(), world.files())?;
    let mut simulation = Simulation::new(&mut world)?;
    arguments.record.iter().try_for_each(|file| simulation.physics_mut().record(file))?;
    let (mut counts, mut times) = (BTreeMap::from(KINDS.map(|kind| (kind, 0u64))), Vec::new());
    ticks::run_for(&mut simulation, &mut world, arguments.seconds, &[], |events, tick| {
        events.iter().for_each(|event| *counts.entry(kind_of(event)).or_default() += 1);
        times.extend(tick.iter().filter(|_| report_file.is_some()));
    })?;
    simulation.physics_mut().finish_recording()?;
    let mut things = things(&world, simulation.physics_mut())?;
    things.extend(groups(simulation.agents()));
    crate::address::check_downloads()?;
    let outcome = json!({ "things": things, "events": counts });
    if let Some(file) = report_file {
        let mut report = json!({ "ticks": simulation.ticks() });
        ticks::add_to(&mut report, &simulation, &times);
        report::write(&file, &report)?;
    }
    rainshadow_server::print_result(&format!("{outcome:#}\n"))
}

fn kind_of(event: &SimEvent) -> &'static str {
    match event {
        SimEvent::Entered { .. } => "enter",
        SimEvent::Left { .. } => "leave",
        SimEvent::Weather { event: Event::Strike(_), .. } => "lightning",
        SimEvent::Weather { event: Event::Thunder(_), .. } => "thunder",
        SimEvent::Mark { .. } => "mark",
        SimEvent::Physics(PhysicsEvent::Contact { .. }) => "contact",
        SimEvent::Physics(PhysicsEvent::Break { .. }) => "break",
        SimEvent::Physics(PhysicsEvent::Blast { .. }) => "blast",
        SimEvent::Physics(PhysicsEvent::Splash { .. }) => "splash",
        SimEvent::Physics(PhysicsEvent::Slept { .. }) => "sleep",
        SimEvent::Physics(PhysicsEvent::Woke { .. }) => "wake",
        SimEvent::Agent { event: AgentEvent::Arrived, .. } => "arrive",
        SimEvent::Agent { event: AgentEvent::Blocked(_), .. } => "blocked",
        SimEvent::Agent { event: AgentEvent::OffMesh, .. } => "off-mesh",
        SimEvent::Agent { event: AgentEvent::Crossing(_), .. } => "link",
        _ => "other",
    }
}

/// Of several with one name, it is the one that has the name's id, or else the least id.
fn things(world: &World, physics: &mut Physics) -> Result<BTreeMap<String, Value>> {
    let mut chosen = BTreeMap::new();
    for (name, object) in world.named_objects()? {
        let id = ThingId::from(object);
        let rank = (id != ThingId::named("objects", &name), id);
        if chosen.get(&name).is_none_or(|(other, _)| rank < *other) {
            chosen.insert(name, (rank, thing(world, physics, object)?));
        }
    }
    Ok(chosen.into_iter().map(|(name, (_, thing))| (name, thing)).collect())
}

fn thing(world: &World, physics: &mut Physics, object: ObjectId) -> Result<Value> {
    let velocity = physics.velocity(object).map_or(world.object_velocity(object)?, |(own, _)| own);
    let mut thing = json!({
        "position": world.object_pose(object)?.position.to_array(),
        "velocity": velocity.to_array(),
        "asleep": physics.is_asleep(object).unwrap_or(!world.is_object_awake(object)?),
    });
    if let Some(damage) = physics.damage(world, object)? {
        (thing["clusters"], thing["top"]) = (damage.clusters.into(), damage.top.into());
        thing["asleep"] = (thing["asleep"] == true && !damage.is_awake).into();
    }
    Ok(thing)
}

/// The named groups of agents, each with where its first is.
fn groups(agents: &Agents) -> impl Iterator<Item = (String, Value)> {
    agents.groups().filter(|(_, name)| !name.is_empty()).map(|(group, name)| {
        let members = Vec::from_iter(agents.members(group));
        let (first, arrived) =
            (members.first(), members.iter().filter(|agent| agent.has_arrived).count());
        let thing = json!({
            "position": first.map(|agent| agent.position.to_array()),
            "velocity": first.map(|agent| [agent.velocity.x, 0.0, agent.velocity.y]),
            "asleep": members.iter().all(|agent| agent.velocity.length() == 0.0),
            "count": members.len(),
            "arrived": arrived,
        });
        (name.into(), thing)
    })
}
