//! Taking uploads. An edit is a compare-and-swap on its file's version, and is acknowledged only once
//! the disk holds both its bytes and its name.

use std::io::Seek;
use std::sync::Arc;

use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, ETAG, IF_MATCH, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use futures_util::StreamExt;
use rainshadow_core::built::BuildKey;
use rainshadow_core::built::record::MAX_SHARED_BYTES;
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::refusal::{HttpAnswer, HttpRefusal, header, on_disk, refuse};
use super::site::ShareSite;
use crate::share::folder::FileStamp;
use crate::share::limits::{MAX_UPLOAD_BYTES, transfer_time};
use crate::share::listing::check_folder;
use crate::share::name::SharedName;
use crate::share::version::FileVersion;

pub(super) async fn file(
    site: Arc<ShareSite>,
    name: SharedName,
    headers: &HeaderMap,
    body: Body,
) -> HttpAnswer {
    let tag = header(headers, IF_MATCH).map(FileVersion::from_tag);
    let base = match (tag, header(headers, IF_NONE_MATCH)) {
        (Some(Some(version)), None) => Some(version),
        (None, Some("*")) => None,
        _ => {
            let cause = "name the version that it replaces in If-Match, or send If-None-Match: *";
            return Err(refuse(StatusCode::PRECONDITION_REQUIRED, cause));
        }
    };
    let mut upload = receive(&site, (&site.edit_turns, MAX_UPLOAD_BYTES), headers, body).await?;
    on_disk(move || {
        upload.as_file().sync_all()?;
        upload.rewind()?;
        let version = FileVersion::read(&upload)?;
        site.index
            .change(&name, || site.home.alone(|| swap(&site, &name, base, (upload, version))))?;
        log::info!("{name} was uploaded");
        Ok((StatusCode::NO_CONTENT, [(ETAG, version.to_tag())]).into_response())
    })
    .await
}

fn swap(
    site: &ShareSite,
    name: &SharedName,
    base: Option<FileVersion>,
    (upload, version): (NamedTempFile, FileVersion),
) -> HttpAnswer<()> {
    let folder = &site.index.folder;
    // It is read again, because a text editor may have saved it since the last scan.
    let (present, found) = folder.open(name)?.unzip();
    let current = present.as_ref().map(FileVersion::read).transpose()?;
    if current == Some(version) {
        // The answer to an earlier try was lost, perhaps before that one was durable.
        present.filter(|_| cfg!(unix)).map(|file| file.sync_all()).transpose()?;
        return Ok(folder.sync(name)?);
    }
    let conflict = || refuse(StatusCode::PRECONDITION_FAILED, "conflict: it has changed since");
    if current != base {
        return Err(conflict());
    }
    if found.as_ref().is_some_and(|found| found.permissions().readonly()) {
        return Err(refuse(StatusCode::FORBIDDEN, "it is read-only"));
    }
    let scan = site.index.current();
    let others = scan.files.iter().filter(|(other, _)| *other != name);
    let sizes =
        others.map(|(_, file)| file.listed.size).chain([upload.as_file().metadata()?.len()]);
    check_folder(sizes, site.limits.files)
        .map_err(|cause| refuse(StatusCode::INSUFFICIENT_STORAGE, cause))?;
    if folder.metadata(name)?.as_ref().map(FileStamp::of) != found.as_ref().map(FileStamp::of) {
        return Err(conflict());
    }
    folder.place(name, upload.into_temp_path())?;
    Ok(folder.sync(name)?)
}

pub(super) async fn built(
    site: Arc<ShareSite>,
    key: BuildKey,
    headers: &HeaderMap,
    body: Body,
) -> HttpAnswer {
    let upload = receive(&site, (&site.built_turns, MAX_SHARED_BYTES), headers, body).await?;
    on_disk(move || site.shelf.put(key, upload)).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

/// Writes a body of up to `limit` bytes to a temporary file, once it is its turn.
async fn receive(
    site: &ShareSite,
    (turns, limit): (&Semaphore, u64),
    headers: &HeaderMap,
    body: Body,
) -> HttpAnswer<NamedTempFile> {
    match header(headers, CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok()) {
        None => {
            return Err(refuse(StatusCode::LENGTH_REQUIRED, "an upload has to give its length"));
        }
        Some(length) if length > limit => return Err(too_large(limit)),
        Some(_) => {}
    }
    let _turn = turns.acquire().await;
    let (upload, patience) = (site.home.incoming()?, site.limits.patience);
    let mut file = tokio::fs::File::from_std(upload.as_file().try_clone()?);
    let (mut chunks, mut deadline, mut total) =
        (body.into_data_stream(), Instant::now() + patience, 0);
    let too_slow = |_| refuse(StatusCode::REQUEST_TIMEOUT, "the upload is too slow");
    while let Some(chunk) = timeout_at(deadline, chunks.next()).await.map_err(too_slow)? {
        let chunk =
            chunk.map_err(|_| refuse(StatusCode::BAD_REQUEST, "the upload is cut short"))?;
        total += chunk.len() as u64;
        if total > limit {
            return Err(too_large(limit));
        }
        file.write_all(&chunk).await?;
        deadline = (deadline + transfer_time(chunk.len() as u64)).min(Instant::now() + patience);
    }
    file.flush().await?;
    Ok(upload)
}

fn too_large(limit: u64) -> HttpRefusal {
    refuse(StatusCode::PAYLOAD_TOO_LARGE, format!("an upload is at most {} MiB", limit >> 20))
}
