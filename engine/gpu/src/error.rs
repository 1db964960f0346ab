//! Errors, and catching those of the device before they reach the host's handler.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// Why the GPU could not do something.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// An argument makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// A shader does not compile. The text names the file and line.
    #[error("{0}")]
    Shader(String),
    /// The device raised an error, most often for want of memory.
    #[error("the GPU failed: {0}")]
    Gpu(String),
    /// The device is gone.
    #[error("the graphics device was lost")]
    DeviceLost,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// wgpu tells only the device's one callback, which is the host's. But a lost device makes no
/// buffer, and alone among failures raises no error for it.
pub(crate) fn is_lost(device: &wgpu::Device) -> bool {
    let (can_map, error) = scoped(device, || {
        let probe = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("probe"),
            size: wgpu::MAP_ALIGNMENT,
            usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        });
        probe.get_mapped_range_mut(..).is_ok()
    });
    !can_map && !matches!(error, Some(wgpu::Error::OutOfMemory { .. }))
}

fn scoped<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let mut scopes =
        [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let outcome = work();
    scopes.reverse();
    (outcome, scopes.map(pop_now).into_iter().flatten().next())
}

/// Never waits. Every native backend has its answer ready, and only a browser's comes later.
fn pop_now(scope: wgpu::ErrorScopeGuard) -> Option<wgpu::Error> {
    match pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(error) => error,
        Poll::Pending => None,
    }
}

/// Runs `work`, and returns any error that the device raises, which would otherwise go to the
/// host's handler or panic.
pub fn capture_errors<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T> {
    match scoped(device, work) {
        _ if is_lost(device) => Err(Error::DeviceLost),
        (_, Some(error)) => Err(Error::Gpu(error.to_string())),
        (outcome, None) => Ok(outcome),
    }
}
