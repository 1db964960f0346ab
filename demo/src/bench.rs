//! `rainshadow bench`: settle, then time frames.

use std::time::{Duration, Instant};

use rainshadow::wgpu::TextureFormat;

use crate::cli::BenchArguments;
use crate::film::Film;
use crate::offscreen::Offscreen;
use crate::output::OutputFile;
use crate::tour::Flight;
use crate::{Result, report, scene};

const FRAME_SECONDS: f64 = 1.0 / 60.0;
const USUAL_FRAMES: u32 = 60;

pub fn run(arguments: &BenchArguments, started: Instant) -> Result<()> {
    let report_file = arguments.report.as_deref().map(OutputFile::check).transpose()?;
    let velocity = arguments.velocity.unwrap_or_default();
    if !velocity.is_finite() {
        return Err(format!("--velocity: {velocity} is not finite").into());
    }
    let (outputs, format) =
        (Vec::from_iter(arguments.report.clone()), TextureFormat::Rgba8UnormSrgb);
    let mut offscreen = Offscreen::new(&arguments.scene, outputs, format, started)?;
    let step = Duration::from_secs_f64(FRAME_SECONDS);
    let count = arguments.frames.unwrap_or(USUAL_FRAMES);
    let flight = Flight { count, step, after_frame: |_: &Offscreen, _| Ok(()) };
    let frames = match scene::path(&offscreen.world, &arguments.scene)? {
        Some(path) => Film::new(path, step, arguments.frames).draw(
            &mut offscreen,
            &arguments.scene,
            |_| false,
            |_, _, _| Ok(()),
        )?,
        None if arguments.tour => flight.tour(&mut offscreen, &arguments.scene)?,
        None => flight.straight(&mut offscreen, velocity)?,
    };
    offscreen.finish_recording()?;
    let report = report::build(&offscreen, &frames);
    report_file.map_or(Ok(()), |file| report::write(&file, &report))?;
    rainshadow_server::print_result(&report::summary(&report))
}
