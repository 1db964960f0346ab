//! The JSON of `--report`. Every figure in it is measured.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::Result;
use crate::offscreen::{Frame, Offscreen};
use crate::output::OutputFile;
use crate::ticks::{self, percentile};

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// There is at least one frame.
pub fn build(offscreen: &Offscreen, frames: &[Frame]) -> Value {
    let (adapter, last) = (offscreen.device.adapter.get_info(), frames[frames.len() - 1].stats);
    let frame_ms = |percent| percentile(frames.iter().map(|frame| frame.time), percent);
    let each = Vec::from_iter(frames.iter().map(|frame| milliseconds(frame.time)));
    let mut passes = Map::new();
    for (name, _) in frames.iter().flat_map(|frame| &frame.measurements.passes) {
        // A pass costs nothing in a frame that skips it.
        let time_in = |frame: &Frame| {
            frame.measurements.passes.iter().filter(|pass| pass.0 == *name).map(|pass| pass.1).sum()
        };
        passes.entry(*name).or_insert_with(|| percentile(frames.iter().map(time_in), 50).into());
    }
    let worst = frames.iter().max_by_key(|frame| frame.time).into_iter();
    let worst_passes = worst.flat_map(|frame| &frame.measurements.passes);
    let worst_passes: Value =
        worst_passes.map(|(name, time)| (*name, milliseconds(*time))).collect();
    let (sun, pages) = (offscreen.world.sun(), last.pages.unwrap_or_default());
    let (moon, weather) = (offscreen.world.moon(), offscreen.world.weather());
    let mut report = json!({
        "adapter": {
            "name": adapter.name,
            "backend": adapter.backend.to_str(),
            "driver": format!("{} {}", adapter.driver, adapter.driver_info).trim(),
        },
        "startup_ms": offscreen.startup.map(milliseconds),
        "frames": frames.len(),
        "pipelines_compiled": offscreen.pipelines_compiled,
        "frame_ms": { "p50": frame_ms(50), "p99": frame_ms(99), "max": frame_ms(100), "each": each },
        "cpu_ms": percentile(frames.iter().map(|frame| frame.cpu_time), 50),
        "passes_ms": passes,
        "worst_passes_ms": worst_passes,
        "gpu_bytes": {
            "total": offscreen.device.device.generate_allocator_report().map(|report| report.total_allocated_bytes),
            "vt_cache": pages.cache_bytes,
            "vt_page_table": pages.table_bytes,
            "clouds": last.cloud_bytes,
            "foliage": last.foliage_bytes,
            "meshes": last.mesh_bytes,
            "mesh_pool": last.mesh_pool_bytes,
        },
        "terrain": { "triangles": last.terrain_triangles, "draws": last.terrain_draws },
        "objects": { "triangles": last.object_triangles, "draws": last.object_draws },
        "characters": {
            "drawn": last.characters.drawn,
            "posed": last.characters.posed,
            "morph_bytes": last.characters.morph_bytes,
        },
        "plants": { "resident": last.plants_resident, "considered": last.plants_considered },
        "sun": {
            "elevation": sun.elevation,
            "azimuth": sun.azimuth,
            "illuminance_lux": sun.illuminance(offscreen.camera.position.y),
        },
        "moon": { "elevation": moon.elevation, "azimuth": moon.azimuth, "lit": moon.lit },
        "weather": {
            "name": weather.name,
            "wetness": weather.wetness,
            "puddles": weather.puddles,
            "flow": weather.flow,
            "snow": weather.snow,
        },
    });
    if !offscreen.tick_times.is_empty() {
        ticks::add_to(&mut report, &offscreen.simulation, &offscreen.tick_times);
    }
    let pools = offscreen.device.memory().into_iter().filter(|(_, bytes)| *bytes >= 1 << 20);
    report["gpu_pools"] = pools.map(|(name, bytes)| (name, Value::from(bytes))).collect();
    let update_ms =
        |percent| percentile(frames.iter().map(|frame| frame.stats.streaming_time), percent);
    report["streaming"] = json!({
        "cells_resident": last.streaming.cells_resident,
        "objects_resident": last.streaming.objects_resident,
        "proxies_resident": last.streaming.proxies_resident,
        "bytes_peak": last.streaming.bytes_peak,
        "bytes_budget": last.streaming.bytes_budget,
        "limited": last.streaming.is_limited,
        "failed": last.streaming.failed,
        "update_ms_p50": update_ms(50),
        "update_ms_max": update_ms(100),
        "pool_fragmentation": 1.0 - last.mesh_bytes.max(1) as f64 / last.mesh_pool_bytes.max(1) as f64,
    });
    if last.pages.is_some() {
        let all = || frames.iter().filter_map(|frame| frame.stats.pages);
        report["vt"] = json!({
            "texels_per_metre": offscreen.renderer.settings().vt.texels_per_metre,
            "compressed": pages.is_compressed,
            "capacity": pages.capacity,
            "resident": pages.resident,
            "baked": all().map(|pages| u64::from(pages.baked)).sum::<u64>(),
            "evicted": all().map(|pages| u64::from(pages.evicted)).sum::<u64>(),
            "mip_bias": all().map(|pages| pages.mip_bias).reduce(f32::max),
            "frames_to_sharp": offscreen.frames_to_sharp,
            "sharp_min": frames.iter().filter_map(|frame| frame.measurements.sharp_share).reduce(f32::min),
        });
    }
    report
}

pub fn write(file: &OutputFile, report: &Value) -> Result<()> {
    let mut report = report.clone();
    crate::address::add_to(&mut report);
    let builds = rainshadow_net::share::build_counts();
    report["builds"] = json!({ "built": builds.built, "fetched": builds.fetched });
    Ok(file.write(format!("{report:#}\n").as_bytes())?)
}

/// The report for people: a line for each section.
pub fn summary(report: &Value) -> String {
    let brief = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => {
            format!("{:.2}", number.as_f64().unwrap_or_default())
        }
        other => other.to_string(),
    };
    let line = |(section, value): (&String, &Value)| {
        let figures = value.as_object().map(|figures| {
            let figures =
                figures.iter().filter(|(_, value)| !value.is_object() && !value.is_array());
            Vec::from_iter(figures.map(|(name, value)| format!("{name} {}", brief(value))))
        });
        format!(
            "{section:12} {}\n",
            figures.map_or_else(|| brief(value), |figures| figures.join(", "))
        )
    };
    report.as_object().into_iter().flatten().map(line).collect()
}
