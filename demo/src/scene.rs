//! From the command line to a world and a camera.

use std::path::Path;
use std::time::Duration;

use rainshadow::glam::DVec3;
use rainshadow::{Camera, Projection, World};
use rainshadow_sim::Simulation;

use crate::Result;
use crate::cli::{Quality, SceneArguments};

pub const USUAL_SIZE: [u32; 2] = [1280, 720];
/// Metres between the highest thing and a top-down camera.
const TOP_DOWN_CLEARANCE: f64 = 100.0;

/// With no path it is the built-in world.
pub fn open_world(path: Option<&Path>, set: &[String], quality: Option<Quality>) -> Result<World> {
    let options = crate::console::open_options().quality(quality.unwrap_or(Quality::Medium).into());
    let options = set.iter().fold(options, |options, assignment| options.set(assignment));
    Ok(path.map_or_else(|| options.built_in(), |path| options.open(path))?)
}

/// The world as the first frame shows it.
pub fn open(arguments: &SceneArguments) -> Result<(World, Simulation, Camera)> {
    let mut world = open_world(arguments.world.as_deref(), &arguments.set, arguments.quality)?;
    let mut simulation = Simulation::new(&mut world)?;
    let camera = frame(&mut world, arguments, arguments.shot.as_deref())?;
    let span = arguments.simulate.unwrap_or_default();
    crate::ticks::run_for(&mut simulation, &mut world, span, &[camera.position], |_, _| ())?;
    Ok((world, simulation, camera))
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

    let shot_fov = match camera.projection {
        Projection::Perspective { fov, .. } if shot.is_some() || arguments.camera.is_none() => {
            Some(fov)
        }
        _ => None,
    };
    if let Some(DVec3 { x, y: z, z: width }) = arguments.top_down {
        camera =
            Camera::top_down(DVec3::new(x, world.bounds()[1].y + TOP_DOWN_CLEARANCE, z), width);
    } else {
        let position = arguments.camera.unwrap_or(camera.position);
        let target = arguments.look_at.unwrap_or(position + camera.forward());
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
