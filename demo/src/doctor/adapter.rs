//! The head of the doctor's report.

use rainshadow::wgpu;

use crate::device::Device;

/// A line for each fact.
pub fn describe(instance: &wgpu::Instance, Device { adapter, device, .. }: &Device) -> String {
    let (info, limits) = (adapter.get_info(), adapter.limits());
    let names = |features: wgpu::Features| {
        Vec::from_iter(features.iter_names().map(|(name, _)| name.to_lowercase())).join(" ")
    };
    let all = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let others = all.iter().map(wgpu::Adapter::get_info).filter(|other| *other != info);
    let others = Vec::from_iter(others.map(|other| format!("{} ({})", other.name, other.backend)));
    let limits = format!(
        "texture side {}, layers {}, buffer {} MiB, storage binding {} MiB, bind groups {}, \
         textures a stage {}, storage buffers a stage {}, attachment bytes {}, workgroup {}",
        limits.max_texture_dimension_2d,
        limits.max_texture_array_layers,
        limits.max_buffer_size >> 20,
        limits.max_storage_buffer_binding_size >> 20,
        limits.max_bind_groups,
        limits.max_sampled_textures_per_shader_stage,
        limits.max_storage_buffers_per_shader_stage,
        limits.max_color_attachment_bytes_per_sample,
        limits.max_compute_invocations_per_workgroup,
    );
    let wgpu::AdapterInfo { name, device_type, vendor, device: model, .. } = &info;
    let facts = [
        ("adapter", format!("{name}, {device_type:?}, {vendor:04x}:{model:04x}")),
        ("backend", info.backend.to_string()),
        ("driver", format!("{} {}", info.driver, info.driver_info)),
        ("others", others.join(", ")),
        ("features", names(device.features())),
        ("unused", names(adapter.features() - device.features())),
        ("limits", limits),
    ];
    let line = |(name, text): (&str, String)| {
        format!("{name:12}{}\n", if text.trim().is_empty() { "none" } else { text.trim() })
    };
    facts.map(line).concat()
}
