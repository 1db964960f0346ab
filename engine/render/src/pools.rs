//! The blocks of the renderer's own pools, and what lies where in each.

use std::ops::Range;

/// One buffer that the renderer divides among many owners, from
/// [`Renderer::memory_blocks`](crate::Renderer::memory_blocks).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemoryBlock {
    /// The pool that it belongs to, such as `meshes`.
    pub pool: &'static str,
    /// Its size.
    pub bytes: u64,
    /// The ranges of its bytes that are in use, in order, each with its owner. The gaps are free.
    pub ranges: Vec<(Range<u64>, String)>,
}
