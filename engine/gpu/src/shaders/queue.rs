//! A pipeline's first build: at once, or later and off the frame.

use std::sync::Arc;

use super::ShaderLibrary;
use super::batch::{Batch, BatchProgress};
use super::buildable::{Authorship, Buildable, ShaderVariant, create_module};
use super::composer::Composer;
use crate::error::Result;

impl ShaderLibrary {
    /// Builds a new pipeline, or queues it if pipelines are being deferred.
    pub(crate) fn add(
        &mut self,
        device: &wgpu::Device,
        pipeline: Arc<dyn Buildable>,
    ) -> Result<()> {
        if self.is_deferring {
            self.queued.push(Arc::downgrade(&pipeline));
            return Ok(());
        }
        self.build_now(device, pipeline)
    }

    /// Does nothing to one that has been built.
    pub(crate) fn build_now(
        &mut self,
        device: &wgpu::Device,
        pipeline: Arc<dyn Buildable>,
    ) -> Result<()> {
        if pipeline.is_built() {
            return Ok(());
        }
        let variant = pipeline.variant();
        profiling::scope!("compile pipeline", variant.file);
        let module = self.embedded.compose_file(variant.file, &variant.defined());
        pipeline.build_next(
            device,
            &create_module(device, variant.file, module, Authorship::BuiltIn)?,
        )?;
        self.built_in_place += 1;
        self.register(device, &pipeline);
        Ok(())
    }

    /// Starts building the queued pipelines on worker threads, the last of which calls `when_done`.
    pub fn start_queued(
        &mut self,
        device: &wgpu::Device,
        when_done: impl Fn() + Send + Sync + 'static,
    ) -> Arc<BatchProgress> {
        self.wait_for_started(device);
        let queued = self.queued.iter().filter_map(|pipeline| pipeline.upgrade());
        let composer = || {
            let mut composer = Composer::embedded(self.constants);
            move |variant: &ShaderVariant| composer.compose_file(variant.file, &variant.defined())
        };
        let unbuilt = queued.filter(|pipeline| !pipeline.is_built()).collect();
        let batch = Batch::start(device, unbuilt, Authorship::BuiltIn, composer, when_done);
        self.started.insert(batch).progress.clone()
    }

    /// Takes in what the workers have built. One that failed stays in the queue.
    pub fn wait_for_started(&mut self, device: &wgpu::Device) {
        let built = self.started.take().map(|batch| batch.finish().0).unwrap_or_default();
        for (pipeline, _) in built.iter().filter(|(_, outcome)| outcome.is_ok()) {
            self.register(device, pipeline);
        }
    }

    /// After this, every pipeline can be used.
    pub fn finish_queued(&mut self, device: &wgpu::Device) -> Result<()> {
        self.wait_for_started(device);
        while let Some(last) = self.queued.last() {
            last.upgrade().map_or(Ok(()), |pipeline| self.build_now(device, pipeline))?;
            self.queued.pop();
        }
        Ok(())
    }

    /// How many pipelines a caller has had to build on its own thread.
    pub fn built_in_place(&self) -> u32 {
        self.built_in_place
    }
}
