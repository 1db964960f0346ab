//! The debug shapes that a world holds: named layers, and batches that last for a time.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use rainshadow_core::error::{Error, Result};

use super::debug_shape::{DebugLabel, DebugLine, DebugShape};

/// In all layers and timed batches together.
const MAX_LINES: usize = 250_000;
const MAX_LABEL_BYTES: usize = 32_000;
const MAX_LAYERS: usize = 1024;

/// Shapes that come and go together.
#[derive(Debug, Default)]
pub struct DebugBatch {
    pub lines: Vec<DebugLine>,
    pub labels: Vec<DebugLabel>,
    label_bytes: usize,
}

impl DebugBatch {
    pub(crate) fn new(shapes: impl IntoIterator<Item = DebugShape>) -> Result<Self> {
        let mut batch = Self::default();
        for shape in shapes {
            if let Some(label) = shape.flatten(&mut batch.lines)? {
                batch.label_bytes += label.text.len().max(1);
                batch.labels.push(label);
            }
            DebugUsage::default().with(&batch)?;
        }
        Ok(batch)
    }

    fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.labels.is_empty()
    }
}

#[derive(Clone, Copy, Default)]
struct DebugUsage {
    lines: usize,
    label_bytes: usize,
}

impl DebugUsage {
    fn with(self, batch: &DebugBatch) -> Result<Self> {
        let (lines, label_bytes) =
            (self.lines + batch.lines.len(), self.label_bytes + batch.label_bytes);
        if lines > MAX_LINES || label_bytes > MAX_LABEL_BYTES {
            let cause = format!(
                "a world holds {MAX_LINES} lines and {MAX_LABEL_BYTES} bytes of labels at most"
            );
            return Err(Error::argument("debug shapes", cause));
        }
        Ok(Self { lines, label_bytes })
    }

    fn without(self, batch: &DebugBatch) -> Self {
        Self {
            lines: self.lines - batch.lines.len(),
            label_bytes: self.label_bytes - batch.label_bytes,
        }
    }
}

/// Batches are shared, so that a renderer holds the lock only while it lists them.
#[derive(Default)]
pub(crate) struct DebugLayers {
    named: BTreeMap<String, Arc<DebugBatch>>,
    timed: Vec<(Range<Duration>, Arc<DebugBatch>)>,
    /// The clock when `timed` was last swept.
    swept: Duration,
    usage: DebugUsage,
}

impl DebugLayers {
    pub fn set(&mut self, name: &str, batch: DebugBatch, now: Duration) -> Result<()> {
        if batch.is_empty() {
            self.clear(name);
            return Ok(());
        }
        self.sweep(now);
        let old = self.named.get(name);
        if old.is_none() && self.named.len() == MAX_LAYERS {
            return Err(Error::argument(
                "debug layer",
                format!("a world holds {MAX_LAYERS} at most"),
            ));
        }
        self.usage = old.map_or(self.usage, |old| self.usage.without(old)).with(&batch)?;
        self.named.insert(name.to_owned(), batch.into());
        Ok(())
    }

    pub fn clear(&mut self, name: &str) {
        if let Some(old) = self.named.remove(name) {
            self.usage = self.usage.without(&old);
        }
    }

    /// It lasts until the clock next moves, if no longer.
    pub fn add_timed(&mut self, batch: DebugBatch, now: Duration, span: Duration) -> Result<()> {
        self.sweep(now);
        self.usage = self.usage.with(&batch)?;
        if !batch.is_empty() {
            let end = now.saturating_add(span.max(Duration::from_nanos(1)));
            self.timed.push((now..end, batch.into()));
        }
        Ok(())
    }

    pub fn batches(&mut self, now: Duration) -> Vec<Arc<DebugBatch>> {
        self.sweep(now);
        self.named.values().chain(self.timed.iter().map(|(_, batch)| batch)).cloned().collect()
    }

    fn sweep(&mut self, now: Duration) {
        if std::mem::replace(&mut self.swept, now) != now {
            for (_, batch) in self.timed.extract_if(.., |(span, _)| !span.contains(&now)) {
                self.usage = self.usage.without(&batch);
            }
        }
    }
}
