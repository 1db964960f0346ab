//! The choice between the picture and the debug views.

/// What a view shows. A single value is repeated in red, green and blue.
///
/// A floating-point target takes values as they are, with colours linear. Any other holds 0 to 1,
/// with colours sRGB-encoded and all else not, whether or not its format is an sRGB one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// The picture, exposed and tone-mapped.
    #[default]
    Lit,
    /// The picture in cd/m², before exposure.
    Radiance,
    /// The G-buffer's albedo.
    Albedo,
    /// The G-buffer's roughness.
    Roughness,
    /// The G-buffer's metalness.
    Metallic,
    /// The world-space normal × 0.5 + 0.5.
    Normal,
    /// The materials' small-scale height: 0 in cracks, 1 on bumps.
    Relief,
    /// The specular-and-flags byte ÷ 255.
    Flags,
    /// World Y, and NaN for sky; or scaled to the terrain's range.
    Height,
    /// Metres along the view axis, and NaN for sky; or scaled to the terrain's far corner.
    Depth,
    /// 1 in sunlight and 0 in shadow.
    Shadow,
    /// Pixels moved since the last frame, right in red and down in green; or that ÷ 64 + 0.5.
    Motion,
    /// A hue for each mip of the virtual texture, dark where the page is not yet resident.
    VtMip,
    /// The albedo of every page in the cache.
    VtCache,
    /// The terrain's mesh, with a hue for each level of detail.
    Lod,
    /// 0 for clear sky and 1 for opaque cloud.
    CloudOpacity,
    /// 1 where rain reaches, and 0 under shelter.
    RainExposure,
    /// How wet the surface is, 0 to 1.
    Wetness,
    /// A colour for each cell's state: green if loaded, yellow if loading, orange if leaving, blue
    /// for its own proxy, violet for a block's, grey if its layers are off, and red if damaged.
    Cells,
    /// The albedo of the terrain alone, with no objects or plants over it.
    GroundAlbedo,
}

impl Output {
    /// Whether it is the picture, and not a view of data.
    pub(crate) fn is_picture(self) -> bool {
        matches!(self, Self::Lit | Self::Radiance)
    }

    pub(crate) fn needs_light(self) -> bool {
        self.is_picture() || matches!(self, Self::Shadow | Self::CloudOpacity)
    }
}
