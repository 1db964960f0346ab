//! Adding emitters, and drawing shapes for debugging.
