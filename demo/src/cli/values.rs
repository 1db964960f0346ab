//! From the text of an option to its value.

use std::path::PathBuf;

use rainshadow::WorldError;
use rainshadow_core::error::printable;
use rainshadow_server::cli::values::numbers;
pub use rainshadow_server::cli::values::{
    assignment, has_extension, seconds, simulated_seconds, triple,
};

pub const VIDEO_ENDINGS: [&str; 4] = ["mp4", "mkv", "mov", "webm"];

/// A longitude and a latitude, and perhaps a height above the ground.
pub type EarthPoint = ([f64; 2], Option<f64>);

pub fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| {
        Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
    });
    sides.ok_or("expected a width and a height, as in 1280x720")
}

pub fn pair(text: &str) -> Result<[f64; 2], &'static str> {
    numbers(text).ok_or("expected two numbers with a comma between")
}

pub fn on_earth(text: &str) -> Result<EarthPoint, &'static str> {
    let with_height =
        numbers(text).map(|[longitude, latitude, height]| ([longitude, latitude], Some(height)));
    with_height
        .or(numbers(text).map(|place| (place, None)))
        .ok_or("expected two or three numbers with commas between")
}

/// Puts the option in place of the API's name for the same argument.
pub fn option_fault(option: &str) -> impl Fn(WorldError) -> String {
    move |error| match error {
        WorldError::Argument { cause, .. } => format!("{option}: {}", printable(cause)),
        _ => error.to_string(),
    }
}

pub fn corners(text: &str) -> Result<[f64; 4], &'static str> {
    numbers(text).ok_or("expected four numbers with commas between")
}

pub fn picture_path(text: &str) -> Result<PathBuf, &'static str> {
    let mut endings = ["png", "jpg", "jpeg", "exr"].iter().chain(&VIDEO_ENDINGS);
    let is_known = endings.any(|extension| has_extension(text.as_ref(), extension));
    is_known.then(|| text.into()).ok_or(
        "the name must end in .png or .exr or .jpg, or for a video in .mp4, .mkv, .mov or .webm",
    )
}

pub fn png_path(text: &str) -> Result<PathBuf, &'static str> {
    has_extension(text.as_ref(), "png").then(|| text.into()).ok_or("the name must end in .png")
}
