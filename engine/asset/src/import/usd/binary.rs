//! USD's binary form, USDC or "crate": tables of tokens, fields, paths and specs, under LZ4.

use rainshadow_core::codec::{Reader, STRAY_INDEX};

use super::Result;
use super::layer::{MAX_PATH_LENGTH, MAX_PATHS, UsdLayer, UsdValue};
use super::values::{CrateFile, item};

/// Ends a run of fields.
const END_OF_SET: i32 = -1;
const PRIM_FIELDS: [&str; 5] = ["typeName", "specifier", "active", "upAxis", "metersPerUnit"];

pub fn read(bytes: &[u8]) -> Result<UsdLayer> {
    let mut header = Reader(bytes);
    let [_magic, [major, minor, ..]] = header.get::<[[u8; 8]; 2]>()?;
    if major != 0 || minor < 7 {
        return Err(format!(
            "it is USDC {major}.{minor}; save it again with usdcat IN -o OUT.usdc"
        ));
    }
    let mut file = CrateFile::new(bytes);
    let mut contents = file.at(header.get()?)?;
    let sections = (0..contents.get::<u64>()?).map(|_| Ok((contents.take(16)?, contents.get()?)));
    let sections: Vec<(&[u8], [u64; 2])> = sections.collect::<Result<_>>()?;
    let section = |name: &str| {
        let found = sections.iter().find(|(known, _)| known.starts_with(name.as_bytes()));
        let (_, [start, _]) = found.ok_or_else(|| format!("it has no {name} section"))?;
        CrateFile::new(bytes).at(*start)
    };

    let mut from = section("TOKENS")?;
    let [count, size] = from.get::<[u64; 2]>()?;
    file.afford(count, size_of::<String>())?;
    let tokens = file.decompress(&mut from, size)?;
    let tokens = tokens.split(|byte| *byte == 0).take(count as usize);
    file.tokens = tokens.map(|token| String::from_utf8_lossy(token).into()).collect();
    let mut from = section("STRINGS")?;
    file.strings = (0..from.get::<u64>()?).map(|_| from.get()).collect::<Result<_>>()?;
    file.paths = paths(&file, section("PATHS")?)?;

    let mut from = section("FIELDS")?;
    let count = from.get()?;
    let names = file.integers(&mut from, count)?;
    let values: Vec<u64> = bytemuck::pod_collect_to_vec(&file.decompress(&mut from, 8 * count)?);
    let mut from = section("FIELDSETS")?;
    let count = from.get()?;
    let sets = file.integers(&mut from, count)?;
    let [paths, firsts, _kinds] = three_columns(&file, section("SPECS")?)?;

    let mut layer = UsdLayer::default();
    for (path, first) in paths.into_iter().zip(firsts) {
        let path = item(&file.paths, path)?;
        let set = sets.get(first as usize..).ok_or(STRAY_INDEX)?;
        for field in set.iter().take_while(|field| **field != END_OF_SET) {
            file.afford(1, 256)?;
            let name = item(&file.tokens, *item(&names, *field)?)?;
            set_field(&mut layer, path, name, || file.value(*item(&values, *field)?))
                .map_err(|cause| format!("{path}: {cause}"))?;
        }
    }
    Ok(layer)
}

/// Only the values that are of use are decoded.
fn set_field(
    layer: &mut UsdLayer,
    path: &str,
    name: &str,
    value: impl FnOnce() -> Result<UsdValue>,
) -> Result<()> {
    let (path, property) = path.split_once('.').unwrap_or((path, ""));
    if path.contains('{') || property.contains(['.', '/']) {
        return Ok(());
    }
    let prim = layer.prims.entry(path.into()).or_default();
    if property.is_empty() {
        let value = if PRIM_FIELDS.contains(&name) { value()? } else { UsdValue::Other };
        let name = match name {
            "inheritPaths" => "inherits",
            "variantSelection" => "variants",
            name => name,
        };
        prim.fields.insert(name.into(), value);
        return Ok(());
    }
    let property = prim.properties.entry(property.into()).or_default();
    match name {
        "default" => property.default = value()?,
        "timeSamples" => property.first_sample = value()?,
        "interpolation" => property.interpolation = value()?,
        "targetPaths" | "connectionPaths" => property.targets = value()?,
        _ => {}
    }
    Ok(())
}

fn three_columns(file: &CrateFile<'_>, mut from: Reader<'_>) -> Result<[Vec<i32>; 3]> {
    let count = from.get()?;
    let mut column = || file.integers(&mut from, count);
    Ok([column()?, column()?, column()?])
}

/// They are stored as a tree, depth first. A node's jump is −1 if it has only a child, 0 if only a
/// sibling, −2 if neither, and otherwise the way to its sibling. A property's token is negated.
fn paths(file: &CrateFile<'_>, mut from: Reader<'_>) -> Result<Vec<String>> {
    let count = from.get::<u64>()?;
    if count > MAX_PATHS as u64 {
        return Err(format!("it has over {MAX_PATHS} prims and properties"));
    }
    let [places, tokens, jumps] = three_columns(file, from)?;
    let (mut paths, mut parents) = (vec![String::new(); count as usize], Vec::<(i32, bool)>::new());
    for ((place, token), jump) in places.into_iter().zip(tokens).zip(jumps) {
        if let Some((parent, _)) = parents.last() {
            let name = item(&file.tokens, token.wrapping_abs())?;
            let separator = if token < 0 { "." } else { "/" };
            let path = format!("{}{separator}{name}", item(&paths, *parent)?);
            if path.len() > MAX_PATH_LENGTH {
                return Err(format!("a path is over {MAX_PATH_LENGTH} bytes long"));
            }
            file.afford(1, path.len())?;
            *paths.get_mut(place as usize).ok_or(STRAY_INDEX)? = path;
        }
        match jump {
            0 => {}
            -2 => while parents.pop().is_some_and(|(_, has_sibling)| !has_sibling) {},
            _ => parents.push((place, jump > 0)),
        }
    }
    Ok(paths)
}
