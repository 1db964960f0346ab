//! A WORLD that is the address of an asset server. The world is opened from the mirror of its folder.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rainshadow_net::share::{ShareClient, ShareError, ShareEvent, ShareOptions, build_counts};
use rainshadow_world::{OpenOptions, World};

use crate::Result;

/// A command has one WORLD, and follows its server for as long as it runs.
static CLIENT: Mutex<Option<ShareClient>> = Mutex::new(None);

fn client() -> MutexGuard<'static, Option<ShareClient>> {
    CLIENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A pack is streamed, even from an asset server, and only other servers take a query or a password.
fn may_be_a_server(address: &str) -> bool {
    let Some(rest) = address.strip_prefix("http://") else { return false };
    let has_password = rest.split_once('@').is_some_and(|(user, _)| user.contains(':'));
    !has_password && !rest.contains('?') && !crate::cli::has_extension(rest.as_ref(), "pack")
}

/// If `world` is on an asset server: its file in the mirror, and options that keep it within that.
pub fn mirrored(world: &Path, options: &OpenOptions) -> Result<Option<(PathBuf, OpenOptions)>> {
    let Some(address) = world.to_str().filter(|text| may_be_a_server(text)) else {
        return Ok(None);
    };
    let sharing = ShareOptions::new().keep_refused_in(".").progress(crate::console::progress);
    let connected = match sharing.connect(address) {
        Err(ShareError::NotAServer { .. }) => return Ok(None),
        connected => connected?,
    };
    let found = (connected.world_file()?, options.clone().within(connected.folder()));
    *client() = Some(connected);
    Ok(Some(found))
}

/// Runs `save`, which returns what to tell the user. If it is the server's world, what that writes is shared.
pub fn save(world: &mut World, save: impl FnOnce(&mut World) -> Result<String>) -> Result<String> {
    let client = client();
    let is_own =
        |client: &&ShareClient| world.files().any(|file| file.starts_with(client.folder()));
    let Some(client) = client.as_ref().filter(is_own) else { return save(world) };
    let folder = format!("{}{MAIN_SEPARATOR}", client.folder().display());
    let message =
        client.edit(|| save(world)).map_err(|error| format!("nothing is saved: {error}"))??;
    let is_waiting = !client.is_connected() && message.contains(&folder);
    let later = if is_waiting { "; it is shared once the server is back" } else { "" };
    Ok(message.replace(&folder, "") + later)
}

/// What most needs showing of all that has happened since the last call, and whether it is an error.
pub fn news() -> Option<(String, bool)> {
    let events = client().as_ref()?.events();
    let is_error =
        |event: &ShareEvent| matches!(event, ShareEvent::Lost(_) | ShareEvent::Refused(_));
    // These two come just after a conflict, and must not take the place of its message.
    let is_quiet =
        |event: &ShareEvent| matches!(event, ShareEvent::Updated { .. } | ShareEvent::Reconnected);
    let shown = events.iter().filter(|event| !is_quiet(event));
    let event = shown.max_by_key(|event| matches!(event, ShareEvent::Refused(_)))?;
    Some((event.to_string(), is_error(event)))
}

/// Where the server's files are mirrored.
pub fn folder() -> Option<PathBuf> {
    Some(client().as_ref()?.folder().into())
}

pub fn is_away() -> bool {
    client().as_ref().is_some_and(|client| !client.is_connected())
}

/// Sends the last edits, and says what sharing has saved.
pub fn close() {
    let (client, builds) = (client().take(), build_counts());
    if client.is_some() && builds != Default::default() {
        log::info!("results built here: {}; fetched ready-made: {}", builds.built, builds.fetched);
    }
}
