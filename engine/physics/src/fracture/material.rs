//! The materials of pieces, which refer to the model's and so can be stored without its textures.

/// What a face is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PieceMaterial {
    /// The material of the model's submesh with this number.
    Model(u32),
    /// A material with no textures.
    Plain {
        /// In sRGB.
        colour: [u8; 3],
        /// From 0 to 1.
        roughness: f32,
    },
}

impl PieceMaterial {
    /// A kind, and two values.
    pub(super) fn to_words(self) -> [u32; 3] {
        match self {
            Self::Model(submesh) => [0, submesh, 0],
            Self::Plain { colour: [red, green, blue], roughness } => {
                [1, u32::from_le_bytes([red, green, blue, 0]), roughness.to_bits()]
            }
        }
    }

    pub(super) fn from_words([kind, first, second]: [u32; 3]) -> Option<Self> {
        let ([red, green, blue, _], roughness) = (first.to_le_bytes(), f32::from_bits(second));
        match kind {
            0 => Some(Self::Model(first)),
            1 if (0.0..=1.0).contains(&roughness) => {
                Some(Self::Plain { colour: [red, green, blue], roughness })
            }
            _ => None,
        }
    }
}
