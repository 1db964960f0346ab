//! What a server and its clients need to show the same agents. It serves the engine, and may change with
//! any release.

use glam::DVec3;
use rainshadow_world::{ThingId, World};

use crate::agents::FiledGroups;
pub use crate::agents::Look as Figure;

/// What the agents of a world's files look like, each by a name that it has on every machine.
pub fn agent_figures(world: &World) -> Vec<(ThingId, Figure)> {
    let groups =
        world.section().into_iter().flat_map(FiledGroups::iter).map(|(id, group)| (id.0, group));
    let encounters = crate::encounters::filed_groups(world)
        .map(|(name, group)| (ThingId::named("encounters", name), group));
    let looks = groups.chain(encounters).flat_map(|(id, group)| {
        let name = move |number: u32| {
            ThingId::hashed(&[&id.to_bits().to_le_bytes(), &number.to_le_bytes()])
        };
        (0..).zip(&group.looks).map(move |(number, look)| (name(number), look.clone()))
    });
    looks.collect()
}

/// Where the files' groups of agents start.
pub fn agent_sites(world: &World) -> impl Iterator<Item = DVec3> {
    world.section().into_iter().flat_map(FiledGroups::iter).map(|(_, group)| group.position)
}
