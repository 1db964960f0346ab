//! `rainshadow bench`: settle, then time frames.

use std::io::Write;
use std::time::{Duration, Instant};

use rainshadow::glam::DVec3;
use rainshadow::wgpu::TextureFormat;

use crate::cli::BenchArguments;
use crate::offscreen::{Frame, Offscreen};
use crate::output::OutputFile;
use crate::{Result, report, scene};

const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// In m/s, straight ahead and keeping its height above the ground.
const TOUR_SPEED: f64 = 10.0;

pub fn run(arguments: &BenchArguments, started: Instant) -> Result<()> {
    let report_file = arguments.report.as_deref().map(OutputFile::check).transpose()?;
    let velocity = arguments.velocity.unwrap_or_default();
    if !velocity.is_finite() {
        return Err(format!("--velocity: {velocity} is not finite").into());
    }
    let mut offscreen = Offscreen::new(&arguments.scene, TextureFormat::Rgba8UnormSrgb, started)?;
    let frames = if arguments.tour {
        tour(&mut offscreen, arguments)?
    } else {
        fly(&mut offscreen, arguments.frames, velocity, false)?
    };
    let report = report::build(&offscreen, &frames);
    report_file.map_or(Ok(()), |file| report::write(&file, &report))?;
    Ok(std::io::stdout().write_all(report::summary(&report).as_bytes())?)
}

/// A world with no shots is toured from its default camera.
fn tour(offscreen: &mut Offscreen, arguments: &BenchArguments) -> Result<Vec<Frame>> {
    let mut shots: Vec<_> =
        offscreen.world.shots().iter().map(|shot| Some(shot.name.clone())).collect();
    shots.resize(shots.len().clamp(1, arguments.frames as usize), None);
    let (mut frames, start) = (Vec::new(), offscreen.world.save_weather());
    for (index, shot) in shots.iter().enumerate() {
        offscreen.world.restore_weather(&start)?;
        offscreen.camera = scene::frame(&mut offscreen.world, &arguments.scene, shot.as_deref())?;
        let count = arguments.frames as usize * (index + 1) / shots.len() - frames.len();
        let velocity =
            offscreen.camera.forward().with_y(0.0).normalize_or(DVec3::NEG_Z) * TOUR_SPEED;
        frames.extend(fly(offscreen, count as u32, velocity, true)?);
    }
    Ok(frames)
}

fn fly(
    offscreen: &mut Offscreen,
    count: u32,
    velocity: DVec3,
    follows_ground: bool,
) -> Result<Vec<Frame>> {
    offscreen.settle()?;
    let step = |_| {
        let from = offscreen.camera.position;
        let mut to = from + velocity * FRAME_SECONDS;
        if follows_ground {
            to.y += offscreen.world.terrain().height_at(to.x, to.z)
                - offscreen.world.terrain().height_at(from.x, from.z);
        }
        offscreen.camera.position = to;
        offscreen.world.advance(Duration::from_secs_f64(FRAME_SECONDS), &[to])?;
        offscreen.draw()
    };
    (0..count).map(step).collect()
}
