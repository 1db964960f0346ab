//! From a WORLD, which is a path or an address, to a world.

use std::path::Path;
use std::sync::LazyLock;

use rainshadow_core::fs::cache_folder;
use rainshadow_net::web::{WebBuildCache, WebClient, is_address, without_secrets};
use rainshadow_world::{FileInfo, FileKind, OpenOptions, World};
use serde_json::{Value, json};

use crate::Result;
use crate::mirror::mirrored;

const BUILDS_VARIABLE: &str = "RAINSHADOW_BUILD_CACHE";
const BUDGET_VARIABLE: &str = "RAINSHADOW_WEB_CACHE_MIB";

/// The whole program's, so that a report can say what it has read.
static WEB: LazyLock<std::result::Result<WebClient, String>> = LazyLock::new(|| {
    let Some(text) = std::env::var_os(BUDGET_VARIABLE) else { return Ok(WebClient::new()) };
    let mib = text.to_str().and_then(|text| text.parse::<u32>().ok());
    let mib = mib.ok_or(format!("{BUDGET_VARIABLE}: expected a whole number of MiB"))?;
    Ok(WebClient::new().cache(cache_folder().join("web"), u64::from(mib) << 20))
});

fn web() -> Result<&'static WebClient> {
    Ok(WEB.as_ref().map_err(String::as_str)?)
}

/// Uses the build cache that the environment names, for as long as the result is held.
pub fn share_builds() -> Result<Option<WebBuildCache>> {
    let address = std::env::var_os(BUILDS_VARIABLE).filter(|address| !address.is_empty());
    let Some(address) = address else { return Ok(None) };
    let cache = web()?.share_builds(&address.to_string_lossy());
    Ok(Some(cache.map_err(|error| format!("{BUILDS_VARIABLE}: {error}"))?))
}

/// `None` for a path.
pub fn of(world: &Path) -> Option<&str> {
    world.to_str().filter(|text| is_address(text))
}

/// A WORLD as messages show it, without any password or signature.
pub fn shown(world: &Path) -> String {
    without_secrets(&world.to_string_lossy())
}

/// Every command opens its WORLD here.
pub fn open(world: &Path, options: &OpenOptions) -> Result<World> {
    if world.starts_with("rainshadow:") {
        return Err("that is an invite, and not a world; use `rainshadow run --join INVITE`".into());
    }
    if let Some((file, options)) = mirrored(world, options)? {
        return Ok(options.open(file)?);
    }
    Ok(match of(world) {
        None => options.open(world)?,
        Some(address) => web()?.open(address, options)?,
    })
}

/// With its overrides. With no WORLD it is the built-in one.
pub fn open_with(world: Option<&Path>, set: &[String], options: OpenOptions) -> Result<World> {
    let options = set.iter().fold(options, |options, assignment| options.set(assignment));
    world.map_or_else(|| Ok(options.built_in()?), |world| open(world, &options))
}

pub fn inspect(file: &Path, kind: Option<FileKind>, options: &OpenOptions) -> Result<FileInfo> {
    if kind.is_none_or(|kind| kind == FileKind::World)
        && let Some((file, options)) = mirrored(file, options)?
    {
        return Ok(options.inspect(file, Some(FileKind::World))?);
    }
    Ok(match (of(file), kind) {
        (None, _) => options.inspect(file, kind)?,
        (Some(address), None | Some(FileKind::World)) => web()?.inspect(address, options)?,
        (Some(_), _) => Err(format!("{}: an address can only be a world", shown(file)))?,
    })
}

pub fn pack(world: &Path, output: &Path, options: &OpenOptions) -> Result<()> {
    if let Some((file, options)) = mirrored(world, options)? {
        return Ok(options.pack(file, output)?);
    }
    match of(world) {
        None => Ok(options.pack(world, output)?),
        Some(_) => {
            Err(format!("{}: a pack is made from local files, or an asset server's", shown(world))
                .into())
        }
    }
}

/// A world does without what it cannot download, which suits a window but not a result.
pub fn check_downloads() -> Result<()> {
    let is_whole = WEB.iter().all(|web| web.stats().failures == 0);
    Ok(is_whole.then_some(()).ok_or("a part of the world could not be downloaded")?)
}

/// Adds the `remote` block, if anything has been asked of a server.
pub fn add_to(report: &mut Value) {
    for stats in WEB.iter().map(WebClient::stats).filter(|stats| stats.requests > 0) {
        report["remote"] = json!({ "bytes_read": stats.bytes_read, "requests": stats.requests });
    }
}
