//! Whether a picture fits on a software adapter, whose textures lie in the process's own memory.
//!
//! Such a driver reports no want of memory: it crashes, or the system ends the process.

use crate::error::{Error, Result};

/// The G-buffer and its wet copy, the lit picture and its scratch, histories, clouds and the target.
const BYTES_PER_PIXEL: u64 = 96;
/// For the page cache, the shadow maps and the driver's compiler, which come after the targets.
const OTHER_BYTES: u64 = 512 << 20;

pub(crate) fn check_picture_fits(device: &wgpu::Device, [width, height]: [u32; 2]) -> Result<()> {
    let targets = u64::from(width) * u64::from(height) * BYTES_PER_PIXEL;
    let bytes = targets + OTHER_BYTES;
    // The size of a small picture is not what decides.
    if targets < OTHER_BYTES / 4
        || device.adapter_info().device_type != wgpu::DeviceType::Cpu
        || can_reserve(bytes) && available().is_none_or(|available| bytes <= available)
    {
        return Ok(());
    }
    Err(Error::Gpu(format!(
        "a picture of {width}×{height} does not fit in memory: it takes about {:.1} GiB on a \
         software adapter",
        bytes as f64 / f64::from(1 << 30)
    )))
}

/// It finds limits on address space and on committed memory, and touches no page.
fn can_reserve(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let fits = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(probe);
    fits
}

/// What Linux could really supply, as it grants more than it has. `None` on other systems.
fn available() -> Option<u64> {
    let text = std::fs::read_to_string("/proc/meminfo").ok()?;
    let field = |name| {
        let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
        rest.split_whitespace().next()?.parse::<u64>().ok()
    };
    let group = std::fs::read_to_string("/sys/fs/cgroup/memory.max").unwrap_or_default();
    let free = (field("MemAvailable:")? + field("SwapFree:")?) << 10;
    Some(free.min(group.trim().parse().unwrap_or(u64::MAX)))
}
