//! Tattoos: pictures that are layered over a character's skin, in the UV space of one part of its body.
//!
//! That space is the model's second set of texture coordinates. The whole part of U is the body part's
//! number, and the rest goes once round it. V runs down it at the same scale.

use glam::{Affine2, Vec2, Vec3};
use rainshadow_asset::model::Model;
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::{Error, Result, check_range};

/// A part of the body, with a UV space of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BodyPart {
    /// It takes 6 tattoos.
    Torso,
    /// Each limb takes 3.
    LeftArm,
    /// The character's own right.
    RightArm,
    /// The character's own left.
    LeftLeg,
    /// The character's own right.
    RightLeg,
}

impl BodyPart {
    /// In the order of their numbers, each with its name in a world file.
    #[doc(hidden)]
    pub const ALL: [(&str, Self); 5] = [
        ("torso", Self::Torso),
        ("left-arm", Self::LeftArm),
        ("right-arm", Self::RightArm),
        ("left-leg", Self::LeftLeg),
        ("right-leg", Self::RightLeg),
    ];

    /// How many tattoos it takes.
    pub fn capacity(self) -> usize {
        if self == Self::Torso { 6 } else { 3 }
    }
}

/// One layer of ink.
#[derive(Clone, Debug)]
#[must_use]
pub struct Tattoo {
    #[doc(hidden)]
    pub image: Texture,
    #[doc(hidden)]
    pub part: BodyPart,
    #[doc(hidden)]
    pub look: TattooLook,
}

/// All of a tattoo but its image and its part.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct TattooLook {
    pub centre: Vec2,
    pub size: Vec2,
    pub degrees: f32,
    pub tint: Vec3,
    pub opacity: f32,
}

impl Tattoo {
    /// An image whose alpha says where the ink is. It begins upright on the chest or on the outside of
    /// the limb, a quarter of the way round it in width, and as high as the image's shape makes it.
    pub fn new(image: Texture, part: BodyPart) -> Self {
        let look = TattooLook {
            centre: Vec2::new(0.5, 0.25),
            size: Vec2::ONE,
            degrees: 0.0,
            tint: Vec3::ONE,
            opacity: 1.0,
        };
        Self { image, part, look }.width(0.25)
    }

    /// Puts its middle at a share of the way round the part, and at a distance down it in the same unit.
    /// It may lie across the seam at 0 and 1.
    pub fn at(mut self, round: f32, down: f32) -> Self {
        self.look.centre = Vec2::new(round, down);
        self
    }

    /// Sets its width, as a share of the way round the part, and keeps the image's shape.
    pub fn width(self, width: f32) -> Self {
        let [across, down] = self.image.size().map(|side| side as f32);
        self.size(width, width * down / across)
    }

    /// Sets its width and its height. A negative one mirrors it.
    pub fn size(mut self, width: f32, height: f32) -> Self {
        self.look.size = Vec2::new(width, height);
        self
    }

    /// Turns it clockwise, as seen from outside.
    pub fn rotation(mut self, degrees: f32) -> Self {
        self.look.degrees = degrees;
        self
    }

    /// Sets the linear factors, from 0 to 1, by which its image is multiplied.
    pub fn tint(mut self, tint: Vec3) -> Self {
        self.look.tint = tint;
        self
    }

    /// Fades it, from 1 to 0.
    pub fn opacity(mut self, opacity: f32) -> Self {
        self.look.opacity = opacity;
        self
    }
}

// For the engine's other crates.
#[doc(hidden)]
impl Tattoo {
    /// From an offset in the part's space from its centre, to its image's coordinates.
    pub fn image_from_offset(&self) -> Affine2 {
        let turn = Affine2::from_angle(-self.look.degrees.to_radians());
        Affine2::from_scale_angle_translation(self.look.size.recip(), 0.0, Vec2::splat(0.5)) * turn
    }

    /// Fails unless `model` can wear them all.
    pub fn check_all(tattoos: &[Self], model: &Model) -> Result<()> {
        for TattooLook { centre, size, degrees, tint, opacity } in
            tattoos.iter().map(|tattoo| tattoo.look)
        {
            let check = |name, values: &[f32], [least, most]: [f64; 2]| {
                values.iter().try_for_each(|value| check_range(name, (*value).into(), least..=most))
            };
            check("tattoo position", &centre.to_array(), [-100.0, 100.0])?;
            check("tattoo size", &size.abs().to_array(), [1e-4, 100.0])?;
            check("tattoo rotation", &[degrees], [-1e6, 1e6])?;
            check("tattoo tint", &tint.to_array(), [0.0, 1.0])?;
            check("tattoo opacity", &[opacity], [0.0, 1.0])?;
        }
        for (name, part) in BodyPart::ALL {
            let count = tattoos.iter().filter(|tattoo| tattoo.part == part).count();
            if count > part.capacity() {
                return Err(Error::argument(
                    "tattoos",
                    format!("the {name} has {count}, and takes {}", part.capacity()),
                ));
            }
            let mut vertices = model.data().submeshes.iter().flat_map(|submesh| &submesh.vertices);
            let (first, next) = (f32::from(part as u8), f32::from(part as u8 + 1));
            if count > 0
                && !vertices.any(|vertex| first < vertex.uvs[1].x && vertex.uvs[1].x < next)
            {
                let cause = format!(
                    "the model has no bare {name}: no vertex has a second U (TEXCOORD_1) between {first} and {next}"
                );
                return Err(Error::argument("tattoos", cause));
            }
        }
        Ok(())
    }
}
