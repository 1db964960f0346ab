//! Building many pipelines at once, on worker threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::buildable::{Authorship, Buildable, ShaderVariant, create_module};
use crate::error::Result;

/// Each composes the imports for itself, so more would gain little.
const MAX_WORKERS: usize = 8;

/// A pipeline, and whether its next version is ready to be swapped in.
pub(crate) type BuildOutcome = (Arc<dyn Buildable>, Result<()>);

/// How far a batch of pipelines has come.
#[derive(Debug, Default)]
pub struct BatchProgress {
    total: usize,
    built: AtomicUsize,
    is_done: AtomicBool,
}

impl BatchProgress {
    /// From 0 to 1, which it reaches only when the batch is done.
    pub fn share(&self) -> f32 {
        let built = self.built.load(Ordering::Relaxed);
        if self.is_done() { 1.0 } else { built as f32 / (self.total + 1) as f32 }
    }

    /// Whether every worker has ended.
    pub fn is_done(&self) -> bool {
        self.is_done.load(Ordering::Acquire)
    }
}

/// The last worker drops it, however that worker ends.
struct BatchEnd {
    progress: Arc<BatchProgress>,
    when_done: Box<dyn Fn() + Send + Sync>,
}

impl Drop for BatchEnd {
    fn drop(&mut self) {
        (self.when_done)();
        self.progress.is_done.store(true, Ordering::Release);
    }
}

/// Pipelines that share a module go to one worker.
type WaitingPipelines = Mutex<BTreeMap<ShaderVariant, Vec<Arc<dyn Buildable>>>>;

/// Pipelines being built. Dropping it abandons those that have not been started.
pub(crate) struct Batch {
    pub progress: Arc<BatchProgress>,
    waiting: Arc<WaitingPipelines>,
    workers: Vec<JoinHandle<Vec<BuildOutcome>>>,
}

impl Batch {
    /// `composer` is called for each worker.
    pub fn start<C>(
        device: &wgpu::Device,
        pipelines: Vec<Arc<dyn Buildable>>,
        authorship: Authorship,
        composer: impl Fn() -> C,
        when_done: impl Fn() + Send + Sync + 'static,
    ) -> Self
    where
        C: FnMut(&ShaderVariant) -> std::result::Result<naga::Module, String> + Send + 'static,
    {
        let progress = Arc::new(BatchProgress { total: pipelines.len(), ..Default::default() });
        let mut waiting = BTreeMap::<_, Vec<_>>::new();
        for pipeline in pipelines {
            waiting.entry(pipeline.variant().clone()).or_default().push(pipeline);
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let count = cores.min(MAX_WORKERS).min(waiting.len());
        let waiting = Arc::new(Mutex::new(waiting));
        let end = Arc::new(BatchEnd { progress: progress.clone(), when_done: Box::new(when_done) });
        let spawn = |_| {
            let (device, waiting, end) = (device.clone(), waiting.clone(), end.clone());
            let (thread, compose) = (std::thread::Builder::new(), composer());
            let work = move || work(&device, &waiting, &end.progress, authorship, compose);
            thread.name("pipelines".into()).spawn(work).ok()
        };
        Self { workers: (0..count).filter_map(spawn).collect(), progress, waiting }
    }

    /// Waits for the workers. Returns what they built, and what is left if none could be started.
    pub fn finish(mut self) -> (Vec<BuildOutcome>, Vec<Arc<dyn Buildable>>) {
        let join = |worker: JoinHandle<_>| {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        let built = self.workers.drain(..).flat_map(join).collect();
        (built, self.take_waiting())
    }

    fn take_waiting(&self) -> Vec<Arc<dyn Buildable>> {
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut *waiting).into_values().flatten().collect()
    }
}

impl Drop for Batch {
    /// A process must not end while a thread is inside the driver.
    fn drop(&mut self) {
        self.take_waiting();
        self.workers.drain(..).for_each(|worker| drop(worker.join()));
    }
}

fn work(
    device: &wgpu::Device,
    waiting: &WaitingPipelines,
    progress: &BatchProgress,
    authorship: Authorship,
    mut compose: impl FnMut(&ShaderVariant) -> std::result::Result<naga::Module, String>,
) -> Vec<BuildOutcome> {
    let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).pop_first();
    let mut outcomes = Vec::new();
    while let Some((variant, pipelines)) = next() {
        let module = create_module(device, variant.file, compose(&variant), authorship);
        for pipeline in pipelines {
            let outcome = module.clone().and_then(|module| pipeline.build_next(device, &module));
            progress.built.fetch_add(1, Ordering::Relaxed);
            outcomes.push((pipeline, outcome));
        }
    }
    outcomes
}
