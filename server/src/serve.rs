//! `rainshadow serve`: the game server.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rainshadow_core::error::InFile;
use rainshadow_core::fs::{cache_folder, check_outputs};
use rainshadow_net::game::{Invite, PlayerId, Server, ServerEvent, ServerOptions, WorldOffer};
use rainshadow_physics::Cast;
use rainshadow_world::glam::{DVec2, DVec3, Vec3Swizzles};
use rainshadow_world::{Error, ThingId, World, WorldSource};

use crate::cli::ServeArguments;
use crate::fuses::Fuses;
use crate::wish::Wish;
use crate::{Result, address, console};

/// In ticks: between looks at the world's files, and between one player's blasts or strikes.
const RELOAD_INTERVAL: u64 = 12;
const COOLDOWN: u64 = 15;
/// Of blasts that wait for their pieces.
const MAX_FUSES: usize = 64;
/// In metres.
const BLAST_REACH: f64 = 200.0;
const EYE_HEIGHT: f64 = 1.65;

pub fn run(arguments: &ServeArguments) -> Result<()> {
    let (is_running, is_stopping) =
        (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
    let flags = (is_running.clone(), is_stopping.clone());
    // Before there is anything to save, and at a second interrupt, it does not wait.
    ctrlc::set_handler(move || {
        if flags.1.swap(true, Ordering::Relaxed) || !flags.0.load(Ordering::Relaxed) {
            crate::abandon()
        }
    })?;
    crate::use_threads(arguments.served.threads)?;
    let mut world = address::open_with(
        arguments.served.world.as_deref(),
        &arguments.served.set,
        console::open_options(),
    )?;
    let save = (!arguments.no_save)
        .then(|| arguments.save.clone().unwrap_or_else(|| usual_save(arguments)));
    check_outputs(save.iter().chain(&arguments.record).cloned(), world.files())?;

    if arguments
        .spawn
        .is_some_and(|at| at.xz().clamp(DVec2::ZERO, world.terrain().size()) != at.xz())
    {
        log::warn!("--spawn lies beyond the terrain");
    }
    let mut options = ServerOptions::new().max_players(arguments.max_players as usize);
    options = arguments.listen.into_iter().fold(options, ServerOptions::listen);
    options = arguments.spawn.into_iter().fold(options, ServerOptions::spawn);
    options = save.iter().fold(options, |options, file| options.save(file, arguments.save_every));
    let mut server = with_offer(options, arguments, &world).start(&mut world)?;
    let invite = public_invite(&server, arguments)?;
    arguments
        .record
        .iter()
        .try_for_each(|file| server.simulation_mut().physics_mut().record(file))?;
    match (&save, server.is_resumed()) {
        (Some(file), true) => log::info!("going on from {}", file.display()),
        (Some(file), false) => log::info!("saving to {}", file.display()),
        (None, _) => {}
    }
    is_running.store(true, Ordering::Relaxed);
    writeln!(std::io::stdout(), "{invite}")?;

    let mut host = Host::default();
    while !is_stopping.load(Ordering::Relaxed) {
        server.wait_for_tick();
        host.tick(&mut server, &mut world);
    }
    let recorded = server.simulation_mut().physics_mut().finish_recording();
    server.stop(&world)?;
    save.iter().for_each(|file| log::info!("saved {}", file.display()));
    Ok(recorded?)
}

fn usual_save(arguments: &ServeArguments) -> PathBuf {
    match arguments.served.world.as_deref() {
        None => "built-in.save".into(),
        Some(world) if address::of(world).is_none() => world.with_extension("save"),
        Some(world) => {
            let shown = address::shown(world);
            let last = shown.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            let stem = last.trim_end_matches(".pack").trim_end_matches(".toml");
            format!("{}.save", stem.replace(|letter: char| !letter.is_alphanumeric(), "-")).into()
        }
    }
}

/// An address is handed out only if it holds no secret, and others could reach it.
fn with_offer(options: ServerOptions, arguments: &ServeArguments, world: &World) -> ServerOptions {
    let (given, set) = (arguments.served.world.as_deref(), arguments.served.set.clone());
    let public = given.and_then(|own| address::of(own).filter(|text| *text == address::shown(own)));
    let is_private = arguments.listen.is_none_or(|listen| listen.ip().is_loopback());
    let offer = match (world.source(), public) {
        (WorldSource::BuiltIn, _) => WorldOffer::BuiltIn,
        (WorldSource::Address(_), Some(public)) => WorldOffer::Address(public.into()),
        (_, Some(public)) if is_private => WorldOffer::Address(public.into()),
        (WorldSource::Pack(file), _) => WorldOffer::Pack(file.clone()),
        (WorldSource::File(file) | WorldSource::Heightmap(file), _) => {
            let (file, is_mirrored) = (file.clone(), given.and_then(address::of).is_some());
            return options.offer(move || packed(&file, is_mirrored), set);
        }
        _ => return options,
    };
    options.offer(move || Ok(offer.clone()), set)
}

fn packed(world: &Path, is_mirrored: bool) -> std::result::Result<WorldOffer, Error> {
    let (whole, folder) =
        (std::path::absolute(world).in_file(world)?, cache_folder().join("servers"));
    let pack =
        folder.join(format!("{}.pack", ThingId::hashed(&[whole.as_os_str().as_encoded_bytes()])));
    std::fs::create_dir_all(&folder).in_file(&folder)?;
    let confinement = crate::mirror::folder().filter(|_| is_mirrored);
    confinement
        .into_iter()
        .fold(console::open_options(), |options, own| options.within(own))
        .pack(world, &pack)?;
    Ok(WorldOffer::Pack(pack))
}

fn public_invite(server: &Server, arguments: &ServeArguments) -> Result<Invite> {
    let (own, port) = (server.invite(), server.address().port());
    let Some(host) = &arguments.host else {
        if server.address().ip().is_unspecified() {
            log::warn!(
                "this invite works only here; give --host the name by which others reach this machine"
            );
        }
        return Ok(own.clone());
    };
    let whole = host
        .parse()
        .map_or(format!("{host}:{port}"), |ip| std::net::SocketAddr::new(ip, port).to_string());
    Ok(own
        .at(host)
        .or_else(|_| own.at(&whole))
        .map_err(|_| "--host: expected HOST or HOST:PORT")?)
}

/// The game that the command plays: anyone may change the weather, and blow things up.
#[derive(Default)]
struct Host {
    ticks: u64,
    fuses: Fuses,
    /// When each player last set something off.
    fired_at: BTreeMap<PlayerId, u64>,
    /// One that lasts is said once.
    fault: Option<String>,
}

impl Host {
    fn tick(&mut self, server: &mut Server, world: &mut World) {
        self.ticks += 1;
        if self.ticks.is_multiple_of(RELOAD_INTERVAL) {
            match world.reload() {
                Ok(true) => log::info!("reloaded the world"),
                Ok(false) => {}
                Err(error) => log::error!("{error}; the last good world stays"),
            }
        }
        if let Err(error) = self.play(server, world).map_err(|error| error.to_string())
            && self.fault.replace(error.clone()).is_none_or(|before| before != error)
        {
            log::error!("{error}");
        }
    }

    fn play(&mut self, server: &mut Server, world: &mut World) -> Result<()> {
        for event in server.tick(world)? {
            match event {
                ServerEvent::Joined { player, has_returned, .. } => {
                    log::info!("{player} {}", if has_returned { "is back" } else { "has joined" })
                }
                ServerEvent::Left { player, cause, .. } => {
                    self.fired_at.remove(&player);
                    log::info!("{player} has gone: {cause}")
                }
                ServerEvent::Saved(Err(error)) => log::error!("{error}; the save before it stays"),
                ServerEvent::Message { player, message, .. } => {
                    // The player may have gone since.
                    _ = match message.read() {
                        Ok(wish) => self
                            .grant(server, world, player, &wish)
                            .or_else(|error| server.send(player, &error.to_string())),
                        Err(_) => server.remove_player(
                            player,
                            "it asked for something that this game does not have",
                        ),
                    };
                }
                _ => {}
            }
        }
        self.fuses.burn(server.simulation_mut().physics_mut(), world)
    }

    fn grant(
        &mut self,
        server: &mut Server,
        world: &mut World,
        player: PlayerId,
        wish: &Wish,
    ) -> Result<()> {
        if matches!(wish, Wish::Blast(_) | Wish::Lightning(_)) {
            if self.fuses.count() >= MAX_FUSES
                || self.fired_at.get(&player).is_some_and(|at| self.ticks - at < COOLDOWN)
            {
                return Ok(());
            }
            self.fired_at.insert(player, self.ticks);
        }
        let eyes = server.walker_state(player)?.position + DVec3::Y * EYE_HEIGHT;
        if let Some(direction) = wish.grant(world, eyes)? {
            let ray = Cast::ray(eyes, eyes + direction * BLAST_REACH).ignore(player.figure());
            let hit = server.simulation_mut().physics_mut().cast(world, &ray)?;
            self.fuses.light(hit.ok_or("there is nothing within 200 m to blast")?.position);
        }
        Ok(())
    }
}
