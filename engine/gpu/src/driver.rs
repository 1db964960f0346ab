//! Drivers with faults that have to be worked around.

/// Whether it is Mesa's software driver from before version 25, as in Debian 12.
pub(crate) fn is_old_lavapipe(device: &wgpu::Device) -> bool {
    let info = device.adapter_info();
    let major = info
        .driver_info
        .strip_prefix("Mesa ")
        .and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    info.driver == "llvmpipe" && major.is_some_and(|major| major < 25)
}
