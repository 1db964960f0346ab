//! Particles, and shapes for debugging.
