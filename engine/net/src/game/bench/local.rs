//! Clients within the server's own program, on a simulated network. Every run of these is the same.

use rainshadow_world::World;
use rainshadow_world::views::objects::WorldSummary;

use crate::game::transport::Link;
use crate::game::transport::listen::Arrival;
use crate::game::transport::simulated::{MemoryWire, NetworkConditions};
use crate::game::wire::step_of;
use crate::game::{Client, GameError, JoinOptions, Server};

/// The server runs one tick meanwhile.
fn connect(
    (server, world): (&mut Server, &mut World),
    options: &JoinOptions,
    summary: &WorldSummary,
) -> Result<(MemoryWire, Link), GameError> {
    let (wire, [link, own]) = MemoryWire::new(NetworkConditions::default(), server.tick.into());
    server.local_arrivals.push_back(Arrival {
        link,
        secret: options.secret,
        summary: summary.to_bytes(),
    });
    server.tick(world)?;
    wire.advance(step_of(0));
    own.ending().cloned().map_or(Ok((wire, own)), |ending| Err(ending.into_error("memory")))
}

pub fn join_locally(
    host: (&mut Server, &mut World),
    options: JoinOptions,
    world: &mut World,
) -> Result<(Client, MemoryWire), GameError> {
    let (summary, invite, physics) =
        (WorldSummary::of(world), host.0.invite().clone(), Client::prepare(world)?);
    let (wire, link) = connect(host, &options, &summary)?;
    Ok((Client::begin((options, invite), (summary, physics), link, world)?, wire))
}

/// As a client does when its connection has been lost.
pub fn rejoin_locally(
    host: (&mut Server, &mut World),
    options: &JoinOptions,
    client: &mut Client,
    world: &mut World,
) -> Result<MemoryWire, GameError> {
    let (wire, link) = connect(host, options, &WorldSummary::of(world))?;
    client.rejoin(world, link).map(|()| wire).map_err(|ending| ending.into_error("memory"))
}

/// Stops the world, or lets it go on. The network runs either way.
pub fn set_paused(server: &mut Server, is_paused: bool) {
    server.is_paused = is_paused;
}

/// Whether every client has acknowledged all that there is to tell.
pub fn is_drained(server: &Server) -> bool {
    server.table.mover_count() == 0
        && server.connections().all(|own| own.has_everything(&server.table))
}

pub fn is_settled(client: &Client) -> bool {
    client.is_settled()
}
