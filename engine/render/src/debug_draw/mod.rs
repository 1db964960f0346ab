//! Lines, boxes and labels for debugging.

#[derive(Default)]
pub(crate) struct DebugDraw;
