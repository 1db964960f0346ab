//! How a world is drawn: the `[render]` table of a world file.

use std::ops::RangeInclusive;

use crate::error::{Result, check_range};

pub(crate) const ANISOTROPY: RangeInclusive<f64> = 1.0..=16.0;
pub(crate) const CASCADES: RangeInclusive<f64> = 0.0..=4.0;
pub(crate) const SHADOW_RESOLUTION: RangeInclusive<f64> = 64.0..=8192.0;
pub(crate) const SHADOW_DISTANCE: RangeInclusive<f64> = 1.0..=1e6;
pub(crate) const TEXELS_PER_METRE: RangeInclusive<f64> = 0.01..=4096.0;
pub(crate) const CACHE_MIB: RangeInclusive<f64> = 1.0..=4096.0;
pub(crate) const PAGES_PER_FRAME: RangeInclusive<f64> = 1.0..=1024.0;

/// A preset for [`Settings`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quality {
    /// For integrated and software adapters.
    Low,
    /// For 1080p.
    #[default]
    Medium,
    /// For larger pictures.
    High,
}

/// Whether pages of the virtual texture are block-compressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// [`Self::Bc`] where the device has it, except on a CPU adapter, which samples it slowly.
    #[default]
    Auto,
    /// BC3, BC5 and BC4: 2.5 bytes a texel.
    Bc,
    /// 7 bytes a texel.
    None,
}

/// How a world is drawn. Start from [`Settings::default`] or from the world's own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The most texture taps along a slanted surface, 1 to 16.
    pub anisotropy: u32,
    /// The sun's shadows.
    pub shadows: ShadowSettings,
    /// The terrain's virtual texture.
    pub vt: VirtualTextureSettings,
}

/// The sun's cascaded shadow maps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShadowSettings {
    /// How many maps, up to 4. With 0 there are no shadows.
    pub cascades: u32,
    /// Texels along the side of each, 64 to 8,192.
    pub resolution: u32,
    /// How far from the camera shadows reach, in metres. `None` is across the whole terrain.
    pub distance: Option<f64>,
}

/// The terrain's virtual texture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VirtualTextureSettings {
    /// `false` blends the layers at every pixel instead, without decals or imagery.
    pub enabled: bool,
    /// The density of the finest mip, up to 4,096.
    pub texels_per_metre: f64,
    /// The most memory that the page cache takes, 1 to 4,096 MiB.
    pub cache_mib: u32,
    /// How pages are stored.
    pub compression: Compression,
    /// The most pages baked in one frame, 1 to 1,024.
    pub pages_per_frame: u32,
}

impl Settings {
    /// The settings of a preset.
    pub fn preset(quality: Quality) -> Self {
        let (anisotropy, cascades, resolution, cache_mib, pages_per_frame) = match quality {
            Quality::Low => (2, 3, 1024, 64, 8),
            Quality::Medium => (4, 4, 2048, 96, 16),
            Quality::High => (8, 4, 4096, 384, 32),
        };
        Self {
            anisotropy,
            shadows: ShadowSettings { cascades, resolution, distance: None },
            vt: VirtualTextureSettings {
                enabled: true,
                texels_per_metre: 1024.0,
                cache_mib,
                compression: Compression::Auto,
                pages_per_frame,
            },
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::preset(Quality::default())
    }
}

/// Holds settings made in code to the limits of the world file.
pub fn check_settings(settings: &Settings) -> Result<()> {
    let Settings { anisotropy, shadows, vt } = settings;
    check_range("anisotropy", (*anisotropy).into(), ANISOTROPY)?;
    check_range("shadows.cascades", shadows.cascades.into(), CASCADES)?;
    check_range("shadows.resolution", shadows.resolution.into(), SHADOW_RESOLUTION)?;
    if let Some(distance) = shadows.distance {
        check_range("shadows.distance", distance, SHADOW_DISTANCE)?;
    }
    check_range("vt.texels_per_metre", vt.texels_per_metre, TEXELS_PER_METRE)?;
    check_range("vt.cache_mib", vt.cache_mib.into(), CACHE_MIB)?;
    check_range("vt.pages_per_frame", vt.pages_per_frame.into(), PAGES_PER_FRAME)
}
