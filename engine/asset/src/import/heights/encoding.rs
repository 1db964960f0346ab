//! Heights that are coded across the red, green and blue of a picture.

/// How a colour picture holds its heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightEncoding {
    /// In its first channel alone.
    Red,
    /// Mapbox's Terrain-RGB.
    Mapbox,
    /// Mapzen's, as in the open terrain tiles.
    Terrarium,
}

impl HeightEncoding {
    /// By the names that the world file gives them.
    pub const NAMES: [(&str, Self); 3] =
        [("red", Self::Red), ("mapbox", Self::Mapbox), ("terrarium", Self::Terrarium)];

    /// In metres, unless it is `Red`.
    pub(super) fn decode(self, pixel: &[u8; 3]) -> f32 {
        let whole = || f64::from(u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]));
        match self {
            Self::Red => pixel[0].into(),
            Self::Mapbox => (whole() / 10.0 - 10_000.0) as f32,
            Self::Terrarium => (whole() / 256.0 - 32_768.0) as f32,
        }
    }

    /// The encoding that makes a picture into heights that the Earth has. The lower digits of a code
    /// run through all their values while the highest hardly moves, which no tinted grey picture does.
    pub(super) fn guess(pixels: &[[u8; 3]]) -> Option<Self> {
        let pixels = || pixels.iter();
        let span = |channel: usize| {
            let (low, high) = pixels().fold((255, 0), |(low, high), pixel| {
                (pixel[channel].min(low), pixel[channel].max(high))
            });
            u32::from(high.saturating_sub(low))
        };
        // A tile of level water.
        let is_one_colour =
            (0..3).all(|channel| span(channel) == 0) && pixels().any(|pixel| pixel[0] != pixel[1]);
        let is_coded = |encoding: &Self| {
            pixels().all(|pixel| (-11_000.0..9000.0).contains(&encoding.decode(pixel)))
                && (span(1).max(span(2)) > 3 * span(0) || is_one_colour)
        };
        [Self::Mapbox, Self::Terrarium].into_iter().find(is_coded)
    }
}
