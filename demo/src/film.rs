//! Drawing a camera path frame by frame, for `render` and `bench`.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use rainshadow::CameraPath;

use crate::cli::SceneArguments;
use crate::offscreen::{Frame, Offscreen};
use crate::{Result, console, scene};

pub struct Film {
    path: CameraPath,
    pub count: u32,
    step: Duration,
}

impl Film {
    /// Frames `step` apart from its first key to its last. With a `count`, the path is fitted to that.
    pub fn new(path: CameraPath, step: Duration, count: Option<u32>) -> Self {
        let count = count.unwrap_or(path.duration().div_duration_f64(step).round() as u32 + 1);
        Self { path: path.lasting(step * (count - 1)), count, step }
    }

    /// The world runs through the frames that `is_done`, which are not drawn. `after_frame` is given
    /// each other one, and its number.
    pub fn draw(
        &self,
        offscreen: &mut Offscreen,
        arguments: &SceneArguments,
        is_done: impl Fn(usize) -> bool,
        mut after_frame: impl FnMut(&mut Offscreen, &Frame, usize) -> Result<()>,
    ) -> Result<Vec<Frame>> {
        let are_done = Vec::from_iter((0..self.count as usize).map(is_done));
        let wanted = are_done.iter().filter(|is_done| !**is_done).count();
        if wanted < are_done.len() {
            log::info!("{} of {} frames are there already", are_done.len() - wanted, self.count);
        }
        if wanted > 0 {
            offscreen.warm_up()?;
        }
        scene::start_path(&mut offscreen.world, arguments, &self.path)?;
        let (mut frames, mut drawing) = (Vec::new(), Duration::ZERO);
        for (number, is_done) in are_done.iter().enumerate() {
            let elapsed = self.step * number as u32;
            offscreen.camera =
                scene::follow_path(&mut offscreen.world, arguments, &self.path, elapsed);
            let step = if number == 0 { Duration::ZERO } else { self.step };
            if *is_done {
                offscreen.run(step)?;
                continue;
            }
            if number == 0 || are_done[number - 1] {
                offscreen.run(Duration::ZERO)?;
                offscreen.settle()?;
            }
            let begun = Instant::now();
            let frame = offscreen.draw_after(step)?;
            after_frame(offscreen, &frame, number)?;
            frames.push(frame);
            drawing += begun.elapsed();
            report(frames.len(), wanted, drawing);
        }
        Ok(frames)
    }
}

/// A film may take hours, so a log that shows no bar gets a line at every tenth.
fn report(done: usize, wanted: usize, taken: Duration) {
    let left = (taken.as_secs_f64() * (wanted - done) as f64 / done as f64).round() as u64;
    let task = format!("frame {done} of {wanted}, {}:{:02} left", left / 60, left % 60);
    console::progress(&task, done as f32 / wanted as f32);
    if !std::io::stderr().is_terminal() && 10 * done / wanted > 10 * (done - 1) / wanted {
        log::info!("{task}");
    }
}
