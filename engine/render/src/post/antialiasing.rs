//! Temporal anti-aliasing.

use wgpu::TextureView;

use crate::canvas::{Canvas, Effect, HDR_FORMAT};
use crate::error::Result;
use crate::gpu::{Gpu, Slot, TextureSpec, array_view};
use crate::temporal::{Beat, Phase};

const FOLLOW: Effect = Effect {
    entry: "follow",
    ..Effect::new("taa", "post/antialias.wgsl", &[Slot::Texture, Slot::TextureArray])
};
const GATHER: Effect =
    Effect { entry: "gather", blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..FOLLOW };
const FINISH: Effect = Effect { entry: "finish", ..FOLLOW };
/// A live picture is roughly the mean of this many frames.
const MEMORY: u32 = 10;

/// The history, and a spare. Each is viewed as a texture and as an array.
pub(crate) struct Antialiasing([[TextureView; 2]; 2]);

impl Antialiasing {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        Self([(); 2].map(|()| {
            let view = gpu.texture_view("history", TextureSpec::target(size, HDR_FORMAT));
            [view.clone(), array_view(view.texture())]
        }))
    }

    /// Returns the picture to show. While a still is being gathered, that stays the last live one.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas<'_>,
        beat: &Beat,
        lit: &TextureView,
        is_flashing: bool,
    ) -> Result<&TextureView> {
        let ([[history, history_array], [spare, _]], none) = (&self.0, &canvas.gpu.blank_array);
        match beat.phase {
            Phase::Cut | Phase::Live => {
                let frames = if beat.phase == Phase::Cut {
                    1
                } else if is_flashing {
                    2
                } else {
                    MEMORY
                };
                canvas.draw_numbered(&FOLLOW, &[spare], &[lit, history_array], frames)?;
                self.0.swap(0, 1);
            }
            Phase::Refining { index, .. } => {
                canvas.draw_numbered(&GATHER, &[spare], &[lit, none], index + 1)?;
                if beat.is_settled() {
                    canvas.draw(&FINISH, &[history], &[spare, none])?;
                }
            }
            Phase::Final => {}
        }
        Ok(&self.0[0][0])
    }
}
