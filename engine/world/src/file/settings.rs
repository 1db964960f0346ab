//! The `[render]` table.

use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};

use crate::settings::{self, Compression, Quality, Settings};

const KEYS: &[&str] = &[
    "anisotropy",
    "shadows",
    "vt",
    "taa",
    "bloom",
    "ao",
    "gi",
    "gi_cascades",
    "reflections",
    "clouds",
    "cloud_steps",
    "cloud_pixel",
    "fog",
    "lights",
    "exposure",
    "tone_map",
    "dither",
    "flashes",
    "foliage_distance",
    "foliage_detail",
];

pub(crate) fn read(root: &Table<'_>, quality: Quality) -> Result<Settings> {
    let mut settings = Settings::preset(quality);
    let Some(render) = root.table("render", KEYS)? else { return Ok(settings) };
    let count = |table: &Table<'_>, key, range, value: &mut u32| -> Result<()> {
        *value =
            table.read(key, |field| field.integer(range))?.map_or(*value, |count| count as u32);
        Ok(())
    };

    count(&render, "anisotropy", settings::ANISOTROPY, &mut settings.anisotropy)?;
    count(&render, "cloud_steps", settings::CLOUD_STEPS, &mut settings.cloud_steps)?;
    count(&render, "cloud_pixel", settings::CLOUD_PIXEL, &mut settings.cloud_pixel)?;
    count(&render, "gi_cascades", settings::GI_CASCADES, &mut settings.gi_cascades)?;
    for (key, is_on) in [
        ("taa", &mut settings.taa),
        ("bloom", &mut settings.bloom),
        ("ao", &mut settings.ao),
        ("gi", &mut settings.gi),
        ("reflections", &mut settings.reflections),
        ("clouds", &mut settings.clouds),
        ("fog", &mut settings.fog),
        ("lights", &mut settings.lights),
        ("tone_map", &mut settings.tone_map),
        ("dither", &mut settings.dither),
    ] {
        *is_on = render.read(key, Field::boolean)?.unwrap_or(*is_on);
    }
    for (key, range, value) in [
        ("flashes", settings::SHARE, &mut settings.flashes),
        ("foliage_distance", settings::FOLIAGE_FACTORS, &mut settings.foliage_distance),
        ("foliage_detail", settings::FOLIAGE_FACTORS, &mut settings.foliage_detail),
    ] {
        *value = render.number(key, range)?.unwrap_or(*value);
    }
    settings.exposure = match render.get("exposure") {
        Some(field) if field.is_number() => Some(field.number(settings::EXPOSURE)?),
        Some(field) => field.choice(&[("auto", None)])?,
        None => None,
    };
    if let Some(table) = render.table("shadows", &["cascades", "resolution", "distance", "far"])? {
        let shadows = &mut settings.shadows;
        count(&table, "cascades", settings::CASCADES, &mut shadows.cascades)?;
        count(&table, "resolution", settings::SHADOW_RESOLUTION, &mut shadows.resolution)?;
        shadows.far = table.read("far", Field::boolean)?.unwrap_or(shadows.far);
        shadows.distance = table.number("distance", settings::SHADOW_DISTANCE)?;
    }
    let keys = ["enabled", "texels_per_metre", "cache_mib", "compression", "pages_per_frame"];
    if let Some(table) = render.table("vt", &keys)? {
        let vt = &mut settings.vt;
        let compressions =
            [("auto", Compression::Auto), ("bc", Compression::Bc), ("none", Compression::None)];
        vt.enabled = table.read("enabled", Field::boolean)?.unwrap_or(vt.enabled);
        vt.texels_per_metre = table
            .number("texels_per_metre", settings::TEXELS_PER_METRE)?
            .unwrap_or(vt.texels_per_metre);
        vt.compression = table
            .read("compression", |field| field.choice(&compressions))?
            .unwrap_or(vt.compression);
        count(&table, "cache_mib", settings::CACHE_MIB, &mut vt.cache_mib)?;
        count(&table, "pages_per_frame", settings::PAGES_PER_FRAME, &mut vt.pages_per_frame)?;
    }
    Ok(settings)
}
