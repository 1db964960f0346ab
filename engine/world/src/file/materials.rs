//! The keys that layers, decals, splines and scatter rules share.

use rainshadow_asset::material::{Channel, Material, MaterialMaps};
use rainshadow_asset::texture::Texture;
use rainshadow_core::error::Result;
use rainshadow_core::fields::{BUILT_IN, Field, Table};

use super::folder::{Role, role};
use crate::assets::AssetCache;
use crate::keys::ground::CHANNEL;

/// Reads the keys of a material and `opacity`. Maps named beside `material` replace its own.
pub(crate) fn read(table: &Table<'_>, assets: &mut AssetCache) -> Result<Material> {
    let conventions = [("opengl", false), ("directx", true)];
    let is_directx =
        table.read("normal_convention", |field| field.choice(&conventions))?.unwrap_or(false);
    let mut maps = match table.get("material") {
        Some(field) if field.text()?.starts_with(BUILT_IN) => {
            assets.built_in_material(&field)?.maps().clone()
        }
        Some(field) => from_folder(&field, is_directx, assets)?,
        None => MaterialMaps::default(),
    };
    if let Some(field) = table.get("albedo") {
        let name = field.text()?;
        maps.albedo = Some(if name.starts_with('#') {
            Texture::new([1, 1], vec![field.colour_with_alpha()?])
        } else {
            assets.texture(&field, &field.file_name()?, None)?.as_colour()
        });
    }
    maps.normal = table
        .read("normal", |field| {
            assets.texture(field, &field.file_name()?, is_directx.then_some(1))
        })?
        .or(maps.normal);
    maps.roughness = table.read("roughness", |field| scalar(field, assets))?.or(maps.roughness);
    maps.height = table.read("height", |field| scalar(field, assets))?.or(maps.height);
    maps.opacity = table.read("opacity", |field| scalar(field, assets))?.or(maps.opacity);
    // An alpha that holds height or roughness is no opacity.
    let takes_alpha = |albedo: &Texture| {
        [&maps.height, &maps.roughness]
            .into_iter()
            .flatten()
            .any(|map| map.index == 3 && map.texture.as_colour().address() == albedo.address())
    };
    if let Some(albedo) = maps.albedo.as_ref().filter(|albedo| takes_alpha(albedo)) {
        maps.albedo = Some(assets.opaque(albedo));
    }
    Ok(Material::from_maps(maps))
}

/// A number from 0 to 1, a grey image, or `{ file, channel, invert }`.
fn scalar(field: &Field<'_>, assets: &mut AssetCache) -> Result<Channel> {
    if field.is_number() {
        return Ok(Channel::red(Texture::value(field.number(0.0..=1.0)? as f32)));
    }
    if let Ok(name) = field.file_name() {
        return Ok(Channel::red(assets.texture(field, &name, None)?));
    }
    let table = field.table(CHANNEL)?;
    let index = table
        .read("channel", |field| field.choice(&[("r", 0), ("g", 1), ("b", 2), ("a", 3)]))?
        .unwrap_or(0);
    let (file, invert) =
        (table.require("file")?, table.read("invert", Field::boolean)?.unwrap_or(false));
    Ok(Channel {
        texture: assets.texture(&file, &file.file_name()?, invert.then_some(index))?,
        index,
    })
}

fn from_folder(
    field: &Field<'_>,
    is_directx: bool,
    assets: &mut AssetCache,
) -> Result<MaterialMaps> {
    let names = assets.files_in(field)?;
    // The first of `roles` that a file has, each with the channel to read.
    let mut find = |roles: &[(Role, usize)]| -> Result<Option<Channel>> {
        let with_role = |wanted| {
            names.iter().find(|name| role(name.rsplit('/').next().unwrap_or(name)) == Some(wanted))
        };
        let Some((name, role, index)) =
            roles.iter().find_map(|(role, index)| Some((with_role(*role)?, *role, *index)))
        else {
            return Ok(None);
        };
        let flips_green = role == Role::DirectXNormal
            || (is_directx
                && index == 0
                && matches!(role, Role::Normal | Role::NormalAndRoughness)
                && !name.to_lowercase().contains("gl"));
        Ok(Some(Channel { texture: assets.texture(field, name, flips_green.then_some(1))?, index }))
    };
    let albedo = find(&[(Role::Albedo, 0), (Role::AlbedoAndHeight, 0)])?
        .map(|channel| channel.texture.as_colour());
    if albedo.is_none() {
        return Err(field.error("no file in the folder is named as an albedo, as in `Rock_Color.jpg` or `rock_diff_2k.jpg`"));
    }
    Ok(MaterialMaps {
        albedo,
        normal: find(&[
            (Role::Normal, 0),
            (Role::DirectXNormal, 0),
            (Role::NormalAndRoughness, 0),
        ])?
        .map(|channel| channel.texture),
        roughness: find(&[
            (Role::Roughness, 0),
            (Role::PackedRoughness, 1),
            (Role::NormalAndRoughness, 3),
        ])?,
        height: find(&[(Role::Height, 0), (Role::AlbedoAndHeight, 3)])?,
        opacity: find(&[(Role::Opacity, 0)])?,
    })
}

/// Whether a file in a folder of maps is named as its albedo.
pub fn is_albedo(name: &str) -> bool {
    matches!(role(name), Some(Role::Albedo | Role::AlbedoAndHeight))
}
