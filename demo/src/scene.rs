//! From the command line to a world and a camera.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rainshadow::glam::DVec3;
use rainshadow::{Camera, CameraPath, Projection, World};
use rainshadow_core::fields::BUILT_IN;
use rainshadow_core::fields::document::quoted;
use rainshadow_sim::Simulation;

use crate::Result;
use crate::cli::{EarthPoint, Quality, SceneArguments, option_fault};
use crate::output::protect_inputs;

pub const USUAL_SIZE: [u32; 2] = [1280, 720];
/// Metres between the highest thing and a top-down camera.
const TOP_DOWN_CLEARANCE: f64 = 100.0;
/// In metres.
const EYE_HEIGHT: f64 = 1.7;

/// `path` may be an address. With none it is the built-in world.
pub fn open_world(path: Option<&Path>, set: &[String], quality: Option<Quality>) -> Result<World> {
    let options = crate::console::open_options().quality(quality.unwrap_or(Quality::Medium).into());
    crate::address::open_with(path, set, options)
}

/// The world as the first frame shows it. The command's other `outputs` are checked before `--record`
/// replaces any file.
pub fn open(
    arguments: &SceneArguments,
    outputs: Vec<PathBuf>,
) -> Result<(World, Simulation, Camera)> {
    let set = Vec::from_iter(garments(arguments)?.into_iter().chain(arguments.set.clone()));
    let mut world = open_world(arguments.world.as_deref(), &set, arguments.quality)?;
    let mut simulation = Simulation::new(&mut world)?;
    simulation.physics_mut().set_debris(&mut world, true)?;
    let mut camera = frame(&mut world, arguments, arguments.shot.as_deref())?;
    if let Some(path) = path(&world, arguments)? {
        camera = follow_path(&mut world, arguments, &path, Duration::ZERO);
    }
    protect_inputs(&world, arguments, outputs)?;
    arguments.record.iter().try_for_each(|file| simulation.physics_mut().record(file))?;
    simulation.set_facings(&[camera.forward()])?;
    simulation.place_agents(&mut world, &[camera.position])?;
    let span = arguments.simulate.unwrap_or_default();
    if !span.is_zero() {
        world.wait_for_cloth();
    }
    crate::ticks::run_for(&mut simulation, &mut world, span, &[camera.position], |_, _| ())?;
    Ok((world, simulation, camera))
}

/// The override that `--garment` stands for. A world's paths start from its own folder, so they are made whole.
fn garments(arguments: &SceneArguments) -> Result<Option<String>> {
    let name = |path: &PathBuf| -> Result<String> {
        let is_built_in = path.to_string_lossy().starts_with(BUILT_IN);
        let path = if is_built_in { path.clone() } else { std::path::absolute(path)? };
        Ok(quoted(path.to_str().ok_or("--garment: its name is not UTF-8")?))
    };
    let names = arguments.garment.iter().map(name).collect::<Result<Vec<_>>>()?;
    Ok((!names.is_empty()).then(|| format!("objects.model.garments=[{}]", names.join(", "))))
}

/// What `--path` names: a path of the world, or else a file.
pub fn path(world: &World, arguments: &SceneArguments) -> Result<Option<CameraPath>> {
    let Some(name) = &arguments.path else { return Ok(None) };
    let is_file = Path::new(name).extension().is_some() || Path::new(name).is_file();
    Ok(Some(match world.path(name) {
        Err(_) if is_file => world.path_along(name)?,
        own => own.map_err(option_fault("--path"))?,
    }))
}

/// Has a path's weathers come, unless the command line has its own.
pub fn start_path(world: &mut World, arguments: &SceneArguments, path: &CameraPath) -> Result<()> {
    Ok(if arguments.weather.is_none() { world.start_path(path) } else { Ok(()) }?)
}

/// A path's camera and time of day, with whatever of them the command line overrides.
pub fn follow_path(
    world: &mut World,
    arguments: &SceneArguments,
    path: &CameraPath,
    elapsed: Duration,
) -> Camera {
    let (time, camera) = (world.time(), world.follow_path(path, elapsed));
    if arguments.time.is_some() && world.time() != time {
        world.set_time(time);
    }
    arguments.fov.map_or(camera, |fov| camera.with_fov(fov))
}

/// Takes on a shot, then whatever of it the command line overrides.
pub fn frame(world: &mut World, arguments: &SceneArguments, shot: Option<&str>) -> Result<Camera> {
    let mut camera = match shot {
        Some(name) => world.apply_shot(name)?,
        None => world.default_camera(),
    };
    if let Some(time) = arguments.time {
        world.set_time(time);
    }
    if let Some(weather) = &arguments.weather {
        let is_file = crate::cli::has_extension(weather.as_ref(), "toml");
        let name = if is_file { world.load_weather(weather)? } else { weather.clone() };
        world.set_weather(&name, Duration::ZERO)?;
    }

    let on_earth = |point: Option<EarthPoint>, usual: f64, option| {
        let located = |([longitude, latitude], height): EarthPoint| {
            let ground = world.terrain().locate(longitude, latitude).map_err(option_fault(option));
            ground.map(|ground| ground + DVec3::Y * height.unwrap_or(usual))
        };
        point.map(located).transpose()
    };
    let given = arguments.camera.or(on_earth(arguments.lonlat, EYE_HEIGHT, "--lonlat")?);
    let look_at =
        arguments.look_at.or(on_earth(arguments.look_at_lonlat, 0.0, "--look-at-lonlat")?);
    let shot_fov = match camera.projection {
        Projection::Perspective { fov, .. } if shot.is_some() || given.is_none() => Some(fov),
        _ => None,
    };
    if let Some(DVec3 { x, y: z, z: width }) = arguments.top_down {
        camera =
            Camera::top_down(DVec3::new(x, world.bounds()[1].y + TOP_DOWN_CLEARANCE, z), width);
    } else {
        let position = given.unwrap_or(camera.position);
        let target = look_at.unwrap_or(position + camera.forward());
        if position.is_finite() && (!target.is_finite() || target == position) {
            return Err(
                format!("--look-at: the camera at {position} cannot look at {target}").into()
            );
        }
        camera = Camera::look_at(position, target);
        camera = arguments.fov.or(shot_fov).map_or(camera, |fov| camera.with_fov(fov));
    }
    camera.validate()?;
    // A camera that starts in a region has its weather.
    world.advance(Duration::ZERO, &[camera.position])?;
    if let Some(age) = arguments.seconds {
        world.restart_weather(age).map_err(|error| format!("--seconds: {error}"))?;
    }
    Ok(camera)
}

/// The options that [`frame`] turns back into this camera, time and weather.
pub fn as_options(world: &World, camera: &Camera) -> String {
    let triple = |point: DVec3| format!("{:.3},{:.3},{:.3}", point.x, point.y, point.z);
    let (position, target) = (camera.position, camera.position + camera.forward() * 100.0);
    let placing = match camera.projection {
        Projection::Perspective { fov, .. } => {
            format!("--camera {} --look-at {} --fov {fov}", triple(position), triple(target))
        }
        Projection::Orthographic { width, .. } => {
            format!("--top-down {:.3},{:.3},{width}", position.x, position.z)
        }
        _ => String::new(),
    };
    let name = world.weather().name;
    let weather = world.weather_file(&name).map_or(name.clone(), |path| path.display().to_string());
    let weather = if weather.contains(' ') { format!("\"{weather}\"") } else { weather };
    format!("{placing} --time {} --weather {weather}", clock(world.time().hours()))
}

/// As `HH:MM:SS`.
pub fn clock(hours: f64) -> String {
    let seconds = (hours * 3600.0).round() as u32 % 86_400;
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
