//! Emitters and shapes for debugging.
