//! Model and texture files, made here.

#![cfg(feature = "formats")]

mod blocks;
mod characters;
mod compression;
mod crowns;
mod cut_outs;
mod damage;
mod gltf;
mod materials;
mod real_data;
mod rigs;
mod scenes;
mod shapes;

use std::cell::RefCell;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// What `work` returns, and what it warns of.
fn with_warnings<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    // Only the first test's call succeeds.
    let _ = log::set_logger(&Recorder);
    log::set_max_level(log::LevelFilter::Warn);
    WARNINGS.take();
    (work(), WARNINGS.take())
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, String>, words: &[&str]) {
    let Err(cause) = outcome else { panic!("it was accepted") };
    assert!(words.iter().all(|word| cause.contains(word)), "{cause}");
}
