//! Keeping the driver's compiled pipelines in a file between runs.

use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rainshadow_core::error::InFile;
use rainshadow_core::fs::{read_start, replace_file};
use rainshadow_gpu::Gpu;

use crate::error::{Error, Result, checked};

/// A cache only grows, so one that is larger than this is begun again.
const MAX_BYTES: u64 = 64 << 20;

/// A checksum, and then wgpu's data. It is saved when dropped.
pub(crate) struct PipelineCacheFile {
    path: PathBuf,
    cache: wgpu::PipelineCache,
    /// The checksum of what the file holds.
    saved: AtomicU64,
}

/// wgpu checks the driver and the length, but not the contents, and drivers trust those.
fn checksum(data: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish()
}

fn sound_data(file: &[u8]) -> Option<&[u8]> {
    let (stored, data) = file.split_first_chunk()?;
    (u64::from_le_bytes(*stored) == checksum(data)).then_some(data)
}

impl PipelineCacheFile {
    /// `None` if the device has no pipeline cache.
    pub fn open(gpu: &Gpu, folder: &Path) -> Result<Option<Self>> {
        let has_feature = gpu.device.features().contains(wgpu::Features::PIPELINE_CACHE);
        let key = wgpu::util::pipeline_cache_key(&gpu.device.adapter_info());
        let Some(key) = key.filter(|_| has_feature) else { return Ok(None) };
        let path = folder.join(key);
        let file = path.is_file().then(|| read_start(&path, MAX_BYTES).ok()).flatten();
        let data = file.as_deref().and_then(sound_data);
        let descriptor = wgpu::PipelineCacheDescriptor { label: None, data, fallback: true };
        #[expect(unsafe_code, reason = "wgpu has no safe way to make a pipeline cache")]
        // SAFETY: the checksum shows that `data` is what `get_data` returned.
        let cache =
            checked(&gpu.device, || Ok(unsafe { gpu.device.create_pipeline_cache(&descriptor) }))?;
        let is_kept = |_| Error::Invalid("the renderer already has a pipeline cache".into());
        gpu.pipeline_cache.set(cache.clone()).map_err(is_kept)?;
        Ok(Some(Self { path, cache, saved: data.map_or(0, checksum).into() }))
    }

    /// A failure costs only time, at the next start.
    pub fn save(&self) {
        let Some(data) = self.cache.get_data() else { return };
        let sum = checksum(&data);
        if self.saved.swap(sum, Ordering::Relaxed) == sum {
            return;
        }
        let bytes = [&sum.to_le_bytes()[..], &data].concat();
        let _ = self.path.parent().map(std::fs::create_dir_all);
        if let Err(error) =
            replace_file(&self.path, |file| file.write_all(&bytes).in_file(&self.path))
        {
            log::debug!("the compiled pipelines are not kept: {error}");
        }
    }
}

impl Drop for PipelineCacheFile {
    fn drop(&mut self) {
        self.save();
    }
}
