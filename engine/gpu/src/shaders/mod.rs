//! The shaders in use, and hot reload: validate first, then swap.

mod batch;
mod buildable;
mod composer;
mod interface;
mod layout;
mod queue;
mod variants;
#[cfg_attr(not(feature = "hot-reload"), allow(dead_code))]
mod watcher;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Weak};

pub use batch::BatchProgress;
pub(crate) use buildable::{Buildable, ShaderVariant};
pub use composer::ShaderConstants;
pub use layout::assert_layout;
pub use variants::{check_folder, for_each_variant};

use crate::error::{Error, Result};
use batch::{Batch, BuildOutcome};
use buildable::{Authorship, create_module};
use composer::Composer;
use interface::compose_checked;
use watcher::{Watcher, read_folder};

struct WatchedPipeline {
    pipeline: Weak<dyn Buildable>,
    /// Why it still runs an earlier version.
    error: Option<String>,
}

/// The embedded WGSL, any folder of edits to it, and the pipelines that follow those edits.
pub struct ShaderLibrary {
    constants: ShaderConstants,
    embedded: Composer,
    edited: Option<(Watcher, Composer)>,
    pipelines: Vec<WatchedPipeline>,
    /// Whether new pipelines are queued, and not built.
    pub(crate) is_deferring: bool,
    queued: Vec<Weak<dyn Buildable>>,
    /// First builds of the queued pipelines.
    started: Option<Batch>,
    built_in_place: u32,
    /// Rebuilds, and the files whose edits they are for.
    reloading: Option<(Batch, BTreeSet<String>)>,
    read_error: Option<String>,
    rebuilt: BTreeSet<&'static str>,
    /// The warnings that have been logged about files which replace no shader.
    warned: BTreeSet<String>,
}

impl ShaderLibrary {
    pub(crate) fn new(constants: ShaderConstants) -> Self {
        Self {
            constants,
            embedded: Composer::embedded(constants),
            edited: None,
            pipelines: Vec::new(),
            is_deferring: false,
            queued: Vec::new(),
            started: None,
            built_in_place: 0,
            reloading: None,
            read_error: None,
            rebuilt: BTreeSet::new(),
            warned: BTreeSet::new(),
        }
    }

    /// Compiles a host's WGSL, which may import ours.
    pub fn host_module(
        &mut self,
        device: &wgpu::Device,
        source: &str,
        defines: &[(&str, u32)],
    ) -> Result<wgpu::ShaderModule> {
        let module = self.embedded.compose(source, "host shader", defines);
        create_module(device, "host shader", module, Authorship::Foreign)
    }

    /// Puts a pipeline that was built from the embedded files to use, and keeps it up to date with
    /// the edited ones.
    fn register(&mut self, device: &wgpu::Device, pipeline: &Arc<dyn Buildable>) {
        pipeline.swap();
        self.pipelines.retain(|watched| watched.pipeline.strong_count() > 0);
        self.pipelines.push(WatchedPipeline { pipeline: Arc::downgrade(pipeline), error: None });
        if let Some((_, edited)) = &self.edited {
            let stale = self.stale(self.pipelines.len() - 1, &self.embedded.differences(edited));
            let outcomes = self.rebuild_now(device, stale);
            // Nothing has yet been made with it.
            let rebuilt = self.take_rebuilt();
            self.take_in(outcomes, &BTreeSet::new());
            self.rebuilt = rebuilt;
        }
    }

    /// Takes files from `folder` in place of the embedded ones, now and whenever they change.
    pub fn watch(&mut self, device: &wgpu::Device, folder: &Path) -> Result<()> {
        self.finish_queued(device)?;
        self.finish_reload(device);
        let watcher = Watcher::new(folder).map_err(Error::Invalid)?;
        let found = read_folder(folder).map_err(Error::Invalid)?;
        self.embedded.check_folder_holds_any(folder, &found).map_err(Error::Invalid)?;
        let current = self
            .edited
            .take()
            .map_or_else(|| Composer::embedded(self.constants), |(_, composer)| composer);
        self.edited = Some((watcher, current));
        let changed = self.adopt(found);
        let outcomes = self.rebuild_now(device, self.stale(0, &changed));
        self.take_in(outcomes, &changed);
        Ok(())
    }

    /// Starts rebuilding for any edits on worker threads, and swaps in an edit's pipelines together
    /// once all are ready. It never waits.
    pub fn poll(&mut self, device: &wgpu::Device) {
        profiling::function_scope!();
        if self.reloading.as_ref().is_some_and(|(batch, _)| !batch.progress.is_done()) {
            return;
        }
        self.finish_reload(device);
        let Some((watcher, _)) = &mut self.edited else { return };
        match watcher.take_change().then(|| read_folder(&watcher.folder)) {
            Some(Ok(files)) => self.start_reload(device, files),
            Some(Err(error)) => {
                log::error!("{error}");
                self.read_error = Some(error);
            }
            None => {}
        }
    }

    /// The files of the pipelines that have been rebuilt since the last call.
    pub fn take_rebuilt(&mut self) -> BTreeSet<&'static str> {
        std::mem::take(&mut self.rebuilt)
    }

    /// Why an edited shader is not in use, if one is not.
    pub fn error(&self) -> Option<String> {
        self.read_error
            .clone()
            .or_else(|| self.pipelines.iter().find_map(|watched| watched.error.clone()))
    }

    /// Returns the files that have changed.
    fn adopt(&mut self, files: BTreeMap<String, String>) -> BTreeSet<String> {
        let Some((watcher, current)) = &mut self.edited else { return BTreeSet::new() };
        let next = Composer::new(self.constants, watcher.folder.clone(), files);
        let warnings = next.unmatched_file_warnings();
        warnings.difference(&self.warned).for_each(|warning| log::warn!("{warning}"));
        (self.warned, self.read_error) = (warnings, None);
        std::mem::replace(current, next).differences(current)
    }

    /// The pipelines from `first` on that a change may alter or mend.
    fn stale(&self, first: usize, changed: &BTreeSet<String>) -> Vec<Arc<dyn Buildable>> {
        let Some((_, composer)) = self.edited.as_ref().filter(|_| !changed.is_empty()) else {
            return Vec::new();
        };
        let mut reached = BTreeMap::new();
        let mut is_reached = |file| {
            *reached
                .entry(file)
                .or_insert_with(|| !composer.dependencies(file).is_disjoint(changed))
        };
        let stale = |watched: &WatchedPipeline| {
            let pipeline = watched.pipeline.upgrade()?;
            (watched.error.is_some() || is_reached(pipeline.variant().file)).then_some(pipeline)
        };
        self.pipelines[first..].iter().filter_map(stale).collect()
    }

    fn start_reload(&mut self, device: &wgpu::Device, files: BTreeMap<String, String>) {
        let changed = self.adopt(files);
        let Some((watcher, edited)) = &self.edited else { return };
        let composer = || {
            let edited =
                Composer::new(self.constants, watcher.folder.clone(), edited.files.clone());
            let mut both = [Composer::embedded(self.constants), edited];
            move |variant: &ShaderVariant| {
                compose_checked(both.each_mut(), variant.file, &variant.defined())
            }
        };
        let batch =
            Batch::start(device, self.stale(0, &changed), Authorship::Foreign, composer, || ());
        self.reloading = Some((batch, changed));
    }

    fn finish_reload(&mut self, device: &wgpu::Device) {
        let Some((batch, changed)) = self.reloading.take() else { return };
        let (mut outcomes, left) = batch.finish();
        outcomes.extend(self.rebuild_now(device, left));
        self.take_in(outcomes, &changed);
    }

    fn rebuild_now(
        &mut self,
        device: &wgpu::Device,
        pipelines: Vec<Arc<dyn Buildable>>,
    ) -> Vec<BuildOutcome> {
        let Some((_, edited)) = &mut self.edited else { return Vec::new() };
        let rebuild = |pipeline: Arc<dyn Buildable>| {
            let variant = pipeline.variant();
            let module =
                compose_checked([&mut self.embedded, edited], variant.file, &variant.defined());
            let outcome = create_module(device, variant.file, module, Authorship::Foreign)
                .and_then(|module| pipeline.build_next(device, &module));
            (pipeline, outcome)
        };
        pipelines.into_iter().map(rebuild).collect()
    }

    /// Swaps in those that were built. The others keep their last good versions.
    fn take_in(&mut self, outcomes: Vec<BuildOutcome>, changed: &BTreeSet<String>) {
        let Some((_, composer)) = &self.edited else { return };
        // One mistake in an import breaks many pipelines, and is told once for each save.
        let errors = self.pipelines.iter().filter_map(|watched| watched.error.clone());
        let mut told = BTreeSet::from_iter(errors.filter(|_| changed.is_empty()));
        for (pipeline, outcome) in outcomes {
            let file = pipeline.variant().file;
            let error = outcome.err().map(|error| match error {
                Error::Gpu(cause) => format!("{}: {cause}", composer.shown_path(file)),
                other => other.to_string(),
            });
            match &error {
                None => {
                    pipeline.swap();
                    self.rebuilt.insert(file);
                }
                Some(error) if told.insert(error.clone()) => log::error!(
                    "a shader has an error, so its last good version stays in use\n{error}"
                ),
                Some(_) => {}
            }
            let weak = Arc::downgrade(&pipeline);
            if let Some(watched) = self.pipelines.iter_mut().find(|it| it.pipeline.ptr_eq(&weak)) {
                watched.error = error;
            }
        }
        if !changed.is_empty() && self.error().is_none() {
            let files = Vec::from_iter(changed.iter().map(String::as_str));
            log::info!("took in the change to {}", files.join(", "));
        }
    }
}
