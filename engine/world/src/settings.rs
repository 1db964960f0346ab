//! How a world is drawn: the `[render]` table of a world file.

use std::ops::RangeInclusive;

use rainshadow_core::error::{Result, check_range};

pub(crate) const ANISOTROPY: RangeInclusive<f64> = 1.0..=16.0;
pub(crate) const CASCADES: RangeInclusive<f64> = 0.0..=4.0;
pub(crate) const SHADOW_RESOLUTION: RangeInclusive<f64> = 64.0..=8192.0;
pub(crate) const SHADOW_DISTANCE: RangeInclusive<f64> = 1.0..=1e6;
pub(crate) const TEXELS_PER_METRE: RangeInclusive<f64> = 0.01..=4096.0;
pub(crate) const CACHE_MIB: RangeInclusive<f64> = 1.0..=4096.0;
pub(crate) const PAGES_PER_FRAME: RangeInclusive<f64> = 1.0..=1024.0;
pub(crate) const CLOUD_STEPS: RangeInclusive<f64> = 16.0..=1024.0;
pub(crate) const CLOUD_PIXEL: RangeInclusive<f64> = 1.0..=4.0;
pub(crate) const GI_CASCADES: RangeInclusive<f64> = 1.0..=6.0;
pub(crate) const LAMP_SHADOWS: RangeInclusive<f64> = 0.0..=8.0;
pub(crate) const SEA_CASCADES: RangeInclusive<f64> = 3.0..=6.0;
pub(crate) const APERTURE: RangeInclusive<f64> = 0.5..=64.0;
pub(crate) const SCALE: RangeInclusive<f64> = 0.25..=1.0;
pub(crate) const FRAME_TIME: RangeInclusive<f64> = 1.0..=10_000.0;
pub(crate) const FOCUS: RangeInclusive<f64> = 0.1..=1e6;
pub(crate) const EXPOSURE: RangeInclusive<f64> = -20.0..=24.0;
pub(crate) const FOLIAGE_FACTORS: RangeInclusive<f64> = 0.0..=16.0;
pub(crate) const SHARE: RangeInclusive<f64> = 0.0..=1.0;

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
    /// Temporal anti-aliasing.
    pub taa: bool,
    /// The glow around bright things.
    pub bloom: bool,
    /// Ambient occlusion.
    pub ao: bool,
    /// Sky visibility and bounced light, from probes around the camera.
    pub gi: bool,
    /// How many grids of probes, 1 to 6. The first reaches 6 m, and each further one twice as far.
    pub gi_cascades: u32,
    /// Screen-space reflections. Without them, smooth things mirror only the sky.
    pub reflections: bool,
    /// Whether rough surfaces have blurred reflections too. It needs `reflections` and `taa`.
    pub rough_reflections: bool,
    /// Whether the near ground's stones and hollows shift with the point of view.
    pub parallax: bool,
    /// Clouds, with their shadows.
    pub clouds: bool,
    /// The most steps along a ray through cloud, 16 to 1,024.
    pub cloud_steps: u32,
    /// The side of the clouds' pixels in the picture's, 1 to 4.
    pub cloud_pixel: u32,
    /// The weather's fog and haze.
    pub fog: bool,
    /// Shadows and lamplight in the fog and the air. It needs `fog`.
    pub volumetric_fog: bool,
    /// Point and spot lights.
    pub lights: bool,
    /// How many of them cast shadows at a time, up to 8.
    pub lamp_shadows: u32,
    /// How many bands of waves water has, 3 to 6. Three move the surface, and the rest are ripples.
    pub sea_cascades: u32,
    /// A fixed exposure value at ISO 100, where noon wants about 15. `None` is automatic.
    pub exposure: Option<f64>,
    /// The film-like curve. Without it, light is linear and may exceed 1.
    pub tone_map: bool,
    /// How far bright and dark parts of the picture are each exposed for themselves, 0 to 1. It
    /// needs `tone_map`.
    pub local_tone_map: f64,
    /// The weather's colour grade. It needs `tone_map`.
    pub grade: bool,
    /// The f-number of the lens, for depth of field. With `None` everything is sharp.
    pub aperture: Option<f64>,
    /// The metres at which that lens is focused. `None` is whatever lies in the picture's middle.
    pub focus: Option<f64>,
    /// The share of a frame for which the shutter is open, 0 to 1. Films use 0.5.
    pub motion_blur: f64,
    /// Noise that hides the steps of an 8-bit target.
    pub dither: bool,
    /// How sharply lightning flashes, 0 to 1. At 0 a strike is one dim, slow swell, for people who
    /// are sensitive to flicker.
    pub flashes: f64,
    /// A factor on how far off plants are drawn, up to 16. With 0 there are none.
    pub foliage_distance: f64,
    /// A factor on how far off plants keep their meshes, up to 16.
    pub foliage_detail: f64,
    /// Whether far plants have depth, so that they shade and shadow as their meshes do.
    pub impostor_depth: bool,
    /// The share of its blades that grass has, 0 to 1. Fewer blades are wider.
    pub grass_blades: f64,
    /// The share of the view's width and height at which the lit picture is drawn, from 0.25 to 1. Anti-aliasing
    /// makes up the rest from earlier frames, so this does nothing without `taa`.
    pub scale: f64,
    /// The milliseconds that the GPU should take for a frame. The scale drops to hold it, to half of `scale` at
    /// least. It needs a device that can time its passes.
    pub frame_time: Option<f64>,
    /// The shadows of the sun and the moon.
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
    /// How far from the camera the cascades reach, in metres. `None` is across the whole terrain.
    pub distance: Option<f64>,
    /// Whether one more map holds the terrain's own shadows beyond `distance`.
    pub far: bool,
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
            Quality::Low => (2, 3, 1024, 64, 10),
            Quality::Medium => (4, 4, 2048, 96, 20),
            Quality::High => (8, 4, 4096, 384, 40),
        };
        let (cloud_steps, cloud_pixel, foliage) = match quality {
            Quality::Low => (96, 3, 0.7),
            Quality::Medium => (160, 2, 1.0),
            Quality::High => (256, 2, 1.5),
        };
        Self {
            anisotropy,
            taa: true,
            bloom: true,
            ao: quality != Quality::Low,
            gi: quality != Quality::Low,
            gi_cascades: if quality == Quality::High { 6 } else { 5 },
            reflections: quality != Quality::Low,
            rough_reflections: quality != Quality::Low,
            parallax: quality != Quality::Low,
            clouds: true,
            cloud_steps,
            cloud_pixel,
            fog: true,
            volumetric_fog: quality != Quality::Low,
            lights: true,
            lamp_shadows: if quality == Quality::Low { 2 } else { 8 },
            sea_cascades: if quality == Quality::Low { 5 } else { 6 },
            exposure: None,
            tone_map: true,
            local_tone_map: if quality == Quality::Low { 0.0 } else { 0.5 },
            grade: true,
            aperture: None,
            focus: None,
            motion_blur: 0.0,
            dither: true,
            flashes: 1.0,
            foliage_distance: foliage,
            foliage_detail: foliage,
            impostor_depth: quality != Quality::Low,
            grass_blades: 0.5 * foliage.powi(2).min(2.0),
            scale: 1.0,
            frame_time: None,
            shadows: ShadowSettings { cascades, resolution, distance: None, far: true },
            vt: VirtualTextureSettings {
                enabled: true,
                texels_per_metre: 1024.0,
                cache_mib,
                compression: Compression::Auto,
                pages_per_frame,
            },
        }
    }

    /// Fails if a value is outside the limits of the world file.
    pub fn validate(&self) -> Result<()> {
        let Settings { anisotropy, shadows, vt, .. } = self;
        check_range("cloud_steps", self.cloud_steps.into(), CLOUD_STEPS)?;
        check_range("cloud_pixel", self.cloud_pixel.into(), CLOUD_PIXEL)?;
        check_range("gi_cascades", self.gi_cascades.into(), GI_CASCADES)?;
        check_range("lamp_shadows", self.lamp_shadows.into(), LAMP_SHADOWS)?;
        check_range("sea_cascades", self.sea_cascades.into(), SEA_CASCADES)?;
        check_range("local_tone_map", self.local_tone_map, SHARE)?;
        check_range("motion_blur", self.motion_blur, SHARE)?;
        check_range("grass_blades", self.grass_blades, SHARE)?;
        check_range("scale", self.scale, SCALE)?;
        self.frame_time.map_or(Ok(()), |time| check_range("frame_time", time, FRAME_TIME))?;
        self.aperture.map_or(Ok(()), |number| check_range("aperture", number, APERTURE))?;
        self.focus.map_or(Ok(()), |metres| check_range("focus", metres, FOCUS))?;
        check_range("exposure", self.exposure.unwrap_or_default(), EXPOSURE)?;
        check_range("foliage_distance", self.foliage_distance, FOLIAGE_FACTORS)?;
        check_range("foliage_detail", self.foliage_detail, FOLIAGE_FACTORS)?;
        check_range("flashes", self.flashes, SHARE)?;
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
}

impl Default for Settings {
    fn default() -> Self {
        Self::preset(Quality::default())
    }
}
