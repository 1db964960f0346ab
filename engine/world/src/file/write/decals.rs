//! Decals, splines and scatter rules.

use rainshadow_asset::material::{Channel, MaterialMaps};
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::Result;
use toml_edit::{Array, InlineTable, Item, Table, value};

use super::{SavedAssets, numbers};
use crate::decals::{DecalEntry, DecalShape, Spline};

/// Its table, and the list that this belongs in. A spline comes with its description.
pub(crate) fn decal(
    entry: &DecalEntry,
    spline: Option<&Spline>,
    assets: &mut SavedAssets<'_>,
) -> Result<(&'static str, Table)> {
    let mut table = material(entry.material.maps(), assets)?;
    table.extend((entry.order != 0).then_some(("order", i64::from(entry.order))));
    if let Some(spline) = spline {
        let points = spline.points.iter().map(|point| Array::from_iter(point.to_array()));
        table["points"] = value(Array::from_iter(points));
        let optional = [
            ("repeat", spline.repeat),
            ("softness", spline.softness),
            ("shoulder", spline.shoulder),
        ];
        table.extend([("width", spline.width), ("offset", spline.offset)]);
        table.extend(optional.into_iter().filter_map(|(key, number)| Some((key, number?))));
        table["level"] = value(spline.shoulder.is_some());
    }
    let list = match &entry.shape {
        DecalShape::Single(placement, mesh) => {
            table["position"] = numbers(placement.centre.to_array());
            table["size"] = numbers(placement.size.as_dvec2().to_array());
            table["rotation"] = value(placement.right.as_dvec2().to_angle().to_degrees());
            if let Some(mesh) = mesh {
                table["mesh"] = value(assets.mesh(mesh)?);
            }
            "decals"
        }
        DecalShape::Spline(_) => "splines",
        DecalShape::Scatter(rule) => {
            let meshes = rule.meshes.iter().map(|mesh| assets.mesh(mesh));
            table["mesh"] = value(meshes.collect::<Result<Array>>()?);
            table["density"] = value(rule.density);
            table["size"] = numbers(rule.sizes);
            table["slope"] = numbers(rule.slope);
            table["altitude"] = numbers(rule.altitude);
            table["seed"] = value(rule.seed as i64);
            if let Some(mask) = &rule.mask {
                let greys = mask.values.iter().map(|grey| [*grey, *grey, *grey, 255]).collect();
                table["mask"] = value(assets.passing_texture(&Texture::new(mask.size, greys))?);
            }
            "scatter"
        }
    };
    Ok((list, table))
}

fn material(maps: &MaterialMaps, assets: &mut SavedAssets<'_>) -> Result<Table> {
    let mut table = Table::new();
    if let Some(albedo) = &maps.albedo {
        let constant = || format!("#{:08x}", u32::from_be_bytes(albedo.texels()[0]));
        table["albedo"] =
            value(if albedo.is_constant() { constant() } else { assets.texture(albedo)? });
    }
    if let Some(normal) = &maps.normal {
        table["normal"] = value(assets.texture(normal)?);
    }
    let scalars =
        [("roughness", &maps.roughness), ("height", &maps.height), ("opacity", &maps.opacity)];
    for (key, channel) in scalars {
        if let Some(channel) = channel {
            table[key] = scalar(channel, assets)?;
        }
    }
    Ok(table)
}

fn scalar(Channel { texture, index }: &Channel, assets: &mut SavedAssets<'_>) -> Result<Item> {
    if texture.is_constant() {
        return Ok(value(f64::from(texture.texels()[0][*index]) / 255.0));
    }
    let (file, channel) = (assets.texture(texture)?, ["r", "g", "b", "a"][*index]);
    Ok(value(InlineTable::from_iter([("file", file.as_str()), ("channel", channel)])))
}
