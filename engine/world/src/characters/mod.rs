//! Characters: what an object has beyond its model if it is animated, tattooed or dressed.

mod playing;

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use rainshadow_animation::{Animator, Footing, Garment, Pose, Tattoo};
use rainshadow_asset::model::Model;
use rainshadow_core::error::{Error, Result};

use crate::terrain::Terrain;

pub(crate) use playing::Playing;

pub(crate) const MAX_GARMENTS: usize = 16;
/// Feet heed the terrain while the origin is within this share of the model's height of it.
const GROUNDED: f64 = 0.15;
/// The ankles of the built-in people and deer, which meet the ground unless `feet` says otherwise.
const USUAL_FEET: [&[&str]; 2] =
    [&["foot_l", "foot_r"], &["fore_hoof_l", "fore_hoof_r", "hind_hoof_l", "hind_hoof_r"]];

/// Has its feet meet the ground, if they are named as the built-in characters' are.
pub fn set_usual_feet(animator: &mut Animator) {
    _ = USUAL_FEET.iter().find(|feet| animator.set_feet(feet).is_ok());
}

/// An object's animator, with what it wears.
#[derive(Clone, Debug)]
pub struct Character {
    pub animator: Animator,
    /// The objects' time at which the animator's was zero, in seconds.
    pub epoch: f64,
    /// Rises when the host edits it. The speed of an agent's gait does not count.
    pub edition: u32,
    pub tattoos: Vec<Tattoo>,
    pub garments: Vec<Garment>,
    /// It has no body: its one garment is all that is drawn, as with a flag.
    pub is_cloth: bool,
    /// Around its poses and its garments, in the model's units.
    pub(crate) bounds: [DVec3; 2],
}

impl Character {
    pub(crate) fn new(animator: Animator) -> Self {
        let (bounds, tattoos, garments) = (animator.model().bounds(), Vec::new(), Vec::new());
        Self { animator, epoch: 0.0, edition: 0, tattoos, garments, is_cloth: false, bounds }
    }

    pub(crate) fn of_cloth(garment: Garment) -> Result<Self> {
        if garment.has_body() {
            return Err(Error::argument("cloth", "it was made for a body to wear"));
        }
        let bare = Self::new(Animator::new(garment.skinned())?);
        Self { garments: vec![garment], is_cloth: true, ..bare }.checked()
    }

    /// Fails unless its model can wear all that it has on.
    pub(crate) fn checked(mut self) -> Result<Self> {
        let model = self.animator.model();
        Tattoo::check_all(&self.tattoos, model)?;
        if self.garments.len() > MAX_GARMENTS {
            return Err(Error::argument(
                "garments",
                format!("one character wears at most {MAX_GARMENTS}"),
            ));
        }
        if !self.is_cloth && !self.garments.iter().all(|garment| garment.fits(model)) {
            return Err(Error::argument("garments", "one was made for another body"));
        }
        let widen = |[min, max]: [DVec3; 2], [low, high]: [DVec3; 2]| [min.min(low), max.max(high)];
        self.bounds = self.garments.iter().map(Garment::bounds).fold(model.bounds(), widen);
        if let Some([min, max]) = self.animator.held_bounds() {
            // It may lie any way round, so its garments may overhang on any side.
            let ([low, high], [outer_low, outer_high]) = (model.bounds(), self.bounds);
            let overhang = (low - outer_low).max(outer_high - high).max_element();
            self.bounds = widen(self.bounds, [min - overhang, max + overhang]);
        }
        Ok(self)
    }

    pub(crate) fn model(&self) -> &Model {
        self.animator.model()
    }

    /// Whether it has any tattoo or garment.
    pub(crate) fn is_dressed(&self) -> bool {
        !(self.tattoos.is_empty() && self.garments.is_empty())
    }

    /// Whether a file would describe the two alike, in each of its motion, tattoos and garments.
    pub fn likeness(&self, other: &Self) -> [bool; 3] {
        let ink = |at: &Tattoo| (at.image.address(), at.part, at.look);
        let cut = |at: &Garment| (Arc::as_ptr(at.mesh().data()).addr(), at.recipe().clone());
        [
            Playing::of(self) == Playing::of(other),
            self.tattoos.iter().map(ink).eq(other.tattoos.iter().map(ink)),
            self.garments.iter().map(cut).eq(other.garments.iter().map(cut)),
        ]
    }

    /// Moves a pose's feet `share` of the way on to the terrain, if it stands on that.
    pub fn plant_feet(
        &self,
        pose: &mut Pose,
        world_from_model: &DAffine3,
        terrain: &Terrain,
        share: f32,
    ) {
        if self.animator.feet().len() == 0 {
            return;
        }
        let origin = world_from_model.translation;
        let hover = origin.y - terrain.height_at(origin.x, origin.z);
        let height =
            (self.bounds[1].y - self.bounds[0].y) * world_from_model.matrix3.y_axis.length();
        let share = share * (2.0 - 2.0 * hover.abs() / (GROUNDED * height)).clamp(0.0, 1.0) as f32;
        let share = share * (1.0 - pose.held_share());
        if share > 0.0 {
            let model_from_world = world_from_model.inverse();
            self.animator.plant_feet(pose, |ankle| {
                let DVec3 { x, z, .. } = world_from_model.transform_point3(ankle.into());
                let ground = model_from_world.transform_point3(DVec3::new(
                    x,
                    terrain.height_at(x, z) + hover,
                    z,
                ));
                let normal =
                    (world_from_model.matrix3.transpose() * terrain.normal_at(x, z)).normalize();
                Footing::new(ground.y as f32 * share, Vec3::Y.lerp(normal.as_vec3(), share))
            });
        }
    }
}
