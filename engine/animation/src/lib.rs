//! Poses, blending, morph targets and cloth.
