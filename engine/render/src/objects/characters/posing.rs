//! Posing one character for a frame: its palette, morph weights, tattoos and garments.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, UVec2, Vec4};
use rainshadow_gpu::Gpu;
use rainshadow_world::views::characters::{Character, CharacterView, CrowdEntry};
use rainshadow_world::{Model, Pose, Tattoo};

use super::pose_ring::PoseRing;
use super::tattoos::TattooImages;

/// Feet meet the ground in full while an error of the first share of a character's size would show, and
/// not at all from the second. That costs a pose of its own, which no other character can share.
const FOOTED: [f32; 2] = [0.006, 0.012];
/// A tattoo is too small to see where an error of this share would not show.
const TATTOOED: f32 = 0.04;

/// What a character is posed with and for.
pub(super) struct PoseInputs<'a> {
    pub view: CharacterView<'a>,
    pub character: &'a Character,
    pub transform: &'a DAffine3,
    /// The character's own time.
    pub seconds: f64,
    /// The error that would not show, in the model's units.
    pub tolerance: f32,
    /// Cloth needs the palette itself, and not just its place on the GPU.
    pub has_cloth: bool,
}

impl PoseInputs<'_> {
    #[inline]
    fn share_of_size(&self) -> f32 {
        self.tolerance / self.character.animator.size()
    }
}

pub(super) struct Poser {
    pub ring: PoseRing,
    pub tattoos: TattooImages,
    /// The latest that was worked out.
    pose: Option<Pose>,
    weights: Vec<f32>,
    particles: Vec<Affine3A>,
    /// In this frame.
    pub posed: u32,
}

impl Poser {
    pub fn new(gpu: &Gpu) -> Self {
        let (pose, weights, particles) = Default::default();
        Self {
            ring: PoseRing::new(gpu),
            tattoos: TattooImages::new(gpu),
            pose,
            weights,
            particles,
            posed: 0,
        }
    }

    /// Its place in the ring.
    #[inline]
    pub fn palette(&mut self, inputs: &PoseInputs<'_>) -> u32 {
        let (animator, [full, none]) = (&inputs.character.animator, FOOTED);
        let footing = ((none - inputs.share_of_size()) / (none - full)).clamp(0.0, 1.0)
            * f32::from(animator.feet().len() > 0);
        if footing > 0.0 || inputs.has_cloth {
            return self.evaluate(inputs, footing);
        }
        let key = animator.pose_key(inputs.seconds, inputs.tolerance);
        self.ring.find(key).unwrap_or_else(|| {
            let place = self.evaluate(inputs, 0.0);
            self.ring.share(key, place)
        })
    }

    /// The places of its palette and of any morph weights, if the ring has them already.
    #[inline(always)]
    pub fn known(
        &self,
        entry: &CrowdEntry,
        seconds: f64,
        tolerance: f32,
    ) -> Option<(u32, Option<u32>)> {
        let cadence = &entry.cadence;
        if !cadence.has_steady_weights || entry.has_feet && tolerance < FOOTED[1] * cadence.size {
            return None;
        }
        let palette = self.ring.find(cadence.pose_key(seconds, tolerance)?)?;
        Some((
            palette,
            cadence.weights.map_or(Some(None), |key| self.ring.find(key.into()).map(Some))?,
        ))
    }

    #[inline(never)]
    fn evaluate(&mut self, inputs: &PoseInputs<'_>, footing: f32) -> u32 {
        let PoseInputs { view, character, transform, tolerance, .. } = *inputs;
        let pose = self.pose.get_or_insert_with(|| character.animator.pose());
        character.animator.pose_into(pose, inputs.seconds, tolerance);
        if footing > 0.0 {
            character.plant_feet(pose, transform, view.terrain(), footing);
        }
        self.posed += 1;
        self.ring.push_palette(pose.palette())
    }

    /// Their place in the ring, unless all are zero.
    #[inline]
    pub fn morph_weights(&mut self, inputs: &PoseInputs<'_>) -> Option<u32> {
        let key = inputs.character.animator.weights_key(&mut self.weights, inputs.seconds)?;
        Some(self.ring.find(key).unwrap_or_else(|| {
            inputs.character.animator.morph_weights_into(&mut self.weights, inputs.seconds);
            self.weights.resize(self.weights.len().next_multiple_of(4), 0.0);
            let place = self.ring.push(self.weights.chunks(4).map(Vec4::from_slice));
            self.ring.share(key, place)
        }))
    }

    /// Their place in the ring, and how many show.
    #[inline]
    pub fn tattoos(&mut self, gpu: &Gpu, inputs: &PoseInputs<'_>, may_wait: bool) -> UVec2 {
        if inputs.character.tattoos.is_empty() || inputs.share_of_size() > TATTOOED {
            return UVec2::ZERO;
        }
        let mut vectors = |tattoo @ Tattoo { image, part, look }: &Tattoo| {
            let layer = self.tattoos.layer(gpu, image, may_wait)?;
            Some([
                look.centre.extend(f32::from(*part as u8)).extend(layer as f32),
                Vec4::from(tattoo.image_from_offset().matrix2.to_cols_array()),
                look.tint.extend(look.opacity),
            ])
        };
        let all = Vec::from_iter(inputs.character.tattoos.iter().filter_map(&mut vectors));
        UVec2::new(self.ring.push(all.as_flattened().iter().copied()), all.len() as u32)
    }

    /// A simulated garment is a skinned model whose bones are its particles. It follows the pose that
    /// [`Self::palette`] has just worked out.
    pub fn cloth<'a>(
        &mut self,
        cloth: &'a rainshadow_animation::Cloth,
        blend: f64,
    ) -> Option<(&'a Model, u32)> {
        self.particles.clear();
        let model =
            cloth.drawn(self.pose.as_ref()?.palette(), blend as f32, &mut self.particles)?;
        Some((model, self.ring.push_palette(&self.particles)))
    }

    /// Lets go of the last pose's model.
    pub fn end_frame(&mut self) {
        self.pose = None;
    }
}

#[inline]
pub(super) fn address(model: &Model) -> usize {
    Arc::as_ptr(model.data()).addr()
}
