//! The window as a client of a game server.

use std::time::Instant;

use rainshadow::glam::{DVec2, DVec3};
use rainshadow::{Camera, World};
use rainshadow_core::error::printable;
use rainshadow_net::game::{Client, ClientEvent, Invite, WorldOffer};
use rainshadow_server::wish::Wish;

use super::walking::Walking;
use crate::cli::{Quality, SceneArguments};
use crate::flight::FlyCamera;
use crate::{Result, address, console, output, scene};

pub struct Guest {
    pub client: Client,
    /// A frame's own step has a limit, and the server's clock has none.
    updated_at: Instant,
    is_over: bool,
}

/// The server's own world, unless one is named.
fn open_world(invite: &Invite, arguments: &SceneArguments) -> Result<World> {
    if arguments.world.is_some() {
        return scene::open_world(arguments.world.as_deref(), &arguments.set, arguments.quality);
    }
    let fetched = invite.fetch_world(|share| console::progress("fetching the world", share))?;
    let set = [fetched.overrides, arguments.set.clone()].concat();
    let options =
        console::open_options().quality(arguments.quality.unwrap_or(Quality::Medium).into());
    // Whatever the server sends, it names no file of this machine.
    let options = options.within(rainshadow_core::fs::cache_folder().join("worlds"));
    match &fetched.offer {
        WorldOffer::BuiltIn => address::open_with(None, &set, options),
        WorldOffer::Address(address) => address::open_with(Some(address.as_ref()), &set, options),
        WorldOffer::Pack(file) => address::open_with(Some(file), &set, options),
        _ => Err("the server offers its world in a way that this release does not know".into()),
    }
}

impl Guest {
    pub fn join(invite: &str, arguments: &SceneArguments) -> Result<(World, Self, Camera)> {
        let invite: Invite = invite.parse()?;
        let mut world = open_world(&invite, arguments)?;
        output::protect_inputs(&world, arguments, [])?;
        let mut client = Client::join(&invite, &mut world)?;
        client.physics_mut().set_debris(&mut world, true)?;
        arguments.record.iter().try_for_each(|file| client.physics_mut().record(file))?;
        log::info!("joined {} as {}", printable(invite.address()), client.player());

        let (eyes, shot) =
            (Walking::eyes_above(client.drawn_position(&world)), world.default_camera());
        let ahead = arguments.look_at.map_or(shot.forward().with_y(0.0), |target| target - eyes);
        let camera = Camera::look_at(eyes, eyes + ahead.normalize_or(DVec3::NEG_Z));
        let camera = arguments.fov.map_or(camera, |fov| camera.with_fov(fov));
        camera.validate()?;
        Ok((world, Self { client, updated_at: Instant::now(), is_over: false }, camera))
    }

    /// Tells the server what the keys ask, runs the ticks that are due, and moves the camera. The error is given once.
    pub fn advance(
        &mut self,
        world: &mut World,
        walking: &mut Walking,
        flight: &mut FlyCamera,
    ) -> Result<Vec<ClientEvent>> {
        let elapsed = std::mem::replace(&mut self.updated_at, Instant::now()).elapsed();
        if self.is_over {
            return Ok(Vec::new());
        }
        let (ahead, before) = (flight.camera.forward(), self.client.stats().tick);
        self.client.set_input(
            walking.input(flight, &self.client.walker_state()).facing(DVec2::new(ahead.x, ahead.z)),
        );
        let events = self.client.update(world, elapsed);
        let events = events.inspect_err(|_| self.is_over = true)?;
        let turn = self.client.walker_state().turn
            * self.client.stats().tick.saturating_sub(before).min(60) as f64;
        Walking::carry(
            &mut flight.camera,
            self.client.drawn_position(world),
            turn,
            elapsed.as_secs_f64(),
        );
        Ok(events)
    }

    pub fn ask(&self, wish: &Wish) -> Result<()> {
        Ok(self.client.send(wish)?)
    }

    /// What the user should be told of an event, and whether that is an error.
    pub fn news(event: &ClientEvent) -> Option<(String, bool)> {
        Some(match event {
            ClientEvent::Message(message) => (printable(message.read::<String>().ok()?), false),
            ClientEvent::Disconnected(cause) => {
                (format!("the server is away: {cause}; trying again"), true)
            }
            ClientEvent::Reconnected => ("back in the game".into(), false),
            ClientEvent::OutOfDate(cause) => (
                format!(
                    "the server's world has been edited, so this one no longer fits ({cause}); join again"
                ),
                true,
            ),
            _ => return None,
        })
    }

    pub fn status(&self) -> String {
        match self.client.stats() {
            _ if self.is_over => "out of the game".into(),
            stats if !stats.is_connected => "joining again".into(),
            stats => format!("{}, ping {}", self.client.player(), stats.round_trip.as_millis()),
        }
    }
}
