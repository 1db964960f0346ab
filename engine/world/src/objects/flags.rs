//! What an object tells later passes about itself.

/// The six flags in bits 2 to 7 of the G-buffer's specular-and-flags byte. Join them with `|`.
/// The byte's two low bits choose a reflectance head-on of 0, 0.02, 0.04 or 0.08.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u8);

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// The surface moves through the world, so no pattern fixed in the world should be laid on it.
    pub const MOVING: Self = Self(1 << 2);
    /// The surface is terrain.
    pub const TERRAIN: Self = Self(1 << 3);
    /// The surface is to be left alone by weather.
    pub const DRY: Self = Self(1 << 4);
    /// The surface is leaves or grass.
    pub const FOLIAGE: Self = Self(1 << 5);
    /// Free for the host.
    pub const HOST_A: Self = Self(1 << 6);
    /// Free for the host.
    pub const HOST_B: Self = Self(1 << 7);

    /// The flags of a G-buffer byte, without its specular bits.
    pub const fn from_byte(byte: u8) -> Self {
        Self(byte & !0b11)
    }

    /// The flags in their places in the byte.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether all of `other` are set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
