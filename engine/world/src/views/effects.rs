//! The emitters of particles, and the shapes that are drawn for debugging.
