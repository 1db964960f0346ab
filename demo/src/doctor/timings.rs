//! How long the adapter takes to compile, and to draw.

use std::time::{Duration, Instant};

use rainshadow::glam::DVec3;
use rainshadow::{Camera, Output};

use super::rig::{Finding, Rig, Stand, Variation};
use crate::Result;

const STEP: Duration = Duration::from_micros(16_667);
const MOST_FRAMES: usize = 120;
/// And as long again before it, for pages and plants to arrive.
const FLIGHT_TIME: Duration = Duration::from_secs(3);

/// With all that the engine has, and compressed as it would be by default.
fn stormy(rig: &mut Rig) -> Result<&mut Stand> {
    let is_compressed = rig.has_bc() && !rig.device.is_software();
    let stand = rig.stand(Variation { is_compressed, has_plants: true }, "thunderstorm")?;
    stand.view.set_output(Output::Lit);
    Ok(stand)
}

pub fn warm_up(rig: &mut Rig) -> Result<Finding> {
    rig.clear();
    let Stand { world, renderer, view, target, .. } = stormy(rig)?;
    let begun = Instant::now();
    renderer.warm_up(world, view)?.wait(drop);
    let time = begun.elapsed();
    let late = renderer.render(world, view, &world.default_camera(), target)?.pipelines_compiled;
    let text = format!("compiling took {time:.1?}, and left {late} pipelines to the first frame");
    Ok(Finding::new(late == 0, text))
}

pub fn frames(rig: &mut Rig) -> Result<Finding> {
    let size @ [width, height] = if rig.device.is_software() { [320, 180] } else { [1280, 720] };
    let stand = stormy(rig)?;
    let mut camera = Camera::look_at(DVec3::new(128.0, 12.0, 240.0), DVec3::new(140.0, 6.0, 100.0));
    stand.resize(size)?;
    stand.settle(&camera, FLIGHT_TIME)?;
    let (begun, mut frames) = (Instant::now(), Vec::new());
    while frames.len() < 3 || frames.len() < MOST_FRAMES && begun.elapsed() < FLIGHT_TIME {
        camera.position.z -= 0.1;
        stand.world.advance(STEP, &[camera.position])?;
        let frame_begun = Instant::now();
        stand.renderer.render(&stand.world, &mut stand.view, &camera, &stand.target)?;
        let passes = stand.renderer.measure(&mut stand.view)?.passes;
        frames.push((frame_begun.elapsed(), passes));
    }
    frames.sort();
    let (count, slowest) = (frames.len(), frames[frames.len() - 1].0);
    let (median, passes) = &frames[count / 2];
    let passes = Vec::from_iter(passes.iter().map(|(name, time)| format!("{name} {time:.2?}")));
    Ok(Finding::Passed(format!(
        "{count} of a storm at {width}x{height}: median {median:.1?}, slowest {slowest:.1?}\n{}",
        if passes.is_empty() { "the adapter times no passes".into() } else { passes.join(", ") }
    )))
}
