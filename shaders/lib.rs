//! The WGSL of the Rainshadow renderer, embedded so that a packaged build holds it.

/// Each file's path, such as `common/view.wgsl`, and its text.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
