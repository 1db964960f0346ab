//! Pipelines that follow edits to their shaders.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Result, capture_errors};
use crate::shaders::{Buildable, ShaderVariant};

/// A render pipeline that is hot-reloaded.
pub type RenderPipeline = Pipeline<wgpu::RenderPipeline>;
/// A compute pipeline that is hot-reloaded.
pub type ComputePipeline = Pipeline<wgpu::ComputePipeline>;

type Build<P> = Box<dyn Fn(&wgpu::Device, &wgpu::ShaderModule) -> P + Send + Sync>;

/// A pipeline that is rebuilt whenever its shader, or an import of that, is edited.
#[derive(Clone)]
pub struct Pipeline<P>(Arc<PipelineState<P>>);

struct PipelineState<P> {
    variant: ShaderVariant,
    build: Build<P>,
    versions: Mutex<PipelineVersions<P>>,
}

struct PipelineVersions<P> {
    /// Absent while it is queued.
    current: Option<P>,
    next: Option<P>,
    /// How many times it has been replaced.
    reloads: u64,
}

impl<P: Clone + Send + 'static> Pipeline<P> {
    pub(crate) fn unbuilt(variant: ShaderVariant, build: Build<P>) -> Self {
        let versions = Mutex::new(PipelineVersions { current: None, next: None, reloads: 0 });
        Self(Arc::new(PipelineState { variant, build, versions }))
    }

    pub(crate) fn buildable(&self) -> Arc<dyn Buildable> {
        self.0.clone()
    }

    /// Its latest good version.
    ///
    /// # Panics
    ///
    /// If it was deferred, and the queue has not been finished since.
    pub fn get(&self) -> P {
        self.0.versions().current.clone().expect("a frame first finishes the queued pipelines")
    }

    /// Rises with each reload, so that what the pipeline made earlier can be made again.
    pub fn version(&self) -> u64 {
        self.0.versions().reloads
    }
}

impl<P> PipelineState<P> {
    fn versions(&self) -> MutexGuard<'_, PipelineVersions<P>> {
        self.versions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<P: Send> Buildable for PipelineState<P> {
    fn variant(&self) -> &ShaderVariant {
        &self.variant
    }

    fn is_built(&self) -> bool {
        self.versions().current.is_some()
    }

    fn build_next(&self, device: &wgpu::Device, module: &wgpu::ShaderModule) -> Result<()> {
        let pipeline = capture_errors(device, || (self.build)(device, module))?;
        self.versions().next = Some(pipeline);
        Ok(())
    }

    fn swap(&self) {
        let versions = &mut *self.versions();
        if let Some(next) = versions.next.take() {
            versions.reloads += u64::from(versions.current.replace(next).is_some());
        }
    }
}
