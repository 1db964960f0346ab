//! Choosing an adapter and making the renderer on it.

use std::collections::BTreeMap;

use rainshadow::{Renderer, Settings, wgpu};

use crate::Result;
use crate::cli::SceneArguments;

pub struct Device {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl Device {
    /// `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the choice.
    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self> {
        let adapter = match std::env::var("WGPU_ADAPTER_NAME") {
            Ok(name) => {
                let adapters =
                    pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
                let names: Vec<_> =
                    adapters.iter().map(|adapter| adapter.get_info().name).collect();
                let chosen = names
                    .iter()
                    .position(|known| known.to_lowercase().contains(&name.to_lowercase()));
                adapters[chosen.ok_or_else(|| {
                    format!(
                        "no graphics adapter matches WGPU_ADAPTER_NAME={name}; there are: {names:?}"
                    )
                })?]
                .clone()
            }
            Err(_) => {
                let power_preference = wgpu::PowerPreference::from_env()
                    .unwrap_or(wgpu::PowerPreference::HighPerformance);
                let options = wgpu::RequestAdapterOptions {
                    power_preference,
                    compatible_surface: surface,
                    ..Default::default()
                };
                pollster::block_on(instance.request_adapter(&options)).map_err(|_| {
                    "no graphics adapter: a Vulkan, Metal or DirectX 12 driver is needed. \
                     With no GPU, Mesa's software driver will do (Debian: mesa-vulkan-drivers)"
                })?
            }
        };
        let (device, queue) = pollster::block_on(
            adapter.request_device(&Renderer::requirements(&adapter).device_descriptor()),
        )
        .map_err(|error| {
            format!("the graphics adapter {} cannot be used: {error}", adapter.get_info().name)
        })?;
        Ok(Self { adapter, device, queue })
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn announce_software(&self, outlook: &str) {
        if self.is_software() {
            log::info!("drawing on the CPU, with {}: {outlook}", self.adapter.get_info().name);
        }
    }

    /// The bytes that the device holds under each label, largest first. Metal does not tell.
    pub fn memory(&self) -> Vec<(String, u64)> {
        let mut pools = BTreeMap::new();
        let report = self.device.generate_allocator_report();
        for allocation in report.into_iter().flat_map(|report| report.allocations) {
            *pools.entry(allocation.name).or_default() += allocation.size;
        }
        let mut pools = Vec::from_iter(pools);
        pools.sort_by_key(|(_, bytes)| std::cmp::Reverse(*bytes));
        pools
    }

    pub fn renderer(&self, settings: &Settings, arguments: &SceneArguments) -> Result<Renderer> {
        let mut renderer = Renderer::new(&self.device, &self.queue, settings.clone())?;
        renderer.cache_pipelines(rainshadow_core::fs::cache_folder())?;
        if let Some(folder) = &arguments.shaders {
            renderer.watch_shaders(folder)?;
        }
        Ok(renderer)
    }
}
