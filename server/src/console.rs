//! Messages and progress, on standard error.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use log::Level;
use rainshadow_core::error::printable;
use rainshadow_world::OpenOptions;

const BAR_STEPS: f32 = 1000.0;

/// The task in progress. Its bar hides itself unless standard error is a terminal.
static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

struct Logger;

impl log::Log for Logger {
    /// The libraries' errors reach the user through ours, unless `RAINSHADOW_LOG` asks for them.
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("rainshadow") || std::env::var_os("RAINSHADOW_LOG").is_some()
    }

    fn log(&self, record: &log::Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let prefix = match record.level() {
            Level::Error => "error: ",
            Level::Warn => "warning: ",
            _ => "",
        };
        let text = as_one_message(&record.args().to_string());
        // With standard error closed there is nobody to tell.
        let print = || writeln!(std::io::stderr(), "{prefix}{text}").ok();
        BAR.lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .map_or_else(print, |bar| bar.suspend(print));
    }

    fn flush(&self) {}
}

/// Later lines are indented, so that none can pass for a message of its own. A shader's error comes
/// with a prefix, which would then be there twice.
fn as_one_message(text: &str) -> String {
    Vec::from_iter(text.trim_start_matches("error: ").lines().map(printable)).join("\n  ")
}

pub fn install_logger() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
}

/// Options that know the simulation's keys, and show long work as a progress bar.
pub fn open_options() -> OpenOptions {
    OpenOptions::new().progress(progress).register(rainshadow_sim::registry())
}

/// Shows the share of a task that is done. A share of 1 ends it.
pub fn progress(task: &str, done: f32) {
    let mut current = BAR.lock().unwrap_or_else(PoisonError::into_inner);
    let bar = current.get_or_insert_with(|| {
        let style = ProgressStyle::with_template("{msg:20} [{bar:40}] {percent}%")
            .expect("the template is fixed");
        ProgressBar::new(BAR_STEPS as u64).with_style(style.progress_chars("=> "))
    });
    bar.set_message(task.to_owned());
    bar.set_position((done * BAR_STEPS) as u64);
    if done >= 1.0 {
        bar.finish_and_clear();
        *current = None;
    }
}
