//! The `[render]` table.

use rainshadow_core::error::Result;
use rainshadow_core::fields::{Field, Table};

use crate::keys::scene::{RENDER, SHADOWS, VIRTUAL_TEXTURE};
use crate::settings::{self, Compression, Quality, Settings};

pub(crate) fn read(root: &Table<'_>, quality: Quality) -> Result<Settings> {
    let mut settings = Settings::preset(quality);
    let Some(render) = root.table("render", RENDER)? else { return Ok(settings) };
    let count = |table: &Table<'_>, key, range, value: &mut u32| -> Result<()> {
        *value =
            table.read(key, |field| field.integer(range))?.map_or(*value, |count| count as u32);
        Ok(())
    };

    count(&render, "anisotropy", settings::ANISOTROPY, &mut settings.anisotropy)?;
    count(&render, "cloud_steps", settings::CLOUD_STEPS, &mut settings.cloud_steps)?;
    count(&render, "cloud_pixel", settings::CLOUD_PIXEL, &mut settings.cloud_pixel)?;
    count(&render, "gi_cascades", settings::GI_CASCADES, &mut settings.gi_cascades)?;
    count(&render, "lamp_shadows", settings::LAMP_SHADOWS, &mut settings.lamp_shadows)?;
    count(&render, "sea_cascades", settings::SEA_CASCADES, &mut settings.sea_cascades)?;
    for (key, is_on) in [
        ("taa", &mut settings.taa),
        ("bloom", &mut settings.bloom),
        ("ao", &mut settings.ao),
        ("gi", &mut settings.gi),
        ("reflections", &mut settings.reflections),
        ("rough_reflections", &mut settings.rough_reflections),
        ("parallax", &mut settings.parallax),
        ("clouds", &mut settings.clouds),
        ("fog", &mut settings.fog),
        ("volumetric_fog", &mut settings.volumetric_fog),
        ("lights", &mut settings.lights),
        ("tone_map", &mut settings.tone_map),
        ("grade", &mut settings.grade),
        ("dither", &mut settings.dither),
        ("impostor_depth", &mut settings.impostor_depth),
    ] {
        *is_on = render.read(key, Field::boolean)?.unwrap_or(*is_on);
    }
    for (key, range, value) in [
        ("local_tone_map", settings::SHARE, &mut settings.local_tone_map),
        ("motion_blur", settings::SHARE, &mut settings.motion_blur),
        ("grass_blades", settings::SHARE, &mut settings.grass_blades),
        ("scale", settings::SCALE, &mut settings.scale),
        ("flashes", settings::SHARE, &mut settings.flashes),
        ("foliage_distance", settings::FOLIAGE_FACTORS, &mut settings.foliage_distance),
        ("foliage_detail", settings::FOLIAGE_FACTORS, &mut settings.foliage_detail),
    ] {
        *value = render.number(key, range)?.unwrap_or(*value);
    }
    for (key, range, word, value) in [
        ("exposure", settings::EXPOSURE, "auto", &mut settings.exposure),
        ("aperture", settings::APERTURE, "off", &mut settings.aperture),
        ("frame_time", settings::FRAME_TIME, "off", &mut settings.frame_time),
        ("focus", settings::FOCUS, "auto", &mut settings.focus),
    ] {
        *value = match render.get(key) {
            Some(field) if field.is_number() => Some(field.number(range)?),
            Some(field) => (field.choice(&[(word, None)]))
                .map_err(|_| field.error(format!("expected a number, or \"{word}\"")))?,
            None => None,
        };
    }
    if let Some(table) = render.table("shadows", SHADOWS)? {
        let shadows = &mut settings.shadows;
        count(&table, "cascades", settings::CASCADES, &mut shadows.cascades)?;
        count(&table, "resolution", settings::SHADOW_RESOLUTION, &mut shadows.resolution)?;
        shadows.far = table.read("far", Field::boolean)?.unwrap_or(shadows.far);
        shadows.distance = table.number("distance", settings::SHADOW_DISTANCE)?;
    }
    if let Some(table) = render.table("vt", VIRTUAL_TEXTURE)? {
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
