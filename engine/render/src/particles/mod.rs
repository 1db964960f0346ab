//! GPU particles.

#[derive(Default)]
pub(crate) struct Particles;
