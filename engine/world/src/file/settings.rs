//! The `[render]` table.

use super::field::{Field, Table};
use crate::error::Result;
use crate::settings::{self, Compression, Quality, Settings};

/// Effects that this release does not draw. A world that names one still shows all of itself.
const ABSENT_EFFECTS: [&str; 5] = ["taa", "bloom", "ao", "reflections", "clouds"];

pub(super) fn read(root: &Table<'_>, quality: Quality) -> Result<Settings> {
    let mut settings = Settings::preset(quality);
    let keys = [&["anisotropy", "shadows", "vt"], &ABSENT_EFFECTS[..]].concat();
    let Some(render) = root.table("render", &keys)? else { return Ok(settings) };
    let count = |table: &Table<'_>, key, range, value: &mut u32| -> Result<()> {
        *value =
            table.read(key, |field| field.integer(range))?.map_or(*value, |count| count as u32);
        Ok(())
    };

    count(&render, "anisotropy", settings::ANISOTROPY, &mut settings.anisotropy)?;
    for effect in ABSENT_EFFECTS {
        if render.read(effect, Field::boolean)? == Some(true) {
            log::warn!("render.{effect} has no effect in this release");
        }
    }
    if let Some(table) = render.table("shadows", &["cascades", "resolution", "distance"])? {
        let shadows = &mut settings.shadows;
        count(&table, "cascades", settings::CASCADES, &mut shadows.cascades)?;
        count(&table, "resolution", settings::SHADOW_RESOLUTION, &mut shadows.resolution)?;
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
