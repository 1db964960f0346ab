//! The crate's error type.

use rainshadow_gpu::capture_errors;

/// Why something could not be created or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A world, a camera or the settings are at fault.
    #[error(transparent)]
    World(#[from] rainshadow_world::Error),
    /// An argument makes no sense, such as a target of the wrong size.
    #[error("{0}")]
    Invalid(String),
    /// The device lacks a feature, or its limits are too low.
    #[error("{0}")]
    Unsupported(String),
    /// A shader does not compile. The text names the file and line and quotes the source.
    #[error("{0}")]
    Shader(String),
    /// The device failed, most often for want of memory.
    #[error("the GPU failed: {0}")]
    Gpu(String),
    /// The device is gone, as after a driver's reset. Make a new one, and on it a new renderer and
    /// views. The world holds nothing of the old device, so it carries on as it is.
    #[error("the graphics device was lost")]
    DeviceLost,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

// Hidden, as `rainshadow-gpu` is no part of the stable API.
#[doc(hidden)]
impl From<rainshadow_gpu::Error> for Error {
    fn from(error: rainshadow_gpu::Error) -> Self {
        match error {
            rainshadow_gpu::Error::Invalid(cause) => Self::Invalid(cause),
            rainshadow_gpu::Error::Shader(cause) => Self::Shader(cause),
            rainshadow_gpu::Error::Gpu(cause) => Self::Gpu(cause),
            rainshadow_gpu::Error::DeviceLost => Self::DeviceLost,
        }
    }
}

/// Runs `work`. An error that the device raises meanwhile comes before any of its own.
pub(crate) fn checked<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    capture_errors(device, work)?
}
