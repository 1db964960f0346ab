//! `rainshadow replay`: the visual debugger. It draws from recordings alone, with a small renderer of
//! its own. `docs/physics-debugger.md` is its manual.
//!
//! A `Session` is what is being looked at. The `panels` show and change it, a `DisplayList` is made
//! of it, and the `Viewport` draws that. A `Canvas` puts the two together, in a window or a picture.

mod canvas;
mod display;
mod markers;
mod mesh;
mod orbit;
mod palette;
mod panels;
mod picture;
mod session;
mod track;
mod viewport;
mod window;

use rainshadow_core::fs::check_outputs;

use crate::Result;
use crate::cli::ReplayArguments;
use crate::output::OutputFile;
use session::Session;

pub fn run(arguments: &ReplayArguments) -> Result<()> {
    check_outputs(arguments.output.clone(), arguments.recordings.iter().map(AsRef::as_ref))?;
    let file = arguments.output.as_deref().map(OutputFile::check).transpose()?;
    let session = Session::open(arguments)?;
    let size = arguments.size.unwrap_or(crate::scene::USUAL_SIZE);
    if let Some(side) = size.iter().find(|side| !canvas::SIDES.contains(side)) {
        let (least, most) = canvas::SIDES.into_inner();
        return Err(format!("--size: {side} is out of range ({least} to {most})").into());
    }
    match file {
        Some(file) => Ok(file.write(&picture::draw(session, size)?)?),
        None => window::run(session, size),
    }
}
