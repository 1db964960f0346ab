//! The glow around bright things.

use wgpu::TextureView;

use crate::canvas::{Canvas, Effect, HDR_FORMAT};
use crate::error::Result;
use crate::gpu::{Gpu, Slot, TextureSpec};

const FIRST: Effect =
    Effect { entry: "first", ..Effect::new("bloom", "post/bloom.wgsl", &[Slot::Texture]) };
const DOWN: Effect = Effect { entry: "down", ..FIRST };
const UP: Effect = Effect { entry: "up", blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..FIRST };
/// Halving stops at about this many texels, so the glow's reach is a share of the picture.
const SMALLEST_SIDE: u32 = 12;

/// From a quarter of the picture's size down.
pub(crate) struct Bloom(Vec<TextureView>);

impl Bloom {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let shrink = |size: [u32; 2], factor| size.map(|side| side.div_ceil(factor));
        let sizes = std::iter::successors(Some(shrink(size, 4)), |size| {
            (size[0].min(size[1]) > SMALLEST_SIDE).then(|| shrink(*size, 2))
        });
        Self(
            sizes
                .map(|size| gpu.texture_view("bloom", TextureSpec::target(size, HDR_FORMAT)))
                .collect(),
        )
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, picture: &TextureView) -> Result<&TextureView> {
        canvas.draw(&FIRST, &[&self.0[0]], &[picture])?;
        self.0.windows(2).try_for_each(|pair| canvas.draw(&DOWN, &[&pair[1]], &[&pair[0]]))?;
        self.0.windows(2).rev().try_for_each(|pair| canvas.draw(&UP, &[&pair[0]], &[&pair[1]]))?;
        Ok(&self.0[0])
    }
}
